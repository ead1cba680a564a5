"""What every backend must do."""

import threading

import pytest
from helpers import say, shown, values

from demur import InvalidInputError, Memory, NotFoundError, PermissionDeniedError, StoreError

OTHER_EMBEDDER = "intfloat/e5-small-v2"


@pytest.fixture
def opened(new_place, clock):
    """A function that opens one store, as its owner."""
    place, memories = new_place(), []

    def open_store(**options):
        memories.append(Memory(**place | {"user": "ada", "role": "owner", "clock": clock} | options))
        return memories[-1]

    yield open_store
    for memory in memories:
        memory.close()


def fill(memory):
    say(
        memory,
        "2024-01-10T09:00+02:00 I live in Turin. I was born in Porto. I own a kayak.",
        "2024-06-01 I moved to Lille in March. I was born in Braga.",
        "2024-06-02 My desk is D-4.",
        "2024-06-02 My desk is D-5.",
    )
    memory.edit("t1", "I live in Turin. I was born in Porto. I own a canoe. I like jazz.")
    memory.resolve(memory.conflicts()[1].id, keep="both", reason="two offices")
    memory.forget(claim=memory.claims(predicate="likes")[0].id)
    memory.view(user="ravi", workspace="team").remember("Mei", "works_at", "Norvik", scope="workspace")


def state(memory):
    claims = memory.claims(mode="associative")
    return [
        [memory.why(claim.id) for claim in claims],
        memory.conflicts("all"),
        memory.claims(known_at="2025-01-01T00:00:06"),
        memory.source("t1"),
        memory.tombstones(),
    ]


def test_a_store_reopens_as_it_was(opened):
    memory = opened()
    fill(memory)
    before = state(memory), memory.audit(), memory.recall("Where do I live?").hits
    memory.close()
    memory = opened()
    assert (state(memory), memory.audit(), memory.recall("Where do I live?").hits) == before
    assert memory.doctor() == []


def test_compacting_keeps_everything_and_the_store_goes_on(opened):
    memory = opened()
    fill(memory)
    before = state(memory), memory.audit()
    memory.compact()
    assert (state(memory), memory.audit()) == before
    memory.add("I like tea.")
    memory.close()
    assert values(opened(), "likes") == ["tea"] and opened().doctor() == []


def test_a_forgotten_user_starts_afresh_under_the_same_ids(opened):
    memory = opened()
    fill(memory)
    memory.forget(user="ada")
    memory.add("I like tea.", id="t1")
    memory.close()
    assert values(opened(), mode="associative") == ["Norvik", "tea"] and opened().doctor() == []


def test_an_export_restores_losslessly(opened, new_place, clock, tmp_path):
    memory = opened()
    fill(memory)
    memory.export(tmp_path / "first.jsonl")
    with Memory(**new_place(), user="ada", role="owner", clock=clock) as copy:
        copy.restore(tmp_path / "first.jsonl")
        assert state(copy) == state(memory) and copy.audit()[:-1] == memory.audit() and copy.doctor() == []
        copy.export(tmp_path / "second.jsonl")
        assert not copy.add("I love jazz.").claims and copy.add("I like tea.").claims
        with pytest.raises(InvalidInputError, match="empty store"):
            copy.restore(tmp_path / "first.jsonl")
    first, second = ((tmp_path / f"{name}.jsonl").read_text().splitlines() for name in ("first", "second"))
    assert second[:-2] == first[:-1]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[: text.rindex('{"type": "audit"')], "cut short"),
        (lambda text: text.replace("Lille", "Lilac"), "checksum"),
        (lambda text: text.replace('"body"', '"bod', 3), "Line 3 .* is damaged"),
        (lambda text: '{"role": "user", "content": "hi"}', "not a demur export"),
    ],
)
def test_a_damaged_export_imports_nothing(opened, new_place, tmp_path, damage, message):
    memory, file = opened(), tmp_path / "all.jsonl"
    memory.add("I live in Lille.")
    memory.export(file)
    good = file.read_text()
    file.write_text(damage(good))
    with Memory(**new_place(), user="ada", role="owner") as copy:
        with pytest.raises(InvalidInputError, match=message):
            copy.restore(file)
        assert not copy.claims()
        file.write_text(good)
        copy.restore(file)
        assert values(copy) == ["Lille"]


def test_a_backup_is_a_store(opened, clock, tmp_path):
    memory = opened()
    fill(memory)
    opened(read_only=True).backup(tmp_path / "backup")
    with Memory(tmp_path / "backup", user="ada", role="owner", clock=clock) as copy:
        assert state(copy) == state(memory) and copy.audit() == memory.audit() and copy.doctor() == []
    with pytest.raises(InvalidInputError, match="already exists"):
        memory.backup(tmp_path / "backup")


def test_reembedding_keeps_everything_else(opened):
    memory = opened()
    fill(memory)
    before, score = state(memory), memory.recall("Where do I live?").hits[0].score
    memory.reembed(OTHER_EMBEDDER)
    memory.close()
    memory = opened(embedder=OTHER_EMBEDDER)
    best = memory.recall("Where do I live?").hits[0]
    assert state(memory) == before and memory.doctor() == [] and best.score != score and "Lille" in best.text


def test_only_an_owner_handles_the_whole_store(opened, tmp_path):
    member = opened(role="member")
    for call in (member.export, member.restore, member.backup, member.reembed, lambda _: member.doctor()):
        with pytest.raises(PermissionDeniedError, match="owner"):
            call(str(tmp_path / "out"))


def test_a_reader_cannot_write_and_sees_a_forget_at_once(opened):
    memory = opened()
    [claim] = memory.add("I live in Turin.").claims
    reader = opened(read_only=True)
    assert "Turin" in shown(reader.recall("Where do I live?"))
    with pytest.raises(StoreError, match="read_only=True"):
        reader.add("I like tea.")
    memory.add("I like tea.")
    reader.refresh()
    assert values(reader) == ["Turin", "tea"] and reader.recall("tea").hits
    memory.forget(claim=claim.id)
    assert "Turin" not in shown(reader.recall("Where do I live?", mode="associative"))


@pytest.mark.parametrize(
    "text", ['O\'Hara "quoted" \\', "'}) DETACH DELETE n; DROP TABLE x --", "nul\0byte", "🙂 שלום \u202eolleh", "%s $1"]
)
def test_any_text_stays_text(opened, text):
    memory = opened(user=text, role="member")
    memory.remember(text, "likes", f"x{text}", id=text)
    memory.add(f"The odd marker reads {text} \ud800", id="m1")
    memory.compact()
    memory.close()
    memory = opened(user=text, role="member")
    assert f"x{text}" in values(memory) and memory.audit()[0].targets == [text]
    assert memory.source("m1").text == f"The odd marker reads {text} \ufffd"
    assert any(text in hit.text for hit in memory.recall(f"odd marker {text}\ud800").hits)
    assert opened().doctor() == []


def test_stores_are_apart(opened, new_place):
    opened().add("I like jazz.", id="m1")
    with Memory(**new_place(), user="ada", role="owner") as other:
        assert not other.claims() and not other.audit()
        with pytest.raises(NotFoundError):
            other.source("m1")


def test_threads_share_a_memory_beside_a_reader(opened):
    memory, errors = opened(), []
    memory.add("I like jazz.")

    def work(number):
        try:
            own = memory.view(user=f"user{number}")
            for turn in range(5):
                own.add(f"I like band{number}x{turn}.")
                assert all(f"band{number}x" in hit.text for hit in own.recall("What do I like?").hits)
            own.forget(claim=own.claims()[0].id)
            assert values(own) == [f"band{number}x{turn}" for turn in range(1, 5)]
        except Exception as error:
            errors.append(error)

    threads = [threading.Thread(target=work, args=(number,)) for number in range(8)]
    reader = opened(read_only=True)
    for thread in threads:
        thread.start()
    while any(thread.is_alive() for thread in threads):
        reader.refresh()
        assert all(claim.scope_key == f"user:{claim.subject}" for claim in reader.claims())
    reader.refresh()
    assert not errors and len(reader.claims()) == 33 and memory.doctor() == []


def test_cypher_works_on_it(opened):
    memory = opened()
    memory.add("I like jazz.")
    assert memory.cypher("MATCH ()-[:BELIEVES]->(o) RETURN o.name AS name") == [{"name": "jazz"}]


def test_an_owner_prunes_the_audit_log_and_a_user_can_still_be_forgotten_everywhere(new_place, clock):
    place = new_place()
    with Memory(**place, user="root", role="owner", clock=clock, linker=False) as owner:
        ravi = owner.view(user="ravi", workspace="team", scope="workspace")
        for drink in ("tea", "coffee", "cocoa"):
            ravi.remember("Mei", "likes", drink)
        for drink in ("tea", "coffee"):
            owner.remember("Ivo", "likes", drink)
        events = owner.audit()
        assert owner.audit(since=events[1].at, until=events[3].at) == events[1:3]
        with pytest.raises(PermissionDeniedError):
            owner.view(user="mei").prune_audit(events[3].at)
        assert owner.prune_audit(events[3].at) == 2
    with Memory(**place, user="root", role="owner", clock=clock, linker=False) as owner:
        assert owner.audit()[:3] == events[2:] and owner.audit()[-1].action == "prune_audit"
        owner.view(user="ravi").forget(user="ravi")
        assert not owner.claims("Mei") and owner.audit()[-1].action == "forget"
