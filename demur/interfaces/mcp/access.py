"""The memory of whoever is calling: the principal that the server was started for, or that of the request."""

import shlex
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass

from mcp.server.mcpserver.exceptions import ToolError

from demur import DemurError, Memory
from demur.interfaces.serving.guard import current_caller
from demur.interfaces.serving.tokens import Caller


@dataclass
class Access:
    reading: Callable[[], AbstractContextManager[Memory]]
    writing: Callable[[], AbstractContextManager[Memory]]
    only_caller: Caller | None = None  # over stdio
    store_options: Sequence[str] | None = None  # how a command names the store; None where people use the page

    def caller(self) -> Caller:
        return self.only_caller or current_caller.get()

    @contextmanager
    def memory(self, *, writes: bool) -> Iterator[Memory]:
        try:
            with self.writing() if writes else self.reading() as memory:
                yield memory.view(**self.caller().principal)
        except DemurError as error:
            raise ToolError(str(error)) from error

    def referral(self, *words: str) -> dict[str, str]:
        """Say how the person can do for themselves what the command of these words does."""
        if self.store_options is None:
            return {"reason": "Only the user can decide this. Ask them to open this server's page in a browser."}
        principal = self.caller().principal.items()
        named = (f"--{field}={value}" for field, value in principal if isinstance(value, str))
        command = shlex.join(["demur", *words, *self.store_options, *named])
        return {"reason": "Only the user can decide this. Ask them to run the command.", "command": command}
