"""The gate, per-scope indexes, traversal, fusion and the context block."""
