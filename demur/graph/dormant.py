"""Records that stay JSON until they are first used, so that a large scope can be loaded without parsing it all.

A dormant record is an empty instance of a subclass of its kind, with its `seq` in place and its `Bodies` in the slot
for `scope`. Reading any other field fills it in, and makes it an instance of the kind itself.
"""

import dataclasses
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from demur.core.records import RECORD_KINDS, Record


class Bodies:
    """The JSON of a scope's records, end to end. That of a `seq` lies between `ends[seq - 1]` and `ends[seq]`."""

    def __init__(self, data: NDArray[np.uint8], ends: NDArray[np.int64]) -> None:
        self._data, self._ends = data.data, ends.data

    def __getitem__(self, seq: int) -> bytes:
        return self._data[self._ends[seq - 1] : self._ends[seq]].tobytes()


def unparsed(record: Record) -> bytes | None:
    """Return a record's JSON, if it is dormant."""
    bodies = _kind(type(record).__name__).scope.__get__(record)
    return bodies[record.seq] if isinstance(bodies, Bodies) else None


def _kind(name: str) -> Any:
    return RECORD_KINDS[name]


@cache
def _dormant(name: str) -> type[Record]:
    kind = _kind(name)

    def wake(record: Record) -> Record:
        # Another thread may be at the same point. Both then write the same values.
        if body := unparsed(record):
            kind.__pydantic_validator__.validate_json(body, self_instance=record)
        object.__setattr__(record, "__class__", kind)
        return record

    def field(slot: Any) -> property:
        return property(lambda record: slot.__get__(wake(record)), slot.__set__)

    members: dict[str, Any] = {
        f.name: field(getattr(kind, f.name)) for f in dataclasses.fields(kind) if f.name != "seq"
    }
    members |= {"__slots__": (), "__hash__": kind.__hash__, "__eq__": lambda record, other: wake(record) == other}
    return type(name, (kind,), members)


def maker(name: str, bodies: Bodies) -> Callable[[int], Record]:
    """Return the function that makes the dormant record of a kind with a given `seq`."""
    dormant, new, set_seq, set_scope = (
        _dormant(name),
        object.__new__,
        _kind(name).seq.__set__,
        _kind(name).scope.__set__,
    )

    def make(seq: int) -> Record:
        record: Record = new(dormant)
        set_seq(record, seq)
        set_scope(record, bodies)
        return record

    return make
