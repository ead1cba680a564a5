"""Times as files spell them."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from dateutil import parser

from demur.core.errors import InvalidInputError
from demur.core.validity import to_time
from demur.importers.rows import UnusableFileError

CLOCK = (
    r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?:\s?[AaPp]\.?[Mm]\b\.?)?(?:\s?(?:Z|[A-Z]{2,3}T|UTC)\b)?(?:\s?[-+]\d\d:?\d\d)?"
)

_NUMERIC_DATE = r"(?<![\d:./-])(\d{1,2})([-/.]) ?(\d{1,2})\2 ?(\d{4}|\d\d)(?!\d)"
_NO_YEAR = 4
_ZONE_HOURS = "UTC 0 GMT 0 Z 0 EST -5 EDT -4 CDT -5 MST -7 MDT -6 PST -8 PDT -7 CET 1 CEST 2 EET 2 EEST 3 JST 9"


@dataclass(slots=True)
class Calendar:
    """Reads the times of one file. Whether it puts the day or the month first is learned from all its dates."""

    _day_first: dict[bool, str] = field(default_factory=dict)  # each order seen, with a date that shows it
    _unclear: str | None = None

    def settle(self) -> None:
        """Call this once the whole file has been read: times read before then may have day and month swapped."""
        advice = "Write the dates as YYYY-MM-DD, or with the month's name."
        if self._unclear and not self._day_first:
            raise UnusableFileError(
                f"the date {self._unclear} is ambiguous: nothing in the file tells the day from the month. {advice}"
            )
        if self._unclear and len(self._day_first) > 1:
            raise UnusableFileError(
                f"the date {self._unclear} is ambiguous: {self._day_first[True]} has the day first, and "
                f"{self._day_first[False]} the month. {advice}"
            )

    @staticmethod
    def is_clock(text: str) -> bool:
        """Tell whether this is a time of day with no date."""
        return re.fullmatch(CLOCK, text.strip()) is not None

    def read(self, value: object, where: str) -> datetime | None:
        text = "" if value is None else str(value).strip()
        if text.lower() in ("", "0", "nan", "nat", "null", "none", "n/a", "-") or self.is_clock(text):
            return None
        try:
            return to_time(self._parse(text, where), "at")
        except (ValueError, OverflowError, OSError):
            raise InvalidInputError(f"{text[:60]!r} is not a time. Write it like 2024-06-01 09:30.") from None

    def _parse(self, text: str, where: str) -> datetime:
        if re.fullmatch(r"(?:\d{5}|\d{9,19})(?:[.,]\d+)?", text) and not re.fullmatch(r"(19|20)\d{12}", text):
            return _from_number(float(text.replace(",", ".")))
        with suppress(ValueError):
            return datetime.fromisoformat(text)
        if re.fullmatch(r"\d(?:[.,]\d+)?[Ee]\+?\d+", text):
            raise ValueError(text)  # a spreadsheet has rounded it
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
            day_first = dotted or True in self._day_first
        if year < 100:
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
