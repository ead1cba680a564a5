"""The vectors of one scope's facts. The linker finds its candidates by them, and recall the turns that answer."""

import math
from bisect import bisect_right

import numpy as np

from demur.core.change import Vectors
from demur.core.records import Fact
from demur.models.linking.inputs import WIDTH
from demur.recall.index.column import Column


class FactIndex:
    """A row for each fact, in the order recorded."""

    def __init__(self) -> None:
        self.records: list[Fact] = []
        self.rows: dict[str, int] = {}
        self.vectors = Column(np.float32, (WIDTH,))
        self.spoken = Column(np.bool_)  # it was not given as a structured fact
        self.chunk = Column(np.intp)  # the row of the scope's index in which it begins

    def add(self, fact: Fact, vector: Vectors, chunk: int, *, spoken: bool) -> None:
        self.rows[fact.id] = len(self.records)
        self.records.append(fact)
        self.vectors.append(vector.reshape(WIDTH).astype(np.float16))  # as the store keeps it
        self.spoken.append(spoken)
        self.chunk.append(chunk)

    def size(self, cap: float) -> int:
        return len(self.records) if cap == math.inf else bisect_right(self.records, cap, key=lambda fact: fact.seq)
