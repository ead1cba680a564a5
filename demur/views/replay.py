"""A reader's beliefs at one record time after another, refolding only what changed in between."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple

from demur.adjudication.outlook import Beliefs
from demur.core.beliefs import Belief, Slot
from demur.core.records import Assertion, Mark
from demur.engine.runtime.projection import touched
from demur.views.moments import from_then, until_now

MAX_STOPS = 400  # about as many as a slider has positions
_MIN_STOPS = 10
_BUSY_SLOT = 10  # assertions
_REFOLD_BUDGET = 20_000  # assertions and clashes of busy slots, summed over the stops: a few seconds


class Step(NamedTuple):
    outlook: Beliefs
    beliefs: list[Belief]  # all that may differ from the step before
    replaced: set[str]  # the claim ids that these supersede: any that is not among them is gone


def _expiring(outlook: Beliefs) -> list[tuple[datetime, Mark]]:
    records = (record for ledger in outlook.ledgers for record in ledger.records)
    return [(mark.expires_at, mark) for mark in records if isinstance(mark, Mark) and mark.expires_at]


def _affordable(outlooks: Sequence[Beliefs]) -> int:
    """Return how many stops to keep. A slot that is written to all the time is folded whole at each of them."""
    busy = [
        (size, size + sum(len(dispute.clashes) for dispute in outlook.fold(slot).disputes))
        for outlook in outlooks
        for slot, size in Counter(
            outlook.slot_of(assertion) for ledger in outlook.ledgers for assertion in ledger.assertions.values()
        ).items()
        if size > _BUSY_SLOT
    ]
    count = MAX_STOPS
    while count > _MIN_STOPS and sum(min(size, count) * cost / 2 for size, cost in busy) > _REFOLD_BUDGET:
        count = max(_MIN_STOPS, count * 3 // 4)
    return count


def stops(outlooks: Sequence[Beliefs], now: datetime) -> list[datetime]:
    """Return a round record time after each change, and last the present.

    Of too many, half are those after which nothing changed for longest, and half are evenly spread.
    """
    found: set[datetime] = set()
    for outlook in outlooks:
        found.update(record.recorded_at for ledger in outlook.ledgers for record in ledger.records)
        found.update(at for at, mark in _expiring(outlook) if mark.recorded_at < at < now)
    present = until_now(now, max((at for at in found if at <= now), default=None), by_day=False)
    exact, most = sorted({*found, present}), _affordable(outlooks)
    times = [*(from_then(at, following, by_day=False) for at, following in pairwise(exact)), exact[-1]]
    if len(times) <= most:
        return times
    last, half = len(times) - 1, most // 2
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
    So are the slots that links join to them.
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
            linked = outlook.joined([slot])
            slots.update(dict.fromkeys(linked))
            members = [member for found in linked.values() for member in found]
            joined.update((member.id, members) for member in members)
            waiting += members
    company.update(joined)
    return Step(outlook, [belief for slot in slots for belief in outlook.fold(slot).beliefs], seen)
