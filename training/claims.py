"""Reading the tagger's training data, whose format is in data/CLAIMS.md."""

import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass

from demur.core.keys.text import Span, overlap
from demur.models.linking.tags import NOUN, PARTY, PREDICATES, ROLES, SPEAKER, TYPES, VERB, Tagged
from training.corpus import DATA, Conversation, parse_turn

_TYPES = dict(zip(("", *"paoltjse"), TYPES, strict=True))
_PREDICATE = re.compile(r"([<>!-]*)([:.]?)(.*)")
_TYPED = re.compile(r"(.+?)(?:/([paoltjse]))?")
_SENTENCE_REPEATS = 2  # they were written for the kinds that conversations lack
_ARTICLE = re.compile(r"^(?:an?|the) (?=\S)", re.IGNORECASE)


@dataclass
class Labelled:
    text: str
    claims: list[Tagged]
    types: dict[Span, str]
    held_out: bool
    repeats: int = 1


def _places(words: str, text: str) -> list[Span]:
    edge = r"(?:(?<!\w)|(?!\w))"
    for pattern in (edge + re.escape(words) + edge, re.escape(words)):
        if found := [match.span() for match in re.finditer(pattern, text, re.IGNORECASE)]:
            return found
    raise ValueError(words)


def _nearest(words: str, text: str, value: Span) -> Span:
    """A stretch that occurs twice is more often the one before the object."""
    return min(_places(words, text), key=lambda s: (overlap(s, value), max(value[0] - s[1], 3 * (s[0] - value[1]))))


def _claim(label: str, text: str, taken: list[Span], types: dict[Span, str]) -> Tagged:
    subject, predicate, value, *details = (part.strip() for part in label.split("|"))
    signs, mark, name = _PREDICATE.fullmatch(predicate).groups()
    if not mark and (name not in PREDICATES or name in (NOUN, VERB)):
        raise ValueError(name)
    (subject, subject_type), (value, value_type) = (_TYPED.fullmatch(part).groups("") for part in (subject, value))
    after = taken[-1][0] if taken else 0
    places = _places(value if name == "instructs" else _ARTICLE.sub("", value), text)
    span = min(places, key=lambda place: (place in taken, place[0] < after))
    types[span] = _TYPES[value_type]
    owner = subject if subject in (SPEAKER, PARTY) else _nearest(_ARTICLE.sub("", subject), text, span)
    if not isinstance(owner, str):
        types[owner] = _TYPES[subject_type] or types.get(owner, "")
    pairs = [detail.split("=", 1) for detail in details if detail.partition("=")[0] in ROLES[1:]]
    return Tagged(
        subject=owner,
        predicate=mark or name,
        object=span,
        relation=_nearest(name, text, span) if mark else None,
        sign="-" if "-" in signs else signs[:1],
        details=tuple((role, _nearest(words, text, span)) for role, words in pairs if words in text),
    )


def parse(text: str, labels: str, held_out: bool, repeats: int = 1) -> Labelled | None:
    """Return None if a label is broken: to drop only that claim would teach the tagger to miss it."""
    found = Labelled(text, [], {}, held_out, repeats)
    try:
        for label in filter(str.strip, labels.split(" ; ")):
            found.claims.append(_claim(label, text, [claim.object for claim in found.claims], found.types))
    except (ValueError, AttributeError):
        return None
    return found


def _of_conversations() -> Iterator[Labelled | None]:
    for path in sorted((DATA / "claims").glob("*.txt")):
        labels = dict(line.split(" ", 1) for line in path.read_text(encoding="utf-8").splitlines() if line)
        lines = (DATA / "conversations" / path.name).read_text(encoding="utf-8").split("\n")
        for number, line in enumerate(lines, 1):
            if line.startswith("## "):
                held_out = Conversation(f"{path.stem} {line}").held_out
            elif turn := parse_turn(line):
                yield parse(turn.text, labels.get(str(number), ""), held_out)


def _of_sentences() -> Iterator[Labelled | None]:
    for path in sorted((DATA / "sentences").glob("*.txt")):
        for line in path.read_text(encoding="utf-8").splitlines():
            text, mark, labels = line.rpartition(" ##")
            if mark:
                yield parse(text, labels.strip(), zlib.crc32(text.encode()) % 12 == 0, _SENTENCE_REPEATS)


def labelled() -> list[Labelled]:
    return [turn for turn in (*_of_conversations(), *_of_sentences()) if turn]
