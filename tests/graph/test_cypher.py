import sys
from datetime import UTC, datetime, timedelta

import pytest
from helpers import say

from demur import InvalidInputError, Memory, QueryError

BELIEVED = """MATCH (s:Entity)-[b:BELIEVES]->(o:Entity)
RETURN b.claim AS id, s.name AS subject, b.predicate AS predicate, o.name AS object, b.negated AS negated,
b.validFrom AS valid_from, b.validUntil AS valid_until"""


def believed(memory, **when):
    return sorted(row["object"] for row in memory.cypher(BELIEVED, **when))


@pytest.fixture(scope="module")
def story():
    now = [datetime(2025, 1, 1, tzinfo=UTC)]
    with Memory(user="ada", workspace="team", clock=lambda: now[0]) as memory:
        say(
            memory, "2024-01-10T09:00+02:00 I live in Turin. I was born in 1991. I was born in Porto. I don't like tea."
        )
        memory.view(user="ravi", workspace="team").add("Mei was born in Oslo. Mei knows Ada.", scope="workspace")
        memory.view(user="ravi").add("I like zorbing.")
        now[0] += timedelta(days=30)
        memory.add("I moved to Lille in March 2024. I was born in Braga. Mei was born in Bergen.", at="2024-06-01")
        yield memory


@pytest.mark.parametrize(
    "principal",
    [{"user": "ada", "workspace": "team"}, {"user": "ravi", "workspace": "team"}, {"user": "root", "role": "owner"}],
)
def test_believes_is_exactly_what_passes_the_gate(story, principal):
    view = story.view(**principal)
    for when in ({}, {"valid_at": "2024-02-01"}, {"known_at": "2025-01-15"}):
        rows = view.cypher(BELIEVED, **when)
        claims = [claim.model_dump(include=set(rows.columns)) for claim in view.claims(**when)]
        assert claims and sorted(rows, key=lambda row: row["id"]) == sorted(claims, key=lambda row: row["id"])


def test_a_member_sees_nothing_of_another_user(story):
    def dump(view):
        return repr([view.cypher("MATCH (n) RETURN n"), view.cypher("MATCH ()-[e]->() RETURN e")])

    assert "zorbing" in dump(story.view(user="root", role="owner"))
    seen = dump(story)
    assert "zorbing" not in seen and "'scope': 'user:ravi'" not in seen
    assert story._session.vault.store.header.secret.hex() not in seen


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("CREATE (:Entity {id: 'x'})", "CREATE is refused"),
        ("MATCH (e:Entity) /* hm */ set e.name = 'x'", "SET is refused"),
        ("MATCH (e) DETACH DELETE e", "DETACH is refused"),
        ("WITH 1 AS x LOAD FROM 'notes.csv' RETURN *", "LOAD is refused"),
        ("WITH 1 AS x WHERE x = 1LOAD FROM 'notes.csv' RETURN *", "runs into a word"),
        ("COPY (MATCH (e) RETURN e.id) TO 'out.csv'", "COPY is refused"),
        ("EXPORT DATABASE 'out'", "EXPORT is refused"),
        ("INSTALL json", "INSTALL is refused"),
        ("CALL timeout=0", "CALL is refused"),
        ("MATCH (e) CALL read_csv('notes.csv') RETURN *", "CALL is refused"),
        ("RETURN 1; COMMIT", "one statement"),
        ("RETURN 'a", "never closed"),
        ("// nothing", "empty"),
        ("SELECT 1", "begins with"),
        ("MATCH (n:Nothing) RETURN n", "Nothing does not exist"),
        ("RETURN $absent", r"value for \$absent"),
    ],
)
def test_only_one_sound_read_statement_runs(story, query, message):
    with pytest.raises(QueryError, match=message):
        story.cypher(query)


def test_refused_words_are_fine_as_text_and_names(story):
    query = """// CREATE is only a comment here
    RETURN 'DELETE; it\\'s "LOAD"' AS `set`, $load AS copy, $at AS at;"""
    at = datetime.fromisoformat("2024-01-01T02:00+02:00")
    rows = story.cypher(query, {"load": "'; DROP \0", "at": at, "unused": 1})
    assert rows == [{"set": 'DELETE; it\'s "LOAD"', "copy": "'; DROP \0", "at": at}]
    assert "BELIEVES" in [row["name"] for row in story.cypher("CALL show_tables() RETURN name")]
    with pytest.raises(InvalidInputError, match="cannot be a bytes"):
        story.cypher("RETURN $x", {"x": b""})


def test_a_result_converts_to_pandas(story):
    frame = story.cypher(BELIEVED).to_pandas()
    assert "Lille" in set(frame["object"]) and str(frame["valid_from"].dt.tz) == "UTC"
    assert list(story.cypher("MATCH (e:Entity {name: 'no one'}) RETURN e.id AS id").to_pandas().columns) == ["id"]


@pytest.mark.parametrize(
    ("query", "timeout", "message"),
    [
        ("UNWIND range(1, 50000000) AS n RETURN count(*)", 60, "memory"),
        (
            "UNWIND range(1, 9000) AS a UNWIND range(1, 9000) AS b UNWIND range(1, 99) AS c RETURN sum(a*b*c)",
            0.3,
            "seconds",
        ),
    ],
)
def test_a_runaway_query_is_stopped(story, query, timeout, message):
    with pytest.raises(QueryError, match=f"stopped.*{message}"):
        story.cypher(query, timeout=timeout)
    assert "Lille" in believed(story)


def test_the_copy_lasts_until_the_store_changes_or_a_bound_passes(memory, clock):
    def copies():
        return [kept.copy for kept in memory._session.vault.copies._kept.values()]

    memory.remember("ada", "owns", "pass", valid_until=clock() + timedelta(days=1))
    assert believed(memory) == ["pass"]
    first = copies()
    memory.view(user="ravi").add("I like tea.")
    assert believed(memory) == ["pass"] and copies() == first
    clock.now += timedelta(days=2)
    assert believed(memory) == []
    [claim] = memory.add("I like jazz.").claims
    assert believed(memory) == ["jazz"]
    [copy] = copies()
    memory.forget(claim=claim.id)
    assert not copy.is_alive and "jazz" not in repr(memory.cypher("MATCH (n) RETURN n"))


def test_memory_is_watched_behind_a_launcher_such_as_windows_has(tmp_path, monkeypatch):
    launcher = tmp_path / "python"
    launcher.write_text(f'#!/bin/sh\n"{sys.executable}" "$@"\nexit\n')
    launcher.chmod(0o700)
    monkeypatch.setattr("demur.graph.cypher.copy.MAX_QUERY_BYTES", 2**27)
    with Memory(user="ada") as memory, monkeypatch.context() as patch:
        patch.setattr(sys, "executable", str(launcher))
        with pytest.raises(QueryError, match=r"stopped.*memory"):
            memory.cypher("UNWIND range(1, 3000000) AS n RETURN count(*)", timeout=60)
