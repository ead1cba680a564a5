"""What a search has found, on its way to becoming a result."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from demur.core.beliefs import Belief, Dispute, Outlook
from demur.core.keys.text import Span
from demur.core.metadata import Where
from demur.core.records import Revision
from demur.core.results import Refused
from demur.core.validity import Window
from demur.recall import weights
from demur.recall.gate import Verdict
from demur.recall.passages import Passage
from demur.recall.updates import Sequel


@dataclass(slots=True, eq=False)
class Found:
    """A candidate for a hit: a claim with its path, or a passage."""

    outlook: Outlook
    passage: Passage | None  # for a claim, the turn that last asserted it
    arms: dict[str, float]
    match: float  # how well it answers by itself
    relevant: bool
    path: tuple[Belief, ...] = ()
    text: str = ""
    verdict: Verdict = field(default_factory=lambda: Verdict([], []))
    answers: bool = False  # a claim that accounts for the whole question
    score: float = 0.0
    is_whole: bool = True  # nothing of the passage has been cut
    spans: Sequence[Span] = ()  # what it shows of its turn
    sequels: list[Sequel] = field(default_factory=list)
    updated_by: list[str] = field(default_factory=list)  # sources
    follows: "Found | None" = None  # the hit that it is shown with

    def __post_init__(self) -> None:
        self.score = sum(self.arms.values())

    def adjust(self, arm: str, amount: float) -> None:
        self.arms[arm] = self.arms.get(arm, 0.0) + amount
        self.score += amount


@dataclass(slots=True)
class Findings:
    hits: list[Found] = field(default_factory=list)
    ended: list[Found] = field(default_factory=list)  # refused, but their sequels are wanted in their place
    disputes: dict[str, Dispute] = field(default_factory=dict)
    refused: list[Refused] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Filters:
    exclude: frozenset[str] = frozenset()
    said: Window = field(default_factory=Window)
    where: Where = field(default_factory=Where)

    def admit(self, turn: Revision) -> bool:
        in_time = self.said.start <= turn.at.timestamp() < self.said.end
        return in_time and turn.source not in self.exclude and self.where.admits(turn.metadata)

    def cover(self, belief: Belief, outlook: Outlook) -> bool:
        """Tell whether any evidence for a claim has the metadata that is asked for."""
        return not self.where or any(self.where.admits(turn.metadata) for turn in turns_of(belief, outlook))


def turns_of(belief: Belief, outlook: Outlook) -> list[Revision]:
    return [outlook.ledger(said.scope).revision_of(said) for said in belief.assertions]


def is_relevant(passage: Passage) -> bool:
    return passage.similarity >= weights.MIN_SIMILARITY or passage.coverage >= weights.MIN_COVERAGE


def as_found(passage: Passage) -> Found:
    arms = {"vector": passage.similarity, "keyword": weights.KEYWORD * passage.coverage}
    arms |= {"context": passage.context, "prior": passage.prior}
    return Found(passage.partition.outlook, passage, arms, passage.match, is_relevant(passage))


def groups(hits: Sequence[Found]) -> list[list[Found]]:
    """Put each hit with those that follow it."""
    found: list[list[Found]] = []
    for hit in hits:
        if group := next((group for group in found if hit.follows in group), None):
            group.append(hit)
        else:
            found.append([hit])
    return found
