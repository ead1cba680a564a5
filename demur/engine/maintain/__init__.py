"""What is done to a store between conversations."""
