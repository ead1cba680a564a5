"""From planned revisions to the store: extract, embed, and append."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial

from demur.core.keys.ids import keyed_hash, make_id
from demur.core.ledger import Ledger
from demur.core.records import Revision
from demur.core.results import Failure, Receipt, Rejection, RejectionReason, Usage
from demur.core.scopes import belongs_to, party_of
from demur.core.statements import Origin, Statement, Voice
from demur.engine.link.turns import link_turns
from demur.engine.runtime.retry import once_per_call
from demur.engine.runtime.session import Session
from demur.engine.runtime.transaction import Write, writing
from demur.engine.write.drafts import Draft, embed_drafts
from demur.engine.write.notes import as_noted, as_told
from demur.engine.write.screening import is_forgotten_source, quarantine_instructions, screen
from demur.extraction.base import Turn
from demur.extraction.documents import read_section

CONTEXT_TURNS = 12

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


def _turn(said: Draft | Revision, known: Sequence[Statement] | None, addressee: str | None = None) -> Turn:
    trusted = said.origin is not Origin.UNTRUSTED
    statements = None if known is None else tuple(known)
    return Turn(
        text=said.text,
        speaker=said.speaker,
        at=said.at,
        voice=said.voice,
        addressee=addressee,
        trusted=trusted,
        known=statements,
    )


def _context(ledger: Ledger, source: str | None) -> list[Turn]:
    turns: list[Turn] = []
    while source is not None and source in ledger.sources and len(turns) < CONTEXT_TURNS:
        revision = ledger.sources[source][-1]
        turns.append(_turn(revision, ledger.said_in(revision)))
        source = revision.follows
    return turns[::-1]


def _runs(drafts: Sequence[Draft]) -> Iterator[list[Draft]]:
    """Split drafts into stretches in which each follows the one before."""
    run: list[Draft] = []
    for draft in drafts:
        if run and draft.follows != run[-1].source:
            yield run
            run = []
        run.append(draft)
    if run:
        yield run


def extract(session: Session, scope: str, drafts: Sequence[Draft]) -> None:
    """Fill in the drafts' readings. The store is not held while the extractor runs."""
    for run in _runs(drafts):
        if not any(draft.extract for draft in run):
            continue
        if run[0].voice is Voice.DOCUMENT:
            _read_section(session, scope, run[0])  # a section follows nothing, so it is a run by itself
            continue
        with session.locked():
            turns = _context(ledger := session.vault.ledger(scope), run[0].follows)
            authors = {d.source: ledger.sources[d.source][0].author for d in run if d.source in ledger.sources}
        for draft in run:
            people = {turn.speaker for turn in turns[-CONTEXT_TURNS:] if turn.voice is Voice.USER} - {draft.speaker}
            addressee = None
            if draft.voice is Voice.ASSISTANT:
                addressee = people.pop() if len(people) == 1 else None if people else session.principal.user
            elif len(people) == 1 and draft.session and turns[-1].voice is Voice.USER:
                addressee = people.pop()
            turns.append(_turn(draft, None if draft.extract else draft.reading.statements, addressee))
            if draft.voice is Voice.NOTE:
                turns[-1] = as_told(turns[-1], authors.get(draft.source, session.principal.author))
        turns = [replace(turn, party=party_of(scope)) for turn in turns]
        read = partial(session.settings.extractor.extract, turns, session.settings.ontology)
        readings = once_per_call(tuple((draft.speaker, draft.text) for draft in run), read)
        for draft, reading in zip(run, readings[-len(run) :], strict=True):
            if draft.extract:
                reading = as_noted(reading, draft.text) if draft.voice is Voice.NOTE else reading
                draft.reading, draft.extract = reading, reading.error is not None


def _read_section(session: Session, scope: str, draft: Draft) -> None:
    settings, user = session.settings, session.principal.user
    author = user if draft.origin is Origin.USER and belongs_to(scope, user or "") else None
    read = partial(read_section, settings.extractor, draft.text, draft.at, author, settings.ontology)
    draft.reading = once_per_call((draft.speaker, draft.text), read)
    draft.extract = draft.reading.error is not None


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
    quarantine_instructions(admitted)
    if wait:
        extract(session, scope, admitted)
    with session.locked():
        screen(session, session.vault.ledger(scope), admitted)
    # A structured fact that has been refused leaves no turn to keep a conversation's place.
    return [draft for draft in admitted if draft.voice is not Voice.FACT or not draft.tombstones]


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
    return Receipt.combined([write.receipt, extraction_receipt(drafts), Receipt(failed=linked.failed)])
