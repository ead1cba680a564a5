"""What writes and imports return."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Literal

from demur.core.results.base import Result
from demur.core.results.claims import Claim, Conflict


class RejectionReason(StrEnum):
    """Why a write left something out."""

    SYSTEM_PROMPT = "system_prompt"
    CONTEXT_BLOCK = "context_block"
    NO_TEXT = "no_text"
    QUOTE_NOT_FOUND = "quote_not_found"
    MALFORMED_CLAIM = "malformed_claim"
    FORGOTTEN = "forgotten"
    EXCLUDED_SESSION = "excluded_session"
    OFF_RECORD = "off_the_record"  # the words that the person asked to leave out; the rest is stored
    INSTRUCTIONS = "reads_as_instructions"  # it is stored, in quarantine


class Rejection(Result):
    source_id: str | None
    reason: RejectionReason


class Failure(Result):
    source_id: str
    error: str


class Usage(Result):
    """What calls to a language model took. `cost` is in US dollars, or None if the price is unknown."""

    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = 0.0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            input_tokens=self.input_tokens + other.input_tokens,
            output_tokens=self.output_tokens + other.output_tokens,
            cost=None if self.cost is None or other.cost is None else self.cost + other.cost,
        )


class Receipt(Result):
    """What a write did. Turns that were already stored appear nowhere in it."""

    sources: list[str] = []
    claims: list[Claim] = []
    conflicts: list[Conflict] = []
    rejected: list[Rejection] = []
    failed: list[Failure] = []
    usage: Usage = Usage()

    @classmethod
    def combined(cls, parts: Sequence["Receipt"]) -> "Receipt":
        """Join the receipts of consecutive writes. A claim or a conflict appears as the last one left it."""
        return cls(
            sources=list(dict.fromkeys(source for part in parts for source in part.sources)),
            claims=list({claim.id: claim for part in parts for claim in part.claims}.values()),
            conflicts=list({conflict.id: conflict for part in parts for conflict in part.conflicts}.values()),
            rejected=[rejection for part in parts for rejection in part.rejected],
            failed=[failure for part in parts for failure in part.failed],
            usage=sum((part.usage for part in parts), Usage()),
        )


class Consolidated(Result):
    """What an offline pass did. `remaining` counts the turns that a `limit` left for the next."""

    examined: int
    remaining: int
    merged: int
    conflicts: list[Conflict]
    retried: Receipt


Format = Literal[
    "chatgpt",
    "claude",
    "messages",
    "csv",
    "transcript",
    "mem0",
    "locomo",
    "claude_code",
    "codex",
    "slack",
    "whatsapp",
    "telegram",
    "messenger",
    "discord",
    "subtitles",
    "zoom",
    "gemini",
    "mcp_memory",
]


class Skipped(Result):
    """A part of a file that was left out. Both fields are sentences or phrases for people to read."""

    where: str
    why: str


class Ingested(Receipt):
    """What an import did. After a dry run, the counts say what it would do, and nothing is listed as stored."""

    format: Format
    new: int
    edited: int
    unchanged: int
    skipped: list[Skipped]
