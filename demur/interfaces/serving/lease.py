"""Holding a store only while it is being written, so that other programs can use it too."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from demur import Memory, StoreError

IDLE_SECONDS = 1.0  # well under the time for which another writer waits


class Lease:
    """Reads go to a snapshot, which never waits for a writer. `open_store` takes `read_only`."""

    def __init__(self, open_store: Callable[[bool], Memory]) -> None:
        self._open = open_store
        self._lock = threading.Lock()
        self._writer: Memory | None = None
        self._writes = 0
        self._timer: threading.Timer | None = None
        try:
            self._reader = open_store(True)
        except StoreError:
            open_store(False).close()  # makes it, or says what is wrong
            self._reader = open_store(True)

    @contextmanager
    def reading(self) -> Iterator[Memory]:
        self._reader.refresh()
        yield self._reader

    @contextmanager
    def writing(self) -> Iterator[Memory]:
        with self._lock:
            if self._timer is not None:
                self._timer.cancel()
            writer = self._writer = self._writer or self._open(False)
            self._writes += 1
        try:
            yield writer
        finally:
            with self._lock:
                self._writes -= 1
                self._timer = threading.Timer(IDLE_SECONDS, self._let_go)
                self._timer.start()

    def _let_go(self) -> None:
        with self._lock:
            if self._writer is not None and not self._writes:
                writer, self._writer = self._writer, None
                writer.close()

    def close(self) -> None:
        self._let_go()
        self._reader.close()
