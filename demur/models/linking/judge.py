"""The default linker, and the entailment model that it is adapted from."""

import json
import math
from collections.abc import Sequence
from typing import Protocol, runtime_checkable

import numpy as np

from demur.core.change import Vectors
from demur.models.linking import running
from demur.models.linking.inputs import JUDGE_BASE, OUTCOMES, Excerpt, Pair, encode_pair, tokenizer
from demur.models.loading import once

# The training conversations are short. In a long one, a fact with many look-alikes is linked wrongly more often than
# they show, and too often for any such link to be firm. Outright denials are spared, as they stay reliable.
_WARINESS = 4.0
_CROWDED = 0.1
_AMONG_MANY = 0.75


@runtime_checkable
class Linker(Protocol):
    """Says how facts relate. What follows from that is for the fold to decide."""

    @property
    def name(self) -> str:
        """What the record calls it, beside each link that it makes."""

    def judge(self, pairs: Sequence[Pair]) -> Sequence[tuple[str, float]]:
        """Return, for each pair, how the later fact bears on the earlier, and the chance that it does.

        A pair has `earlier` and `later`, each with the fact's `words` and its whole turn's `text`; and
        `same_speaker`. The answer is one of "stands" (both are true), "restates", "replaces" (the words show a
        change), "differs" (another value, with no sign of change), "corrects" and "clashes". A link is firm from
        a chance of 0.9 and likely from 0.25. If this raises, the pairs are recorded as unjudged and tried again.
        """


def evidence(chances: Sequence[float]) -> tuple[str, float]:
    """Return the likeliest outcome other than "stands", and the log-odds that it, or one of its kind, is right."""
    of = dict(zip(OUTCOMES, chances, strict=True))
    updates = {outcome: of[outcome] for outcome in ("replaces", "differs", "corrects")}
    outcome = "clashes" if of["clashes"] > sum(updates.values()) else max(updates, key=updates.__getitem__)
    chance = of["clashes"] + sum(updates.values())
    if of["restates"] > max(chance, 0.5):
        outcome, chance = "restates", of["restates"]
    chance = min(max(chance, 1e-5), 1 - 1e-5)
    return outcome, math.log(chance / (1 - chance))


def features(pairs: Sequence[Pair], odds: Sequence[float]) -> Vectors:
    """Return what a link's chance is worked out from. A fact seldom bears on two different things at once."""
    best: dict[Excerpt, float] = {}
    for pair, own in zip(pairs, odds, strict=True):
        best[pair.later] = max(best.get(pair.later, own), own)
    rows = [
        (own, best[pair.later] - own, pair.likeness, pair.crowding, 1) for pair, own in zip(pairs, odds, strict=True)
    ]
    return np.array(rows, np.float32)


@once
def _calibration() -> Vectors:
    return np.array(json.loads((running.ADAPTERS / "calibration.json").read_bytes()), np.float32)


class LocalLinker:
    @property
    def name(self) -> str:
        return running.edition("judge")

    def judge(self, pairs: Sequence[Pair]) -> list[tuple[str, float]]:
        running.prepare("judge")
        encoded = list(map(encode_pair, pairs))
        found = running.chances("judge", [tokens for tokens, _ in encoded], marks=[marks for _, marks in encoded])
        outcomes, odds = zip(*(evidence(chances.tolist()) for chances in found), strict=True)
        crowded = np.array([0.0 if pair.denial else pair.crowding for pair in pairs])
        scores = 1 / (1 + np.exp(_WARINESS * crowded - features(pairs, odds) @ _calibration()))
        return list(
            zip(outcomes, np.minimum(scores, np.where(crowded > _CROWDED, _AMONG_MANY, 1)).tolist(), strict=True)
        )


def entailment(pairs: Sequence[tuple[str, str]]) -> list[float]:
    """Return how likely each premise is to entail its hypothesis."""
    tokens = [tokenizer(JUDGE_BASE).encode(premise, hypothesis).ids for premise, hypothesis in pairs]
    return [float(chances[1]) for chances in running.chances("entailer", tokens)]
