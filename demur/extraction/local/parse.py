"""Parsing segments, with names hidden from the parser, which stumbles on those it has not seen."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING

from demur.core.ontology import Ontology
from demur.english.dates import DateMention, find_dates
from demur.extraction.local.english import FUNCTION_WORDS, IDLE_ADJECTIVES, IDLE_VERBS, LIGHT_VERBS, PEOPLE

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

SUBJECTS = ("nsubj", "nsubjpass")

_STAND_IN = "Jordan"
_NAME_LINKS = frozenset("of the de del della di da dos van von der den la le du al el bin & upon".split())
_IDENTIFIER = re.compile(
    r"(?=.*[^\W\d])(?:(?=.*\d)\w+(?:[-./:@]+\w+)*"  # letters and digits: eu-west-1
    r"|\w+(?:[_@]|://|\.(?=\w\w))[\w./@-]+|[#@/]\w[\w./-]*|[a-z]+[A-Z]\w*)"  # addresses, paths and camelCase
)
_MEASURE = re.compile(
    r"\d[\d.,:]*-?(?:st|nd|rd|th|s|k|m|am|pm|kg|km|lbs?|ft|cm|mm|[kmgt]b|ms|h|x|year-old|[a-z]{3,})",
    re.IGNORECASE,
)
# What the tokenizer would cut up or the tagger misread, and so lose a part that tells one value from another.
_WHOLE = re.compile(
    r"(?<!\S)(?!(?<=\d )-)(?:(?P<figure>(?:\+?\d{1,3} ?)?\(\+?\d{1,5}\)[ -]?\d+(?:[ .-]\d+)*"  # (020) 7946 0018
    r"|-?\d+(?:\.\d+)? ?°(?: ?[CF])?|-[$€£¥]?\d+(?:[.,]\d+)*[A-Za-z]{0,2}"  # 4°C, -18
    r"|[$€£¥]\d+(?:[.,]\d+)*(?:[KMBmb]|[bm]n))"  # $2M
    r"|[A-G]#|(?:AB|[ABO]|ab|[bo]|(?<=type is )a|(?<=group is )a)"  # C#, O negative
    r" (?i:(?:rh )?(?:pos|neg)(?:itive|ative)?)(?= (?:and|but|so|like|too|now|not)\b|[^\w ]|$)"
    r")(?![\w-])"
)
_FIGURE_STAND_IN = "20"
_QUOTES = {'"': '"', "“": "”", "`": "`", "'": "'"}
_MAX_DECLARED_WORDS = 4


@dataclass(slots=True, eq=False)
class Word:
    text: str
    spaced: bool
    named: bool = False
    figure: bool = False  # a number that the parser might not know for one
    type: str = ""
    date: DateMention | None = None
    index: int = 0
    lower: str = ""
    lemma: str = ""
    tag: str = ""
    pos: str = ""
    dep: str = ""
    head: "Word | None" = None
    children: list["Word"] = field(default_factory=list)

    def child(self, *deps: str) -> "Word | None":
        return next((child for child in self.children if child.dep in deps), None)

    def leftmost(self) -> int:
        return min([self.index, *(child.leftmost() for child in self.children if child.index < self.index)])


def spell(words: Sequence[Word]) -> str:
    return "".join(word.text + " " * word.spaced for word in words).strip()


def is_identifier(text: str) -> bool:
    return bool(_IDENTIFIER.fullmatch(text)) and not _MEASURE.fullmatch(text)


def parse(segments: Sequence[tuple[str, datetime]], ontology: Ontology, nlp: "Language") -> list[list[Word]]:
    """Return the words of each segment, tagged and linked. A name is one word, however long."""
    parsed = [_join_names(_tokenise(text, said, nlp), ontology) for text, said in segments]
    _annotate(parsed, nlp)
    # A name that opens a sentence looks like any other word, and can pull the verb into a noun phrase.
    retry = [words for words in parsed if len(words) > 2 and _hides_verb(words)]
    for words in retry:
        words[0].named = True
    _annotate(retry, nlp)
    return parsed


def _hides_verb(words: Sequence[Word]) -> bool:
    first, second = words[:2]
    if (
        first.named
        or first.lower in FUNCTION_WORDS | IDLE_ADJECTIVES | IDLE_VERBS | LIGHT_VERBS
        or (first.lower.endswith("ly") and first.text.islower())
        or first.date
        or first.lower.endswith("ing")
    ):
        return False
    return first.dep not in SUBJECTS and bool(re.fullmatch(r"[a-z]{2,}(?:[^s]s|ed)|is|was|has", second.text))


def _tokenise(text: str, said: datetime, nlp: "Language") -> list[Word]:
    dates = find_dates(text, said)
    words: list[Word] = []
    done = 0
    for whole in (*_WHOLE.finditer(text), None):
        words += [
            Word(
                token.text,
                bool(token.whitespace_),
                date=next((d for d in dates if d.start <= done + token.idx < d.end), None),
            )
            for token in nlp.make_doc(text[done : whole.start() if whole else None])
            if not token.is_space
        ]
        if whole:
            done, figure = whole.end(), bool(whole["figure"])
            words.append(Word(whole[0], text[done : done + 1] == " ", named=not figure, figure=figure))
    return words


def _join_names(words: list[Word], ontology: Ontology) -> list[Word]:
    joined: list[Word] = []
    start = 0
    while start < len(words):
        end, name, kind = _declared(words, start, ontology) or _quoted(words, start) or _capitalised(words, start)
        joined.append(Word(name, words[end - 1].spaced, named=True, type=kind) if name else words[start])
        start = end
    return joined


def _declared(words: list[Word], start: int, ontology: Ontology) -> tuple[int, str, str] | None:
    if ontology.entity_types and words[start].text.lower() not in FUNCTION_WORDS and words[start].text[0].isalnum():
        for end in range(min(len(words), start + _MAX_DECLARED_WORDS), start, -1):
            if words[end - 1].text[-1].isalnum() and (found := ontology.classify(spell(words[start:end]))):
                return end, *found
    return None


def _quoted(words: list[Word], start: int) -> tuple[int, str, str] | None:
    if (closing := _QUOTES.get(words[start].text)) and not words[start].spaced:
        for end in range(start + 2, len(words)):
            if words[end].text == closing:
                return end + 1, spell(words[start + 1 : end]).rstrip(",."), ""
    return None


def _capitalised(words: list[Word], start: int) -> tuple[int, str, str]:
    def capital(index: int) -> bool:
        word = words[index] if index < len(words) else None
        return word is not None and word.text[0].isupper() and word.text not in ("I", "OK", "TV") and word.date is None

    first = words[start]
    if first.date is None and is_identifier(first.text) and not capital(start + 1):
        return start + 1, first.text, ""
    opens = start == 0 or words[start - 1].text == ":"
    lower = first.text.lower()
    if not capital(start) or (opens and lower in FUNCTION_WORDS and not (lower == "the" and capital(start + 1))):
        return start + 1, "", ""
    end = start + 1
    while end < len(words):
        links = 0
        while end + links < len(words) and links < 2 and words[end + links].text in _NAME_LINKS:
            links += 1
        numbered = words[end].text[0].isdigit() and words[end].date is None and not _counts_next(words, end)
        if capital(end + links) and (not links or words[end].text != "the" or end == start + 1):
            end += links + 1
        elif numbered or (words[end].text in ("+", "#", ".") and not words[end - 1].spaced and end + 1 < len(words)):
            end += 1
        else:
            break
    if opens and lower == "the" and end < len(words) and _counts_next(words, end - 1):
        return start + 1, "", ""  # "The Norvik wiki"
    if opens and end == start + 1 and (first.text.istitle() or lower in PEOPLE):
        return end, "", ""  # left to the tagger
    return end, spell(words[start:end]), ""


def _counts_next(words: list[Word], index: int) -> bool:
    """Tell whether a lower-case noun seems to follow, as in "Rome 3 times"."""
    following = words[index + 1].text if index + 1 < len(words) else ""
    verb_next = index + 2 < len(words) and following.endswith("s") and words[index].text[0].isdigit() and index < 3
    return following.isalpha() and following.islower() and following not in FUNCTION_WORDS and not verb_next


def _annotate(parsed: Sequence[list[Word]], nlp: "Language") -> None:
    if not parsed:
        return
    for words, doc in zip(parsed, nlp.pipe((_to_doc(words, nlp) for words in parsed), batch_size=256), strict=True):
        for word in words:
            word.children = []
        for index, (word, token) in enumerate(zip(words, doc, strict=False)):
            word.index, word.lower, word.dep = index, word.text.lower(), token.dep_
            word.lemma = word.lower if word.named or word.figure else token.lemma_.lower()
            word.tag, word.pos = ("NNP", "PROPN") if word.named else (token.tag_, token.pos_)
            word.head = words[token.head.i] if token.head.i != index and token.head.i < len(words) else None
            if word.head is not None:
                word.head.children.append(word)


def _to_doc(words: list[Word], nlp: "Language") -> "Doc":
    from spacy.tokens import Doc

    texts = [_STAND_IN if word.named else _FIGURE_STAND_IN if word.figure else word.text for word in words]
    doc = Doc(nlp.vocab, words=[*texts, "."], sent_starts=[True, *(False for _ in words)])
    for token in doc:
        token.norm_ = _NORMS.get(token.lower_, token.norm_)
    return doc


# The tokenizer would have set these, had the Doc come from it.
_NORMS = {
    "n't": "not",
    "nt": "not",
    "'m": "am",
    "'ve": "have",
    "'re": "are",
    "'ll": "will",
    "ca": "can",
    "wo": "will",
}
