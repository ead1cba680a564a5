"""Finding how much of a resent chat history is already stored."""

from collections.abc import Callable, Sequence

from demur.core.ledger import Ledger
from demur.core.records import Revision


def stored_prefix(ledger: Ledger, fingerprints: Sequence[str], fits: Callable[[int, Revision], bool]) -> list[str]:
    """Return the sources that hold the start of a list of messages.

    The list may repeat a whole conversation, a window of its latest turns, or a branch of it. One message
    alone counts as resent only where it ends a conversation, or is all of the list and began the scope's
    talk; elsewhere a second "yes" is a new turn.
    """

    def holds(position: int, source: str) -> bool:
        revisions = ledger.sources[source]
        return any(r.fingerprint == fingerprints[position] for r in revisions) and fits(position, revisions[0])

    best: list[str] = []
    for first in reversed(dict.fromkeys(ledger.fingerprints.get(fingerprints[0], ()))):
        if not holds(0, first):
            continue
        # Regenerated replies fork a conversation, so there may be several ways on.
        came_from: dict[str, str] = {}
        ends, length = [first], 1
        while length < len(fingerprints):
            onward = {n: end for end in ends for n in ledger.followers.get(end, ()) if holds(length, n)}
            if not onward:
                break
            came_from |= onward
            ends, length = list(onward), length + 1
        is_last = not ledger.followers.get(first)
        is_opening = len(fingerprints) == 1 and ledger.sources[first][0].follows is None
        if length > len(best) and (length > 1 or is_last or is_opening):
            best = [ends[-1]]
            while best[-1] in came_from:
                best.append(came_from[best[-1]])
            best.reverse()
    return best
