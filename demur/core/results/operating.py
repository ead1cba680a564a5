"""What forgetting and looking after a store return."""

from datetime import datetime

from demur.core.results.base import Result
from demur.core.results.claims import Claim


class Forgotten(Result):
    """What forget() took, or with `dry_run` would take."""

    claims: list[Claim]
    sources: list[str]  # those that lose text, metadata or a claim's detail
    passages: list[str]  # the words that they lose
    kept_in: list[str]  # scopes that hold it too, and in which the principal may not forget
    tombstones: list[str]


class Tombstone(Result):
    id: str
    kind: str  # what was forgotten: a claim, a source, a session or an entity
    scope: str
    by: str
    at: datetime


class AuditEvent(Result):
    at: datetime
    scope: str
    actor: str
    action: str
    outcome: str  # "done", or why it was refused
    targets: list[str]


class Problem(Result):
    """Something that doctor() found, with what to do about it."""

    scope: str
    fault: str
    remedy: str


class Stats(Result):
    """Counts of what a principal may read. Claims and conflicts are counted by status."""

    embedder: str
    scopes: int
    sources: int
    awaiting_extraction: int
    claims: dict[str, int]
    conflicts: dict[str, int]
    tombstones: int
