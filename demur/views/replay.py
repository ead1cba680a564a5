"""A reader's beliefs at one record time after another, refolding only what changed in between."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from demur.adjudication.outlook import Beliefs, Slot
from demur.core.beliefs import Belief
from demur.core.records import Assertion, Mark, Suspicion
from demur.engine.projection import touched

# A slider has about this many positions, and a busy slot is folded once for each.
MAX_STOPS = 400


class Step(NamedTuple):
    outlook: Beliefs
    beliefs: list[Belief]  # all that may differ from the step before
    replaced: set[str]  # the claim ids that these supersede: any that is not among them is gone


def _expiring(outlook: Beliefs) -> list[tuple[datetime, Mark]]:
    records = (record for ledger in outlook.ledgers for record in ledger.records)
    return [(mark.expires_at, mark) for mark in records if isinstance(mark, Mark) and mark.expires_at]


def stops(outlooks: Iterable[Beliefs], now: datetime) -> list[datetime]:
    """Return the record times at which something changed, and last the present.

    Of too many, half are those after which nothing changed for longest, and half are evenly spread.
    """
    found = {now}
    for outlook in outlooks:
        found.update(record.recorded_at for ledger in outlook.ledgers for record in ledger.records)
        found.update(at for at, mark in _expiring(outlook) if mark.recorded_at < at < now)
    times = sorted(found)
    if len(times) <= MAX_STOPS:
        return times
    last, half = len(times) - 1, MAX_STOPS // 2
    lasting = sorted(range(last), key=lambda index: times[index] - times[index + 1])[:half]
    spread = (step * last // (half - 1) for step in range(half))
    return [times[index] for index in sorted({*lasting, *spread})]


def replay(outlook: Beliefs, times: Sequence[datetime]) -> Iterator[Step]:
    """Yield a step for each of the ascending record times."""
    ledgers, expiring = outlook.ledgers, sorted(_expiring(outlook), key=lambda pair: pair[0], reverse=True)
    before = Beliefs(ledgers, outlook.judge, {ledger.scope: 0 for ledger in ledgers})
    done = dict.fromkeys(ledgers, 0)
    company: dict[str, list[Assertion]] = {}
    for at in times:
        after = Beliefs(ledgers, outlook.judge, {ledger.scope: ledger.cap_at(at) for ledger in ledgers})
        records = []
        for ledger in ledgers:
            while done[ledger] < len(ledger.records) and ledger.records[done[ledger]].seq <= after.cap(ledger.scope):
                records.append(ledger.records[done[ledger]])
                done[ledger] += 1
        while expiring and expiring[-1][0] <= at:
            records.append(expiring.pop()[1])
        yield _refold(after, touched(before, after, records), company)
        before = after


def _refold(outlook: Beliefs, waiting: list[Assertion], company: dict[str, list[Assertion]]) -> Step:
    """Fold the slots of the `waiting` assertions. `company` keeps the slot that each was last folded in.

    When entities merge or part, assertions change slots, and those that they leave behind are folded again too.
    So is the other side of a conflict that a model filed, which may lie in another slot.
    """
    slots: dict[Slot, None] = {}
    seen: set[str] = set()
    left: dict[int, list[Assertion]] = {}
    joined: dict[str, list[Assertion]] = {}
    while waiting:
        assertion = waiting.pop()
        if assertion.id in seen:
            continue
        seen.add(assertion.id)
        if (former := company.get(assertion.id)) and id(former) not in left:
            left[id(former)] = former
            waiting += former
        if (slot := outlook.slot_of(assertion)) not in slots:
            slots[slot] = None
            members = outlook.members(slot)
            joined.update((member.id, members) for member in members)
            waiting += members
            for decision in outlook.decisions_on(members):
                if isinstance(decision, Suspicion):
                    waiting += outlook.touched_by(decision)
    company.update(joined)
    return Step(outlook, [belief for slot in slots for belief in outlook.fold(slot).beliefs], seen)
