"""The record: everything that a scope has been told, in the order in which it was told.

Beliefs are derived from these and from nothing else. Only forgetting ever rewrites one.
"""

from datetime import datetime
from enum import StrEnum

from pydantic.dataclasses import dataclass

from demur.core.statements import Origin, Statement, Voice
from demur.core.validity import Bound

# The assertions behind one claim, at the time of a decision. The claim's id is the first.
Side = tuple[str, ...]


class BuiltinPolicy(StrEnum):
    SELF_UPDATE = "self_update"
    NEWEST = "newest"


class Entailment(StrEnum):
    SAME = "same"
    REFINES = "refines"
    DISTINCT = "distinct"


@dataclass(frozen=True, slots=True, kw_only=True)
class Revision:
    """One version of a source."""

    scope: str
    seq: int
    recorded_at: datetime
    source: str
    number: int
    text: str
    fingerprint: str  # a keyed hash of the text as it arrived
    at: datetime
    speaker: str
    author: str
    voice: Voice
    origin: Origin
    session: str = ""
    follows: str | None = None  # the source before this one in its conversation
    removed: bool = False
    succeeds: bool = False  # the revisions before it stay evidence for their own time
    pending: bool = False  # it awaits an Extraction
    forgotten: bool = False  # all of its text has been
    tombstones: str = ""  # the ids of those that have blanked any of it, with spaces between


@dataclass(frozen=True, slots=True, kw_only=True)
class Assertion(Statement):
    """A statement, with who made it and where."""

    scope: str
    seq: int
    recorded_at: datetime
    id: str
    source: str
    revision: int
    at: datetime
    speaker: str
    origin: Origin
    policies: tuple[BuiltinPolicy, ...] = ()

    @property
    def recording(self) -> tuple[datetime, str, int]:
        return self.recorded_at, self.scope, self.seq

    @property
    def saying(self) -> tuple[datetime, datetime, str, int]:
        return self.at, self.recorded_at, self.scope, self.seq


@dataclass(frozen=True, slots=True, kw_only=True)
class Entry:
    scope: str
    seq: int
    recorded_at: datetime


@dataclass(frozen=True, slots=True, kw_only=True)
class Extraction(Entry):
    """A pending revision has been read; its assertions come with this entry."""

    source: str
    revision: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Judgement(Entry):
    """What a model made of two statements, which are known here by a keyed hash."""

    pair: str
    outcome: Entailment


@dataclass(frozen=True, slots=True, kw_only=True)
class Consolidation(Entry):
    """The offline pass has covered this scope's record up to `upto`."""

    upto: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Merge(Entry):
    """Two entities are one, or with `undone`, are no longer."""

    entity: str
    into: str
    by: str
    undone: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Decision(Entry):
    """Something decided about the claims in `sides`."""

    sides: tuple[Side, ...]
    by: str
    reason: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class Resolution(Decision):
    conflict: str
    cause: str
    kept: tuple[int, ...]
    dropped: tuple[int, ...]
    changed_at: datetime | None = None
    policy: bool = False  # `by` names a user's policy, not a person


@dataclass(frozen=True, slots=True, kw_only=True)
class Reopening(Decision):
    """A conflict is open again, or a suspected one is confirmed."""

    conflict: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Suspicion(Decision):
    """A model finds that two claims cannot both be true. If their words are opposed as well, it is `firm`."""

    conflict: str
    firm: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Equivalence(Decision):
    """A model found that two claims say the same."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Retraction(Decision):
    pass


@dataclass(frozen=True, slots=True, kw_only=True)
class Approval(Decision):
    pass


@dataclass(frozen=True, slots=True, kw_only=True)
class Mark(Decision):
    """How recall is to treat a claim. The latest mark replaces those before it."""

    pinned: bool = False
    expires_at: datetime | None = None
    for_reasoning: bool = True


@dataclass(frozen=True, slots=True, kw_only=True)
class Closure(Decision):
    """Stands where a forgotten assertion stood, so that what it had ended or corrected stays so."""

    outcomes: tuple[Bound | str, ...]  # for each side, where it ends or the status that it has


@dataclass(frozen=True, slots=True, kw_only=True)
class Tombstone(Entry):
    """Something was forgotten, and whatever has one of these keyed hashes is refused."""

    id: str
    kind: str
    hashes: tuple[str, ...]
    by: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Lift(Entry):
    tombstone: str
    by: str


Record = Revision | Assertion | Entry

RECORD_KINDS: dict[str, type[Record]] = {
    kind.__name__: kind
    for kind in (
        Revision,
        Assertion,
        Extraction,
        Judgement,
        Consolidation,
        Merge,
        Resolution,
        Reopening,
        Suspicion,
        Equivalence,
        Retraction,
        Approval,
        Mark,
        Closure,
        Tombstone,
        Lift,
    )
}
