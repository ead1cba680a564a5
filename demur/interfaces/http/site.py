"""The page's files, and the routes that only the page uses. It decides, corrects and forgets through /v1."""

from collections.abc import Awaitable, Callable
from importlib.resources import files as package_files
from pathlib import PurePath
from typing import Annotated, Any

from fastapi import APIRouter, Body, Request, Response
from starlette.routing import Route

from demur import Memory
from demur.interfaces.http import facts, inbox
from demur.interfaces.http.api import as_response
from demur.interfaces.serving.guard import current_caller

_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_POLICY = "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

Text = Annotated[str, Body(embed=True)]


def _file(content: str, kind: str, policy: str) -> Callable[[Request], Awaitable[Response]]:
    headers = {"Content-Security-Policy": policy, "X-Content-Type-Options": "nosniff", "Cache-Control": "no-cache"}

    async def serve(_: Request) -> Response:
        return Response(content, media_type=kind, headers=headers)

    return serve


def files() -> list[Route]:
    """None holds anything from the store. The explorer comes empty, and the page hands it what to draw."""
    with Memory(user="nobody") as empty:
        routes = [Route("/explorer", _file(empty.show().html, "text/html", "frame-ancestors 'self'"))]
    for asset in package_files(__package__).joinpath("page").iterdir():
        path = "/" if asset.name == "index.html" else f"/static/{asset.name}"
        if kind := _TYPES.get(PurePath(asset.name).suffix):
            routes.append(Route(path, _file(asset.read_text(encoding="utf-8"), kind, _POLICY)))
    return routes


def routes(memory: Memory) -> APIRouter:
    router = APIRouter(prefix="/page", include_in_schema=False)

    def view() -> Memory:
        return memory.view(**current_caller.get().principal)

    @router.post("/reader")
    def reader() -> dict[str, Any]:
        caller = current_caller.get()
        return {**caller.principal, "kind": caller.kind}

    @router.post("/inbox")
    def waiting() -> Response:
        return as_response(inbox.waiting(view()))

    @router.post("/decided")
    def decided() -> Response:
        return as_response(inbox.decided(view()))

    @router.post("/talk")
    def talk(claim_id: Text) -> Response:
        return as_response(inbox.talk(view(), claim_id))

    @router.post("/facts")
    def found(query: Text, past: Annotated[bool, Body()], limit: Annotated[int, Body(ge=1)]) -> Response:
        user = current_caller.get().principal.get("user")
        return as_response(facts.found(view(), user, query, past=past, limit=limit))

    @router.post("/why")
    def explained(claim_id: Text) -> Response:
        return as_response(facts.explained(view(), claim_id))

    @router.post("/preview")
    def preview(claim: Annotated[str | None, Body()] = None, source: Annotated[str | None, Body()] = None) -> Response:
        return as_response(facts.preview(view(), claim, source))

    @router.post("/explorer")
    def explorer() -> Response:
        return as_response(view().show().data)

    return router
