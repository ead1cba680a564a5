"""When a turn is read again, what was linked or decided about its facts passes to the claims that now say them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import chain

from demur.core.ledger import Ledger
from demur.core.records import Decision, Link, Reopening, Review, Side


class Inheritance:
    def __init__(self, ledgers: Sequence[Ledger], cap: Callable[[str], float]) -> None:
        self._ledgers = [(ledger, cap(ledger.scope)) for ledger in ledgers if ledger.rereadings.last]

    def kin(self, names: Iterable[str]) -> list[str]:
        """Return ids, with all others that have stood for the same facts."""
        found = list(names)
        for ledger, cap in self._ledgers:
            facts = list(filter(None, map(ledger.facts.get, found)))
            found += (name for fact in facts for side in ledger.rereadings.sides(fact, cap) for name in side)
        return list(dict.fromkeys(found))

    def passed_on(self, decision: Decision) -> Decision:
        """A link is about whole facts. Any other decision is about a claim, and passes on only if that was dropped."""
        of_facts = isinstance(decision, Link | Review) or (isinstance(decision, Reopening) and not decision.confirms)
        sides = tuple(self._with_heirs(side, of_facts=of_facts) for side in decision.sides)
        return decision if sides == decision.sides else replace(decision, sides=sides)

    def _with_heirs(self, side: Side, *, of_facts: bool) -> Side:
        heirs: list[Side] = []
        for ledger, cap in self._ledgers:
            for name in side:
                if (fact := ledger.facts.get(name)) and (of_facts or ledger.rereadings.has_dropped(name, cap)):
                    heirs += ledger.rereadings.sides(fact, cap)[1:][-1:]
        return tuple(dict.fromkeys(chain(*heirs, side)))
