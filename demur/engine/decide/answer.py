"""add(..., answers=): a person's reply to a conflict's question settles it."""

import re
from collections.abc import Sequence

from demur.core.beliefs import Belief, Dispute
from demur.core.errors import InvalidInputError, PermissionDeniedError
from demur.core.keys.text import mentions, normal, words
from demur.core.results import Receipt
from demur.core.statements import Aspect, Cue, Origin, Statement, Voice, restated
from demur.engine.decide.resolve import record_resolution
from demur.engine.runtime.choices import BOTH, NEITHER, deciding_scope
from demur.engine.runtime.presenter import question
from demur.engine.runtime.session import Session
from demur.engine.runtime.terms import term_of
from demur.engine.runtime.transaction import writing
from demur.engine.write.add import plan, receive
from demur.engine.write.drafts import Draft, embed_drafts
from demur.engine.write.pipeline import append, extraction_receipt, prepare
from demur.english.wording import sentence
from demur.extraction.local.replies import bare_answer

_UNSURE = re.compile(
    r"\?|\b(?:don'?t (?:know|remember)|not sure|unsure|no idea|maybe|perhaps|probably|might|guess|either|or)\b"
)
_DENIAL = re.compile(r"\b(?:not|never|no longer|isn'?t|wasn'?t|don'?t|doesn'?t)\b")
_CLAUSE_BREAK = re.compile(r"[,;.!]\s|\b(?:but|and)\b|\s(?=not\b)")


def answer(
    session: Session,
    conflict_id: object,
    content: object,
    *,
    id: object,
    at: object,
    speaker: object,
    origin: object,
) -> Receipt:
    with session.reading() as reader:
        scope = deciding_scope(reader.conflict(conflict_id)[1].sides)
    session.principal.check_decide(scope, "resolve")
    messages, intake = receive(session, content, id=id, at=at, speaker=speaker, scope=scope, origin=origin)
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
            _, dispute = reader.conflict(conflict_id)
            keep = _interpret(session, dispute, draft)
            embed_drafts(session.embedder, drafts)
            with writing(session, scope, "resolve") as write:
                append(write, draft)
                record_resolution(write, dispute, keep, f"answered in {draft.source}", None)
                write.targets.append(dispute.id)
    return Receipt.combined([write.receipt, extraction_receipt(drafts)])


def _interpret(session: Session, dispute: Dispute, draft: Draft) -> str:
    """Return the side that an answer keeps, and give the answer the statements that this implies."""
    text, sides = draft.text.lower().replace("’", "'"), dispute.sides
    lead = sides[0].lead
    in_slot = [s for s in draft.reading.statements if s.predicate in {side.lead.predicate for side in sides}]
    others = [statement for statement in draft.reading.statements if statement not in in_slot]
    stated = [s for s in in_slot if s.is_claim and not s.negated and s.aspect is not Aspect.PAST]
    span = (0, len(draft.text))
    chosen = [] if _UNSURE.search(text) else _chosen(text, sides, in_slot)
    new: list[Statement] = []
    if len(chosen) == 1:
        keep, new = chosen[0].id, [restated(chosen[0].lead, span=span, cue=Cue.NONE, confidence=1.0)]
    elif not _UNSURE.search(text) and not _DENIAL.search(text) and (BOTH in words(text) or len(chosen) == len(sides)):
        keep = BOTH
    elif not chosen and not _UNSURE.search(text):
        value = bare_answer(re.sub(r"^\W*(?:neither|none)\b(?: of them)?\W*", "", draft.text, flags=re.IGNORECASE))
        if stated:
            new = [restated(statement, cue=Cue.NONE) for statement in stated]
        elif value and lead.single:
            term = term_of(session, value, "The answer")
            said = sentence(lead.subject_shown, lead.wording, term.name)
            new = [
                restated(
                    lead,
                    object=term,
                    text=said,
                    span=span,
                    negated=False,
                    cue=Cue.NONE,
                    valid_from=None,
                    valid_until=None,
                )
            ]
        keep = NEITHER if new or {NEITHER, "none"} & set(words(text)) else ""
    else:
        keep = ""
    if not keep:
        raise InvalidInputError(
            f"{draft.text!r} does not answer {question(dispute, session.principal.user)!r}, so nothing was stored. "
            "Name one side, another value, 'both' or 'neither'; or add it without answers=."
        )
    # Naming a losing side must not bring it back as a passage. The withdrawal is aimed at the conflict and
    # at no assertion, so that reopening finds both sides as they were.
    winners = {side.object for side in sides if keep in (BOTH, side.id)}
    losers = [side for side in sides if side.object not in winners and mentions(text, side.lead.object.name)]
    denials = [restated(side.lead, aspect=Aspect.WITHDRAWAL, span=span, targets=(dispute.id,)) for side in losers]
    draft.reading.statements = [*denials, *others, *new]
    return keep


def _chosen(text: str, sides: Sequence[Belief], statements: Sequence[Statement]) -> list[Belief]:
    """Return the sides that an answer affirms."""
    if len({side.lead.negated for side in sides}) == 2 and len({side.lead.predicate for side in sides}) == 1:
        said = [statement.negated for statement in statements if statement.is_claim]
        first = (words(text) or [""])[0]
        if not said and first not in ("yes", "yeah", "yep", "no", "nope", "not", "i"):
            return []
        denies = said[0] if said else first in ("no", "nope") or bool(_DENIAL.search(text))
        return [side for side in sides if side.lead.negated == denies]
    if ordinal := re.fullmatch(r"\W*(?:the )?(first|former|second|latter|last)(?: one)?\W*", text):
        return [sides[{"first": 0, "former": 0, "second": 1}.get(ordinal[1], -1)]]
    clauses = _CLAUSE_BREAK.split(text)
    past = {normal(statement.object.name) for statement in statements if statement.aspect is Aspect.PAST}

    def named(side: Belief, *, denied: bool) -> bool:
        name = side.lead.object.name
        return any(
            mentions(clause, name) and (bool(_DENIAL.search(clause)) or normal(name) in past) == denied
            for clause in clauses
        )

    affirmed = [side for side in sides if named(side, denied=False)]
    # "New York" also contains "York".
    affirmed = [
        a
        for a in affirmed
        if not any(b is not a and mentions(b.lead.object.name, a.lead.object.name) for b in affirmed)
    ]
    left = [side for side in sides if not named(side, denied=True)]
    fresh = any(s.is_claim and not s.negated and s.aspect is not Aspect.PAST for s in statements)
    return affirmed or (left if len(left) == 1 and not fresh else [])
