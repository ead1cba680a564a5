"""add() with LangChain's message objects."""

from langchain_core.messages import AIMessage, AIMessageChunk, ChatMessage, HumanMessage, SystemMessage, ToolMessage


def test_a_history_keeps_its_ids_speakers_and_origins(memory):
    history = [
        SystemMessage("Be brief."),
        HumanMessage([{"type": "text", "text": "I live in Ghent."}], id="h"),
        AIMessage("", tool_calls=[{"id": "k", "name": "weather", "args": {}}]),
        ToolMessage("Rain.", tool_call_id="k", id="t"),
        AIMessage("It rains.", id="a"),
        ChatMessage("I like rain.", role="user", name="Bob", id="c"),
    ]
    sources = map(memory.source, memory.add(history).sources)
    assert [(source.id, source.speaker, source.origin) for source in sources] == [
        ("h", "ada", "user"),
        ("t", "weather", "untrusted"),
        ("a", "assistant", "untrusted"),
        ("c", "Bob", "user"),
    ]
    assert not memory.add(history).sources


def test_the_chunks_of_a_reply_are_one_turn(memory):
    chunks = [AIMessageChunk("It ", id="a"), AIMessageChunk("rains."), AIMessageChunk("Still.", id="b")]
    assert [memory.source(name).text for name in memory.add(chunks).sources] == ["It rains.", "Still."]
    assert memory.add(AIMessageChunk("Dry.", id="c")).sources == ["c"]
