"""Times as files spell them."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from dateutil import parser, tz

from demur.core.errors import InvalidInputError
from demur.core.validity import to_time
from demur.importers.errors import UnusableFileError

CLOCK = (
    r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?:\s?[AaPp]\.?[Mm]\b\.?)?(?:\s?(?:Z|[A-Z]{2,3}T|UTC)\b)?(?:\s?[-+]\d\d:?\d\d)?"
)
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = r"\d{1,2}(?:st|nd|rd|th|\.)?"
_DATE = (
    r"(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? )?"
    rf"(?:\d{{1,4}}[-/.]\d{{1,2}}[-/.]\d{{1,4}}|{_MONTH} {_DAY},? \d{{4}}|{_DAY}[- ]{_MONTH},?[- ]\d{{2,4}})"
)
TIME = rf"(?:{_DATE}(?:(?:,? |T| at ){CLOCK})?|{CLOCK}(?:,? (?:on )?{_DATE})?)"

_NUMERIC_DATE = r"(?<![\d:./-])(\d{1,2})([-/. ]) ?(\d{1,2})\2 ?(\d{4}|\d\d)(?![\d:])"
_NO_YEAR = 4
_ZONE_HOURS = "UTC 0 GMT 0 Z 0 EST -5 EDT -4 CDT -5 MST -7 MDT -6 PST -8 PDT -7 CET 1 CEST 2 EET 2 EEST 3 JST 9"


@dataclass(slots=True)
class Calendar:
    """Reads the times of one file. Whether it puts the day or the month first is learned from all its dates."""

    day_first: bool | None = None  # as the caller has it
    undated: str | None = None  # the first place that has a time of day and no date
    _day_first: dict[bool, str] = field(default_factory=dict)  # each order seen, with a date that shows it
    _unclear: str | None = None
    _short: set[tuple[int, int]] = field(default_factory=set)  # the first and last numbers of dates like 24/03/14

    def settle(self) -> bool:
        """Call this once the whole file has been read. Tell whether times so far may have had day and month swapped."""
        if self.day_first is not None:
            if self._unclear and self._day_first.keys() == {not self.day_first}:
                raise UnusableFileError(
                    f"the {'day' if self.day_first else 'month'} is said to come first, but not in the date "
                    f"{self._day_first[not self.day_first]}. Leave the option out."
                )
            return False
        if len(self._short) > 2 and len({first for first, _ in self._short}) == 1:
            raise UnusableFileError("its dates seem to begin with a year of two digits. Write them as YYYY-MM-DD.")
        advice = (
            "Say which comes first, with --day-first or --month-first (in Python, day_first=), or write the dates as "
            "YYYY-MM-DD."
        )
        if self._unclear and not self._day_first:
            raise UnusableFileError(
                f"the date {self._unclear} is ambiguous: nothing in the file tells the day from the month. {advice}"
            )
        if self._unclear and len(self._day_first) > 1:
            raise UnusableFileError(
                f"the date {self._unclear} is ambiguous: {self._day_first[True]} has the day first, and "
                f"{self._day_first[False]} the month. {advice}"
            )
        return self._unclear is not None and True in self._day_first

    @staticmethod
    def is_clock(text: str) -> bool:
        """Tell whether this is a time of day with no date."""
        return re.fullmatch(CLOCK, text.strip()) is not None

    def read(self, value: object, where: str, zone: object = None) -> datetime | None:
        """Return a time. `zone` is for one that names none."""
        text = "" if value is None else str(value).strip()
        if text.lower() in ("", "0", "nan", "nat", "null", "none", "n/a", "-"):
            return None
        if self.is_clock(text):
            self.undated = self.undated or where
            return None
        try:
            parsed = self._parse(text, where)
            if zone and parsed.tzinfo is None:
                named = tz.gettz(str(zone)) if re.fullmatch(r"[A-Za-z]+(?:/[\w-]+)+", str(zone)) else None
                parsed = parsed.replace(tzinfo=named) if named else self._parse(f"{parsed} {zone}", where)
            return to_time(parsed, "at")
        except (ValueError, OverflowError, OSError):
            raise InvalidInputError(f"{text[:60]!r} is not a time. Write it like 2024-06-01 09:30.") from None

    def _parse(self, text: str, where: str) -> datetime:
        if packed := re.fullmatch(r"(20\d\d[01]\d[0-3]\d|19\d{6}(?=\d{6}$))((?:\d\d){1,3})(\d{3})?", text):
            with suppress(ValueError):  # as Unix time, 202403040930 would be in 1976
                return datetime.fromisoformat(f"{packed[1]}T{packed[2]}")
        if re.fullmatch(r"(?:[2-7]\d{4}|\d{9,19})(?:[.,]\d+)?", text):
            return _from_number(float(text.replace(",", ".")))
        with suppress(ValueError):
            return datetime.fromisoformat(text)
        if re.fullmatch(r"\d+(?:[.,]\d+)?(?:[Ee]\+?\d+)?", text):
            raise ValueError(text)  # a count of something else, or a spreadsheet has rounded it
        text = re.sub(r"(?<=\d\d) \d{1,2}\.\d\d(?:\.\d\d)?$", lambda clock: clock[0].replace(".", ":"), text)
        text = re.sub(_NUMERIC_DATE, lambda date: self._in_order(date, where), text)
        # dateutil reads "GMT+2" as POSIX does, two hours west; people and JavaScript mean east.
        text = re.sub(r"(?:GMT|UTC)(?=[-+]\d)|\s\([A-Za-z ]+\)$", "", text)
        text = re.sub(r"(\d+)年\s?(\d+)月\s?(\d+)日", r"\1-\2-\3 ", text)

        def zone(name: str | None, offset: int | None) -> int | None:
            words = _ZONE_HOURS.split()
            if offset is None and name is not None and name not in words:
                raise UnusableFileError(f"the time zone {name!r} at {where} is ambiguous. Write it like +05:30.")
            return offset if offset is not None or name is None else int(words[words.index(name) + 1]) * 3600

        parsed = parser.parse(text, default=datetime(_NO_YEAR, 1, 1), tzinfos=zone)
        if parsed.year == _NO_YEAR:
            raise ValueError(text)
        return parsed

    def _in_order(self, date: re.Match[str], where: str) -> str:
        first, second, year = int(date[1]), int(date[3]), int(date[4])
        shown = f"{date[0]!r} at {where}"
        if min(first, second) > 12 or max(first, second) > 31:
            raise ValueError(date[0])
        if max(first, second) > 12:
            day_first = first > 12
            self._day_first.setdefault(day_first, shown)
        else:
            # Those who write dates with dots put the day first.
            dotted = date[2] == "." and False not in self._day_first
            if first != second and not dotted:
                self._unclear = self._unclear or shown
            day_first = (dotted or True in self._day_first) if self.day_first is None else self.day_first
        if year < 100:
            self._short.add((first, year))
            year += 2000 if year < 69 else 1900
        day, month = (first, second) if day_first else (second, first)
        return f"{year}-{month:02}-{day:02}"


def _from_number(number: float) -> datetime:
    """Read a spreadsheet's count of days, or Unix time in anything from seconds to nanoseconds."""
    if number < 100_000:
        return datetime(1899, 12, 30) + timedelta(seconds=round(number * 86_400))
    while number > 1e11:
        number /= 1000
    return datetime.fromtimestamp(number, UTC)
