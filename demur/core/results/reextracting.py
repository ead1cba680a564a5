"""What reextract() returns."""

from demur.core.results.base import Result
from demur.core.results.writing import Failure, Usage


class Reextracted(Result):
    """What reading turns again changed, or with `dry_run` would: the statements `added` and `dropped`, as text."""

    examined: int
    added: list[str]
    dropped: list[str]
    failed: list[Failure]  # these turns keep their claims
    usage: Usage
