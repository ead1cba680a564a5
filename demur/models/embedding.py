"""Text to unit vectors."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from demur.core.change import Vectors
from demur.core.errors import DemurError, InvalidInputError, ModelError
from demur.core.keys.text import required
from demur.core.limits import MAX_NAME_CHARS
from demur.models.loading import cached_or_fetched, hub_file, once, without_weight_progress
from demur.models.onnx import open_session
from demur.models.providers import load_litellm, patiently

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

# The names under which libraries embed documents and queries: sentence-transformers, LangChain, and the plain ones.
_METHODS = (
    ("encode_document", "encode_query"),
    ("embed_documents", "embed_query"),
    ("embed", "embed"),
    ("encode", "encode"),
    ("__call__", "__call__"),
)
_OWN = "object:"
# Any other first part is an account on Hugging Face. "litellm/" goes before the name of any other provider.
_PROVIDERS = frozenset(
    """litellm litellm_proxy openai azure azure_ai bedrock cohere gemini vertex_ai mistral voyage jina_ai ollama
    together_ai fireworks_ai hosted_vllm lm_studio nvidia_nim""".split()
)
_REMOTE_BATCH = 96  # the most that Cohere takes
_REMOTE_SECONDS = 60
_REMOTE_RETRIES = 3

Encoder = Callable[[Sequence[str]], Vectors]


@dataclass(frozen=True, eq=False)
class Embed:
    """Runs an embedding model by the name that a store has for it. `own` is the caller's object, if they gave one."""

    own: Any = None

    def __call__(self, model: str, texts: Sequence[str], *, query: bool = False) -> Vectors:
        """Return a unit vector for each text, rounded to the precision at which the store keeps it."""
        if model == DEFAULT_EMBEDDER:
            vectors = _onnx_encoder()(texts)
        else:
            try:
                vectors = _unit_rows(self._run(model, list(texts), query), len(texts))
            except DemurError:
                raise
            except Exception as error:  # it may be anyone's code
                raise ModelError(f"The embedder {model!r} failed: {type(error).__name__}: {error}") from error
        return vectors.astype(np.float16).astype(np.float32)

    def _run(self, model: str, texts: list[str], query: bool) -> object:
        if model.startswith(_OWN):
            if self.own is None or name_of(self.own) != model:
                raise ModelError(f"The store was embedded by {model!r}. Open it with that object as embedder=.")
            method = next(names[query] for names in _METHODS if all(hasattr(self.own, name) for name in names))
            run = getattr(self.own, method)
            return list(map(run, texts)) if method == "embed_query" else run(texts)
        if model.partition("/")[0] in _PROVIDERS and not Path(model).exists():
            return _remote(model.removeprefix("litellm/"), texts, query)
        found = _sentence_transformer(model)
        return (found.encode_query if query else found.encode_document)(texts, show_progress_bar=False)


embed = Embed()


def name_of(embedder: object) -> str:
    """Return what a store calls an embedder, which is a model's name or an object."""
    if isinstance(embedder, str):
        return required(embedder, "embedder", MAX_NAME_CHARS)
    if isinstance(embedder, type | bytes) or not any(all(hasattr(embedder, n) for n in names) for names in _METHODS):
        raise InvalidInputError(
            f"embedder must be a model's name or an object with a method embed(texts), not {type(embedder).__name__}."
        )
    names = (getattr(embedder, field, None) for field in ("name", "model_name", "model", "__name__"))
    return _OWN + next((name for name in names if isinstance(name, str)), type(embedder).__name__)


def _unit_rows(found: Any, count: int) -> Vectors:
    vectors: Vectors = np.array(list(found), dtype=np.float32)
    if vectors.ndim != 2 or len(vectors) != count or not vectors.size or not np.isfinite(vectors).all():
        raise ValueError(f"It must return a row of finite numbers for each of the {count} texts.")
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
    return vectors


def _remote(model: str, texts: Sequence[str], query: bool) -> Iterator[list[float]]:
    options: dict[str, Any] = {"timeout": _REMOTE_SECONDS, "max_retries": 0}
    if model.startswith("cohere/"):
        options["input_type"] = "search_query" if query else "search_document"
    for start in range(0, len(texts), _REMOTE_BATCH):
        batch = [text if text.strip() else "." for text in texts[start : start + _REMOTE_BATCH]]  # none may be blank
        response = patiently(model, _REMOTE_RETRIES, partial(load_litellm().embedding, model, batch, **options))
        yield from (row["embedding"] for row in sorted(response.data, key=lambda row: row["index"]))


@dataclass(frozen=True)
class Embedder:
    """A store's embedding model, by its name and the function that runs it."""

    name: str
    run: Callable[[str, Sequence[str]], Vectors]

    def __call__(self, texts: Sequence[str]) -> Vectors:
        return self.run(self.name, texts)

    def queries(self, texts: Sequence[str]) -> Vectors:
        """Some models are trained to see a question otherwise than the text that answers it."""
        return self.run(self.name, texts, query=True) if isinstance(self.run, Embed) else self(texts)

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
    likeness = embedder.queries(_UNRELATED) @ vectors.T
    return vectors.shape[1], max(0.0, float(likeness[np.triu_indices(len(vectors), 1)].mean()))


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
def _sentence_transformer(name: str) -> Any:
    from sentence_transformers import SentenceTransformer

    with without_weight_progress():
        return cached_or_fetched(name, lambda local: SentenceTransformer(name, local_files_only=local))
