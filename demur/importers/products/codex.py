"""A line of Codex's log of a session. The oldest logs have bare items where later ones wrap each in a payload."""

from collections.abc import Iterator, Mapping
from typing import Any

from demur.core.results import Skipped
from demur.importers.messages import as_item, source_id
from demur.importers.products.harness import BOOKKEEPING, prompt
from demur.importers.rows import Entry, Setting, said
from demur.importers.shapes import fields_of

_LINES = ("session_meta", "response_item", "event_msg", "turn_context", "compacted")


def recognises(fields: Mapping[str, Any], setting: Setting) -> bool:
    is_wrapped = fields.get("type") in _LINES and "payload" in fields
    return setting.talk.format == "codex" or is_wrapped or _is_old_heading(fields)


def _is_old_heading(fields: Mapping[str, Any]) -> bool:
    return {"id", "timestamp", "instructions"} == fields.keys() - {"git"}


def read(where: str, fields: Mapping[str, Any], setting: Setting) -> Iterator[Entry]:
    item = fields_of(fields.get("payload", fields))
    is_heading = fields.get("type") == "session_meta" or _is_old_heading(fields)
    if is_heading and not setting.heading:
        setting.heading = item
    session = setting.heading.get("id")
    talk = setting.talk = setting.talk_in("codex", source_id(session) if session else None)
    # Events repeat for the screen what the items hold.
    if is_heading or "type" not in item or ("payload" in fields and fields.get("type") != "response_item"):
        yield Skipped(where=where, why=BOOKKEEPING)
    elif item.get("role") == "user" and "subagent" in fields_of(setting.heading.get("source")):
        yield Skipped(where=where, why="It is talk between the assistant and a subagent.")
    elif item["type"] != "ghost_snapshot":
        at = setting.time(fields.get("timestamp") or setting.heading.get("timestamp"), where)
        shaped = as_item({**item, "at": at})
        yield from (prompt if item.get("role") == "user" else said)(where, talk, shaped, setting.tools)
