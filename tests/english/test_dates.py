from datetime import datetime

import pytest

from demur.english.dates import find_dates

SAID = datetime.fromisoformat("2024-06-12T23:30-05:00")  # a Wednesday here, and Thursday in UTC


@pytest.mark.parametrize(
    ("text", "start", "end", "precision"),
    [
        ("today", "2024-06-12", "2024-06-13", "day"),
        ("the day before yesterday", "2024-06-10", "2024-06-11", "day"),
        ("last Friday", "2024-06-07", "2024-06-08", "day"),
        ("three weeks ago", "2024-05-22", "2024-05-23", "day"),
        ("last week", "2024-06-03", "2024-06-10", "day"),
        ("on the 3rd", "2024-06-03", "2024-06-04", "day"),
        ("on the fourth of July", "2023-07-04", "2023-07-05", "day"),
        ("on Feb 29", "2024-02-29", "2024-03-01", "day"),
        ("on 3/4/2021", "2021-03-04", "2021-03-05", "day"),
        ("on 25/4/2021", "2021-04-25", "2021-04-26", "day"),
        ("on 3.4.2021", "2021-04-03", "2021-04-04", "day"),
        ("on 2 May nineteen ninety one", "1991-05-02", "1991-05-03", "day"),
        ("two days after 30 May 2020", "2020-06-01", "2020-06-02", "day"),
        ("in two days after 30 May 2020", "2020-06-01", "2020-06-02", "day"),
        ("on the second Tuesday of March", "2024-03-12", "2024-03-13", "day"),
        ("on the last Friday in May 2020", "2020-05-29", "2020-05-30", "day"),
        ("from 3 to 6 May", "2024-05-03", "2024-05-07", "day"),
        ("last Christmas", "2023-12-25", "2023-12-26", "day"),
        ("in September", "2023-09-01", "2023-10-01", "month"),
        ("in March of last year", "2023-03-01", "2023-04-01", "month"),
        ("last spring", "2024-03-01", "2024-06-01", "month"),
        ("from November to February", "2023-11-01", "2024-03-01", "month"),
        ("two years ago", "2022-01-01", "2023-01-01", "year"),
        ("between 2015 and 2018", "2015-01-01", "2019-01-01", "year"),
    ],
)
def test_a_date_resolves_in_the_speakers_offset(text, start, end, precision):
    [date] = find_dates(f"It happened {text}.", SAID)
    assert (date.past.start.isoformat(), date.past.end.date().isoformat()) == (f"{start}T00:00:00-05:00", end)
    assert date.past.precision == precision


@pytest.mark.parametrize(
    "text",
    [
        "recently",
        "a while ago",
        "May lives here",
        "I may go",
        "it broke in 2000 pieces",
        "on 31 February",
        "for $2019",
        "version 1.2.3",
        "we sat in the sun",
    ],
)
def test_what_is_no_date_gets_none(text):
    assert find_dates(text, SAID) == []


def test_an_undated_event_has_no_bounds_and_an_undated_state_starts_when_said(memory):
    event, state = memory.add("I visited Kyoto. I live in Hull.", at=SAID).claims
    assert (event.valid_from, state.valid_from, state.valid_from_basis) == (None, SAID, "inferred")
