"""The cache on disk from which a large scope is loaded."""

import os
import shutil
from unittest import mock

import pytest
from helpers import shown, values

from demur import Memory
from demur.core.ledger import Ledger
from demur.engine.runtime import scope_cache, vault
from demur.graph import dormant
from demur.graph.embedded.tables import TableStore
from demur.recall.index import ScopeIndex
from demur.recall.secrecy import Keyring

QUESTIONS = ["Where do I live?", "What does Mei like?", "When was Ivo born?", "What is the wifi password?"]


@pytest.fixture(scope="module", autouse=True)
def _small_scopes_are_cached():
    with mock.patch.object(vault, "RECORDS_WORTH_CACHING", 10):
        yield


def opened(folder, **options):
    return Memory(folder, user="ada", role="owner", clock=lambda: "2025-01-01", **{"linker": False} | options)


@pytest.fixture(scope="module")
def _cached(tmp_path_factory, _small_scopes_are_cached):
    with opened(folder := tmp_path_factory.mktemp("cached")) as memory:
        memory.remember("ada", "lives_in", "Turin", at="2024-01-01T09:00+02:00", metadata={"app": "mail"})
        memory.remember("ada", "lives_in", "Lille", valid_from="2024-03-01")
        memory.remember("ada", "wifi_password", "hunter2-Xq81")
        for subject, predicate, value in (
            ("Mei", "likes", "zymurgy"),
            ("Ivo", "born_on", 1981),
            ("Ivo", "born_on", 1982),
        ):
            memory.remember(subject, predicate, value)
    return folder


@pytest.fixture
def folder(_cached, tmp_path):
    return shutil.copytree(_cached, tmp_path / "store")


def answers(folder, **options):
    """Return what a new opening says, and how many records it read from the database."""
    read, load = [], TableStore.load

    def counting(*arguments):
        read.extend(found := load(*arguments))
        return found

    with mock.patch.object(TableStore, "load", counting), opened(folder, **options) as memory:
        recalled = [memory.recall(question) for question in QUESTIONS]
        return (recalled, memory.conflicts("all"), memory.claims(mode="associative"), memory.sources()), len(read)


def afresh(folder):
    with mock.patch.object(scope_cache, "load", return_value=None):
        return answers(folder, read_only=True)[0]


@pytest.mark.parametrize("read_only", [False, True])
def test_a_cache_gives_the_same_answers_without_reading_the_record(folder, read_only):
    assert answers(folder, read_only=read_only) == (afresh(folder), 0)


def test_what_came_after_the_cache_is_read_from_the_store(folder):
    with opened(folder) as memory:
        memory.remember("Mei", "likes", "tea")
        memory.resolve(memory.conflicts()[0].id, keep="both")
        assert memory.doctor() == []
    assert answers(folder) == (afresh(folder), 3)


def test_a_recall_parses_only_the_records_that_it_uses(folder):
    with opened(folder) as memory:
        assert values(memory, subject="Mei") == ["zymurgy"]
        records = memory._session.vault.ledger("user:ada").records
        assert sum(dormant.unparsed(record) is None for record in records) == 3 < len(records)
        assert records == memory._session.vault.store.load("user:ada")


def test_forgetting_reaches_the_cache(folder):
    def on_disk():
        return [file for file in folder.glob("cache.*") if b"zymurgy" in file.read_bytes()]

    assert on_disk()
    with opened(folder) as memory:
        memory.forget(claim=memory.claims("Mei")[0].id)
        assert not on_disk()
    assert any(folder.glob("cache.*")) and not on_disk()
    assert not any("zymurgy" in shown(recall) for recall in answers(folder)[0][0])


@pytest.mark.parametrize(
    "damage",
    [lambda data: data[: len(data) // 2], lambda data: data.replace(b"zymurgy", b"zymurge"), lambda data: b""],
    ids=["cut short", "altered", "empty"],
)
def test_a_damaged_cache_is_passed_over_and_written_again(folder, damage):
    [file] = folder.glob("cache.*")
    file.write_bytes(damage(file.read_bytes()))
    (said, read), (again, none) = answers(folder), answers(folder)
    assert said == again == afresh(folder) and read > none == 0


def test_the_cache_of_other_code_or_of_another_store_is_passed_over(folder, tmp_path):
    with mock.patch.object(scope_cache, "_edition", return_value="a later release"):
        assert answers(folder, read_only=True)[1]
    with Memory(tmp_path / "other", user="ada", linker=False) as other:
        for number in range(8):
            other.remember("Mei", "likes", f"band{number}")
    shutil.copy(*folder.glob("cache.*"), tmp_path / "other")
    with Memory(tmp_path / "other", user="ada") as other:
        assert len(other.claims("Mei")) == 8


def test_a_cache_cannot_name_a_function_to_run(tmp_path):
    class Foreign:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    for keyring, loads in ((Keyring(), True), (Foreign(), False)):
        scope_cache.save(tmp_path / "cache", 0, scope_cache.Derived(Ledger("team"), ScopeIndex(4), keyring))
        assert (scope_cache.load(tmp_path / "cache", 0, 0) is not None) == loads
    assert not (tmp_path / "ran").exists()
