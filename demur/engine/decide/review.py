"""confirm(), dismiss() and reopen() on a link."""

from typing import Any

from demur.core.beliefs import Bond
from demur.core.errors import NotFoundError
from demur.core.records import Certainty, Reopening, Review
from demur.core.results import Link
from demur.engine.decide.resolve import reason_text
from demur.engine.runtime.session import Reader, Session
from demur.engine.runtime.transaction import writing

_REVIEWABLE = (Certainty.FIRM, Certainty.LIKELY, Certainty.DISMISSED)


def is_link(name: str) -> bool:
    return isinstance(name, str) and name.startswith("l_")


def _find(reader: Reader, link_id: str) -> Bond:
    for outlook in reader.outlooks:
        sides = (link.sides[1][0] for ledger in outlook.ledgers for link in ledger.links if link.id == link_id)
        for bond in outlook.bonds_on(sides):
            if bond.link.id == link_id and bond.certainty in _REVIEWABLE:
                return bond
    raise NotFoundError(f"There is no link {link_id!r}.")


def review(session: Session, link_id: str, reason: str | None, *, confirmed: bool) -> Link:
    """Either takes the other's place."""
    action = "confirm" if confirmed else "dismiss"
    return _decide(session, link_id, reason, action, Review, link=link_id, confirmed=confirmed)


def undo(session: Session, link_id: str, reason: str | None) -> Link:
    """Leave a link as the linker made it."""
    return _decide(session, link_id, reason, "reopen", Reopening, conflict=link_id, confirms=False)


def _decide(
    session: Session, link_id: str, reason: str | None, action: str, kind: type[Review | Reopening], **fields: Any
) -> Link:
    why = reason_text(reason)
    with session.reading() as reader:
        link = _find(reader, link_id).link
        session.principal.check_decide(link.scope, f"{action} a link")
        with writing(session, link.scope, action) as write:
            write.add(kind, sides=link.sides, by=session.principal.name, reason=why, **fields)
            write.targets.append(link.id)
        return write.presenter().link(_find(session.reader(), link_id))
