"""Records that stay JSON until they are first used, so that a large scope can be loaded without parsing it all.

A dormant record is an empty instance of a subclass of its kind, with its `seq` in place and its JSON in the slot for
`scope`. Reading any other field fills it in, and makes it an instance of the kind itself.
"""

import dataclasses
from collections.abc import Callable
from functools import cache
from typing import Any

from demur.core.records import RECORD_KINDS, Record


@cache
def _slots(kind: str) -> tuple[type[Record], Any, Any]:
    """Return the dormant class of a kind, and the slots for `seq` and the JSON."""
    awake: Any = RECORD_KINDS[kind]

    def wake(record: Record) -> Record:
        # Another thread may be at the same point. Both then write the same values.
        if isinstance(body := awake.scope.__get__(record), bytes):
            awake.__pydantic_validator__.validate_json(body, self_instance=record)
        object.__setattr__(record, "__class__", awake)
        return record

    def field(name: str) -> property:
        slot = getattr(awake, name)
        return property(lambda record: slot.__get__(wake(record)), slot.__set__)

    members: dict[str, Any] = {f.name: field(f.name) for f in dataclasses.fields(awake) if f.name != "seq"}
    members |= {"__slots__": (), "__hash__": awake.__hash__, "__eq__": lambda record, other: wake(record) == other}
    return type(kind, (awake,), members), awake.seq, awake.scope


@cache
def maker(kind: str) -> Callable[[int, bytes], Record]:
    """Return the function that makes a dormant record of a kind from its `seq` and its JSON."""
    dormant, seq_slot, body_slot = _slots(kind)
    new, set_seq, set_body = object.__new__, seq_slot.__set__, body_slot.__set__

    def make(seq: int, body: bytes) -> Record:
        record: Record = new(dormant)
        set_seq(record, seq)
        set_body(record, body)
        return record

    return make


def unparsed(record: Record) -> bytes | None:
    """Return a record's JSON, if it is dormant."""
    body = _slots(type(record).__name__)[2].__get__(record)
    return body if isinstance(body, bytes) else None
