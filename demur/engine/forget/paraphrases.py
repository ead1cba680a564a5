"""Finding where a fact is said in other words: by the linker's links, and by asking whether a sentence entails it."""

import re
import warnings
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from demur.adjudication.outlook import Beliefs
from demur.core.errors import ModelError
from demur.core.keys.text import Span, chunks, mentions, overlap, sentences, terms
from demur.core.records import Assertion, Bearing, Certainty, Revision
from demur.core.remarks import REMARK
from demur.core.statements import INSTRUCTS, Aspect, TermKind, Voice
from demur.engine.forget.erasure import Erasure
from demur.engine.forget.traces import author_of
from demur.engine.runtime.session import Session
from demur.english import signals
from demur.english.first_person import first_person
from demur.english.privacy.giveaways import ADVICE
from demur.english.wording import sentence

MIN_ENTAILMENT = 0.95

_NEAREST_PASSAGES = 12
_MIN_LIKENESS = 0.2
_MOST_SENTENCES = 48
_MOST_TERMS = 12  # a longer sentence seems to entail anything on its topic
_AS_SAID = {"you are": "I am", "you were": "I was", "you're": "I'm", "your": "my", "you": "I"}
_ADDRESS = re.compile(rf"\b(?:{'|'.join(_AS_SAID)})\b", re.IGNORECASE)


def linked(outlook: Beliefs, stated: Sequence[Assertion]) -> Iterator[Assertion]:
    for bond in outlook.bonds_on(said.id for said in stated):
        if bond.link.bearing is Bearing.RESTATES and bond.certainty is Certainty.FIRM:
            yield from (*bond.earlier, *bond.later)


def take_entailing(session: Session, fact: Assertion, erasures: Sequence[Erasure]) -> None:
    """Take "I'm expecting a baby" with "I am pregnant". The model is trusted only on what affirms a state."""
    is_state = fact.aspect is Aspect.STATE and not fact.negated and fact.predicate != INSTRUCTS
    if not is_state or session.settings.models.linker is None:
        return
    doubtful = [
        (erasure, turn, span, premise)
        for erasure, turn, passage in _nearest(session, fact, erasures)
        for span in _stretches(erasure, turn, passage)
        if (premise := _premise(fact, turn, erasure.of(turn).left[slice(*span)]))
        if not any(overlap(said.span, span) and _stands_apart(said, fact) for said in erasure.survivors(turn))
    ][:_MOST_SENTENCES]
    pairs = tuple((premise, _hypothesis(fact)) for *_, premise in doubtful)
    try:
        chances = session.unlocked(pairs, partial(session.settings.models.entailment, pairs)) if pairs else []
    except ModelError as error:
        warnings.warn(f"The fact was not looked for in other words, for want of a model. {error}", stacklevel=2)
        return
    for (erasure, turn, span, _), chance in zip(doubtful, chances, strict=True):
        if chance >= MIN_ENTAILMENT:
            erasure.of(turn).remove(span)


def _nearest(session: Session, fact: Assertion, erasures: Sequence[Erasure]) -> list[tuple[Erasure, Revision, Span]]:
    [query] = session.unlocked(fact.text, partial(session.embedder, [_hypothesis(fact)]))
    ranked = []
    for erasure in erasures:
        vectors = dict(session.vault.store.vectors(erasure.ledger.scope))
        for turn in (turn for turn in erasure.turns() if turn.seq in vectors):
            likeness = np.reshape(vectors[turn.seq], (-1, len(query))) @ query
            ranked += [(score, erasure, turn, span) for score, span in zip(likeness, chunks(turn.text), strict=False)]
    ranked.sort(key=lambda found: -found[0])
    return [found[1:] for found in ranked[:_NEAREST_PASSAGES] if found[0] >= _MIN_LIKENESS]


def _stretches(erasure: Erasure, turn: Revision, passage: Span) -> Iterator[Span]:
    """Yield a passage's sentences, or their facts where one says several things."""
    for span in (span for span in sentences(turn.text) if overlap(span, passage)):
        facts = [fact for fact in erasure.of(turn).facts if overlap(fact, span)]
        yield from facts if len(facts) > 1 else [span]


def _hypothesis(fact: Assertion) -> str:
    if fact.predicate == REMARK:
        return fact.object.name
    if fact.subject.kind is TermKind.SPEAKER:
        return first_person(sentence("The user", fact.wording, fact.shown)) + "."
    return sentence(fact.subject_shown, fact.wording, fact.shown) + "."


def _premise(fact: Assertion, turn: Revision, words: str) -> str:
    """Return words as the fact's subject would say them, or nothing if they are not about it."""
    words = " ".join(words.replace("’", "'").split())
    # A model takes any name or number for another, so those must be there to be read.
    needed = [word for word in fact.object.name.split() if not word.islower()] if fact.predicate != REMARK else []
    if not 0 < len(terms(words)) <= _MOST_TERMS or (needed and not any(mentions(words, word) for word in needed)):
        return ""
    if fact.subject.kind is not TermKind.SPEAKER:
        return words if mentions(words, fact.subject.name) else ""
    if (
        turn.voice is Voice.ASSISTANT
        and author_of(turn) == fact.subject.name
        and not signals.FIRST_PERSON.search(words)
    ):
        is_about_them = _ADDRESS.search(words) and not ADVICE.search(words)
        return _ADDRESS.sub(lambda word: _AS_SAID[word[0].lower()], words) if is_about_them else ""
    if turn.voice is Voice.NOTE and author_of(turn) == fact.subject.name:
        return first_person(words)
    is_own = turn.voice is Voice.USER and turn.speaker == fact.subject.name
    return words if is_own and (signals.FIRST_PERSON.search(words) or signals.WE.search(words)) else ""


def _stands_apart(said: Assertion, fact: Assertion) -> bool:
    """ "I like bebop" entails "I like jazz", and is still a fact of its own."""
    return (
        said.predicate == fact.predicate
        and said.subject.key == fact.subject.key
        and not mentions(said.object.name, fact.object.name)
    )
