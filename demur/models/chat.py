"""Asking a chat model for a JSON object, through litellm."""

import json
import os
import re
import time
from dataclasses import dataclass, field
from typing import Any

from demur.core.errors import ModelError
from demur.core.extras import require
from demur.core.results import Usage
from demur.models.loading import once

_FIRST_WAIT_SECONDS = 0.5
_LONGEST_WAIT_SECONDS = 30.0
_TRANSIENT = (408, 409, 429)


class TruncatedError(ModelError):
    """The reply was cut off, or the request was too long. A smaller request may succeed."""


@once
def load_litellm() -> Any:
    # Without this, importing litellm fetches a price list.
    os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")
    litellm = require("litellm", "llm")
    litellm.suppress_debug_info = True
    return litellm


@dataclass
class Chat:
    model: str
    timeout: float
    retries: int
    options: dict[str, Any] = field(repr=False)
    _formats: list[str] = field(default_factory=lambda: ["json_schema", "json_object", "text"])

    def ask(self, instructions: str, data: object, schema: dict[str, Any], spent: list[Usage]) -> dict[str, Any]:
        """Return the model's answer. Each call's usage goes to `spent`, whether or not it succeeds."""
        messages = [
            {"role": "system", "content": instructions},
            {"role": "user", "content": json.dumps(data, ensure_ascii=False)},
        ]
        for _ in range(2):
            response = self._complete(messages, schema)
            spent.append(_usage(response))
            if not response.choices:
                continue
            if response.choices[0].finish_reason == "length":
                raise TruncatedError(f"{self.model} ran out of tokens before it finished its answer.")
            if (answer := _json_in(response.choices[0].message.content or "", schema)) is not None:
                return answer
        raise TruncatedError(f"{self.model} did not answer with the JSON that was asked for.")

    def _complete(self, messages: list[dict[str, str]], schema: dict[str, Any]) -> Any:
        litellm = load_litellm()
        failures, formats = 0, list(self._formats)
        while True:
            shape = {
                "json_schema": {
                    "type": "json_schema",
                    "json_schema": {"name": "answer", "schema": schema, "strict": True},
                },
                "json_object": {"type": "json_object"},
            }.get(formats[0])
            options = {"temperature": 0, "drop_params": True, "max_retries": 0} | self.options
            try:
                response = litellm.completion(
                    self.model, messages, timeout=self.timeout, response_format=shape, **options
                )
            except litellm.ContextWindowExceededError:
                raise TruncatedError(f"The request is too long for {self.model}.") from None
            except Exception as error:
                status = getattr(error, "status_code", None) or 0
                if status in (400, 422, 501) and len(formats) > 1:
                    formats.pop(0)  # the provider may not take a schema, or JSON mode
                elif (status in _TRANSIENT or status >= 500) and failures < self.retries:
                    time.sleep(_wait(error, failures))
                    failures += 1
                else:
                    cause = str(error).strip().partition("\n")[0][:300]
                    raise ModelError(f"{self.model} failed: {cause}") from error
            else:
                self._formats = formats
                return response


def _wait(error: Exception, failures: int) -> float:
    asked = str((getattr(error, "litellm_response_headers", None) or {}).get("retry-after", ""))
    return min(float(asked) if asked.isdigit() else _FIRST_WAIT_SECONDS * 2.0**failures, _LONGEST_WAIT_SECONDS)


def _usage(response: Any) -> Usage:
    usage = getattr(response, "usage", None)
    cost = response._hidden_params.get("response_cost")
    return Usage(
        input_tokens=getattr(usage, "prompt_tokens", 0) or 0,
        output_tokens=getattr(usage, "completion_tokens", 0) or 0,
        cost=cost,
    )


def _json_in(text: str, schema: dict[str, Any]) -> dict[str, Any] | None:
    """Find the answer among code fences, reasoning and chatter. Part of an answer is no answer."""
    [key] = schema["required"]
    text = re.sub(r"<think>.*?</think>", "", text, flags=re.DOTALL)
    for opening in re.finditer(r"[{\[]", text):
        try:
            value, _ = json.JSONDecoder().raw_decode(text, opening.start())
        except (ValueError, RecursionError):
            if re.match(rf'\{{\s*"{key}"|\[\s*\{{', text[opening.start() :]):
                return None
            continue
        if isinstance(value, dict) and key in value:
            return value
        if (
            isinstance(value, list)
            and all(isinstance(item, dict) for item in value)
            and "{" not in text[: opening.start()]
        ):
            return {key: value}
    return None
