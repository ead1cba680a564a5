"""The one place that decides what may be shown. Every read path asks it, and it gives its reasons.

`cutting` applies its verdicts to the words of a passage.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from demur.core.beliefs import Belief, ConflictStatus, Dispute, Outlook, Status
from demur.core.records import Assertion
from demur.core.results import Refusal
from demur.core.statements import Aspect
from demur.core.validity import Window

MIN_CONFIDENCE = 0.5


class Mode(StrEnum):
    STRICT = "strict"
    CURRENT = "current"
    HISTORICAL = "historical"
    ASSOCIATIVE = "associative"


OVER = frozenset({Refusal.ENDED, Refusal.SUPERSEDED})
_CONTESTED = frozenset({Refusal.DISPUTED, Refusal.OUTRANKED})
_TOLERATED = {
    Mode.STRICT: frozenset(),
    Mode.CURRENT: _CONTESTED,
    Mode.HISTORICAL: _CONTESTED | OVER | {Refusal.EXPIRED},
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
    looks_back: bool = False  # the question asks for what is over

    def blocking(self, reasons: Sequence[Refusal]) -> list[Refusal]:
        if not reasons:
            return []
        tolerated = _TOLERATED[self.mode] | OVER if self.looks_back else _TOLERATED[self.mode]
        return [reason for reason in reasons if reason not in tolerated]


@dataclass(frozen=True, slots=True)
class Verdict:
    reasons: list[Refusal]  # all that strict recall would hold against it
    refusals: list[Refusal]  # those that this mode does not tolerate
    disputes: Sequence[Dispute] = ()
    outdated: bool = False  # something has likely taken its place; it may be shown, but only with that

    @property
    def is_clear(self) -> bool:
        return not (self.reasons or self.outdated or self.disputes)

    @property
    def status(self) -> Status:
        return next((status for reason, status in _STATUS.items() if reason in self.reasons), Status.ACTIVE)


def weigh(belief: Belief, outlook: Outlook, vantage: Vantage) -> Verdict:
    """Decide on a claim."""
    disputes = outlook.disputes_of(belief)
    reasons = list(dict.fromkeys(_reasons(belief, disputes, vantage)))
    overtaken = any(later.at.timestamp() < vantage.window.end for later in belief.updated_by)
    return Verdict(reasons, vantage.blocking(reasons), disputes, overtaken and belief.closed_by is None)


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


def weigh_wording(assertion: Assertion, belief: Belief, outlook: Outlook, vantage: Vantage) -> Verdict:
    """Decide on the words that made a claim.

    "I lived in Oslo until 2018" and "maybe it is 12" stay true as sentences, whatever becomes of their claims.
    """
    verdict = weigh(belief, outlook, vantage)
    if not (verdict.reasons or verdict.disputes):
        return verdict
    harmless = {Refusal.LOW_CONFIDENCE}
    if assertion.aspect is Aspect.PAST or (assertion.valid_until and assertion.valid_until.at <= assertion.at):
        harmless |= {Refusal.ENDED, Refusal.SUPERSEDED, Refusal.NOT_YET_VALID} - {_FATES.get(belief.fate)}
    elif assertion.aspect is Aspect.EVENT or not (assertion.single or assertion.valid_from or assertion.negated):
        harmless.add(Refusal.NOT_YET_VALID)
    reasons = [reason for reason in verdict.reasons if reason not in harmless]
    unsettled = [dispute for dispute in verdict.disputes if dispute.settlement is None]
    return Verdict(reasons, vantage.blocking(reasons), unsettled, verdict.outdated)


def stored_status(belief: Belief, disputes: Sequence[Dispute]) -> Status:
    """Return the status as far as it does not depend on the time asked about."""
    if belief.fate is not Status.ACTIVE:
        return belief.fate
    for dispute in disputes:
        if any(dispute.contested(belief)):
            return Status.DISPUTED if dispute.status is ConflictStatus.OPEN else Status.OUTRANKED
    if belief.closed_by:
        return Status.SUPERSEDED
    return Status.ENDED if belief.lead.aspect is Aspect.PAST else Status.ACTIVE
