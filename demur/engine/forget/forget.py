"""forget(), its tombstones, and compact()."""

from collections.abc import Sequence
from contextlib import ExitStack, suppress
from datetime import datetime
from functools import partial
from itertools import takewhile
from typing import NamedTuple

from demur.adjudication.outlook import Beliefs
from demur.core import results
from demur.core.errors import InvalidInputError, NotFoundError, PermissionDeniedError
from demur.core.keys.ids import make_id
from demur.core.keys.text import required
from demur.core.ledger import Ledger
from demur.core.limits import MAX_NAME_CHARS
from demur.core.listing import Listing
from demur.core.records import Lift, Record, Revision, Tombstone
from demur.core.results import Claim, Forgotten, Receipt, Rejection, RejectionReason
from demur.core.scopes import Role, belongs_to, session_scope
from demur.engine.forget import targets
from demur.engine.forget.erasure import Erasure
from demur.engine.forget.rewriting import Rewriting
from demur.engine.runtime.presenter import Presenter, at_present
from demur.engine.runtime.retry import retried
from demur.engine.runtime.session import Reader, Session
from demur.engine.runtime.terms import Value, term_of
from demur.engine.runtime.transaction import writing, writing_all
from demur.engine.write.confidences import regretted
from demur.engine.write.edit import find_source
from demur.importers.messages import source_id


class Named(NamedTuple):
    """What the caller says to forget."""

    claim: str | None
    source: str | None
    session: str | None
    user: str | None
    entity: Value | None


def forget(session: Session, named: Named, scope: str | None, *, dry_run: bool) -> Forgotten:
    given = [(kind, target) for kind, target in named._asdict().items() if target is not None]
    if len(given) != 1:
        raise InvalidInputError(f"Say what to forget with exactly one of: {', '.join(f'{k}=' for k in named._fields)}.")
    [(kind, target)] = given
    if kind == "user" and scope is not None:
        raise InvalidInputError("user= erases a user from every scope, and does not go with scope=.")
    if kind in ("user", "session"):
        named = named._replace(**{kind: required(target, kind, MAX_NAME_CHARS)})
    with session.locked():
        scopes = _reach(session, named)
    with ExitStack() as turns:
        # A turn that is being extracted from has been screened against the tombstones as they were.
        for key in sorted(scopes):
            turns.enter_context(session.vault.turn(key))
        with session.reading() as reader:
            found = [e for e in _select(session, reader, named, scope, scopes) if e]
            erasures = _permitted(session, kind, target, found)
            preview = _preview(session, erasures, [e for e in found if not any(e is x for x in erasures)], reader.now)
            if dry_run:
                return preview
            return preview.model_copy(update={"tombstones": _erase(session, kind, erasures)})


def _reach(session: Session, named: Named) -> set[str]:
    """Return the scopes that the call may touch. The caller holds the store."""
    principal, store = session.principal, session.vault.store
    if (name := named.user) is not None:
        is_self = name == principal.user and principal.role in (Role.MEMBER, Role.REVIEWER)
        if not is_self and (principal.role is not Role.OWNER or principal.user is None):
            raise PermissionDeniedError("Only a member or a reviewer of that name, or an owner, may forget a user.")
        own = (key for key in store.positions if belongs_to(key, name))
        return {f"user:{name}", *own, *store.scopes_reached_by(f"user:{name}", name)}
    scopes = set(session.scopes())
    if not principal.group:  # what is said in a group must not depend on anyone's private scopes
        known = (*store.positions, *store.scopes_reached_by(principal.author, principal.name))
        scopes.update(key for key in known if _is_own(session, key))
    if named.session is not None and principal.user is not None:
        scopes.add(session_scope(principal.user, named.session))
    return scopes


def _select(session: Session, reader: Reader, named: Named, scope: str | None, reach: set[str]) -> list[Erasure]:
    if named.user is not None:
        return targets.user(session, named.user, sorted(reach))
    wanted = None if scope is None else session.principal.locate(scope)
    if named.source is not None:
        erasures = targets.source(session, find_source(session, source_id(named.source, "source_id"), scope), reach)
    elif named.claim is not None:
        erasures = targets.claim(session, *reader.claim(named.claim), reach)
    elif named.session is not None:
        erasures = targets.conversation(session, named.session, reach)
    else:
        erasures = targets.entity(session, term_of(session, named.entity, "entity"), reach)
    return [erasure for erasure in erasures if wanted in (None, erasure.ledger.scope)]


def _is_own(session: Session, scope: str) -> bool:
    """Tell whether a scope is one of the principal's private ones, which may lie outside its present ladder."""
    principal = session.principal
    return principal.role in (Role.MEMBER, Role.REVIEWER) and belongs_to(scope, principal.user or "")


def _permitted(session: Session, kind: str, target: Value, found: Sequence[Erasure]) -> list[Erasure]:
    if kind == "user":
        return list(found)
    if not found:
        raise NotFoundError(f"There is no {kind} {target!r}.")
    principal = session.principal
    allowed = [e for e in found if principal.may_decide(e.ledger.scope) or _is_own(session, e.ledger.scope)]
    holding = [erasure for erasure in found if erasure.assertions or erasure.emptied] or found
    if not any(erasure is other for erasure in holding for other in allowed):
        principal.check_decide(holding[0].ledger.scope, "forget")
    return allowed


def _preview(session: Session, erasures: Sequence[Erasure], kept: Sequence[Erasure], now: datetime) -> Forgotten:
    principal, judge = session.principal, session.judge()
    gone = {key for erasure in erasures for key in erasure.assertions}
    claims: dict[str, Claim] = {}
    losses: list[tuple[Revision, list[str]]] = []
    for erasure in erasures:
        scope = erasure.ledger.scope
        if principal.may_read(scope) or _is_own(session, scope):
            outlook = session.fold_for(scope, judge)
        else:
            outlook = Beliefs([_written_by(principal.author, erasure.ledger)], judge)
        ledger, presenter = outlook.ledger(scope), Presenter(outlook, at_present(now), principal.user)
        losses += [(turn, words) for turn, words in erasure.losses() if turn in ledger.revisions(turn.source)]
        for belief in filter(None, map(outlook.find, erasure.assertions)):
            if belief.id not in claims and gone.issuperset(said.id for said in belief.assertions):
                claims[belief.id] = presenter.claim(belief)
    losses.sort(key=lambda loss: (loss[0].scope, loss[0].seq))
    return Forgotten(
        claims=list(claims.values()),
        sources=list(dict.fromkeys(turn.source for turn, _ in losses)),
        passages=list(dict.fromkeys(passage for _, words in losses for passage in words)),
        kept_in=[erasure.ledger.scope for erasure in kept],
        tombstones=[],
    )


def _written_by(author: str, ledger: Ledger) -> Ledger:
    """Return all that someone may be shown of a scope that they can no longer read: their own words."""
    own = [turn for turns in ledger.sources.values() for turn in takewhile(lambda r: r.author == author, turns)]
    records: list[Record] = [*own, *(said for turn in own for said in ledger.said_in(turn))]
    return Ledger(ledger.scope, sorted(records, key=lambda record: record.seq))


def _erase(session: Session, kind: str, erasures: Sequence[Erasure]) -> list[str]:
    judge, rewrites = session.judge(), []
    for erasure in erasures:
        scope = erasure.ledger.scope
        name = "" if kind == "user" else make_id("f", scope, erasure.ledger.head + 1)
        folds = [session.vault.beliefs([scope], judge), session.fold_for(scope, judge)]
        rewrites.append((name, *Rewriting(erasure, folds, name).result(session)))
    with writing_all(session, [erasure.ledger.scope for erasure in erasures], "forget") as writes:
        for erasure, write, (name, rewritten, erased, vectors) in zip(erasures, writes, rewrites, strict=True):
            write.rewrite(rewritten, erased, vectors)
            if name:
                write.add(
                    Tombstone, id=name, kind=kind, hashes=tuple(sorted(erasure.hashes)), by=session.principal.name
                )
                write.targets.append(name)
    return [name for name, *_ in rewrites if name]


def take_back(session: Session, receipt: Receipt) -> Receipt:
    """Obey a "please don't remember that" which came after its turn was stored, where the person may forget."""
    for scope, source in regretted(session, receipt):
        with suppress(PermissionDeniedError, NotFoundError):
            retried(partial(forget, session, Named(None, source, None, None, None), scope, dry_run=False))
            left_out = Rejection(source_id=source, reason=RejectionReason.OFF_RECORD)
            receipt = Receipt.combined([receipt, Receipt(rejected=[left_out])])
    return receipt


def tombstones(session: Session) -> Listing[results.Tombstone]:
    with session.locked():
        found = [t for scope in session.scopes() for t in session.vault.ledger(scope).tombstones.values()]
    shown = (results.Tombstone(id=t.id, kind=t.kind, scope=t.scope, by=t.by, at=t.recorded_at) for t in found)
    return Listing(results.Tombstone, sorted(shown, key=lambda tombstone: tombstone.at))


def lift(session: Session, tombstone_id: str) -> None:
    with session.locked():
        scope = next((found.scope for found in tombstones(session) if found.id == tombstone_id), None)
        if scope is None:
            raise NotFoundError(f"There is no tombstone {tombstone_id!r}.")
        session.principal.check_decide(scope, "lift a tombstone")
        with writing(session, scope, "lift") as write:
            write.targets.append(write.add(Lift, tombstone=tombstone_id, by=session.principal.name).tombstone)


def compact(session: Session) -> None:
    session.check_writable()
    if session.principal.role in (Role.GUEST, Role.AUDITOR):
        raise PermissionDeniedError(f"The role {str(session.principal.role)!r} may not compact the store.")
    with session.locked():
        session.vault.store.compact()
