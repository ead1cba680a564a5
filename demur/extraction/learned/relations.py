"""From the tagger's predicates, and the nouns and verbs that it marks, to predicates with a wording."""

import re
from collections.abc import Callable
from typing import NamedTuple

from demur.core.ontology import Ontology, Predicate
from demur.core.statements import TermKind
from demur.english.verbs import past_tense, simple_past
from demur.english.wording import third_person
from demur.extraction.learned.terms import singular
from demur.extraction.local import english
from demur.extraction.local.copula import CLOCK, attribute_name
from demur.extraction.local.mentions import RELATIONS, Mention

_HELPERS = frozenset("am is are was were be been being have has not never just also still now already".split())
_LINKS = frozenset("at back by down for from in into off on out under up with".split())
_AFTER_BE = re.compile(
    r"(?:\b(?:am|is|are|was|were|be|been|im)(?:n't)?|'m|'re) (?:(?:\w+ly|not|now|still|so|kinda) )*$"
)
# A life has many of each, and the words before the noun only say which.
_OF_MANY_KINDS = frozenset(
    """budget goal target limit cap fee bill expense expenses income earnings savings fund balance payment score grade
    rating rate time average total count size plan schedule session accuracy coverage latency""".split()
)
_RENAMED = {"takes": "takes_medication"}
_WORDINGS = {"takes": "takes", "has_condition": "has", "has_age": "is", "plans_to": "plans to", "owns": "has"}


class Relation(NamedTuple):
    predicate: Predicate
    wording: str
    role: str = ""  # what the object is to the subject, if it is someone: "sister"
    kind: str = ""  # what tells the attribute from its like: "travel", of "travel budget"


def fixed(name: str, before: str, value: Mention, ontology: Ontology) -> Relation:
    if name == "scheduled_for" and CLOCK.fullmatch(value.bare):
        return Relation(Predicate(name="is_at", cardinality="single"), "is at")  # which is no rival to its day
    if name == "located_in":
        link = re.search(r"\b(at|on) (?:the |an? )?$", before)
        return Relation(ontology.lookup(name), f"is {link[1] if link else 'in'}")
    if name == "is":
        is_figure = value.term.kind is TermKind.LITERAL and any(map(str.isdigit, value.bare))
        return Relation(ontology.lookup("is_a" if value.article else "is" if is_figure else "has_state"), "is")
    predicate = ontology.lookup(_RENAMED.get(name, name))
    return Relation(predicate, _WORDINGS.get(name, predicate.wording))


def of_noun(noun: str, value: Mention, ontology: Ontology) -> Relation:
    """Read "rent" or "dentist" as an attribute."""
    noun = re.sub(r"^(?:new|current|old) ", "", noun if noun[1:2].isupper() else noun[0].lower() + noun[1:])
    head = singular(noun.split()[-1].lower())
    is_someone = value.term.type in ("person", "pet") and value.is_named
    role = head if is_someone and head in RELATIONS else ""
    if known := ontology.for_noun(noun):
        return Relation(known, known.wording if role else f"'s {noun} is", role)
    if role:
        one = " ".join([*noun.split()[:-1], head])
        return Relation(Predicate(name=f"has_{english.SAME_RELATION.get(role, role)}"), f"'s {one} is", role)
    plural = head.endswith("s") and not head.endswith(("ss", "us", "is"))
    kind, _, last = noun.rpartition(" ")
    if last.lower() not in _OF_MANY_KINDS or attribute_name(noun).startswith("favorite"):
        kind, last = "", noun
    predicate = Predicate(name=attribute_name(last), changeable=noun not in english.INBORN)
    return Relation(predicate, f"'s {noun} {'are' if plural else 'is'}", kind=kind)


def of_verb(phrase: str, before: str, lemma: Callable[[str], str], *, past: bool, by_someone: bool) -> Relation:
    """Read "listens on" or "written", given the words before it. `past` says that it happened, or never has."""
    said = phrase.lower().split()
    while len(said) > 1 and said[0] in _HELPERS and said[1] not in english.FUNCTION_WORDS:
        before += f"{said.pop(0)} "
    verb, base = said[0], lemma(said[0])
    is_present = verb in (base, third_person(base))
    if verb.endswith("ing") and base != verb:
        name, wording = past_tense(base) if past else third_person(base), f"{'was' if past else 'is'} {verb}"
    elif verb in _LINKS:
        name = wording = f"{'was' if past else 'is'} {verb}"
    elif (_AFTER_BE.search(before) and base not in ("get", "be")) or not (is_present or past or by_someone):
        name, wording = verb, f"{'was' if past else 'is'} {verb}"
    elif past or not is_present:
        name = wording = past_tense(base) if is_present else simple_past(verb)
    else:
        name = wording = third_person(base)
    return Relation(Predicate(name=" ".join([name, *said[1:]])), " ".join([wording, *said[1:]]))
