"""The Cypher copies that are kept for reuse."""

from collections.abc import Hashable
from datetime import datetime
from typing import NamedTuple
from weakref import WeakSet

from demur.core.validity import Window
from demur.graph.cypher.copy import Copy

MAX_COPIES = 3  # each is a process


class Kept(NamedTuple):
    copy: Copy
    state: Hashable  # where the scopes stood
    fresh: Window  # until a validity bound passes


class Copies:
    def __init__(self) -> None:
        self._kept: dict[Hashable, Kept] = {}
        self._alive: WeakSet[Copy] = WeakSet()  # also those that a running query still holds

    def find(self, key: Hashable, state: Hashable, now: datetime) -> Copy | None:
        kept = self._kept.pop(key, None)
        if (
            kept is None
            or kept.state != state
            or not kept.fresh.overlaps(Window.instant(now))
            or not kept.copy.is_alive
        ):
            return None
        self._kept[key] = kept
        return kept.copy

    def keep(self, key: Hashable, kept: Kept) -> None:
        if kept.copy.is_alive:
            self._kept = dict([*self._kept.items(), (key, kept)][-MAX_COPIES:])

    def begin(self) -> Copy:
        """Return an empty copy, which forgetting destroys even while it is being filled."""
        self._alive.add(copy := Copy())
        return copy

    def destroy(self) -> None:
        for copy in list(self._alive):
            copy.withdraw()
        self._kept.clear()
