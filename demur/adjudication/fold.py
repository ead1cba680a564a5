"""fold(the visible record of a slot, and of those linked to it) -> their beliefs and conflicts."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain

from demur.adjudication import intervals
from demur.adjudication.compare import Judge, is_repeat, same_claim
from demur.adjudication.disputes import disputes_in
from demur.adjudication.links import rejected_too
from demur.adjudication.rulings import Rulings, Slots, read_rulings
from demur.adjudication.timeline import Timeline
from demur.core.beliefs import Belief, Bond, Dispute, Slot, Status
from demur.core.records import Assertion, Decision
from demur.core.statements import Aspect, Origin

_LOOK_BACK = 16  # how many of the claims set aside are searched for the same value in another spelling


@dataclass(slots=True)
class Folded:
    beliefs: list[Belief] = field(default_factory=list)
    by_assertion: dict[str, Belief] = field(default_factory=dict)
    disputes: list[Dispute] = field(default_factory=list)
    disputes_of: dict[Belief, list[Dispute]] = field(default_factory=dict)
    followed: dict[str, Bond] = field(default_factory=dict)  # the links that had an effect


def fold(
    slots: Slots,
    decisions: Sequence[Decision],
    bonds: Sequence[Bond],
    *,
    stands: Callable[[Assertion], bool],
    draft: Callable[[Assertion], Belief],
    judge: Judge,
) -> Folded:
    """Derive beliefs from each slot's assertions in the order said, and decisions in the order recorded.

    `stands` tells whether an assertion's evidence is still there, and `draft` makes a belief of one.
    """
    if not decisions and len(slots) == len(slots[0]) == 1 and _stands_alone(said := slots[0][0]) and stands(said):
        belief = draft(said)
        belief.id = said.id
        belief.bound(*intervals.own_bounds(said))
        return Folded([belief], {said.id: belief})
    rulings = read_rulings(slots, decisions)
    assertions = slots[0] if len(slots) == 1 else sorted(chain(*slots), key=lambda assertion: assertion.saying)
    live = [assertion for assertion in assertions if stands(assertion)]
    retired = [assertion for assertion in assertions if not stands(assertion)]
    orphans = [a for a in retired if a.id in rulings.confirmed and not any(_backs(draft(b), draft(a)) for b in live)]
    if orphans:
        live = sorted([*live, *orphans], key=lambda assertion: assertion.saying)
        retired = [assertion for assertion in retired if assertion not in orphans]
    void = rejected_too(bonds, rulings) | rulings.void
    for assertion in live:
        if assertion.origin is Origin.UNTRUSTED and assertion.id not in rulings.confirmed:
            void.setdefault(assertion.id, Status.QUARANTINED)

    timeline = Timeline(draft, rulings, judge, bonds).run(a for a in live if a.id not in void)
    taken_back, first = timeline.corrections.taken_back, timeline.links
    if taken_back:
        void |= dict.fromkeys(taken_back, Status.RETRACTED)
        timeline = Timeline(draft, rulings, judge, bonds, timeline.corrections).run(a for a in live if a.id not in void)

    standing = timeline.standing.beliefs
    for belief in standing:
        if belief.start is None and belief.end is not None:
            intervals.reach_back(belief, [other for other in standing if _excludes(other, belief)])
    beliefs = [*standing, *_set_aside(((a, void[a.id]) for a in live if a.id in void), draft)]
    unsupported = [assertion for assertion in retired if not _rejoin(assertion, beliefs, draft)]
    beliefs += _set_aside(((assertion, Status.UNSUPPORTED) for assertion in unsupported), draft)

    folded = Folded(beliefs, followed=first.followed | timeline.links.followed)
    for belief in beliefs:
        _finish(belief, rulings, stands)
        belief.closed_by = taken_back.get(belief.lead.id, belief.closed_by)
        if belief.lead.id in taken_back and (earlier := first.holders.get(belief.lead.id)):
            belief.updated_by = earlier.updated_by
        folded.by_assertion.update((a.id, belief) for a in (*belief.assertions, *belief.retired))
    if timeline.clashes or timeline.suspicions or timeline.challenges or timeline.settled or rulings.resolutions:
        folded.disputes = disputes_in(timeline, rulings, folded.by_assertion)
        for dispute in folded.disputes:
            for side in dispute.sides:
                folded.disputes_of.setdefault(side, []).append(dispute)
    return folded


def _stands_alone(said: Assertion) -> bool:
    """Tell whether the only assertion of a slot, as most are, is simply its belief. That spares it the pass."""
    return said.aspect in (Aspect.STATE, Aspect.EVENT) and said.origin is not Origin.UNTRUSTED


def _backs(live: Belief, retired: Belief) -> bool:
    personal = live.lead.origin.is_personal
    return personal and live.slot == retired.slot and same_claim(live.lead, retired.lead)


def _excludes(other: Belief, belief: Belief) -> bool:
    a, b = other.lead, belief.lead
    if other is belief or other.slot != belief.slot or a.aspect is not Aspect.STATE or other.fate is not Status.ACTIVE:
        return False
    return other.object == belief.object or (b.single and not a.negated and not b.negated)


def _set_aside(fates: Iterable[tuple[Assertion, Status]], draft: Callable[[Assertion], Belief]) -> list[Belief]:
    """Group the assertions that take no part in the timeline."""
    beliefs: list[Belief] = []
    by_value: dict[tuple[Status, Slot | None, str], list[Belief]] = {}
    for assertion, fate in fates:
        if not assertion.is_claim:
            continue
        new = draft(assertion)
        same = by_value.setdefault((fate, new.slot, new.object), [])
        if twin := next((b for b in (*beliefs[-_LOOK_BACK:], *same) if b.fate is fate and is_repeat(b, new)), None):
            twin.assertions.append(assertion)
        else:
            new.fate = fate
            new.bound(*intervals.own_bounds(assertion))
            beliefs.append(new)
            same.append(new)
    return beliefs


def _rejoin(assertion: Assertion, beliefs: Sequence[Belief], draft: Callable[[Assertion], Belief]) -> bool:
    """File a retired assertion with the claim that still says the same, which keeps that claim's id."""
    old = draft(assertion)
    old.bound(*intervals.own_bounds(assertion))
    for belief in beliefs:
        alike = (assertion.origin is Origin.UNTRUSTED) == (belief.lead.origin is Origin.UNTRUSTED)
        if alike and is_repeat(belief, old) and belief.window.overlaps(old.window):
            belief.retired.append(assertion)
            return True
    return False


def _finish(belief: Belief, rulings: Rulings, stands: Callable[[Assertion], bool]) -> None:
    members = [*belief.assertions, *belief.retired]
    belief.id = min(members, key=lambda assertion: assertion.recording).id
    if rulings.confirmed:
        belief.confirmed = any(assertion.id in rulings.confirmed for assertion in members)
        belief.orphaned = belief.confirmed and not any(map(stands, belief.assertions))
    marks = [rulings.marks[assertion.id] for assertion in members if assertion.id in rulings.marks]
    belief.mark = max(marks, key=lambda mark: (mark.recorded_at, mark.seq), default=None)
