"""show(): one HTML page that holds the graph, its history and the code that draws them."""

import base64
import hashlib
import json
import tempfile
from html import escape
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

from demur.core.errors import InvalidInputError, NotFoundError
from demur.core.keys.text import normal
from demur.core.limits import PathLike, as_path
from demur.engine.runtime.session import Session
from demur.engine.runtime.terms import Value, term_of
from demur.views.chronicle import Chronicle

_SCRIPTS = (
    "vendor/cytoscape.min.js",
    "chronicle.js",
    "search.js",
    "layout.js",
    "drawing.js",
    "panel.js",
    "explorer.js",
)
# A page in a frame takes the frame's colour scheme for the reader's preference.
_THEMES = """
:is([data-jp-theme-light=false], .vscode-dark) iframe[title="demur explorer"] { color-scheme: dark }
:is([data-jp-theme-light=true], .vscode-light) iframe[title="demur explorer"] { color-scheme: light }
"""


class Explorer:
    """A page that a notebook displays, and that `save` writes to a file."""

    def __init__(self, page: str | dict[str, Any]) -> None:
        self._page = page  # finished, or the data to draw

    @property
    def html(self) -> str:
        """The whole page."""
        return self._page if isinstance(self._page, str) else _page(self._page)

    @property
    def data(self) -> dict[str, Any]:
        """What the page draws, in a form that may change between releases. Post it to the page's frame to redraw."""
        return {} if isinstance(self._page, str) else self._page

    def save(self, path: PathLike) -> Path:
        """Write the page, whole or not at all, to a file that only its owner can read. Return the file's path.

        Args:
            path: The HTML file to write. One that exists is replaced.
        """
        file = as_path(path, "path")
        try:
            with tempfile.TemporaryDirectory(dir=file.parent, prefix=".demur") as folder:
                draft = Path(folder, "page")
                draft.touch(0o600)
                draft.write_bytes(self.html.encode())
                draft.replace(file)
        except OSError as error:
            raise InvalidInputError(f"Cannot write {file}: {error.strerror}.") from None
        return file

    def __repr__(self) -> str:
        return "<Explorer: display it in a notebook, or save() it as an HTML file>"

    def _repr_html_(self) -> str:
        style = "width:100%;height:680px;border:1px solid rgba(128,128,128,.35);border-radius:6px;box-sizing:border-box"
        frame = f'<iframe title="demur explorer" sandbox="allow-scripts" style="{style}" srcdoc="{escape(self.html)}">'
        return f"<div>{frame}</iframe><style>{_THEMES}</style></div>"


def show(session: Session, entity: Value | None) -> Explorer:
    principal = session.principal
    term, reader = None if entity is None else term_of(session, entity, "entity"), session.detached()
    named = [key for outlook in reader.outlooks for key in outlook.entities(term)] if term else []
    chronicle = Chronicle(reader, principal.user)
    found = (chronicle.node_of(key) for key in (named if term else [normal(principal.name)]))
    focus = next((node for node in found if node is not None), None)
    if term and focus is None:
        raise NotFoundError(f"There is no entity {entity!r}.")
    reader_name = f"{principal.name} ({principal.role})"
    return Explorer(chronicle.as_json() | {"reader": reader_name, "focus": focus, "asked": term is not None})


def _asset(name: str) -> str:
    return files("demur.views").joinpath("page", *name.split("/")).read_text(encoding="utf-8")


def _page(data: dict[str, Any]) -> str:
    """The page's policy lets no script run but these, and lets nothing be fetched or sent."""
    scripts = [_asset(name) for name in _SCRIPTS]
    hashes = (base64.b64encode(hashlib.sha256(script.encode()).digest()).decode() for script in scripts)
    return Template(_asset("explorer.html")).substitute(
        hashes=" ".join(f"'sha256-{digest}'" for digest in hashes),
        style=_asset("explorer.css"),
        data=json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c"),
        scripts="\n".join(f"<script>{script}</script>" for script in scripts),
    )
