"""Who is calling: the principal that the server was started for, or the one that a bearer token stands for."""

import hmac
import json
import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mcp.server.auth.middleware.auth_context import get_access_token
from mcp.server.auth.provider import AccessToken
from mcp.server.mcpserver.exceptions import ToolError

from demur import DemurError, InvalidInputError, Memory
from demur.interfaces.mcp.lease import Lease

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


@dataclass
class Access:
    lease: Lease
    principal: Principal
    tokens: Mapping[str, Principal] | None
    store_options: list[str]  # how a person names the store on the command line

    async def verify_token(self, token: str) -> AccessToken | None:
        for number, known in enumerate(self.tokens or ()):
            if hmac.compare_digest(known.encode(), token.encode()):
                return AccessToken(token=token, client_id=f"token-{number}", scopes=[])
        return None

    def caller(self) -> Principal:
        if self.tokens is None:
            return self.principal
        if (granted := get_access_token()) is None:
            raise ToolError("The request has no token.")
        return self.tokens[granted.token]

    @contextmanager
    def memory(self, *, writes: bool) -> Iterator[Memory]:
        try:
            with self.lease.writing() if writes else self.lease.reading() as memory:
                yield memory.view(**self.caller())
        except DemurError as error:
            raise ToolError(str(error)) from error

    def command(self, *words: str) -> str:
        """Return the command with which the person can do something themselves."""
        named = (f"--{field}={value}" for field, value in self.caller().items() if value is not None)
        return shlex.join(["demur", *words, *self.store_options, *named])
