"""Packing turns into requests of a bounded size, and reading the claims out of an answer."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import chain, zip_longest
from typing import Any, NamedTuple

from pydantic import ValidationError

from demur.core.keys.text import chunks, mentions, normal, terms
from demur.core.results import RejectionReason
from demur.extraction.base import Nearby, Proposal, Reading, Turn
from demur.extraction.llm.prompting import RELATIONS
from demur.models.chat import tokens

BATCH_TURNS = 20
EARLIER_TURNS = 4
EARLIER_CHARS = 500
MOST_FACTS = 150
FACT_CHARS = 200


class Piece(NamedTuple):
    """A turn, or the part of a long one that one request carries."""

    place: int
    start: int
    text: str


def batches(turns: Sequence[Turn], room: int) -> Iterator[list[Piece]]:
    """Group the turns to read, `room` tokens at a time. Untrusted text never shares a request with a person's words."""
    for trusted in (True, False):
        batch, size = list[Piece](), 0
        for place, turn in enumerate(turns):
            for start, text, cost in _parts(turn.text, room) if turn.known is None and turn.trusted == trusted else ():
                if batch and (len(batch) == BATCH_TURNS or size + cost > room):
                    yield batch
                    batch, size = [], 0
                batch.append(Piece(place, start, text))
                size += cost
        if batch:
            yield batch


def _parts(text: str, room: int) -> Iterator[tuple[int, str, int]]:
    first = size = 0
    for start, end in chunks(text):
        cost = tokens(text[start:end])
        if size and size + cost > room:
            yield first, text[first:start], size
            first, size = start, 0
        size += cost
    yield first, text[first:], size


def _minute(at: datetime) -> str:
    return at.strftime("%Y-%m-%d %H:%M")


def _row(label: str, fact: Nearby) -> list[str]:
    claims = "; ".join(" | ".join(claim) for claim in fact.claims)
    return [label, _minute(fact.at), fact.speaker, fact.words[:FACT_CHARS], claims[:FACT_CHARS]]


def is_from(value: object, text: str) -> bool:
    """Tell whether a value draws on a text, if only by one word."""
    if not (isinstance(value, str) and any(map(str.isalnum, value))):
        return False
    is_within = mentions(text, value) if value.isascii() and len(value) < 3 else normal(value) in normal(text)
    return is_within or not set(terms(value)).isdisjoint(terms(text))


def _gives(fact: Nearby, value: object) -> bool:
    """A model has to copy a fact's value to link to it. One that picks ids at random, or misses by one, cannot."""
    return is_from(value, " ".join([fact.words, *(claim[2] for claim in fact.claims)]))


@dataclass
class Request:
    batch: Sequence[Piece]
    entries: list[dict[str, Any]]
    predicates: list[str]
    shown: dict[str, Nearby]  # by the labels that the model knows them by

    @classmethod
    def of(cls, batch: Sequence[Piece], turns: Sequence[Turn], readings: Sequence[Reading], room: int) -> "Request":
        """Fill `room` tokens: the turns, then what was said just before them, then the nearest facts.

        `readings` has what earlier requests of the same call found, which is near too.
        """
        read = [turns[piece.place] for piece in batch]
        request = cls(batch, [], list(dict.fromkeys(name for turn in read for name in turn.predicates)), {})
        for number, (turn, piece) in enumerate(zip(read, batch, strict=True), 1):
            said = {"turn": number, "when": _minute(turn.at), "speaker": turn.speaker, "text": piece.text}
            request.entries.append({"earlier": []} | said)
        room -= tokens(request.data)
        room -= request._add_earlier(turns, room // 2)
        found = zip(turns[: batch[0].place], readings, strict=False)
        fresh = [_as_fact(claim, turn) for turn, reading in found if turn.trusted for claim in reading.proposals]
        ranked = zip_longest(*(turn.nearby for turn in read), fresh[::-1] if read[0].trusted else ())
        chosen = []
        for fact in list(dict.fromkeys(filter(None, chain.from_iterable(ranked))))[:MOST_FACTS]:
            if (room := room - tokens(_row("f100", fact)) - 1) >= 0:
                chosen.append(fact)
        request.shown = {f"f{n}": fact for n, fact in enumerate(sorted(chosen, key=lambda fact: fact.at), 1)}
        return request

    def _add_earlier(self, turns: Sequence[Turn], room: int) -> int:
        """Give each turn the one before it, then the one before that. Return the tokens that this took."""
        starts, spent = [0, *(piece.place + 1 for piece in self.batch)], 0
        heard = [
            [turn for turn in turns[start : piece.place] if turn.trusted and turns[piece.place].trusted]
            for start, piece in zip(starts, self.batch, strict=False)
        ]
        for back in range(1, EARLIER_TURNS + 1):
            for entry, before in zip(self.entries, heard, strict=True):
                if back <= len(before):
                    said = {"speaker": before[-back].speaker, "text": before[-back].text[-EARLIER_CHARS:]}
                    if spent + (cost := tokens(said) + 1) > room:
                        return spent
                    entry["earlier"].insert(0, said)
                    spent += cost
        return spent

    @property
    def data(self) -> dict[str, object]:
        facts = [_row(label, fact) for label, fact in self.shown.items()]
        return {"predicates": self.predicates, "facts": facts, "turns": self.entries}

    def proposals(
        self, claims: Sequence[object], turns: Sequence[Turn]
    ) -> Iterator[tuple[int, Proposal | RejectionReason]]:
        """Yield each claim's place among the turns, with a Proposal or the reason why it is none."""
        numbered = {str(number): piece for number, piece in enumerate(self.batch, 1)}
        linkable = dict(self.shown)
        around = " ".join(said["text"] for entry in self.entries for said in (*entry["earlier"], entry))
        for count, claim in enumerate(claims):
            fields = {k: v for k, v in claim.items() if v is not None} if isinstance(claim, dict) else {}
            if (piece := numbered.get(str(fields.get("turn", len(self.batch) == 1 and 1)))) is None:
                yield self.batch[0].place, RejectionReason.MALFORMED_CLAIM
                continue
            turn, name = turns[piece.place], f"{piece.place}.{piece.start}.{count}"
            found = _proposal(fields | {"id": name}, piece, linkable, f"I me we us {turn.speaker} {around}")
            if isinstance(found, Proposal):
                linkable.setdefault(str(fields.get("id")), _as_fact(found, turn))
            yield piece.place, found


def _proposal(
    fields: dict[str, Any], piece: Piece, linkable: Mapping[str, Nearby], around: str
) -> Proposal | RejectionReason:
    """Keep the links and details that hold up. The object has to come from the words `around`, or a linked fact."""
    links = {
        fact: link["relation"]
        for link in _listed(fields.get("links"))
        if (fact := linkable.get(str(link.get("to")))) and _gives(fact, link.get("was"))
        if link.get("relation") in RELATIONS
    }
    details = {
        str(detail.get("role", "")): text
        for detail in _listed(fields.get("details"))
        if is_from(text := str(detail.get("text") or ""), piece.text)
    }
    try:
        by_id = {fact.id: relation for fact, relation in links.items()}
        proposal = Proposal.model_validate(fields | {"details": details, "links": by_id})
    except ValidationError:
        return RejectionReason.MALFORMED_CLAIM
    is_said = is_from(proposal.object, around) or any(_gives(fact, proposal.object) for fact in links)
    return proposal if is_said else RejectionReason.QUOTE_NOT_FOUND


def _listed(items: object) -> list[Mapping[str, Any]]:
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def _as_fact(proposal: Proposal, turn: Turn) -> Nearby:
    subject = turn.speaker if proposal.subject == "I" else proposal.subject
    claim = (subject, "not " * proposal.negated + proposal.predicate, proposal.object)
    return Nearby(proposal.id, turn.at, turn.speaker, proposal.quote, (claim,))
