"""What the fold derives from the record, and how recall may ask for it."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from functools import cached_property
from typing import Protocol

from demur.core.ledger import Ledger
from demur.core.records import Assertion, Certainty, Fact, Link, Mark
from demur.core.statements import Term
from demur.core.validity import Bound, Window

# Subject, predicate and family of values. The family is None where values of any family can meet.
Slot = tuple[str, str, str | None]


class Status(StrEnum):
    """Where a claim stands."""

    ACTIVE = "active"
    DISPUTED = "disputed"
    UPCOMING = "upcoming"
    ENDED = "ended"
    SUPERSEDED = "superseded"
    RETRACTED = "retracted"
    REJECTED = "rejected"
    OUTRANKED = "outranked"
    QUARANTINED = "quarantined"
    UNSUPPORTED = "unsupported"


class ConflictStatus(StrEnum):
    OPEN = "open"
    SUSPECTED = "suspected"
    RESOLVED = "resolved"


class Cause(StrEnum):
    """Why claims are in conflict."""

    VALUES = "different_values"
    POLARITY = "opposite_polarity"
    AUTHORITY = "weaker_authority"
    MODEL = "model_suspicion"


@dataclass(slots=True, eq=False)
class Belief:
    """A claim inside the engine: the assertions that say one thing, and what became of it."""

    assertions: list[Assertion]  # in the order said
    subject: str  # the entities' keys, as the reader joins them
    object: str
    slot: Slot | None = None
    start: Bound | None = None
    end: Bound | None = None
    window: Window = field(default_factory=Window)
    fate: Status = Status.ACTIVE  # the part of the status that holds at any valid time
    closed_by: Assertion | None = None  # what ended, corrected or overruled it
    # What a link says came in its place. It is outdated if that did not also close it.
    updated_by: list[Assertion] = field(default_factory=list)
    retired: list[Assertion] = field(default_factory=list)  # said the same, in text since edited or removed
    confirmed: bool = False
    orphaned: bool = False  # it stays only because a person confirmed it
    mark: Mark | None = None
    id: str = ""

    @property
    def lead(self) -> Assertion:
        return self.assertions[0]

    @property
    def side(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([self.id, *(assertion.id for assertion in self.assertions)]))

    def bound(self, start: Bound | None, end: Bound | None) -> None:
        self.start, self.end = start, end
        self.window = Window(start.at.timestamp() if start else -math.inf, end.at.timestamp() if end else math.inf)


@dataclass(frozen=True, slots=True, eq=False)
class Bond:
    """A link as one reader sees it: with both its sides in view, and as people's reviews have left it."""

    link: Link
    certainty: Certainty
    announced: bool
    earlier: tuple[Assertion, ...]
    later: tuple[Assertion, ...]

    @property
    def binds(self) -> bool:
        """Whether its sides fold together."""
        return self.certainty in (Certainty.FIRM, Certainty.LIKELY)


@dataclass(frozen=True, slots=True)
class Settlement:
    kept: tuple[Belief, ...]
    by: str
    policy: bool
    at: datetime
    reason: str = ""
    changed_at: datetime | None = None


@dataclass(frozen=True, eq=False)
class Dispute:
    """A conflict inside the engine."""

    id: str
    status: ConflictStatus
    cause: Cause
    sides: tuple[Belief, ...]  # in the order said
    clashes: tuple[tuple[Belief, Belief], ...] = ()  # in a challenge, the stronger is first
    settlement: Settlement | None = None
    # In each of these all clash with all, and `clashes` has only enough of the pairs to show when.
    crowds: tuple[frozenset[Belief], ...] = ()

    @cached_property
    def _clashes_of(self) -> dict[Belief, list[tuple[Belief, Belief]]]:
        found: dict[Belief, list[tuple[Belief, Belief]]] = {}
        for pair in self.clashes:
            for side in pair:
                found.setdefault(side, []).append(pair)
        return found

    def rivals(self, belief: Belief) -> set[Belief]:
        """Return the sides that cannot hold together with `belief`."""
        crowded = (side for crowd in self.crowds if belief in crowd for side in crowd.intersection(self.sides))
        compared = (side for pair in self._clashes_of.get(belief, ()) for side in pair)
        return {*compared, *(side for side in crowded if side.window.overlaps(belief.window))} - {belief}

    def contested(self, belief: Belief) -> Iterator[Window]:
        """Yield the spans of valid time for which this conflict keeps `belief` out of strict recall."""
        for first, second in self._clashes_of.get(belief, ()):
            if self.status is ConflictStatus.OPEN or (self.cause is Cause.AUTHORITY and belief is second):
                yield Window() if self.cause is Cause.MODEL else first.window.shared(second.window)


class Outlook(Protocol):
    """The beliefs of one reader at one record time."""

    ledgers: Sequence[Ledger]

    def cap(self, scope: str) -> float: ...

    def ledger(self, scope: str) -> Ledger: ...

    def belief_of(self, assertion: Assertion) -> Belief | None: ...

    def disputes_of(self, belief: Belief) -> Sequence[Dispute]: ...

    def assertion(self, assertion_id: str) -> Assertion | None: ...

    def bonds_on(self, assertion_ids: Iterable[str]) -> list[Bond]: ...

    def fact_of(self, assertion: Assertion) -> Fact | None: ...

    def linked_by_value(self, text: str) -> list[Fact]: ...

    def entities(self, term: Term) -> list[str]: ...

    def predicates(self, entity: str) -> list[str]: ...

    def about(self, entity: str, predicate: str) -> Iterable[Belief]: ...

    def mentioning(self, entity: str) -> Iterable[Assertion]: ...

    def term_for(self, entity: str, said: Term) -> Term: ...

    def degree(self, entity: str) -> int: ...

    def marked(self) -> list[Belief]: ...
