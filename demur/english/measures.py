"""A claim's object, or one of its details, as a value to compute with: a number with its unit, or a date."""

import re
from datetime import datetime
from typing import NamedTuple

from demur.core.keys.values import analyse
from demur.core.statements import Aspect, Statement, TermKind
from demur.english.dates import find_dates
from demur.english.quantities import _read

_MONEY = re.compile(r"spen[dt]|cost|earn|pa(?:y|id)|price|salary|budget|rent|fee|owe|sav(?:e|ing)|income|worth")
_AHEAD = re.compile(r"\b(?:due|scheduled|deadline|booked|planned|plans|expires?|renews?|will|next|until)\b")
_BEHIND = re.compile(r"\b(?:born|was|were|last|since|founded|started|joined|married|died)\b")
_DATED = re.compile(r"\b(?:date|day|year|birthday|anniversary|when)\b")
_NO_UNIT = re.compile(r"(?:st|nd|rd|th|am|pm|o|of|to|or|and|in|on|at)\b")  # "2nd", "5 pm", "one of the twins"
_ROUGHLY = re.compile(r"^(?:approx(?:imately|\.)?|nearly|almost|only|just|a total of) ", re.IGNORECASE)
_CLOCK = re.compile(r"\b\d{1,2}(?::\d\d ?(?:[ap]m)?| ?[ap]m)\b|\b(?:at|noon|morning|afternoon|evening|night)\b|\W")
_LONGEST_DATE = 60


class Measure(NamedTuple):
    number: float | None = None
    unit: str | None = None


def measure(text: str, role: str) -> Measure:
    """Read "$12k", "40 mg" or "3 dogs". `role` is a predicate or a detail's role, and tells money from weight."""
    quantity = _read(_ROUGHLY.sub("", text))
    if quantity is None or (quantity.counted and (analyse(text).date or _NO_UNIT.match(quantity.counted[0]))):
        return Measure()
    unit = quantity.currency.upper() or quantity.unit
    if unit == "pound" and _MONEY.search(role):
        unit = "GBP"
    if not unit and quantity.counted:
        counted = re.sub(r"(?:/ ?|\b(?:per|an?|each|every) )?\w+$", "", text) if quantity.period else text
        things = re.findall(r"[^\W\d]+|[^\w\s.,;!?]", counted)[-len(quantity.counted) :]
        if any(word.istitle() for word in things):
            return Measure()  # "10 Downing Street"
        unit = " ".join(things)
    return Measure(float(quantity.amount), (f"{unit or 1}/{quantity.period}" if quantity.period else unit) or None)


def measure_of(statement: Statement) -> Measure:
    return measure(statement.object.name, statement.predicate)


def date_in(text: str, said: datetime, statement: Statement) -> datetime | None:
    """Return the first day of the date that `text` is. Where it has no year, the statement decides which is meant."""
    about = f"{statement.predicate.replace('_', ' ')} {statement.wording}".lower()
    behind, ahead = _BEHIND.search(about), _AHEAD.search(about)
    if len(text) > _LONGEST_DATE:
        return None
    # "May" may be a person, and "2048" a count.
    is_open = text.isdigit() or (text == statement.object.name and statement.object.kind is TermKind.NAME)
    if is_open and not (behind or ahead or _DATED.search(about)) and (text.isdigit() or text.isalpha()):
        return None
    for phrase in (text, f"on {text}"):
        found = find_dates(phrase, said)
        if found and not _CLOCK.sub("", (phrase[: found[0].start] + " " + phrase[found[-1].end :]).lower()):
            past, future = found[-1].past.start, found[-1].future.start
            if behind or (not ahead and statement.aspect is not Aspect.STATE):
                return past
            return future if ahead else min(past, future, key=lambda start: abs(start - said))
    return None
