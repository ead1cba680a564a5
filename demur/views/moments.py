"""The times at which the explorer's sliders stop. Each is shown in full, so that `claims()` gives the same view."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from itertools import pairwise

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_DAY = timedelta(days=1)
_UNITS = (_DAY, *(timedelta(**{unit: 1}) for unit in ("minutes", "seconds", "milliseconds", "microseconds")))


def from_then(change: datetime, following: datetime | None, *, by_day: bool) -> datetime:
    """Return the roundest time at which a change has come, and the following one has not."""
    rounded = (change + (_EPOCH - change) % unit for unit in _UNITS[0 if by_day else 1 :])
    return next(at for at in rounded if following is None or at < following)


def until_now(now: datetime, change: datetime | None, *, by_day: bool) -> datetime:
    """Return the roundest time up to now at which the last change has come."""
    rounded = (now - (now - _EPOCH) % unit for unit in _UNITS[0 if by_day else 1 :])
    return next(at for at in rounded if change is None or at >= change)


def valid_stops(cuts: Iterable[float], now: datetime) -> tuple[Sequence[datetime], datetime]:
    """Return a time before all the changes of valid time and one after each, with the one that stands for now."""
    changes = sorted({_EPOCH + timedelta(seconds=cut) for cut in cuts})
    present = until_now(now, max((at for at in changes if at <= now), default=None), by_day=True)
    found = {present}
    for change, following in pairwise([*changes, None]):
        assert change is not None
        stop = from_then(change, following, by_day=True)
        found.add(min(stop, present) if change <= now else stop)
    return [until_now(min([*changes, present]) - _DAY, None, by_day=True), *sorted(found)], present


def written(at: datetime) -> str:
    """Write a time in UTC, with no more digits than it needs."""
    day, _, time = at.astimezone(UTC).replace(tzinfo=None).isoformat(" ", "microseconds").partition(" ")
    return f"{day} {time.rstrip('0').removesuffix('.').removesuffix(':00')}".removesuffix(" 00:00")
