"""A line of Claude Code's log of a session."""

from collections.abc import Iterator, Mapping
from typing import Any

from demur.core.results import Skipped
from demur.importers.messages import source_id
from demur.importers.products.harness import BOOKKEEPING, HARNESS, prompt
from demur.importers.rows import Entry, Setting, said
from demur.importers.shapes import fields_of

_OWN_KEYS = {"isSidechain", "leafUuid", "isSnapshotUpdate", "parent_tool_use_id", "claude_code_version"}
_GENERATED = ("isMeta", "isCompactSummary", "isVisibleInTranscriptOnly", "isApiErrorMessage", "isSynthetic")


def recognises(fields: Mapping[str, Any], setting: Setting) -> bool:
    is_line = "sessionId" in fields and (
        fields.keys() & {"parentUuid", "operation"} or ("uuid" in fields and fields_of(fields.get("message")))
    )
    return "type" in fields and bool(setting.talk.format == "claude_code" or is_line or fields.keys() & _OWN_KEYS)


def read(where: str, fields: Mapping[str, Any], setting: Setting) -> Iterator[Entry]:
    session = fields.get("sessionId") or fields.get("session_id")
    talk = setting.talk = setting.talk_in("claude_code", source_id(session) if session else setting.talk.name)
    kind, message, attached = fields["type"], fields_of(fields.get("message")), fields_of(fields.get("attachment"))
    if attached.get("type") == "queued_command" and attached.get("commandMode", "prompt") == "prompt":
        # What is typed while the model works is logged as an attachment.
        kind, message, fields = "user", {"content": attached.get("prompt")}, {**attached, **fields}
    is_automatic = (
        fields_of(fields.get("origin")).get("kind", "human") != "human" or message.get("model") == "<synthetic>"
    )
    if kind not in ("user", "assistant"):
        yield Skipped(where=where, why=BOOKKEEPING)
    elif fields.get("isSidechain") or fields.get("parent_tool_use_id"):
        yield Skipped(where=where, why="It is talk between the assistant and a subagent.")
    elif is_automatic or any(map(fields.get, _GENERATED)):
        yield Skipped(where=where, why=HARNESS)
    else:
        at = setting.time(fields.get("timestamp"), where)
        shaped = {"role": kind, "content": message.get("content"), "id": fields.get("uuid"), "at": at}
        yield from (prompt if kind == "user" else said)(where, talk, shaped, setting.tools)
