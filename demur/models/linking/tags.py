"""What the tagger's outputs mean. Training and running share it.

A claim hangs on the first token of its object. That token has the claim's predicate and sign, and points to the rest.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from demur.core.change import Vectors
from demur.core.keys.text import Span, overlap

NOUN, VERB = ":", "."  # the predicate is in the text, as an attribute's noun or as a verb
PREDICATES = (
    NOUN,
    VERB,
    *"has is lives_in born_in born_on comes_from grew_up_in has_age has_name also_called married_to speaks likes"
    " allergic_to takes has_condition works_at has_role reports_to works_on maintains studies studies_at member_of owns"
    " uses located_in runs_on runs_in written_in depends_on costs earns spent due_on scheduled_for took_place_on lasts"
    " plans_to instructs".split(),
)
HOLDS, BEGAN, ENDED, DENIED, HAPPENED = SIGNS = ("", ">", "<", "-", "!")
TYPES = ("", "person", "pet", "organisation", "place", "product", "project", "service", "event")
ROLES = ("", "price", "amount", "dose", "degree", "place", "with", "purpose", "when", "frequency", "duration")
# Each is a choice among the tokens, made for each token. As a subject, the first token is "I" and the last is "we".
POINTERS = ("object_end", "subject", "subject_end", "relation", "relation_end", "detail_end", "owner")
CLASSES = {"claim": 2, "predicate": len(PREDICATES), "sign": len(SIGNS), "type": len(TYPES), "role": len(ROLES)}
SPEAKER, PARTY = "I", "we"

_FAINTEST = 0.1
_SURE_DETAIL = 0.5
_SURE_TYPE = 0.5
_UNTYPED_NAME = 0.15


@dataclass(frozen=True, slots=True, kw_only=True)
class Tagged:
    """A claim, as stretches of its turn."""

    subject: Span | str  # or SPEAKER or PARTY
    predicate: str
    object: Span
    relation: Span | None = None  # for NOUN and VERB
    sign: str = HOLDS
    details: tuple[tuple[str, Span], ...] = ()
    chance: float = 1.0


def _chances(logits: Vectors) -> Vectors:
    weights = np.exp(logits - logits.max(axis=-1, keepdims=True))
    found: Vectors = weights / weights.sum(axis=-1, keepdims=True)
    return found


class Tags:
    """The network's outputs for one stretch of a text."""

    def __init__(self, text: str, offsets: Sequence[Span], classes: Vectors, pointers: Vectors) -> None:
        self._text, self._offsets, count = text, offsets, len(offsets)
        parts = np.split(classes[:count], np.cumsum(list(CLASSES.values()))[:-1], axis=1)
        self._of = dict(zip(CLASSES, map(_chances, parts), strict=True))
        self._to = dict(zip(POINTERS, _chances(pointers[:, :count, :count]), strict=True))
        self.claims = self._claims()
        del self._to  # it grows as the square of the stretch, and a long text has thousands of them

    def _stretch(self, first: int, pointer: str) -> tuple[Span, float]:
        """Return the whole words from a token to where it points, and the chance that they end there."""
        chances = self._to[pointer][first, first:-1]
        last = first + int(chances.argmax())
        text, start, end = self._text, self._offsets[first][0], self._offsets[last][1]
        start += text[start:end].startswith((" ", "\n"))
        while start and text[start - 1].isalnum() and text[start].isalnum():
            start -= 1
        while end < len(text) and text[end - 1].isalnum() and text[end].isalnum():
            end += 1
        return (start, end), float(chances.max())

    def _pointed(self, anchor: int, pointer: str) -> tuple[Span | str, float]:
        chances = self._to[pointer][anchor]
        first = int(chances.argmax())
        if first in (0, len(chances) - 1):
            return PARTY if first else SPEAKER, float(chances[[0, -1]].sum())
        span, _ = self._stretch(first, f"{pointer}_end")
        return span, float(chances[self._within(span)].sum())

    def _within(self, span: Span) -> list[int]:
        return [place for place, offset in enumerate(self._offsets) if overlap(offset, span)]

    def _claim(self, anchor: int) -> Tagged | None:
        value, bounded = self._stretch(anchor, "object_end")
        predicates, signs = self._of["predicate"][anchor], self._of["sign"][anchor]
        predicate, sign = PREDICATES[predicates.argmax()], SIGNS[signs.argmax()]
        subject, attributed = self._pointed(anchor, "subject")
        relation, named = self._pointed(anchor, "relation") if predicate in (NOUN, VERB) else (None, 1.0)
        if isinstance(relation, str) or (not isinstance(subject, str) and overlap(subject, value)):
            return None
        # To say that something holds is right also if it has only just begun to.
        signed = signs[:2].sum() if sign in (HOLDS, BEGAN) else signs.max()
        stated = min(1.0, float(self._of["claim"][self._within(value), 1].sum()))
        chance = stated * attributed * float(signed * (predicates.max() * named * bounded) ** 0.5)
        return Tagged(subject=subject, predicate=predicate, object=value, relation=relation, sign=sign, chance=chance)

    def _details(self) -> Iterator[tuple[int, str, Span]]:
        for first, roles in enumerate(self._of["role"][1:-1], 1):
            owners = self._to["owner"][first]
            if roles[1:].max() * owners.max() >= _SURE_DETAIL:
                yield int(owners.argmax()), ROLES[1 + roles[1:].argmax()], self._stretch(first, "detail_end")[0]

    def _claims(self) -> list[Tagged]:
        """Return the claims, likely or not, in the order said."""
        anchors, details = self._of["claim"][:, 1], list(self._details())
        found: list[Tagged] = []
        for anchor in sorted(range(1, len(anchors) - 1), key=lambda place: -anchors[place]):
            claim = self._claim(anchor) if anchors[anchor] >= _FAINTEST else None
            if claim and not any(overlap(claim.object, other.object) for other in found):
                own = {
                    role: span
                    for owner, role, span in details
                    if overlap(self._offsets[owner], claim.object) and not overlap(span, claim.object)
                }
                found.append(replace(claim, details=tuple(own.items())))
        return sorted(found, key=lambda claim: claim.object)

    def type_of(self, span: Span, is_name: bool) -> str:
        if not (tokens := self._within(span)):
            return ""
        chances = self._of["type"][tokens].mean(axis=0)
        if is_name:  # a name is nearly always of some type
            chances[0] *= _UNTYPED_NAME
            chances /= chances.sum()
        return TYPES[chances.argmax()] if chances.max() >= _SURE_TYPE else ""

    def stated(self, span: Span) -> float | None:
        return float(self._of["claim"][tokens, 1].sum()) if (tokens := self._within(span)) else None
