"""An open store with what is derived from it in memory. Every Memory on one path shares one."""

import threading
import time
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from weakref import WeakValueDictionary

from demur.adjudication.compare import Judge
from demur.adjudication.outlook import Beliefs
from demur.core.errors import StoreError
from demur.core.ledger import Ledger
from demur.graph.store import Store
from demur.models.embedding import DEFAULT_EMBEDDER, width
from demur.recall.index import ScopeIndex

IDLE_SECONDS = 600
MAX_RESIDENT_SCOPES = 128

_open: dict[Path, "Vault"] = {}
_opening = threading.RLock()


def _working(embedder: str | None) -> str:
    """Try a named model before a new store is bound to it, in case the name is mistyped."""
    if embedder is not None:
        width(embedder)
    return embedder or DEFAULT_EMBEDDER


@dataclass(slots=True)
class Resident:
    ledger: Ledger
    index: ScopeIndex | None = None
    used: float = 0.0


@dataclass(eq=False)
class Vault:
    """Hold `lock` for any use of the store, the ledgers, the indexes or the beliefs."""

    store: Store
    path: Path | None
    lock: threading.RLock = field(default_factory=threading.RLock)
    _holders: int = 0
    _resident: OrderedDict[str, Resident] = field(default_factory=OrderedDict)
    _beliefs: dict[tuple[str, ...], Beliefs] = field(default_factory=dict)
    _turns: "WeakValueDictionary[str, threading.RLock]" = field(default_factory=WeakValueDictionary)

    @classmethod
    def open(cls, path: Path | None, embedder: str | None) -> "Vault":
        with _opening:
            vault = _open.get(path) if path else None
            if vault is not None and not vault.store.is_usable():
                vault._shut()
                vault = None
            vault = vault or cls(Store(path, lambda: _working(embedder)), path)
            vault._holders += 1
            if path:
                _open[path] = vault
            if embedder not in (None, vault.store.embedder):
                vault.release()
                raise StoreError(
                    f"{path} was embedded with {vault.store.embedder!r}, and its vectors mean nothing to "
                    f"{embedder!r}. Open it without embedder=."
                )
            return vault

    def release(self) -> None:
        with _opening:
            self._holders -= 1
            if not self._holders:
                self._shut()

    def _shut(self) -> None:
        with self.lock:
            if self.path and _open.get(self.path) is self:
                del _open[self.path]
            self._resident.clear()
            self._beliefs.clear()
            self.store.close()

    def turn(self, scope: str) -> threading.RLock:
        """Return the lock that keeps a scope's writers in single file while they extract, outside `lock`."""
        with self.lock:
            return self._turns.setdefault(scope, threading.RLock())

    def has(self, scope: str) -> bool:
        return scope in self.store.heads or (scope in self._resident and self._resident[scope].ledger.head > 0)

    def _fetch(self, scope: str) -> Resident:
        if scope not in self._resident:
            self._resident[scope] = Resident(Ledger(scope, self.store.load(scope), self.store.heads.get(scope, 0)))
        self._resident.move_to_end(scope)
        self._resident[scope].used = time.monotonic()
        return self._resident[scope]

    def ledger(self, scope: str) -> Ledger:
        return self._fetch(scope).ledger

    def index(self, scope: str) -> ScopeIndex:
        resident = self._fetch(scope)
        if resident.index is None:
            index = ScopeIndex(width(self.store.embedder), room=len(resident.ledger.sources) * 9 // 8)
            index.extend(resident.ledger.records, dict(self.store.vectors(scope)))
            resident.index = index
        return resident.index

    def built_index(self, scope: str) -> ScopeIndex | None:
        return self._fetch(scope).index

    def beliefs(self, scopes: Sequence[str], judge: Judge) -> Beliefs:
        """Return the present fold of these scopes together."""
        key = tuple(scope for scope in scopes if self.has(scope))
        ledgers = [self.ledger(scope) for scope in key]
        if key not in self._beliefs:
            self._beliefs[key] = Beliefs(ledgers, judge)
        self._beliefs[key].judge = judge
        return self._beliefs[key].catch_up()

    def evict(self, scope: str) -> None:
        """Drop all that is derived from a scope. It is loaded again when next needed."""
        self._resident.pop(scope, None)
        self._beliefs = {key: beliefs for key, beliefs in self._beliefs.items() if scope not in key}

    def tidy(self, keep: Sequence[str]) -> None:
        """Let idle scopes go. Call it between operations, never within one."""
        idle_since = time.monotonic() - IDLE_SECONDS
        for scope in list(self._resident):
            if len(self._resident) <= MAX_RESIDENT_SCOPES and self._resident[scope].used > idle_since:
                break
            if scope not in keep:
                self.evict(scope)
