"""A reader's beliefs: the fold of the scopes that it reads, computed slot by slot as it is asked for."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from itertools import chain

from demur.adjudication.compare import Judge
from demur.adjudication.fold import Folded, fold
from demur.adjudication.identity import Identity
from demur.adjudication.inheritance import Inheritance
from demur.adjudication.valued import ValueIndex
from demur.core.beliefs import Belief, Bond, Dispute, Slot
from demur.core.keys.text import terms
from demur.core.keys.values import analyse
from demur.core.ledger import ALIAS, Ledger, Shelf, Survey, short_forms
from demur.core.records import (
    Assertion,
    Bearing,
    Certainty,
    Decision,
    Fact,
    Link,
    Mark,
    Merge,
    Record,
    Reopening,
    Rereading,
    Review,
    Revision,
)
from demur.core.remarks import Remark
from demur.core.statements import KEY_SEPARATOR, Term


class Beliefs:
    """Implements `Outlook`. With `caps`, it sees each scope's record only up to that `seq`."""

    def __init__(self, ledgers: Sequence[Ledger], judge: Judge, caps: Mapping[str, float] | None = None) -> None:
        self.ledgers = ledgers
        self._by_scope = {ledger.scope: ledger for ledger in ledgers}
        self.judge = judge
        self._caps = caps or {}
        self._seen = {ledger.scope: ledger.head for ledger in ledgers}
        self._folds: dict[Slot, Folded] = {}
        self._valued = ValueIndex()  # of linked facts
        self._indexed = dict.fromkeys(self._by_scope, 0)  # how many of each scope's links that covers
        self._survey: Survey | None = None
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
            touched: list[Assertion] = []
            for record in ledger.since(self._seen[ledger.scope]):
                if self.renamed_by(record):
                    self._folds.clear()
                    self.identity = Identity(self.ledgers, self.cap)
                elif self._folds:
                    touched += self.touched_by(record)
            for slot in self.joined(map(self.slot_of, touched)):
                self._folds.pop(slot, None)
            self._seen[ledger.scope] = ledger.head
        return self

    def rewind(self, scope: str, seq: int) -> None:
        """Take a scope's records after `seq` for new again."""
        self._seen[scope] = min(self._seen[scope], seq)

    def touched_by(self, record: Record) -> list[Assertion]:
        """Return the assertions that a record adds, retires or decides on."""
        if isinstance(record, Assertion):
            return [record]
        if isinstance(record, Revision):
            return list(self.ledger(record.scope).retired_by(record))
        if isinstance(record, Decision):
            names = [member for side in record.sides for member in side]
        elif isinstance(record, Rereading):
            names = [*record.dropped, *(fact for fact, _ in record.sides)]
        else:
            return []
        return list(filter(None, map(self.assertion, self._inheritance().kin(names))))

    def _inheritance(self) -> Inheritance:
        return Inheritance(self.ledgers, self.cap)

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
            found = ledger.assertion(assertion_id)
            if found is not None and found.seq <= self.cap(ledger.scope):
                return found
        return None

    def _shelves(self, entity: str, predicate: str) -> list[Shelf]:
        keys = self.identity.spellings(entity)
        return [s for ledger in self.ledgers for key in keys if (s := ledger.shelves.get(key, {}).get(predicate))]

    def _undivided(self, shelves: Sequence[Shelf]) -> bool:
        merged = self.identity.merged_families
        return any(shelf.undivided or not shelf.families.keys().isdisjoint(merged) for shelf in shelves)

    def fact_of(self, assertion: Assertion) -> Fact | None:
        fact = self.ledger(assertion.scope).facts.get(assertion.id)
        return fact if fact is not None and fact.seq <= self.cap(fact.scope) else None

    def slot_of(self, assertion: Assertion) -> Slot:
        if isinstance(assertion, Remark):
            # A remark meets others through links alone. It shares its slot only with itself, as edits repeat it.
            return f"{KEY_SEPARATOR}{assertion.scope}", assertion.source, assertion.object.name
        subject = self.identity.resolve(assertion.subject, assertion.at)
        whole = (subject, assertion.predicate, None)
        if whole in self._folds or self._undivided(self._shelves(subject, assertion.predicate)):
            return whole
        return subject, assertion.predicate, analyse(assertion.object.name).family

    def members(self, slot: Slot) -> list[Assertion]:
        subject, predicate, family = slot
        if subject.startswith(KEY_SEPARATOR):
            ledger = self.ledger(subject[1:])
            cap = self.cap(ledger.scope)
            said = (
                found for revision in ledger.revisions(predicate, cap) for found in ledger.remarks_in(revision, cap)
            )
            same = [remark for remark in said if remark.object.name == family]
            return same if self._is_at_issue(same) else []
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

    def _is_at_issue(self, remarks: Sequence[Assertion]) -> bool:
        """A remark is a claim only once a link or a decision bears on it."""
        ids = [remark.id for remark in remarks]
        return self._is_decided(ids) or any(bond.binds for bond in self.bonds_on(ids))

    def _is_decided(self, assertion_ids: Iterable[str]) -> bool:
        return any(not isinstance(decision, Link) for decision in self._decisions(assertion_ids))

    def bonds_on(self, assertion_ids: Iterable[str]) -> list[Bond]:
        if not any(ledger.links for ledger in self.ledgers):
            return []
        decisions = self._decisions(assertion_ids)
        # A reopening that names a link undoes its review.
        reviews = {
            d.link if isinstance(d, Review) else d.conflict: d for d in decisions if isinstance(d, Review | Reopening)
        }
        bonds = []
        for link in {decision.id: decision for decision in decisions if isinstance(decision, Link)}.values():
            earlier, later = (tuple(filter(None, map(self.assertion, side))) for side in link.sides)
            certainty, announced = link.certainty, link.announced
            if isinstance(review := reviews.get(link.id), Review):
                certainty, announced = Certainty.FIRM if review.confirmed else Certainty.DISMISSED, True
            if earlier and later:
                bonds.append(Bond(link, certainty, announced and link.bearing is Bearing.REPLACES, earlier, later))
        return bonds

    def all_bonds(self) -> list[Bond]:
        return self.bonds_on(link.sides[1][0] for ledger in self.ledgers for link in ledger.links)

    def is_followed(self, bond: Bond) -> bool:
        """Tell whether a link has an effect. It has none where a slot, a decision or another link came first."""
        return bond.link.id in self.fold(self.slot_of(bond.later[0])).followed

    def linked_by_value(self, text: str) -> list[Fact]:
        """Return the facts that a link bears on, and whose values share a word with a text."""
        for ledger in self.ledgers:
            for link in ledger.links[self._indexed[ledger.scope] :]:
                said = filter(None, (self.assertion(side[0]) for side in link.sides))
                for fact in filter(None, map(self.fact_of, said)) if link.seq <= self.cap(ledger.scope) else ():
                    if fact.value and link.certainty in (Certainty.FIRM, Certainty.LIKELY):
                        said_in = self.ledger(fact.scope).revision_of(fact).text
                        self._valued.add(fact, terms(said_in[slice(*fact.value)]))
            self._indexed[ledger.scope] = len(ledger.links)
        return self._valued.sharing(terms(text)) if self._valued.facts else []

    def joined(self, slots: Iterable[Slot]) -> dict[Slot, list[Assertion]]:
        """Return these slots with all that links join to them, each with its members."""
        found: dict[Slot, list[Assertion]] = {}
        waiting = list(slots)
        while waiting:
            if (slot := waiting.pop()) not in found:
                found[slot] = self.members(slot)
                bonds = self.bonds_on(assertion.id for assertion in found[slot])
                waiting += [self.slot_of(said) for bond in bonds if bond.binds for said in (*bond.earlier, *bond.later)]
        return found

    def decisions_on(self, assertions: Iterable[Assertion]) -> list[Decision]:
        return self._decisions(assertion.id for assertion in assertions)

    def _decisions(self, assertion_ids: Iterable[str]) -> list[Decision]:
        if not any(ledger.rereadings.last for ledger in self.ledgers):
            return self._recorded_on(assertion_ids)
        asked, inheritance = set(assertion_ids), self._inheritance()
        passed_on = map(inheritance.passed_on, self._recorded_on(inheritance.kin(asked)))
        return [decision for decision in passed_on if not asked.isdisjoint(chain(*decision.sides))]

    def _recorded_on(self, assertion_ids: Iterable[str]) -> list[Decision]:
        found = {
            (decision.recorded_at, decision.scope, decision.seq): decision
            for assertion_id in assertion_ids
            for ledger in self.ledgers
            for decision in ledger.decisions.get(assertion_id, ())
            if decision.seq <= self.cap(ledger.scope)
        }
        return [found[order] for order in sorted(found)]

    def _stands(self, assertion: Assertion) -> bool:
        return self.ledger(assertion.scope).backs(assertion, self.cap(assertion.scope))

    def fold(self, slot: Slot) -> Folded:
        """Return a slot's own beliefs. Its conflicts are those of all the slots that fold with it."""
        if slot not in self._folds:
            slots = self.joined([slot])
            homes = {assertion.id: home for home, members in slots.items() for assertion in members}
            resolve = self.identity.resolve

            def draft(said: Assertion) -> Belief:
                return Belief([said], resolve(said.subject, said.at), resolve(said.object, said.at), homes[said.id])

            folded = fold(
                [sorted(members, key=lambda assertion: assertion.saying) for members in slots.values()],
                self._decisions(homes),
                [bond for bond in self.bonds_on(homes) if bond.binds],
                stands=self._stands,
                draft=draft,
                judge=self.judge,
            )
            if slot in self._folds:  # another thread folded it while the judge ran, and its beliefs are in use
                return self._folds[slot]
            if len(slots) == 1:
                self._folds[slot] = folded
            else:
                self._folds.update({home: replace(folded, beliefs=[]) for home in slots})
                linked = {said.id for bond in folded.followed.values() for said in (*bond.earlier, *bond.later)}
                for belief in folded.beliefs:
                    # A remark whose links came to nothing is no claim.
                    is_idle = isinstance(belief.lead, Remark) and linked.isdisjoint(belief.side)
                    if (
                        not is_idle
                        or belief.updated_by
                        or belief in folded.disputes_of
                        or self._is_decided(belief.side)
                    ):
                        self._folds[homes[belief.lead.id]].beliefs.append(belief)
        return self._folds[slot]

    def belief_of(self, assertion: Assertion) -> Belief | None:
        return self.fold(self.slot_of(assertion)).by_assertion.get(assertion.id)

    def find(self, claim_id: str) -> Belief | None:
        assertion = self.assertion(claim_id)
        return None if assertion is None else self.belief_of(assertion)

    def disputes_of(self, belief: Belief) -> Sequence[Dispute]:
        folded = self._folds.get(belief.slot) if belief.slot else None
        return (folded or self.fold(self.slot_of(belief.lead))).disputes_of.get(belief, [])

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
        recorded = (a for ledger in self.ledgers for a in ledger.assertions.values() if a.seq <= self.cap(a.scope))
        names = self._inheritance().kin(name for ledger in self.ledgers for name in ledger.decisions)
        decided = filter(None, map(self.assertion, names))
        slots = dict.fromkeys(map(self.slot_of, chain(recorded, decided)))
        return [belief for slot in slots for belief in self.fold(slot).beliefs]

    def marked(self) -> list[Belief]:
        passed_on = self._inheritance().passed_on
        marks = (
            d for ledger in self.ledgers for found in ledger.decisions.values() for d in found if isinstance(d, Mark)
        )
        return list(dict.fromkeys(filter(None, (self.find(passed_on(mark).sides[0][0]) for mark in marks))))

    def _affected_by(self, records: Iterable[Record]) -> Iterator[Assertion]:
        """Yield an assertion of every slot in which these records may have made a conflict."""
        renamed: set[str] = set()
        for record in records:
            yield from self.touched_by(record)
            renamed.update(self.renamed_by(record))
            if isinstance(record, Fact) and any(record.id in ledger.decisions for ledger in self.ledgers):
                yield from filter(None, [self.assertion(record.id)])  # a narrower scope has a link to it
        renamed.update([key for short in renamed for led in self.ledgers for key in led.long_forms.get(short, ())])
        for entity in renamed | set(map(self.identity.root, renamed)):
            yield from self.mentioning(entity)

    def survey(self) -> Survey:
        """Look for conflicts in what has been recorded since the last time."""
        self.catch_up()
        if self._survey is None and self.ledgers and not self._caps:
            # Most of the record is usually in one scope, and what the others do not touch folds as it does there.
            largest = max(self.ledgers, key=lambda ledger: len(ledger.records))
            is_alone = len(self.ledgers) == 1
            self._survey = largest.survey if is_alone else deepcopy(Beliefs([largest], self.judge).survey())
        survey = self._survey = self._survey or Survey()
        for ledger in self.ledgers:
            head = min(ledger.head, self.cap(ledger.scope))
            records = (record for record in ledger.since(survey.upto.get(ledger.scope, 0)) if record.seq <= head)
            folds = (self.fold(slot).disputes for slot in set(map(self.slot_of, self._affected_by(records))))
            for disputes in {id(found): found for found in folds}.values():  # slots that fold together share theirs
                survey.sides.update((dispute.id, dispute.sides[0].lead.id) for dispute in disputes)
            survey.upto[ledger.scope] = head
        return survey

    def dispute(self, conflict_id: str) -> Dispute | None:
        side = self.assertion(self.survey().sides.get(conflict_id, ""))
        disputes = self.fold(self.slot_of(side)).disputes if side else ()
        return next((dispute for dispute in disputes if dispute.id == conflict_id), None)

    def all_disputes(self) -> list[Dispute]:
        sides = filter(None, map(self.assertion, list(self.survey().sides.values())))
        folds = {id(found): found for slot in set(map(self.slot_of, sides)) if (found := self.fold(slot).disputes)}
        return sorted(chain(*folds.values()), key=lambda dispute: (dispute.sides[0].lead.recording, dispute.id))
