"""Asking the linker about pairs, and recording what it said."""

import logging
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from demur.core.keys.ids import make_id
from demur.core.keys.text import normal
from demur.core.keys.values import analyse
from demur.core.records import Bearing, Certainty, Link
from demur.core.results import Failure, Usage
from demur.engine.link.neighbours import Candidate
from demur.engine.runtime.retry import once_per_call
from demur.engine.runtime.transaction import Write
from demur.english.own_life import is_about_speaker
from demur.english.quantities import same_quantity
from demur.models.answers import FIRM, Answers
from demur.models.linking.judge import Linker

LIKELY = 0.25
NEAR = 0.02

_BEARINGS = {
    "stands": None,
    "restates": Bearing.RESTATES,
    "replaces": Bearing.REPLACES,
    "differs": Bearing.REPLACES,
    "corrects": Bearing.CORRECTS,
    "clashes": Bearing.CLASHES,
}


class Judged(NamedTuple):
    candidate: Candidate
    by: str
    outcome: str = "replaces"
    score: float = 0.0
    error: str | None = None
    usage: Usage = Usage()

    @property
    def certainty(self) -> Certainty | None:
        """None if the two facts have nothing to do with each other."""
        if self.error is not None:
            return Certainty.UNJUDGED
        if self.outcome == "stands" or self.score < (FIRM if self.outcome == "restates" else NEAR):
            return None
        return Certainty.FIRM if self.score >= FIRM else Certainty.LIKELY if self.score >= LIKELY else Certainty.NEAR


def judge(linker: Linker, candidates: Sequence[Candidate]) -> list[Judged]:
    """The store must not be held. If the linker fails or answers nonsense, every pair comes back unjudged."""
    pairs = tuple(candidate.pair for candidate in candidates)
    try:
        answers = once_per_call(("judge", pairs), partial(linker.judge, pairs)) if pairs else []
        answers = answers if isinstance(answers, Answers) else Answers(answers, linker.name)
        judged = [
            Judged(candidate, by, outcome, float(chance), usage=Usage() if place else answers.usage)
            for place, (candidate, by, (outcome, chance)) in enumerate(
                zip(candidates, answers.by, answers, strict=True)
            )
        ]
        if any(found.outcome not in _BEARINGS or not 0 <= found.score <= 1 for found in judged):
            raise ValueError(f"An answer is one of {', '.join(_BEARINGS)}, with a chance from 0 to 1.")
    except Exception as error:  # the linker may be anyone's code, and must not cost the caller a turn
        logging.getLogger("demur").warning("The linker failed on %d pairs: %s", len(pairs), type(error).__name__)
        return [Judged(c, linker.name, error=f"The linker failed: {type(error).__name__}: {error}") for c in candidates]
    return [by_value(found._replace(outcome="stands") if _are_of_their_speakers(found) else found) for found in judged]


def by_value(found: Judged) -> Judged:
    """No model may part equal values, nor call one fact the other's repeat unless their values meet."""
    earlier, later, pair = found.candidate
    if found.certainty is None:
        return found
    if pair.same_speaker and normal(pair.earlier.words) == normal(pair.later.words):
        return found._replace(outcome="restates")
    same = same_quantity(earlier.value, later.value)
    if found.outcome == "restates" and same is None:
        first, second = (set(analyse(said.value or said.excerpt.words).stems) for said in (earlier, later))
        same = first <= second or second <= first
    elif found.outcome in ("differs", "corrects") and earlier.value and normal(earlier.value) == normal(later.value):
        same = True
    return found if bool(same) == (found.outcome == "restates") else found._replace(outcome="stands")


def _are_of_their_speakers(found: Judged) -> bool:
    pair = found.candidate.pair
    is_between_people = found.outcome == "clashes" and not pair.same_speaker
    return is_between_people and all(is_about_speaker(side.words) for side in (pair.earlier, pair.later))


def spent(judged: Sequence[Judged]) -> Usage:
    return sum((found.usage for found in judged), Usage())


def failures(judged: Sequence[Judged]) -> list[Failure]:
    errors = {found.candidate.later.turn.source: found.error for found in judged if found.error}
    return [Failure(source_id=source, error=error) for source, error in errors.items()]


def record_links(write: Write, judged: Sequence[Judged]) -> None:
    joined: set[tuple[str, str, int]] = set()
    for found in sorted(judged, key=lambda found: -found.score):
        earlier, later = found.candidate.earlier.fact, found.candidate.later.fact
        # One of a wider scope may have been forgotten while the linker ran.
        if not (earlier and later) or any(
            write.session.vault.ledger(f.scope).facts.get(f.id) != f for f in (earlier, later)
        ):
            continue
        name = make_id("l", earlier.id, later.id)
        if (found.certainty is Certainty.UNJUDGED) if name in write.ledger.unjudged else found.certainty is None:
            continue
        # Where several facts of one turn bear on the same earlier one, the surest speaks for them all.
        if found.certainty and found.error is None and name not in write.ledger.unjudged:
            if (key := (earlier.id, later.source, later.revision)) in joined:
                continue
            joined.add(key)
        write.add(
            Link,
            id=name,
            sides=(earlier.side, later.side),
            by=found.by,
            bearing=_BEARINGS[found.outcome] or Bearing.REPLACES,
            certainty=found.certainty or Certainty.CLEARED,
            score=round(found.score, 3),
            announced=found.outcome == "replaces" and not found.error,
        )
