"""What any server needs: who is calling, and a share of the store."""
