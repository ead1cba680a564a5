"""correct(): replacing a claim's value, on evidence."""

from dataclasses import replace

from demur.core.beliefs import Belief, Status
from demur.core.errors import InvalidInputError
from demur.core.keys.ids import make_id
from demur.core.keys.text import required
from demur.core.limits import MAX_VALUE_CHARS
from demur.core.results import Receipt
from demur.core.statements import Aspect, Cue, Origin, Statement, Term, Voice, restated
from demur.engine.runtime.choices import deciding_scope
from demur.engine.runtime.presenter import origin_of
from demur.engine.runtime.session import Session
from demur.engine.runtime.terms import Value, term_of
from demur.engine.write.drafts import Draft
from demur.engine.write.pipeline import store
from demur.engine.write.remember import speaking_as
from demur.english.wording import sentence
from demur.extraction.base import Reading

# Two values less alike than this are different things, not a mended version of one.
MIN_LIKENESS = 0.5


def correct(session: Session, claim_id: str, value: Value, evidence: str | None, origin: str | None) -> Receipt:
    if evidence is None:
        raise InvalidInputError("A correction needs evidence=: the text that shows the new value.")
    text = required(evidence, "evidence", MAX_VALUE_CHARS)
    stated, speaker = speaking_as(session, origin)
    principal = session.principal
    with session.reading() as reader:
        scope = deciding_scope([reader.claim(claim_id)[1]])
    with session.vault.turn(scope):
        with session.reading() as reader:
            outlook, belief = reader.claim(claim_id)
            personal = principal.user is not None and stated.is_personal
            own = all(outlook.ledger(a.scope).revision_of(a).author == principal.author for a in belief.assertions)
            principal.check_write(scope)
            if personal and (belief.confirmed or not own):
                principal.check_decide(scope, "correct another's claim")
            term = term_of(session, value, "object", common=not belief.lead.single)
            ledger = session.vault.ledger(scope)
            source = make_id("fix", belief.id)
            made = [said for revision in ledger.sources.get(source, ()) for said in ledger.said_in(revision)[-1:]]
            if term.key == belief.object or (
                made and made[-1].object.key == term.key and not ledger.sources[source][-1].removed
            ):
                return Receipt()
            if belief.fate is not Status.ACTIVE and not made:
                raise InvalidInputError(
                    f"The claim {belief.id!r} is {belief.fate.value}, so there is nothing to correct."
                )
            approved = any(found.confirmed for found in map(outlook.belief_of, made) if found)
            if not personal and (approved or any(said.origin.is_personal for said in made)):
                source = make_id("fix", belief.id, ledger.head)  # an agent never overwrites a person's correction
            statements = _statements(belief, term, text)
        if not personal and _needs_review(session, belief, term):
            stated = Origin.UNTRUSTED
        at = max(session.now(), belief.assertions[-1].at)
        draft = Draft(
            source=source,
            text=text,
            at=at,
            speaker=speaker,
            voice=Voice.FACT,
            origin=stated,
            reading=Reading(statements),
        )
        return store(session, scope, [draft], "correct")


def _statements(belief: Belief, term: Term, evidence: str) -> list[Statement]:
    old, span = belief.lead, (0, len(evidence))
    term = replace(term, type=term.type or old.object.type)
    withdrawal = restated(old, aspect=Aspect.WITHDRAWAL, span=span, targets=belief.side)
    text = sentence(old.subject_shown, old.wording, term.name, negated=old.negated)
    cue = Cue.CHANGE if old.cue is Cue.CHANGE else Cue.NONE
    new = restated(
        old,
        object=term,
        text=text,
        span=span,
        cue=cue,
        confidence=1.0,
        valid_from=belief.start,
        valid_until=belief.end,
    )
    return [withdrawal, new]


def _needs_review(session: Session, belief: Belief, term: Term) -> bool:
    """An agent may mend its own claims in small ways. Anything more waits for a person."""
    if belief.confirmed or origin_of(belief) is not Origin.AGENT:
        return True
    model = session.embedder
    old, new = model([belief.lead.object.name, term.name])
    return (float(old @ new) - model.baseline) / (1 - model.baseline) < MIN_LIKENESS
