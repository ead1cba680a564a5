"""Second thoughts about the order of hits: the cross-encoder's, and a place for standing instructions."""

from collections.abc import Callable, Sequence

from demur.recall import weights
from demur.recall.findings import Found, groups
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


def with_instructions(hits: Sequence[Found], fitting: Sequence[Found], limit: int) -> list[Found]:
    """Let the instructions that fit take the place of the last hits, though of no more than a fifth of them."""

    def gives(hit: Found, instruction: Found) -> bool:
        return hit.path[-1:] == instruction.path or instruction.path[-1].lead.object.name in hit.text

    missing = [found for found in fitting if not any(gives(hit, found) for hit in hits)]
    missing, kept = missing[: max(limit // 5, limit - len(hits))], groups(hits)
    spare = (
        [group for group in kept if not any(gives(hit, found) for hit in group for found in fitting)] if missing else []
    )
    while spare and sum(map(len, kept)) + len(missing) > limit:
        kept.remove(spare.pop())
    return [*(hit for group in kept for hit in group), *missing][:limit] if missing else list(hits)
