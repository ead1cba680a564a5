"""Loading a model once per process, and fetching files from Hugging Face."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, wraps
from pathlib import Path
from typing import ParamSpec, TypeVar

from platformdirs import user_cache_path

from demur.core.errors import ModelError

P = ParamSpec("P")
T = TypeVar("T")

_loading = threading.RLock()


def once(load: Callable[P, T]) -> Callable[P, T]:
    """Cache a loader's result, so that threads which arrive together still load it once."""
    cached = cache(load)
    done: set[object] = set()

    @wraps(load)
    def get(*args: P.args, **kwargs: P.kwargs) -> T:
        if args not in done:
            with _loading:
                cached(*args, **kwargs)  # type: ignore[arg-type]
                done.add(args)
        return cached(*args, **kwargs)  # type: ignore[arg-type]

    return get


def quieten_hub() -> None:
    """Otherwise even a read from its cache asks huggingface.co for a list of coding agents, to report the caller's."""
    from huggingface_hub import constants

    constants.HF_HUB_DISABLE_TELEMETRY = True  # the variable of that name is read on import, which may be long past


def cached_or_fetched(name: str, load: Callable[[bool], T]) -> T:
    """Call `load(local_only)`, going to the network only if the files are not here."""
    quieten_hub()
    try:
        return load(True)
    except Exception:
        try:
            return load(False)
        except Exception as error:
            cause = str(error).strip().partition("\n")[0]
            raise ModelError(
                f"The model {name!r} could not be fetched or loaded: {cause} "
                "Check the name, and run `demur setup` where huggingface.co can be reached."
            ) from error


def hub_file(repository: str, filename: str, revision: str) -> str:
    from huggingface_hub import hf_hub_download

    def fetch(local: bool) -> str:
        return str(hf_hub_download(repository, filename, revision=revision, local_files_only=local))

    return cached_or_fetched(repository, fetch)


def cache_folder() -> Path:
    """Return where demur keeps the models that do not come ready from Hugging Face."""
    return Path(os.environ.get("DEMUR_CACHE") or user_cache_path("demur"))


@contextmanager
def without_weight_progress() -> Iterator[None]:
    from transformers.utils import logging

    shown = logging.is_progress_bar_enabled()
    logging.disable_progress_bar()  # type: ignore[no-untyped-call,unused-ignore]
    try:
        yield
    finally:
        if shown:
            logging.enable_progress_bar()  # type: ignore[no-untyped-call,unused-ignore]
