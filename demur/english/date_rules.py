"""The ways in which English names a day, a month or a year, and the period that each one means.

Patterns find the phrase; dateutil reads calendar dates and does the arithmetic. Numeric dates are read
month first unless that is impossible, or they are written with dots. Seasons are northern.
"""

import re
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import cache
from typing import NamedTuple

from dateutil import parser
from dateutil.easter import easter
from dateutil.relativedelta import FR, MO, SU, TH, relativedelta, weekday

from demur.core.keys.lexicon import MONTHS, NUMBER_WORDS
from demur.core.validity import Bound, Precision


class Period(NamedTuple):
    start: datetime
    end: datetime
    precision: Precision

    @property
    def first(self) -> Bound:
        return Bound(self.start, self.precision)

    @property
    def last(self) -> Bound:
        return Bound(self.end, self.precision)


_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
_ORDINALS = {
    word: number
    for number, word in enumerate(
        """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth
        fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth""".split(),
        1,
    )
} | {"thirtieth": 30}
_HOLIDAYS = {
    "christmas eve": relativedelta(month=12, day=24),
    "christmas": relativedelta(month=12, day=25),
    "new year's eve": relativedelta(month=12, day=31),
    "new year's": relativedelta(month=1, day=1),
    "halloween": relativedelta(month=10, day=31),
    "valentine's": relativedelta(month=2, day=14),
    "st patrick's": relativedelta(month=3, day=17),
    "independence day": relativedelta(month=7, day=4),
    "thanksgiving": relativedelta(month=11, day=1, weekday=TH(4)),
    "labor day": relativedelta(month=9, day=1, weekday=MO(1)),
    "memorial day": relativedelta(month=5, day=31, weekday=MO(-1)),
    "mother's day": relativedelta(month=5, day=1, weekday=SU(2)),
    "father's day": relativedelta(month=6, day=1, weekday=SU(3)),
    "black friday": relativedelta(month=11, day=23, weekday=FR(1)),
    "boxing day": relativedelta(month=12, day=26),
    "veterans day": relativedelta(month=11, day=11),
    "earth day": relativedelta(month=4, day=22),
    "may day": relativedelta(month=5, day=1),
    "workers' day": relativedelta(month=5, day=1),
    "women's day": relativedelta(month=3, day=8),
    "juneteenth": relativedelta(month=6, day=19),
}
_AFTER_EASTER = {"easter monday": 1, "easter": 0, "good friday": -2}
_DAYS_AWAY = {"yesterday": -1, "last night": -1, "tomorrow": 1, "overmorrow": 2}
_NUMBERS = NUMBER_WORDS | _ORDINALS

_SPELLED = "|".join(sorted(_NUMBERS, key=len, reverse=True))
_CARDINAL = "|".join(sorted(NUMBER_WORDS, key=len, reverse=True))
COUNT = rf"(?:\d{{1,3}}|(?:{_CARDINAL})(?:[ -](?:{_CARDINAL}))?|a couple(?: of)?|an?)"
UNIT = r"(?:day|week|fortnight|month|year|decade)s?"
MONTH = rf"(?:{'|'.join(MONTHS)}|(?:sept|{'|'.join(name[:3] for name in MONTHS)})\.?)(?![a-z])"
WEEKDAY = rf"(?:{'|'.join(_WEEKDAYS)}|(?:tues|weds|thurs?|mon|tue|wed|thu|fri)\.?)(?![a-z])"
_ANY_WEEKDAY = rf"(?:{WEEKDAY}|(?:sat|sun)\b\.?)"
_DAY = rf"(?:[0-3]?\d(?: ?(?:st|nd|rd|th))?(?![\d:%])|(?:(?:twenty|thirty)[ -])?(?:{_SPELLED}))"
YEAR = r"(?:1[5-9]|2[01])\d\d(?!\d)"
_UNITS = "|".join(word for word, value in NUMBER_WORDS.items() if value < 10)
_BELOW_100 = rf"(?:(?:\w+ty)[ -])?(?:{_CARDINAL})"
_SPELLED_YEAR = (
    rf"(?:(?P<century>\w+teen|twenty(?! (?:{_UNITS})\b))(?: hundred)?|two thousand)(?: and|"
    rf" oh)? (?P<rest>{_BELOW_100})\b"
)
_ANY_SPELLED_YEAR = re.sub(r"\?P<\w+>", "?:", _SPELLED_YEAR)
SHIFT = r"(?:last|this past|the past|past|previous|the previous|this coming|coming|next|this|following)"
_GAP = r"(?: ?[,/.-] ?| )"
_OF_YEAR = rf"(?:(?:{_GAP}| of | in )(?:{YEAR}|{_ANY_SPELLED_YEAR}|{SHIFT} year|'\d\d|(?<=of )\d\d\b))"
_NAMED_DAY = r"(?:today|tonight|yesterday|tomorrow|last night|this (?:morning|afternoon|evening))"
Resolver = Callable[[re.Match[str], datetime, int], Period]  # the last argument is -1 for past, 1 for future


def _day(at: datetime, days: int = 1) -> Period:
    return Period(at, at + timedelta(days), Precision.DAY)


def _months(at: datetime, count: int = 1) -> Period:
    start = at.replace(day=1)
    return Period(start, start + relativedelta(months=count), Precision.MONTH)


def _year(at: datetime) -> Period:
    start = at.replace(month=1, day=1)
    return Period(start, start + relativedelta(years=1), Precision.YEAR)


def count_of(text: str) -> int:
    if text.isdigit():
        return int(text)
    return 2 if "couple" in text else sum(_NUMBERS.get(word, 0) for word in re.split("[ -]", text)) or 1


def _step(word: str | None) -> int:
    if not word or word == "this":
        return 0
    return 1 if word.endswith(("next", "coming", "following")) else -1


def moved(at: datetime, count: int, unit: str) -> Period:
    unit = unit.rstrip("s")
    if unit in ("year", "decade"):
        return _year(at + relativedelta(years=count * (10 if unit == "decade" else 1)))
    if unit == "month":
        # The day is kept, as the best guess, and the precision says how little it means.
        return _months(at + relativedelta(months=count))._replace(start=at + relativedelta(months=count))
    return _day(at + timedelta(count * {"day": 1, "week": 7, "fortnight": 14}[unit]))


def _nearest(today: datetime, lean: int, candidates: list[Period]) -> Period:
    """Choose the latest period that has begun, or for the future the first that has not ended."""
    if lean < 0:
        return max((p for p in candidates if p.start <= today), default=candidates[0])
    return min((p for p in candidates if p.end > today), default=candidates[-1])


def _yearly(text: str, today: datetime, lean: int, build: Callable[[int], Period]) -> Period:
    """Resolve something that comes every year, by the year that the text gives or else by nearness."""
    if year := re.search(YEAR, text):
        return build(int(year[0]))
    if spelled := re.search(rf" {_SPELLED_YEAR}$", text):
        return build(count_of(spelled["century"] or "twenty") * 100 + count_of(spelled["rest"]))
    if short := re.search(r"(?:'| of )(\d\d)$", text):
        return build(today.year - (today.year - int(short[1])) % 100)
    if shift := re.search(rf"({SHIFT}) year\b(?!')", text):
        return build(today.year + _step(shift[1]))
    candidates = []
    for number in range(today.year - 4, today.year + 5):
        try:
            candidates.append(build(number))
        except ValueError:  # 29 February
            continue
    step = _step(lead[0] if (lead := re.match(SHIFT, text)) else None)
    if step:
        candidates = [p for p in candidates if (p.end <= today if step < 0 else p.start > today)]
    return _nearest(today, step or lean, candidates)


def _weekday(text: str) -> int:
    return [name[:3] for name in _WEEKDAYS].index(text[:3])


def _calendar(match: re.Match[str], today: datetime, lean: int) -> Period:
    text = match["date"]
    bare = re.sub(rf"{_OF_YEAR}$", "", text) if re.search("[a-z]", text) else text
    digits = re.sub(rf"\b(?:(?:twenty|thirty)[ -])?(?:{_SPELLED})\b", lambda m: str(count_of(m[0])), bare)
    digits = re.sub(r"(?<=\d) ?(?:st|nd|rd|th)\b|\b(?:the|of|day)\b", " ", digits)
    dotted = bool(re.fullmatch(r"\d\d?\.\d\d?\.\d+", digits))
    digits = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1 \2 \3", digits)
    digits = " ".join(re.findall(r"\d+|[a-z]+", digits))
    if len(digits.split()) == 3:
        day = parser.parse(digits, default=today, dayfirst=dotted)
        if lean < 0 and day.year > today.year and not re.search(YEAR, digits):
            day -= relativedelta(years=100)  # "12/3/45", of something that has happened
        return _day(day)
    first, second = digits.split()
    if not first.isdigit() or (second.isdigit() and int(first) <= 12):
        first, second = second, first
    month = int(second) if second.isdigit() else parser.parserinfo().month(second)
    return _yearly(text, today, lean, lambda year: _day(today.replace(year, month or 0, int(first))))


def _month(match: re.Match[str], today: datetime, lean: int) -> Period:
    month = parser.parserinfo().month(match["month"].rstrip(".")) or 0
    return _yearly(match[0], today, lean, lambda year: _months(today.replace(year, month, 1)))


def _season(match: re.Match[str], today: datetime, lean: int) -> Period:
    return _yearly(match[0], today, lean, lambda y: _months(today.replace(y, SEASONS[match["season"]], 1), 3))


def _holiday(match: re.Match[str], today: datetime, lean: int) -> Period:
    def build(year: int) -> Period:
        if match["name"] in _AFTER_EASTER:
            sunday = today.replace(year, easter(year).month, easter(year).day)
            return _day(sunday + timedelta(_AFTER_EASTER[match["name"]]))
        names = {name.replace("'", ""): offset for name, offset in _HOLIDAYS.items()}
        return _day(today.replace(year, 1, 1) + names[match["name"].replace("'", "")])

    return _yearly(match[0], today, lean, build)


def _day_of_week(match: re.Match[str], today: datetime, lean: int) -> Period:
    day, step = weekday(_weekday(match["day"])), _step(match["shift"])
    if week := match["week"] or match["week_after"]:
        return _day(today + relativedelta(weekday=MO(-1)) + relativedelta(weeks=_step(week), weekday=day))
    direction = step or lean
    if match["shift"] in ("last", "previous") and (today - timedelta(1)).weekday() == day.weekday:
        return _day(today - timedelta(8))  # the nearer one would have been "yesterday"
    return _day(today + relativedelta(days=0 if match["shift"] == "this" else direction, weekday=day(direction)))


def _day_of_month(match: re.Match[str], today: datetime, lean: int) -> Period:
    number = count_of(re.sub(r"(?<=\d) ?[a-z]+", "", match["number"]))
    shifts = [_step(match["shift"])] if match["shift"] else range(-14, 15)
    days = [today + relativedelta(months=shift, day=number) for shift in shifts]
    fitting = [d for d in days if d.day == number and (not match["day"] or d.weekday() == _weekday(match["day"]))]
    return _nearest(today, lean, [_day(day) for day in fitting])


def _nth_weekday(match: re.Match[str], today: datetime, lean: int) -> Period:
    month = parser.parserinfo().month(match["month"].rstrip(".")) or 0
    number = -1 if match["nth"] == "last" else count_of(re.sub(r"(?<=\d)[a-z]+", "", match["nth"]))
    day = weekday(_weekday(match["day"] or match["day_after"]))
    offset = relativedelta(month=month, day=31 if number < 0 else 1, weekday=day(number))
    text = match.string[match.start("month") : match.end()]
    return _yearly(text, today, lean, lambda year: _day(today.replace(year, 1, 1) + offset))


def _first_of_two(match: re.Match[str], today: datetime, lean: int) -> Period:
    """Give the first day in "3 and 4 May" the month and year of the second."""
    second = _calendar(match, today, lean).start
    if int(match["first"]) >= second.day:
        raise ValueError("The first number is no earlier day.")
    return _day(second.replace(day=int(match["first"])))


def _relative_period(match: re.Match[str], today: datetime, lean: int) -> Period:
    step, unit = _step(match["shift"]), match["unit"]
    if unit == "year":
        return moved(today, step, unit)
    if unit == "month":
        return _months(today + relativedelta(months=step))
    monday = today + relativedelta(weekday=MO(-1)) + timedelta(weeks=step)
    if unit == "week":
        return _day(monday, 7)
    saturday = monday + timedelta(5)
    return _day(saturday - timedelta(7) if not step and lean < 0 and saturday > today else saturday, 2)


def _named_day(match: re.Match[str], today: datetime, lean: int) -> Period:
    named = today + timedelta(_DAYS_AWAY.get(match["name"], 0))
    if not match["side"]:
        return _day(named)
    return moved(named, count_of(match["count"] or "1") * (-1 if match["side"] == "before" else 1), match["unit"])


def _ago(match: re.Match[str], today: datetime, lean: int) -> Period:
    period = _day(today)
    for count, unit in re.findall(rf"\b({COUNT}) ({UNIT})", match[0]):
        period = moved(period.start, -count_of(count), unit)
    return period


@cache
def rules() -> list[tuple[re.Pattern[str], Resolver, bool]]:
    """Return each pattern, its resolver, and whether it counts only after a preposition."""
    numeric = (
        rf"{YEAR}[-/. ][01]?\d[-/. ][0-3]?\d|(?:19|20)\d\d[01]\d[0-3]\d|\d\d?[-/.]\d\d?[-/.]{YEAR}|\d\d?/\d\d?/\d\d"
    )
    spelled = (
        rf"(?:{MONTH}{_GAP}?(?:the )?{_DAY}|{_DAY}(?:(?: day)? of |{_GAP})?{MONTH})(?:{_OF_YEAR}|[-/]\d\d\b)?"
        rf"|{YEAR}{_GAP}{MONTH}{_GAP}{_DAY}"
    )
    weekday_first = rf"(?:{SHIFT} )?{_ANY_WEEKDAY}(?:{_GAP}| \()(?:the )?"
    holidays = "|".join(name.replace("'", "'?") for name in _HOLIDAYS)
    table: list[tuple[str, Resolver, bool]] = [
        (rf"(?:{weekday_first})?(?P<date>{numeric}|{spelled})", _calendar, False),
        (
            rf"(?P<first>[0-3]?\d)(?:st|nd|rd|th)?"
            rf"(?= (?:and|or|to|until) (?:the )?(?P<date>{_DAY} (?:of )?{MONTH}{_OF_YEAR}?))",
            _first_of_two,
            False,
        ),
        (
            rf"(?P<nth>first|second|third|fourth|last|1st|2nd|3rd|4th) (?:(?P<day>{WEEKDAY})|week) (?:of|in) "
            rf"(?P<month>{MONTH}){_OF_YEAR}?(?(day)|,? on (?P<day_after>{WEEKDAY}))",
            _nth_weekday,
            False,
        ),
        (rf"{weekday_first}(?P<date>\d\d?[-/.]\d\d?)", _calendar, False),
        (rf"(?:{SHIFT} )?(?P<date>\d\d?/\d\d?)", _calendar, True),
        (
            rf"(?:{SHIFT} )?(?P<name>{holidays}|{'|'.join(_AFTER_EASTER)})(?: day| sunday)?{_OF_YEAR}?(?! [a-z]+s\b)",
            _holiday,
            True,
        ),
        (rf"(?P<month>{MONTH}){_OF_YEAR}", _month, False),
        (rf"{SHIFT} (?P<month>{MONTH})", _month, False),
        (rf"(?P<month>{MONTH})(?!')", _month, True),
        (
            rf"(?:{SHIFT} (?=[a-z])|(?=\w+{_OF_YEAR}))(?P<season>{'|'.join(SEASONS)}){_OF_YEAR}?",
            _season,
            False,
        ),
        (
            rf"(?:(?P<day>{WEEKDAY}|(?:sat|sun)(?= \d+[a-z]{{2}})),? (?:the )?|(?:the |(?<=on ))"
            rf"(?=\d\d? ?(?:st|nd|rd|th)\b(?! (?!of {SHIFT} month|and|at|in|to)[a-z])))"
            rf"(?P<number>[0-3]?\d(?: ?(?:st|nd|rd|th))?)(?![\d:]| ?[ap]\.?m)(?: of (?P<shift>{SHIFT}) month)?",
            _day_of_month,
            False,
        ),
        (
            rf"(?:(?P<week>{SHIFT}) week(?:{_GAP}| on )|(?P<shift>{SHIFT}) )?(?P<day>{WEEKDAY})"
            rf"(?:(?: of)? (?P<week_after>{SHIFT}) week)?(?: (?:morning|afternoon|evening|night))?",
            _day_of_week,
            False,
        ),
        (
            rf"(?:(?:(?P<count>{COUNT}) |the )?(?P<unit>{UNIT}) (?P<side>before|after|from) )?(?P<name>{_NAMED_DAY})",
            _named_day,
            False,
        ),
        (
            rf"(?:about |around |almost |nearly )?(?:{COUNT} {UNIT},? (?:and )?){{1,3}}(?:ago|back|earlier)",
            _ago,
            False,
        ),
        (
            rf"(?:in (?=.{{3,24}}(?:day|week|month|year))|(?=.{{5,30}} from now))(?P<count>{COUNT}) (?P<unit>{UNIT})"
            r"(?: from now|(?! (?:after|since) (?:the year )?\d))",
            # "I learned it in two weeks" is a duration, so this never points into the past.
            lambda m, today, _: moved(today, count_of(m["count"]), m["unit"]),
            False,
        ),
        (
            rf"for (?:the (?:past|last) |about |almost |nearly |over |around )?(?P<count>{COUNT}) (?P<unit>{UNIT})",
            lambda m, today, _: moved(today, -count_of(m["count"]), m["unit"]),
            False,
        ),
        (
            rf"(?:earlier )?(?P<shift>{SHIFT}) (?P<unit>weekend|week|month|year)(?!')",
            _relative_period,
            False,
        ),
        (
            rf"(?P<year>{YEAR})-(?P<month>[01]\d)",
            lambda m, t, _: _months(t.replace(int(m[1]), int(m[2]), 1)),
            True,
        ),
        (
            rf"(?:year )?(?P<year>{YEAR})",
            lambda m, today, _: _year(today.replace(int(m["year"]), 1, 1)),
            True,
        ),
    ]
    edge = r"(?<![\w$€£#/.-])(?<!\d:)(?<![$€£] )(?:{})(?![\w%/]|[.:,]\d|-[a-z])"
    return [(re.compile(edge.format(pattern)), resolve, guarded) for pattern, resolve, guarded in table]
