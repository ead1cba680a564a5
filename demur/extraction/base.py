"""What an extractor is given, and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Protocol

from demur.core.ontology import Ontology
from demur.core.results import RejectionReason, Usage
from demur.core.statements import Statement, Voice


@dataclass(frozen=True, slots=True, kw_only=True)
class Turn:
    """A message as an extractor sees it."""

    text: str
    speaker: str
    at: datetime
    voice: Voice = Voice.USER
    addressee: str | None = None
    party: str | None = None  # whom "we" means, if not the speaker
    trusted: bool = True  # only trusted turns may be what a later pronoun or short answer refers to
    known: tuple[Statement, ...] | None = None  # None asks for extraction; otherwise the turn is context


@dataclass(slots=True)
class Reading:
    """What an extractor made of one turn."""

    statements: list[Statement] = field(default_factory=list)
    rejected: list[RejectionReason] = field(default_factory=list)
    error: str | None = None
    usage: Usage | None = None


class Extractor(Protocol):
    def extract(self, turns: Sequence[Turn], ontology: Ontology) -> list[Reading]:
        """Return a reading for each of the consecutive turns of one conversation."""
