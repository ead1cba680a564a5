"""Which words a sentence affirms and which it denies, told without a parser."""

import re
from typing import NamedTuple

from demur.core.keys.text import fold_case, stem, terms

_CLAUSE = re.compile(
    r"[,;:()–—]|\.\.| - |\b(?:but|so|because|since|though|although|and(?= (?:i|we|my|it|he|she|they)\b))\b"
)
_NEGATOR = re.compile(
    r"\b(?:not|never|no(?= \w)|none|neither|cannot|hates?|hated|dislikes?|despises?|detests?|loathes?)\b|n['’ ]t\b"
    r"|\b(?:do|ca|did|does|is|are|was|have)nt\b"
)
_FIRST_PERSON = re.compile(r"\b(?:i|im|ive|my|me|mine|we|our)\b")
_SUBJECT = re.compile(r"\b(?:i|we)\b")
# A denial of one occasion, or of a degree, leaves room for the word to be affirmed.
_PARTIAL = re.compile(r"\b(?:did|was|were|ca|had)n'?t\b|\b(?:cannot|other|many|too|(?<!at )all|either|remember|that)\b")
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
# A dislike is at odds only with a liking: one can work in sales and hate sales. One stem stands for all these words.
_FEELING = re.compile(
    r"\b(?:(?:dis)?lik(?:es?|ed)|lov(?:es?|ed|ing)|enjoy\w*|adore|(?:big |huge )?fan|favou?rite|care for|"
    r"hat(?:es?|ed)|despises?|detests?|loathes?)\b"
)
_LIKING = frozenset({"like"})
_LIGHT = frozenset(
    map(
        stem,
        """do have get go make take know think want need say see feel try let thing one lot much good well
        way time sure even ever yes yeah oh ok im ive haha lol actually though either still always really honestly
        before""".split(),
    )
)


class Polarity(NamedTuple):
    """The stems of a sentence's content words."""

    affirmed: frozenset[str]
    denials: tuple[frozenset[str], ...]  # of each clause that denies

    def opposes(self, other: "Polarity") -> frozenset[str]:
        """Return the words of a denial that the other affirms whole. "No raw fish" leaves room for fish."""
        pairs = ((self, other), (other, self))
        return next((denial for a, b in pairs for denial in a.denials if denial <= b.affirmed), frozenset())


def polarity(sentence: str) -> Polarity:
    affirmed: set[str] = set()
    denials = []
    text = fold_case(sentence)
    clauses = _CLAUSE.split(text)
    for clause in clauses[:-1] if text.rstrip().endswith("?") else clauses:
        if _UNASSERTED.search(clause) or not _FIRST_PERSON.search(clause):
            continue
        if not (negator := _NEGATOR.search(clause)):
            affirmed.update(_content(clause))
            continue
        # What comes before the subject is outside the denial: "that's why I hate it".
        subjects = [found.start() for found in _SUBJECT.finditer(clause, 0, negator.start())]
        denial = re.sub(r"^i too\b", "i", clause[subjects[-1] :]) if subjects else clause
        if not _PARTIAL.search(denial) and (denied := _content(denial)) - _LIKING:
            denials.append(denied)
    kept = frozenset(affirmed).difference(*(denial - _LIKING for denial in denials))
    return Polarity(kept, tuple(denial for denial in denials if not denial - _LIKING <= affirmed))


def _content(clause: str) -> frozenset[str]:
    plain, feelings = _FEELING.subn(" ", clause.replace("n't", " not"))
    return frozenset(terms(_NEGATOR.sub(" ", plain))) - _LIGHT | (_LIKING if feelings else frozenset())


def marks_revision(sentence: str) -> bool:
    return bool(_REVISED.search(fold_case(sentence)))
