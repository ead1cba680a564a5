"""Running the tagger over whole turns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from demur.core.keys.text import Span, sentences
from demur.models.linking import running
from demur.models.linking.inputs import JUDGE_BASE, tokenizer
from demur.models.linking.tags import Tagged, Tags

_WINDOW_CHARS = 400
_GAP_CHARS = 3  # a wider one is where something has been blanked out


@dataclass
class Marks:
    """What the tagger made of one text."""

    sentences: list[Span] = field(default_factory=list)
    windows: list[Tags] = field(default_factory=list)

    def claims(self) -> list[Tagged]:
        return sorted((claim for window in self.windows for claim in window.claims), key=lambda claim: claim.object)

    def type_of(self, span: Span, *, is_name: bool = False) -> str:
        """Return the type of what these words name, or nothing if that is in doubt."""
        return next(filter(None, (window.type_of(span, is_name) for window in self.windows)), "")

    def stated(self, span: Span) -> float | None:
        """Return the chance that some claim has these words in its object, or None if they were not read."""
        return next((chance for window in self.windows if (chance := window.stated(span)) is not None), None)


def _windows(spans: Sequence[Span]) -> Iterator[Span]:
    """Yield runs of whole sentences."""
    run: Span | None = None
    for start, end in spans:
        if run and (end - run[0] > _WINDOW_CHARS or start - run[1] > _GAP_CHARS):
            yield run
            run = None
        run = (run[0] if run else start, end)
    if run:
        yield run


def tag(texts: Sequence[str]) -> list[Marks]:
    running.prepare("tagger")
    found, pieces = [Marks(sentences(text)) for text in texts], []
    for place, text in enumerate(texts):
        for start, end in _windows(found[place].sentences):
            whole = tokenizer(JUDGE_BASE).encode(text[start:end].replace("’", "'"))
            for tokens in (whole, *whole.overflowing):
                pieces.append((place, tokens.ids, [(start + a, start + b) for a, b in tokens.offsets]))
    for number, (classes, pointers) in running.run("tagger", [ids for _, ids, _ in pieces]):
        place, _, offsets = pieces[number]
        found[place].windows.append(Tags(texts[place], offsets, classes, pointers))
    return found
