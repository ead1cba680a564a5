"""Text to unit vectors."""

from collections.abc import Callable, Sequence

import numpy as np

from demur.core.change import Vectors
from demur.models.loading import cached_or_fetched, hub_file, once

DEFAULT_EMBEDDER = "onnx/all-MiniLM-L6-v2"

_ONNX_REPOSITORY = "Xenova/all-MiniLM-L6-v2"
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


@once
def width(model: str) -> int:
    return len(embed(model, _UNRELATED[:1])[0])


@once
def baseline(model: str) -> float:
    """Return the model's similarity between unrelated texts, so that one relevance threshold fits all models."""
    if model == DEFAULT_EMBEDDER:
        return 0.0
    vectors = embed(model, _UNRELATED)
    return max(0.0, float((vectors @ vectors.T)[np.triu_indices(len(vectors), 1)].mean()))


@once
def _onnx_encoder() -> Encoder:
    import onnxruntime
    from tokenizers import Tokenizer

    onnxruntime.disable_telemetry_events()
    tokenizer = Tokenizer.from_file(hub_file(_ONNX_REPOSITORY, "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(_MAX_TOKENS)
    options = onnxruntime.SessionOptions()
    # Idle threads that spin would slow the parser and the vector scan, which run next.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    model = hub_file(_ONNX_REPOSITORY, "onnx/model_quantized.onnx")
    session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])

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

    model = cached_or_fetched(name, lambda local: SentenceTransformer(name, local_files_only=local))

    def encode(texts: Sequence[str]) -> Vectors:
        found = model.encode(list(texts), normalize_embeddings=True, show_progress_bar=False)
        return np.asarray(found, dtype=np.float32)

    return encode
