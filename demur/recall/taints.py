"""What the gate holds against a turn's words: its own assertions, those that it answers, and those that it echoes."""

from collections.abc import Iterator
from typing import NamedTuple

from demur.core.beliefs import Belief, Outlook, Status
from demur.core.keys.text import name_candidates
from demur.core.records import Assertion, Fact, Revision, Side
from demur.core.results import Refusal
from demur.core.statements import Aspect, Origin, Term, Voice
from demur.recall.gate import Vantage, Verdict, weigh_wording

# An entity that is mentioned more often than this is a topic, not a value that an assistant echoes.
_ECHO_DEGREE = 50


class Taint(NamedTuple):
    """Something that was asserted, and what the gate holds against saying it again."""

    assertion: Assertion
    verdict: Verdict
    belief: Belief | None = None


def side_of(fact: Fact, outlook: Outlook) -> Side:
    return outlook.ledger(fact.scope).side_of(fact, outlook.cap(fact.scope))


class Taints:
    """It serves one read, in which neighbouring turns ask about the same assertions again and again."""

    def __init__(self, outlook: Outlook, vantage: Vantage) -> None:
        self.outlook, self.vantage = outlook, vantage
        self._of: dict[str, Taint | None] = {}
        self._said: dict[tuple[str, int], list[Taint]] = {}
        self._linked: dict[str, Assertion | None] = {}

    def _taint(self, assertion: Assertion) -> Taint | None:
        if assertion.id not in self._of:
            outlook, scope = self.outlook, assertion.scope
            # A misreading that has been dropped says nothing against the words.
            is_dropped = outlook.ledger(scope).rereadings.has_dropped(assertion.id, outlook.cap(scope))
            belief = None if is_dropped else outlook.belief_of(assertion)
            self._of[assertion.id] = None
            if belief is not None:
                verdict = weigh_wording(assertion, belief, outlook, self.vantage)
                self._of[assertion.id] = Taint(assertion, verdict, belief)
        return self._of[assertion.id]

    def own(self, revision: Revision) -> list[Taint]:
        """Return what a turn asserted that may not be repeated as it stands, or that a conflict bears on."""
        if (key := (revision.scope, revision.seq)) not in self._said:
            self._said[key] = list(self._own(revision))
        return self._said[key]

    def _own(self, revision: Revision) -> Iterator[Taint]:
        outlook = self.outlook
        ledger, cap = outlook.ledger(revision.scope), outlook.cap(revision.scope)
        decided = (
            fact.id
            for fact in ledger.facts_in(revision, cap)
            if any(name in each.decisions for name in (fact.id, *fact.claims) for each in outlook.ledgers)
            and fact.id in ledger.side_of(fact, cap)
        )
        for assertion in (*ledger.read_in(revision, cap), *filter(None, map(ledger.assertion, decided))):
            if assertion.aspect is Aspect.WITHDRAWAL:
                yield Taint(assertion, Verdict([Refusal.RETRACTED], []))
            elif (taint := self._taint(assertion)) and not taint.verdict.is_clear:
                yield taint

    def heard(self, revision: Revision) -> Iterator[Taint]:
        """Yield the taints of the turn that this one answers."""
        ledger, cap = self.outlook.ledger(revision.scope), self.outlook.cap(revision.scope)
        for before in ledger.revisions(revision.follows or "", cap):
            # An untrusted turn cannot silence the reply to it, and a removed one no longer speaks at all.
            if before.speaker != revision.speaker and before.origin is not Origin.UNTRUSTED:
                for taint in self.own(before):
                    is_gone = taint.belief is None or taint.belief.fate is Status.UNSUPPORTED
                    if is_gone or ledger.stands(before.source, before.number, cap):
                        if revision.voice is Voice.ASSISTANT or Refusal.NO_EVIDENCE not in taint.verdict.reasons:
                            yield taint

    def named(self, revision: Revision, text: str) -> Iterator[Taint]:
        """An assistant repeats what it was told, many turns later. Yield the entities it names that no longer hold."""
        if revision.voice is not Voice.ASSISTANT:
            return
        outlook = self.outlook
        for name in dict.fromkeys(name for name, _ in name_candidates(text)):
            for entity in outlook.entities(Term(name)):
                if outlook.degree(entity) > _ECHO_DEGREE:
                    continue
                taints = [
                    taint
                    for assertion in outlook.mentioning(entity)
                    if assertion.origin is not Origin.UNTRUSTED and not assertion.negated
                    if (taint := self._taint(assertion)) and taint.belief and taint.belief.object == entity
                ]
                single = [taint for taint in taints if taint.assertion.single]
                if all(taint.verdict.reasons for taint in single or taints):
                    yield from single or taints

    def valued(self, revision: Revision, text: str) -> Iterator[Taint]:
        """Yield the linked facts whose values a turn may repeat. After a change, "my old flat" stands."""
        for fact in self.outlook.linked_by_value(text):
            if fact.id not in self._linked:
                self._linked[fact.id] = self.outlook.assertion(side_of(fact, self.outlook)[0])
            assertion = self._linked[fact.id]
            if assertion is None or assertion.at > revision.at or assertion.source == revision.source:
                continue
            taint = self._taint(assertion)
            if taint and taint.belief and all(revision.at < later.at for later in taint.belief.updated_by):
                if taint.verdict.outdated or set(taint.verdict.reasons) - {Refusal.NO_EVIDENCE}:
                    yield taint
