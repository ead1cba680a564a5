"""`demur sync`."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import click

from demur import InvalidInputError, StoreError
from demur.interfaces.cli.options import (
    Target,
    by_reason,
    json_option,
    metadata_option,
    progress_bar,
    report,
    with_target,
)
from demur.interfaces.terminal import plain

_PAUSE_SECONDS = 0.5
_IDLE_SHARE = 20  # it rests this many times as long as a look takes
_UNWATCHED = (".git", ".venv", "node_modules")


@click.command()
@click.argument("path", type=click.Path(path_type=Path))
@click.option("--scope", help="The rung to write to.  [default: user]")
@click.option("--origin", default="system", show_default=True, help="system, user, agent or untrusted.")
@click.option("--ignore", multiple=True, metavar="PATTERN", help="Leave out what matches, as in a .gitignore.")
@metadata_option
@click.option("--dry-run", is_flag=True, help="Say what would change, and store nothing.")
@click.option("--watch", is_flag=True, help="Keep going, and sync again whenever a file changes.")
@json_option
@with_target(creates=True)
def sync(target: Target, path: Path, watch: bool, as_json: bool, **options: Any) -> None:
    """Make the memory agree with PATH, a document or a folder of them.

    It reads Markdown and text, and with the extra `documents` HTML, PDF and Word. Only changed sections are read
    again, and deleted ones are withdrawn. An interrupted run resumes.
    """
    run = partial(_sync_once, target, path, as_json, options | {"metadata": options["metadata"] or None})
    if watch:
        _watch(partial(_stamps, path.expanduser().resolve(), Path(target.store).expanduser().resolve()), run)
    else:
        run(False)


def _sync_once(target: Target, path: Path, as_json: bool, options: dict[str, Any], is_quiet: bool) -> None:
    """The store is open only meanwhile, so that others can write to a folder between the runs of a watch."""
    with target.open_or_preview(options["dry_run"]) as memory, progress_bar("sections") as advance:
        done = memory.sync(path, progress=advance, **options)
    counts = {name: getattr(done, name) for name in ("new", "edited", "moved", "withdrawn")}
    if is_quiet and not any(counts.values()) and not any("was withdrawn" in item.why for item in done.skipped):
        return
    sections = ", ".join(f"{count:,} {name}" for name, count in (counts | {"unchanged": done.unchanged}).items())
    lines = [
        f"Files: {done.files:,}. Sections: {sections}.",
        *by_reason("Skipped", ((item.why, item.where) for item in done.skipped)),
        *by_reason("Held back", ((item.reason.replace("_", " "), item.source_id or "") for item in done.rejected)),
        *by_reason("Stored but could not extract from", ((item.error, item.source_id) for item in done.failed)),
        *(f"In dispute: {plain(conflict.question)}" for conflict in done.conflicts if conflict.status == "open"),
    ]
    report(done, as_json, lines + ["This was a dry run: nothing was stored."] * options["dry_run"])


def _stamps(path: Path, store: Path) -> list[object]:
    """Looking, unlike notifications, works on network drives, and when a whole folder is replaced."""
    files = [path]
    for parent, folders, names in os.walk(path):
        folders[:] = [name for name in folders if name not in _UNWATCHED and Path(parent, name) != store]
        files += (Path(parent, name) for name in names)
    stamps: list[object] = []
    for file in files:
        with suppress(OSError):
            found = file.stat()
            stamps.append((file, found.st_size, found.st_mtime_ns, found.st_ctime_ns))
    return stamps


def _watch(look: Callable[[], object], run: Callable[[bool], None]) -> None:
    """Sync once the files have changed and come to rest. A run that fails, as on a busy store, is tried again."""
    seen = synced = look()
    run(False)
    click.echo("Watching for changes. Stop with Ctrl-C.", err=True)
    fault = ""
    with suppress(KeyboardInterrupt):
        while True:
            began = time.process_time()
            before, seen = seen, look()
            time.sleep(max(_PAUSE_SECONDS, _IDLE_SHARE * (time.process_time() - began)))
            try:
                if seen == before != synced:
                    run(True)
                    synced, fault = seen, ""
            except (InvalidInputError, StoreError) as error:
                if fault != (fault := plain(str(error))):
                    click.echo(f"Waiting: {fault}", err=True)
