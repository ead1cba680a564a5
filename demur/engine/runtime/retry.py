"""Running a call again when another process has written first."""

import random
import time
import traceback
from collections import Counter
from collections.abc import Callable, Hashable
from contextlib import AbstractContextManager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, TypeVar

from demur.core.errors import OutdatedError, StoreError

T = TypeVar("T")

PATIENCE_SECONDS = 120.0
_LONGEST_PAUSE_SECONDS = 0.05


@dataclass
class _Work:
    results: dict[Hashable, Any] = field(default_factory=dict)
    asked: Counter[Hashable] = field(default_factory=Counter)  # in this attempt


_kept: ContextVar[_Work | None] = ContextVar("kept", default=None)


def retried(call: Callable[[], T]) -> T:
    work = _Work()
    token, deadline, pause = _kept.set(work), None, 0.001
    try:
        while True:
            try:
                return call()
            except OutdatedError as error:
                work.asked.clear()
                deadline = deadline or time.monotonic() + PATIENCE_SECONDS
                if time.monotonic() > deadline:
                    raise StoreError("Other processes kept writing to the scope first. Nothing was stored.") from error
                pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)
                time.sleep(random.SystemRandom().uniform(0, pause))
    except (KeyboardInterrupt, SystemExit) as error:
        # One that lands in a `with` statement's own steps leaves the block unfinished, and its lock held, for as
        # long as the traceback refers to it. A notebook keeps that.
        traceback.clear_frames(error.__traceback__)
        raise
    finally:
        _kept.reset(token)


def once_per_call(
    key: Hashable, compute: Callable[[], T], within: Callable[[], AbstractContextManager[None]] = nullcontext
) -> T:
    """Keep a model's work for the next attempt, which then pays only for adjudicating again.

    It is kept even if leaving `within` raises.
    """
    work = _kept.get() or _Work()
    work.asked[key] += 1  # the same words twice in one call may mean two things
    if (slot := (key, work.asked[key])) not in work.results:
        with within():
            work.results[slot] = compute()
    result: T = work.results[slot]
    return result
