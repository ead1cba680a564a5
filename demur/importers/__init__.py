"""Reading conversations from files, whose format is recognised by their content."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from demur.core.errors import InvalidInputError
from demur.core.results import Format, Skipped
from demur.core.statements import Voice
from demur.importers import json_files, table, transcript
from demur.importers.opening import Opener, parts, readable
from demur.importers.rows import Entry, Row, Talk, UnusableFileError
from demur.importers.times import Calendar

_HEAD_CHARS = 65_536
_KNOWN = (
    "demur reads ChatGPT and Claude exports, lists of messages as JSON or JSON Lines, CSV whose header names a "
    "'text' column and a 'speaker' or 'role' column, 'Name: text' transcripts, Mem0 listings and LoCoMo."
)


@dataclass(frozen=True, slots=True)
class ChatFile:
    """A file that has been read to its end once, so that whatever would stop an import has been found."""

    path: Path
    format: Format
    total: int  # messages
    has_people: bool
    calendar: Calendar

    def entries(self) -> Iterator[Entry]:
        return _entries(self.path, self.calendar)


def survey(path: Path) -> ChatFile:
    calendar = Calendar()
    first: Row | None = None
    fault: Skipped | None = None
    total, has_people = 0, False
    for entry in _entries(path, calendar):
        if isinstance(entry, Row):
            first = first or entry
            total += 1
            has_people |= entry.message.voice is Voice.USER
        else:
            fault = fault or entry
    if first is None:
        cause = f" At {fault.where}: {fault.why}" if fault else ""
        raise InvalidInputError(f"{path}: there are no messages in it.{cause} {_KNOWN}")
    with readable(path):
        calendar.settle()
    return ChatFile(path, first.talk.format, total, has_people, calendar)


def _entries(path: Path, calendar: Calendar) -> Iterator[Entry]:
    talk: Talk | None = None
    at: datetime | None = None
    with readable(path):
        for number, (name, opener) in enumerate(parts(path)):
            for entry in _read(opener, calendar, name, number):
                if isinstance(entry, Row):
                    # A message without a time is taken to follow on from the one before it.
                    inherits = entry.talk == talk and talk.format != "mem0"
                    talk, at = entry.talk, entry.message.at or (at if inherits else None)
                    if at is not entry.message.at:
                        entry = replace(entry, message=replace(entry.message, at=at))
                yield entry


def _read(opener: Opener, calendar: Calendar, name: str, number: int) -> Iterator[Entry]:
    with opener() as stream:
        head = stream.read(_HEAD_CHARS)
    if head.count("\0") > len(head) / 10:
        raise UnusableFileError(f"it is not text. {_KNOWN}")
    if not head.strip():
        return
    prefix = f"{name}, " if name else ""
    if json_files.is_json(head):
        yield from json_files.read(opener, calendar, prefix, number)
    elif layout := table.find_header(head):
        yield from table.read(opener, calendar, prefix, layout)
    elif speakers := transcript.find_speakers(opener):
        yield from transcript.read(opener, calendar, prefix, speakers)
    else:
        raise UnusableFileError(f"it is in no known format. {_KNOWN}")
