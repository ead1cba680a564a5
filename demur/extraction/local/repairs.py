"""Mending the slips that the parser makes on chat, where English grammar rules its reading out."""

import re

from demur.core.ontology import Ontology
from demur.extraction.local import english
from demur.extraction.local.parse import SUBJECTS, Word

_PAST = re.compile(r"\w{2,}[^e]ed|\w*(?:took|wrote|built|drew|threw|bought|made|came|went)")
_JOINERS = ("and", ",", "but")


def mend(words: list[Word], ontology: Ontology) -> None:
    for word in words:
        if not word.named:
            _mend_class(word, words)
    for word in words[1:-1]:
        _mend_verb(word, words, ontology)
    for word in words:
        if word.lower in ("a", "an"):
            _mend_compound(words[word.index + 1 : word.index + 6])


def _attach(word: Word, head: Word | None, dep: str) -> None:
    if word.head is not None:
        word.head.children.remove(word)
    word.head, word.dep = head, dep
    if head is not None:
        head.children.append(word)


def _mend_class(word: Word, words: list[Word]) -> None:
    before = words[word.index - 1] if word.index else None
    after = words[word.index + 1] if word.index + 1 < len(words) else None
    last = after is None or after.lower in english.FUNCTION_WORDS or after.pos == "PUNCT" or after.date is not None
    if word.pos == "ADJ" and word.child("auxpass"):
        word.pos, word.tag = "VERB", "VBN"
    elif word.lower == "that" and before and before.dep == "acomp" and after and after.dep in SUBJECTS:
        word.dep = "mark"  # in "it's wrong that I drive" it opens the clause, and is not what is driven
    elif word.tag in ("VB", "VBP") and not word.lower.endswith(("ed", "t")) and (be := word.child("auxpass")):
        # "Be" takes no bare verb, so it is the verb itself: "I am actually vegan".
        _attach(be, None, "ROOT")
        if word.head is not None:
            _attach(be, word.head, word.dep)
        for child in [child for child in word.children if child.index < word.index]:
            _attach(child, be, child.dep)
        _attach(word, be, "acomp")
        word.pos, word.tag = "ADJ", "JJ"
    elif word.tag in ("VB", "VBP") and word.child(*SUBJECTS) and not word.child("aux") and _PAST.fullmatch(word.lower):
        word.tag = "VBD"
    elif word.tag == "VBG" and not word.child("aux") and (first := word.child("nsubj")) and first.lower.endswith("ing"):
        first.dep = "compound"  # "hiking and ice skating" is no clause
    elif word.tag == "VBG" and last and _is_liked_pastime(word, before):
        for child in word.children:
            child.dep = "compound"  # "like bird watching"
        word.dep = "dobj"
    elif (
        word.pos in ("INTJ", "ADP", "SCONJ")
        and word.lower == "like"
        and (own := word.child("nsubj"))
        and own.tag == "PRP"
    ):
        word.pos, word.tag = "VERB", "VBP"
    elif word.tag == "VBG" and word.dep == "conj" and word.child("dobj") and (ongoing := _ongoing(words[: word.index])):
        _attach(word, ongoing, "conj")  # "am listening to music and playing chess"
    elif word.lower in english.COLOURS and word.pos in ("VERB", "ADV"):
        for child in word.children:
            child.dep = "dep"
        word.pos, word.tag = "ADJ", "JJ"
    elif before is None:
        return
    elif word.lower in ("us", "who") and before.lower == "the":
        word.named, word.pos, word.tag = True, "PROPN", "NNP"
    elif word.lower in english.INSTITUTIONS and before.lower == "to" and _goes(words[word.index - 2]):
        word.pos, word.tag, before.pos, before.tag = "NOUN", "NN", "ADP", "IN"
        word.dep = before.dep = "pobj"
    elif word.lower.endswith("ing") and last and before.lemma in english.TIME_NOUNS and words[1].lemma == "spend":
        word.pos, word.tag = "VERB", "VBG"
    elif word.lower == "home" and word.pos == "ADV" and before.pos == "NOUN":
        word.pos, word.tag = "NOUN", "NN"
    elif word.pos == "ADJ" and last and before.lower in ("a", "an") and word.lower not in english.IDLE_ADJECTIVES:
        if word.dep != "amod" and word.lower not in english.EMPTY_NOUNS:
            word.pos, word.tag = "NOUN", "NN"
    elif word.pos == "ADJ" and last and before.tag == "NN" and before.lemma not in english.VAGUE_NOUNS:
        # After "a" and a noun, the last word is the head: "a physics major".
        opener = next((w for w in reversed(words[: word.index]) if w.pos not in ("NOUN", "ADJ")), None)
        if opener and opener.lower in ("a", "an") and (after is None or after.lower not in ("of", "to")):
            word.pos, word.tag = "NOUN", "NN"


def _is_liked_pastime(word: Word, before: Word | None) -> bool:
    liked = word.head is not None and word.head.lemma in ("like", "love", "enjoy", "hate")
    return liked and before is not None and before.dep == "nsubj" and before.tag == "NN" and not before.children


def _ongoing(words: list[Word]) -> Word | None:
    """Return the last verb, if it is in the progressive."""
    verb = next((word for word in reversed(words) if word.pos in ("VERB", "AUX")), None)
    return verb if verb and verb.tag == "VBG" and verb.child("aux") else None


def _goes(word: Word) -> bool:
    """Tell "go to school" from "am going to work harder"."""
    return word.lower in ("go", "goes", "went", "gone", "back", "walk", "drive", "bike", "commute")


def _mend_verb(word: Word, words: list[Word], ontology: Ontology) -> None:
    """Restore a verb that was taken for an adjective, a noun or a preposition."""
    before, after = words[word.index - 1], words[word.index + 1]
    if word.named or word.lower in english.FUNCTION_WORDS or (word.pos == "VERB" and word.child(*SUBJECTS)):
        return
    known = ontology.for_phrase(f"{word.lower} {after.lower}") and after.pos == "ADP"
    main = next((w for w in words[: word.index] if w.child(*SUBJECTS) and w.pos in ("VERB", "AUX")), None)
    feels = word.lower in ("love", "hate", "enjoy", "like") and after.lower not in (*_JOINERS, "for", "of", "in", "is")
    if main is None and (known or ontology.for_phrase(word.lower)) and (word.pos != "VERB" or word.tag == "VBZ"):
        owned = words[0].lower in ("my", "our", "the", "his", "her") or before.named or before.pos == "PROPN"
        agrees = before.lower == "i" or word.lower.endswith("s") != (before.tag == "NNS") or before.named
        if not (before.pos in ("NOUN", "PROPN", "PRON") and word.index < 7 and agrees and (owned or word.index == 1)):
            return
        _attach(word, None, "ROOT")
        _attach(before, word, "nsubj")
        for earlier in words[: before.index]:
            _attach(earlier, before, "compound")
    elif main is not None and before.lower in _JOINERS and word.tag not in ("VBG", "VBN", "VBD"):
        own = (subject := main.child(*SUBJECTS)) is not None and subject.lower in ("i", "we")
        if not (known or (feels and own and (word.lower, before.lower) != ("like", ","))):
            return
        _attach(word, main, "conj")
    else:
        return
    if word.pos != "VERB":
        word.pos, word.tag, word.lemma = "VERB", "VBP", word.lemma.removesuffix("s")
        word.lemma = {"life": "live"}.get(word.lemma, word.lemma)


def _mend_compound(words: list[Word]) -> None:
    """In "a work from home parent" the article can only be the parent's, so what lies between describes them."""
    if len(words) < 4 or words[1].lower not in ("at", "to", "in", "from") or words[2].lower in english.FUNCTION_WORDS:
        return
    if words[3].lower in english.PEOPLE and words[0].lower not in english.PEOPLE and not words[2].named:
        for word in words[:4]:
            word.pos, word.tag, word.dep = "NOUN", "NN", "compound"
        words[1].lower = f"-{words[1].lower}-"
