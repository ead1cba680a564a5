"""Linking that could not be done when a turn arrived: failed pairs, and shared facts that overtake private ones."""

from bisect import bisect_right
from functools import partial
from itertools import chain

from demur.core.records import Overtaking
from demur.core.results import Receipt
from demur.engine.link import neighbours
from demur.engine.link.facts import Said
from demur.engine.link.judging import failures, judge, record_links, spent
from demur.engine.link.neighbours import Candidate, Pool
from demur.engine.link.turns import wider_scopes
from demur.engine.runtime.retry import retried
from demur.engine.runtime.session import Session
from demur.engine.runtime.transaction import writing

FACTS_PER_WRITE = 64


def retry_unjudged(session: Session, scope: str) -> Receipt:
    linker = session.settings.models.linker
    with session.locked():
        links = list(session.vault.ledger(scope).unjudged.values())
        pools = [Pool.of(session, key) for key in (scope, *wider_scopes(session, scope))] if links else []
        sides = [[said for side in link.sides for pool in pools if (said := pool.find(side[0]))] for link in links]
        candidates = [
            neighbours.pair_of(found[0], found[1], found[0].turn.source) for found in sides if len(found) == 2
        ]
    if linker is None or not candidates:
        return Receipt()
    judged = judge(linker, candidates)
    with writing(session, scope, "link") as write:
        record_links(write, judged)
    return Receipt.combined([write.receipt, Receipt(failed=failures(judged), usage=spent(judged))])


def catch_up(session: Session, *, wholly: bool = False) -> Receipt:
    """Hold what has been shared since the principal last wrote against what they had said in private before it.

    The caller must not hold a scope's turn.
    """
    principal = session.principal
    with session.locked():
        pairs = [
            (s, wider) for s in filter(principal.may_write, principal.ladder) for wider in wider_scopes(session, s)
        ]
    receipts = []
    for scope, wider in pairs if session.settings.models.linker else ():
        while (receipt := retried(partial(_overtake, session, scope, wider))) is not None:
            receipts.append(receipt)
            if not wholly:
                break
    return Receipt.combined(receipts)


def _overtake(session: Session, scope: str, wider: str) -> Receipt | None:
    """Return None if there was nothing to do."""
    linker = session.settings.models.linker
    with session.locked():
        if linker is None or not (session.vault.ledger(scope).facts and session.vault.ledger(wider).facts):
            return None
        own, shared = Pool.of(session, scope), Pool.of(session, wider)
        first = bisect_right(shared.facts, own.ledger.overtaken.get(wider, 0), key=lambda fact: fact.seq)
    # A private fact that came later has met the shared ones already.
    waiting = (row for row in range(first, len(shared.vectors)) if own.facts)
    rows = [row for row in waiting if shared.facts[row].recorded_at >= own.facts[0].recorded_at][:FACTS_PER_WRITE]
    if not rows:
        return None
    arrived = list(filter(shared.stands, map(shared.said, rows)))
    judged = judge(linker, list(chain.from_iterable(map(_overtaken, arrived, own.shortlists(arrived)))))
    with writing(session, scope, "link") as write:
        record_links(write, judged)
        write.add(Overtaking, wider=wider, upto=shared.facts[rows[-1]].seq)
    return Receipt.combined([write.receipt, Receipt(failed=failures(judged), usage=spent(judged))])


def _overtaken(new: Said, near: list[Said]) -> list[Candidate]:
    older = (old for old in near if old.fact and new.fact and old.fact.recorded_at <= new.fact.recorded_at)
    return [candidate for _, candidate in neighbours.nearest(new, older, None)]
