"""A connection to Kùzu or to its fork Ladybug, used in the ways that are safe. The caller serialises access."""

import ctypes
import errno
import os
import shutil
import sys
import tempfile
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from enum import Enum, StrEnum
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn
from weakref import WeakSet

from demur.core.errors import StoreError
from demur.core.extras import require
from demur.graph.signals import uninterrupted

# Kùzu reserves this much address space, and each checkpoint uses up 9 MB of it until the next opening.
# The smaller sizes are for processes whose address space is limited.
_ADDRESS_SPACE = (2**38, 2**33, 2**30)
# Only a ceiling. A checkpoint holds whole columns in the pool, and one that does not fit can never finish.
_BUFFER_POOL = 2**34
_ROOM_PER_LOAD = 2**24  # even one row brings a table's index, and the checkpoint a copy of each page that it changes


class Engine(StrEnum):
    KUZU = "kuzu"
    LADYBUG = "ladybug"


def default_engine() -> Engine:
    """Kùzu, unless the process has already loaded the other."""
    return Engine.LADYBUG if Engine.LADYBUG in sys.modules else Engine.KUZU


def _library(engine: Engine) -> Any:
    if other := next((name for name in Engine if name is not engine and name in sys.modules), None):
        raise StoreError(f"This process has loaded {other}, and {engine} cannot run beside it. Use another process.")
    return import_module("kuzu") if engine is Engine.KUZU else require("ladybug", "ladybug")


def _parameter(value: Any) -> Any:
    if isinstance(value, datetime):
        # Kùzu would drop the offset silently.
        return value.astimezone(UTC).replace(tzinfo=None) if value.tzinfo else value
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, list):
        return list(map(_parameter, value))
    if isinstance(value, dict):
        return {name: _parameter(item) for name, item in value.items()}
    return value


def _aware(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_aware, value))
    if isinstance(value, dict):
        return {name: _aware(item) for name, item in value.items()}
    return value.replace(tzinfo=UTC) if isinstance(value, datetime) and not value.tzinfo else value


def _check_room(file: Path, needed: int) -> None:
    """A load ends in a checkpoint. If that fails, the engine rolls back a transaction it has freed, and may crash."""
    if shutil.disk_usage(file.parent).free < needed:
        raise OSError(errno.ENOSPC, f"It needs at least {needed >> 20} MB more of free space")
    try:
        with tempfile.TemporaryFile(dir=file.parent, prefix=file.name) as probe:
            probe.truncate(file.stat().st_size + needed)
    except OSError as error:
        raise OSError(error.errno, f"There is no space for its file to grow: {error.strerror}") from error


class Database:
    def __init__(self, engine: Engine, file: Path | None, *, read_only: bool = False, threads: int = 1) -> None:
        library, self.engine = _library(engine), engine
        self._file, self._process = file, os.getpid()
        self._prepared: dict[str, Any] = {}
        self.overwritten = 0  # values; the engine holds about 40 kB for each until it is closed
        self._results: WeakSet[Any] = WeakSet()
        self._fault: str | None = None
        for size in _ADDRESS_SPACE:
            try:
                pool = min(size, _BUFFER_POOL)
                self._database = library.Database(
                    file, buffer_pool_size=pool, max_db_size=size, read_only=read_only, auto_checkpoint=False
                )
                break
            except RuntimeError as error:
                if "mmap" not in str(error).lower() or size == _ADDRESS_SPACE[-1]:
                    raise StoreError(f"The engine cannot open {file or 'a store in memory'}: {error}") from error
        self._connection = library.Connection(self._database, num_threads=threads)

    @property
    def is_inherited(self) -> bool:
        return os.getpid() != self._process

    def check(self) -> None:
        if self.is_inherited:
            raise StoreError("This store was opened before the process forked. Open it in the process that uses it.")
        if self._fault is not None:
            raise StoreError(self._fault)

    def run(self, statement: str, parameters: Mapping[str, Any] | None = None) -> list[list[Any]]:
        return list(self.stream(statement, parameters))

    def stream(self, statement: str, parameters: Mapping[str, Any] | None = None) -> Iterator[list[Any]]:
        with self._guarded():
            if parameters:
                result = self._connection.execute(self._prepare(statement), _parameter(dict(parameters)))
            else:
                result = self._connection.execute(statement)
            self._results.add(result)
            try:
                while result.has_next():
                    yield result.get_next()
            finally:
                result.close()

    def query(self, statement: str, parameters: Mapping[str, Any]) -> tuple[list[str], list[list[Any]]]:
        """Run a statement that is not demur's own, where it cannot write. Return its columns and rows."""
        self.run("BEGIN TRANSACTION READ ONLY")
        try:
            with self._guarded():
                result = self._connection.execute(statement, _parameter(dict(parameters)))
                return result.get_column_names(), _aware(result.get_all())
        finally:
            with suppress(StoreError):
                self.run("ROLLBACK")

    def copy(self, table: str, data: Any) -> None:
        """Load an Arrow table."""
        if self._file is not None:
            _check_room(self._file, _ROOM_PER_LOAD + 3 * data.nbytes)
        with uninterrupted(), self._guarded(fatal=True):  # the engine calls back into Python to read it
            self._connection.execute(f"COPY {table} FROM $data", {"data": data}).close()

    def checkpoint(self) -> None:
        """Move the log into the file. Nothing else does so before closing."""
        with self._guarded(fatal=True):
            self._connection.execute("CHECKPOINT").close()

    def fail(self, error: Exception) -> NoReturn:
        """Writing on after an I/O error can lose commits that were already acknowledged."""
        self.abandon()
        self._fault = f"The store stopped after a failed write ({error}). Free some space, then open it again."
        raise StoreError(self._fault) from error

    @contextmanager
    def _guarded(self, *, fatal: bool = False) -> Iterator[None]:
        """`fatal` is for what checkpoints: after any failure in that, closing would abort the process."""
        self.check()
        try:
            yield
        except RuntimeError as error:
            if fatal or "IO exception" in str(error):
                self.fail(error)
            raise StoreError(f"The store could not carry out a statement: {error}") from error

    def _prepare(self, statement: str) -> Any:
        # Executing a string with parameters leaks memory; the deprecated `prepare` does not.
        if statement not in self._prepared:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", DeprecationWarning)
                self._prepared[statement] = self._connection.prepare(statement)
        return self._prepared[statement]

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with uninterrupted():  # a transaction left open makes the next one crash the process
            self.run("BEGIN TRANSACTION")
            try:
                yield
                self.run("COMMIT")
            except BaseException:
                with suppress(StoreError):  # a failed statement has usually ended the transaction already
                    self.run("ROLLBACK")
                raise

    def abandon(self) -> None:
        """Stop using the engine without letting it touch its files again, as closing or collecting it would."""
        if self._fault is None:
            self._fault = "The store is closed."
            ctypes.pythonapi.Py_IncRef(ctypes.py_object(self))

    def close(self) -> None:
        if self._fault is not None:
            return
        self._fault = "The store is closed."
        for result in list(self._results):  # one that outlived the engine would crash the process
            result.close()
        self._prepared.clear()
        self._connection.close()
        self._database.close()
