"""A conversation in ChatGPT's export: a tree of messages, of which one branch is the conversation."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from demur.core.errors import InvalidInputError
from demur.core.results import Skipped
from demur.importers.messages import source_id
from demur.importers.products.branches import active_branch
from demur.importers.rows import Entry, Export, Row, Talk, attempt, said
from demur.importers.shapes import fields_of
from demur.importers.times import Calendar

_NO_ONES_WORDS = {
    "user_editable_context": "Custom instructions are not stored.",
    "model_editable_context": "ChatGPT's own notes are not stored.",
    "thoughts": "Reasoning is not stored.",
    "reasoning_recap": "Reasoning is not stored.",
}


def read(where: str, conversation: Mapping[str, Any], place: tuple[int, ...], export: Export) -> Iterator[Entry]:
    if conversation.get("is_do_not_remember"):
        export.format = "chatgpt"
        raise InvalidInputError("The conversation is marked as not to be remembered.")
    if not isinstance(conversation["mapping"], Mapping):
        raise InvalidInputError("Its 'mapping' is not a tree of messages.")
    nodes = {key: fields_of(node) for key, node in conversation["mapping"].items()}
    messages = {key: fields_of(node["message"]) for key, node in nodes.items() if node.get("message")}
    name = conversation.get("conversation_id") or conversation.get("id")
    talk = Talk("chatgpt", place, None if name is None else source_id(name))
    parents = {key: str(node.get("parent")) for key, node in nodes.items()}
    if (leaf := str(conversation.get("current_node"))) not in nodes:
        leaf = _newest_leaf(parents, messages)
    branch = dict(active_branch(parents, leaf))
    at = conversation.get("create_time")
    for key, others in branch.items():
        if key in messages:
            at = messages[key].get("create_time") or at
            ids = tuple(str(messages[other].get("id") or other) for other in others if other in messages)
            for entry in attempt(
                f"{where}, message {key}", _message, {"id": key, **messages[key]}, talk, at, export.calendar
            ):
                yield replace(entry, alternatives=ids) if isinstance(entry, Row) else entry
    for key in messages:
        if key not in branch:
            yield Skipped(where=f"{where}, message {key}", why="It is not on the active branch.")


def _newest_leaf(parents: Mapping[str, str], messages: Mapping[str, Mapping[str, Any]]) -> str:
    def created(key: str) -> float:
        time = messages.get(key, {}).get("create_time")
        return time if isinstance(time, int | float) else 0

    inner = set(parents.values())
    return max((key for key in reversed(list(parents)) if key not in inner), key=created, default="")


def _message(where: str, message: Mapping[str, Any], talk: Talk, at: object, calendar: Calendar) -> Iterator[Entry]:
    author, content = fields_of(message.get("author")), fields_of(message.get("content"))
    role, text = author.get("role"), _text(content)
    if why := _left_out(message, role, str(content.get("content_type"))):
        if text or content.get("content_type") in tuple(_NO_ONES_WORDS):
            yield Skipped(where=where, why=why)
    elif text or role in ("user", "tool"):  # the tree is full of empty system and assistant nodes
        fields = {
            "role": role,
            "name": author.get("name") if role == "tool" else None,
            "content": text,
            "id": message["id"],
            "at": calendar.read(at, where),
        }
        has_read = any(map(fields_of(message.get("metadata")).get, ("citations", "search_result_groups")))
        yield from said(where, talk, fields, untrusted=has_read and role == "assistant")


def _left_out(message: Mapping[str, Any], role: object, kind: str) -> str | None:
    metadata = fields_of(message.get("metadata"))
    if kind in _NO_ONES_WORDS:
        return _NO_ONES_WORDS[kind]
    if role == "tool":
        return None  # hidden or not, the assistant has read it, and is untrusted for that
    if metadata.get("is_visually_hidden_from_conversation") or metadata.get("is_user_system_message"):
        return "Hidden messages are not stored."
    if role == "assistant" and (message.get("recipient") not in (None, "all") or kind == "code"):
        return "Tool calls are not stored."
    return _NO_ONES_WORDS["thoughts"] if message.get("channel") == "analysis" else None


def _text(content: Mapping[str, Any]) -> str:
    parts = content.get("parts")
    if not isinstance(parts, list):
        parts = [content.get("text") or content.get("result") or content.get("summary")]
    # A part that is an object is an image or audio, and has text if it is a transcription.
    texts = (part.get("text") if isinstance(part, Mapping) else part for part in parts)
    text = "\n".join(text for text in texts if isinstance(text, str) and text)
    # Citations and entities are marked with private-use characters, which the app draws as links.
    text = re.sub('\ue200entity\ue202\\["[^"]*", ?"([^"]*)"[^\ue200\ue201]*\ue201', r"\1", text)
    return re.sub(" ?\ue200[^\ue200\ue201]*\ue201|[\ue203-\ue206]", "", text)
