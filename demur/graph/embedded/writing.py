"""The statements that carry out a Change. Users' text only ever travels as a parameter."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from demur.core.change import Change, Edge, GraphDelta, Row
from demur.core.records import Revision
from demur.graph import rows
from demur.graph.database import Database
from demur.graph.schema import EDGES, NODES

_ROWS_PER_STATEMENT = 1_000
_FEWEST_FOR_A_SCAN = 40
_ROWS_PER_LOOKUP = 300  # that a scan gets through in the time of one statement by primary key

_ENTITY = "MATCH (e:Entity {id: $id}) RETURN e.validFrom, e.validUntil"
_EXTENT = """
MATCH (e:Entity {id: $id})<-[:SUBJECT|OBJECT]-(c:Claim)
RETURN count(*), count(c.validFrom), count(c.validUntil), min(c.validFrom), max(c.validUntil)
"""


def insert(database: Database, table: str, batch: Sequence[Row]) -> None:
    columns = NODES[table]
    if len(batch) == 1:
        database.run(f"CREATE (:{table} {{{', '.join(f'{name}: ${name}' for name in columns)}}})", batch[0])
        return
    values = ", ".join(f"{name}: CAST(r.{name} AS {kind})" for name, kind in columns.items())
    for start in range(0, len(batch), _ROWS_PER_STATEMENT):
        part = list(batch[start : start + _ROWS_PER_STATEMENT])
        database.run(f"UNWIND $rows AS r CREATE (:{table} {{{values}}})", {"rows": part})


def update(database: Database, table: str, row: Row) -> None:
    assignments = ", ".join(f"n.{name} = ${name}" for name in row if name != "id")
    database.run(f"MATCH (n:{table} {{id: $id}}) SET {assignments}", row)
    database.overwritten += len(row) - 1


def delete(database: Database, table: str, ids: Iterable[str]) -> None:
    for node in ids:
        database.run(f"MATCH (n:{table} {{id: $id}}) DETACH DELETE n", {"id": node})


def link(database: Database, edges: Iterable[Edge], *, remove: bool = False) -> None:
    for edge in edges:
        source, target, columns = EDGES[edge.table]
        ends = f"(a:{source} {{id: $source}})", f"(b:{target} {{id: $target}})"
        pattern = f"{edge.table} {{{', '.join(f'{name}: ${name}' for name in columns)}}}" if columns else edge.table
        if remove:
            statement = f"MATCH {ends[0]}-[e:{pattern}]->{ends[1]} DELETE e"
        else:
            statement = f"MATCH {ends[0]}, {ends[1]} CREATE (a)-[:{pattern}]->(b)"
        database.run(statement, {"source": edge.source, "target": edge.target, **dict(edge.properties)})


def _link_all(database: Database, edges: Sequence[Edge]) -> None:
    """Matching under UNWIND scans both tables, which pays only for many edges. A ROLLBACK would not undo COPY."""
    by_table: dict[str, list[Edge]] = {}
    for edge in edges:
        by_table.setdefault(edge.table, []).append(edge)
    for table, batch in by_table.items():
        source, target, columns = EDGES[table]
        if len(batch) < _FEWEST_FOR_A_SCAN or len(batch) * _ROWS_PER_LOOKUP < _count(database, source, target):
            link(database, batch)
            continue
        values = f" {{{', '.join(f'{name}: r.{name}' for name in columns)}}}" if columns else ""
        database.run(
            f"UNWIND $rows AS r WITH r, r.source AS s, r.target AS t MATCH (a:{source} {{id: s}}) "
            f"WITH a, r, t MATCH (b:{target} {{id: t}}) CREATE (a)-[:{table}{values}]->(b)",
            {"rows": [{"source": edge.source, "target": edge.target, **dict(edge.properties)} for edge in batch]},
        )


def _count(database: Database, *tables: str) -> int:
    return sum(database.run(f"MATCH (n:{table}) RETURN count(*)")[0][0] for table in tables)


def write_change(database: Database, change: Change) -> None:
    tables, edges = rows.record_rows(change.records, change.vectors)
    for table, batch in tables.items():
        insert(database, table, batch)
    _write_graph(database, change.graph, edges)
    for record in change.rewritten:
        update(database, rows.locate(record)[0], rows.to_row(record, change.vectors.get(record.seq)))
    for record in change.erased:
        table, node = rows.locate(record)
        delete(database, table, [node])
        if isinstance(record, Revision) and record.number == 1:
            delete(database, "Source", [rows.source_node(record)])


def _write_graph(database: Database, delta: GraphDelta, record_edges: Sequence[Edge]) -> None:
    link(database, delta.unlinked, remove=True)
    for table, ids in delta.deleted.items():
        delete(database, table, ids)
    for table, created in delta.created.items():
        insert(database, table, list(created.values()))
    for table, updated in delta.updated.items():
        for row in updated.values():
            update(database, table, row)
    insert(database, "Entity", [row for row in delta.widened.values() if not _widen(database, row)])
    _link_all(database, [*record_edges, *delta.linked])
    for entity in delta.narrowed:
        _narrow(database, entity)


def _widen(database: Database, row: Row) -> bool:
    """Stretch an entity's validity to cover `row`'s. Return whether the entity exists."""
    found = database.run(_ENTITY, {"id": row["id"]})
    if not found:
        return False
    start, end = (bound and rows.aware(bound) for bound in found[0])
    wider = (
        start and row["validFrom"] and min(start, row["validFrom"]),
        end and row["validUntil"] and max(end, row["validUntil"]),
    )
    _rebound(database, row["id"], (start, end), wider)
    return True


def _rebound(database: Database, entity: str, old: Iterable[datetime | None], new: Iterable[datetime | None]) -> None:
    if moved := {name: to for name, was, to in zip(("validFrom", "validUntil"), old, new, strict=True) if was != to}:
        update(database, "Entity", {"id": entity} | moved)


def _narrow(database: Database, entity: str) -> None:
    [[claims, starts, ends, start, end]] = database.run(_EXTENT, {"id": entity})
    if not claims:
        delete(database, "Entity", [entity])
        return
    valid_from = rows.aware(start) if starts == claims else None
    valid_until = rows.aware(end) if ends == claims else None
    [stored] = database.run(_ENTITY, {"id": entity})
    _rebound(database, entity, (bound and rows.aware(bound) for bound in stored), (valid_from, valid_until))
