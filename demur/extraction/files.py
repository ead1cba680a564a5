"""Reading conversations from files: message lists as JSON or JSON Lines, and the LoCoMo format."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dateutil import parser

from demur.core.errors import InvalidInputError
from demur.core.validity import to_time
from demur.extraction.messages import Message, read_messages


@dataclass(frozen=True, slots=True)
class Conversation:
    name: str | None  # None continues the principal's own session
    messages: list[Message]


def read_file(path: Path) -> list[Conversation]:
    """Read and check a whole file, so that a fault anywhere in it stores nothing."""
    try:
        data = path.read_bytes()
        text = data.decode(json.detect_encoding(data))
    except OSError as error:
        raise InvalidInputError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        raise InvalidInputError(f"{path} is not UTF-8 or UTF-16 text (byte {error.start}). Save it as UTF-8.") from None
    try:
        return list(_conversations(_documents(text)))
    except InvalidInputError as error:
        raise InvalidInputError(f"{path}: {error}") from None
    except RecursionError:
        raise InvalidInputError(f"{path}: the JSON is nested too deeply.") from None


def _documents(text: str) -> list[Any]:
    """Return the items of a JSON list, or the values of JSON Lines."""
    decoder, values, at = json.JSONDecoder(), [], 0
    while (start := re.compile(r"\S").search(text, at)) is not None:
        try:
            value, at = decoder.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            raise InvalidInputError(f"line {error.lineno} is not valid JSON ({error.msg}).") from None
        values.append(value)
    items = values[0] if len(values) == 1 and isinstance(values[0], list) else values
    if not items:
        raise InvalidInputError("there are no messages in it.")
    return items


def _conversations(items: list[Any]) -> Iterator[Conversation]:
    if all(isinstance(item, Mapping) and isinstance(item.get("conversation"), Mapping) for item in items):
        for number, sample in enumerate(items, 1):
            yield from _locomo(sample["conversation"], str(sample.get("sample_id", number)))
    elif all(isinstance(item, list) or (isinstance(item, Mapping) and "messages" in item) for item in items):
        for item in items:
            yield Conversation(None, read_messages(item if isinstance(item, list) else item["messages"], None))
    else:
        yield Conversation(None, read_messages(items, None))


def _locomo(conversation: Mapping[str, Any], sample: str) -> Iterator[Conversation]:
    sessions = [key for key in conversation if re.fullmatch(r"session_\d+", key) and conversation[key]]
    if not sessions:
        raise InvalidInputError(f"conversation {sample} has no sessions.")
    for key in sorted(sessions, key=lambda key: int(key.rpartition("_")[2])):
        try:
            at = to_time(parser.parse(conversation[f"{key}_date_time"]), "at")
            turns = [
                {
                    "role": "user",
                    "name": t["speaker"],
                    "id": f"{sample}/{t['dia_id']}",
                    "at": at,
                    "content": _captioned(t),
                }
                for t in conversation[key]
            ]
        except (KeyError, TypeError, ValueError, OverflowError) as error:
            fault = f"lacks {error}" if isinstance(error, KeyError) else f"cannot be read ({error})"
            raise InvalidInputError(f"{key} of conversation {sample} {fault}.") from None
        yield Conversation(f"{sample}/{key}", read_messages(turns, None))


def _captioned(turn: Mapping[str, Any]) -> str:
    caption = turn.get("blip_caption")
    return f"{turn['text']} [shares {caption}]" if caption else str(turn["text"])
