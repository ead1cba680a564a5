"""Whether two claims of one slot say the same, can both hold, or clash."""

from collections.abc import Callable
from enum import Enum, auto

from demur.core.beliefs import Belief
from demur.core.keys.text import normal, terms
from demur.core.keys.values import Value, abbreviates, analyse
from demur.core.records import Assertion, Entailment
from demur.core.statements import INSTRUCTS, KEY_SEPARATOR, Aspect, Cue, Term, TermKind
from demur.english.blood import blood_group
from demur.english.quantities import same_quantity

Judge = Callable[[Assertion, Assertion], Entailment]

_MEASURES = frozenset("dose price amount frequency duration".split())
_OF_ANY_INSTRUCTION = frozenset(
    terms("always never rule thing stuff business instruction answer reply respond use give write include add ask put")
)


class Relation(Enum):
    SAME = auto()
    COEXIST = auto()
    OPPOSITE = auto()
    RIVAL = auto()


def same_value(a: Term, b: Term) -> bool:
    """Tell whether two objects are one, going by their spelling or, for amounts, their value."""
    if a.qualifier and b.qualifier:
        return a.key == b.key
    if normal(a.name) == normal(b.name):
        return True
    if (equal := same_quantity(a.name, b.name)) is not None:
        return equal
    if (group := blood_group(a.name)) and (other := blood_group(b.name)):
        return group == other
    first, second = analyse(a.name), analyse(b.name)
    if first.date and second.date:
        return first.date == second.date
    if first.family != second.family or (a.kind is b.kind is TermKind.NAME):
        return False
    # "peanut" and "peanuts", or "two dogs" and "2 dogs"; but not "$5" and "€5", nor "C" and "C++".
    return first.stems == second.stems and _signs(a.name) == _signs(b.name)


def _signs(name: str) -> list[str]:
    text = normal(name)
    return [c for i, c in enumerate(text) if not c.isalnum() and (c not in " ,.-'" or (c == "-" and not i))]


def same_claim(a: Assertion, b: Assertion) -> bool:
    return a.negated == b.negated and a.is_claim == b.is_claim and same_value(a.object, b.object)


def denies(negative: Term, positive: Term) -> bool:
    """Tell whether denying one value denies the other: no "dog" means no "big dog", but not the reverse."""
    if not negative.name or same_value(negative, positive):
        return True
    if TermKind.NAME in (negative.kind, positive.kind) and normal(positive.name) != positive.name:
        return abbreviates(negative.name, positive.name) or abbreviates(positive.name, negative.name)
    denied, held = analyse(negative.name), analyse(positive.name)
    return denied.family == held.family and set(denied.stems) < set(held.stems)


def differing_details(old: Belief, said: Assertion) -> set[str]:
    """Return the roles that an assertion fills otherwise than a belief does: another dose, another place."""
    held = {role: words for assertion in old.assertions for role, words in assertion.details} if said.details else {}
    return {role for role, words in said.details if role in held and not _agree(held[role], words)}


def _agree(a: str, b: str) -> bool:
    if (equal := same_quantity(a, b)) is not None:
        return equal
    first, second = (set(terms(" ".join(analyse(words).stems))) for words in (a, b))
    return first <= second or second <= first


def _withdraws(withdrawal: Term, instruction: Term) -> bool:
    """ "The French thing" takes back "always answer in French": most of what it names is in the instruction."""
    named = set(terms(withdrawal.name)) - _OF_ANY_INSTRUCTION
    return 2 * len(named & set(terms(instruction.name))) > len(named)


def is_repeat(old: Belief, new: Belief) -> bool:
    """Tell, without a model, whether `new` says what `old` says."""
    a, b = old.lead, new.lead
    if old.slot != new.slot or a.negated != b.negated or a.is_claim != b.is_claim or differing_details(old, b):
        return False
    if old.object == new.object:
        return True
    if KEY_SEPARATOR in old.object and KEY_SEPARATOR in new.object:
        return False
    short, long = sorted((a.object.name, b.object.name), key=len)
    return same_value(a.object, b.object) or (b.single and abbreviates(short, long))


def relate(old: Belief, new: Belief, said: Assertion, judge: Judge) -> Relation:
    """Relate two beliefs that overlap in time. `said` is the latest assertion of `new`; its rules apply."""
    a = old.lead
    if a.negated != said.negated:
        negative, positive = (a, said) if a.negated else (said, a)
        if negative is a and not a.is_claim:
            return Relation.COEXIST
        opposes = _withdraws if said.predicate == INSTRUCTS else denies
        opposed = old.object == new.object or opposes(negative.object, positive.object)
        return Relation.OPPOSITE if opposed else Relation.COEXIST
    if a.negated:
        return Relation.COEXIST
    if old.object == new.object or same_value(a.object, said.object):
        is_revised = a.aspect is said.aspect is Aspect.STATE and not _MEASURES.isdisjoint(differing_details(old, said))
        return Relation.RIVAL if is_revised and said.cue is not Cue.NONE else Relation.COEXIST
    first, second = analyse(a.object.name), analyse(said.object.name)
    if first.side is not None and second.side is not None and first.family == second.family:
        return Relation.COEXIST if first.side == second.side else Relation.OPPOSITE
    if a.aspect is said.aspect is Aspect.STATE and _recounts(first, second):
        return Relation.COEXIST if said.additive else Relation.RIVAL
    if not said.single or said.additive or (a.additive and said.cue is not Cue.CHANGE):
        return Relation.COEXIST
    if {a.object.kind, said.object.kind} == {TermKind.NAME, TermKind.DESCRIPTION} and said.cue is Cue.NONE:
        return Relation.COEXIST  # "a bank" may well be "Norvik"
    return _relate_values(a, said, first, second, judge)


def _recounts(first: Value, second: Value) -> bool:
    counted = bool(first.amount and second.amount) and not (first.date or second.date)
    return counted and first.amount != second.amount and first.stems[1:] == second.stems[1:]


def _relate_values(a: Assertion, b: Assertion, first: Value, second: Value, judge: Judge) -> Relation:
    x, y = a.object.name, b.object.name
    if same_quantity(x, y) is False or (first.numbers and second.numbers and x.startswith("-") != y.startswith("-")):
        return Relation.RIVAL
    if b.predicate == "blood_type" and (group := blood_group(x)) and (other := blood_group(y)):
        return Relation.COEXIST if group[0] == other[0] and not (group[1] and other[1]) else Relation.RIVAL
    if first.date and second.date:
        agree = all(p is None or q is None or p == q for p, q in zip(first.date, second.date, strict=True))
        return Relation.COEXIST if agree else Relation.RIVAL
    if first.numbers and second.numbers and first.numbers != second.numbers:
        return Relation.RIVAL  # no model may clear unequal numbers or identifiers
    if first.stems == second.stems:
        return Relation.RIVAL  # what tells them apart is a sign or a qualifier, which a model would miss
    if _narrows(a.object, b.object) or _narrows(b.object, a.object):
        return Relation.COEXIST
    return {
        Entailment.SAME: Relation.SAME,
        Entailment.REFINES: Relation.COEXIST,
        Entailment.DISTINCT: Relation.RIVAL,
    }[judge(a, b)]


def _narrows(narrow: Term, broad: Term) -> bool:
    """ "Berlin, Germany" narrows "Berlin", and "head nurse" "nurse"; "New York" does not narrow "York"."""
    if normal(broad.name) in map(normal, narrow.name.split(",")):
        return True
    fine, coarse = analyse(narrow.name), analyse(broad.name)
    described = TermKind.NAME not in (narrow.kind, broad.kind)
    return described and set(coarse.stems) < set(fine.stems) and (fine.family == coarse.family or bool(coarse.numbers))
