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


class Bearing(StrEnum):
    """How a later fact bears on an earlier one."""

    RESTATES = "restates"
    REPLACES = "replaces"
    CORRECTS = "corrects"
    CLASHES = "clashes"


class Certainty(StrEnum):
    FIRM = "firm"
    LIKELY = "likely"
    NEAR = "near"  # the later fact could be an update, and no more than that
    UNJUDGED = "unjudged"  # the linker failed, and the pair awaits another try
    CLEARED = "cleared"  # at that try, it found both facts true
    DISMISSED = "dismissed"  # never recorded: a Review makes a link so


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
    metadata: str = ""  # the caller's JSON object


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
    read: tuple[datetime, float] | None = None  # when its turn was first read, and at which seq, if it came later

    @property
    def recording(self) -> tuple[datetime, str, int]:
        return self.recorded_at, self.scope, self.seq

    @property
    def saying(self) -> tuple[datetime, datetime, str, float]:
        recorded_at, seq = self.read or (self.recorded_at, self.seq)
        return self.at, recorded_at, self.scope, seq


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
class Fact(Entry):
    """The smallest stretch of a revision that says one thing, whether or not it gave a claim."""

    id: str
    source: str
    revision: int
    span: tuple[int, int]
    value: tuple[int, int] | None = None  # the words that would answer a question about it
    claims: tuple[str, ...] = ()  # the assertions that say it
    policies: tuple[BuiltinPolicy, ...] = ()

    @property
    def side(self) -> Side:
        """What first stood for it in the fold: its claims or, if it has none, a remark that quotes it."""
        return self.claims or (self.id,)


@dataclass(frozen=True, slots=True, kw_only=True)
class Linking(Entry):
    """A revision has been split into facts by the model `by`; they and their links come with this entry."""

    source: str
    revision: int
    by: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Rereading(Entry):
    """Turns have been read again by the extractor `by`; their new assertions come with this entry."""

    by: str
    upto: int  # the seq of the last turn that an unfinished run has covered, or 0
    dropped: tuple[str, ...] = ()  # the assertions that were not found again
    sides: tuple[tuple[str, Side], ...] = ()  # facts, each with what now stands for it


@dataclass(frozen=True, slots=True, kw_only=True)
class Overtaking(Entry):
    """The facts of a wider scope, up to its `upto`, have been held against the older ones of this scope."""

    wider: str
    upto: int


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
class Digest(Entry):
    """A file agreed with its sections. `value` is a keyed hash of both."""

    value: str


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
    confirms: bool = True  # or it only undoes the last decision on `conflict`, which may then be a link's id


@dataclass(frozen=True, slots=True, kw_only=True)
class Link(Decision):
    """What the linker `by` made of two facts, the earlier first. A later link with its id takes its place."""

    id: str
    bearing: Bearing
    certainty: Certainty
    score: float = 0.0
    announced: bool = False  # the later words show that something changed


@dataclass(frozen=True, slots=True, kw_only=True)
class Review(Decision):
    """A person confirmed a link, or dismissed it."""

    link: str
    confirmed: bool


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
        Digest,
        Merge,
        Resolution,
        Reopening,
        Fact,
        Linking,
        Rereading,
        Overtaking,
        Link,
        Review,
        Equivalence,
        Retraction,
        Approval,
        Mark,
        Closure,
        Tombstone,
        Lift,
    )
}
