"""A sample of the LoCoMo benchmark: two people's dated sessions."""

import re
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any

from demur.core.errors import InvalidInputError
from demur.importers.rows import Entry, Talk, attempt, said
from demur.importers.times import Calendar


def is_sample(fields: Mapping[str, Any]) -> bool:
    return isinstance(conversation := fields.get("conversation"), Mapping) and bool(_sessions(conversation))


def read(where: str, sample: Mapping[str, Any], place: tuple[int, ...], calendar: Calendar) -> Iterator[Entry]:
    conversation = sample["conversation"]
    name = str(sample.get("sample_id", place[-1] if len(place) > 2 else place[-1] + 1))

    def session(here: str, key: str) -> Iterator[Entry]:
        if (at := calendar.read(conversation.get(f"{key}_date_time"), here)) is None:
            raise InvalidInputError(f"It lacks '{key}_date_time'.")
        talk = Talk("locomo", place, f"{name}/{key}")
        for number, turn in enumerate(conversation[key], 1):
            yield from attempt(f"{here}, turn {number}", _turn, turn, talk, name, at)

    for key in _sessions(conversation):
        yield from attempt(f"{where}, {key}", session, key)


def _sessions(conversation: Mapping[str, Any]) -> list[str]:
    keys = [key for key, turns in conversation.items() if re.fullmatch(r"session_\d+", key) and isinstance(turns, list)]
    return sorted((key for key in keys if conversation[key]), key=lambda key: (len(key), key))


def _turn(where: str, turn: object, talk: Talk, sample: str, at: datetime) -> Iterator[Entry]:
    if not isinstance(turn, Mapping) or not {"speaker", "dia_id", "text"} <= turn.keys():
        raise InvalidInputError("A turn needs 'speaker', 'dia_id' and 'text'.")
    caption = turn.get("blip_caption")
    text = f"{turn['text']} [shares {caption}]" if caption else str(turn["text"])
    fields = {"role": "user", "name": turn["speaker"], "id": f"{sample}/{turn['dia_id']}", "at": at, "content": text}
    return said(where, talk, fields)
