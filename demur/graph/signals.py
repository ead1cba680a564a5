"""Holding back Ctrl-C from the steps that an engine cannot be left in the middle of."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

# Those whose handlers commonly raise: Ctrl-C, Ctrl-Break, a request to shut down, and a timeout.
_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGBREAK", "SIGTERM", "SIGALRM") if hasattr(signal, name)]


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Run the handlers of these signals after the block, not within it. Only the main thread ever runs them."""
    handlers: dict[int, Callable[[int, FrameType | None], Any]] = {}
    if threading.current_thread() is threading.main_thread():
        handlers = {number: handler for number in _SIGNALS if callable(handler := signal.getsignal(number))}
    arrived: list[int] = []
    is_over = False

    def postpone(number: int, frame: FrameType | None) -> None:
        if is_over:  # another signal cut short the putting back of the handlers
            handlers[number](number, frame)
        else:
            arrived.append(number)

    try:
        for number in handlers:
            signal.signal(number, postpone)
        yield
    finally:
        is_over = True
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for number in dict.fromkeys(arrived):
            handlers[number](number, None)
