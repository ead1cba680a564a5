"""The lock on an open store, which a thread lays aside while it waits for something slow."""

import threading
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field


@dataclass(eq=False)
class Hold:
    """One thread's use of the store."""

    used: set[str]  # the scopes that it works from
    written: set[str] = field(default_factory=set)  # those whose ledgers may have records that are not yet committed
    has_committed: bool = False  # so its call must not be run again


class Latch:
    """While a hold is aside, other threads may do anything but use the scopes that it is writing."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self._freed = threading.Condition(self.lock)
        self._holds: dict[int, Hold] = {}
        self._aside: set[Hold] = set()

    @property
    def hold(self) -> Hold | None:
        """This thread's."""
        return self._holds.get(threading.get_ident())

    def in_use(self) -> set[str]:
        return {scope for hold in (*self._holds.values(), *self._aside) for scope in hold.used}

    def is_reserved(self, scopes: Collection[str] | None) -> bool:
        """Tell whether a hold that is aside is writing any of these scopes, or any at all."""
        return any(scopes is None or scope in scopes for hold in self._aside for scope in hold.written)

    @contextmanager
    def taken(self, scopes: Sequence[str] | None) -> Iterator[Hold]:
        with self.lock:
            self._freed.wait_for(lambda: not self.is_reserved(scopes))
            try:
                hold = self._holds[threading.get_ident()] = Hold(set(scopes or ()))
                yield hold
            finally:
                self._holds.pop(threading.get_ident(), None)

    @contextmanager
    def aside(self) -> Iterator[None]:
        self._aside.add(hold := self._holds.pop(threading.get_ident()))
        try:
            self.lock.release()
            yield
        finally:
            try:
                self.lock.acquire()
                self._freed.wait_for(lambda: not self.is_reserved(hold.used - hold.written))
            finally:
                self._holds[threading.get_ident()] = hold
                self._aside.remove(hold)
                self._freed.notify_all()
