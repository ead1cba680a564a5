"""Checking a caller's path."""

import os
from pathlib import Path

from demur.core.errors import InvalidInputError


def as_path(path: object, what: str) -> Path:
    if not isinstance(path, str | os.PathLike) or not os.fspath(path) or "\0" in str(path):
        raise InvalidInputError(f"{what} must be a path, not {path!r}.")
    return Path(path).expanduser().resolve()
