"""Asking a chat model for a JSON object, through litellm."""

import json
import re
from functools import partial
from typing import Any

from demur.core.errors import InvalidInputError, ModelError
from demur.core.keys.text import required
from demur.core.limits import MAX_NAME_CHARS
from demur.core.results import Usage
from demur.models.providers import ContentError, RejectedError, load_litellm, patiently

CONTEXT_TOKENS = 16_384
MIN_CONTEXT_TOKENS = 4096

_FORMATS = ("json_schema", "json_object", "text")
_NAMES_A_FORMAT = re.compile(r"response_format|json.?(?:schema|object|mode)|structured output", re.IGNORECASE)


def _written(data: object) -> str:
    return data if isinstance(data, str) else json.dumps(data, ensure_ascii=False)


def tokens(data: object) -> int:
    """Count with the tokenizer that litellm ships. Naming the model could make it download another."""
    return len(load_litellm().encode(text=_written(data)))


class Chat:
    def __init__(self, model: str, timeout: float, retries: int, context: int, options: dict[str, Any]) -> None:
        # litellm's "ollama/" flattens the roles into one prompt, and reports a reply that was cut off as finished.
        self.model = re.sub("^ollama/", "ollama_chat/", required(model, "The model's name", MAX_NAME_CHARS))
        if not (isinstance(timeout, int | float) and timeout > 0 and isinstance(retries, int) and retries >= 0):
            raise InvalidInputError("timeout must be a positive number of seconds, and retries a count.")
        context = options.get("num_ctx", context)
        if not (isinstance(context, int) and context >= MIN_CONTEXT_TOKENS):
            raise InvalidInputError(f"context must be a number of tokens, and at least {MIN_CONTEXT_TOKENS}.")
        litellm = load_litellm()
        try:
            name, provider, *_ = litellm.get_llm_provider(
                self.model, options.get("custom_llm_provider"), options.get("api_base")
            )
        except litellm.BadRequestError:
            raise InvalidInputError(
                f"litellm knows no provider for {self.model!r}. Write it as 'openai/NAME' or 'ollama_chat/NAME'."
            ) from None
        listed = litellm.model_cost.get(name, {}) if provider != "ollama_chat" else {}
        self._context = min(context, listed.get("max_input_tokens") or context)
        particular: dict[str, dict[str, Any]] = {
            "ollama_chat": {"num_ctx": context},  # or it drops the start of a long prompt, with no error
            "anthropic": {"cache_control_injection_points": [{"location": "message", "role": "system"}]},
        }
        self._options = {"timeout": timeout, "drop_params": True, "max_retries": 0} | particular.get(provider, {})
        self._options |= options
        self._retries = retries
        self._preferred = {"temperature": 0}
        self._format = self._last_format = 0  # the first of `_FORMATS` to try, and the one that worked last

    def room(self, instructions: str) -> int:
        """Return how many tokens of data may go with these instructions. The rest is for the answer."""
        taken, eighth = tokens(instructions), self._context // 8
        if taken > 6 * eighth:
            raise ModelError(f"The ontology leaves no room in {self._context} tokens. Give {self.model} more context=.")
        return max(5 * eighth - taken, eighth)

    def ask(self, instructions: str, data: object, schema: dict[str, Any], spent: list[Usage]) -> Any:
        """Return the value of the schema's one field. Each call's usage goes to `spent`, whether or not it succeeds."""
        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": _written(data)}]
        for _ in range(2):
            response = self._complete(messages, schema)
            spent.append(_usage(response))
            if not response.choices:
                continue
            finish, message = response.choices[0].finish_reason, response.choices[0].message
            if finish == "length":
                raise ContentError(f"{self.model} ran out of tokens before it finished its answer.")
            text = _after_reasoning(message.content or "")
            refusal = getattr(message, "refusal", None) or (message.provider_specific_fields or {}).get("refusal")
            if refusal or finish == "content_filter" or (text and not re.search(r"[{\[]", text)):
                raise ContentError(f"{self.model} refused to answer: {str(refusal or text or finish)[:200]!r}")
            if (answer := _json_in(text, schema)) is not None:
                return answer
        raise ContentError(f"{self.model} did not answer with the JSON that was asked for.")

    def _complete(self, messages: list[dict[str, str]], schema: dict[str, Any]) -> Any:
        """Do without what the provider rejects: for good if it says what that is, or rejects it twice running."""
        level, is_named = self._format, False
        while True:
            shape = {
                "json_schema": {
                    "type": "json_schema",
                    "json_schema": {"name": "answer", "schema": schema, "strict": True},
                },
                "json_object": {"type": "json_object"},
            }.get(_FORMATS[level])
            options = self._preferred | {"response_format": shape} | self._options
            try:
                request = partial(load_litellm().completion, self.model, messages, **options)
                response = patiently(self.model, self._retries, request)
            except RejectedError as error:
                if "temperature" in str(error.__cause__) and self._preferred:
                    self._preferred = {}
                elif level + 1 < len(_FORMATS):
                    level, is_named = level + 1, bool(_NAMES_A_FORMAT.search(str(error.__cause__)))
                else:
                    raise
            else:
                self._format, self._last_format = level if is_named else min(level, self._last_format), level
                return response


def _usage(response: Any) -> Usage:
    usage = getattr(response, "usage", None)
    cost = response._hidden_params.get("response_cost")
    return Usage(
        input_tokens=getattr(usage, "prompt_tokens", 0) or 0,
        output_tokens=getattr(usage, "completion_tokens", 0) or 0,
        cost=cost,
    )


def _after_reasoning(text: str) -> str:
    """Some chat templates open the reasoning in the prompt, so a reply may only close it. A quote may hold the tag."""
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return re.split(r"</think(?:ing)?>", text)[-1].partition("<think>")[0].strip()
    return text


def _json_in(text: str, schema: dict[str, Any]) -> Any:
    """Find the answer among code fences and chatter. Part of an answer is no answer."""
    [(key, field)] = schema["properties"].items()
    kind = list if field["type"] == "array" else str
    for opening in re.finditer(r"[{\[]", text):
        try:
            value, end = json.JSONDecoder().raw_decode(text, opening.start())
        except (ValueError, RecursionError):
            if re.match(rf'\{{\s*"{key}"|\[\s*\{{', text[opening.start() :]):
                return None
            continue
        if isinstance(value, dict) and isinstance(value.get(key), kind):
            return value[key]
        if isinstance(value, list) and kind is list and "{" not in text[: opening.start()] + text[end:]:
            if all(isinstance(item, dict) for item in value):
                return value
    return None
