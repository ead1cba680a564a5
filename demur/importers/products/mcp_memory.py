"""An entity or a relation in the reference MCP memory server's file. A model wrote it, so it is an agent's note."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from demur.core.keys.text import required
from demur.core.limits import MAX_NAME_CHARS, MAX_TURN_CHARS
from demur.core.results import Skipped
from demur.core.statements import Voice
from demur.english.first_person import first_person
from demur.importers.messages import Message
from demur.importers.rows import Entry, Row, Setting
from demur.importers.shapes import list_of

_USER = "The user"
_VERB_FIRST = r"[A-Za-z][a-z]+s (?:an?|the|on|in|at|to|for|with|from|as)\b"
_PARTICIPLE = r"(?:[A-Za-z][a-z]+ed|[Bb]orn) (?:in|on|at|by|to)\b"


def recognises(fields: Mapping[str, Any], setting: Setting) -> bool:
    return {"name", "entityType"} <= fields.keys() or {"from", "to", "relationType"} <= fields.keys()


def read(where: str, fields: Mapping[str, Any], setting: Setting) -> Iterator[Entry]:
    subject = _name(fields["from" if "relationType" in fields else "name"])
    talk = setting.talk_in("mcp_memory", f"mcp_memory/{subject}")
    if "relationType" in fields:
        relation = required(fields["relationType"], "relationType", MAX_NAME_CHARS)
        verb = re.sub(r"(?<=[a-z])(?=[A-Z])|[_-]", " ", relation).lower()
        is_state = re.fullmatch(r"\w*[^s\W] (?:of|to|by|in|with)", verb)  # "member of"
        value = _name(fields["to"]).replace(_USER, _USER.lower())
        notes = [f"{subject} {'is ' if is_state else ''}{verb} {value}."]
    else:
        notes = [
            _sentence(subject, required(o, "An observation", MAX_TURN_CHARS))
            for o in list_of(fields.get("observations"))
        ]
    yield from (Row(where, talk, Message(note, Voice.NOTE)) for note in notes)
    if not notes:
        yield Skipped(where=where, why="It has no observations.")


def _name(value: object) -> str:
    name = required(value, "The name", MAX_NAME_CHARS).strip()
    if name.lower() in ("default_user", "user"):
        return _USER
    return (
        name.replace("_", " ") if re.fullmatch(r"[^\W_a-z][^\W_]*(?:_[^\W_]+)+", name) and not name.isupper() else name
    )


def _sentence(subject: str, observation: str) -> str:
    """Give an observation the subject that it leaves out."""
    text = observation.strip()
    lowered, told = text[:1].lower() + text[1:], first_person(text)
    if text.replace("_", " ").lower().startswith(subject.lower()):
        sentence = text
    elif told == text or re.match(r"(?:The )?[Uu]ser\b", text) or not re.match(r"I |My ", told):
        opening = " " if re.match(_VERB_FIRST, text) else " was " if re.match(_PARTICIPLE, text) else None
        sentence = f"{subject}{opening}{lowered}" if opening else f"About {subject}: {text}"
    elif told.startswith("My "):
        sentence = f"{subject}'s {lowered}"
    else:
        sentence = f"{subject} {'is ' if told.startswith(f'I am {lowered[:4]}') else ''}{lowered}"
    return sentence if sentence[-1] in ".!?" else f"{sentence}."
