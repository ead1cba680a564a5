"""`demur serve` in a process of its own, on loopback."""

import json
import socket
import subprocess
import sys
import tempfile
import time
from http.client import HTTPConnection
from pathlib import Path

import psutil


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Client:
    """One connection, kept open."""

    def __init__(self, port, token=None):
        self.connection = HTTPConnection("127.0.0.1", port, timeout=180)
        self.headers = {"Authorization": f"Bearer {token}"} if token else {}

    def __call__(self, name, **arguments):
        self.connection.request("POST", f"/v1/{name}", json.dumps(arguments, default=str).encode(), self.headers)
        response = self.connection.getresponse()
        body = json.loads(response.read())
        if response.status != 200:
            raise RuntimeError(f"{name}: {response.status} {body['error']}")
        return body


class Served:
    def __init__(self, store, *options, tokens=None):
        self._folder = tempfile.TemporaryDirectory()
        self._log, self.port = Path(self._folder.name, "log"), free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self._options = ["--store", str(store), "--port", str(self.port), *options]
        if tokens:
            (file := Path(self._folder.name, "tokens.json")).write_text(json.dumps(tokens))
            self._options += ["--tokens", str(file)]

    def __enter__(self):
        self.start()
        return self

    def start(self):
        with self._log.open("ab") as log:
            command = [Path(sys.executable).with_name("demur"), "serve", *self._options]
            self.process = subprocess.Popen(command, stdout=log, stderr=log)
        while not self._is_healthy():
            if self.process.poll() is not None:
                raise RuntimeError(self.log)
            time.sleep(0.1)

    def _is_healthy(self):
        connection = HTTPConnection("127.0.0.1", self.port, timeout=180)
        try:
            connection.request("GET", "/healthz")
            return connection.getresponse().status == 200
        except OSError:
            return False
        finally:
            connection.close()

    @property
    def log(self):
        return self._log.read_text()

    def client(self, token=None):
        return Client(self.port, token)

    def stop(self):
        self.process.terminate()
        return self.process.wait(180)

    def kill(self):
        """End it and its workers at once, as a crash would."""
        server = psutil.Process(self.process.pid)
        for process in (server, *server.children()):
            process.kill()
        self.process.wait()

    def __exit__(self, *_):
        self.stop()
        self._folder.cleanup()
