"""What the commands share: the options that name a store and a principal, and their output."""

import getpass
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Any

import click
from pydantic_core import to_jsonable_python
from tqdm import tqdm

from demur import InvalidInputError, Memory, StoreError
from demur.interfaces.terminal import plain

Command = Callable[..., None]

_REASONS = 10
_PLACES = 3

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
valid_at_option = click.option("--valid-at", help="Ask what was true at this time.")
known_at_option = click.option("--known-at", help="Ask what was known at this time.")
mode_option = click.option(
    "--mode", default="strict", show_default=True, help="strict, current, historical or associative."
)


def pairs(given: Sequence[str], flag: str) -> list[tuple[str, Any]]:
    """Read NAME=VALUE options. A value is JSON, or else text."""
    found = []
    for pair in given:
        name, equals, value = pair.partition("=")
        if not (name and equals):
            raise InvalidInputError(f"{flag} takes NAME=VALUE, not {pair!r}.")
        with suppress(ValueError, RecursionError):
            value = json.loads(value, parse_constant=str)
        found.append((name, value))
    return found


def _metadata(_: click.Context, option: click.Parameter, given: Sequence[str]) -> dict[str, Any]:
    """A name that is given more than once has a list of values."""
    values: dict[str, list[Any]] = {}
    for name, value in pairs(given, option.opts[0]):
        values.setdefault(name, []).append(value)
    return {name: found[0] if len(found) == 1 else found for name, found in values.items()}


def _metadata_option(flag: str, help: str) -> Callable[[Command], Command]:
    return click.option(flag, multiple=True, metavar="NAME=VALUE", callback=_metadata, help=help)


metadata_option = _metadata_option("--metadata", "Kept with the source. VALUE is JSON, or else text.")
where_option = _metadata_option("--where", "Only from sources with this metadata. Repeat a name to allow more values.")


def paging_options(command: Command) -> Command:
    command = click.option("--offset", default=0, help="How many to pass over first.")(command)
    return click.option("--limit", type=int, help="The most to list.  [default: all]")(command)


def said_options(command: Command) -> Command:
    command = click.option("--said-before", help="Only what was said before this time.")(command)
    return click.option("--said-after", help="Only what was said at or after this time.")(command)


def print_json(result: Any) -> None:
    click.echo(json.dumps(to_jsonable_python(result, fallback=str, inf_nan_mode="strings"), indent=2))


def report(result: Any, as_json: bool, lines: Iterable[str], otherwise: str = "") -> None:
    if as_json:
        print_json(result)
    else:
        click.echo("\n".join(lines) or otherwise)


def by_reason(what: str, faults: Iterable[tuple[str, str]]) -> Iterator[str]:
    """Sum up (why, where) pairs, the commonest reason first."""
    places: dict[str, list[str]] = {}
    for why, where in faults:
        places.setdefault(why, []).append(where)
    for why, found in sorted(places.items(), key=lambda pair: -len(pair[1]))[:_REASONS]:
        more = "; ..." if len(found) > _PLACES else ""
        yield plain(f"{what} {len(found):,}: {why[:300]} ({'; '.join(where[:120] for where in found[:_PLACES])}{more})")
    if len(places) > _REASONS:
        yield f"There are {len(places) - _REASONS:,} more reasons, which --json lists."


@contextmanager
def progress_bar(unit: str) -> Iterator[Callable[[int, int], None]]:
    """Yield a function for a call's `progress`."""
    with tqdm(unit=f" {unit}", leave=False, delay=0.5) as bar:

        def advance(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield advance


@dataclass(frozen=True)
class Target:
    """A store and a principal, as the options name them."""

    store: str
    settings: dict[str, Any]
    principal: dict[str, Any]

    @property
    def is_folder(self) -> bool:
        return "://" not in self.store

    @property
    def is_missing(self) -> bool:
        return self.is_folder and not Path(self.store).expanduser().exists()

    def open(self, read_only: bool) -> Memory:
        return Memory(self.store, read_only=read_only, **self.settings, **self.principal)

    def open_or_preview(self, dry_run: bool) -> Memory:
        """A dry run must not make the store."""
        return Memory(**self.principal) if dry_run and self.is_missing else self.open(dry_run)


def with_target(*, creates: bool = False, role: str = "member") -> Callable[[Command], Command]:
    options = [
        click.option(
            "--store",
            default="memory.demur",
            envvar="DEMUR_STORE",
            show_default=True,
            show_envvar=True,
            help="The store's folder, or a postgresql:// URL.",
        ),
        click.option("--tenant", envvar="DEMUR_TENANT", show_envvar=True, help="The tenant, in PostgreSQL."),
        click.option("--user", envvar="DEMUR_USER", show_envvar=True, help="Who is calling; by default, your login."),
        click.option("--agent", help="The agent whose scope is read too."),
        click.option("--session", help="The conversation."),
        click.option("--workspace", help="The workspace that the user belongs to."),
        click.option("--role", default=role, show_default=True, help="guest, member, reviewer, auditor or owner."),
    ]
    if creates:
        options += [
            click.option("--engine", help="What keeps a new folder: kuzu or ladybug."),
            click.option("--extractor", help="A litellm model to extract with, in place of the local parser."),
            click.option("--linker", help="A litellm model to judge the links that the local model doubts."),
        ]

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(store: str, **arguments: Any) -> None:
            settings = {name: arguments.pop(name, None) for name in ("tenant", "engine", "extractor", "linker")}
            principal = {name: arguments.pop(name) for name in ("user", "agent", "session", "workspace", "role")}
            if principal["user"] is None:
                principal["user"] = getpass.getuser()
            target = Target(store, settings, principal)
            if target.is_missing and not creates:
                raise StoreError(f"There is no store at {store}. Name one with --store, or run `demur ingest`.")
            command(target, **arguments)

        decorated: Command = run
        for option in reversed(options):
            decorated = option(decorated)
        return decorated

    return decorate


def with_memory(*, writes: bool = False, creates: bool = False, role: str = "member") -> Callable[[Command], Command]:
    """Open the store for a command. One that only reads takes a snapshot, and so works beside a writer."""

    def decorate(command: Command) -> Command:
        @with_target(creates=creates, role=role)
        @wraps(command)
        def run(target: Target, **arguments: Any) -> None:
            changes = writes or creates or arguments.get("repair")
            with target.open_or_preview(bool(arguments.get("dry_run"))) if changes else target.open(True) as memory:
                command(memory, **arguments)

        return run

    return decorate
