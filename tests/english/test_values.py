"""Which values are one, and whose they are."""

import subprocess
import sys

import pytest
from helpers import assistant, say, shown, user, values

from demur import Memory, ScriptedExtractor
from demur.english.quantities import same_quantity

SAME = """
    €3.5M = 3,500,000 euros; $1.2bn = $1,200 million; 6000 ms = 6s; 47k = 47,000; £940 a month = 940 pounds a month;
    £100 pcm = £1,200 a year; three hours = 180 min; half an hour = 30 mins; 0.5 mg = 500mcg; 2 GiB = 2048 MiB;
    -40°C = -40 degrees Fahrenheit; 0 °C = 32°F; minus 7 degrees = -7°; 150 pounds = 150 lbs; 12% = 12 per cent;
    10 jobs/s = 600 jobs per minute; $4.50 = 4.5 USD; twenty-five quid = £25; 8 Mb = 1 MB; 3m = 3m; -$5 = $-5
"""
DIFFERENT = """
    $70 = €70; $70 = 70 CAD; -7 = 7; 3 minutes = 3 hours; 47k = 48,000; £90 a week = £90 a month; 4°C = 4°F;
    $9 = 9 pounds; 1 ns = 2 ns; 1 GB = 1 GiB; 3m = 4m
"""
UNKNOWN = """
    3m = 3,000,000; 3m = 180 seconds; 3m = 300 cm; 3 kg = 3 km; 4 cats = 4 dogs; Ghent = 4; $5 = 5; 2.10 = 2.1; 007 = 7;
    1.2.3 = 1.2.3; 5 pm = 5 am; 1 byte = 800%; £9 a day = £9; a dog = a dog; 2024-03 = 2024-03
"""


def pairs(text):
    return [tuple(map(str.strip, pair.split("="))) for pair in text.split(";")]


@pytest.mark.parametrize(("table", "expected"), [(SAME, True), (DIFFERENT, False), (UNKNOWN, None)], ids=range(3))
def test_quantities(table, expected):
    assert [(a, b) for a, b in pairs(table) if {same_quantity(a, b), same_quantity(b, a)} != {expected}] == []


def test_pint_is_loaded_only_to_convert():
    code = (
        "import sys; from demur.english.quantities import same_quantity as same;"
        "assert same('$3M', '$3,000,000') and same('4s', '4 seconds') and not same('4 cats', '4 dogs');"
        "assert 'pint' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    ("subject", "first", "second", "conflicts"),
    [
        ("The roof estimate", "£1.5M", "£1,500,000", 0),
        ("The backup interval", "3 hours", "180 minutes", 0),
        ("The backup interval", "3 hours", "3 days", 1),
        ("The venue fee", "$2000", "€2000", 1),
        ("The cellar temperature", "-4°C", "4°C", 1),
        ("The cellar temperature", "minus 4 degrees", "4 degrees Celsius", 1),
        ("The cellar temperature", "4 degrees below zero", "-4 degrees", 0),
        ("My blood group", "B negative", "B-", 0),
        ("My blood group", "B negative", "B", 0),
        ("My blood group", "ab neg", "ab pos", 1),
        ("My blood group", "A negative", "B negative", 1),
    ],
)
def test_two_values_of_one_attribute(memory, subject, first, second, conflicts):
    say(memory, f"2024-02-01 {subject} is {first}.", f"2024-02-01 {subject} is {second}.")
    assert len(memory.conflicts()) == conflicts


@pytest.mark.parametrize("value", ["(020) 7946 0018", "+1 (202) 555-0143", "-3.5", "-£60", "F#", "AB negative"])
def test_a_value_is_read_whole(memory, value):
    assert [claim.object for claim in memory.add(f"My entry is {value} (since you ask).").claims] == [value]


def test_a_second_owner_shares_the_attribute(memory):
    claims = memory.add("Tom's locker number is 12 and my sister's is 14.").claims
    lockers = {(c.subject, c.object) for c in claims if c.predicate == "locker_number"}
    assert lockers == {("Tom", "12"), ("ada's sister", "14")}


def test_a_sign_tells_languages_apart(memory):
    say(memory, "2024-02-01T09:00 I love C++.", "2024-02-01T09:01 I don't like C.")
    assert (values(memory), memory.conflicts()) == (["C++"], [])


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("I'm B negative.", "My blood group is AB positive, does that matter?"),
        ("My star sign is Leo.", "My star sign is Virgo."),
        ("My mother tongue is Welsh.", "My mother tongue is Czech."),
    ],
)
def test_what_is_inborn_does_not_change(memory, first, second):
    say(memory, f"2022-02-01 {first}", f"2024-02-01 {second}")
    assert len(memory.conflicts()) == 1


@pytest.mark.parametrize(
    ("goal", "predicate"), [("GitLab", "uses"), ("Project Wren", "works_on"), ("the search team", "member_of")]
)
def test_a_move_to_no_place_keeps_the_address(memory, goal, predicate):
    say(memory, "2024-01-01 I live in Ghent.", f"2024-05-01 I moved to {goal}.")
    assert values(memory, "lives_in") == ["Ghent"]
    assert values(memory, predicate) == [goal.removeprefix("the ")]


@pytest.mark.parametrize(
    "pattern",
    [
        "I installed the {}. The port is {}.",
        "The {} is slow, and the timeout is {}.",
        "The {} never arrived. It was a gift. My tracking number is {}.",
    ],
)
@pytest.mark.parametrize("later", ["2024-02-01", "2024-03-01"])
def test_generic_nouns_belong_to_the_topic(memory, pattern, later):
    say(memory, f"2024-02-01 {pattern.format('router', 3128)}", f"{later} {pattern.format('printer', 9100)}")
    assert {"3128", "9100"} <= set(values(memory))
    assert memory.conflicts() == []


def test_a_topic_lasts_into_the_next_turn(memory):
    memory.add([user("The router keeps crashing."), assistant("Which port?")], at="2024-02-01T09:00")
    [claim] = memory.add("The port is 3128.", at="2024-02-01T09:01").claims
    assert claim.subject_qualifier == "router port"
    assert memory.add("Sorry, I meant 3129.", at="2024-02-01T09:02").claims[-1].text.startswith("The router port")
    [claim] = memory.add("The owner is Ivo.", at="2024-02-01T11:00").claims
    assert claim.subject_qualifier == ""


@pytest.mark.parametrize(
    "second",
    [
        "The port is 9100.",
        "The router port is 9100.",
        "I restarted the router. The port is 9100.",
        "I checked the manual. The port is 9100.",
        "We hired Ivo. The port is 9100.",
        "Ivo phoned. The port is 9100.",
    ],
)
def test_one_thing_still_has_one_port(second):
    with Memory(user="ada", linker=False) as memory:  # the linker may read a restart as a change
        say(memory, "2024-02-01T09:00 I installed the router. The port is 3128.", f"2024-02-01T12:00 {second}")
        assert len(memory.conflicts()) == 1


def test_episodes_without_a_topic_stand_side_by_side(memory):
    say(memory, "2024-02-01 The error is E41.", "2024-02-01 The error is E77.", "2024-03-01 The error is E90.")
    assert values(memory) == ["E41", "E77", "E90"]


def test_we_is_the_workspace(memory):
    ivo = memory.view(user="ivo", workspace="team")
    memory.add("We use Trello. Our registrar is Gandi.", at="2024-01-01", scope="workspace")
    ivo.add("We don't use Trello anymore. Our registrar is now Hover.", at="2024-02-01", scope="workspace")
    assert values(memory, subject="team") == ["Hover"]
    found = memory.recall("Who is our registrar?")
    assert "Hover" in found.hits[0].text
    assert "Gandi" not in shown(found)


def test_we_differs_between_nested_workspaces():
    with Memory(user="ada", workspace="acme/eng") as ada:
        ada.add("Our budget is $900.", scope="workspace:acme")
        ada.add("Our budget is $200.", scope="workspace")
        assert {(c.subject, c.object) for c in ada.claims()} == {("acme", "$900"), ("acme/eng", "$200")}


@pytest.mark.parametrize("text", ["We got married in May.", "Our son is 6.", "We live in Ghent.", "We have two cats."])
def test_a_household_is_not_the_workspace(memory, text):
    claims = memory.add(text, scope="workspace").claims
    assert claims
    assert all(claim.subject.startswith("ada") for claim in claims)


def test_we_is_the_speaker_elsewhere(memory):
    for view in (memory, memory.view(user="ada", session="friends", group=True)):
        assert [claim.subject for claim in view.add("We moved to Ghent.").claims] == ["ada"]


def test_a_proposed_we():
    extractor = ScriptedExtractor({"We use Trello.": [("we", "uses", "Trello")]})
    for scope, subject in (("workspace", "team"), ("user", "ada")):
        with Memory(user="ada", workspace="team", extractor=extractor) as memory:
            assert memory.add("We use Trello.", scope=scope).claims[0].subject == subject


@pytest.mark.parametrize(("fix", "number"), [("sorry, 4417", "020 7946 4417"), ("oops 7964", "020 7964 4471")])
def test_a_correction_mends_one_group_of_a_long_number(memory, fix, number):
    memory.add(["my landline is 020 7946 4471", fix])
    assert [claim.object for claim in memory.claims()] == [number]


@pytest.mark.parametrize(
    ("aside", "stated"), [("if that helps", True), ("in case it's relevant", True), ("if it rains", False)]
)
def test_an_aside_about_relevance_is_no_condition(memory, aside, stated):
    assert bool(memory.add(f"I'm allergic to mould {aside}").claims) == stated
