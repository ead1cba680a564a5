"""The server: `memory.tools()` for whoever is calling, and the tools that ask the person."""

from collections.abc import Callable
from functools import wraps
from importlib.metadata import version
from typing import Any

from mcp.server.auth.settings import AuthSettings
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import AnyHttpUrl

from demur.interfaces.mcp.access import Access
from demur.interfaces.mcp.deciding import Json, add_deciding_tools

_INSTRUCTIONS = """Long-term memory about the user. Call recall_memory before you answer anything that may depend on \
earlier conversations, and add_memory when you learn a lasting fact. A disputed fact is withheld: ask the user."""
_WRITING_TOOL = "add_memory"


def build(access: Access) -> MCPServer[Any]:
    guarded = access.tokens is not None
    server: MCPServer[Any] = MCPServer(
        "demur",
        instructions=_INSTRUCTIONS,
        version=version("demur"),
        log_level="WARNING",
        token_verifier=access if guarded else None,
        # Tokens come from a file, so no issuer is ever asked; the SDK wants one named.
        auth=AuthSettings(issuer_url=AnyHttpUrl("http://localhost"), resource_server_url=None) if guarded else None,
    )
    with access.lease.reading() as memory:
        for tool in memory.tools():
            hints = ToolAnnotations(read_only_hint=tool.__name__ != _WRITING_TOOL, destructive_hint=False)
            server.add_tool(_for_the_caller(tool, access), annotations=hints)
    add_deciding_tools(server, access)
    return server


def _for_the_caller(pattern: Callable[..., Json], access: Access) -> Callable[..., Json]:
    @wraps(pattern)
    def call(**arguments: Any) -> Json:
        with access.memory(writes=pattern.__name__ == _WRITING_TOOL) as memory:
            [tool] = (tool for tool in memory.tools() if tool.__name__ == pattern.__name__)
            result: Json = tool(**arguments)
        if "error" in result:
            raise ToolError(result["error"])
        return result

    return call
