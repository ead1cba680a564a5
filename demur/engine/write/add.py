"""add(): deciding what each message is, whose word it is, and whether it is new."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from pydantic import BaseModel

from demur.core.errors import PermissionDeniedError, choice
from demur.core.keys.text import required
from demur.core.limits import MAX_NAME_CHARS
from demur.core.metadata import Metadata, decode_metadata, encode_metadata
from demur.core.prompt_block import without_blocks
from demur.core.records import Revision
from demur.core.results import Receipt, Rejection, RejectionReason
from demur.core.statements import Origin, Voice
from demur.core.validity import TimeLike, optional_time
from demur.engine.link.arrears import catch_up
from demur.engine.runtime.audit import record_refusal
from demur.engine.runtime.session import Session
from demur.engine.write.confidences import hear_again
from demur.engine.write.drafts import Draft
from demur.engine.write.edit import check_may_revise
from demur.engine.write.origins import is_own_result, is_personal, is_tainted, origin_of
from demur.engine.write.pending import extract_pending
from demur.engine.write.pipeline import fingerprint, fresh_ids, store
from demur.engine.write.resent import Sent, stored_prefix
from demur.importers.messages import Message, read_messages

MessageLike = str | Mapping[str, Any] | BaseModel | tuple[str, Any]
Content = MessageLike | Sequence[MessageLike]


@dataclass(frozen=True, slots=True)
class Intake:
    """What the caller says about a call's messages."""

    scope: str
    thread: str  # the conversation that they belong to
    at: datetime | None = None
    speaker: str | None = None
    origin: Origin | None = None
    is_list: bool = True
    redates: bool = False  # an edit is dated by its own time, and not by that of its source


def add(
    session: Session,
    content: Content,
    *,
    id: str | None,
    at: TimeLike | None,
    speaker: str | None,
    scope: str | None,
    origin: str | None,
    wait: bool,
    metadata: Metadata | None,
) -> Receipt:
    messages, intake = receive(
        session, content, id=id, at=at, speaker=speaker, scope=scope, origin=origin, metadata=metadata
    )
    with session.vault.turn(intake.scope):
        drafts, skipped = plan(session, messages, intake)
        receipt = store(session, intake.scope, drafts, "add", wait=wait)
    note_left_out(session, intake.scope, "add", skipped)
    if not wait and (sources := [draft.source for draft in drafts if draft.extract]):
        session.handle.background.submit(session.principal, lambda: extract_pending(session, intake.scope, sources))
    return Receipt.combined([receipt, skipped, catch_up(session) if wait and drafts else Receipt()])


def note_left_out(session: Session, scope: str, action: str, skipped: Receipt) -> None:
    for reason in (RejectionReason.EXCLUDED_SESSION, RejectionReason.FORGOTTEN):
        if refused := [rejection.source_id for rejection in skipped.rejected if rejection.reason is reason]:
            record_refusal(session, scope, action, reason.value, list(filter(None, refused)))


def receive(
    session: Session,
    content: Content,
    *,
    id: str | None,
    at: TimeLike | None,
    speaker: str | None,
    scope: str | None,
    origin: str | None,
    metadata: Metadata | None,
) -> tuple[list[Message], Intake]:
    """Check a call's arguments."""
    messages, is_list = read_messages(content, id)
    if metadata is not None:
        messages = [replace(m, metadata=encode_metadata(metadata, decode_metadata(m.metadata))) for m in messages]
    stated = None if origin is None else choice(Origin, origin, "origin")
    if stated is Origin.AGENT and not is_list and speaker is None and session.principal.user is not None:
        messages = [replace(m, voice=Voice.NOTE) if m.voice is Voice.USER and not m.name else m for m in messages]
    intake = Intake(
        target(session, messages, scope, stated),
        session.principal.session or "",
        optional_time(at, "at"),
        None if speaker is None else required(speaker, "speaker", MAX_NAME_CHARS),
        stated,
        is_list,
    )
    return messages, intake


def target(session: Session, messages: Sequence[Message], scope: str | None, origin: Origin | None) -> str:
    principal = session.principal
    key = principal.target(scope)
    principal.check_write(key)
    unplaced = principal.user is None and scope is None and principal.scope is None and not principal.group
    if unplaced and origin in (None, Origin.USER) and any(message.voice is Voice.USER for message in messages):
        raise PermissionDeniedError(
            "This principal is an agent with no user, so a user's message would be shared with all who use the "
            "agent. Say where it belongs with scope=, or pass origin='agent' if these are the agent's own words."
        )
    return key


def plan(session: Session, messages: Sequence[Message], intake: Intake) -> tuple[list[Draft], Receipt]:
    """Return the revisions to store, and a receipt for what is left out. The caller holds the scope's turn."""
    if session.is_excluded(intake.thread):
        return [], Receipt(
            rejected=[Rejection(source_id=m.id, reason=RejectionReason.EXCLUDED_SESSION) for m in messages]
        )
    outcomes = [capture(message, session.settings.trusted_tools) for message in messages]
    captured = [outcome for outcome in outcomes if isinstance(outcome, Message)]
    rejected = [outcome for outcome in outcomes if isinstance(outcome, Rejection)]
    principal = session.principal
    with session.locked():
        ledger, now = session.vault.ledger(intake.scope), session.now()
        sent = [Sent(m, fingerprint(session, m.text), _speaker(session, m, intake)) for m in captured]

        def in_talk(revision: Revision) -> bool:
            return revision.session == intake.thread and (principal.group or revision.author == principal.author)

        aligns = intake.is_list and any(message.id is None for message in captured)
        stored = stored_prefix(ledger, sent, in_talk) if aligns else []
        prints = [one.fingerprint for one in sent]
        # In a named session everyone's turns are one conversation; without one, each author has their own.
        last = ledger.last_turn.get((intake.thread, None if intake.thread else principal.author))
        # What a lifted tombstone had blanked is taken up again from there.
        intact = next((n for n, source in enumerate(stored) if not ledger.has_had(source, prints[n])), len(stored))
        captured[intact : len(stored)] = [
            replace(m, id=s) for m, s in zip(captured[intact:], stored[intact:], strict=False)
        ]
        history = ((source, m.text) for source, m in zip(stored, captured, strict=False) if m.voice is Voice.USER)
        hear_again(session, intake.scope, intake.thread, history)
        previous = stored[intact - 1] if intact else last
        tainted = is_tainted(session, ledger, previous, intake.thread)
        # Notes are in no history that is sent again, so a conversation goes on from the turn before them.
        while previous in ledger.sources and ledger.sources[previous][0].voice is Voice.NOTE:
            previous = ledger.sources[previous][0].follows
        names = fresh_ids(ledger, {message.id for message in captured})
        vouched = intake.origin is not None and not any(message.voice is Voice.USER for message in captured)
        drafts: dict[tuple[str, str], Draft] = {}
        for position in range(intact, len(captured)):
            message = captured[position]
            earlier = ledger.remembered(message.id or "")
            origin = origin_of(message, intake.origin, intake.is_list, tainted, session.settings.trusted_tools)
            tainted = not is_personal(message.voice, origin) and (tainted or origin is Origin.UNTRUSTED)
            name = message.id or next(names)
            # A resent history leaves its stored turns as they are, whatever metadata this call has.
            retagged = not intake.is_list and _retags(message, prints[position], earlier)
            if retagged or not ledger.has_had(name, prints[position]):
                draft = Draft(
                    source=name,
                    text=message.text,
                    at=message.at or intake.at or (earlier[-1].at if earlier else now),
                    speaker=sent[position].speaker,
                    voice=message.voice or Voice.USER,
                    origin=origin,
                    session=intake.thread,
                    follows=previous if previous != name else None,
                    extract=message.voice is not Voice.ASSISTANT or vouched,
                    metadata=message.metadata or (earlier[-1].metadata if earlier else ""),
                )
                if earlier:
                    check_may_revise(session, earlier)
                    draft.at, draft.session, draft.follows = (
                        draft.at if intake.redates else earlier[-1].at,
                        earlier[-1].session,
                        earlier[-1].follows,
                    )
                drafts.setdefault((name, prints[position]), draft)
            elif not earlier and message.id is not None:
                rejected.append(Rejection(source_id=name, reason=RejectionReason.FORGOTTEN))
            previous = name
    return list(drafts.values()), Receipt(rejected=rejected)


def _retags(message: Message, print: str, earlier: Sequence[Revision]) -> bool:
    """Tell whether a message is a source's present text with other metadata."""
    return any(last.fingerprint == print and message.metadata not in ("", last.metadata) for last in earlier[-1:])


def capture(message: Message, trusted_tools: Collection[str]) -> Message | Rejection:
    """Return a message with the text that will be stored, or why none will."""
    text = without_blocks(message.text)
    if message.voice is None:
        reason = RejectionReason.SYSTEM_PROMPT
    elif is_own_result(message, trusted_tools):
        reason = RejectionReason.CONTEXT_BLOCK
    elif text.strip() or message.voice is Voice.TOOL:  # even a result without text taints what follows
        return replace(message, text=text if text.strip() else "(no text)")
    else:
        reason = RejectionReason.CONTEXT_BLOCK if message.text.strip() else RejectionReason.NO_TEXT
    return Rejection(source_id=message.id, reason=reason)


def _speaker(session: Session, message: Message, intake: Intake) -> str:
    principal = session.principal
    if message.voice is Voice.TOOL:
        return message.name or "tool"
    if message.voice in (Voice.ASSISTANT, Voice.NOTE):
        return message.name or principal.agent or "assistant"
    return (
        message.name
        or intake.speaker
        or principal.user
        or (principal.name if intake.origin is Origin.AGENT else "user")
    )
