"""`demur ingest`."""

from pathlib import Path
from typing import Any

import click

from demur import Memory
from demur.interfaces.cli.options import by_reason, json_option, metadata_option, print_json, progress_bar, with_memory
from demur.interfaces.terminal import plain


@click.command()
@click.argument("file", type=click.Path(exists=True, path_type=Path))
@click.option("--scope", help="The rung to write to.  [default: user]")
@click.option("--dry-run", is_flag=True, help="Say what would be imported, and store nothing.")
@click.option(
    "--day-first/--month-first", default=None, help="How to read 03/04/2024, if the file's other dates do not tell."
)
@metadata_option
@json_option
@with_memory(creates=True)
def ingest(memory: Memory, file: Path, dry_run: bool, as_json: bool, **options: Any) -> None:
    """Import the conversations in FILE, which may be an export's zip or folder.

    FILE is from ChatGPT, Claude, Gemini, Claude Code, Codex, Slack, WhatsApp, Telegram, Messenger, Discord, Zoom, Mem0
    or the MCP memory server; or it is WebVTT, SRT, CSV, messages as JSON, a "Name: text" transcript or LoCoMo.
    Importing it again adds only what is new, so an interrupted import resumes.
    """
    try:
        with progress_bar("messages") as advance:
            result = memory.ingest(file, dry_run=dry_run, progress=advance, **options)
    except KeyboardInterrupt:
        if not dry_run:
            click.echo("What was stored is kept. Run the same command to go on.", err=True)
        raise
    if as_json:
        print_json(result)
        return
    counts = {"new turns": result.new}
    if not dry_run:
        counts["claims"] = len(result.claims)
        counts["open conflicts"] = sum(conflict.status == "open" for conflict in result.conflicts)
    counts |= {"edited": result.edited, "unchanged": result.unchanged, "skipped": len(result.skipped)}
    lines = [
        f"Read {plain(file.name)} as {result.format}.",
        ", ".join(f"{name}: {count:,}" for name, count in counts.items()).capitalize(),
        *by_reason("Skipped", ((row.why, row.where) for row in result.skipped)),
        *by_reason("Stored but could not extract from", ((turn.error, turn.source_id) for turn in result.failed)),
    ]
    if counts.get("open conflicts"):
        lines.append("Settle the conflicts with `demur review`.")
    if dry_run:
        lines.append("This was a dry run: nothing was stored.")
    click.echo("\n".join(lines))
