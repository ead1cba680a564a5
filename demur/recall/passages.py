"""The vector and keyword arms, and the flow of their scores through a conversation."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from demur.core.beliefs import Outlook
from demur.core.change import Vectors
from demur.core.keys.text import Span
from demur.core.metadata import Where
from demur.core.records import Assertion, Fact, Revision
from demur.core.validity import DAY, Window
from demur.english.questions import TELLTALES
from demur.recall import weights
from demur.recall.index import ScopeIndex
from demur.recall.query import Query

# Things are often told some days after they happen.
_TOLD_WITHIN = 7 * DAY
# A matrix product's threads go on spinning. On fewer rows, that slows the next embedding by more than they save.
_THREADED_ROWS = 40_000

Rows = NDArray[np.intp]


def _cosines(vectors: Vectors, vector: Vectors) -> Vectors:
    found: Vectors = vectors @ vector if len(vectors) > _THREADED_ROWS else np.vecdot(vectors, vector)
    return found


@dataclass(frozen=True, slots=True)
class Partition:
    """A scope's index, with the beliefs through which the reader sees it."""

    scope: str
    index: ScopeIndex
    outlook: Outlook
    size: int

    def neighbours(self, rows: Rows) -> tuple[Rows, Rows]:
        """Return the row before each and the row after it. -1 stands for none, here and in `rows`."""
        after = self.index.after[rows]
        return np.where(rows < 0, -1, self.index.before[rows]), np.where((rows < 0) | (after >= self.size), -1, after)


@dataclass(frozen=True, slots=True)
class Probe:
    """A query as numbers."""

    vector: Vectors
    baseline: float  # the model's similarity between unrelated texts
    term_weights: dict[str, float]  # they sum to one
    mean_length: float
    about: Vectors  # the query in the space of the facts' vectors

    def similarity(self, vectors: Vectors) -> Vectors:
        found = _cosines(vectors, self.vector)
        return (found - self.baseline) / (1 - self.baseline) if self.baseline else found

    def coverage(self, stems: set[str]) -> float:
        return sum(
            weight if term in stems else weights.TELLTALE * weight
            for term, weight in self.term_weights.items()
            if term in stems or not stems.isdisjoint(TELLTALES.get(term, ()))
        )


def make_probe(
    query: Query, vector: Vectors, about: Vectors, baseline: float, partitions: Sequence[Partition]
) -> Probe:
    """Weigh the query's terms by how rare they are in what this reader can see, and nothing else."""
    rows = sum(part.size for part in partitions)
    length = sum(float(part.index.total_length[part.size - 1]) for part in partitions if part.size)
    rarity = {}
    for term in query.terms:
        having = sum(part.index.frequency(term, part.size) for part in partitions)
        rarity[term] = math.log(1 + (rows - having + 10.5) / (max(having, 1) + 0.5))
    total = sum(rarity.values())
    return Probe(
        vector, baseline, {term: value / total for term, value in rarity.items()}, length / max(rows, 1) or 1, about
    )


class Passage(NamedTuple):
    partition: Partition
    row: int
    similarity: float
    coverage: float
    context: float  # what it owes to the turns around it
    prior: float  # what it owes to who said it, when, and at what length
    match: float  # similarity and coverage together
    score: float

    @property
    def revision(self) -> Revision:
        return self.partition.index.rows[self.row][0]

    @property
    def span(self) -> Span:
        return self.partition.index.rows[self.row][1]


class Scan:
    """Every row of a partition, scored against one query."""

    def __init__(self, partition: Partition, query: Query, probe: Probe, said: Window, where: Where) -> None:
        self.partition = partition
        index, size = partition.index, partition.size
        self._similarity = probe.similarity(index.vectors[:size])
        # A turn that is mostly about something else is found through the one fact in it that answers.
        facts = index.facts.size(partition.outlook.cap(partition.scope))
        self._aboutness = _cosines(index.facts.vectors[:facts], probe.about)
        telling = np.flatnonzero(self._aboutness >= weights.MIN_SIMILARITY)
        np.maximum.at(self._similarity, index.facts.chunk[telling], weights.FACT * self._aboutness[telling])
        self._coverage = np.zeros(size, np.float32)
        for term, weight in probe.term_weights.items():
            rows, counts = index.postings(term, size)
            if term in TELLTALES:
                telling = np.concatenate([index.postings(sign, size)[0] for sign in TELLTALES[term]])
                self._coverage[np.setdiff1d(telling, rows)] += weights.TELLTALE * weight
            damping = 1 - weights.BM25_LENGTH + weights.BM25_LENGTH * index.length[rows] / probe.mean_length
            self._coverage[rows] += (
                weight * counts * (weights.BM25_SATURATION + 1) / (counts + weights.BM25_SATURATION * damping)
            )
        self._match = self._similarity + weights.KEYWORD * self._coverage
        self._query = query
        self._speakers = [index.speakers[name] for name in query.speakers if name in index.speakers]
        self._lift: dict[int, float] = {}
        self._order = self._match + self._pertinence(slice(size))
        if said != Window():
            self._order[(index.said[:size] < said.start) | (index.said[:size] >= said.end)] = -np.inf
        if where:
            self._order[~index.tags.matching(where, size)] = -np.inf

    def aboutness(self, fact: Fact) -> float:
        row = self.partition.index.facts.rows.get(fact.id)
        return 0.0 if row is None else float(self._aboutness[row])

    def _pertinence(self, rows: slice | Rows) -> Vectors:
        index, window = self.partition.index, self._query.window
        speakers = index.speaker[rows]
        bonus = np.zeros(len(speakers), np.float32)
        for speaker in self._speakers:
            bonus += np.float32(weights.NAMED_SPEAKER) * (speakers == speaker)
        if window is not None and window.end - window.start < math.inf:
            said = index.said[rows]
            bonus += np.float32(weights.SAID_AT_THE_TIME) * (
                (said >= window.start) & (said < window.end + _TOLD_WITHIN)
            )
        return bonus

    def best(self, count: int) -> list[Passage]:
        """Return the rows that match best, with the turns around them."""
        index, size = self.partition.index, self.partition.size
        top = np.argpartition(-self._order, count)[:count] if count < size else np.arange(size)
        top = top[np.isfinite(self._order[top])]
        self._lift = {}
        for conversation, match in zip(index.conversation[top].tolist(), self._match[top].tolist(), strict=True):
            self._lift[conversation] = max(self._lift.get(conversation, 0.0), match)
        rows = np.unique(np.concatenate([top, *self.partition.neighbours(top)]))
        return self.passages(rows[(rows >= 0) & (self._order[rows] > -np.inf)])

    def newest(self, window: Window | None, speakers: set[str]) -> Iterator[Passage]:
        """Yield the rows that the filters leave, the last said first. With no `speakers`, anyone's will do."""
        index, rows = self.partition.index, np.flatnonzero(self._order > -np.inf)
        if window is not None:
            rows = rows[(index.said[rows] >= window.start) & (index.said[rows] < window.end)]
        if speakers:
            rows = rows[np.isin(index.speaker[rows], [index.speakers.get(name, -1) for name in speakers])]
        for row in rows[np.argsort(index.said[rows], kind="stable")][::-1]:
            yield from self.passages(np.array([row]))

    def holding(self, said: Assertion | Fact) -> Passage:
        return self.passages(np.array([self.partition.index.row_of(said)]))[0]

    def passages(self, rows: Rows) -> list[Passage]:
        index = self.partition.index
        before, after = self.partition.neighbours(rows)
        further_before, further_after = self.partition.neighbours(before)[0], self.partition.neighbours(after)[1]
        own = self._match[rows]

        def lent(neighbours: Rows) -> Vectors:
            # A turn with no neighbour on a side stands in for it, so that lone facts rank with talk.
            found: Vectors = np.where(neighbours >= 0, np.maximum(self._match[neighbours], 0), own / 2)
            return found

        replies = (before >= 0) & index.asks[before]
        context = lent(before) * np.where(replies, weights.TO_REPLY, weights.TO_NEIGHBOUR)
        context += weights.TO_NEIGHBOUR * (lent(after) + (lent(further_before) + lent(further_after)) / 2)
        lifts = [self._lift.get(conversation, 0.0) for conversation in index.conversation[rows].tolist()]
        context += weights.TO_CONVERSATION * np.maximum(lifts, own)
        prior = self._pertinence(rows) - weights.ASKS * index.asks[rows]
        prior += weights.SUBSTANCE * np.log(np.clip(index.length[rows], 1, weights.FULL_LENGTH) / weights.FULL_LENGTH)
        prior += weights.FITTING_ANSWER * (
            (index.dated[rows] & self._query.asks_when) | (index.counted[rows] & self._query.asks_amount)
        )
        columns = (rows, self._similarity[rows], self._coverage[rows], context, prior, own, own + context + prior)
        return [Passage(self.partition, *values) for values in zip(*(c.tolist() for c in columns), strict=True)]
