"""`demur mcp`."""

from importlib.util import find_spec
from pathlib import Path

import click

from demur import InvalidInputError, MissingExtraError
from demur.interfaces.cli.options import Target, with_target

_LOOPBACK = ("127.0.0.1", "localhost", "::1")


@click.command()
@click.option("--http", is_flag=True, help="Serve streamable HTTP at /mcp, in place of stdio.")
@click.option("--host", default=_LOOPBACK[0], show_default=True, help="Any but loopback needs --tokens.")
@click.option("--port", default=8765, type=click.IntRange(1, 65535), show_default=True)
@click.option("--tokens", type=Path, help="A JSON file that maps bearer tokens to principals.")
@with_target(creates=True)
def mcp(target: Target, http: bool, host: str, port: int, tokens: Path | None) -> None:
    """Serve the memory over the Model Context Protocol."""
    if find_spec("mcp") is None:
        raise MissingExtraError("This needs the MCP SDK. Install it with: pip install 'demur[mcp]'")
    from demur.interfaces.mcp.access import Access
    from demur.interfaces.mcp.server import build
    from demur.interfaces.serving.lease import Lease
    from demur.interfaces.serving.tokens import read_tokens

    if tokens is not None and not http:
        raise InvalidInputError("--tokens goes with --http. Over stdio, the principal is the one that --user names.")
    if http and tokens is None and host not in _LOOPBACK:
        raise InvalidInputError(f"Anyone who can reach {host} could read the memory. Give --tokens.")
    principals = None if tokens is None else read_tokens(tokens)
    # A URL may hold a password, which a model must not be shown.
    named = {"store": Path(target.store).expanduser().resolve()} if target.is_folder else target.settings
    store_options = [f"--{name}={named[name]}" for name in ("store", "tenant") if named.get(name)]
    lease = Lease(target.open)
    try:
        server = build(Access(lease, target.principal, principals, store_options))
        if http:
            click.echo(f"Serving at http://{host}:{port}/mcp", err=True)
            server.run("streamable-http", host=host, port=port)
        else:
            server.run("stdio")
    finally:
        lease.close()
