"""Stores that earlier releases wrote, in each form that they take. stores/make.py made them, with those releases."""

import itertools
import json
import signal
import subprocess
import sys
import time
import zipfile
from contextlib import ExitStack
from pathlib import Path

import psycopg
import pytest
from helpers import shown
from stores.make import OWNER, TABLES, TENANT, answers, dump
from test_store import query

from demur import Memory, StoreError
from demur.graph import postgres_schema
from demur.graph.migrations import FORMAT_VERSION

FIXTURES = Path(__file__).parents[1] / "stores"
NEWER = FORMAT_VERSION + 1

OPEN = "import sys, demur; demur.Memory(sys.argv[1], tenant=sys.argv[2], user='ada', linker=False).close()"

# It is killed on its way into, or out of, the given call of a function.
DIE_WHILE_OPENING = """
import os, pkgutil, signal, sys, demur
folder, owner, name, side, number = sys.argv[1:]
owner, calls = pkgutil.resolve_name(owner), []
real = getattr(owner, name)
def fatal(*arguments):
    calls.append(arguments)
    if len(calls) < int(number):
        return real(*arguments)
    if side == "after":
        real(*arguments)
    os.kill(os.getpid(), signal.SIGKILL)
setattr(owner, name, fatal)
demur.Memory(folder, user="ada", linker=False)
"""

_databases = itertools.count()


class Folder:
    def __init__(self, unpacked):
        self.path = unpacked / "store"

    def open(self, linker=False, **options):
        return Memory(self.path, linker=linker, **OWNER, **options)

    def format(self):
        return int(query(self.path, "MATCH (m:Meta {id: 'format'}) RETURN m.value")[0][0])

    def set_format(self, version):
        query(self.path, f"MATCH (m:Meta {{id: 'format'}}) SET m.value = '{version}'")

    def contents(self):
        """A reader takes a lock, whose file is empty."""
        return {file.name: data for file in self.path.iterdir() if (data := file.read_bytes())}


class Export(Folder):
    def __init__(self, unpacked):
        self.path, self.file = unpacked / "restored", unpacked / "export.jsonl"

    def open(self, **options):
        if not self.path.exists():
            with super().open() as memory:
                memory.restore(self.file)
        return super().open(**options)

    def set_format(self, version):
        header, rest = self.file.read_bytes().split(b"\n", 1)
        self.file.write_bytes(json.dumps(json.loads(header) | {"format": version}).encode() + b"\n" + rest)

    def contents(self):
        return self.file.read_bytes()


class Postgres:
    def __init__(self, unpacked, server):
        name = f"migration{next(_databases)}"
        with psycopg.connect(server.url, autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        self.url = f"{server.url.rpartition('/')[0]}/{name}"
        with psycopg.connect(self.url) as connection:
            connection.execute(postgres_schema.DEFINITIONS)  # the same in every format so far
            for table in TABLES:
                with connection.cursor().copy(f"COPY {table} FROM STDIN") as copy:
                    copy.write((unpacked / "postgres" / f"{table}.tsv").read_bytes())
            connection.execute("SELECT setval(pg_get_serial_sequence('demur_audit', 'id'), max(id)) FROM demur_audit")

    def run(self, statement):
        with psycopg.connect(self.url) as connection:
            return connection.execute(statement).fetchall()

    def open(self, linker=False, **options):
        return Memory(self.url, tenant=TENANT, linker=linker, **OWNER, **options)

    def format(self):
        return self.run("SELECT format FROM demur_tenants")[0][0]

    def set_format(self, version):
        self.run(f"UPDATE demur_tenants SET format = {version} RETURNING format")

    def contents(self):
        return dump(self.url)


@pytest.fixture(params=range(1, FORMAT_VERSION), ids="format {}".format)
def version(request):
    return request.param


@pytest.fixture
def unpacked(version, tmp_path):
    with zipfile.ZipFile(FIXTURES / f"format-{version}.zip") as fixture:
        fixture.extractall(tmp_path)
    return tmp_path


@pytest.fixture
def said(unpacked):
    """The answers of the release that wrote the store."""
    return json.loads((unpacked / "answers.json").read_bytes())


@pytest.fixture
def folder(unpacked):
    return Folder(unpacked)


@pytest.fixture
def export(unpacked):
    return Export(unpacked)


@pytest.fixture
def tenant(unpacked, postgres):
    return Postgres(unpacked, postgres)


@pytest.fixture(params=["folder", "export", "tenant"])
def old(request, unpacked):
    return request.getfixturevalue(request.param)


@pytest.mark.parametrize("version", [1])
def test_the_store_of_format_1_holds_suspicions_of_each_kind(export, said):
    lines = map(json.loads, export.file.read_bytes().splitlines())
    suspicions = [line["body"] for line in lines if line.get("kind") == "Suspicion"]
    conflicts = {conflict["id"]: conflict for conflict in said["present"]["conflicts"]}
    texts = {claim["id"]: claim["text"] for claim in said["present"]["claims"]}
    assert {(found.get("firm", False), conflicts[found["conflict"]]["status"]) for found in suspicions} == {
        (False, "suspected"),
        (False, "open"),
        (False, "resolved"),
        (True, "open"),
        (True, "resolved"),
    }
    assert any(
        " said " in texts.get(side, "") for found in suspicions for side in conflicts[found["conflict"]]["sides"]
    )


def test_an_old_store_opens_whole(old, said):
    with old.open() as memory:
        assert answers(memory, said) == said
        assert memory.doctor() == []
        assert [revision.text[:10] for revision in memory.source("m4").revisions] == ["I like tea", "I like ool"]
        assert "Lille" in shown(memory.recall("Where do I live?"))
    assert old.format() == FORMAT_VERSION
    with old.open() as memory:  # now from what the migration stored
        assert answers(memory, said) == said
        assert [refusal.reason for refusal in memory.remember("ada", "likes", "jazz").rejected] == ["forgotten"]
        [suspected] = (found for found in memory.conflicts("suspected") if found.reason == "model_suspicion")
        assert memory.confirm(suspected.id).status == "open" and memory.doctor() == []


def test_a_reader_gets_the_same_answers_and_changes_nothing(old, said):
    before = old.contents()
    with old.open(read_only=True) as memory:
        assert answers(memory, said) == said and memory.doctor() == []
    assert old.contents() == before


@pytest.mark.parametrize("form", ["folder", "tenant"])
def test_a_reader_goes_on_while_a_writer_migrates(request, form, said):
    old = request.getfixturevalue(form)
    with old.open(read_only=True) as reader:
        assert reader.claims()
        old.open().close()
        reader.refresh()
        assert answers(reader, said) == said


@pytest.mark.parametrize("read_only", [False, True])
def test_a_newer_format_is_refused(old, read_only):
    old.set_format(NEWER)
    with pytest.raises(StoreError, match=rf"format {NEWER}.*Upgrade demur"):
        old.open(read_only=read_only)


def test_a_worker_stops_when_a_later_release_migrates(tenant):
    with tenant.open() as memory:
        tenant.set_format(NEWER)
        with pytest.raises(StoreError, match=rf"format {NEWER}.*Upgrade demur"):
            memory.remember("ada", "likes", "chess")


@pytest.mark.parametrize(
    ("moment", "swapped"),
    [
        ("demur.graph.embedded.tables create after 1", False),
        ("demur.graph.bulk load after 3", False),
        ("demur.graph.database:Database checkpoint before 1", False),
        ("pathlib:Path replace before 1", False),
        ("pathlib:Path replace after 1", True),
    ],
    ids=["draft empty", "draft half full", "draft in its log", "before the swap", "after the swap"],
)
def test_a_kill_during_a_migration_leaves_a_whole_store(folder, version, said, moment, swapped):
    killed = subprocess.run([sys.executable, "-c", DIE_WHILE_OPENING, folder.path, *moment.split()], timeout=120)
    assert killed.returncode == -signal.SIGKILL
    assert any(folder.path.glob("*.new*")) != swapped
    assert folder.format() == (FORMAT_VERSION if swapped else version)
    with folder.open() as memory:
        assert answers(memory, said) == said and memory.doctor() == []
    assert folder.format() == FORMAT_VERSION and not any(folder.path.glob("*.new*"))


def test_two_workers_that_open_together_migrate_once(tenant, said):
    epochs = dict(tenant.run("SELECT scope, epoch FROM demur_scopes"))
    with ExitStack() as stack, psycopg.connect(tenant.url) as gate:
        # Both can read the old format, and neither can write until both have set out to.
        gate.execute("LOCK demur_scopes IN EXCLUSIVE MODE")
        workers = [
            stack.enter_context(subprocess.Popen([sys.executable, "-c", OPEN, tenant.url, TENANT])) for _ in "ab"
        ]
        deadline = time.monotonic() + 120
        while gate.execute("SELECT count(*) FROM pg_locks WHERE NOT granted").fetchone()[0] < len(workers):
            assert time.monotonic() < deadline and all(worker.poll() is None for worker in workers)
            time.sleep(0.05)
    assert [worker.returncode for worker in workers] == [0, 0]
    assert dict(tenant.run("SELECT scope, epoch - 1 FROM demur_scopes")) == epochs and len(epochs) > 1
    with tenant.open() as memory:
        assert answers(memory, said) == said and memory.doctor() == []


@pytest.mark.parametrize("version", [1])
def test_a_worker_of_format_1_is_stopped_by_the_migration(tenant):
    """On every call and commit it compares these two columns with what it saw on opening. It never reads the format."""
    [(embedder, secret)] = tenant.run("SELECT embedder, secret FROM demur_tenants")
    tenant.open().close()
    [(fenced, kept)] = tenant.run("SELECT embedder, secret FROM demur_tenants")
    assert fenced != embedder and kept == secret
    tenant.open(embedder=embedder).close()  # to this release, the embedder is still the same


def test_consolidating_links_what_an_old_store_holds(old):
    def linked(memory):
        return [
            [{evidence.source_id for evidence in side.evidence} for side in (link.earlier, link.later)]
            for link in memory.links("all")
        ]

    with old.open(linker=None) as memory:
        assert [{"dose"}, {"new-dose"}] not in linked(memory)
        memory.consolidate()
        assert [{"dose"}, {"new-dose"}] in linked(memory)
        assert memory.doctor() == []
