"""Where each acknowledged commit ends in the engine's log, with a checksum of it.

The engines check nothing in their logs. They take a damaged page for the end, and can crash on a commit cut short.
"""

import os
import struct
import zlib
from pathlib import Path
from typing import NamedTuple

from demur.graph.syncing import sync

_ENTRY = struct.Struct("<QII")  # where a commit ends, its checksum, and the checksum of those two


class Finding(NamedTuple):
    sound: int  # how many bytes of the log may be replayed
    lost: int = 0  # how many acknowledged commits lie beyond them


def _entry(end: int, checksum: int) -> bytes:
    return _ENTRY.pack(end, checksum, zlib.crc32(_ENTRY.pack(end, checksum, 0)))


class Journal:
    """It lasts from the first commit into an empty log until the checkpoint that empties the log again."""

    def __init__(self, file: Path, log: Path) -> None:
        self._file, self._log = file, log
        self._end: int | None = None

    def begin(self) -> None:
        if self._end is None:
            self._file.write_bytes(b"")
            sync(self._file.parent)
            self._end = 0

    def acknowledge(self) -> None:
        """Take in what the engine has just committed. Until this returns, a crash undoes it."""
        with self._log.open("rb") as log:
            start = log.seek(self._end or 0)
            commit = log.read()
        with self._file.open("ab") as file:
            file.write(_entry(start + len(commit), zlib.crc32(commit)))
        sync(self._file)
        if not start:
            sync(self._log.parent)
        self._end = start + len(commit)

    def discard(self) -> None:
        """Leave the log to the engine, which writes to it in a checkpoint."""
        if self._file.exists():
            self._file.unlink()
            sync(self._file.parent)
        self._end = None

    def read(self) -> bytes | None:
        return self._file.read_bytes() if self._file.exists() else None


def examine(log: Path, journal: bytes | None) -> Finding:
    """Hold a log, or a copy of it, against its journal."""
    data = memoryview(log.read_bytes() if log.exists() else b"")
    if journal is None:
        return Finding(len(data))
    entries, start = len(journal) // _ENTRY.size, 0
    for number in range(entries):
        end, checksum, _ = _ENTRY.unpack_from(journal, number * _ENTRY.size)
        if not journal.startswith(_entry(end, checksum), number * _ENTRY.size):
            return Finding(len(data))  # the damage is in the journal, which is no reason to drop any of the log
        if end > len(data) or zlib.crc32(data[start:end]) != checksum:
            return Finding(start, entries - number)
        start = end
    return Finding(start)


def cut(log: Path, finding: Finding) -> None:
    if log.exists() and log.stat().st_size > finding.sound:
        os.truncate(log, finding.sound)
        sync(log)
