"""What a choice between the sides of a conflict means, and where it is recorded."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from demur.core.beliefs import Belief, Dispute
from demur.core.errors import InvalidInputError
from demur.core.results import Conflict
from demur.core.scopes import breadth

BOTH = "both"
NEITHER = "neither"


def newest(conflict: Conflict) -> str:
    """Choose the side said last. A resolution records this function's name as its policy."""
    return conflict.claims[-1].id


def deciding_scope(beliefs: Iterable[Belief]) -> str:
    """Return the narrowest scope in which all the beliefs are in view. A decision binds only its readers."""

    def order(scope: str) -> tuple[tuple[int, int], str]:
        return breadth(scope), scope

    return min((max({a.scope for a in belief.assertions}, key=order) for belief in beliefs), key=order)


def resolution_fields(dispute: Dispute, keep: str, changed_at: datetime | None) -> dict[str, Any]:
    """Return the fields of the Resolution that keeps one claim, both or neither."""
    sides = dispute.sides
    everyone = tuple(range(len(sides)))
    winner = next((s for s in sides if keep in (s.id, *(a.id for a in (*s.assertions, *s.retired)))), None)
    if winner is not None:
        # A side that clashes only with the losers, such as Germany beside Berlin, is left as it is.
        rivals = dispute.rivals(winner)
        kept: tuple[int, ...] = (sides.index(winner),)
        dropped = tuple(index for index in everyone if sides[index] in rivals)
    elif keep in (BOTH, NEITHER):
        kept, dropped = (everyone, ()) if keep == BOTH else ((), everyone)
    else:
        choices = ", ".join(repr(side.id) for side in sides)
        raise InvalidInputError(f"keep={keep!r} is not a side of this conflict. Use {choices}, 'both' or 'neither'.")
    if changed_at is not None:
        if winner is None:
            raise InvalidInputError("A change needs one side to be kept: the one that has held since that day.")
        starts = (sides[index].start for index in dropped)
        if any(start and start.stated and start.at >= changed_at for start in starts):
            raise InvalidInputError(
                f"It cannot have changed on {changed_at:%Y-%m-%d}: the other side is said to begin no earlier."
            )
        if winner.end is not None and winner.end.at <= changed_at:
            raise InvalidInputError(
                f"It cannot have changed on {changed_at:%Y-%m-%d}: the side that is kept had ended by then."
            )
    return {
        "conflict": dispute.id,
        "cause": dispute.cause,
        "sides": tuple(side.side for side in sides),
        "kept": kept,
        "dropped": dropped,
        "changed_at": changed_at,
    }
