"""A Change: everything that one write does to one scope, committed whole or not at all."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from demur.core.records import Record

Vectors = NDArray[np.float32]
Row = dict[str, Any]


class Position(NamedTuple):
    """How far a scope's record has come. `epoch` counts the times that it was rewritten."""

    head: int = 0
    epoch: int = 0


class Edge(NamedTuple):
    table: str
    source: str
    target: str
    properties: tuple[tuple[str, Any], ...] = ()


@dataclass
class Picture:
    """The rows and edges of a fold, or of some of its slots. Nodes are keyed by table, then by id."""

    nodes: dict[str, dict[str, Row]] = field(default_factory=lambda: {"Claim": {}, "Conflict": {}, "Tombstone": {}})
    edges: dict[Edge, None] = field(default_factory=dict)
    entities: dict[str, Row] = field(default_factory=dict)  # each as wide as its claims in these slots


@dataclass(slots=True)
class GraphDelta:
    """How the tables that hold each scope's own fold must change."""

    created: dict[str, dict[str, Row]] = field(default_factory=dict)
    updated: dict[str, dict[str, Row]] = field(default_factory=dict)  # the id, and the values that change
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
    scope: str
    basis: dict[str, Position] = field(default_factory=dict)  # the scopes that it was adjudicated against
    position: Position | None = None  # where it leaves its scope; None if it has only audit rows
    records: list[Record] = field(default_factory=list)
    rewritten: list[Record] = field(default_factory=list)  # each takes the place of the record with its seq
    erased: list[Record] = field(default_factory=list)
    vectors: dict[int, Vectors] = field(default_factory=dict)  # of the new and the rewritten, by seq
    graph: GraphDelta = field(default_factory=GraphDelta)
    audit: list[AuditRow] = field(default_factory=list)
    # Moves its record time to the present. A store that others read meanwhile calls it once they have to wait.
    restamp: Callable[[], None] | None = None

    @property
    def erases(self) -> bool:
        return bool(self.rewritten or self.erased)
