"""A large scope's ledger and indexes in a file, from which a new process loads them faster than it derives them.

The file is a pickle that may name nothing but demur's own containers, followed by the arrays' buffers.
"""

import hashlib
import json
import pickle
import shutil
import zlib
from collections.abc import Callable
from functools import cache
from importlib import import_module
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from demur.core.ledger import Ledger
from demur.core.records import RECORD_KINDS
from demur.graph import dormant, rows
from demur.recall.index import ScopeIndex
from demur.recall.secrecy import Keyring

_OWN_MODULES = ("demur.core.", "demur.recall.", "demur.english.secrets")
_OTHERS = {
    ("array", "array"),
    ("array", "_array_reconstructor"),
    ("demur.graph.dormant", "maker"),
    (__name__, "_array"),
    (__name__, "Derived"),
}


class Derived(NamedTuple):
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


class _Maker(NamedTuple):
    """Stands for `dormant.maker(kind)` in a pickle."""

    kind: str

    def __call__(self) -> None: ...  # the pickler takes only a callable for a constructor


class _Pickler(pickle.Pickler):
    def reducer_override(self, found: Any) -> Any:
        if isinstance(found, np.ndarray):
            return _array, (pickle.PickleBuffer(found), found.dtype.str, found.shape)
        if isinstance(found, _Maker):
            return dormant.maker, (found.kind,)
        if make := _MAKERS.get(type(found).__name__):
            return make, (found.seq, rows.json_of(found))
        return NotImplemented


_MAKERS = {kind: _Maker(kind) for kind in RECORD_KINDS}


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Callable[..., Any]:
        if (module, name) in _OTHERS or module.startswith(_OWN_MODULES):
            found: Callable[..., Any] = getattr(import_module(module), name)
            if (module, name) in _OTHERS or (isinstance(found, type) and found.__module__ == module):
                return found
        raise pickle.UnpicklingError(f"A cache may not name {module}.{name}.")


def save(file: Path, epoch: int, derived: Derived) -> None:
    derived.ledger.drop_remarks(0)
    buffers: list[pickle.PickleBuffer] = []
    pickled = BytesIO()
    _Pickler(pickled, protocol=5, buffer_callback=buffers.append).dump(derived)
    parts = [pickled.getbuffer(), *(buffer.raw() for buffer in buffers)]
    header = [_edition(), epoch, derived.ledger.head, [(len(part), zlib.crc32(part)) for part in parts]]
    if shutil.disk_usage(file.parent).free > 4 * sum(map(len, parts)):  # the store has the first call on the room
        with file.open("wb") as output:
            output.writelines([json.dumps(header).encode(), b"\n", *parts])


def load(file: Path, epoch: int, head: int) -> Derived | None:
    """Return None unless the file is whole, and of this code, this epoch and no later head."""
    try:
        with file.open("rb") as source:
            edition, saved_epoch, saved_head, sizes = json.loads(source.readline())
            if (edition, saved_epoch) != (_edition(), epoch) or saved_head > head:
                return None
            parts = [np.fromfile(source, np.uint8, size) for size, _ in sizes]
        if any(zlib.crc32(part.data) != checksum for part, (_, checksum) in zip(parts, sizes, strict=True)):
            return None
        derived: Derived = _Unpickler(BytesIO(parts[0].data), buffers=parts[1:]).load()
        return derived
    except (OSError, ValueError, TypeError, pickle.UnpicklingError):
        return None
