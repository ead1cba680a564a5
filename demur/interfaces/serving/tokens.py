"""Who is calling: the file that maps bearer tokens to principals, and what a call may add to its token."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path
from typing import Any

from demur import DemurError, InvalidInputError, Memory, PermissionDeniedError

MIN_TOKEN_CHARS = 16

Principal = Mapping[str, Any]
_FIELDS = ("user", "agent", "session", "workspace", "role", "kind")


class Kind(StrEnum):
    PERSON = "person"
    AGENT = "agent"  # decides nothing, and all that it writes is an agent's word
    BACKEND = "backend"  # names the user for each call, and vouches for origins and speakers


@dataclass(frozen=True)
class Caller:
    principal: Principal  # the keywords of `Memory.view`
    kind: Kind | None = None  # None on a server without tokens

    def naming(self, **named: str | bool | None) -> "Caller":
        """Return the caller of one call. Anyone may name a session, which lies within what they hold already."""
        added = {field: value for field, value in named.items() if value not in (None, self.principal.get(field))}
        for field in added:
            if self.principal.get(field) is not None:
                raise PermissionDeniedError(f"This caller's {field} is {self.principal[field]!r}, and cannot change.")
            if field != "session" and self.kind is not Kind.BACKEND:
                raise PermissionDeniedError(f"Only a backend's token may give {field}=.")
        principal = {**self.principal, **added}
        if principal.get("user") is None and principal.get("agent") is None:
            raise InvalidInputError("This is a backend's token. Say whom the call is for, with ?user=NAME.")
        return replace(self, principal=principal)


def digest(token: bytes) -> str:
    """Tokens are looked up by this, so that the time a look-up takes says nothing about them."""
    return hashlib.sha256(token).hexdigest()


def read_tokens(file: Path) -> dict[str, Caller]:
    """Return the callers, by the digests of their tokens."""
    try:
        tokens = json.loads(file.expanduser().read_bytes())
    except (OSError, ValueError) as error:
        raise InvalidInputError(f"{file} cannot be read as JSON: {error}") from None
    if not isinstance(tokens, dict) or not tokens:
        raise InvalidInputError(f'{file} must map tokens to principals, such as {{"TOKEN": {{"user": "ada"}}}}.')
    callers = {}
    with Memory(user="check") as trial:
        for number, (token, fields) in enumerate(tokens.items(), 1):
            if len(token) < MIN_TOKEN_CHARS:
                raise InvalidInputError(f"Token {number} in {file} has fewer than {MIN_TOKEN_CHARS} characters.")
            if not isinstance(fields, dict) or fields.keys() - set(_FIELDS):
                raise InvalidInputError(f"Token {number} in {file} must have an object of: {', '.join(_FIELDS)}.")
            try:
                callers[digest(token.encode())] = _caller(fields, trial)
            except DemurError as error:
                raise InvalidInputError(f"Token {number} in {file}: {error}") from None
    return callers


def _caller(fields: dict[str, Any], trial: Memory) -> Caller:
    has_user = fields.get("user") is not None
    kind = fields.pop("kind", Kind.PERSON if has_user else Kind.AGENT)
    if kind not in list(Kind):
        raise InvalidInputError(f"Unknown kind {kind!r}. Use one of: {', '.join(Kind)}.")
    if kind == Kind.PERSON and not has_user:
        raise InvalidInputError("A person's token needs a user.")
    if kind == Kind.BACKEND and has_user:
        raise InvalidInputError("A backend's token names the user for each call, so it has none of its own.")
    trial.view(**fields | {"user": "anyone"} if kind == Kind.BACKEND else fields)
    return Caller(fields, Kind(kind))
