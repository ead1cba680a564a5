"""recall()."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial

import numpy as np

from demur.core.beliefs import ConflictStatus
from demur.core.change import Vectors
from demur.core.errors import InvalidInputError, choice
from demur.core.keys.text import required
from demur.core.limits import MAX_QUERY_CHARS, positive
from demur.core.metadata import Metadata, Where, decode_metadata
from demur.core.records import Certainty
from demur.core.results import Explanation, Hit, Linked, Recall, Scored, Withheld
from demur.core.statements import Voice
from demur.core.validity import DAY, TimeLike, Window, optional_time
from demur.engine.read.claims import vantage_at
from demur.engine.runtime.presenter import Presenter
from demur.engine.runtime.session import Reader, Session
from demur.models.embedding import DEFAULT_EMBEDDER, Embedder, embed
from demur.models.linking.inputs import WIDTH
from demur.recall import context, ordering
from demur.recall.anchors import anchored_time
from demur.recall.findings import Filters, Found, turns_of
from demur.recall.gate import Mode, Vantage
from demur.recall.passages import Partition, make_probe
from demur.recall.query import Query, read_query
from demur.recall.search import Search
from demur.recall.secrecy import Secrecy


def make_filters(
    exclude: Iterable[str] | None, said_after: TimeLike | None, said_before: TimeLike | None, where: Metadata | None
) -> Filters:
    after, before = optional_time(said_after, "said_after"), optional_time(said_before, "said_before")
    if after and before and before <= after:
        raise InvalidInputError("said_before must be after said_after.")
    if exclude is not None and not isinstance(exclude, Iterable):
        raise InvalidInputError("exclude must be a list of source ids.")
    sources = frozenset([exclude] if isinstance(exclude, str) else map(str, exclude or ()))
    said = Window(after.timestamp() if after else -math.inf, before.timestamp() if before else math.inf)
    return Filters(sources, said, Where.of(where))


def recall(
    session: Session,
    text: str,
    *,
    mode: str,
    valid_at: TimeLike | None,
    known_at: TimeLike | None,
    limit: int,
    max_tokens: int | None,
    filters: Filters,
    rerank: bool,
) -> Recall:
    asked, count = required(text, "The query", MAX_QUERY_CHARS), positive(limit, "limit")
    budget = context.DEFAULT_MAX_TOKENS if max_tokens is None else positive(max_tokens, "max_tokens")
    when, model = optional_time(valid_at, "valid_at"), session.embedder
    baseline = model.baseline

    def embed_one(words: str, embedder: Embedder = model) -> Vectors:
        found: Vectors = session.unlocked(("embed", embedder.name, words), partial(embedder, [words]))[0]
        return found

    def relevance(pairs: Sequence[tuple[str, str]]) -> Sequence[float]:
        return session.unlocked(("rerank", *pairs), partial(session.settings.models.reranker, pairs))

    with session.reading(optional_time(known_at, "known_at")) as reader:
        vantage = vantage_at(choice(Mode, mode, "mode"), when, reader.now)
        query = read_query(
            asked,
            user=session.principal.name,
            now=reader.now,
            outlooks=reader.outlooks,
            is_speaker=lambda name: _has_spoken(reader, name),
            ontology=session.settings.ontology,
        )
        if when is None:
            vantage = _steered(vantage, query, reader)
        vector = embed_one(query.spoken)
        partitions = _partitions(session, reader)
        # Facts' vectors lie in the default embedder's space, whichever model the store has for its passages.
        is_foreign = model != (default := Embedder(DEFAULT_EMBEDDER, embed))
        about = np.zeros(WIDTH, np.float32) if is_foreign else vector
        if is_foreign and any(part.index.facts.records for part in partitions):
            about = embed_one(query.spoken, default)
        probe = make_probe(query, vector, about, baseline, partitions)
        search = Search(query, probe, partitions, vantage, filters, embed_one)
        findings = search.run(max(count, ordering.RERANK_DEPTH if rerank else 0))
        if rerank:
            ordering.rerank(query, findings.hits, relevance)
        chosen = search.admission.with_sequels(findings, count)
        links = _links([*chosen, *findings.ended], chosen)
        presenters = {outlook: Presenter(outlook, vantage, session.principal.user) for outlook in reader.outlooks}
        hits = [_hit(f, presenters[f.outlook], search.secrecy[f.outlook], filters.where) for f in chosen]
        withheld = [
            Withheld(
                conflict_id=dispute.id,
                status=dispute.status,
                topic=presenter.topic(dispute, session.settings.ontology),
                question=presenter.question(dispute),
            )
            for dispute in findings.disputes.values()
            for presenter in [presenters[reader.home(dispute.sides[0].lead.scope)]]
        ]
    start, end = (datetime.fromtimestamp(bound, UTC) if math.isfinite(bound) else None for bound in vantage.window)
    explanation = Explanation(
        entities=sorted({name or session.principal.name for name in query.entities.values()}),
        valid_from=start,
        valid_until=end,
        hits=[
            Scored(text=h.text, score=h.score, arms={"graph": 0.0} | f.arms) for h, f in zip(hits, chosen, strict=True)
        ],
        refused=findings.refused,
        links=links,
    )
    leads = [chosen.index(found.follows) if found.follows in chosen else None for found in chosen]
    block = context.render(hits, leads, withheld, budget)
    return Recall(hits=hits, withheld=withheld, context=block, explanation=explanation)


def _links(found: Sequence[Found], shown: Sequence[Found]) -> list[Linked]:
    """Return the links by which the hits came with others, or in the place of refused ones."""
    sources = {hit.passage.revision.source for hit in shown if hit.passage}
    links = {}
    for hit in found:
        own = {said.source for link in hit.path for said in link.assertions} | {
            hit.passage and hit.passage.revision.source
        }
        for bond in hit.outlook.bonds_on(said.id for said, _ in hit.sequels if said.source in sources):
            link, earlier, later = bond.link, bond.earlier[0].source, bond.later[0].source
            if own & {earlier, later} and bond.certainty not in (Certainty.CLEARED, Certainty.DISMISSED):
                links[link.id] = Linked(
                    id=link.id, certainty=bond.certainty.value, relation=link.bearing, earlier=earlier, later=later
                )
    return list(links.values())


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
    if window is None or (window.end - window.start <= DAY and window.overlaps(vantage.window)):
        return vantage  # "today" is now: what ended this morning is stale
    return replace(vantage, window=window)


def _hit(found: Found, presenter: Presenter, secrecy: Secrecy, where: Where) -> Hit:
    if found.path:
        claim = presenter.claim(found.path[-1], found.verdict)
        turns = sorted(turns_of(found.path[-1], found.outlook), key=lambda turn: where.admits(turn.metadata))[::-1]
        return Hit(
            kind="claim",
            text=claim.text,
            score=found.score,
            sources=list(dict.fromkeys(turn.source for turn in turns)),
            at=turns[0].at,
            speaker=turns[0].speaker,
            claim=claim,
            labels=claim.labels,
            updated_by=found.updated_by,
            path=[link.lead.text for link in found.path] if len(found.path) > 1 else [],
            metadata=decode_metadata(turns[0].metadata),
        )
    assert found.passage is not None
    revision, verdict = found.passage.revision, found.verdict
    labels = [reason.value for reason in verdict.reasons if reason not in verdict.refusals]
    labels += ["outdated"] * verdict.outdated
    labels += ["challenged"] * any(dispute.status is ConflictStatus.SUSPECTED for dispute in verdict.disputes)
    labels += ["excerpt"] * (not found.is_whole) + [revision.voice.value] * (revision.voice is not Voice.USER)
    labels += ["sensitive"] * bool(secrecy.held(found.text, revision))
    return Hit(
        kind="passage",
        text=secrecy.masked(found.text, revision),
        score=found.score,
        sources=[revision.source],
        at=revision.at,
        speaker=revision.speaker,
        labels=labels,
        updated_by=found.updated_by,
        metadata=decode_metadata(revision.metadata),
    )
