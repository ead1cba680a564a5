"""merge_entities() and its undo."""

from demur.core.errors import InvalidInputError, NotFoundError
from demur.core.records import Merge
from demur.core.results import Receipt
from demur.core.statements import KEY_SEPARATOR
from demur.engine.runtime.session import Session
from demur.engine.runtime.terms import Value, term_of
from demur.engine.runtime.transaction import Write, writing


def merge(session: Session, entity: Value, into: Value, scope: str | None, *, undo: bool) -> Receipt:
    key = session.principal.target(scope)
    action = "unmerge" if undo else "merge"
    session.principal.check_decide(key, action)
    with writing(session, key, action) as write:
        first, second = _key(write, entity), _key(write, into)
        if first == second:
            raise InvalidInputError(f"{entity!r} and {into!r} are the same name.")
        merges = [m for m in write.ledger.unions if isinstance(m, Merge) and {m.entity, m.into} == {first, second}]
        merged = bool(merges) and not merges[-1].undone
        if undo and not merges:
            raise NotFoundError(f"{entity!r} and {into!r} were never merged in this scope.")
        if merged == undo:
            write.add(Merge, entity=first, into=second, by=session.principal.name, undone=undo)
    return write.receipt


def _key(write: Write, name: Value) -> str:
    """Return the key of the one entity that a name means, whatever it has been merged with."""
    term, ledgers = term_of(write.session, name, "entity"), write.view().ledgers
    fuller = sorted({key for ledger in ledgers for key in ledger.long_forms.get(term.key, ()) if KEY_SEPARATOR in key})
    if len(fuller) == 1:
        return fuller[0]
    if any(term.key in ledger.mentions for ledger in ledgers):
        return term.key
    if fuller:
        options = ", ".join(repr("{} ({})".format(*key.split(KEY_SEPARATOR))) for key in fuller)
        raise InvalidInputError(f"{name!r} may mean several entities. Use one of: {options}.")
    raise NotFoundError(f"There is no entity {name!r}.")
