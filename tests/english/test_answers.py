"""Replies to a conflict's question: those that settle it, and those that must not."""

import pytest
from helpers import say, shown, values

from demur import InvalidInputError
from demur.english.answers import Option, bare_answer, choose


def sides(wording, *names, **fields):
    return [Option(name, wording, **fields) for name in names]


def remarks(*texts):
    return sides("said", *texts, quoted=True)


SIDES = {
    "born": sides("was born in", "Porto", "Braga", changeable=False),
    "home": sides("lives in", "Turin", "Lille"),
    "three": sides("lives in", "York", "New York", "Lima"),
    "sister": sides("lives in", "Turin", "Lille", subjects=("my sister", "she")),
    "rent": sides("'s rent is", "900 euros", "950 euros"),
    "kids": sides("has", "two kids", "three kids"),
    "dogs": sides("has", "two dogs", "one dog"),
    "floor": sides("works on", "second floor", "first floor"),
    "date": sides("'s birthday is", "March 2", "March 1", changeable=False),
    "day": sides("'s day off is", "Tuesday", "Monday"),
    "alike": sides("knows", "Maria", "Australia"),
    "job": sides("works at", "Norvik", "Pellam Dairy"),
    "role": sides("is", "nurse", "teacher"),
    "figs": [Option("figs", "likes", negated=True), Option("figs", "likes")],
    "logs": remarks("we keep audit logs 400 days", "audit log retention is 180 days"),
    "mixed": [*remarks("we keep audit logs 400 days"), Option("180 days", "'s retention is", ("the audit log",))],
    "denial": remarks("We use Postgres, not MySQL.", "The orders are in Oracle."),
    "meat": remarks("I don't eat meat", "I had a steak"),
}
# For each outcome its replies, apart by "|". A number is the side kept, and "~" marks a change.
REPLIES = {
    "born": {
        "0": """Porto|porto!|It's Porto.|It was Porto|In Porto|I was born in Porto|Porto, not Braga|Porto not Braga|
            Not Braga, Porto|Not Braga but Porto|Sorry, I meant Porto|Porto is right|Porto is the correct one|
            Definitely Porto, thanks|No, Porto|Braga is wrong|Braga's wrong|Braga was a typo|Braga was my mistake|
            Braga isn't right|Not Braga|It's not Braga|I wasn't born in Braga|I never said Braga|Prto|Proto|Pôrto|
            Bragga is wrong|1|#1|The first one|first|the former|The second one is wrong|Not the second one|
            Porto is right and Braga is wrong|Porto rather than Braga|Braga is wrong. It's Porto.""",
        "1": "2|Option 2|number two|the 2nd|The latter|the last one|Porto is incorrect|Brgaa|BRAGA|1 is wrong",
        "both": "Both|Both are right|both of them|Porto and Braga|Both Porto and Braga|They are both true",
        "neither": """Neither|None of them|Neither is right|Both are wrong|They're both wrong|Neither Porto nor Braga|
            Porto and Braga are both wrong|Not Porto, not Braga|Not Porto or Braga""",
        "=Faro": "It's Faro|Neither, Faro.|I was born in Faro|No, Faro|Actually Faro|Not Porto, Faro|In Faro",
        None: """My sister lives in Braga.|My sister was born in Braga|He was born in Braga|I live in Braga|
            I'm in Braga|I was in Braga|I'm flying to Braga tomorrow, find me a hotel|Braga is lovely|I love Porto|
            I moved to Braga|Porto?|Is it Porto|Maybe Porto|Porto, I think|Porto...|Probably not Braga|Porto or Braga|
            Porto, Braga|Porto, no wait, Braga|Braga, no|Braga, that's wrong|Braga is not wrong|Not both|Porto 🤔|
            Porto is wrong, Porto is right|Porto, and book me a flight|My mum says Porto|I said Braga|Near Porto|
            I like both|Both my parents are from Porto|None of your business|Neither do I|I don't know|Yes|No|Thanks|
            Whatever|Pizza|Good Morning|It's complicated|It's Monday|3|42|Wait a second|Not Faro|Porto and Faro|
            I was born first|Not Porto and Braga|Sam was born in Faro|Thanks Sam|Hi, Sam|Sorry, Sam|Porto Alegre|.""",
    },
    "home": {
        "0": "I still live in Turin|I don't live in Lille",
        "~1": """I moved to Lille|Lille now|I live in Lille now|Not Turin anymore|I no longer live in Turin|
            I moved from Turin to Lille|I used to live in Turin|Turin is outdated""",
        None: """I lived in Turin|It was Turin|I will live in Lille|I work in Lille|She moved to Lille|
            I'm moving to Lille|Play Spotify|Not Turin. Cheers|Ugh, not Turin|I'm Sam|I'm in Faro""",
    },
    "three": {"0": "York", "1": "New York|Not York, not Lima", "2": "3|the last one", None: "Not Lima|York and Lima"},
    "sister": {"1": "My sister lives in Lille|She lives in Lille", None: "I live in Lille|My brother lives in Lille"},
    "rent": {
        "1": "950|€950|950 euros|It's 950|My rent is 950|900 was a typo|2",
        "~1": """It went up to 950|My rent has gone up to 950 euros|It was 900, now it's 950|It's 950 now|
            It rose from 900 to 950|It used to be 900""",
        "=975 euros": "975|It's 975 euros|It went up to 975",
        "=905 euros": "905",
        None: """$950|950 steps|2 minutes|It went up by 950|About 950|My salary went up to 950|Her rent is 950|euros|
            It will go up to 950|It was 900|900-950|Less than 950|I have 950""",
    },
    "kids": {"0": "2|two|I have 2 kids|the first one|option 1", "1": "3|the second|option 2", None: "1|I have 2 cats"},
    "dogs": {"0": "2|the first one", "1": "1|one|the second one"},
    "floor": {"0": "second|the 2nd floor", "1": "the first", None: "the first one"},
    "date": {"0": "the 2nd|2|March 2nd", "1": "the first", "=April 5": "April 5", None: "March|April 2"},
    "day": {"0": "Tuesdya|on tuesday", "=Friday": "It's Friday", None: "See you Monday"},
    "alike": {None: "Mario|Austria"},
    "job": {"1": "Pellam|Pelam Dairy|I work for Pellam", "~1": "I switched to Pellam", None: "I work with Pellam"},
    "role": {"0": "I'm a nurse|A nurse", None: "I need a nurse|I have a nurse|She is a nurse"},
    "figs": {
        "0": "No|No, I don't.|I don't like figs|I hate figs|Nope, not at all",
        "~0": "Not anymore",
        "1": "Yes|Yes, I do|I do|I like figs|Yes, I love figs",
        None: "Figs|No idea|Yes, I don't|Yes, book the flight|She does|My son likes figs|The first one|I bought figs",
    },
    "logs": {
        "0": "400|400 days|We keep audit logs 400 days|180 is wrong|not 180 days|the first one|Retention is 400 days",
        "1": "180 days|it's 180|We keep audit logs for 180 days|400 was a typo|2",
        "~1": "It went down to 180|Retention was reduced to 180 days",
        "=90 days": "It's 90 days",
        None: "days|audit logs|retention|keep|180 hours|We keep backups 180 days|We have 400 users|Is it 180?",
    },
    "mixed": {"0": "400|not 180", "1": "it's 180|180 days|400 days is wrong", None: "days"},
    "denial": {"0": "Postgres|We use Postgres, not MySQL.", "1": "Oracle", None: "MySQL|We use MySQL|orders"},
    "meat": {"0": "I don't eat meat|1", "1": "I had a steak", None: "I eat meat|meat"},
}


@pytest.mark.parametrize(
    ("conflict", "reply", "expected"),
    [
        (conflict, reply.strip(), expected)
        for conflict, outcomes in REPLIES.items()
        for expected, replies in outcomes.items()
        for reply in replies.split("|")
    ],
)
def test_what_a_reply_decides(conflict, reply, expected):
    found = choose(reply, SIDES[conflict])
    if found is None:
        outcome = None
    elif len(found.kept) == 1:
        outcome = "~" * found.changed + str(found.kept[0])
    else:
        outcome = "both" if found.kept else f"={found.value}" if found.value else "neither"
    assert outcome == expected


@pytest.mark.parametrize(("reply", "value"), [("It's Faro.", "Faro"), ("in 1988", "1988"), ("It's fine", None)])
def test_a_bare_answer(reply, value):
    assert bare_answer(reply) == value


@pytest.mark.parametrize("reply", ["Braga is wrong", "Braga was a typo", "Prto", "1"])
def test_an_answer_leaves_only_the_kept_side(memory, dispute, reply):
    memory.add(reply, answers=dispute.id)
    assert values(memory) == ["Porto", "jazz"] and not memory.conflicts()
    assert "Braga" not in shown(memory.recall("Where was I born?"))


@pytest.mark.parametrize("reply", ["Braga is wrong", "Neither", "Not the second one"])
def test_a_rejection_can_be_undone(memory, dispute, reply):
    memory.add(reply, answers=dispute.id)
    assert [claim.status for claim in memory.reopen(dispute.id).claims] == ["disputed", "disputed"]


def test_a_mention_is_left_for_an_ordinary_turn(memory, dispute):
    with pytest.raises(InvalidInputError, match="does not answer"):
        memory.add("My sister lives in Braga.", answers=dispute.id)
    memory.add("My sister lives in Braga.")
    assert values(memory, "lives_in") == ["Braga"] and [c.id for c in memory.conflicts()] == [dispute.id]


@pytest.mark.parametrize(
    ("reply", "now", "before"),
    [("It went up to 950", "950 euros", ["900 euros"]), ("950", "950 euros", []), ("975", "975 euros", [])],
)
def test_only_a_change_leaves_the_other_side_true_before(memory, reply, now, before):
    turns = "2024-01-10T10:00 My rent is 900 euros.", "2024-01-10T12:00 My rent is 950 euros."
    [conflict] = say(memory, *turns).conflicts
    memory.add(reply, answers=conflict.id, at="2024-01-10T12:01")
    assert values(memory) == [now] and not memory.conflicts()
    assert [value for value in values(memory, valid_at="2024-01-10T11:00") if value != now] == before


def test_an_answer_may_repeat_the_whole_claim(memory):
    [conflict] = say(memory, "2024-01-10 I am 34.", "2024-01-10 I am 35.").conflicts
    memory.add("I am 35 years old.", answers=conflict.id)
    assert values(memory) == ["35"]


def test_an_answer_about_someone_else_must_be_about_them(memory):
    turns = "2024-01-10 My sister lives in Turin.", "2024-01-10 My sister lives in Lille."
    [conflict] = say(memory, *turns).conflicts
    with pytest.raises(InvalidInputError):
        memory.add("I live in Lille.", answers=conflict.id)
    memory.add("My sister lives in Turin.", answers=conflict.id)
    assert values(memory, "lives_in") == ["Turin"]
