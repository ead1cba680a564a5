"""What every HTTP request passes through: who is calling, the size limit, errors as JSON, and the log."""

import json
import logging
import time
import traceback
from collections.abc import Collection, Mapping
from contextvars import ContextVar
from dataclasses import dataclass
from http import HTTPStatus

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from demur import DemurError, InvalidInputError, NotFoundError, PermissionDeniedError
from demur.interfaces.serving.tokens import Caller, digest

LOOPBACK = ("127.0.0.1", "localhost", "::1")
MAX_BODY_BYTES = 8 * 2**20  # the longest turn fits, even with every character escaped

current_caller: ContextVar[Caller] = ContextVar("caller")

_STATUSES = {InvalidInputError: 400, PermissionDeniedError: 403, NotFoundError: 404, DemurError: 503}
_log = logging.getLogger("demur.server")


def refusal(error: Exception) -> Response:
    headers: Mapping[str, str] | None = None
    if isinstance(error, HTTPException):
        status, message, headers = error.status_code, error.detail, error.headers
    elif isinstance(error, DemurError):
        status, message = next(code for kind, code in _STATUSES.items() if isinstance(error, kind)), str(error)
    else:
        # An exception's own message may quote what was stored.
        _log.error("%s at\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
        status, message = 500, f"The server failed with {type(error).__name__}. Its log says where."
    return Response(json.dumps({"error": message}), status, headers, "application/json")


@dataclass
class Guard:
    app: ASGIApp
    callers: Mapping[str, Caller] | Caller  # by their tokens' digests, or the only one
    paths: Collection[str]  # all that are served
    public: Collection[str] = ()  # those that hold nothing from the store

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        request, start, status = Request(scope, receive), time.perf_counter(), 0

        async def sending(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
            await send(message)

        try:
            if isinstance(self.callers, Caller):
                _check_site(request)
            if scope["path"] not in self.public:
                current_caller.set(self._identify(request))
            await self.app(scope, await _bounded(request), sending)
        except Exception as error:
            response = refusal(error)
            if not status:
                await response(scope, receive, sending)
        path = scope["path"] if scope["path"] in self.paths else "(another path)"
        _log.info("%s %d %.0f ms", path, status, 1000 * (time.perf_counter() - start))
        return None

    def _identify(self, request: Request) -> Caller:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if isinstance(self.callers, Caller):
            caller = self.callers
        elif scheme.lower() == "bearer" and (key := digest(token.strip().encode("latin-1"))) in self.callers:
            caller = self.callers[key]
        else:
            cause = "The token is not known." if token else "Send a token, as the header 'Authorization: Bearer TOKEN'."
            raise HTTPException(HTTPStatus.UNAUTHORIZED, cause, {"WWW-Authenticate": "Bearer"})
        named = request.query_params
        # A mistyped name must not send a user's words to a scope that others read.
        if odd := named.keys() - {"user", "session", "group"}:
            raise InvalidInputError(
                f"The URL takes user, session and group, not {min(odd)!r}. Arguments go in the body."
            )
        if (group := named.get("group", "false").lower()) not in ("true", "false"):
            raise InvalidInputError(f"group must be true or false, not {group!r}.")
        return caller.naming(user=named.get("user"), session=named.get("session"), group=group == "true" or None)


def _check_site(request: Request) -> None:
    """With no token to ask for, only these headers tell this machine's programs from a page of some other site."""
    host = request.headers.get("host", "").lower()
    name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
    if name not in LOOPBACK:
        raise PermissionDeniedError("Without --tokens, this server answers only as localhost or 127.0.0.1.")
    if request.headers.get("origin", f"http://{host}").lower().partition("://")[2] != host:
        raise PermissionDeniedError("Without --tokens, this server refuses requests from other sites' pages.")


async def _bounded(request: Request) -> Receive:
    """Read the body, unless it is too large. Return a channel that gives it again."""
    body = bytearray()
    while True:
        message = await request.receive()
        body += message.get("body", b"")
        if len(body) > MAX_BODY_BYTES:
            raise HTTPException(413, f"The body is over the limit of {MAX_BODY_BYTES:,} bytes. Send it in parts.")
        if message["type"] == "http.disconnect":
            raise HTTPException(400, "The client left before the body was whole.")
        if not message.get("more_body"):
            break
    waiting: list[Message] = [{"type": "http.request", "body": bytes(body)}]

    async def receive() -> Message:
        return waiting.pop() if waiting else await request.receive()

    return receive
