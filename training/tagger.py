"""Training the tagger, and scoring it on the turns that are held out."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from demur.core.keys.text import Span, overlap
from demur.models.linking.inputs import JUDGE_BASE, mask_for, padded, tokenizer
from demur.models.linking.network import Tagger
from demur.models.linking.tags import CLASSES, POINTERS, PREDICATES, ROLES, SIGNS, SPEAKER, TYPES, Tagged, Tags
from training.claims import Labelled
from training.loop import train

_BATCH_TOKENS = 700
_LOWER_CASED = 0.2
_UNKNOWN = -100
_TARGETS = (*CLASSES, *POINTERS)
_WEIGHTS = {"claim": 1.5, "type": 0.3, "subject_end": 0.5, "relation_end": 0.5, "detail_end": 0.5, "owner": 0.5}


@dataclass
class Lesson:
    ids: list[int]
    targets: np.ndarray  # for each token, a column for each of _TARGETS


def _lesson(turn: Labelled, lower: bool) -> Lesson | None:
    text = turn.text.lower() if lower and turn.text.isascii() else turn.text
    tokens = tokenizer(JUDGE_BASE).encode(text)
    if tokens.overflowing:
        return None
    targets = np.full((len(tokens.ids), len(_TARGETS)), _UNKNOWN)
    column = dict(zip(_TARGETS, targets.T, strict=True))
    column["claim"][1:-1] = column["role"][1:-1] = 0

    def within(span: Span) -> list[int]:
        return [place for place, offset in enumerate(tokens.offsets) if overlap(offset, span)]

    def mark(span: Span, end: str) -> int:
        column[end][within(span)[0]] = within(span)[-1]
        return within(span)[0]

    for span, kind in turn.types.items():
        column["type"][within(span)] = TYPES.index(kind)
    for claim in reversed(turn.claims):
        anchor = mark(claim.object, "object_end")
        column["claim"][anchor] = 1
        column["predicate"][anchor] = PREDICATES.index(claim.predicate)
        column["sign"][anchor] = SIGNS.index(claim.sign)
        if isinstance(claim.subject, str):
            column["subject"][anchor] = 0 if claim.subject == SPEAKER else len(tokens.ids) - 1
        else:
            column["subject"][anchor] = mark(claim.subject, "subject_end")
        column["relation"][anchor] = mark(claim.relation, "relation_end") if claim.relation else _UNKNOWN
        for role, span in claim.details:
            first = mark(span, "detail_end")
            column["role"][first], column["owner"][first] = ROLES.index(role), anchor
    return Lesson(tokens.ids, targets)


def _batches(turns: Sequence[Labelled], chance: random.Random) -> list[list[Lesson]]:
    taught = (turn for turn in turns for _ in range(turn.repeats))
    lessons = [found for turn in taught if (found := _lesson(turn, chance.random() < _LOWER_CASED))]
    batches: list[list[Lesson]] = [[]]
    for lesson in sorted(lessons, key=lambda lesson: len(lesson.ids) + 3 * chance.random()):
        if len(batches[-1]) * len(lesson.ids) > _BATCH_TOKENS:
            batches.append([])
        batches[-1].append(lesson)
    return chance.sample(batches, len(batches))


def _loss(tagger: Tagger, batch: Sequence[Lesson]) -> Tensor:
    rows = [lesson.ids for lesson in batch]
    words = tagger.words[padded(rows)]
    with torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_avx512_bf16_supported()):
        classes, pointers = tagger(words * (torch.rand(*words.shape[:2], 1) > 0.02), torch.tensor(mask_for(rows)))
    targets = torch.nn.utils.rnn.pad_sequence([torch.tensor(lesson.targets) for lesson in batch], True, _UNKNOWN)
    outputs = (*classes.float().split(list(CLASSES.values()), 2), *pointers.float().unbind(1))
    losses = (
        _WEIGHTS.get(name, 1) * functional.cross_entropy(logits.flatten(0, 1), right.flatten(), reduction="sum")
        for name, logits, right in zip(_TARGETS, outputs, targets.unbind(2), strict=True)
    )
    return sum(losses) / 30


def train_tagger(tagger: Tagger, turns: Sequence[Labelled], epochs: int, rate: float, result: Path) -> None:
    order = [batch for epoch in range(epochs) for batch in _batches(turns, random.Random(epoch))]
    train(tagger.train(), order, lambda batch: _loss(tagger, batch), rate, result)


@torch.no_grad()
def tag(tagger: Tagger, text: str) -> list[Tagged]:
    tokens = tokenizer(JUDGE_BASE).encode(text)
    classes, pointers = tagger.eval()(tagger.words[tokens.ids][None], torch.ones(1, len(tokens.ids)))
    return Tags(text, tokens.offsets, classes[0].numpy(), pointers[0].numpy()).claims


def agrees(found: Tagged, due: Tagged) -> bool:
    """Stretches need only overlap. "I" and "we" are one, as are holding and having begun to."""
    if isinstance(found.subject, str) or isinstance(due.subject, str):
        subject = isinstance(found.subject, str) and isinstance(due.subject, str)
    else:
        subject = overlap(found.subject, due.subject)
    relation = found.predicate == due.predicate and (not found.relation or overlap(found.relation, due.relation))
    return subject and relation and overlap(found.object, due.object) and found.sign.strip(">") == due.sign.strip(">")


def score(tagger: Tagger, turns: Sequence[Labelled], thresholds: Sequence[float]) -> None:
    found = [(c.chance, any(agrees(c, due) for due in turn.claims)) for turn in turns for c in tag(tagger, turn.text)]
    due = sum(len(turn.claims) for turn in turns)
    for threshold in thresholds:
        kept = [right for chance, right in found if chance >= threshold]
        print(f"From {threshold}: {sum(kept)} of {len(kept)} claims are as labelled, of {due} due", flush=True)
