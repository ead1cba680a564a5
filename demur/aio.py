"""AsyncMemory: Memory's own methods, each run in a worker thread."""

import asyncio
from collections.abc import Callable, Coroutine
from functools import wraps
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from demur.memory import Memory

P = ParamSpec("P")
T = TypeVar("T")


def _threaded(
    method: Callable[Concatenate[Memory, P], T],
) -> Callable[Concatenate["AsyncMemory", P], Coroutine[Any, Any, T]]:
    @wraps(method)
    async def call(self: "AsyncMemory", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return await asyncio.to_thread(method, self.sync, *args, **kwargs)

    return call


class AsyncMemory:
    """Memory's calls, awaitable, each run in a worker thread. A cancelled call still runs to its end, whole.

    Args:
        memory: The Memory to wrap. It stays usable as `sync`, so Memory's own `sync` is here `sync_documents`.
    """

    def __init__(self, memory: Memory) -> None:
        self.sync = memory

    @classmethod
    async def open(cls, *args: Any, **kwargs: Any) -> Self:
        """Open a store in a worker thread.

        Args:
            *args: Memory's `path`.
            **kwargs: Memory's keywords, such as `user`.
        """
        return cls(await asyncio.to_thread(Memory, *args, **kwargs))

    def view(self, **principal: Any) -> Self:
        """Return an AsyncMemory on the same open store for another principal. It is not awaited.

        Args:
            **principal: The keywords of `Memory.view`, such as `user`.
        """
        return type(self)(self.sync.view(**principal))

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    add = _threaded(Memory.add)
    approve = _threaded(Memory.approve)
    audit = _threaded(Memory.audit)
    prune_audit = _threaded(Memory.prune_audit)
    backup = _threaded(Memory.backup)
    claims = _threaded(Memory.claims)
    close = _threaded(Memory.close)
    compact = _threaded(Memory.compact)
    confirm = _threaded(Memory.confirm)
    conflicts = _threaded(Memory.conflicts)
    consolidate = _threaded(Memory.consolidate)
    reextract = _threaded(Memory.reextract)
    correct = _threaded(Memory.correct)
    cypher = _threaded(Memory.cypher)
    dismiss = _threaded(Memory.dismiss)
    doctor = _threaded(Memory.doctor)
    edit = _threaded(Memory.edit)
    export = _threaded(Memory.export)
    flush = _threaded(Memory.flush)
    forget = _threaded(Memory.forget)
    history = _threaded(Memory.history)
    ingest = _threaded(Memory.ingest)
    lift = _threaded(Memory.lift)
    links = _threaded(Memory.links)
    mark = _threaded(Memory.mark)
    merge_entities = _threaded(Memory.merge_entities)
    profile = _threaded(Memory.profile)
    recall = _threaded(Memory.recall)
    reembed = _threaded(Memory.reembed)
    refresh = _threaded(Memory.refresh)
    remember = _threaded(Memory.remember)
    remove = _threaded(Memory.remove)
    reopen = _threaded(Memory.reopen)
    resolve = _threaded(Memory.resolve)
    resolve_all = _threaded(Memory.resolve_all)
    restore = _threaded(Memory.restore)
    retract = _threaded(Memory.retract)
    retry_failed = _threaded(Memory.retry_failed)
    source = _threaded(Memory.source)
    sources = _threaded(Memory.sources)
    stats = _threaded(Memory.stats)
    sync_documents = _threaded(Memory.sync)
    to_networkx = _threaded(Memory.to_networkx)
    tombstones = _threaded(Memory.tombstones)
    unmerge_entities = _threaded(Memory.unmerge_entities)
    why = _threaded(Memory.why)
