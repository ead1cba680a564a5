"""Reading conversations from files, whose format is recognised by their content."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import groupby
from pathlib import Path

from demur.core.errors import InvalidInputError
from demur.core.results import Format, Skipped
from demur.core.statements import Voice
from demur.importers import json_files, table, transcript
from demur.importers.errors import UnusableFileError
from demur.importers.lines import HEAD_CHARS
from demur.importers.opening import Opener, parts, readable
from demur.importers.products import captions, whatsapp, zoom
from demur.importers.rows import Entry, Export, Row, Setting, Talk
from demur.importers.times import Calendar

_CONVERT = (
    "To import a conversation, save it as CSV with the columns speaker, text and time, or as JSON Lines with role "
    "and content. For a document or notes, use sync."
)


@dataclass(slots=True)
class _Order:
    """Which way the times of one conversation run."""

    rows: int = 0
    rises: int = 0  # less its falls
    last: datetime | None = None

    def add(self, at: datetime | None) -> None:
        self.rows += 1
        if at is not None and self.last is not None:
            self.rises += (at > self.last) - (at < self.last)
        self.last = at or self.last


@dataclass(frozen=True, slots=True)
class ChatFile:
    """A file that has been read to its end once, so that whatever would stop an import has been found."""

    path: Path
    format: Format
    total: int  # messages
    has_people: bool
    export: Export
    newest_first: Mapping[Talk, int]  # with the number of rows in each

    def entries(self) -> Iterator[Entry]:
        yield from _timed(_oldest_first(_entries(self.path, self.export), self.newest_first))
        if where := self.export.calendar.undated:
            why = "A time without a date is not kept: the turn is dated like the one before it, or else by the import."
            yield Skipped(where=where, why=why)


def survey(path: Path, day_first: bool | None = None) -> ChatFile:
    export = Export(Calendar(day_first))
    file = _survey(path, export)
    with readable(path):
        was_unclear = export.calendar.settle()
    return _survey(path, export) if was_unclear else file


def _survey(path: Path, export: Export) -> ChatFile:
    format: Format | None = None
    fault: Skipped | None = None
    orders: dict[Talk, _Order] = {}
    has_people = False
    for entry in _entries(path, export):
        if isinstance(entry, Row):
            if entry.message.text or not entry.message.untrusted:
                format = format or entry.talk.format
            orders.setdefault(entry.talk, _Order()).add(entry.message.at)
            has_people |= entry.message.voice is Voice.USER
        else:
            fault = fault or entry
    if (format := format or export.format) is None:
        cause = f" At {fault.where}: {fault.why}" if fault else ""
        raise InvalidInputError(f"{path}: there are no messages in it.{cause} {_CONVERT}")
    newest_first = {talk: order.rows for talk, order in orders.items() if order.rises < 0}
    return ChatFile(path, format, sum(order.rows for order in orders.values()), has_people, export, newest_first)


def _entries(path: Path, export: Export) -> Iterator[Entry]:
    with readable(path):
        for number, (name, opener) in enumerate(parts(path)):
            yield from _read(opener, Setting(export, name, Talk("messages", (number,))))


def _oldest_first(entries: Iterable[Entry], newest_first: Mapping[Talk, int]) -> Iterator[Entry]:
    held: dict[Talk, list[Row]] = {}
    for entry in entries:
        if not (isinstance(entry, Row) and entry.talk in newest_first):
            yield entry
            continue
        held.setdefault(entry.talk, []).append(entry)
        if len(held[entry.talk]) == newest_first[entry.talk]:
            # The rows of one record, such as a prompt and its reply, keep their order.
            records = [list(rows) for _, rows in groupby(held.pop(entry.talk), key=lambda row: row.where)]
            yield from (row for rows in reversed(records) for row in rows)
    yield from (row for rows in held.values() for row in rows)  # the file has changed since it was surveyed


def _timed(entries: Iterable[Entry]) -> Iterator[Entry]:
    """A message without a time is taken to follow on from the one before it."""
    talk: Talk | None = None
    at: datetime | None = None
    for entry in entries:
        if isinstance(entry, Row):
            inherits = entry.talk == talk and talk.format != "mem0"
            talk, at = entry.talk, entry.message.at or (at if inherits else None)
            if at is not entry.message.at:
                entry = replace(entry, message=replace(entry.message, at=at))
        yield entry


def _read(opener: Opener, setting: Setting) -> Iterator[Entry]:
    with opener() as stream:
        head = stream.read(HEAD_CHARS)
    if head.count("\0") > len(head) / 10:
        raise UnusableFileError(f"it is not text. {_CONVERT}")
    if not head.strip():
        return
    if json_files.is_json(head):
        yield from json_files.read(opener, setting)
    elif head.lstrip().lower().startswith(("<!doctype html", "<html")):
        raise UnusableFileError("it is a web page. Export it again, and choose JSON as the format.")
    elif product := next((product for product in (captions, zoom, whatsapp) if product.recognises(head)), None):
        yield from product.read(opener, setting)
    elif layout := table.find_header(head):
        yield from table.read(opener, setting, layout)
    else:
        try:
            speakers = transcript.find_speakers(opener)
        except UnusableFileError as error:
            raise UnusableFileError(f"it is in no known format: {error} {_CONVERT}") from None
        yield from transcript.read(opener, setting, speakers)
