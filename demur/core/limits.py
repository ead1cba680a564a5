"""Checks on a caller's numbers and paths, and the largest inputs that demur takes.

Anything larger is refused before any work is done.
"""

import os
from pathlib import Path

from demur.core.errors import InvalidInputError

MAX_TURN_CHARS = 1_000_000
MAX_QUERY_CHARS = 20_000
MAX_VALUE_CHARS = 10_000
MAX_NAME_CHARS = 500
MAX_METADATA_BYTES = 4_096
MAX_DOCUMENT_BYTES = 50 << 20
MAX_BATCH_MESSAGES = 20_000
MAX_NESTING = 16

PathLike = str | os.PathLike[str]


def positive(value: object, what: str) -> int:
    if not isinstance(value, int) or isinstance(value, bool) or value < 1:
        raise InvalidInputError(f"{what} must be a whole number of at least 1, not {value!r}.")
    return value


def page(limit: int | None, offset: int) -> slice:
    """Return the part of a listing that a caller asks for."""
    if not isinstance(offset, int) or isinstance(offset, bool) or offset < 0:
        raise InvalidInputError(f"offset must be a whole number of at least 0, not {offset!r}.")
    return slice(offset, None if limit is None else offset + positive(limit, "limit"))


def as_path(path: object, what: str) -> Path:
    if not isinstance(path, str | os.PathLike) or not os.fspath(path) or "\0" in str(path):
        raise InvalidInputError(f"{what} must be a path, not {path!r}.")
    return Path(path).expanduser().resolve()
