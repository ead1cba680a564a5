"""Claims, and what stands between them."""

from datetime import datetime
from enum import StrEnum

from demur.core.beliefs import Cause, ConflictStatus, Status
from demur.core.records import Bearing
from demur.core.results.base import Result
from demur.core.scopes import Rung
from demur.core.statements import Origin
from demur.core.validity import Basis, Precision


class Standing(StrEnum):
    OBSERVED = "observed"
    CORROBORATED = "corroborated"
    CONFIRMED = "confirmed"


class LinkStatus(StrEnum):
    FIRM = "firm"
    LIKELY = "likely"
    DISMISSED = "dismissed"


class Evidence(Result):
    """The words that support a claim: a `quote` from one revision of a source, with who said it and when."""

    source_id: str
    revision: int
    quote: str
    speaker: str
    at: datetime
    document: str | None = None  # the file and the headings, if the source is a synced section


class Claim(Result):
    """A subject, a predicate and an object, with when it holds, what has become of it, and its evidence."""

    id: str
    subject: str
    subject_qualifier: str
    predicate: str
    object: str
    negated: bool
    is_event: bool
    text: str
    valid_from: datetime | None
    valid_until: datetime | None
    valid_from_precision: Precision | None
    valid_until_precision: Precision | None
    valid_from_basis: Basis | None
    valid_until_basis: Basis | None
    recorded_at: datetime
    status: Status
    standing: Standing
    origin: Origin
    scope: Rung
    scope_key: str
    confidence: float
    labels: list[str]
    evidence: list[Evidence]
    details: dict[str, str] = {}  # what belongs to it, by role: a price, a dose, a place
    number: float | None = None  # the object, if that is an amount
    unit: str | None = None


class Resolution(Result):
    """How a conflict was settled: `by` a person, or by the `policy` of that name."""

    kept: list[str]
    by: str | None
    policy: str | None
    reason: str
    at: datetime
    changed_at: datetime | None


class Conflict(Result):
    """Claims that clash, in the order said, with the `question` that would settle them and any `resolution`."""

    id: str
    status: ConflictStatus
    claims: list[Claim]
    question: str
    reason: Cause
    resolution: Resolution | None


class Link(Result):
    """How a later fact bears on an earlier one, as the linker `by` saw it. `score` is the chance that it is right."""

    id: str
    status: LinkStatus
    relation: Bearing
    earlier: Claim
    later: Claim
    score: float
    by: str


class DecisionNote(Result):
    action: str
    by: str
    at: datetime
    reason: str


class Why(Result):
    """What a claim rests on, and what has been decided about it."""

    claim: Claim
    evidence: list[Evidence]
    former_evidence: list[Evidence]  # from revisions since edited or removed
    ended_by: Evidence | None
    conflicts: list[Conflict]
    decisions: list[DecisionNote]
    links: list[Link] = []
