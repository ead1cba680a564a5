"""The audit log: recording refused writes, and audit(). A write that succeeds brings its own row."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict
from datetime import datetime
from typing import TypeVar

from demur.core.change import AuditRow, Change
from demur.core.errors import DemurError, InvalidInputError, NotFoundError, PermissionDeniedError
from demur.core.listing import Listing
from demur.core.results import AuditEvent
from demur.core.scopes import GLOBAL, Principal, Role
from demur.core.validity import TimeLike, optional_time, to_time
from demur.engine.runtime.retry import retried
from demur.engine.runtime.session import Session

T = TypeVar("T")

_OUTCOMES = {PermissionDeniedError: "permission_denied", InvalidInputError: "invalid_input", NotFoundError: "not_found"}


def attempt(session: Session, action: str, scope: str | None, call: Callable[[], T]) -> T:
    """Run a call that writes, and leave a row if it is refused."""
    try:
        return retried(call)
    except (PermissionDeniedError, InvalidInputError, NotFoundError) as error:
        named = error.scope if isinstance(error, PermissionDeniedError) else None
        with suppress(DemurError):  # the refusal is what the caller needs to hear of
            outcome = next(code for kind, code in _OUTCOMES.items() if isinstance(error, kind))
            record_refusal(session, named or _home(session.principal, scope), action, outcome)
        raise


def _home(principal: Principal, named: str | None) -> str:
    with suppress(DemurError):
        if principal.may_write(scope := principal.target(named)):
            return scope
    return principal.ladder[0]


def record_refusal(session: Session, scope: str, action: str, outcome: str, targets: Sequence[str] = ()) -> None:
    session.check_writable()
    with session.locked():
        row = AuditRow(session.now(), scope, session.principal.author, action, outcome, tuple(targets))
        session.vault.commit([Change(scope, audit=[row])])


def visible_rows(session: Session, since: datetime | None = None, until: datetime | None = None) -> list[AuditRow]:
    """A principal sees its own rows, and everyone's in the scopes that it oversees."""
    principal = session.principal

    def is_visible(row: AuditRow) -> bool:
        if row.actor == principal.author:
            return principal.may_read(row.scope) or row.outcome == _OUTCOMES[PermissionDeniedError]
        oversees = principal.role in (Role.OWNER, Role.AUDITOR) or principal.may_decide(row.scope)
        return oversees and principal.may_read(row.scope)

    with session.locked():
        scopes = None if principal.reads_beyond_ladder else principal.ladder
        return list(filter(is_visible, session.vault.store.audit(scopes, principal.author, since, until)))


def audit(session: Session, since: TimeLike | None, until: TimeLike | None) -> Listing[AuditEvent]:
    rows = visible_rows(session, optional_time(since, "since"), optional_time(until, "until"))
    return Listing(AuditEvent, (AuditEvent(**asdict(row)) for row in rows))


def prune(session: Session, before: TimeLike) -> int:
    """Each actor's last row in a scope stays, since forgetting a user finds their decisions by it."""
    session.principal.check_owner("prune the audit log")
    session.check_writable()
    with session.locked():
        note = AuditRow(session.now(), GLOBAL, session.principal.author, "prune_audit", "done")
        return session.vault.store.prune_audit(to_time(before, "before"), note)
