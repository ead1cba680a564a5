"""An export: a store as JSON Lines. A header, each scope with its records, the audit rows, and a closing line."""

import json
import os
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from demur.core.change import AuditRow, Change, Position
from demur.core.errors import InvalidInputError, StoreError
from demur.graph import rows
from demur.graph.migrations import FORMAT_VERSION, check_format
from demur.graph.store import Header
from demur.graph.syncing import sync


def _lines(header: Header, changes: Iterable[Change]) -> Iterator[dict[str, Any]]:
    yield {"type": "demur", "format": FORMAT_VERSION, "embedder": header.embedder, "secret": header.secret.hex()}
    audit = TypeAdapter(AuditRow)
    for change in changes:
        if change.position is not None:
            yield {"type": "scope", "scope": change.scope, "head": change.position.head}
        for record in change.records:
            line = {"type": "record", "kind": type(record).__name__, "body": json.loads(rows.body_of(record))}
            yield line | {"embedding": rows.encode_vectors(change.vectors.get(record.seq))}
        yield from ({"type": "audit", **audit.dump_python(row, mode="json")} for row in change.audit)


def write(path: Path, header: Header, changes: Iterable[Change]) -> None:
    """The file appears whole or not at all, and only its owner can read it."""
    try:
        descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
        try:
            with os.fdopen(descriptor, "wb") as file:
                checksum = 0
                for line in _lines(header, changes):
                    data = json.dumps(line, ensure_ascii=False).encode()
                    checksum = zlib.crc32(data, checksum)
                    file.write(data + b"\n")
                file.write(json.dumps({"type": "end", "checksum": checksum}).encode() + b"\n")
            sync(Path(draft))
            Path(draft).replace(path)
        finally:
            Path(draft).unlink(missing_ok=True)
    except OSError as error:
        raise StoreError(f"Cannot write {path}: {error.strerror}.") from error


def _numbered(path: Path) -> Iterator[tuple[int, bytes]]:
    try:
        with path.open("rb") as file:
            stripped = (line.removeprefix(b"\xef\xbb\xbf").strip() for line in file)
            yield from ((number, line) for number, line in enumerate(stripped, 1) if line)
    except OSError as error:
        raise InvalidInputError(f"Cannot read {path}: {error.strerror}.") from None


@contextmanager
def _understood(fault: str) -> Iterator[None]:
    try:
        yield
    except InvalidInputError:
        raise
    except (ValueError, KeyError, TypeError, IndexError, RecursionError):
        raise InvalidInputError(fault) from None


def read_header(path: Path) -> Header:
    with _understood(f"{path} is not a demur export. For a file of conversations, use `demur ingest`."):
        first = json.loads(next(_numbered(path), (0, b""))[1])
        check_format(int(first["format"]), path)
        return Header(first["embedder"], bytes.fromhex(first["secret"]))


def read_changes(path: Path) -> Iterator[Change]:
    """Yield each scope, then the audit rows. A damaged file raises before the last of them."""
    scope: Change | None = None
    version = FORMAT_VERSION
    audit, adapter, checksum = Change(""), TypeAdapter(AuditRow), 0
    for number, data in _numbered(path):
        finished = None
        with _understood(f"Line {number} of {path} is damaged."):
            line = json.loads(data)
            if line["type"] == "demur":
                version = int(line["format"])
            elif line["type"] == "scope":
                finished, scope = scope, Change(line["scope"], position=Position(line["head"]))
            elif line["type"] == "record" and scope is not None:
                scope.records.append(record := rows.record_from(line["kind"], json.dumps(line["body"]), version))
                if line["embedding"]:
                    scope.vectors[record.seq] = rows.decode_vectors(line["embedding"]).astype("float32")
            elif line["type"] == "audit":
                audit.audit.append(adapter.validate_python(line))
            elif line["type"] == "end" and line["checksum"] != checksum:
                raise InvalidInputError(f"{path} has been altered or damaged: it does not match its checksum.")
        if finished is not None:
            yield finished
        if line["type"] == "end":
            yield from filter(None, (scope, audit))
            return
        checksum = zlib.crc32(data, checksum)
    raise InvalidInputError(f"{path} is cut short: its closing line is missing.")
