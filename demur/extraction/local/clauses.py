"""The clauses that a parsed segment asserts: subject, verb, tense, polarity and what follows the verb."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from demur.core.dates import DateMention
from demur.core.ontology import Ontology
from demur.core.statements import Cue
from demur.extraction.local import english
from demur.extraction.local.parse import Word

_SUBJECTS = ("nsubj", "nsubjpass")
_RELATIVES = ("who", "which", "that")
_FACTUAL_MARKS = ("because", "since", "as", "although", "though", "while", "cause")
_NEGATORS = ("not", "n't", "nt", "never")
_MODALS = "will would could should might may must shall 'll 'd wo".split()


class Tense(Enum):
    PRESENT = auto()
    PAST = auto()
    PERFECT = auto()


@dataclass(slots=True)
class Clause:
    subject: list[Word]
    verb: Word
    tail: list[Word]
    tense: Tense
    dates: list[DateMention]
    adverbs: set[str]
    negated: bool = False
    progressive: bool = False
    passive: bool = False
    ability: bool = False
    hedged: bool = False
    background: bool = False  # "when I turned ten": it only sets the scene
    formerly: bool = False  # "used to"
    cue: Cue = Cue.NONE


def asserted_clauses(words: list[Word], ontology: Ontology) -> list[Clause]:
    _mend(words, ontology)
    verbs = [word for word in words if _heads_clause(word, words)]
    starts = [_start(verb) for verb in verbs]
    clauses: dict[Word, Clause] = {}
    stances: dict[Word, bool | None] = {}
    for verb, start in zip(verbs, starts, strict=True):
        end = min((other for other in starts if other > verb.index), default=len(words))
        hedged = stances[verb] = _stance(verb, start, stances)
        shared = clauses.get(verb.head) if verb.head and not verb.child(*_SUBJECTS) else None
        subject = shared.subject if shared else _subject(verb, words)
        if hedged is None or not subject:
            continue
        first = 0 if verb is verbs[0] else start
        clause = _read(subject, verb, words[first : verb.index], words[verb.index + 1 : end], shared)
        if clause is not None:
            clause.hedged |= hedged
            clause.background = verb.dep == "advcl" and words[start].lower in ("when", "after")
            if not clause.dates and verb.dep == "ROOT":  # "Last year, when I ..., I moved"
                clause.dates = _dates(words[: starts[0]])
            clauses[verb] = clause
    return [_unwrap(clause) for clause in clauses.values()]


def _mend(words: list[Word], ontology: Ontology) -> None:
    """Repair a common slip: a verb that was taken for an adjective, a noun or a preposition."""

    def attach(word: Word, head: Word | None, dep: str) -> None:
        if word.head is not None:
            word.head.children.remove(word)
        word.head, word.dep = head, dep
        if head is not None:
            head.children.append(word)

    for word in words:
        if word.pos == "ADJ" and word.child("auxpass"):
            word.pos, word.tag = "VERB", "VBN"
    for word in words[1:-1]:
        before, after = words[word.index - 1], words[word.index + 1]
        if word.named or word.lower in english.FUNCTION_WORDS or (word.pos == "VERB" and word.child(*_SUBJECTS)):
            continue
        known = ontology.for_phrase(f"{word.lower} {after.lower}") and after.pos == "ADP"
        main = next((w for w in words[: word.index] if w.child(*_SUBJECTS) and w.pos in ("VERB", "AUX")), None)
        if main is None and (known or ontology.for_phrase(word.lower)) and (word.pos != "VERB" or word.tag == "VBZ"):
            owned = words[0].lower in ("my", "our", "the", "his", "her") or before.named or before.pos == "PROPN"
            agrees = before.lower == "i" or word.lower.endswith("s") != (before.tag == "NNS") or before.named
            if before.pos in ("NOUN", "PROPN", "PRON") and word.index < 7 and agrees and (owned or word.index == 1):
                attach(word, None, "ROOT")
                attach(before, word, "nsubj")
                for earlier in words[: before.index]:
                    attach(earlier, before, "compound")
            else:
                continue
        elif main is not None and known and before.lower in ("and", ",") and word.tag not in ("VBG", "VBN", "VBD"):
            attach(word, main, "conj")
        else:
            continue
        if word.pos != "VERB":
            word.pos, word.tag, word.lemma = "VERB", "VBP", word.lemma.removesuffix("s")
            word.lemma = {"life": "live"}.get(word.lemma, word.lemma)


def _heads_clause(word: Word, words: Sequence[Word]) -> bool:
    if word.pos not in ("VERB", "AUX"):
        return False
    if word.child(*_SUBJECTS, "expl", "csubj"):
        return True
    if word.dep != "conj" or word.head is None or word.index + 1 == len(words):
        return False
    if word.tag == "VBG" and word.head.tag != "VBG" and not word.child("aux"):
        return False
    return _heads_clause(word.head, words) and words[word.index + 1].lower not in (",", "and", "or")


def _start(verb: Word) -> int:
    own = [c.leftmost() for c in verb.children if c.index < verb.index and c.dep not in ("ccomp", "advcl", "punct")]
    return min([verb.index, *own])


def _stance(verb: Word, start: int, stances: dict[Word, bool | None]) -> bool | None:
    """Return None if the speaker does not assert the clause, and otherwise whether it is hedged."""
    head, mark = verb.head, verb.child("mark")
    opener = next((c.lower for c in verb.children if c.tag in ("WRB", "WP") and c.dep not in _SUBJECTS), None)
    if verb.dep == "relcl":
        subject = verb.child(*_SUBJECTS)
        return False if subject and subject.lower in _RELATIVES else None
    if opener or (mark and mark.lower != "that"):
        past = verb.tag == "VBD" and (opener or (mark and mark.lower)) in ("when", "after")
        return False if past or (not opener and mark and mark.lower in _FACTUAL_MARKS) else None
    # A clause that follows only an interjection or a stray phrase is a main clause, whatever it was attached to.
    stray = head is not None and not mark and head.pos not in ("VERB", "AUX") and not stances
    if head is None or stray or (start == 0 and not mark and head.lemma not in english.IDLE_VERBS):
        return False
    if verb.dep == "conj":
        own = (subject := verb.child(*_SUBJECTS)) is not None and subject.lower == "i"
        return (
            False if own and head.head is None else stances.get(head, False if subject and head.head is None else None)
        )
    if verb.dep not in ("ccomp", "parataxis", "advcl") or head.child("neg"):
        return None
    speaker = (subject := head.child(*_SUBJECTS)) is not None and subject.lower in ("i", "we")
    if head.lemma in english.HEDGING_VERBS:
        return True if speaker and head.tag == "VBP" else None
    if head.lemma in english.FACTIVES or (head.lemma == "be" and head.child("acomp") and speaker and not mark):
        return False
    # Run-on talk: "I like dogs I have two". The first verb has its object, so the second stands alone.
    complete = head.child("dobj", "attr", "acomp", "prep") and head.lemma not in english.IDLE_VERBS
    own = (subject := verb.child(*_SUBJECTS)) is not None and subject.lower == "i"
    return False if complete and own and not mark and stances.get(head) is False else None


def _subject(verb: Word, words: list[Word]) -> list[Word]:
    subject = verb.child(*_SUBJECTS, "csubj")
    if subject is None or subject.index > verb.index:
        return []
    end = min([verb.index, *(c.leftmost() for c in verb.children if c.leftmost() > subject.index)])
    if verb.dep == "relcl" and verb.head is not None:
        # The antecedent is the noun phrase just before, whatever the parser attached the clause to.
        end = subject.index - (words[subject.index - 1].text == ",")
        anchor = verb.head if verb.head.dep != "appos" or verb.head.head is None else verb.head.head
        antecedent = words[anchor.leftmost() : end]
        # In "the firm that makes Skoda is ...", the clause only says which firm is meant.
        defining = anchor.dep in _SUBJECTS and antecedent and antecedent[0].lower == "the"
        return [] if defining and not any(word.named for word in antecedent) else antecedent
    clause = next((w for w in words[subject.index : end] if w.lower in _RELATIVES), None)
    if clause is not None and words[subject.leftmost()].lower != "the":
        end = clause.index
    return words[subject.leftmost() : end]


def _dates(words: Sequence[Word]) -> list[DateMention]:
    return list(dict.fromkeys(word.date for word in words if word.date))


def _read(
    subject: list[Word], verb: Word, before: list[Word], tail: list[Word], shared: Clause | None
) -> Clause | None:
    before = [word for word in before if word not in subject]
    helpers = [word for word in before if word.head is verb and word.dep in ("aux", "auxpass")]
    adverbs = {word.lower for word in (*before, *tail) if word.pos in ("ADV", "PART", "INTJ") or word.lower == "no"}
    if (
        any(w.lower in _MODALS or w.lower == "to" for w in helpers)
        or {w.lower for w in before} & english.UNREAL_ADVERBS
    ):
        return None
    if any(word.lower in ("barely", "hardly", "rarely", "seldom") for word in before):
        return None  # neither a yes nor a no
    following = [word.lower for word in tail[:3]]
    lead = [word.lower for word in before] + (following[:2] if verb.lemma == "be" else [])
    if "not" in following and following[following.index("not") + 1 :][:1] in (["only"], ["just"]):
        return None
    no_longer = "no" in lead and "longer" in lead
    clause = Clause(subject, verb, tail, Tense.PRESENT, _dates([*before, *tail]), adverbs)
    clause.negated = no_longer or any(word in _NEGATORS for word in lead)
    clause.ability = any(word.lower in ("can", "ca") for word in helpers)
    clause.hedged = bool(adverbs & english.HEDGES)
    clause.progressive = verb.tag == "VBG"
    clause.passive = verb.tag in ("VBN", "VBD") and any(word.lemma in ("be", "get") for word in helpers)
    finite = helpers[0] if helpers else verb
    if shared is not None and not helpers and verb.tag not in ("VBZ", "VBD") and verb.lemma != "be":
        if verb.tag == shared.verb.tag or shared.tense is Tense.PRESENT:
            clause.tense, clause.passive = shared.tense, shared.passive and verb.tag == "VBN"
        clause.negated |= shared.negated and any(w.lower in ("or", "nor") for w in shared.tail[-1:])
    elif finite.tag == "VBD" or (not helpers and verb.tag == "VBN"):
        clause.tense = Tense.PAST
    elif (helpers and finite.lower in ("have", "has", "'ve") and verb.lemma != "get") or "been" in lead:
        clause.tense = Tense.PERFECT
    elif helpers and finite.lower in ("have", "has", "'ve"):
        verb.lemma = "have" if verb.lower == "got" else verb.lemma  # "I've got a dog"
        clause.tense = Tense.PRESENT if verb.lower == "got" else Tense.PERFECT
    ended = no_longer or (clause.negated and ("anymore" in adverbs or {"any", "longer"} <= adverbs))
    if ended or adverbs & {"now", "nowadays", "instead"} or "these days" in " ".join(w.lower for w in tail):
        clause.cue = Cue.CHANGE
    elif "actually" in adverbs:
        clause.cue = Cue.AMENDMENT
    clause.formerly = bool(adverbs & {"formerly", "previously"}) and clause.tense is not Tense.PRESENT
    return clause


def _unwrap(clause: Clause) -> Clause:
    """Read "used to live", "started working" and "stopped smoking" as the second verb."""
    verb, tail = clause.verb, clause.tail
    skip = 1 if tail and tail[0].lower == "to" else 0
    if len(tail) <= skip or tail[skip].named:
        return clause
    inner = tail[skip]
    if not (inner.tag == "VB" if skip else inner.lower.endswith("ing") and inner.lower not in english.PRONOUNS):
        return clause
    if inner.pos not in ("VERB", "AUX"):
        if len(tail) > 1 and tail[1].pos == "NOUN":
            return clause
        inner.lemma = _GERUNDS.get(inner.lower, inner.lemma)
    unwrapped = replace(clause, verb=inner, tail=tail[skip + 1 :], passive=False, progressive=False)
    if verb.lower in ("used", "use") and skip and not clause.passive and not clause.negated:
        return replace(unwrapped, tense=Tense.PAST, formerly=True)
    done = clause.tense is not Tense.PRESENT or verb.lower == "quit"
    if done and not clause.negated and inner.lemma != inner.lower * (not skip):
        if verb.lemma in ("start", "begin"):
            return replace(unwrapped, tense=Tense.PRESENT, cue=Cue.CHANGE)
        if verb.lemma in ("stop", "quit") and not skip:
            return replace(unwrapped, tense=Tense.PRESENT, cue=Cue.CHANGE, negated=True)
    # Each of these implies the second verb: "tend to cook", "had to walk", "managed to find".
    implies = ("keep", "continue", "tend", "manage", "happen") + ("have", "get") * done
    if verb.lemma in implies and not clause.negated and inner.pos == "VERB" and (skip or verb.lemma in implies[:2]):
        if done:
            inner.lower = f"{verb.lower} {'to ' * skip}{inner.lower}"
            inner.tag = "VBD"
        return unwrapped
    return clause


# Gerunds that the tagger takes for nouns, and so leaves without a lemma.
_GERUNDS = {"smoking": "smoke", "drinking": "drink", "running": "run", "swimming": "swim", "working": "work"}
