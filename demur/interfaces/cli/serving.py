"""`demur serve` and `demur mcp`."""

from contextlib import closing
from importlib.util import find_spec
from pathlib import Path

import click

from demur import InvalidInputError, MissingExtraError
from demur.interfaces.cli.options import Command, Target, with_target
from demur.interfaces.serving.lease import Lease
from demur.interfaces.serving.tokens import Caller, read_tokens


def _network_options(command: Command) -> Command:
    for option in (
        click.option("--tokens", type=Path, help="A JSON file that maps bearer tokens to principals."),
        click.option("--port", default=8765, type=click.IntRange(1, 65535), show_default=True),
        click.option("--host", default="127.0.0.1", show_default=True, help="Any but loopback needs --tokens."),
    ):
        command = option(command)
    return command


def _require(extra: str, *modules: str) -> None:
    if missing := [module for module in modules if find_spec(module) is None]:
        raise MissingExtraError(f"This needs {missing[0]}. In demur's clone, run pip install '.[{extra}]'")


def _check_host(host: str, tokens: Path | None) -> None:
    from demur.interfaces.serving.guard import LOOPBACK

    if tokens is None and host not in LOOPBACK:
        raise InvalidInputError(f"Anyone who can reach {host} could read the memory. Give --tokens.")


@click.command()
@_network_options
@click.option("--workers", default=1, type=click.IntRange(1), show_default=True, help="Several need PostgreSQL.")
@with_target(creates=True)
def serve(target: Target, host: str, port: int, tokens: Path | None, workers: int) -> None:
    """Serve the HTTP API, the page where people settle disputes, and MCP."""
    _require("server", "fastapi", "uvicorn", "mcp")
    from demur.interfaces.http.app import Plan, run

    _check_host(host, tokens)
    if workers > 1 and target.is_folder:
        raise InvalidInputError("One process writes to a folder. For --workers, give --store a postgresql:// URL.")
    run(
        Plan(store=target.store, settings=target.settings, principal=target.principal, tokens=tokens),
        host,
        port,
        workers,
    )


@click.command()
@click.option("--http", is_flag=True, help="Serve streamable HTTP at /mcp, in place of stdio.")
@_network_options
@with_target(creates=True)
def mcp(target: Target, http: bool, host: str, port: int, tokens: Path | None) -> None:
    """Serve the memory over the Model Context Protocol."""
    _require("mcp", "mcp")
    from demur.interfaces.mcp.access import Access
    from demur.interfaces.mcp.server import build, over_http
    from demur.interfaces.serving.guard import Guard
    from demur.interfaces.serving.listening import listen

    if http:
        _check_host(host, tokens)
    elif tokens is not None:
        raise InvalidInputError("--tokens goes with --http. Over stdio, the principal is the one that --user names.")
    callers = Caller(target.principal) if tokens is None else read_tokens(tokens)
    # A URL may hold a password, which a model must not be shown.
    named = {"store": Path(target.store).expanduser().resolve()} if target.is_folder else target.settings
    store_options = [f"--{name}={named[name]}" for name in ("store", "tenant") if named.get(name)]
    with closing(Lease(target.open)) as lease:
        access = Access(lease.reading, lease.writing, None if http else Caller(target.principal), store_options)
        if http:
            click.echo(f"Serving at http://{host}:{port}/mcp", err=True)
            listen(Guard(over_http(access), callers, ["/mcp"]), host, port)
        else:
            build(access).run("stdio")
