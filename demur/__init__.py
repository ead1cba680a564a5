"""A knowledge-graph memory for AI agents that declines to assert what is in dispute."""

from demur.aio import AsyncMemory
from demur.core.errors import (
    DemurError,
    InvalidInputError,
    MissingExtraError,
    ModelError,
    NotFoundError,
    PermissionDeniedError,
    QueryError,
    StoreError,
)
from demur.core.ontology import EntityType, Ontology, Predicate
from demur.core.results import Claim, Conflict, Evidence, Hit, Link, Recall, Receipt
from demur.engine.runtime.opening import setup
from demur.engine.runtime.terms import ME
from demur.extraction.base import Extractor, Proposal, Reading, Turn
from demur.extraction.keyless import LocalExtractor
from demur.extraction.llm import LLMExtractor, LLMLinker
from demur.extraction.scripted import ScriptedExtractor
from demur.memory import Memory, sample
from demur.models.bundle import Models
from demur.models.linking.judge import Linker

__all__ = [
    "ME",
    "AsyncMemory",
    "Claim",
    "Conflict",
    "DemurError",
    "EntityType",
    "Evidence",
    "Extractor",
    "Hit",
    "InvalidInputError",
    "LLMExtractor",
    "LLMLinker",
    "Link",
    "Linker",
    "LocalExtractor",
    "Memory",
    "MissingExtraError",
    "ModelError",
    "Models",
    "NotFoundError",
    "Ontology",
    "PermissionDeniedError",
    "Predicate",
    "Proposal",
    "QueryError",
    "Reading",
    "Recall",
    "Receipt",
    "ScriptedExtractor",
    "StoreError",
    "Turn",
    "sample",
    "setup",
]
