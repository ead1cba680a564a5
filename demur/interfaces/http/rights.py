"""What a token allows, beyond its role. Python trusts its caller to say who spoke; a server cannot."""

import re
from contextlib import suppress
from typing import Any

from demur import Memory, NotFoundError, PermissionDeniedError
from demur.interfaces.serving.tokens import Caller, Kind

Json = dict[str, Any]

_ORIGINS = {Kind.PERSON: ("user", "agent", "untrusted"), Kind.AGENT: ("agent", "untrusted")}
# A call that is added to Memory is refused to agents until it is listed here.
_FOR_AGENTS = """recall profile claims conflicts links history why source sources cypher stats tombstones audit
    add remember edit remove correct flush retry_failed consolidate""".split()


def permitted(caller: Caller, memory: Memory, call: str, arguments: Json) -> Json:
    """Return the arguments with which a call is made for the caller, or refuse it."""
    if caller.kind is None or caller.kind is Kind.BACKEND:
        return arguments
    is_agent, origins, origin = caller.kind is Kind.AGENT, _ORIGINS[caller.kind], arguments.get("origin")
    if is_agent and (call not in _FOR_AGENTS or arguments.get("answers") is not None):
        raise PermissionDeniedError("This is an agent's token, and only a person may decide that.")
    if origin in ("user", "system") and origin not in origins:
        raise PermissionDeniedError(f"Only a backend's token may give origin={origin!r}.")
    _check_speakers(caller, arguments)
    if call == "edit" or (is_agent and call in ("add", "remember", "remove")):  # an edit keeps the source's origin
        _check_sources(memory, arguments, origins)
    if is_agent and call in ("add", "remember", "correct"):
        arguments = arguments | {"origin": origin or "agent"}
    # An origin given for one message vouches for it, even if it is a tool's. Given for a list, it raises none.
    if call == "add" and isinstance(arguments["content"], dict) and arguments.get("origin") in ("user", "agent"):
        is_own = arguments["origin"] == "user"
        return arguments | ({"origin": None} if is_own else {"content": [arguments["content"]]})
    return arguments


def _messages(arguments: Json) -> list[list[Json]]:
    """Return each message as all the objects that may hold its fields, since SDKs wrap one in many ways."""
    return [_objects(message, nested=True) for message in _objects(arguments.get("content"), nested=False)]


def _objects(value: Any, *, nested: bool) -> list[Json]:
    found, waiting = [], [value]
    while waiting:
        if isinstance(item := waiting.pop(), list):
            waiting += item
        elif isinstance(item, dict):
            found.append(item)
            waiting += (inner for key, inner in item.items() if nested and not _is_payload(key, inner))
    return found


def _is_payload(key: str, value: Any) -> bool:
    """What a message says, calls or is tagged with gives it neither a speaker nor an id."""
    return key in ("parts", "tool_calls", "function_call", "metadata") or (key == "content" and isinstance(value, list))


def _is_a_tools(message: list[Json]) -> bool:
    """There a name is that of the tool."""
    roles = [str(role) for fields in message if (role := fields.get("role") or fields.get("type"))]
    return bool(roles) and all(re.fullmatch(r"tool|function|constructor|\w+_call(_output)?", role) for role in roles)


def _check_speakers(caller: Caller, arguments: Json) -> None:
    own = [caller.principal.get("agent"), *([caller.principal["user"]] if caller.kind is Kind.PERSON else [])]
    names = (fields.get("name") for message in _messages(arguments) if not _is_a_tools(message) for fields in message)
    for name in (arguments.get("speaker"), *names):
        if name and name not in own:
            raise PermissionDeniedError(f"Only a backend's token may speak as {name!r}. Leave the name out.")


def _check_sources(memory: Memory, arguments: Json, origins: tuple[str, ...]) -> None:
    """To write under a known id is to replace what that source said."""
    ids = (fields.get("id") for message in _messages(arguments) for fields in message)
    for name in (arguments.get("source_id"), arguments.get("id"), *ids):
        if isinstance(name, str | int) and name != "":
            with suppress(NotFoundError):
                if (origin := memory.source(str(name), scope=arguments.get("scope")).origin) not in origins:
                    raise PermissionDeniedError(f"This token may not change {name!r}, whose origin is '{origin}'.")
