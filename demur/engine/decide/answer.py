"""add(..., answers=): a person's reply to a conflict's question settles it."""

from datetime import datetime

from demur.core.beliefs import Belief, Dispute
from demur.core.errors import InvalidInputError, PermissionDeniedError
from demur.core.keys.text import mentions, normal
from demur.core.metadata import Metadata
from demur.core.remarks import REMARK
from demur.core.results import Receipt
from demur.core.statements import Aspect, Cue, Origin, Statement, TermKind, Voice, restated
from demur.core.validity import TimeLike
from demur.engine.decide.resolve import record_resolution
from demur.engine.runtime.choices import BOTH, NEITHER, deciding_scope, resolution_fields
from demur.engine.runtime.presenter import Presenter, at_present
from demur.engine.runtime.session import Session
from demur.engine.runtime.terms import term_of
from demur.engine.runtime.transaction import writing
from demur.engine.write.add import Content, plan, receive
from demur.engine.write.drafts import Draft, embed_drafts
from demur.engine.write.pipeline import append, extraction_receipt, prepare
from demur.english.answers import Option, choose
from demur.english.wording import sentence


def answer(
    session: Session,
    conflict_id: str,
    content: Content,
    *,
    id: str | None,
    at: TimeLike | None,
    speaker: str | None,
    origin: str | None,
    metadata: Metadata | None,
) -> Receipt:
    with session.reading() as reader:
        scope = deciding_scope(reader.conflict(conflict_id)[1].sides)
    session.principal.check_decide(scope, "resolve")
    messages, intake = receive(
        session, content, id=id, at=at, speaker=speaker, scope=scope, origin=origin, metadata=metadata
    )
    if len(messages) != 1 or intake.is_list:
        raise InvalidInputError("answers= takes one message.")
    if messages[0].voice is not Voice.USER or intake.origin not in (None, Origin.USER):
        raise PermissionDeniedError("Only a person's own message can answer a conflict's question.")
    with session.vault.turn(scope):
        drafts, skipped = plan(session, messages, intake)
        if not prepare(session, scope, drafts) or drafts[0].notices:
            return Receipt.combined([skipped, extraction_receipt(drafts)])
        [draft] = drafts
        with session.reading() as reader:
            outlook, dispute = reader.conflict(conflict_id)
            asked = Presenter(outlook, at_present(reader.now), session.principal.user).question(dispute)
            keep, changed_at = _interpret(session, dispute, asked, draft)
            embed_drafts(session.embedder, drafts)
            with writing(session, scope, "resolve") as write:
                append(write, draft)
                record_resolution(write, dispute, keep, f"answered in {draft.source}", changed_at)
                write.targets.append(dispute.id)
    return Receipt.combined([write.receipt, extraction_receipt(drafts)])


def _interpret(session: Session, dispute: Dispute, asked: str, draft: Draft) -> tuple[str, datetime | None]:
    """Return the side that an answer keeps and when it took over, and give the answer the statements implied."""
    sides, span = dispute.sides, (0, len(draft.text))
    claims = [side for side in sides if side.lead.predicate != REMARK]
    slots = {(side.lead.subject.key, side.lead.predicate) for side in claims}
    stated = [s for s in draft.reading.statements if (s.subject.key, s.predicate) in slots and s.is_claim]
    found = choose(draft.text, [_option(side, draft.speaker) for side in sides], [s.object.name for s in stated])
    new = _replacement(session, claims, stated, found.value, draft) if found and found.value else []
    # Where values can stand side by side, one more says nothing against the others.
    if found is None or (found.value and claims and not new and len(found.rejected) < len(sides)):
        raise InvalidInputError(
            f"{draft.text!r} does not answer {asked!r}, so nothing was stored. "
            "Name one side, another value, 'both' or 'neither'; or add it without answers=."
        )
    kept = [sides[index] for index in found.kept]
    keep = kept[0].id if len(kept) == 1 else BOTH if kept else NEITHER
    changed_at = _changed_at(dispute, kept[0], draft.at) if found.changed else None
    if len(kept) == 1 and kept[0] in claims:
        new = [restated(kept[0].lead, span=span, cue=Cue.NONE, confidence=1.0)]
    # Naming a losing side must not bring it back as a passage. The withdrawal is aimed at the conflict and
    # at no assertion, so that reopening finds both sides as they were.
    winners, rejected = {side.object for side in kept}, [sides[index] for index in found.rejected]
    named = [side for side in claims if side in rejected or mentions(draft.text, side.lead.object.name)]
    losers = [] if changed_at else [side for side in named if side.object not in winners]
    denials = [restated(side.lead, aspect=Aspect.WITHDRAWAL, span=span, targets=(dispute.id,)) for side in losers]
    # All of the reply is an answer, so whatever else the extractor read into it ("Braga is wrong") is no fact.
    draft.reading.statements = [*denials, *new]
    return keep, changed_at


def _option(side: Belief, speaker: str) -> Option:
    lead, own = side.lead, f"{speaker}'s "
    subject = lead.subject
    if subject.key == normal(speaker):
        subjects = ["I", "we"]
    else:
        names = [subject.name, subject.qualifier, f"{subject.qualifier} {subject.name}".strip()]
        subjects = [form for name in names if name for form in (name, f"the {name}", name.replace(own, "my "))]
        subjects += ["he", "she", "they"] if subject.type == "person" or subject.kind is TermKind.NAME else ["they"]
        subjects += ["it"] if subject.type != "person" else []
    quoted, ending = lead.predicate == REMARK, lead.text.partition(f"{lead.wording} {lead.shown}")[2]
    return Option(lead.object.name, lead.wording, tuple(subjects), lead.negated, lead.changeable, quoted, ending)


def _replacement(
    session: Session, claims: list[Belief], stated: list[Statement], value: str, draft: Draft
) -> list[Statement]:
    """Return the statement that puts a new value in the sides' slot, if that holds only one."""
    lead = next((side.lead for side in claims if side.lead.single), None)
    if lead is None:
        return []
    if same := [s for s in stated if normal(s.object.name) == normal(value) and not s.negated]:
        return [restated(same[0], cue=Cue.NONE)]
    term = term_of(session, value, "The answer")
    said = sentence(lead.subject_shown, lead.wording, term.name)
    span = (0, len(draft.text))
    return [
        restated(
            lead, object=term, text=said, span=span, negated=False, cue=Cue.NONE, valid_from=None, valid_until=None
        )
    ]


def _changed_at(dispute: Dispute, winner: Belief, answered_at: datetime) -> datetime | None:
    """Date a change by when the winner was said, if that was last, or else by the answer."""
    since = winner.start.at if winner.start and winner.start.stated else winner.lead.at
    latest = max(a.at for side in dispute.sides if side is not winner for a in side.assertions)
    when = since if latest < since <= answered_at else answered_at
    try:
        resolution_fields(dispute, winner.id, when)
    except InvalidInputError:
        return None
    return when if winner.lead.changeable else None
