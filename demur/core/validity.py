"""Times, bounds and windows of valid time."""

import math
from datetime import UTC, date, datetime, timedelta, timezone
from enum import StrEnum
from typing import NamedTuple

from dateutil.relativedelta import relativedelta
from pydantic.dataclasses import dataclass

from demur.core.errors import InvalidInputError

TimeLike = datetime | date | str
DAY = 86_400.0
YEAR = 366 * DAY


class Precision(StrEnum):
    YEAR = "year"
    MONTH = "month"
    DAY = "day"


class Basis(StrEnum):
    STATED = "stated"
    INFERRED = "inferred"


_STEP = {
    Precision.YEAR: relativedelta(years=1),
    Precision.MONTH: relativedelta(months=1),
    Precision.DAY: relativedelta(days=1),
}
_SHOWN = {Precision.YEAR: 4, Precision.MONTH: 7, Precision.DAY: 10}


@dataclass(frozen=True, slots=True)
class Bound:
    """One end of a validity interval. An unknown end is None, not a Bound."""

    at: datetime
    precision: Precision = Precision.DAY
    basis: Basis = Basis.STATED

    @property
    def stated(self) -> bool:
        return self.basis is Basis.STATED

    def shifted(self, periods: int) -> datetime:
        """Return the time that many years, months or days away, as the precision has it."""
        return self.at + _STEP[self.precision] * periods


def inferred(at: datetime) -> Bound:
    return Bound(at, Precision.DAY, Basis.INFERRED)


def show_time(at: datetime, precision: Precision = Precision.DAY) -> str:
    return at.isoformat()[: _SHOWN[precision]]


class Window(NamedTuple):
    """A span of valid time in POSIX seconds: start included, end excluded."""

    start: float = -math.inf
    end: float = math.inf

    @classmethod
    def instant(cls, at: datetime) -> "Window":
        start = at.timestamp()
        return cls(start, math.nextafter(start, math.inf))

    def overlaps(self, other: "Window") -> bool:
        return max(self.start, other.start) < min(self.end, other.end)

    def shared(self, other: "Window") -> "Window":
        return Window(max(self.start, other.start), min(self.end, other.end))


def to_time(value: object, what: str) -> datetime:
    """Return an aware datetime that keeps its UTC offset. A naive time is UTC."""
    parsed = value
    if isinstance(value, str):
        try:
            parsed = datetime.fromisoformat(value.strip())
        except ValueError:
            parsed = None
    if not isinstance(parsed, date):
        raise InvalidInputError(
            f"{what}={value!r} is not a time. Give a datetime, a date or an ISO 8601 string, "
            "such as '2024-06-01' or '2024-06-01T09:30+02:00'."
        )
    if not 1 < parsed.year < 9999:
        raise InvalidInputError(f"{what}={value!r} is out of range: the year must be from 2 to 9998.")
    if not isinstance(parsed, datetime):
        return datetime(parsed.year, parsed.month, parsed.day, tzinfo=UTC)
    offset = timezone(parsed.utcoffset() or timedelta())
    return datetime.combine(parsed.date(), parsed.time(), offset)


def optional_time(value: object, what: str) -> datetime | None:
    return None if value is None else to_time(value, what)
