"""Extraction, and judging, by any chat model that litellm reaches."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from importlib.resources import files
from typing import Any

from demur.core.errors import InvalidInputError, ModelError
from demur.core.keys.text import chunks, required
from demur.core.limits import MAX_NAME_CHARS
from demur.core.ontology import Ontology
from demur.core.records import Entailment
from demur.core.results import RejectionReason, Usage
from demur.extraction.base import Reading, Turn
from demur.extraction.proposals import Proposal, accept
from demur.models.chat import Chat, TruncatedError, load_litellm

BATCH_TURNS = 20
BATCH_CHARS = 12_000
EARLIER_TURNS = 4
EARLIER_CHARS = 500

# A turn's index, and the part of its text that one request carries.
Piece = tuple[int, str]


@cache
def _prompt(name: str) -> str:
    return files("demur.extraction").joinpath("prompts", f"{name}.txt").read_text(encoding="utf-8")


def _strict(properties: dict[str, Any]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


@cache
def _claims_schema() -> dict[str, Any]:
    fields = {
        name: {key: value for key, value in field.items() if key in ("type", "enum")}
        for name, field in Proposal.model_json_schema()["properties"].items()
    }
    return _strict({"claims": {"type": "array", "items": _strict({"turn": {"type": "integer"}} | fields)}})


def _instructions(ontology: Ontology) -> str:
    lines = [_prompt("extract"), "Predicates:"]
    for p in ontology.by_name.values():
        said = ", ".join([*p.phrasings[:3], *p.starts[:1], *p.nouns[:1]])
        lines.append(
            f"- {p.name}: "
            + "; ".join(filter(None, [p.description, said, p.object_type and f"its object is a {p.object_type}"]))
        )
    if ontology.entity_types:
        lines.append("\nEntity types:")
        lines += [
            f"- {t.name}: " + "; ".join(filter(None, [t.description, ", ".join(t.names[:20])]))
            for t in ontology.entity_types
        ]
    return "\n".join(lines)


class LLMExtractor:
    """Extracts claims with a chat model. It needs the `llm` extra.

    Args:
        model: The model as litellm names it, such as "openai/gpt-4o-mini".
        judge: Let the model also decide whether two clashing values are one.
        timeout: The seconds to wait for each request.
        retries: How often a request is tried again after a time-out, a rate limit or a server error.
        **options: Passed to litellm, such as `api_base` and `api_key`.
    """

    def __init__(
        self, model: str, *, judge: bool = False, timeout: float = 60, retries: int = 3, **options: Any
    ) -> None:
        name = required(model, "The model's name", MAX_NAME_CHARS)
        if not (isinstance(timeout, int | float) and timeout > 0 and isinstance(retries, int) and retries >= 0):
            raise InvalidInputError("timeout must be a positive number of seconds, and retries a count.")
        litellm = load_litellm()
        try:
            litellm.get_llm_provider(name, options.get("custom_llm_provider"), options.get("api_base"))
        except litellm.BadRequestError:
            raise InvalidInputError(
                f"litellm knows no provider for {name!r}. Write it as 'openai/NAME' or 'ollama/NAME'."
            ) from None
        self.judges = judge
        self._chat = Chat(name, timeout, retries, options)

    def judge(self, first: str, second: str) -> Entailment:
        schema = _strict({"relation": {"type": "string", "enum": [outcome.value for outcome in Entailment]}})
        answer = self._chat.ask(_prompt("judge"), {"first": first, "second": second}, schema, [])
        return next((outcome for outcome in Entailment if outcome == answer["relation"]), Entailment.DISTINCT)

    def extract(self, turns: Sequence[Turn], ontology: Ontology) -> list[Reading]:
        readings = [Reading() for _ in turns]
        for batch in _batches(turns):
            self._read(batch, turns, ontology, readings)
        # A turn is stored with all its claims, or with none until it is tried again.
        return [replace(reading, statements=[], rejected=[]) if reading.error else reading for reading in readings]

    def _read(self, batch: list[Piece], turns: Sequence[Turn], ontology: Ontology, readings: list[Reading]) -> None:
        spent: list[Usage] = []
        first = readings[batch[0][0]]
        try:
            claims = self._chat.ask(_instructions(ontology), _request(batch, turns), _claims_schema(), spent)["claims"]
            if not isinstance(claims, list):
                raise ModelError(f"{self._chat.model} did not answer with a list of claims.")
        except ModelError as error:
            if isinstance(error, TruncatedError) and len(batch) > 1:
                for half in (batch[: len(batch) // 2], batch[len(batch) // 2 :]):
                    self._read(half, turns, ontology, readings)
            else:
                for index, _ in batch:
                    readings[index].error = str(error)
        else:
            numbered = {str(number): index for number, (index, _) in enumerate(batch, 1)}
            for claim in claims:
                cited = numbered.get(str(claim.get("turn", len(batch) == 1 and 1))) if isinstance(claim, dict) else None
                if cited is None:
                    first.rejected.append(RejectionReason.MALFORMED_CLAIM)
                else:
                    accept(claim, turns[cited], ontology, readings[cited])
        first.usage = sum(spent, first.usage or Usage())


def _batches(turns: Sequence[Turn]) -> Iterator[list[Piece]]:
    """Group the turns to read. Untrusted text never shares a request with a person's words."""
    for trusted in (True, False):
        batch: list[Piece] = []
        for index, turn in enumerate(turns):
            for text in _parts(turn.text) if turn.known is None and turn.trusted == trusted else ():
                if len(batch) == BATCH_TURNS or (batch and sum(len(t) for _, t in batch) + len(text) > BATCH_CHARS):
                    yield batch
                    batch = []
                batch.append((index, text))
        if batch:
            yield batch


def _parts(text: str) -> Iterator[str]:
    start = 0
    for _, end in chunks(text):
        if end - start > BATCH_CHARS // 2 or end == len(text):
            yield text[start:end]
            start = end


def _request(batch: list[Piece], turns: Sequence[Turn]) -> dict[str, object]:
    def context(start: int, end: int) -> list[dict[str, str]]:
        heard = [turn for turn in turns[start:end] if turn.trusted and turns[end].trusted][-EARLIER_TURNS:]
        return [{"speaker": turn.speaker, "text": turn.text[-EARLIER_CHARS:]} for turn in heard]

    entries = []
    done = 0
    for number, (index, text) in enumerate(batch, 1):
        entries.append({"earlier": context(done, index), "turn": number, "speaker": turns[index].speaker, "text": text})
        done = index + 1
    return {"turns": entries}
