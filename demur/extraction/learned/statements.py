"""Turning what the tagger marks in one sentence into statements."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from demur.core.keys.text import Span
from demur.core.ontology import Ontology, Predicate
from demur.core.statements import INSTRUCTS, Aspect, Cue, Statement, TermKind, Voice
from demur.core.validity import Bound
from demur.english.dates import find_dates, lasting_form
from demur.english.wording import formerly, in_past, sentence
from demur.extraction.base import Turn
from demur.extraction.learned import relations
from demur.extraction.learned.relations import Relation
from demur.extraction.learned.terms import Terms, in_third_person, is_party, speaks_of_self
from demur.extraction.learned.vetting import OF_PEOPLE, SURE, vetted
from demur.extraction.local import english
from demur.extraction.local.actions import ROLES
from demur.extraction.local.drafting import OPEN_CONFIDENCE
from demur.extraction.local.mentions import Mention, literal
from demur.extraction.local.segments import strip_lead
from demur.extraction.local.verbs import points_back
from demur.models.linking import tags
from demur.models.linking.tags import Tagged

_LASTING = ("lives_in", "works_at", "has_role", "studies_at", "member_of", "reports_to", "has_age")
_DATED = ("due_on", "scheduled_for", "took_place_on")
_NEVER = re.compile(r"\bnever\b|\bever\b|(?:have|has)(?: not|n['’]?t)\b", re.IGNORECASE)
_DID_NOT = re.compile(r"\bdid(?: not|n['’]?t) $", re.IGNORECASE)


class Learned(NamedTuple):
    tagged: Tagged
    statement: Statement


@dataclass
class Sentence:
    turn: Turn
    span: Span
    terms: Terms
    ontology: Ontology
    lemma: Callable[[str], str]

    @property
    def text(self) -> str:
        return self.turn.text[slice(*self.span)]

    def read(self, claims: Sequence[Tagged]) -> list[Learned]:
        sound = filter(None, (vetted(claim, self.turn.text, self.span) for claim in claims))
        return [Learned(claim, statement) for claim in sound if (statement := self._statement(claim))]

    def _statement(self, claim: Tagged) -> Statement | None:
        if claim.predicate == INSTRUCTS:
            return self._instruction(claim)
        if claim.sign == tags.ENDED and claim.predicate == tags.VERB and self._is_inflected(claim):
            claim = replace(claim, sign=tags.HAPPENED)  # "gave up" is itself the ending
        past = claim.sign in (tags.HAPPENED, tags.ENDED) or claim.predicate in ("took_place_on", "born_on")
        subject, value = self._subject(claim), self.terms.value(claim.object, claim.predicate, past=past)
        if subject is None or value is None or value.pronoun or subject.term.key == value.term.key:
            return None
        if claim.predicate == "plans_to" and (verb := value.bare.partition(" ")[0]).endswith("ing"):
            value = literal(value.bare.replace(verb, self.lemma(verb.lower()), 1))
        if subject.is_person and points_back(value):
            return None
        if claim.sign == tags.DENIED and _DID_NOT.search(self._before(claim)):
            return None  # what did not happen on one occasion
        if (relation := self._relation(claim, subject, value)) is None:
            return None
        if relation.role:
            value = self.terms.related(subject, relation.role, value)
        for mention in (subject, value):
            if mention.term.kind is not TermKind.SPEAKER and mention.term.type in ("person", "pet"):
                self.terms.note(mention)
        return self._drafted(claim, subject, relation, value)

    def _instruction(self, claim: Tagged) -> Statement | None:
        """Only a person's own words make one. In a workspace it is the team's, unless it speaks of them."""
        words = self.terms.words(claim.object)
        if self.turn.voice is not Voice.USER or not self.turn.trusted or claim.sign in (tags.HAPPENED, tags.DENIED):
            return None
        subject, withdrawn = self.terms.speaker if speaks_of_self(words) else self.terms.we, claim.sign == tags.ENDED
        wording = self.ontology.lookup(INSTRUCTS).wording
        return Statement(
            subject=subject.term,
            predicate=INSTRUCTS,
            object=literal(words).term,
            wording=wording,
            text=sentence(subject.shown, wording, f'"{words}"', negated=withdrawn, ended=True),
            span=self.span,
            negated=withdrawn,
            aspect=Aspect.ENDING if withdrawn else Aspect.STATE,
            cue=Cue.CHANGE if claim.sign else Cue.NONE,
            confidence=OPEN_CONFIDENCE,
        )

    def _subject(self, claim: Tagged) -> Mention | None:
        if isinstance(claim.subject, str):
            if self.turn.voice is not Voice.USER:
                return None  # only in a person's own talk does an unspoken subject mean the speaker
            is_own = claim.subject == tags.SPEAKER and speaks_of_self(self.text)
            return self.terms.speaker if is_own or claim.predicate in OF_PEOPLE else self.terms.we
        found = self.terms.subject(claim.subject)
        if found and claim.predicate in _DATED and found.article in ("a", "an"):
            return self.terms.owned(found, self.terms.speaker if speaks_of_self(self.text) else self.terms.we)
        return found

    def _relation(self, claim: Tagged, subject: Mention, value: Mention) -> Relation | None:
        if claim.relation is None:
            return relations.fixed(claim.predicate, self._before(claim), value, self.ontology)
        if not re.search(r"[^\W\d]", said := self.terms.words(claim.relation)):
            return None
        if claim.predicate == tags.NOUN:
            return relations.of_noun(said, value, self.ontology)
        declared = (found for found, sense in self.ontology.for_phrase(said) if sense == "phrasings")
        if own := next((found for found in declared if found in self.ontology.predicates), None):
            return Relation(own, own.wording) if own.object_type in (None, value.term.type) else None
        past = self._is_past(claim)
        return relations.of_verb(said, self._before(claim), self.lemma, past=past, by_someone=subject.is_person)

    def _before(self, claim: Tagged) -> str:
        start = (claim.relation or claim.object)[0]
        return self.turn.text[max(self.span[0], start - 40) : start].lower().replace("’", "'")

    def _is_past(self, claim: Tagged) -> bool:
        return claim.sign == tags.HAPPENED or (claim.sign == tags.DENIED and self._is_never(claim))

    def _is_never(self, claim: Tagged) -> bool:
        """Tell "have never run" from "never run" and "do not run"."""
        before = self._before(claim)
        is_perfect = bool(re.search(r"(?:ve|has|'s) never|(?:have|has)(?: not|n'?t)\b", before))
        return is_perfect or (bool(_NEVER.search(before)) and self._is_inflected(claim))

    def _is_inflected(self, claim: Tagged) -> bool:
        """Tell whether its verb is in a past form."""
        verb = "".join(self.terms.words(claim.relation).lower().split()[:1]) if claim.relation else ""
        return bool(verb) and self.lemma(verb) != verb and not verb.endswith(("s", "ing"))

    def _details(self, claim: Tagged, *, begins: bool) -> tuple[tuple[tuple[str, str], ...], Bound | None]:
        """Return the details, and the time at which it happened or began, which is then no detail."""
        details, start = [], None
        for role, span in claim.details:
            text = self.terms.words(span)
            if role in ROLES.values():  # the preposition, where there is one, is surer than the tagger
                link, text = self.terms.with_lead(span)
                role = ROLES.get(link, role)
            dates = find_dates(self.turn.text[self.span[0] : span[1]], self.turn.at) if role == "when" else []
            date = dates[-1] if dates and self.span[0] + dates[-1].end > span[0] else None
            is_ahead = bool(date and date.is_aimed_at)
            dating = ("on", "since") if begins else ("since",)
            if date and not is_ahead and date.past.start <= self.turn.at and date.role in dating:
                start = date.past.first
            elif text and text.lower() not in english.PRONOUNS:
                if date and ((lasting := lasting_form(date, past=begins and not is_ahead)) != date.text or is_ahead):
                    text = lasting
                details.append((role, in_third_person(text)))
        return tuple(details), start

    def _drafted(self, claim: Tagged, subject: Mention, relation: Relation, value: Mention) -> Statement:
        predicate, wording = relation.predicate, relation.wording
        aspect = _aspect(claim, predicate)
        negated = claim.sign == tags.DENIED
        cue = Cue.CHANGE if claim.sign in (tags.BEGAN, tags.ENDED) else strip_lead(self.text)[1]
        details, start = self._details(claim, begins=claim.sign in (tags.HAPPENED, tags.BEGAN))
        is_attribute = claim.predicate == tags.NOUN and not (relation.role or relation.kind or wording.endswith(" are"))
        is_sure = claim.chance >= SURE and _is_particular(subject, claim, value)
        has_one = self.ontology.cardinality == "single" or (is_sure and self._has_one(relation, is_attribute))
        single = aspect is Aspect.STATE and has_one
        if aspect is Aspect.PAST:
            wording = formerly(wording)
        elif aspect is Aspect.EVENT and claim.predicate != tags.VERB:
            wording = in_past(wording)
        if subject.plural and not negated:
            wording = _in_plural(wording, self.lemma)
        shown = value.shown.replace(f"{subject.shown}'s ", "their ")
        return Statement(
            subject=subject.term,
            predicate=predicate.name,
            object=value.term,
            wording=relation.wording,
            text=sentence(subject.shown, wording, shown, negated=negated),
            span=self.span,
            negated=negated,
            aspect=aspect,
            cue=Cue.NONE if aspect is Aspect.EVENT and cue is Cue.CHANGE else cue,
            valid_from=start if predicate.changeable and aspect is not Aspect.PAST else None,
            single=single,
            changeable=predicate.changeable,
            additive=not single and predicate.name not in ("has", "owns"),
            confidence=OPEN_CONFIDENCE,
            details=() if relation.role else (*([("kind", relation.kind)] if relation.kind else []), *details),
        )

    def _has_one(self, relation: Relation, is_attribute: bool) -> bool:
        if relation.predicate.name in self.ontology.by_name or not is_attribute:
            return self.ontology.is_single(relation.predicate)
        head = relation.predicate.name.rpartition("_")[2]
        return head not in english.VAGUE_NOUNS | english.EPISODES and self.ontology.cardinality is None


def _aspect(claim: Tagged, predicate: Predicate) -> Aspect:
    if claim.sign == tags.DENIED or not predicate.changeable:
        return Aspect.STATE
    if claim.sign == tags.ENDED or (claim.sign == tags.HAPPENED and claim.predicate in _LASTING):
        return Aspect.PAST
    is_acquired = claim.predicate in ("owns", "has_condition") or predicate.name.startswith("has_")
    is_event = claim.predicate == "spent" or (claim.sign == tags.HAPPENED and not is_acquired)
    return Aspect.EVENT if is_event else Aspect.STATE


def _is_particular(subject: Mention, claim: Tagged, value: Mention) -> bool:
    """Tell whether the same words would mean the same subject in another turn. "The meeting" would not."""
    if subject.term.kind is TermKind.SPEAKER or is_party(subject):
        return claim.relation is None or value.term.type == "person"
    return not subject.pronoun and (subject.is_named or " " in subject.bare) and subject.article not in ("a", "an")


def _in_plural(wording: str, lemma: Callable[[str], str]) -> str:
    verb, space, rest = wording.partition(" ")
    agreeing = {"is": "are", "was": "were"}.get(verb, lemma(verb) if verb.endswith("s") else verb)
    return wording if wording.startswith("'s ") else agreeing + space + rest
