"""Extracting from turns that were stored without it: in the background, or after a failure."""

from collections.abc import Sequence

from demur.core.records import Extraction
from demur.core.results import Receipt
from demur.engine.denials import open_denials
from demur.engine.session import Session
from demur.engine.storing import Draft, append_statements, embed_drafts, extract, extraction_receipt
from demur.engine.write import writing


def extract_pending(session: Session, scope: str, sources: Sequence[str] | None = None) -> Receipt:
    with session.locked():
        waiting = [r for r in session.vault.ledger(scope).pending.values() if sources is None or r.source in sources]
    drafts = [Draft.like(revision, revision.text, extract=True) for revision in waiting]
    extract(session, scope, drafts)
    embed_drafts(session, drafts, passages=False)
    with session.vault.turn(scope), writing(session, scope, "extract") as write:
        for revision, draft in zip(waiting, drafts, strict=True):
            # It may have been edited, removed or forgotten while the extractor ran.
            if not draft.extract and write.ledger.pending.get((revision.source, revision.number)) == revision:
                write.add(Extraction, source=revision.source, revision=revision.number)
                append_statements(write, revision, draft)
                open_denials(write, [revision])
                write.targets.append(revision.source)
    return Receipt.combined([Receipt(sources=write.targets), write.receipt, extraction_receipt(drafts)])


def retry_failed(session: Session) -> Receipt:
    return Receipt.combined([extract_pending(session, scope) for scope in session.writable_scopes()])
