"""A read-only copy of a folder's store, taken between two of its writer's commits."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext, suppress
from pathlib import Path

from demur.core.change import Change
from demur.core.errors import StoreError
from demur.graph.database import Database, Engine
from demur.graph.embedded.folder import Folder
from demur.graph.embedded.journal import cut, examine
from demur.graph.embedded.store import held
from demur.graph.embedded.tables import TableStore
from demur.graph.store import Header, Loss

_COPY = "import shutil, sys; [shutil.copy(file, sys.argv[1]) for file in sys.argv[2:]]"


class Snapshot(TableStore):
    def __init__(self, path: Path, engine: Engine | None) -> None:
        self._folder = Folder(path, engine)
        self._take()

    def _take(self) -> None:
        folder = self._folder
        try:
            folder.check()
            if not folder.database.is_file():
                raise StoreError(f"There is no store at {folder.path}.")
            place = Path(tempfile.mkdtemp(prefix="demur-"))
            try:
                with folder.paused() if os.access(folder.path, os.W_OK) else nullcontext():
                    mark, stamp, journal = folder.erasure_mark(), self._stamp_now(), folder.journal.read()
                    self._copy_files(place)
                cut(log := place / folder.log.name, finding := examine(log, journal))
                self._attach(_open_copy(folder.engine, place / folder.database.name), folder.path)
            finally:
                # The open copy lives on without a name, so that no crash can leave it behind.
                shutil.rmtree(place, ignore_errors=True)
        except (OSError, subprocess.CalledProcessError) as error:
            raise StoreError(f"Cannot take a snapshot of {folder.path}: {error}") from error
        self._mark, self._stamp, self._place, self._lost = mark, stamp, place, finding.lost

    def cache_file(self, scope: str) -> Path:
        return self._folder.cache_file(scope)

    def losses(self) -> list[Loss]:
        return self._folder.losses() or ([Loss(self._lost, self._folder.log)] if self._lost else [])

    def _files(self) -> list[Path]:
        return sorted(f for f in self._folder.path.glob(f"{self._folder.database.name}*") if ".new" not in f.name)

    def _stamp_now(self) -> object:
        with suppress(FileNotFoundError):  # a checkpoint has just removed the log
            return [(found.st_ino, found.st_size, found.st_mtime_ns) for found in map(Path.stat, self._files())]
        return None

    def _copy_files(self, place: Path) -> None:
        files = self._files()
        if self._folder.path in held:
            # Closing any descriptor of the file would cost this process the engine's own lock on it.
            subprocess.run([sys.executable, "-I", "-S", "-c", _COPY, place, *files], check=True, capture_output=True)
        else:
            for file in files:
                shutil.copyfile(file, place / file.name)

    def look(self, scopes: Sequence[str] | None) -> list[str]:
        """A snapshot stays where it is, unless something in it has been forgotten."""
        return self.refresh() if self._folder.erasure_mark() != self._mark else []

    def refresh(self) -> list[str]:
        if (self._stamp, self._mark) == (self._stamp_now(), self._folder.erasure_mark()):
            return []
        database, place, positions, header = self._database, self._place, self.positions, self.header
        self._take()
        database.close()
        shutil.rmtree(place, ignore_errors=True)
        if self.header.secret != header.secret and positions:
            self._database.close()
            raise StoreError(f"{self._folder.path} now holds another store. Open it again.")
        return [scope for scope in {*positions, *self.positions} if positions.get(scope) != self.positions.get(scope)]

    def rebuild(self, header: Header, changes: Callable[[], Iterable[Change]]) -> None:
        self.compact()

    def compact(self) -> None:
        raise StoreError("A snapshot cannot be rewritten.")

    def close(self) -> None:
        self._database.close()
        shutil.rmtree(self._place, ignore_errors=True)  # where open files cannot be unlinked


def _open_copy(engine: Engine, file: Path) -> Database:
    try:
        return Database(engine, file, read_only=True)
    except StoreError:
        # A writer that died in a checkpoint leaves work that only a writable opening can finish.
        Database(engine, file).close()
        return Database(engine, file, read_only=True)
