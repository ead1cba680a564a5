"""The subjects and objects that callers name."""

import re
from datetime import date
from enum import Enum

from demur.core.errors import InvalidInputError
from demur.core.keys.text import normal, required
from demur.core.keys.values import is_literal
from demur.core.limits import MAX_VALUE_CHARS
from demur.core.statements import Term, TermKind
from demur.engine.runtime.session import Session

_QUALIFIED = re.compile(r"(.+) \((.+'s .+|.+ \1)\)")  # "Sam (ada's sister)", "port (mail server port)"


class Me(Enum):
    ME = "ME"

    def __repr__(self) -> str:
        return "demur.ME"


ME = Me.ME
Value = str | int | float | date | Me


def term_of(session: Session, value: object, what: str, *, common: bool = False) -> Term:
    """Read a name such as "Sam (ada's sister)", a number, a date or ME. `common` allows for a common noun."""
    user = session.principal.user
    if value is ME:
        if user is None:
            raise InvalidInputError("demur.ME names the user, and this principal has none.")
        value = user
    if isinstance(value, int | float | date):
        return Term(value.isoformat() if isinstance(value, date) else str(value), TermKind.LITERAL)
    text = " ".join(required(value, what, MAX_VALUE_CHARS).split())
    if user is not None and normal(text) == normal(user):
        return Term(user, TermKind.SPEAKER, type="person")
    if declared := session.settings.ontology.classify(text):
        return Term(declared[0], type=declared[1])
    if qualified := _QUALIFIED.fullmatch(text):
        return Term(qualified[1], qualifier=qualified[2])
    if is_literal(text):
        return Term(text, TermKind.LITERAL)
    return Term(text, TermKind.DESCRIPTION if common and text.islower() else TermKind.NAME)
