"""The `demur` command."""

import getpass
import json
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click
from tqdm import tqdm

import demur
from demur import DemurError, Memory
from demur.interfaces import demo as story
from demur.interfaces import review as reviewing
from demur.interfaces.terminal import plain, recall_lines

Command = Callable[..., None]


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except DemurError as error:
            raise click.ClickException(plain(str(error))) from error


@click.group(cls=_Commands)
@click.version_option(package_name="demur")
def main() -> None:
    """A knowledge-graph memory for AI agents that declines to assert what is in dispute."""


def _with_memory(*, creates: bool = False) -> Callable[[Command], Command]:
    """Give a command the options that name a store and a principal, and open it."""

    def decorate(command: Command) -> Command:
        @click.option(
            "--store",
            type=Path,
            default="memory.demur",
            envvar="DEMUR_STORE",
            show_default=True,
            help="The store's folder.",
        )
        @click.option("--user", envvar="DEMUR_USER", help="Who is calling.  [default: your login name]")
        @click.option("--workspace", help="The workspace that the user belongs to.")
        @click.option("--role", default="member", show_default=True, help="guest, member, reviewer, auditor or owner.")
        @wraps(command)
        def run(store: Path, user: str | None, workspace: str | None, role: str, **arguments: Any) -> None:
            if not creates and not store.exists():
                raise demur.StoreError(f"There is no store at {store}. Name one with --store, or run `demur ingest`.")
            name = getpass.getuser() if user is None else user
            with Memory(store, user=name, workspace=workspace, role=role) as memory:
                command(memory, **arguments)

        return run

    return decorate


_json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")


def _print_json(result: Any) -> None:
    click.echo(json.dumps(result.model_dump(mode="json"), indent=2))


@main.command()
def setup() -> None:
    """Fetch the models now, so that nothing needs the network later."""
    demur.setup(lambda name: click.echo(f"The {name} is ready."))


@main.command()
def demo() -> None:
    """Play a short story: a fact, a move, a dispute and its resolution."""
    story.play()


@main.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@_json_option
@_with_memory(creates=True)
def ingest(memory: Memory, file: Path, as_json: bool) -> None:
    """Add the conversations in FILE: messages as JSON or JSON Lines, or the LoCoMo format."""
    with tqdm(unit=" turns", leave=False, delay=0.5) as bar:

        def advance(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        receipt = memory.ingest(file, progress=advance)
    if as_json:
        _print_json(receipt)
        return
    counts = {
        "new turns": len(receipt.sources),
        "claims": len(receipt.claims),
        "open conflicts": sum(conflict.status == "open" for conflict in receipt.conflicts),
        "skipped": len(receipt.rejected),
        "failed": len(receipt.failed),
    }
    click.echo(", ".join(f"{name}: {count:,}" for name, count in counts.items()).capitalize())


@main.command()
@click.argument("query")
@click.option("--mode", default="strict", show_default=True, help="strict, current, historical or associative.")
@click.option("--valid-at", help="Ask what was true at this time.")
@click.option("--known-at", help="Ask what was known at this time.")
@click.option("--limit", default=10, show_default=True, help="The most hits to show.")
@_json_option
@_with_memory()
def recall(memory: Memory, query: str, as_json: bool, **options: Any) -> None:
    """Show the claims and passages that bear on QUERY, with their sources."""
    result = memory.recall(query, **options)
    if as_json:
        _print_json(result)
    else:
        click.echo("\n".join(recall_lines(result)))


@main.command()
@_with_memory()
def review(memory: Memory) -> None:
    """Decide on conflicts and quarantined claims, with one key each."""
    reviewing.review(memory)
