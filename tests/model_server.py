"""A scripted server on loopback that speaks the OpenAI chat protocol."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class ModelServer(ThreadingHTTPServer):
    """Each reply is text, an HTTP status, a (text, finish reason) pair, or a function of the request."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.replies, self.requests = [], []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        reply = self.server.replies.pop(0) if self.server.replies else '{"claims": []}'
        reply = reply(request) if callable(reply) else reply
        if isinstance(reply, int):
            status, body = reply, {"error": {"message": f"scripted {reply}", "type": "error"}}
        else:
            text, finish = reply if isinstance(reply, tuple) else (reply, "stop")
            choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": finish}
            usage = {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120}
            status, body = (
                200,
                {
                    "id": "x",
                    "object": "chat.completion",
                    "model": request["model"],
                    "choices": [choice],
                    "usage": usage,
                },
            )
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Retry-After", "0")
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass
