"""One question put to what a reader sees: the models' part, the search, and the choice of hits."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from demur.core.beliefs import Outlook
from demur.core.change import Vectors
from demur.core.validity import DAY
from demur.engine.runtime.session import Reader, Session
from demur.english import questions
from demur.models.embedding import DEFAULT_EMBEDDER, Embedder, embed
from demur.models.linking.inputs import WIDTH
from demur.recall import ordering
from demur.recall.anchors import anchored_time
from demur.recall.findings import Filters, Findings, Found
from demur.recall.gate import Vantage
from demur.recall.passages import Partition, Probe, make_probe
from demur.recall.query import Query, read_query
from demur.recall.search import Search
from demur.recall.secrecy import Secrecy


class Answer(NamedTuple):
    query: Query
    vantage: Vantage
    findings: Findings
    hits: list[Found]
    secrecy: Mapping[Outlook, Secrecy]


class Asker:
    def __init__(self, session: Session, filters: Filters, limit: int, *, rerank: bool) -> None:
        self._session, self._filters, self._limit, self._reranks = session, filters, limit, rerank
        self._model = session.embedder
        self._baseline = self._model.baseline  # it may run the model, so it is found before the store is held

    def ask(self, text: str, reader: Reader, vantage: Vantage, *, steers: bool) -> Answer:
        """With `steers`, a time that the question names takes the place of the vantage's."""
        session, ontology = self._session, self._session.settings.ontology
        query = read_query(
            text,
            user=session.principal.name,
            now=reader.now,
            outlooks=reader.outlooks,
            is_speaker=partial(_has_spoken, reader),
            ontology=ontology,
        )
        vantage = _steered(vantage, query, reader) if steers else vantage
        vector, partitions = self._embed(query.spoken), _partitions(session, reader)
        search = Search(
            query, self._probe(query, vector, partitions), partitions, vantage, self._filters, self._embed, ontology
        )
        findings = search.run(max(self._limit, ordering.RERANK_DEPTH if self._reranks else 0))
        if self._reranks:
            ordering.rerank(query, findings.hits, self._relevance)
        hits = search.admission.with_sequels(findings, self._limit)
        hits = ordering.with_instructions(hits, search.instructions(), self._limit)
        return Answer(query, vantage, findings, hits, search.secrecy)

    def _embed(self, text: str, embedder: Embedder | None = None) -> Vectors:
        model = embedder or self._model
        found: Vectors = self._session.unlocked(("embed", model.name, text), partial(model.queries, [text]))[0]
        return found

    def _relevance(self, pairs: Sequence[tuple[str, str]]) -> Sequence[float]:
        return self._session.unlocked(("rerank", *pairs), partial(self._session.settings.models.reranker, pairs))

    def _probe(self, query: Query, vector: Vectors, partitions: Sequence[Partition]) -> Probe:
        """Facts' vectors lie in the default embedder's space, whichever model the store has for its passages."""
        about, default = vector, Embedder(DEFAULT_EMBEDDER, embed)
        if self._model != default:
            has_facts = any(part.index.facts.records for part in partitions)
            about = self._embed(query.spoken, default) if has_facts else np.zeros(WIDTH, np.float32)
        return make_probe(query, vector, about, self._baseline, partitions)


def _has_spoken(reader: Reader, name: str) -> bool:
    return any(
        name in ledger.speakers and ledger.speakers[name] <= outlook.cap(ledger.scope)
        for outlook in reader.outlooks
        for ledger in outlook.ledgers
    )


def _partitions(session: Session, reader: Reader) -> list[Partition]:
    partitions = []
    for outlook in reader.outlooks:
        for ledger in outlook.ledgers:
            index = session.index(ledger.scope)
            if size := index.size(outlook.cap(ledger.scope)):
                partitions.append(Partition(ledger.scope, index, outlook, size))
    return partitions


def _steered(vantage: Vantage, query: Query, reader: Reader) -> Vantage:
    """Move the valid time to the one that the question names."""
    window = query.window or anchored_time(query, reader.outlooks, reader.now)
    # "What was my job before I retired?" looks back, even if no claim says when that was.
    is_unplaced = query.anchor and query.anchor[0] == "before" and questions.PAST_TENSE.search(query.text)
    if window is None:
        return replace(vantage, looks_back=query.looks_back or bool(is_unplaced))
    if window.end - window.start <= DAY and window.overlaps(vantage.window):
        return vantage  # "today" is now: what ended this morning is stale
    return replace(vantage, window=window)
