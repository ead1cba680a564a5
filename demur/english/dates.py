"""Finding dates in English text, with their prepositions and ranges, resolved against when it was said."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from dateutil.relativedelta import relativedelta

from demur.core.validity import Precision, show_time
from demur.english.date_rules import COUNT, MONTH, SEASONS, SHIFT, UNIT, WEEKDAY, YEAR, Period, count_of, moved, rules

Role = Literal["on", "since", "until", "before", "after", "between", "for"]


@dataclass(frozen=True, slots=True)
class DateMention:
    """A date with the preposition before it. `past` and `future` differ where the text leaves that open."""

    start: int
    end: int
    text: str  # without the preposition
    role: Role
    past: Period
    future: Period
    is_aimed_at: bool = False  # "a table for Friday": what something is for, and not when it was done


_LEAD = re.compile(
    r"(?:\b(?P<word>ever since|since|as of|starting(?: from| in| on)?|from|between|up until|until|till|through|"
    r"before|after|by|back in|in|on|at|during|around|over|for)\s+)?"
    r"(?P<part>(?:the )?(?:early|late|mid|beginning of|start of|end of|middle of)[ -])?(?:the )?$",
    re.IGNORECASE,
)
_OFFSET = re.compile(
    rf"\b(?P<within>in )?(?:(?P<count>{COUNT})|the) (?P<unit>{UNIT}) "
    r"(?P<side>before|after|(?(within)since|(?!))) (?:the )?$"
)
_ROLES: dict[str, Role] = {
    **dict.fromkeys(("ever since", "since", "as of", "from", "between", "starting"), "since"),
    **dict.fromkeys(("up until", "until", "till", "through"), "until"),
    "before": "before",
    "by": "before",
    "after": "after",
}

_MAYBE_DATED = re.compile(
    rf"\d|day|night|week|month|year|decade|morning|noon|evening|tomorrow|christmas|juneteenth|easter|hallow|thanksg|valentine"
    rf"|\b(?:{MONTH}|{WEEKDAY}|{'|'.join(SEASONS)})"
)


def find_dates(text: str, said: datetime) -> list[DateMention]:
    """Return the dates in `text`, in order. Vague times ("recently", "a while ago") are no dates."""
    lower = "".join(c.lower() if len(c.lower()) == 1 else c for c in text).replace("’", "'")
    if not _MAYBE_DATED.search(lower):
        return []
    lower = re.sub(rf"({YEAR})[-–](?={YEAR})", r"\1 ", lower)
    today = said.replace(hour=0, minute=0, second=0, microsecond=0)
    found: list[DateMention] = []
    matches = ((m, order, rule) for order, rule in enumerate(rules()) for m in _overlapping(rule[0], lower))
    for match, _, (_, resolve, guarded) in sorted(matches, key=lambda m: (m[0].start(), -m[0].end(), m[1])):
        after = found[-1].end if found else 0
        if match.start() < after:
            continue
        lead = _LEAD.search(lower, max(after, match.start() - 32), match.start())
        word = lead["word"] or "" if lead else ""
        joiner = lower[after : match.start()].strip() if found else None
        continues = joiner in ("to", "and", "-", "–", "", "until", "till", "through") and found[-1].role == "since"
        listed = "/" in match[0] and (joiner in (",", "or", "and") or match[0] == lower.strip(" .!?"))
        if guarded and not (continues or listed or _is_time_phrase(match, word, text)):
            continue
        try:
            past, future = resolve(match, today, -1), resolve(match, today, 1)
        except (ValueError, OverflowError, IndexError):
            continue
        if continues and (joiner != "and" or lower.startswith("between", found[-1].start)):
            found[-1] = _range(found[-1], match.end(), past, future, text)
            continue
        role = "for" if match[0].startswith("for ") else _ROLES.get(word.split(" ")[0], _ROLES.get(word, "on"))
        start = lead.start() if lead else match.start()
        if offset := _OFFSET.search(lower, after, match.start()):  # "two weeks before 13 May"
            count = count_of(offset["count"] or "1") * (-1 if offset["side"] == "before" else 1)
            past, future = (moved(period.start, count, offset["unit"]) for period in (past, future))
            role, start = "on", offset.start()
        said_as, aimed = text[match.start() : match.end()], word == "for" and role == "on"
        found.append(DateMention(start, match.end(), said_as, role, past, future, aimed))
    return found


def lasting_form(date: DateMention, *, past: bool) -> str:
    """Word a date as a value. "Tomorrow" would not stay true, so it becomes a calendar date."""
    if re.search(r"\b(?:to(?:day|morrow|night)|yesterday|next|last|this|ago|in)\b", date.text, re.IGNORECASE):
        period = date.past if past else date.future
        return show_time(period.start, period.precision)
    return date.text


def _overlapping(pattern: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    """Yield matches at every start, since an earlier, longer one may lose its opening to another phrase."""
    position = 0
    while match := pattern.search(text, position):
        yield match
        position = match.start() + 1


def _is_time_phrase(match: re.Match[str], preposition: str, text: str) -> bool:
    """Tell "in May" and "since 2019" from "May lives here", "for April" and "in 2000 pieces"."""
    if re.match(SHIFT, match[0]) or ("name" in match.groupdict() and re.search(r"day\b|teenth|\d", match[0])):
        return True
    if match[0][0].isdigit() and re.match(
        r" (?!was\b|as\b|is\b)[a-z]{2,}s\b| [A-Z][a-z]+ (?:St|Ave|Road|Rd)", text[match.end() :]
    ):
        return False
    return bool(preposition) and (preposition not in ("at", "for", "by", "over") or "name" in match.groupdict())


def _range(opening: DateMention, end: int, past: Period, future: Period, text: str) -> DateMention:
    def join(first: Period, last: Period) -> Period:
        start = first.start
        while start >= last.end:  # "from November to February"
            start -= relativedelta(years=1)
        if not re.search(YEAR, opening.text):  # "from March to May 2019"
            while start + relativedelta(years=1) < last.end:
                start += relativedelta(years=1)
        return Period(start, last.end, max(first.precision, last.precision, key=list(Precision).index))

    if re.search(YEAR, opening.text) and past.end <= opening.past.start:
        return opening
    shown = text[opening.end - len(opening.text) : end]
    return DateMention(opening.start, end, shown, "between", join(opening.past, past), join(opening.future, future))
