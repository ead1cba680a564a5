"""A sentence's words with their places, and the keys under which a tombstone knows a value in any spelling."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from demur.core.keys.lexicon import STOP_WORDS
from demur.core.keys.text import Span, fold_case
from demur.core.keys.values import analyse

KEY_WORDS = 4  # a longer value is known by so many of its words

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\u0e00-\u0e7f"
_TOKEN = re.compile(
    r"(?P<ending>(?<=\w)['’](?:s|m|re|ve|ll|d|t)\b)"
    r"|\d+(?:\.\d+)? ?(?:k|thousand|million)\b"
    r"|(?:twen|thir|for|fif|six|seven|eigh|nine)ty[- ](?:one|two|three|four|five|six|seven|eight|nine)\b"
    rf"|(?P<number>\d+(?:[.,]\d+)*)(?:(?:st|nd|rd|th)\b)?|[{_UNSPACED}]|[^\W\d_{_UNSPACED}]+(?P<signs>[+#]*)",
    re.IGNORECASE,
)
_EMPTY = STOP_WORDS | {"always", "never"}


class Token(NamedTuple):
    word: str  # in lower case
    stem: str  # empty for a word without content
    span: Span
    is_capital: bool

    @property
    def is_number(self) -> bool:
        return self.stem[:1].isdigit()


def tokens(text: str) -> list[Token]:
    found = []
    for match in _TOKEN.finditer(text):
        word = fold_case(match["number"] or match[0])
        stem = "" if match["ending"] or word in _EMPTY else "".join(analyse(word).stems) + (match["signs"] or "")
        found.append(Token(word, stem, match.span(), match[0][0].isupper()))
    return found


def key_of(run: Sequence[Token]) -> str:
    """ "3 March" and "March 3rd" have one key, and so have "4821" and "4-8-2-1"."""
    content = [token for token in run if token.stem]
    if all(token.is_number for token in content):
        return "".join(token.stem for token in content)
    return " ".join(sorted(token.stem for token in content[:KEY_WORDS]))


def runs(said: Sequence[Token]) -> Iterator[tuple[str, int, int]]:
    """Yield the key of each run of words that could be a value, with the positions of its first and last."""
    for is_number, group in groupby(range(len(said)), lambda position: said[position].is_number):
        if is_number and len(digits := list(group)) > KEY_WORDS:
            yield key_of(said[digits[0] : digits[-1] + 1]), digits[0], digits[-1]
    content = [position for position, token in enumerate(said) if token.stem]
    for number, first in enumerate(content):
        for last in reversed(content[number : number + KEY_WORDS]):
            yield key_of(said[first : last + 1]), first, last
