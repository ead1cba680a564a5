"""Text files in which a line of one shape begins each message."""

import re
from collections.abc import Callable, Iterable, Iterator

from demur.core.results import Skipped
from demur.importers.opening import Opener
from demur.importers.rows import Entry, Setting, attempt, role_of

HEAD_CHARS = 65_536  # a file is recognised by this much of it
BEFORE_FIRST = "It comes before the first turn."

_TITLE_LINES = 10
_SAMPLE_LINES = 100


def tidy(line: str) -> str:
    """Drop a terminal's colours, and the byte-order mark of a file that was joined to another."""
    return re.sub(r"\x1b\[[\d;]*m|\0|^\ufeff", "", line).rstrip()


def unmarked(text: str) -> str:
    """Drop the direction marks and narrow spaces that chat apps put around times and names."""
    return re.sub("[\u202f\xa0]", " ", re.sub("[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]", "", text))


def _opening(line: str, pattern: str) -> tuple[re.Match[str] | None, str]:
    """Match a line as it is, or without the quotes that a spreadsheet has put around its cells."""
    if found := re.match(pattern, unmarked(line)):
        return found, line
    bare = re.sub(r'(^|\t)"((?:[^"]|"")*+)"(?=\t|$)', lambda cell: cell[1] + cell[2].replace('""', '"'), line)
    return (None if bare == line else re.match(pattern, unmarked(bare))), bare


def first_opening(head: str, pattern: str) -> re.Match[str] | None:
    """Return the first message's first line, unless the file is a transcript that only quotes some such messages."""
    lines = [line for line in map(tidy, head.split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES]) if line]
    openings = [_opening(line, pattern)[0] for line in lines]
    first = next((number for number, found in enumerate(openings[:_TITLE_LINES]) if found), None)
    if first is None:
        return None
    labelled = [": " in line and not found for line, found in zip(lines, openings, strict=True)]
    is_quoted = any(labelled[:first]) and (
        any(labelled[first:]) or any(role_of(x.split(":")[0]) for x in lines[:first])
    )
    return None if is_quoted and 2 * sum(labelled) >= sum(map(bool, openings)) else openings[first]


def messages(
    opener: Opener, setting: Setting, pattern: str, read: Callable[[str, re.Match[str], list[str]], Iterable[Entry]]
) -> Iterator[Entry]:
    """Yield what `read` makes of each message: its place, the match of its first line, and all its lines."""
    message: tuple[str, re.Match[str], list[str]] | None = None
    with opener() as stream:
        for number, line in enumerate(map(tidy, stream), 1):
            opening, first = _opening(line, pattern)
            if opening:
                if message:
                    yield from attempt(message[0], read, *message[1:])
                message = (setting.at(f"line {number}"), opening, [first])
            elif message:
                message[2].append(line)
            elif line:
                yield Skipped(where=setting.at(f"line {number}"), why=BEFORE_FIRST)
    if message:
        yield from attempt(message[0], read, *message[1:])
