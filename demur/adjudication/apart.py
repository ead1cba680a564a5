"""When two claims show that a link between them is wrong."""

from demur.core.beliefs import Belief, Bond
from demur.core.keys.values import analyse
from demur.core.records import Assertion, Bearing
from demur.core.remarks import REMARK
from demur.core.statements import Aspect, TermKind


def are_apart(bond: Bond, old: Belief, new: Belief) -> bool:
    """Tell whether the claims show what the linker missed: that they are about two people, things or occasions."""
    a, b = old.lead, new.lead
    if REMARK in (a.predicate, b.predicate):
        return False
    if bond.link.bearing is Bearing.RESTATES and old.subject != new.subject:
        return True
    if a.predicate == b.predicate and a.aspect is b.aspect is Aspect.EVENT and old.start and new.start:
        return old.start != new.start and not bond.announced and bond.link.bearing is not Bearing.CORRECTS
    if a.subject.qualifier and b.subject.qualifier and old.subject != new.subject and a.subject.name == b.subject.name:
        return True  # two services' ports
    if a.predicate == b.predicate and a.wording.startswith("'s ") and _are_two(a.subject.name, b.subject.name):
        return old.subject != new.subject
    if old.subject == new.subject and not bond.announced and bond.link.bearing is Bearing.REPLACES:
        return _is_one_more(old, new) or _are_two(_attribute(a), _attribute(b))
    kinds = {a.subject.kind, b.subject.kind}
    if old.subject == new.subject or not kinds <= {TermKind.NAME, TermKind.SPEAKER}:
        return False
    if a.predicate == b.predicate and a.negated == b.negated:
        return old.object != new.object  # with one object, it may have changed hands
    return kinds == {TermKind.SPEAKER} and not bond.announced


def _is_one_more(old: Belief, new: Belief) -> bool:
    """A second hobby is no news about the first. A second figure for one thing is, and so is a second dose."""
    a, b = old.lead, new.lead
    are_figures = all(said.object.kind is TermKind.LITERAL and analyse(said.object.name).numbers for said in (a, b))
    is_like = not b.single and (a.predicate, a.negated) == (b.predicate, b.negated)
    return is_like and old.object != new.object and not (are_figures and b.aspect is Aspect.STATE)


def _attribute(said: Assertion) -> str:
    return said.wording[3:].rpartition(" ")[0] if said.wording.startswith("'s ") else ""


def _are_two(a: str, b: str) -> bool:
    """ "Home address" and "work address" are two of a kind, where a bare "address" might be either."""
    first, second = a.lower().split(), b.lower().split()
    return bool(first and second) and first[-1] == second[-1] and first[0] not in second and second[0] not in first
