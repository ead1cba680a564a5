"""The `demur` command."""

from typing import Any

import click

import demur
from demur import DemurError, Memory
from demur.interfaces import demo as story
from demur.interfaces import review as reviewing
from demur.interfaces.cli.ingest import ingest
from demur.interfaces.cli.options import json_option, print_json, with_memory
from demur.interfaces.terminal import plain, recall_lines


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


@main.command()
def setup() -> None:
    """Fetch the models now, so that nothing needs the network later."""
    demur.setup(lambda name: click.echo(f"The {name} is ready."))


@main.command()
def demo() -> None:
    """Play a short story: a fact, a move, a dispute and its resolution."""
    story.play()


main.add_command(ingest)


@main.command()
@click.argument("query")
@click.option("--mode", default="strict", show_default=True, help="strict, current, historical or associative.")
@click.option("--valid-at", help="Ask what was true at this time.")
@click.option("--known-at", help="Ask what was known at this time.")
@click.option("--limit", default=10, show_default=True, help="The most hits to show.")
@json_option
@with_memory()
def recall(memory: Memory, query: str, as_json: bool, **options: Any) -> None:
    """Show the claims and passages that bear on QUERY, with their sources."""
    result = memory.recall(query, **options)
    if as_json:
        print_json(result)
    else:
        click.echo("\n".join(recall_lines(result)))


@main.command()
@with_memory()
def review(memory: Memory) -> None:
    """Decide on conflicts and quarantined claims, with one key each."""
    reviewing.review(memory)
