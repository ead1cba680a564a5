"""The server: `memory.tools()` for whoever is calling, and the tools that ask the person."""

from collections.abc import Callable
from functools import wraps
from importlib.metadata import version
from typing import Any

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.server.request_state import RequestStateSecurity
from mcp.server.transport_security import TransportSecuritySettings
from mcp.types import ToolAnnotations
from starlette.applications import Starlette

from demur.interfaces.mcp.access import Access
from demur.interfaces.mcp.deciding import Json, add_deciding_tools
from demur.interfaces.serving.guard import MAX_BODY_BYTES

_INSTRUCTIONS = """Long-term memory about the user. Call recall_memory before you answer anything that may depend on \
earlier conversations, and add_memory when you learn a lasting fact. A disputed fact is withheld: ask the user."""
_WRITING_TOOL = "add_memory"


def build(access: Access, shared_key: str | None = None) -> MCPServer[Any]:
    server: MCPServer[Any] = MCPServer(
        "demur",
        instructions=_INSTRUCTIONS,
        version=version("demur"),
        log_level="WARNING",
        request_state_security=RequestStateSecurity(keys=[shared_key]) if shared_key else None,
    )
    with access.reading() as memory:
        for tool in memory.tools():
            hints = ToolAnnotations(read_only_hint=tool.__name__ != _WRITING_TOOL, destructive_hint=False)
            server.add_tool(_for_the_caller(tool, access), annotations=hints)
    add_deciding_tools(server, access)
    return server


def over_http(access: Access, shared_key: str | None = None) -> Starlette:
    """Return the application for /mcp, to stand behind the Guard, which checks tokens, hosts and origins.

    Several workers keep no sessions, and have a `shared_key` with which one takes the answer to another's question.
    """
    return build(access, shared_key).streamable_http_app(
        stateless_http=shared_key is not None,
        max_request_body_size=MAX_BODY_BYTES,
        transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
    )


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
