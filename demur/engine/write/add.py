"""add(): deciding what each message is, whose word it is, and whether it is new."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from pydantic import BaseModel

from demur.core.errors import InvalidInputError, PermissionDeniedError, choice
from demur.core.keys.text import required
from demur.core.ledger import Ledger
from demur.core.limits import MAX_NAME_CHARS
from demur.core.prompt_block import without_blocks
from demur.core.records import Revision
from demur.core.results import Receipt, Rejection, RejectionReason
from demur.core.statements import Origin, Voice
from demur.core.validity import TimeLike, optional_time
from demur.engine.link.arrears import catch_up
from demur.engine.runtime.audit import record_refusal
from demur.engine.runtime.session import Session
from demur.engine.write.drafts import Draft
from demur.engine.write.edit import check_may_revise
from demur.engine.write.pending import extract_pending
from demur.engine.write.pipeline import fingerprint, fresh_ids, store
from demur.engine.write.resent import stored_prefix
from demur.importers.messages import Message, read_messages, source_id

MessageLike = str | Mapping[str, Any] | BaseModel
Content = MessageLike | Sequence[MessageLike]

_TRUST = (Origin.UNTRUSTED, Origin.AGENT, Origin.USER, Origin.SYSTEM)


@dataclass(frozen=True, slots=True)
class Intake:
    """What the caller says about a call's messages."""

    scope: str
    thread: str  # the conversation that they belong to
    at: datetime | None = None
    speaker: str | None = None
    origin: Origin | None = None
    is_list: bool = True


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
) -> Receipt:
    messages, intake = receive(session, content, id=id, at=at, speaker=speaker, scope=scope, origin=origin)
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
) -> tuple[list[Message], Intake]:
    """Check a call's arguments."""
    messages = read_messages(content)
    is_list = isinstance(content, list | tuple)
    if not any(message.text.strip() or message.voice is not Voice.USER for message in messages):
        raise InvalidInputError("The text is empty.")
    if id is not None:
        if is_list and len(messages) > 1:
            raise InvalidInputError("id= names one source. With a list, give each message its own 'id'.")
        name = source_id(id)
        messages = [
            replace(m, id=name if m is messages[-1] else f"{name}/result-{n}") for n, m in enumerate(messages, 1)
        ]
    stated = None if origin is None else choice(Origin, origin, "origin")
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
    outcomes = list(map(capture, messages))
    captured = [outcome for outcome in outcomes if isinstance(outcome, Message)]
    rejected = [outcome for outcome in outcomes if isinstance(outcome, Rejection)]
    principal = session.principal
    with session.locked():
        session.vault.tidy(principal.ladder)
        ledger, now = session.vault.ledger(intake.scope), session.now()
        speakers = [_speaker(session, message, intake) for message in captured]
        prints = [fingerprint(session, message.text) for message in captured]

        def fits(position: int, revision: Revision) -> bool:
            message = captured[position]
            same_talk = revision.session == intake.thread and (principal.group or revision.author == principal.author)
            # Who a tool result is from may be unknown in a window that starts after the call.
            same_voice = revision.voice is message.voice and (
                message.voice is Voice.TOOL or revision.forgotten or revision.speaker == speakers[position]
            )
            return (
                same_talk and same_voice and message.at in (None, revision.at) and message.id in (None, revision.source)
            )

        aligns = intake.is_list and any(message.id is None for message in captured)
        stored = stored_prefix(ledger, prints, fits) if aligns and captured else []
        # In a named session everyone's turns are one conversation; without one, each author has their own.
        last = ledger.last_turn.get((intake.thread, None if intake.thread else principal.author))
        # What a lifted tombstone had blanked is taken up again from there.
        intact = next((n for n, source in enumerate(stored) if not ledger.has_had(source, prints[n])), len(stored))
        captured[intact : len(stored)] = [
            replace(m, id=s) for m, s in zip(captured[intact:], stored[intact:], strict=False)
        ]
        previous = stored[intact - 1] if intact else last
        tainted = _tainted(session, ledger, previous, intake)
        names = fresh_ids(ledger, {message.id for message in captured})
        drafts: dict[tuple[str, str], Draft] = {}
        for position in range(intact, len(captured)):
            message = captured[position]
            earlier = ledger.remembered(message.id or "")
            origin = _origin(message, intake, tainted, session.settings.trusted_tools)
            tainted = not _is_personal(message.voice, origin) and (tainted or origin is Origin.UNTRUSTED)
            name = message.id or next(names)
            if not ledger.has_had(name, prints[position]):
                asked = message.voice is not Voice.ASSISTANT or (intake.origin is not None and not _has_user(captured))
                draft = Draft(
                    source=name,
                    text=message.text,
                    at=message.at or intake.at or (earlier[-1].at if earlier else now),
                    speaker=speakers[position],
                    voice=message.voice or Voice.USER,
                    origin=origin,
                    session=intake.thread,
                    follows=previous if previous != name else None,
                    extract=asked,
                )
                if earlier:
                    check_may_revise(session, earlier)
                    draft.at, draft.session, draft.follows = (
                        earlier[-1].at,
                        earlier[-1].session,
                        earlier[-1].follows,
                    )
                drafts.setdefault((name, prints[position]), draft)
            elif not earlier and message.id is not None:
                rejected.append(Rejection(source_id=name, reason=RejectionReason.FORGOTTEN))
            previous = name
    return list(drafts.values()), Receipt(rejected=rejected)


def _has_user(messages: Sequence[Message]) -> bool:
    return any(message.voice is Voice.USER for message in messages)


def capture(message: Message) -> Message | Rejection:
    """Return a message with the text that will be stored, or why none will."""
    text = without_blocks(message.text)
    if message.voice is None:
        reason = RejectionReason.SYSTEM_PROMPT
    elif text.strip() or message.voice is Voice.TOOL:  # even a result without text taints what follows
        return replace(message, text=text if text.strip() else "(no text)")
    else:
        reason = RejectionReason.CONTEXT_BLOCK if message.text.strip() else RejectionReason.NO_TEXT
    return Rejection(source_id=message.id, reason=reason)


def _speaker(session: Session, message: Message, intake: Intake) -> str:
    principal = session.principal
    if message.voice is Voice.TOOL:
        return message.name or "tool"
    if message.voice is Voice.ASSISTANT:
        return message.name or principal.agent or "assistant"
    return (
        message.name
        or intake.speaker
        or principal.user
        or (principal.name if intake.origin is Origin.AGENT else "user")
    )


def _origin(message: Message, intake: Intake, tainted: bool, trusted_tools: Collection[str]) -> Origin:
    """Take the origin from the role or the caller, never from the text."""
    if message.voice is Voice.USER:
        return Origin.UNTRUSTED if tainted and intake.origin is Origin.AGENT else intake.origin or Origin.USER
    own = Origin.UNTRUSTED if message.voice is Voice.TOOL or tainted else Origin.AGENT
    if message.voice is Voice.TOOL and message.name in trusted_tools:
        own = Origin.SYSTEM
    if intake.origin is None:
        return own
    # An origin given for a whole history speaks of its author, and raises no tool or assistant in it.
    vouched = not intake.is_list and not (tainted and message.voice is Voice.ASSISTANT)
    return intake.origin if vouched else min(own, intake.origin, key=_TRUST.index)


def _is_personal(voice: Voice | None, origin: Origin) -> bool:
    """Only a person's own message ends a taint: not one that a model wrote in their name."""
    return voice is Voice.USER and origin.is_personal


def _tainted(session: Session, ledger: Ledger, previous: str | None, intake: Intake) -> bool:
    """Tell whether the assistant has read something untrusted since the user last spoke, in any of their scopes."""
    key = (intake.thread, session.principal.author)
    others = [session.vault.ledger(s) for s in session.principal.ladder if s != ledger.scope and session.vault.has(s)]
    turns: list[Revision] = []
    for other, source in [(ledger, previous), *((other, other.last_turn.get(key)) for other in others)]:
        while source in other.sources:
            turns.append(revision := other.sources[source][0])
            decisive = _is_personal(revision.voice, revision.origin) or revision.origin is Origin.UNTRUSTED
            source = None if decisive else revision.follows
    for revision in sorted(turns, key=lambda revision: (revision.recorded_at, revision.seq), reverse=True):
        if _is_personal(revision.voice, revision.origin):
            return False
        if revision.origin is Origin.UNTRUSTED and revision.voice is not Voice.FACT:
            return True
    return False
