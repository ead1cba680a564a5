"""Records and vectors as table rows, and back."""

import base64
import json
import zlib
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime, timedelta, timezone
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter

from demur.core.change import AuditRow, Edge, Row, Vectors
from demur.core.errors import StoreError
from demur.core.keys.ids import make_id, revision_id
from demur.core.records import RECORD_KINDS, Record, Revision
from demur.graph import dormant
from demur.graph.migrations import upgraded
from demur.graph.schema import NODES

# Columns of Revision that hold a field as it is.
_PLAIN = {
    "scope": "scope",
    "seq": "seq",
    "sourceId": "source",
    **{name: name for name in "number text fingerprint speaker author voice origin session follows".split()},
    **{name: name for name in ("removed", "succeeds", "pending", "forgotten", "tombstones", "metadata")},
}
REVISION_COLUMNS = ["recordedAt", "saidAt", "utcOffset", *_PLAIN]


@cache
def _adapter(kind: str) -> TypeAdapter[Record]:
    return TypeAdapter(RECORD_KINDS[kind])


def locate(record: Record) -> tuple[str, str]:
    """Return the table and the id of a record's row."""
    if isinstance(record, Revision):
        return "Revision", revision_id(record.scope, record.source, record.number)
    return "Record", record_id(record.scope, record.seq)


def record_id(scope: str, seq: int) -> str:
    return make_id("n", scope, seq)


def source_node(revision: Revision) -> str:
    return make_id("s", revision.scope, revision.source)


def json_of(record: Record) -> bytes:
    return dormant.unparsed(record) or _adapter(type(record).__name__).dump_json(record, exclude_defaults=True)


def body_of(record: Record) -> str:
    return json_of(record).decode()


def _revision_row(revision: Revision) -> Row:
    offset = int((revision.at.utcoffset() or timedelta()).total_seconds())
    row = {"id": locate(revision)[1], "recordedAt": revision.recorded_at, "saidAt": revision.at, "utcOffset": offset}
    return row | {column: getattr(revision, name) for column, name in _PLAIN.items()}


def _bare_row(record: Record) -> Row:
    if isinstance(record, Revision):
        return _revision_row(record)
    row = {"id": locate(record)[1], "scope": record.scope, "seq": record.seq, "recordedAt": record.recorded_at}
    return row | {"kind": type(record).__name__, "body": body_of(record)}


def to_row(record: Record, vectors: Vectors | None) -> Row:
    row = _bare_row(record) | {"embedding": encode_vectors(vectors)}
    return row | {"checksum": checksum("Revision" if isinstance(record, Revision) else "Record", row)}


def checksum(table: str, row: Row) -> int:
    """The engine does not notice a flipped byte in its log, so each record carries its own check."""
    # Format 1 had no metadata, so a row without any keeps the checksum that it had there.
    values = (row[name] for name in NODES[table] if name != "checksum" and (name != "metadata" or row[name]))
    parts = (f"{(v if v.tzinfo else aware(v)).timestamp():f}" if isinstance(v, datetime) else str(v) for v in values)
    return zlib.crc32("|".join(parts).encode())


def record_rows(
    records: Iterable[Record], vectors: Mapping[int, Vectors] | None
) -> tuple[dict[str, list[Row]], list[Edge]]:
    """Return the rows of new records by table, and the edges that they need. Without `vectors`, they are for a copy."""
    tables: dict[str, list[Row]] = {"Source": [], "Revision": [], "Record": []}
    edges = []
    for record in records:
        row = _bare_row(record) if vectors is None else to_row(record, vectors.get(record.seq))
        tables["Revision" if isinstance(record, Revision) else "Record"].append(row)
        if isinstance(record, Revision):
            edges.append(Edge("HAS_REVISION", source := source_node(record), row["id"]))
            if record.number == 1:
                tables["Source"].append({"id": source, "scope": record.scope, "sourceId": record.source})
    return tables, edges


def audit_rows(audit: Iterable[AuditRow], first: int) -> list[Row]:
    return [
        {"id": number, "recordedAt": row.at, "targets": json.dumps(row.targets)}
        | {name: getattr(row, name) for name in ("scope", "actor", "action", "outcome")}
        for number, row in enumerate(audit, first)
    ]


def node_from(table: str, values: Sequence[Any]) -> Row:
    return {name: aware(v) if isinstance(v, datetime) else v for name, v in zip(NODES[table], values, strict=True)}


def unreadable(scope: str) -> StoreError:
    return StoreError(f"The scope {scope!r} holds a record that cannot be read. Run `demur doctor`.")


def revision_from(values: Sequence[Any]) -> Revision:
    recorded_at, said_at, offset, *plain = values
    at = aware(said_at).astimezone(timezone(timedelta(seconds=offset)))
    return Revision(recorded_at=aware(recorded_at), at=at, **dict(zip(_PLAIN.values(), plain, strict=True)))


def record_from(kind: str, body: str, version: int) -> Record:
    kind, body = upgraded(kind, body, version)
    return _adapter(kind).validate_json(body)


def aware(stored: datetime) -> datetime:
    return stored.replace(tzinfo=UTC)


def encode_vectors(vectors: Vectors | None) -> str | None:
    """Kùzu takes no bytes as a parameter, and lists of floats slowly, so vectors travel as base64."""
    return None if vectors is None else base64.b64encode(vectors.astype("<f2").tobytes()).decode()


def decode_vectors(text: str) -> NDArray[np.float16]:
    """Return the numbers in one flat row; the reader knows the model's width."""
    return np.frombuffer(base64.b64decode(text), dtype="<f2")
