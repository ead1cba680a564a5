"""Store formats, and the steps from each to the next. Folders, exports and PostgreSQL all read through these.

A store of an older format is upgraded record by record as it is read. Opening it for writing then stores the result
in one atomic rebuild, which also derives the graph's tables afresh.
"""

import json
from collections.abc import Callable
from typing import Any

from demur.core.errors import StoreError
from demur.core.keys.ids import make_id

Body = dict[str, Any]


def _to_2(kind: str, body: Body) -> tuple[str, Body]:
    """A model's suspicion becomes a link that clashes."""
    if kind != "Suspicion":
        return kind, body
    name, firm = make_id("l", body.pop("conflict")), body.pop("firm", False)
    certainty, score = ("firm", 0.9) if firm else ("likely", 0.5)  # the least that the model had to give for each
    return "Link", body | {"id": name, "bearing": "clashes", "certainty": certainty, "score": score}


# Each step under the format that it leads to. It must leave a record of a later format as it is, since a reader
# may go on reading while another process migrates.
MIGRATIONS: dict[int, Callable[[str, Body], tuple[str, Body]]] = {2: _to_2}

FORMAT_VERSION = max(MIGRATIONS)


def check_format(version: int, where: object) -> None:
    if version > FORMAT_VERSION:
        raise StoreError(
            f"{where} has store format {version}, and this demur reads up to {FORMAT_VERSION}. Upgrade demur."
        )


def upgraded(kind: str, body: str, version: int) -> tuple[str, str]:
    """Return a record's kind and JSON as the current format has them."""
    if version == FORMAT_VERSION:
        return kind, body
    fields = json.loads(body)
    for step in range(version + 1, FORMAT_VERSION + 1):
        kind, fields = MIGRATIONS[step](kind, fields)
    return kind, json.dumps(fields)
