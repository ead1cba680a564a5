"""Turning the judge's odds into the chance that a link is right, on conversations that it was not trained on."""

from collections.abc import Sequence

import numpy as np
import torch
from torch.nn import functional

from demur.engine.link.judging import FIRM, LIKELY
from demur.engine.link.neighbours import MIN_LIKENESS, NEAREST
from demur.models.linking.judge import evidence, features
from training.mining import Example

# These conversations were written to be full of links. Real talk has fewer, so each false one counts this many times.
SCARCITY = 2.0


def is_candidate(example: Example) -> bool:
    """Tell whether search would put a pair before the judge."""
    return example.pair.next_turn if example.pair.likeness < MIN_LIKENESS else example.rank < NEAREST


def calibrate(examples: Sequence[Example], chances: np.ndarray) -> list[float]:
    """Fit a logistic regression, and print how its firm and its likely links fare."""
    outcomes, odds = zip(*(evidence(row.tolist()) for row in chances), strict=True)
    restates = np.array(outcomes) == "restates"
    moves = np.array([example.labels not in (("stands",), ("restates",)) for example in examples])
    right = np.where(restates, [example.labels == ("restates",) for example in examples], moves)
    inputs, targets = torch.tensor(features([example.pair for example in examples], odds)), torch.tensor(right).float()
    weights = torch.zeros(inputs.shape[1], requires_grad=True)
    optimiser = torch.optim.LBFGS([weights], max_iter=200, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        error = functional.binary_cross_entropy_with_logits(
            inputs @ weights, targets, SCARCITY - (SCARCITY - 1) * targets
        )
        error.backward()
        return error

    optimiser.step(loss)
    scores = torch.sigmoid(inputs @ weights).detach().numpy() * ~restates
    for name, chosen in (("firm", scores >= FIRM), ("likely", (scores >= LIKELY) & (scores < FIRM))):
        due = moves[chosen].sum() / moves.sum()
        print(f"{name}: {chosen.sum()} links, {right[chosen].mean():.1%} right, {due:.1%} of those due")
    return [round(weight, 3) for weight in weights.tolist()]
