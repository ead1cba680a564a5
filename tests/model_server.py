"""A scripted server on loopback that speaks the OpenAI protocol, for chat and for embeddings."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Raw(NamedTuple):
    """A reply exactly as a provider sends it."""

    status: int
    body: dict
    headers: tuple = ()


def failure(status, message, code=None, headers=()):
    return Raw(status, {"error": {"message": message, "type": code or "error", "code": code}}, tuple(headers))


def completion(finish="stop", usage=(100, 20), **message):
    choice = {"index": 0, "message": {"role": "assistant", "content": None} | message, "finish_reason": finish}
    counts = {"prompt_tokens": usage[0], "completion_tokens": usage[1], "total_tokens": sum(usage)}
    return Raw(
        200, {"id": "x", "object": "chat.completion", "model": "gpt-4o-mini", "choices": [choice], "usage": counts}
    )


class ModelServer(ThreadingHTTPServer):
    """Each reply is text, an HTTP status, a (text, finish reason) pair, a Raw, or a function of the request.

    When `replies` runs out, `otherwise` is the reply.
    """

    def __init__(self, otherwise='{"claims": []}'):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.replies, self.requests, self.otherwise = [], [], otherwise
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        reply = self.server.replies.pop(0) if self.server.replies else self.server.otherwise
        reply = reply(request) if callable(reply) else reply
        if isinstance(reply, int):
            reply = failure(reply, f"scripted {reply}", headers=[("Retry-After", "0")])
        elif not isinstance(reply, Raw):
            text, finish = reply if isinstance(reply, tuple) else (reply, "stop")
            reply = completion(finish, content=text)
        with suppress(ConnectionError):
            self.send_response(reply.status)
            for header in (("Content-Type", "application/json"), *reply.headers):
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(json.dumps(reply.body).encode())

    def log_message(self, *_):
        pass
