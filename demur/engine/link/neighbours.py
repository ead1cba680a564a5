"""Finding turns that seem to contradict each other, though no slot holds both."""

import re
from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from demur.adjudication.outlook import Beliefs
from demur.core.beliefs import Belief, Status
from demur.core.keys.text import normal
from demur.core.records import Revision, Suspicion
from demur.core.statements import Aspect
from demur.core.validity import DAY
from demur.engine.link.excerpts import Excerpt, Pair, Sides, adjudicated, counts, file_conflict
from demur.engine.runtime.transaction import Write
from demur.models.cross_encoders import infer
from demur.recall.index import ScopeIndex
from demur.recall.labels import is_passing

NEIGHBOURS = 2  # the earlier turns that each new one is compared with
# How related two texts must be, and how sure the model: it is seldom wrong about a denial, and often otherwise.
WITH_DENIAL = (0.15, 0.5)
WITHOUT_DENIAL = (0.45, 0.99)

_DENIAL = re.compile(
    r"\b(?:no|not|never|none|nothing|nobody|cannot|only|barely|hates?|dislikes?)\b|n['’ ]t\b|\b(?:do|ca|did|wo|is)nt\b",
    re.IGNORECASE,
)
_SHORTLIST = 40
_RECENT = 7 * DAY


def related_turns(revision: Revision, index: ScopeIndex, outlook: Beliefs, floor: float) -> Iterator[Pair]:
    """Pair a turn with the earlier ones closest in meaning that could contradict it."""
    first = index.first_row.get((revision.source, revision.number), 0) if revision.text.strip() else 0
    for row in range(first, len(index.rows)) if first and counts(revision, outlook) else ():
        if index.rows[row][0] is not revision:
            break
        new = Excerpt(*index.rows[row])
        likeness = (index.vectors[:first] @ index.vectors[row] - floor) / (1 - floor)
        nearest = (int(near) for near in np.argsort(-likeness)[:_SHORTLIST] if likeness[near] >= WITH_DENIAL[0])
        earlier = ((Excerpt(*index.rows[near]), likeness[near]) for near in nearest)
        close = (old for old, like in earlier if counts(old.revision, outlook) and like >= _bars(old, new, outlook)[0])
        fitting = [old for old in close if _sides(old, new, outlook)]
        yield from ((old, new) for old in fitting[:NEIGHBOURS])


def _bars(old: Excerpt, new: Excerpt, outlook: Beliefs | None = None) -> tuple[float, float]:
    if _DENIAL.search(f"{old.text} {new.text}"):
        return WITH_DENIAL
    # What someone is rules things out without any denial: a vegetarian, and a steak.
    kinds = {belief.lead.predicate == "is_a" for e in (old, new) for belief in (e.beliefs(outlook) if outlook else ())}
    return (2 * WITH_DENIAL[0] if len(kinds) == 2 else WITHOUT_DENIAL[0]), WITHOUT_DENIAL[1]


def _sides(old: Excerpt, new: Excerpt, outlook: Beliefs) -> Sides | None:
    """Return the claims that would be in conflict, with None for a side that has no claim.

    The model calls almost any two different facts a contradiction, so structure rules out what it can.
    """
    earlier, later = old.beliefs(outlook), new.beliefs(outlook)
    if any(adjudicated(a, b, outlook) for a, b in product(earlier, later)):
        return None
    if any(belief.fate is not Status.ACTIVE for belief in (*earlier, *later)):
        return None
    pairs = [(a, b) for a, b in product(earlier, later) if a.subject == b.subject]
    if pairs:
        return next((pair for pair in pairs if _may_clash(*pair)), None)
    # Without claims to go by, only one speaker's words on one day are held against each other.
    gap = abs((new.revision.at - old.revision.at).total_seconds())
    if (earlier and later) or gap > DAY or normal(old.revision.speaker) != normal(new.revision.speaker):
        return None
    return (earlier[0] if earlier else None), (later[0] if later else None)


def _may_clash(old: Belief, new: Belief) -> bool:
    a, b = old.lead, new.lead
    if a.negated == b.negated and (a.predicate == b.predicate or a.negated):
        return False  # two likes, two trips, two denials
    if abs((a.at - b.at).total_seconds()) <= DAY:
        return True
    if Aspect.STATE not in (a.aspect, b.aspect) or Aspect.PAST in (a.aspect, b.aspect):
        return False
    long_before = any(
        e.lead.aspect is Aspect.EVENT and e.lead.at.timestamp() < s.window.start - _RECENT
        for s, e in ((old, new), (new, old))
    )
    return not (long_before or is_passing(old) or is_passing(new))


def contradictions(pairs: Sequence[Pair]) -> list[list[Pair]]:
    """Return, for each pair of turns that the model suspects, its pairs of sentences, the likeliest first."""
    found = []
    for pair, whole in zip(pairs, infer([(old.text, new.text) for old, new in pairs]), strict=True):
        if whole.contradiction >= (bar := _bars(*pair)[1]):
            options = list(product(pair[0].sentences(), pair[1].sentences()))
            scores = infer([(old.text, new.text) for old, new in options]) if len(options) > 1 else [whole]
            ranked = sorted(zip(scores, options, strict=False), key=lambda item: -item[0].contradiction)
            # The contradiction may lie across several sentences; the likeliest then stand for the turns.
            found.append(
                [option for score, option in ranked if score.contradiction >= bar] or [o for _, o in ranked[:1]]
            )
    return found


def file_suspicion(write: Write, options: Sequence[Pair]) -> Suspicion | None:
    """Record a suspicion on the first pair of sentences that structure does not rule out."""
    for old, new in options:
        outlook = write.own_fold()
        if any(excerpt.revision not in write.ledger.sources.get(excerpt.revision.source, ()) for excerpt in (old, new)):
            return None  # forgotten while the model ran
        if (sides := _sides(old, new, outlook)) and (filed := file_conflict(write, (old, new), sides, firm=False)):
            return filed
    return None
