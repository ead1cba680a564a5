"""Which facts belong in every prompt, and which of them can least be spared."""

from collections import Counter
from collections.abc import Iterable, Iterator
from enum import IntEnum

from demur.core.beliefs import Belief, Outlook
from demur.core.keys.text import normal, terms
from demur.core.ontology import Ontology
from demur.core.results import Standing
from demur.core.scopes import party_of
from demur.core.statements import INSTRUCTS, Aspect, Origin, TermKind
from demur.english.questions import TELLTALES
from demur.recall import labels
from demur.recall.instructions import parties

_ALLERGY = "allergic_to"
_HEALTH = (_ALLERGY, "takes_medication", "has_condition", "blood_type")
_IDENTITY = (
    "has_name also_called lives_in works_at has_role speaks married_to has_age born_on studies studies_at".split()
)
_BEING = ("is", "is_a", "has_state")
_STACK = ("uses", "written_in", "runs_on", "runs_in", "depends_on")
# Much of what is said with these is of one afternoon: "owns milk", "has a question".
_LOOSE = ("owns", "has", "uses", "has_state", "wants", "needs", "due_on", "scheduled_for", "spent")
_IN_A_ROW = 3


class Section(IntEnum):
    """The parts of a profile, in the order shown."""

    IDENTITY = 0
    HEALTH = 1
    TEAM = 2
    PEOPLE = 3
    HABITS = 4
    REST = 5


class Importance:
    def __init__(self, outlook: Outlook, user: str, ontology: Ontology) -> None:
        self._outlook, self._me, self._known = outlook, normal(user), ontology.by_name
        self._parties = parties(outlook)

    def candidates(self) -> list[Belief]:
        """Return what is pinned, and what lasts: of the user, their workspaces, and the allergies of their people."""
        outlook = self._outlook
        slots = [(entity, name) for entity in (self._me, *self._parties) for name in outlook.predicates(entity)]
        own = (belief for entity, name in slots if name != INSTRUCTS for belief in outlook.about(entity, name))
        lasting = (b for b in (*own, *self._of_others()) if b.lead.aspect is Aspect.STATE and not labels.is_passing(b))
        pinned = (b for b in outlook.marked() if labels.is_pinned(b) and b.lead.predicate != INSTRUCTS)
        return list(dict.fromkeys([*pinned, *lasting]))

    def _of_others(self) -> Iterator[Belief]:
        for ledger in self._outlook.ledgers:
            wanted = (_ALLERGY, *(_STACK if party_of(ledger.scope) else ()))
            firsts = (
                next(iter(shelves[name].families.values()))[0]
                for shelves in ledger.shelves.values()
                for name in wanted
                if name in shelves
            )
            for said in firsts:
                is_someone = said.subject.type == "person" or said.subject.kind is TermKind.SPEAKER
                if normal(said.speaker) == self._me if said.predicate == _ALLERGY else not is_someone:
                    if first := self._outlook.belief_of(said):
                        yield from self._outlook.about(first.subject, said.predicate)

    def section(self, belief: Belief) -> Section:
        lead, is_mine = belief.lead, belief.subject == self._me
        if lead.predicate in _HEALTH and (not lead.negated or (is_mine and lead.predicate == _ALLERGY)):
            return Section.HEALTH
        if is_mine and not lead.negated and lead.predicate in _BEING and TELLTALES["diet"] & {*terms(lead.object.name)}:
            return Section.HEALTH
        if lead.negated:
            # "Does not eat pork" is a habit, unlike "does not live in Rome" and "never met Tomas".
            is_habit = is_mine and not lead.single and lead.wording.partition(" ")[0].endswith(("s", "can"))
            return Section.HABITS if is_habit and lead.predicate not in _LOOSE else Section.REST
        if not is_mine:
            is_settled = lead.predicate in _STACK or (belief.subject in self._parties and lead.predicate not in _LOOSE)
            return Section.TEAM if is_settled else Section.REST
        if lead.predicate in _IDENTITY:
            return Section.IDENTITY
        if lead.object.type in ("person", "pet") and lead.object.qualifier:
            return Section.PEOPLE
        is_settled = lead.predicate not in _LOOSE and (lead.single or lead.predicate in (*self._known, "is_a"))
        return Section.HABITS if is_settled else Section.REST

    def is_vital(self, belief: Belief) -> bool:
        return labels.is_pinned(belief) or (belief.lead.predicate in _HEALTH[:2] and not belief.lead.negated)

    def ranked(self, beliefs: Iterable[Belief]) -> list[Belief]:
        """Predicates take turns, so that forty likes do not crowd out one address."""

        def weight(belief: Belief) -> tuple[object, ...]:
            is_hearsay = all(said.origin is Origin.AGENT for said in belief.assertions)
            standing = list(Standing).index(labels.standing(belief))
            first = not labels.is_pinned(belief), is_hearsay, not self.is_vital(belief)
            return *first, self.section(belief), belief.lead.predicate != _ALLERGY, -standing, belief.lead.saying

        places: Counter[tuple[Section, str]] = Counter()

        def turn(belief: Belief) -> tuple[object, ...]:
            section = self.section(belief)
            places[section, belief.lead.predicate] += 1
            lap = 0 if self.is_vital(belief) else (places[section, belief.lead.predicate] - 1) // _IN_A_ROW
            return *weight(belief)[:3], section + lap

        return sorted(sorted(beliefs, key=weight), key=turn)
