"""Reaching a provider through litellm, and telling from its errors what is worth another try."""

import os
import re
import time
from collections.abc import Callable
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any, TypeVar

from demur.core.errors import ModelError
from demur.core.extras import require
from demur.models.loading import once

T = TypeVar("T")

LONGEST_WAIT_SECONDS = 300.0

_FIRST_WAIT_SECONDS = 0.5
_LONGEST_BACKOFF_SECONDS = 30.0
_TRANSIENT = (408, 409, 429)
_LOCKED_OUT = (401, 402, 404)
_NO_CREDIT = re.compile(r"insufficient_quota|check your plan and billing|credit balance is too low", re.IGNORECASE)
_FILTERED = re.compile(r"content[ _-]?(?:filter|policy|management|moderation)", re.IGNORECASE)


class ContentError(ModelError):
    """The request was too long or was refused, or the answer was unusable. A smaller request may succeed."""


class UnavailableError(ModelError):
    """No request will succeed for now: the key, the model's name or the quota is at fault."""


class RejectedError(ModelError):
    """The provider did not take the request as it was put."""


@once
def load_litellm() -> Any:
    # Otherwise it fetches a price list from GitHub on import, and a list of headers at the first call to Anthropic.
    for setting in ("LITELLM_LOCAL_MODEL_COST_MAP", "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS"):
        os.environ.setdefault(setting, "True")
    litellm = require("litellm", "llm")
    litellm.suppress_debug_info = True
    return litellm


def patiently(model: str, retries: int, request: Callable[[], T]) -> T:
    """Retry here, as litellm's own retries repeat every kind of error, and misread most forms of Retry-After."""
    litellm, failures = load_litellm(), 0
    while True:
        try:
            return request()
        except Exception as error:
            status, text, asked = getattr(error, "status_code", None) or 0, str(error), _asked_to_wait(error)
            cause = text.strip().partition("\n")[0][:300]
            if status == 413 or isinstance(error, litellm.ContextWindowExceededError):
                raise ContentError(f"The request is too long for {model}.") from error
            if isinstance(error, litellm.ContentPolicyViolationError) or (status < 429 and _FILTERED.search(text)):
                raise ContentError(f"The content filter of {model} rejected the text: {cause}") from error
            if status in _LOCKED_OUT or (asked is None and _NO_CREDIT.search(text)) or "insufficient_quota" in text:
                raise UnavailableError(f"{model} failed: {cause}") from error
            if status in (400, 422, 501):
                raise RejectedError(f"{model} failed: {cause}") from error
            if asked is not None and asked > LONGEST_WAIT_SECONDS:
                raise UnavailableError(f"{model} asks for a wait of {asked:.0f} seconds: {cause}") from error
            if failures == retries or not (status in _TRANSIENT or status >= 500):
                raise ModelError(f"{model} failed: {cause}") from error
            time.sleep(min(_FIRST_WAIT_SECONDS * 2**failures, _LONGEST_BACKOFF_SECONDS) if asked is None else asked)
            failures += 1


def _asked_to_wait(error: Exception) -> float | None:
    given = getattr(error, "litellm_response_headers", None) or getattr(getattr(error, "response", None), "headers", {})
    headers = {name.lower(): value for name, value in given.items()}
    readings: tuple[Callable[[], float], ...] = (
        lambda: float(headers["retry-after-ms"]) / 1000,
        lambda: float(headers["retry-after"]),
        lambda: parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time(),
    )
    for seconds in readings:
        with suppress(KeyError, ValueError):
            return max(0.0, seconds())
    return None
