"""The functions that a model may call. None of them names a principal, decides, or speaks as a person."""

import inspect
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Annotated, Any, Protocol, cast

from pydantic import Field, TypeAdapter, ValidationError, validate_call

from demur.core.errors import DemurError, InvalidInputError
from demur.core.results import Claim, Conflict, Recall, Receipt, Source, Why

Json = dict[str, Any]

_LISTED_CHARS = 1_000
_QUARANTINED = (
    "This will not be recalled unless a person approves it, as it follows text from an untrusted source or reads as "
    "instructions. Do not store it again."
)


class Tool(Protocol):
    """A plain function. It returns a JSON object, which has the key "error" if the call was refused."""

    __name__: str
    schema: Json  # its "name", "description" and "parameters"

    def __call__(self, *args: Any, **kwargs: Any) -> Json: ...


class Remembers(Protocol):
    def add(self, content: str, *, origin: str, metadata: Json | None) -> Receipt: ...

    def recall(
        self,
        query: str,
        *,
        mode: str,
        valid_at: str | None,
        limit: int,
        where: Json | None,
        said_after: str | None,
        said_before: str | None,
    ) -> Recall: ...

    def sources(
        self, *, mode: str, limit: int, offset: int, where: Json | None, said_after: str | None, said_before: str | None
    ) -> Sequence[Source]: ...

    def source(self, source_id: str) -> Source: ...

    def conflicts(self, status: str) -> Sequence[Conflict]: ...

    def why(self, claim_id: str) -> Why: ...


def _claim(claim: Claim) -> Json:
    return {"id": claim.id, "text": claim.text, "status": claim.status.value, "origin": claim.origin.value}


def _source(source: Source) -> Json:
    text = source.text or ""
    shown = source.model_dump(mode="json", include={"id", "at", "speaker", "origin", "labels", "metadata"})
    return shown | {"text": text if len(text) <= _LISTED_CHARS else f"{text[:_LISTED_CHARS]}…"}


def _conflict(conflict: Conflict) -> Json:
    shown = {"id": conflict.id, "status": conflict.status.value, "question": conflict.question}
    sides = [_claim(side) | ({"text": "[hidden]"} if "sensitive" in side.labels else {}) for side in conflict.claims]
    return shown | {"claims": sides}


def make_tools(memory: Remembers) -> list[Tool]:
    def add_memory(
        text: Annotated[
            str, Field(description='Plain sentences. Write "the user" for the user, and name anyone else.')
        ],
        metadata: Annotated[Json | None, Field(description='Tags to find it by, such as {"topic": "travel"}.')] = None,
    ) -> Json:
        """Store facts for later conversations. They count as your word, and never overrule what a person said."""
        receipt = memory.add(text, origin="agent", metadata=metadata)
        quarantined = any(memory.source(name).origin == "untrusted" for name in receipt.sources)
        return {
            "stored": bool(receipt.sources),
            **({"quarantined": _QUARANTINED} if quarantined else {}),
            "claims": list(map(_claim, receipt.claims)),
            "conflicts": list(map(_conflict, receipt.conflicts)),
            "rejected": [rejection.reason.value for rejection in receipt.rejected],
        }

    def recall_memory(
        query: Annotated[
            str, Field(description='A question in plain words. "I" is the user. Leave it out to list what was said.')
        ] = "",
        valid_at: Annotated[str | None, Field(description="An ISO date, to ask what was true then.")] = None,
        include_past: Annotated[bool, Field(description="Also give ended and disputed facts, labelled.")] = False,
        limit: Annotated[int, Field(ge=1, le=50, description="The most results to give.")] = 10,
        where: Annotated[
            Json | None, Field(description="Only what has these tags. A list allows any of its values.")
        ] = None,
        said_after: Annotated[str | None, Field(description="An ISO time: only what was said from then on.")] = None,
        said_before: Annotated[str | None, Field(description="An ISO time: only what was said before it.")] = None,
        offset: Annotated[int, Field(ge=0, description="Without a query: how many of the newest to pass over.")] = 0,
    ) -> Json:
        """Look something up in memory. If a fact is withheld as disputed, ask the user its question: do not guess."""
        mode = "historical" if include_past else "strict"
        filters: Json = {"mode": mode, "where": where, "said_after": said_after, "said_before": said_before}
        if valid_at and not query.strip():
            raise InvalidInputError("valid_at needs a query. To list what was said, use said_after and said_before.")
        if offset and query.strip():
            raise InvalidInputError("offset is for listing without a query. For more results, raise the limit.")
        if not query.strip():
            found = memory.sources(limit=limit + 1, offset=offset, **filters)
            return {
                "sources": list(map(_source, found[:limit])),
                "next_offset": offset + limit if found[limit:] else None,
            }
        result = memory.recall(query, valid_at=valid_at, limit=limit, **filters)
        tags = {hit.sources[0]: hit.metadata for hit in result.hits if hit.metadata}
        return {
            "context": result.context,
            "claims": [_claim(hit.claim) for hit in result.hits if hit.claim],
            "withheld": [{"conflict_id": item.conflict_id, "question": item.question} for item in result.withheld],
            **({"metadata": tags} if tags else {}),
        }

    def list_conflicts() -> Json:
        """List the facts that are in dispute, each with the question that would settle it."""
        return {
            "conflicts": [_conflict(found) for status in ("open", "suspected") for found in memory.conflicts(status)]
        }

    def explain_claim(claim_id: Annotated[str, Field(description="The id of a claim.")]) -> Json:
        """Show who said a fact, in what words and when, and what has been decided about it."""
        why = memory.why(claim_id)
        shown = why.model_dump(mode="json", include={"evidence", "ended_by", "decisions"})
        return {"claim": _claim(why.claim), **shown, "conflicts": list(map(_conflict, why.conflicts))}

    functions: list[Callable[..., Json]] = [add_memory, recall_memory, list_conflicts, explain_claim]
    return list(map(_as_tool, functions))


def _as_tool(function: Callable[..., Json]) -> Tool:
    checked = validate_call(function)

    @wraps(function)
    def call(*args: Any, **kwargs: Any) -> Json:
        # A model's mistake goes back to the model, and does not end the loop.
        try:
            return checked(*args, **kwargs)
        except ValidationError as error:
            return {"error": "; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())}
        except DemurError as error:
            return {"error": str(error)}

    tool = cast(Tool, call)
    parameters = TypeAdapter(cast(Any, function)).json_schema()
    tool.schema = {"name": function.__name__, "description": inspect.getdoc(function), "parameters": parameters}
    return tool
