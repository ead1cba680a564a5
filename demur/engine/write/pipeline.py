"""From planned revisions to the store: extract, embed, and append."""

from collections.abc import Collection, Iterator, Sequence

from demur.core.keys.ids import keyed_hash, make_id
from demur.core.ledger import Ledger
from demur.core.records import Revision
from demur.core.results import Failure, Receipt, Rejection, RejectionReason, Usage
from demur.engine.link.turns import link_turns
from demur.engine.runtime.session import Session
from demur.engine.runtime.transaction import Write, writing
from demur.engine.write.confidences import leave_out
from demur.engine.write.drafts import Draft, embed_drafts
from demur.engine.write.extracting import extract
from demur.engine.write.screening import is_forgotten_source, is_refused_fact, quarantine_instructions, screen

_RECORDED = "source text fingerprint at speaker voice origin session follows succeeds tombstones metadata".split()


def fingerprint(session: Session, text: str) -> str:
    return keyed_hash(session.vault.store.header.secret, text)


def fresh_ids(ledger: Ledger, taken: Collection[str | None] = ()) -> Iterator[str]:
    """Yield ids for sources that came without one."""
    position = ledger.head
    while True:
        position += 1
        if (name := make_id("t", ledger.scope, position)) not in ledger.sources and name not in taken:
            yield name


def append(write: Write, draft: Draft) -> Revision:
    revision = write.add(
        Revision,
        draft.vectors,
        number=len(write.ledger.sources.get(draft.source, ())) + 1,
        author=write.session.principal.author,
        pending=draft.extract,
        **{name: getattr(draft, name) for name in _RECORDED},
    )
    append_statements(write, revision, draft)
    return revision


def append_statements(write: Write, revision: Revision, draft: Draft) -> None:
    for position, pair in enumerate(zip(draft.reading.statements, draft.statement_vectors, strict=True)):
        write.add_assertion(revision, position, *pair)


def extraction_receipt(drafts: Sequence[Draft]) -> Receipt:
    return Receipt(
        rejected=[Rejection(source_id=d.source, reason=r) for d in drafts for r in (*d.reading.rejected, *d.notices)],
        failed=[Failure(source_id=d.source, error=d.reading.error) for d in drafts if d.reading.error is not None],
        usage=sum((draft.reading.usage for draft in drafts if draft.reading.usage), Usage()),
    )


def note_refusals(write: Write, drafts: Sequence[Draft]) -> None:
    for reason in RejectionReason:
        if sources := [draft.source for draft in drafts if reason in draft.notices]:
            write.note(reason.value, sources)


def prepare(session: Session, scope: str, drafts: Sequence[Draft], *, wait: bool = True) -> list[Draft]:
    """Screen drafts and extract from them. Return those that may be stored. The caller holds the scope's turn."""
    with session.locked():
        ledger = session.vault.ledger(scope)
        for draft in drafts:
            draft.fingerprint = fingerprint(session, draft.text)
            if is_forgotten_source(session, ledger, draft):
                draft.notices.append(RejectionReason.FORGOTTEN)
        admitted = [draft for draft in drafts if not draft.notices]
        leave_out(session, ledger, admitted)
    quarantine_instructions(admitted)
    if wait:
        extract(session, scope, admitted)
    with session.locked():
        screen(session, session.vault.ledger(scope), admitted)
    # A structured fact that has been refused leaves no turn to keep a conversation's place.
    return [draft for draft in admitted if not is_refused_fact(draft)]


def store(session: Session, scope: str, drafts: Sequence[Draft], action: str, *, wait: bool = True) -> Receipt:
    """Store drafts in one transaction. The caller holds the scope's turn."""
    session.check_writable()
    if not drafts:
        return Receipt()
    admitted = prepare(session, scope, drafts, wait=wait)
    embed_drafts(session.embedder, admitted)
    ready = [None if draft.extract else draft for draft in admitted]
    linked = link_turns(session, scope, ready, [draft.reading.statements for draft in admitted])
    with writing(session, scope, action) as write:
        linked.record(write, [append(write, draft) for draft in admitted])
        note_refusals(write, drafts)
    return Receipt.combined(
        [write.receipt, extraction_receipt(drafts), Receipt(failed=linked.failed, usage=linked.usage)]
    )
