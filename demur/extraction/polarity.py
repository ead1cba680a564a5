"""Which words a sentence affirms and which it denies, told without a parser."""

import re
from typing import NamedTuple

from demur.core.text import fold_case, stem, terms

_CLAUSE = re.compile(
    r"[,;:()–—]|\.\.| - |\b(?:but|so|because|since|though|although|and(?= (?:i|we|my|it|he|she|they)\b))\b"
)
_NEGATOR = re.compile(
    r"\b(?:not|never|no(?= \w)|none|neither|cannot|hates?|hated|dislikes?|despises?)\b|n['’ ]t\b"
    r"|\b(?:do|ca|did|does|is|are|was|have)nt\b"
)
_FIRST_PERSON = re.compile(r"\b(?:i|im|ive|my|me|we|our)\b")
# A denial of one occasion, or of a degree, leaves room for the word to be affirmed.
_PARTIAL = re.compile(r"\b(?:did|was|were|ca|had)n'?t\b|\b(?:cannot|other|many|too|all|either|remember|that)\b")
# Wishes, conditions and advice assert nothing, and these idioms deny nothing.
_UNASSERTED = re.compile(
    r"\b(?:if|unless|wish|hope|maybe|might|should|could|would|will|gonna|let's|not (?:only|just|sure|always))\b"
    r"|\b(?:would|could|wo)n'?t\b|'ll\b|\bcan(?:'?t|not) \w+"
    r"|\bnever (?:\w+ )?(?:forget|thought|knew|so|such)\b"
)
# The speaker marks a change or a correction, which is no contradiction.
_REVISED = re.compile(
    r"\b(?:now|anymore|any more|no longer|finally|again|yet|until|used to|at first|actually|sorry|meant|today|"
    r"tonight|yesterday|just (?:got|\w+ed))\b"
)
_LIGHT = frozenset(
    map(
        stem,
        """do have get go make take know think want need like love say see feel try let thing one lot much good well
        way time sure even ever yes yeah oh ok im ive haha lol actually though either still always""".split(),
    )
)


class Polarity(NamedTuple):
    """The stems of a sentence's content words."""

    affirmed: frozenset[str]
    denied: frozenset[str]

    def opposes(self, other: "Polarity") -> frozenset[str]:
        return (self.denied & other.affirmed) | (self.affirmed & other.denied)


def polarity(sentence: str) -> Polarity:
    affirmed: set[str] = set()
    denied: set[str] = set()
    text = fold_case(sentence)
    clauses = _CLAUSE.split(text)
    for clause in clauses[:-1] if text.rstrip().endswith("?") else clauses:
        if _UNASSERTED.search(clause) or not _FIRST_PERSON.search(clause):
            continue
        if (negator := _NEGATOR.search(clause)) is None:
            affirmed.update(terms(clause))
        elif not _PARTIAL.search(clause):
            denied.update(terms(clause[negator.end() :]))
    return Polarity(frozenset(affirmed - denied - _LIGHT), frozenset(denied - affirmed - _LIGHT))


def marks_revision(sentence: str) -> bool:
    return bool(_REVISED.search(fold_case(sentence)))
