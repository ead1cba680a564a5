"""Extracting and linking with any chat model that litellm reaches."""

from demur.extraction.llm.extractor import LLMExtractor
from demur.extraction.llm.linker import LLMLinker

__all__ = ["LLMExtractor", "LLMLinker"]
