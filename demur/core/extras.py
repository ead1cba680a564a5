"""Importing what only an extra installs."""

from importlib import import_module
from typing import Any

from demur.core.errors import MissingExtraError


def require(module: str, extra: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f"This needs {module}, which cannot be imported ({error}). In demur's clone, run "
            f"pip install '.[{extra}]', or with its git URL, pip install 'demur[{extra}] @ git+URL'"
        ) from error
