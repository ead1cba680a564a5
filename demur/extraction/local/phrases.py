"""The phrases that follow a verb, read left to right.

The parser is trusted for verbs and subjects. Its attachment of objects and prepositions slips too often
on chat, so these are found from word classes and order.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from demur.extraction.local.english import FUNCTION_WORDS, NAMING_NOUNS, PRONOUNS
from demur.extraction.local.parse import Word, spell

MAX_PHRASE_WORDS = 12

_PARTICLES = frozenset("up down out off away back over around rid".split())
_PREPOSITIONS = frozenset(
    "about across after against around as at before behind by during for from in inside into like near of on "
    "outside over since through to toward towards under until with within without".split()
)
_CONJUNCTIONS = ("and", "or", "&", "nor", ",", "plus", "especially", "mostly")
_ENDERS = frozenset(
    "who which that where when while because so but than if though although too also now anymore again yet either "
    "instead every each here there named called".split()
)
_DEGREE = frozenset("very really so pretty quite super extremely totally kinda rather fairly".split())

_ASIDES = (
    "a lot",
    "a bit",
    "part time",
    "full time",
    "very much",
    "so much",
    "as well",
    "at all",
    "right now",
)

Phrase = list[Word]


@dataclass(slots=True)
class Complement:
    """A verb's direct objects, or one preposition's."""

    preposition: str
    phrases: list[Phrase] = field(default_factory=list)
    denied: list[Phrase] = field(default_factory=list)  # "Braga, not Porto"
    naming: Word | None = None  # "a dog named Rex"
    limit: str = ""  # what narrows a denial: "with milk"
    activity: bool = False  # the phrases are verb phrases: "playing chess", "to swim"


@dataclass(slots=True)
class Tail:
    particles: list[str] = field(default_factory=list)
    complements: list[Complement] = field(default_factory=list)
    rest: list[Word] = field(default_factory=list)  # what could not be read

    @property
    def direct(self) -> Complement | None:
        return self.complements[0] if self.complements and not self.complements[0].preposition else None

    @property
    def oblique(self) -> list[Complement]:
        return [complement for complement in self.complements if complement.preposition]


def _is_preposition(word: Word) -> bool:
    return not word.named and word.lower in _PREPOSITIONS


def _is_adverb(word: Word) -> bool:
    if word.named:
        return False
    return word.lower in ("not", "n't", "nt", "longer", "anymore") or (word.pos == "ADV" and word.lower != "home")


def _is_aside(words: Sequence[Word], index: int) -> bool:
    if spell(words[index : index + 2]).lower() not in _ASIDES:
        return False
    return all(word.lower != "of" and word.pos not in ("NOUN", "ADJ") for word in words[index + 2 : index + 3])


def read_tail(words: Sequence[Word]) -> Tail:
    words = [word for word in words if word.date is None]
    asides = [index for index in range(len(words) - 1) if _is_aside(words, index)]
    words = [word for index, word in enumerate(words) if index not in asides and index - 1 not in asides]
    tail = Tail()
    at = 0
    while at < len(words):
        word = words[at]
        following = words[at + 1] if at + 1 < len(words) else None
        alone = following is None or _is_preposition(following) or word.tag == "RP" or word.lower not in _PREPOSITIONS
        if word.lower in _PARTICLES and alone and not word.named and not tail.oblique:
            tail.particles.append(word.lower)
            at += 1
        elif word.lower == "no" and following and following.lower == "longer":
            at += 2
        elif (_is_adverb(word) and (following or tail.complements or not _stands_alone(word))) or (
            word.lower == "and" and following and _is_preposition(following) and tail.oblique
        ):
            at += 1
        elif (read := _complement(words, at, first=not tail.complements)) is not None:
            tail.complements.append(read[0])
            at = read[1]
        elif tail.complements and word.text == "," and following and _is_preposition(following):
            at += 1
        else:
            break
    tail.rest = [word for word in words[at:] if word.pos not in ("PUNCT", "CCONJ")]
    return tail


def _stands_alone(word: Word) -> bool:
    """Tell whether a last word that was tagged an adverb is more likely a value: "is online"."""
    return word.lower not in FUNCTION_WORDS | _ENDERS | _DEGREE and not word.lower.endswith(("ly", "n't", "longer"))


def _complement(words: Sequence[Word], at: int, *, first: bool) -> tuple[Complement, int] | None:
    word = words[at]
    infinitive = word.lower == "to" and at + 1 < len(words) and words[at + 1].tag == "VB" and word.tag == "TO"
    if infinitive and not first:
        if (at + 2 < len(words) and words[at + 2].lower not in _CONJUNCTIONS) or words[at - 1].pos != "ADJ":
            return None
        infinitive = False  # "allergic to shellfish"
    complement = Complement(word.lower if _is_preposition(word) and not infinitive else "")
    if not complement.preposition and not first:
        return None
    at += bool(complement.preposition)
    complement.activity = infinitive or (at < len(words) and words[at].tag == "VBG")
    conjoined = False
    while (end := _phrase_end(words, at, activity=complement.activity)) > at:
        if words[end - 1].lower in ("the", "a", "an", "no", "my", "of"):
            return None  # the phrase was cut short
        complement.phrases.append([word for word in words[at:end] if not word.lower.endswith("self")] or [words[at]])
        at = end
        if at + 1 < len(words) and words[at].lower in ("named", "called"):
            complement.naming, at = words[at + 1], at + 2
        ahead = at
        while ahead < len(words) and words[ahead].lower in _CONJUNCTIONS:
            ahead += 1
        if ahead < len(words) and words[ahead].lower == "not":
            begin = ahead + 1 + (ahead + 1 < len(words) and words[ahead + 1].lower == complement.preposition)
            at = _phrase_end(words, begin, activity=False)
            complement.denied += [list(words[begin:at])] * (at > begin)
            break
        if ahead == at or _phrase_end(words, ahead, activity=complement.activity) == ahead:
            break
        if words[ahead].tag == "VBG" and not complement.activity and words[at].text == "," and ahead == at + 1:
            if not complement.phrases[0][0].lower.endswith("ing"):
                break
        if words[ahead].tag in ("VB", "VBP") and words[ahead].child("dobj") and not complement.activity:
            break
        conjoined |= any(word.text != "," for word in words[at:ahead])
        at = ahead
    if len(complement.phrases) > 1 and not conjoined:
        complement.phrases = _apposed(complement.phrases)
    return (complement, at) if complement.phrases else None


def _apposed(phrases: list[Phrase]) -> list[Phrase]:
    """Commas without an "and" make no list: "Austin, Texas", "my wife, Nadia"."""
    first = phrases[0]
    for phrase in phrases[1:]:
        if first[-1].named and len(phrase) == 1 and phrase[0].named:
            name = f"{first[-1].text}, {phrase[0].text}"
            first = [*first[:-1], Word(name, True, named=True, lower=name.lower(), tag="NNP", pos="PROPN")]
        elif len(phrase) == 1 and phrase[0].named:
            first = [*first[:-1], replace(first[-1], spaced=True), phrase[0]]
        elif not first[-1].named and all(len(p) <= 2 and p[-1].pos == first[-1].pos for p in phrases):
            return phrases
    return [first]


def _phrase_end(words: Sequence[Word], start: int, *, activity: bool) -> int:
    at = start
    seen_noun = False
    while at < len(words):
        word = words[at]
        following = words[at + 1] if at + 1 < len(words) else None
        if word.named:
            seen_noun = True
        elif word.lower == "and" and at > start and words[at - 1].dep == "amod" and not seen_noun:
            pass  # "a black and white cat"
        elif (
            word.lower in _CONJUNCTIONS
            or (word.pos == "PUNCT" and word.text not in "-/#%" and not word.text.isalnum())
            or (word.lower in _ENDERS and not (word.lower in ("so", "that") and at == start and following))
        ):
            break
        elif _is_preposition(word):
            opens = activity and at == start and word.lower == "to"
            within = at > start and (word.lower == "of" or (activity and not seen_noun))
            if not (opens or within) or following is None:
                break
            seen_noun = False
        elif (seen_noun and _starts_something_else(word, words[at - 1], following)) or (
            word.pos in ("VERB", "AUX")
            and word.tag in ("VBP", "VBZ", "MD")
            and at > start
            and following
            and not activity
        ):
            break
        else:
            seen_noun |= word.pos in ("NOUN", "PROPN") or (word.lower in PRONOUNS and word.tag not in ("PRP$", "DT"))
            seen_noun &= word.tag != "POS" and not (activity and at == start)
            if at > start and _is_adverb(word) and not (following and following.pos in ("ADJ", "VERB", "ADV")):
                break
        at += 1
    return at


def _starts_something_else(word: Word, before: Word, following: Word | None) -> bool:
    if before.lemma in NAMING_NOUNS and word.pos in ("ADJ", "NOUN") and word.lower not in FUNCTION_WORDS:
        return False
    if word.tag == "POS" or (word.lower in ("old", "tall", "long", "high") and before.pos == "NOUN"):
        return False
    if word.pos in ("DET", "PRON", "ADV", "AUX", "SCONJ", "INTJ", "PART") or word.lower in FUNCTION_WORDS:
        return True
    if word.dep in ("dobj", "attr", "pobj") or (word.tag == "VBG" and following is None):
        return False  # "a stunt double", "rock climbing"
    return word.pos in ("VERB", "ADJ") and not (
        following and following.pos == "NOUN" and word.dep in ("amod", "compound")
    )


def describe(phrase: Phrase) -> str:
    """Spell a phrase without the adverbs of degree before it."""
    return spell([word for word in phrase if word.lower not in _DEGREE] or phrase)
