"""Asking a model whether two values are one, and remembering what it said."""

import warnings
from collections.abc import Callable, Sequence

from demur.core.errors import ModelError
from demur.core.keys.ids import keyed_hash
from demur.core.ledger import Ledger
from demur.core.records import Assertion, Entailment
from demur.english.wording import sentence

Model = Callable[[str, str], Entailment]

MIN_REFINING = 0.6  # one way
MIN_SAME = 0.95  # both ways


def by_entailment(
    entailment: Callable[[Sequence[tuple[str, str]]], Sequence[float]], first: str, second: str
) -> Entailment:
    """Only entailment is used: the model calls any two different values a contradiction."""
    weaker, stronger = sorted(entailment([(first, second), (second, first)]))
    if weaker >= MIN_SAME:
        return Entailment.SAME
    return Entailment.REFINES if stronger >= MIN_REFINING else Entailment.DISTINCT


def for_the_model(assertion: Assertion, wording: str) -> str:
    """Word a claim under a plain name, which a model reads better than "user_8841"."""
    return sentence("Alex", wording, assertion.shown) + "."


class RecordedJudge:
    """Answers from the record where it can. Fresh answers gather in `fresh`, for a write to record."""

    def __init__(self, secret: bytes, ledger: Callable[[str], Ledger], model: Model) -> None:
        self._secret = secret
        self._ledger = ledger
        self._model = model
        self.fresh: dict[tuple[str, str], Entailment] = {}  # by scope and pair

    def __call__(self, a: Assertion, b: Assertion) -> Entailment:
        wording = min(a.wording, b.wording)
        first, second = sorted(for_the_model(assertion, wording) for assertion in (a, b))
        pair = keyed_hash(self._secret, first, second)
        for scope in sorted({a.scope, b.scope}):
            if (known := self._ledger(scope).judgements.get(pair)) is not None:
                return known
        if (a.scope, pair) not in self.fresh:
            try:
                outcome = self._model(first, second)
            except ModelError as error:
                warnings.warn(f"Two values are treated as different, for want of a judge. {error}", stacklevel=2)
                outcome = Entailment.DISTINCT
            self.fresh[a.scope, pair] = self.fresh[b.scope, pair] = outcome
        return self.fresh[a.scope, pair]
