"""Twelve-hour times in any language: "9:05 nachm.", "下午9:05"."""

import re
import unicodedata
from functools import cache

from demur.importers.errors import UnusableFileError

Hours = tuple[float, float]

_FIXED: dict[str, Hours] = {"am": (0, 12), "pm": (12, 24), "midnight": (0, 1), "noon": (12, 13)}
_O_CLOCK = ("", "h", "hs", "uhr", "ч", "น")


def hour_of(hour: int, period: str) -> int:
    """Return the hour of the day."""
    word = _plain(period)
    if word in _O_CLOCK or hour > 12:
        return hour
    spans = {_FIXED[word]} if word in ("am", "pm") else _periods().get(word, set())
    # Phones disagree by an hour or two on where evening ends, so the nearer reading is taken.
    early, late = (min((_distance(hour % 12 + half + 0.5, span) for span in spans), default=0) for half in (0, 12))
    if early == late:
        raise UnusableFileError(
            f"{period!r} does not tell which half of the day is meant. Set the phone to 24-hour time and export again."
        )
    return hour % 12 + (12 if late < early else 0)


def _distance(hour: float, span: Hours) -> float:
    start, end = span
    return 0 if (hour - start) % 24 < (end - start) % 24 else min((start - hour) % 24, (hour - end) % 24)


def _plain(period: str) -> str:
    return re.sub(r"[\s.]", "", unicodedata.normalize("NFKC", period).casefold())


@cache
def _periods() -> dict[str, set[Hours]]:
    """Return the hours that each word covers, in the Unicode locale data of every language."""
    from babel import Locale, localedata

    periods: dict[str, set[Hours]] = {}
    for name in localedata.locale_identifiers():
        if name.isalpha() or name == "zh_Hant":
            locale = Locale.parse(name)
            rules = {key: rule[0] for key, rule in locale.day_period_rules.get(None, {}).items() if "from" in rule[0]}
            spans = _FIXED | {key: (rule["from"] / 3600, rule["before"] / 3600) for key, rule in rules.items()}
            for width in ("abbreviated", "wide"):
                for key, word in locale.day_periods["format"][width].items():
                    if key in spans:
                        periods.setdefault(_plain(word), set()).add(spans[key])
    return periods
