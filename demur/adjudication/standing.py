"""The beliefs that a pass has formed so far, kept so that a new one need not be held against them all."""

import math
from collections.abc import Hashable, Iterator
from itertools import chain, islice, takewhile

from demur.core.beliefs import Belief, Status
from demur.core.records import Assertion, BuiltinPolicy
from demur.core.statements import Aspect
from demur.core.validity import DAY, Window

# A value that clashes with this many of the latest sides of a dispute is taken to clash with the earlier ones too.
WITNESSES = 3


def a_day_apart(earlier: Assertion, later: Assertion) -> bool:
    return (later.at - earlier.at).total_seconds() >= DAY


class Crowd:
    """Beliefs that differ only in their values, and that all clash with one another."""

    def __init__(self, first: Belief) -> None:
        self.everyone: dict[Belief, None] = {}
        self.slot = first.slot
        self.is_presumed = False  # some of its pairs have not been compared
        self.present: dict[Belief, None] = {}  # those that have not been found ended or changed
        self._by_value: dict[str, Belief] = {}
        self._by_speaker: dict[str, dict[Belief, None]] = {}
        self._end = first.window.end
        self.add(first)

    def add(self, belief: Belief) -> None:
        self.is_presumed |= len(self.everyone) > WITNESSES
        self.everyone[belief] = self.present[belief] = None
        self._by_value[belief.object] = belief
        self._by_speaker.setdefault(belief.lead.speaker, {})[belief] = None

    def remove(self, belief: Belief) -> None:
        del self.present[belief], self._by_speaker[belief.lead.speaker][belief]

    def keeps(self, belief: Belief) -> bool:
        return belief.fate is Status.ACTIVE and belief.window.end == self._end

    def latest(self) -> list[Belief]:
        return list(islice(filter(self.keeps, reversed(self.present)), WITNESSES))

    def concerned_by(self, new: Belief) -> set[Belief]:
        """Return the latest, the one that a belief repeats, and those that its speaker may have left behind."""
        said, found = new.lead, {*self.latest(), self._by_value.get(new.object, new)}
        if said.changeable and BuiltinPolicy.SELF_UPDATE in said.policies:
            found.update(takewhile(lambda old: a_day_apart(old.lead, said), self._by_speaker.get(said.speaker, ())))
        return {belief for belief in found if belief in self.present}

    def pairs(self) -> Iterator[tuple[Belief, Belief]]:
        """Yield enough of the clashes to cover each belief for all the time that it shares with another."""
        longest = None
        for belief in sorted(self.everyone, key=lambda belief: belief.window.start):
            if belief.fate is Status.ACTIVE:
                if longest is not None:
                    yield longest, belief
                if longest is None or belief.window.end >= longest.window.end:
                    longest = belief


class Standing:
    def __init__(self) -> None:
        self.beliefs: dict[Belief, int] = {}  # each with its place in the order formed
        self.crowds: list[Crowd] = []
        self._gathering: dict[Hashable, Crowd] = {}  # by what its beliefs have in common
        self._homes: dict[Belief, Crowd] = {}
        self._current: dict[Belief, None] = {}  # each of the others is in one of these two
        self._archive: dict[Belief, None] = {}
        self._archive_end = -math.inf

    def add(self, belief: Belief) -> None:
        self.beliefs[belief] = len(self.beliefs)
        if belief.lead.aspect is not Aspect.PAST:
            self._current[belief] = None

    def revise(self, belief: Belief) -> None:
        """Take note that a belief's bounds or authority have changed."""
        if crowd := self._homes.pop(belief, None):
            crowd.remove(belief)
        self._archive.pop(belief, None)
        self._current[belief] = None

    def promote(self, belief: Belief) -> None:
        """Take note that a belief now outranks those that it clashed with."""
        for crowd in self.crowds:
            crowd.everyone.pop(belief, None)

    def crowd_of(self, kind: Hashable) -> Crowd | None:
        return self._gathering.get(kind)

    def gather(self, kind: Hashable, belief: Belief, *, afresh: bool = False) -> None:
        """Put a belief into the crowd of its kind, or begin one with it."""
        if afresh:
            self.crowds.append(crowd := Crowd(belief))
            self._gathering[kind] = crowd
        else:
            (crowd := self._gathering[kind]).add(belief)
        self._homes[belief] = crowd
        self._current.pop(belief, None)
        self._archive.pop(belief, None)

    def is_crowded(self, belief: Belief) -> bool:
        return belief in self._homes

    def near(self, like: Belief, window: Window, sparing: Crowd | None = None) -> list[Belief]:
        """Return a slot's standing beliefs that overlap a window. Of one crowd, return only those concerned."""
        gathered = [
            belief
            for crowd in self.crowds
            if crowd.slot == like.slot
            for belief in (crowd.concerned_by(like) if crowd is sparing else crowd.present)
        ]
        pool = chain(gathered, self._current, self._archive if window.start <= self._archive_end else ())
        found = [
            belief
            for belief in pool
            if belief.slot == like.slot
            and (belief.window.overlaps(window) or belief.window == window)
            and belief.fate is Status.ACTIVE
        ]
        for belief in gathered:
            if not self._homes[belief].keeps(belief):
                self.revise(belief)
        for belief in [belief for belief in self._current if belief.window.end < window.start]:
            self._archive[belief] = self._current.pop(belief)
            self._archive_end = max(self._archive_end, belief.window.end)
        return sorted(found, key=self.beliefs.__getitem__)
