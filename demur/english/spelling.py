"""The words of a typed reply, in one spelling, and the slips that stand for them."""

import re
import unicodedata
from difflib import SequenceMatcher
from typing import NamedTuple

from demur.core.keys.lexicon import MONTHS, NUMBER_WORDS, STOP_WORDS
from demur.core.keys.text import fold_case

TYPO_RATIO = 0.8

_TOKEN = re.compile(
    r"[$€£]?\d+(?:[.,:]\d+)*\w*|(?<!\S)-\d+(?:\.\d+)?|\w+(?:'\w+)?[+#]*|\.\.\.$|(?<!\w)-|-(?!\w)|[^\s-]"
)
_CURRENCIES = {"$": "dollar", "€": "euro", "£": "pound", "%": "percent", "eur": "euro", "usd": "dollar", "gbp": "pound"}
_ENDINGS = {"s": "is", "m": "am", "re": "are", "ve": "have", "d": "would", "ll": "will"}
_ORDINALS = dict(zip("first second third fourth fifth".split(), "1st 2nd 3rd 4th 5th".split(), strict=True))
_SPELLINGS = {"its": "it is", "thats": "that is", "im": "i am", "has": "have", "does": "do", "&": "and"} | _ORDINALS
CALENDAR = {*"monday tuesday wednesday thursday friday saturday sunday".split(), *MONTHS}


class Word(NamedTuple):
    text: str
    start: int
    end: int


def spell_out(text: str) -> list[Word]:
    """Split text into words in one spelling, with a comma for every pause."""
    found: list[Word] = []
    for match in _TOKEN.finditer(text.replace("’", "'")):
        word = "".join(c for c in unicodedata.normalize("NFD", fold_case(match[0])) if not "\u0300" <= c <= "\u036f")
        head, _, ending = word.partition("'")
        if word in "\"“”'‘`*":
            continue
        if word in ",.;:!-–—()":
            word = ","
        elif denial := re.fullmatch(r"(is|are|was|were|do|does|did|has|have|ca)n'?t", word):
            word = f"{'can' if denial[1] == 'ca' else denial[1]} not"
        elif ending in _ENDINGS:
            word = f"{head} {_ENDINGS[ending]}"
        elif word[0] in "$€£" and word[1:]:
            word = f"{word[1:]} {word[0]}"
        for part in re.sub(r"(?<=\d),(?=\d{3}\b)", "", word).split():
            part = _CURRENCIES.get(part) or _SPELLINGS.get(part) or part
            if part in NUMBER_WORDS:
                number, last = NUMBER_WORDS[part], found[-1] if found else Word("", 0, 0)
                if number < 10 and NUMBER_WORDS.get(text[last.start : last.end].lower(), 0) >= 20:
                    found[-1] = Word(str(int(last.text) + number), last.start, match.end())
                    continue
                part = str(number)
            elif re.fullmatch(r"\d+(?:\.\d+)?k", part):
                part = f"{float(part[:-1]) * 1000:.0f}"
            found += [Word(piece, *match.span()) for piece in part.split()]
    return found


def base_form(word: str) -> str:
    """Undo a plural or a third person, and no tense: "lived" is not "lives"."""
    return word[:-1] if len(word) > 3 and word.endswith("s") and word not in STOP_WORDS else word


def base_forms(text: str) -> list[str]:
    return [base_form(word.text) for word in spell_out(text) if word.text != ","]


def is_number(word: str) -> bool:
    return any(map(str.isdigit, word))


def resemblance(a: str, b: str) -> float:
    return SequenceMatcher(None, a, b).ratio()


def is_typo(word: str, meant: str) -> bool:
    """Tell a slip from another word: "Austria" is not "Australia", nor "Mario" "Maria", nor "lived" "live"."""
    swapped = sorted(word) == sorted(meant)
    ending = (word[:-1] == meant[:-1] and word[-1] in "aeiouy") or (word[:-1] == meant and word[-1] != meant[-1])
    close = word[0] == meant[0] and abs(len(word) - len(meant)) < 2 and resemblance(word, meant) >= TYPO_RATIO
    edits = [op for op in SequenceMatcher(None, word, meant).get_opcodes() if op[0] != "equal"]
    single = len(edits) == 1 and max(edits[0][2] - edits[0][1], edits[0][4] - edits[0][3]) == 1
    return close and (single or swapped) and not ending and word not in CALENDAR
