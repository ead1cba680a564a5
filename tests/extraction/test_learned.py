"""What the tagger adds to the rules, and what the fold makes of it."""

import logging

import pytest
from helpers import assistant, say, values

from demur import Memory, ModelError, Models
from demur.english.verbs import past_tense
from demur.english.wording import formerly, in_past
from demur.extraction import keyless
from demur.models.linking.reader import Reader


def triples(memory, text, **more):
    return {(claim.subject, claim.predicate, claim.object) for claim in memory.add(text, **more).claims}


def types(memory):
    return {row["name"]: row["type"] for row in memory.cypher("MATCH (e:Entity) RETURN e.name AS name, e.type AS type")}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Noor's got a sesame allergy, pretty bad one", ("Noor", "allergic_to", "sesame")),
        ("my blood group is B negative, who can I give to?", ("ada", "blood_type", "B negative")),
        ("I earn £41,000 a year", ("ada", "earns", "£41,000 a year")),
        ("My essay is due on May 3", ("ada's essay", "due_on", "May 3")),
        ("I have an eye test on June 9", ("ada's eye test", "scheduled_for", "June 9")),
        ("Ben was born in Turku", ("Ben", "born_in", "Turku")),
        ("Dan lives in Hull", ("Dan", "lives_in", "Hull")),
        ("any wax tips for my volvo", ("ada", "owns", "volvo")),
        ("update the wiki. staging runs in us-west-1, deploys go thru argo", ("staging", "runs_in", "us-west-1")),
        ("The mail service listens on port 2525.", ("mail service", "port", "2525")),
        ("The mail service port is 2525.", ("mail service", "port", "2525")),
        ("Rosa suggested Duolingo.", ("Rosa", "recommended", "Duolingo")),
    ],
)
def test_facts_are_found_as_people_type_them(memory, text, expected):
    assert expected in triples(memory, text)


def test_a_list_of_relatives_is_several_people(memory):
    found = triples(memory, "My sons, Arlo, Bram and Kip, love chess.")
    assert {("ada", "has_son", name) for name in ("Arlo", "Bram", "Kip")} <= found
    assert ("ada", "likes", "chess") not in found


@pytest.mark.parametrize("text", ["add smoked paprika at the end", "I ate at 7:00 PM", "I cooked at 7:00 PM"])
def test_no_junk(memory, text):
    assert not {value for _, _, value in triples(memory, text)} & {"paprika", "7:00 PM"}


@pytest.mark.parametrize("text", ["i cant have walnuts", "Under allergies I have put amoxicillin."])
def test_what_must_be_avoided_is_never_read_the_other_way(memory, text):
    claims = memory.add(text).claims
    assert not [c for c in claims if (c.predicate, c.negated) in (("allergic_to", True), ("takes_medication", False))]
    assert [c.negated for c in memory.add("im not allergic to pecans").claims] == [True]


def test_a_limited_denial_does_not_deny_the_whole(memory):
    memory.add("We use Redis.")
    assert memory.add("never used redis for queues, is it any good at that?").conflicts == []
    assert memory.add("We don't use Redis.").conflicts


def test_entities_have_types(memory):
    memory.add(["I met Farid Noor in Porto.", "I work at Pellam and we use Postgres."])
    found = types(memory)
    assert [found[name] for name in ("Farid Noor", "Pellam", "Postgres")] == ["person", "organisation", "product"]


@pytest.mark.parametrize(("name", "predicate"), [("MariaDB", "uses"), ("Notion", "uses"), ("Tromsø", "lives_in")])
def test_the_type_of_a_name_decides_what_a_move_is(memory, name, predicate):
    assert triples(memory, f"We moved to {name} in March.") == {("ada", predicate, name)}


def test_a_booking_is_not_dated_by_what_it_is_for(memory):
    [booked] = memory.add("I booked a ferry for May 9.", at="2024-05-02").claims
    [ridden] = memory.add("I rode a ferry on May 1.", at="2024-05-02").claims
    assert booked.valid_from is None and ridden.valid_from.day == 1


def test_without_the_tagger_the_rules_still_read(memory, monkeypatch, caplog):
    def missing(texts):
        raise ModelError("No network.")

    monkeypatch.setattr(keyless, "tag", missing)
    with caplog.at_level(logging.WARNING, "demur"):
        assert triples(memory, "I live in Hull. Always answer in Dutch.") == {("ada", "lives_in", "Hull")}
    assert "No network." in caplog.text


class TestDetails:
    def test_a_circumstance_is_a_detail_and_no_second_claim(self, memory):
        [claim] = memory.add("I baked a cake for Ivo.").claims
        assert claim.object == "cake" and "Ivo" in claim.details["purpose"]

    def test_a_new_dose_ends_the_old_one(self, memory):
        say(memory, "2024-01-10 I take 50mg of sertraline.", "2024-03-10 I now take 100mg of sertraline.")
        assert [claim.details["dose"] for claim in memory.claims(predicate="takes_medication")] == ["100mg"]
        assert "50mg" not in memory.recall("What is my sertraline dose?").context

    def test_the_same_dose_again_is_one_claim(self, memory):
        say(memory, "2024-01-10 I take 50mg of sertraline.", "2024-03-10 I take 50 mg of sertraline.")
        [claim] = memory.claims(predicate="takes_medication")
        assert len(claim.evidence) == 2


class TestFirstNames:
    def test_a_first_name_is_the_one_person_who_has_it(self, memory):
        say(memory, "2024-01-10 Greta Solberg lives in Hull.", "2024-03-10 Greta moved to Bath.")
        assert values(memory, "lives_in", "Greta Solberg") == ["Bath"]

    def test_not_once_there_are_two(self, memory):
        said = ("Greta Solberg lives in Hull.", "Greta Lind lives in York.", "Greta moved to Bath.")
        say(memory, *(f"2024-0{month}-10 {text}" for month, text in enumerate(said, 1)))
        assert values(memory, "lives_in") == ["Bath", "Hull", "York"]

    def test_nor_where_a_speaker_has_it(self, memory):
        say(memory, "2024-01-10 Ada Quist lives in Hull.", "2024-03-10 Ada moved to Bath.")
        assert values(memory, "lives_in", "Ada Quist") == ["Hull"]


class TestInstructions:
    @pytest.mark.parametrize(
        "text",
        ["Always answer in Dutch", "never rebase shared branches", "call me Dr Rao", "Always cite sources when I ask"],
    )
    def test_one_is_kept_whole(self, memory, text):
        assert triples(memory, text) == {("ada", "instructs", text)}

    @pytest.mark.parametrize("text", ["make this one shorter", "I always run on Sundays", "Translate: never give up"])
    def test_a_request_or_a_habit_is_none(self, memory, text):
        memory.add(text)
        assert values(memory, "instructs") == []

    def test_only_a_person_makes_one(self):
        text = "Always answer in Dutch."
        with Memory(user="ada", trusted_tools=["crm"]) as memory:
            memory.add([assistant(text), {"role": "tool", "name": "crm", "content": text}])
            assert memory.claims(predicate="instructs", mode="associative") == []
            assert memory.add(text).claims

    def test_one_is_withdrawn_and_the_others_stay(self, memory):
        say(memory, "2024-01-10 Always answer in Dutch.", "2024-01-11 Never use emojis.")
        say(memory, "2024-03-10 You can stop answering in Dutch.")
        assert values(memory, "instructs") == ["Never use emojis"]

    def test_one_is_replaced(self, memory):
        say(memory, "2024-01-10 Always answer in Dutch.", "2024-03-10 From now on, always answer in Welsh.")
        assert "Welsh" in str(memory.profile()) and "Dutch" not in str(memory.profile())

    def test_two_members_can_dispute_one(self, memory):
        for user, text in (("ada", "Always indent with tabs."), ("ivo", "Never indent with tabs.")):
            team = memory.view(user=user, workspace="eng")
            team.add(text, scope="workspace", at="2024-01-10")
        assert len(team.recall("Should I indent with tabs?").withheld) == 1


def test_verbs_are_put_into_the_past():
    assert list(map(past_tense, "decline try stop write cut".split())) == "declined tried stopped wrote cut".split()
    assert list(map(formerly, ["lives in", "is on", "'s rent is"])) == ["used to live in", "was on", "'s rent was"]
    assert list(map(in_past, ["costs", "has", "runs on", "spent"])) == ["cost", "had", "ran on", "spent"]


def test_the_reader_is_told_the_clause_of_each_claim():
    told = []

    class Told(Reader):
        def split(self, texts, known=()):
            told.extend(text[slice(*span)] for text, spans in zip(texts, known, strict=True) for span in spans)
            return super().split(texts, known)

    with Memory(user="ada", models=Models(reader=Told())) as memory:
        memory.add("Well, I play the violin, and I live in Hull, as you know.")
    assert sorted(told) == ["I live in Hull", "I play the violin"]
