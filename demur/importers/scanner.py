"""Reading JSON of any size in constant memory.

The decoding is the standard library's. Streaming parsers such as ijson refuse what real exports hold: halves of
surrogate pairs where an emoji was cut, NaN, and integers beyond 64 bits.
"""

import json
import re
from collections.abc import Collection, Iterator
from typing import Any, TextIO

from demur.core.results import Skipped
from demur.importers.errors import UnusableFileError

WINDOW_CHARS = 1 << 20
_LONGEST_TOKEN = 16


class _CutOffError(Exception):
    """The value goes on beyond what has been read."""


class Scanner:
    """A list too long for the window comes as an iterator, which is good until the next value is asked for.

    In an object, that is done for the keys in `lists` alone, and the keys that follow such a list are not seen.
    """

    def __init__(self, stream: TextIO, lists: Collection[str]) -> None:
        self._stream, self._lists = stream, lists
        self._decode = json.JSONDecoder().raw_decode
        self._visible = re.compile(r"\S").search
        self._text, self._at, self._ended = "", 0, False
        self._line, self._counted = 1, 0

    def documents(self) -> Iterator[tuple[int, Any]]:
        """Yield each top-level value with its line. A broken line of JSON Lines comes as a Skipped."""
        one_a_line = False
        while opening := self._peek():
            line = self._line_at(self._at)
            try:
                for value in self._value():
                    yield line, value
                one_a_line = self._line_at(self._at) == line
            except json.JSONDecodeError as error:
                end = self._text.find("\n", self._at)
                after = self._visible(self._text, end) if end >= 0 else None
                is_line = opening != "[" and after is not None and self._text.startswith("\n{", after.start() - 1)
                if not (one_a_line or is_line):
                    raise self._fault(error.pos, error.msg) from None
                yield line, Skipped(where=f"line {line}", why=f"It is not valid JSON ({error.msg}).")
                self._at = len(self._text) if end < 0 else end

    def _value(self) -> Iterator[Any]:
        """Yield the next value, and then pass over whatever of it was not used."""
        opening = self._peek()
        try:
            value = self._within_window()
        except _CutOffError:
            try:
                if opening == "[":
                    yield (items := self._items())
                    for _ in items:
                        pass
                elif opening == "{":
                    yield from self._object()
                else:
                    yield self._whole()
            except json.JSONDecodeError as error:
                raise self._fault(error.pos, error.msg) from None
        else:
            yield value

    def _items(self) -> Iterator[Any]:
        try:
            for _ in self._members("]"):
                yield from self._value()
        except json.JSONDecodeError as error:
            raise self._fault(error.pos, error.msg) from None

    def _object(self) -> Iterator[dict[str, Any]]:
        fields: dict[str, Any] = {}
        given = False
        for _ in self._members("}"):
            key = str(self._whole())
            self._take(":")
            if key not in self._lists or self._peek() != "[":
                fields[key] = self._whole()
                continue
            for fields[key] in self._value():
                if isinstance(fields[key], Iterator) and not given:
                    given = True
                    yield fields
        if not given:
            yield fields

    def _members(self, closing: str) -> Iterator[None]:
        self._at += 1
        if self._peek() == closing:
            self._at += 1
            return
        yield None
        while self._take("," + closing) == ",":
            yield None

    def _take(self, expected: str) -> str:
        if not (mark := self._peek()) or mark not in expected:
            raise self._fault(self._at, f"Expecting {' or '.join(map(repr, expected))}")
        self._at += 1
        return mark

    def _whole(self) -> Any:
        self._peek()
        while True:
            try:
                return self._within_window()
            except _CutOffError:
                self._read(len(self._text))

    def _within_window(self) -> Any:
        try:
            value, self._at = self._decode(self._text, self._at)
        except json.JSONDecodeError as error:
            at_edge = error.pos > len(self._text) - _LONGEST_TOKEN or error.msg.startswith("Unterminated")
            if at_edge and not self._ended:
                raise _CutOffError from None
            raise
        except ValueError:
            raise self._fault(self._at, "a number has too many digits") from None
        return value

    def _peek(self) -> str:
        """Move to the next character that is not white space, with a window's worth of text read beyond it."""
        while True:
            found = self._visible(self._text, self._at)
            self._at = found.start() if found else len(self._text)
            if self._ended or len(self._text) - self._at >= WINDOW_CHARS:
                return found[0] if found else ""
            self._read(WINDOW_CHARS)

    def _read(self, count: int) -> None:
        self._line_at(self._at)
        more = self._stream.read(count)
        self._text, self._at, self._counted, self._ended = self._text[self._at :] + more, 0, 0, len(more) < count

    def _line_at(self, position: int) -> int:
        self._line += self._text.count("\n", self._counted, position)
        self._counted = position
        return self._line

    def _fault(self, position: int, cause: str) -> UnusableFileError:
        return UnusableFileError(
            f"line {self._line_at(position)} is not valid JSON ({cause}). Mend it, or export the file again."
        )
