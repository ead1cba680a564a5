"""A principal on an open store, with the settings that its calls use."""

import weakref
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from fnmatch import fnmatchcase
from functools import cached_property, partial
from typing import TypeVar

from demur.adjudication.outlook import Beliefs
from demur.core.beliefs import Belief, Dispute
from demur.core.errors import InvalidInputError, NotFoundError, StoreError, choice
from demur.core.ledger import Ledger
from demur.core.ontology import Ontology
from demur.core.records import BuiltinPolicy, Entailment
from demur.core.results import Conflict
from demur.core.scopes import Principal, breadth
from demur.core.validity import TimeLike, to_time
from demur.engine.runtime.background import Background
from demur.engine.runtime.judge import Model, RecordedJudge
from demur.engine.runtime.retry import once_per_call
from demur.engine.runtime.vault import Vault, collector_paused
from demur.extraction.base import Extractor
from demur.models.bundle import Models
from demur.models.embedding import Embedder
from demur.recall.index import ScopeIndex

T = TypeVar("T")
Policy = Callable[[Conflict], str | None]


@dataclass(frozen=True)
class Settings:
    extractor: Extractor
    judge: Model
    models: Models
    ontology: Ontology
    policies: Sequence[str | Policy]
    clock: Callable[[], TimeLike] | None
    trusted_tools: Collection[str]
    exclude_sessions: Collection[str]

    def __post_init__(self) -> None:
        if not isinstance(self.ontology, Ontology):
            raise InvalidInputError(f"ontology must be a demur.Ontology, not {type(self.ontology).__name__}.")
        if not isinstance(self.policies, list | tuple):
            raise InvalidInputError("policies must be a list, such as ['self_update'].")
        if self.clock is not None and not callable(self.clock):
            raise InvalidInputError("clock must be a function that returns the time.")
        for setting in ("trusted_tools", "exclude_sessions"):
            names = getattr(self, setting)
            if not isinstance(names, list | tuple | set | frozenset) or not all(isinstance(n, str) for n in names):
                raise InvalidInputError(f"{setting} must be a list of names.")
        self.builtin_policies  # noqa: B018 - refuses an unknown name now, not at the first write

    @cached_property
    def builtin_policies(self) -> tuple[BuiltinPolicy, ...]:
        return tuple(choice(BuiltinPolicy, name, "policy") for name in self.policies if not callable(name))


@dataclass(eq=False)
class Handle:
    """One opening of a store, which a Memory shares with its views."""

    vault: Vault
    settings: Settings
    background: Background = field(default_factory=Background)

    def __post_init__(self) -> None:
        self.release = weakref.finalize(self, self.vault.release)

    def close(self) -> None:
        self.background.close()
        self.release()


@dataclass(frozen=True)
class Reader:
    """What a principal believes at one record time.

    Its ladder is folded as one. Any other scope that it may read is folded alone.
    """

    outlooks: list[Beliefs]
    now: datetime

    def home(self, scope: str) -> Beliefs:
        return next((o for o in self.outlooks if any(ledger.scope == scope for ledger in o.ledgers)), self.outlooks[0])

    def claim(self, claim_id: str) -> tuple[Beliefs, Belief]:
        # A caller's id is checked here alone: one that is not text is unknown, like any other.
        for outlook in self.outlooks if isinstance(claim_id, str) else ():
            if belief := outlook.find(claim_id):
                return outlook, belief
        raise NotFoundError(f"There is no claim {claim_id!r}.")

    def conflict(self, conflict_id: str) -> tuple[Beliefs, Dispute]:
        for outlook in self.outlooks if isinstance(conflict_id, str) else ():
            if dispute := outlook.dispute(conflict_id):
                return outlook, dispute
        raise NotFoundError(f"There is no conflict {conflict_id!r}.")


@dataclass(eq=False)
class Session:
    handle: Handle
    principal: Principal

    @property
    def vault(self) -> Vault:
        return self.handle.vault

    @property
    def settings(self) -> Settings:
        return self.handle.settings

    @property
    def embedder(self) -> Embedder:
        return Embedder(self.vault.embedder, self.settings.models.embedder)

    def index(self, scope: str) -> ScopeIndex:
        return self.vault.index(scope, lambda: self.unlocked("width", lambda: self.embedder.width))

    def unlocked(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Run a model, without the store's lock if this thread holds it.

        If others write meanwhile, the call starts again, and finds the result under `key`.
        """
        return once_per_call(key, compute, self.vault.aside)

    def now(self) -> datetime:
        clock = self.settings.clock
        return datetime.now(UTC) if clock is None else to_time(clock(), "The clock's time").astimezone(UTC)

    def judge(self, ledger: Callable[[str], Ledger] | None = None) -> RecordedJudge:
        def ask(first: str, second: str) -> Entailment:
            return self.unlocked(("judge", first, second), partial(self.settings.judge, first, second))

        return RecordedJudge(self.vault.store.header.secret, ledger or self.vault.ledger, ask)

    @contextmanager
    def locked(self, *, settled: bool = False) -> Iterator[None]:
        """Hold the store for one step of an operation."""
        if not self.handle.release.alive:
            raise StoreError("This Memory is closed.")
        scopes = None if self.principal.reads_beyond_ladder else self.principal.ladder
        with self.vault.held(scopes, settled=settled):
            yield

    def check_writable(self) -> None:
        if self.vault.location.read_only:
            raise StoreError("This Memory was opened with read_only=True. Open the store without it to write.")

    def is_excluded(self, conversation: str) -> bool:
        return bool(conversation) and any(fnmatchcase(conversation, name) for name in self.settings.exclude_sessions)

    @contextmanager
    def reading(self, known_at: datetime | None = None) -> Iterator[Reader]:
        with self.locked(settled=known_at is not None):
            yield self.reader(known_at)

    def detached(self, known_at: datetime | None = None) -> Reader:
        """Return a reader on ledgers of its own, for work on everything, which must not hold the store."""
        with self.reading(known_at) as reader:
            seen = [[(led.scope, led.upto(o.cap(led.scope))) for led in o.ledgers] for o in reader.outlooks]
        with collector_paused():
            ledgers = {scope: Ledger(scope, records) for scopes in seen for scope, records in scopes}
        judge = self.judge(ledgers.__getitem__)
        return Reader([Beliefs([ledgers[scope] for scope, _ in scopes], judge) for scopes in seen], reader.now)

    def scopes(self) -> list[str]:
        """Return the scopes that the principal may read and that hold anything, its ladder first."""
        principal = self.principal
        beyond = filter(principal.may_read, self.vault.store.positions) if principal.reads_beyond_ladder else ()
        ordered = [*principal.ladder, *sorted(beyond, key=lambda scope: (breadth(scope), scope))]
        return [scope for scope in dict.fromkeys(ordered) if self.vault.has(scope)]

    def writable_scopes(self) -> list[str]:
        with self.locked():
            return [scope for scope in self.scopes() if self.principal.may_write(scope)]

    def fold_for(self, scope: str, judge: RecordedJudge) -> Beliefs:
        """Return the fold in which this principal sees a scope."""
        ladder = self.principal.ladder
        return self.vault.beliefs(ladder if scope in ladder else [scope], judge)

    def reader(self, known_at: datetime | None = None) -> Reader:
        judge, ladder = self.judge(), self.principal.ladder
        outlooks = [
            self.fold_for(scope, judge) for scope in (ladder[0], *(s for s in self.scopes() if s not in ladder))
        ]
        if known_at is not None:
            outlooks = [
                Beliefs(o.ledgers, judge, {ledger.scope: ledger.cap_at(known_at) for ledger in o.ledgers})
                for o in outlooks
            ]
        return Reader(outlooks, known_at or self.now())
