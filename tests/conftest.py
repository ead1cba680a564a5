import itertools
import os
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import settings
from postgres_server import Server

from demur import Memory

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--ladybug", action="store_true", help="test that engine, which cannot share a process with Kùzu")


def pytest_generate_tests(metafunc):
    if "backend" in metafunc.fixturenames:
        metafunc.parametrize("backend", ["ladybug"] if metafunc.config.getoption("--ladybug") else ["kuzu", "postgres"])


@pytest.fixture(scope="session")
def postgres():
    if Server.programs() is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("PostgreSQL's initdb and pg_ctl were not found")
    with Server() as server:
        yield server


_tenants = itertools.count()


@pytest.fixture
def new_place(backend, request, tmp_path):
    """A function that returns the arguments with which Memory opens a new store on the backend."""

    def make():
        name = f"store{next(_tenants)}"
        if backend == "postgres":
            return {"path": request.getfixturevalue("postgres").url, "tenant": name}
        return {"path": tmp_path / name, "engine": backend}

    return make


class Clock:
    """Record time that moves on a second at each look."""

    def __init__(self):
        self.now = datetime(2025, 1, 1, tzinfo=UTC)

    def __call__(self):
        self.now += timedelta(seconds=1)
        return self.now


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def memory(clock):
    with Memory(user="ada", workspace="team", clock=clock) as opened:
        yield opened


@pytest.fixture
def dispute(memory):
    """An open conflict over Ada's birthplace, from the sources m1 and m2."""
    memory.add("I was born in Porto. I like jazz.", id="m1", at="2024-01-10")
    return memory.add("I was born in Braga.", id="m2", at="2024-06-01").conflicts[0]
