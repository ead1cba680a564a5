"""Amounts as people write them, compared by their value: "$2M" and "$2,000,000", "8s" and "8000 ms"."""

import math
import re
from decimal import Decimal
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from demur.core.keys.lexicon import NUMBER_WORDS
from demur.core.keys.text import stem

if TYPE_CHECKING:
    from pint import UnitRegistry


def _table(text: str) -> dict[str, str]:
    """Map each spelling in a row to the row's first."""
    return {spelling: row[0] for row in map(str.split, text.split(",")) for spelling in row}


_CURRENCIES = _table(
    """usd $ us$ dollar dollars buck bucks, gbp £ quid sterling, eur € euro euros, jpy ¥ yen, inr ₹ rupee rupees,
    cad c$ ca$, aud a$ au$, nzd nz$, chf, cny yuan rmb, sek, nok, dkk, pln"""
)
# Only these go to pint, under its names. Left to itself it reads "5 pm" as picometres and "2nd" as nanodays.
_UNITS = _table(
    """nanosecond ns, microsecond μs, millisecond ms msec, second s sec, minute min, hour h hr, day d, week wk,
    fortnight, month mo, year y yr annum, decade,
    millimeter millimetre mm, centimeter centimetre cm, meter metre, kilometer kilometre km, inch inches,
    foot feet ft, yard yd, mile mi, acre, hectare ha,
    microgram mcg μg ug, milligram mg, gram g, kilogram kilo kg, tonne, ounce oz, pound lb, stone,
    milliliter millilitre ml, centiliter centilitre cl, liter litre l,
    bit, kilobit kbit, megabit mbit, gigabit gbit, byte, kilobyte kb, megabyte mb meg, gigabyte gb, terabyte tb,
    kibibyte kib, mebibyte mib, gibibyte gib, tebibyte tib, kilobit/second kbps, megabit/second mbps,
    gigabit/second gbps, mile/hour mph, kilometer/hour kph kmh, hertz hz, kilohertz khz, megahertz mhz, gigahertz ghz,
    watt w, kilowatt kw, megawatt, watt_hour wh, kilowatt_hour kwh, volt v, percent % pct,
    degC °c celsius centigrade, degF °f fahrenheit"""
)
_SCALES = {"hundred": 2, "k": 3, "thousand": 3, "grand": 3, "million": 6, "mil": 6, "mn": 6, "billion": 9, "bn": 9}
_MONEY_SCALES = _SCALES | {"m": 6, "mm": 6, "b": 9}  # without a currency, "2m" may be metres or minutes
_PERIODS = {"hourly": "hour", "daily": "day", "weekly": "week", "monthly": "month", "pcm": "month"} | dict.fromkeys(
    ("yearly", "annually", "pa"), "year"
)
_MAX_CHARS = 80

_CURRENCY = "|".join(map(re.escape, sorted(_CURRENCIES, key=len, reverse=True)))
_AMOUNT = re.compile(
    rf"(?:(?:about|around|roughly|exactly) |~)?(?P<sign>[-+]|minus )?(?:(?P<currency>{_CURRENCY}) ?)?(?P<minus>-)?"
    r"(?:(?P<digits>(?:[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d*|0)(?:\.\d+)?|\.\d+)"
    rf"|(?P<words>half an?|an?|(?:{'|'.join(NUMBER_WORDS)})(?:(?<=ty)[ -](?:{'|'.join(list(NUMBER_WORDS)[1:10])}))?)\b)"
    r"(?P<rest>(?:[^\W\d]|[ /%°$£€¥₹])*)"
)
_PER = re.compile(r"(?:/ ?|\b(?:per|an?|each|every) )(\w+)$")


class _Quantity(NamedTuple):
    amount: Decimal
    written: str  # the digits, if nothing else was said
    currency: str
    unit: str  # as pint names it
    counted: tuple[str, ...]  # the stems of any other words: "requests", or a unit that is not known
    period: str


def same_quantity(a: str, b: str) -> bool | None:
    """Tell whether two amounts are equal. Return None if either is no quantity, or they cannot be compared."""
    first = _read(a)
    if first is None or (second := _read(b)) is None:
        return None
    first, second = _as_money(first, second), _as_money(second, first)
    if first.counted != second.counted or any(
        bool(getattr(first, part)) != bool(getattr(second, part)) for part in ("currency", "unit", "period")
    ):
        return None
    if first.currency != second.currency:
        return False
    if (first.unit, first.period) != (second.unit, second.period):
        return _same_converted(first, second)
    if first.amount == second.amount and first.written and second.written and first.written != second.written:
        return None  # 3.1 and 3.10 may be versions
    return first.amount == second.amount


def _read(text: str) -> _Quantity | None:
    if len(text) > _MAX_CHARS:
        return None
    text = re.sub(r"(?<![A-Za-z])([KMG])b\b", r"\1bit", text)
    match = _AMOUNT.fullmatch(" ".join(text.casefold().replace("−", "-").split()).rstrip(".,;!?"))
    if match is None:
        return None
    rest, period = re.sub(r"(?:°|\bdeg(?:rees?)?) ?(?:([cf])\b|(?=celsius|centi|fahr))", _scale_of, match["rest"]), ""
    if (per := _PER.search(rest)) and (period := _unit(per[1])):
        rest = rest[: per.start()]
    parts = re.findall(r"°[cf]\b|\w+|\S", rest.replace("per cent", "%"))
    if parts and not period and parts[-1] in _PERIODS:
        period = _PERIODS[parts.pop()]
    currency = _CURRENCIES.get(match["currency"] or "", "")
    if parts and parts[-1] in _CURRENCIES and currency in ("", "usd", _CURRENCIES[parts[-1]]):
        currency = _CURRENCIES[parts.pop()]  # "$5 CAD"
    scales = _MONEY_SCALES if currency or parts[1:] == ["pounds"] else _SCALES
    power = 0
    while parts and parts[0] in scales:
        power += scales[parts.pop(0)]
    unit = _unit(parts[0]) if parts else ""
    if match["words"] and match["words"].split()[-1] in ("a", "an") and not (unit or power or currency):
        return None  # "a dog"
    amount = Decimal(match["digits"].replace(",", "")) if match["digits"] else _spelled(match["words"])
    negative = match["minus"] or match["sign"] in ("-", "minus ")
    written = "" if match["rest"] or currency else (match["digits"] or "").replace(",", "")
    counted = tuple(stem("degrees" if word in ("°", "deg") else word) for word in parts[bool(unit) :])
    return _Quantity((-amount if negative else amount).scaleb(power), written, currency, unit, counted, period)


def _scale_of(degrees: re.Match[str]) -> str:
    return f" °{degrees[1]}" if degrees[1] else " "


def _unit(word: str) -> str:
    return _UNITS.get(word) or (_UNITS.get(word.removesuffix("s"), "") if len(word) > 2 else "")


def _spelled(words: str) -> Decimal:
    if words.startswith("half"):
        return Decimal("0.5")
    return Decimal(sum(NUMBER_WORDS.get(word, 1) for word in re.split("[ -]", words)))


def _as_money(quantity: _Quantity, other: _Quantity) -> _Quantity:
    """Pounds are a weight, except beside a sum of money."""
    if quantity.unit == "pound" and (other.currency or quantity.currency):
        return quantity._replace(currency="gbp", unit="")
    return quantity


@cache
def _registry() -> "UnitRegistry[float]":
    import pint  # with its table of units, it takes most of a second

    return pint.UnitRegistry()


def _same_converted(first: _Quantity, second: _Quantity) -> bool | None:
    units = _registry()
    from pint import PintError

    source, target = (f"({q.unit or 1}) / ({q.period})" if q.period else q.unit for q in (first, second))
    try:
        # To pint, bytes and percentages are both plain numbers.
        if units.get_root_units(source)[1] != units.get_root_units(target)[1]:
            return None
        converted = units.convert(float(first.amount), source, target)
    except PintError:
        return None
    return math.isclose(converted, second.amount, rel_tol=1e-9, abs_tol=1e-9 if source.startswith("deg") else 0)
