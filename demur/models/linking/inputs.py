"""What the networks are given and what their outputs mean. Training and running share it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from demur.core.change import Vectors
from demur.core.keys.text import Span, overlap
from demur.models.loading import hub_file, once

if TYPE_CHECKING:
    from tokenizers import Tokenizer


@dataclass(frozen=True)
class Base:
    """A model on Hugging Face that an adapter is made for."""

    repository: str
    revision: str

    def file(self, name: str) -> str:
        return hub_file(self.repository, name, self.revision)


READER_BASE = Base("sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41")
JUDGE_BASE = Base("cross-encoder/nli-deberta-v3-xsmall", "a150876415327c80daeff35ca6f68f5ed8cf5c24")

WIDTH = 384  # of both networks
TAGS = ("inside", "begins", "value")  # each is a separate yes or no for a token
MARKS = ("around", "in_both", "other_speaker", "next_turn", "later")
OUTCOMES = ("stands", "restates", "replaces", "differs", "corrects", "clashes")

MAX_TURN_TOKENS = 256
MAX_PAIR_TOKENS = 128
_FACT_TOKENS = 40
_BEFORE_TOKENS = 10
_AFTER_TOKENS = 5
_AROUND_CHARS = 120
_CLS, _SEP = 1, 2
_CROWD = slice(2, 10)
_UNLIKE = 0.42


@dataclass(frozen=True, slots=True)
class Excerpt:
    """A fact where it stands: `text[span[0]:span[1]]` of a turn."""

    text: str
    span: Span

    @property
    def words(self) -> str:
        return self.text[self.span[0] : self.span[1]]


@dataclass(frozen=True, slots=True)
class Pair:
    """Two facts, in the order said."""

    earlier: Excerpt
    later: Excerpt
    same_speaker: bool = True
    next_turn: bool = False  # the later is in the speaker's very next turn
    likeness: float = 0.0  # the cosine of their vectors
    denial: bool = False  # one of them says that something is not so
    crowding: float = 0.0  # how much the new fact is like many others too


def crowding(likeness: Sequence[float]) -> float:
    """Take a fact's likeness to each of the others. Among many look-alikes, any one is less likely to be its match."""
    further = sorted(likeness, reverse=True)[_CROWD]
    return sum(max(0.0, like - _UNLIKE) for like in further) / (_CROWD.stop - _CROWD.start)


class Stretch(NamedTuple):
    """A fact that the reader found."""

    span: Span
    value: Span | None
    vector: Vectors


@once
def tokenizer(base: Base) -> "Tokenizer":
    from tokenizers import Tokenizer

    found = Tokenizer.from_file(base.file("tokenizer.json"))
    found.no_padding()
    found.enable_truncation(MAX_TURN_TOKENS if base is READER_BASE else MAX_PAIR_TOKENS)
    return found


def _window(excerpt: Excerpt) -> list[tuple[int, bool]]:
    """Return the tokens of a fact and of a few words on each side, each with whether it is outside the fact."""
    (start, end), text = excerpt.span, excerpt.text

    def tokens(part: str) -> list[int]:
        found: list[int] = tokenizer(JUDGE_BASE).encode(" ".join(part.split()), add_special_tokens=False).ids
        return found

    before = tokens(text[max(0, start - _AROUND_CHARS) : start])[-_BEFORE_TOKENS:]
    after = tokens(text[end : end + _AROUND_CHARS])[:_AFTER_TOKENS]
    parts = ((before, True), (tokens(excerpt.words)[:_FACT_TOKENS], False), (after, True))
    return [(token, around) for part, around in parts for token in part]


def encode_pair(pair: Pair) -> tuple[list[int], Vectors]:
    """Return a pair's tokens, and a row of MARKS for each."""
    first, second = _window(pair.earlier), _window(pair.later)
    both = {token for token, _ in first} & {token for token, _ in second}
    tokens = [(_CLS, False), *first, (_SEP, False), *second, (_SEP, False)]
    marks = [
        (around, token in both, not pair.same_speaker, pair.next_turn, place > len(first) + 1)
        for place, (token, around) in enumerate(tokens)
    ]
    return [token for token, _ in tokens], np.array(marks, np.float32)


def padded(rows: Sequence[Any]) -> NDArray[Any]:
    """Stack sequences of different lengths, with zeros after the shorter."""
    arrays = [np.asarray(row) for row in rows]
    stacked = np.zeros((len(arrays), max(map(len, arrays)), *arrays[0].shape[1:]), arrays[0].dtype)
    for target, array in zip(stacked, arrays, strict=True):
        target[: len(array)] = array
    return stacked


def mask_for(rows: Sequence[Sequence[int]]) -> Vectors:
    return padded([np.ones(len(row), np.float32) for row in rows])


def by_length(lengths: Sequence[int], size: int) -> list[list[int]]:
    """Group positions into batches whose members are about as long as each other."""
    order = sorted(range(len(lengths)), key=lengths.__getitem__)
    return [order[start : start + size] for start in range(0, len(order), size)]


def pooled(offsets: Sequence[Span], states: Vectors, span: Span) -> Vectors:
    """Return the unit vector of the tokens in a span."""
    vector: Vectors = states[[overlap(token, span) for token in offsets]].sum(axis=0)
    return vector / max(float(np.linalg.norm(vector)), 1e-6)


def _words(text: str, offsets: Sequence[Span], logits: Vectors) -> Iterator[tuple[Span, Vectors]]:
    """Join the tokens that no space divides, so that no fact or value ends inside "eu-west-1" or "£1,150"."""
    groups: list[list[int]] = []
    for place, (start, end) in enumerate(offsets):
        if start < end:
            is_mark = not text[start:end].isalnum() and not text[end : end + 1].isalnum() and text[start] not in "%#+"
            if groups and offsets[groups[-1][-1]][1] == start and not is_mark:
                groups[-1].append(place)
            else:
                groups.append([place])
    for group in groups:
        scores = logits[group].mean(axis=0)
        scores[TAGS.index("begins")] = logits[group[0], TAGS.index("begins")]
        yield (offsets[group[0]][0], offsets[group[-1]][1]), scores


def decode(text: str, offsets: Sequence[Span], logits: Vectors, states: Vectors) -> list[Stretch]:
    """Return the facts that the likeliest sequence of tags marks."""
    words = list(_words(text, offsets, logits))
    found = []
    breaks = [False, *(text[slice(*span)] in (",", ";", ".", "?", "!") for span, _ in words)]
    for run in _best_runs([scores for _, scores in words], breaks):
        spans = [words[place][0] for place in run if any(map(str.isalnum, text[slice(*words[place][0])]))]
        valued = [words[place][0] for place in run if words[place][1][TAGS.index("value")] > 0]
        if spans:
            span = (spans[0][0], spans[-1][1])
            value = (max(valued[0][0], span[0]), min(valued[-1][1], span[1])) if valued else None
            found.append(Stretch(span, value, pooled(offsets, states, span)))
    return found


_LEANING = 2.25  # towards finding a fact: one that is missed can never be linked, and a stray one seldom is
_PRICE = 1.5  # of each fact, so that a stray word is none
_AT_A_BREAK = 3.0  # towards a new fact after a comma: what befalls a fact befalls all that is taken for part of it


def _best_runs(scores: Sequence[Vectors], breaks: Sequence[bool]) -> list[list[int]]:
    """Viterbi over two states, outside a fact and inside one. A fact can only be entered by beginning it."""
    outside: tuple[float, tuple[tuple[int, int], ...]] = (0.0, ())
    inside: tuple[float, tuple[tuple[int, int], ...]] = (-np.inf, ())
    for place, (within, begins, _) in enumerate(scores):
        best, gain = max(outside, inside), float(within) + _LEANING
        begun = (best[0] + gain - _PRICE - float(np.logaddexp(0, -begins)), (*best[1], (place, place + 1)))
        going_on = inside[0] + gain - float(np.logaddexp(0, begins)) - _AT_A_BREAK * breaks[place]
        inside = begun if begun[0] >= going_on else (going_on, (*inside[1][:-1], (inside[1][-1][0], place + 1)))
        outside = best
    return [list(range(*run)) for run in max(outside, inside)[1]]
