"""Turning a subject, a predicate and an object into a Statement, with the clause's tense and dates."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import datetime

from demur.core.keys.text import Span
from demur.core.ontology import Ontology, Predicate
from demur.core.statements import Aspect, Cue, Statement, Term, TermKind
from demur.core.validity import Basis, Bound
from demur.english.wording import sentence
from demur.extraction.local import english
from demur.extraction.local.clauses import Clause, Tense
from demur.extraction.local.mentions import Mention, Mentions

KNOWN_CONFIDENCE = 0.9
OPEN_CONFIDENCE = 0.7
HEDGED_CONFIDENCE = 0.4

_EVERYONE_HAS = frozenset("mother father mom mum dad parent baby company business shop store restaurant".split())
_HELD = english.DWELLINGS | {"garden", "pool"}  # "my flat" may well be rented
_ADDITIVE = frozenset("also too sometimes occasionally part-time".split())


@dataclass
class Drafts:
    """The statements of one segment."""

    ontology: Ontology
    mentions: Mentions
    said: datetime
    span: Span
    cue: Cue
    type_of: Callable[[str], str]  # the type of what some of its words name, as the tagger sees it
    statements: list[Statement] = field(default_factory=list)

    def add(
        self,
        clause: Clause | None,
        subject: Mention,
        predicate: Predicate,
        value: Mention,
        *,
        wording: str | None = None,
        text: str | None = None,
        aspect: Aspect | None = None,
        onset: bool = False,
        flip: bool = False,
        additive: bool = False,
    ) -> None:
        """Add a statement. A presupposed one has no clause; `onset` says that the clause tells how a state began."""
        wording = wording or predicate.wording
        if subject.is_person and not subject.owner:
            value = replace(value, shown=value.shown.replace(f"{subject.shown}'s ", "their "))
        negated = flip != (clause is not None and clause.negated)
        cue = Cue.NONE if clause is None else self._cue(clause, onset)
        timing = (Aspect.STATE, None, None) if clause is None else self._timing(clause, predicate, aspect, cue)
        if timing is None or subject.term.key == value.term.key:
            return
        if aspect in (Aspect.ENDING, Aspect.WITHDRAWAL):
            timing = (aspect, timing[1], None)
        elif timing[0] is Aspect.PAST and clause is not None and clause.formerly:
            cue = Cue.CHANGE
        if timing[0] is not Aspect.EVENT and timing[1:] != (None, None) and timing[2] and timing[2].at <= self.said:
            cue = Cue.NONE if cue is Cue.CHANGE else cue
        known = predicate.name in self.ontology.by_name or predicate.cardinality == "single"
        unspecific = subject.term.kind is TermKind.DESCRIPTION and subject.term.name.startswith("a ")
        dated_event = timing[0] is Aspect.EVENT and timing[1] is not None
        self.statements.append(
            Statement(
                subject=subject.term,
                predicate=predicate.name,
                object=value.term,
                wording=wording,
                text=text or sentence(subject.shown, wording, value.shown, negated=negated, ended=cue is Cue.CHANGE),
                span=self.span,
                negated=negated,
                aspect=timing[0],
                cue=cue,
                valid_from=timing[1],
                valid_until=timing[2],
                single=self.ontology.is_single(predicate) and not unspecific and not dated_event,
                changeable=predicate.changeable,
                additive=additive or (clause is not None and cue is Cue.NONE and bool(clause.adverbs & _ADDITIVE)),
                confidence=HEDGED_CONFIDENCE
                if clause and clause.hedged
                else KNOWN_CONFIDENCE
                if known
                else OPEN_CONFIDENCE,
            )
        )

    def end(self, clause: Clause, subject: Mention, predicate: str, value: Mention | None) -> None:
        """Note that a state is over, without making a claim of that. No value means whichever it had."""
        value = value or Mention(Term("", TermKind.LITERAL), "")
        known = self.ontology.lookup(predicate)
        self.add(replace(clause, negated=True), subject, known, value, aspect=Aspect.ENDING, onset=True)

    def withdraw_from(self, index: int) -> None:
        """Read the denials from `index` on ("Braga, not Porto") as taking back the speaker's own word."""
        self.statements[index:] = [replace(s, aspect=Aspect.WITHDRAWAL, negated=False) for s in self.statements[index:]]

    def _cue(self, clause: Clause, onset: bool) -> Cue:
        if self.cue is Cue.CORRECTION and not onset:
            return Cue.CORRECTION
        if onset or clause.cue is Cue.CHANGE:
            return Cue.CHANGE
        return self.cue if self.cue is not Cue.NONE else clause.cue

    def _timing(
        self, clause: Clause, predicate: Predicate, aspect: Aspect | None, cue: Cue
    ) -> tuple[Aspect, Bound | None, Bound | None] | None:
        """Return the aspect and the bounds, or None for what has yet to happen."""
        dates = {date.role: date for date in reversed(clause.dates) if not date.is_aimed_at}
        on, between, duration = dates.get("on"), dates.get("between"), dates.get("for")
        since, until = dates.get("since") or dates.get("after"), dates.get("until")
        present = clause.tense is Tense.PRESENT
        if on and (on.past.start > self.said or (present and cue is not Cue.CHANGE and on.future.start > self.said)):
            # "on Friday" in the present tense is a plan or a habit; "in two weeks" in the past is a duration.
            if present or not on.text.lower().startswith("in "):
                return None
            on = None
        if not predicate.changeable and aspect is not Aspect.EVENT:
            return Aspect.STATE, None, None
        if aspect is Aspect.EVENT:
            when = on or between
            return aspect, when.past.first if when else None, None
        if aspect is not None or (cue is Cue.CHANGE and present and not until):  # a state began or ended
            when = on or since
            return Aspect.STATE, when.past.first if when else None, None
        if between:
            period = between.future if present else between.past
            return Aspect.STATE, period.first, period.last
        start = since.past.first if since else None
        end = (until.future if present else until.past).last if until else None
        if end and not present and end.at > self.said:
            end = Bound(self.said, end.precision)
        if start and end and start.at >= end.at:
            return None
        if clause.tense is Tense.PAST and not end:
            if on and not clause.formerly:
                return Aspect.STATE, on.past.first, Bound(min(on.past.end, self.said), on.past.precision)
            return None if clause.negated else (Aspect.PAST, None, None)
        if clause.tense is Tense.PERFECT and duration and not start:
            start = Bound(duration.past.start, duration.past.precision, Basis.STATED)
        lasting = start or clause.progressive or clause.negated or clause.adverbs & {"always", "since", "lately"}
        vague = any(word.lower in ("for", "since", "all") for word in clause.tail)
        if clause.tense is Tense.PERFECT and not (lasting or vague or clause.verb.lemma == "be" or clause.passive):
            return Aspect.PAST, None, None
        if present and on and on.past.end > self.said:  # "I'm in Paris this week"
            start, end = on.past.first, on.past.last
        return Aspect.STATE, start, end

    def presuppose(self, present: bool) -> None:
        """Add what phrases like "my wife Nadia" and "my two kids" take for granted."""
        for mention in self.mentions.introduced:
            named = any(statement.object.qualifier == mention.term.name for statement in self.statements)
            if mention.owner is None or mention.owner.pronoun or named:
                continue
            if mention.term.qualifier and mention.head in english.PEOPLE | english.PETS:
                self.relate(None, mention.owner, mention, mention)
            elif present and mention.head in english.KIN | english.POSSESSIONS and mention.owner.is_named:
                if mention.head not in _EVERYONE_HAS and not mention.bare.startswith(
                    ("old ", "ex-", "late ", "first ", "dream ", "future ")
                ):
                    verb = "has" if mention.head in english.KIN or mention.head in _HELD else "owns"
                    self._possess(mention.owner, verb, mention)
            elif present and mention.owner.is_named and self._is_news(mention):
                self._possess(mention.owner, "has", mention)
        self.mentions.introduced.clear()

    def _possess(self, owner: Mention, verb: str, mention: Mention) -> None:
        article = "" if mention.plural else "an " if mention.bare[0] in "aeiou" else "a "
        thing = Mention(Term(mention.bare, TermKind.DESCRIPTION), article + mention.bare)
        self.add(None, owner, self.ontology.lookup(verb), thing, wording="has")

    def _is_news(self, mention: Mention) -> bool:
        """Tell "my chess tournaments" from "my day", which everyone has, and from what a claim already names."""
        if not mention.specific or mention.head in english.VAGUE_NOUNS | english.ATTRIBUTES:
            return False
        said = " ".join(statement.text for statement in self.statements)
        return mention.bare not in said and english.NOT_HELD.isdisjoint(mention.bare.lower().split())

    def plan(self, clause: Clause, subject: Mention, action: str) -> None:
        """Keep a plan as a plan. One with a date lapses after that date."""
        dated = [date.future.last for date in clause.dates if date.role != "for"]
        if not clause.negated and clause.tense is Tense.PRESENT and all(end.at > self.said for end in dated):
            value = Mention(Term(action, TermKind.LITERAL), action)
            wording = "wants to" if clause.verb.lemma == "want" else "plans to"
            count = len(self.statements)
            self.add(
                replace(clause, dates=[], cue=Cue.NONE),
                subject,
                Predicate(name="plans_to"),
                value,
                wording=wording,
            )
            self.statements[count:] = [
                replace(made, valid_until=dated[0] if dated else None, single=False) for made in self.statements[count:]
            ]

    def relate(self, clause: Clause | None, owner: Mention, role: Mention, someone: Mention) -> Mention:
        """Add that `someone` is `owner`'s sister, manager or dog, and return them under that qualifier."""
        noun = english.SAME_RELATION.get(role.head, role.head)
        term = Term(someone.term.name, TermKind.NAME, f"{owner.term.name}'s {noun}", role.term.type)
        person = Mention(term, term.name)
        predicate = self.ontology.for_noun(role.attribute) or Predicate(name=f"has_{noun}")
        wording = predicate.wording if predicate.phrasings else f"'s {role.attribute} is"
        self.add(
            clause,
            owner,
            predicate,
            person,
            wording=wording,
            text=None
            if predicate.phrasings or (clause and clause.negated)
            else f"{term.name} is {owner.shown}'s {role.head if role.plural else role.attribute}",
        )
        if role.head in english.PETS and not (clause and clause.negated):
            pet = Mention(Term(role.head, TermKind.DESCRIPTION), f"a {role.head}")
            self.add(None, owner, self.ontology.lookup("owns"), pet, wording="has")
        return person
