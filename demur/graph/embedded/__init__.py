"""Stores in an embedded engine, Kùzu or Ladybug: in a folder, in memory, or as a snapshot."""
