"""The spelling rules on which stored hashes, slots, ids and vectors depend. A change to them is a new store format."""
