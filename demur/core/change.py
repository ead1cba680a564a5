"""A Change: everything that one write adds to the store, committed whole or not at all."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from demur.core.records import Record

Vectors = NDArray[np.float32]
Row = dict[str, Any]


class Edge(NamedTuple):
    table: str
    source: str
    target: str
    properties: tuple[tuple[str, Any], ...] = ()


@dataclass(slots=True)
class GraphDelta:
    """How the tables that hold each scope's own fold must change. Nodes are keyed by table, then by id."""

    created: dict[str, dict[str, Row]] = field(default_factory=dict)
    updated: dict[str, dict[str, Row]] = field(default_factory=dict)
    deleted: dict[str, list[str]] = field(default_factory=dict)
    linked: list[Edge] = field(default_factory=list)
    unlinked: list[Edge] = field(default_factory=list)
    widened: dict[str, Row] = field(default_factory=dict)  # entities to create, or whose validity may grow
    narrowed: list[str] = field(default_factory=list)  # entities whose validity may shrink, or that may go


@dataclass(frozen=True, slots=True)
class AuditRow:
    at: datetime
    scope: str
    actor: str
    action: str
    outcome: str
    targets: tuple[str, ...] = ()


@dataclass(slots=True)
class Change:
    records: list[Record] = field(default_factory=list)
    vectors: dict[tuple[str, int], Vectors] = field(default_factory=dict)  # by scope and seq
    graph: GraphDelta = field(default_factory=GraphDelta)
    audit: list[AuditRow] = field(default_factory=list)
