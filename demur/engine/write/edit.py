"""edit(), remove() and source()."""

from collections.abc import Sequence

from demur.core.errors import InvalidInputError, NotFoundError
from demur.core.keys.text import required
from demur.core.limits import MAX_TURN_CHARS
from demur.core.prompt_block import without_blocks
from demur.core.records import Revision
from demur.core.results import Receipt, Source, SourceRevision
from demur.core.statements import Voice
from demur.engine.read.sources import source_of
from demur.engine.runtime.session import Session
from demur.engine.runtime.transaction import Write, writing
from demur.engine.write.drafts import Draft
from demur.engine.write.pipeline import store
from demur.importers.messages import source_id
from demur.recall.secrecy import Secrecy


def check_may_revise(session: Session, revisions: Sequence[Revision]) -> None:
    first = revisions[0]
    session.principal.check_write(first.scope)
    if first.author != session.principal.author:
        session.principal.check_decide(first.scope, "change another's source")


def find_source(session: Session, source: str, scope: str | None) -> list[Revision]:
    """Return a source's revisions. Without `scope`, the one that the principal writes to is tried first."""
    principal = session.principal
    wanted = None if scope is None else principal.locate(scope)
    with session.locked():
        scopes = [key for key in session.scopes() if wanted in (None, key)]
        found = {key: revisions for key in scopes if (revisions := session.vault.ledger(key).remembered(source))}
    if not found:
        raise NotFoundError(f"There is no source {source!r}.")
    if len(found) > 1 and principal.may_write(principal.ladder[0]) and (own := principal.target(None)) in found:
        return found[own]
    if len(found) > 1:
        raise InvalidInputError(f"The source {source!r} is in several scopes. Choose with scope=: {', '.join(found)}.")
    return next(iter(found.values()))


def edit(session: Session, name: str, text: str, scope: str | None) -> Receipt:
    new_text = required(without_blocks(required(text, "The text", MAX_TURN_CHARS)), "The text", MAX_TURN_CHARS)
    source = source_id(name, "source_id")
    home = find_source(session, source, scope)[0].scope
    with session.vault.turn(home):
        revisions = find_source(session, source, home)
        check_may_revise(session, revisions)
        last = revisions[-1]
        if last.text == new_text:
            return Receipt()
        with session.locked():
            ledger = session.vault.ledger(home)
            had_claims = any(revision.pending or ledger.said_in(revision) for revision in revisions)
        draft = Draft.like(last, new_text, extract=last.voice is not Voice.ASSISTANT or had_claims)
        if last.voice is Voice.FACT:
            draft.voice = Voice.USER  # it is free text now
        return store(session, home, [draft], "edit")


def remove(session: Session, name: str, scope: str | None) -> Receipt:
    source = source_id(name, "source_id")
    home = find_source(session, source, scope)[0].scope
    with session.vault.turn(home), writing(session, home, "remove") as write:
        revisions = find_source(session, source, home)
        check_may_revise(session, revisions)
        if not revisions[-1].removed:
            withdraw(write, revisions[-1])
    return write.receipt


def withdraw(write: Write, last: Revision) -> None:
    write.add(
        Revision,
        number=len(write.ledger.sources[last.source]) + 1,
        text="",
        fingerprint="",
        author=write.session.principal.author,
        removed=True,
        **{field: getattr(last, field) for field in "source at speaker voice origin session follows metadata".split()},
    )


def describe(session: Session, name: str, scope: str | None, *, masked: bool) -> Source:
    with session.reading() as reader:
        revisions = find_source(session, source_id(name, "source_id"), scope)
        last = revisions[-1]
        outlook = reader.home(last.scope)
        safe = [Secrecy(outlook).masked(revision.text, revision) for revision in revisions]
        history = [
            SourceRevision(
                revision=r.number, text=text if masked else r.text, recorded_at=r.recorded_at, removed=r.removed
            )
            for r, text in zip(revisions, safe, strict=True)
        ]
        text, labels = None if last.removed else history[-1].text, ["sensitive"] * (safe[-1] != last.text)
        return source_of(last, outlook.ledger(last.scope), text, revisions=history, labels=labels)
