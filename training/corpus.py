"""Reading the training data, whose format is in data/README.md."""

import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from demur.core.keys.text import Span
from demur.models.linking.inputs import Excerpt, Pair

DATA = Path(__file__).with_name("data")

_FACT = re.compile(r"\[([^\[\]|]+)\|([^\[\]|]+)\]")
_BRACKETED = re.compile(r"(.*?)\[(.+)\](.*)")
_SIGNS = {"=": "restates", ">": "replaces", "?": "differs", "~": "corrects", "!": "clashes"}
_PAIR_LABELS = {
    "replaces": ("replaces", "differs", "corrects"),
    "clashes": ("clashes",),
    "same": ("restates",),
    "stands": ("stands",),
}

Labels = tuple[str, ...]  # the outcomes that count as right; none if the data does not say


@dataclass(frozen=True, eq=False)
class Marked:
    span: Span
    values: tuple[Span, ...]
    keys: dict[str, str]  # each with its sign


@dataclass(eq=False)
class Turn:
    speaker: str
    text: str
    facts: list[Marked]


@dataclass(eq=False)
class Conversation:
    name: str
    turns: list[Turn] = field(default_factory=list)

    @property
    def held_out(self) -> bool:
        """One in twelve is never trained on. Thresholds are set on these."""
        return zlib.crc32(self.name.encode()) % 12 == 0

    def labels(self, earlier: Marked, later: Marked) -> Labels:
        """Return how a later fact bears on an earlier one, going by the signs of all that lie between."""
        key = next((key for key in later.keys if key in earlier.keys), None)
        if key is None:
            return ("stands",)
        chain = [fact for turn in self.turns for fact in turn.facts if key in fact.keys]
        signs = [fact.keys[key] for fact in chain[chain.index(earlier) + 1 : chain.index(later) + 1]]
        moves = [sign for sign in signs if sign != "="]
        if "" in signs or (len(moves) > 1 and ({"!", "~"} & set(moves[1:]) or "!" in moves)):
            return ()
        if moves and signs[-1] == "=":
            return ("clashes",) if moves[-1] == "!" else ("replaces", "differs")
        return (_SIGNS[signs[-1]],)


def parse_turn(line: str) -> Turn | None:
    """Return None for a line whose marks are broken."""
    speaker, _, marked = line.partition(": ")
    text, facts, done = "", [], 0
    for match in _FACT.finditer(marked):
        text += marked[done : match.start()]
        start, values = len(text), []
        for place, part in enumerate(re.split(r"[{}]", match[1])):
            if place % 2:
                values.append((len(text), len(text) + len(part)))
            text += part
        keys = (key.strip() for key in match[2].split(","))
        signed = {key.lstrip("".join(_SIGNS)): key[0] if key[0] in _SIGNS else "" for key in keys if key}
        facts.append(Marked((start, len(text)), tuple(values), signed))
        done = match.end()
    text += marked[done:]
    return Turn(speaker, text, facts) if text and not re.search(r"[\[\]{}|]", text) else None


def conversations() -> list[Conversation]:
    found: list[Conversation] = []
    for path in sorted((DATA / "conversations").glob("*.txt")):
        for line in path.read_text(encoding="utf-8").splitlines():
            if line.startswith("## "):
                found.append(Conversation(f"{path.stem} {line}"))
            elif turn := parse_turn(line):
                found[-1].turns.append(turn)
    return found


def pairs() -> Iterator[tuple[Pair, Labels]]:
    def excerpt(side: str) -> Excerpt:
        before, fact, after = match.groups() if (match := _BRACKETED.fullmatch(side)) else ("", side, "")
        return Excerpt(before + fact + after, (len(before), len(before) + len(fact)))

    earlier = ""
    for path in sorted(DATA.glob("*/*.tsv")):
        for line in filter(None, path.read_text(encoding="utf-8").splitlines()):
            label, first, later = line.split("\t")
            earlier = first or earlier
            labels = _PAIR_LABELS[label] if path.parent.name == "pairs" else (label,)
            yield Pair(excerpt(earlier), excerpt(later)), labels
