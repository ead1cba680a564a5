"""Running the converted networks, and converting them the first time."""

import hashlib
import logging
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from demur.core.change import Vectors
from demur.core.errors import ModelError
from demur.models.linking.inputs import JUDGE_BASE, READER_BASE, by_length, mask_for, padded
from demur.models.loading import cache_folder, once
from demur.models.onnx import open_session

ADAPTERS = Path(__file__).with_name("weights")

_BATCH_TOKENS = 512
_RETRY_SECONDS = 60

_failures: list[tuple[float, ModelError]] = []


@once
def edition(network: str) -> str:
    """Name the weights that ship with this release, for the record."""
    digest = hashlib.blake2b((ADAPTERS / f"{network}.safetensors").read_bytes(), digest_size=4).hexdigest()
    return f"demur-{network}-{digest}"


def _convert(folder: Path) -> None:
    for base in (READER_BASE, JUDGE_BASE):
        for name in ("tokenizer.json", "model.safetensors"):
            base.file(name)
    logging.getLogger("demur").info("Preparing the tagger and the linker in %s. This is done once.", folder)
    with tempfile.TemporaryDirectory(dir=folder.parent) as place:
        (draft := Path(place) / "linker").mkdir()
        search_path = os.pathsep.join([str(Path(__file__).parents[3]), *filter(None, sys.path)])
        command = [sys.executable, "-P", "-m", "demur.models.linking.convert", str(ADAPTERS), str(draft)]
        done = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"PYTHONPATH": search_path})
        if done.returncode:
            cause = done.stderr.strip().rpartition("\n")[2] or f"exit status {done.returncode}"
            raise ModelError(f"The tagger and the linker could not be converted to ONNX: {cause}")
        draft.rename(folder)


@once
def _folder() -> Path:
    """A failure is remembered for a while, or every write would wait for the network again."""
    folder = cache_folder() / "+".join(map(edition, ("reader", "judge", "tagger")))
    if _failures and time.monotonic() < _failures[-1][0] + _RETRY_SECONDS:
        raise _failures[-1][1]
    try:
        if not folder.is_dir():
            folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(folder.parent / "fetch.lock"):
                if not folder.is_dir():
                    _convert(folder)
    except ModelError as error:
        _failures[:] = [(time.monotonic(), error)]
        raise
    except OSError as error:
        raise ModelError(
            f"Cannot keep models in {folder.parent}: {error}. Set DEMUR_CACHE to another folder."
        ) from error
    return folder


@once
def _network(name: str) -> tuple[Any, Any]:
    words = np.load(_folder() / ("reader.npy" if name == "reader" else "judge.npy"), mmap_mode="r")
    return open_session(_folder() / f"{name}.onnx"), words


def prepare(name: str) -> None:
    _network(name)


def run(name: str, tokens: Sequence[list[int]], **more: Sequence[Vectors]) -> Iterator[tuple[int, list[Vectors]]]:
    """Yield each sequence's position with the network's outputs for it, in no particular order."""
    session, words = _network(name)
    for batch in by_length(list(map(len, tokens)), max(1, _BATCH_TOKENS // max(map(len, tokens), default=1))):
        rows = [tokens[place] for place in batch]
        inputs = {"words": words[padded(rows)].astype(np.float32), "mask": mask_for(rows)}
        outputs = session.run(None, inputs | {key: padded([given[n] for n in batch]) for key, given in more.items()})
        for row, place in enumerate(batch):
            yield place, [output[row] for output in outputs]


def chances(name: str, tokens: Sequence[list[int]], **more: Sequence[Vectors]) -> list[Vectors]:
    """Return a classifier's probabilities for each sequence."""
    weights = {place: np.exp(logits - logits.max()) for place, [logits] in run(name, tokens, **more)} if tokens else {}
    return [weights[place] / weights[place].sum() for place in range(len(tokens))]
