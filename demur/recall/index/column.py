"""The arrays that the indexes are made of."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray


class Column:
    """A numpy array that grows."""

    def __init__(self, dtype: DTypeLike, shape: tuple[int, ...] = (), room: int = 0) -> None:
        self._data = np.empty((max(room, 8), *shape), dtype)
        self._size = 0

    def append(self, value: Any) -> None:
        if self._size == len(self._data):
            grown = np.empty((self._size + self._size // 2 + 8, *self._data.shape[1:]), self._data.dtype)
            grown[: self._size] = self._data
            self._data = grown
        self._data[self._size] = value
        self._size += 1

    def __getstate__(self) -> dict[str, Any]:
        """The spare room is blanked, as it holds whatever was in that memory before."""
        spare = np.zeros((self._size // 16, *self._data.shape[1:]), self._data.dtype)
        return {"_data": np.concatenate([self[:], spare]), "_size": self._size}

    def __getitem__(self, index: Any) -> NDArray[Any]:
        found: NDArray[Any] = self._data[: self._size][index]
        return found

    def __setitem__(self, row: int, value: Any) -> None:
        self._data[row] = value


class VectorsBySeq:
    """Some records' vectors, at the precision at which the store keeps them."""

    def __init__(self, width: int) -> None:
        self._vectors = Column(np.float16, (width,))
        self._rows: dict[int, int] = {}

    def add(self, seq: int, vector: NDArray[Any]) -> None:
        self._rows[seq] = len(self._rows)
        self._vectors.append(vector)

    def __getitem__(self, seq: int) -> NDArray[np.float16]:
        return self._vectors[self._rows[seq]]
