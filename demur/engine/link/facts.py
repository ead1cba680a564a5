"""Facts as the linker handles them, whether they are in the record or on their way to it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from operator import attrgetter
from typing import Protocol

import numpy as np

from demur.core.change import Vectors
from demur.core.keys.text import Span, overlap, place_of, sentences, terms
from demur.core.ledger import Ledger
from demur.core.records import Assertion, Fact
from demur.core.statements import Aspect, Origin, Statement, Voice
from demur.engine.link.sections import split_section
from demur.engine.runtime.retry import once_per_call
from demur.english import signals
from demur.extraction.proposals import Accepted
from demur.models.linking.inputs import Excerpt, Stretch
from demur.models.linking.reader import Reader
from demur.recall.gate import MIN_CONFIDENCE

_TURNS_BACK = 12
_CLAUSE_BREAK = re.compile(r"[,;] (?:and |but |so )?| (?:and|but|so|because) (?=(?:I|i|we|my|the)\b)")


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
    claims: Sequence[Accepted] | None = None  # if the extractor said which claims it makes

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


def split(reader: Reader, turns: Sequence[Turn], statements: Sequence[Sequence[Statement]]) -> list[list[Said]]:
    """Return the facts of each turn, given what the extractor found in it. A structured fact is one already."""
    texts = tuple("" if turn.voice is Voice.DOCUMENT else turn.text for turn in turns)
    known = tuple(
        tuple(_clause_of(said, text) for said in found if is_asserted(said))
        for text, found in zip(texts, statements, strict=True)
    )
    facts = []
    read = once_per_call((texts, known), partial(reader.split, texts, known))
    for turn, spans, stretches in zip(turns, known, read, strict=True):
        if turn.voice is Voice.DOCUMENT:
            stretches = split_section(reader, turn.text, spans)
        elif turn.voice is Voice.FACT and stretches:
            vector = np.sum([stretch.vector for stretch in stretches], axis=0)
            stretches = [Stretch((0, len(turn.text)), None, vector / np.linalg.norm(vector))]
        disowned = _disowned(turn.text) if stretches and turn.voice is not Voice.FACT else []
        facts.append(
            [Said(turn, s) for s in stretches if not any(start <= s.span[1] - 1 < end for start, end in disowned)]
        )
    return facts


def _clause_of(said: Statement, text: str) -> Span:
    """Return the words that make a claim, for a fact of its own if the reader has passed them over."""
    if (value := place_of(said.object.name, text, said.span)) is None:
        return said.span
    breaks = [found.span() for found in _CLAUSE_BREAK.finditer(text, *said.span)]
    start = max((end for _, end in breaks if end <= value[0]), default=said.span[0])
    return start, min((begin for begin, _ in breaks if begin >= value[1]), default=said.span[1])


def is_asserted(said: Statement) -> bool:
    return said.is_claim and said.aspect is not Aspect.PAST and said.confidence >= MIN_CONFIDENCE


def _disowned(text: str) -> list[Span]:
    """Return the stretches that are not the speaker's own word: a supposition, or text handed over to be worked on."""
    handed = signals.TEXT_TO_WORK_ON.search(text)
    supposed = [span for span in sentences(text) if signals.FICTION.search(text[slice(*span)])]
    return [*supposed, *([(handed.end(), len(text))] if handed else [])]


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
    if said.claims is not None:
        gist = attrgetter("subject", "predicate", "object", "span")  # screening may have taken a detail out
        given = {gist(claim.statement) for claim in said.claims}
        return tuple(claim.id for claim in assertions if is_asserted(claim) and gist(claim) in given)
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

    return tuple(claim.id for claim in assertions if is_asserted(claim) and says_it(claim))
