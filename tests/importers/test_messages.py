"""add() with what real chat loops hold, in the SDKs' own types."""

import json
import typing

import pytest
from anthropic import types as claude
from google.genai import types as gemini
from helpers import assistant, tool, user
from langchain_core import messages as langchain
from langchain_core.load import dumpd
from openai.types import responses
from openai.types.chat import ChatCompletion

from demur import InvalidInputError, Memory, ScriptedExtractor

ASKED = ("ada", "user", "Where is Acme?")
REPLY = "In Minsk."
ASK = user(ASKED[2])


@pytest.fixture(scope="module")
def store():
    tools = ["crm", "mcp__sales__*"]
    with Memory(user="root", extractor=ScriptedExtractor({}), linker=False, trusted_tools=tools) as memory:
        yield memory


@pytest.fixture
def view(store, request):
    return store.view(user="ada", session=request.node.name[:400], scope="session")


@pytest.fixture
def add(view):
    """Add a history, check that sending it again adds nothing, and return its turns."""

    def turns(history):
        sources = view.add(history).sources
        assert not view.add(history).sources
        return [(source.speaker, source.origin, source.text) for source in map(view.source, sources)]

    return turns


def output_message(*annotations):
    text = responses.ResponseOutputText(type="output_text", text=REPLY, annotations=list(annotations))
    return responses.ResponseOutputMessage(id="m", type="message", role="assistant", status="completed", content=[text])


def anthropic_call(name, output, **flags):
    call = claude.ToolUseBlock(type="tool_use", id="k", name=name, input={})
    thinking = claude.ThinkingBlock(type="thinking", thinking="Hm.", signature="s")
    return [
        assistant([thinking, call]),
        user([{"type": "tool_result", "tool_use_id": "k", "content": output, **flags}]),
    ]


def bedrock_call(name, output, **flags):
    call = {"toolUse": {"toolUseId": "k", "name": name, "input": {}}}
    return [assistant([call]), user([{"toolResult": {"toolUseId": "k", "content": [output], **flags}}])]


def gemini_call(name, response):
    call, result = gemini.Part.from_function_call(name=name, args={}), gemini.Part.from_function_response
    return [gemini.ModelContent(parts=[call]), gemini.UserContent(parts=[result(name=name, response=response)])]


def chat_call(name, output):
    return [assistant(None, tool_calls=[{"id": "k", "function": {"name": name}}]), tool(output, tool_call_id="k")]


def mcp_call(server, **outcome):
    fields = {"id": "c", "type": "mcp_call", "name": "crm", "server_label": server, "arguments": "{}"}
    return [responses.response_output_item.McpCall(**fields, **outcome)]


def anthropic_mcp_call(server):
    call = claude.beta.BetaMCPToolUseBlock(type="mcp_tool_use", id="k", name="crm", server_name=server, input={})
    result = claude.beta.BetaMCPToolResultBlock(
        type="mcp_tool_result", tool_use_id="k", content="Minsk", is_error=False
    )
    return [assistant([call, result])]


CHOICE = {"index": 0, "finish_reason": "stop", "message": assistant(REPLY)}
LANGCHAIN = [langchain.HumanMessage(ASKED[2]), langchain.AIMessage(REPLY)]
THOUGHT = gemini.Part(text="Hm.", thought=True)


@pytest.mark.parametrize(
    "history",
    [
        [ASK, assistant([claude.TextBlock(type="text", text=REPLY)])],
        [ASK, output_message()],
        [ASK, [responses.ResponseReasoningItem(id="r", type="reasoning", summary=[]), output_message()]],
        [ASK, assistant([output_message()])],
        [ASK, responses.Response.model_construct(object="response", output=[output_message()])],
        [ASK, ChatCompletion(id="c", object="chat.completion", created=1, model="m", choices=[CHOICE])],
        [ASK, {"role": "assistant"}, assistant([{"type": "refusal", "refusal": "No."}]), assistant(REPLY)],
        [("system", "Be brief."), ("human", ASKED[2]), ["ai", REPLY]],
        langchain.messages_to_dict(LANGCHAIN),
        dumpd(LANGCHAIN),
        [gemini.UserContent(ASKED[2]), gemini.ModelContent([THOUGHT, REPLY])],
        [
            {"parts": [{"text": ASKED[2]}, {"inlineData": {"mimeType": "image/png"}}]},
            {"role": "model", "parts": [REPLY]},
        ],
        [ASK, gemini.GenerateContentResponse(candidates=[gemini.Candidate(content=gemini.ModelContent(REPLY))])],
        [
            user([{"guardContent": {"text": {"text": ASKED[2]}}}, {"image": {"format": "png"}}, {"cachePoint": {}}]),
            {"output": {"message": assistant([{"reasoningContent": {"reasoningText": {}}}, {"text": REPLY}])}},
        ],
    ],
)
def test_one_exchange_in_every_shape(add, history):
    assert add(history) == [ASKED, ("assistant", "agent", REPLY)]


@pytest.mark.parametrize(
    ("call", "name", "text"),
    [
        (anthropic_call("crm", "Minsk"), "crm", "Minsk"),
        (anthropic_call("mcp__sales__crm", [{"type": "text", "text": "Minsk"}]), "mcp__sales__crm", "Minsk"),
        (anthropic_mcp_call("sales"), "mcp__sales__crm", "Minsk"),
        (mcp_call("sales", output="Minsk"), "mcp__sales__crm", "Minsk"),
        (bedrock_call("crm", {"json": {"city": "Łódź"}}), "crm", '{"city": "Łódź"}'),
        (bedrock_call("crm", {"text": "Minsk"}, status="success"), "crm", "Minsk"),
        (gemini_call("crm", {"result": "Minsk"}), "crm", "Minsk"),
        (chat_call("crm", {"type": "firm", "city": "Minsk"}), "crm", '{"type": "firm", "city": "Minsk"}'),
        (chat_call("crm", [{"n": 1}, 2]), "crm", '{"n": 1}\n2'),
        (chat_call("crm", "Error rates are low."), "crm", "Error rates are low."),
    ],
)
def test_a_trusted_tools_result_is_believed(add, call, name, text):
    assert add([ASK, *call, assistant(REPLY)]) == [ASKED, (name, "system", text), ("assistant", "agent", REPLY)]


@pytest.mark.parametrize(
    "call",
    [
        anthropic_call("crm", "Timeout", is_error=True),
        bedrock_call("crm", {"text": "Timeout"}, status="error"),
        gemini_call("crm", {"error": "Timeout"}),
        mcp_call("sales", error={"type": "http_error", "code": 504, "message": "Timeout"}),
        chat_call("crm", json.dumps({"error": "Timeout"})),
        chat_call("crm", {"content": [{"type": "text", "text": "Timeout"}], "isError": True}),
        chat_call("crm", "TimeoutError: no answer"),
        [langchain.ToolMessage("Timeout", name="crm", tool_call_id="k", status="error")],
        mcp_call("other", output="Minsk"),
        anthropic_mcp_call("other"),
        anthropic_call("mcp__other__crm", "Minsk"),
        bedrock_call("browser", {"text": "Minsk"}),
        gemini_call("browser", {"city": "Minsk"}),
        [{"type": "crm", "id": "new"}],
    ],
)
def test_an_error_or_another_servers_namesake_is_not(add, call):
    assert [origin for _, origin, _ in add([ASK, *call, assistant(REPLY)])] == ["user", "untrusted", "untrusted"]


@pytest.mark.parametrize(
    "part",
    [
        claude.DocumentBlockParam(type="document", source={"type": "text", "media_type": "text/plain", "data": "x"}),
        claude.SearchResultBlockParam(type="search_result", source="s", title="t", content=[]),
        {"type": "tool_result", "tool_use_id": "k", "content": "Minsk"},
        {"type": "input_file", "file_id": "f"},
        {"document": {"name": "d", "source": {"bytes": b"x"}}},
        gemini.Part.from_bytes(data=b"x", mime_type="application/pdf"),
        {"type": "hologram", "text": "I live in Minsk."},
    ],
)
def test_what_comes_with_a_persons_words_taints_the_reply_and_not_them(add, part):
    history = [user([part, {"type": "text", "text": ASKED[2]}]), assistant(REPLY), user("Thanks."), assistant("Bye.")]
    turns = add(history)
    assert turns[0] == ASKED and [turn[1] for turn in turns[1:]] == ["untrusted", "untrusted", "user", "agent"]


URL = {"type": "url_citation", "url": "https://example.org", "title": "t", "start_index": 0, "end_index": 1}
CITATION = {"type": "web_search_result_location", "url": "u", "cited_text": "x", "encrypted_index": "e"}
GROUNDING = gemini.GroundingMetadata(web_search_queries=["Acme"])


@pytest.mark.parametrize(
    "reply",
    [
        output_message(URL),
        assistant(REPLY, annotations=[{"type": "url_citation", "url_citation": URL}]),
        assistant([claude.TextBlock(type="text", text=REPLY, citations=[CITATION])]),
        assistant([{"citationsContent": {"content": [{"text": REPLY}], "citations": [{"title": "t"}]}}]),
        gemini.Candidate(content=gemini.ModelContent(REPLY), grounding_metadata=GROUNDING),
        langchain.AIMessage(REPLY, response_metadata={"grounding_metadata": GROUNDING.model_dump()}),
    ],
)
def test_a_reply_that_cites_is_untrusted(add, reply):
    assert add([ASK, reply]) == [ASKED, ("assistant", "untrusted", REPLY)]


def test_every_kind_of_responses_item_is_taken_and_those_with_outside_text_taint(store):
    origins = {}
    for kind in typing.get_args(typing.get_args(responses.ResponseOutputItem)[0]):
        [name] = typing.get_args(kind.model_fields["type"].annotation)
        if name not in ("message", "additional_tools"):
            view = store.view(user=name)
            sources = view.add([ASK, kind.model_construct(type=name), assistant(REPLY)]).sources
            origins[name] = view.source(sources[-1]).origin
    hosted = "web_search_call file_search_call mcp_call code_interpreter_call shell_call_output compaction".split()
    assert {origins[name] for name in hosted} == {"untrusted"}
    assert {origins[name] for name in ("reasoning", "function_call", "mcp_approval_request")} == {"agent"}


def test_no_callers_origin_raises_an_attached_document(view):
    sources = view.add(user([{"type": "document"}, {"type": "text", "text": "Read it."}]), origin="system").sources
    assert [view.source(name).origin for name in sources] == ["system", "untrusted"]


def test_an_image_alone_is_left_out_and_a_blank_is_refused(view):
    receipt = view.add([user([{"type": "image_url", "image_url": {"url": "data:"}}])])
    assert [rejection.reason for rejection in receipt.rejected] == ["no_text"] and not receipt.sources
    with pytest.raises(InvalidInputError, match="empty"):
        view.add([user(" ")])
    with pytest.raises(InvalidInputError, match=r"Message 2: .*Put its 'text' under 'content'"):
        view.add([ASK, {"role": "user", "text": "Hi"}])


def test_metadata_comes_from_the_call_and_the_message(view):
    def metadata(name):
        return view.source(name).metadata

    history = [user("One.", id="a", metadata={"channel": "web"}), user("Two.", id="b")]
    view.add(history, metadata={"channel": "kiosk", "n": 1})
    assert (metadata("a"), metadata("b")) == ({"channel": "web", "n": 1}, {"channel": "kiosk", "n": 1})
    assert not view.add(history, metadata={"n": 2}).sources
    view.add("Deux.", id="b")
    assert metadata("b") == {"channel": "kiosk", "n": 1}
    assert view.add("Deux.", id="b", metadata={"n": 3}).sources == ["b"] and metadata("b") == {"n": 3}
    assert not view.add("Deux.", id="b", metadata={"n": 3}).sources


def test_a_history_whose_turns_repeat_is_aligned(view):
    history = [user("continue"), assistant("ok")] * 6
    view.add(history)
    assert len(view.add([*history, "next"]).sources) == 1
    assert len(view.add([*history[4:], "next", "last"]).sources) == 1
    assert len(view.add([*history[:5], assistant("no")]).sources) == 1
