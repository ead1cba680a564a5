"""A store's folder: its files, and the locks that admit one writer and let readers copy between commits."""

import os
import re
import secrets
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock, Timeout

from demur.core.errors import StoreError
from demur.core.keys.ids import make_id
from demur.graph.database import Engine, default_engine
from demur.graph.embedded.journal import Journal, cut, examine
from demur.graph.store import Loss
from demur.graph.syncing import sync

WRITER_WAIT_SECONDS = 3.0
PAUSE_WAIT_SECONDS = 120.0

_OWN_FILES = ("writer.", "commit.", "erasure.", "cache.", "damaged.", ".DS_Store")
_POLL_SECONDS = 0.002


def check_engine(where: object, kept_by: str | None, asked: str | None) -> None:
    if kept_by and asked and asked != kept_by:
        raise StoreError(
            f"{where} is kept by {kept_by}, not {asked}. Open it without engine=, or move it with `demur export` "
            f"and `demur import --engine {asked}`."
        )


class Folder:
    def __init__(self, path: Path, engine: Engine | None) -> None:
        self.path = path
        kept_by = next((found for found in Engine if (path / f"graph.{found}").is_file()), None)
        check_engine(path, kept_by, engine)
        self.engine = kept_by or engine or default_engine()
        self.database = path / f"graph.{self.engine}"
        self.log = path / f"{self.database.name}.wal"
        self.journal = Journal(path / "commit.journal", self.log)
        self.draft = path / f"{self.database.name}.new"  # becomes the database, by a rename, once it is complete
        self._holder = path / "writer.txt"
        self._erasure = path / "erasure.mark"
        # Kùzu's own lock is lost as soon as its process opens the file a second time, so this one is apart.
        self._writer = FileLock(path / "writer.lock", thread_local=False)
        self._commits = FileLock(path / "commit.lock", thread_local=False)

    def check(self) -> None:
        """Raise unless the path is a store, or a place where one can be made."""
        if not self.path.exists() or self.database.is_file():
            return
        if not self.path.is_dir():
            raise StoreError(f"{self.path} is not a demur store: it is a file, and a store is a folder.")
        own = (*_OWN_FILES, *(f"graph.{engine}" for engine in Engine))
        if any(not entry.name.startswith(own) for entry in self.path.iterdir()):
            raise StoreError(f"{self.path} is not a demur store: it holds other files. Name a new or an empty folder.")

    def acquire(self) -> None:
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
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

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Have the database's files to oneself: a writer to change them, or a reader to copy them."""
        try:
            self._commits.acquire(timeout=PAUSE_WAIT_SECONDS, poll_interval=_POLL_SECONDS)
        except Timeout:
            raise StoreError(f"Another process has held {self._commits.lock_file} too long. Is it stopped?") from None
        try:
            yield
        finally:
            self._commits.release()

    def log_size(self) -> int:
        return self.log.stat().st_size if self.log.exists() else 0

    def recover(self) -> None:
        """Cut from the log what the engine must not replay. If acknowledged commits go with it, keep the log."""
        finding = examine(self.log, self.journal.read())
        if finding.lost:
            kept = self.path / f"damaged.{datetime.now(UTC):%Y%m%dT%H%M%S}.{finding.lost}.wal"
            kept.write_bytes(self.log.read_bytes() if self.log.exists() else b"")
            sync(kept)
        cut(self.log, finding)
        self.journal.discard()

    def losses(self) -> list[Loss]:
        named = (re.fullmatch(r"damaged\.\w+\.(\d+)\.wal", file.name) for file in sorted(self.path.glob("damaged.*")))
        return [Loss(int(found[1]), self.path / found[0]) for found in named if found]

    def empty_damaged_logs(self) -> None:
        """Nothing can be erased from within them. Their names go on telling of the loss."""
        for loss in self.losses():
            os.truncate(loss.log, 0)

    def cache_file(self, scope: str) -> Path:
        return self.path / f"cache.{make_id('s', scope)}"

    def discard_caches(self, scope: str | None = None) -> None:
        """Delete a scope's cache, with any draft of it, or every scope's."""
        for file in list(self.path.glob("cache.*" if scope is None else f"{self.cache_file(scope).name}*")):
            file.unlink()
            sync(self.path)

    def mark_erasure(self) -> None:
        """Tell open snapshots that they hold something that is being forgotten. Call it while paused."""
        self._erasure.write_text(secrets.token_hex(8), encoding="ascii")

    def erasure_mark(self) -> bytes:
        try:
            return self._erasure.read_bytes()
        except FileNotFoundError:
            return b""

    def discard_draft(self) -> None:
        for leftover in self.path.glob(f"{self.draft.name}*"):
            os.truncate(leftover, 0)  # an engine that has failed keeps it open, and with it the space
            leftover.unlink()

    def adopt_draft(self) -> None:
        """Both databases must be closed, so that neither has anything in its log."""
        sync(self.draft)
        self.log.unlink(missing_ok=True)
        self.draft.replace(self.database)
        sync(self.path)
