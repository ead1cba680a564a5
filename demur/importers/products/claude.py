"""A conversation in Claude's export."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from demur.core.errors import InvalidInputError
from demur.core.results import Skipped
from demur.importers.messages import source_id
from demur.importers.products.branches import active_branch
from demur.importers.rows import ATTACHMENT, Entry, Row, Talk, attempt, said
from demur.importers.times import Calendar


def read(where: str, conversation: Mapping[str, Any], place: tuple[int, ...], calendar: Calendar) -> Iterator[Entry]:
    if not isinstance(listed := conversation["chat_messages"], list):
        raise InvalidInputError("Its 'chat_messages' is not a list.")
    name = conversation.get("uuid")
    talk = Talk("claude", place, source_id(name) if name else None)
    messages = [message if isinstance(message, Mapping) else {} for message in listed]
    branch = _branch(messages, str(conversation.get("current_leaf_message_uuid")))
    at, tools = conversation.get("created_at"), dict[object, str]()
    has_read = False  # the message before had a file attached

    def rows(here: str, message: Mapping[str, Any]) -> Iterator[Entry]:
        fields = {
            "role": message.get("sender"),
            # Beside `content`, `text` also holds reasoning, and notices where tools were used.
            "content": message.get("content") or message.get("text"),
            "id": message.get("uuid") or None,
            "at": calendar.read(at, here),
        }
        for entry in said(here, talk, fields, tools, untrusted=has_read and message.get("sender") == "assistant"):
            yield (
                replace(entry, alternatives=branch.get(entry.message.id or "", ())) if isinstance(entry, Row) else entry
            )
        if message.get("attachments"):
            yield Skipped(where=here, why=ATTACHMENT)

    for number, message in enumerate(messages, 1):
        here = f"{where}, message {number}"
        if branch and message.get("uuid") and str(message["uuid"]) not in branch:
            yield Skipped(where=here, why="It is not on the active branch.")
        else:
            at = message.get("created_at") or at
            yield from attempt(here, rows, message)
            has_read = bool(message.get("attachments"))


def _branch(messages: list[Mapping[str, Any]], leaf: str) -> dict[str, tuple[str, ...]]:
    """Return the active branch, or nothing for the older exports that do not link their messages."""
    parents: dict[str, str] = {}
    linked = [message for message in messages if message.get("uuid")]
    if not any(message.get("parent_message_uuid") for message in linked):
        return {}
    known = {str(message["uuid"]) for message in linked}
    root, previous = str(linked[0].get("parent_message_uuid")), ""
    for message in linked:
        parent = str(message.get("parent_message_uuid"))
        # A link to a message that the export lacks must not cut off all that came before it.
        parents[str(message["uuid"])] = parent if parent in known or parent == root else previous
        previous = str(message["uuid"])
    return dict(active_branch(parents, leaf if leaf in known else previous))
