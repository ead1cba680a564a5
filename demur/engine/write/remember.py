"""remember(): a structured fact, whose source is the call."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

from demur.core.errors import InvalidInputError, choice
from demur.core.keys.text import required
from demur.core.ledger import Ledger
from demur.core.limits import MAX_NAME_CHARS, MAX_VALUE_CHARS
from demur.core.metadata import Metadata, encode_metadata
from demur.core.ontology import Predicate
from demur.core.records import Revision
from demur.core.results import Receipt, Rejection, RejectionReason
from demur.core.statements import Aspect, Cue, Origin, Statement, Voice, restated
from demur.core.validity import Bound, TimeLike, optional_time
from demur.engine.link.turns import wider_scopes
from demur.engine.runtime.audit import record_refusal
from demur.engine.runtime.session import Session
from demur.engine.runtime.terms import Value, term_of
from demur.engine.write.drafts import Draft
from demur.engine.write.edit import check_may_revise
from demur.engine.write.pipeline import fresh_ids, store
from demur.english.wording import sentence
from demur.extraction.base import Reading
from demur.importers.messages import source_id


def speaking_as(session: Session, origin: str | None) -> tuple[Origin, str]:
    """Return the origin and the speaker of a fact that the principal states."""
    principal = session.principal
    default = Origin.AGENT if principal.user is None else Origin.USER
    stated = default if origin is None else choice(Origin, origin, "origin")
    return stated, principal.agent or "assistant" if stated is Origin.AGENT else principal.name


@dataclass(frozen=True, slots=True)
class Fact:
    """A fact as the caller gave it, not yet checked."""

    subject: Value
    predicate: str
    value: Value
    valid_from: TimeLike | None
    valid_until: TimeLike | None
    negated: bool
    evidence: str | None


def remember(
    session: Session,
    fact: Fact,
    *,
    id: str | None,
    at: TimeLike | None,
    scope: str | None,
    origin: str | None,
    replace: bool,
    metadata: Metadata | None = None,
) -> Receipt:
    key = session.principal.target(scope)
    session.principal.check_write(key)
    stated, speaker = speaking_as(session, origin)
    name = None if id is None else source_id(id)
    if replace and name is None:
        raise InvalidInputError("replace=True needs id=, to say which fact the new value replaces.")
    statement = _statement(session, fact)
    text = statement.text if fact.evidence is None else required(fact.evidence, "evidence", MAX_VALUE_CHARS)
    statement = restated(statement, span=(0, len(text)))
    said, tagged = optional_time(at, "at"), encode_metadata(metadata)
    if session.is_excluded(session.principal.session or ""):
        record_refusal(session, key, "remember", RejectionReason.EXCLUDED_SESSION.value, [name] if name else [])
        return Receipt(rejected=[Rejection(source_id=name, reason=RejectionReason.EXCLUDED_SESSION)])
    with session.vault.turn(key):
        with session.locked():
            ledger = session.vault.ledger(key)
            if not statement.single and _is_documented_as_single(session, key, statement):
                statement = restated(statement, single=True)
            earlier = ledger.remembered(name or "")
            # A sync may return to an earlier value, so with `replace` only the present one is a repeat.
            repeats = any(_says(ledger, revision, statement) for revision in (earlier[-1:] if replace else earlier))
            had = earlier[-1].metadata if earlier else ""
            if repeats and (tagged in ("", had) or not _says(ledger, earlier[-1], statement)):
                return Receipt()
            draft = Draft(
                source=name or next(fresh_ids(ledger)),
                text=text,
                at=earlier[-1].at if earlier and not replace else said or session.now(),
                speaker=speaker,
                voice=Voice.FACT,
                origin=stated,
                session=session.principal.session or "",
                metadata=tagged or had,
                reading=Reading([statement]),
            )
            if earlier:
                check_may_revise(session, earlier)
            if earlier and replace and not earlier[-1].removed:
                if draft.at < earlier[-1].at:
                    raise InvalidInputError(f"at is before the value that it replaces ({earlier[-1].at.isoformat()}).")
                draft.succeeds = True
                draft.reading = Reading(_succession(ledger.said_in(earlier[-1]), statement))
        return store(session, key, [draft], "remember")


def _is_documented_as_single(session: Session, scope: str, statement: Statement) -> bool:
    """An open predicate takes many values, unless a document that this scope's readers see gives it as an attribute."""
    subject = statement.subject.key
    for ledger in map(session.vault.ledger, (scope, *wider_scopes(session, scope))):
        for key in (subject, *ledger.long_forms.get(subject, ())):
            shelf = ledger.shelves.get(key, {}).get(statement.predicate)
            for said in chain(*shelf.families.values()) if shelf and shelf.undivided else ():
                if said.single and ledger.revision_of(said).voice is Voice.DOCUMENT:
                    return True
    return False


def _statement(session: Session, fact: Fact) -> Statement:
    start, end = optional_time(fact.valid_from, "valid_from"), optional_time(fact.valid_until, "valid_until")
    if start and end and end <= start:
        raise InvalidInputError(f"valid_until ({end.isoformat()}) must be after valid_from ({start.isoformat()}).")
    ontology = session.settings.ontology
    predicate = ontology.lookup(required(fact.predicate, "predicate", MAX_NAME_CHARS))
    single = ontology.is_single(predicate)
    about, what = (
        term_of(session, fact.subject, "subject"),
        term_of(session, fact.value, "object", common=not single),
    )
    wording = _wording(predicate)
    return Statement(
        subject=about,
        predicate=predicate.name,
        object=what,
        wording=wording,
        text=sentence(about.name, wording, what.name, negated=bool(fact.negated)),
        negated=bool(fact.negated),
        cue=Cue.CHANGE if start and not end else Cue.NONE,  # to give a start is to announce one
        valid_from=Bound(start) if start else None,
        valid_until=Bound(end) if end else None,
        single=single,
        changeable=predicate.changeable,
    )


def _wording(predicate: Predicate) -> str:
    """Word "locker_number" as an attribute, and "plays" or "reported_by" as a verb."""
    first, *rest = predicate.wording.split()
    verbal = (first.endswith(("s", "ed")) and not first.endswith(("ss", "us"))) or first == "can"
    if predicate.phrasings or verbal:
        return predicate.wording
    return (
        f"is {predicate.wording}" if rest and len(rest[-1]) <= 2 and rest[-1] != "id" else f"'s {predicate.wording} is"
    )


def _gist(statement: Statement) -> tuple[object, ...]:
    s = statement
    return s.subject.key, s.predicate, s.object.key, s.negated, s.valid_from, s.valid_until


def _says(ledger: Ledger, revision: Revision, statement: Statement) -> bool:
    return any(said.is_claim and _gist(said) == _gist(statement) for said in ledger.said_in(revision))


def _succession(previous: Sequence[Statement], new: Statement) -> list[Statement]:
    """Return statements that end the previous value and begin the new one."""
    timing = {"cue": Cue.CHANGE, "changeable": True, "span": new.span}
    endings = [
        restated(
            old,
            negated=not old.negated,
            aspect=Aspect.ENDING,
            valid_from=new.valid_from,
            valid_until=None,
            **timing,
        )
        for old in previous
        if old.is_claim and _gist(old)[:4] != _gist(new)[:4]
    ]
    return [*endings, restated(new, **timing)]
