"""Finding how much of a resent chat history is already stored."""

from collections.abc import Callable, Sequence
from itertools import product
from typing import NamedTuple

from demur.core.ledger import Ledger
from demur.core.records import Revision
from demur.core.statements import Voice
from demur.importers.messages import Message


class Sent(NamedTuple):
    message: Message
    fingerprint: str
    speaker: str


def stored_prefix(ledger: Ledger, sent: Sequence[Sent], in_talk: Callable[[Revision], bool]) -> list[str]:
    """Return the sources that hold the start of a list of messages.

    The list may repeat a whole conversation, a window of its latest turns, or a branch of it. One message
    alone counts as resent only where it ends a conversation, or is all of the list and began the scope's
    talk; elsewhere a second "yes" is a new turn.

    Each stored turn is visited once, however often the turns repeat: bit n of `matched` says that the first n + 1
    messages end at it, so every possible start moves on in one shift.
    """
    positions = _positions(sent)
    starts = sorted(set(ledger.fingerprints.get(sent[0].fingerprint, ())), key=lambda s: ledger.sources[s][0].seq)
    seen: set[str] = set()
    best = (0, 0, "")  # the longest, and of those the latest
    for start in starts:
        # Regenerated replies fork a conversation, so there may be several ways on.
        ways = [] if start in seen else [(start, 0)]
        while ways:
            source, before = ways.pop()
            seen.add(source)
            first = ledger.sources[source][0]
            followers = [f for f in ledger.followers.get(source, ()) if ledger.sources[f][0].voice is not Voice.NOTE]
            if in_talk(first) and (matched := (before << 1 | 1) & _held(ledger.sources[source], positions)):
                if matched > 1 or not followers or (len(sent) == 1 and first.follows is None):
                    best = max(best, (matched.bit_length(), first.seq, source))
                ways += [(follower, matched) for follower in followers]
    length, _, source = best
    found = []
    for _ in range(length):
        found.append(source)
        source = ledger.sources[source][0].follows or ""
    return found[::-1]


def _positions(sent: Sequence[Sent]) -> dict[tuple[object, ...], int]:
    """Return where each message stands, as bits, under its speaker and under none."""
    positions: dict[tuple[object, ...], int] = {}
    for position, (message, fingerprint, speaker) in enumerate(sent):
        for who in (speaker, None):
            key = (fingerprint, message.voice, who, message.at, message.id)
            positions[key] = positions.get(key, 0) | 1 << position
    return positions


def _held(revisions: Sequence[Revision], positions: dict[tuple[object, ...], int]) -> int:
    """Return the positions of the messages that a source could be. One that gives no time or id fits any."""
    first, held = revisions[0], 0
    # Who a tool result is from may be unknown in a window that starts after the call.
    speaker = None if first.voice is Voice.TOOL or first.forgotten else first.speaker
    for revision, at, name in product(revisions, (None, first.at), (None, first.source)):
        held |= positions.get((revision.fingerprint, first.voice, speaker, at, name), 0)
    return held
