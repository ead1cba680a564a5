"""The graph arm: from the question's entities along the predicates that it asks about."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from demur.core.beliefs import Belief, Outlook
from demur.core.keys.text import terms
from demur.core.statements import TermKind
from demur.recall.query import Query

MAX_HOPS = 4
# An entity with more mentions than this is a hub: only the predicates that are asked for lead out of it.
HUB_DEGREE = 24
_PER_PREDICATE = 48
_BEAM = 10


@dataclass(frozen=True, slots=True)
class Step:
    """A claim that the walk reached."""

    outlook: Outlook
    path: tuple[Belief, ...]
    reached: str  # the entity at its far end
    covered: frozenset[str]  # the query's terms that the path accounts for
    asked: bool  # the question asks for its predicate

    @property
    def belief(self) -> Belief:
        return self.path[-1]


@lru_cache(maxsize=4096)
def _predicate_stems(predicate: str) -> frozenset[str]:
    return frozenset(terms(predicate.replace("_", " ")))


def drop_caches() -> None:
    _predicate_stems.cache_clear()


def asking_terms(query: Query, predicate: str) -> frozenset[str] | None:
    """Return the terms by which the question asks for a predicate, or None if it does not."""
    shared = _predicate_stems(predicate).intersection(query.terms)
    if predicate in query.predicates:
        return shared.union(query.predicates[predicate])
    return shared or None


def walk(
    query: Query, outlook: Outlook, passes: Callable[[Belief], bool], promise: Callable[[Step], float]
) -> list[Step]:
    """Return every claim met. Only those that `passes` admits are crossed, the most promising first."""
    wanted = frozenset(query.terms)
    frontier = [Step(outlook, (), key, frozenset(terms(name)) & wanted, False) for key, name in query.entities.items()]
    met: dict[Belief, Step] = {}
    for _ in range(MAX_HOPS):
        steps = [step for origin in frontier for step in _steps_from(origin, query, wanted)]
        fresh = []
        for step in sorted(steps, key=lambda step: -len(step.covered)):
            known = met.get(step.belief)
            if known is None or (len(step.covered) > len(known.covered) and step.asked):
                met[step.belief] = step
                fresh.append(step)
        # A path that accounts for the whole question has arrived; one through a denial leads nowhere.
        onward = [s for s in fresh if s.reached and not wanted <= s.covered and not s.belief.lead.negated]
        frontier = list(islice((s for s in sorted(onward, key=promise, reverse=True) if passes(s.belief)), _BEAM))
    return list(met.values())


def _steps_from(origin: Step, query: Query, wanted: frozenset[str]) -> Iterator[Step]:
    outlook, entity = origin.outlook, origin.reached
    hub = outlook.degree(entity) > HUB_DEGREE

    def step(belief: Belief, far_end: str, asking: frozenset[str] | None) -> Step:
        said = wanted.intersection(terms(belief.lead.text))
        fresh = asking is not None and (not origin.path or not asking <= origin.covered)
        return Step(
            outlook,
            (*origin.path, belief),
            far_end,
            origin.covered | said | (asking or frozenset()) & wanted,
            fresh,
        )

    predicates = outlook.predicates(entity)
    # A hub by what points at it, such as a country, may still have few claims of its own.
    open_ended = not hub or (bool(origin.path) and len(predicates) <= HUB_DEGREE // 4)
    for predicate in predicates:
        asking = asking_terms(query, predicate)
        if asking is not None or open_ended:
            for belief in islice(outlook.about(entity, predicate), _PER_PREDICATE):
                if belief not in origin.path:
                    lead = belief.lead
                    onward = lead.object.kind is not TermKind.LITERAL or not any(map(str.isdigit, lead.object.name))
                    yield step(belief, belief.object if onward else "", asking)
    if hub:
        return
    for assertion in outlook.mentioning(entity):
        asking = asking_terms(query, assertion.predicate)
        if (not origin.path or asking) and (found := outlook.belief_of(assertion)) and found.object == entity:
            if found not in origin.path:
                yield step(found, found.subject if asking is not None else "", asking)
