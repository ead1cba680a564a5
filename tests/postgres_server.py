"""A real PostgreSQL on loopback, in a temporary folder."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path


def _free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Server:
    @staticmethod
    def programs():
        """Return the folder of the server's programs. Debian keeps it off the PATH."""
        found = [shutil.which("initdb"), *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True)]
        return next((Path(program).resolve().parent for program in found if program), None)

    def __enter__(self):
        self._folder = Path(tempfile.mkdtemp(prefix="demur-postgres-"))
        self._user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
        if self._user:
            shutil.chown(self._folder, self._user)
        self._port = _free_port()
        self.url = f"postgresql://demur@127.0.0.1:{self._port}/postgres"
        self._run("initdb", "--username=demur", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync")
        self.start()
        return self

    def _run(self, program, *arguments):
        command = [self.programs() / program, "-D", self._folder / "data", *arguments]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, user=self._user, cwd=self._folder)

    def start(self):
        options = f"-p {self._port} -c listen_addresses=127.0.0.1 -c unix_socket_directories="
        self._run("pg_ctl", "start", "--wait", "--log", self._folder / "log", "-o", options)

    @staticmethod
    def pooler():
        return shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")

    @contextmanager
    def pooled(self):
        """Yield a URL that leads through PgBouncer, where every client takes turns on one connection."""
        port, settings = _free_port(), self._folder / "pgbouncer.ini"
        settings.write_text(
            f"[databases]\npostgres = host=127.0.0.1 port={self._port} user=demur\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            "auth_type = any\npool_mode = transaction\ndefault_pool_size = 1\n"
        )
        with subprocess.Popen([self.pooler(), settings], user=self._user, stderr=subprocess.DEVNULL) as process:
            try:
                while process.poll() is None:
                    with socket.socket() as probe:
                        if not probe.connect_ex(("127.0.0.1", port)):
                            break
                    time.sleep(0.02)
                yield f"postgresql://demur@127.0.0.1:{port}/postgres"
            finally:
                process.kill()

    def crash(self):
        self._run("pg_ctl", "stop", "--mode=immediate")

    def __exit__(self, *_):
        self.crash()
        shutil.rmtree(self._folder)
