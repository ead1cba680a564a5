"""The stores that this process writes alone: one in a folder, and one in memory."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from demur.core.change import Change
from demur.core.errors import StoreError
from demur.graph.database import Database, Engine, default_engine
from demur.graph.embedded.folder import Folder
from demur.graph.embedded.tables import TableStore, create
from demur.graph.migrations import FORMAT_VERSION
from demur.graph.signals import uninterrupted
from demur.graph.store import Header, Loss

_CHECKPOINT_BYTES = 2**24
_OVERWRITTEN_VALUES = 500
_RECORDS_PER_VALUE = 20

Filling = Callable[[Database], None]

# The folders that this process has open for writing.
held: set[Path] = set()


def _is_bloated(store: TableStore, database: Database) -> bool:
    """Shedding what the engine keeps of overwritten values costs a large store more, so it waits longer."""
    return database.overwritten > _OVERWRITTEN_VALUES and database.overwritten * _RECORDS_PER_VALUE > sum(
        position.head for position in store.positions.values()
    )


class MemoryStore(TableStore):
    def __init__(self, engine: Engine | None, embedder: str) -> None:
        self._attach(self._made(engine or default_engine(), lambda new: create(new, Header(embedder))), "The store")

    @staticmethod
    def _made(engine: Engine, fill: Filling) -> Database:
        database = Database(engine, None)
        try:
            fill(database)
        except BaseException:
            database.close()
            raise
        return database

    def _transaction(self) -> AbstractContextManager[None]:
        """In memory there is no checkpoint, and only a copy sheds what overwriting leaves behind."""
        if _is_bloated(self, self._database):
            self.compact()
        return super()._transaction()

    def _replace(self, fill: Filling) -> None:
        old = self._database
        self._attach(self._made(old.engine, fill), "The store")
        old.close()

    def rebuild(self, header: Header, changes: Callable[[], Iterable[Change]]) -> None:
        self._replace(lambda draft: self._build_into(draft, header, changes()))

    def compact(self) -> None:
        self._replace(self._copy_into)

    def close(self) -> None:
        self._database.close()


class EmbeddedStore(TableStore):
    def __init__(self, path: Path, engine: Engine | None, embedder: Callable[[], str]) -> None:
        self._folder = folder = Folder(path, engine)
        header = None if folder.database.exists() else Header(embedder())
        try:
            with self._files("opened"):
                folder.check()
                folder.acquire()
                folder.discard_draft()
                if header is not None and not folder.database.exists():
                    self._draft(lambda draft: create(draft, header))
                    folder.adopt_draft()
                with uninterrupted(), folder.paused():  # opening replays the log
                    folder.recover()
                    self._attach(Database(folder.engine, folder.database), path)
                    if folder.log_size():
                        self._reopen()
        except BaseException:
            folder.release()
            raise
        held.add(path)

    @contextmanager
    def _files(self, done: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise StoreError(f"The store at {self._folder.path} cannot be {done}: {error}") from error

    def is_usable(self) -> bool:
        """Its folder may have been deleted from under it, as notebooks do to start again."""
        return super().is_usable() and self._folder.database.exists()

    @uninterrupted()
    def commit(self, changes: Sequence[Change]) -> None:
        with self._files("written"), self._folder.paused():
            for scope in (change.scope for change in changes if change.erases):
                self._folder.discard_caches(scope)
                self._folder.mark_erasure()
            super().commit(changes)

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        folder = self._folder
        with self._files("written"), folder.paused():
            if folder.log_size() > _CHECKPOINT_BYTES or _is_bloated(self, self._database):
                self._reopen()
            folder.journal.begin()
            with self._database.transaction():
                yield
            try:
                folder.journal.acknowledge()
            except OSError as error:
                self._database.fail(error)

    def cache_file(self, scope: str) -> Path:
        return self._folder.cache_file(scope)

    def losses(self) -> list[Loss]:
        return self._folder.losses()

    def _checkpoint_and_close(self) -> None:
        """Closing alone would checkpoint too, but would abort the process on a full disk."""
        self._database.check()
        self._folder.journal.discard()
        self._database.checkpoint()
        self._database.close()

    @uninterrupted()
    def _reopen(self, meanwhile: Callable[[], None] | None = None) -> None:
        """Empty the log into the file. Closing also gives back the pages and address space that the engine holds."""
        self._checkpoint_and_close()
        try:
            if meanwhile is not None:
                meanwhile()
        finally:
            self._attach(Database(self._folder.engine, self._folder.database), self._folder.path)

    def _draft(self, fill: Filling) -> None:
        self._folder.discard_draft()
        draft = Database(self._folder.engine, self._folder.draft)
        try:
            fill(draft)
            draft.checkpoint()
            draft.close()
        except BaseException as error:
            if isinstance(error, OSError):
                draft.abandon()  # closing would write to a disk that is full
            draft.close()
            self._folder.discard_draft()
            raise

    def _replace(self, fill: Filling) -> None:
        """Write a new file and swap it in. A crash at any point leaves the old store or the new one, whole."""
        folder = self._folder
        with self._files("rewritten"):
            self._draft(fill)
            if self._erasure_pending:
                folder.empty_damaged_logs()
            with folder.paused():
                self._reopen(folder.adopt_draft)

    def rebuild(self, header: Header, changes: Callable[[], Iterable[Change]]) -> None:
        with self._files("rewritten"):
            self._folder.discard_caches()
        self._replace(lambda draft: self._build_into(draft, header, changes()))

    def compact(self) -> None:
        self._replace(self._copy_into)

    def finish_erasure(self) -> None:
        if self._erasure_pending and self.is_usable() and self.format == FORMAT_VERSION:
            self.compact()

    @uninterrupted()
    def close(self) -> None:
        if self._database.is_inherited:
            return  # the files and the lock are the parent process's
        try:
            if self.is_usable():
                with self._files("closed"), self._folder.paused():
                    self._checkpoint_and_close()
            else:
                self._database.abandon()
        finally:
            self._database.close()
            held.discard(self._folder.path)
            self._folder.release()
