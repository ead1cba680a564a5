"""A person's decisions on conflicts and claims."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime

from demur.core.beliefs import Belief, Cause, ConflictStatus, Dispute, Status
from demur.core.errors import InvalidInputError
from demur.core.keys.text import required
from demur.core.limits import MAX_VALUE_CHARS
from demur.core.records import Approval, Mark, Reopening, Resolution, Retraction
from demur.core.results import Claim, Conflict
from demur.core.validity import TimeLike, optional_time
from demur.engine.runtime.choices import BOTH, deciding_scope, newest, resolution_fields
from demur.engine.runtime.presenter import Presenter, at_present
from demur.engine.runtime.session import Session
from demur.engine.runtime.transaction import Write, writing


def reason_text(reason: str | None) -> str:
    return "" if reason is None or reason == "" else required(reason, "reason", MAX_VALUE_CHARS)


@contextmanager
def _deciding(session: Session, sides: Sequence[Belief], action: str, target: str) -> Iterator[Write]:
    scope = deciding_scope(sides)
    session.principal.check_decide(scope, action)
    with writing(session, scope, action) as write:
        write.targets.append(target)
        yield write


def record_resolution(write: Write, dispute: Dispute, keep: str, reason: str, changed_at: datetime | None) -> None:
    if dispute.settlement is not None:
        kept = [side.id for side in dispute.settlement.kept]
        same = kept == {BOTH: [side.id for side in dispute.sides], "neither": []}.get(str(keep), [keep])
        if same and dispute.settlement.changed_at == changed_at:
            return
        raise InvalidInputError(f"The conflict {dispute.id!r} is already resolved. Reopen it to decide otherwise.")
    fields = resolution_fields(dispute, keep, changed_at)
    write.add(Resolution, by=write.session.principal.name, reason=reason, **fields)


def _as_it_stands(write: Write, dispute: Dispute) -> Conflict:
    """Show a conflict after a decision. A reopened one may have joined another."""
    view = write.view()
    sides = filter(None, (view.find(side.id) for side in dispute.sides))
    found = [current for side in sides for current in view.disputes_of(side)]
    unsettled = next((current for current in found if current.settlement is None), dispute)
    return write.presenter().conflict(next((current for current in found if current.id == dispute.id), unsettled))


def resolve(
    session: Session,
    conflict_id: str,
    keep: str,
    reason: str | None,
    changed_at: TimeLike | None,
    seen: Collection[str] | None = None,
) -> Conflict:
    why, when = reason_text(reason), optional_time(changed_at, "changed_at")
    if seen is not None and (isinstance(seen, str) or not all(isinstance(name, str) for name in seen)):
        raise InvalidInputError("seen must be a list of claims' ids.")
    with session.reading() as reader:
        _, dispute = reader.conflict(conflict_id)
        if seen is not None and set(seen) != {side.id for side in dispute.sides}:
            raise InvalidInputError("The conflict changed after it was shown, so nothing was decided.")
        with _deciding(session, dispute.sides, "resolve", dispute.id) as write:
            record_resolution(write, dispute, keep, why, when)
        return _as_it_stands(write, dispute)


def resolve_all(
    session: Session, keep: str | Callable[[Conflict], str | None], reason: str | None, *, dry_run: bool
) -> list[tuple[Conflict, str]]:
    """Settle every open conflict that the principal may decide and that `keep` gives an answer for."""
    rules: dict[str, Callable[[Conflict], str | None]] = {
        "newest": newest,
        "oldest": lambda conflict: conflict.claims[0].id,
        "both": lambda _: "both",
        "neither": lambda _: "neither",
    }
    choose = keep if callable(keep) else rules.get(keep)
    if choose is None:
        raise InvalidInputError(f"Unknown keep {keep!r}. Use a function, or one of: {', '.join(rules)}.")
    why = reason_text(reason)
    with session.reading() as reader:
        decisions = []
        by_scope: dict[str, list[tuple[Dispute, str]]] = {}
        for outlook in reader.outlooks:
            presenter = Presenter(outlook, at_present(reader.now), session.principal.user)
            for dispute in outlook.all_disputes():
                scope = deciding_scope(dispute.sides)
                if dispute.status is ConflictStatus.OPEN and session.principal.may_decide(scope):
                    conflict = presenter.conflict(dispute)
                    if (choice := choose(conflict)) is not None:
                        resolution_fields(dispute, choice, None)  # one bad choice stops all, before any is made
                        decisions.append((conflict, choice))
                        by_scope.setdefault(scope, []).append((dispute, choice))
        for scope, chosen in () if dry_run else by_scope.items():
            with writing(session, scope, "resolve") as write:
                for dispute, choice in chosen:
                    record_resolution(write, dispute, choice, why, None)
                    write.targets.append(dispute.id)
        return decisions


def reopen(
    session: Session, conflict_id: str, reason: str | None, *, expected: ConflictStatus, confirm: bool = True
) -> Conflict:
    """Open a resolved conflict again, or confirm a suspected one."""
    action, why = "reopen" if expected is ConflictStatus.RESOLVED else "confirm", reason_text(reason)
    with session.reading() as reader:
        _, dispute = reader.conflict(conflict_id)
        scope = deciding_scope(dispute.sides)
        session.principal.check_decide(scope, action)
        if confirm and dispute.status not in (expected, ConflictStatus.OPEN):
            raise InvalidInputError(
                f"Only a {expected.value} conflict can be {action}ed, and this one is {dispute.status.value}."
            )
        with _deciding(session, dispute.sides, action, dispute.id) as write:
            if dispute.status is expected:
                sides = tuple(side.side for side in dispute.sides)
                # A policy would only settle it again.
                confirms = bool(confirm or (dispute.settlement and dispute.settlement.policy))
                by = session.principal.name
                write.add(Reopening, conflict=dispute.id, sides=sides, by=by, reason=why, confirms=confirms)
        return _as_it_stands(write, dispute)


def dismiss(session: Session, conflict_id: str, reason: str | None) -> Conflict:
    """Reject a suspicion: a model's leaves both claims standing, and a challenge leaves the stronger."""
    with session.reading() as reader:
        _, dispute = reader.conflict(conflict_id)
        if dispute.status is not ConflictStatus.SUSPECTED:
            raise InvalidInputError(
                f"Only a suspected conflict can be dismissed, and this one is {dispute.status.value}."
            )
        keep = dispute.clashes[0][0].id if dispute.cause is Cause.AUTHORITY else BOTH
        return resolve(session, conflict_id, keep, reason, None)


def _current(write: Write, belief: Belief) -> Claim:
    return write.presenter().claim(write.view().find(belief.id) or belief)


def retract(session: Session, claim_id: str, reason: str | None) -> Claim:
    """Those who may decide retract the whole claim; anyone else may take back only their own word."""
    why, principal = reason_text(reason), session.principal
    with session.reading() as reader:
        outlook, belief = reader.claim(claim_id)
        scope, side = deciding_scope([belief]), belief.side
        own = [a for a in belief.assertions if outlook.ledger(a.scope).revision_of(a).author == principal.author]
        if not principal.may_decide(scope) and own and principal.user is not None and not belief.confirmed:
            scope, side = deciding_scope([Belief(own, "", "")]), tuple(assertion.id for assertion in own)
            principal.check_write(scope)
        else:
            principal.check_decide(scope, "retract")
        with writing(session, scope, "retract") as write:
            if belief.fate is not Status.RETRACTED:
                write.add(Retraction, sides=(side,), by=principal.name, reason=why)
                write.targets.append(belief.id)
        return write.presenter().claim(write.view().find(side[-1]) or belief)


def approve(session: Session, claim_id: str, reason: str | None) -> Claim:
    why = reason_text(reason)
    with session.reading() as reader:
        outlook, belief = reader.claim(claim_id)
        with _deciding(session, [belief], "approve", belief.id) as write:
            if belief.fate not in (Status.ACTIVE, Status.QUARANTINED):
                raise InvalidInputError(f"The claim {belief.id!r} is {belief.fate.value}, and cannot be approved.")
            # A correction that waited for review comes with the withdrawal of what it corrects.
            ledger = outlook.ledger(belief.lead.scope)
            withdrawals = [(a.id,) for a in ledger.said_in(ledger.revision_of(belief.lead)) if a.targets]
            if not belief.confirmed:
                write.add(Approval, sides=(belief.side, *withdrawals), by=session.principal.name, reason=why)
        return _current(write, belief)


def mark(session: Session, claim_id: str, changes: dict[str, bool | TimeLike | None]) -> Claim:
    if "expires_at" in changes:
        changes["expires_at"] = optional_time(changes["expires_at"], "expires_at")
    for flag in changes.keys() - {"expires_at"}:
        if not isinstance(changes[flag], bool):
            raise InvalidInputError(f"{flag} must be True or False, not {changes[flag]!r}.")
    with session.reading() as reader:
        _, belief = reader.claim(claim_id)
        with _deciding(session, [belief], "mark", belief.id) as write:
            flags = ("pinned", "expires_at", "for_reasoning")
            current = {flag: getattr(belief.mark, flag) for flag in flags} if belief.mark else {}
            if current | changes != current:
                write.add(Mark, sides=(belief.side,), by=session.principal.name, **current | changes)
        return _current(write, belief)
