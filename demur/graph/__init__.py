"""The Kùzu store: schema, commit, loading and snapshots."""
