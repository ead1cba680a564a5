"""The calls that forget, and that look after a store."""

from demur.core.limits import PathLike, page
from demur.core.listing import Listing
from demur.core.results import AuditEvent, Forgotten, Problem, Reextracted, Stats, Tombstone
from demur.core.validity import TimeLike
from demur.engine.forget import forget
from demur.engine.maintain import backup, doctor, reextract
from demur.engine.read import claims
from demur.engine.runtime import audit
from demur.engine.runtime.terms import Value
from demur.memory.base import Calls, reads, writes


class Operating(Calls):
    @writes
    def forget(
        self,
        *,
        claim: str | None = None,
        source: str | None = None,
        session: str | None = None,
        user: str | None = None,
        entity: Value | None = None,
        scope: str | None = None,
        dry_run: bool = False,
    ) -> Forgotten:
        """Erase exactly one claim, source, session, user or entity, from every mode and every `known_at`.

        Args:
            claim: A claim's id. Every statement of that fact goes.
            source: A source's id. Its text goes, with the claims that have no other evidence.
            session: A session's name. Its turns go; in a shared scope other than its group, only the principal's own.
            user: A user's name. Their scopes go, with all that they wrote or said in shared ones.
            entity: An entity's name. The claims and sentences that name it go, with the turns that it spoke.
            scope: Erase only in this rung or key. It does not go with `user`.
            dry_run: Return what would go, and erase nothing.
        """
        named = forget.Named(claim, source, session, user, entity)
        return forget.forget(self._session, named, scope, dry_run=dry_run)

    @reads
    def tombstones(self, *, limit: int | None = None, offset: int = 0) -> Listing[Tombstone]:
        """List the tombstones that keep forgotten things from coming back.

        Args:
            limit: The most to return. By default all.
            offset: How many to pass over first.
        """
        return forget.tombstones(self._session)[page(limit, offset)]

    @writes
    def lift(self, tombstone_id: str) -> None:
        """Let what a tombstone refuses be learned again. Nothing comes back by itself.

        Args:
            tombstone_id: The tombstone's id, as `forget` or `tombstones` gives it.
        """
        forget.lift(self._session, tombstone_id)

    @writes
    def compact(self) -> None:
        """Rewrite the store, so that no byte of anything forgotten remains in it."""
        forget.compact(self._session)

    @reads
    def stats(self) -> Stats:
        """Count what the principal may read."""
        return claims.stats(self._session)

    def audit(
        self, *, since: TimeLike | None = None, until: TimeLike | None = None, limit: int | None = None, offset: int = 0
    ) -> Listing[AuditEvent]:
        """List the changes and the refused writes that the principal may see, in the order made.

        Args:
            since: Only events at or after this time.
            until: Only events before this time.
            limit: The most to return. By default all.
            offset: How many to pass over first.
        """
        return audit.audit(self._session, since, until)[page(limit, offset)]

    @writes
    def prune_audit(self, before: TimeLike) -> int:
        """Delete old events from the audit log, and return how many. Only an owner may.

        Args:
            before: Delete the events before this time, but for each actor's last in each scope.
        """
        return audit.prune(self._session, before)

    @reads
    def refresh(self) -> None:
        """Bring a read-only snapshot up to date."""
        with self._session.locked():
            self._session.vault.refresh()

    @reads
    def export(self, path: PathLike) -> None:
        """Write the whole store to a JSON Lines file, from which `restore` makes it again. Only an owner may.

        Args:
            path: The file to write, outside the store's folder.
        """
        backup.export(self._session, path)

    @writes
    def restore(self, path: PathLike) -> None:
        """Fill an empty store from an export. Only an owner may.

        Args:
            path: A file that `export` wrote.
        """
        backup.restore(self._session, path)

    @reads
    def backup(self, path: PathLike) -> None:
        """Make a new folder into a store that holds all that this one does. Only an owner may.

        Args:
            path: A new or an empty folder, outside the store's own.
        """
        backup.backup(self._session, path)

    @writes
    def reembed(self, embedder: object) -> None:
        """Move the store to another embedding model. Only an owner may.

        Args:
            embedder: A sentence-transformers or litellm model's name, or an object, as `Memory` takes it.
        """
        backup.reembed(self._session, embedder)

    @writes
    def reextract(self, *, dry_run: bool = False, progress: reextract.Progress | None = None) -> Reextracted:
        """Read stored turns again with this Memory's extractor, in the scopes where the principal may decide.

        Args:
            dry_run: Return what would change, and store nothing.
            progress: Called with the number of turns done and their total.
        """
        return reextract.reextract(self._session, dry_run=dry_run, progress=progress)

    @reads
    def doctor(self, *, repair: bool = False) -> Listing[Problem]:
        """Check the store's invariants. Only an owner may.

        Args:
            repair: Derive the graph's tables from the record again if they differ from it, unless it is damaged.
        """
        return doctor.doctor(self._session, repair=repair)
