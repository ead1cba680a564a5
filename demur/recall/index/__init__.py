"""One scope's search index. It lives in memory, and is derived from the store."""

import math
from array import array
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from demur.core.change import Vectors
from demur.core.keys.lexicon import MONTHS
from demur.core.keys.text import Span, chunks, normal, stem, terms
from demur.core.records import Assertion, Fact, Record, Revision
from demur.core.statements import Origin, Voice
from demur.english import signals
from demur.recall.index.column import Column, VectorsBySeq
from demur.recall.index.facts import FactIndex
from demur.recall.index.tags import TagIndex

# A longer silence begins a new conversation.
_CONVERSATION_GAP = 6 * 3600


class ScopeIndex:
    """A row for each chunk of each revision, in the order recorded, so that a prefix is an earlier state."""

    def __init__(self, width: int, room: int = 0) -> None:
        self.rows: list[tuple[Revision, Span]] = []
        self.first_row: dict[tuple[str, int], int] = {}
        self.vectors = Column(np.float32, (width,), room)
        self.seq = Column(np.int64)
        self.said = Column(np.float64)
        self.length = Column(np.float32)
        self.total_length = Column(np.float64)
        self.speaker = Column(np.int32)
        self.conversation = Column(np.int32)
        self.asks = Column(np.bool_)
        self.dated = Column(np.bool_)
        self.counted = Column(np.bool_)
        self.before = Column(np.intp)  # the row of the turn that this one follows, or -1
        self.after = Column(np.intp)  # the first row that follows this one, or -1
        self.speakers: dict[str, int] = {}
        self.claim_vectors = VectorsBySeq(width)
        self.facts = FactIndex()
        self.tags = TagIndex(self.rows)
        self._postings: dict[str, tuple[array[int], array[int]]] = {}
        self._last_row: dict[str, int] = {}
        self._width = width

    def extend(self, records: Iterable[Record], vectors: Mapping[int, NDArray[Any]]) -> None:
        for record in records:
            found = vectors.get(record.seq)
            if found is not None and isinstance(record, Assertion):
                self.claim_vectors.add(record.seq, found.reshape(self._width))
            elif found is not None and isinstance(record, Fact) and (record.source, record.revision) in self.first_row:
                row = self.row_of(record)
                self.facts.add(record, found, row, spoken=self.rows[row][0].voice is not Voice.FACT)
            elif found is not None and isinstance(record, Revision):
                self.first_row[record.source, record.number] = len(self.rows)
                before = self._last_row.get(record.follows or "", -1)
                for span, vector in zip(chunks(record.text), found.reshape(-1, self._width), strict=False):
                    before = self._add(record, span, vector, before)
                self._last_row[record.source] = before

    def _add(self, revision: Revision, span: Span, vector: Vectors, before: int) -> int:
        row, text, said = len(self.rows), revision.text[span[0] : span[1]], revision.at.timestamp()
        counts = Counter(terms(text))
        length = counts.total()
        counts.update([stem(MONTHS[revision.at.month - 1]), str(revision.at.year)])
        for term, count in counts.items():
            rows, frequencies = self._postings.setdefault(term, (array("i"), array("i")))
            rows.append(row)
            frequencies.append(count)
        # Facts and untrusted text are no part of the talk, and lend their scores to nothing.
        talk = revision.voice is not Voice.FACT and revision.origin is not Origin.UNTRUSTED
        linked = talk and before >= 0 and abs(said - self.said[before]) <= _CONVERSATION_GAP
        self.rows.append((revision, span))
        self.before.append(before if linked else -1)
        self.after.append(-1)
        if linked and self.after[before] < 0:
            self.after[before] = row
        self.conversation.append(self.conversation[before] if linked else row)
        self.vectors.append(vector)
        self.seq.append(revision.seq)
        self.said.append(said)
        self.length.append(length)
        self.total_length.append(length + (self.total_length[row - 1] if row else 0))
        self.speaker.append(self.speakers.setdefault(normal(revision.speaker), len(self.speakers)))
        self.asks.append("?" in text[-200:].rpartition(".")[2])
        self.dated.append(bool(signals.TIME_WORDS.search(text)))
        self.counted.append(bool(signals.NUMBER.search(text)))
        return row if talk else before

    def row_of(self, said: Assertion | Fact) -> int:
        """Return the row in which something that was said begins."""
        row = self.first_row[said.source, said.revision]
        while self.rows[row][1][1] <= said.span[0]:
            row += 1
        return row

    def size(self, cap: float) -> int:
        """Return how many rows a reader with this cap sees."""
        return len(self.rows) if cap == math.inf else int(np.searchsorted(self.seq[:], cap, side="right"))

    def frequency(self, term: str, size: int) -> int:
        return bisect_left(self._postings[term][0], size) if term in self._postings else 0

    def postings(self, term: str, size: int) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """Return the rows that have a term, and how often each has it."""
        rows, frequencies = (np.array(part, dtype=np.int32) for part in self._postings.get(term, ((), ())))
        count = int(np.searchsorted(rows, size))
        return rows[:count], frequencies[:count]
