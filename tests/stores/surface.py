"""Describe all that programs rely on in a release, for later releases to be held to.

Run `python -m stores.surface` in tests/, with the release on PYTHONPATH, to write surface.json afresh.
"""

import asyncio
import inspect
import json
import re
import sys
import tempfile
from enum import Enum
from pathlib import Path
from typing import get_args

import click
from mcp import Client, StdioServerParameters
from pydantic import BaseModel

import demur
from demur.interfaces.cli import main
from demur.interfaces.langgraph import memory_node

SNAPSHOT = Path(__file__).with_name("surface.json")

_PROTOCOLS = {f"__{name}__" for name in "enter exit aenter aexit getitem contains add call".split()}


def _is_own(thing):
    return getattr(thing, "__module__", "").partition(".")[0] == "demur"


def _is_method(member):
    return inspect.isfunction(member) or inspect.ismethod(member)


def _default(value):
    shown = repr(value.value if isinstance(value, Enum) else value)
    return re.sub(r" at 0x[0-9a-f]+", "", shown)  # a function's address differs in every process


def _parameters(function):
    found = {}
    for position, (name, parameter) in enumerate(inspect.signature(function).parameters.items()):
        found[name] = {"kind": parameter.kind.name.lower()}
        if parameter.kind <= parameter.POSITIONAL_OR_KEYWORD:
            found[name]["position"] = position
        if parameter.default is not parameter.empty:
            found[name]["default"] = _default(parameter.default)
        elif parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            found[name]["required"] = True
    return {"parameters": found, "async": inspect.iscoroutinefunction(function)}


def _members(kind):
    names = {name for base in kind.__mro__ if _is_own(base) for name in vars(base)}
    public = (name for name in names if name in _PROTOCOLS or not name.startswith(("_", "model_")))
    return {name: getattr(kind, name, None) for name in sorted(public)}


def _class(kind):
    if issubclass(kind, Enum):
        return {"values": {member.name: member.value for member in kind}}
    members = _members(kind).items()
    found = {"members": {name: _parameters(member) if _is_method(member) else {} for name, member in members}}
    if issubclass(kind, BaseException):
        return found | {"bases": {base.__name__: {} for base in kind.__mro__[1:-1]}}
    if issubclass(kind, BaseModel):
        return found | {"fields": {name: {} for name in kind.model_fields}}
    return found | ({} if getattr(kind, "_is_protocol", False) else _parameters(kind))


def _reach(hint, found):
    """Gather the classes that a caller can be handed, wherever they are defined."""
    for part in (getattr(hint, "__origin__", None), *get_args(hint)):
        if part is not None:
            _reach(part, found)
    if inspect.isclass(hint) and _is_own(hint) and hint.__name__ not in found:
        found[hint.__name__] = hint
        for field in hint.model_fields.values() if issubclass(hint, BaseModel) else ():
            _reach(field.annotation, found)
        for member in filter(_is_method, _members(hint).values()):
            returned = getattr(member, "__annotations__", {}).get("return")
            _reach(None if isinstance(returned, str) else returned, found)


def _command(command):
    found = {}
    arguments = [parameter for parameter in command.params if isinstance(parameter, click.Argument)]
    for parameter in command.params:
        about = parameter.to_info_dict()
        said = {key: about[key] for key in ("required", "nargs", "multiple", "envvar", "is_flag") if about.get(key)}
        said["type"] = about["type"]["param_type"]
        said["choices"] = {choice: {} for choice in about["type"].get("choices", ())}
        if isinstance(about["default"], str | int | float):
            said["default"] = about["default"]
        flags = [*parameter.opts, *parameter.secondary_opts]
        found |= dict.fromkeys([f"argument {arguments.index(parameter)}"] if parameter in arguments else flags, said)
    return {"parameters": found}


def _schema(schema):
    """Leave out the prose, which may be reworded, and note on each property whether it is required."""
    found = {key: value for key, value in schema.items() if key not in ("title", "description", "required")}
    if "properties" in found:
        found["parameters"] = {
            name: _schema(part) | ({"required": True} if name in schema.get("required", ()) else {})
            for name, part in found.pop("properties").items()
        }
    return found


async def _served(folder):
    """Ask `demur mcp` for its tools, as a client does."""
    arguments = ["-c", "from demur.interfaces.cli import main; main()", "mcp", "--store", folder, "--user", "ada"]
    release = Path(demur.__file__).parents[1]
    async with Client(StdioServerParameters(command=sys.executable, args=arguments, cwd=release)) as client:
        return {
            tool.name: {
                "input": _schema(tool.input_schema),
                "output": _schema(tool.output_schema or {}),
                "hints": tool.annotations.model_dump(exclude_none=True) if tool.annotations else {},
            }
            for tool in (await client.list_tools()).tools
        }


def library():
    names = {name: getattr(demur, name) for name in demur.__all__}
    functions = {name: thing for name, thing in names.items() if inspect.isfunction(thing)}
    classes = {}
    for thing in names.values():
        _reach(thing, classes)
    return {
        "names": {name: {} for name in names},
        "functions": {name: _parameters(f) for name, f in (functions | {"memory_node": memory_node}).items()},
        "classes": {name: _class(kind) for name, kind in classes.items()},
    }


def commands():
    return {"demur": _command(main)} | {f"demur {name}": _command(found) for name, found in main.commands.items()}


def tools():
    with demur.Memory(user="ada") as memory:
        return {tool.schema["name"]: _schema(tool.schema["parameters"]) for tool in memory.tools()}


def mcp_tools():
    with tempfile.TemporaryDirectory() as folder:
        return asyncio.run(_served(folder))


PARTS = {part.__name__: part for part in (library, commands, tools, mcp_tools)}

if __name__ == "__main__":
    described = {name: part() for name, part in PARTS.items()}
    SNAPSHOT.write_text(json.dumps(described, indent=1, sort_keys=True) + "\n", encoding="utf-8")
