"""Filling a new database through Arrow. A ROLLBACK does not undo this, so it is never used on a live store."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from demur.core.change import Edge, Row
from demur.graph.database import Database
from demur.graph.schema import COPY_EDGES, NODES, TEXTS, TEXTS_BY_NAME, Nodes

_ROWS_PER_LOAD = 50_000
_ENDS = {"source": "STRING", "target": "STRING"}


def as_arrow(columns: Mapping[str, str], values: Iterable[Sequence[Any]]) -> Any:
    """Return a table from a sequence of values for each column."""
    import pyarrow as pa

    kinds = {
        "STRING": pa.string(),
        "INT64": pa.int64(),
        "DOUBLE": pa.float64(),
        "BOOLEAN": pa.bool_(),
        "TIMESTAMP": pa.timestamp("us"),
        "DATE": pa.date32(),
        TEXTS: pa.list_(pa.string()),
        TEXTS_BY_NAME: pa.map_(pa.string(), pa.string()),
    }
    arrays = [pa.array(column, kinds[kind]) for column, kind in zip(values, columns.values(), strict=True)]
    return pa.table(arrays, names=list(columns))


def node_table(table: str, rows: Sequence[Row], tables: Nodes = NODES) -> Any:
    return as_arrow(tables[table], ([row.get(name) for row in rows] for name in tables[table]))


def edge_tables(edges: Iterable[Edge]) -> dict[str, Any]:
    """An edge's properties are in the order of its table's columns."""
    rows: dict[str, list[tuple[Any, ...]]] = {}
    for table, source, target, properties in edges:
        rows.setdefault(table, []).append((source, target, *[value for _, value in properties]))
    return {table: as_arrow(_ENDS | COPY_EDGES[table][2], zip(*found, strict=True)) for table, found in rows.items()}


def load(database: Database, table: str, data: Any) -> None:
    for start in range(0, len(data), _ROWS_PER_LOAD):
        # `take`, because the engine misreads a slice that shares its buffers.
        part = data if len(data) <= _ROWS_PER_LOAD else data.take(list(range(start, len(data))[:_ROWS_PER_LOAD]))
        database.copy(table, part)


def transfer(source: Database, target: Database, table: str) -> None:
    """Copy a table's live rows, a stretch at a time."""
    if table in NODES:
        columns, owner = NODES[table], table
        match, returned = f"(a:{table})", [f"a.{name}" for name in columns]
    else:
        owner, other, properties = COPY_EDGES[table]
        columns = _ENDS | properties
        match, returned = f"(a:{owner})-[e:{table}]->(b:{other})", ["a.id", "b.id", *(f"e.{n}" for n in properties)]
    [[last]] = source.run(f"MATCH (a:{owner}) RETURN max(offset(id(a)))")
    for start in range(0, 0 if last is None else last + 1, _ROWS_PER_LOAD):
        within = f"offset(id(a)) >= {start} AND offset(id(a)) < {start + _ROWS_PER_LOAD}"
        if rows := source.run(f"MATCH {match} WHERE {within} RETURN {', '.join(returned)}"):
            target.copy(table, as_arrow(columns, zip(*rows, strict=True)))
