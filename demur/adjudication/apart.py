"""When two claims show that a link between them is wrong."""

from demur.core.beliefs import Belief, Bond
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
    if old.subject == new.subject and not bond.announced and bond.link.bearing is Bearing.REPLACES:
        is_one_more = not b.single and (a.predicate, a.negated) == (b.predicate, b.negated)
        return is_one_more or _are_two_of_a_kind(a, b)
    kinds = {a.subject.kind, b.subject.kind}
    if old.subject == new.subject or not kinds <= {TermKind.NAME, TermKind.SPEAKER}:
        return False
    if a.predicate == b.predicate and a.negated == b.negated:
        return old.object != new.object  # with one object, it may have changed hands
    return kinds == {TermKind.SPEAKER} and not bond.announced


def _are_two_of_a_kind(a: Assertion, b: Assertion) -> bool:
    """ "My home address" and "my work address" are, where a bare "my address" might be either."""
    first, second = a.predicate.split("_"), b.predicate.split("_")
    are_attributes = a.wording.startswith("'s ") and b.wording.startswith("'s ")
    return are_attributes and first[-1] == second[-1] and first[0] not in second and second[0] not in first
