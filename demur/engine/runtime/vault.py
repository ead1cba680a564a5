"""An open store with what is derived from it in memory. Every Memory on one store shares one."""

import gc
import threading
import time
import warnings
from collections import OrderedDict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import NoReturn
from weakref import WeakValueDictionary

from demur.adjudication.compare import Judge
from demur.adjudication.outlook import Beliefs
from demur.core.change import Change
from demur.core.errors import DemurError, OutdatedError, StoreError
from demur.core.keys import text, values
from demur.core.ledger import Ledger
from demur.engine.runtime import scope_cache
from demur.engine.runtime.cypher_cache import Copies
from demur.engine.runtime.judge import RecordedJudge
from demur.engine.runtime.latch import Latch
from demur.graph.embedded.folder import check_engine
from demur.graph.location import Location
from demur.graph.store import Store
from demur.models.bundle import Models
from demur.models.embedding import DEFAULT_EMBEDDER, Embedder
from demur.recall import secrecy, traversal
from demur.recall.index import ScopeIndex

IDLE_SECONDS = 600
MAX_LOADED_SCOPES = 128
RECORDS_WORTH_CACHING = 5_000

_open: dict[object, "Vault"] = {}
_opening = threading.RLock()


@contextmanager
def collector_paused() -> Iterator[None]:
    """While a large scope is built up, the collector would walk all of it again and again: a quarter of the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _working(embedder: str | None, models: Models) -> str:
    """Try a named model before a new store is bound to it, in case the name is mistyped."""
    if embedder is not None:
        models.embedder(embedder, ["It works."])
    return embedder or DEFAULT_EMBEDDER


def _unrecorded(first: str, second: str) -> NoReturn:
    raise OutdatedError("The record lacks a judgement.")


@dataclass(slots=True)
class Resident:
    ledger: Ledger
    epoch: int
    index: ScopeIndex | None = None
    used: float = 0.0
    cached: int = 0  # how far its cache on disk reaches


@dataclass(eq=False)
class _Turn:
    lock: threading.RLock = field(default_factory=threading.RLock)
    holder: int | None = None
    outdated: bool = False  # another process has written to the scope since the holder began


@dataclass(eq=False)
class Vault:
    """Be inside `held` for any use of the store, the ledgers, the indexes or the beliefs."""

    store: Store
    location: Location
    models: Models
    capacity: int = MAX_LOADED_SCOPES
    copies: Copies = field(default_factory=Copies)
    _latch: Latch = field(default_factory=Latch)
    _holders: int = 0
    _resident: OrderedDict[str, Resident] = field(default_factory=OrderedDict)
    _beliefs: dict[tuple[str, ...], Beliefs] = field(default_factory=dict)
    _turns: "WeakValueDictionary[str, _Turn]" = field(default_factory=WeakValueDictionary)

    @classmethod
    def open(cls, location: Location, embedder: str | None, models: Models) -> "Vault":
        with _opening:
            vault = _open.get(location.key)
            if vault is not None and not vault.store.is_usable():
                vault._shut()
                vault = None
            vault = vault or cls(location.open(lambda: _working(embedder, models)), location, models)
            vault._holders += 1
            if location.key is not None:
                _open[location.key] = vault
            try:
                check_engine(location, vault.store.engine, location.engine)
                if embedder not in (None, vault.embedder):
                    raise StoreError(
                        f"{location} was embedded with {vault.embedder!r}, and its vectors mean nothing to "
                        f"{embedder!r}. Open it without embedder=, or run `demur reembed`."
                    )
            except StoreError:
                vault.release()
                raise
            for loss in vault.store.losses():
                warnings.warn(f"{loss} Run `demur doctor`.", RuntimeWarning, stacklevel=4)
            return vault

    def release(self) -> None:
        try:
            with self._latch.lock:
                if self._latch.hold is None:  # the garbage collector may close a Memory in the middle of a call
                    self.store.finish_erasure()
                    if self._holders == 1 and not self.location.read_only and self.store.is_usable():
                        self._save_caches()
        finally:
            with _opening:
                self._holders -= 1
                if not self._holders:
                    self._shut()

    def _shut(self) -> None:
        with self._latch.lock:
            if _open.get(self.location.key) is self:
                del _open[self.location.key]
            self.evict_all()
            self.store.close()

    @property
    def embedder(self) -> str:
        return self.store.header.embedder

    @contextmanager
    def held(self, scopes: Sequence[str] | None, *, settled: bool = False) -> Iterator[None]:
        """Have the vault to oneself, with these scopes (or all) as other processes have left them.

        With `settled`, no record can come later whose record time has already passed.
        """
        if self._latch.hold is not None:
            self.store.check()
            yield
            return
        with self._latch.taken(scopes) as hold:
            self.store.check()
            try:
                if settled:
                    self.store.await_commits(scopes)
                self._follow(self.store.look(scopes))
                self._tidy()
                yield
            except (KeyboardInterrupt, SystemExit):
                for scope in list(self._resident) if scopes is None else hold.used:
                    self.evict(scope)  # what is derived from it may be half done
                raise

    @contextmanager
    def aside(self) -> Iterator[None]:
        """Let other threads in while a model runs. Raise OutdatedError if they moved what this one works from."""
        if (hold := self._latch.hold) is None or hold.has_committed:
            yield
            return
        positions = {scope: self.store.position(scope) for scope in hold.used}
        residents = {scope: self._resident[scope] for scope in hold.used if scope in self._resident}

        def check() -> None:
            self.store.check()
            moved = any(self.store.position(scope) != position for scope, position in positions.items())
            if moved or any(self._resident.get(scope) is not resident for scope, resident in residents.items()):
                raise OutdatedError("Another thread wrote while a model ran.")

        try:
            with self._latch.aside():
                yield
        except Exception:
            check()  # the caller may go on without the model
            raise
        check()

    def refresh(self) -> None:
        self._follow(self.store.refresh())

    def _follow(self, moved: Sequence[str]) -> None:
        """Take in what others have appended. A scope that they have rewritten is dropped."""
        for scope in moved:
            if turn := self._turns.get(scope):
                turn.outdated = True
        try:
            for scope in moved:
                resident, position = self._resident.get(scope), self.store.position(scope)
                if resident and resident.epoch == position.epoch and resident.ledger.head <= position.head:
                    self._extend(resident)
                elif resident:
                    self.evict(scope)
                    self._drop_words()
        except BaseException:
            for scope in moved:
                self.evict(scope)
            raise

    def _extend(self, resident: Resident) -> None:
        scope, seen = resident.ledger.scope, resident.ledger.head
        records = self.store.load(scope, seen)
        if resident.index is not None:
            resident.index.extend(records, dict(self.store.vectors(scope, seen)))
        for record in records:
            resident.ledger.append(record)

    @contextmanager
    def turn(self, scope: str) -> Iterator[None]:
        """Keep this process's writers of a scope in single file while they extract, outside `held`."""
        with self._latch.lock:
            turn = self._turns.setdefault(scope, _Turn())
        with turn.lock:
            outer = turn.holder
            if outer is None:
                with self.held([scope]):
                    turn.holder, turn.outdated = threading.get_ident(), False
            try:
                yield
            finally:
                turn.holder = outer

    def check_turn(self, scope: str) -> None:
        """Raise if what this thread planned in its turn rests on a record that has since moved."""
        turn = self._turns.get(scope)
        if turn is not None and turn.outdated and turn.holder == threading.get_ident():
            raise OutdatedError("Another process wrote first.")

    def commit(self, changes: Sequence[Change]) -> None:
        if any(change.erases for change in changes):
            self._drop_words()
        self.store.commit(changes)
        if hold := self._latch.hold:
            hold.has_committed = True
        for change in changes:
            if not change.erases and (resident := self._resident.get(change.scope)) and resident.index is not None:
                resident.index.extend(change.records, change.vectors)

    def _drop_words(self) -> None:
        """Let go of whatever else may hold text that has been forgotten."""
        self.copies.destroy()
        for module in (text, values, traversal):
            module.drop_caches()

    def has(self, scope: str) -> bool:
        return scope in self.store.positions or (scope in self._resident and self._resident[scope].ledger.head > 0)

    def _load(self, scope: str) -> Resident:
        (head, epoch), file = self.store.position(scope), self.store.cache_file(scope)
        derived = scope_cache.load(file, epoch, head) if file and head else None
        if derived is None or not self.store.has_record(derived.ledger.records[-1]):
            return Resident(Ledger(scope, self.store.load(scope), head), epoch)
        secrecy.keyrings[derived.ledger] = derived.keyring
        resident = Resident(derived.ledger, epoch, derived.index, cached=derived.ledger.head)
        if resident.cached < head:
            self._extend(resident)
            resident.ledger.head = head
        return resident

    def _save_caches(self) -> None:
        """Nothing is lost if this fails."""
        embedder = Embedder(self.embedder, self.models.embedder)
        for scope, resident in list(self._resident.items()):
            file, ledger = self.store.cache_file(scope), resident.ledger
            if file is None or len(ledger.since(resident.cached)) < RECORDS_WORTH_CACHING:
                continue
            with suppress(DemurError, OSError), collector_paused():
                with suppress(OutdatedError):
                    self.beliefs([scope], RecordedJudge(self.store.header.secret, self.ledger, _unrecorded)).survey()
                keyring = secrecy.keyrings.get(ledger, secrecy.Keyring()).catch_up(ledger)
                derived = scope_cache.Derived(ledger, self.index(scope, lambda: embedder.width), keyring)
                scope_cache.save(file, resident.epoch, derived)

    def _fetch(self, scope: str) -> Resident:
        if self._latch.is_reserved([scope]):
            raise OutdatedError("Another thread is writing to the scope.")
        if hold := self._latch.hold:
            hold.used.add(scope)
        if scope not in self._resident:
            with collector_paused():
                self._resident[scope] = self._load(scope)
        self._resident.move_to_end(scope)
        self._resident[scope].used = time.monotonic()
        return self._resident[scope]

    def ledger(self, scope: str) -> Ledger:
        return self._fetch(scope).ledger

    def reserve(self, scope: str) -> Ledger:
        """Return a ledger to write to. No other thread sees it until this one's hold ends."""
        ledger = self.ledger(scope)
        if hold := self._latch.hold:
            hold.written.add(scope)
        return ledger

    def rewind(self, scope: str, seq: int) -> None:
        """Have whatever rests on a scope's records after `seq` derived again."""
        self.ledger(scope).drop_remarks(seq)
        for key, beliefs in self._beliefs.items():
            if scope in key:
                beliefs.rewind(scope, seq)

    def substitute(self, ledger: Ledger) -> None:
        """Put a rewritten record in the place of a scope's, ahead of its commit."""
        self.evict(ledger.scope)
        self._resident[ledger.scope] = Resident(ledger, self.store.position(ledger.scope).epoch + 1)

    def index(self, scope: str, width: Callable[[], int]) -> ScopeIndex:
        resident = self._fetch(scope)
        if resident.index is None:
            index = ScopeIndex(width(), room=len(resident.ledger.sources) * 9 // 8)
            index.extend(resident.ledger.records, dict(self.store.vectors(scope)))
            resident.index = index
        return resident.index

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

    def evict_all(self) -> None:
        self._resident.clear()
        self._beliefs.clear()
        self.copies.destroy()

    def _tidy(self) -> None:
        """Let idle scopes go."""
        idle_since, used = time.monotonic() - IDLE_SECONDS, self._latch.in_use()
        for scope in list(self._resident):
            if len(self._resident) <= self.capacity and self._resident[scope].used > idle_since:
                break
            if scope not in used:
                self.evict(scope)
