"""A store's folder: its files, and the lock that admits one writer."""

import os
import socket
import sys
from pathlib import Path

from filelock import FileLock, Timeout

from demur.core.errors import StoreError

WRITER_WAIT_SECONDS = 3.0

_DATABASE = "graph.kuzu"
_OWN_FILES = ("graph.kuzu", "writer.", "commit.", ".DS_Store")


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.database = path / _DATABASE
        self.draft = path / f"{_DATABASE}.new"  # becomes the database, by a rename, once it is complete
        self._holder = path / "writer.txt"
        # Kùzu's own lock is lost as soon as its process opens the file a second time, so this one is apart.
        self._writer = FileLock(path / "writer.lock", thread_local=False)

    def check(self) -> None:
        """Raise unless the path is a store, or a place where one can be made."""
        if not self.path.exists() or self.database.is_file():
            return
        if not self.path.is_dir():
            raise StoreError(f"{self.path} is not a demur store: it is a file, and a store is a folder.")
        if any(not entry.name.startswith(_OWN_FILES) for entry in self.path.iterdir()):
            raise StoreError(f"{self.path} is not a demur store: it holds other files. Name a new or an empty folder.")

    def acquire(self) -> None:
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            self._writer.acquire(timeout=WRITER_WAIT_SECONDS)
        except Timeout:
            holder = self._holder.read_text(encoding="utf-8") if self._holder.exists() else "another process"
            raise StoreError(
                f"{self.path} is open for writing in {holder}. Close it there, or open it here with read_only=True."
            ) from None
        program = Path(sys.argv[0]).name if sys.argv and sys.argv[0] else "python"
        self._holder.write_text(f"process {os.getpid()} ({program}) on {socket.gethostname()}", encoding="utf-8")

    def release(self) -> None:
        self._writer.release(force=True)

    def discard_draft(self) -> None:
        for leftover in self.path.glob(f"{self.draft.name}*"):
            leftover.unlink()

    def adopt_draft(self) -> None:
        self.draft.replace(self.database)
        if os.name == "posix":
            descriptor = os.open(self.path, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)
