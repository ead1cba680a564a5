"""What is done to a whole store: migrate, export, restore, backup and reembed."""

import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from demur.adjudication.outlook import Beliefs
from demur.core.change import AuditRow, Change, Picture, Position
from demur.core.errors import InvalidInputError, StoreError
from demur.core.ledger import Ledger
from demur.core.limits import PathLike, as_path
from demur.core.records import Fact, Revision
from demur.core.scopes import GLOBAL
from demur.engine.runtime import projection
from demur.engine.runtime.judge import RecordedJudge
from demur.engine.runtime.session import Session
from demur.engine.write.drafts import Draft, embed_drafts
from demur.extraction.base import Reading
from demur.graph import archive
from demur.graph.location import Location
from demur.graph.migrations import FORMAT_VERSION
from demur.graph.store import Header
from demur.models.embedding import Embedder, name_of

_EMBEDDING_BATCH = 1_000


def scopes_as_changes(session: Session) -> Iterator[Change]:
    store = session.vault.store
    for scope, position in sorted(store.positions.items()):
        vectors = {seq: row.astype("float32") for seq, row in store.vectors(scope)}
        yield Change(scope, position=position, records=store.load(scope), vectors=vectors)


def _everything(session: Session) -> Iterator[Change]:
    yield from scopes_as_changes(session)
    yield Change("", audit=session.vault.store.audit(None, ""))


def own_fold(session: Session, secret: bytes, ledger: Ledger) -> Beliefs:
    return Beliefs([ledger], RecordedJudge(secret, lambda _: ledger, session.settings.judge))


def _with_folds(session: Session, header: Header, changes: Iterable[Change]) -> Iterator[Change]:
    for change in changes:
        if change.position is not None:
            fold = own_fold(session, header.secret, Ledger(change.scope, change.records))
            change.graph = projection.difference(Picture(), projection.whole(fold))
            change.position = Position(change.position.head, change.position.epoch + 1)
        yield change


def rebuild(session: Session, action: str, header: Header, changes: Callable[[], Iterable[Change]]) -> None:
    def complete() -> Iterator[Change]:
        yield from _with_folds(session, header, changes())
        yield Change(GLOBAL, audit=[AuditRow(session.now(), GLOBAL, session.principal.author, action, "done")])

    session.check_writable()
    try:
        session.vault.store.rebuild(header, complete)
    finally:
        session.vault.evict_all()


def migrate(session: Session) -> None:
    """Store a store of an older format in the current one. Until that is whole, the older is what a crash leaves."""
    store = session.vault.store
    if session.vault.location.read_only or store.format == FORMAT_VERSION:
        return
    with session.vault.held(None):
        if store.format == FORMAT_VERSION:
            return  # another worker came first
        if any(map(store.damaged, store.positions)):
            # Rewriting a damaged record would give it a good checksum.
            raise StoreError(
                f"{session.vault.location} has damaged records, so it was not migrated. Open it with read_only=True, "
                "or restore it from a backup or an export."
            )
        logging.getLogger("demur").info("Migrating from store format %d to %d.", store.format, FORMAT_VERSION)
        try:
            store.rebuild(store.header, lambda: _with_folds(session, store.header, scopes_as_changes(session)))
        finally:
            session.vault.evict_all()


def export(session: Session, path: PathLike) -> None:
    session.principal.check_owner("export the store")
    file = as_path(path, "path")
    if file.is_dir() or session.vault.location.folder in file.parents:
        raise InvalidInputError(f"{file} is a folder, or lies inside the store. Name a file outside it.")
    with session.locked():
        archive.write(file, session.vault.store.header, _everything(session))


def restore(session: Session, path: PathLike) -> None:
    session.principal.check_owner("import into the store")
    file = as_path(path, "path")
    header = archive.read_header(file)
    with session.locked():
        if session.vault.store.positions:
            raise InvalidInputError(f"An export is imported into an empty store, and {session.vault.location} is not.")
        rebuild(session, "import", header, lambda: archive.read_changes(file))


def backup(session: Session, path: PathLike) -> None:
    session.principal.check_owner("back up the store")
    folder = as_path(path, "path")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InvalidInputError(f"{folder} already exists. A backup goes into a new or an empty folder.")
    if session.vault.location.folder in folder.parents:
        raise InvalidInputError(f"{folder} lies inside the store. Name a folder outside it.")
    with session.locked():
        header = session.vault.store.header
        copy = Location.of(folder, None, session.vault.store.engine, read_only=False).open(lambda: header.embedder)
        try:
            copy.rebuild(header, lambda: _with_folds(session, header, _everything(session)))
        finally:
            copy.close()


def reembed(session: Session, embedder: object) -> None:
    session.principal.check_owner("re-embed the store")
    models = session.settings.models.with_embedder(embedder)
    model = Embedder(name_of(embedder), models.embedder)
    model(["It works."])  # a mistyped name fails before the store is held
    with session.locked():
        header = replace(session.vault.store.header, embedder=model.name)
        rebuild(session, "reembed", header, lambda: (_embedded(c, model) for c in scopes_as_changes(session)))
        session.handle.settings = replace(session.settings, models=models)


def _embedded(change: Change, model: Embedder) -> Change:
    ledger = Ledger(change.scope, change.records)
    revisions = [record for record in change.records if isinstance(record, Revision)]
    # Facts' vectors are the reader's, whatever the embedder.
    change.vectors = {
        r.seq: change.vectors[r.seq] for r in change.records if isinstance(r, Fact) and r.seq in change.vectors
    }
    for start in range(0, len(revisions), _EMBEDDING_BATCH):
        batch = revisions[start : start + _EMBEDDING_BATCH]
        drafts = [replace(Draft.like(r, r.text, extract=False), reading=Reading([*ledger.said_in(r)])) for r in batch]
        embed_drafts(model, drafts, keep=False)
        for revision, draft in zip(batch, drafts, strict=True):
            seqs = [revision.seq, *(said.seq for said in ledger.said_in(revision))]
            found = zip(seqs, (draft.vectors, *draft.statement_vectors), strict=True)
            change.vectors.update((seq, vectors) for seq, vectors in found if vectors is not None)
    return change
