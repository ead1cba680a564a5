import csv
import io
import json
import os
import pty
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from helpers import say
from scripted_linker import Script

from demur import Memory
from demur.interfaces.cli import main

LIKED = "MATCH ()-[b:BELIEVES {predicate: $p}]->(o) RETURN o.name AS name, b.validFrom AS since, -1 AS n ORDER BY name"


@pytest.fixture
def demur(tmp_path):
    def run(*arguments, code=0, keys=None, store="store"):
        environment = {"DEMUR_STORE": str(tmp_path / store), "DEMUR_USER": "ada"}
        result = CliRunner().invoke(
            main, list(map(str, arguments)), input=keys, env=environment, catch_exceptions=False
        )
        assert result.exit_code == code, result.output
        return json.loads(result.stdout) if "--json" in arguments and not code else result.output

    return run


def test_a_dispute_from_start_to_erasure(demur):
    assert "born in Porto" in demur("add", "I was born in Porto.", "--id", "m1")
    [conflict] = demur("add", "-", "--json", keys="I was born in Braga.")["conflicts"]
    porto, braga = (claim["id"] for claim in conflict["claims"])
    assert demur("claims") == "No claims.\n" and conflict["question"] in demur("conflicts")
    assert "resolved" in demur("resolve", conflict["id"], "--keep", porto, "--reason", "passport")
    assert all(word in demur("why", porto) for word in ('"I was born in Porto."', "m1", "passport"))
    assert [claim["status"] for claim in demur("history", "ada", "--json")] == ["active", "rejected"]
    assert "open" in demur("reopen", conflict["id"]) and "retracted" in demur("retract", braga)
    assert "would erase 1 claims" in demur("forget", "claim", porto, "--dry-run")
    demur("forget", "claim", porto, keys="n\n", code=1)
    assert demur("stats", "--json")["claims"] == {"active": 1, "retracted": 1}
    demur("forget", "claim", porto, "--yes")
    assert "Left out: forgotten" in demur("add", "I was born in Porto.")
    demur("lift", demur("tombstones", "--json")[0]["id"])
    assert "Examined" in demur("consolidate") and "user:ada forget done" in demur("audit")


def test_links_are_listed_reviewed_and_overruled(demur, tmp_path):
    with Memory(tmp_path / "store", user="ada", linker=Script(("30 days", "90 days", "replaces", 0.6))) as memory:
        say(memory, "2024-01-10 backups are kept 30 days", "2024-03-10 we bumped backup retention to 90 days")
    [link] = demur("links", "--json")
    assert all(word in demur("links") for word in (link["id"], "likely", "30 days", "90 days"))
    assert link["id"] in demur("why", link["earlier"]["id"]) and "outdated" in demur("recall", "backups kept")
    assert "Likely change" in demur("review", keys="c") and "30 days" not in demur("recall", "backups kept")
    assert "dismissed" in demur("dismiss", link["id"]) and "30 days" in demur("recall", "backups kept")
    assert "firm" in demur("confirm", link["id"]) and demur("links") == "No links.\n"
    demur("confirm", "l_none", code=3)


def test_exit_codes_tell_errors_apart(demur):
    assert "no store" in demur("claims", code=1)
    assert "not a time" in demur("add", "I like tea.", "--at", "teatime", code=2)
    assert "no claim" in demur("why", "nothing", code=3)
    assert "may not write" in demur("add", "I like tea.", "--scope", "global", code=4)


def test_a_store_is_moved_and_looked_after(demur, tmp_path):
    demur("add", "I like jazz.")
    demur("export", tmp_path / "all.jsonl")
    demur("import", tmp_path / "all.jsonl", store="imported")
    demur("backup", tmp_path / "backup", store="imported")
    demur("reembed", "onnx/all-MiniLM-L6-v2", store="backup")
    demur("compact", store="backup")
    assert "jazz" in demur("recall", "What do I like?", store="backup") and "sound" in demur("doctor", store="backup")


def test_cypher_in_each_format(demur, tmp_path):
    with Memory(tmp_path / "store", user="ada") as memory:  # the commands read beside it
        for value in ("=HYPERLINK(1)", "jazz\x1b[2J"):
            memory.remember("ada", "likes", value, at="2024-01-10")
        table = demur("cypher", LIKED, "--param", "p=likes")
        assert "2024-01-10" in table and "(2 rows)" in table and "\\x1b" in table
        rows = list(csv.reader(io.StringIO(demur("cypher", "--param", "p=likes", "--format", "csv", keys=LIKED))))
        assert rows[:2] == [["name", "since", "n"], ["'=HYPERLINK(1)", "2024-01-10T00:00:00+00:00", "-1"]]
        assert demur("cypher", "RETURN $n + 1 AS n", "--param", "n=2", "--json") == [{"n": 3}]
        assert "SET is refused" in demur("cypher", "MATCH (n) SET n.id = 1", code=2)


def test_the_cypher_prompt_goes_on_after_an_error_and_keeps_a_history(demur, tmp_path):
    demur("add", "I like jazz.")
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"DROP TABLE Claim;\nMATCH (c:Claim)\nRETURN c.object;\n:refresh\n:quit\n")
    command = [Path(sys.executable).with_name("demur"), "cypher", "--store", tmp_path / "store", "--user", "ada"]
    environment = os.environ | {"XDG_STATE_HOME": str(tmp_path), "TERM": "dumb"}
    subprocess.run(command, stdin=terminal, stdout=terminal, stderr=terminal, env=environment, check=True, timeout=120)
    screen = os.read(keyboard, 65_536).decode()
    assert "DROP is refused" in screen and "jazz" in screen
    assert "Claim" in (tmp_path / "demur" / "cypher_history").read_text()
