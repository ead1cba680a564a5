"""A Kùzu connection, used in the ways that are safe on version 0.11.3. The caller serialises access."""

import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from enum import Enum
from pathlib import Path
from typing import Any

import kuzu

from demur.core.errors import StoreError

# Kùzu reserves this much address space, and each checkpoint uses up 9 MB of it until the next opening.
# The smaller sizes are for processes whose address space is limited.
_ADDRESS_SPACE = (2**38, 2**33, 2**30)
_BUFFER_POOL = 2**29


def _parameter(value: Any) -> Any:
    if isinstance(value, datetime):
        return value.astimezone(UTC).replace(tzinfo=None)  # Kùzu would drop the offset silently
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, list):
        return [{name: _parameter(item) for name, item in row.items()} for row in value]
    return value


class Database:
    def __init__(self, file: Path | None) -> None:
        self._prepared: dict[str, kuzu.PreparedStatement] = {}
        self._fault: str | None = None
        for size in _ADDRESS_SPACE:
            try:
                pool = _BUFFER_POOL if file else min(size, 2**33)
                self._database = kuzu.Database(file, buffer_pool_size=pool, max_db_size=size)
                break
            except RuntimeError as error:
                if "mmap" not in str(error).lower() or size == _ADDRESS_SPACE[-1]:
                    raise StoreError(f"Kùzu cannot open {file or 'a store in memory'}: {error}") from error
        self._connection = kuzu.Connection(self._database, num_threads=1)

    def check(self) -> None:
        if self._fault is not None:
            raise StoreError(self._fault)

    def run(self, statement: str, parameters: Mapping[str, Any] | None = None) -> list[list[Any]]:
        return list(self.stream(statement, parameters))

    def stream(self, statement: str, parameters: Mapping[str, Any] | None = None) -> Iterator[list[Any]]:
        self.check()
        try:
            if parameters:
                values = {name: _parameter(value) for name, value in parameters.items()}
                result: Any = self._connection.execute(self._prepare(statement), values)
            else:
                result = self._connection.execute(statement)
            try:
                while result.has_next():
                    yield result.get_next()
            finally:
                result.close()
        except RuntimeError as error:
            if "IO exception" in str(error):
                # Writing on after an I/O error can lose commits that were already acknowledged.
                self._fault = f"The store stopped after an I/O error ({error}). Free some space, then open it again."
                raise StoreError(self._fault) from error
            raise StoreError(f"The store could not carry out a statement: {error}") from error

    def _prepare(self, statement: str) -> kuzu.PreparedStatement:
        # Executing a string with parameters leaks memory; the deprecated `prepare` does not.
        if statement not in self._prepared:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", DeprecationWarning)
                self._prepared[statement] = self._connection.prepare(statement)
        return self._prepared[statement]

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self.run("BEGIN TRANSACTION")
        try:
            yield
            self.run("COMMIT")
        except BaseException:
            with suppress(StoreError):  # a failed statement has usually ended the transaction already
                self.run("ROLLBACK")
            raise

    def close(self) -> None:
        self._fault = "The store is closed."
        self._prepared.clear()
        self._connection.close()
        self._database.close()
