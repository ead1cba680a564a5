"""consolidate(): the offline pass, which links what has no links yet and merges claims that say the same."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from demur.adjudication.outlook import Beliefs
from demur.core.beliefs import Belief, Status
from demur.core.keys.values import analyse
from demur.core.ledger import Ledger
from demur.core.limits import positive
from demur.core.records import Assertion, Consolidation, Equivalence, Extraction, Revision
from demur.core.results import Consolidated, Receipt
from demur.engine.link.arrears import catch_up
from demur.engine.link.facts import is_linkable
from demur.engine.link.turns import link_turns
from demur.engine.runtime.judge import for_the_model
from demur.engine.runtime.retry import retried
from demur.engine.runtime.session import Session
from demur.engine.runtime.transaction import writing
from demur.engine.write.pending import retry_failed
from demur.models.linking.inputs import JUDGE_BASE
from demur.recall.index import ScopeIndex

BATCH_TURNS = 32
MIN_LIKENESS = 0.7
MIN_ENTAILMENT = 0.95


def consolidate(session: Session, limit: int | None) -> Consolidated:
    room = None if limit is None else positive(limit, "limit")
    again = retry_failed(session)
    examined = remaining = merged = 0
    linked: list[Receipt] = []
    for scope in session.writable_scopes():
        with session.locked():
            waiting = _unexamined(session.vault.ledger(scope), links=session.settings.models.linker is not None)
        chosen = waiting if room is None else waiting[: room - examined]
        # Each batch commits with its own mark, so an interrupted pass loses one batch at most.
        for start in range(0, len(chosen), BATCH_TURNS):
            joined, receipt = retried(partial(_examine, session, scope, chosen[start : start + BATCH_TURNS]))
            merged += joined
            linked.append(receipt)
        examined += len(chosen)
        remaining += len(waiting) - len(chosen)
    done = Receipt.combined([*linked, catch_up(session, wholly=True)])
    again = Receipt.combined([again, Receipt(failed=done.failed)])
    return Consolidated(examined=examined, remaining=remaining, merged=merged, conflicts=done.conflicts, retried=again)


def _lacks_links(ledger: Ledger, revision: Revision) -> bool:
    key = (revision.source, revision.number)
    return key not in ledger.linked and is_linkable(revision) and ledger.stands(*key) and ledger.is_extracted(revision)


def _unexamined(ledger: Ledger, *, links: bool) -> list[tuple[int, Revision]]:
    """Return each revision that was read since the last pass, or lacks links, with the seq at which it was read."""
    found = []
    for record in ledger.records:
        if isinstance(record, Extraction):
            found.append((record.seq, ledger.sources[record.source][record.revision - 1]))
        elif isinstance(record, Revision) and not record.pending and not record.removed:
            found.append((record.seq, record))
    return [(seq, r) for seq, r in found if seq > ledger.consolidated or (links and _lacks_links(ledger, r))]


def _examine(session: Session, scope: str, batch: Sequence[tuple[int, Revision]]) -> tuple[int, Receipt]:
    with session.vault.turn(scope):
        with session.locked():
            # A scope's claims are compared with each other alone: what is merged there must not reveal any other.
            outlook, index = session.vault.beliefs([scope], session.judge()), session.index(scope)
            floor, ledger = session.embedder.baseline, outlook.ledger(scope)
            revisions = [r for _, was in batch for r in ledger.remembered(was.source) if r.seq == was.seq]
            unlinked = [revision for revision in revisions if _lacks_links(ledger, revision)]
            statements = [ledger.read_in(revision) for revision in unlinked]
            said = (a for revision in revisions for a in ledger.said_in(revision) if a.seq > ledger.consolidated)
            twins = [pair for assertion in said if (pair := _likely_twin(assertion, index, outlook, floor))]
        texts = [
            (for_the_model(old.lead, old.lead.wording), for_the_model(new.lead, old.lead.wording)) for old, new in twins
        ]
        entailment = session.settings.models.entailment
        both_ways = zip(twins, entailment(texts), entailment([pair[::-1] for pair in texts]), strict=True)
        same = [pair for pair, there, back in both_ways if min(there, back) >= MIN_ENTAILMENT]
        linked = link_turns(session, scope, unlinked, statements)
        with writing(session, scope, "consolidate") as write:
            for old, new in same:
                write.add(Equivalence, sides=(old.side, new.side), by=JUDGE_BASE.repository)
            linked.record(write, unlinked)
            write.add(Consolidation, upto=max(batch[-1][0], write.ledger.consolidated))
    return len(same), Receipt.combined([write.receipt, Receipt(failed=linked.failed)])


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
