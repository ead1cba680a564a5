"""What sync returns."""

from demur.core.results.writing import Receipt, Skipped


class Synced(Receipt):
    """What a sync did, or in a dry run would do. All counts but `files` are of sections."""

    files: int
    new: int
    edited: int
    moved: int
    withdrawn: int
    unchanged: int
    skipped: list[Skipped]
