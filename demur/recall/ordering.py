"""Second thoughts about the order of hits: the cross-encoder's."""

from collections.abc import Callable, Sequence

from demur.recall import weights
from demur.recall.findings import Found
from demur.recall.query import Query

RERANK_DEPTH = 30


def rerank(query: Query, hits: list[Found], relevance: Callable[[Sequence[tuple[str, str]]], Sequence[float]]) -> None:
    """Blend the cross-encoder's opinion into the scores. Alone it ranks no better than the arms do."""
    texts = [
        "; ".join(link.lead.text for link in hit.path) or f"{hit.passage.revision.speaker}: {hit.text}"
        for hit in hits
        if hit.passage
    ]
    if texts:
        for hit, logit in zip(hits, relevance([(query.text, text) for text in texts]), strict=True):
            hit.adjust("rerank", weights.RERANKER * logit)
        hits.sort(key=lambda hit: -hit.score)
