"""A LangGraph agent with a memory. Each line is a new thread, so all that it knows comes from the memory.

pip install '.[langgraph]' langchain-openai
python examples/langgraph_agent.py --model gpt-4o-mini
"""

import argparse
import sys
import uuid

from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph

from demur import Memory
from demur.interfaces.langgraph import memory_node


def build(model, memory):
    def view(config):
        return memory.view(user=config["configurable"]["user"], session=config["configurable"]["thread_id"])

    graph = StateGraph(MessagesState)
    graph.add_node("agent", memory_node(model, view, system="You are a helpful assistant."))
    graph.add_edge(START, "agent")
    return graph.compile()


def main(arguments=None):
    parser = argparse.ArgumentParser(description="Chat, a line at a time, until the input ends.")
    parser.add_argument("--model", required=True)
    parser.add_argument("--api-base", help="any server that speaks OpenAI's protocol")
    parser.add_argument("--store", default="chat.demur")
    parser.add_argument("--user", default="ada")
    options = parser.parse_args(arguments)
    with Memory(options.store, agent="assistant") as memory:
        agent = build(ChatOpenAI(model=options.model, base_url=options.api_base), memory)
        for line in filter(None, map(str.strip, sys.stdin)):
            config = {"configurable": {"user": options.user, "thread_id": uuid.uuid4().hex}}
            state = agent.invoke({"messages": [("user", line)]}, config)
            print(f"agent: {state['messages'][-1].text}", flush=True)


if __name__ == "__main__":
    main()
