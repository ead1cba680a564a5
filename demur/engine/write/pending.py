"""Extracting from turns that were stored without it: in the background, or after a failure."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from demur.core.errors import NotFoundError
from demur.core.records import Extraction, Revision
from demur.core.results import Receipt
from demur.engine.link.arrears import catch_up, retry_unjudged
from demur.engine.link.turns import link_turns
from demur.engine.runtime.presenter import Presenter, at_present
from demur.engine.runtime.retry import retried
from demur.engine.runtime.session import Session
from demur.engine.runtime.transaction import Write, writing
from demur.engine.write.drafts import Draft, embed_drafts
from demur.engine.write.extracting import extract
from demur.engine.write.pipeline import append_statements, extraction_receipt, note_refusals
from demur.engine.write.screening import screen


def extract_pending(session: Session, scope: str, sources: Sequence[str] | None = None) -> Receipt:
    def attempt() -> Receipt:
        with session.locked():
            pending = session.vault.ledger(scope).pending.values()
            waiting = [revision for revision in pending if sources is None or revision.source in sources]
        drafts = [replace(Draft.like(r, r.text, extract=True), tombstones=r.tombstones) for r in waiting]
        extract(session, scope, drafts)
        with session.vault.turn(scope):
            with session.locked():
                ledger = session.vault.ledger(scope)
                # It may have been edited, removed or forgotten while the extractor ran.
                read = [
                    (revision, draft)
                    for revision, draft in zip(waiting, drafts, strict=True)
                    if not draft.extract and ledger.pending.get((revision.source, revision.number)) == revision
                ]
                screen(session, ledger, [draft for _, draft in read])
            for revision, draft in read:
                embed_drafts(session.embedder, [draft], passages=draft.text != revision.text)
            linked = link_turns(session, scope, [d for _, d in read], [d.reading.statements for _, d in read])
            with writing(session, scope, "extract") as write:
                linked.record(write, _record(write, read))
        done = Receipt(sources=write.targets, failed=linked.failed, usage=linked.usage)
        overtaken = catch_up(session)
        return Receipt.combined([done, write.receipt, extraction_receipt(drafts), overtaken])

    session.check_writable()
    return retried(attempt)


def _record(write: Write, read: Sequence[tuple[Revision, Draft]]) -> list[Revision]:
    # A turn that proves to state a forgotten fact is already stored, so it has to be rewritten.
    blanked = [(replace(r, text=d.text, tombstones=d.tombstones), d.vectors) for r, d in read if d.text != r.text]
    if blanked:
        write.rewrite([r for r, _ in blanked], [], {r.seq: vectors for r, vectors in blanked if vectors is not None})
    revisions = [write.ledger.sources[stored.source][stored.number - 1] for stored, _ in read]
    for revision, (_, draft) in zip(revisions, read, strict=True):
        write.add(Extraction, source=revision.source, revision=revision.number)
        append_statements(write, revision, draft)
        write.targets.append(revision.source)
    note_refusals(write, [draft for _, draft in read])
    return revisions


def retry_failed(session: Session) -> Receipt:
    scopes = session.writable_scopes()
    extracted = [extract_pending(session, scope) for scope in scopes]
    return Receipt.combined([*extracted, *(retried(partial(retry_unjudged, session, scope)) for scope in scopes)])


def flush(session: Session) -> Receipt:
    """Show what the background did as it stands now, since some of it may have been forgotten meanwhile."""
    done = session.handle.background.collect(session.principal)
    claims, conflicts = [], []
    with session.reading() as reader:
        now, user = at_present(reader.now), session.principal.user
        for claim in done.claims:
            with suppress(NotFoundError):
                outlook, belief = reader.claim(claim.id)
                claims.append(Presenter(outlook, now, user).claim(belief))
        for conflict in done.conflicts:
            with suppress(NotFoundError):
                outlook, dispute = reader.conflict(conflict.id)
                conflicts.append(Presenter(outlook, now, user).conflict(dispute))
    return Receipt.combined([done.model_copy(update={"claims": claims, "conflicts": conflicts})])
