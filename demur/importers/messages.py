"""Chat messages as the model providers' APIs and LangChain shape them, read into one form."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from demur.core.errors import InvalidInputError
from demur.core.keys.text import clean, required
from demur.core.limits import MAX_BATCH_MESSAGES, MAX_NAME_CHARS, MAX_TURN_CHARS
from demur.core.metadata import encode_metadata
from demur.core.statements import Voice
from demur.core.validity import optional_time
from demur.importers.parts import Parts, cites, is_result
from demur.importers.shapes import ROLES, as_fields, fields_of, items_of


@dataclass(frozen=True, slots=True)
class Message:
    text: str
    voice: Voice | None = Voice.USER  # None is a system prompt
    id: str | None = None
    at: datetime | None = None
    name: str | None = None  # the speaker, or the tool
    metadata: str = ""  # as a Revision holds it
    untrusted: bool = False  # its shape shows it, whatever its role and whoever vouches for it


def source_id(value: object, what: str = "id") -> str:
    return required(str(value) if type(value) is int else value, what, MAX_NAME_CHARS)


def read_messages(content: object, id: str | None = None) -> tuple[list[Message], bool]:
    """Read a string, a message or a list of them, and tell whether it was a list.

    A message that holds tool results or documents becomes several. `id` is for one that stands alone.
    """
    items = list(items_of(content))
    if not items:
        raise InvalidInputError("The list of messages is empty.")
    if len(items) > MAX_BATCH_MESSAGES:
        raise InvalidInputError(
            f"The list has {len(items):,} messages; the limit is {MAX_BATCH_MESSAGES:,}. Use ingest()."
        )
    tools: dict[object, str] = {}
    messages: list[Message] = []
    chunk: Mapping[str, Any] | None = None
    is_blank = True
    for number, item in enumerate(items, 1):
        try:
            fields = as_item(as_fields(item))
            read = read_message(fields if id is None else {**fields, "id": id, "is_whole": True}, tools)
            if chunk is not None and _continues(chunk, fields):
                begun = messages.pop()
                text = _bounded(begun.text + read[-1].text)
                read[-1] = replace(begun, text=text, untrusted=begun.untrusted or read[-1].untrusted)
            messages += read
            is_chunk = str(fields.get("type")).endswith("MessageChunk")
            chunk = {**fields, "id": messages[-1].id} if is_chunk else None
            is_blank &= read[0].voice is Voice.USER and not str(fields.get("content") or "").strip()
        except InvalidInputError as error:
            raise InvalidInputError(f"Message {number}: {error}" if len(items) > 1 else str(error)) from None
    if is_blank:
        raise InvalidInputError("The text is empty.")
    if id is not None and len(items) > 1 and len(messages) > 1:
        raise InvalidInputError("id= names one source. With a list, give each message its own 'id'.")
    return messages, len(items) > 1 or (isinstance(content, list | tuple) and items[0] is not content)


def as_item(fields: Mapping[str, Any]) -> Mapping[str, Any]:
    """Give a role to what OpenAI's Responses API lists beside the messages: calls, their output and reasoning."""
    if fields.get("role") is not None or fields.get("type") in (None, "message", "text"):
        return fields
    kept = {key: fields.get(key) for key in ("id", "at", "metadata")}
    return {**kept, "role": "assistant", "content": [fields], "is_whole": True}


def _continues(chunk: Mapping[str, Any], fields: Mapping[str, Any]) -> bool:
    """Tell whether two of LangChain's chunks are parts of one message."""
    ids = {part.get("id") for part in (chunk, fields)} - {None}
    alike = all(chunk.get(key) == fields.get(key) for key in ("type", "role", "tool_call_id"))
    return alike and len(ids) < 2 and chunk.get("chunk_position") != "last"


def read_message(item: Mapping[str, Any], tools: dict[object, str]) -> list[Message]:
    """Read one message. `tools` carries the names of the tools called so far, by the id of the call."""
    role = item.get("role")
    if not isinstance(role, str) or role.lower() not in ROLES:
        raise InvalidInputError(f"Unknown role {role!r}. Use one of: user, assistant, tool, system.")
    voice, name = ROLES[role.lower()], item.get("name") or None
    parts = _parts(item, voice, tools)
    message = Message(
        _bounded("\n".join(parts.words)),
        voice,
        None if item.get("id") is None else source_id(item["id"]),
        optional_time(item.get("at"), "at"),
        None if name is None else required(name, "name", MAX_NAME_CHARS),
        encode_metadata(item.get("metadata")),
        parts.is_torn or (voice is Voice.ASSISTANT and (parts.cites or cites(item))),
    )
    is_silent = not message.text.strip() and voice is not None
    is_whole = is_silent and len(parts.results) == 1 and (voice is Voice.TOOL or item.get("is_whole"))
    results = [
        replace(
            message,
            text=_bounded(result.text),
            voice=Voice.TOOL,
            id=message.id if is_whole else message.id and f"{message.id}/result-{number}",
            name=result.name,
            untrusted=result.untrusted,
        )
        for number, result in enumerate(parts.results, 1)
    ]
    if results and is_silent:
        return results
    # A person's words end a taint, but not that of what came with them, which the model has yet to answer.
    return [*results, message] if voice is Voice.ASSISTANT else [message, *results]


def _parts(item: Mapping[str, Any], voice: Voice | None, tools: dict[object, str]) -> Parts:
    parts, content, calls = Parts(tools), item.get("content"), item.get("tool_calls") or ()
    if not isinstance(calls, list | tuple):
        raise InvalidInputError(f"tool_calls must be a list, not {type(calls).__name__}.")
    if "content" not in item and (key := next((key for key in ("text", "message", "body") if item.get(key)), None)):
        raise InvalidInputError(f"The message has no content. Put its {key!r} under 'content'.")
    for call in calls:
        parts.note_call(fields_of(call))
    if voice is Voice.TOOL and not _holds_results(content):
        parts.take_result(item)
    else:
        parts.take(content if content is not None else fields_of(item.get("audio")).get("transcript"))
    return parts


def _holds_results(content: object) -> bool:
    """Tell whether a tool's message is a list of results that each name their tool, as Gemini's is."""
    listed = map(fields_of, content) if isinstance(content, list | tuple) else ()
    kinds = [str(part.get("type") or next((key for key, value in part.items() if value), "")) for part in listed]
    return bool(kinds) and all(map(is_result, kinds))


def _bounded(text: str) -> str:
    if len(text) > MAX_TURN_CHARS:
        raise InvalidInputError(f"The text has {len(text):,} characters; the limit is {MAX_TURN_CHARS:,}.")
    return clean(text)
