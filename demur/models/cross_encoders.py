"""The models that read two texts together: entailment and reranking."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from demur.core.change import Vectors
from demur.models.loading import cached_or_fetched, once

if TYPE_CHECKING:
    from sentence_transformers import CrossEncoder

ENTAILMENT_MODEL = "cross-encoder/nli-deberta-v3-small"
RERANKING_MODEL = "cross-encoder/ms-marco-MiniLM-L6-v2"

Pairs = Sequence[tuple[str, str]]

# A fast tokenizer cannot be used by two threads at once.
_running = threading.Lock()


class Inference(NamedTuple):
    contradiction: float
    entailment: float


@contextmanager
def _without_weight_progress() -> Iterator[None]:
    from transformers.utils import logging

    shown = logging.is_progress_bar_enabled()
    logging.disable_progress_bar()  # type: ignore[no-untyped-call,unused-ignore]
    try:
        yield
    finally:
        if shown:
            logging.enable_progress_bar()  # type: ignore[no-untyped-call,unused-ignore]


@once
def _load(name: str) -> "CrossEncoder":
    from sentence_transformers import CrossEncoder

    def load(local: bool) -> CrossEncoder:
        model: CrossEncoder = CrossEncoder(name, local_files_only=local, max_length=256)
        return model

    def quiet_unless_fetching(local: bool) -> CrossEncoder:
        if not local:
            return load(local)
        with _without_weight_progress():
            return load(local)

    return cached_or_fetched(name, quiet_unless_fetching)


def _logits(name: str, pairs: Pairs) -> Vectors:
    model = _load(name)
    with _running:
        found = model.predict(list(pairs), batch_size=16, activation_fn=lambda x: x, show_progress_bar=False)
    return np.asarray(found, dtype=np.float32)


def infer(pairs: Pairs) -> list[Inference]:
    """Return how likely each premise is to contradict, and to entail, its hypothesis."""
    if not pairs:
        return []
    weights = np.exp(_logits(ENTAILMENT_MODEL, pairs))
    weights /= weights.sum(axis=1, keepdims=True)
    return [Inference(float(row[0]), float(row[1])) for row in weights]


def relevance(pairs: Pairs) -> Vectors:
    """Return a score for each query and passage; higher is better."""
    return _logits(RERANKING_MODEL, pairs)
