import json
import subprocess
import sys

import crashing
import pytest
from helpers import values
from test_store import query

from demur import InvalidInputError, Memory, StoreError

# The limit on a file's size stands in for a full disk: a write past it fails as one past the last block does.
FILL_THE_DISK = """
import json, resource, sys, demur
folder, room, action = sys.argv[1], int(sys.argv[2]), sys.argv[3]
memory, acknowledged = demur.Memory(folder, user="ada", linker=False), []
memory.remember("ada", "likes", "jazz")
resource.setrlimit(resource.RLIMIT_FSIZE, (room, resource.RLIM_INFINITY))
errors = []
for number in range(40):
    try:
        if action == "compact":
            memory.compact()
        acknowledged += memory.remember(f"Person{number}", "likes", "tea").claims
    except demur.StoreError as error:
        errors.append(str(error))
        if len(errors) == 2:
            break
try:
    memory.close()
except demur.StoreError:
    pass
resource.setrlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
with demur.Memory(folder, user="ada") as memory:
    memory.remember("ada", "likes", "chess")
print(json.dumps([errors, [claim.subject for claim in acknowledged]]))
"""


def test_a_kill_loses_no_acknowledged_write_and_leaves_no_partial_one(tmp_path):
    crashing.kill_and_check(tmp_path, rounds=5, seed=1)  # it asserts after each kill


@pytest.mark.parametrize(("room", "action"), [(50_000, "write"), (300_000, "compact"), (300_000, "close")])
def test_a_full_disk_gives_an_error_and_a_whole_store(tmp_path, room, action):
    printed = subprocess.check_output([sys.executable, "-c", FILL_THE_DISK, tmp_path, str(room), action])
    errors, acknowledged = json.loads(printed)
    assert len(errors) == (0 if action == "close" else 2) and all("space" in error for error in errors)
    assert not any("rollback" in error for error in errors), "the engine ran out of room in a load, which may crash it"
    with Memory(tmp_path, user="ada", role="owner") as memory:
        assert sorted(claim.subject for claim in memory.claims()) == sorted([*acknowledged, "ada", "ada"])
        assert memory.doctor() == []


def test_another_process_reads_consistently_while_a_writer_runs(tmp_path):
    command = [sys.executable, crashing.__file__, tmp_path, "w"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as writer:
        try:
            writer.stdout.readline()
            with Memory(tmp_path, user="kim", read_only=True) as reader:
                counts = set()
                while len(counts) < 3:
                    assert writer.poll() is None
                    [row] = reader.cypher(
                        "MATCH (s:Source) WITH count(s) AS s "
                        "MATCH ()-[b:BELIEVES]->() WHERE b.predicate <> 'said' RETURN s, count(b) AS b"
                    )
                    assert row["b"] == 2 * row["s"] == 2 * len(reader.claims(predicate="likes"))
                    counts.add(row["s"])
                    reader.refresh()
        finally:
            writer.kill()


def test_a_snapshot_stays_still_blocks_no_writer_and_leaves_no_file(tmp_path, monkeypatch):
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(temporary))
    Memory(tmp_path / "store", user="ada").close()
    with (
        Memory(tmp_path / "store", user="ada", read_only=True) as reader,
        Memory(tmp_path / "store", user="ada") as writer,
    ):
        writer.add("I like jazz.")
        assert values(reader) == []
        reader.refresh()
        assert values(reader) == ["jazz"] and not any(temporary.iterdir())
    with pytest.raises(StoreError, match="no store"):
        Memory(tmp_path / "absent", user="ada", read_only=True)


@pytest.mark.parametrize(
    ("damage", "fault", "repairable"),
    [
        ("MATCH (c:Claim) SET c.status = 'rejected'", "differ", True),
        ("MATCH ()-[e:SUPPORTED_BY]->() DELETE e", "differ", True),
        ("MATCH (r:Revision) SET r.text = 'I like fizz.'", "checksum", False),
        ("MATCH (r:Revision) DETACH DELETE r", "lack", False),
    ],
)
def test_the_doctor_finds_damage_and_repairs_what_is_derived(tmp_path, damage, fault, repairable):
    with Memory(tmp_path, user="ada") as memory:
        memory.add("I like jazz.")
    query(tmp_path, damage)
    with Memory(tmp_path, user="ada", role="owner") as memory:
        [problem] = memory.doctor()
        assert fault in problem.fault and ("--repair" if repairable else "backup") in problem.remedy
        assert memory.doctor(repair=True) == ([] if repairable else [problem])


def test_the_end_of_a_long_document_is_as_findable_as_its_start(memory):
    filler = "The committee noted the minutes and moved on to other business. " * 9
    memory.add("\n\n".join(["The heron nests by the weir.", *[filler] * 40, "The ferry was delayed by a storm."]))
    assert "heron" in memory.recall("Where does the bird nest?").hits[0].text
    assert "ferry" in memory.recall("Why was the boat late?").hits[0].text
    with pytest.raises(InvalidInputError, match="the limit is"):
        memory.add("word " * 300_000)


def test_writing_goes_on_across_checkpoints(tmp_path, monkeypatch):
    monkeypatch.setattr("demur.graph.embedded.store._CHECKPOINT_BYTES", 10_000)
    with Memory(tmp_path, user="ada", role="owner") as memory, Memory(tmp_path, user="ada", read_only=True) as reader:
        for number in range(12):
            memory.remember(f"Person{number}", "likes", "tea")
            assert (tmp_path / "graph.kuzu.wal").stat().st_size < 20_000
        reader.refresh()
        assert len(reader.claims()) == len(memory.audit()) == 12 and memory.doctor() == []
