"""Chat messages as the OpenAI and Anthropic APIs and LangChain shape them, read into one form."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from demur.core.errors import InvalidInputError
from demur.core.keys.text import clean, required
from demur.core.limits import MAX_BATCH_MESSAGES, MAX_NAME_CHARS, MAX_NESTING, MAX_TURN_CHARS
from demur.core.statements import Voice
from demur.core.validity import optional_time

ROLES = {
    **dict.fromkeys(("user", "human"), Voice.USER),
    **dict.fromkeys(("assistant", "ai", "model"), Voice.ASSISTANT),
    **dict.fromkeys(("tool", "function"), Voice.TOOL),
    **dict.fromkeys(("system", "developer"), None),
}
_TEXT_PARTS = ("text", "input_text", "output_text", "knowledge", "voice_note")
_LANGCHAIN_TYPES = ("human", "ai", "tool", "function", "system")


@dataclass(frozen=True, slots=True)
class Message:
    text: str
    voice: Voice | None = Voice.USER  # None is a system prompt
    id: str | None = None
    at: datetime | None = None
    name: str | None = None  # the speaker, or the tool


def source_id(value: object, what: str = "id") -> str:
    return required(str(value) if type(value) is int else value, what, MAX_NAME_CHARS)


def read_messages(content: object, limit: int | None = MAX_BATCH_MESSAGES) -> list[Message]:
    """Read a string, a message or a list of them. A message that holds tool results becomes several."""
    items = content if isinstance(content, list | tuple) else [content]
    if not items:
        raise InvalidInputError("The list of messages is empty.")
    if limit is not None and len(items) > limit:
        raise InvalidInputError(f"The list has {len(items):,} messages; the limit is {limit:,}. Use ingest().")
    tools: dict[object, str] = {}
    messages: list[Message] = []
    chunk: Mapping[str, Any] | None = None
    for number, item in enumerate(items, 1):
        try:
            fields = as_fields(item)
            read = read_message(fields, tools)
            if chunk is not None and _continues(chunk, fields):
                read[-1] = replace(messages[-1], text=_bounded(messages.pop().text + read[-1].text))
            messages += read
            is_chunk = str(fields.get("type")).endswith("MessageChunk")
            chunk = {**fields, "id": messages[-1].id} if is_chunk else None
        except InvalidInputError as error:
            raise InvalidInputError(f"Message {number}: {error}" if len(items) > 1 else str(error)) from None
    return messages


def as_fields(item: object) -> Mapping[str, Any]:
    """Return a message's fields under the names that OpenAI's chat API gives them."""
    if isinstance(item, str):
        return {"role": "user", "content": item}
    if not isinstance(item, Mapping) and callable(dump := getattr(item, "model_dump", None)):
        item = dump()  # the message objects of the SDKs and of LangChain
    if not isinstance(item, Mapping):
        raise InvalidInputError(
            f"A message must be text or a mapping with role and content, not {type(item).__name__}."
        )
    if item.get("role") is not None:
        return item
    kind = str(item.get("type")).removesuffix("MessageChunk").lower()
    if kind in _LANGCHAIN_TYPES:
        # LangChain makes up an id for each new object, so a history that is built again has new ones.
        made_up = re.fullmatch(r"lc_[0-9a-f-]{36}", str(item.get("id")))
        return {**item, "role": kind, "id": None if made_up else item.get("id")}
    # OpenAI's Responses API lists calls, their output and reasoning beside the messages.
    if kind.endswith("_call_output"):
        return {**item, "role": "tool", "content": item.get("output"), "tool_call_id": item.get("call_id")}
    if kind.endswith("_call") or kind == "reasoning":
        call = {"id": item.get("call_id"), "name": item.get("name")}
        return {"role": "assistant", "id": item.get("id"), "tool_calls": [call]}
    return item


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
    calls = item.get("tool_calls") or ()
    if not isinstance(calls, list | tuple):
        raise InvalidInputError(f"tool_calls must be a list, not {type(calls).__name__}.")
    if "content" not in item and not calls and not item.get("function_call"):
        raise InvalidInputError("The message has no content.")
    content, voice = item.get("content"), ROLES[role.lower()]
    parts = [part for part in content if isinstance(part, Mapping)] if isinstance(content, list | tuple) else []
    _note_tools([*parts, *calls], tools)
    name = item.get("name") or (tools.get(str(item.get("tool_call_id"))) if voice is Voice.TOOL else None)
    message = Message(
        _bounded("\n".join(_texts(content, 0))),
        voice,
        None if item.get("id") is None else source_id(item["id"]),
        optional_time(item.get("at"), "at"),
        None if name is None else required(name, "name", MAX_NAME_CHARS),
    )
    # Anthropic sends tool results inside a user's message; they are not the user's words.
    results = [
        replace(
            message,
            text=_bounded("\n".join(_texts(part.get("content", part.get("output")), 1))),
            voice=Voice.TOOL,
            id=message.id and f"{message.id}/result-{number}",
            name=tools.get(str(part.get("tool_use_id", part.get("tool_call_id")))),
        )
        for number, part in enumerate((p for p in parts if str(p.get("type")).endswith("tool_result")), 1)
    ]
    return [*results, message] if message.text.strip() or not results else results


def _note_tools(calls: Sequence[object], tools: dict[object, str]) -> None:
    for call in calls:
        if isinstance(call, Mapping):
            function = call.get("function")
            name = function.get("name") if isinstance(function, Mapping) else call.get("name")
            if isinstance(name, str) and name.strip():
                tools[str(call.get("id"))] = clean(name)[:MAX_NAME_CHARS]


def _texts(content: object, depth: int) -> Iterator[str]:
    if depth > MAX_NESTING:
        raise InvalidInputError(f"The content is nested more than {MAX_NESTING} levels deep.")
    if isinstance(content, str):
        yield content
    elif isinstance(content, list | tuple):
        for part in content:
            yield from _texts(part, depth + 1)
    elif isinstance(content, Mapping):
        if content.get("type", "text") in _TEXT_PARTS:
            yield from _texts(content.get("text"), depth + 1)
    elif content is not None:
        raise InvalidInputError(f"The content must be text or a list of parts, not {type(content).__name__}.")


def _bounded(text: str) -> str:
    if len(text) > MAX_TURN_CHARS:
        raise InvalidInputError(f"The text has {len(text):,} characters; the limit is {MAX_TURN_CHARS:,}.")
    return clean(text)
