"""Finding and fetching spaCy's English pipeline, which is not on PyPI."""

import importlib.util
import json
import re
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock

from demur.core.errors import ModelError
from demur.models.loading import cache_folder, once, quieten_hub

if TYPE_CHECKING:
    from spacy.language import Language

PIPELINE = "en_core_web_sm"
_VERSION = "3.8"
_FETCH_SECONDS = 600
_SPACY_WITH_TORCH = ("spacy_transformers", "spacy_curated_transformers", "spacy_experimental", "spacy_llm")


@contextmanager
def _without_torch() -> Iterator[None]:
    """spaCy imports torch wherever it is installed, which takes seconds and 200 MB, though this pipeline needs none.

    Only this thread is refused, and not if anything of spaCy's that does need torch is installed.
    """
    thread = threading.get_ident()

    class Refuser:
        def find_spec(self, name: str, *_: object, **__: object) -> None:
            if name == "torch" and threading.get_ident() == thread:
                raise ModuleNotFoundError(name)

    refusers = [] if any(map(importlib.util.find_spec, _SPACY_WITH_TORCH)) else [Refuser()]
    sys.meta_path[:0] = refusers
    try:
        yield
    finally:
        for refuser in refusers:
            sys.meta_path.remove(refuser)


@once
def load_parser() -> "Language":
    with _without_torch():
        import spacy
        from spacy.util import compile_infix_regex

    source = PIPELINE if importlib.util.find_spec(PIPELINE) else pipeline_folder()
    # Its entity labels are unreliable on chat, and leaving them out saves a third of the time.
    nlp = spacy.load(source, exclude=["ner", "senter"])
    # Keep "eu-west-1" and "e-bike" in one piece.
    infixes = [rule for rule in map(str, nlp.Defaults.infixes or ()) if "-|–|—" not in rule and r"[+\-\*^]" not in rule]
    nlp.tokenizer.infix_finditer = compile_infix_regex([*infixes, "—|--"]).finditer  # type: ignore[union-attr]
    return nlp


def pipeline_folder() -> Path:
    """Return the pipeline's folder in the user's cache, fetching it if need be."""
    cache = cache_folder()
    folder = cache / f"{PIPELINE}-{_VERSION}"
    if not folder.is_dir():
        try:
            cache.mkdir(parents=True, exist_ok=True)
            with FileLock(cache / "fetch.lock"):
                if not folder.is_dir():
                    _fetch(folder)
        except OSError as error:
            raise ModelError(f"Cannot keep models in {cache}: {error}. Set DEMUR_CACHE to another folder.") from error
    return folder


def _fetch(folder: Path) -> None:
    routes: dict[str, Callable[[Path], None]] = {
        "Hugging Face": _from_hugging_face,
        "conda-forge": _from_conda_forge,
        "spacy download": _from_spacy,
    }
    faults = []
    for name, route in routes.items():
        print(f"demur: fetching spaCy's {PIPELINE} (13 MB) through {name}", file=sys.stderr)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            target = Path(scratch, "download")
            try:
                route(target)
                _unpacked(target).rename(folder)
            except Exception as error:
                faults.append(f"{name}: {str(error).strip().splitlines()[0] if str(error).strip() else repr(error)}")
            else:
                return
    raise ModelError(
        f"spaCy's {PIPELINE} could not be fetched ({'; '.join(faults)}). "
        f"Install it with `python -m spacy download {PIPELINE}`, or copy its folder to {folder}."
    )


def _unpacked(target: Path) -> Path:
    for config in target.rglob("config.cfg"):
        if json.loads(config.with_name("meta.json").read_bytes())["version"].startswith(_VERSION):
            return config.parent
    raise ModelError(f"it does not offer version {_VERSION}")


def _from_hugging_face(target: Path) -> None:
    quieten_hub()
    from huggingface_hub import snapshot_download

    snapshot_download(f"spacy/{PIPELINE}", local_dir=target, ignore_patterns=["*.whl"])


def _from_conda_forge(target: Path) -> None:
    tool = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    if tool is None:
        raise ModelError("micromamba, mamba and conda are not installed")
    channel = ["--override-channels", "--channel", "conda-forge"]
    _run(
        tool,
        "create",
        "--yes",
        "--no-deps",
        "--prefix",
        str(target),
        *channel,
        f"spacy-model-{PIPELINE}={_VERSION}",
    )


def _from_spacy(target: Path) -> None:
    _run(sys.executable, "-P", "-m", "spacy", "download", PIPELINE, "--no-deps", "--target", str(target))


def _run(*command: str) -> None:
    done = subprocess.run(command, capture_output=True, text=True, timeout=_FETCH_SECONDS, check=False)
    if done.returncode:
        raise ModelError((done.stderr.strip() or f"exit status {done.returncode}").splitlines()[-1])


def verb_lemma(verb: str, nlp: "Language") -> str:
    if not re.search("[aeiouy]", verb.removesuffix("ing")):  # "sing", "bring"
        return verb
    token = nlp.make_doc(verb)[0]
    token.pos_ = "VERB"
    return str(nlp.get_pipe("lemmatizer").lemmatize(token)[0])  # type: ignore[attr-defined]
