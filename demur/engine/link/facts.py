"""Facts as the linker handles them, whether they are in the record or on their way to it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Protocol

from demur.core.change import Vectors
from demur.core.keys.text import overlap, place_of, terms
from demur.core.ledger import Ledger
from demur.core.records import Assertion, Fact
from demur.core.statements import Aspect, Origin, Voice
from demur.engine.runtime.retry import once_per_call
from demur.models.linking.inputs import Excerpt, Stretch
from demur.models.linking.reader import Reader
from demur.recall.gate import MIN_CONFIDENCE

_TURNS_BACK = 12


class Turn(Protocol):
    """A draft or a revision."""

    @property
    def source(self) -> str: ...
    @property
    def text(self) -> str: ...
    @property
    def at(self) -> datetime: ...
    @property
    def speaker(self) -> str: ...
    @property
    def voice(self) -> Voice: ...
    @property
    def origin(self) -> Origin: ...
    @property
    def follows(self) -> str | None: ...


@dataclass(eq=False, slots=True)
class Said:
    turn: Turn
    stretch: Stretch
    fact: Fact | None = None  # once it is recorded

    @property
    def excerpt(self) -> Excerpt:
        return Excerpt(self.turn.text, self.stretch.span)

    @property
    def value(self) -> str:
        return self.turn.text[slice(*self.stretch.value)] if self.stretch.value else ""

    @classmethod
    def of(cls, ledger: Ledger, fact: Fact, vector: Vectors) -> "Said":
        return cls(ledger.revision_of(fact), Stretch(fact.span, fact.value, vector), fact)


def is_linkable(turn: Turn) -> bool:
    """The assistant only repeats what it is told, and untrusted text may end nothing."""
    return turn.origin is not Origin.UNTRUSTED and turn.voice is not Voice.ASSISTANT and bool(turn.text.strip())


def split(reader: Reader, turns: Sequence[Turn]) -> list[list[Said]]:
    """Return the facts of each turn. A structured fact is one already."""
    texts = tuple("" if turn.voice is Voice.FACT else turn.text for turn in turns)
    found = once_per_call(("split", texts), partial(reader.split, texts))
    facts = []
    for turn, stretches in zip(turns, found, strict=True):
        if turn.voice is Voice.FACT:
            whole = reader.vectors(turn.text, [(0, len(turn.text))])
            stretches = [Stretch(span, None, vector) for span, vector in whole.items()]
        facts.append([Said(turn, stretch) for stretch in stretches])
    return facts


def turn_before(turn: Turn, find: Callable[[str], Turn | None]) -> str | None:
    """Return the source of the same speaker's last turn in the conversation."""
    earlier: Turn | None = turn
    for _ in range(_TURNS_BACK):
        if earlier is None or (earlier := find(earlier.follows or "")) is None:
            break
        if earlier.speaker == turn.speaker:
            return earlier.source
    return None


def claims_of(said: Said, assertions: Sequence[Assertion]) -> tuple[str, ...]:
    """Return the claims that say what a fact says. One that shares its sentence, but not its value, is another."""
    text, span = said.turn.text, said.stretch.span
    value, own = set(terms(said.value)), set(terms(said.excerpt.words))

    def lies_in_it(claim: Assertion) -> bool:
        if place := place_of(claim.object.name, text, claim.span):
            return overlap(place, span)
        # The extractor may have put the object together from words that stand apart, or taken it from the subject.
        wanted = set(terms(claim.object.name))
        place = place_of(claim.subject.name, text, claim.span)
        return overlap(claim.span, span) and (
            2 * len(wanted & own) > len(wanted) or bool(place and overlap(place, span))
        )

    def says_it(claim: Assertion) -> bool:
        gives_value = not value or not value.isdisjoint(terms(claim.text))
        return said.turn.voice is Voice.FACT or (gives_value and lies_in_it(claim))

    asserted = (a for a in assertions if a.is_claim and a.aspect is not Aspect.PAST and a.confidence >= MIN_CONFIDENCE)
    return tuple(claim.id for claim in asserted if says_it(claim))
