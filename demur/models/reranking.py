"""The cross-encoder that reads a query and a passage together."""

import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING

from demur.models.loading import cached_or_fetched, once, without_weight_progress

if TYPE_CHECKING:
    from sentence_transformers import CrossEncoder

RERANKING_MODEL = "cross-encoder/ms-marco-MiniLM-L6-v2"
_REVISION = "233902d25c440f23af6f7d6e94d2946bac0bee0a"

# A fast tokenizer cannot be used by two threads at once.
_running = threading.Lock()


@once
def _load() -> "CrossEncoder":
    from sentence_transformers import CrossEncoder

    def load(local: bool) -> CrossEncoder:
        model: CrossEncoder = CrossEncoder(RERANKING_MODEL, revision=_REVISION, local_files_only=local, max_length=256)
        return model

    with without_weight_progress():
        return cached_or_fetched(RERANKING_MODEL, load)


def relevance(pairs: Sequence[tuple[str, str]]) -> list[float]:
    """Return a score for each query and passage; higher is better."""
    model = _load()
    with _running:
        found = model.predict(list(pairs), batch_size=16, activation_fn=lambda x: x, show_progress_bar=False)
    return [float(logit) for logit in found]
