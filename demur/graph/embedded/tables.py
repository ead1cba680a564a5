"""A store in the tables of an embedded engine: reading them, and writing a commit into them."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from datetime import datetime
from typing import Any

from numpy.typing import NDArray

from demur.core.change import AuditRow, Change, Edge, Picture, Position
from demur.core.errors import StoreError
from demur.core.records import Record
from demur.graph import bulk, rows
from demur.graph.database import Database
from demur.graph.embedded import writing
from demur.graph.migrations import FORMAT_VERSION, check_format
from demur.graph.schema import EDGES, NODES, definitions
from demur.graph.signals import uninterrupted
from demur.graph.store import Header, Store

_ERASURE_PENDING = "erasurePending"
_EDGES_PER_FLUSH = 100_000  # each load has a fixed cost, so small scopes go together
_MOST_TO_LOOK_UP = 1_000
_PRUNE = """
MATCH (a:AuditEvent) WITH a.scope AS scope, a.actor AS actor, max(a.id) AS latest
MATCH (old:AuditEvent) WHERE old.scope = scope AND old.actor = actor AND old.id < latest AND old.recordedAt < $before
DELETE old RETURN count(*)
"""


def create(database: Database, header: Header) -> None:
    meta = {
        "format": str(FORMAT_VERSION),
        "embedder": header.embedder,
        "secret": header.secret.hex(),
        _ERASURE_PENDING: "",
    }
    with database.transaction():
        for definition in definitions(EDGES):
            database.run(definition)
        writing.insert(database, "Meta", [{"id": key, "value": value} for key, value in meta.items()])


class TableStore(Store):
    _database: Database

    def _attach(self, database: Database, where: object) -> None:
        try:
            try:
                meta = dict(map(tuple, database.run("MATCH (m:Meta) RETURN m.id, m.value")))
                version = int(meta["format"])
            except (StoreError, KeyError, ValueError):
                raise StoreError(f"{where} is not a demur store: its database has no format version.") from None
            check_format(version, where)
        except StoreError:
            database.close()
            raise
        self._database, self.engine, self.format = database, database.engine, version
        self.header = Header(meta["embedder"], bytes.fromhex(meta["secret"]))
        self._erasure_pending = bool(meta[_ERASURE_PENDING])
        scopes = database.run("MATCH (s:Scope) RETURN s.id, s.head, s.epoch")
        self.positions = {scope: Position(head, epoch) for scope, head, epoch in scopes}
        [[last]] = database.run("MATCH (a:AuditEvent) RETURN max(a.id)")
        self._audited: int = 0 if last is None else last + 1

    def check(self) -> None:
        self._database.check()

    def load(self, scope: str, after: int = 0) -> list[Record]:
        revisions = self._scan("Revision", rows.REVISION_COLUMNS, scope, after)
        try:
            records: list[Record] = [rows.revision_from(row) for row in revisions]
            records += [
                rows.record_from(kind, body, self.format)
                for kind, body in self._scan("Record", ["kind", "body"], scope, after)
            ]
        except (ValueError, KeyError) as error:
            raise rows.unreadable(scope) from error
        return sorted(records, key=lambda record: record.seq)

    def vectors(self, scope: str, after: int = 0) -> Iterator[tuple[int, NDArray[Any]]]:
        for table in ("Revision", "Record"):
            for seq, text in self._scan(table, ["seq", "embedding"], scope, after):
                if text:
                    yield seq, rows.decode_vectors(text)

    def has_record(self, record: Record) -> bool:
        table, node = rows.locate(record)
        found = self._database.run(f"MATCH (n:{table} {{id: $id}}) RETURN n.seq, n.recordedAt", {"id": node})
        return [(seq, rows.aware(at)) for seq, at in found] == [(record.seq, record.recorded_at)]

    def _scan(self, table: str, columns: Iterable[str], scope: str, after: int = 0) -> Iterator[list[Any]]:
        if scope not in self.positions:
            return iter(())
        returned = ", ".join("''" if name == "metadata" and self.format < 2 else f"n.{name}" for name in columns)
        scan = f"MATCH (n:{table}) WHERE n.scope = $scope AND n.seq > $after RETURN"
        database, within, wanted = self._database, {"scope": scope, "after": after}, self.positions[scope].head - after
        if not after or wanted > _MOST_TO_LOOK_UP:
            return database.stream(f"{scan} {returned}", within)
        # A scan reads its columns in every row, wanted or not.
        if table == "Record":
            ids = [rows.record_id(scope, after + step + 1) for step in range(wanted)]
        else:
            ids = [node for [node] in database.run(f"{scan} n.id", within)]
        lookup = f"MATCH (n:{table} {{id: $id}}) RETURN {returned}"
        return (row for node in ids for row in database.run(lookup, {"id": node}))

    def _transaction(self) -> AbstractContextManager[None]:
        return self._database.transaction()

    @uninterrupted()
    def commit(self, changes: Sequence[Change]) -> None:
        erases = any(change.erases for change in changes)
        audit = rows.audit_rows([row for change in changes for row in change.audit], self._audited)
        moved = {change.scope: change.position for change in changes if change.position}
        with self._transaction():
            database = self._database
            for change in changes:
                writing.write_change(database, change)
            for scope, position in moved.items():
                if scope in self.positions:
                    epoch = {"epoch": position.epoch} if position.epoch != self.positions[scope].epoch else {}
                    writing.update(database, "Scope", {"id": scope, "head": position.head} | epoch)
                else:
                    writing.insert(database, "Scope", [{"id": scope, **position._asdict()}])
            writing.insert(database, "AuditEvent", audit)
            if erases:
                writing.update(database, "Meta", {"id": _ERASURE_PENDING, "value": "yes"})
        self.positions |= moved
        self._audited += len(audit)
        self._erasure_pending |= erases

    def audit(
        self, scopes: Sequence[str] | None, actor: str, since: datetime | None = None, until: datetime | None = None
    ) -> list[AuditRow]:
        statement = "MATCH (a:AuditEvent) WHERE a.recordedAt >= $since AND a.recordedAt < $until"
        given: dict[str, Any] = {"since": since or datetime.min, "until": until or datetime.max}
        if scopes is not None:
            statement += " AND (a.scope IN $scopes OR a.actor = $actor)"
            given |= {"scopes": list(scopes), "actor": actor}
        returned = "a.id, a.recordedAt, a.scope, a.actor, a.action, a.outcome, a.targets"
        found = self._database.run(f"{statement} RETURN {returned}", given)
        return [
            AuditRow(rows.aware(at), scope, by, action, outcome, tuple(json.loads(targets)))
            for _, at, scope, by, action, outcome, targets in sorted(found)
        ]

    @uninterrupted()
    def prune_audit(self, before: datetime, note: AuditRow) -> int:
        with self._transaction():
            writing.insert(self._database, "AuditEvent", rows.audit_rows([note], self._audited))
            [[count]] = self._database.run(_PRUNE, {"before": before})
        self._audited += 1
        return int(count)

    def scopes_reached_by(self, actor: str, speaker: str) -> set[str]:
        return {
            scope
            for table, column, name in (("AuditEvent", "actor", actor), ("Revision", "speaker", speaker))
            for [scope] in self._database.stream(
                f"MATCH (n:{table}) WHERE n.{column} = $name RETURN DISTINCT n.scope", {"name": name}
            )
        }

    def damaged(self, scope: str) -> list[int]:
        return sorted(
            row["seq"]
            for table in ("Revision", "Record")
            for values in self._scan(table, NODES[table], scope)
            if (row := dict(zip(NODES[table], values, strict=True)))["checksum"] != rows.checksum(table, row)
        )

    def stored_fold(self, scope: str) -> Picture:
        stored, within = Picture(), {"scope": scope}
        for table, found in (*stored.nodes.items(), ("Entity", stored.entities)):
            for values in self._database.stream(f"MATCH (n:{table}) WHERE n.scope = $scope RETURN n.*", within):
                found[values[0]] = rows.node_from(table, values)
        for table, (source, _, columns) in EDGES.items():
            returned = ", ".join(["a.id", "b.id", *(f"e.{name}" for name in columns)])
            statement = f"MATCH (a:{source})-[e:{table}]->(b) WHERE a.scope = $scope RETURN {returned}"
            for start, end, *values in self._database.stream(statement, within) if source != "Source" else ():
                stored.edges[Edge(table, start, end, tuple(zip(columns, values, strict=True)))] = None
        return stored

    def _copy_into(self, draft: Database) -> None:
        create(draft, self.header)
        for table in (*NODES, *EDGES):
            if table != "Meta":
                bulk.transfer(self._database, draft, table)

    def _build_into(self, draft: Database, header: Header, changes: Iterable[Change]) -> None:
        create(draft, header)
        bulk.transfer(self._database, draft, "AuditEvent")
        nodes: dict[str, list[Any]] = {table: [] for table in NODES if table != "Meta"}
        edges: list[Edge] = []
        audit: list[AuditRow] = []

        def flush() -> None:
            for table, waiting in nodes.items():
                bulk.load(draft, table, bulk.node_table(table, waiting))
                waiting.clear()
            for table, data in bulk.edge_tables(edges).items():
                bulk.load(draft, table, data)
            edges.clear()

        for change in changes:
            audit += change.audit
            if change.position is not None:
                tables, links = rows.record_rows(change.records, change.vectors)
                tables |= {table: list(created.values()) for table, created in change.graph.created.items()}
                tables["Entity"] = list(change.graph.widened.values())
                tables["Scope"] = [{"id": change.scope, **change.position._asdict()}]
                for table, found in tables.items():
                    nodes[table] += found
                edges += [*links, *change.graph.linked]
            if len(edges) > _EDGES_PER_FLUSH:
                flush()
        nodes["AuditEvent"] = rows.audit_rows(audit, self._audited)
        flush()
