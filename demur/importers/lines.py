"""Text files in which a line of one shape begins each message."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from demur.core.results import Skipped
from demur.importers.opening import Opener
from demur.importers.rows import Entry, Setting, attempt

HEAD_CHARS = 65_536  # a file is recognised by this much of it
BEFORE_FIRST = "It comes before the first turn."

_TITLE_LINES = 5


def tidy(line: str) -> str:
    """Drop a terminal's colours, and the byte-order mark of a file that was joined to another."""
    return re.sub(r"\x1b\[[\d;]*m|\0|^\ufeff", "", line).rstrip()


def unmarked(text: str) -> str:
    """Drop the direction marks and narrow spaces that chat apps put around times and names."""
    return re.sub("[\u202f\xa0]", " ", re.sub("[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]", "", text))


def first_opening(head: str, pattern: str) -> re.Match[str] | None:
    """Return the first message's first line, if no more than a title stands above it."""
    for line in islice(filter(None, map(tidy, head.split("\n"))), _TITLE_LINES):
        if (found := re.match(pattern, unmarked(line))) or ": " in line:
            return found
    return None


def messages(
    opener: Opener, setting: Setting, pattern: str, read: Callable[[str, re.Match[str], list[str]], Iterable[Entry]]
) -> Iterator[Entry]:
    """Yield what `read` makes of each message: its place, the match of its first line, and all its lines."""
    message: tuple[str, re.Match[str], list[str]] | None = None
    with opener() as stream:
        for number, line in enumerate(map(tidy, stream), 1):
            if opening := re.match(pattern, unmarked(line)):
                if message:
                    yield from attempt(message[0], read, *message[1:])
                message = (setting.at(f"line {number}"), opening, [line])
            elif message:
                message[2].append(line)
            elif line:
                yield Skipped(where=setting.at(f"line {number}"), why=BEFORE_FIRST)
    if message:
        yield from attempt(message[0], read, *message[1:])
