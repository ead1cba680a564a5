"""The thread that extracts from turns which were stored with wait=False."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait

from demur.core.results import Receipt
from demur.core.scopes import Principal


class Background:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._executor: ThreadPoolExecutor | None = None
        self._jobs: dict[Principal, list[Future[Receipt]]] = {}

    def submit(self, owner: Principal, job: Callable[[], Receipt]) -> None:
        with self._lock:
            # One thread, so that a turn is read after the turns that it may refer to.
            self._executor = self._executor or ThreadPoolExecutor(1, thread_name_prefix="demur")
            self._jobs.setdefault(owner, []).append(self._executor.submit(job))

    def collect(self, owner: Principal) -> Receipt:
        """Wait for every job, and return what those of `owner` did."""
        with self._lock:
            others = [job for jobs in self._jobs.values() for job in jobs]
            own = self._jobs.pop(owner, [])
        wait(others)
        return Receipt.combined([job.result() for job in own])

    def close(self) -> None:
        with self._lock:
            executor, self._executor = self._executor, None
        if executor is not None:
            executor.shutdown()
