"""The application: the API, the page and MCP, on one open store."""

import os
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Receive, Scope, Send

from demur import InvalidInputError, Memory
from demur.interfaces.http import api, site
from demur.interfaces.mcp.access import Access
from demur.interfaces.mcp.server import over_http
from demur.interfaces.serving.guard import MAX_BODY_BYTES, Guard, refusal
from demur.interfaces.serving.listening import listen
from demur.interfaces.serving.tokens import Caller, read_tokens

_PLAN_VARIABLE = "DEMUR_SERVER_PLAN"
_DESCRIPTION = f"""Each route is a method of `demur.Memory`: its arguments as a JSON object, and its result as JSON. \
Times are ISO 8601 text. A body may have {MAX_BODY_BYTES:,} bytes."""


class Plan(BaseModel):
    """All that a worker needs in order to start."""

    store: str
    settings: dict[str, Any]
    principal: dict[str, Any]
    tokens: Path | None
    shared_key: str | None = None

    def callers(self) -> dict[str, Caller] | Caller:
        return Caller(self.principal) if self.tokens is None else read_tokens(self.tokens)

    def open(self) -> Memory:
        return Memory(self.store, **self.settings, **self.principal)


def run(plan: Plan, host: str, port: int, workers: int) -> None:
    if workers == 1:
        return listen(start(plan), host, port)
    # What would stop every worker is reported here, once.
    plan.callers()
    plan.open().close()
    os.environ[_PLAN_VARIABLE] = plan.model_copy(update={"shared_key": secrets.token_hex(32)}).model_dump_json()
    return listen(f"{__name__}:worker", host, port, workers)


def worker() -> FastAPI:
    return start(Plan.model_validate_json(os.environ.pop(_PLAN_VARIABLE)))


def start(plan: Plan) -> FastAPI:
    callers, memory = plan.callers(), plan.open()
    _load_models(memory, local=plan.settings.get("extractor") is None)
    return build(memory, callers, plan.shared_key)


def _load_models(memory: Memory, *, local: bool) -> None:
    """Use each model once, so that no request waits for one. A language model is not called, as that costs money."""
    memory.recall("Is it ready?")
    with Memory(user="check") as trial:
        for place in ("Porto", "Braga"):
            trial.remember("check", "born_in", place)
            if local:
                trial.add(f"My sister has a flat in {place}.")


def build(memory: Memory, callers: dict[str, Caller] | Caller, shared_key: str | None = None) -> FastAPI:
    """Return the application. It closes `memory` when it shuts down."""
    held = nullcontext(memory)
    mcp = over_http(Access(lambda: held, lambda: held), shared_key)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with memory:
            async with mcp.router.lifespan_context(mcp):
                yield

    app = FastAPI(
        title="demur",
        version=version("demur"),
        description=_DESCRIPTION,
        lifespan=lifespan,
        docs_url=None,  # these pages fetch their scripts from elsewhere
        redoc_url=None,
        redirect_slashes=False,
        telemetry={"tracing": False, "metrics": False, "logs": False},
        exception_handlers={HTTPException: _no_such_route, RequestValidationError: _bad_arguments},
    )

    @app.get("/healthz", operation_id="healthz")
    def health() -> dict[str, str]:
        """Answers once the models are loaded, and with 503 while the store cannot be used."""
        memory.refresh()
        return {"status": "ok"}

    files, guarded = site.files(), [*api.routes(memory).routes, *site.routes(memory).routes, *mcp.routes]
    app.router.routes += [*files, *guarded]
    public = ["/healthz", "/openapi.json", *(route.path for route in files)]
    app.add_middleware(_AlwaysJson)
    app.add_middleware(Guard, callers, {getattr(route, "path", "") for route in app.routes}, public)
    app.openapi()["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    return app


class _AlwaysJson:
    """A call's body is JSON whatever its header says, since `curl -d` calls it a form."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("path", "").startswith(("/v1/", "/page/")):
            MutableHeaders(scope=scope)["content-type"] = "application/json"
        await self._app(scope, receive, send)


async def _no_such_route(request: Request, error: HTTPException) -> Response:
    if error.status_code in (404, 405):
        error.detail = f"There is no route {request.method} {request.scope['path']}. /openapi.json lists them."
    return refusal(error)


async def _bad_arguments(_: Request, error: RequestValidationError) -> Response:
    faults: dict[str, list[str]] = {}
    for fault in error.errors():
        if fault["type"] == "json_invalid":
            cause = f"{fault['ctx']['error']}, at character {fault['loc'][1]}"
            return refusal(InvalidInputError(f"The body is not JSON: {cause}."))
        if len(fault["loc"]) == 1:
            return refusal(InvalidInputError("The body must be a JSON object of the call's arguments."))
        said = "This call has no such argument" if fault["type"] == "extra_forbidden" else fault["msg"]
        faults.setdefault(str(fault["loc"][1]), []).append(said)
    causes = (f"{name}: {', or '.join(dict.fromkeys(said))}." for name, said in faults.items())
    return refusal(InvalidInputError(" ".join(causes).replace(", or Input should be", ", or")))
