"""From conversations to the pairs that the judge will meet: the reader's facts, each with its nearest earlier ones."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from demur.core.keys.text import Span, overlap
from demur.english import signals
from demur.models.linking.inputs import OUTCOMES, Excerpt, Pair, Stretch, crowding
from training.corpus import Conversation, Labels, Marked, Turn


@dataclass(frozen=True)
class Example:
    pair: Pair
    labels: Labels
    rank: int = 0  # among the later fact's neighbours
    conversation: str = ""
    marked: tuple[Marked, ...] = ()  # what the later fact stands for


def _shared(a: Span, b: Span) -> int:
    return max(0, min(a[1], b[1]) - max(a[0], b[0]))


def _stands_for(stretch: Stretch, turn: Turn) -> tuple[list[Marked], list[Marked]]:
    """Return the marked facts that a stretch holds, and those that it only touches."""
    touched = [fact for fact in turn.facts if overlap(fact.span, stretch.span)]
    held = [
        fact
        for fact in touched
        if 2 * _shared(fact.span, stretch.span) >= fact.span[1] - fact.span[0]
        or any(overlap(value, stretch.span) for value in fact.values)
    ]
    return held, touched


def examples(conversation: Conversation, read: Sequence[list[Stretch]], depth: int) -> Iterator[Example]:
    """Yield each fact with its `depth` nearest, with the turn before, and with whatever it is marked as linked to."""
    turns = conversation.turns
    facts = [(n, s, *_stands_for(s, turns[n])) for n, stretches in enumerate(read) for s in stretches]
    for number, later, held, touched in facts:
        turn, earlier = turns[number], [fact for fact in facts if fact[0] < number]
        before = max((n for n in range(number) if turns[n].speaker == turn.speaker), default=-1)
        likeness = np.array([stretch.vector @ later.vector for _, stretch, _, _ in earlier])
        crowd = crowding(likeness.tolist())
        for rank, place in enumerate(np.argsort(-likeness).tolist()):
            was, stretch, old_held, old_touched = earlier[place]
            linked = [f for a in old_held for b in held if (f := conversation.labels(a, b)) != ("stands",)]
            unclear = any(conversation.labels(a, b) != ("stands",) for a in old_touched for b in touched)
            labels = (
                next((f for f in linked if f != ("restates",)), linked[0]) if linked else ("stands",) * (not unclear)
            )
            if labels and (linked or rank < depth or was == before):
                excerpts = Excerpt(turns[was].text, stretch.span), Excerpt(turn.text, later.span)
                pair = Pair(
                    *excerpts, turns[was].speaker == turn.speaker, was == before, float(likeness[place]), crowding=crowd
                )
                yield Example(pair, labels, rank, conversation.name, tuple(held))


def nearest_misses(pool: Sequence[Example], chance: random.Random) -> list[Example]:
    """Return every link, and half as many again of the unlinked pairs, mostly those that look most like links."""
    links = [example for example in pool if example.labels != ("stands",)]
    others = [example for example in pool if example.labels == ("stands",)]
    others.sort(key=lambda example: -example.pair.likeness - chance.random() / 4)
    return [*links, *others[: len(links) * 3 // 2]]


def mistakes(pool: Sequence[Example], chances: np.ndarray, chance: random.Random) -> list[Example]:
    """Draw each pair the more often, the more the judge is wrong about it. A few easy ones keep what it knows."""
    wrong = [1 - sum(row[OUTCOMES.index(label)] for label in e.labels) for e, row in zip(pool, chances, strict=True)]
    return [example for example, error in zip(pool, wrong, strict=True) if chance.random() < 0.2 + 3 * error]


def reworded(conversation: Conversation) -> Iterator[Example]:
    """Yield each changed fact against itself with the new value, as the conversations seldom keep the words."""
    valued = [(turn, fact) for turn in conversation.turns for fact in turn.facts if len(fact.values) == 1]
    for (old, earlier), (new, later) in combinations(valued, 2):
        was, now = old.text[slice(*earlier.values[0])], new.text[slice(*later.values[0])]
        are_alike = all(any(map(str.isdigit, v)) for v in (was, now)) or (was.istitle() and now.istitle())
        if are_alike and was != now and old is not new and not any(earlier.keys.values()):
            labels = conversation.labels(earlier, later)
            if labels in (("replaces",), ("differs",), ("clashes",)):
                words = (
                    old.text[earlier.span[0] : earlier.values[0][0]]
                    + now
                    + old.text[earlier.values[0][1] : earlier.span[1]]
                )
                pair = Pair(Excerpt(old.text, earlier.span), Excerpt(words, (0, len(words))))
                yield Example(pair, ("clashes",) if labels == ("clashes",) else ("differs",))


def with_any_speaker(found: Sequence[Example], chance: random.Random) -> list[Example]:
    """Who says a fact matters only if it is about themselves, so a third of the others are given to another speaker."""

    def is_impersonal(pair: Pair) -> bool:
        return not (
            pair.next_turn or any(signals.FIRST_PERSON.search(side.text) for side in (pair.earlier, pair.later))
        )

    return [
        replace(example, pair=replace(example.pair, same_speaker=chance.random() > 1 / 3))
        if is_impersonal(example.pair) and example.labels != ("corrects",)
        else example
        for example in found
    ]
