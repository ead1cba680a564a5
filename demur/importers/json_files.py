"""JSON and JSON Lines: finding the conversations and messages, however they are wrapped."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from demur.core.errors import InvalidInputError
from demur.core.limits import MAX_NESTING
from demur.core.results import Skipped
from demur.importers import records
from demur.importers.errors import UnusableFileError
from demur.importers.messages import source_id
from demur.importers.opening import SLACK_MEMBERS, Opener
from demur.importers.products import chatgpt, claude, locomo, telegram
from demur.importers.rows import Entry, Setting, Talk, attempt, tidy_id
from demur.importers.scanner import Scanner
from demur.importers.shapes import fields_of, is_pair, list_of

_TALKS = "messages conversations conversation turns history chats contents".split()
_LISTS = [*_TALKS, *"results memories data items input".split()]


def is_json(head: str) -> bool:
    # A transcript may open with "[10:32]", and JSON Lines with a title.
    return re.match(r'\s*(?:\{|\[[\s\[]*[{"\]]|[^\n:]*\n\s*\{".*\}\s*\n\{")', head) is not None


def read(opener: Opener, setting: Setting) -> Iterator[Entry]:
    with opener() as stream:
        for number, (line, value) in enumerate(Scanner(stream, _LISTS).documents()):
            if isinstance(value, Skipped):
                yield Skipped(where=setting.at(value.where), why=value.why)
            elif re.fullmatch(SLACK_MEMBERS, setting.file):
                listed = map(fields_of, _contents(value) or ())
                setting.export.members.update((str(member.get("id")), member) for member in listed)
            else:
                # Naming the line says nothing about a file that is one list.
                where = setting.at("" if not number and _contents(value) is not None else f"line {line}")
                yield from _walk(where, value, (*setting.talk.place, number), setting)


def _lists(fields: Mapping[str, Any]) -> list[str]:
    """Return the keys under which an object lists messages or conversations, those that have any first."""
    if fields.keys() & {"mapping", "chat_messages", "role"}:
        return []
    keys = _LISTS
    if {"content", "name"} <= records.recognise(fields).keys():  # a message, whose "items" may be anything
        keys = [key for key in keys if key in _TALKS or any("role" in fields_of(x) for x in list_of(fields.get(key)))]
    return sorted(
        (key for key in keys if isinstance(fields.get(key), list | Iterator)), key=lambda key: not fields[key]
    )


def _contents(value: object) -> Iterable[Any] | None:
    """Return the items of a list, or of the list that an object wraps."""
    if not isinstance(value, Mapping):
        return value if isinstance(value, list | Iterator) and not is_pair(value) else None
    if keys := _lists(value):
        return list_of(value[keys[0]]) or value[keys[0]]
    if "model" in value and isinstance(value.get("input"), str):
        return [value["input"]]
    if {"entities", "relations"} <= value.keys():  # the MCP memory server's whole graph
        return [*list_of(value["entities"]), *list_of(value["relations"])]
    return telegram.chats(value) or None


def _walk(where: str, value: Any, place: tuple[int, ...], setting: Setting) -> Iterator[Entry]:
    if len(place) > MAX_NESTING:
        raise UnusableFileError("the JSON is nested too deeply.")
    fields, calendar = fields_of(value), setting.export.calendar
    if (items := _contents(value)) is not None:
        yield from _list(where, fields, items, place, setting)
    elif "mapping" in fields:
        yield from attempt(where, chatgpt.read, fields, place, setting.export)
    elif "chat_messages" in fields:
        yield from attempt(where, claude.read, fields, place, calendar)
    elif locomo.is_sample(fields):
        yield from attempt(where, locomo.read, fields, place, calendar)
    elif key := next((key for key in ("body", "params") if _contents(fields_of(fields.get(key))) is not None), None):
        yield from _walk(where, fields[key], (*place, 0), setting)  # a line of OpenAI's or Anthropic's batch files
    elif isinstance(value, str) and (len(place) > 3 or _lists(setting.heading)) and not _has_prompts(setting.heading):
        yield Skipped(where=where, why="It does not say who is speaking.")
    else:
        yield from attempt(where, records.read, value, setting)


def _has_prompts(heading: Mapping[str, Any]) -> bool:
    """Tell whether bare text in this object's list is the user's, as in a request. Elsewhere speakers take turns."""
    return "model" in heading or _lists(heading)[:1] in (["messages"], ["input"], ["memories"])


def _list(
    where: str, heading: Mapping[str, Any], items: Iterable[Any], place: tuple[int, ...], outer: Setting
) -> Iterator[Entry]:
    found = records.recognise(heading)
    try:
        name = tidy_id(found.get("conversation", found.get("id")))
        talk = Talk("messages", place, None if name is None else source_id(name))
        start = outer.time(found.get("at", found.get("date")), where)
    except InvalidInputError as error:
        yield Skipped(where=where or "line 1", why=str(error))
        return
    setting = Setting(outer.export, outer.file, talk, heading, start)
    for number, item in enumerate(items, 1):
        yield from _walk(f"{where}{', ' if where else ''}item {number}", item, (*place, number), setting)
    for key in _lists(heading)[1:]:
        if heading[key]:
            yield Skipped(where=where or "line 1", why=f"Its second list, {key!r}, is not read.")
