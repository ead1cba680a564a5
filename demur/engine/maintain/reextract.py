"""reextract(): stored turns are read again, and the record notes how the new reading differs from the old."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from importlib.metadata import version

from demur.core.errors import InvalidInputError, PermissionDeniedError
from demur.core.keys.ids import make_id
from demur.core.keys.text import blanked
from demur.core.ledger import Ledger
from demur.core.records import Assertion, Fact, Rereading, Resolution, Revision
from demur.core.results import Receipt, Reextracted
from demur.core.statements import STATEMENT_FIELDS, Voice
from demur.engine.maintain.differences import Difference, compare, sides_after
from demur.engine.runtime.retry import retried
from demur.engine.runtime.session import Session
from demur.engine.runtime.transaction import Write, writing
from demur.engine.write.drafts import Draft, embed_drafts
from demur.engine.write.extracting import extract
from demur.engine.write.pipeline import extraction_receipt
from demur.engine.write.screening import screen
from demur.english.privacy.off_record import withheld

Progress = Callable[[int, int], None]

BATCH_TURNS = 32


def reextract(session: Session, *, dry_run: bool, progress: Progress | None) -> Reextracted:
    if progress is not None and not callable(progress):
        raise InvalidInputError("progress must be a function that takes the turns done and their total.")
    if not dry_run:
        session.check_writable()
    by, report = _reader_name(session), progress or (lambda *_: None)
    with session.locked():
        if not any(map(session.principal.may_decide, session.principal.ladder)):
            raise PermissionDeniedError(f"The role {str(session.principal.role)!r} may not reextract in any scope.")
        scopes = list(filter(session.principal.may_decide, session.scopes()))
    waiting = {scope: _waiting(session, scope, by) for scope in scopes}
    done, total = 0, sum(map(len, waiting.values()))
    added: list[str] = []
    dropped: list[str] = []
    receipts = []
    report(done, total)
    for scope, turns in waiting.items():
        # Each batch commits with its own mark, so an interrupted run loses one batch at most.
        for start in range(0, len(turns), BATCH_TURNS):
            batch = turns[start : start + BATCH_TURNS]
            differences, receipt = retried(partial(_reread, session, scope, batch, by, dry_run=dry_run))
            for each in differences:
                new, old = (Counter(s.text for s in found) for found in (each.draft.reading.statements, each.dropped))
                added += (new - old).elements()
                dropped += (old - new).elements()
            receipts.append(receipt)
            report(done := done + len(batch), total)
    for scope in () if dry_run else scopes:
        retried(partial(_finish, session, scope))
    whole = Receipt.combined(receipts)
    return Reextracted(examined=done, added=added, dropped=dropped, failed=whole.failed, usage=whole.usage)


def _reader_name(session: Session) -> str:
    """An interrupted run is taken up only by the same kind of extractor."""
    return f"{type(session.settings.extractor).__name__} of demur {version('demur')}"


def _waiting(session: Session, scope: str, by: str) -> list[tuple[str, int, int]]:
    """Return the source, number and seq of each turn that is still to be read."""
    with session.locked():
        ledger = session.vault.ledger(scope)
        last = ledger.rereadings.last
        answers = {record.reason for record in ledger.records if isinstance(record, Resolution)}
        return [
            (turn.source, turn.number, turn.seq)
            for turn in ledger.since(last.upto if last and last.by == by else 0)
            # What an answer to a conflict's question says was settled by that question, and by no extractor.
            if isinstance(turn, Revision) and _was_read(ledger, turn) and f"answered in {turn.source}" not in answers
        ]


def _was_read(ledger: Ledger, turn: Revision) -> bool:
    is_spoken = turn.voice not in (Voice.FACT, Voice.ASSISTANT) and bool(turn.text.strip())
    return is_spoken and ledger.stands(turn.source, turn.number) and ledger.is_extracted(turn)


def _reread(
    session: Session, scope: str, batch: Sequence[tuple[str, int, int]], by: str, *, dry_run: bool
) -> tuple[list[Difference], Receipt]:
    with session.vault.turn(scope):
        with session.locked():
            ledger = session.vault.ledger(scope)
            # Any of them may have been edited or forgotten since the run began.
            stored = (turn for source, _, seq in batch for turn in ledger.sources.get(source, ()) if turn.seq == seq)
            turns = [turn for turn in stored if _was_read(ledger, turn)]
            drafts = [_draft(turn) for turn in turns]
            talk = [
                draft for turn, draft in zip(turns, drafts, strict=True) for draft in (*_reply(ledger, turn), draft)
            ]
        extract(session, scope, talk, links=False)
        receipt = extraction_receipt(drafts)
        with session.locked():
            screen(session, session.vault.ledger(scope), drafts)
            outlook = session.vault.beliefs([scope], session.judge())
            read = [
                compare(turn, draft, outlook) for turn, draft in zip(turns, drafts, strict=True) if not draft.extract
            ]
        if not dry_run:
            embed_drafts(session.embedder, [each.draft for each in read], passages=False)
            with writing(session, scope, "reextract") as write:
                sides = [side for each in read for side in sides_after(each, _append(write, each), write.ledger)]
                dropped = tuple(said.id for each in read for said in each.dropped)
                write.add(Rereading, by=by, upto=batch[-1][2], dropped=dropped, sides=tuple(sides))
    return read, receipt


def _draft(turn: Revision) -> Draft:
    """An earlier release stored what the user asked it not to remember."""
    text = blanked(turn.text, withheld(turn.text).spans) if turn.voice is Voice.USER else turn.text
    return replace(Draft.like(turn, text, extract=True), tombstones=turn.tombstones)


def _reply(ledger: Ledger, turn: Revision) -> list[Draft]:
    """Return the assistant's turn before this one, as context, so that a conversation is read in one piece."""
    before = ledger.revisions(turn.follows or "")[-1:]
    return [Draft.like(said, said.text, extract=False) for said in before if said.voice is Voice.ASSISTANT]


def _append(write: Write, difference: Difference) -> list[Assertion]:
    """A new assertion takes its place among its turn's others, however much has been recorded since."""
    turn, draft, ledger = difference.turn, difference.draft, write.ledger
    earlier: list[Assertion | Fact] = [*ledger.said_in(turn), *ledger.facts_in(turn)]
    policies = earlier[0].policies if earlier else write.session.settings.builtin_policies
    added = []
    for count, (statement, vector) in enumerate(zip(draft.reading.statements, draft.statement_vectors, strict=True), 1):
        read = ledger.reading_of(turn)
        before = [(said.saying[1], said.saying[3]) for said in difference.kept if said.span[0] <= statement.span[0]]
        at, place = max(before, default=(read.recorded_at, read.seq))
        added.append(
            write.add(
                Assertion,
                vector,
                id=make_id("c", write.scope, turn.source, turn.number, "again", ledger.head),
                source=turn.source,
                revision=turn.number,
                at=turn.at,
                speaker=turn.speaker,
                origin=turn.origin,
                policies=policies,
                read=(at, place + count / 1024),
                **{name: getattr(statement, name) for name in STATEMENT_FIELDS},
            )
        )
    return added


def _finish(session: Session, scope: str) -> None:
    with writing(session, scope, "reextract") as write:
        if write.ledger.rereadings.last and write.ledger.rereadings.last.upto:
            write.add(Rereading, by=write.ledger.rereadings.last.by, upto=0)
