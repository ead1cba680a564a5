"""A large scope's ledger and indexes in a file, from which a new process loads them faster than it derives them.

The file is a pickle that may name nothing but demur's own containers, followed by the arrays' buffers.
"""

import gc
import hashlib
import json
import pickle
import shutil
import sys
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from demur.core.ledger import Ledger
from demur.core.records import RECORD_KINDS
from demur.graph import dormant, rows
from demur.graph.syncing import sync
from demur.recall.index import ScopeIndex
from demur.recall.secrecy import Keyring

_ALIGNMENT = 64
_OWN_MODULES = ("demur.core.", "demur.recall.", "demur.english.secrets")
_OTHERS = {
    ("array", "array"),
    ("array", "_array_reconstructor"),
    ("demur.graph.dormant", "maker"),
    ("demur.graph.dormant", "Bodies"),
    (__name__, "_array"),
    (__name__, "Derived"),
}


@dataclass(frozen=True)
class Derived:
    ledger: Ledger
    index: ScopeIndex
    keyring: Keyring


@cache
def _edition() -> str:
    """Name this code. What any other has derived may differ in form or in substance."""
    digest = hashlib.sha256()
    for source in sorted(Path(__file__).parents[2].rglob("*.py")):
        digest.update(source.read_bytes())
    return digest.hexdigest()


def _array(buffer: Any, dtype: str, shape: tuple[int, ...]) -> NDArray[Any]:
    return np.frombuffer(buffer, dtype).reshape(shape)


class _Call:
    """Stands in a pickle for the result of a call."""

    def __init__(self, function: Callable[..., Any], *arguments: object) -> None:
        self._call = function, arguments

    def __reduce__(self) -> tuple[Any, ...]:
        return self._call

    def __call__(self) -> None: ...  # the pickler takes only a callable for a constructor


class _Pickler(pickle.Pickler):
    def __init__(self, file: BytesIO, buffers: list[pickle.PickleBuffer], ledger: Ledger) -> None:
        super().__init__(file, protocol=5, buffer_callback=buffers.append)
        found, lengths = list(map(rows.json_of, ledger.records)), np.zeros(ledger.head + 1, np.int64)
        lengths[[record.seq for record in ledger.records]] = list(map(len, found))
        bodies = _Call(dormant.Bodies, np.frombuffer(b"".join(found), np.uint8), lengths.cumsum())
        self._makers = {kind: _Call(dormant.maker, kind, bodies) for kind in RECORD_KINDS}

    def reducer_override(self, found: Any) -> Any:
        if isinstance(found, np.ndarray):
            return _array, (pickle.PickleBuffer(found.data), found.dtype.str, found.shape)
        if make := self._makers.get(type(found).__name__):
            return make, (found.seq,)
        return NotImplemented


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Callable[..., Any]:
        if (module, name) in _OTHERS or module.startswith(_OWN_MODULES):
            found: Callable[..., Any] = getattr(import_module(module), name)
            if (module, name) in _OTHERS or (isinstance(found, type) and found.__module__ == module):
                return found
        raise pickle.UnpicklingError(f"A cache may not name {module}.{name}.")


def _share_keys(*holders: object) -> None:
    """Make equal keys one object, which a pickle then holds once."""
    shared: dict[Any, Any] = {}

    def share(key: Any) -> Any:
        return shared.get(key) or shared.setdefault(key, tuple(map(share, key)) if type(key) is tuple else key)

    for holder in holders:
        for name, found in vars(holder).items():
            if type(found) is dict:
                setattr(holder, name, {share(key): value for key, value in found.items()})
            elif type(found) is set:
                setattr(holder, name, set(map(share, found)))


def save(file: Path, epoch: int, derived: Derived) -> None:
    ledger, pickled, buffers = derived.ledger, BytesIO(), list[pickle.PickleBuffer]()
    ledger.drop_remarks(0)
    _share_keys(ledger, derived.index, derived.index.facts)
    _Pickler(pickled, buffers, ledger).dump(derived)
    parts = [pickled.getbuffer(), *(buffer.raw() for buffer in buffers)]
    # Vectors are most of the file, and damage to them could only change an order.
    checked = [True, *(memoryview(buffer).ndim == 1 for buffer in buffers)]
    sizes = [(len(part), zlib.crc32(part) if check else None) for part, check in zip(parts, checked, strict=True)]
    if shutil.disk_usage(file.parent).free < 4 * sum(map(len, parts)):
        return  # the store has the first call on the room
    draft = file.with_name(f"{file.name}.new")
    try:
        with draft.open("wb") as output:
            output.write(json.dumps([_edition(), epoch, ledger.head, sizes]).encode() + b"\n")
            for part in parts:
                output.writelines([bytes(-output.tell() % _ALIGNMENT), part])
        sync(draft)
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


def load(file: Path, epoch: int, head: int) -> Derived | None:
    """Return None unless the file is whole, and of this code, this epoch and no later head."""
    try:
        with file.open("rb") as source:
            edition, saved_epoch, saved_head, sizes = json.loads(source.readline())
            if (edition, saved_epoch) != (_edition(), epoch) or saved_head > head:
                return None
            end, parts = source.tell(), list[memoryview]()
            # Windows could not delete a mapped file, and forgetting must.
            whole = np.fromfile(file, np.uint8) if sys.platform == "win32" else np.memmap(source, np.uint8, "c")
        for size, checksum in sizes:
            start = end + -end % _ALIGNMENT
            parts.append(whole.data[start : (end := start + size)])
            if len(parts[-1]) != size or (checksum is not None and zlib.crc32(parts[-1]) != checksum):
                return None
        derived: Derived = _Unpickler(BytesIO(parts[0]), buffers=parts[1:]).load()
    except (OSError, ValueError, TypeError, pickle.UnpicklingError):
        return None
    if not gc.get_freeze_count():
        # This files all that is new as old. The collector would otherwise walk it twice, for as long as loading took.
        gc.freeze()
        gc.unfreeze()
    return derived
