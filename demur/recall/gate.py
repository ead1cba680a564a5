"""The one place that decides what may be shown. Every read path asks it, and it gives its reasons."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from demur.core.beliefs import Belief, ConflictStatus, Dispute, Outlook, Status
from demur.core.keys.text import Span, mentions, name_candidates, sentences
from demur.core.records import Assertion, Revision
from demur.core.results import Refusal
from demur.core.statements import Aspect, Origin, Term, Voice
from demur.core.validity import Window

MIN_CONFIDENCE = 0.5

# An entity that is mentioned more often than this is a topic, not a value that an assistant echoes.
_ECHO_DEGREE = 50


class Mode(StrEnum):
    STRICT = "strict"
    CURRENT = "current"
    HISTORICAL = "historical"
    ASSOCIATIVE = "associative"


_CONTESTED = frozenset({Refusal.DISPUTED, Refusal.OUTRANKED})
_TOLERATED = {
    Mode.STRICT: frozenset(),
    Mode.CURRENT: _CONTESTED,
    Mode.HISTORICAL: _CONTESTED | {Refusal.ENDED, Refusal.SUPERSEDED, Refusal.EXPIRED},
    Mode.ASSOCIATIVE: frozenset(Refusal) - {Refusal.NO_EVIDENCE},
}
# The status that each reason gives a claim. The first that applies wins.
_STATUS = {
    Refusal.NO_EVIDENCE: Status.UNSUPPORTED,
    Refusal.UNTRUSTED: Status.QUARANTINED,
    Refusal.RETRACTED: Status.RETRACTED,
    Refusal.REJECTED: Status.REJECTED,
    Refusal.SUPERSEDED: Status.SUPERSEDED,
    Refusal.ENDED: Status.ENDED,
    Refusal.NOT_YET_VALID: Status.UPCOMING,
    Refusal.DISPUTED: Status.DISPUTED,
    Refusal.OUTRANKED: Status.OUTRANKED,
}
_FATES = {status: reason for reason, status in _STATUS.items()}


@dataclass(frozen=True, slots=True)
class Vantage:
    """From where a reader looks: the mode, the valid time asked about, and the present."""

    mode: Mode
    window: Window
    now: datetime

    def blocking(self, reasons: Sequence[Refusal]) -> list[Refusal]:
        return [reason for reason in reasons if reason not in _TOLERATED[self.mode]]


@dataclass(frozen=True, slots=True)
class Verdict:
    reasons: list[Refusal]  # all that strict recall would hold against it
    refusals: list[Refusal]  # those that this mode does not tolerate
    disputes: Sequence[Dispute] = ()

    @property
    def status(self) -> Status:
        return next((status for reason, status in _STATUS.items() if reason in self.reasons), Status.ACTIVE)


def weigh(belief: Belief, outlook: Outlook, vantage: Vantage) -> Verdict:
    """Decide on a claim."""
    disputes = outlook.disputes_of(belief)
    reasons = list(dict.fromkeys(_reasons(belief, disputes, vantage)))
    return Verdict(reasons, vantage.blocking(reasons), disputes)


def _reasons(belief: Belief, disputes: Sequence[Dispute], vantage: Vantage) -> Iterator[Refusal]:
    window = vantage.window
    if belief.fate is not Status.ACTIVE:
        yield _FATES[belief.fate]
    elif belief.lead.aspect is Aspect.PAST:
        yield Refusal.ENDED
    elif not belief.window.overlaps(window):
        over = belief.window.end <= window.start or belief.window.start >= belief.window.end
        yield (Refusal.SUPERSEDED if belief.closed_by else Refusal.ENDED) if over else Refusal.NOT_YET_VALID
        window = Window()  # it will be shown, if at all, with its whole interval
    for dispute in disputes:
        if any(span.overlaps(window) for span in dispute.contested(belief)):
            yield Refusal.DISPUTED if dispute.status is ConflictStatus.OPEN else Refusal.OUTRANKED
    if not belief.confirmed and all(assertion.confidence < MIN_CONFIDENCE for assertion in belief.assertions):
        yield Refusal.LOW_CONFIDENCE
    if belief.mark and belief.mark.expires_at and belief.mark.expires_at <= vantage.now:
        yield Refusal.EXPIRED
    if belief.mark and not belief.mark.for_reasoning:
        yield Refusal.NOT_FOR_REASONING


def weigh_passage(revision: Revision, span: Span, outlook: Outlook, vantage: Vantage) -> tuple[str, Verdict]:
    """Decide on a stretch of a turn. Return what is left of it once refused sentences are cut."""
    ledger, cap = outlook.ledger(revision.scope), outlook.cap(revision.scope)
    whole = [
        reason
        for reason, applies in (
            (Refusal.NO_EVIDENCE, not ledger.stands(revision.source, revision.number, cap)),
            (Refusal.UNTRUSTED, revision.origin is Origin.UNTRUSTED),
            (Refusal.NOT_EXTRACTED, not ledger.is_extracted(revision, cap)),
        )
        if applies
    ]
    if refusals := vantage.blocking(whole):
        return "", Verdict(whole, refusals)
    text = revision.text[span[0] : span[1]]
    taints = [*_taints(revision, outlook, vantage, own=True), *_echoed(revision, text, outlook, vantage)]
    if not taints:
        return text.strip(), Verdict(whole, [])
    kept, reasons = [], list(whole)
    for start, end in sentences(text):
        held = [
            reason
            for assertion, why in taints
            if _names(text[start:end], assertion, revision, (span[0] + start, span[0] + end))
            for reason in why
        ]
        reasons += held
        if not vantage.blocking(held):
            kept.append(text[start:end])
    reasons = list(dict.fromkeys(reasons))
    refusals = vantage.blocking(reasons)
    return " ".join(kept) if refusals else text.strip(), Verdict(reasons, refusals)


Taint = tuple[Assertion, list[Refusal]]


def _names(sentence: str, assertion: Assertion, revision: Revision, span: Span) -> bool:
    own = (assertion.scope, assertion.source) == (revision.scope, revision.source)
    states_it = own and assertion.span[0] < span[1] and span[0] < assertion.span[1]
    return states_it or mentions(sentence, assertion.object.name)


def _taints(revision: Revision, outlook: Outlook, vantage: Vantage, *, own: bool) -> Iterator[Taint]:
    """Yield what a turn asserted that may not be repeated as it stands."""
    ledger, cap = outlook.ledger(revision.scope), outlook.cap(revision.scope)
    standing = ledger.stands(revision.source, revision.number, cap)
    for assertion in ledger.said_in(revision, cap):
        if assertion.aspect is Aspect.WITHDRAWAL:
            yield assertion, [Refusal.RETRACTED]
        elif (belief := outlook.belief_of(assertion)) and (reasons := _stale(assertion, belief, outlook, vantage)):
            # An untrusted turn cannot silence the reply to it, and a removed one no longer speaks at all.
            if own or standing or belief.fate is Status.UNSUPPORTED:
                yield assertion, reasons
    if own and revision.follows is not None:
        for before in ledger.revisions(revision.follows, cap):
            if before.speaker != revision.speaker and before.origin is not Origin.UNTRUSTED:
                for assertion, reasons in _taints(before, outlook, vantage, own=False):
                    if revision.voice is Voice.ASSISTANT or Refusal.NO_EVIDENCE not in reasons:
                        yield assertion, reasons


def _stale(assertion: Assertion, belief: Belief, outlook: Outlook, vantage: Vantage) -> list[Refusal]:
    """Return the reasons against a claim that also hold against the sentence which made it.

    "I lived in Oslo until 2018" and "maybe it is 12" stay true as sentences, whatever becomes of their claims.
    """
    verdict = weigh(belief, outlook, vantage)
    harmless = {Refusal.LOW_CONFIDENCE}
    if assertion.aspect is Aspect.PAST or (assertion.valid_until and assertion.valid_until.at <= assertion.at):
        harmless |= {Refusal.ENDED, Refusal.SUPERSEDED, Refusal.NOT_YET_VALID} - {_FATES.get(belief.fate)}
    elif assertion.aspect is Aspect.EVENT or not (assertion.single or assertion.valid_from or assertion.negated):
        harmless.add(Refusal.NOT_YET_VALID)
    return [reason for reason in verdict.reasons if reason not in harmless]


def _echoed(revision: Revision, text: str, outlook: Outlook, vantage: Vantage) -> Iterator[Taint]:
    """An assistant repeats what it was told, many turns later. Yield the values it names that no longer hold."""
    if revision.voice is not Voice.ASSISTANT:
        return
    for name in dict.fromkeys(name for name, _ in name_candidates(text)):
        for entity in outlook.entities(Term(name)):
            if outlook.degree(entity) > _ECHO_DEGREE:
                continue
            taints = [
                (assertion, _stale(assertion, belief, outlook, vantage))
                for assertion in outlook.mentioning(entity)
                if assertion.origin is not Origin.UNTRUSTED and assertion.single and not assertion.negated
                if (belief := outlook.belief_of(assertion)) and belief.object == entity
            ]
            if all(reasons for _, reasons in taints):
                yield from taints
