"""One set of statements for a sentence, from the rules' and the tagger's.

The rules are exact about time and about the ontology's predicates, and the tagger reads more and knows what is junk.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from demur.core.keys.text import Span, mentions, normal, overlap
from demur.core.keys.values import analyse
from demur.core.ontology import Ontology
from demur.core.statements import INSTRUCTS, Aspect, Statement, TermKind
from demur.extraction.learned.finishing import finished, place
from demur.extraction.learned.statements import Learned
from demur.extraction.learned.terms import singular
from demur.extraction.local import english
from demur.extraction.local.copula import CLOCK
from demur.extraction.local.drafting import HEDGED_CONFIDENCE
from demur.models.linking.tagger import Marks

# A rule's claim goes if the tagger gives its object less than this chance of being any claim's.
_CREDIBLE = 0.5
_CONCEIVABLE = 0.02  # the same, for the ontology's many-valued predicates, and for a short sentence about someone
_SHORT = 60  # characters, within which the parse is seldom wrong


def merged(
    ruled: Sequence[Statement], learned: Sequence[Learned], text: str, marks: Marks, ontology: Ontology
) -> list[Statement]:
    kept: list[Statement] = []
    left = list(learned)
    for said in ruled:
        if said.predicate == "has" and singular(said.object.name) in english.KIN:
            if not any(found.statement.object.qualifier for found in learned):  # "my sons" adds nothing to their names
                kept.append(said)
            continue
        at = place(said.object, text, said.span)
        same = [found for found in learned if at and overlap(found.tagged.object, at)]
        own = [found for found in same if found.statement.predicate != INSTRUCTS]
        is_wish = said.predicate == "plans_to" and "?" not in text  # in a request, it only says what is asked for
        if not _is_firm(said, ontology) and (same or (not is_wish and _is_junk(said, at, learned, marks))):
            left = [_with_details(found, said, learned) if found in own else found for found in left]
            continue
        if not (own or is_wish) and _may_be_junk(said, ontology) and _is_junk(said, at, learned, marks, _CONCEIVABLE):
            continue
        kept.append(_joined(said, own[0].statement, ontology) if own else said)
        taken = [found.tagged for found in own]
        left = [found for found in left if found.tagged not in taken and not _is_covered(found, said, at)]
    kept += (found.statement for found in left)
    return [finished(said, text, marks, ontology) for said in kept if not (_is_only_a_time(said) or _is_two(said))]


def _is_only_a_time(said: Statement) -> bool:
    """The hour of a deed is not its object."""
    return said.aspect is Aspect.EVENT and said.subject.type == "person" and bool(CLOCK.fullmatch(said.object.name))


def _is_two(said: Statement) -> bool:
    """ "I owe Sam a call" has two objects, and names nobody called "Sam a call"."""
    return said.predicate != INSTRUCTS and bool(re.fullmatch(r"[A-Z]\w+ an? [a-z ]+", said.object.name))


def _is_firm(said: Statement, ontology: Ontology) -> bool:
    """Tell whether the rules know more of a statement than its verb."""
    is_known = said.predicate in ontology.by_name or said.confidence == HEDGED_CONFIDENCE
    return is_known or _is_beyond_the_tagger(said, ontology)


def _is_beyond_the_tagger(said: Statement, ontology: Ontology) -> bool:
    is_attribute = said.single or said.predicate == "is" or ontology.cardinality == "single"
    return is_attribute or bool(said.object.qualifier) or not said.is_claim or _is_verb(said)


def _is_verb(said: Statement) -> bool:
    """ "I smoke", "I spend evenings knitting" and "we got married" have no object for the tagger to find."""
    return said.predicate in ("tends_to", "spends_time", "did") or analyse(said.object.name).side is not None


def _with_details(found: Learned, said: Statement, learned: Sequence[Learned]) -> Learned:
    told = " ".join(f"{other.statement.text} {other.statement.details}" for other in learned)
    more = {role: words for role, words in said.details if not mentions(told, words)}
    details = tuple((more | dict(found.statement.details)).items())
    return found._replace(statement=replace(found.statement, details=details))


def _may_be_junk(said: Statement, ontology: Ontology) -> bool:
    is_declared = any(predicate.name == said.predicate for predicate in ontology.predicates)
    is_loose = not said.negated and said.object.kind is not TermKind.NAME and ontology.cardinality is None
    return is_loose and not is_declared and not _is_beyond_the_tagger(said, ontology)


def _is_junk(
    said: Statement, at: Span | None, learned: Sequence[Learned], marks: Marks, least: float = _CREDIBLE
) -> bool:
    if at is None:  # the rules have put its object together
        return any(mentions(said.object.name, found.statement.object.name) for found in learned)
    if any(overlap(span, at) for found in learned for _, span in found.tagged.details):
        return True
    # The tagger has learnt to pass over general knowledge, and "my dog" in "my dog Rex".
    is_general = said.subject.kind is said.object.kind is TermKind.NAME
    is_role = any(found.tagged.relation and overlap(found.tagged.relation, at) for found in learned)
    if is_general or (is_role and said.predicate == "owns") or (chance := marks.stated(at)) is None:
        return False
    is_plain = said.predicate == "is_a" or (said.subject.type == "person" and said.span[1] - said.span[0] <= _SHORT)
    return chance < (_CONCEIVABLE if is_plain else least)


def _joined(said: Statement, learned: Statement, ontology: Ontology) -> Statement:
    """Add the tagger's details, and its predicate where that says what kind of date or sum the rules found."""
    details = tuple((dict(said.details) | dict(learned.details)).items())
    is_plain = said.predicate not in ontology.by_name and said.is_claim and said.negated == learned.negated
    is_price = learned.predicate == "costs" and learned.subject.key == said.subject.key
    if is_plain and (is_price or learned.predicate in ("due_on", "scheduled_for")) and ontology.cardinality is None:
        return replace(learned, single=said.single, additive=said.additive, cue=said.cue, details=details)
    return replace(said, details=details)


def _is_covered(found: Learned, said: Statement, at: Span | None) -> bool:
    """Tell whether a rule's statement leaves no room for the tagger's: its mirror, its rival, or more of its verb."""
    other, verb = found.statement, found.tagged.relation
    ends = [normal(term.name) for term in (other.object, other.subject, said.subject, said.object)]
    if ends[:2] == ends[2:]:
        return True
    is_alike = (other.subject.key, other.predicate, other.aspect) == (said.subject.key, said.predicate, said.aspect)
    return (is_alike and said.single) or bool(_is_verb(said) and at and verb and overlap(verb, at))
