"""`demur explore` and `demur graphml`."""

import sys
import webbrowser
from pathlib import Path
from typing import Any, BinaryIO

import click
import networkx as nx

from demur import Memory
from demur.interfaces.cli.options import known_at_option, mode_option, valid_at_option, with_memory
from demur.interfaces.terminal import plain


@click.command()
@click.argument("entity", required=False)
@click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, path_type=Path),
    default="memory.html",
    show_default=True,
    help="The file to write.",
)
@click.option("--open/--no-open", "browse", default=None, help="Open it in a browser.  [default: if in a terminal]")
@with_memory()
def explore(memory: Memory, entity: str | None, output: Path, browse: bool | None) -> None:
    """Write the graph and its history as one HTML file that works offline. It opens on ENTITY."""
    file = memory.show(entity).save(output)
    click.echo(f"Wrote {plain(str(file))}")
    if sys.stdout.isatty() if browse is None else browse:
        webbrowser.open(file.as_uri())


@click.command()
@click.argument("file", type=click.File("wb", lazy=True))
@mode_option
@valid_at_option
@known_at_option
@with_memory()
def graphml(memory: Memory, file: BinaryIO, **options: Any) -> None:
    """Write the claims to FILE as GraphML, for Gephi, yEd or Cytoscape. FILE may be - for standard output."""
    graph = memory.to_networkx(**options)
    nx.write_graphml(graph, file, named_key_ids=True)
    click.echo(f"Nodes: {graph.number_of_nodes():,}, edges: {graph.number_of_edges():,}", err=True)
