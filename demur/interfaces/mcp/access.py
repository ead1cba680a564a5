"""Who is calling: the principal that the server was started for, or the one that a bearer token stands for."""

import hmac
import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

from mcp.server.auth.middleware.auth_context import get_access_token
from mcp.server.auth.provider import AccessToken
from mcp.server.mcpserver.exceptions import ToolError

from demur import DemurError, Memory
from demur.interfaces.serving.lease import Lease
from demur.interfaces.serving.tokens import Principal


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
