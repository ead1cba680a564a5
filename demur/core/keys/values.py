"""What can be told about two values from their spelling alone."""

import re
from functools import lru_cache
from typing import NamedTuple

from demur.core.keys.lexicon import ANTONYMS, MONTHS, NUMBER_WORDS, PREPOSITIONS
from demur.core.keys.text import normal, stem, words

_FILLER = frozenset("a an the some any to very really so quite pretty".split())
_MONTH = {name[:length]: number for number, name in enumerate(MONTHS, 1) for length in (3, 4, 9)}
_POLE = {word: (pair[0][0], side) for pair in ANTONYMS for side in (0, 1) for word in pair[side]}
_ISO_DATE = re.compile(r"(\d{4})-(\d\d)(?:-(\d\d))?")
_ORDINAL = re.compile(r"(\d+)(?:st|nd|rd|th)?")
_SHORT_AMOUNT = re.compile(r"\b(\d+(?:\.\d+)?) ?(k|thousand|million)\b")


class Value(NamedTuple):
    """A value taken apart for comparing."""

    stems: tuple[str, ...]
    numbers: tuple[str, ...]  # every word that has a digit
    amount: str  # the number in front of a counted thing, as in "two dogs"
    family: str  # many-valued claims can only meet within one family
    side: int | None  # which of two opposite states this is
    date: tuple[int | None, ...] | None  # year, month and day, as far as they are given


@lru_cache(maxsize=65_536)
def analyse(name: str) -> Value:
    key = normal(name)
    spelled = _SHORT_AMOUNT.sub(lambda m: f"{float(m[1]) * (1e6 if m[2] == 'million' else 1e3):.0f}", key)
    parts = _with_digits(words(spelled))
    parts = [word for word in parts if word not in _FILLER] or parts or [key]
    stems = tuple(map(stem, parts))
    numbers = tuple(word for word in parts if any(map(str.isdigit, word)))
    count = parts[0] if len(parts) > 1 and parts[0].isdigit() else ""
    end = next((i for i, word in enumerate(parts) if i and word in PREPOSITIONS), len(parts))
    family, side = _POLE.get(key) or _POLE.get(" ".join(parts)) or (stems[end - 1], None)
    return Value(stems, numbers, count, family, side, _date(key, parts))


def drop_caches() -> None:
    analyse.cache_clear()


def _with_digits(parts: list[str]) -> list[str]:
    result: list[str] = []
    tens = False
    for word in parts:
        number = NUMBER_WORDS.get(word)
        if number is not None and tens and number < 10:
            result[-1] = str(int(result[-1]) + number)
        else:
            result.append(word if number is None else str(number))
        tens = number is not None and number >= 20
    return result


def _date(key: str, parts: list[str]) -> tuple[int | None, ...] | None:
    if iso := _ISO_DATE.fullmatch(key):
        return tuple(int(part) if part else None for part in iso.groups())
    found: list[int | None] = [None, None, None]
    for word in parts:
        number = _ORDINAL.fullmatch(word)
        if word in _MONTH:
            place, value = 1, _MONTH[word]
        elif number and (len(number[1]) == 4 or int(number[1][:3]) <= 31):
            place, value = 0 if len(number[1]) == 4 else 2, int(number[1])
        elif word == "of":
            continue
        else:
            return None
        if found[place] is not None:
            return None
        found[place] = value
    return tuple(found) if found[0] or found[1] else None


def initials(name: str) -> str:
    """Return the acronym that a name of several capitalised words goes by, in lower case."""
    parts = [word for word in name.split() if word.lower() not in ("of", "the", "and", "for")]
    if len(parts) < 2 or not all(word[0].isupper() for word in parts):
        return ""
    return "".join(word[0] for word in parts).casefold()


def abbreviates(short: str, long: str) -> bool:
    return normal(short).replace(".", "") == initials(long) and short.isupper()


def is_literal(text: str) -> bool:
    """Tell an amount or a date from a name."""
    amount = re.fullmatch(r"[-+]?[$€£¥]?\d[\d.,:]*(?: ?[%a-z]{1,12})?", text)
    return bool(amount or (analyse(text).date and not text.isalpha()))
