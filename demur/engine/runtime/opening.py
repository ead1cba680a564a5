"""Opening a store with a caller's settings, and fetching models ahead of time."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial
from typing import Literal

from demur.core.errors import InvalidInputError
from demur.core.keys.text import required
from demur.core.limits import MAX_NAME_CHARS
from demur.core.ontology import Ontology
from demur.core.records import BuiltinPolicy
from demur.core.validity import TimeLike
from demur.engine.runtime.judge import by_entailment
from demur.engine.runtime.session import Handle, Policy, Settings
from demur.engine.runtime.vault import Vault
from demur.extraction.base import Extractor
from demur.extraction.keyless import LocalExtractor
from demur.extraction.llm import LLMExtractor
from demur.extraction.scripted import ScriptedExtractor
from demur.graph.location import Location
from demur.models.bundle import Models
from demur.models.embedding import DEFAULT_EMBEDDER
from demur.models.linking.inputs import Excerpt, Pair
from demur.models.linking.judge import Linker, LocalLinker


def open_handle(
    location: Location,
    *,
    extractor: Extractor | str | None,
    embedder: str | None,
    linker: Linker | Literal[False] | None,
    models: Models | None,
    ontology: Ontology | None,
    policies: Sequence[str | Policy] | None,
    clock: Callable[[], TimeLike] | None,
    trusted_tools: Collection[str] | None,
    exclude_sessions: Collection[str] | None,
) -> Handle:
    models = _models(models, linker)
    reader = _extractor(extractor, models)
    settings = Settings(
        reader,
        reader.judge
        if isinstance(reader, LLMExtractor) and reader.judges
        else partial(by_entailment, models.entailment),
        models,
        Ontology() if ontology is None else ontology,
        [BuiltinPolicy.SELF_UPDATE] if policies is None else policies,
        clock,
        () if trusted_tools is None else trusted_tools,
        () if exclude_sessions is None else exclude_sessions,
    )
    model = None if embedder is None else required(embedder, "embedder", MAX_NAME_CHARS)
    return Handle(Vault.open(location, model, models), settings)


def _models(models: Models | None, linker: Linker | Literal[False] | None) -> Models:
    if models is not None and not isinstance(models, Models):
        raise InvalidInputError(f"models must be a demur.Models, not {type(models).__name__}.")
    models = models or Models()
    if linker is not None:
        models = replace(models, linker=None if linker is False else linker)
    if models.linker is not None and not (isinstance(models.linker, Linker) and isinstance(models.linker.name, str)):
        raise InvalidInputError("linker must be None, False, or an object with a name and a method judge(pairs).")
    return models


def _extractor(extractor: Extractor | str | None, models: Models) -> Extractor:
    if extractor is None:
        return LocalExtractor(models.parser)
    if isinstance(extractor, str):
        return LLMExtractor(extractor)
    if not isinstance(extractor, LLMExtractor | ScriptedExtractor):
        raise InvalidInputError(
            f"extractor must be a model's name, an LLMExtractor or a ScriptedExtractor, not {type(extractor).__name__}."
        )
    return extractor


def setup(progress: Callable[[str], None] | None = None) -> None:
    """Fetch and try every default model, so that nothing needs the network later.

    Args:
        progress: Called with each model's name once it works.
    """
    models, texts = Models(), ("It works.", "It runs.")
    pair = Pair(Excerpt(texts[0], (0, 8)), Excerpt(texts[1], (0, 7)))
    steps: dict[str, Callable[[], object]] = {
        "parser": models.parser,
        "embedder": lambda: models.embedder(DEFAULT_EMBEDDER, texts),
        "linker": lambda: (models.reader.split(texts), LocalLinker().judge([pair])),
        "entailment model": lambda: models.entailment([texts]),
        "reranker": lambda: models.reranker([texts]),
    }
    for name, step in steps.items():
        step()
        if progress is not None:
            progress(name)
