import os
import subprocess
import sys
from pathlib import Path

import kuzu
import pytest
from helpers import say, values

from demur import Memory, ModelError, StoreError
from demur.engine.runtime import vault
from demur.graph.embedded import writing


def query(folder, statement):
    database = kuzu.Database(folder / "graph.kuzu")
    try:
        return kuzu.Connection(database).execute(statement).get_all()
    finally:
        database.close()


def test_the_graph_is_readable_with_plain_kuzu(tmp_path):
    with Memory(tmp_path, user="ada") as memory:
        say(
            memory,
            "2024-01-10 I live in Turin. I was born in Porto.",
            "2024-06-01 I moved to Lille in March. I was born in Braga.",
        )
    assert query(
        tmp_path,
        """MATCH (s:Entity)<-[:SUBJECT]-(c:Claim {predicate: 'lives_in'})-[:OBJECT]->(o:Entity),
        (c)-[e:SUPPORTED_BY]->(r:Revision)<-[:HAS_REVISION]-(m:Source)
        RETURN s.name, o.name, c.status, CAST(c.validUntil AS STRING), CAST(o.validUntil AS STRING), m.sourceId,
        substring(r.text, e.spanStart + 1, e.spanEnd - e.spanStart) ORDER BY c.validFrom""",
    ) == [
        [
            "ada",
            "Turin",
            "superseded",
            "2024-03-01 00:00:00",
            "2024-03-01 00:00:00",
            "t1",
            "I live in Turin.",
        ],
        ["ada", "Lille", "active", None, None, "t2", "I moved to Lille in March."],
    ]
    sides = "MATCH (x:Conflict {status: 'open'})-[:HAS_SIDE]->(c:Claim) RETURN c.object, c.status ORDER BY c.object"
    assert query(tmp_path, sides) == [["Braga", "disputed"], ["Porto", "disputed"]]


def test_a_newer_format_is_refused(tmp_path):
    Memory(tmp_path, user="ada").close()
    query(tmp_path, "MATCH (m:Meta {id: 'format'}) SET m.value = '99'")
    with pytest.raises(StoreError, match=r"format 99.*Upgrade"):
        Memory(tmp_path, user="ada")


def test_another_embedder_works_and_a_store_keeps_to_its_own(tmp_path):
    with Memory(tmp_path, user="ada", embedder="intfloat/e5-small-v2") as memory:
        memory.add("The ferry was delayed by a storm.")
    with pytest.raises(StoreError, match="was embedded with 'intfloat/e5-small-v2'"):
        Memory(tmp_path, user="ada", embedder="sentence-transformers/all-MiniLM-L6-v2")
    with Memory(tmp_path, user="ada") as memory:
        assert memory.recall("boat late because of bad weather").hits
        assert not memory.recall("How do black holes form?").hits


def test_an_embedder_that_does_not_load_is_not_written_into_a_new_store(tmp_path):
    (tmp_path / "not-a-model").mkdir()
    with pytest.raises(ModelError, match="not-a-model"):
        Memory(tmp_path / "store", user="ada", embedder=str(tmp_path / "not-a-model"))
    assert not (tmp_path / "store").exists()


@pytest.mark.parametrize("name", ["notes.txt", "."])
def test_a_path_that_is_not_a_store_is_left_alone(tmp_path, name):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(StoreError, match="not a demur store"):
        Memory(tmp_path / name, user="ada")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("notes.txt", "mine")]


def test_a_damaged_database_is_refused(tmp_path):
    (tmp_path / "graph.kuzu").write_bytes(b"junk" * 4096)
    with pytest.raises(StoreError, match="cannot open"):
        Memory(tmp_path, user="ada")


@pytest.mark.parametrize("turns", [1, 150])
def test_a_write_that_fails_midway_leaves_nothing(tmp_path, monkeypatch, turns):
    talk = [{"role": "user", "id": f"m{n}", "content": f"I like band{n}."} for n in range(turns)]
    with Memory(tmp_path, user="ada") as memory:
        memory.add("I like jazz.")
        with monkeypatch.context() as patch:
            patch.setattr(writing, "update", lambda database, *_: database.run("MATCH (n:Nothing) RETURN n"))
            with pytest.raises(StoreError):
                memory.add(talk)
        assert values(memory) == ["jazz"]
        assert len(memory.add(talk).sources) == turns
    assert query(tmp_path, "MATCH (c:Claim)-[:SUPPORTED_BY]->() RETURN count(*)") == [[turns + 1]]


def test_an_acknowledged_write_survives_an_abrupt_exit(tmp_path):
    code = (
        "import os, sys, demur; m = demur.Memory(sys.argv[1], user='ada'); m.remember('Mei', 'likes', 'tea'); "
        "os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", code, tmp_path], check=True)
    with Memory(tmp_path, user="ada") as memory:
        assert values(memory) == ["tea"]


def test_opening_a_path_twice_in_one_process_shares_the_store(tmp_path):
    first, second = Memory(tmp_path, user="ada"), Memory(tmp_path, user="ada")
    first.add("I like jazz.")
    first.close()
    assert values(second) == ["jazz"]
    second.close()


def test_a_second_writing_process_is_told_who_holds_the_store(tmp_path):
    with Memory(tmp_path, user="ada"):
        code = "import sys, demur; demur.Memory(sys.argv[1], user='ada')"
        other = subprocess.run([sys.executable, "-c", code, tmp_path], capture_output=True, text=True)
    assert "open for writing in process" in other.stderr


def test_idle_scopes_leave_memory_and_come_back(memory, monkeypatch):
    memory.add("I like jazz.")
    resident = memory._session.vault._resident
    ravi = memory.view(user="ravi")
    ravi.recall("jazz")
    assert "user:ada" in resident
    monkeypatch.setattr(vault, "IDLE_SECONDS", 0)
    ravi.recall("jazz")
    assert "user:ada" not in resident and values(memory) == ["jazz"]


def test_a_store_moves_to_ladybug_and_remembers_its_engine(tmp_path):
    def demur(*arguments):
        command = [Path(sys.executable).with_name("demur"), *arguments, "--store", tmp_path / "new", "--user", "ada"]
        return subprocess.check_output(command, text=True)

    with Memory(tmp_path / "old", user="ada", role="owner") as memory:
        memory.add("I like jazz.")
        memory.export(tmp_path / "all.jsonl")
    demur("import", tmp_path / "all.jsonl", "--engine", "ladybug")
    assert "jazz" in demur("claims")
    with pytest.raises(StoreError, match="kept by ladybug, not kuzu"):
        Memory(tmp_path / "new", user="ada", engine="kuzu")
    with pytest.raises(StoreError, match="cannot run beside"):
        Memory(tmp_path / "new", user="ada")


@pytest.mark.parametrize("in_memory", [False, True])
def test_a_feed_sheds_what_the_engine_keeps_of_overwritten_values(tmp_path, monkeypatch, in_memory):
    monkeypatch.setattr("demur.graph.embedded.store._OVERWRITTEN_VALUES", 40)
    with Memory(None if in_memory else tmp_path, user="ada", role="owner", linker=False) as memory:
        for day in range(1, 16):
            memory.remember("Widget", "price", f"${day}", id="price", replace=True, at=f"2024-01-{day:02}")
            assert memory._session.vault.store._database.overwritten < 50
        assert values(memory) == ["$15"] and len(memory.history("Widget")) == 15 and memory.doctor() == []


def test_piped_output_is_utf_8_whatever_the_code_page(tmp_path):
    with Memory(tmp_path, user="ada", linker=False) as memory:
        memory.remember("ada", "lives_in", "Łódź")
    command = [Path(sys.executable).with_name("demur"), "claims", "--store", tmp_path, "--user", "ada"]
    assert "Łódź" in subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}).decode()
