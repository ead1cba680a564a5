"""Opening a store with a caller's settings, and fetching models ahead of time."""

from collections.abc import Callable, Collection, Sequence

from demur.core.errors import InvalidInputError
from demur.core.keys.text import required
from demur.core.limits import MAX_NAME_CHARS
from demur.core.ontology import Ontology
from demur.core.records import BuiltinPolicy
from demur.core.validity import TimeLike
from demur.engine.runtime.judge import entailment_model
from demur.engine.runtime.session import Handle, Policy, Settings
from demur.engine.runtime.vault import Vault
from demur.extraction.base import Extractor
from demur.extraction.llm import LLMExtractor
from demur.extraction.local.extractor import LocalExtractor
from demur.extraction.scripted import ScriptedExtractor
from demur.graph.location import Location
from demur.models import cross_encoders
from demur.models.embedding import DEFAULT_EMBEDDER, embed
from demur.models.parser import load_parser


def open_handle(
    location: Location,
    *,
    extractor: Extractor | str | None,
    embedder: str | None,
    ontology: Ontology | None,
    policies: Sequence[str | Policy] | None,
    clock: Callable[[], TimeLike] | None,
    trusted_tools: Collection[str] | None,
    exclude_sessions: Collection[str] | None,
) -> Handle:
    reader = _extractor(extractor)
    settings = Settings(
        reader,
        reader.judge if isinstance(reader, LLMExtractor) and reader.judges else entailment_model,
        Ontology() if ontology is None else ontology,
        [BuiltinPolicy.SELF_UPDATE] if policies is None else policies,
        clock,
        () if trusted_tools is None else trusted_tools,
        () if exclude_sessions is None else exclude_sessions,
    )
    model = None if embedder is None else required(embedder, "embedder", MAX_NAME_CHARS)
    return Handle(Vault.open(location, model), settings)


def _extractor(extractor: Extractor | str | None) -> Extractor:
    if extractor is None:
        return LocalExtractor()
    if isinstance(extractor, str):
        return LLMExtractor(extractor)
    if not isinstance(extractor, LLMExtractor | ScriptedExtractor):
        raise InvalidInputError(
            f"extractor must be a model's name, an LLMExtractor or a ScriptedExtractor, not {type(extractor).__name__}."
        )
    return extractor


def setup(progress: Callable[[str], None] | None = None) -> None:
    """Fetch and try every default model, so that nothing needs the network later."""
    pair = [("It works.", "It runs.")]
    steps: dict[str, Callable[[], object]] = {
        "parser": load_parser,
        "embedder": lambda: embed(DEFAULT_EMBEDDER, pair[0]),
        "entailment model": lambda: cross_encoders.infer(pair),
        "reranker": lambda: cross_encoders.relevance(pair),
    }
    for name, step in steps.items():
        step()
        if progress is not None:
            progress(name)
