"""The facts and links of a turn, as an extractor that links gave them: each claim's quote is a fact."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from demur.adjudication.links import DISAGREEMENT_SECONDS
from demur.core.keys.text import Span, overlap, place_of
from demur.engine.link.facts import Said, Turn, is_asserted
from demur.engine.link.judging import Judged, by_value
from demur.engine.link.neighbours import pair_of
from demur.extraction.proposals import Accepted
from demur.models.answers import FIRM
from demur.models.linking.inputs import Stretch
from demur.models.linking.reader import Reader

_GAP = "\0"
_WORDS = re.compile(rf"[^\s,;:.!?{_GAP}](?:[^{_GAP}]*[^\s,;:{_GAP}])?")


@dataclass
class Quoted:
    text: str  # as the extractor read it
    facts: list[Said]
    judged: list[Judged]

    def after_screening(self, reader: Reader, text: str) -> "Quoted":
        """Drop the facts whose words have been blanked. No vector may keep a trace of those words."""
        if text == self.text:
            return self
        whole = [said for said in self.facts if said.excerpt.words == self.text[slice(*said.stretch.span)]]
        vectors = reader.vectors(text, [said.stretch.span for said in whole])
        kept = [said for said in whole if said.stretch.span in vectors]
        for said in kept:
            said.stretch = said.stretch._replace(vector=vectors[said.stretch.span])
        return replace(self, text=text, facts=kept)


def quoted_facts(reader: Reader, turn: Turn, claims: Sequence[Accepted], others: Sequence[Said]) -> list[Said]:
    """Return a turn's facts in order: the claims', and those of `others` that the extractor passed over."""
    groups = _apart(turn.text, claims)
    vectors = reader.vectors(turn.text, list(groups))
    facts = [
        Said(turn, Stretch(span, _value(turn.text, group[0], span), vectors[span]), claims=group)
        for span, group in groups.items()
        if span in vectors
    ]
    missed = [said for said in others if not any(overlap(said.stretch.span, claim.quote) for claim in claims)]
    return sorted([*facts, *missed], key=lambda said: said.stretch.span)


def _value(text: str, claim: Accepted, within: Span) -> Span | None:
    said = claim.statement
    return place_of(said.object.name, text, within) if is_asserted(said) and not said.negated else None


def _apart(text: str, claims: Sequence[Accepted]) -> dict[Span, list[Accepted]]:
    """Give each claim words of its own, since what befalls a fact befalls all its claims. Quotes often overlap."""
    values = [place_of(claim.statement.object.name, text, claim.quote) for claim in claims]
    groups: dict[Span, list[Accepted]] = {}
    for claim, own in sorted(zip(claims, values, strict=True), key=lambda pair: pair[0].quote[1] - pair[0].quote[0]):
        free = list(text[: claim.quote[1]])
        for start, end in [*groups, *(value for value in values if value and not (own and overlap(value, own)))]:
            free[start:end] = _GAP * len(free[start:end])
        pieces = [m.span() for m in _WORDS.finditer("".join(free), claim.quote[0]) if any(map(str.isalnum, m[0]))]
        sharing = [span for span in groups if overlap(span, own or claim.quote)]
        best = max(pieces, key=lambda span: (bool(own and overlap(span, own)), span[1] - span[0]), default=None)
        if place := best or next(iter(sharing), None):
            groups.setdefault(place, []).append(claim)
    return groups


def quoted_links(facts: Sequence[Said], linkable: Mapping[str, Said], by: str) -> Iterator[Judged]:
    """Yield the links that the claims propose, but only to facts in `linkable`: those that the extractor was shown."""
    for new in facts:
        for claim in new.claims or ():
            for name, relation in claim.proposal.links.items():
                if (old := linkable.get(name)) is None or old.turn.source == new.turn.source:
                    continue
                # That one person has overtaken what another has just said takes words, not a model's guess.
                is_fresh = abs((new.turn.at - old.turn.at).total_seconds()) < DISAGREEMENT_SECONDS
                is_guess = is_fresh and old.turn.speaker != new.turn.speaker and claim.proposal.cue != "change"
                outcome = "differs" if relation == "replaces" and is_guess else relation
                yield by_value(Judged(pair_of(old, new), by, outcome, FIRM))
