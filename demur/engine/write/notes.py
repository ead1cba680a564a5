"""An agent's note about its user: stored in the agent's words and under its name, and read as if the user spoke."""

import re
from bisect import bisect_right
from dataclasses import replace
from difflib import SequenceMatcher

from demur.core.keys.text import Span
from demur.core.statements import Voice, restated
from demur.english.first_person import first_person
from demur.extraction.base import Reading, Turn


def as_told(note: Turn, author: str) -> Turn:
    """Return a note as its user would say it."""
    kind, _, name = author.partition(":")
    return replace(note, text=first_person(note.text), speaker=name if kind == "user" else "user", voice=Voice.USER)


def as_noted(reading: Reading, note: str) -> Reading:
    """Move the statements found in `as_told`'s text to the words of the note that they came from."""
    told, noted = (list(re.finditer(r"\S+", text)) for text in (first_person(note), note))
    origins: list[Span] = []  # for each word as told
    changes = SequenceMatcher(None, [word[0] for word in told], [word[0] for word in noted]).get_opcodes()
    for tag, first, last, start, end in changes:
        for place in range(start, start + last - first):
            low, high = (place, place) if tag == "equal" else (min(start, len(noted) - 1), max(start, end - 1))
            origins.append((noted[low].start(), noted[min(high, len(noted) - 1)].end()))
    starts = [word.start() for word in told]

    def moved(span: Span) -> Span:
        first, last = (max(0, bisect_right(starts, position) - 1) for position in (span[0], span[1] - 1))
        return origins[first][0], origins[last][1]

    return replace(reading, statements=[restated(said, span=moved(said.span)) for said in reading.statements])
