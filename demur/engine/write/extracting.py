"""Giving drafts to the extractor, each with the turns before it. The store is not held while it runs."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from demur.core.errors import ModelError
from demur.core.ledger import Ledger
from demur.core.records import Revision
from demur.core.scopes import belongs_to, party_of
from demur.core.statements import INSTRUCTS, Origin, Statement, Voice
from demur.engine.link.facts import is_linkable
from demur.engine.link.showing import Showing, links_as_it_reads
from demur.engine.runtime.retry import once_per_call
from demur.engine.runtime.session import Session
from demur.engine.write.drafts import Draft
from demur.engine.write.notes import as_noted, as_told
from demur.extraction.base import Turn
from demur.extraction.checking import Checked, Checking
from demur.extraction.documents import read_section

CONTEXT_TURNS = 12
# An extractor that links gets this much at a time, so that it can be shown the facts of what went before.
BATCH_TURNS = 20
BATCH_CHARS = 8000


def extract(session: Session, scope: str, drafts: Sequence[Draft], *, links: bool = True) -> None:
    """Fill in the drafts' readings. With `links`, an extractor that can link as it reads is asked to."""
    runs = [run for run in _runs(drafts) if any(draft.extract for draft in run)]
    extractor = Checking(session.settings.extractor)
    showing = Showing(session, scope) if runs and links and links_as_it_reads(session) else None
    for run in runs:
        if run[0].voice is Voice.DOCUMENT:
            _read_section(session, scope, extractor, run[0])  # a section follows nothing, so it is a run by itself
            continue
        turns = _turns(session, scope, run)
        context, own = turns[: -len(run)], turns[-len(run) :]
        for part in _batches(run) if showing else [slice(None)]:
            _read(session, extractor, showing, run[part], [*context, *own[part]])
            read = (replace(t, known=tuple(d.reading.statements)) for t, d in zip(own[part], run[part], strict=True))
            context = [*context, *read][-CONTEXT_TURNS:]


def _read(
    session: Session, extractor: Checking, showing: Showing | None, drafts: Sequence[Draft], turns: list[Turn]
) -> None:
    """`turns` ends with one for each draft."""
    shown = set()
    with suppress(ModelError):  # without the reader there are no facts, which linking then reports
        for place, draft in enumerate(drafts, -len(drafts)):
            if showing and draft.extract and is_linkable(draft) and draft.voice is not Voice.NOTE:
                turns[place] = showing.show(draft, turns[place])
                shown.add(place)
    read = partial(extractor.extract, turns, session.settings.ontology)
    readings = once_per_call(tuple((draft.speaker, draft.text) for draft in drafts), read)
    for place, draft in enumerate(drafts, -len(drafts)):
        if draft.extract:
            reading = _without_others_orders(readings[place], draft)
            draft.reading = as_noted(reading, draft.text) if draft.voice is Voice.NOTE else reading
            draft.extract = reading.error is not None
            if showing and place in shown and not draft.extract:
                draft.quoted = showing.hear(draft, reading)


def _without_others_orders(reading: Checked, draft: Draft) -> Checked:
    """Only a person's own trusted words make a standing instruction, or withdraw one."""
    if draft.voice is Voice.USER and draft.origin.is_personal:
        return reading
    return replace(
        reading,
        statements=[said for said in reading.statements if said.predicate != INSTRUCTS],
        accepted=[claim for claim in reading.accepted if claim.statement.predicate != INSTRUCTS],
    )


def _read_section(session: Session, scope: str, extractor: Checking, draft: Draft) -> None:
    user = session.principal.user
    author = user if draft.origin is Origin.USER and belongs_to(scope, user or "") else None
    read = partial(read_section, extractor, draft.text, draft.at, author, session.settings.ontology)
    draft.reading = once_per_call((draft.speaker, draft.text), read)
    draft.extract = draft.reading.error is not None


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


def _batches(run: Sequence[Draft]) -> Iterator[slice]:
    start = count = size = 0
    for place, draft in enumerate(run):
        if draft.extract:
            if count == BATCH_TURNS or (count and size + len(draft.text) > BATCH_CHARS):
                yield slice(start, place)
                start, count, size = place, 0, 0
            count, size = count + 1, size + len(draft.text)
    yield slice(start, None)


def _turns(session: Session, scope: str, run: Sequence[Draft]) -> list[Turn]:
    """Return the stored turns that lead up to a run, and then its own."""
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
    return [replace(turn, party=party_of(scope)) for turn in turns]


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
        turns.append(_turn(revision, ledger.read_in(revision)))
        source = revision.follows
    return turns[::-1]
