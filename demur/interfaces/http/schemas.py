"""A call's arguments and its result as JSON types, derived from its signature and its docstring."""

import inspect
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import reduce
from operator import or_
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from pydantic import BaseModel, ConfigDict, Field, create_model

Call = Callable[..., Any]


def _as_json(hint: Any) -> Any:
    """Return the part of a type that JSON can carry, or None if it can carry none. Times come as text."""
    origin, parts = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        carried = [part for part in map(_as_json, parts) if part is not None]
        return reduce(or_, carried) if set(carried) - {NoneType} else None
    if origin in (Mapping, dict):
        return dict[str, Any]
    if origin is tuple:
        return list[Any]
    if origin in (Iterable, Collection, Sequence, list):
        return list[_as_json(parts[0])]  # type: ignore[misc]
    return hint if origin is Literal or hint in (str, int, float, bool, NoneType) else None


def described(call: Call) -> tuple[str, dict[str, str]]:
    """Return what a call does, and what each of its arguments means."""
    summary, _, section = (inspect.getdoc(call) or "").partition("\n\nArgs:\n")
    entries = re.findall(r"^ {4}(\w+): (.*(?:\n {8}.*)*)", section, re.MULTILINE)
    return summary, {name: " ".join(text.split()) for name, text in entries}


def arguments_of(call: Call) -> type[BaseModel]:
    """An argument that only Python can give, such as a callback, is left out. Only what was sent is passed on."""
    hints, (_, meanings) = get_type_hints(call), described(call)
    fields: dict[str, Any] = {}
    for name, parameter in inspect.signature(call).parameters.items():
        if (kind := _as_json(hints.get(name))) is not None:
            field = Field(description=meanings.get(name))
            if parameter.default is ...:
                field = Field(default_factory=lambda: ..., description=meanings.get(name))
            elif parameter.default is not parameter.empty:
                field = Field(parameter.default, description=meanings.get(name))
            fields[name] = (kind, field)
    title = f"{call.__name__.title().replace('_', '')}Arguments"
    return create_model(title, __config__=ConfigDict(extra="forbid", strict=True), **fields)


def result_of(call: Call) -> Any:
    hint = get_type_hints(call)["return"]
    origin = get_origin(hint)
    is_listing = isinstance(origin, type) and issubclass(origin, list)
    return list[get_args(hint)[0]] if is_listing else hint  # type: ignore[misc]
