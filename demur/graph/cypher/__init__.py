"""Analysts' Cypher. It runs on a copy in a process of its own, since a read-only Kùzu is no sandbox."""
