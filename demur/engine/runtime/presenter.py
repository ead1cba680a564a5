"""Beliefs and disputes as the public API shows them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from demur.core.beliefs import Belief, Bond, Dispute, Outlook
from demur.core.keys.text import normal, stem, terms, words
from demur.core.ontology import Ontology
from demur.core.records import Assertion
from demur.core.remarks import REMARK
from demur.core.results import Claim, Conflict, Evidence, Link, LinkStatus, Resolution
from demur.core.scopes import breadth, rung_of
from demur.core.statements import Aspect, Origin, Voice
from demur.core.validity import Window, show_time
from demur.english import wording
from demur.english.measures import measure_of
from demur.english.secrets import HIDDEN, Secret
from demur.recall import labels
from demur.recall.findings import turns_of
from demur.recall.gate import Mode, Vantage, Verdict, weigh
from demur.recall.secrecy import Secrecy

_BY_STRENGTH = (Origin.SYSTEM, Origin.USER, Origin.AGENT, Origin.UNTRUSTED)


def at_present(now: datetime) -> Vantage:
    return Vantage(Mode.STRICT, Window.instant(now), now)


def origin_of(belief: Belief) -> Origin:
    return min({assertion.origin for assertion in belief.assertions}, key=_BY_STRENGTH.index)


def details_of(belief: Belief) -> dict[str, str]:
    """Where two assertions give the same role, the later wins."""
    return {role: text for assertion in belief.assertions for role, text in assertion.details}


def _is_across_slots(dispute: Dispute) -> bool:
    slots = {(side.subject, side.lead.predicate) for side in dispute.sides}
    return len(slots) > 1 or dispute.sides[0].lead.predicate == REMARK


def _common_ground(texts: Sequence[str]) -> str:
    """Return the words that all the sides have, and which therefore give none of them away."""
    shared = set.intersection(*(set(terms(text)) for text in texts))
    found = (word for word in words(texts[0]) if stem(word) in shared and word.isalpha() and len(word) > 2)
    return ", ".join(dict.fromkeys(found))


def question(dispute: Dispute, user: str | None) -> str:
    """Word a conflict's question with all its values, secret or not. `user` is addressed as "you"."""
    first = dispute.sides[0]
    leads = [side.lead for side in dispute.sides]
    if _is_across_slots(dispute):
        return f"Which is true: {', or '.join(dict.fromkeys(lead.text for lead in leads))}?"
    stated = [lead for lead in leads if not lead.negated] or leads[:1]
    values = list({normal(lead.object.name): lead.shown for lead in stated}.values())
    subject = None if user is not None and first.subject == normal(user) else stated[0].subject_shown
    return wording.question(subject, stated[0].wording, values)


def _slot_topic(lead: Assertion, ontology: Ontology) -> str:
    subject, known = lead.subject_shown, ontology.by_name.get(lead.predicate)
    if lead.wording in ("is", "are", "tends to") and not known:
        return subject if lead.single else f"something about {subject}"
    if known and known.nouns and known.cardinality == "single":
        return f"{subject}'s {known.nouns[0]}"
    if lead.wording.startswith("'s "):
        return subject + lead.wording.rpartition(" ")[0]
    return f"what {subject} {known.wording if known else lead.wording}"


@dataclass(frozen=True)
class Presenter:
    outlook: Outlook
    vantage: Vantage
    user: str | None

    @cached_property
    def secrecy(self) -> Secrecy:
        return Secrecy(self.outlook)

    def evidence(self, assertion: Assertion, shown: Iterable[Secret] = ()) -> Evidence:
        """A quote gives no secret but those that its claim has `shown`."""
        revision = self.outlook.ledger(assertion.scope).revision_of(assertion)
        quote = self.secrecy.masked(revision.text[slice(*assertion.span)], revision, but=shown)
        return Evidence(
            source_id=assertion.source,
            revision=assertion.revision,
            quote=quote,
            speaker=assertion.speaker,
            at=assertion.at,
            document=revision.speaker if revision.voice is Voice.DOCUMENT else None,
        )

    def claim(self, belief: Belief, verdict: Verdict | None = None) -> Claim:
        verdict = verdict or weigh(belief, self.outlook, self.vantage)
        lead, start, end = belief.lead, belief.start, belief.end
        subject = self.outlook.term_for(belief.subject, lead.subject)
        scope = max({assertion.scope for assertion in belief.assertions}, key=lambda key: (breadth(key), key))
        spans = {(a.scope, a.source, a.revision, a.span): a for a in belief.assertions}
        number, unit = measure_of(lead)
        secrets = self.secrecy.given_by(belief)
        return Claim(
            id=belief.id,
            subject=subject.name,
            subject_qualifier=subject.qualifier,
            predicate=lead.predicate,
            object=self.outlook.term_for(belief.object, lead.object).name,
            negated=lead.negated,
            is_event=lead.aspect is Aspect.EVENT,
            text=lead.text,
            valid_from=start.at if start else None,
            valid_until=end.at if end else None,
            valid_from_precision=start.precision if start else None,
            valid_until_precision=end.precision if end else None,
            valid_from_basis=start.basis if start else None,
            valid_until_basis=end.basis if end else None,
            recorded_at=min(assertion.recorded_at for assertion in belief.assertions),
            status=verdict.status,
            standing=labels.standing(belief),
            origin=origin_of(belief),
            scope=rung_of(scope),
            scope_key=scope,
            confidence=max(assertion.confidence for assertion in belief.assertions),
            labels=labels.labels(belief, verdict, self.vantage.now) + ["sensitive"] * bool(secrets),
            evidence=[self.evidence(assertion, secrets) for assertion in spans.values()],
            details=details_of(belief),
            number=number,
            unit=unit,
        )

    def _masked_sides(self, dispute: Dispute) -> list[str]:
        sides = [(s.lead.object.name if s.lead.predicate == REMARK else s.lead.text, s) for s in dispute.sides]
        return [self.secrecy.masked(text, *turns_of(side, self.outlook)).replace(HIDDEN, "") for text, side in sides]

    def topic(self, dispute: Dispute, ontology: Ontology) -> str:
        """Say what a conflict is about, without naming any side of it."""
        first = dispute.sides[0]
        if not _is_across_slots(dispute):
            return self.secrecy.masked(_slot_topic(first.lead, ontology), *turns_of(first, self.outlook))
        speakers = " and ".join(dict.fromkeys(side.lead.speaker for side in dispute.sides))
        shared = _common_ground(self._masked_sides(dispute))
        return f"something that {speakers} said" + (f" ({shared})" if shared else "")

    def question(self, dispute: Dispute) -> str:
        """Return what to ask in order to settle a conflict. Secrets are told apart by who gave them, and when."""
        secrets = [secret for side in dispute.sides for secret in self.secrecy.given_by(side)]
        if not secrets:
            return question(dispute, self.user)
        leads = [side.lead for side in dispute.sides]
        speakers = ["you" if normal(lead.speaker) == normal(self.user or "") else lead.speaker for lead in leads]
        sides = [f"the one that {who} gave on {show_time(lead.at)}" for who, lead in zip(speakers, leads, strict=True)]
        return f"Which {secrets[0].noun} is right: {', or '.join(sides)}?"

    def conflict(self, dispute: Dispute) -> Conflict:
        resolution = None
        if settled := dispute.settlement:
            resolution = Resolution(
                kept=[belief.id for belief in settled.kept],
                by=None if settled.policy else settled.by,
                policy=settled.by if settled.policy else None,
                reason=settled.reason,
                at=settled.at,
                changed_at=settled.changed_at,
            )
        return Conflict(
            id=dispute.id,
            status=dispute.status,
            claims=[self.claim(side) for side in dispute.sides],
            question=self.question(dispute),
            reason=dispute.cause,
            resolution=resolution,
        )

    def link(self, bond: Bond) -> Link:
        earlier, later = (next(filter(None, map(self.outlook.belief_of, side))) for side in (bond.earlier, bond.later))
        return Link(
            id=bond.link.id,
            status=LinkStatus(bond.certainty.value),
            relation=bond.link.bearing,
            earlier=self.claim(earlier),
            later=self.claim(later),
            score=bond.link.score,
            by=bond.link.by,
        )
