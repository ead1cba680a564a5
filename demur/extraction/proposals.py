"""Claims as a language model or a script proposes them, checked against the turn that they cite.

A proposal has no say in origin, scope or trust, and dates are resolved here, from the turn's own words.
"""

import re
from typing import Annotated, Literal

from pydantic import BaseModel, StringConstraints, ValidationError

from demur.core.keys.text import Span, clean, normal, sentences
from demur.core.keys.values import is_literal
from demur.core.limits import MAX_NAME_CHARS
from demur.core.ontology import Ontology
from demur.core.results import RejectionReason
from demur.core.statements import PARTY, Aspect, Cue, Statement, Term, TermKind
from demur.core.validity import Bound
from demur.english.dates import find_dates
from demur.english.wording import sentence
from demur.extraction.base import Reading, Turn

CONFIDENCE = 0.8

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_NAME_CHARS)]


class Proposal(BaseModel, coerce_numbers_to_str=True, defer_build=True):
    quote: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
    subject: Name
    qualifier: str = ""
    predicate: Name
    object: Name
    negated: bool = False
    kind: Literal["state", "event", "past"] = "state"
    cue: Literal["none", "change", "correction"] = "none"
    single: bool = False
    when: str = ""


def accept(fields: object, turn: Turn, ontology: Ontology, reading: Reading) -> None:
    """Add a proposal to a reading, as a statement or as a rejection."""
    if isinstance(fields, dict):
        fields = {k: clean(v) if isinstance(v, str) else v for k, v in fields.items() if v is not None}
    try:
        proposal = Proposal.model_validate(fields)
    except ValidationError:
        reading.rejected.append(RejectionReason.MALFORMED_CLAIM)
        return
    span = _locate(proposal.quote, turn.text)
    if span is None:
        reading.rejected.append(RejectionReason.QUOTE_NOT_FOUND)
    elif (statement := _statement(proposal, span, turn, ontology)) is None:
        reading.rejected.append(RejectionReason.MALFORMED_CLAIM)
    else:
        reading.statements.append(statement)


def _locate(quote: str, text: str) -> Span | None:
    """Return the sentences that hold a quote, allowing for other case, spacing and apostrophes."""
    pattern = r"\s+".join(re.sub("['’]", "['’]", re.escape(word)) for word in quote.split())
    match = re.search(pattern, text, re.IGNORECASE) if any(map(str.isalnum, quote)) else None
    if match is None:
        return None
    around = [span for span in sentences(text) if span[0] < match.end() and match.start() < span[1]]
    return around[0][0], around[-1][1]


def _term(name: str, qualifier: str, turn: Turn, ontology: Ontology, *, common: bool) -> Term:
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
    return Term(name, TermKind.DESCRIPTION if common and name.islower() else TermKind.NAME, qualifier)


def _statement(proposal: Proposal, span: Span, turn: Turn, ontology: Ontology) -> Statement | None:
    predicate = ontology.lookup(proposal.predicate)
    known = predicate.name in ontology.by_name
    single = ontology.is_single(predicate) or (proposal.single and not known and ontology.cardinality is None)
    subject = _term(proposal.subject, proposal.qualifier, turn, ontology, common=False)
    value = _term(proposal.object, "", turn, ontology, common=not single)
    if predicate.object_type not in (None, value.type):
        return None
    aspect = Aspect(proposal.kind) if predicate.changeable else Aspect.STATE
    if known and aspect is Aspect.EVENT:  # "moved to Lisbon" is where a state begins
        aspect = Aspect.STATE
    start, end = _bounds(proposal, turn, aspect) if predicate.changeable else (None, None)
    text = sentence(
        subject.name, predicate.wording, value.name, negated=proposal.negated, ended=proposal.cue == "change"
    )
    return Statement(
        subject=subject,
        predicate=predicate.name,
        object=value,
        wording=predicate.wording,
        text=text,
        span=span,
        negated=proposal.negated,
        aspect=Aspect.STATE if aspect is Aspect.PAST and end else aspect,
        cue=Cue(proposal.cue),
        valid_from=start,
        valid_until=end,
        single=single and aspect is not Aspect.EVENT,
        changeable=predicate.changeable,
        confidence=CONFIDENCE,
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
