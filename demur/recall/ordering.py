"""Second thoughts about the order of hits: the cross-encoder, and news before what it updates."""

from demur.core.validity import DAY
from demur.models.cross_encoders import relevance
from demur.recall import weights
from demur.recall.query import Query
from demur.recall.search import Found

RERANK_DEPTH = 30
CONTENDERS = 5


def rerank(query: Query, hits: list[Found]) -> None:
    """Blend the cross-encoder's opinion into the scores. Alone it ranks no better than the arms do."""
    texts = [
        "; ".join(link.lead.text for link in hit.path) or f"{hit.passage.revision.speaker}: {hit.text}"
        for hit in hits
        if hit.passage
    ]
    if texts:
        for hit, logit in zip(hits, relevance([(query.text, text) for text in texts]).tolist(), strict=True):
            hit.adjust("rerank", weights.RERANKER * logit)
        hits.sort(key=lambda hit: -hit.score)


def prefer_news(query: Query, hits: list[Found]) -> None:
    """If a speaker came back to the best hit's subject on a later day, put the later word first.

    This catches updates that no claim captured, such as "I've tried four so far" after "three".
    """
    if query.window or query.asks_earlier or query.asks_when or not hits or hits[0].passage is None:
        return
    first = hits[0]
    later = [hit for hit in hits[1:CONTENDERS] if _updates(hit, first)]
    if later and not _is_settled(first):
        news = max(later, key=lambda hit: hit.passage.revision.at.timestamp() if hit.passage else 0)
        news.adjust("prior", first.score - news.score + 0.001)
        hits.sort(key=lambda hit: -hit.score)


def _is_settled(first: Found) -> bool:
    """The fold has already weighed a single-valued claim against all later word on it."""
    return bool(first.path) and first.path[-1].lead.single


def _updates(hit: Found, first: Found) -> bool:
    new, old = hit.passage, first.passage
    if new is None or old is None or new.revision.speaker != old.revision.speaker or (hit.path and not hit.answers):
        return False
    if (new.revision.at - old.revision.at).total_seconds() < DAY / 24:
        return False
    similarity = float(new.partition.index.vectors[new.row] @ old.partition.index.vectors[old.row])
    restates = similarity >= weights.RESTATEMENT and hit.match >= first.match * weights.NEWS_SHARE
    # In a long turn the subject may be one aside, which its words show and its vector does not.
    return restates or new.coverage >= max(weights.MIN_COVERAGE, old.coverage * weights.NEWS_SHARE)
