"""Candidates by search: the few facts that each new one might bear on."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from demur.core.change import Vectors
from demur.core.keys.text import CHUNK_CHARS, words
from demur.core.ledger import Ledger
from demur.core.records import Fact
from demur.core.statements import Voice
from demur.engine.link.facts import Said
from demur.engine.runtime.session import Session
from demur.english import signals
from demur.english.headings import is_about_another, names_subject
from demur.english.own_life import opens_with_speaker
from demur.models.linking.inputs import Pair, crowding

NEAREST = 3
MIN_LIKENESS = 0.42
# A value that has been repeated has several statements, and each must be told that it is over.
NEAREST_IF_CLOSE = 6
CLOSE = 0.68
PAIRS_PER_CHUNK = 10
PAIRS_PER_TURN = 40

_SHORTLIST = 24
_FACTS_PER_SCAN = 64
_TURN_BEFORE = 0.12  # added to the likeness of its facts
_REPLY_SECONDS = 3600
_FRAGMENT_WORDS = 12  # "oops, 34" is like nothing, and can only mean the turn before


class Candidate(NamedTuple):
    earlier: Said
    later: Said
    pair: Pair


@dataclass(frozen=True)
class Pool:
    """A scope's recorded facts, as they stood when it was made."""

    ledger: Ledger
    facts: Sequence[Fact]
    rows: Mapping[str, int]
    vectors: Vectors
    spoken: Vectors

    @classmethod
    def of(cls, session: Session, scope: str) -> "Pool":
        facts = session.index(scope).facts
        return cls(session.vault.ledger(scope), facts.records, facts.rows, facts.vectors[:], facts.spoken[:])

    def said(self, row: int) -> Said:
        return Said.of(self.ledger, self.facts[row], self.vectors[row])

    def find(self, assertion_id: str) -> Said | None:
        fact = self.ledger.facts.get(assertion_id)
        return self.said(self.rows[fact.id]) if fact and self.rows.get(fact.id, math.inf) < len(self.vectors) else None

    def of_source(self, source: str | None) -> list[Said]:
        facts = (fact for last in self.ledger.revisions(source or "")[-1:] for fact in self.ledger.facts_in(last))
        return [said for fact in facts if (said := self.find(fact.id))]

    def shortlists(self, arriving: Sequence[Said]) -> Iterator[list[Said]]:
        """Yield, for each new fact, the standing ones most like it."""
        for start in range(0, len(arriving), _FACTS_PER_SCAN):
            block = arriving[start : start + _FACTS_PER_SCAN]
            # Structured facts meet each other in slots, so one is held against talk alone.
            structured = [new.turn.voice is Voice.FACT for new in block]
            if all(structured) and not self.spoken.any():
                yield from ([] for _ in block)
                continue
            likeness = np.array([new.stretch.vector for new in block]) @ self.vectors.T
            likeness[structured] *= self.spoken
            yield from (list(filter(self.stands, map(self.said, closest(row)))) for row in likeness)

    def stands(self, said: Said) -> bool:
        return said.fact is not None and self.ledger.stands(said.fact.source, said.fact.revision)


def closest(likeness: Vectors) -> list[int]:
    """Return the rows most like a fact. Of equals, the later come first."""
    close = np.flatnonzero(likeness >= MIN_LIKENESS)[::-1]
    if len(close) > _SHORTLIST:
        close = close[likeness[close] >= np.partition(likeness[close], -_SHORTLIST)[-_SHORTLIST]]
    rows: list[int] = close[np.argsort(-likeness[close], kind="stable")[:_SHORTLIST]].tolist()
    return rows


def pair_of(old: Said, new: Said, before: str | None = None) -> Candidate:
    earlier, later = (old, new) if old.turn.at <= new.turn.at else (new, old)
    replies = old.turn.source == before and 0 <= (new.turn.at - old.turn.at).total_seconds() <= _REPLY_SECONDS
    likeness = float(old.stretch.vector @ new.stretch.vector)
    same = old.turn.speaker == new.turn.speaker
    denial = any(signals.DENIAL.search(said.excerpt.words) for said in (old, new))
    return Candidate(earlier, later, Pair(earlier.excerpt, later.excerpt, same, replies, likeness, denial))


def _may_meet(old: Said, new: Said) -> bool:
    # Structured facts meet each other in slots alone, and so do documents: two runbooks read much alike.
    if old.turn.source == new.turn.source or {old.turn.voice, new.turn.voice} <= {Voice.FACT, Voice.DOCUMENT}:
        return False
    # Two people who each speak of themselves are both right.
    return old.turn.speaker == new.turn.speaker or not all(opens_with_speaker(s.excerpt.words) for s in (old, new))


def _on_its_subject(new: Said, others: Sequence[Said]) -> Sequence[Said]:
    """Leave out the pairs of a section with talk that names another subject."""
    if new.turn.voice is Voice.DOCUMENT:
        return [old for old in others if not is_about_another(old.excerpt.words, new.turn.text)]
    documents = [old for old in others if old.turn.voice is Voice.DOCUMENT]
    named = [old for old in documents if names_subject(new.turn.text, old.turn.text)]
    apart = (old for old in documents if named or is_about_another(new.excerpt.words, old.turn.text))
    left_out = set(apart).difference(named)
    return [old for old in others if old not in left_out]


def nearest(new: Said, others: Iterable[Said], before: str | None) -> list[tuple[float, Candidate]]:
    """Return the pairs worth judging for one fact, each with its promise. `before` is the speaker's last turn."""
    is_fragment = len(words(new.turn.text)) <= _FRAGMENT_WORDS
    ranked = {}
    for old in _on_its_subject(new, list(others)):
        if _may_meet(old, new):
            found = pair_of(old, new, before)
            bonus = MIN_LIKENESS if found.pair.next_turn and is_fragment else _TURN_BEFORE * (old.turn.source == before)
            ranked[old.fact or old] = (found.pair.likeness + bonus, found)
    crowd = crowding([found.pair.likeness for _, found in ranked.values()])
    best = sorted(ranked.values(), key=lambda item: -item[0])[:NEAREST_IF_CLOSE]
    return [
        (promise, found._replace(pair=replace(found.pair, crowding=crowd)))
        for rank, (promise, found) in enumerate(best)
        if promise >= (MIN_LIKENESS if rank < NEAREST else CLOSE)
    ]


def affordable(text: str, found: Sequence[Sequence[tuple[float, Candidate]]]) -> list[Candidate]:
    """Of the pairs of each of a turn's facts, keep as many as its length pays for: every fact's best come first."""
    ranked = sorted(((rank, -promise, n) for n, pairs in enumerate(found) for rank, (promise, _) in enumerate(pairs)))
    budget = min(PAIRS_PER_TURN, PAIRS_PER_CHUNK * (1 + len(text) // CHUNK_CHARS))
    return [found[n][rank][1] for rank, _, n in ranked[:budget]]
