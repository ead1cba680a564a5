"""JSON and JSON Lines: finding the conversations and messages, however they are wrapped."""

import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from typing import Any

from demur.core.errors import InvalidInputError
from demur.core.limits import MAX_NESTING
from demur.core.results import Skipped
from demur.importers import chatgpt, claude, locomo, records
from demur.importers.messages import source_id
from demur.importers.opening import Opener
from demur.importers.rows import Entry, Talk, UnusableFileError, attempt
from demur.importers.scanner import Scanner
from demur.importers.times import Calendar

_LISTS = "messages conversations conversation turns history chats results memories data items input".split()


def is_json(head: str) -> bool:
    # A transcript may open with "[10:32]", and JSON Lines with a title.
    return re.match(r'\s*(?:\{|\[[\s\[]*[{"\]]|[^\n:]*\n\s*\{".*\}\s*\n\{")', head) is not None


def read(opener: Opener, calendar: Calendar, prefix: str, part: int) -> Iterator[Entry]:
    loose = records.Reader(Talk("messages", (part,)), calendar)
    with opener() as stream:
        for number, (line, value) in enumerate(Scanner(stream, _LISTS).documents()):
            if isinstance(value, Skipped):
                yield Skipped(where=prefix + value.where, why=value.why)
            else:
                # Naming the line says nothing about a file that is one list.
                where = prefix if not number and _contents(value) is not None else f"{prefix}line {line}"
                yield from _walk(where.removesuffix(", "), value, (part, number), loose)


def _contents(value: object) -> Iterable[Any] | None:
    """Return the items of a list, or of the list that an object wraps."""
    if isinstance(value, Mapping):
        if "mapping" in value or "chat_messages" in value or "role" in value:
            return None
        if "model" in value and isinstance(value.get("input"), str):
            return [value["input"]]
        lists = [value[key] for key in _LISTS if isinstance(value.get(key), list | Iterator)]
        return next(filter(None, lists), lists[0] if lists else None)
    return value if isinstance(value, list | Iterator) else None


def _walk(where: str, value: Any, place: tuple[int, ...], reader: records.Reader) -> Iterator[Entry]:
    if len(place) > MAX_NESTING:
        raise UnusableFileError("the JSON is nested too deeply.")
    fields = value if isinstance(value, Mapping) else {}
    if (items := _contents(value)) is not None:
        try:
            name, at = _heading(fields, reader.calendar, where)
        except InvalidInputError as error:
            yield Skipped(where=where or "line 1", why=str(error))
            return
        inner = records.Reader(Talk("messages", place, name), reader.calendar, at)
        for number, item in enumerate(items, 1):
            yield from _walk(f"{where}{', ' if where else ''}item {number}", item, (*place, number), inner)
    elif "mapping" in fields:
        yield from attempt(where, chatgpt.read, fields, place, reader.calendar)
    elif "chat_messages" in fields:
        yield from attempt(where, claude.read, fields, place, reader.calendar)
    elif locomo.is_sample(fields):
        yield from attempt(where, locomo.read, fields, place, reader.calendar)
    elif isinstance(fields.get("body"), Mapping):  # a line of OpenAI's batch files
        yield from _walk(where, fields["body"], (*place, 0), reader)
    elif isinstance(fields.get("params"), Mapping):  # and of Anthropic's
        yield from _walk(where, fields["params"], (*place, 0), reader)
    else:
        yield from attempt(where, reader.read, value)


def _heading(fields: Mapping[str, Any], calendar: Calendar, where: str) -> tuple[str | None, datetime | None]:
    """Return the id and the time that a conversation gives itself."""
    found = records.recognise(fields)
    name = found.get("conversation", found.get("id"))
    return None if name is None else source_id(name), calendar.read(found.get("at", found.get("date")), where)
