"""Opening a store with a caller's settings, and fetching models ahead of time."""

import os
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial
from typing import Literal

from demur.core.errors import InvalidInputError
from demur.core.ontology import Ontology
from demur.core.records import BuiltinPolicy
from demur.core.validity import TimeLike
from demur.engine.runtime.judge import by_entailment
from demur.engine.runtime.session import Handle, Policy, Settings
from demur.engine.runtime.vault import Vault
from demur.extraction.base import Extractor
from demur.extraction.keyless import LocalExtractor
from demur.extraction.llm import LLMExtractor
from demur.graph.location import Location
from demur.models.bundle import Models
from demur.models.embedding import DEFAULT_EMBEDDER, name_of
from demur.models.linking.inputs import Excerpt, Pair
from demur.models.linking.judge import Linker, LocalLinker
from demur.models.linking.tagger import tag


def open_handle(
    location: Location,
    *,
    extractor: Extractor | str | None,
    embedder: object,
    linker: Linker | str | Literal[False] | None,
    models: Models | None,
    ontology: Ontology | None,
    policies: Sequence[str | Policy] | None,
    clock: Callable[[], TimeLike] | None,
    trusted_tools: Collection[str] | None,
    exclude_sessions: Collection[str] | None,
) -> Handle:
    if models is not None and not isinstance(models, Models):
        raise InvalidInputError(f"models must be a demur.Models, not {type(models).__name__}.")
    models, model = models or Models(), None if embedder is None else name_of(embedder)
    models = models if embedder is None else models.with_embedder(embedder)
    reader = _extractor(extractor, models)
    models = replace(models, linker=_linker(linker, reader, models))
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
    return Handle(Vault.open(location, model, models), settings)


def _linker(given: object, extractor: Extractor, models: Models) -> Linker | None:
    if given is None:
        given = getattr(extractor, "linker", models.linker) if isinstance(models.linker, LocalLinker) else models.linker
    if given is None or given is False:
        return None
    named = _language_model(given) if isinstance(given, str) else given
    linker = named.linker if isinstance(named, LLMExtractor) else named
    if not (isinstance(linker, Linker) and isinstance(linker.name, str)):
        raise InvalidInputError(
            "linker must be None, False, a model's name, or an object with a name and a method judge(pairs)."
        )
    return linker


def _extractor(extractor: Extractor | str | None, models: Models) -> Extractor:
    if extractor is None:
        return LocalExtractor(models.parser)
    if isinstance(extractor, str):
        return _language_model(extractor)
    if isinstance(extractor, type) or not isinstance(extractor, Extractor):
        raise InvalidInputError(
            "extractor must be a model's name or an object with a method extract(turns, ontology), "
            f"not {type(extractor).__name__}."
        )
    return extractor


def _language_model(name: str) -> LLMExtractor:
    """A name, as on the command line, comes with no settings, and a model on a CPU needs more time than most."""
    if not (seconds := os.environ.get("DEMUR_LLM_TIMEOUT", "").strip()):
        return LLMExtractor(name)
    if not seconds.isdecimal():
        raise InvalidInputError(f"DEMUR_LLM_TIMEOUT must be a whole number of seconds, not {seconds!r}.")
    return LLMExtractor(name, timeout=int(seconds))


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
        "tagger": lambda: tag(texts),
        "entailment model": lambda: models.entailment([texts]),
        "reranker": lambda: models.reranker([texts]),
    }
    for name, step in steps.items():
        step()
        if progress is not None:
            progress(name)
