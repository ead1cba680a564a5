"""The names that another extractor, such as an earlier release's, may have given a statement's predicate."""

from demur.core.keys.lexicon import PREPOSITIONS
from demur.core.keys.text import words
from demur.core.ontology import Ontology, predicate_name
from demur.core.statements import Statement
from demur.english.verbs import same_meaning
from demur.english.wording import third_person

_PREDICATE_WORDS = 3
_VAGUE = {"has_condition": ("has", "has_state", "is_a"), "takes_medication": ("takes",), "owns": ("has",)}
_SPELLED = {"favourite": "favorite", "colour": "color", "spoke": "speaks", "talked": "talks"}


def other_predicates(said: Statement, sentence: str, ontology: Ontology) -> set[str]:
    """Return its synonyms, and what the words of its sentence would be called. Declared predicates are their own."""
    names = {*same_meaning(said.predicate), *_VAGUE.get(said.predicate, ())}
    if declared := ontology.by_name.get(said.predicate):
        phrases = (*declared.phrasings, *declared.nouns)
        names.update(predicate_name(phrase.removeprefix("is ").removeprefix("was ")) for phrase in phrases)
    spelled = [_SPELLED.get(word, word) for word in words(sentence)]
    for start, first in enumerate(spelled):
        for end in range(start + 1, start + 1 + _PREDICATE_WORDS):
            names.update("_".join([form, *spelled[start + 1 : end]]) for form in (first, third_person(first)))
        names.update(f"{first}_{word}" for word in PREPOSITIONS.intersection(spelled[start:]))  # "paid $5 for"
    return {said.predicate, *(name for name in names if name not in ontology.by_name)}
