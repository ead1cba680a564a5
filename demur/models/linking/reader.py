"""Splitting turns into facts."""

import re
from collections.abc import Iterator, Sequence

from demur.core.change import Vectors
from demur.core.keys.text import Span, blanked, chunks, overlap
from demur.models.linking import running
from demur.models.linking.inputs import READER_BASE, Stretch, decode, pooled, tokenizer

# Code and pasted logs state nothing in the speaker's name.
_FENCED = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)

_Read = tuple[int, list[Span], Vectors, Vectors]  # a text's position, its tokens' spans, their tags and their states


def _read(texts: Sequence[str]) -> Iterator[_Read]:
    running.prepare("reader")
    pieces = []
    for place, text in enumerate(texts):
        prose = _FENCED.sub(lambda fenced: blanked(fenced[0], [(0, len(fenced[0]))]), text)
        for start, end in chunks(prose):
            if prose[start:end].strip():
                tokens = tokenizer(READER_BASE).encode(prose[start:end])
                pieces.append((place, tokens.ids, [(start + a, start + b) for a, b in tokens.offsets]))
    for number, (logits, states) in running.run("reader", [ids for _, ids, _ in pieces]):
        place, ids, offsets = pieces[number]
        yield place, offsets, logits[: len(ids)], states[: len(ids)]


class Reader:
    @property
    def name(self) -> str:
        return running.edition("reader")

    def split(self, texts: Sequence[str], known: Sequence[Sequence[Span]] = ()) -> list[list[Stretch]]:
        """Return each text's facts in order. Stretches that state nothing are left out.

        `known` has, for each text, spans that do state something. Each is a fact if no other is found in it.
        """
        found: list[list[Stretch]] = [[] for _ in texts]
        missed: list[dict[Span, Stretch]] = [{} for _ in texts]
        for place, offsets, logits, states in _read(texts):
            text = texts[place]
            found[place] += (f for f in decode(text, offsets, logits, states) if "```" not in text[slice(*f.span)])
            for span in known[place] if known else ():
                if (vector := pooled(offsets, states, span)).any():
                    missed[place].setdefault(span, Stretch(span, None, vector))
        for facts, others in zip(found, missed, strict=True):
            for _, other in sorted(others.items()):
                if not any(overlap(other.span, fact.span) for fact in facts):
                    facts.append(other)
        return [sorted(facts, key=lambda fact: fact.span) for facts in found]

    def vectors(self, text: str, spans: Sequence[Span]) -> dict[Span, Vectors]:
        """Return the vectors of facts that are already known, in a text that has changed around them."""
        pieces = ((span, pooled(offsets, states, span)) for _, offsets, _, states in _read([text]) for span in spans)
        return {span: vector for span, vector in pieces if vector.any()}
