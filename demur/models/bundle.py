"""The models that the engine runs, as one object."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from demur.core.change import Vectors
from demur.models import embedding, reranking
from demur.models.linking import judge
from demur.models.linking.reader import Reader
from demur.models.parser import load_parser

if TYPE_CHECKING:
    from spacy.language import Language

TextPairs = Sequence[tuple[str, str]]


@dataclass(frozen=True, kw_only=True)
class Models:
    """The models that a Memory runs. Give only those to replace: `Memory(models=Models(reranker=mine))`.

    Args:
        parser: Returns the spaCy pipeline that the local extractor reads with. It is called at each use.
        embedder: Takes the name of the store's embedding model and some texts; returns a unit vector for each.
        reader: Splits turns into facts.
        linker: Judges pairs of facts, or None to link nothing. `Memory(linker=)` overrides it.
        entailment: Takes pairs of premise and hypothesis; returns the chance that each premise entails its own.
        reranker: Takes pairs of query and passage; returns a logit for each.
    """

    parser: "Callable[[], Language]" = load_parser
    embedder: Callable[[str, Sequence[str]], Vectors] = embedding.embed
    reader: Reader = field(default_factory=Reader)
    linker: judge.Linker | None = field(default_factory=judge.LocalLinker)
    entailment: Callable[[TextPairs], Sequence[float]] = judge.entailment
    reranker: Callable[[TextPairs], Sequence[float]] = reranking.relevance

    def with_embedder(self, embedder: object) -> "Models":
        """Return models that can run an embedder, which is a model's name or an object."""
        return self if isinstance(embedder, str) else replace(self, embedder=embedding.Embed(embedder))
