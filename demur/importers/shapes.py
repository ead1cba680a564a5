"""The envelopes in which SDKs and frameworks hold a message, opened to one set of fields."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from demur.core.errors import InvalidInputError
from demur.core.limits import MAX_NESTING
from demur.core.statements import Voice

ROLES = {
    **dict.fromkeys(("user", "human"), Voice.USER),
    **dict.fromkeys(("assistant", "ai", "model"), Voice.ASSISTANT),
    **dict.fromkeys(("tool", "function"), Voice.TOOL),
    **dict.fromkeys(("system", "developer"), None),
}
_LANGCHAIN_TYPES = ("human", "ai", "tool", "function", "system")


def plain(value: object) -> object:
    """Return an SDK's object as the mapping that it stands for, and anything else as it is."""
    return dump() if callable(dump := getattr(value, "model_dump", None)) else value


def fields_of(value: object) -> Mapping[str, Any]:
    return found if isinstance(found := plain(value), Mapping) else {}


def list_of(value: object) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else []


def check_depth(depth: int) -> None:
    if depth > MAX_NESTING:
        raise InvalidInputError(f"The content is nested more than {MAX_NESTING} levels deep.")


def is_pair(item: object) -> bool:
    """Tell whether this is a message as LangChain abbreviates it: ("user", "Hello")."""
    return isinstance(item, list | tuple) and len(item) == 2 and isinstance(item[0], str) and item[0] in ROLES


def items_of(content: object, depth: int = 0) -> Iterator[object]:
    """Yield each message of a history, in which the output of a response may stand as one item."""
    check_depth(depth)
    content = plain(content)
    if isinstance(content, Mapping) and content.get("object") == "response":
        content = list_of(content.get("output"))
    if isinstance(content, list | tuple) and not (is_pair(content) and (depth or isinstance(content, tuple))):
        for item in content:
            yield from items_of(item, depth + 1)
    else:
        yield content


def as_fields(item: object) -> Mapping[str, Any]:
    """Return a message's fields under the names that OpenAI's chat API gives them."""
    if isinstance(item, str):
        return {"role": "user", "content": item}
    if is_pair(item):
        return dict(zip(("role", "content"), list_of(item), strict=True))
    if not isinstance(item, Mapping):
        raise InvalidInputError(
            f"A message must be text or a mapping with role and content, not {type(item).__name__}."
        )
    fields = _unwrapped(item)
    if "parts" in fields and not fields.get("content"):  # Gemini, whose default role is the user
        default = {"role": "user"} if fields.keys() <= {"role", "parts"} else {}
        return {**fields, **({} if fields.get("role") else default), "content": fields["parts"]}
    kind = str(fields.get("type")).removesuffix("MessageChunk").lower()
    if fields.get("role") is None and kind in _LANGCHAIN_TYPES:
        # LangChain makes up an id for each new object, so a history that is built again has new ones.
        made_up = re.fullmatch(r"lc_[0-9a-f-]{36}", str(fields.get("id")))
        return {**fields, "role": kind, "id": None if made_up else fields.get("id")}
    return fields


def _unwrapped(item: Mapping[str, Any]) -> Mapping[str, Any]:
    """Return the message inside a model's response, a log's line, or one of LangChain's stored forms."""
    if "lc" in item and isinstance(item.get("kwargs"), Mapping):
        return fields_of(item["kwargs"])
    if choices := list_of(item.get("choices")):
        whole = {key: item.get(key) for key in ("id", "created", "citations")}
        return {**whole, **fields_of(fields_of(choices[0]).get("message"))}
    if candidates := list_of(item.get("candidates")):
        item = fields_of(candidates[0])
    if "message" in (output := fields_of(item.get("output"))) and "type" not in item:  # Bedrock
        item = output
    for key in ("message", "data", "content"):
        inner = fields_of(item.get(key))
        if ("parts" in inner and "role" in inner) or ("content" in inner and key != "content"):
            return {**{name: value for name, value in item.items() if name != key}, **inner}
    return item
