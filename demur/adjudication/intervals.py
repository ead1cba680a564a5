"""How a change divides valid time between two claims that cannot both hold."""

import math
from collections.abc import Iterable

from demur.core.beliefs import Belief
from demur.core.records import Assertion
from demur.core.statements import Aspect
from demur.core.validity import YEAR, Basis, Bound, Window, inferred


def own_bounds(assertion: Assertion) -> tuple[Bound | None, Bound | None]:
    """Return the interval that an assertion claims for itself."""
    start, end = assertion.valid_from, assertion.valid_until
    present = assertion.aspect in (Aspect.STATE, Aspect.ENDING) and (end is None or end.at > assertion.at)
    if start is None and present and assertion.changeable:
        start = inferred(assertion.at)
    return start, end


def place(belief: Belief, start: Bound | None, end: Bound | None) -> None:
    """Set a belief's bounds. One whose start is unknown is sure only of its last moment, until `reach_back`."""
    belief.bound(start, end)
    if start is None and end is not None:
        belief.window = Window(math.nextafter(belief.window.end, -math.inf), belief.window.end)


def reach_back(belief: Belief, rivals: Iterable[Belief]) -> None:
    """Extend a belief of unknown start into the past, as far as the end of the rival before it."""
    if belief.start is not None or belief.end is None:
        return
    earlier = [rival for rival in rivals if rival.window.start <= belief.window.end and rival.end is not None]
    ends = [rival.end for rival in earlier if rival.end and rival.window.end <= belief.window.end]
    if any(rival.window.start < belief.window.end < rival.window.end for rival in rivals):
        return
    last = max(ends, key=lambda end: end.at, default=None)
    belief.bound(Bound(last.at, last.precision, Basis.INFERRED) if last else None, belief.end)


def close(belief: Belief, at: Bound, by: Assertion) -> None:
    """End a belief. If that is before it was thought to start, its start is not known after all."""
    belief.closed_by = by
    if at.at.timestamp() > belief.window.start:
        belief.bound(belief.start, at)
    else:
        belief.bound(None, at)
        belief.window = Window(belief.window.end, belief.window.end)


def period_end(bound: Bound) -> float:
    """Return the end of the year, month or day that a start bound names."""
    exact = not bound.stated or bound.at.time() != bound.at.min.time()
    return (bound.at if exact else bound.shifted(1)).timestamp()


def holds_after(assertion: Assertion, change: Bound) -> bool:
    """Tell whether an assertion speaks of a time so far after a change that the change did not end it."""
    if assertion.valid_from is not None:
        return assertion.valid_from.at.timestamp() >= period_end(change) > change.at.timestamp() or (
            assertion.valid_from.at > change.at
        )
    return assertion.at.timestamp() > period_end(change) + YEAR


def abut(first: Belief, second: Belief) -> bool:
    """Join "until 2018" to "from 2018": within its precision, an end gives way to the start after it."""
    for earlier, later in ((first, second), (second, first)):
        if earlier.end is None or later.start is None or not earlier.end.stated:
            continue
        vague = earlier.end.shifted(-1) <= later.start.at < earlier.end.at and later.window.end >= earlier.window.end
        if vague and (earlier.start is None or earlier.start.at < later.start.at) and later.start.stated:
            place(earlier, earlier.start, later.start)
            return True
    return False
