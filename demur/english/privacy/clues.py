"""What a fact can be known by in other words: its value, whose it is, and the words for its topic.

Clues are plain tuples while a scope is searched, and keyed hashes in the tombstone that screens later turns.
"""

import re
from collections.abc import Iterable, Iterator
from enum import StrEnum
from itertools import pairwise

from demur.core.keys.tokens import key_of, tokens
from demur.core.keys.values import analyse, is_literal
from demur.core.ledger import given_name
from demur.core.ontology import Ontology
from demur.core.statements import INSTRUCTS, PARTY, Statement, Term, TermKind
from demur.english.verbs import same_meaning

WE, THEY = "we", "they"


class Sign(StrEnum):
    """What a clue says of a value. The spellings are hashed into tombstones."""

    VALUE = "value"  # it is the value, or a part that can stand for it
    WHOLE = "whole"
    SUBJECT = "subject"
    TOPIC = "topic"
    PREDICATE = "predicate"
    SINGLE = "single"  # it is the one answer to its question
    AFFIRMED = "affirmed"
    DENIED = "denied"
    OWNED = "owned"  # "my diabetes" says it all, which "my tea" does not
    RARE = "rare"  # no other claim names it, and it does not turn up by chance
    UNIQUE = "unique"  # as a passport number is
    ENTITY = "entity"  # all about it was forgotten


Clue = tuple[str, ...]  # a sign, a value's key, and perhaps a word

# A shorter number or quality turns up in other talk by chance.
_TELLING_LITERAL_CHARS = 5
_TASTES = frozenset("likes prefers uses wants needs eats drinks".split())
_PERSONAL = frozenset("has has_condition takes_medication allergic_to owns drives".split())
_CODE = re.compile(r"(?=\S*\d)(?=\S*[A-Za-z])\S{6,}|\+?(?:[ ()-]*\d){6,}(?<!000)|\S+@\S+")


def _stems(text: str) -> set[str]:
    return {token.stem for token in tokens(text)} - {""}


_LIGHT = _stems("make get take go become back start say number name code date time type standing")
_RELATED = {
    "lives_in": "flat apartment house neighbourhood neighborhood address local rent",
    "works_at": "office boss manager colleague coworker commute salary shift desk",
    "has_role": "career",
    "born_on": "birth",
    "has_age": "year",
    "earns": "make making",
    "allergic_to": "reaction intolerance",
    "takes_medication": "take dose pill tablet",
    INSTRUCTS: "ask request told prefer want rule",
}


def name_keys(term: Term) -> set[str]:
    """Return the keys of the ways to name something: "Nadia Okafor", "Nadia", "sister"."""
    first = given_name(term.name) if term.type == "person" else ""
    names = (term.name, first, term.qualifier.rpartition("'s ")[2] if "'s " in term.qualifier else "")
    return {key_of(tokens(name)) for name in names} - {""} | ({WE} if term.type == PARTY else set())


def _parts(value: Term, predicate: str) -> Iterator[str]:
    """Yield what may stand for a longer value: "diabetes" for "type 2 diabetes", "75k" for "$75,000 a year"."""
    content = [token for token in tokens(value.name) if token.stem]
    if len(content) < 2 or predicate == INSTRUCTS:
        return
    if analyse(value.name).date:
        yield from map(key_of, pairwise(content))
    elif value.type == "person":
        yield key_of(tokens(given_name(value.name)))
    elif content[0].is_number and predicate not in _PERSONAL:
        yield content[0].stem
    elif predicate in _PERSONAL:
        named = [token for token in content if not token.is_number and len(token.stem) > 2]
        is_model = content[0].is_capital or (len(content) > 2 and content[1].is_number and len(content[-1].stem) < 3)
        # "Tesla Model 3", "metformin 500 mg"; "50 mg of sertraline", "mild asthma"
        yield from (token.stem for token in (named[:1] if is_model else named[-1:]))


def _topics(said: Statement, ontology: Ontology) -> set[str]:
    phrases = [said.wording, *same_meaning(said.predicate)]
    if declared := ontology.by_name.get(said.predicate):
        phrases += [*declared.phrasings, *declared.nouns, *declared.starts]
    own = _stems(said.wording)
    return (_stems(" ".join(phrases)) - _LIGHT or own) | _stems(_RELATED.get(said.predicate, ""))


def clues(said: Statement, subjects: Iterable[Term], values: Iterable[Term], ontology: Ontology) -> Iterator[Clue]:
    """`subjects` and `values` are all the names that the statement's two ends go by."""
    whose, topics = {key for subject in subjects for key in name_keys(subject)}, _topics(said, ontology)
    if said.subject.kind is not TermKind.SPEAKER:
        noun = tokens(said.subject.name)[-1:]
        whose |= {THEY, *(token.stem for token in noun if not token.is_capital)}  # "budget", for "GPU budget"
        topics = topics or _stems(said.subject.name)
    is_place = said.object.type == "place" or said.predicate.endswith(("_in", "_from"))
    for value in values:
        whole = key_of(tokens(value.name))
        for key in {whole, *_parts(value, said.predicate)} - {""} - whose:
            yield from ((Sign.VALUE, key), (Sign.DENIED if said.negated else Sign.AFFIRMED, key))
            yield Sign.PREDICATE, key, said.predicate
            yield from ((Sign.SUBJECT, key, subject) for subject in whose)
            yield from ((Sign.TOPIC, key, topic) for topic in topics - set(key.split()))
            if said.single:
                yield Sign.SINGLE, key
            if not is_place and said.predicate not in (*_TASTES, INSTRUCTS):
                yield Sign.OWNED, key
        yield Sign.WHOLE, whole


def rare_clues(said: Statement) -> Iterator[Clue]:
    """Yield what more is known of a value that no remaining claim names."""
    name, key = said.object.name, key_of(tokens(said.object.name))
    is_date = analyse(name).date is not None
    is_short = said.object.kind is TermKind.LITERAL and len(name) < _TELLING_LITERAL_CHARS
    is_everyday = said.predicate in _TASTES and name.islower() and " " not in name
    if not (is_short or is_everyday or name.isdigit() or re.fullmatch(r"(?i)\w{3,6}day", name)):
        yield Sign.RARE, key
    for pair in pairwise(tokens(name)[1:]) if said.predicate == INSTRUCTS else ():
        if all(token.is_capital and token.stem for token in pair):  # "call me Dr Lee"
            yield from ((sign, key_of(pair)) for sign in (Sign.VALUE, Sign.RARE))
    if _CODE.fullmatch(name) and not is_date and (name.isdigit() or not is_literal(name)):
        yield Sign.UNIQUE, key


def entity_clues(names: Iterable[str]) -> Iterator[Clue]:
    for name in names:
        yield from ((sign, key_of(tokens(name))) for sign in (Sign.VALUE, Sign.WHOLE, Sign.RARE, Sign.ENTITY))
