"""What the recorded decisions mean for each assertion of a slot."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from demur.adjudication.compare import same_claim
from demur.core.beliefs import Status
from demur.core.records import (
    Approval,
    Assertion,
    Closure,
    Decision,
    Equivalence,
    Mark,
    Reopening,
    Resolution,
    Retraction,
    Side,
)
from demur.core.statements import Cue, Origin
from demur.core.validity import Bound

Slots = Sequence[Sequence[Assertion]]


@dataclass
class Rulings:
    """Each collection is keyed by assertion id."""

    void: dict[str, Status] = field(default_factory=dict)
    confirmed: set[str] = field(default_factory=set)
    starts: dict[str, Bound] = field(default_factory=dict)
    ends: dict[str, Bound] = field(default_factory=dict)
    marks: dict[str, Mark] = field(default_factory=dict)
    equivalent: dict[str, str] = field(default_factory=dict)
    resolutions: list[Resolution] = field(default_factory=list)
    reconciled: dict[str, set[str]] = field(default_factory=dict)  # the conflicts in which it was kept
    reopened: dict[str, set[str]] = field(default_factory=dict)  # the conflicts that no policy may settle

    def keeps_both(self, a: Assertion, b: Assertion) -> bool:
        return not self.reconciled.get(a.id, set()).isdisjoint(self.reconciled.get(b.id, ()))

    def is_reopened(self, a: Assertion, b: Assertion) -> bool:
        return not self.reopened.get(a.id, set()).isdisjoint(self.reopened.get(b.id, ()))


def latest_verdicts(decisions: Sequence[Decision]) -> dict[str, Resolution | Reopening]:
    """Return the last word on each conflict. `decisions` are in the order recorded."""
    return {d.conflict: d for d in decisions if isinstance(d, Resolution | Reopening)}


def read_rulings(slots: Slots, decisions: Sequence[Decision]) -> Rulings:
    """Apply decisions, in the order recorded, to the assertions of each slot, in the order said."""
    rulings = Rulings()
    verdicts = latest_verdicts(decisions)
    for decision in decisions:
        match decision:
            case Resolution() if verdicts[decision.conflict] is decision:
                _resolve(rulings, decision, slots)
            case Reopening(confirms=True):
                for members in _covered(decision.sides, slots, _repeats(decision)):
                    for member in members:
                        rulings.reopened.setdefault(member, set()).add(decision.conflict)
            case Retraction():
                # The person may say it again; an agent's saying so brings nothing back.
                for member in _covered(decision.sides, slots, lambda a: a.origin is Origin.AGENT)[0]:
                    rulings.void[member] = Status.RETRACTED
                    rulings.confirmed.discard(member)
            case Approval():
                rulings.confirmed.update(member for side in decision.sides for member in side)
            case Mark():
                rulings.marks.update(dict.fromkeys(_covered(decision.sides, slots, bool)[0], decision))
            case Closure():
                for side, outcome in zip(decision.sides, decision.outcomes, strict=True):
                    if isinstance(outcome, Bound):
                        rulings.ends.update(dict.fromkeys(side, outcome))
                    else:
                        rulings.void.update(dict.fromkeys(side, Status(outcome)))
            case Equivalence():
                first = decision.sides[0][0]
                for side in decision.sides:
                    rulings.equivalent.update(dict.fromkeys(side, rulings.equivalent.get(first, first)))
    return rulings


def _resolve(rulings: Rulings, resolution: Resolution, slots: Slots) -> None:
    rulings.resolutions.append(resolution)
    changed = Bound(resolution.changed_at) if resolution.changed_at else None
    covered, dropped = _covered(resolution.sides, slots, _repeats(resolution)), set(resolution.dropped)
    for index, (side, members) in enumerate(zip(resolution.sides, covered, strict=True)):
        if index in dropped and changed:
            rulings.ends.update(dict.fromkeys(members, changed))
        elif index in dropped:
            rulings.void.update(dict.fromkeys(members, Status.REJECTED))
            rulings.confirmed.difference_update(members)
        elif index in resolution.kept:
            for member in members:
                rulings.reconciled.setdefault(member, set()).add(resolution.conflict)
            if changed:
                rulings.starts.update(dict.fromkeys(members, changed))
            if not resolution.policy:
                rulings.confirmed.update(side)


def _repeats(decision: Decision) -> Callable[[Assertion], bool]:
    return lambda assertion: assertion.recorded_at >= decision.recorded_at


def _covered(sides: Sequence[Side], slots: Slots, follows: Callable[[Assertion], bool]) -> list[list[str]]:
    """Return what a decision binds for each of its sides."""
    covered: list[list[str]] = [[] for _ in sides]
    for assertions in slots:
        places = {assertion.id: place for place, assertion in enumerate(assertions)}
        by_source: dict[tuple[str, str], list[int]] = {}
        for place, assertion in enumerate(assertions):
            by_source.setdefault((assertion.scope, assertion.source), []).append(place)
        later = [place for place, assertion in enumerate(assertions) if follows(assertion)]
        for side, found in zip(sides, covered, strict=True):
            seen = [assertions[places[member]] for member in side if member in places]
            beside = (place for assertion in seen for place in by_source[assertion.scope, assertion.source])
            if seen:
                found += _covered_in(side, [assertions[place] for place in sorted({*beside, *later})], follows)
    return covered


def _covered_in(side: Side, assertions: Sequence[Assertion], follows: Callable[[Assertion], bool]) -> list[str]:
    """Return the assertions that a decision on `side` binds: those it saw, and their mere repetitions.

    A person's announcement of a change or a correction is no repetition, and nor is what follows it.
    """
    ids = set(side)
    seen = [assertion for assertion in assertions if assertion.id in ids]
    first, sources = seen[0], {(assertion.scope, assertion.source) for assertion in seen}
    covered = []
    announced = False
    for assertion in assertions:
        if assertion.id in ids:
            covered.append(assertion.id)
        elif not any(same_claim(known, assertion) for known in (first, seen[-1])):
            continue
        elif (assertion.scope, assertion.source) in sources:
            covered.append(assertion.id)
        elif follows(assertion) and (assertion.at >= first.at or not first.changeable):
            announced |= assertion.cue in (Cue.CHANGE, Cue.CORRECTION) and assertion.origin is not Origin.AGENT
            if not announced and assertion.valid_until == first.valid_until:
                covered.append(assertion.id)
    return covered
