"""The conflicts that a pass has found, and those that people have settled."""

from collections.abc import Callable, Iterable, Mapping
from datetime import datetime

import networkx as nx

from demur.adjudication.rulings import Rulings
from demur.adjudication.timeline import Pair, Timeline
from demur.core.beliefs import Belief, Cause, ConflictStatus, Dispute, Settlement, Status
from demur.core.keys.ids import make_id
from demur.core.records import Resolution


def in_order_said(beliefs: Iterable[Belief]) -> tuple[Belief, ...]:
    return tuple(sorted(set(beliefs), key=lambda belief: belief.lead.saying))


def conflict_id(pair: Pair) -> str:
    return make_id("x", *sorted(belief.id for belief in pair))


def _resolved(resolution: Resolution, find: Callable[[str], Belief | None]) -> Dispute | None:
    """Return the conflict that a resolution settled, unless only one side of it still has evidence."""
    found = [next(filter(None, map(find, side)), None) for side in resolution.sides]
    sides = in_order_said(b for b in found if b is not None and b.fate is not Status.UNSUPPORTED)
    if len(sides) < 2:
        return None
    kept = in_order_said(b for index, b in enumerate(found) if b is not None and index in resolution.kept)
    settlement = Settlement(
        kept,
        resolution.by,
        resolution.policy,
        resolution.recorded_at,
        resolution.reason,
        resolution.changed_at,
    )
    return Dispute(resolution.conflict, ConflictStatus.RESOLVED, Cause(resolution.cause), sides, (), settlement)


def disputes_in(timeline: Timeline, rulings: Rulings, by_assertion: Mapping[str, Belief]) -> list[Dispute]:
    resolutions = rulings.resolutions
    disputes = [d for r in resolutions if (d := _resolved(r, by_assertion.get))]
    taken = {resolution.conflict for resolution in resolutions}

    def name(pair: Pair) -> str:
        chosen = conflict_id(pair)
        while chosen in taken:
            chosen = make_id("x", chosen)
        taken.add(chosen)
        return chosen

    def persists(pair: Pair) -> bool:
        return pair[0].window.overlaps(pair[1].window) and all(b.fate is Status.ACTIVE for b in pair)

    def recency(pair: Pair) -> list[tuple[datetime, str, int]]:
        return sorted((min(a.recording for a in (*b.assertions, *b.retired)) for b in pair), reverse=True)

    for loser, winner, cause, policy in timeline.settled:
        at = max(loser.lead.recorded_at, winner.lead.recorded_at)
        settlement = Settlement((winner,), policy.value, True, at)
        sides = in_order_said((loser, winner))
        disputes.append(Dispute(name((loser, winner)), ConflictStatus.RESOLVED, cause, sides, (), settlement))
    for pair in filter(persists, dict.fromkeys(timeline.challenges)):
        if not rulings.keeps_both(pair[0].lead, pair[1].lead):
            confirmed = rulings.is_reopened(pair[0].lead, pair[1].lead)
            status = ConflictStatus.OPEN if confirmed else ConflictStatus.SUSPECTED
            disputes.append(Dispute(name(pair), status, Cause.AUTHORITY, in_order_said(pair), (pair,)))
    crowds = [crowd for crowd in timeline.standing.crowds if crowd.is_presumed]
    presumed = {pair: Cause.VALUES for crowd in crowds for pair in crowd.pairs()}
    doubted = {pair: cause for pair, cause in timeline.suspicions.items() if pair not in timeline.clashes}
    for found, status in ((presumed | timeline.clashes, ConflictStatus.OPEN), (doubted, ConflictStatus.SUSPECTED)):
        clashes = sorted(filter(persists, found), key=recency)
        groups = [(group, list[Pair]()) for group in nx.connected_components(nx.Graph(clashes))]
        homes = {side: pairs for group, pairs in groups for side in group}
        for pair in clashes:
            homes[pair[0]].append(pair)
        among = tuple(frozenset(crowd.everyone) for crowd in crowds if status is ConflictStatus.OPEN)
        for group, pairs in groups:
            sides = in_order_said(group)
            disputes.append(Dispute(name(pairs[0]), status, found[pairs[0]], sides, tuple(pairs), crowds=among))
    return disputes
