"""One message from an object or a table's row: by a product's own rules, or whatever its fields are called."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import lru_cache
from typing import Any

from demur.core.errors import InvalidInputError
from demur.core.results import Skipped
from demur.importers.messages import as_item, source_id
from demur.importers.parts import is_known
from demur.importers.products import claude_code, codex, discord, gemini, mcp_memory, mem0, messenger, slack, telegram
from demur.importers.rows import NOTICE, Entry, Setting, role_of, said, tidy_id
from demur.importers.shapes import as_fields, fields_of

_PRODUCTS = (claude_code, codex, slack, telegram, messenger, discord, gemini, mcp_memory)
# Where a record has several spellings of one field, the earliest here counts.
_SPELLINGS = {
    "content": "content text message messagetext messagecontent messagebody body utterance msg value parts",
    "role": "role authorrole senderrole speakerrole sendertype authortype",
    "name": "name speaker speakername sender sendername author authorname from username user person who participant",
    "account": "userid senderid authorid speakerid",
    "id": "messageid msgid uuid id turnid utteranceid",
    "conversation": "conversationid conversation sessionid session threadid thread chatid chat dialogueid convid",
    "at": "at timestamp createdat createtime created datetime sentat sent ts timestampms createdon messagedate",
    "date": "date day",
    "time": "time",
    "zone": "timezone tz",
    "updated": "updatedat",
    "memory": "memory",
    "type": "type",
    "metadata": "metadata",
    "bot": "isbot bot frombot",
    "own": "isfromme fromme",
    "deleted": "isdeleted deleted",
    "more": "response reply replies answer completion children comments caption",
}
_EVENTS = "join joined leave left service notice notification event reaction".split()
_SPREADSHEET_ERRORS = ("#NAME?", "#VALUE!", "#REF!", "#ERROR!")


@lru_cache(maxsize=1024)
def meaning(key: str) -> tuple[int, str] | None:
    """Return which field a key or a column's heading names, after the rank of its spelling."""
    word = re.sub(r"\(.*\)|[\W_]", "", key.lower())
    for name, spellings in _SPELLINGS.items():
        for rank, spelling in enumerate(spellings.split()):
            if word in (spelling, f"{spelling}utc"):
                return rank, name
    return None


def recognise(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Return the fields that have a meaning and a value, under their meanings."""
    known = [(found, value) for key, value in fields.items() if (found := meaning(key)) and value not in (None, "")]
    known.sort(key=lambda pair: pair[0], reverse=True)
    return {name: value for (_, name), value in known if name == "content" or not isinstance(value, list | Iterator)}


def read(where: str, record: object, setting: Setting) -> Iterator[Entry]:
    raw = fields_of(record)
    if product := next((product for product in _PRODUCTS if product.recognises(raw, setting)), None):
        yield from product.read(where, raw, setting)
        return
    fields = as_fields(record)
    found = recognise(fields)
    # An item of an unknown kind among a model's messages may have brought it outside text.
    is_strange = setting.has_roles and "type" in found and not found.keys() & {"content", "role", "name"}
    if is_strange or (is_known(str(fields.get("type"))) and not isinstance(found.get("content"), str)):
        found = recognise(fields := as_item(fields))
    with suppress(ValueError, RecursionError):  # a table holds it as text
        found["metadata"] = json.loads(text) if isinstance(text := found.get("metadata"), str) else text
    at = _time(fields, found, where, setting)
    if "content" not in found and "memory" in map(_meant, fields):
        yield from mem0.read(where, fields, found, setting.time(found.get("updated"), where) or at)
        return
    role, name = _speaker(found)
    content = _content(fields, found)
    talk = setting.talk
    if isinstance(conversation := tidy_id(found.get("conversation")), str):
        talk = replace(talk, name=source_id(conversation, "The conversation's id"))
    shaped = {"role": role, "name": name, "content": content, "id": tidy_id(found.get("id")), "at": at or setting.start}
    yield from said(where, talk, {**fields, **shaped, "metadata": found.get("metadata")}, setting.tools)
    for key, value in fields.items():
        is_other = _meant(key) == "content" and isinstance(value, str) and isinstance(content, str) and value != content
        if (is_other and value.strip()) or (_meant(key) == "more" and value and not str(value).isdigit()):
            yield Skipped(where=where, why=f"Its {key!r} is not read.")
    setting.start, setting.has_roles = None, setting.has_roles or "role" in found
    if role == "user" and isinstance(content, str):
        setting.tools.clear()


def _meant(key: str) -> str | None:
    return found[1] if (found := meaning(key)) else None


def _is_set(value: object) -> bool:
    return str(value).strip().lower() in ("true", "1", "1.0", "yes")


def _content(fields: Mapping[str, Any], found: Mapping[str, Any]) -> object:
    bodies = {
        key.strip().lower() for key in fields if key in ("tool_calls", "function_call") or _meant(key) == "content"
    }
    # ShareGPT calls its text "value", and so does any list of settings.
    if not bodies or (bodies == {"value"} and "role" not in found and not {"from", "speaker"} & fields.keys()):
        raise InvalidInputError("It has no 'content' or 'text'.")
    if _is_set(found.get("deleted")):
        raise InvalidInputError("It is marked as deleted.")
    if str(found.get("type")).lower() in _EVENTS:
        raise InvalidInputError(NOTICE)
    if (content := found.get("content", "")) in _SPREADSHEET_ERRORS:
        raise InvalidInputError("A spreadsheet took its text for a formula. Import the file as it was exported.")
    return str(content) if type(content) in (int, float) else content


def _time(fields: Mapping[str, Any], found: Mapping[str, Any], where: str, setting: Setting) -> datetime | None:
    day, clock, calendar = found.get("date"), found.get("at", found.get("time")), setting.export.calendar
    if day is not None and isinstance(clock, str) and calendar.is_clock(clock):
        clock = f"{day} {clock}"
    headings = " ".join(key for key in fields if _meant(key) in ("at", "date", "time"))
    headed = re.search(r"\(([A-Z]{2,3}T|(?:UTC|GMT)[-+][\d:]+|[A-Z][a-z]+/\w+)\)", headings)  # "Time (PST)"
    return calendar.read(day if clock is None else clock, where, found.get("zone") or (headed and headed[1]))


def _speaker(found: Mapping[str, Any]) -> tuple[str, object]:
    """Return a record's role, and its speaker's name if it gives one."""
    role, name, is_bot = found.get("role"), tidy_id(found.get("name")), _is_set(found.get("bot"))
    if isinstance(name, Mapping):
        inner = recognise(name)
        is_bot |= _is_set(inner.get("bot")) or role_of(str(inner.get("type"))) == "assistant"
        role, name = role or name.get("role"), name.get("name") or name.get("username")
    if is_bot and role is None:
        return "assistant", name
    if _is_set(found.get("own")):  # the name on such a row is often the other party's
        return "user", None
    named_role = role_of(name) if isinstance(name, str) else None
    if role is None:
        role = named_role or role_of(str(found.get("type")))
        name = None if named_role else name
    if role is None and name is None and "account" not in found:
        raise InvalidInputError("It does not say who is speaking: there is no 'role' or 'speaker'.")
    role = "user" if role is None else role_of(str(role)) or str(role)
    if role == "user" and (name is None or named_role == "user"):
        name = tidy_id(found.get("account"))
    return role, name
