"""The keyed hashes by which a tombstone knows what was forgotten without holding it."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product

from demur.core.keys.ids import keyed_hash
from demur.core.keys.text import normal, stem, words
from demur.core.keys.values import analyse
from demur.core.ledger import short_forms
from demur.core.statements import Statement, Term

# Shorter turns ("yes", "thanks a lot") are said again by chance, and are no re-import.
_TELLING_WORDS = 5
_VALUE_WORDS = 8
_ABBREVIATED = "~"


def _forms(term: Term, *, stored: bool) -> list[str]:
    """A full name and its short form match either way round. Two names that share a short form do not."""
    value = analyse(term.name)
    signs = "".join(sign for sign in normal(term.name) if sign in "+#$€£%")
    spelled = str(value.date) if value.date else " ".join(value.stems) + signs
    exact = f"{spelled}|{normal(term.qualifier)}" if term.qualifier else spelled
    shorts = [" ".join(analyse(short).stems) for short in short_forms(term)]
    if stored:
        return [exact, *(_ABBREVIATED + short for short in shorts)]
    return [exact, _ABBREVIATED + exact, *shorts]


@dataclass(frozen=True, slots=True)
class Hashes:
    secret: bytes
    scope: str

    def _of(self, *parts: object) -> str:
        return keyed_hash(self.secret, self.scope, *parts)

    def fact(self, said: Statement, *, stored: bool, predicates: Iterable[str] = ()) -> list[str]:
        """Return the hashes to store for a fact, or those to look it up by, also under some other `predicates`."""
        ends = _forms(said.subject, stored=stored), _forms(said.object, stored=stored)
        triples = product(*ends, {said.predicate, *predicates})
        return [self._of("fact", subject, predicate, said.negated, value) for subject, value, predicate in triples]

    def value(self, name: str) -> str:
        return self._of("value", *map(stem, words(normal(name))))

    def values_in(self, sentence: str) -> dict[str, str]:
        """Return each run of words that could be a value, by its hash."""
        said = words(sentence)
        stems = list(map(stem, said))
        ends = ((a, b) for a in range(len(said)) for b in range(a + 1, min(a + _VALUE_WORDS, len(said)) + 1))
        return {self._of("value", *stems[a:b]): " ".join(said[a:b]) for a, b in ends}

    def clue(self, *parts: str) -> str:
        return self._of("clue", *parts)

    def sentence(self, text: str, source: str, speaker: str) -> list[str]:
        """Know an erased sentence again in its own source and, unless it is short, from the same mouth or file."""
        said = words(text)
        places = [("source", source), *([("speaker", speaker)] if len(said) >= _TELLING_WORDS else [])]
        return [self._of("sentence", *place, *said) for place in places]

    def source(self, name: str) -> str:
        return self._of("source", name)

    def session(self, name: str) -> str:
        return self._of("session", name)

    def wording(self, text: str, fingerprint: str) -> list[str]:
        return [self._of("text", fingerprint)] if len(words(text)) >= _TELLING_WORDS else []
