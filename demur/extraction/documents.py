"""Reading a section of a document with any extractor, as being about the subject that its first line names.

Attributes and table rows are read here. The extractor gets the prose, with "it" spelled out, and what it finds is
tied to the subject, so that one runbook's database is not another's.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime

from demur.core.keys.text import Span, normal, overlap, sentences
from demur.core.keys.values import is_literal
from demur.core.ontology import Ontology
from demur.core.statements import INSTRUCTS, PARTY, Aspect, Statement, Term, TermKind, restated
from demur.english import headings
from demur.english.headings import BELOW, WITHIN, Pair
from demur.english.wording import sentence
from demur.extraction.base import Extractor, Reading, Turn

_UNKNOWN_AUTHOR = "the author"
_IT = re.compile(r"(?:(?P<it>It)(?P<owns>s)?|(?:The|This) (?P<kind>\w+))\b(?! (?:is|was) \w+ (?:to|that)\b)")
_NO_SUBJECT = re.compile(  # as in a list: "Runs on Kubernetes"
    r"(?:runs|listens|depends) [oi]n\b|uses\b|(?P<passive>(?:owned|maintained) by|(?:written|hosted) [oi]n)\b",
    re.IGNORECASE,
)
_SOFTWARE = frozenset("service api app application server gateway worker system".split())
_PEOPLE = re.compile(r"owner|maintainer|lead|contact|manager|engineer", re.IGNORECASE)
_COMMON = re.compile(r"[a-z]+(?:[ -][a-z]+)*")

Swap = tuple[Span, str]


def read_section(extractor: Extractor, text: str, at: datetime, author: str | None, ontology: Ontology) -> Reading:
    """`author` is who "I" is, if that is known."""
    opening = text.partition("\n")[0]
    subject = _subject(opening.partition(BELOW)[0].split(WITHIN), ontology)
    lines = [line for line in headings.prose_lines(text) if line[0] >= len(opening)]
    pairs = [pair for pair in headings.pairs_in(text, lines) if pair.row or not _is_subject(pair.key, subject)]
    # A model may read on over a line break, but not over a full stop.
    stops = [((end, end), ".") for _, end in [(0, len(opening)), *lines[:-1]] if text[end - 1 : end] not in ".!?:"]
    swaps = sorted([*stops, *_code(text, lines, len(opening)), *_pronouns(text, lines, subject, pairs)])
    turn = Turn(text=_swapped(text, swaps), speaker=author or _UNKNOWN_AUTHOR, at=at, party=subject.name)
    [reading] = extractor.extract([turn], ontology)
    if reading.error is not None:
        return reading
    read_here = [(0, len(opening)), *(pair.span for pair in pairs)]
    tables = [line for line in lines if headings.BESIDE in text[slice(*line)]]
    statements = list(_attributes(pairs, subject, ontology))
    for said in reading.statements:
        span = _original(said.span[0], swaps), _original(said.span[1], swaps)
        is_unowned = author is None and TermKind.SPEAKER in (said.subject.kind, said.object.kind)
        is_order = said.predicate == INSTRUCTS or said.aspect is Aspect.WITHDRAWAL
        is_known = any(overlap(span, other) and said.object.name in text[slice(*other)] for other in read_here)
        if not (is_unowned or is_order or is_known or any(overlap(span, row) for row in tables)):
            statements.append(_tied(restated(said, span=span), subject))
    return replace(reading, statements=sorted(statements, key=lambda said: said.span))


def _subject(names: Sequence[str], ontology: Ontology) -> Term:
    """The last name is the subject's own, and those before it tell it from its namesakes."""
    name = names[-1].strip() or "the document"  # forgetting may have blanked it
    if declared := ontology.classify(name):
        return Term(declared[0], type=declared[1])
    return Term(name, qualifier=" ".join(names) if len(names) > 1 else "")


def _shown(term: Term) -> str:
    return term.name if headings.is_thing(term.name) else term.qualifier or term.name


def _is_subject(name: str, subject: Term) -> bool:
    """Under "Ledger service", "the service" and "Ledger" are that."""
    said, own = normal(name).removeprefix("this "), normal(subject.name)
    rest, _, kind = own.rpartition(" ")
    if headings.is_thing(own):
        return said in (own, kind, rest) or (said in ("service", "app") and kind in _SOFTWARE)
    return said in (own, f"{own} service", "project", "service", "app", "application")


def _code(text: str, lines: Sequence[Span], start: int) -> Iterator[Swap]:
    """Leave out what lies between the lines of prose, if it is code."""
    for first, last in [*lines, (len(text), len(text))]:
        if headings.FENCE in text[start:first]:
            yield (start, first), "\n"
        start = last


def _pronouns(text: str, lines: Sequence[Span], subject: Term, pairs: Sequence[Pair]) -> Iterator[Swap]:
    """ "It" is the subject at the start of a paragraph, and while no other thing has come between."""
    name = f"The {subject.name.removeprefix('The ')}" if headings.is_thing(subject.name) else subject.name
    keys = {pair.span[0]: pair.key for pair in pairs}
    for start, end in lines:
        in_focus = True
        if (bare := _NO_SUBJECT.match(text, start, end)) and start not in keys:
            yield bare.span(), f"{name} {'is ' * bool(bare['passive'])}{bare[0].lower()}"
            continue
        for first, last in sentences(text[start:end]):
            words, match = text[start + first : start + last], _IT.match(text, start + first, start + last)
            if key := keys.get(start + first):
                in_focus &= bool(_PEOPLE.search(key)) or words.startswith("Its ")
            elif match and match["it"] and in_focus:
                yield match.span(), name + "'s" * bool(match["owns"])
            elif match and match["kind"] and _is_subject(match["kind"], subject) and match["kind"] in headings.KINDS:
                in_focus = True
                yield match.span(), name
            else:
                in_focus = normal(words).startswith(normal(subject.name))


def _swapped(text: str, swaps: Sequence[Swap]) -> str:
    for (start, end), words in reversed(swaps):
        text = text[:start] + words + text[end:]
    return text


def _original(position: int, swaps: Sequence[Swap]) -> int:
    """Return where a position in the swapped text lies in the section."""
    for (start, end), words in swaps:
        if position <= start:
            break
        position = max(start, position + end - start - len(words))
    return position


def _attributes(pairs: Sequence[Pair], subject: Term, ontology: Ontology) -> Iterator[Statement]:
    given = Counter((pair.row, normal(pair.key)) for pair in pairs)
    for pair in pairs:
        about = subject
        if pair.row and not _is_subject(pair.row, subject):
            about = _subject([subject.qualifier or subject.name, pair.row], ontology)
        key = normal(pair.key).removeprefix(normal(about.name) + " ").replace("_", " ")
        predicate = ontology.for_noun(key) or ontology.lookup(key)
        declared = ontology.classify(pair.value)
        kind = TermKind.LITERAL if is_literal(pair.value) else TermKind.NAME
        value = Term(declared[0], type=declared[1]) if declared else Term(pair.value, kind)
        is_declared = predicate.name in ontology.by_name
        single = ontology.is_single(predicate) or not (is_declared or ontology.cardinality)
        wording = predicate.wording if is_declared and not ontology.for_noun(key) else f"'s {key} is"
        if predicate.object_type in (None, value.type) and predicate.name != INSTRUCTS:
            yield Statement(
                subject=about,
                predicate=predicate.name,
                object=value,
                wording=wording,
                text=sentence(_shown(about), wording, value.name),
                span=pair.span,
                single=single and given[pair.row, normal(pair.key)] == 1,
                changeable=predicate.changeable,
            )


def _belongs(term: Term, subject: Term) -> bool:
    """Tell "the database" and "Backups", which other subjects have too, from "Piet Vos" and "the billing service"."""
    name = term.name
    if term.qualifier or normal(subject.name) in normal(name) or term.kind in (TermKind.SPEAKER, TermKind.LITERAL):
        return False
    if headings.is_thing(name):
        return headings.is_part(name) or headings.is_topic(name)
    if term.kind is TermKind.DESCRIPTION or _COMMON.fullmatch(name):
        return True
    # A capital at the start of a sentence shows nothing, and one service's Postgres is not another's.
    is_plural = name.endswith("s") and not term.type
    return bool(_COMMON.fullmatch(name[0].lower() + name[1:])) and (
        is_plural or (headings.is_thing(subject.name) and term.type in ("", "product"))
    )


def _tied(said: Statement, subject: Term) -> Statement:
    def is_it(term: Term) -> bool:
        return term.type == PARTY or (term.kind is not TermKind.LITERAL and _is_subject(term.name, subject))

    about, name = said.subject, said.subject.name
    if is_it(about):
        about, name = replace(subject, type=subject.type or about.type.replace(PARTY, "")), _shown(subject)
    elif _belongs(about, subject):
        about = replace(about, qualifier=f"{subject.qualifier or subject.name} {name}")
        name = f"{_shown(subject)}'s {name}"
    value = subject if is_it(said.object) else said.object
    text = said.text
    for old, new in ((said.subject, name), (said.object, value.name)):
        if new != old.name:
            text = re.sub(rf"(?i)(?:\bthe )?{re.escape(old.name)}", new.replace("\\", r"\\"), text, count=1)
    return restated(said, subject=about, object=value, text=text)
