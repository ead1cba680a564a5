"""Training the judge."""

import random
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from demur.models.linking.inputs import OUTCOMES, by_length, encode_pair, mask_for, padded
from demur.models.linking.network import Judge
from training.loop import train
from training.mining import Example

_BATCH = 24
_MOVES = [OUTCOMES.index(outcome) for outcome in ("replaces", "differs", "corrects", "clashes")]

Encoded = tuple[list[int], np.ndarray]


def _logits(judge: Judge, batch: Sequence[Encoded]) -> Tensor:
    ids = [tokens for tokens, _ in batch]
    return judge(judge.words[padded(ids)], torch.tensor(mask_for(ids)), torch.tensor(padded([m for _, m in batch])))


def train_judge(judge: Judge, examples: Sequence[Example], rate: float, result: Path) -> None:
    order = random.Random(0)
    shuffled = order.sample(examples, len(examples))
    encoded = [encode_pair(example.pair) for example in shuffled]
    right = torch.tensor([[outcome in example.labels for outcome in OUTCOMES] for example in shuffled])
    # Mistaking one kind of link for another is a smaller fault than making or missing one, so that counts twice.
    alike = right.clone()
    alike[:, _MOVES] = right[:, _MOVES].any(1, keepdim=True)
    batches = by_length([len(tokens) + order.randrange(3) for tokens, _ in encoded], _BATCH)
    order.shuffle(batches)

    def loss_of(batch: list[int]) -> Tensor:
        chances = _logits(judge, [encoded[place] for place in batch]).log_softmax(1)
        exact, rough = (chances.masked_fill(~mask[batch], -100).logsumexp(1).mean() for mask in (right, alike))
        return -(exact + rough) / 2

    train(judge, batches, loss_of, rate, result)


@torch.no_grad()
def chances(judge: Judge, examples: Sequence[Example]) -> np.ndarray:
    encoded = [encode_pair(example.pair) for example in examples]
    found = np.zeros((len(encoded), len(OUTCOMES)), np.float32)
    for batch in by_length([len(tokens) for tokens, _ in encoded], _BATCH):
        found[batch] = _logits(judge, [encoded[place] for place in batch]).softmax(1).numpy()
    return found
