"""Records and vectors as table rows, and back."""

import base64
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta, timezone
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter

from demur.core.change import Row, Vectors
from demur.core.ids import make_id, revision_id
from demur.core.records import RECORD_KINDS, Record, Revision

# Columns of Revision that hold a field as it is.
_PLAIN = {
    "scope": "scope",
    "seq": "seq",
    "sourceId": "source",
    **{name: name for name in "number text fingerprint speaker author voice origin session follows".split()},
    **{name: name for name in ("removed", "succeeds", "pending")},
}
REVISION_COLUMNS = ["recordedAt", "saidAt", "utcOffset", *_PLAIN]


@cache
def _adapter(kind: str) -> TypeAdapter[Record]:
    return TypeAdapter(RECORD_KINDS[kind])


def locate(record: Record) -> tuple[str, str]:
    """Return the table and the id of a record's row."""
    if isinstance(record, Revision):
        return "Revision", revision_id(record.scope, record.source, record.number)
    return "Record", make_id("n", record.scope, record.seq)


def to_row(record: Record, vectors: Vectors | None) -> Row:
    row: Row = {
        "id": locate(record)[1],
        "recordedAt": record.recorded_at,
        "embedding": encode_vectors(vectors),
    }
    if isinstance(record, Revision):
        offset = int((record.at.utcoffset() or timedelta()).total_seconds())
        return row | {"saidAt": record.at, "utcOffset": offset} | {c: getattr(record, f) for c, f in _PLAIN.items()}
    kind = type(record).__name__
    body = _adapter(kind).dump_json(record, exclude_defaults=True).decode()
    return row | {"scope": record.scope, "seq": record.seq, "kind": kind, "body": body}


def revision_from(values: Sequence[Any]) -> Revision:
    recorded_at, said_at, offset, *plain = values
    at = aware(said_at).astimezone(timezone(timedelta(seconds=offset)))
    return Revision(recorded_at=aware(recorded_at), at=at, **dict(zip(_PLAIN.values(), plain, strict=True)))


def record_from(kind: str, body: str) -> Record:
    return _adapter(kind).validate_json(body)


def aware(stored: datetime) -> datetime:
    return stored.replace(tzinfo=UTC)


def encode_vectors(vectors: Vectors | None) -> str | None:
    """Kùzu takes no bytes as a parameter, and lists of floats slowly, so vectors travel as base64."""
    return None if vectors is None else base64.b64encode(vectors.astype("<f2").tobytes()).decode()


def decode_vectors(text: str) -> NDArray[np.float16]:
    """Return the numbers in one flat row; the reader knows the model's width."""
    return np.frombuffer(base64.b64decode(text), dtype="<f2")
