"""A source's metadata: a small JSON object, which the record keeps as text, and the `where=` that selects by it."""

import json
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Any
from uuid import UUID

from demur.core.errors import InvalidInputError
from demur.core.keys.text import clean, mentions
from demur.core.limits import MAX_METADATA_BYTES

Metadata = Mapping[str, Any]
Tag = tuple[bool, object]  # a value, and whether it is a bool: True must not pass for 1


def _as_json(value: object) -> object:
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, UUID):
        return str(value)
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"it holds a {type(value).__name__}")


def _dumped(value: Metadata, what: str) -> str:
    if not isinstance(value, Mapping):
        raise InvalidInputError(f"{what} must be a dict, such as {{'channel': 'web'}}, not {type(value).__name__}.")
    if odd := [key for key in value if not isinstance(key, str)]:
        raise InvalidInputError(f"The keys of {what} must be text, not {odd[0]!r}.")
    try:
        return clean(json.dumps(value, default=_as_json, ensure_ascii=False, allow_nan=False, separators=(",", ":")))
    except (TypeError, ValueError, RecursionError) as error:
        raise InvalidInputError(f"{what} cannot be written as JSON: {error}.") from None


def encode_metadata(*layers: Metadata | None) -> str:
    """Check a caller's metadata, and return it as a Revision holds it. A later layer's keys win."""
    merged: dict[str, Any] = {}
    for layer in layers:
        merged |= {} if layer is None else json.loads(_dumped(layer, "metadata"))
    text = _dumped(dict(sorted(merged.items())), "metadata") if merged else ""
    if (size := len(text.encode())) > MAX_METADATA_BYTES:
        raise InvalidInputError(f"metadata takes {size:,} bytes as JSON; the limit is {MAX_METADATA_BYTES:,}.")
    return text


def decode_metadata(text: str) -> dict[str, Any]:
    return json.loads(text) if text else {}


def without(text: str, names: Collection[str]) -> str:
    """Return metadata less the entries that mention any of some names."""

    def tells(value: object) -> bool:
        if isinstance(value, dict | list | tuple):
            return any(map(tells, value.items() if isinstance(value, dict) else value))
        return any(mentions(str(value), name) for name in names)

    return encode_metadata(dict(entry for entry in decode_metadata(text).items() if not tells(entry)))


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _tags(values: Iterable[object]) -> frozenset[Tag]:
    return frozenset((isinstance(value, bool), value) for value in values if not isinstance(value, dict | list))


def tags_of(metadata: str, key: str) -> frozenset[Tag]:
    """A stored list has all of its items, and a missing key has None."""
    return _tags(_listed(decode_metadata(metadata).get(key)))


@dataclass(frozen=True, slots=True)
class Where:
    """Each key must have one of its wanted values. With no keys, it lets everything through."""

    wanted: Mapping[str, frozenset[Tag]] = field(default_factory=dict)

    @classmethod
    def of(cls, where: Metadata | None) -> "Where":
        """Check a caller's `where`."""
        if isinstance(where, Mapping):
            where = {key: list(v) if isinstance(v, set | frozenset) else v for key, v in where.items()}
        wanted = {key: _listed(v) for key, v in json.loads("{}" if where is None else _dumped(where, "where")).items()}
        for key, values in wanted.items():
            if any(isinstance(value, dict | list) for value in values):
                raise InvalidInputError(
                    f"where has no operators and no nesting, so {key!r} cannot be used so. "
                    "Give each key a value, or a list of values of which any may match."
                )
        return cls({key: _tags(values) for key, values in wanted.items()})

    def __bool__(self) -> bool:
        return bool(self.wanted)

    def admits(self, metadata: str) -> bool:
        return all(tags & tags_of(metadata, key) for key, tags in self.wanted.items())
