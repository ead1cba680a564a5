"""The store: loads a scope's record and commits a Change. The caller serialises access."""

import json
import secrets
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from demur.core.change import Change
from demur.core.errors import StoreError
from demur.core.records import Record
from demur.graph import rows, writing
from demur.graph.database import Database
from demur.graph.folder import Folder
from demur.graph.schema import FORMAT_VERSION, definitions


def _create(database: Database, meta: dict[str, str]) -> None:
    with database.transaction():
        for definition in definitions():
            database.run(definition)
        writing.insert(database, "Meta", [{"id": key, "value": value} for key, value in meta.items()])


class Store:
    """An open store. `embedder` is called for the model to record, if the store is new."""

    def __init__(self, path: Path | None, embedder: Callable[[], str]) -> None:
        self._folder = None if path is None else Folder(path)
        meta = {"format": str(FORMAT_VERSION), "secret": secrets.token_hex(32)}
        if self._folder is None or not self._folder.database.exists():
            meta["embedder"] = embedder()
        if self._folder is None:
            self._database = Database(None)
            _create(self._database, meta)
            self._read_header()
            return
        try:
            self._open(self._folder, meta)
        except BaseException as error:
            self._folder.release()
            if isinstance(error, OSError):
                raise StoreError(f"Cannot open a store at {path}: {error}") from error
            raise

    def _open(self, folder: Folder, meta: dict[str, str]) -> None:
        folder.check()
        folder.acquire()
        folder.discard_draft()
        if not folder.database.exists():
            draft = Database(folder.draft)
            _create(draft, meta)
            draft.close()
            folder.adopt_draft()
        self._database = Database(folder.database)
        try:
            self._read_header()
        except StoreError:
            self._database.close()
            raise

    def _read_header(self) -> None:
        where = self._folder.path if self._folder else "The store"
        try:
            meta = dict(map(tuple, self._database.run("MATCH (m:Meta) RETURN m.id, m.value")))
            version = int(meta["format"])
        except (StoreError, KeyError, ValueError):
            raise StoreError(f"{where} is not a demur store: its database has no format version.") from None
        if version > FORMAT_VERSION:
            raise StoreError(
                f"{where} has store format {version}, and this demur reads up to {FORMAT_VERSION}. Upgrade demur."
            )
        self.embedder: str = meta["embedder"]
        self.secret = bytes.fromhex(meta["secret"])
        self.heads: dict[str, int] = dict(map(tuple, self._database.run("MATCH (s:Scope) RETURN s.id, s.head")))
        self._audited: int = self._database.run("MATCH (a:AuditEvent) RETURN count(*)")[0][0]

    def check(self) -> None:
        """Raise if the store is closed or has failed."""
        self._database.check()

    def is_usable(self) -> bool:
        """Tell whether the store still works, and its folder has not been deleted from under it."""
        try:
            self.check()
        except StoreError:
            return False
        return self._folder is None or self._folder.database.exists()

    def load(self, scope: str) -> list[Record]:
        if scope not in self.heads:
            return []
        columns = ", ".join(f"n.{name}" for name in rows.REVISION_COLUMNS)
        records: list[Record] = [rows.revision_from(row) for row in self._scan("Revision", columns, scope)]
        records += [rows.record_from(*row) for row in self._scan("Record", "n.kind, n.body", scope)]
        return sorted(records, key=lambda record: record.seq)

    def vectors(self, scope: str) -> Iterator[tuple[int, NDArray[np.float16]]]:
        """Yield the vectors of a scope's records, each with its record's `seq`."""
        for table in ("Revision", "Record") if scope in self.heads else ():
            for seq, text in self._scan(table, "n.seq, n.embedding", scope):
                if text:
                    yield seq, rows.decode_vectors(text)

    def _scan(self, table: str, columns: str, scope: str) -> Iterator[list[Any]]:
        return self._database.stream(f"MATCH (n:{table}) WHERE n.scope = $scope RETURN {columns}", {"scope": scope})

    def commit(self, change: Change) -> None:
        """Write a change in one transaction. It is durable when this returns."""
        database = self._database
        heads = {record.scope: record.seq for record in change.records}
        audit = [
            {
                "id": number,
                "recordedAt": row.at,
                "scope": row.scope,
                "actor": row.actor,
                "action": row.action,
                "outcome": row.outcome,
                "targets": json.dumps(row.targets),
            }
            for number, row in enumerate(change.audit, self._audited)
        ]
        with database.transaction():
            writing.write_graph(database, change.graph, writing.write_records(database, change))
            for scope, head in heads.items():
                if scope in self.heads:
                    writing.update(database, "Scope", {"id": scope, "head": head})
                else:
                    writing.insert(database, "Scope", [{"id": scope, "head": head}])
            writing.insert(database, "AuditEvent", audit)
        self.heads |= heads
        self._audited += len(audit)

    def close(self) -> None:
        try:
            self._database.close()
        finally:
            if self._folder is not None:
                self._folder.release()
