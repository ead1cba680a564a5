"""The sample story: about a year at Larkspur, a small firm that makes software for ferries."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any, NamedTuple


class Said(NamedTuple):
    day: str
    user: str
    text: str
    scope: str = "workspace"


class Decided(NamedTuple):
    day: str
    user: str
    keep: str  # the value that wins
    reason: str


_STORY: tuple[Said | Decided, ...] = (
    Said("2024-01-08", "Ines", "I work at Larkspur. I live in Porto. I speak Portuguese."),
    Said("2024-01-09", "Tomas", "I work at Larkspur. I live in Berlin. I maintain Tidewatch."),
    Said("2024-01-15", "Priya", "I work at Larkspur. I live in Leeds. I report to Ines."),
    Said("2024-01-22", "Tomas", "Tidewatch is written in Rust. Tidewatch runs in Frankfurt."),
    Said("2024-02-05", "Priya", "I maintain Gangway. Gangway is written in Python. Gangway depends on Tidewatch."),
    Said("2024-02-19", "Ines", "Kofi works at Northsail. Northsail uses Gangway."),
    Said("2024-03-04", "Priya", "Northsail is located in Bergen."),
    Said("2024-03-18", "Tomas", "I am allergic to peanuts.", scope="user"),
    Said("2024-04-08", "Ines", "Tomas reports to Ines. Priya maintains Gangway."),
    Said("2024-05-13", "Tomas", "I moved to Lisbon in March."),
    Said("2024-06-03", "Tomas", "Northsail is located in Oslo."),
    Decided("2024-06-24", "Ines", "Bergen", "the contract gives the Bergen address"),
    Said("2024-07-15", "Kofi", "I joined Larkspur in July. I live in Ghent. I report to Priya."),
    Said("2024-08-05", "Kofi", "I maintain Beacon. Beacon depends on Tidewatch. Beacon is written in Java."),
    Said("2024-08-06", "Kofi", "Sorry, I was wrong. Beacon is written in Kotlin, not Java."),
    Said("2024-09-16", "Tomas", "Tidewatch migrated to Dublin in September."),
    Said("2024-10-07", "Priya", "I moved to Porto in August."),
    Said("2024-11-18", "Tomas", "I joined Northsail in November. I no longer maintain Tidewatch."),
    Said("2024-11-19", "Tomas", "I no longer report to Ines."),
    Said("2024-11-25", "Kofi", "I maintain Tidewatch."),
    Said("2024-12-09", "Priya", "Gangway runs in Dublin."),
    Said("2025-01-13", "Kofi", "Gangway runs in Stockholm."),
    Said("2025-02-03", "Ines", "Beacon's launch date is 12 May 2025."),
    Said("2025-02-17", "Kofi", "Beacon's launch date is 2 June 2025."),
)


def tell(open_memory: Callable[..., Any]) -> Any:
    """Play the story into a new Memory, each event on its own day. Afterwards its clock is the real one."""
    today: str | None = None
    memory = open_memory(
        user="Ines", workspace="larkspur", scope="workspace", role="reviewer", clock=lambda: today or datetime.now(UTC)
    )
    for number, event in enumerate(_STORY, 1):
        today = event.day
        teller = memory.view(user=event.user, workspace="larkspur", role="reviewer")
        if isinstance(event, Said):
            teller.add(event.text, id=f"m{number}", scope=event.scope)
            continue
        for conflict in teller.conflicts():
            for claim in conflict.claims:
                if claim.object == event.keep:
                    teller.resolve(conflict.id, keep=claim.id, reason=event.reason)
    today = None
    return memory
