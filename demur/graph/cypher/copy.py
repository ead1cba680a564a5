"""A copy of what one principal may read, and the watch that bounds a query's time and memory from outside."""

import os
import pickle
import subprocess
import sys
import threading
import time
import weakref
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from demur.core.errors import OutdatedError, QueryError, StoreError
from demur.graph.cypher.statement import Statement

if TYPE_CHECKING:
    import psutil

MAX_QUERY_BYTES = 2**30  # beyond what the copy itself takes

_WATCH_SECONDS = 0.02

Answer = tuple[list[str], list[list[Any]]]


def _family(process: "subprocess.Popen[bytes]") -> "list[psutil.Process]":
    """In a virtual environment on Windows, the process is only a launcher, and Python runs as its child."""
    import psutil

    launcher = psutil.Process(process.pid)
    return [launcher, *launcher.children(recursive=True)]


def _resident_bytes(family: "list[psutil.Process]") -> int:
    return sum(member.memory_info().rss for member in family)


def _stop(process: "subprocess.Popen[bytes]", owner: int, family: "list[psutil.Process]") -> None:
    import psutil

    if os.getpid() == owner:
        for child in family[1:]:
            with suppress(psutil.Error):
                child.kill()
        process.kill()
        process.wait()


def _send(process: "subprocess.Popen[bytes]", request: bytes) -> None:
    assert process.stdin is not None
    with suppress(OSError):  # a process that has died is noticed when its answer is awaited
        process.stdin.write(request)
        process.stdin.flush()


class Copy:
    """Nothing of it is ever on disk."""

    def __init__(self) -> None:
        search_path = [str(Path(__file__).parents[3]), *filter(None, sys.path)]
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "demur.graph.cypher.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(search_path)},
            start_new_session=True,  # Ctrl-C is for the parent to handle
        )
        self._family: list[psutil.Process] = []
        self._close = weakref.finalize(self, _stop, self._process, os.getpid(), self._family)
        self._sender = ThreadPoolExecutor(1, thread_name_prefix="demur-copy")
        self._lock = threading.Lock()
        self._resting_bytes: int | None = None
        self._withdrawn = False

    @property
    def is_alive(self) -> bool:
        return self._close.alive

    def load(self, table: str, data: Any) -> None:
        """Hand over an Arrow table, and go on while it loads."""
        self._sender.submit(_send, self._process, pickle.dumps(("load", table, data)))

    def withdraw(self) -> None:
        """Destroy the copy, even under a running query, which is then run again on a new one."""
        self._withdrawn = True
        self._close()

    def run(self, statement: Statement, parameters: Mapping[str, Any], timeout: float) -> Answer:
        import psutil

        if missing := sorted(statement.parameters - parameters.keys()):
            raise QueryError(f"The query needs a value for ${missing[0]}.")
        with self._lock:
            if self._resting_bytes is None:
                self._ask("RETURN 1", {})  # loading does not count against the query
                with suppress(psutil.Error):
                    self._family += _family(self._process)
                    self._resting_bytes = _resident_bytes(self._family)
            done, reasons = threading.Event(), list[str]()
            threading.Thread(target=self._watch, args=(timeout, done, reasons), daemon=True).start()
            try:
                return self._ask(statement.text, {name: parameters[name] for name in statement.parameters})
            except OutdatedError:
                raise
            except StoreError:
                reason = reasons[0] if reasons else "brought down the engine"
                raise QueryError(f"The query was stopped: it {reason}. The store is unharmed.") from None
            finally:
                done.set()

    def _ask(self, text: str, parameters: dict[str, Any]) -> Answer:
        assert self._process.stdout is not None
        if not self.is_alive:
            raise OutdatedError("The copy has been destroyed.")
        self._sender.submit(_send, self._process, pickle.dumps(("query", text, parameters)))
        try:
            answer: Answer | str = pickle.load(self._process.stdout)
        except BaseException as error:
            self._close()
            if not isinstance(error, Exception):
                raise
            raise (OutdatedError if self._withdrawn else StoreError)("The process for Cypher has ended.") from None
        if isinstance(answer, str):
            raise QueryError(answer)
        return answer

    def _watch(self, timeout: float, done: threading.Event, reasons: list[str]) -> None:
        import psutil

        deadline = time.monotonic() + timeout
        with suppress(psutil.Error):
            while not reasons and not done.wait(_WATCH_SECONDS):
                if time.monotonic() > deadline:
                    reasons.append(f"ran for more than {timeout:g} seconds")
                elif _resident_bytes(self._family) > (self._resting_bytes or 0) + MAX_QUERY_BYTES:
                    reasons.append(f"took more than {MAX_QUERY_BYTES >> 20:,} MB of memory")
        if reasons:
            self._close()
