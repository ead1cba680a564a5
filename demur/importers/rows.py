"""What every format's reader yields."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from demur.core.errors import InvalidInputError
from demur.core.results import Format, Skipped
from demur.importers.messages import Message


class UnusableFileError(Exception):
    """A fault that stops the whole import, where an InvalidInputError costs one row."""


@dataclass(frozen=True, slots=True)
class Talk:
    """One conversation, as it appears at one place in a file."""

    format: Format
    place: tuple[int, ...] = ()
    name: str | None = None  # the file's own id for it


@dataclass(frozen=True, slots=True)
class Row:
    where: str
    talk: Talk
    message: Message
    alternatives: tuple[str, ...] = ()  # the ids of this message's other versions, on abandoned branches


Entry = Row | Skipped


def attempt(where: str, read: Callable[..., Iterable[Entry]], *arguments: object) -> list[Entry]:
    """Return what `read(where, ...)` finds, or why it could not."""
    try:
        return list(read(where, *arguments))
    except InvalidInputError as error:
        return [Skipped(where=where, why=str(error))]
