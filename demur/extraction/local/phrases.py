"""The phrases that follow a verb, read left to right.

The parser is trusted for verbs and subjects. Its attachment of objects and prepositions slips too often
on chat, so these are found from word classes and order.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from demur.extraction.local.english import (
    ACTIVITIES,
    COLOURS,
    FUNCTION_WORDS,
    NAMING_NOUNS,
    PEOPLE,
    PETS,
    POSSESSIONS,
    PRONOUNS,
    TIME_NOUNS,
    VAGUE_NOUNS,
)
from demur.extraction.local.parse import SUBJECTS, Word, spell

MAX_PHRASE_WORDS = 12

_PARTICLES = frozenset("up down out off away back over around rid".split())
_PREPOSITIONS = frozenset(
    "about across after against around as at before behind by during for from in inside into like near of on "
    "outside over since through to toward towards under until with within without".split()
)
_CONJUNCTIONS = ("and", "or", "&", "nor", ",", "plus", "especially", "mostly")
_ENDERS = frozenset(
    "who which that where when while because so but than if though although too also now anymore again yet either "
    "instead every each here there named called almost".split()
)
_DEGREE = frozenset("very really so pretty quite super extremely totally kinda rather fairly".split())

_VAGUE_TIME = re.compile(
    r"(?:a (?:long |few |little )?|many |some )?(?:time|while|days|weeks|months|years|ages|long) (?:ago|back)"
    r"|(?:almost )?(?:all|every) (?:the time|day|night|week|weekend|year)(?: long)?|the other day"
)
_ASIDES = (
    "out there, out here, over there, over here, "
    "a lot, a bit, part time, full time, very much, so much, as well, at all, right now, the most, a little, "
    "back home, back then, for example, for instance, for fun, for now, for sure, of course"
).split(", ")

Phrase = list[Word]


@dataclass(slots=True)
class Complement:
    """A verb's direct objects, or one preposition's."""

    preposition: str
    phrases: list[Phrase] = field(default_factory=list)
    denied: list[Phrase] = field(default_factory=list)  # "Braga, not Porto"
    naming: Word | None = None  # "a dog named Rex"
    limit: str = ""  # what narrows a denial: "with milk"
    following: "Complement | None" = None
    activity: bool = False  # the phrases are verb phrases: "playing chess", "to swim"


@dataclass(slots=True)
class Tail:
    particles: list[str] = field(default_factory=list)
    complements: list[Complement] = field(default_factory=list)
    rest: list[Word] = field(default_factory=list)  # what could not be read
    cut: bool = False  # the rest belongs to the last phrase, which is then not all that was said

    @property
    def direct(self) -> Complement | None:
        return self.complements[0] if self.complements and not self.complements[0].preposition else None

    @property
    def oblique(self) -> list[Complement]:
        return [complement for complement in self.complements if complement.preposition]


def _is_preposition(word: Word) -> bool:
    return not word.named and word.lower in _PREPOSITIONS and word.dep != "quantmod"


def _is_adverb(word: Word) -> bool:
    if word.named:
        return False
    return word.lower in ("not", "n't", "nt", "longer", "anymore") or (word.pos == "ADV" and word.lower != "home")


def _is_aside(words: Sequence[Word], index: int) -> bool:
    if spell(words[index : index + 2]).lower() not in _ASIDES:
        return False
    return all(word.lower != "of" and word.pos not in ("NOUN", "ADJ") for word in words[index + 2 : index + 3])


def _without_vague_time(words: list[Word]) -> list[Word]:
    """Drop a closing "a long time ago" or "almost every day"."""
    for index in range(max(0, len(words) - 4), len(words) - 1):
        if _VAGUE_TIME.fullmatch(" ".join(word.lower for word in words[index:])):
            return words[:index]
    return words


def read_tail(words: Sequence[Word]) -> Tail:
    words = _without_vague_time([word for word in words if word.date is None])
    asides = [index for index in range(len(words) - 1) if _is_aside(words, index)]
    words = [word for index, word in enumerate(words) if index not in asides and index - 1 not in asides]
    tail = Tail()
    at = 0
    while at < len(words):
        word = words[at]
        following = words[at + 1] if at + 1 < len(words) else None
        alone = following is None or _is_preposition(following) or word.tag == "RP" or word.lower not in _PREPOSITIONS
        assembles = word.lower == "together" and at == 0 and following is not None and following.pos == "DET"
        if (word.lower in _PARTICLES or assembles) and alone and not word.named and not tail.oblique:
            tail.particles.append(word.lower)
            at += 1
        elif word.lower in ("not", "instead") and tail.complements:
            break
        elif word.lower == "now" and following and tail.oblique and following.lower == tail.oblique[-1].preposition:
            return tail  # "was born in Oslo now in Rome"
        elif word.lower == "no" and following and following.lower == "longer":
            at += 2
        elif (
            (_is_adverb(word) and (following or tail.complements or not _stands_alone(word)))
            or (word.lower == "and" and following and _is_preposition(following) and tail.oblique)
            or (word.lower in ("more", "both", "all", "big") and following and _only_stresses(word, following))
        ):
            at += 1
        elif (read := _complement(words, at, first=not tail.complements)) is not None:
            if tail.complements:
                tail.complements[-1].following = read[0]
            tail.complements.append(read[0])
            at = read[1]
        elif tail.complements and word.text == "," and following and _is_preposition(following):
            at += 1
        else:
            break
    if at < len(words) and (words[at].lower in ("but", "except") or words[at].text == "!"):
        return tail
    tail.rest = [word for word in words[at:] if word.pos not in ("PUNCT", "CCONJ")]
    if tail.rest and tail.rest[0] is words[at] and words[at].lower not in FUNCTION_WORDS | _ENDERS:
        tail.cut = words[at].pos in ("NOUN", "PROPN", "ADJ") or words[at].tag in ("VB", "VBP", "VBZ")
    elif len(tail.rest) > 1 and tail.rest[0] is words[at] and words[at].lower in ("what", "how"):
        tail.cut = tail.rest[1].lower in ("to", "i", "we")  # "taught them how to swim"
    return tail


def _only_stresses(word: Word, following: Word) -> bool:
    """Tell "is more into jazz" and "are both very tall" from "has more of it" and "likes both cats"."""
    if word.lower in ("both", "all") and (following.lower in _DEGREE or word.dep not in ("det", "predet", "preconj")):
        return following.pos in ("ADJ", "ADV", "NOUN")
    return following.lower == "into"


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
        if (
            words[end - 1].lower in ("the", "a", "an", "no", "my", "of", "how", "why", "to")
            and not words[end - 1].named
        ):
            return (complement, at) if complement.phrases else None  # the phrase was cut short
        phrase = without_emphasis(words[at:end])
        if (
            complement.activity
            and complement.phrases
            and _is_second_object(complement.phrases[-1], words[at - 1], phrase)
        ):
            complement.phrases[-1] += [words[at - 1], *phrase]
        else:
            complement.phrases.append(phrase)
        at = end
        if at + 1 < len(words) and words[at].lower in ("named", "called"):
            complement.naming, at = words[at + 1], at + 2
        ahead = at
        while ahead < len(words) and words[ahead].lower in _CONJUNCTIONS:
            ahead += 1
        if examples := _opens_examples(words, ahead):
            ahead += examples
        if ahead < len(words) and words[ahead].lower == "not":
            begin = ahead + 1 + (ahead + 1 < len(words) and words[ahead + 1].lower == complement.preposition)
            at = _phrase_end(words, begin, activity=False)
            complement.denied += [list(words[begin:at])] * (at > begin)
            break
        if ahead == at or _phrase_end(words, ahead, activity=complement.activity) == ahead:
            break
        if words[ahead].tag == "VBG" and not complement.activity and not examples:
            listed = complement.phrases[0][0].lower.endswith("ing") or words[ahead - 1].text != ","
            if not listed:
                break
        if words[ahead].lower == "including":
            break
        if not complement.activity and _may_be_second_verb(words[ahead]):
            break
        if _shares_determiner(complement, words[ahead : _phrase_end(words, ahead, activity=False)]) and not examples:
            at = _phrase_end(words, ahead, activity=False)
            break
        conjoined |= any(word.text != "," for word in words[at:ahead])
        at = ahead
    if len(complement.phrases) > 1 and not conjoined:
        complement.phrases = _apposed(complement.phrases)
    return (complement, at) if complement.phrases else None


def without_emphasis(phrase: Sequence[Word]) -> Phrase:
    """Drop the last word of "a nurse myself", and keep that of "care of myself"."""
    if len(phrase) > 1 and phrase[-1].lower.endswith(("self", "selves")) and phrase[-1].lower in PRONOUNS:
        before = phrase[-2]
        if not _is_preposition(before) and (before.pos != "VERB" or before.lemma in ACTIVITIES):
            return list(phrase[:-1])
    return list(phrase)


def _is_second_object(activity: Phrase, joiner: Word, phrase: Phrase) -> bool:
    """Tell "eating rice and beans" from "eating rice and swimming"."""
    verbal = (
        phrase[0].pos in ("VERB", "AUX", "PART") or phrase[0].lower.endswith("ing") or phrase[0].lemma in ACTIVITIES
    )
    has_object = len(activity) > 1 and activity[-1].pos in ("NOUN", "PROPN") and activity[-2].lower != "to"
    apart = verbal or phrase[0].named or activity[-1].named or phrase[0].lower in PRONOUNS
    return joiner.lower == "and" and has_object and not apart


def _shares_determiner(complement: Complement, phrase: Sequence[Word]) -> bool:
    """Tell "a desk and chair" or "a club and practise" from two whole phrases. The second cannot stand alone."""
    if complement.activity or not phrase or complement.phrases[0][0].lower not in ("a", "an", "the"):
        return False
    bare = phrase[0].pos not in ("DET", "NUM", "PRON") and not phrase[-1].named
    return (
        bare
        and phrase[-1].tag in ("NN", "VB", "VBP")
        and phrase[-1].lemma not in PEOPLE | POSSESSIONS | COLOURS | {"hair"}
    )


def _tag_of_clause(word: Word) -> str:
    head = word.head
    while head is not None and not head.child(*SUBJECTS):
        head = head.head
    return head.tag if head else ""


def _may_be_second_verb(word: Word) -> bool:
    """Tell whether what follows "and" may share the verb's subject, as in "am making tea and reading"."""
    if word.tag in ("VB", "VBP"):
        return bool(word.child("dobj") or (word.head and word.head.pos == "VERB"))
    if word.lower.endswith("ed") and not word.named and _tag_of_clause(word) == "VBD":
        return True  # "swam, roasted chestnuts and slept"
    return (word.tag, _tag_of_clause(word)) in (("VBG", "VBG"), ("VBN", "VBD"), ("VBD", "VBD"))


def _opens_examples(words: Sequence[Word], at: int) -> int:
    """Return how many words announce members of the kind just named: "sports such as judo"."""
    following = [word.lower for word in words[at : at + 2]]
    if following == ["such", "as"]:
        return 2
    plural = words[at - 1].tag == "NNS" or (words[at - 1].text == "," and words[at - 2].tag == "NNS")
    nominal = len(following) == 2 and words[at + 1].pos in ("NOUN", "PROPN") and words[-1].pos != "VERB"
    return int(plural and nominal and following[0] in ("like", "including"))


def _apposed(phrases: list[Phrase]) -> list[Phrase]:
    """Commas without an "and" make no list: "Austin, Texas", "my wife, Nadia"."""
    first = phrases[0]
    for phrase in phrases[1:]:
        if first[-1].named and len(phrase) == 1 and phrase[0].named:
            name = f"{first[-1].text}, {phrase[0].text}"
            first = [*first[:-1], Word(name, True, named=True, lower=name.lower(), tag="NNP", pos="PROPN")]
        elif len(phrase) == 1 and phrase[0].named and first[-1].lemma in PEOPLE | PETS | NAMING_NOUNS:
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
        elif word.lower in ("and", ",") and at > start and not seen_noun and _joins_modifiers(words, start, at):
            pass  # "a black and white cat"
        elif (
            word.lower in _CONJUNCTIONS
            or (word.lower == "such" and at > start)
            or (word.pos == "PUNCT" and word.text not in "-/#%" and not word.text.isalnum())
            or (word.lower in _ENDERS and not (word.lower in ("so", "that") and at == start and following))
        ):
            break
        elif _is_preposition(word):
            opens = activity and at == start and word.lower == "to"
            within = at > start and (word.lower == "of" or (activity and not seen_noun))
            if not (opens or within) or following is None or following.lower in ("as", "much"):
                break
            seen_noun = False
        elif word.tag == "VBG" and activity and at > start + 1 and words[at - 2].lemma == "go":
            at += 1  # "go ice skating"
            break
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


def _joins_modifiers(words: Sequence[Word], start: int, at: int) -> bool:
    opened = any(word.lower in ("a", "an", "my") for word in words[start:at]) or words[at].lower == "and"
    return (
        opened
        and words[at - 1].dep == "amod"
        and at + 2 < len(words)
        and (words[at + 1].pos in ("ADJ", "VERB", "ADV") or words[at + 1].dep == "conj")
    )


def _starts_something_else(word: Word, before: Word, following: Word | None) -> bool:
    if word.tag == "VBG" and before.lemma in VAGUE_NOUNS:
        return True  # "had a blast camping"
    if word.pos == "NOUN" and word.lemma in TIME_NOUNS and (word.dep == "npadvmod" or word.lower == "everyday"):
        return before.lemma not in TIME_NOUNS and before.dep not in ("compound", "amod")
    if before.lemma in NAMING_NOUNS and word.pos in ("ADJ", "NOUN") and word.lower not in FUNCTION_WORDS:
        return False
    if word.tag == "POS" or (word.lower in ("old", "tall", "long", "high") and before.pos == "NOUN"):
        return False
    if word.pos in ("DET", "PRON", "ADV", "AUX", "SCONJ", "INTJ", "PART") or word.lower in FUNCTION_WORDS:
        return True
    if word.dep in ("dobj", "attr", "pobj") or (word.tag == "VBG" and following is None):
        return False  # "a stunt double", "rock climbing"
    if word.tag == "VBG" and word.lemma in ACTIVITIES and before.tag == "NN" and not before.child("det", "poss"):
        return following is not None and following.pos in ("NOUN", "DET", "PROPN")
    return word.pos in ("VERB", "ADJ") and not (
        following and following.pos == "NOUN" and word.dep in ("amod", "compound")
    )


def is_vague(phrase: Phrase) -> bool:
    """Tell whether a phrase has nouns, and none of them says anything by itself."""
    if any(word.pos == "VERB" and word.lemma in ACTIVITIES for word in phrase):
        return False
    nouns = [word for word in phrase if word.pos in ("NOUN", "PROPN") or word.lower in ("best", "most")]
    return bool(nouns) and all(
        not word.named and not VAGUE_NOUNS.isdisjoint((word.lemma, word.lower)) for word in nouns
    )


def describe(phrase: Phrase) -> str:
    """Spell a phrase without the adverbs of degree before it."""
    graded = {word for word, after in pairwise(phrase) if word.lower in _DEGREE and after.pos not in ("NOUN", "PROPN")}
    return spell([word for word in phrase if word not in graded])
