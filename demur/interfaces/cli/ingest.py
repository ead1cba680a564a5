"""`demur ingest`."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import click
from tqdm import tqdm

from demur import Memory
from demur.interfaces.cli.options import json_option, print_json, with_memory
from demur.interfaces.terminal import plain

_REASONS = 10
_PLACES = 3


@click.command()
@click.argument("file", type=click.Path(exists=True, path_type=Path))
@click.option("--scope", help="The rung to write to.  [default: user]")
@click.option("--dry-run", is_flag=True, help="Say what would be imported, and store nothing.")
@json_option
@with_memory(creates=True)
def ingest(memory: Memory, file: Path, scope: str | None, dry_run: bool, as_json: bool) -> None:
    """Import the conversations in FILE.

    FILE is a ChatGPT or Claude export, messages as JSON or JSON Lines, CSV, a "Name: text" transcript, a Mem0
    listing or LoCoMo. Importing it again adds only what is new, so an interrupted import resumes.
    """
    with tqdm(unit=" messages", leave=False, delay=0.5) as bar:

        def advance(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        try:
            result = memory.ingest(file, scope=scope, dry_run=dry_run, progress=advance)
        except KeyboardInterrupt:
            if not dry_run:
                bar.close()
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
        *_by_reason("Skipped", ((row.why, row.where) for row in result.skipped)),
        *_by_reason("Stored but could not extract from", ((turn.error, turn.source_id) for turn in result.failed)),
    ]
    if counts.get("open conflicts"):
        lines.append("Settle the conflicts with `demur review`.")
    if dry_run:
        lines.append("This was a dry run: nothing was stored.")
    click.echo("\n".join(lines))


def _by_reason(what: str, faults: Iterable[tuple[str, str]]) -> Iterator[str]:
    places: dict[str, list[str]] = {}
    for why, where in faults:
        places.setdefault(why, []).append(where)
    for why, found in sorted(places.items(), key=lambda pair: -len(pair[1]))[:_REASONS]:
        more = "; ..." if len(found) > _PLACES else ""
        yield plain(f"{what} {len(found):,}: {why[:300]} ({'; '.join(where[:120] for where in found[:_PLACES])}{more})")
    if len(places) > _REASONS:
        yield f"There are {len(places) - _REASONS:,} more reasons, which --json lists."
