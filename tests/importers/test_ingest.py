"""Importing again, resuming, and telling one file's messages from another's."""

import json
import subprocess
import sys

import pytest
from click.testing import CliRunner
from helpers import assistant, user, values
from hypothesis import given, settings
from hypothesis import strategies as st

from demur import Memory, ScriptedExtractor, StoreError
from demur.engine.write import ingest
from demur.interfaces.cli import main


@pytest.fixture
def load(memory, tmp_path):
    """Import a file and return its counts, checking that a dry run foretells them and a second run does nothing."""

    def ingest(content):
        (path := tmp_path / "talk").write_text(content if isinstance(content, str) else json.dumps(content))
        foretold, done, again = memory.ingest(path, dry_run=True), memory.ingest(path), memory.ingest(path)
        assert counts(foretold) == counts(done) and not foretold.sources
        assert counts(again) == (0, 0, sum(counts(done))) and not again.sources
        assert len(done.sources) == done.new + done.edited
        return counts(done)

    return ingest


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(ingest, "BATCH_TURNS", 4)
    monkeypatch.setattr(ingest, "OPENING_TURNS", 2)


def counts(result):
    return result.new, result.edited, result.unchanged


def test_a_newer_file_with_ids(memory, load):
    assert load([user("I was born in Porto.", id="m1"), assistant("Noted.", id="m2")]) == (2, 0, 0)
    assert load([user("I was born in Braga.", id="m1"), assistant("Noted.", id="m2"), user("Yes", id="m3")]) == (
        1,
        1,
        1,
    )
    assert values(memory, "born_in") == ["Braga"] and len(memory.source("m1").revisions) == 2


def test_a_newer_file_without_ids(memory, load):
    text = "Ada: I was born in Porto.\nBob: yes\nAda: I like jazz a lot.\nBob: yes\n"
    assert load(text) == (4, 0, 0)
    assert load(text + "Bob: yes") == (1, 0, 4)
    assert load(text.replace("Porto", "Braga")) == (0, 1, 3)
    assert load("Bob: Where are you from?\n" + text.replace("Porto", "Braga")) == (1, 0, 4)
    assert values(memory, "born_in") == ["Braga"]


@pytest.mark.parametrize("ids", [("", "", ""), ("1", "2", "3")])
def test_files_that_open_alike_are_not_edits_of_each_other(memory, load, ids):
    for thing in ("jazz", "tea", "chess"):
        assert load("id,role,text\n{},user,Hi\n{},assistant,How can I help?\n{},user,".format(*ids) + thing)[1] == 0
    for thing in ("jazz", "tea"):
        assert load([user(f"I like {thing}."), assistant("Noted.")]) == (2, 0, 0)
    assert values(memory, "likes") == ["jazz", "tea"]


def test_ids_that_are_unique_only_within_a_conversation(memory, load):
    rows = "conversation,id,role,text\na,1,user,I like jazz.\nb,1,user,I like tea.\na,2,assistant,Ok\nb,2,assistant,Ok"
    assert load(rows) == (4, 0, 0)
    assert load(rows.replace("tea", "chess")) == (0, 1, 3)
    assert load([{"messages": [user(f"I like {thing}.", id="m1")]} for thing in ("golf", "rum")]) == (2, 0, 0)
    assert values(memory, "likes") == ["chess", "golf", "jazz", "rum"]
    assert memory.source("b/1").text == "I like chess."


def test_row_numbers_that_start_again(load):
    assert load("id,speaker,text\n1,Ada,I like jazz.\n2,Bob,Ok\n1,Ada,I like tea.\n2,Bob,Fine") == (4, 0, 0)


def test_a_log_of_requests_repeats_its_history(load):
    history = [user("Hi"), assistant("Hello."), user("yes"), assistant("Good."), user("yes")]
    assert load("\n".join(json.dumps({"messages": history[:end]}) for end in (1, 3, 5))) == (5, 0, 4)


def test_add_and_ingest_know_each_others_turns(memory, load):
    history = [user("I like jazz."), assistant("Noted."), user("I like tea."), assistant("Good.")]
    load(history[:2])
    assert len(memory.add(history).sources) == 2
    assert load(history) == (0, 0, 4)


MESSAGES = st.fixed_dictionaries(
    {"role": st.sampled_from(["user", "assistant"]), "content": st.sampled_from(["yes", "I like tea", "I like rum"])},
    optional={"id": st.sampled_from(["1", "2", "m1"]), "at": st.sampled_from(["2024-01-01", "2024-01-01T09:30"])},
)
TALKS = st.fixed_dictionaries(
    {"messages": st.lists(MESSAGES, min_size=1, max_size=6)}, optional={"id": st.sampled_from(["1", "a"])}
)


@pytest.mark.usefixtures("small_batches")
def test_a_second_import_of_any_file_changes_nothing(tmp_path):
    path, users = tmp_path / "talks", iter(range(10_000))

    @settings(max_examples=25)
    @given(st.lists(st.lists(TALKS, min_size=1, max_size=3), min_size=1, max_size=2))
    def check(files):
        view = memory.view(user=f"u{next(users)}")
        for talks in files:
            path.write_text(json.dumps(talks))
            view.ingest(path)
            assert counts(view.ingest(path))[:2] == (0, 0)

    with Memory(user="ada", extractor=ScriptedExtractor({})) as memory:
        check()


@pytest.mark.usefixtures("small_batches")
def test_an_interrupted_import_resumes(tmp_path):
    (path := tmp_path / "talk").write_text("".join(f"Ada: No. {n}\nBob: yes\n" for n in range(5)))

    def interrupt(done, total):
        if done:
            raise KeyboardInterrupt

    with Memory(tmp_path / "store", user="ada") as memory, pytest.raises(KeyboardInterrupt):
        memory.ingest(path, progress=interrupt)
    steps = []
    with Memory(tmp_path / "store", user="ada") as memory:
        assert counts(memory.ingest(path, progress=lambda *step: steps.append(step))) == (6, 0, 4)
    assert steps == [(0, 10), (4, 10), (8, 10), (10, 10)]


@pytest.mark.usefixtures("small_batches")
def test_a_batch_can_be_stored_again_from_the_top(load, monkeypatch):
    store_batch = ingest._store_batch

    def refuse(*_):
        raise StoreError("busy")

    def twice(session, scope, batch, matcher, dry_run):
        with monkeypatch.context() as patch, pytest.raises(StoreError):
            patch.setattr(ingest, "store", refuse)
            store_batch(session, scope, batch, matcher, False)
        return store_batch(session, scope, batch, matcher, dry_run)

    monkeypatch.setattr(ingest, "_store_batch", twice)
    assert load("Ada: yes\nBob: no\n" * 5) == (10, 0, 0)


def test_the_summary_says_what_was_skipped_and_spells_out_control_codes(tmp_path):
    talk = {"mapping": {"\x1b[2J": {"message": {"author": {"role": "user"}, "content": {"parts": []}}}}}
    (path := tmp_path / "talk").write_text(json.dumps([talk, user("Hi")]))
    command = ["ingest", str(path), "--dry-run", "--store", str(tmp_path / "store")]
    output = CliRunner().invoke(main, command, color=True).output
    assert "New turns: 1, edited: 0, unchanged: 0, skipped: 1" in output
    assert r"Skipped 1: It has no text. (item 1, message \x1b[2J)" in output
    assert json.loads(CliRunner().invoke(main, [*command, "--json"]).stdout)["format"] == "chatgpt"
    assert not (tmp_path / "store").exists()


def test_a_dry_run_loads_no_model(tmp_path):
    (path := tmp_path / "talk").write_text("Ada: I like jazz.")
    script = (
        "import sys, demur; assert demur.Memory(user='ada').ingest(sys.argv[1], dry_run=True).new == 1;"
        "assert not {'spacy', 'onnxruntime', 'torch'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", script, path], check=True)
