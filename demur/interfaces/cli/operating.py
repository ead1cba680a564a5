"""The commands that take in the whole store. Whoever can open it runs them as its owner."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

import click

from demur import Memory
from demur.interfaces.cli.options import by_reason, json_option, progress_bar, report, with_memory
from demur.interfaces.terminal import plain

_PROBLEMS_FOUND = 5


@click.command()
@click.argument("file", type=Path)
@with_memory(role="owner")
def export(memory: Memory, file: Path) -> None:
    """Write the whole store to FILE, as JSON Lines."""
    memory.export(file)
    click.echo(f"Exported to {file}.")


@click.command("import")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@with_memory(creates=True, role="owner")
def restore(memory: Memory, file: Path) -> None:
    """Fill a new store from an export."""
    memory.restore(file)
    click.echo(f"Imported {file}.")


@click.command()
@click.argument("folder", type=Path)
@with_memory(role="owner")
def backup(memory: Memory, folder: Path) -> None:
    """Make FOLDER a copy of the store, even while it is being written."""
    memory.backup(folder)
    click.echo(f"Backed up to {folder}.")


@click.command()
@click.argument("model")
@with_memory(writes=True, role="owner")
def reembed(memory: Memory, model: str) -> None:
    """Move the store to another embedding MODEL."""
    memory.reembed(model)
    click.echo(f"The store is now embedded with {model}.")


@click.command()
@click.option("--dry-run", is_flag=True, help="List what would change, and store nothing.")
@click.option("--extractor", help="A litellm model to extract with, in place of the local one.")
@json_option
@with_memory(writes=True, role="owner")
def reextract(memory: Memory, dry_run: bool, as_json: bool) -> None:
    """Read the stored turns again with the current extractor. An interrupted run resumes."""
    with progress_bar("turns") as advance:
        done = memory.reextract(dry_run=dry_run, progress=advance)
    changes = [*(f"- {text}" for text in done.dropped), *(f"+ {text}" for text in done.added)]
    lines = [
        *map(plain, changes if dry_run else ()),
        f"Turns read: {done.examined:,}. Statements: {len(done.added):,} added, {len(done.dropped):,} dropped.",
        *by_reason("Could not read, and left as they were,", ((item.error, item.source_id) for item in done.failed)),
    ]
    report(done, as_json, lines + ["This was a dry run: nothing was stored."] * dry_run)


@click.command()
@with_memory(writes=True, role="owner")
def compact(memory: Memory) -> None:
    """Rewrite the store, so that no byte of anything forgotten remains."""
    memory.compact()
    click.echo("Compacted.")


@click.command("prune-audit")
@click.option("--days", type=click.IntRange(0, 100_000), required=True, help="Keep the events of this many days.")
@with_memory(writes=True, role="owner")
def prune_audit(memory: Memory, days: int) -> None:
    """Delete old events from the audit log."""
    click.echo(f"Deleted {memory.prune_audit(datetime.now(UTC) - timedelta(days=days)):,} events.")


@click.command()
@click.option("--repair", is_flag=True, help="Derive the graph's tables from the record again, if they differ.")
@json_option
@with_memory(role="owner")
def doctor(memory: Memory, repair: bool, as_json: bool) -> None:
    """Check the store, and say how to repair it."""
    problems = memory.doctor(repair=repair)
    report(problems, as_json, (plain(f"{p.scope}: {p.fault} {p.remedy}") for p in problems), "The store is sound.")
    if problems:
        click.get_current_context().exit(_PROBLEMS_FOUND)
