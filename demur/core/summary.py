"""What stats() returns."""

from demur.core.results import Result


class Stats(Result):
    """Counts of what a principal may read. Claims and conflicts are counted by status."""

    embedder: str
    scopes: int
    sources: int
    awaiting_extraction: int
    claims: dict[str, int]
    conflicts: dict[str, int]
    tombstones: int
