"""What the public API returns."""

from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum
from functools import cache
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel, ConfigDict, PrivateAttr

from demur.core.beliefs import Cause, ConflictStatus, Status
from demur.core.hooks import as_html, as_text
from demur.core.listing import Listing
from demur.core.records import Bearing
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


class Refusal(StrEnum):
    """Why the gate keeps a claim, or a passage or part of one, out of a result."""

    DISPUTED = "disputed"
    NOT_YET_VALID = "not_yet_valid"
    ENDED = "ended"
    SUPERSEDED = "superseded"
    RETRACTED = "retracted"
    REJECTED = "rejected"
    OUTRANKED = "outranked"
    UNTRUSTED = "untrusted"
    NO_EVIDENCE = "no_evidence"
    LOW_CONFIDENCE = "low_confidence"
    EXPIRED = "expired"
    NOT_FOR_REASONING = "not_for_reasoning"
    NOT_EXTRACTED = "not_extracted"


class RejectionReason(StrEnum):
    """Why a write left something out."""

    SYSTEM_PROMPT = "system_prompt"
    CONTEXT_BLOCK = "context_block"
    NO_TEXT = "no_text"
    QUOTE_NOT_FOUND = "quote_not_found"
    MALFORMED_CLAIM = "malformed_claim"
    FORGOTTEN = "forgotten"
    EXCLUDED_SESSION = "excluded_session"
    INSTRUCTIONS = "reads_as_instructions"  # it is stored, in quarantine


class Result(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    def model_post_init(self, _: object) -> None:
        for name, kind in _listed(type(self)):
            self.__dict__[name] = Listing(kind, self.__dict__[name])

    def __repr__(self) -> str:
        return as_text(self)

    def __str__(self) -> str:
        return repr(self)

    def _repr_html_(self) -> str:
        return as_html(self)


@cache
def _listed(model: type[Result]) -> list[tuple[str, type[Result]]]:
    """Return the fields that are lists of results, each with the type of its items."""
    lists = (
        (name, get_args(f.annotation)[0]) for name, f in model.model_fields.items() if get_origin(f.annotation) is list
    )
    return [(name, kind) for name, kind in lists if isinstance(kind, type) and issubclass(kind, Result)]


class Evidence(Result):
    """The words that support a claim: a `quote` from one revision of a source, with who said it and when."""

    source_id: str
    revision: int
    quote: str
    speaker: str
    at: datetime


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


class Rejection(Result):
    source_id: str | None
    reason: RejectionReason


class Failure(Result):
    source_id: str
    error: str


class Usage(Result):
    """What calls to a language model took. `cost` is in US dollars, or None if the price is unknown."""

    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = 0.0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            input_tokens=self.input_tokens + other.input_tokens,
            output_tokens=self.output_tokens + other.output_tokens,
            cost=None if self.cost is None or other.cost is None else self.cost + other.cost,
        )


class Receipt(Result):
    """What a write did. Turns that were already stored appear nowhere in it."""

    sources: list[str] = []
    claims: list[Claim] = []
    conflicts: list[Conflict] = []
    rejected: list[Rejection] = []
    failed: list[Failure] = []
    usage: Usage = Usage()

    @classmethod
    def combined(cls, parts: Sequence["Receipt"]) -> "Receipt":
        """Join the receipts of consecutive writes. A claim or a conflict appears as the last one left it."""
        return cls(
            sources=list(dict.fromkeys(source for part in parts for source in part.sources)),
            claims=list({claim.id: claim for part in parts for claim in part.claims}.values()),
            conflicts=list({conflict.id: conflict for part in parts for conflict in part.conflicts}.values()),
            rejected=[rejection for part in parts for rejection in part.rejected],
            failed=[failure for part in parts for failure in part.failed],
            usage=sum((part.usage for part in parts), Usage()),
        )


class Hit(Result):
    """A claim or a passage that a recall found, with its score and the ids of its sources."""

    kind: Literal["claim", "passage"]
    text: str
    score: float
    sources: list[str]
    at: datetime
    speaker: str
    claim: Claim | None = None
    labels: list[str] = []
    updated_by: list[str] = []  # the later sources that a link says have taken its place
    path: list[str] = []  # the claims that lead from the question to a multi-hop hit, this one last
    metadata: dict[str, Any] = {}  # that of the first of its sources


class Withheld(Result):
    """A dispute that bears on a query. `topic` names neither side; `question` names them all."""

    conflict_id: str
    status: ConflictStatus
    topic: str
    question: str


class Scored(Result):
    text: str
    score: float
    arms: dict[str, float]


class Refused(Result):
    kind: Literal["claim", "passage"]
    id: str  # of the claim, or of the passage's source
    reasons: list[Refusal]


class Linked(Result):
    """A link that cut a hit, labelled one or brought one along. `earlier` and `later` are sources."""

    id: str
    certainty: str  # "firm", "likely", "near" or "unjudged"
    relation: Bearing
    earlier: str
    later: str


class Explanation(Result):
    """How a recall came about. It names what was refused by id, and never quotes it."""

    entities: list[str]
    valid_from: datetime | None
    valid_until: datetime | None
    hits: list[Scored]
    refused: list[Refused]
    links: list[Linked] = []

    def __str__(self) -> str:
        lines = [f"Entities in the query: {', '.join(self.entities) or 'none'}"]
        for hit in self.hits:
            arms = ", ".join(f"{arm} {score:.2f}" for arm, score in hit.arms.items())
            lines.append(f"{hit.score:6.2f} ({arms}) {hit.text!r}")
        lines += [f"refused {item.kind} {item.id!r}: {', '.join(item.reasons)}" for item in self.refused]
        lines += [f"{n.certainty} link {n.id}: {n.later!r} {n.relation} {n.earlier!r}" for n in self.links]
        return "\n".join(lines)


class Recall(Result):
    """What a query found: its `hits`, the disputes `withheld`, and `context`, a block for the prompt."""

    hits: list[Hit]
    withheld: list[Withheld]
    context: str
    _explanation: Explanation = PrivateAttr()

    def __init__(self, *, explanation: Explanation, **fields: object) -> None:
        super().__init__(**fields)
        self._explanation = explanation

    def explain(self) -> Explanation:
        """Return how the hits were scored, and what the gate refused."""
        return self._explanation


class Profile(Result):
    """The facts to keep in every prompt. `facts` is keyed by predicate; `str()` gives the block."""

    facts: dict[str, list[Claim]]
    context: str
    instructions: list[Claim] = []  # the standing instructions among the facts

    def model_post_init(self, _: object) -> None:
        super().model_post_init(_)
        self.__dict__["facts"] = {key: Listing(Claim, claims) for key, claims in self.facts.items()}

    def __getitem__(self, key: str) -> list[Claim]:
        return self.facts[key]

    def __contains__(self, key: str) -> bool:
        return key in self.facts

    def __str__(self) -> str:
        return self.context


class Consolidated(Result):
    """What an offline pass did. `remaining` counts the turns that a `limit` left for the next."""

    examined: int
    remaining: int
    merged: int
    conflicts: list[Conflict]
    retried: Receipt


class SourceRevision(Result):
    revision: int
    text: str
    recorded_at: datetime
    removed: bool


class Source(Result):
    id: str
    scope: Rung
    scope_key: str
    speaker: str
    origin: Origin
    at: datetime
    text: str | None  # None once removed
    revisions: list[SourceRevision]
    metadata: dict[str, Any] = {}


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


class Forgotten(Result):
    """What forget() took, or with `dry_run` would take."""

    claims: list[Claim]
    sources: list[str]  # those that lose some or all of their text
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


Format = Literal["chatgpt", "claude", "messages", "csv", "transcript", "mem0", "locomo"]


class Skipped(Result):
    """A part of a file that was left out. Both fields are sentences or phrases for people to read."""

    where: str
    why: str


class Ingested(Receipt):
    """What an import did. After a dry run, the counts say what it would do, and nothing is listed as stored."""

    format: Format
    new: int
    edited: int
    unchanged: int
    skipped: list[Skipped]


class Stats(Result):
    """Counts of what a principal may read. Claims and conflicts are counted by status."""

    embedder: str
    scopes: int
    sources: int
    awaiting_extraction: int
    claims: dict[str, int]
    conflicts: dict[str, int]
    tombstones: int
