"""One message from an object or a table's row, whatever its fields are called."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import lru_cache
from typing import Any

from demur.core.errors import InvalidInputError
from demur.core.statements import Voice
from demur.importers import mem0
from demur.importers.messages import as_item, read_message, source_id
from demur.importers.parts import is_known
from demur.importers.rows import Row, Talk
from demur.importers.shapes import ROLES, as_fields
from demur.importers.times import Calendar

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
    "memory": "memory",
    "type": "type",
}
_LABELS = {
    "user": "me you yousaid",
    "assistant": "bot chatbot agent gpt chatgpt chatgptsaid claude gemini copilot llm aiassistant",
    "tool": "observation toolresult tooloutput toolresponse",
}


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


@lru_cache(maxsize=1024)
def role_of(label: str) -> str | None:
    """Return the role that a label such as "Human" or "ChatGPT" stands for, or None if it is someone's name."""
    word = re.sub(r"[\W_]", "", label.lower())
    role = word if word in ROLES else next((role for role, words in _LABELS.items() if word in words.split()), None)
    return {"human": "user", "ai": "assistant", "model": "assistant"}.get(role or "", role)


@dataclass(slots=True)
class Reader:
    """Reads the records of one list or table."""

    talk: Talk
    calendar: Calendar
    start: datetime | None = None  # when the conversation began, until its first message has been read
    _tools: dict[object, str] = field(default_factory=dict)

    def read(self, where: str, record: object) -> Iterator[Row]:
        fields = as_fields(record)
        fields = as_item(fields) if is_known(str(fields.get("type"))) else fields
        found = recognise(fields)
        at = self._time(found, where)
        if "content" not in found and any(key.strip().lower() == "memory" for key in fields):
            yield mem0.read(where, fields, found, at)
            return
        role, name = _speaker(found)
        content = found.get("content", "")
        if "content" not in found and not any(_is_body(key) for key in fields):
            raise InvalidInputError("It has no 'content' or 'text'.")
        content = str(content) if type(content) in (int, float) else content
        shaped = {"role": role, "name": name, "content": content, "id": _tidy(found.get("id")), "at": at or self.start}
        messages = read_message({**fields, **shaped, "metadata": None}, self._tools)
        talk = self.talk
        if isinstance(conversation := _tidy(found.get("conversation")), str):
            talk = replace(talk, name=source_id(conversation, "The conversation's id"))
        self.start = None
        if messages[-1].voice is Voice.USER:
            self._tools.clear()
        yield from (Row(where, talk, message) for message in messages)

    def _time(self, found: Mapping[str, Any], where: str) -> datetime | None:
        day, clock = found.get("date"), found.get("at", found.get("time"))
        if day is not None and isinstance(clock, str) and self.calendar.is_clock(clock):
            return self.calendar.read(f"{day} {clock}", where)
        return self.calendar.read(day if clock is None else clock, where)


def _is_body(key: str) -> bool:
    return key in ("tool_calls", "function_call") or (meaning(key) or (0, ""))[1] == "content"


def _tidy(value: object) -> object:
    """Return an id or a name as text, as it was before a spreadsheet padded it or made it a float."""
    if type(value) in (int, float, str):
        return re.sub(r"^(\d+)\.0$", r"\1", str(value).strip()) or None
    return value


def _speaker(found: Mapping[str, Any]) -> tuple[str, object]:
    """Return a record's role, and its speaker's name if it gives one."""
    role, name = found.get("role"), _tidy(found.get("name"))
    if isinstance(name, Mapping):
        role, name = role or name.get("role"), name.get("name") or name.get("username")
    named_role = role_of(name) if isinstance(name, str) else None
    if role is None:
        role = named_role or role_of(str(found.get("type")))
        name = None if named_role else name
    if role is None and name is None and "account" not in found:
        raise InvalidInputError("It does not say who is speaking: there is no 'role' or 'speaker'.")
    role = "user" if role is None else role_of(str(role)) or str(role)
    if role == "user" and (name is None or named_role == "user"):
        name = _tidy(found.get("account"))
    return role, name
