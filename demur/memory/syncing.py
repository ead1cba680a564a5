"""The call that keeps a memory in step with documents."""

from collections.abc import Sequence

from demur.core.limits import PathLike
from demur.core.metadata import Metadata
from demur.core.results import Synced
from demur.engine.write import sync
from demur.memory.base import Calls, writes


class Syncing(Calls):
    @writes
    def sync(
        self,
        path: PathLike,
        *,
        scope: str | None = None,
        origin: str = "system",
        metadata: Metadata | None = None,
        ignore: Sequence[str] = (),
        dry_run: bool = False,
        progress: sync.Progress | None = None,
    ) -> Synced:
        """Make the memory agree with a document or a folder: read what changed, and withdraw what is gone.

        Args:
            path: A Markdown, text, HTML, PDF or Word file, or a folder of them. The last three need the extra
                `documents`. A folder that is missing or unreadable raises InvalidInputError, and withdraws nothing.
            scope: Where to write: a rung such as "workspace", or a key such as "user:ada". By default the principal's.
            origin: "system", "user" (in your own scope, "I" is then you), "agent" or "untrusted".
            metadata: A small JSON object to keep with each section, beside its "file" and "heading". Without it,
                each file keeps what it has.
            ignore: Patterns as in a .gitignore, on top of those in the folder's .gitignore and .demurignore files.
            dry_run: Count what would change, and store nothing.
            progress: Called with the number of changed sections done and their total.
        """
        return sync.sync(
            self._session,
            path,
            scope=scope,
            origin=origin,
            metadata=metadata,
            ignore=ignore,
            dry_run=dry_run,
            progress=progress,
        )
