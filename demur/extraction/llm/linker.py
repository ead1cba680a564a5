"""The linker that asks a language model, but only about the pairs that the local model finds doubtful."""

from collections.abc import Iterator, Sequence
from typing import Any

from demur.core.errors import ModelError
from demur.core.results import Usage
from demur.extraction.llm.prompting import NUMBER, RELATIONS, TEXT, one_of, prompt, record, records
from demur.extraction.llm.requests import FACT_CHARS, is_from
from demur.models.answers import FIRM, Answers
from demur.models.chat import CONTEXT_TOKENS, Chat, tokens
from demur.models.linking.inputs import Excerpt, Pair
from demur.models.linking.judge import LocalLinker

DOUBTFUL = 0.005  # below this chance, the local model's "no" is taken
BATCH_PAIRS = 30

_AROUND_CHARS = 120


class LLMLinker:
    """Judges pairs of facts with a chat model, where the local model is in doubt. It needs the `llm` extra.

    Args:
        model: The model as litellm names it, such as "openai/gpt-4o-mini".
        timeout: The seconds to wait for each request.
        retries: How often a request is tried again after a time-out, a rate limit or a server error.
        context: The tokens that a request and its answer may take together.
        **options: Passed to litellm, such as `api_base` and `api_key`.
    """

    def __init__(
        self, model: str, *, timeout: float = 60, retries: int = 3, context: int = CONTEXT_TOKENS, **options: Any
    ) -> None:
        self.chat = Chat(model, timeout, retries, context, options)
        self.name = self.chat.model

    def judge(self, pairs: Sequence[Pair]) -> Answers:
        local, spent = LocalLinker(), list[Usage]()
        answers = Answers(local.judge(pairs), local.name)
        doubtful = {
            place: _shown(pairs[place]) for place, (_, chance) in enumerate(answers) if DOUBTFUL <= chance < FIRM
        }
        for batch in self._batches(doubtful):
            numbered = [{"pair": number} | doubtful[place] for number, place in enumerate(batch, 1)]
            schema = record(pairs=records(pair=NUMBER, was=TEXT, relation=one_of([*RELATIONS, "stands"])))
            told = self.chat.ask(prompt("link"), {"pairs": numbered}, schema, spent)
            by_number = {str(entry.get("pair")): entry for entry in told if isinstance(entry, dict)}
            for number, place in enumerate(batch, 1):
                answers[place] = self._relation(by_number.get(str(number), {}), pairs[place]), FIRM
                answers.by[place] = self.name
        answers.usage = sum(spent, Usage())
        return answers

    def _batches(self, doubtful: dict[int, dict[str, object]]) -> Iterator[list[int]]:
        batch, size, room = list[int](), 0, self.chat.room(prompt("link"))
        for place, shown in doubtful.items():
            cost = tokens({"pair": BATCH_PAIRS} | shown)
            if batch and (len(batch) == BATCH_PAIRS or size + cost > room):
                yield batch
                batch, size = [], 0
            batch.append(place)
            size += cost
        if batch:
            yield batch

    def _relation(self, entry: dict[str, Any], pair: Pair) -> str:
        relation = entry.get("relation")
        if relation != "stands" and not (relation in RELATIONS and is_from(entry.get("was"), pair.earlier.words)):
            raise ModelError(f"{self.name} gave no usable answer for a pair of facts.")
        return str(relation)


def _shown(pair: Pair) -> dict[str, object]:
    def side(fact: Excerpt) -> dict[str, str]:
        start, end = fact.span[0], min(fact.span[1], fact.span[0] + FACT_CHARS)
        return {"words": fact.text[start:end], "around": fact.text[max(0, start - _AROUND_CHARS) : end + _AROUND_CHARS]}

    return {"earlier": side(pair.earlier), "later": side(pair.later), "one_speaker": pair.same_speaker}
