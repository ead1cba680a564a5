"""The clauses that a parsed segment asserts: subject, verb, tense, polarity and what follows the verb."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from demur.core.ontology import Ontology
from demur.core.statements import Cue
from demur.english.dates import DateMention
from demur.extraction.local import english
from demur.extraction.local.parse import SUBJECTS, Word
from demur.extraction.local.repairs import mend

_RELATIVES = ("who", "which", "that")
_FACTUAL_MARKS = ("because", "since", "as", "although", "though", "while", "cause")
_HELPERS = ("aux", "auxpass")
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
    mend(words, ontology)
    verbs = [word for word in words if _heads_clause(word, words)]
    starts = [_start(verb) for verb in verbs]
    clauses: dict[Word, Clause] = {}
    stances: dict[Word, bool | None] = {}
    for verb, start in zip(verbs, starts, strict=True):
        end = min((other for other in starts if other > verb.index), default=len(words))
        if verb.dep == "relcl":  # it ends where the clause that it interrupts goes on
            resumed = (
                w.index for v in verbs for w in (v, *v.children) if w is v or (w.dep in _HELPERS and v is not verb)
            )
            end = min([end, *(index for index in resumed if index > verb.index)])
        hedged = stances[verb] = _stance(verb, start, stances)
        if (placed := _where_clause(verb, words, end, ontology)) is not None:
            clauses[verb] = placed
            continue
        shared = clauses.get(verb.head) if verb.head and not verb.child(*SUBJECTS, "expl") else None
        subject = shared.subject if shared else _subject(verb, words)
        if hedged is None or not subject:
            continue
        first = 0 if verb is verbs[0] else start
        clause = _read(subject, verb, words[first : verb.index], words[verb.index + 1 : end], shared)
        if clause is not None:
            clause.hedged |= hedged
            opening = {word.lower for word in words[start : start + 2]}
            clause.background = verb.dep != "ROOT" and bool(opening & {"when", "after", "while"})
            clause.background |= verb.lemma == "be" and verb.tag == "VBD" and "since" in opening
            if not clause.dates and verb.dep == "ROOT":  # "Last year, when I ..., I moved"
                clause.dates = _dates(words[: starts[0]])
            clauses[verb] = clause
    return [_unwrap(clause, ontology) for clause in clauses.values()]


def _where_clause(verb: Word, words: list[Word], end: int, ontology: Ontology) -> Clause | None:
    """Read "the clinic where I work" as "I work at the clinic"."""
    opening = [word.lower for word in words[max(0, verb.index - 2) : verb.index]]
    place = words[verb.index - 3] if verb.index > 2 else verb
    if opening != ["where", "i"] or verb.tag != "VBP" or end > verb.index + 1 or place.pos not in ("NOUN", "PROPN"):
        return None
    link = "in" if ontology.for_phrase(f"{verb.lemma} in") else "at"
    if link == "in" and place.child("det"):
        return None  # "the street where I live" names no place
    tail = [Word(link, True, lower=link, tag="IN", pos="ADP"), *words[place.leftmost() : place.index + 1]]
    return Clause([words[verb.index - 1]], verb, tail, Tense.PRESENT, [], {"also"})


def _heads_clause(word: Word, words: Sequence[Word]) -> bool:
    if word.pos not in ("VERB", "AUX"):
        return False
    if word.child(*SUBJECTS, "expl", "csubj"):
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
    opener = next((c.lower for c in verb.children if c.tag in ("WRB", "WP") and c.dep not in SUBJECTS), None)
    if verb.dep == "relcl":
        subject = verb.child(*SUBJECTS)
        return False if subject and subject.lower in _RELATIVES else None
    if opener or (mark and mark.lower != "that"):
        past = verb.tag == "VBD" and (opener or (mark and mark.lower)) in ("when", "after")
        return False if past or (not opener and mark and mark.lower in _FACTUAL_MARKS) else None
    # A clause that follows only an interjection or a stray phrase is a main clause, whatever it was attached to.
    stray = head is not None and not mark and head.pos not in ("VERB", "AUX") and not stances
    if head is None or stray or (start == 0 and not mark and head.lemma not in english.IDLE_VERBS):
        return False
    if verb.dep == "conj":
        own = (subject := verb.child(*SUBJECTS)) is not None and subject.lower == "i"
        return (
            False if own and head.head is None else stances.get(head, False if subject and head.head is None else None)
        )
    if verb.dep not in ("ccomp", "parataxis", "advcl") or head.child("neg"):
        return None
    speaker = (subject := head.child(*SUBJECTS)) is not None and subject.lower in ("i", "we")
    if head.lemma in english.HEDGING_VERBS:
        return True if speaker and head.tag == "VBP" else None
    if head.lemma in english.FACTIVES or (head.lemma == "be" and head.child("acomp") and speaker and not mark):
        return False
    # Run-on talk: "I like dogs I have two". The first verb has its object, so the second stands alone.
    complete = head.child("dobj", "attr", "acomp", "prep") and head.lemma not in english.IDLE_VERBS
    own = (subject := verb.child(*SUBJECTS)) is not None and subject.lower == "i"
    return False if complete and own and not mark and stances.get(head) is False else None


def _subject(verb: Word, words: list[Word]) -> list[Word]:
    subject = verb.child(*SUBJECTS, "csubj")
    if subject is None or subject.index > verb.index:
        return []
    end = min([verb.index, *(c.leftmost() for c in verb.children if c.leftmost() > subject.index)])
    if verb.dep == "relcl" and verb.head is not None:
        # The antecedent is the noun phrase just before, whatever the parser attached the clause to.
        end = subject.index - (words[subject.index - 1].text == ",")
        anchor = verb.head if verb.head.dep != "appos" or verb.head.head is None else verb.head.head
        antecedent = words[anchor.leftmost() : end]
        if antecedent and antecedent[0].lower in ("a", "an"):
            return _introduced(anchor, antecedent)
        # In "the firm that makes Skoda is ...", the clause only says which firm is meant.
        defining = anchor.dep in SUBJECTS and antecedent and antecedent[0].lower == "the"
        particular = any(word.pos == "PROPN" or word.tag in ("PRP$", "POS") for word in antecedent)
        return antecedent if (particular and not defining) or any(word.named for word in antecedent) else []
    clause = next((w for w in words[subject.index : end] if w.lower in _RELATIVES), None)
    if clause is not None and words[subject.leftmost()].lower != "the":
        end = clause.index
    return words[subject.leftmost() : end]


def _introduced(noun: Word, phrase: list[Word]) -> list[Word]:
    """Return whom "who" means in "I am a nurse who ..." and "I have a son who ...", and nobody elsewhere."""
    verb = noun.head
    subject = verb.child(*SUBJECTS) if verb and verb.tag == "VBP" and not verb.child("neg", "aux") else None
    if verb is None or subject is None or subject.lower != "i":
        return phrase if any(word.named for word in phrase) else []
    if verb.lemma == "have" and noun.lemma in english.PEOPLE | english.PETS:
        return [replace(phrase[0], text="my", lower="my", tag="PRP$", pos="PRON"), *phrase[1:]]
    return [subject] if verb.lemma == "be" and noun.dep == "attr" else []


def _dates(words: Sequence[Word]) -> list[DateMention]:
    return list(dict.fromkeys(word.date for word in words if word.date))


def _read(
    subject: list[Word], verb: Word, before: list[Word], tail: list[Word], shared: Clause | None
) -> Clause | None:
    before = [word for word in before if word not in subject]
    helpers = [word for word in before if word.head is verb and word.dep in _HELPERS]
    adverbs = {word.lower for word in (*before, *tail) if word.pos in ("ADV", "PART", "INTJ") or word.lower == "no"}
    if (
        any(w.lower in _MODALS or w.lower == "to" for w in helpers)
        or {w.lower for w in before} & english.UNREAL_ADVERBS
    ):
        return None
    if any(word.lower in ("barely", "hardly", "rarely", "seldom") for word in before):
        return None  # neither a yes nor a no
    if shared is not None and shared.tense is Tense.PAST and verb.tag == "VB" != shared.verb.tag and not helpers:
        return None  # "wanted to rest and read": the second verb was only wanted too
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
        clause.ability |= shared.ability and verb.tag == "VB"
        clause.negated |= shared.negated and any(w.lower in ("or", "nor") for w in shared.tail[-1:])
    elif finite.tag == "VBD" or (not helpers and (verb.tag == "VBN" or _is_past_put(verb, tail))):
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


def _is_past_put(verb: Word, tail: list[Word]) -> bool:
    """These verbs look the same in the past, which is likelier before "a": "we set up a stall"."""
    return verb.lower in ("put", "set", "hit") and any(word.lower in ("a", "an") for word in tail[:2])


def _unwrap(clause: Clause, ontology: Ontology) -> Clause:
    """Read "used to live", "started working" and "stopped smoking" as the second verb."""
    verb, tail = clause.verb, clause.tail
    if tail[1:] and (verb.lemma, tail[0].lower, tail[1].lower) == ("get", "ready", "to") and clause.progressive:
        return replace(clause, verb=replace(verb, lemma="plan"), tail=tail[1:], progressive=False)
    if tail and verb.lower == "done" and clause.passive and tail[0].tag == "VBG":  # "got done painting the fence"
        finished = replace(verb, lower="finished", lemma="finish", tag="VBD")
        return replace(clause, verb=finished, passive=False, tense=Tense.PAST)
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
        phrases = (" ".join([inner.lemma, *(word.lower for word in unwrapped.tail[:count])]) for count in range(3))
        habit = inner.lemma in english.ACTIVITIES | english.STATIVE_VERBS | {"do", "take", "go", "wear"}
        if verb.lemma in ("start", "begin") and (habit or any(map(ontology.for_phrase, phrases))):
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
