"""A LangGraph node that recalls before the model and records after it."""

from collections.abc import Callable
from typing import Any

from demur import Memory, MissingExtraError

try:
    from langchain_core.messages import BaseMessage, SystemMessage
    from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda
except ImportError as error:
    raise MissingExtraError("This needs LangGraph. Install it with: pip install 'demur[langgraph]'") from error

_QUERY_CHARS = 2_000


def memory_node(
    model: Runnable[Any, Any],
    memory: Memory | Callable[[RunnableConfig], Memory],
    *,
    system: str = "",
    max_tokens: int | None = None,
) -> Runnable[Any, dict[str, list[BaseMessage]]]:
    """Return a node for a state with `messages`, which recalls before the model and records after it.

    What is recalled goes into the prompt alone, never into the state, where a checkpoint would keep it.

    Args:
        model: The chat model, or any runnable that takes messages and returns one.
        memory: A Memory, or a function that picks a view from the run's config.
        system: Text to open the system prompt, before the state's system messages and what is recalled.
        max_tokens: The most tokens of recalled context. By default 2,000.
    """

    def respond(state: Any, config: RunnableConfig) -> dict[str, list[BaseMessage]]:
        own = memory if isinstance(memory, Memory) else memory(config)
        messages: list[BaseMessage] = list(state["messages"] if isinstance(state, dict) else state.messages)
        asked = next((m.text for m in reversed(messages) if m.type == "human" and m.text.strip()), "")
        context = ""
        if asked:
            # The new turn goes in first, so that what it disputes is already withheld from this answer.
            in_prompt = [*own.add(messages).sources, *(m.id for m in messages if m.id)]
            context = own.recall(asked[-_QUERY_CHARS:], exclude=in_prompt, max_tokens=max_tokens).context
        given = [message.text for message in messages if message.type == "system"]
        preamble = "\n\n".join(filter(None, [system, *given, context]))
        talk = [message for message in messages if message.type != "system"]
        reply = model.invoke([SystemMessage(preamble), *talk] if preamble else talk, config)
        own.add([*messages, reply])
        return {"messages": [reply]}

    return RunnableLambda(respond)
