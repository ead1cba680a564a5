from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import settings

from demur import Memory

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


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
