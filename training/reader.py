"""Training the reader: to tag facts, and to give those about one attribute the same vector."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from demur.core.keys.text import overlap
from demur.models.embedding import DEFAULT_EMBEDDER, embed
from demur.models.linking.inputs import READER_BASE, Stretch, by_length, decode, mask_for, padded, tokenizer
from demur.models.linking.network import Reader
from training.corpus import Conversation, Turn
from training.loop import train

_TURNS_AT_ONCE = 13
_SHARPNESS = 16


@dataclass
class Lesson:
    """One conversation, as tensors."""

    ids: list[list[int]]
    tags: list[np.ndarray]  # for each turn, a row for each token
    spans: list[Tensor]  # for each turn, a row for each fact that says which tokens are in it
    same: Tensor  # which facts share a key
    targets: Tensor  # for each fact, what its key and its words mean to the plain embedder


def _lesson(conversation: Conversation) -> Lesson:
    ids, tags, spans = [], [], []
    for turn in conversation.turns:
        tokens = tokenizer(READER_BASE).encode(turn.text)
        inside = np.array([[overlap(t, f.span) for t in tokens.offsets] for f in turn.facts], bool)
        inside = inside.reshape(-1, len(tokens.ids))
        begins = inside & (inside.cumsum(axis=1) == 1)
        value = [any(overlap(t, span) for f in turn.facts for span in f.values) for t in tokens.offsets]
        ids.append(tokens.ids)
        tags.append(np.stack([inside.any(axis=0), begins.any(axis=0), value], axis=1).astype(np.float32))
        spans.append(torch.tensor(inside, dtype=torch.float32))
    facts = [(turn, fact) for turn in conversation.turns for fact in turn.facts]
    keys = [" and ".join(fact.keys).replace("me.", "my ").replace(".", " ").replace("_", " ") for _, fact in facts]
    meanings = embed(DEFAULT_EMBEDDER, keys) + embed(DEFAULT_EMBEDDER, [t.text[slice(*f.span)] for t, f in facts]) / 2
    same = torch.tensor([[a is not b and not a.keys.keys().isdisjoint(b.keys) for _, b in facts] for _, a in facts])
    return Lesson(ids, tags, spans, same, functional.normalize(torch.tensor(meanings)))


def _run(reader: Reader, ids: Sequence[list[int]]) -> list[tuple[Tensor, Tensor]]:
    found = {}
    for batch in by_length(list(map(len, ids)), _TURNS_AT_ONCE):
        rows = [ids[place] for place in batch]
        words = reader.words[padded(rows)]
        if reader.training:  # so that it leans on no single word
            words = words * (torch.rand(*words.shape[:2], 1) > 0.05)
        logits, states = reader(words, torch.tensor(mask_for(rows)))
        for place, row, tags, vectors in zip(batch, rows, logits.unbind(), states.unbind(), strict=True):
            found[place] = tags[: len(row)], vectors[: len(row)]
    return [found[place] for place in range(len(ids))]


def _loss(reader: Reader, lesson: Lesson) -> Tensor:
    outputs = _run(reader, lesson.ids)
    tags = torch.tensor(np.concatenate(lesson.tags))
    errors = functional.binary_cross_entropy_with_logits(torch.cat([t for t, _ in outputs]), tags, reduction="none")
    tagging = errors[:, 0].mean() + (errors[:, 1:].sum(1) * tags[:, 0]).sum() / tags[:, 0].sum()
    vectors = functional.normalize(
        torch.cat([s @ states for s, (_, states) in zip(lesson.spans, outputs, strict=True)])
    )
    likeness = _SHARPNESS * vectors @ vectors.T - 100 * torch.eye(len(vectors))
    # A level for "nothing here is like it" makes likeness mean the same in every conversation.
    others = functional.pad(likeness - 100 * lesson.same, (0, 1), value=_SHARPNESS * 0.55).logsumexp(1, keepdim=True)
    pairing = (functional.softplus(others - likeness) * lesson.same).sum() / lesson.same.sum().clamp(min=1)
    meaning = 1 - (vectors * lesson.targets).sum(1).mean()
    return 3 * tagging + 0.5 * pairing + 3 * meaning


def train_reader(reader: Reader, corpus: Sequence[Conversation], epochs: int, rate: float, result: Path) -> None:
    lessons = [_lesson(conversation) for conversation in corpus]
    order = [lesson for epoch in range(epochs) for lesson in random.Random(epoch).sample(lessons, len(lessons))]
    train(reader.train(), order, lambda lesson: _loss(reader, lesson), rate, result)


@torch.no_grad()
def read(reader: Reader, turns: Sequence[Turn]) -> list[list[Stretch]]:
    tokens = [tokenizer(READER_BASE).encode(turn.text) for turn in turns]
    outputs = _run(reader.eval(), [found.ids for found in tokens])
    return [
        decode(turn.text, found.offsets, logits.numpy(), states.numpy())
        for turn, found, (logits, states) in zip(turns, tokens, outputs, strict=True)
    ]
