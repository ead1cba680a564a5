import pytest
from helpers import shown

from demur import ME, Memory, ScriptedExtractor
from demur.english import questions

MOVE = {"subject": "I", "predicate": "lives_in", "object": "Lisbon", "cue": "change", "when": "March"}
JOIN = {"subject": "I", "predicate": "works_at", "object": "Pellam", "cue": "change"}
TURNS = {
    "I live in Berlin.": ("2024-01-10", [("I", "lives_in", "Berlin")]),
    "I work at Norvik.": ("2024-01-11", [("I", "works_at", "Norvik")]),
    "I like jazz.": ("2024-01-12", [("I", "likes", "jazz")]),
    "I speak Welsh.": ("2024-01-13", [("I", "speaks", "Welsh")]),
    "I can't have cashews, I carry an epipen": ("2024-01-14", []),
    "I moved to Lisbon in March.": ("2024-06-01", [MOVE]),
    "I joined Pellam.": ("2024-07-01", [JOIN]),
}


@pytest.fixture(scope="module")
def memory():
    extractor = ScriptedExtractor({text: claims for text, (_, claims) in TURNS.items()})
    with Memory(user="ada", extractor=extractor, linker=False, clock=lambda: "2025-01-01") as opened:
        opened.add([{"role": "user", "content": text, "at": at} for text, (at, _) in TURNS.items()])
        opened.remember(ME, "instructs", "always give prices including VAT")
        opened.remember("Mei", "works_at", "Tessel", at="2024-02-01")
        yield opened


@pytest.mark.parametrize(
    ("question", "wanted", "unwanted"),
    [
        ("what do you know about me", "Lisbon Pellam jazz VAT cashews", "Berlin Norvik"),
        ("Who am I?", "Lisbon Pellam", "Berlin"),
        ("Tell me everything you remember about myself", "Welsh", "Berlin"),
        ("What do you know about Mei?", "Tessel", "jazz"),
        ("What am I allergic to?", "cashews", "Lisbon"),
        ("Do I have any food allergies?", "cashews", "Lisbon"),
        ("Where do I live and what do I like?", "Lisbon jazz", "Berlin"),
        ("Where does Mei work? Which languages do I speak?", "Tessel Welsh", "Norvik"),
        ("What are my employer, my home and my hobby?", "Pellam Lisbon jazz", "Berlin Norvik"),
        ("When did I leave Berlin?", "2024-03", ""),
        ("When did I quit Norvik?", "2024-07-01", ""),
        ("Where did I use to live?", "Berlin", ""),
        ("Where have I lived?", "Berlin Lisbon", ""),
        ("Who was my previous employer?", "Norvik", ""),
        ("Where did I work before?", "Norvik", ""),
        ("Where did I live before the pandemic ended?", "Berlin", ""),
        ("Where did I live in February 2024 and where do I live now?", "Berlin Lisbon", ""),
        ("Where did I work in February 2024 and now?", "Norvik Pellam", ""),
        ("Do I live in my old home now?", "Lisbon", "Berlin"),
        ("What is the price of a new laptop?", "VAT", ""),
        ("How do black holes form?", "", "VAT"),
    ],
)
def test_what_is_stored_is_found(memory, question, wanted, unwanted):
    text = shown(memory.recall(question))
    assert [word for word in f"{wanted} {unwanted}".split() if word in text] == wanted.split()


@pytest.mark.parametrize("question", ["Where did I use to live?", "Where did I live in February 2024?"])
def test_a_past_fact_is_given_as_past(memory, question):
    result = memory.recall(question)
    assert "Berlin" in result.hits[0].text
    assert "- In the past: ada lives in Berlin (from 2024-01-10, over by 2024-03" in result.context


def test_each_part_has_its_turn_within_the_limit(memory):
    hits = memory.recall("Where do I live, what do I like and where do I work?", limit=3).hits
    assert [hit.claim.object for hit in hits] == ["Lisbon", "jazz", "Pellam"]


@pytest.mark.parametrize(
    "question", ["Who is Mei and where does she work?", "I was away, but where do I live?", "What car and why?"]
)
def test_questions_that_lean_on_each_other_are_one(question):
    assert questions.parts(question) == [question]


@pytest.mark.parametrize(
    "question",
    ["What do I use to deploy?", "Which tool is used to deploy?", "How old is Mei?", "Did the fix work on staging?"],
)
def test_these_do_not_look_back(question):
    assert not questions.looks_back(question)


def test_claims_and_their_turns_leave_room_for_other_evidence_and_an_instruction():
    dishes = "ramen pho laksa udon soba pasta chowder borscht".split()
    script = {
        f"I cooked {dish} soup for the neighbours on Sunday.": [("I", "cooked", f"{dish} soup")] for dish in dishes
    }
    with Memory(user="ada", extractor=ScriptedExtractor(script), linker=False) as memory:
        memory.add(list(script))
        memory.remember(ME, "instructs", "always list allergens with a recipe for cooking")
        hits = memory.recall("Which soups did I cook for the neighbours?").hits
    assert len(hits) == 10 and len({source for hit in hits for source in hit.sources}) >= 8
    assert "allergens" in hits[-1].text


def test_a_section_cut_down_to_its_headings_is_no_hit(tmp_path):
    (tmp_path / "billing.md").write_text("# Billing service\n\nRegion: eu-west-1\n", encoding="utf-8")
    with Memory(user="ada", linker=False) as memory:
        memory.sync(tmp_path)
        assert "passage" in {hit.kind for hit in memory.recall("billing service").hits}
        memory.retract(memory.claims()[0].id)
        assert memory.recall("billing service").hits == []
