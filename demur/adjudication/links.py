"""What follows from a link. A linker only says how two facts relate: who said them, and when, decides the rest."""

from collections.abc import Iterable, Sequence
from enum import Enum, auto

from demur.adjudication.compare import Relation
from demur.adjudication.rulings import Rulings
from demur.core.beliefs import Belief, Bond, Status
from demur.core.records import Assertion, Bearing, BuiltinPolicy, Certainty
from demur.core.statements import Cue
from demur.core.validity import DAY

# For this long, one person's value stands against another's. After it, things may well have moved on.
DISAGREEMENT_SECONDS = 7 * DAY


class Effect(Enum):
    ENDS = auto()
    CORRECTS = auto()
    OUTDATES = auto()
    CLASHES = auto()
    SUSPECTS = auto()


def rejected_too(bonds: Sequence[Bond], rulings: Rulings) -> dict[str, Status]:
    """Other words for a side that lost do not bring it back, unless they announce a change or a correction."""
    announced = {said.id for b in bonds if b.announced or b.link.bearing is Bearing.CORRECTS for said in b.later}
    lost = {name for name, fate in rulings.void.items() if fate is Status.REJECTED}
    return {
        said.id: Status.REJECTED
        for bond in (bonds if lost else ())
        if bond.link.bearing is Bearing.RESTATES and any(said.id in lost for said in (*bond.earlier, *bond.later))
        for said in (*bond.earlier, *bond.later)
        if said.cue is Cue.NONE and said.id not in announced and said.id not in rulings.confirmed
    }


def slot_knows_better(bond: Bond, old: Belief, said: Assertion, cue: Cue, relation: Relation | None) -> bool:
    """Where one slot holds both sides, a link may only supply what the extractor did not see."""
    if relation in (Relation.RIVAL, Relation.OPPOSITE):
        fixed = bond.link.bearing is Bearing.CLASHES and relation is Relation.RIVAL
        tells = bond.announced or bond.link.bearing is Bearing.CORRECTS or fixed
        return not (bond.certainty is Certainty.FIRM and cue is Cue.NONE and tells)
    return relation is not None and said.single and said.negated == old.lead.negated and not bond.announced


def effect_of(bond: Bond, old: Belief, said: Assertion, *, goes_back: bool) -> Effect:
    """`goes_back` says that the later fact gives again a value which the earlier one had replaced."""
    bearing, firm = bond.link.bearing, bond.certainty is Certainty.FIRM
    own = all(assertion.speaker == said.speaker for assertion in old.assertions)
    gap = (said.at - old.assertions[-1].at).total_seconds()
    if bearing is Bearing.CORRECTS and own:
        return Effect.CORRECTS if firm else Effect.OUTDATES
    if bearing is Bearing.REPLACES and bond.announced:
        return Effect.ENDS if firm else Effect.OUTDATES
    if bearing is Bearing.REPLACES and not goes_back and BuiltinPolicy.SELF_UPDATE in said.policies:
        if own and firm and gap >= DAY:
            return Effect.ENDS
        if own or gap >= DISAGREEMENT_SECONDS:
            return Effect.OUTDATES  # the later word is the likelier, but nothing shows that the earlier is over
    return Effect.CLASHES if firm else Effect.SUSPECTS


class Links:
    """The links among the slots that fold together, and what the pass has learnt from them so far."""

    def __init__(self, bonds: Iterable[Bond]) -> None:
        self._into: dict[str, list[Bond]] = {}
        # The surest come first, since the first to relate two beliefs has the say.
        for bond in sorted(bonds, key=lambda bond: (bond.certainty is not Certainty.FIRM, -bond.link.score)):
            for assertion in bond.later:
                self._into.setdefault(assertion.id, []).append(bond)
        self.holders: dict[str, Belief] = {}  # by the ids of their assertions
        self.followed: dict[str, Bond] = {}  # the links that had an effect
        self._kin: dict[Belief, list[Belief]] = {}

    def into(self, originals: Sequence[Assertion]) -> list[tuple[Bond, Belief]]:
        """Return the links whose later side is one of these, each with every belief on its earlier side."""
        return [
            (bond, old)
            for said in originals
            for bond in self._into.get(said.id, ())
            for assertion in bond.earlier
            if (old := self.holders.get(assertion.id))
        ]

    def kin(self, belief: Belief) -> list[Belief]:
        """Return a belief with those that say the same in other words. What befalls one befalls them all."""
        return self._kin.get(belief, [belief])

    def join(self, old: Belief, new: Belief) -> None:
        family = list(dict.fromkeys([*self.kin(old), *self.kin(new)]))
        self._kin.update(dict.fromkeys(family, family))
