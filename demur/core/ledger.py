"""One scope's record in memory, with the look-ups that the fold and recall need."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime

from demur.core.keys.text import normal
from demur.core.keys.values import analyse, initials
from demur.core.records import (
    Assertion,
    Certainty,
    Consolidation,
    Decision,
    Entailment,
    Equivalence,
    Extraction,
    Fact,
    Judgement,
    Lift,
    Link,
    Linking,
    Merge,
    Overtaking,
    Record,
    Rereading,
    Revision,
    Side,
    Tombstone,
)
from demur.core.remarks import remark
from demur.core.rereadings import Rereadings
from demur.core.statements import INSTRUCTS, Term, TermKind, Voice

ALIAS = "also_called"

_TITLES = frozenset(
    "mr mrs ms miss mx dr prof professor doctor nurse sir dame aunt auntie uncle grandma grandpa coach".split()
)


@dataclass(slots=True)
class Shelf:
    """The assertions of one subject and predicate, by the family of their value."""

    since: int  # the seq of the first
    families: dict[str, list[Assertion]] = field(default_factory=dict)
    undivided: bool = False  # values of different families can meet


@dataclass(slots=True)
class Survey:
    """Where a fold's conflicts have been found, so that listing them need not fold everything."""

    upto: dict[str, float] = field(default_factory=dict)  # how far into each scope it has looked
    sides: dict[str, str] = field(default_factory=dict)  # an assertion of each conflict, by the conflict's id


def given_name(name: str) -> str:
    """Return "wilma" for "Dr Wilma Okafor", and nothing for "Wilma" or "Dr Okafor"."""
    parts = [part for part in normal(name).split() if part.rstrip(".") not in _TITLES]
    return parts[0] if len(parts) > 1 and len(parts[0].rstrip(".")) > 1 else ""


def short_forms(term: Term) -> list[str]:
    """Return the keys of the bare mentions that may mean this entity: "Sam", "ada's sister", "IBM"."""
    is_person = term.type == "person" and term.kind is TermKind.NAME
    given = [name] if is_person and (name := given_name(term.name)) else []
    if term.qualifier:
        return [normal(term.name), normal(term.qualifier), *given]
    acronym = initials(term.name) if term.kind is TermKind.NAME else ""
    return [acronym, *given] if len(acronym) > 2 else given


class Ledger:
    """The records of a scope in order. A `cap` is the last `seq` that a reader may see."""

    def __init__(self, scope: str, records: Iterable[Record] = (), head: int = 0) -> None:
        self.scope = scope
        self.head = head
        self.records: list[Record] = []
        self.sources: dict[str, list[Revision]] = {}
        self.assertions: dict[str, Assertion] = {}
        self.shelves: dict[str, dict[str, Shelf]] = {}
        self.mentions: dict[str, list[Assertion]] = {}
        self.long_forms: dict[str, dict[str, list[Assertion]]] = {}
        self.unions: list[Merge | Assertion] = []
        self.decisions: dict[str, list[Decision]] = {}
        self.facts: dict[str, Fact] = {}  # by their own ids, and by those of their claims
        self.links: list[Link] = []
        self.unjudged: dict[str, Link] = {}
        self.linked: set[tuple[str, int]] = set()  # the revisions that have been split into facts
        self.overtaken: dict[str, int] = {}  # how far each wider scope has been held against this one
        self.judgements: dict[str, Entailment] = {}
        self.last_turn: dict[tuple[str, str | None], str] = {}  # by session, and by session and author
        self.speakers: dict[str, int] = {}  # the people who have spoken, each with the seq of their first turn
        self.followers: dict[str, list[str]] = {}
        self.fingerprints: dict[str, list[str]] = {}
        self.pending: dict[tuple[str, int], Revision] = {}
        self.tombstones: dict[str, Tombstone] = {}  # those not lifted
        self.barred: dict[str, set[str]] = {}  # their hashes, each with the tombstones that hold it
        self.consolidated = 0
        self.survey = Survey()  # of this scope's fold alone
        self.rereadings = Rereadings()
        self._said: dict[tuple[str, int], list[Assertion]] = {}
        self._facts: dict[tuple[str, int], list[Fact]] = {}
        self._remarks: dict[str, Assertion] = {}
        self._retired: dict[tuple[str, int], int] = {}
        self._extracted: dict[tuple[str, int], Extraction] = {}
        for record in records:
            self.append(record)

    def append(self, record: Record) -> None:
        self.records.append(record)
        self.head = max(self.head, record.seq)
        match record:
            case Assertion():
                self._add_assertion(record)
            case Revision():
                self._add_revision(record)
            case Decision():
                self._add_decision(record)
            case Extraction():
                self._extracted[record.source, record.revision] = record
                self.pending.pop((record.source, record.revision), None)
            case Fact():
                self.facts.update(dict.fromkeys((record.id, *record.claims), record))
                self._facts.setdefault((record.source, record.revision), []).append(record)
            case Linking():
                self.linked.add((record.source, record.revision))
            case Rereading():
                self.rereadings.add(record, self.assertions, self.facts)
            case Overtaking():
                self.overtaken[record.wider] = record.upto
            case Judgement():
                self.judgements.setdefault(record.pair, record.outcome)
            case Merge():
                self.unions.append(record)
            case Consolidation():
                self.consolidated = record.upto
            case Tombstone():
                self.tombstones[record.id] = record
                for key in record.hashes:
                    self.barred.setdefault(key, set()).add(record.id)
            case Lift():
                for key in self.tombstones.pop(record.tombstone).hashes:
                    self.barred[key].discard(record.tombstone)
                    if not self.barred[key]:
                        del self.barred[key]

    def _add_revision(self, revision: Revision) -> None:
        earlier = self.sources.setdefault(revision.source, [])
        if not earlier and revision.voice is not Voice.FACT:
            self.last_turn[revision.session, None] = revision.source
            self.last_turn[revision.session, revision.author] = revision.source
            if revision.follows is not None:
                self.followers.setdefault(revision.follows, []).append(revision.source)
        if not revision.succeeds:
            for old in earlier:
                self._retired.setdefault((old.source, old.number), revision.seq)
                self.pending.pop((old.source, old.number), None)
        if revision.voice in (Voice.USER, Voice.FACT) and not revision.forgotten:
            self.speakers.setdefault(normal(revision.speaker), revision.seq)
        if revision.pending:
            self.pending[revision.source, revision.number] = revision
        earlier.append(revision)
        self.fingerprints.setdefault(revision.fingerprint, []).append(revision.source)

    def _add_assertion(self, assertion: Assertion) -> None:
        self.assertions[assertion.id] = assertion
        self._said.setdefault((assertion.source, assertion.revision), []).append(assertion)
        shelf = self.shelves.setdefault(assertion.subject.key, {}).setdefault(assertion.predicate, Shelf(assertion.seq))
        shelf.families.setdefault(analyse(assertion.object.name).family, []).append(assertion)
        shelf.undivided |= assertion.single or not assertion.object.name or bool(assertion.targets)
        shelf.undivided |= assertion.predicate == INSTRUCTS  # a withdrawal is worded unlike the instruction
        for term in (assertion.subject, assertion.object):
            self.mentions.setdefault(term.key, []).append(assertion)
            for short in short_forms(term):
                self.long_forms.setdefault(short, {}).setdefault(term.key, []).append(assertion)
        if assertion.predicate == ALIAS:
            self.unions.append(assertion)

    def _add_decision(self, decision: Decision) -> None:
        for side in decision.sides:
            for assertion_id in side:
                self.decisions.setdefault(assertion_id, []).append(decision)
        if isinstance(decision, Link):
            self.links.append(decision)
            self.unjudged.pop(decision.id, None)
            if decision.certainty is Certainty.UNJUDGED:
                self.unjudged[decision.id] = decision
        if isinstance(decision, Equivalence):
            for side in decision.sides:
                if found := self.assertions.get(side[0]):
                    self.shelves[found.subject.key][found.predicate].undivided = True

    def cap_at(self, known_at: datetime | None) -> float:
        if known_at is None:
            return math.inf
        count = bisect_right(self.records, known_at, key=lambda record: record.recorded_at)
        return self.records[count - 1].seq if count else 0

    def since(self, seq: float) -> list[Record]:
        return self.records[bisect_right(self.records, seq, key=lambda record: record.seq) :]

    def upto(self, seq: float) -> list[Record]:
        return self.records[: bisect_right(self.records, seq, key=lambda record: record.seq)]

    def revisions(self, source: str, cap: float = math.inf) -> list[Revision]:
        return [revision for revision in self.sources.get(source, ()) if revision.seq <= cap]

    def remembered(self, source: str) -> list[Revision]:
        return [revision for revision in self.sources.get(source, ()) if not revision.forgotten]

    def has_had(self, source: str, fingerprint: str) -> bool:
        """Tell whether a source has had this text. What a lifted tombstone had blanked may be brought again."""
        return any(
            revision.fingerprint == fingerprint and all(name in self.tombstones for name in revision.tombstones.split())
            for revision in self.sources.get(source, ())
        )

    def revision_of(self, said: Assertion | Fact) -> Revision:
        return self.sources[said.source][said.revision - 1]

    def facts_in(self, revision: Revision, cap: float = math.inf) -> list[Fact]:
        return [fact for fact in self._facts.get((revision.source, revision.number), ()) if fact.seq <= cap]

    def assertion(self, assertion_id: str) -> Assertion | None:
        """Return a recorded assertion, or the remark that stands for a fact without claims."""
        if found := self.assertions.get(assertion_id) or self._remarks.get(assertion_id):
            return found
        fact = self.facts.get(assertion_id)
        if fact is None or fact.id != assertion_id or not self.rereadings.has_remark(fact):
            return None
        revision = self.revision_of(fact)
        return self._remarks.setdefault(assertion_id, remark(fact, revision, self.reading_of(revision)))

    def reading_of(self, revision: Revision) -> Revision | Extraction:
        """Return the record with which a turn was first read."""
        return self._extracted.get((revision.source, revision.number), revision)

    def side_of(self, fact: Fact, cap: float = math.inf) -> Side:
        return self.rereadings.sides(fact, cap)[-1]

    def drop_remarks(self, after: int) -> None:
        for record in self.since(after):
            if isinstance(record, Fact):
                self._remarks.pop(record.id, None)

    def remarks_in(self, revision: Revision, cap: float = math.inf) -> list[Assertion]:
        return [found for fact in self.facts_in(revision, cap) if (found := self.assertion(fact.id))]

    def said_in(self, revision: Revision, cap: float = math.inf) -> list[Assertion]:
        return [a for a in self._said.get((revision.source, revision.number), ()) if a.seq <= cap]

    def read_in(self, revision: Revision, cap: float = math.inf) -> list[Assertion]:
        """Return a turn's assertions, less those that a later reading dropped."""
        return [said for said in self.said_in(revision, cap) if not self.rereadings.has_dropped(said.id, cap)]

    def backs(self, said: Assertion, cap: float = math.inf) -> bool:
        """Tell whether an assertion still has its evidence."""
        return self.stands(said.source, said.revision, cap) and not self.rereadings.has_dropped(said.id, cap)

    def stands(self, source: str, number: int, cap: float = math.inf) -> bool:
        """Tell whether a revision is still evidence, having been neither edited nor removed."""
        retired = self._retired.get((source, number))
        return retired is None or retired > cap

    def is_extracted(self, revision: Revision, cap: float = math.inf) -> bool:
        done = self._extracted.get((revision.source, revision.number))
        return not revision.pending or (done is not None and done.seq <= cap)

    def retired_by(self, revision: Revision) -> Iterator[Assertion]:
        """Yield the assertions whose evidence this revision took away."""
        for old in self.sources[revision.source][: revision.number - 1]:
            if self._retired.get((old.source, old.number)) == revision.seq:
                yield from (*self.said_in(old), *self.remarks_in(old))
