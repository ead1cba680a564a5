"""The `demur` command."""

from typing import Any

import click

import demur
from demur import DemurError, InvalidInputError, NotFoundError, PermissionDeniedError
from demur.interfaces import demo as story
from demur.interfaces.cli import cypher, explore, ingest, operating, reading, serving, sync, writing
from demur.interfaces.terminal import plain, prepare_streams

_EXIT_CODES = {InvalidInputError: 2, NotFoundError: 3, PermissionDeniedError: 4}


class _Commands(click.Group):
    def make_context(self, *arguments: Any, **options: Any) -> click.Context:
        prepare_streams()
        return super().make_context(*arguments, **options)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except DemurError as error:
            click.echo(f"Error: {plain(str(error))}", err=True)
            ctx.exit(next((code for kind, code in _EXIT_CODES.items() if isinstance(error, kind)), 1))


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


for _module in (cypher, explore, ingest, operating, reading, serving, sync, writing):
    for _command in vars(_module).values():
        if isinstance(_command, click.Command):
            main.add_command(_command)
