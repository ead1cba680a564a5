"""POST /v1/NAME for each call of Memory."""

import inspect
from typing import Annotated, Any

from fastapi import APIRouter, Body, Response
from pydantic import BaseModel, Field
from pydantic_core import to_json

from demur import Memory
from demur.interfaces.http.rights import permitted
from demur.interfaces.http.schemas import Call, arguments_of, described, result_of
from demur.interfaces.serving.guard import current_caller

# These return Python objects or belong to the process. So does `reembed`, since a model's name may be a path.
_NOT_SERVED = {"view", "close", "refresh", "tools", "show", "review", "to_networkx", "reembed"}

_NAMING = [
    {"name": name, "in": "query", "schema": {"type": kind}, "description": meaning}
    for name, kind, meaning in (
        ("user", "string", "Whom the call is for. Only a backend's token may name another than its own."),
        ("session", "string", "The conversation, unless the token has one."),
        ("group", "boolean", "The session is shared by all who take part. Only with a backend's token."),
    )
]


class Error(BaseModel):
    error: str = Field(description="The cause, in a sentence.")


def served_calls() -> dict[str, Call]:
    calls = inspect.getmembers(Memory, inspect.isfunction)
    return {
        name: call
        for name, call in calls
        if not name.startswith("_") and name not in _NOT_SERVED and "path" not in inspect.signature(call).parameters
    }


def as_response(result: Any) -> Response:
    """Cypher's rows may hold values that JSON lacks, which become text."""
    body = to_json(result, fallback=str, inf_nan_mode="strings", bytes_mode="hex")
    return Response(body, media_type="application/json", headers={"Cache-Control": "no-store"})


def routes(memory: Memory) -> APIRouter:
    router = APIRouter()
    for name, call in served_calls().items():
        router.add_api_route(
            f"/v1/{name}",
            _endpoint(memory, name, arguments_of(call)),
            methods=["POST"],
            operation_id=name,
            summary=name,
            description=described(call)[0],
            response_model=result_of(call),
            responses={"default": {"model": Error, "description": "The call was refused, or it failed."}},
            openapi_extra={"parameters": _NAMING, "security": [{"token": []}]},
        )
    return router


def _endpoint(memory: Memory, name: str, model: type[BaseModel]) -> Call:
    def endpoint(arguments: BaseModel) -> Response:
        given = {field: getattr(arguments, field) for field in arguments.model_fields_set}
        caller = current_caller.get()
        view = memory.view(**caller.principal)
        return as_response(getattr(view, name)(**permitted(caller, view, name, given)))

    needs_none = not any(field.is_required() for field in model.model_fields.values())
    endpoint.__annotations__["arguments"] = Annotated[model, Body(default_factory=model) if needs_none else Body()]
    return endpoint
