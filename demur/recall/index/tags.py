"""The rows that have some metadata. A key is indexed when it is first asked for."""

from array import array
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from demur.core.keys.text import Span
from demur.core.metadata import Tag, Where, tags_of
from demur.core.records import Revision

_KEYS_KEPT = 16


class TagIndex:
    def __init__(self, rows: Sequence[tuple[Revision, Span]]) -> None:
        self._rows = rows  # they grow
        self._keys: dict[str, tuple[int, dict[Tag, array[int]]]] = {}  # each with the number of rows that it covers

    def _having(self, key: str) -> dict[Tag, "array[int]"]:
        done, having = self._keys.pop(key, (0, {}))
        for row in range(done, len(self._rows)):
            for tag in tags_of(self._rows[row][0].metadata, key):
                having.setdefault(tag, array("i")).append(row)
        self._keys = dict([*self._keys.items(), (key, (len(self._rows), having))][-_KEYS_KEPT:])
        return having

    def matching(self, where: Where, size: int) -> NDArray[np.bool_]:
        """Tell for each of the first `size` rows whether `where` admits it."""
        found = np.zeros((len(where.wanted), len(self._rows)), np.bool_)
        for matches, (key, tags) in zip(found, where.wanted.items(), strict=True):
            having = self._having(key)
            for tag in tags & having.keys():
                matches[having[tag]] = True
        return np.asarray(found[:, :size].all(axis=0))
