import pytest
from click.testing import CliRunner
from helpers import say, shown, values
from scripted_linker import Script

from demur import InvalidInputError, Memory, PermissionDeniedError, ScriptedExtractor
from demur.engine.maintain import reextract
from demur.interfaces.cli import main

HULL, BATH, PAPRIKA = "I live in Hull.", "I moved to Bath.", "Smoked paprika goes in my stew."
LIVES = {HULL: [("I", "lives_in", "Hull")]}
MOVES = {BATH: [{"subject": "I", "predicate": "lives_in", "object": "Bath", "cue": "change"}]}
JUNK, SOUND = {PAPRIKA: [("I", "smoked", "paprika")]}, {PAPRIKA: [("stew", "contains", "smoked paprika")]}


@pytest.fixture
def opened(tmp_path, clock):
    """Open one store again and again, each time with another extractor. It is checked whenever it is left."""
    current = []

    def close():
        for memory in current:
            assert memory.view(user="root", role="owner").doctor() == []
            memory.close()
        current.clear()

    def reopen(script, linker=False, **settings):
        close()
        settings = {"user": "ada", "workspace": "team", "clock": clock} | settings
        current.append(Memory(tmp_path / "store", extractor=ScriptedExtractor(script), linker=linker, **settings))
        return current[0]

    yield reopen
    close()


def test_new_claims_appear_and_misreadings_go_while_the_past_holds(opened, clock):
    receipt = opened(LIVES | JUNK).add([{"role": "user", "content": text} for text in (HULL, PAPRIKA)])
    before, memory = clock(), opened(LIVES | SOUND)
    steps = []
    preview = memory.reextract(dry_run=True)
    assert values(memory) == ["Hull", "paprika"]
    done = memory.reextract(progress=lambda *step: steps.append(step))
    assert done == preview and (done.examined, done.dropped, steps) == (2, ["ada smoked paprika"], [(0, 2), (2, 2)])
    assert values(memory) == ["Hull", "smoked paprika"] and values(memory, known_at=before) == ["Hull", "paprika"]
    assert [memory.why(claim.id).claim.status for claim in receipt.claims] == ["active", "unsupported"]
    assert PAPRIKA in [hit.text for hit in memory.recall("What goes in my stew?").hits]
    again = opened(LIVES | SOUND).reextract()
    assert (again.examined, again.added, again.dropped) == (2, [], [])


def test_a_new_claim_takes_its_turns_place_in_the_order_said(opened):
    say(opened(MOVES), f"2024-01-10 {HULL}", f"2024-01-10 {BATH}")
    memory = opened(LIVES | MOVES)
    memory.reextract()
    assert values(memory) == ["Bath"] and memory.conflicts() == []


def test_decisions_hold(opened):
    memory = opened(JUNK | {"Hull is home.": LIVES[HULL]})
    memory.add(HULL)
    memory.retract(memory.add("Hull is home.").claims[0].id)
    memory.mark(memory.add(PAPRIKA).claims[0].id, pinned=True)
    memory = opened(LIVES | {"Hull is home.": [("ada's home", "located_in", "Hull")]})
    done = memory.reextract()
    assert (done.added, done.dropped, values(memory)) == ([], [], ["paprika"])


def test_a_settled_conflict_stays_settled(opened):
    script = {f"Born in {town}.": [("I", "born_in", town)] for town in ("Porto", "Braga")}
    memory = opened(script)
    [conflict] = say(memory, "2024-01-10 Born in Porto.", "2024-02-10 Born in Braga.").conflicts
    memory.add("Porto", answers=conflict.id)
    memory = opened({text: [("I", "comes_from", text[8:-1])] for text in script} | {"Porto": [("I", "likes", "Porto")]})
    assert memory.reextract().added == []
    assert values(memory) == ["Porto"] and [found.id for found in memory.conflicts("resolved")] == [conflict.id]


def test_a_tombstone_holds(opened):
    memory = opened({"Hull is home.": LIVES[HULL]})
    memory.forget(claim=memory.add("Hull is home.").claims[0].id)
    memory.add([{"role": "user", "content": text} for text in (HULL, PAPRIKA)])
    assert opened(LIVES | SOUND).reextract().added == ["stew contains smoked paprika"]


OLD, NEW = "The GPU budget is $38k.", "Finance raised the GPU budget to $45k."
BUDGETS = {OLD: [("GPU budget", "amounts_to", "$38k")], NEW: [("finance", "raised_budget_to", "$45k")]}
REWORDED = {OLD: [("ada", "has_budget", "$38k")]}


@pytest.mark.parametrize("scripts", [({}, BUDGETS), (BUDGETS, {}), (BUDGETS, REWORDED), ({}, BUDGETS, {})])
def test_a_link_passes_to_whatever_now_says_its_facts(opened, scripts):
    say(opened(scripts[0], Script(("38k", "45k", "replaces", 0.99))), f"2024-01-10 {OLD}", f"2024-03-10 {NEW}")
    for script in scripts[1:]:
        memory = opened(script)
        memory.reextract()
    result = memory.recall("What is the GPU budget?")
    assert "$45k" in shown(result) and "$38k" not in shown(result) and "$38k" not in values(memory)
    [link] = memory.links("firm")
    assert link.earlier.status == "superseded"
    memory.dismiss(link.id)
    assert "$38k" in shown(memory.recall("What is the GPU budget?"))
    memory.forget(source="t1")
    assert "$38k" not in repr([memory.history("ada"), memory.claims(mode="associative"), memory.links("all")])


def test_it_resumes_and_a_failure_loses_nothing(opened, monkeypatch):
    def interrupt(done, total):
        if done:
            raise KeyboardInterrupt

    monkeypatch.setattr(reextract, "BATCH_TURNS", 1)
    say(opened(JUNK), f"2024-01-10 {HULL}", f"2024-02-10 {PAPRIKA}")
    with pytest.raises(KeyboardInterrupt):
        opened(LIVES).reextract(progress=interrupt)
    memory = opened({PAPRIKA: TimeoutError()})
    done = memory.reextract()
    assert (done.examined, [item.source_id for item in done.failed]) == (1, ["t2"])
    assert values(memory) == ["Hull", "paprika"]


def test_a_note_is_read_as_its_users_words(opened):
    opened({}, agent="helper").add("The user lives in Hull.", origin="agent")
    memory = opened(LIVES, user="root", role="owner")
    memory.reextract()
    [claim] = memory.claims()
    assert (claim.subject, claim.origin, claim.evidence[0].quote) == ("ada", "agent", "The user lives in Hull.")


def test_only_who_may_decide_in_a_scope_reads_it_again(opened):
    opened({}).add(HULL, scope="workspace")
    assert opened(LIVES).reextract().examined == 0
    with pytest.raises(PermissionDeniedError, match="auditor"):
        opened(LIVES, role="auditor").reextract()
    with pytest.raises(InvalidInputError, match="progress"):
        opened(LIVES).reextract(progress=True)
    assert opened(LIVES, role="reviewer").reextract().added == ["ada lives in Hull"]


def test_the_command(tmp_path):
    with Memory(tmp_path / "store", user="ada", extractor=ScriptedExtractor({}), linker=False) as memory:
        memory.add(HULL)
    for flags, count in ((["--dry-run"], 1), ([], 1), ([], 0)):
        result = CliRunner().invoke(main, ["reextract", "--store", str(tmp_path / "store"), *flags])
        assert f"{count} added" in result.output and ("+ ada lives in Hull" in result.output) == bool(flags)
