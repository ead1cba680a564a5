"""One tenant's store in PostgreSQL, which any number of processes write at once."""

import hashlib
import json
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any

import numpy as np
import psycopg
from numpy.typing import NDArray
from psycopg.conninfo import conninfo_to_dict

from demur.core.change import AuditRow, Change, Position
from demur.core.errors import DemurError, InvalidInputError, OutdatedError, StoreError
from demur.core.records import Record, Revision
from demur.graph import postgres_schema as sql
from demur.graph import rows
from demur.graph.migrations import FORMAT_VERSION, check_format
from demur.graph.store import Header, Store

# Unless the URL says otherwise, a server that has gone is noticed within half a minute.
_CONNECTION_DEFAULTS = {
    "connect_timeout": "10",
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "keepalives_count": "4",
    "fallback_application_name": "demur",
}
_FENCE = "upgrade demur:"
_LOCK_SPACE = zlib.crc32(b"demur") >> 1

Connection = psycopg.Connection[tuple[Any, ...]]


def _escaped(name: str) -> str:
    """PostgreSQL's text cannot hold NUL."""
    return json.dumps(name, ensure_ascii=False)[1:-1]


def _unescaped(stored: str) -> str:
    return str(json.loads(f'"{stored}"'))


def _fenced(embedder: str) -> str:
    """A worker of format 1 reads the format only when it opens, but stops as soon as the embedder's name changes."""
    return _FENCE + embedder


def _lock_key(tenant: str, scope: str) -> int:
    return int.from_bytes(hashlib.sha256(json.dumps([tenant, scope]).encode()).digest()[:8], signed=True)


def _checksum(body: str, embedding: bytes | None) -> int:
    return zlib.crc32(body.encode() + (embedding or b""))


def _interrupt_behind(error: BaseException | None, handled: BaseException | None) -> BaseException | None:
    """The driver, cleaning up after Ctrl-C, may raise an error of its own. `handled` is older than the call."""
    while isinstance(error, Exception) and error is not handled:
        error = error.__context__
    return error if error is not handled and isinstance(error, KeyboardInterrupt | SystemExit) else None


class PostgresStore(Store):
    def __init__(self, url: str, tenant: str, embedder: Callable[[], str] | None) -> None:
        """Without `embedder`, a tenant that does not exist is not made."""
        try:
            self._settings: dict[str, Any] = _CONNECTION_DEFAULTS | conninfo_to_dict(url) | {"client_encoding": "utf8"}
        except psycopg.Error:
            # The driver's message may quote the password.
            raise InvalidInputError("The URL cannot be read. Write postgresql://user:password@host/database.") from None
        self._tenant, self._name = _escaped(tenant), f"The PostgreSQL tenant {tenant!r}"
        self._connection: Connection | None = None
        self._process = os.getpid()
        self._fault: str | None = None
        self.positions = {}
        try:
            self._open(embedder)
        except BaseException:
            self.close()
            raise

    def _open(self, embedder: Callable[[], str] | None) -> None:
        read = "SELECT format, embedder, secret FROM demur_tenants WHERE tenant = %s"
        with self._talking() as connection:
            exists = connection.execute("SELECT to_regclass('demur_tenants')").fetchall()[0][0]
            found = connection.execute(read, [self._tenant]).fetchall() if exists else []
            if not found and embedder is None:
                raise StoreError(f"{self._name} does not exist.")
            if not found and embedder is not None:
                new = Header(embedder())
                with connection.transaction():
                    connection.execute("SELECT pg_advisory_xact_lock(%s)", [_LOCK_SPACE])
                    # Asked of the catalogue afresh, as another process may have made them meanwhile.
                    made = "SELECT 1 FROM pg_tables WHERE (schemaname, tablename) = (current_schema, 'demur_tenants')"
                    if not exists and not connection.execute(made).fetchall():
                        connection.execute(sql.DEFINITIONS)
                    connection.execute(
                        "INSERT INTO demur_tenants VALUES (%s, %s, %s, %s) ON CONFLICT DO NOTHING",
                        [self._tenant, FORMAT_VERSION, _fenced(new.embedder), new.secret],
                    )
                found = connection.execute(read, [self._tenant]).fetchall()
        [(version, model, secret)] = found
        check_format(version, self._name)
        self.header, self.format = Header(model.removeprefix(_FENCE), secret), version

    @contextmanager
    def _talking(self) -> Iterator[Connection]:
        self.check()
        handled = sys.exception()
        try:
            if self._connection is None or self._connection.closed or self._process != os.getpid():
                # A pooler in transaction mode does not keep prepared statements.
                connection = psycopg.connect(autocommit=True, prepare_threshold=None, **self._settings)
                connection.isolation_level = psycopg.IsolationLevel.READ_COMMITTED
                self._connection, self._process = connection, os.getpid()
            yield self._connection
        except DemurError:
            raise
        except BaseException as error:
            self._hang_up()
            if interrupt := _interrupt_behind(error, handled):
                raise interrupt from None
            if isinstance(error, psycopg.Error):
                raise StoreError(f"PostgreSQL did not carry out the call: {' '.join(str(error).split())}") from error
            raise

    def _hang_up(self) -> None:
        """Ctrl-C can leave the driver in any state. Without the connection, the server rolls back and unlocks."""
        if self._connection is not None and self._process == os.getpid():
            self._connection.close()

    def check(self) -> None:
        if self._fault is not None:
            raise StoreError(self._fault)

    def _current(self, connection: Connection, scopes: Sequence[str] | None) -> dict[str, Position]:
        statement = sql.POSITIONS.format(within="" if scopes is None else "AND s.scope = ANY(%(scopes)s)")
        names = [_escaped(scope) for scope in scopes or ()]
        found = connection.execute(statement, {"tenant": self._tenant, "scopes": names}).fetchall()
        if not found or Header(found[0][1].removeprefix(_FENCE), found[0][2]) != self.header:
            self._fault = f"{self._name} has been re-embedded, imported into or dropped. Open it again."
            self.check()
        self.format = found[0][0]
        check_format(self.format, self._name)
        return {_unescaped(scope): Position(head, epoch) for *_, scope, head, epoch in found if scope is not None}

    def look(self, scopes: Sequence[str] | None) -> list[str]:
        was_connected = self._connection is not None and not self._connection.closed
        try:
            with self._talking() as connection:
                current = self._current(connection, scopes)
        except StoreError as error:
            if was_connected and isinstance(error.__cause__, psycopg.OperationalError):
                return self.look(scopes)  # the server restarted while this worker was idle
            raise
        asked = {*self.positions, *current} if scopes is None else scopes
        moved = [scope for scope in asked if current.get(scope) != self.positions.get(scope)]
        for scope in moved:
            self.positions.pop(scope, None)
        self.positions |= current
        return moved

    def _lock_scopes(self, connection: Connection, function: str, scopes: Sequence[str]) -> None:
        """Always in one order, so that no two workers can deadlock."""
        keys = sorted(_lock_key(self._tenant, scope) for scope in scopes)
        connection.execute(f"SELECT {function}(key) FROM unnest(%s::bigint[]) AS key", [keys])

    def await_commits(self, scopes: Sequence[str] | None) -> None:
        self.look(())  # which reconnects, if need be
        with self._talking() as connection:
            if scopes is None:
                connection.execute("SELECT pg_advisory_xact_lock(%s, hashtext(%s))", [_LOCK_SPACE, self._tenant])
            else:
                self._lock_scopes(connection, "pg_advisory_xact_lock_shared", scopes)

    def _records(self, columns: str, scope: str, after: int) -> list[tuple[Any, ...]]:
        if scope not in self.positions:
            return []
        head, epoch = self.positions[scope]
        with self._talking() as connection:
            values = [after, head, self._tenant, _escaped(scope), epoch]
            found = connection.execute(sql.RECORDS.format(columns=columns), values, binary=True).fetchall()
        if not found:
            raise OutdatedError("The scope was rewritten while it was being read.")
        return [row for row in found if row[0] is not None]

    def load(self, scope: str, after: int = 0) -> list[Record]:
        try:
            return [
                rows.record_from(kind, body, self.format)
                for kind, body in self._records("r.kind, r.body", scope, after)
            ]
        except (ValueError, KeyError) as error:
            raise rows.unreadable(scope) from error

    def vectors(self, scope: str, after: int = 0) -> Iterator[tuple[int, NDArray[Any]]]:
        for embedding, seq in self._records("r.embedding, r.seq", scope, after):
            yield seq, np.frombuffer(embedding, "<f2")

    def damaged(self, scope: str) -> list[int]:
        found = self._records("r.seq, r.body, r.embedding, r.checksum", scope, 0)
        return [seq for seq, body, embedding, checksum in found if checksum != _checksum(body, embedding)]

    def commit(self, changes: Sequence[Change]) -> None:
        moving = [change for change in changes if change.position]
        basis = {scope: position for change in changes for scope, position in change.basis.items()}
        with self._talking() as connection, connection.transaction():
            # Shared among writers; only a rebuild of this tenant takes it alone.
            connection.execute("SELECT pg_advisory_xact_lock_shared(%s, hashtext(%s))", [_LOCK_SPACE, self._tenant])
            self._lock_scopes(connection, "pg_advisory_xact_lock", [change.scope for change in moving])
            current = self._current(connection, list(basis))
            if any(current.get(scope, Position()) != position for scope, position in basis.items()):
                raise OutdatedError("Another process wrote first.")
            for change in moving:
                if change.restamp is not None:
                    change.restamp()
                self._advance(connection, change, basis[change.scope])
                if change.erases:
                    connection.execute(
                        "DELETE FROM demur_records WHERE tenant = %s AND scope = %s AND seq = ANY(%s)",
                        [self._tenant, _escaped(change.scope), [r.seq for r in (*change.erased, *change.rewritten)]],
                    )
            for change in changes:
                self._insert(connection, change)
        self.positions |= {change.scope: change.position for change in moving if change.position}

    def _advance(self, connection: Connection, change: Change, seen: Position) -> None:
        values = [self._tenant, _escaped(change.scope), *(change.position or ()), *seen]
        if not connection.execute(sql.ADVANCE, values).rowcount:
            raise OutdatedError("Another process wrote first.")

    def _insert(self, connection: Connection, change: Change) -> None:
        def row(record: Record) -> tuple[object, ...]:
            vectors, body = change.vectors.get(record.seq), rows.body_of(record)
            embedding = None if vectors is None else vectors.astype("<f2").tobytes()
            speaker = _escaped(record.speaker) if isinstance(record, Revision) else None
            key = (self._tenant, _escaped(record.scope), record.seq)
            return *key, type(record).__name__, speaker, body, embedding, _checksum(body, embedding)

        with connection.cursor() as cursor:
            cursor.executemany(
                "INSERT INTO demur_records VALUES (%s, %s, %s, %s, %s, %s, %s, %s)",
                map(row, (*change.rewritten, *change.records)),
            )
            cursor.executemany(
                "INSERT INTO demur_audit VALUES (%s, DEFAULT, %s, %s, %s, %s, %s, %s)",
                (
                    (
                        self._tenant,
                        a.at,
                        _escaped(a.scope),
                        _escaped(a.actor),
                        a.action,
                        a.outcome,
                        json.dumps(a.targets),
                    )
                    for a in change.audit
                ),
            )

    def audit(
        self, scopes: Sequence[str] | None, actor: str, since: datetime | None = None, until: datetime | None = None
    ) -> list[AuditRow]:
        within = "" if scopes is None else "AND (scope = ANY(%(scopes)s) OR actor = %(actor)s)"
        within += " AND recorded_at >= %(since)s" * bool(since) + " AND recorded_at < %(until)s" * bool(until)
        names = {"tenant": self._tenant, "scopes": list(map(_escaped, scopes or ())), "actor": _escaped(actor)}
        with self._talking() as connection:
            found = connection.execute(
                "SELECT recorded_at, scope, actor, action, outcome, targets FROM demur_audit "
                f"WHERE tenant = %(tenant)s {within} ORDER BY id",
                names | {"since": since, "until": until},
            ).fetchall()
        return [
            AuditRow(at.astimezone(UTC), _unescaped(scope), _unescaped(by), action, outcome, tuple(json.loads(targets)))
            for at, scope, by, action, outcome, targets in found
        ]

    def prune_audit(self, before: datetime, note: AuditRow) -> int:
        with self._talking() as connection, connection.transaction():
            self._insert(connection, Change(note.scope, audit=[note]))
            return connection.execute(sql.PRUNE, {"tenant": self._tenant, "before": before}).rowcount

    def scopes_reached_by(self, actor: str, speaker: str) -> set[str]:
        with self._talking() as connection:
            found = connection.execute(
                "SELECT scope FROM demur_audit WHERE tenant = %s AND actor = %s "
                "UNION SELECT scope FROM demur_records WHERE tenant = %s AND speaker = %s",
                [self._tenant, _escaped(actor), self._tenant, _escaped(speaker)],
            ).fetchall()
        return {_unescaped(scope) for (scope,) in found}

    def rebuild(self, header: Header, changes: Callable[[], Iterable[Change]]) -> None:
        moved = {}
        with self._talking() as connection, connection.transaction():
            connection.execute("SELECT pg_advisory_xact_lock(%s, hashtext(%s))", [_LOCK_SPACE, self._tenant])
            if self._current(connection, None) != self.positions:
                raise OutdatedError("Another process wrote first.")
            for change in changes():
                if change.position is not None:
                    self._advance(connection, change, self.position(change.scope))
                    key = [self._tenant, _escaped(change.scope)]
                    connection.execute("DELETE FROM demur_records WHERE tenant = %s AND scope = %s", key)
                    moved[change.scope] = change.position
                self._insert(connection, change)
            connection.execute(
                "UPDATE demur_tenants SET format = %s, embedder = %s, secret = %s WHERE tenant = %s",
                [FORMAT_VERSION, _fenced(header.embedder), header.secret, self._tenant],
            )
        self.header, self.positions, self.format = header, moved, FORMAT_VERSION

    def compact(self) -> None:
        """This rewrites the table for every tenant, and they all wait for it."""
        reports: list[str] = []

        def note(notice: psycopg.errors.Diagnostic) -> None:
            # The report is INFO, which no setting mutes. In any language, its detail begins with the dead rows kept.
            if notice.severity_nonlocalized == "INFO":
                reports.extend(re.findall(r"\d+", notice.message_detail or "")[:1])

        with self._talking() as connection:
            connection.add_notice_handler(note)
            try:
                connection.execute("VACUUM (FULL, VERBOSE) demur_records")
            finally:
                connection.remove_notice_handler(note)
        if not reports:
            raise StoreError("PostgreSQL did not compact the store. Only the owner of the table demur_records may.")
        if kept := int(reports[0]):
            raise StoreError(
                f"PostgreSQL kept {kept} erased rows, which an older transaction or a replica may still read. "
                "Find it in pg_stat_activity or pg_replication_slots, and compact again once it has ended."
            )

    def close(self) -> None:
        self._fault = "The store is closed."
        self._hang_up()
