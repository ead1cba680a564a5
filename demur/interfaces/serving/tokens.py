"""The file that maps bearer tokens to principals."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from demur import DemurError, InvalidInputError, Memory

MIN_TOKEN_CHARS = 16

Principal = Mapping[str, Any]
_FIELDS = ("user", "agent", "session", "workspace", "role")


def read_tokens(file: Path) -> dict[str, Principal]:
    try:
        tokens = json.loads(file.read_bytes())
    except (OSError, ValueError) as error:
        raise InvalidInputError(f"{file} cannot be read as JSON: {error}") from None
    if not isinstance(tokens, dict) or not tokens:
        raise InvalidInputError(f'{file} must map tokens to principals, such as {{"TOKEN": {{"user": "ada"}}}}.')
    with Memory(user="check") as trial:
        for number, (token, principal) in enumerate(tokens.items(), 1):
            if len(token) < MIN_TOKEN_CHARS:
                raise InvalidInputError(f"Token {number} in {file} has fewer than {MIN_TOKEN_CHARS} characters.")
            if not isinstance(principal, dict) or principal.keys() - set(_FIELDS):
                raise InvalidInputError(f"Token {number} in {file} must have an object of: {', '.join(_FIELDS)}.")
            try:
                trial.view(**principal)
            except DemurError as error:
                raise InvalidInputError(f"Token {number} in {file}: {error}") from None
    return tokens
