"""What the commands share: the options that name a store and a principal, and JSON output."""

import getpass
import json
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click
from pydantic_core import to_jsonable_python

from demur import Memory, StoreError

Command = Callable[..., None]

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")


def print_json(result: Any) -> None:
    click.echo(json.dumps(to_jsonable_python(result), indent=2))


def with_memory(*, creates: bool = False) -> Callable[[Command], Command]:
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
                raise StoreError(f"There is no store at {store}. Name one with --store, or run `demur ingest`.")
            name = getpass.getuser() if user is None else user
            # A dry run on a store that does not exist yet must not make one.
            place = None if arguments.get("dry_run") and not store.exists() else store
            with Memory(place, user=name, workspace=workspace, role=role) as memory:
                command(memory, **arguments)

        return run

    return decorate
