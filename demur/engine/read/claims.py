"""claims(), conflicts(), history() and why()."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime

from demur.adjudication.outlook import Beliefs
from demur.core.beliefs import Belief, ConflictStatus
from demur.core.errors import choice
from demur.core.keys.text import required
from demur.core.limits import MAX_NAME_CHARS
from demur.core.listing import Listing
from demur.core.metadata import Metadata, Where
from demur.core.records import Decision, Link, Review
from demur.core.results import Claim, Conflict, DecisionNote, Stats, Why
from demur.core.statements import Term
from demur.core.validity import TimeLike, Window, optional_time
from demur.engine.read.links import listed
from demur.engine.runtime.presenter import Presenter, at_present
from demur.engine.runtime.session import Session
from demur.engine.runtime.terms import Value, term_of
from demur.recall.findings import Filters
from demur.recall.gate import Mode, Vantage, weigh

_ALL = slice(None)


def vantage_at(mode: Mode, valid_at: datetime | None, now: datetime) -> Vantage:
    return Vantage(mode, Window.instant(valid_at or now), now)


def _asked(session: Session, subject: Value | None, predicate: str | None) -> tuple[Term | None, str | None]:
    """Check a caller's subject and predicate, and return the term and the predicate's name that they stand for."""
    ontology = session.settings.ontology
    name = None if predicate is None else ontology.lookup(required(predicate, "predicate", MAX_NAME_CHARS)).name
    return None if subject is None else term_of(session, subject, "subject"), name


def _matching(outlook: Beliefs, subject: Term | None, predicate: str | None) -> Iterator[Belief]:
    if subject is None:
        yield from (belief for belief in outlook.everything() if predicate in (None, belief.lead.predicate))
        return
    for entity in outlook.entities(subject):
        for found in outlook.predicates(entity) if predicate is None else [predicate]:
            yield from outlook.about(entity, found)


def claims(
    session: Session,
    subject: Value | None,
    predicate: str | None,
    mode: str,
    valid_at: TimeLike | None,
    known_at: TimeLike | None,
    where: Metadata | None = None,
    part: slice = _ALL,
) -> Listing[Claim]:
    when, filters = optional_time(valid_at, "valid_at"), Filters(where=Where.of(where))
    with session.reading(optional_time(known_at, "known_at")) as reader:
        vantage = vantage_at(choice(Mode, mode, "mode"), when, reader.now)
        term, name = _asked(session, subject, predicate)
        found = []
        for outlook in reader.outlooks:
            presenter = Presenter(outlook, vantage, session.principal.user)
            for belief in _matching(outlook, term, name):
                if filters.cover(belief, outlook) and not (verdict := weigh(belief, outlook, vantage)).refusals:
                    found.append((belief, verdict, presenter))
        found.sort(key=lambda item: item[0].lead.saying)
        return Listing(Claim, (presenter.claim(belief, verdict) for belief, verdict, presenter in found[part]))


def history(session: Session, subject: Value, predicate: str | None) -> Listing[Claim]:
    """Return every claim about a subject, whatever became of it, with the status that the gate gives it."""
    with session.reading() as reader:
        term, name = _asked(session, subject, predicate)
        found = [
            (belief, Presenter(outlook, at_present(reader.now), session.principal.user).claim(belief))
            for outlook in reader.outlooks
            for belief in _matching(outlook, term, name)
        ]

    def order(belief: Belief) -> tuple[object, ...]:
        bound = belief.start or belief.end
        return bound.at if bound else belief.lead.at, belief.start is not None, belief.lead.saying

    return Listing(Claim, (claim for _, claim in sorted(found, key=lambda pair: order(pair[0]))))


def conflicts(session: Session, status: str, known_at: TimeLike | None) -> Listing[Conflict]:
    wanted = None if status == "all" else choice(ConflictStatus, status, "status")
    with session.reading(optional_time(known_at, "known_at")) as reader:
        found = [
            (
                dispute.sides[0].lead.saying,
                dispute.id,
                Presenter(outlook, at_present(reader.now), session.principal.user).conflict(dispute),
            )
            for outlook in reader.outlooks
            for dispute in outlook.all_disputes()
            if wanted in (None, dispute.status)
        ]
        return Listing(Conflict, (conflict for *_, conflict in sorted(found, key=lambda item: item[:2])))


def _action(decision: Decision) -> str:
    if isinstance(decision, Review):
        return "confirmation" if decision.confirmed else "dismissal"
    return type(decision).__name__.lower()


def why(session: Session, claim_id: str) -> Why:
    with session.reading() as reader:
        outlook, belief = reader.claim(claim_id)
        presenter = Presenter(outlook, at_present(reader.now), session.principal.user)
        claim = presenter.claim(belief)
        own = [*belief.assertions, *belief.retired]
        ended_by = belief.closed_by if belief.closed_by not in belief.assertions else None
        return Why(
            claim=claim,
            evidence=claim.evidence,
            former_evidence=[presenter.evidence(assertion) for assertion in belief.retired],
            ended_by=presenter.evidence(ended_by) if ended_by else None,
            conflicts=[presenter.conflict(dispute) for dispute in outlook.disputes_of(belief)],
            decisions=[
                DecisionNote(
                    action=_action(decision),
                    by=decision.by,
                    at=decision.recorded_at,
                    reason=decision.reason,
                )
                for decision in outlook.decisions_on(own)
                if not isinstance(decision, Link)
            ],
            links=[presenter.link(bond) for bond in listed(outlook.bonds_on(said.id for said in own), outlook)],
        )


def stats(session: Session) -> Stats:
    with session.reading() as reader:
        now, outlooks = at_present(reader.now), reader.outlooks
        ledgers = [ledger for outlook in outlooks for ledger in outlook.ledgers if ledger.records]
        latest = (revisions[-1] for ledger in ledgers for revisions in ledger.sources.values())
        return Stats(
            embedder=session.vault.embedder,
            scopes=len(ledgers),
            sources=sum(not revision.removed and not revision.forgotten for revision in latest),
            awaiting_extraction=sum(len(ledger.pending) for ledger in ledgers),
            claims=Counter(weigh(belief, o, now).status.value for o in outlooks for belief in o.everything()),
            conflicts=Counter(dispute.status.value for outlook in outlooks for dispute in outlook.all_disputes()),
            tombstones=sum(len(ledger.tombstones) for ledger in ledgers),
        )
