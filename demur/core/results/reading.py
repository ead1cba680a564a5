"""What recall, the profile and the look-ups of sources return."""

from datetime import datetime
from enum import StrEnum
from typing import Any, Literal

from pydantic import PrivateAttr

from demur.core.beliefs import ConflictStatus
from demur.core.listing import Listing
from demur.core.records import Bearing
from demur.core.results.base import Result
from demur.core.results.claims import Claim
from demur.core.scopes import Rung
from demur.core.statements import Origin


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
    SENSITIVE = "sensitive"  # it gives a secret that the query did not ask for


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


class SourceRevision(Result):
    revision: int
    text: str
    recorded_at: datetime
    removed: bool


class Source(Result):
    """Something that was said or synced. In a listing, `text` is what the gate lets through, and `labels` say why."""

    id: str
    scope: Rung
    scope_key: str
    speaker: str
    origin: Origin
    at: datetime
    text: str | None  # None once removed
    revisions: list[SourceRevision]  # a listing leaves them out
    metadata: dict[str, Any] = {}
    labels: list[str] = []
    previous: str | None = None  # the ids of the turns before and after it in its conversation
    next: str | None = None
