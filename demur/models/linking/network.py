"""The networks, in torch. Only training and the one-time conversion import this."""

import math
from collections.abc import Mapping

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from demur.models.linking.inputs import JUDGE_BASE, MARKS, MAX_PAIR_TOKENS, OUTCOMES, READER_BASE, TAGS, WIDTH, Base
from demur.models.linking.tags import CLASSES, POINTERS

Weights = Mapping[str, Tensor]


def base_weights(base: Base) -> dict[str, Tensor]:
    return {name.removeprefix("deberta."): value for name, value in load_file(base.file("model.safetensors")).items()}


class Adapted(nn.Module):
    """A frozen linear layer, and a low-rank correction to it that is trained."""

    weight: Tensor
    bias: Tensor

    def __init__(self, weights: Weights, name: str, rank: int) -> None:
        super().__init__()
        self.register_buffer("weight", weights[f"{name}.weight"], persistent=False)
        self.register_buffer("bias", weights[f"{name}.bias"], persistent=False)
        rows, columns = self.weight.shape
        self.down = nn.Parameter(torch.randn(rank, columns) / math.sqrt(3 * columns))
        self.up = nn.Parameter(torch.zeros(rows, rank))
        self.merged = False

    def merge(self) -> None:
        whole = self.weight + 2 * (self.up @ self.down).detach()
        # Only a buffer that persists is exported as a weight, and only a weight is quantised.
        self.register_buffer("weight", whole, persistent=True)
        self.merged = True

    def forward(self, states: Tensor) -> Tensor:
        frozen = functional.linear(states, self.weight, self.bias)
        return frozen if self.merged else frozen + functional.linear(functional.linear(states, self.down), 2 * self.up)


def _norm(weights: Weights, name: str) -> nn.LayerNorm:
    norm = nn.LayerNorm(WIDTH, eps=1e-7)
    norm.load_state_dict({part: weights[f"{name}.{part}"] for part in ("weight", "bias")})
    return norm


class Layer(nn.Module):
    """A layer of BERT or, given the embeddings of relative `distances`, of DeBERTa."""

    distance_keys: Tensor
    distance_queries: Tensor

    def __init__(self, weights: Weights, number: int, heads: int, rank: int, distances: Tensor | None = None) -> None:
        super().__init__()
        at, suffix = f"encoder.layer.{number}", "" if distances is None else "_proj"
        self.heads, self.relative = heads, distances is not None
        self.query, self.key, self.value = (
            Adapted(weights, f"{at}.attention.self.{part}{suffix}", rank) for part in ("query", "key", "value")
        )
        self.mix = Adapted(weights, f"{at}.attention.output.dense", rank)
        self.widen = Adapted(weights, f"{at}.intermediate.dense", rank)
        self.narrow = Adapted(weights, f"{at}.output.dense", rank)
        self.mixed_norm = _norm(weights, f"{at}.attention.output.LayerNorm")
        self.norm = _norm(weights, f"{at}.output.LayerNorm")
        if distances is not None:
            for name, layer in (("distance_keys", self.key), ("distance_queries", self.query)):
                self.register_buffer(name, self._split(layer(distances[None])).transpose(2, 3).detach(), False)

    def _split(self, states: Tensor) -> Tensor:
        return states.reshape(states.shape[0], -1, self.heads, WIDTH // self.heads).transpose(1, 2)

    def forward(self, states: Tensor, bias: Tensor) -> Tensor:
        query, key, value = (self._split(layer(states)) for layer in (self.query, self.key, self.value))
        scores = query @ key.transpose(2, 3)
        if self.relative:
            length = states.shape[1]
            near = slice(MAX_PAIR_TOKENS - length, MAX_PAIR_TOKENS + length)
            apart = torch.arange(length)[:, None] - torch.arange(length)[None, :]
            forth = (query @ self.distance_keys[..., near]).gather(3, (length + apart).expand_as(scores))
            back = (key @ self.distance_queries[..., near]).gather(3, (length - apart).expand_as(scores))
            scores = scores + forth + back.transpose(2, 3)
        scale = 1 / math.sqrt(WIDTH // self.heads * (3 if self.relative else 1))
        attended = ((scores * scale + bias).softmax(3) @ value).transpose(1, 2).reshape(states.shape)
        states = self.mixed_norm(states + self.mix(attended))
        result: Tensor = self.norm(states + self.narrow(functional.gelu(self.widen(states))))
        return result


def _padding(mask: Tensor) -> Tensor:
    return (mask[:, None, None, :] - 1) * 10_000


class Reader(nn.Module):
    """Gives each token its tags, and a vector whose mean over a fact says what the fact is about."""

    positions: Tensor

    def __init__(self) -> None:
        super().__init__()
        weights = base_weights(READER_BASE)
        self.words = weights["embeddings.word_embeddings.weight"]
        kind = weights["embeddings.token_type_embeddings.weight"][0]
        self.register_buffer("positions", weights["embeddings.position_embeddings.weight"] + kind, persistent=False)
        self.norm = _norm(weights, "embeddings.LayerNorm")
        self.layers = nn.ModuleList(Layer(weights, number, 12, 32) for number in range(6))
        self.tags = nn.Sequential(nn.Linear(2 * WIDTH, 192), nn.GELU(), nn.Linear(192, len(TAGS)))

    def forward(self, words: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        states = [self.norm(words + self.positions[: words.shape[1]])]
        for layer in self.layers:
            states.append(layer(states[-1], _padding(mask)))
        # The last layer has been trained to blur a sentence into one vector, so the tags also see an earlier one.
        return self.tags(torch.cat([states[-3], states[-2]], 2)), states[-1]


def _deberta(weights: Weights, layers: int, rank: int) -> nn.ModuleList:
    # Below its first bucket, DeBERTa has an embedding for every distance.
    table = _norm(weights, "encoder.LayerNorm")(weights["encoder.rel_embeddings.weight"])
    distances = table[len(table) // 2 - MAX_PAIR_TOKENS : len(table) // 2 + MAX_PAIR_TOKENS]
    return nn.ModuleList(Layer(weights, number, 6, rank, distances) for number in range(layers))


class Entailer(nn.Module):
    """The base NLI model: contradiction, entailment or neither."""

    def __init__(self) -> None:
        super().__init__()
        weights = base_weights(JUDGE_BASE)
        self.words = weights["embeddings.word_embeddings.weight"]
        self.norm = _norm(weights, "embeddings.LayerNorm")
        self.layers = _deberta(weights, 12, 24)
        self.pool = Adapted(weights, "pooler.dense", 24)
        self.head = nn.Linear(WIDTH, 3)
        self.head.load_state_dict({part: weights[f"classifier.{part}"] for part in ("weight", "bias")})

    def conclude(self, states: Tensor) -> Tensor:
        logits: Tensor = self.head(functional.gelu(self.pool(states[:, 0])))
        return logits

    def forward(self, words: Tensor, mask: Tensor) -> Tensor:
        states = self.norm(words)
        for layer in self.layers:
            states = layer(states, _padding(mask))
        return self.conclude(states)


class Judge(nn.Module):
    """The NLI model, adapted to say how a later fact bears on an earlier one, each with the words around it."""

    def __init__(self) -> None:
        super().__init__()
        self.base = Entailer()
        self.words = self.base.words
        self.marks = nn.Parameter(torch.zeros(len(MARKS), WIDTH))
        # Each head learns how much to heed the words around the facts. It starts by mostly ignoring them.
        self.heed = nn.Parameter(torch.full((len(self.base.layers), 6, 1, 1), -0.2))
        nli, self.base.head = self.base.head, nn.Linear(WIDTH, len(OUTCOMES))
        rows = [{"stands": 2, "restates": 1}.get(outcome, 0) for outcome in OUTCOMES]
        self.base.head.load_state_dict({"weight": nli.weight[rows] / 3, "bias": torch.zeros(len(rows))})

    def forward(self, words: Tensor, mask: Tensor, marks: Tensor) -> Tensor:
        states = self.base.norm(words) + marks @ self.marks
        around = 10 * marks[:, None, None, :, MARKS.index("around")]
        for number, layer in enumerate(self.base.layers):
            states = layer(states, _padding(mask) + around * self.heed[number])
        return self.base.conclude(states)


class Tagger(nn.Module):
    """Gives each token its CLASSES and its POINTERS. The NLI model's last layers, which serve NLI, are left off."""

    _POINTER_WIDTH = 32
    _REACH = 24

    def __init__(self) -> None:
        super().__init__()
        weights = base_weights(JUDGE_BASE)
        self.words = weights["embeddings.word_embeddings.weight"]
        self.norm = _norm(weights, "embeddings.LayerNorm")
        self.layers = _deberta(weights, 9, 16)
        self.hidden = nn.Linear(WIDTH, WIDTH)
        self.classes = nn.Linear(WIDTH, sum(CLASSES.values()))
        self.ends = nn.Linear(WIDTH, 2 * len(POINTERS) * self._POINTER_WIDTH)
        self.nearness = nn.Parameter(torch.zeros(len(POINTERS), 2 * self._REACH + 1))

    def _point(self, states: Tensor) -> Tensor:
        """Turning both ends by their positions makes a pointer's score depend on how far it reaches."""
        places, half = torch.arange(states.shape[1]), self._POINTER_WIDTH // 2
        angles = places[:, None] * 1000 ** (-torch.arange(half) / half)
        ends = self.ends(states).reshape(states.shape[0], -1, 2 * len(POINTERS), 2 * half).transpose(1, 2)
        x, y = ends[..., :half], ends[..., half:]
        turned = torch.cat([x * angles.cos() - y * angles.sin(), x * angles.sin() + y * angles.cos()], 3)
        scores = turned[:, : len(POINTERS)] @ turned[:, len(POINTERS) :].transpose(2, 3) / math.sqrt(half)
        apart = (places[None, :] - places[:, None]).clamp(-self._REACH, self._REACH) + self._REACH
        return scores + 10 * self.nearness[:, apart]

    def forward(self, words: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        states = self.norm(words)
        for layer in self.layers:
            states = layer(states, _padding(mask))
        states = states + functional.gelu(self.hidden(states))
        return self.classes(states), self._point(states) + _padding(mask)


def merged(network: nn.Module) -> nn.Module:
    """Fold the corrections into their layers, for speed. It cannot be trained afterwards."""
    for module in network.modules():
        if isinstance(module, Adapted):
            module.merge()
    return network.eval()
