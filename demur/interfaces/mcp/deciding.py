"""The tools that only ask. What happens is decided by the person's answer, which no argument can supply."""

from typing import Annotated, Any, Literal

from mcp.server.mcpserver import AcceptedElicitation, Context, Elicit, ElicitationResult, MCPServer, Resolve
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import BaseModel, Field, create_model

from demur import Claim, Conflict
from demur.interfaces.discretion import discreet
from demur.interfaces.mcp.access import Access
from demur.interfaces.serving.tokens import Kind
from demur.interfaces.terminal import plain

Json = dict[str, Any]


class Consent(BaseModel):
    confirm: bool = Field(description="Go ahead")


class Referral(BaseModel):
    """Takes the place of an answer, where the client cannot ask."""

    reason: str
    command: str | None = None


def _can_ask(context: Context[Any, Any], access: Access) -> bool:
    if access.caller().kind is Kind.AGENT:  # the answer would come from whoever holds the token
        return False
    offered = context.client_capabilities.elicitation if context.client_capabilities else None
    return offered is not None and (offered.form is not None or offered.url is None)


def _unanswered(outcome: ElicitationResult[Any]) -> Json | None:
    answer = outcome.data if isinstance(outcome, AcceptedElicitation) else None
    if isinstance(answer, Referral):
        return {"done": False} | answer.model_dump(exclude_none=True)
    if answer is None or answer == Consent(confirm=False):
        return {"done": False, "reason": "The user declined. Nothing was changed."}
    return None


def _said(claim: Claim) -> str:
    who = "the assistant" if claim.origin == "agent" else claim.evidence[-1].speaker
    return plain(f"{claim.text} (from {who}, {claim.evidence[-1].at:%Y-%m-%d})")


def _choices(conflict: Conflict) -> dict[str, str]:
    sides = {f"{number}. {_said(claim)}": claim.id for number, claim in enumerate(conflict.claims, 1)}
    return sides | {"both": "both", "neither": "neither"}


def add_deciding_tools(server: MCPServer[Any], access: Access) -> None:
    def unsettled(conflict_id: str) -> Conflict:
        with access.memory(writes=False) as memory:
            for conflict in memory.conflicts("all"):
                if conflict.id == conflict_id and conflict.resolution is None:
                    return conflict.model_copy(update={"claims": [discreet(memory, c) for c in conflict.claims]})
        raise ToolError(f"There is no unsettled conflict {conflict_id!r}.")

    def ask_which(conflict_id: str, context: Context[Any, Any]) -> Elicit[BaseModel] | Referral:
        conflict = unsettled(conflict_id)
        if not _can_ask(context, access):
            return Referral(**access.referral("review"))
        options: Any = Literal[tuple(_choices(conflict))]
        return Elicit(
            plain(conflict.question), create_model("Choice", keep=(options, Field(description="What is true")))
        )

    def ask_to_forget(claim_id: str, context: Context[Any, Any]) -> Elicit[Consent] | Referral:
        with access.memory(writes=False) as memory:
            claims = memory.forget(claim=claim_id, dry_run=True).claims or [memory.why(claim_id).claim]
            claims = [discreet(memory, claim) for claim in claims]
        if not _can_ask(context, access):
            return Referral(**access.referral("forget", "claim", claim_id))
        return Elicit(f"Erase this for good? {'; '.join(map(_said, claims))}", Consent)

    def ask_to_retract(claim_id: str, context: Context[Any, Any]) -> Elicit[Consent] | Referral:
        with access.memory(writes=False) as memory:
            claim = discreet(memory, memory.why(claim_id).claim)
        if not _can_ask(context, access):
            return Referral(**access.referral("retract", claim_id))
        return Elicit(f"Was this never true? {_said(claim)}", Consent)

    @server.tool(annotations=ToolAnnotations(destructive_hint=False))
    def resolve_conflict(conflict_id: str, outcome: Annotated[ElicitationResult[Any], Resolve(ask_which)]) -> Json:
        """Ask the user which side of a conflict is true, and record their answer."""
        if refusal := _unanswered(outcome):
            return refusal
        assert isinstance(outcome, AcceptedElicitation)
        conflict = unsettled(conflict_id)
        if (keep := _choices(conflict).get(outcome.data.keep)) is None:
            raise ToolError("The conflict changed while the user was deciding. Ask again.")
        with access.memory(writes=True) as memory:
            seen = [claim.id for claim in conflict.claims]
            memory.resolve(conflict_id, keep=keep, reason="answered through MCP", seen=seen)
        return {"done": True, "kept": [claim.text for claim in conflict.claims if keep in (claim.id, "both")]}

    @server.tool(annotations=ToolAnnotations(destructive_hint=True))
    def forget_claim(claim_id: str, outcome: Annotated[ElicitationResult[Any], Resolve(ask_to_forget)]) -> Json:
        """Ask the user whether to erase a fact for good, and erase it if they agree."""
        if refusal := _unanswered(outcome):
            return refusal
        with access.memory(writes=True) as memory:
            return {"done": True, "kept_in": memory.forget(claim=claim_id).kept_in}

    @server.tool(annotations=ToolAnnotations(destructive_hint=False))
    def retract_claim(claim_id: str, outcome: Annotated[ElicitationResult[Any], Resolve(ask_to_retract)]) -> Json:
        """Ask the user whether a fact was never true, and withdraw it if they agree."""
        if refusal := _unanswered(outcome):
            return refusal
        with access.memory(writes=True) as memory:
            memory.retract(claim_id, reason="answered through MCP")
        return {"done": True}
