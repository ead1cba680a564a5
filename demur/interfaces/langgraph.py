"""A LangGraph node that recalls before the model and records after it."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from demur import AsyncMemory, InvalidInputError, Memory, MissingExtraError

try:
    from langchain_core.messages import BaseMessage, SystemMessage
    from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda
except ImportError as error:
    raise MissingExtraError("This needs LangGraph. In demur's clone, run pip install '.[langgraph]'") from error

_QUERY_CHARS = 2_000

AnyMemory = Memory | AsyncMemory
Update = dict[str, list[BaseMessage]]


def memory_node(
    model: Runnable[Any, Any],
    memory: AnyMemory | Callable[[RunnableConfig], AnyMemory | Awaitable[AnyMemory]],
    *,
    system: str | SystemMessage = "",
    max_tokens: int | None = None,
) -> Runnable[Any, Update]:
    """Return a node for a state with `messages`, which recalls before the model and records after it.

    What is recalled goes into the prompt alone, never into the state, where a checkpoint would keep it. In an async
    run the model is awaited, and a run that is cancelled leaves no reply in the memory.

    Args:
        model: The chat model, or any runnable that takes messages and returns one.
        memory: A Memory or an AsyncMemory, or a function that picks a view from the run's config.
        system: What opens the system prompt, before the state's system messages and what is recalled.
        max_tokens: The most tokens of recalled context. By default 2,000.
    """
    opening = SystemMessage(system) if isinstance(system, str) else system

    def pick(config: RunnableConfig) -> AnyMemory | Awaitable[AnyMemory]:
        return memory(config) if callable(memory) else memory

    def prompt(own: Memory, messages: list[BaseMessage]) -> list[BaseMessage]:
        asked = next((m.text for m in reversed(messages) if m.type == "human" and m.text.strip()), "")
        context = ""
        if asked:
            # The new turn goes in first, so that what it disputes is already withheld from this answer.
            in_prompt = [*own.add(messages).sources, *(m.id for m in messages if m.id)]
            context = own.recall(asked[-_QUERY_CHARS:], exclude=in_prompt, max_tokens=max_tokens).context
        preamble = _joined([opening, *(m for m in messages if m.type == "system"), SystemMessage(context)])
        return [*([preamble] if preamble.content else []), *(m for m in messages if m.type != "system")]

    def respond(state: Any, config: RunnableConfig) -> Update:
        if inspect.iscoroutinefunction(memory) or inspect.isawaitable(picked := pick(config)):
            raise InvalidInputError("The function that picks the memory is async, so run the graph with ainvoke.")
        own, messages = _sync(picked), _messages(state)
        reply = model.invoke(prompt(own, messages), config)
        own.add([*messages, reply])
        return {"messages": [reply]}

    async def respond_async(state: Any, config: RunnableConfig) -> Update:
        picked, messages = pick(config), _messages(state)
        own = _sync(await picked if inspect.isawaitable(picked) else picked)
        reply = await model.ainvoke(await asyncio.to_thread(prompt, own, messages), config)
        await _record(own, messages, reply)
        return {"messages": [reply]}

    return RunnableLambda(respond, respond_async)


def _sync(memory: AnyMemory) -> Memory:
    return memory.sync if isinstance(memory, AsyncMemory) else memory


def _messages(state: Any) -> list[BaseMessage]:
    return list(state["messages"] if isinstance(state, dict) else state.messages)


def _joined(parts: list[BaseMessage]) -> SystemMessage:
    """Make one system message, as some models take no more. Blocks stay blocks, with any `cache_control` on them."""
    parts = [part for part in parts if part.content]
    extras = {key: value for part in parts for key, value in part.additional_kwargs.items() if key != "cache_control"}
    if all(isinstance(part.content, str) and "cache_control" not in part.additional_kwargs for part in parts):
        return SystemMessage("\n\n".join(part.text for part in parts), additional_kwargs=extras)
    blocks: list[Any] = []
    for part in parts:
        content = [part.content] if isinstance(part.content, str) else part.content
        blocks += ({"type": "text", "text": block} if isinstance(block, str) else block for block in content)
        if mark := part.additional_kwargs.get("cache_control"):
            blocks[-1] = blocks[-1] | {"cache_control": mark}
    return SystemMessage(blocks, additional_kwargs=extras)


async def _record(memory: Memory, messages: list[BaseMessage], reply: BaseMessage) -> None:
    """A write cannot be stopped halfway. If the run is cancelled meanwhile, the reply is withdrawn again."""
    storing = asyncio.ensure_future(asyncio.to_thread(memory.add, [*messages, reply]))
    try:
        await asyncio.shield(storing)
    except asyncio.CancelledError:
        with suppress(Exception):  # the cancellation is what the caller needs to hear of
            if (sources := (await storing).sources) and reply.text.strip():  # one without text is not stored
                await asyncio.to_thread(memory.remove, sources[-1])
        raise
