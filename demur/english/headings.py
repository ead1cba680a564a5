"""What a document's headings are about, and the lines and sentences that give that subject an attribute."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from demur.core.keys.lexicon import STOP_WORDS
from demur.core.keys.text import Span, sentences, stem, terms

# A stored section opens with its subject, "Ledger service / Staging", and then the headings below that.
WITHIN, BELOW, BESIDE = " / ", " › ", " | "
FENCE = "```"

_GENRES = r"run ?book|play ?book|hand ?book|guide|manual|notes|overview|readme|documentation|docs|wiki|faq|reference"
_GENRE = re.compile(
    rf"^(?:\d+(?:\.\d+)*[.)]|\d+(?:\.\d+)+|about|(?:{_GENRES})(?:\s*[:–—-]| for| of)) +|[ :–—(-]+(?:{_GENRES})\)?$",
    re.I,
)


def _stems(text: str) -> frozenset[str]:
    return frozenset(map(stem, text.split()))


# Words that say only that something is written down.
_PLAIN = _stems(
    """runbook playbook handbook guide manual note overview readme documentation docs document wiki faq reference index
    introduction summary detail fact general information info basic quick key content main home page untitled new copy
    draft description background purpose configuration config setting appendix"""
)
# The topics that any subject may have a section on.
_TOPICS = _stems(
    """access alert architecture backup call changelog checklist contact dependency deploy deployment design disaster
    endpoint escalation example history incident install installation issue known limit link log maintenance metric
    monitoring network operation operational owner ownership people policy port procedure recovery release requirement
    response restart restore rollback security setup started getting status step support testing troubleshooting
    usage"""
)
KINDS = frozenset(
    """service api server database db team project app application cluster queue worker gateway pipeline system platform
    component product job bot library tool site website store cache proxy broker host office vendor customer client
    repository repo dashboard frontend backend environment region""".split()
)
_KIND_STEMS = frozenset(map(stem, KINDS))
_PARTS = frozenset("production prod staging stage development dev test qa sandbox local primary replica".split())

_ASIDES = _stems(
    """note warning tip caution important example todo see step nb eg hint remember usage question answer q a why how
    description meaning purpose comment summary what when error run then first next finally"""
)
_PAIR = re.compile(r"(?P<key>[^\W\d][\w./()-]*(?: [\w./()-]+){0,3}): +(?P<value>\S.*)")
_NO_VALUE = re.compile(r"\W*|n/?a|tb[acd]|todo|unknown|(?:i|we|you|it|they|see|if|when) .*|.*[:?]", re.IGNORECASE)
_ATTRIBUTE = re.compile(
    r"(?i:the|its) (?P<key>\w[\w-]*(?: \w[\w-]*){0,3}?) (?:is|are) (?:now |currently )?"
    r"(?P<value>(?:[^a-z\s]|\S*[\d@/]|\S+\.\w)[^,]*?(?:,\d{3}[^,]*?)*)\.?"
)
_ROLE = re.compile(r"(?P<value>[A-Z][\w'-]+(?: [A-Z][\w'-]+){1,2}) is (?:the|its) (?P<key>[a-z-]+(?: [a-z-]+)?)\.?")
_VALUE_WORDS = 8
_LONGEST_CLAUSE = 300


class Pair(NamedTuple):
    key: str
    value: str
    span: Span
    row: str = ""  # the thing that a table's row is about, if not the section's subject


def name_in(heading: str) -> str:
    """Return "Ledger service" for "2. Runbook: Ledger service"."""
    return _GENRE.sub("", _GENRE.sub("", heading)).strip() or heading


def looks_like_heading(line: str) -> bool:
    """Tell whether a line that is set apart, though not marked as a heading, is short and unfinished like one."""
    return bool(re.fullmatch(r"[^\W\d_][^:]{0,58}[\w)]", line)) and line[0].isupper() and len(line.split()) <= 5


def is_plain(name: str) -> bool:
    return set(terms(name)) <= _PLAIN


def is_topic(name: str) -> bool:
    """Tell "Deployment guide", "Services" and "Step 2", which name nothing in particular, from "Ledger"."""
    return {term for term in terms(name) if not term.isdigit()} <= _PLAIN | _TOPICS | _KIND_STEMS


def is_collection(name: str) -> bool:
    """Tell whether a title promises several things, each under its own heading."""
    last = name.lower().rpartition(" ")[2]
    return last in ("people", "team", "runbooks", "contacts") or (last not in KINDS and stem(last) in _KIND_STEMS)


def is_thing(name: str) -> bool:
    """Tell whether a name says what kind of thing it is, as "Ledger service" does."""
    *rest, last = name.lower().removeprefix("the ").split() or [""]
    return last in KINDS and STOP_WORDS.isdisjoint(rest) and 0 < len(rest) <= 3


def is_part(name: str) -> bool:
    """Tell whether it is something that many things have one of, such as "Staging" or "Database"."""
    return set(name.lower().split()) <= KINDS | _PARTS


def names_subject(words: str, section: str) -> bool:
    """Tell whether some words have all that is particular in the name of a section's subject."""
    name = set(terms(section.partition("\n")[0].partition(BELOW)[0].partition(WITHIN)[0]))
    return (name - _KIND_STEMS or name) <= set(terms(words))


def is_about_another(words: str, section: str) -> bool:
    """Tell whether some words speak of "the billing service", and the section of nothing by that name."""
    own = set(terms(section))
    named = (pair for pair in pairwise(terms(words)) if pair[1] in _KIND_STEMS & own)
    return not names_subject(words, section) and any(name not in own for name, _ in named)


def as_pair(text: str) -> tuple[str, str] | None:
    """Read "Port: 9000"."""
    match = _PAIR.fullmatch(text)
    return (match["key"], match["value"].removesuffix(".")) if match else None


def _gives_value(key: str, value: str) -> bool:
    first = key.lower().split()[0]
    is_label = stem(first) not in _ASIDES and (first not in STOP_WORDS or first == "on") and "/" not in key
    return is_label and _is_value(value) and not _NO_VALUE.fullmatch(value)


def _is_value(text: str) -> bool:
    """Tell a name, an amount or an address from an explanation, which has ordinary words beyond its first."""
    first, *rest = text.split()
    ordinary = [word for word in rest if word.isalpha() and word.islower() and word not in ("and", "of")]
    allowed = 3 if re.match(r"\W?\d", first) else 1 if len(rest) == 1 or re.search(r"\d", text) else 0
    return len(rest) < _VALUE_WORDS and len(ordinary) <= allowed and len(sentences(text)) == 1


def prose_lines(text: str) -> Iterator[Span]:
    """Yield the lines of a section that are not code, without their bullets."""
    in_code = False
    for line in re.finditer(r"^(?:- )?(.+)", text, re.MULTILINE):
        if line[0] == FENCE:
            in_code = not in_code
        elif not in_code:
            yield line.span(1)


def pairs_in(text: str, lines: Iterable[Span]) -> Iterator[Pair]:
    """Yield what "Port: 9000", "Service: Ledger | Port: 9000" and "The port is 9000." say."""
    for start, end in lines:
        line = text[start:end]
        cells = [as_pair(cell) for cell in line.split(BESIDE)]
        if len(cells) > 1:
            if (row := cells[0]) and _is_value(row[1]):
                yield from (Pair(*c, (start, end), row[1]) for c in cells[1:] if c and _gives_value(*c))
        elif cells[0] and _gives_value(*cells[0]):
            yield Pair(*cells[0], (start, end))
        else:
            for first, last in sentences(line):
                yield from _attributes(text, (start + first, start + last))


def _attributes(text: str, sentence: Span) -> Iterator[Pair]:
    for clause in re.split(r",? and (?=the |its )|; ", text[slice(*sentence)]):
        match = len(clause) <= _LONGEST_CLAUSE and (_ATTRIBUTE.fullmatch(clause) or _ROLE.fullmatch(clause))
        if match and _gives_value(match["key"], match["value"]) and not is_thing(match["key"]):
            if STOP_WORDS.isdisjoint(match["key"].split()) and not re.search(r"\b(?:if|unless|when|but)\b", clause):
                start = text.index(clause, sentence[0])
                yield Pair(match["key"], match["value"], (start, start + len(clause)))
