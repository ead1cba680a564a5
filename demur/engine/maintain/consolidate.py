"""consolidate(): the offline pass, in which a model may merge and suspect, but never withhold."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from demur.adjudication.outlook import Beliefs
from demur.core.beliefs import Belief, Status
from demur.core.keys.values import analyse
from demur.core.ledger import Ledger
from demur.core.limits import positive
from demur.core.records import Assertion, Consolidation, Equivalence, Extraction, Revision
from demur.core.results import Conflict, Consolidated
from demur.engine.link import neighbours
from demur.engine.runtime.judge import for_the_model
from demur.engine.runtime.retry import retried
from demur.engine.runtime.session import Session
from demur.engine.runtime.transaction import writing
from demur.engine.write.pending import retry_failed
from demur.models.cross_encoders import ENTAILMENT_MODEL, infer
from demur.models.embedding import baseline
from demur.recall.index import ScopeIndex

BATCH_TURNS = 32
MIN_LIKENESS = 0.7
MIN_ENTAILMENT = 0.95


def consolidate(session: Session, limit: object) -> Consolidated:
    room = None if limit is None else positive(limit, "limit")
    again = retry_failed(session)
    examined = remaining = merged = 0
    conflicts: list[Conflict] = []
    for scope in session.writable_scopes():
        with session.locked():
            waiting = list(_unexamined(session.vault.ledger(scope)))
        chosen = waiting if room is None else waiting[: room - examined]
        # Each batch commits with its own mark, so an interrupted pass loses one batch at most.
        for start in range(0, len(chosen), BATCH_TURNS):
            joined, filed = retried(partial(_examine, session, scope, chosen[start : start + BATCH_TURNS]))
            merged += joined
            conflicts += filed
        examined += len(chosen)
        remaining += len(waiting) - len(chosen)
    return Consolidated(examined=examined, remaining=remaining, merged=merged, conflicts=conflicts, retried=again)


def _unexamined(ledger: Ledger) -> Iterator[tuple[int, Revision]]:
    """Yield each revision read since the last pass, with the seq at which it was."""
    for record in ledger.since(ledger.consolidated):
        if isinstance(record, Extraction):
            yield record.seq, ledger.sources[record.source][record.revision - 1]
        elif isinstance(record, Revision) and not record.pending and not record.removed:
            yield record.seq, record


def _examine(session: Session, scope: str, batch: Sequence[tuple[int, Revision]]) -> tuple[int, list[Conflict]]:
    with session.locked():
        # A scope is compared with itself alone: what is filed there must not reveal any other.
        outlook, index = session.vault.beliefs([scope], session.judge()), session.vault.index(scope)
        floor, ledger = baseline(session.vault.embedder), outlook.ledger(scope)
        revisions = [r for _, was in batch for r in ledger.remembered(was.source) if r.seq == was.seq]
        turns = [pair for revision in revisions for pair in neighbours.related_turns(revision, index, outlook, floor)]
        said = (assertion for revision in revisions for assertion in ledger.said_in(revision))
        twins = [pair for assertion in said if (pair := _likely_twin(assertion, index, outlook, floor))]
    texts = [
        (for_the_model(old.lead, old.lead.wording), for_the_model(new.lead, old.lead.wording)) for old, new in twins
    ]
    both_ways = zip(twins, infer(texts), infer([pair[::-1] for pair in texts]), strict=True)
    same = [pair for pair, there, back in both_ways if min(there.entailment, back.entailment) >= MIN_ENTAILMENT]
    suspects = neighbours.contradictions(turns)
    with writing(session, scope, "consolidate") as write:
        same = [pair for pair in same if all(belief.id in write.ledger.assertions for belief in pair)]
        for old, new in same:
            write.add(Equivalence, sides=(old.side, new.side), by=ENTAILMENT_MODEL)
        filed = {s.conflict: s for options in suspects if (s := neighbours.file_suspicion(write, options))}
        write.add(Consolidation, upto=batch[-1][0])
        view = write.view()
        sides = filter(None, (view.find(suspicion.sides[1][0]) for suspicion in filed.values()))
        disputes = {d.id: d for side in sides for d in view.disputes_of(side) if d.id in filed}
        return len(same), [write.presenter().conflict(dispute) for dispute in disputes.values()]


def _likely_twin(
    assertion: Assertion, index: ScopeIndex, outlook: Beliefs, floor: float
) -> tuple[Belief, Belief] | None:
    """Pair a new claim with the earlier one of its subject and predicate that is closest in meaning."""
    new = outlook.belief_of(assertion)
    if new is None or new.id != assertion.id or new.fate is not Status.ACTIVE or outlook.disputes_of(new):
        return None
    earlier = [
        old
        for old in outlook.about(new.subject, assertion.predicate)
        if old.lead.seq < assertion.seq and old.fate is Status.ACTIVE and old.window.overlaps(new.window)
        if _frame(old.lead) == _frame(assertion)
    ]
    if not earlier:
        return None
    vectors = np.array([index.claim_vectors[belief.lead.seq] for belief in (new, *earlier)], np.float32)
    likeness = (vectors[1:] @ vectors[0] - floor) / (1 - floor)
    return (earlier[int(likeness.argmax())], new) if likeness.max() >= MIN_LIKENESS else None


def _frame(assertion: Assertion) -> tuple[object, ...]:
    """Return what two claims must share before a model may call them one."""
    a = assertion
    return (
        a.negated,
        a.aspect,
        a.valid_from,
        a.valid_until,
        a.object.qualifier,
        analyse(a.object.name).numbers,
    )
