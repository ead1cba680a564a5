"""`demur ingest`."""

from pathlib import Path

import click
from tqdm import tqdm

from demur import Memory
from demur.interfaces.cli.options import json_option, print_json, with_memory


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@json_option
@with_memory(creates=True)
def ingest(memory: Memory, file: Path, as_json: bool) -> None:
    """Add the conversations in FILE: messages as JSON or JSON Lines, or the LoCoMo format."""
    with tqdm(unit=" turns", leave=False, delay=0.5) as bar:

        def advance(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        receipt = memory.ingest(file, progress=advance)
    if as_json:
        print_json(receipt)
        return
    counts = {
        "new turns": len(receipt.sources),
        "claims": len(receipt.claims),
        "open conflicts": sum(conflict.status == "open" for conflict in receipt.conflicts),
        "skipped": len(receipt.rejected),
        "failed": len(receipt.failed),
    }
    click.echo(", ".join(f"{name}: {count:,}" for name, count in counts.items()).capitalize())
