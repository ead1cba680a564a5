"""`demur cypher`: one query, or a prompt."""

import csv
import json
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import date
from typing import Any

import click
import platformdirs
from pydantic_core import to_jsonable_python

from demur import Memory, QueryError
from demur.interfaces.cli.options import known_at_option, pairs, print_json, valid_at_option, with_memory
from demur.interfaces.terminal import dim, plain

_WIDEST_CELL = 60
_HISTORY_LINES = 1_000

Rows = Sequence[Mapping[str, Any]]


def _text(value: Any) -> str:
    if isinstance(value, list | dict):
        return json.dumps(to_jsonable_python(value, fallback=str), ensure_ascii=False)
    return "" if value is None else value.isoformat() if isinstance(value, date) else str(value)


def _print_table(columns: Sequence[str], rows: Rows) -> None:
    def cell(value: Any) -> str:
        text = plain(_text(value))
        return text if len(text) <= _WIDEST_CELL or len(columns) == 1 else text[: _WIDEST_CELL - 1] + "…"

    lines = [list(map(cell, line)) for line in (columns, *(row.values() for row in rows))]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    click.echo("\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines))
    click.echo(dim(f"({len(rows):,} row{'s' * (len(rows) != 1)})"))


def _print_csv(columns: Sequence[str], rows: Rows) -> None:
    def cell(value: Any) -> str:
        text = plain(_text(value)) if sys.stdout.isatty() else _text(value)
        is_formula = isinstance(value, str) and (text.lstrip()[:1] in tuple("=+-@＝＋－＠") or text[:1] in ("\t", "\r"))
        return f"'{text}" if is_formula else text

    # Every cell is quoted, since a spreadsheet may also split at semicolons and tabs.
    writer = csv.writer(sys.stdout, quoting=csv.QUOTE_ALL, lineterminator="\n")
    writer.writerows(map(cell, line) for line in (columns, *(row.values() for row in rows)))


_FORMATS: dict[str, Callable[[Sequence[str], Rows], None]] = {
    "table": _print_table,
    "csv": _print_csv,
    "json": lambda _, rows: print_json(rows),
}


@click.command()
@click.argument("query", required=False)
@click.option("--param", multiple=True, metavar="NAME=VALUE", help="The value of $NAME: JSON, or else text.")
@click.option("--format", "form", type=click.Choice(list(_FORMATS)), default="table", show_default=True)
@click.option("--json", "as_json", is_flag=True, help="The same as --format json.")
@click.option("--timeout", default=30.0, show_default=True, help="Seconds after which a query is stopped.")
@valid_at_option
@known_at_option
@with_memory()
def cypher(memory: Memory, query: str | None, param: Sequence[str], form: str, as_json: bool, **options: Any) -> None:
    """Run a read-only Cypher QUERY. Without one, read it from standard input, or prompt for queries."""
    parameters = dict(pairs(param, "--param"))

    def run(text: str) -> None:
        rows = memory.cypher(text, parameters, **options)
        _FORMATS["json" if as_json else form](rows.columns, rows)

    if query is not None or not sys.stdin.isatty():
        run(sys.stdin.read().removeprefix("\ufeff") if query is None else query)
        return
    click.echo("End a query with ; or an empty line. :refresh takes a new snapshot, and :quit leaves.")
    with _history():
        for text in _typed():
            try:
                memory.refresh() if text == ":refresh" else run(text)
            except QueryError as error:
                click.secho("\n".join(map(plain, str(error).splitlines()[:2])), fg="red", err=True)
            except KeyboardInterrupt:
                click.echo("\nStopped.")


def _typed() -> Iterator[str]:
    lines: list[str] = []
    while True:
        try:
            line = input("   ...> " if lines else "cypher> ")
        except KeyboardInterrupt:
            click.echo()
            lines = []
            continue
        except EOFError:
            click.echo()
            return
        text = "\n".join([*lines, line]).strip()
        if text in (":quit", "quit", "exit"):
            return
        is_whole = not line.strip() or text.endswith(";") or text == ":refresh"
        lines = [] if is_whole else [*lines, line]
        if is_whole and text:
            yield text


@contextmanager
def _history() -> Iterator[None]:
    try:
        import readline
    except ImportError:  # Windows, whose console has a history of its own
        yield
        return
    file = platformdirs.user_state_path("demur") / "cypher_history"
    with suppress(OSError):
        readline.read_history_file(file)
    try:
        yield
    finally:
        with suppress(OSError):
            file.parent.mkdir(parents=True, exist_ok=True)
            readline.set_history_length(_HISTORY_LINES)
            readline.write_history_file(file)
