"""A speaker who denies, in one conversation, the very words that they affirmed in it.

Structure finds the pair: one speaker, one day, the same words under opposite polarity and no sign of a change.
The entailment model can only clear it.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product

from demur.core.beliefs import Belief, Status
from demur.core.errors import ModelError
from demur.core.keys.text import CHUNK_CHARS, terms
from demur.core.ledger import Ledger
from demur.core.records import Revision
from demur.core.statements import Cue, Voice
from demur.core.validity import DAY
from demur.engine.link.excerpts import Excerpt, Pair, adjudicated, counts, file_conflict
from demur.engine.runtime.transaction import Write
from demur.english.polarity import Polarity, marks_revision, polarity
from demur.models.cross_encoders import infer

LOOKBACK_TURNS = 12
MIN_CONTRADICTION = 0.9

Denial = tuple[Pair, frozenset[str]]  # two sentences, and the words on which they are opposed


def open_denials(write: Write, revisions: Sequence[Revision]) -> None:
    found = [denial for denial in _denials(write.ledger, revisions) if _is_unsettled(write, denial)]
    with suppress(ModelError):  # without the model, mere words withhold nothing
        verdicts = infer([(old.text, new.text) for (old, new), _ in found])
        for denial, verdict in zip(found, verdicts, strict=True):
            if verdict.contradiction >= MIN_CONTRADICTION and _is_unsettled(write, denial):
                (old, new), shared = denial
                file_conflict(write, (old, new), (_about(write, old, shared), _about(write, new, shared)), firm=True)


def _denials(ledger: Ledger, revisions: Sequence[Revision]) -> Iterator[Denial]:
    read: dict[int, list[tuple[Excerpt, Polarity]]] = {}

    def sentences(turn: Revision) -> list[tuple[Excerpt, Polarity]]:
        if turn.seq not in read:
            # Pasted documents are no talk, and say many things on both sides.
            is_talk = turn.voice is Voice.USER and len(turn.text) <= CHUNK_CHARS
            excerpts = Excerpt(turn, (0, len(turn.text))).sentences() if is_talk else []
            read[turn.seq] = [(excerpt, said) for excerpt in excerpts if any(said := polarity(excerpt.text))]
        return read[turn.seq]

    for revision in revisions:
        for earlier in _lookback(ledger, revision) if sentences(revision) else ():
            for (old, before), (new, after) in product(sentences(earlier), sentences(revision)):
                if (shared := before.opposes(after)) and not marks_revision(new.text):
                    yield (old, new), shared


def _lookback(ledger: Ledger, revision: Revision) -> Iterator[Revision]:
    earlier = revision
    for _ in range(LOOKBACK_TURNS):
        if earlier.follows not in ledger.sources:
            return
        earlier = ledger.sources[earlier.follows][-1]
        if earlier.speaker == revision.speaker and abs((revision.at - earlier.at).total_seconds()) < DAY:
            if earlier.source != revision.source:
                yield earlier


def _is_unsettled(write: Write, denial: Denial) -> bool:
    """Tell whether the fold has had nothing to say about two sentences."""
    outlook, (old, new) = write.own_fold(), denial[0]
    earlier, later = old.beliefs(outlook), new.beliefs(outlook)
    announced = any(said.cue is not Cue.NONE or not said.is_claim for said in write.ledger.said_in(new.revision))
    return (
        counts(old.revision, outlook)
        and counts(new.revision, outlook)
        and not announced
        and all(belief.fate is Status.ACTIVE and not outlook.disputes_of(belief) for belief in (*earlier, *later))
        and not any(adjudicated(a, b, outlook) or a.subject != b.subject for a, b in _rivals(write, denial))
    )


def _rivals(write: Write, denial: Denial) -> list[tuple[Belief, Belief]]:
    first, second = (_about(write, excerpt, denial[1]) for excerpt in denial[0])
    return [(first, second)] if first and second else []


def _about(write: Write, excerpt: Excerpt, shared: frozenset[str]) -> Belief | None:
    return next((b for b in excerpt.beliefs(write.own_fold()) if not shared.isdisjoint(terms(b.lead.text))), None)
