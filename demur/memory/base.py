"""What every group of Memory's calls has: a session, and the wrappers that retry and audit."""

from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar

from demur.engine.runtime import audit
from demur.engine.runtime.retry import retried
from demur.engine.runtime.session import Session

P = ParamSpec("P")
T = TypeVar("T")
M = TypeVar("M", bound="Calls")


class Calls:
    _session: Session


def reads(method: Callable[P, T]) -> Callable[P, T]:
    @wraps(method)
    def call(*args: P.args, **kwargs: P.kwargs) -> T:
        return retried(lambda: method(*args, **kwargs))

    return call


def writes(method: Callable[Concatenate[M, P], T]) -> Callable[Concatenate[M, P], T]:
    @wraps(method)
    def call(self: M, /, *args: P.args, **kwargs: P.kwargs) -> T:
        scope = named if isinstance(named := kwargs.get("scope"), str) else None
        return audit.attempt(self._session, method.__name__, scope, lambda: method(self, *args, **kwargs))

    return call
