import subprocess
import sys
from datetime import UTC, date, datetime, timedelta

import pytest
from helpers import assistant, shown, user, values

import demur
from demur import ME, InvalidInputError, Memory, NotFoundError, StoreError


def test_a_dispute_is_withheld_until_it_is_resolved(tmp_path):
    memory = Memory(tmp_path / "agent.demur", user="ada")
    memory.add("I was born in Porto.", id="m1", at="2024-01-10")
    receipt = memory.add("I was born in Braga.", id="m2", at="2024-06-01")

    result = memory.recall("Where was I born?")
    assert result.hits == []
    assert result.withheld[0].question == "Were you born in Porto or in Braga?"
    assert "birthplace" in result.context
    assert "Porto" not in result.context and "Braga" not in result.context

    conflict = memory.conflicts()[0]
    assert [conflict.id] == [opened.id for opened in receipt.conflicts]
    memory.resolve(conflict.id, keep=conflict.claims[0].id, reason="checked her passport")
    result = memory.recall("Where was I born?")
    assert result.hits[0].claim.object == "Porto"
    assert "Braga" not in shown(result) and not result.withheld
    memory.close()


def test_the_exports_are_the_documented_ones():
    assert set(demur.__all__) == set(
        """ME AsyncMemory Memory setup Claim Conflict Evidence Hit Recall Receipt EntityType Ontology Predicate
        LLMExtractor ScriptedExtractor DemurError InvalidInputError MissingExtraError ModelError NotFoundError
        PermissionDeniedError QueryError StoreError sample Link Linker Models
        Extractor LocalExtractor LLMLinker Proposal Reading Turn""".split()
    )


def test_importing_loads_no_model_library():
    heavy = "{'torch', 'spacy', 'onnxruntime', 'sentence_transformers', 'litellm', 'huggingface_hub'}"
    code = f"import sys, demur; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_claim_cites_its_evidence(memory):
    [claim] = memory.add("Hello! I moved to Lisbon in March.", id="m1", at="2024-06-01T09:00+02:00").claims
    [evidence] = claim.evidence
    assert (claim.subject, claim.predicate, claim.object) == ("ada", "lives_in", "Lisbon")
    assert (claim.scope, claim.scope_key, claim.origin) == ("user", "user:ada", "user")
    assert claim.valid_from.isoformat() == "2024-03-01T00:00:00+02:00"
    assert (claim.valid_from_precision, claim.valid_from_basis) == ("month", "stated")
    assert (evidence.source_id, evidence.revision, evidence.quote) == ("m1", 1, "I moved to Lisbon in March.")
    assert evidence.at.utcoffset() == timedelta(hours=2)


BAD_CALLS = {
    "empty": lambda m: m.add("  \n"),
    "is empty": lambda m: m.add([]),
    "not a time": lambda m: m.add("I like tea.", at="last spring"),
    "Message 2: at=": lambda m: m.add([user("I like tea."), user("I like figs.", at="soon")]),
    "must be after valid_from": lambda m: m.remember(
        ME, "likes", "tea", valid_from="2024-02-01", valid_until="2024-01-01"
    ),
    "Unknown scope": lambda m: m.add("I like tea.", scope="planet"),
    "needs a principal with session": lambda m: m.add("I like tea.", scope="session"),
    "Unknown origin": lambda m: m.add("I like tea.", origin="rumour"),
    "Unknown role": lambda m: m.add({"role": "narrator", "content": "I like tea."}),
    "not int": lambda m: m.add(7),
    "the limit is": lambda m: m.add("tea " * 300_000),
    "nested": lambda m: m.add(user([[[[[[[[[[[[[[[[[["tea"]]]]]]]]]]]]]]]]]])),
    "its own 'id'": lambda m: m.add(["I like tea.", "I like figs."], id="x"),
    "replace=True needs id": lambda m: m.remember(ME, "likes", "tea", replace=True),
    "Unknown mode": lambda m: m.recall("tea", mode="loose"),
    "query is empty": lambda m: m.recall(""),
    "limit must": lambda m: m.recall("tea", limit=0),
    "known_at": lambda m: m.claims(known_at="yesterday"),
    "Unknown status": lambda m: m.conflicts("pending"),
    "No identity": lambda m: m.view(),
    "Unknown role 'king'": lambda m: m.view(user="ada", role="king"),
    "Unknown policy": lambda m: Memory(user="ada", policies=["loudest"]),
}


@pytest.mark.parametrize("message", BAD_CALLS)
def test_bad_input_names_its_cause_and_changes_nothing(memory, message):
    memory.add("I like jazz.")
    before = memory.claims(mode="associative")
    with pytest.raises(InvalidInputError, match=message):
        BAD_CALLS[message](memory)
    assert memory.claims(mode="associative") == before


def test_a_missing_identity_creates_no_store(tmp_path):
    with pytest.raises(InvalidInputError, match="No identity"):
        Memory(tmp_path / "store")
    assert not (tmp_path / "store").exists()


def test_closing_a_view_leaves_the_store_open_and_closing_the_store_closes_views():
    with Memory(user="ada") as memory:
        with memory.view(user="ravi") as ravi:
            ravi.add("I like jazz.")
        assert values(ravi) == ["jazz"]
    with pytest.raises(StoreError, match="closed"):
        ravi.recall("jazz")


class TestIdentity:
    def test_a_growing_history_without_ids_stores_each_turn_once(self, memory):
        talk = [{"role": "system", "content": "Be brief."}]
        stored = []
        for message in ["I like jazz.", "Shall I go on?", "yes", "Shall I go on?", "yes", "Done."]:
            talk.append((assistant if len(talk) % 2 == 0 else user)(message))
            stored += memory.add(talk).sources
        assert [memory.source(source).text for source in stored] == [message["content"] for message in talk[1:]]
        assert all(memory.add(talk[:end]).sources == [] for end in range(2, len(talk) + 1))

    def test_a_sliding_window_adds_only_its_tail(self, memory):
        talk = [(user, assistant)[n % 2](f"Turn number {n}.") for n in range(8)]
        counts = [len(memory.add(talk[max(0, end - 3) : end]).sources) for end in (2, 4, 6, 8)]
        assert counts == [2, 2, 2, 2]

    def test_two_interleaved_conversations_and_a_regenerated_reply(self, memory):
        first, second = [user("Hi"), assistant("Hello.")], [user("Bonjour"), assistant("Salut.")]
        memory.add(first)
        memory.add(second)
        assert len(memory.add([*first, user("Tea?"), assistant("Yes.")]).sources) == 2
        assert len(memory.add([*first, user("Tea?"), assistant("Gladly.")]).sources) == 1

    def test_a_second_yes_is_a_new_turn(self, memory):
        assert memory.add("yes").sources != memory.add("yes").sources != []

    def test_an_id_with_known_text_is_a_no_op_and_with_new_text_an_edit(self, memory):
        memory.add("I work at Norvik.", id="m", at="2024-01-10")
        assert memory.add("I work at Pellam.", id="m").sources == ["m"]
        assert memory.add("I work at Norvik.", id="m").sources == []
        assert values(memory) == ["Pellam"]
        assert memory.source("m").at == datetime(2024, 1, 10, tzinfo=UTC)

    def test_an_unreadable_id_and_an_unknown_one_raise_alike(self, memory):
        [claim] = memory.view(user="ravi").add("I like jazz.", id="private").claims
        for call, name in ((memory.why, claim.id), (memory.source, "private")):
            with pytest.raises(NotFoundError) as hidden:
                call(name)
            with pytest.raises(NotFoundError) as unknown:
                call("nothing")
            assert str(hidden.value).replace(name, "nothing") == str(unknown.value)


class TestRemember:
    def test_a_fact_meets_what_was_said_in_chat(self, memory):
        memory.add("I was born in Porto.")
        assert memory.remember(ME, "born_in", "Braga", evidence="Passport, page 2").conflicts
        assert memory.conflicts()[0].claims[1].evidence[0].quote == "Passport, page 2"

    def test_values_may_be_numbers_and_dates(self, memory):
        memory.remember("Noor", "born_on", date(1991, 6, 12))
        memory.remember("Noor", "shoe_size", 39)
        assert [claim.text for claim in memory.claims("noor")] == [
            "Noor was born on 1991-06-12",
            "Noor's shoe size is 39",
        ]

    def test_replace_ends_the_previous_value_and_may_return_to_it(self, memory):
        for at, plan in (
            ("2024-01-01", "Basic"),
            ("2024-02-01", "Pro"),
            ("2024-02-02", "Pro"),
            ("2024-03-01", "Basic"),
        ):
            memory.remember("Acme", "plan", plan, id="crm", at=at, replace=True)
        assert [values(memory, valid_at=f"2024-0{month}-15") for month in (1, 2, 3)] == [
            ["Basic"],
            ["Pro"],
            ["Basic"],
        ]
        assert len(memory.source("crm").revisions) == 3 and not memory.conflicts("all")

    def test_without_replace_a_new_value_is_an_edit(self, memory):
        memory.remember("Acme", "plan", "Basic", id="crm", at="2024-01-01")
        memory.remember("Acme", "plan", "Pro", id="crm", at="2024-02-01")
        assert values(memory, valid_at="2024-01-15") == ["Pro"]


@pytest.mark.parametrize(
    "text",
    [
        "O'Neil\"}) DETACH DELETE n //",
        "nul\x00byte",
        "שלום עולם",
        "🎻🎻 fiddle",
        "{x} %s $id \\n",
        "lone \ud800 half",
    ],
)
def test_odd_text_is_stored_and_recalled_as_text(tmp_path, text):
    expected = text.replace("\ud800", "\ufffd")
    with Memory(tmp_path, user=text) as memory:
        memory.add(f"Notebook entry: {text}", id=text)
        assert any(expected in hit.text for hit in memory.recall("notebook entry").hits)
        memory.remember(text, "likes", text)
    with Memory(tmp_path, user=text) as memory:
        assert memory.source(text).text == f"Notebook entry: {expected}"
        assert values(memory, "likes") == [expected]
        assert any(expected in hit.text for hit in memory.recall(f"Who likes {text}?").hits)
