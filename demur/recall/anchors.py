"""Times that a question gives by an event: "before I moved", "after Tom joined Norvik"."""

import math
from collections.abc import Iterator, Sequence
from datetime import datetime

from demur.core.beliefs import Belief, Outlook
from demur.core.keys.text import terms
from demur.core.validity import Window
from demur.recall.gate import Mode, Vantage, weigh
from demur.recall.query import Query
from demur.recall.traversal import asking_terms


def anchored_time(query: Query, outlooks: Sequence[Outlook], now: datetime) -> Window | None:
    """Return the moment just before, or at, the start of the latest claim that the clause describes."""
    if query.anchor is None or not (wanted := set(terms(query.anchor[1]))):
        return None
    history = Vantage(Mode.HISTORICAL, Window.instant(now), now)
    starts = [
        belief.window.start
        for outlook in outlooks
        for belief in _begun(query, outlook)
        if wanted <= _wording(belief, outlook) and not weigh(belief, outlook, history).refusals
    ]
    if not starts:
        return None
    start = max(starts)
    if query.anchor[0] in ("before", "until"):
        return Window(math.nextafter(start, -math.inf), start)
    return Window(start, math.nextafter(start, math.inf) if query.anchor[0] == "after" else now.timestamp() + 1)


def _begun(query: Query, outlook: Outlook) -> Iterator[Belief]:
    for entity in query.entities:
        for predicate in outlook.predicates(entity):
            if asking_terms(query, predicate) is not None:
                yield from (belief for belief in outlook.about(entity, predicate) if belief.start is not None)


def _wording(belief: Belief, outlook: Outlook) -> set[str]:
    said = belief.lead
    quote = outlook.ledger(said.scope).revision_of(said).text[said.span[0] : said.span[1]]
    return set(terms(f"{quote} {said.text}"))
