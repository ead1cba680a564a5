from contextlib import suppress

import pytest
from helpers import assistant, say, shown, user, values
from hypothesis import given, settings
from hypothesis import strategies as st

from demur import InvalidInputError, Memory, NotFoundError, PermissionDeniedError, ScriptedExtractor

SECRET = "Zzyzxville"


def everything(memory, known_at=None):
    """Return all the text that any read gives."""
    parts = [memory.claims(mode="associative", known_at=known_at), memory.conflicts("all", known_at=known_at)]
    for mode in ("strict", "current", "historical", "associative"):
        for question in ("Where do I live?", f"What about {SECRET}?"):
            result = memory.recall(question, mode=mode, known_at=known_at)
            parts += [result.hits, result.withheld, result.context]
    return repr([*parts, memory.history("ada"), memory.profile(), memory.audit(), memory.tombstones()])


def in_files(folder, text):
    return [file.name for file in folder.rglob("*") if text.lower().encode() in file.read_bytes().lower()]


def tell(memory):
    talk = [
        user(f"I like jazz. I live in {SECRET}.", id="m1"),
        assistant(f"Noted. {SECRET} sounds lovely.", id="m2"),
        user("What should I cook?", id="m3"),
        assistant(f"Try a stew. The market in {SECRET} has all you need.", id="m4"),
    ]
    memory.add(talk)
    return talk, memory.claims(predicate="lives_in")[0]


def test_a_forgotten_claim_leaves_every_read_and_the_rest_stays(memory, clock):
    _, claim = tell(memory)
    then = clock()
    assert SECRET in everything(memory, then)
    done = memory.forget(claim=claim.id)
    assert [c.id for c in done.claims] == [claim.id] and done.sources == ["m1", "m2", "m4"]
    assert SECRET not in everything(memory) + everything(memory, then)
    assert values(memory) == ["jazz"]
    assert [memory.source(name).text.strip() for name in ("m1", "m4")] == ["I like jazz.", "Try a stew."]
    assert "stew" in shown(memory.recall("What about a stew?"))
    with pytest.raises(NotFoundError):
        memory.why(claim.id)
    assert memory.view(user="root", role="owner").doctor() == []


def test_a_preview_changes_nothing(memory):
    _, claim = tell(memory)
    preview = memory.forget(claim=claim.id, dry_run=True)
    assert values(memory, "lives_in") == [SECRET] and not memory.tombstones()
    assert memory.forget(claim=claim.id).model_copy(update={"tombstones": []}) == preview


@pytest.mark.parametrize("finish", ["compact", "close"])
def test_no_byte_remains(tmp_path, finish):
    with Memory(tmp_path, user="ada") as memory:
        _, claim = tell(memory)
        memory.edit("m1", f"I like jazz. My home is in {SECRET}.")
        memory.add("I live in Porto.", id="m5")
        memory.resolve(memory.conflicts()[0].id, keep=claim.id, reason=f"her lease says {SECRET}")
        memory.compact()
        assert in_files(tmp_path, SECRET)
        memory.forget(claim=claim.id)
        assert in_files(tmp_path, SECRET)
        getattr(memory, finish)()
        assert not in_files(tmp_path, SECRET) and in_files(tmp_path, "jazz")


def test_it_does_not_come_back(memory, tmp_path):
    talk, claim = tell(memory)
    memory.forget(claim=claim.id)
    assert memory.add(talk).sources == []
    again = memory.add([user(f"I'm based in {SECRET.lower()}. I own a kayak."), assistant(f"Ah, {SECRET}!")])
    assert {r.reason for r in again.rejected} == {"forgotten"} and [c.object for c in again.claims] == ["kayak"]
    assert memory.remember("ada", "lives_in", SECRET).rejected[0].reason == "forgotten"
    assert memory.add(f"My home is in {SECRET}.", wait=False).rejected[0].reason == "forgotten"
    assert not memory.flush().claims
    memory.consolidate()
    assert SECRET.lower() not in everything(memory).lower()
    memory.view(user="root", role="owner").export(tmp_path / "all.jsonl")
    assert not in_files(tmp_path, SECRET)
    with Memory(user="ada", role="owner") as restored:
        restored.restore(tmp_path / "all.jsonl")
        assert not restored.add(f"I moved to {SECRET}.").claims
        assert restored.doctor() == []
    # The tombstone is for that fact, in that scope.
    assert memory.add(f"Mei lives in {SECRET}.").claims
    assert memory.view(user="ravi").add(f"I live in {SECRET}.").claims


@pytest.mark.parametrize("ids", [True, False])
@pytest.mark.parametrize("kind", ["claim", "source"])
def test_a_lifted_tombstone_lets_it_be_learned_again(memory, kind, ids):
    talk = [user(f"I live in {SECRET}.", id="m1" if ids else None), assistant("Good to know.")]
    receipt = memory.add(talk)
    [tombstone] = memory.forget(**{kind: receipt.claims[0].id if kind == "claim" else receipt.sources[0]}).tombstones
    assert not memory.add(talk).sources and [t.kind for t in memory.tombstones()] == [kind]
    memory.lift(tombstone)
    assert values(memory) == [] and not memory.tombstones()
    assert memory.add(talk).sources == receipt.sources[:1] and values(memory) == [SECRET]
    assert not memory.add(talk).sources


def test_what_it_closed_or_corrected_stays_so(memory):
    say(
        memory,
        "2024-01-10 I live in Turin.",
        f"2024-06-01 I moved to {SECRET} in March.",
        "2024-06-02 My locker is 12.",
        "2024-06-02T00:01 Sorry, I meant 21.",
    )
    for claim in memory.claims():
        memory.forget(claim=claim.id)
    assert values(memory) == [] and "Turin" not in shown(memory.recall("Where do I live?"))
    left = {c.object: (c.status, c.valid_until and c.valid_until.month) for c in memory.history("ada")}
    assert left == {"Turin": ("superseded", 3), "12": ("retracted", None)}
    assert memory.view(user="root", role="owner").doctor() == []


def test_forgetting_a_side_dissolves_its_conflict(memory, dispute):
    memory.forget(claim=dispute.claims[1].id)
    assert values(memory, "born_in") == ["Porto"] and not memory.conflicts("all")


def test_the_statement_that_ended_it_goes_too(memory):
    say(memory, "2024-01-10 I own a hovercraft.", "2024-06-01 I sold my hovercraft. I like tea.")
    memory.forget(claim=memory.history("ada", "owns")[0].id)
    assert "hovercraft" not in shown(memory.recall("hovercraft", mode="associative")) + memory.source("t2").text


def test_a_source_goes_whole_and_facts_with_other_evidence_stay(memory):
    text = f"I like jazz. I live in {SECRET}. The weather was awful all week."
    memory.add(text, id="m1")
    memory.add("I love jazz.", id="m2")
    assert [c.object for c in memory.forget(source="m1").claims if c.subject == "ada"] == [SECRET]
    assert values(memory) == ["jazz"] and not memory.recall("awful weather", mode="associative").hits
    with pytest.raises(NotFoundError):
        memory.source("m1")
    for receipt in (memory.add(text), memory.add("Anything else.", id="m1"), memory.add(text, id="m1")):
        assert not receipt.sources and receipt.rejected[0].reason == "forgotten"
    assert memory.add("I really like jazz.").claims


def test_a_session_goes_from_each_scope_that_it_wrote_to(memory):
    monday = memory.view(user="ada", session="monday", workspace="team")
    monday.add(f"I live in {SECRET}.")
    monday.add("I like oolong.", scope="session")
    memory.view(user="ravi", session="monday").add("I like chess.")
    memory.add("I like jazz.")
    assert {c.object for c in memory.forget(session="monday").claims} == {SECRET, "oolong"}
    assert values(monday) == ["jazz"] and values(memory.view(user="ravi")) == ["chess"]
    assert monday.add("I like rowing.").rejected[0].reason == "forgotten"


def test_a_user_goes_with_all_they_wrote_and_can_start_afresh(memory):
    ravi, owner = memory.view(user="ravi", workspace="team"), memory.view(user="root", role="owner")
    talk, _ = tell(memory)
    memory.view(user="ada", session="s").add("I like oolong.", scope="session")
    [shared] = memory.add("The launch is on Friday.", id="w1", scope="workspace").claims
    owner.retract(shared.id)
    ravi.add("Mei likes chess.", scope="workspace")
    with pytest.raises(PermissionDeniedError):
        ravi.forget(user="ada")
    memory.forget(user="ada")
    assert values(owner, mode="associative") == ["chess"] and SECRET not in everything(owner)
    memory.add(talk)
    assert memory.add("The launch is on Monday.", id="w1", scope="workspace").claims[0].status == "active"
    assert SECRET in values(memory) and owner.doctor() == []


def test_an_entity_goes_and_its_namesake_stays(memory):
    memory.add("My sister Sam lives in Oslo. I like jazz.")
    memory.add("My dentist Sam works at Smilex.")
    with pytest.raises(InvalidInputError, match="several entities"):
        memory.forget(entity="Sam")
    memory.forget(entity="Sam (ada's sister)")
    assert values(memory, mode="associative") == ["Sam", "Smilex", "jazz"]
    assert "Oslo" not in shown(memory.recall("sister in Oslo", mode="associative"))


def test_an_entity_goes_from_text_that_gave_no_claim(memory):
    memory.add("Priya works at Norvik.")
    memory.add("Have you heard from Priya? What a week.", id="m2")
    memory.add(user("My salary is 90k.", name="Priya"))
    memory.forget(entity="Priya")
    assert not memory.claims(mode="associative") and memory.source("m2").text.strip() == "What a week."


def test_a_member_forgets_only_their_private_copy(memory):
    memory.view(user="ravi", workspace="team").add("Mei lives in Oslo.", scope="workspace")
    with pytest.raises(PermissionDeniedError):
        memory.forget(entity="Mei")
    [claim] = memory.add("Mei lives in Oslo.").claims
    assert memory.forget(claim=claim.id).kept_in == ["workspace:team"]
    assert [e.speaker for e in memory.claims()[0].evidence] == ["ravi"]


def test_a_turn_whose_extraction_failed_is_blanked_too():
    script = {f"I live in {SECRET}.": [("I", "lives_in", SECRET)], f"{SECRET} is home.": RuntimeError("down")}
    with Memory(user="ada", extractor=ScriptedExtractor(script)) as memory:
        memory.forget(claim=memory.add(list(script)).claims[0].id)
        assert SECRET not in everything(memory)


def test_a_receipt_that_waited_in_the_background_does_not_repeat_it(memory):
    memory.add(f"I live in {SECRET}. I like jazz.", wait=False)
    memory.view(user="other").flush()
    memory.forget(claim=memory.claims(predicate="lives_in")[0].id)
    assert [claim.object for claim in memory.flush().claims] == ["jazz"]


@pytest.mark.parametrize("arguments", [{}, {"claim": "c", "source": "s"}])
def test_it_takes_exactly_one_target(memory, arguments):
    with pytest.raises(InvalidInputError, match="exactly one"):
        memory.forget(**arguments)


SAYINGS = [
    "I live in Turin. I like jazz.",
    "I moved to Lille.",
    "I was born in 1981 and I own a kayak.",
    "I was born in 1982.",
    "Sorry, I meant 1983.",
    "I sold my kayak.",
    "My sister Mei lives in Oslo.",
    "Mei works at Norvik. Mei goes by May.",
    "I don't like jazz.",
]
ACTIONS = ["add", "add", "add", "edit", "resolve", "correct", "claim", "claim", "source", "entity", "user", "lift"]


@settings(max_examples=30)
@given(
    st.lists(st.tuples(st.sampled_from(ACTIONS), st.sampled_from(SAYINGS), st.integers(0, 5)), min_size=8, max_size=20)
)
def test_the_store_stays_sound_whatever_is_forgotten(steps):
    with Memory(user="ada", workspace="team", role="owner") as memory:
        for day, (action, text, n) in enumerate(steps, 1):
            claims, scope = memory.claims(mode="associative"), ("user", "workspace")[n % 3 == 2]
            claim = claims[n % len(claims)].id if claims else "none"
            with suppress(NotFoundError, InvalidInputError):
                if action == "add":
                    memory.add([user(text, id=f"m{n}"), assistant(f"So: {text}")], at=f"2024-01-{day:02}", scope=scope)
                elif action == "edit":
                    memory.edit(f"m{n}", text)
                elif action == "resolve":
                    memory.resolve_all(keep="oldest")
                elif action == "correct":
                    memory.correct(claim, "Hull", evidence=text)
                elif action == "lift":
                    for tombstone in memory.tombstones():
                        memory.lift(tombstone.id)
                else:
                    target = {"claim": claim, "source": f"m{n}", "entity": "Mei", "user": "ada"}[action]
                    gone = {found.id for found in memory.forget(**{action: target}).claims}
                    assert gone.isdisjoint(found.id for found in memory.claims(mode="associative"))
            memory.recall(text, mode="associative")
            assert memory.doctor() == []
