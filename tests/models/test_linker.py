"""The default reader and judge, on wordings that they were not trained on."""

import os
import subprocess
import sys

import pytest
from helpers import assistant, say, shown, user
from scripted_linker import Script

from demur import Memory, Models
from demur.models.linking.running import ADAPTERS

CHANGES = [
    (
        "the vet put Moss on 5mg prednisone, with food or not?",
        "she's doubled his prednisone to 10mg",
        "prednisone dose",
        "5mg",
    ),
    ("gym costs me 35 a month, worth it?", "they put my gym membership up to 42 quid", "What does the gym cost?", "35"),
    (
        "retro is on fridays btw, draft the invite",
        "we've shifted the retro to mondays",
        "When is the retro?",
        "fridays",
    ),
    (
        "im with Vodafone, how do i check my data",
        "switched my sim over to O2 last week",
        "Which network am I with?",
        "Vodafone",
    ),
    (
        "my thesis is due 3 May, plan my weeks",
        "got an extension!! thesis due 24 May now",
        "When is my thesis due?",
        "3 May",
    ),
    (
        "we host the shop on Heroku, write a Procfile",
        "shop's fully moved to Render as of today",
        "Where is the shop hosted?",
        "Heroku",
    ),
    (
        "my landlord Mr Pryce never answers, write to him",
        "new landlord is Ms Adair, say hello for me",
        "Who is my landlord?",
        "Pryce",
    ),
    (
        "I've written 12,000 words of the novel so far",
        "The novel has reached 31,000 words, so what next?",
        "How long is my novel?",
        "12,000",
    ),
]
COMPATIBLE = [
    ("gym costs me 35 a month, worth it?", "my brother pays 60 a month for his gym lol"),
    ("retro is on fridays btw", "sprint planning is on mondays"),
    ("we host the shop on Heroku", "what would it cost if we moved to Render?"),
    ("i'm allergic to latex", "also allergic to kiwi, found out last week"),
    ("We had dinner with Ravi on March 3.", "We had dinner with Ravi on June 9."),
    ("the api timeout is 30s", "the batch job timeout is 20 minutes"),
    ("I'm using Django 4.2 for the backend", "I'm using Celery 5.3 for the queue"),
    ("i have two cats", "we just adopted a dog"),
]


def current(memory, question):
    return " ".join(hit.text for hit in memory.recall(question).hits if "outdated" not in hit.labels)


@pytest.mark.parametrize(("linker", "caught"), [(None, range(7, 9)), (False, range(3))])
def test_changes_are_caught_however_they_are_worded(linker, caught):
    outcomes = []
    with Memory(user="host", linker=linker) as store:
        for number, (old, new, question, stale) in enumerate(CHANGES):
            memory = store.view(user=f"user{number}")
            say(memory, f"2025-01-10 {old}", f"2025-04-10 {new}")
            outcomes.append(stale not in current(memory, question))
    assert sum(outcomes) in caught, outcomes


def test_look_alikes_are_never_hidden_and_seldom_labelled(memory):
    links = []
    for number, (first, second) in enumerate(COMPATIBLE):
        speaker = memory.view(user=f"user{number}")
        say(speaker, f"2025-01-10 {first}", f"2025-04-10 {second}")
        assert speaker.conflicts() == []
        links += speaker.links("all")
    assert [link.status for link in links] in ([], ["likely"]), links


def test_a_denial_of_something_mentioned_in_passing_is_a_dispute(memory):
    memory.add("How do I follow up with the editor I met at the Leipzig book fair last week?", at="2025-01-10")
    memory.add("I've never been to the Leipzig book fair, so what should I expect?", at="2025-04-10")
    assert memory.recall("Have I been to the Leipzig book fair?").withheld


@pytest.mark.parametrize(
    ("turn", "linked"),
    [
        ("I work at Pellam these days", True),
        ("put this in French, or rather translate it into Dutch: I work at Pellam these days", False),
        ("suppose I work at Pellam these days", False),
    ],
)
def test_what_is_not_the_speakers_own_word_is_no_fact(turn, linked):
    linker = Script()
    with Memory(user="ada", linker=linker) as memory:
        say(memory, "2025-01-10 I work at Norvik", f"2025-04-10 {turn}")
    assert bool(linker.asked) == linked


def test_what_the_extractor_found_is_a_fact_even_if_the_reader_saw_none():
    text, reader = "why do cats knead blankets", Models().reader
    assert [[fact.span for fact in found] for found in reader.split([text, text], [[], [(7, 26)]])] == [[], [(7, 26)]]


def test_a_turn_is_split_into_what_it_states():
    texts = [
        "tidy this up pls. backups are kept 30 days, the wiki runs on Outline, standup is at 9:15",
        "why do cats knead blankets",
        "any idea?\n```\nthe wiki runs on Outline\n```",
        "",
    ]
    found = Models().reader.split(texts)
    assert [texts[0][slice(*fact.value)] for fact in found[0]] == ["30 days", "Outline", "9:15"]
    assert found[1:] == [[], [], []]


@pytest.mark.parametrize("ends", [lambda m: m.add("I gave away my cello."), lambda m: m.retract(m.claims()[0].id)])
def test_a_many_valued_fact_is_stale_in_a_later_echo_too(ends):
    with Memory(user="ada", linker=False) as memory:
        talk = [user("I own a cello."), assistant("Lovely."), user("Evening plans?"), assistant("Play your cello.")]
        memory.add(talk, at="2024-01-01")
        assert "Play your cello" in shown(memory.recall("Do I own a cello?"))
        ends(memory)
        assert "Play your cello" not in shown(memory.recall("Do I own a cello?"))


def test_an_add_imports_no_torch_and_leaves_nothing_in_the_home_folder(memory, tmp_path):
    memory.add("this converts the models, if nothing has yet")
    code = """
import sys, demur
memory = demur.Memory(user="ada")
memory.add(["I live in Munich.", "I live in Germany.", "gym costs 35 a month", "my gym went up to 42 a month"])
print(bool(memory.links("all")), "torch" in sys.modules)
"""
    from huggingface_hub.constants import HF_HUB_CACHE

    from demur.models.loading import cache_folder

    environment = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    environment |= {"HOME": str(tmp_path), "HF_HUB_CACHE": HF_HUB_CACHE, "DEMUR_CACHE": str(cache_folder())}
    assert subprocess.check_output([sys.executable, "-c", code], text=True, env=environment).split() == [
        "True",
        "False",
    ]
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == []


def test_what_ships_is_small():
    assert 0 < sum(file.stat().st_size for file in ADAPTERS.iterdir()) <= 10_000_000
