"""What a reader should know about a claim beyond its status."""

import re
from datetime import datetime

from demur.core.beliefs import Belief, ConflictStatus
from demur.core.keys.values import analyse
from demur.core.results import Standing
from demur.core.statements import Aspect, Origin, TermKind
from demur.core.validity import DAY
from demur.english import signals
from demur.recall.gate import Verdict

VERIFY_AFTER_DAYS = 30

_OPERATIONAL = ("runs_in", "runs_on")
_PASSING_PREDICATES = ("works_on", "plans_to", "is_in", "is_at", "is_on", "feels")


def standing(belief: Belief) -> Standing:
    """Corroboration takes a second speaker, or a second document. An agent's echo is neither."""
    if belief.confirmed:
        return Standing.CONFIRMED
    witnesses = {
        assertion.speaker if assertion.origin is Origin.USER else (assertion.scope, assertion.source)
        for assertion in belief.assertions
        if assertion.origin.is_personal
    }
    return Standing.CORROBORATED if len(witnesses) > 1 else Standing.OBSERVED


def age_in_days(belief: Belief, now: datetime) -> float:
    return max(0.0, (now - belief.assertions[-1].at).total_seconds() / DAY)


def is_pinned(belief: Belief) -> bool:
    return belief.mark is not None and belief.mark.pinned


def is_passing(belief: Belief) -> bool:
    """Tell a state of the moment ("is tired", "is working on X") from a durable fact."""
    lead = belief.lead
    if lead.aspect is not Aspect.STATE or not lead.changeable or is_pinned(belief):
        return False
    if lead.subject.type == "person" and (
        lead.predicate in _PASSING_PREDICATES or lead.object.name.lower() in signals.MOODS
    ):
        return True
    return not lead.single and bool(re.match(r"(?:is|are) \w+ing\b", lead.wording))


def _is_operational(belief: Belief) -> bool:
    """Tell whether it is the state of a system, which may have changed without anyone saying so."""
    lead = belief.lead
    if (
        lead.aspect is not Aspect.STATE
        or not lead.changeable
        or lead.subject.type
        or lead.subject.kind is TermKind.SPEAKER
    ):
        return False
    value = analyse(lead.object.name)
    identifier = lead.object.kind is TermKind.NAME and bool(value.numbers) and " " not in lead.object.name
    return lead.predicate in _OPERATIONAL or value.side is not None or identifier


def labels(belief: Belief, verdict: Verdict, now: datetime) -> list[str]:
    flags = {
        "outdated": verdict.outdated,
        "challenged": any(dispute.status is ConflictStatus.SUSPECTED for dispute in verdict.disputes),
        "evidence_removed": belief.orphaned,
        "pinned": is_pinned(belief),
        "passing": is_passing(belief),
        "verify_before_acting": _is_operational(belief) and age_in_days(belief, now) > VERIFY_AFTER_DAYS,
    }
    return [reason.value for reason in verdict.reasons] + [label for label, applies in flags.items() if applies]
