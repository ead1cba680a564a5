"""What the engine asks of a store, whatever keeps it. The caller serialises access."""

import secrets
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from numpy.typing import NDArray

from demur.core.change import AuditRow, Change, Picture, Position
from demur.core.errors import StoreError
from demur.core.records import Record


@dataclass(frozen=True, slots=True)
class Header:
    embedder: str
    secret: bytes = field(default_factory=lambda: secrets.token_bytes(32), repr=False)  # keys fingerprints


class Loss(NamedTuple):
    """Acknowledged writes that a damaged log has taken with it."""

    writes: int
    log: Path

    def __str__(self) -> str:
        return f"{self.writes} acknowledged writes are lost, because the log was damaged. It is kept as {self.log}."


class Store(ABC):
    header: Header
    format: int  # what it is stored in, which may be older than the current format
    positions: dict[str, Position]  # of the scopes that hold anything, as last seen
    engine: str | None = None  # the embedded engine that this process has loaded for it

    def position(self, scope: str) -> Position:
        return self.positions.get(scope, Position())

    def look(self, scopes: Sequence[str] | None) -> list[str]:
        """Bring the positions of these scopes, or of all, up to date. Return those that others have moved."""
        return []

    def await_commits(self, scopes: Sequence[str] | None) -> None:  # noqa: B027 - most stores have one writer
        """Wait for others' commits to these scopes, or to any, whose record time has already been taken."""

    def refresh(self) -> list[str]:
        """Move a snapshot to the present. Return the scopes that moved."""
        return []

    @abstractmethod
    def check(self) -> None:
        """Raise if the store is closed or has failed."""

    def is_usable(self) -> bool:
        try:
            self.check()
        except StoreError:
            return False
        return True

    @abstractmethod
    def load(self, scope: str, after: int = 0) -> list[Record]:
        """Return a scope's records in order, up to its position."""

    @abstractmethod
    def vectors(self, scope: str, after: int = 0) -> Iterator[tuple[int, NDArray[Any]]]:
        """Yield the vectors of those records, each as a flat row with its record's `seq`."""

    @abstractmethod
    def commit(self, changes: Sequence[Change]) -> None:
        """Write changes in one transaction, durably. Raise OutdatedError if their basis has moved."""

    @abstractmethod
    def audit(
        self, scopes: Sequence[str] | None, actor: str, since: datetime | None = None, until: datetime | None = None
    ) -> list[AuditRow]:
        """Return, in the order written, the rows of these scopes (or of all) and those of an actor."""

    @abstractmethod
    def prune_audit(self, before: datetime, note: AuditRow) -> int:
        """Add `note`, and delete older rows but for each actor's last in each scope. Return how many went."""

    @abstractmethod
    def scopes_reached_by(self, actor: str, speaker: str) -> set[str]:
        """Return the scopes in which an actor has acted or a speaker has spoken."""

    @abstractmethod
    def rebuild(self, header: Header, changes: Callable[[], Iterable[Change]]) -> None:
        """Replace every scope's record, all at once or not at all. Each change holds a whole scope.

        `changes` is called once no one else can write, and may read the store as it was. Audit rows stay.
        """

    @abstractmethod
    def compact(self) -> None:
        """Rewrite the store, so that nothing erased remains in it."""

    def finish_erasure(self) -> None:  # noqa: B027 - not every store can do so without stopping others
        """Compact, if anything has been erased since the last time."""

    @abstractmethod
    def damaged(self, scope: str) -> list[int]:
        """Return the `seq` of each record that does not match its checksum."""

    def cache_file(self, scope: str) -> Path | None:
        """Return where what is derived from a scope may be kept. The store deletes it before any erasure."""
        return None

    def has_record(self, record: Record) -> bool:
        """Tell whether a record from a cache is the one that the store has in its place."""
        return False

    def losses(self) -> list[Loss]:
        return []

    def stored_fold(self, scope: str) -> Picture | None:
        """Return the scope's rows in the derived tables, if the store keeps any."""
        return None

    @abstractmethod
    def close(self) -> None: ...
