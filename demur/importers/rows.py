"""What every format's reader is given, and what it yields."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import lru_cache
from typing import Any

from demur.core.errors import InvalidInputError
from demur.core.metadata import encode_metadata
from demur.core.results import Format, Skipped
from demur.core.statements import Voice
from demur.importers.messages import Message, read_message
from demur.importers.shapes import ROLES
from demur.importers.times import Calendar

ATTACHMENT = "Attachments are not stored."
NOTICE = "It is a notice from the app, and no one's words."

_LABELS = {
    "user": "me you yousaid",
    "assistant": "bot chatbot agent gpt chatgpt chatgptsaid claude gemini copilot llm aiassistant",
    "tool": "observation toolresult tooloutput toolresponse",
}
_BOT = r"^(?:Meta AI|ChatGPT|Slackbot)$|(?:[a-z]Bot|[-_ ][Bb]ot)$|(?i:\bnotetaker\b|\w\.ai\b)|AI Companion|OtterPilot"


@dataclass(frozen=True, slots=True)
class Talk:
    """One conversation, as it appears at one place in a file."""

    format: Format
    place: tuple[int, ...] = ()
    name: str | None = None  # the file's own id for it


@dataclass(frozen=True, slots=True)
class Row:
    where: str
    talk: Talk
    message: Message
    alternatives: tuple[str, ...] = ()  # the ids of this message's other versions, on abandoned branches


Entry = Row | Skipped


@dataclass(slots=True)
class Export:
    """What is known of all that is being imported."""

    calendar: Calendar
    members: dict[str, Mapping[str, Any]] = field(default_factory=dict)  # people and channels, by their ids
    format: Format | None = None  # the product that wrote it, which may be known though it has no message


@dataclass(slots=True)
class Setting:
    """Where a reader is: in one file, and in one list or table of it."""

    export: Export
    file: str  # its path in the zip or folder, if it is one of several
    talk: Talk
    heading: Mapping[str, Any] = field(default_factory=dict)  # the object that holds the list, or the log's first line
    start: datetime | None = None  # when the conversation began, until its first message has been read
    tools: dict[object, str] = field(default_factory=dict)
    has_roles: bool = False  # a message so far has had a role

    def at(self, place: str) -> str:
        return ", ".join(filter(None, (self.file, place)))

    def time(self, value: object, where: str) -> datetime | None:
        return self.export.calendar.read(value, where)

    def talk_in(self, format: Format, name: str | None = None) -> Talk:
        """Note that a product has been recognised, and return the conversation here."""
        self.export.format = format
        return Talk(format, self.talk.place, name)


def attempt(where: str, read: Callable[..., Iterable[Entry]], *arguments: object) -> list[Entry]:
    """Return what `read(where, ...)` finds, or why it could not."""
    try:
        return list(read(where, *arguments))
    except InvalidInputError as error:
        return [Skipped(where=where, why=str(error))]


def said(
    where: str, talk: Talk, fields: Mapping[str, Any], tools: dict[object, str] | None = None, untrusted: bool = False
) -> Iterator[Entry]:
    """Yield the rows of one message, and an entry for each part of it that is left out."""
    try:
        metadata = encode_metadata(fields.get("metadata") or None)
    except InvalidInputError as error:
        metadata = ""
        yield Skipped(where=where, why=f"Its metadata is left out: {error}")
    for message in read_message({**fields, "metadata": None}, {} if tools is None else tools):
        if message.voice is Voice.TOOL and message.untrusted and not message.text:
            yield Skipped(where=where, why=f"Its part {message.name!r} is not read.")
        yield Row(where, talk, replace(message, metadata=metadata, untrusted=message.untrusted or untrusted))


def tidy_id(value: object) -> object:
    """Return an id or a name as text, as it was before a spreadsheet padded it or made it a float."""
    if type(value) in (int, float, str):
        text = re.sub(r"^(\d+)\.0$", r"\1", str(value).strip())
        return None if re.fullmatch(r"\d[.,]\d+E\+\d+", text) else text or None  # rounded, so no longer its own
    return value


def named(name: object, is_bot: object = False) -> dict[str, Any]:
    """Return the role and the name of someone in a chat between people."""
    if not isinstance(name, str) or not name.strip():
        raise InvalidInputError("It does not say who is speaking.")
    return {"role": "assistant" if is_bot or re.search(_BOT, name) else "user", "name": name.strip()}


def labelled(label: str) -> dict[str, Any]:
    """Return the role and the name that a label stands for, where it may be either."""
    return {"role": role} if (role := role_of(label)) else named(label)


@lru_cache(maxsize=1024)
def role_of(label: str) -> str | None:
    """Return the role that a label such as "Human" or "ChatGPT" stands for, or None if it is someone's name."""
    word = re.sub(r"[\W_]", "", label.lower())
    role = word if word in ROLES else next((role for role, words in _LABELS.items() if word in words.split()), None)
    return {"human": "user", "ai": "assistant", "model": "assistant"}.get(role or "", role)
