"""The exception tree."""

from enum import StrEnum
from typing import TypeVar

E = TypeVar("E", bound=StrEnum)


class DemurError(Exception):
    """The base of every error that demur raises."""


class InvalidInputError(DemurError, ValueError):
    """An argument or a file cannot be used. Nothing was changed."""


class QueryError(InvalidInputError):
    """A Cypher query was refused, is faulty, or was stopped for taking too much."""


class NotFoundError(DemurError, LookupError):
    """An id is unknown, or names something that the principal may not read."""


class PermissionDeniedError(DemurError):
    """The principal's role does not allow the call in that scope."""

    def __init__(self, message: str, scope: str | None = None) -> None:
        super().__init__(message)
        self.scope = scope


class StoreError(DemurError):
    """The store cannot be opened, read or written."""


class OutdatedError(StoreError):
    """Another process changed what a call was working from. The engine answers it by running the call again."""


class MissingExtraError(DemurError, ImportError):
    """An optional dependency is not installed."""


class ModelError(DemurError):
    """A model cannot be fetched, loaded or run."""


def choice(kind: type[E], value: object, what: str) -> E:
    """Return the member of `kind` that `value` names, or raise an error that lists the choices."""
    try:
        return kind(value)  # type: ignore[arg-type]
    except ValueError:
        raise InvalidInputError(f"Unknown {what} {value!r}. Use one of: {', '.join(kind)}.") from None
