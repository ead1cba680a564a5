"""Ctrl-C, and damage to the log."""

import itertools
import shutil
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from unittest import mock

import pytest

from demur import Memory, StoreError
from demur.graph import syncing

WRITES = 12
INTERRUPTS = 30


@contextmanager
def ctrl_c_at(step):
    """Send a real SIGINT as the block makes that call to a function, or returns from one in C. Yield their count."""
    steps = itertools.count()

    def watch(frame, event, _):
        # Python swallows what is raised in a finaliser, and never looks for signals as it enters C or a function ends.
        if event in ("call", "c_return") and frame.f_code.co_name != "__del__" and next(steps) == step:
            signal.raise_signal(signal.SIGINT)

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    sys.setprofile(watch)
    try:
        yield steps
    finally:
        sys.setprofile(None)
        signal.signal(signal.SIGINT, previous)


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_ctrl_c_anywhere_in_a_write_leaves_it_whole_or_undone_and_the_store_working(new_place):
    place, interrupts = new_place(), []  # they are kept with their tracebacks, as a notebook keeps them
    with Memory(**place, user="ada", linker=False) as memory, ThreadPoolExecutor(1) as other:
        for name in ("Cold", "Warm"):
            with ctrl_c_at(None) as steps:
                memory.remember(name, "likes", "tea")
        length = next(steps)
        for step in range(20, length, length // INTERRUPTS):
            try:
                with ctrl_c_at(step):
                    memory.remember(f"Cut{step}", "likes", "tea")
            except KeyboardInterrupt as interrupt:
                interrupts.append(interrupt)
            assert other.submit(memory.remember, f"After{step}", "likes", "tea").result(60).claims
        believed = memory.claims()
    with Memory(**place, user="ada", role="owner") as memory:
        assert memory.claims() == believed and memory.stats().sources == len(believed) and memory.doctor() == []
    assert len(interrupts) > INTERRUPTS * 0.8


@pytest.fixture(scope="module")
def _crashed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("crashed")
    with Memory(folder / "open", user="ada", linker=False) as memory:
        for number in range(WRITES):
            memory.remember(f"Person{number}", "likes", "tea")
        return shutil.copytree(folder / "open", folder / "store")


@pytest.fixture
def crashed(_crashed, tmp_path):
    """A folder as a kill leaves it, with every write still in the log."""
    return shutil.copytree(_crashed, tmp_path / "store")


def middle(change):
    return lambda data: data[: len(data) // 2] + change(data[len(data) // 2 :])


DAMAGE = {
    "a blank page": middle(lambda rest: bytes(4096) + rest[4096:]),
    "a flipped bit": middle(lambda rest: bytes([rest[0] ^ 1]) + rest[1:]),
    "cut short": middle(lambda rest: b""),
    "a blank start": lambda data: bytes(64) + data[64:],
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_writes_lost_to_a_damaged_log_are_reported_and_the_log_is_kept(crashed, damage):
    log = crashed / "graph.kuzu.wal"
    log.write_bytes(damaged := damage(log.read_bytes()))
    for read_only in (True, False, False):
        with (
            pytest.warns(RuntimeWarning, match="acknowledged writes are lost"),
            Memory(crashed, user="ada", role="owner", read_only=read_only) as memory,
        ):
            [problem] = memory.doctor()
            assert problem.fault.startswith(f"{WRITES - len(memory.claims())} acknowledged writes")
    [kept] = crashed.glob("damaged.*")
    assert kept.read_bytes() == damaged and str(kept) in problem.fault
    kept.unlink()
    with Memory(crashed, user="ada", role="owner") as memory:
        assert memory.doctor() == []


@pytest.mark.filterwarnings("ignore:.*acknowledged writes")
def test_forgetting_reaches_a_damaged_log(crashed):
    log = crashed / "graph.kuzu.wal"
    log.write_bytes(log.read_bytes()[:-1])
    with Memory(crashed, user="ada", role="owner", linker=False) as memory:
        memory.compact()
        [kept] = crashed.glob("damaged.*")
        assert b"Person0" in kept.read_bytes()
        memory.forget(entity="Person0")
        memory.compact()
        assert b"Person0" not in kept.read_bytes() and len(memory.doctor()) == 1


@pytest.mark.parametrize(
    ("file", "change", "left"),
    [
        ("graph.kuzu.wal", lambda data: data + data[-3000:-900], WRITES),
        ("commit.journal", lambda data: data[:-5], WRITES - 1),
        ("commit.journal", middle(lambda rest: bytes(len(rest))), WRITES),
    ],
    ids=["a commit cut short", "a commit not yet acknowledged", "a damaged journal"],
)
def test_only_what_was_never_acknowledged_is_cut_from_the_log(crashed, file, change, left):
    (crashed / file).write_bytes(change((crashed / file).read_bytes()))
    with Memory(crashed, user="ada", role="owner") as memory:
        assert len(memory.claims()) == left and memory.doctor() == []


def test_a_commit_that_cannot_be_acknowledged_is_undone(tmp_path):
    with Memory(tmp_path, user="ada", linker=False) as memory:
        memory.remember("ada", "likes", "jazz")
        with (
            mock.patch("demur.graph.embedded.journal._entry", side_effect=OSError("No space left on device")),
            pytest.raises(StoreError, match="Free some space"),
        ):
            memory.remember("ada", "likes", "tea")
    with Memory(tmp_path, user="ada") as memory:
        assert [claim.object for claim in memory.claims()] == ["jazz"]


def test_on_macos_a_sync_flushes_the_drive(tmp_path):
    with (
        mock.patch("sys.platform", "darwin"),
        mock.patch("fcntl.F_FULLFSYNC", 51, create=True),
        mock.patch("fcntl.fcntl") as fcntl,
    ):
        syncing.sync(tmp_path)
    fcntl.assert_called_once_with(mock.ANY, 51)
