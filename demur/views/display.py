"""The words that every view of a result shares."""

import re
from datetime import datetime, time

from demur.core.results import Claim, Resolution
from demur.core.validity import Precision, show_time

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def spelled_out(text: str, characters: re.Pattern[str]) -> str:
    return characters.sub(lambda match: ascii(match[0])[1:-1], text)


def plain(text: str) -> str:
    """Put text on one line, with any control character spelled out."""
    return spelled_out(" ".join(text.split()), _CONTROL)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def moment(at: datetime) -> str:
    return show_time(at) if at.time() == time() else at.isoformat(" ", "minutes").removesuffix("+00:00")


def qualified(name: str, qualifier: str) -> str:
    """Name an entity in the form that `claims()` and `history()` take."""
    return f"{name} ({qualifier})" if qualifier else name


def interval(claim: Claim) -> str:
    start = claim.valid_from and show_time(claim.valid_from, claim.valid_from_precision or Precision.DAY)
    end = claim.valid_until and show_time(claim.valid_until, claim.valid_until_precision or Precision.DAY)
    if end:
        return f"{start} to {end}" if start else f"until {end}"
    return f"{'' if claim.is_event else 'since '}{start}" if start else ""


def shown_status(claim: Claim) -> str:
    """A side of an open conflict is in dispute, even if the time that it speaks of is over."""
    return "disputed" if "disputed" in claim.labels else claim.status.value


def remarks(claim: Claim) -> list[str]:
    """Return what sets a claim apart, beyond its status, from one that a person said once."""
    found = [label for label in claim.labels if label not in (claim.status, shown_status(claim), "not_yet_valid")]
    found += [claim.standing.value] if claim.standing != "observed" else []
    return found + ([f"from {claim.origin.value}"] if claim.origin != "user" else [])


def settlement(resolution: Resolution) -> str:
    who = resolution.by or f"the policy {resolution.policy}"
    change = f", as a change on {moment(resolution.changed_at)}" if resolution.changed_at else ""
    reason = f": {resolution.reason}" if resolution.reason else ""
    return f"Resolved by {who} on {show_time(resolution.at)}{change}{reason}"
