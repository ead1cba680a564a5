"""The extractor that asks a language model: one request finds a batch's claims and links them."""

from collections.abc import Sequence
from typing import Any

from demur.core.errors import ModelError
from demur.core.ontology import Ontology
from demur.core.records import Entailment
from demur.core.results import Usage
from demur.extraction.base import Proposal, Reading, Turn
from demur.extraction.llm.linker import LLMLinker
from demur.extraction.llm.prompting import claims_schema, instructions, one_of, prompt, record
from demur.extraction.llm.requests import Request, batches
from demur.models.chat import CONTEXT_TOKENS
from demur.models.providers import ContentError, UnavailableError


class LLMExtractor:
    """Extracts claims with a chat model, and links them to earlier facts. It needs the `llm` extra.

    Args:
        model: The model as litellm names it, such as "openai/gpt-4o-mini".
        judge: Let the model also decide whether two clashing values are one.
        timeout: The seconds to wait for each request.
        retries: How often a request is tried again after a time-out, a rate limit or a server error.
        context: The tokens that a request and its answer may take together.
        **options: Passed to litellm, such as `api_base` and `api_key`.
    """

    def __init__(
        self,
        model: str,
        *,
        judge: bool = False,
        timeout: float = 60,
        retries: int = 3,
        context: int = CONTEXT_TOKENS,
        **options: Any,
    ) -> None:
        self.judges = judge
        self.linker = LLMLinker(model, timeout=timeout, retries=retries, context=context, **options)

    def judge(self, first: str, second: str) -> Entailment:
        schema = record(relation=one_of(outcome.value for outcome in Entailment))
        answer = self.linker.chat.ask(prompt("judge"), {"first": first, "second": second}, schema, [])
        return next((outcome for outcome in Entailment if outcome == answer), Entailment.DISTINCT)

    def extract(self, turns: Sequence[Turn], ontology: Ontology) -> list[Reading]:
        system, readings = instructions(ontology), [Reading() for _ in turns]
        room = self.linker.chat.room(system)
        # An answer is several times as long as the words that it is about.
        for batch in batches(turns, room // 4):
            size = len(batch)
            while batch:
                # Halving on a failure and doubling on a success finds a bad turn in few requests, and keeps the order.
                part, halted = batch[:size], next((reading.error for reading in readings if reading.halts), None)
                try:
                    if halted is not None:
                        raise UnavailableError(halted)
                    self._read(system, Request.of(part, turns, readings, room), turns, readings)
                    size *= 2
                except ModelError as error:
                    if isinstance(error, ContentError) and len(part) > 1:
                        size = len(part) // 2
                        continue
                    for piece in part:
                        readings[piece.place].error = str(error)
                        readings[piece.place].halts = isinstance(error, UnavailableError)
                batch = batch[len(part) :]
        return readings

    def _read(self, system: str, request: Request, turns: Sequence[Turn], readings: Sequence[Reading]) -> None:
        spent, first = list[Usage](), readings[request.batch[0].place]
        try:
            claims = self.linker.chat.ask(system, request.data, claims_schema(), spent)
        finally:
            first.usage = sum(spent, first.usage or Usage())
        for place, claim in request.proposals(claims, turns):
            if isinstance(claim, Proposal):
                readings[place].proposals.append(claim)
            else:
                readings[place].rejected.append(claim)
