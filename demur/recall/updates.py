"""What must come with a hit: the fact that took its place, the other side of a suspicion, or a likely update."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from demur.core.beliefs import Belief, Bond, ConflictStatus, Dispute, Outlook
from demur.core.records import Assertion, Certainty
from demur.recall.gate import Vantage

_LONGEST_CHAIN = 20


class Sequel(NamedTuple):
    assertion: Assertion
    is_update: bool  # a link says that it took the place of the hit; otherwise it only might bear on it


def successors(belief: Belief, outlook: Outlook, vantage: Vantage) -> list[Assertion]:
    """Return what came in a belief's place and, if that has been overtaken too, the latest word after it."""
    chain: list[Assertion] = []
    current: Belief | None = belief
    while current is not None and len(chain) < _LONGEST_CHAIN:
        after = current.updated_by or ([current.closed_by] if current.closed_by and chain else [])
        told = [said for said in after if said.at.timestamp() < vantage.window.end and said not in chain]
        if not told:
            break
        chain.append(told[-1])
        current = outlook.belief_of(told[-1])
    first = [said for said in belief.updated_by if said.at.timestamp() < vantage.window.end]
    return list({said.id: said for said in (*first[:1], *first[-1:], *chain[-1:])}.values())


def sequels(
    ids: Iterable[str], beliefs: Iterable[Belief], disputes: Iterable[Dispute], outlook: Outlook, vantage: Vantage
) -> Iterator[Sequel]:
    """Yield what goes with a fact, given the ids of its assertions and what the fold made of them."""
    own, found = set(ids), list(beliefs)
    updates = [said for belief in found for said in successors(belief, outlook, vantage)]
    yield from (Sequel(said, True) for said in updates)
    for dispute in disputes:
        if dispute.status is ConflictStatus.SUSPECTED:
            rivals = [side for pair in dispute.clashes if any(b in pair for b in found) for side in pair]
            yield from [Sequel(side.assertions[-1], False) for side in rivals if side not in found][-1:]
    near = [bond for bond in outlook.bonds_on(own) if _might_update(bond, own, vantage)] if not updates else []
    if near:
        yield Sequel(max(near, key=lambda bond: bond.link.score).later[0], False)


def _might_update(bond: Bond, own: set[str], vantage: Vantage) -> bool:
    is_near = bond.certainty in (Certainty.NEAR, Certainty.UNJUDGED)
    return is_near and bond.earlier[0].id in own and bond.later[0].at.timestamp() < vantage.window.end
