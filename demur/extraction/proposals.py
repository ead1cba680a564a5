"""Claims as a language model or a script proposes them, checked against the turn that they cite.

A proposal has no say in origin, scope or trust, and dates are resolved here, from the turn's own words.
"""

import re
from typing import NamedTuple

from pydantic import ValidationError

from demur.core.keys.text import Span, clean, normal, place_of, sentences_over
from demur.core.keys.values import is_literal
from demur.core.limits import MAX_NAME_CHARS
from demur.core.ontology import Ontology, Predicate, predicate_name
from demur.core.results import RejectionReason
from demur.core.statements import ENTITY_TYPES, INSTRUCTS, PARTY, Aspect, Cue, Statement, Term, TermKind
from demur.core.validity import Bound
from demur.english.dates import find_dates
from demur.english.wording import sentence
from demur.extraction.base import Proposal, Turn
from demur.extraction.local.segments import unquoted

CONFIDENCE = 0.8
MAX_DETAILS = 8

_ATTRIBUTE = "_is"


class Accepted(NamedTuple):
    statement: Statement
    quote: Span
    proposal: Proposal


def accept(fields: object, turn: Turn, ontology: Ontology) -> Accepted | RejectionReason:
    """Take a Proposal, or a mapping with its fields."""
    try:
        proposal = Proposal.model_validate(_cleaned(fields.model_dump() if isinstance(fields, Proposal) else fields))
    except ValidationError:
        return RejectionReason.MALFORMED_CLAIM
    if (quote := locate(proposal.quote, turn.text)) is None:
        return RejectionReason.QUOTE_NOT_FOUND
    around = sentences_over(turn.text, quote)
    build = _instruction if ontology.lookup(proposal.predicate).name == INSTRUCTS else _statement
    statement = build(proposal, (around[0][0], around[-1][1]), turn, ontology)
    return RejectionReason.MALFORMED_CLAIM if statement is None else Accepted(statement, quote, proposal)


def as_proposed(said: Statement) -> tuple[str, str, str]:
    """Return the subject, predicate and object that would give a statement again."""
    subject = "we" if said.subject.type == PARTY else said.subject.name
    qualifier = f" ({said.subject.qualifier})" if said.subject.qualifier else ""
    predicate = said.predicate + _ATTRIBUTE * said.wording.startswith("'s ")
    return subject + qualifier, "not " * said.negated + predicate, said.object.name


def _cleaned(value: object) -> object:
    if isinstance(value, dict):
        return {_cleaned(key): _cleaned(item) for key, item in value.items() if item is not None}
    return clean(value) if isinstance(value, str) else value


def locate(quote: str, text: str) -> Span | None:
    """Return where a quote stands, allowing for other case, spacing and apostrophes."""
    pattern = r"\s+".join(re.sub("['’]", "['’]", re.escape(word)) for word in quote.split())
    if not any(map(str.isalnum, quote)):
        return None
    return place_of(quote, text, (0, len(text))) or ((match := re.search(pattern, text, re.I)) and match.span())


def _term(name: str, qualifier: str, kind: str, turn: Turn, ontology: Ontology, *, common: bool) -> Term:
    plural = name in ("we", "We", "us")
    if plural and turn.party and not qualifier:
        return Term(turn.party, type=PARTY)
    if (plural or normal(name) in ("i", "me", normal(turn.speaker))) and not qualifier:
        return Term(turn.speaker, TermKind.SPEAKER, type="person")
    if declared := ontology.classify(name):
        return Term(declared[0], type=declared[1])
    if is_literal(name):
        return Term(name, TermKind.LITERAL)
    qualifier = "" if normal(qualifier) == normal(name) else qualifier[:MAX_NAME_CHARS].strip()
    kind = kind if kind in (*ENTITY_TYPES, *(declared.name for declared in ontology.entity_types)) else ""
    is_description = common and name.islower() and not kind
    return Term(name, TermKind.DESCRIPTION if is_description else TermKind.NAME, qualifier, kind)


def _predicate(said: str, ontology: Ontology) -> Predicate:
    """ "rate_limit_is" is the attribute `rate_limit`, unless the ontology has a predicate with that noun."""
    found = ontology.lookup(said)
    if found.name in ontology.by_name or not found.name.endswith(_ATTRIBUTE):
        return found
    name = found.name.removesuffix(_ATTRIBUTE) or found.name
    noun = name.replace("_", " ")
    return ontology.by_name.get(name) or ontology.for_noun(noun) or Predicate(name=name, phrasings=(f"'s {noun} is",))


def _instruction(proposal: Proposal, span: Span, turn: Turn, ontology: Ontology) -> Statement | None:
    """Its words are the speaker's own, never a model's or a quotation. It is theirs, or their team's."""
    place = locate(proposal.object, turn.text) or locate(proposal.quote, turn.text) or span
    words, wording = turn.text[slice(*place)], ontology.lookup(INSTRUCTS).wording
    if len(words) > MAX_NAME_CHARS or not unquoted(turn.text).startswith(words.split()[0], place[0]):
        return None
    subject = _term("we" if normal(proposal.subject) == "we" else "I", "", "", turn, ontology, common=False)
    withdrawn = proposal.negated and proposal.cue in ("change", "correction")  # "never do this" withdraws nothing
    return Statement(
        subject=subject,
        predicate=INSTRUCTS,
        object=Term(words, TermKind.LITERAL),
        wording=wording,
        text=sentence(subject.name, wording, f'"{words}"', negated=withdrawn, ended=True),
        span=span,
        negated=withdrawn,
        aspect=Aspect.ENDING if withdrawn else Aspect.STATE,
        cue=Cue.CHANGE if withdrawn else Cue.NONE,
        confidence=CONFIDENCE,
    )


def _statement(proposal: Proposal, span: Span, turn: Turn, ontology: Ontology) -> Statement | None:
    predicate = _predicate(proposal.predicate, ontology)
    known = predicate.name in ontology.by_name
    single = ontology.is_single(predicate) or (proposal.single and not known and ontology.cardinality is None)
    subject = _term(proposal.subject, proposal.qualifier, proposal.subject_type, turn, ontology, common=False)
    value = _term(proposal.object, "", proposal.object_type, turn, ontology, common=not single)
    if predicate.object_type not in (None, value.type):
        return None
    aspect = Aspect(proposal.kind) if predicate.changeable else Aspect.STATE
    if known and aspect is Aspect.EVENT and predicate.name != "spent":  # "moved to Lisbon" is where a state begins
        aspect = Aspect.STATE
    start, end = _bounds(proposal, turn, aspect) if predicate.changeable else (None, None)
    text = sentence(
        subject.name, predicate.wording, value.name, negated=proposal.negated, ended=proposal.cue == "change"
    )
    details = ((predicate_name(role), said.strip()) for role, said in proposal.details.items())
    return Statement(
        subject=subject,
        predicate=predicate.name,
        object=value,
        wording=predicate.wording,
        text=text,
        span=span,
        negated=proposal.negated,
        aspect=Aspect.STATE if aspect is Aspect.PAST and end else aspect,
        cue=Cue.NONE if proposal.cue == "also" else Cue(proposal.cue),
        valid_from=start,
        valid_until=end,
        single=single and aspect is not Aspect.EVENT,
        changeable=predicate.changeable,
        additive=proposal.cue == "also",
        confidence=CONFIDENCE,
        details=tuple(pair for pair in details if all(0 < len(part) <= MAX_NAME_CHARS for part in pair))[:MAX_DETAILS],
    )


def _bounds(proposal: Proposal, turn: Turn, aspect: Aspect) -> tuple[Bound | None, Bound | None]:
    """Date a claim only by words that are in the turn."""
    where = turn.text.lower().find(proposal.when.lower()) if proposal.when.strip() else -1
    found = find_dates(turn.text, turn.at) if where >= 0 else []
    start = end = None
    for date in (date for date in found if date.start < where + len(proposal.when) and where < date.end):
        if date.role == "until":
            end = (date.future if aspect is Aspect.STATE else date.past).last
        elif date.role != "before" and (date.role != "for" or aspect is Aspect.STATE):
            start = date.past.first
            if aspect is not Aspect.EVENT and (date.role == "between" or (aspect is Aspect.PAST and date.role == "on")):
                end = date.past.last
    return (
        (None, None) if (start and end and start.at >= end.at) or (aspect is Aspect.PAST and not end) else (start, end)
    )
