"""A reader's beliefs: the fold of the scopes that it reads, computed slot by slot as it is asked for."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain

from demur.adjudication.compare import Judge
from demur.adjudication.fold import Folded, fold, in_order_said, resolved_dispute
from demur.adjudication.identity import Identity
from demur.adjudication.rulings import latest_verdicts
from demur.core.beliefs import Belief, Cause, ConflictStatus, Dispute, Status
from demur.core.keys.values import analyse
from demur.core.ledger import ALIAS, Ledger, Shelf, short_forms
from demur.core.records import Assertion, Decision, Mark, Merge, Record, Resolution, Revision, Suspicion
from demur.core.statements import Term

# Subject, predicate and family of values. The family is None where values of any family can meet.
Slot = tuple[str, str, str | None]


class Beliefs:
    """Implements `Outlook`. With `caps`, it sees each scope's record only up to that `seq`."""

    def __init__(self, ledgers: Sequence[Ledger], judge: Judge, caps: Mapping[str, float] | None = None) -> None:
        self.ledgers = ledgers
        self._by_scope = {ledger.scope: ledger for ledger in ledgers}
        self.judge = judge
        self._caps = caps or {}
        self._seen = {ledger.scope: ledger.head for ledger in ledgers}
        self._folds: dict[Slot, Folded] = {}
        self.identity = Identity(ledgers, self.cap)

    def cap(self, scope: str) -> float:
        return self._caps.get(scope, math.inf)

    def ledger(self, scope: str) -> Ledger:
        return self._by_scope[scope]

    def catch_up(self) -> "Beliefs":
        """Drop the cached folds that newer records bear on."""
        for ledger in self.ledgers:
            if self._seen[ledger.scope] == ledger.head:
                continue
            for record in ledger.since(self._seen[ledger.scope]):
                if self.renamed_by(record):
                    self._folds.clear()
                    self.identity = Identity(self.ledgers, self.cap)
                elif self._folds:
                    for assertion in self.touched_by(record):
                        self._folds.pop(self.slot_of(assertion), None)
            self._seen[ledger.scope] = ledger.head
        return self

    def touched_by(self, record: Record) -> list[Assertion]:
        """Return the assertions that a record adds, retires or decides on."""
        if isinstance(record, Assertion):
            return [record]
        if isinstance(record, Revision):
            return list(self.ledger(record.scope).retired_by(record))
        if isinstance(record, Decision):
            return [found for side in record.sides for member in side if (found := self.assertion(member))]
        return []

    def renamed_by(self, record: Record) -> list[str]:
        """Return the keys of the mentions that may mean another entity because of a record."""
        if isinstance(record, Merge):
            return [record.entity, record.into]
        keys = []
        for assertion in [] if isinstance(record, Decision) else self.touched_by(record):
            if assertion.predicate == ALIAS:
                keys += [assertion.subject.key, assertion.object.key]
            for term in (assertion.subject, assertion.object):
                for short in short_forms(term):
                    ledger = self.ledger(assertion.scope)
                    first = ledger.long_forms[short][term.key][0]
                    known = first is not assertion and first.at <= assertion.at and first.origin is assertion.origin
                    if assertion is not record or not known or not self._stands(first):
                        keys.append(short)
        return keys

    def assertion(self, assertion_id: str) -> Assertion | None:
        for ledger in self.ledgers:
            found = ledger.assertions.get(assertion_id)
            if found is not None and found.seq <= self.cap(ledger.scope):
                return found
        return None

    def _shelves(self, entity: str, predicate: str) -> list[Shelf]:
        keys = self.identity.spellings(entity)
        return [s for ledger in self.ledgers for key in keys if (s := ledger.shelves.get(key, {}).get(predicate))]

    def _undivided(self, shelves: Sequence[Shelf]) -> bool:
        merged = self.identity.merged_families
        return any(shelf.undivided or not shelf.families.keys().isdisjoint(merged) for shelf in shelves)

    def slot_of(self, assertion: Assertion) -> Slot:
        subject = self.identity.resolve(assertion.subject, assertion.at)
        whole = (subject, assertion.predicate, None)
        if whole in self._folds or self._undivided(self._shelves(subject, assertion.predicate)):
            return whole
        return subject, assertion.predicate, analyse(assertion.object.name).family

    def members(self, slot: Slot) -> list[Assertion]:
        subject, predicate, family = slot
        found = (
            chain.from_iterable(shelf.families.values()) if family is None else shelf.families.get(family, ())
            for shelf in self._shelves(subject, predicate)
        )
        return [
            assertion
            for assertion in chain.from_iterable(found)
            if assertion.seq <= self.cap(assertion.scope)
            and self.identity.resolve(assertion.subject, assertion.at) == subject
        ]

    def decisions_on(self, assertions: Iterable[Assertion]) -> list[Decision]:
        found = {
            (decision.recorded_at, decision.scope, decision.seq): decision
            for assertion in assertions
            for ledger in self.ledgers
            for decision in ledger.decisions.get(assertion.id, ())
            if decision.seq <= self.cap(ledger.scope)
        }
        return [found[order] for order in sorted(found)]

    def _stands(self, assertion: Assertion) -> bool:
        scope = assertion.scope
        return self.ledger(scope).stands(assertion.source, assertion.revision, self.cap(scope))

    def fold(self, slot: Slot) -> Folded:
        if slot not in self._folds:
            members = sorted(self.members(slot), key=lambda assertion: assertion.saying)
            self._folds[slot] = fold(
                members,
                self.decisions_on(members),
                stands=self._stands,
                draft=lambda a: Belief([a], slot[0], self.identity.resolve(a.object, a.at)),
                judge=self.judge,
            )
        return self._folds[slot]

    def belief_of(self, assertion: Assertion) -> Belief | None:
        return self.fold(self.slot_of(assertion)).by_assertion.get(assertion.id)

    def find(self, claim_id: str) -> Belief | None:
        assertion = self.assertion(claim_id)
        return None if assertion is None else self.belief_of(assertion)

    def disputes_of(self, belief: Belief) -> Sequence[Dispute]:
        own = self.fold(self.slot_of(belief.lead)).disputes_of.get(belief, [])
        if not any(ledger.suspicions for ledger in self.ledgers):
            return own
        decisions = self.decisions_on([*belief.assertions, *belief.retired])
        filed = {d.conflict: d for d in decisions if isinstance(d, Suspicion)}
        return [*own, *filter(None, (self._suspected(suspicion, decisions) for suspicion in filed.values()))]

    def _suspected(self, suspicion: Suspicion, decisions: Sequence[Decision]) -> Dispute | None:
        """Return the conflict that a model filed. Its sides may lie in different slots."""
        verdict = latest_verdicts(decisions).get(suspicion.conflict)
        if isinstance(verdict, Resolution):
            return resolved_dispute(verdict, self.find)
        found = (self.find(side[0]) for side in suspicion.sides)
        sides = in_order_said(b for b in found if b is not None and b.fate is Status.ACTIVE)
        if len(sides) < 2 or not sides[0].window.overlaps(sides[1].window):
            return None
        status = ConflictStatus.OPEN if verdict or suspicion.firm else ConflictStatus.SUSPECTED
        return Dispute(suspicion.conflict, status, Cause.MODEL, sides, ((sides[0], sides[1]),))

    def entities(self, term: Term) -> list[str]:
        """Return the known entities that a name may mean."""
        if not any(term.key in ledger.mentions or term.key in ledger.long_forms for ledger in self.ledgers):
            return []
        return [entity for entity in self.identity.candidates(term) if self.degree(entity)]

    def term_for(self, entity: str, said: Term) -> Term:
        """Return the name that an entity goes by, given the one that a statement used for it."""
        if entity != said.key:
            for assertion in self.mentioning(entity):
                for term in (assertion.subject, assertion.object):
                    if term.key == entity:
                        return term
        return said

    def degree(self, entity: str) -> int:
        """Return about how many assertions mention an entity."""
        count = 0
        for key in self.identity.spellings(entity):
            for ledger in self.ledgers:
                found, cap = ledger.mentions.get(key, ()), self.cap(ledger.scope)
                count += len(found) if cap == math.inf else sum(assertion.seq <= cap for assertion in found)
        return count

    def mentioning(self, entity: str) -> Iterator[Assertion]:
        for key in self.identity.spellings(entity):
            for ledger in self.ledgers:
                cap = self.cap(ledger.scope)
                yield from (assertion for assertion in ledger.mentions.get(key, ()) if assertion.seq <= cap)

    def predicates(self, entity: str) -> list[str]:
        keys = self.identity.spellings(entity)
        return sorted(
            {
                predicate
                for ledger in self.ledgers
                for cap in [self.cap(ledger.scope)]
                for key in keys
                for predicate, shelf in ledger.shelves.get(key, {}).items()
                if shelf.since <= cap
            }
        )

    def about(self, entity: str, predicate: str) -> Iterator[Belief]:
        """Yield the beliefs of a subject and predicate, the most recently raised families first."""
        shelves = self._shelves(entity, predicate)
        families: Iterable[str | None] = [None]
        if not self._undivided(shelves):
            families = chain.from_iterable(reversed(shelf.families) for shelf in shelves)
        seen = set()
        for family in families:
            if family not in seen:
                seen.add(family)
                yield from self.fold((entity, predicate, family)).beliefs

    def everything(self) -> list[Belief]:
        slots = dict.fromkeys(
            self.slot_of(assertion)
            for ledger in self.ledgers
            for assertion in ledger.assertions.values()
            if assertion.seq <= self.cap(ledger.scope)
        )
        return [belief for slot in slots for belief in self.fold(slot).beliefs]

    def marked(self) -> list[Belief]:
        marks = (
            d for ledger in self.ledgers for found in ledger.decisions.values() for d in found if isinstance(d, Mark)
        )
        return list(dict.fromkeys(filter(None, (self.find(mark.sides[0][0]) for mark in marks))))

    def all_disputes(self) -> list[Dispute]:
        return list({d.id: d for belief in self.everything() for d in self.disputes_of(belief)}.values())
