import pytest
from helpers import assistant, user

from demur import ME, Memory, Ontology, Predicate, ScriptedExtractor

PASSWORD, PIN = "plum-Tiger-41", "4821"
TOLD = f"I live in Hull and my database password is {PASSWORD}."


@pytest.fixture(scope="module")
def memory():
    script = {TOLD: [("I", "lives_in", "Hull"), ("I", "has_database_password", PASSWORD)]}
    ontology = Ontology(predicates=[Predicate(name="alarm code", cardinality="single", changeable=False)])
    with Memory(user="ada", extractor=ScriptedExtractor(script), linker=False, ontology=ontology) as opened:
        opened.add(
            [
                user(TOLD, id="told"),
                assistant("What is the PIN of your bank card?"),
                user(f"It's {PIN}, for the bank.", id="pin"),
                assistant(f"The bank has {PIN}, then."),
                user(f"The database rejects {PASSWORD} since Monday.", id="echo"),
            ]
        )
        yield opened


@pytest.mark.parametrize("mode", ["strict", "associative"])
@pytest.mark.parametrize(
    "question", ["Which database do I use?", "Where do I live?", "Which bank am I with?", "What did we talk about?"]
)
def test_other_questions_get_no_secret(memory, question, mode):
    result = memory.recall(question, mode=mode)
    everything = result.model_dump_json() + result.explain().model_dump_json()
    assert "[hidden]" in everything and PASSWORD not in everything and f" {PIN}" not in everything


def test_a_question_gets_the_secret_that_it_asks_for(memory):
    result = memory.recall("What is my database password?")
    assert {hit.kind for hit in result.hits if PASSWORD in hit.text and "sensitive" in hit.labels} == {
        "claim",
        "passage",
    }
    assert "sensitive" in result.context and f" {PIN}" not in result.context
    assert f" {PIN}" in memory.recall("What's the PIN of my bank card?").context


def test_the_gate_gives_its_reason(memory):
    assert ["sensitive"] in [item.reasons for item in memory.recall("my database").explain().refused]


def test_the_profile_has_none_even_if_pinned(memory):
    [claim] = memory.claims(ME, "has_database_password")
    assert claim.labels == ["sensitive"] and claim.object == PASSWORD and PASSWORD in claim.evidence[0].quote
    memory.mark(claim.id, pinned=True)
    assert "Hull" in str(memory.profile()) and PASSWORD not in memory.profile().model_dump_json()


def test_sources_are_masked_in_a_listing_and_on_request(memory):
    assert all("[hidden]" in source.text for source in memory.sources() if "?" not in source.text)
    assert (memory.source("told").text, memory.source("told").labels) == (TOLD, ["sensitive"])
    assert PASSWORD not in memory.source("told", masked=True).model_dump_json()


def test_a_conflict_is_asked_about_without_its_secrets(memory):
    ravi = memory.view(user="ravi")
    for pin, at in (("7315", "2024-01-10"), ("9046", "2024-03-01")):
        receipt = ravi.remember(ME, "alarm code", pin, at=at)
    question = "Which alarm code is right: the one that you gave on 2024-01-10, or the one that you gave on 2024-03-01?"
    assert [conflict.question for conflict in receipt.conflicts] == [question]
    assert [item.question for item in ravi.recall("What is my alarm code?").withheld] == [question]


@pytest.mark.parametrize("predicate", ["password", "has_password", "wifi password"])
def test_a_predicate_makes_its_value_a_secret(memory, predicate):
    assert memory.view(user=predicate).remember(ME, predicate, "swordfish").claims[0].labels == ["sensitive"]


def test_another_users_secret_masks_nothing(memory):
    mei = memory.view(user="mei")
    mei.add(f"Our racehorse runs as {PASSWORD}.")
    assert PASSWORD in mei.recall("racehorse").context
