"""Text to unit vectors."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from demur.core.change import Vectors
from demur.models.loading import cached_or_fetched, hub_file, once, without_weight_progress
from demur.models.onnx import open_session

DEFAULT_EMBEDDER = "onnx/all-MiniLM-L6-v2"

_ONNX_REPOSITORY = "Xenova/all-MiniLM-L6-v2"
_ONNX_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_MAX_TOKENS = 256
_BATCH = 16
_UNRELATED = (
    "The ferry leaves at noon.",
    "How do enzymes fold?",
    "She repainted the fence.",
    "Interest rates fell again.",
    "I can't find my socks.",
)

Encoder = Callable[[Sequence[str]], Vectors]


def embed(model: str, texts: Sequence[str]) -> Vectors:
    """Return a row for each text, rounded to the precision at which the store keeps it."""
    encode = _onnx_encoder() if model == DEFAULT_EMBEDDER else _sentence_transformer(model)
    return encode(texts).astype(np.float16).astype(np.float32)


@dataclass(frozen=True)
class Embedder:
    """A store's embedding model, by its name and the function that runs it."""

    name: str
    run: Callable[[str, Sequence[str]], Vectors]

    def __call__(self, texts: Sequence[str]) -> Vectors:
        return self.run(self.name, texts)

    @property
    def width(self) -> int:
        return _measured(self)[0]

    @property
    def baseline(self) -> float:
        """The similarity between unrelated texts, so that one threshold of relevance fits all models."""
        return 0.0 if self.name == DEFAULT_EMBEDDER else _measured(self)[1]


@once
def _measured(embedder: Embedder) -> tuple[int, float]:
    vectors = embedder(_UNRELATED)
    return vectors.shape[1], max(0.0, float((vectors @ vectors.T)[np.triu_indices(len(vectors), 1)].mean()))


@once
def _onnx_encoder() -> Encoder:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(hub_file(_ONNX_REPOSITORY, "tokenizer.json", _ONNX_REVISION))
    tokenizer.no_padding()
    tokenizer.enable_truncation(_MAX_TOKENS)
    session = open_session(hub_file(_ONNX_REPOSITORY, "onnx/model_quantized.onnx", _ONNX_REVISION))

    def encode(texts: Sequence[str]) -> Vectors:
        tokens = [tokenizer.encode(text).ids for text in texts]
        by_length = np.argsort([len(ids) for ids in tokens], kind="stable")
        pooled = []
        for start in range(0, len(tokens), _BATCH):
            batch = [tokens[index] for index in by_length[start : start + _BATCH]]
            ids = np.zeros((len(batch), len(batch[-1])), dtype=np.int64)
            mask = np.zeros_like(ids)
            for row, sequence in enumerate(batch):
                ids[row, : len(sequence)], mask[row, : len(sequence)] = sequence, 1
            inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
            pooled.append(np.einsum("btd,bt->bd", session.run(None, inputs)[0], mask.astype(np.float32)))
        vectors: Vectors = np.concatenate(pooled)[np.argsort(by_length)]
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors

    return encode


@once
def _sentence_transformer(name: str) -> Encoder:
    from sentence_transformers import SentenceTransformer

    with without_weight_progress():
        model = cached_or_fetched(name, lambda local: SentenceTransformer(name, local_files_only=local))

    def encode(texts: Sequence[str]) -> Vectors:
        found = model.encode(list(texts), normalize_embeddings=True, show_progress_bar=False)
        return np.asarray(found, dtype=np.float32)

    return encode
