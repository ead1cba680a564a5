"""Cleaning, splitting and normalising text, without a model."""

import re
import threading
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache

import Stemmer

from demur.core.errors import InvalidInputError
from demur.core.keys.lexicon import ABBREVIATIONS, IRREGULAR, STOP_WORDS

Span = tuple[int, int]

CHUNK_CHARS = 700

_SURROGATE = re.compile("[\ud800-\udfff]")
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\u0e00-\u0e7f"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+(?:(?<=\d)[.,]\d+)*(?:'[^\W\d_]+)?|[\U0001f300-\U0001faff]")
# The same for ASCII, in half the time, and without what follows an apostrophe.
_ASCII_WORD = re.compile(r"([a-z0-9]+(?:(?<=[0-9])[.,][0-9]+)*)(?:'[a-z]+)?")
_TOKEN = re.compile(r"['’]s\b|[$€£#@]?\w+(?:(?:[-./@:,]|['’](?!s\b))\w+)*[+#%]*")
_NAME_WORDS = 8
# A run of stops is tried from its start alone, or a pasted line of dots would cost the square of its length.
_BREAK = re.compile(r"(?<![.!?…])[.!?…]++[\"'”’)\]]*+(?=\s|$)|[。！？]+|\n")
_ARTICLE = re.compile(r"^(?:the|an?) (?=\S)")
_COMPANY_FORM = re.compile(r"(?<=\S),? (?:inc|ltd|llc|gmbh|corp|plc)$")
_THOUSANDS = re.compile(r",(?<=\d,)(?=\d{3}\b)")
_stemmers = threading.local()


def clean(text: str) -> str:
    """Replace lone surrogates, which UTF-8 cannot hold, and leave everything else as it is."""
    if _SURROGATE.search(text):
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text


def required(value: object, what: str, limit: int) -> str:
    """Return `value` as clean text, or raise an error that says what is wrong with it."""
    if not isinstance(value, str):
        raise InvalidInputError(f"{what} must be text, not {type(value).__name__}.")
    if len(value) > limit:
        raise InvalidInputError(f"{what} has {len(value):,} characters; the limit is {limit:,}.")
    if not value.strip():
        raise InvalidInputError(f"{what} is empty.")
    return clean(value)


def fold_case(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().replace("’", "'")


@lru_cache(maxsize=65_536)
def normal(name: str) -> str:
    """Return the form under which spellings of one name meet."""
    text = " ".join(fold_case(name).split())
    text = text.strip(".,;:!?\"“”'` ") or text
    return _THOUSANDS.sub("", _COMPANY_FORM.sub("", _ARTICLE.sub("", text)))


def words(text: str) -> list[str]:
    folded = _THOUSANDS.sub("", fold_case(text))
    if folded.isascii():
        return _ASCII_WORD.findall(folded)
    return [word.partition("'")[0] for word in _WORD.findall(folded)]


@lru_cache(maxsize=65_536)
def stem(word: str) -> str:
    if not hasattr(_stemmers, "english"):
        _stemmers.english = Stemmer.Stemmer("english", 0)
    return str(_stemmers.english.stemWord(IRREGULAR.get(word, word)))


def terms(text: str) -> list[str]:
    """Return the stems of the content words."""
    return [stem(word) for word in words(text) if word not in STOP_WORDS]


def spelling(text: str) -> str:
    """Return the stems of all the words, with a space on both sides of each."""
    return f" {' '.join(map(stem, words(text)))} "


def mentions(text: str, value: str) -> bool:
    """Tell whether `text` has the words of `value`, in order and in any inflection."""
    wanted = spelling(normal(value))
    return bool(wanted.strip()) and wanted in spelling(text)


def overlap(a: Span, b: Span) -> bool:
    return a[0] < b[1] and b[0] < a[1]


def place_of(name: str, text: str, within: Span) -> Span | None:
    """Return where a name first stands in a stretch of text, as whole words in any letter case."""
    pattern = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)", re.IGNORECASE)
    return match.span() if name and (match := pattern.search(text, *within)) else None


def sentences_over(text: str, span: Span) -> list[Span]:
    return [sentence for sentence in sentences(text) if overlap(sentence, span)]


def blanked(text: str, spans: Iterable[Span]) -> str:
    """Overwrite spans with spaces, so that the positions of everything else hold."""
    for start, end in spans:
        text = text[:start] + " " * (end - start) + text[end:]
    return text


def name_candidates(text: str) -> Iterator[tuple[str, Span]]:
    """Yield each run of words that could be an entity's name, the longest first at each position."""
    tokens = [match.span() for match in _TOKEN.finditer(text)]
    content = [text[start:end].lower().lstrip("'’") not in STOP_WORDS for start, end in tokens]
    for first, (start, _) in enumerate(tokens):
        if content[first] or text[start].isupper():
            for last in reversed(range(first, min(first + _NAME_WORDS, len(tokens)))):
                if content[last] or (last > first and text[tokens[last][0]].isupper()):
                    yield text[start : tokens[last][1]], (start, tokens[last][1])


def sentences(text: str) -> list[Span]:
    """Return the span of each sentence, without the space around it."""
    spans: list[Span] = []
    start = 0
    for end in [*(m.end() for m in _BREAK.finditer(text) if not _abbreviated(text, m)), len(text)]:
        piece = text[start:end]
        if piece.strip():
            spans.append((end - len(piece.lstrip()), start + len(piece.rstrip())))
        start = end
    return spans


def _abbreviated(text: str, stop: re.Match[str]) -> bool:
    if stop.group() != ".":
        return False
    before = text[max(0, stop.start() - 24) : stop.start()].split(" ")
    word = before[-1]
    if len(word) == 1 and word.isupper() and word != "I":
        # An initial ("Ursula K. Le Guin"), unless a new clause follows ("Terminal B. It is").
        following = words(text[stop.end() : stop.end() + 24])
        return bool(following) and (following[0] not in STOP_WORDS or text[stop.end() + 2 :][:1] == ".")
    return word.lower() in ABBREVIATIONS


def chunks(text: str) -> list[Span]:
    """Split text into runs of sentences that an embedding model can read whole.

    Stored vectors are matched to these spans by position, so changing the rule changes the store format.
    """
    spans: list[Span] = []
    start = 0
    while len(text) - start > CHUNK_CHARS:
        piece = text[start : start + CHUNK_CHARS]
        cuts = (piece.rfind(mark, CHUNK_CHARS // 3) + len(mark) for mark in ("\n\n", "\n", ". ", " "))
        end = start + next((cut for cut in cuts if cut > CHUNK_CHARS // 3), CHUNK_CHARS)
        spans.append((start, end))
        start = end
    return [*spans, (start, len(text))]


def drop_caches() -> None:
    """Let go of every word and name that the caches hold."""
    normal.cache_clear()
    stem.cache_clear()
