import asyncio
import threading

import pytest
from langchain_core.messages import AIMessage, SystemMessage
from langchain_core.runnables import RunnableLambda
from langgraph.graph import START, MessagesState, StateGraph

from demur import ME, AsyncMemory, InvalidInputError, Memory
from demur.interfaces.langgraph import memory_node

HELLO = {"messages": [("user", "Hello there.")]}


@pytest.fixture
def memory():
    with Memory(user="ada", linker=False) as opened:
        yield opened


def agent(model, memory, **options):
    graph = StateGraph(MessagesState)
    graph.add_node("agent", memory_node(RunnableLambda(model), memory, **options))
    return graph.add_edge(START, "agent").compile()


def test_async_runs_wait_for_their_models_together(memory):
    """There are more runs than the loop has threads, and no model answers until all have been called."""
    users = [f"user{number}" for number in range(40)]

    async def drive():
        together, shared = asyncio.Barrier(len(users)), AsyncMemory(memory)

        async def model(_):
            await together.wait()
            return AIMessage("Noted.")

        async def view(config):
            return shared.view(user=config["configurable"]["user"])

        graph = agent(model, view)
        runs = (graph.ainvoke(HELLO, {"configurable": {"user": user}}) for user in users)
        await asyncio.wait_for(asyncio.gather(*runs), 120)

    asyncio.run(drive())
    assert {memory.view(user=user).stats().sources for user in users} == {2}


@pytest.mark.parametrize("when", ["answering", "storing", "never"])
def test_a_cancelled_run_leaves_no_reply(memory, monkeypatch, when):
    reached, cancelled, add = threading.Event(), threading.Event(), memory.add

    def pause(moment):
        if moment == when:
            reached.set()
            assert cancelled.wait(60)

    async def model(_):
        await asyncio.to_thread(pause, "answering")
        return AIMessage("A reply about quinces.")

    def slow_add(messages):
        pause("storing" if messages[-1].type == "ai" else "asking")
        return add(messages)

    async def drive():
        run = asyncio.create_task(agent(model, AsyncMemory(memory)).ainvoke(HELLO))
        if when != "never":
            await asyncio.to_thread(reached.wait, 60)
            run.cancel()
            await asyncio.sleep(0.05)
            cancelled.set()
        await asyncio.wait([run])

    monkeypatch.setattr(memory, "add", slow_add)
    asyncio.run(drive())
    assert memory.stats().sources == (2 if when == "never" else 1)
    assert ("quinces" in memory.recall("quinces").context) == (when == "never")


def test_cache_marks_stay_on_their_blocks_and_what_is_recalled_follows_them(memory):
    mark, prompts = {"cache_control": {"type": "ephemeral"}}, []
    memory.remember(ME, "lives_in", "Hull")
    rules = SystemMessage([{"type": "text", "text": "The rules.", **mark}])
    state = {"messages": [rules, SystemMessage("The manual.", additional_kwargs=mark), ("user", "Where do I live?")]}
    agent(lambda prompt: prompts.append(prompt) or AIMessage("Hull."), memory, system="Be brief.").invoke(state)
    [[system, _]] = prompts
    assert [block["text"] for block in system.content[:3]] == ["Be brief.", "The rules.", "The manual."]
    assert ["cache_control" in block for block in system.content] == [False, True, True, False]
    assert "Hull" in system.content[3]["text"]


def test_an_async_picker_in_a_sync_run_is_explained(memory):
    async def view(_):
        return memory

    with pytest.raises(InvalidInputError, match="ainvoke"):
        agent(lambda _: AIMessage("Noted."), view).invoke(HELLO)
