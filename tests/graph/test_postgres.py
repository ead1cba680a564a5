"""Many workers on one PostgreSQL."""

import itertools
import multiprocessing
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import psycopg
import pytest
from helpers import shown, user, values

from demur import InvalidInputError, Memory, ScriptedExtractor, StoreError

WORKERS = 4
ROUNDS = 15

_names = itertools.count()


@pytest.fixture
def worker(postgres, request):
    """A function that opens the test's tenant as another process would: with nothing shared in memory."""
    opened = []

    def open_one(**options):
        url = f"{postgres.url}?application_name=worker{next(_names)}"
        opened.append(Memory(url, tenant=request.node.name, **{"user": "ada"} | options))
        return opened[-1]

    yield open_one
    for memory in opened:
        memory.close()


def _clash(url, number, barrier):
    with Memory(url, tenant="clash", user="ada") as memory:
        for turn in range(ROUNDS):
            barrier.wait(120)
            memory.remember(f"Person{turn}", "born_on", 1980 + number)


def test_processes_that_clash_at_once_make_one_conflict_with_every_side(postgres):
    context = multiprocessing.get_context("spawn")
    barrier = context.Barrier(WORKERS)
    workers = [context.Process(target=_clash, args=(postgres.url, number, barrier)) for number in range(WORKERS)]
    for process in workers:
        process.start()
    for process in workers:
        process.join()
    assert [process.exitcode for process in workers] == [0] * WORKERS
    with Memory(postgres.url, tenant="clash", user="ada", role="owner") as memory:
        sides = [sorted(claim.object for claim in conflict.claims) for conflict in memory.conflicts("all")]
        assert sides == [[str(1980 + number) for number in range(WORKERS)]] * ROUNDS
        assert not memory.claims() and memory.doctor() == []


def test_a_conflict_or_a_forget_in_one_worker_holds_in_all(worker):
    first, second = worker(), worker()
    first.add("I was born in Porto. I live in Turin.")
    assert "Porto" in shown(second.recall("Where was I born?")) and "Turin" in repr(second.cypher("MATCH (n) RETURN n"))
    first.add("I was born in Braga.")
    assert second.recall("Where was I born?").withheld and values(second) == ["Turin"]
    first.forget(claim=first.claims()[0].id)
    assert "Turin" not in shown(second.recall("Where do I live?")) + repr(second.cypher("MATCH (n) RETURN n"))
    assert not second.add("I live in Turin.").claims


def test_a_write_that_is_overtaken_is_adjudicated_again_and_extracted_once(worker):
    rival, calls = worker(), []

    class Overtaken(ScriptedExtractor):
        def extract(self, *arguments):
            calls.append(rival.remember("ada", "born_on", 1981))
            return super().extract(*arguments)

    slow = worker(extractor=Overtaken({"I was born in 1982.": [("I", "born_on", "1982")]}))
    [conflict] = slow.add([user("I was born in 1982.")]).conflicts
    assert len(calls) == 1 and len({claim.evidence[0].source_id for claim in conflict.claims}) == 2


def test_writers_of_unrelated_scopes_do_not_wait(worker, postgres):
    ada, ravi = worker(), worker(user="ravi")
    ada.remember("ada", "likes", "jazz")
    with psycopg.connect(postgres.url) as holder:
        holder.execute("SELECT 1 FROM demur_scopes WHERE scope = 'user:ada' FOR UPDATE")
        blocked = threading.Thread(target=ada.remember, args=("ada", "likes", "tea"))
        blocked.start()
        while not holder.execute("SELECT 1 FROM pg_locks WHERE NOT granted").fetchall():
            assert blocked.is_alive()
        assert ravi.remember("ravi", "likes", "chess").claims and blocked.is_alive()
    blocked.join()
    assert values(ada) == ["jazz", "tea"]


def test_a_restart_under_load_loses_nothing_and_workers_recover(worker, postgres):
    writer, idle = worker(), worker()
    acknowledged, errors, under_way = [], [], threading.Event()

    def load():
        for number in itertools.count():
            try:
                acknowledged.extend(writer.remember(f"Person{number}", "likes", "tea").claims)
            except Exception as error:
                return errors.append(error)
            if number == 10:
                under_way.set()
        return None

    loading = threading.Thread(target=load)
    loading.start()
    assert under_way.wait(120) and idle.recall("Who likes tea?").hits
    postgres.crash()
    try:
        loading.join()
        assert [type(error) for error in errors] == [StoreError]
        with pytest.raises(StoreError):
            writer.recall("Who likes tea?")
    finally:
        postgres.start()
    assert {claim.id for claim in acknowledged} <= {claim.id for claim in idle.claims()}
    assert writer.remember("ada", "likes", "jazz").claims and writer.claims() == idle.claims()


def test_a_store_moves_there_and_back(worker, tmp_path):
    with Memory(tmp_path / "first", user="ada", role="owner") as embedded:
        embedded.add(["I was born in 1981.", "I was born in 1982. I like jazz."])
        embedded.export(tmp_path / "there.jsonl")
        stale, shared = worker(), worker(role="owner")
        shared.restore(tmp_path / "there.jsonl")
        shared.export(tmp_path / "back.jsonl")
        with Memory(tmp_path / "second", user="ada", role="owner") as back:
            back.restore(tmp_path / "back.jsonl")
            assert back.conflicts() == shared.conflicts() == embedded.conflicts() != []
    with pytest.raises(StoreError, match="Open it again"):
        stale.claims()


def test_a_password_is_never_repeated(postgres):
    for url, kind in (
        (postgres.url.replace("demur@", "nobody:hunter2@"), StoreError),
        ("postgres://a:hunter2@[", InvalidInputError),
    ):
        with pytest.raises(kind) as raised:
            Memory(url, user="ada")
        assert "hunter2" not in str(raised.value)
    with Memory(postgres.url.replace("demur@", "demur:hunter2@"), user="ada") as memory:
        assert "hunter2" not in repr(memory)


def test_workers_share_a_connection_behind_pgbouncer(postgres):
    if postgres.pooler() is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("PgBouncer was not found")
    with (
        postgres.pooled() as url,
        Memory(f"{url}?application_name=a", tenant="pooled", user="ada", linker=False) as first,
        Memory(f"{url}?application_name=b", tenant="pooled", user="ada", linker=False) as second,
    ):
        for number in range(16):
            (first, second)[number % 2].remember(f"Person{number}", "likes", "tea")
        first.forget(entity="Person0")
        first.compact()
        assert len(second.claims(known_at=datetime.now(UTC))) == 15


def test_what_was_known_while_a_write_was_adjudicated_stays_so(worker):
    reader, seen = worker(), []

    def meanwhile(conflict):
        seen.append((now := datetime.now(UTC), values(reader, known_at=now)))

    writer = worker(policies=[meanwhile], linker=False)
    writer.remember("Ivo", "born_on", 1981)
    receipt = writer.remember("Ivo", "born_on", 1982)
    [(then, first)] = seen
    assert first == values(reader, known_at=then) == values(writer, known_at=then) == ["1981"]
    assert receipt.conflicts == reader.conflicts() == writer.conflicts() != []


@pytest.mark.parametrize("role", ["member", "owner"])
def test_a_question_about_the_past_waits_for_a_commit_that_is_under_way(worker, postgres, role):
    writer, reader = worker(linker=False), worker(role=role)
    with ThreadPoolExecutor() as pool, psycopg.connect(postgres.url) as gate:

        def until_waiting(count, job):
            while gate.execute("SELECT count(*) FROM pg_locks WHERE NOT granted").fetchone()[0] < count:
                assert not job.done()

        gate.execute("LOCK demur_audit IN EXCLUSIVE MODE")
        until_waiting(1, pool.submit(writer.remember, "ada", "likes", "tea"))
        then = datetime.now(UTC)
        until_waiting(2, asked := pool.submit(values, reader, known_at=then))
    assert asked.result() == values(reader, known_at=then) == ["tea"]


def test_compacting_says_when_an_older_transaction_keeps_the_text(worker, postgres):
    memory = worker(linker=False)
    [claim] = memory.remember("ada", "likes", "zymurgy").claims

    def is_on_disk():
        with psycopg.connect(postgres.url) as connection:
            connection.execute("CHECKPOINT")
            file = "SELECT pg_read_binary_file(pg_relation_filepath('demur_records'))"
            return b"zymurgy" in connection.execute(file).fetchone()[0]

    with psycopg.connect(postgres.url) as older:
        older.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
        older.execute("SELECT 1")
        memory.forget(claim=claim.id)
        with pytest.raises(StoreError, match="older transaction"):
            memory.compact()
        assert is_on_disk()
    memory.compact()
    assert not is_on_disk()


def test_compacting_says_when_the_role_may_not_even_if_notices_are_muted(worker, postgres):
    worker()
    with psycopg.connect(postgres.url) as connection:
        connection.execute("CREATE ROLE app LOGIN; GRANT ALL ON ALL TABLES IN SCHEMA public TO app")
        connection.execute("ALTER ROLE app SET client_min_messages = error")
    with (
        Memory(postgres.url.replace("demur@", "app@"), user="ada") as memory,
        pytest.raises(StoreError, match="Only the owner of the table"),
    ):
        memory.compact()
