"""The keyed hashes by which a tombstone knows what was forgotten without holding it."""

from collections.abc import Iterator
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

    def fact(self, said: Statement, *, stored: bool) -> list[str]:
        """Return the hashes to store for a fact, or those to look it up by."""
        pairs = product(_forms(said.subject, stored=stored), _forms(said.object, stored=stored))
        return [self._of("fact", subject, said.predicate, said.negated, value) for subject, value in pairs]

    def value(self, name: str) -> str:
        return self._of("value", *map(stem, words(normal(name))))

    def values_in(self, sentence: str) -> Iterator[str]:
        stems = list(map(stem, words(sentence)))
        for start in range(len(stems)):
            for end in range(start + 1, min(start + _VALUE_WORDS, len(stems)) + 1):
                yield self._of("value", *stems[start:end])

    def source(self, name: str) -> str:
        return self._of("source", name)

    def session(self, name: str) -> str:
        return self._of("session", name)

    def wording(self, text: str, fingerprint: str) -> list[str]:
        return [self._of("text", fingerprint)] if len(words(text)) >= _TELLING_WORDS else []
