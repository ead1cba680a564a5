"""Real litellm against a server that fails as providers do."""

import json
import time
from email.utils import formatdate
from types import SimpleNamespace

import pytest
from helpers import assistant, user
from model_server import ModelServer, Raw, completion, failure

from demur import InvalidInputError, LLMExtractor, Memory
from demur.models import providers
from demur.models.chat import tokens

NOTHING = '{"claims": []}'
TURNS = [user(f"Turn {n}.", id=str(n)) for n in range(20)]
REFUSALS = {
    "filter": failure(400, "The prompt triggered the content management policy.", "content_filter"),
    "too large": failure(413, "Request Entity Too Large"),
    "finish reason": completion("content_filter"),
    "refusal field": completion(refusal="I can't help with that."),
    "prose": completion(content="I'm sorry, but I can't help with that."),
}


@pytest.fixture
def server():
    with ModelServer() as started:
        yield started


@pytest.fixture
def waits(monkeypatch):
    slept = []
    monkeypatch.setattr(providers, "time", SimpleNamespace(sleep=slept.append, time=time.time))
    return slept


def opened(server, model="openai/gpt-4o-mini", **options):
    url = server.url if model.startswith("openai/") else server.url.removesuffix("/v1")
    return Memory(user="ada", linker=False, extractor=LLMExtractor(model, api_base=url, api_key="none", **options))


def formats(server):
    return [request.get("response_format", {}).get("type") for request in server.requests]


@pytest.mark.parametrize("kind", REFUSALS)
def test_a_turn_that_is_refused_fails_alone_and_the_receipt_says_why(server, kind):
    def reply(request):
        turns = json.loads(request["messages"][1]["content"])["turns"]
        return REFUSALS[kind] if any(turn["text"] == "Turn 13." for turn in turns) else NOTHING

    server.otherwise = reply
    [failed] = opened(server).add(TURNS).failed
    assert failed.source_id == "13" and "JSON" not in failed.error and len(server.requests) <= 14
    assert set(formats(server)) == {"json_schema"}


def test_a_model_that_refuses_everything_is_asked_about_once_a_turn(server):
    server.otherwise = REFUSALS["prose"]
    receipt = opened(server).add(TURNS)
    assert len(receipt.failed) == len(receipt.sources) == 20 and len(server.requests) == 24


@pytest.mark.parametrize(
    ("replies", "expected"),
    [
        ([400], "schema object schema schema"),
        ([400, NOTHING, 400], "schema object schema object object"),
        ([failure(400, "'response_format' of type 'json_schema' is not supported.")], "schema object object object"),
    ],
)
def test_the_schema_is_given_up_only_if_the_provider_names_it_or_keeps_rejecting_it(server, replies, expected):
    server.replies, memory = replies, opened(server)
    assert [memory.add(turn).failed for turn in TURNS[:3]] == [[]] * 3
    assert formats(server) == [f"json_{kind}" for kind in expected.split()]


def test_a_deployment_that_rejects_a_temperature_is_sent_none(server):
    rejection = failure(400, "Unsupported value: 'temperature' does not support 0 with this model.")
    server.otherwise, memory = lambda request: rejection if "temperature" in request else NOTHING, opened(server)
    assert [memory.add(turn).failed for turn in TURNS[:2]] == [[], []]
    assert formats(server) == ["json_schema"] * 3


@pytest.mark.parametrize(
    ("header", "value", "seconds"),
    [
        ("Retry-After", "90", 90),
        ("Retry-After", "7.5", 7.5),
        ("retry-after-ms", "12500", 12.5),
        ("Retry-After", None, pytest.approx(100, abs=20)),
        ("Retry-After", "soon", 0.5),
    ],
)
def test_a_rate_limit_is_waited_out_as_asked(server, waits, header, value, seconds):
    memory = opened(server)
    server.replies = [
        failure(429, "Slow down.", headers=[(header, value or formatdate(time.time() + 100, usegmt=True))])
    ]
    assert memory.add("Hello.").failed == [] and waits == [seconds]


@pytest.mark.parametrize(
    "reply",
    [
        failure(
            429, "You exceeded your current quota, please check your plan and billing details.", "insufficient_quota"
        ),
        failure(429, "Slow down.", headers=[("Retry-After", "86400")]),
        failure(401, "Incorrect API key provided."),
    ],
)
def test_a_spent_quota_is_asked_once_a_write_and_loses_no_turn(server, waits, reply):
    server.otherwise = reply
    memory = Memory(user="ada", extractor=LLMExtractor("openai/any", api_base=server.url, api_key="none"))
    receipt = memory.add([f"Turn {n}." for n in range(45)])
    assert (len(receipt.sources), len(receipt.failed), len(server.requests), waits) == (45, 45, 1, [])
    server.otherwise = NOTHING
    assert len(memory.retry_failed().sources) == 45


@pytest.mark.parametrize("model", ["ollama/tiny", "ollama_chat/tiny"])
def test_ollama_gets_roles_and_a_context_that_holds_each_request(server, model):
    done = {"model": "tiny", "message": {"role": "assistant", "content": NOTHING}, "done": True}
    server.otherwise = Raw(200, done | {"done_reason": "stop", "prompt_eval_count": 9, "eval_count": 3})
    talk = [said(f"{n} 東京の天気はどうですか。" * 60) for n in range(6) for said in (user, assistant)]
    memory = opened(server, model, context=4096)
    assert memory.add(talk).failed == []
    chats = [request for request in server.requests if "messages" in request]
    assert {(r["options"]["num_ctx"], *(m["role"] for m in r["messages"])) for r in chats} == {(4096, "system", "user")}
    assert 2048 < max(sum(tokens(m["content"]) for m in request["messages"]) for request in chats) < 3072
    server.otherwise = Raw(200, done | {"done_reason": "length"})
    assert "ran out of tokens" in memory.add("Hello.").failed[0].error


def test_anthropic_is_told_to_cache_the_instructions(server):
    usage = {"input_tokens": 9, "output_tokens": 3}
    server.otherwise = Raw(
        200, {"content": [{"type": "text", "text": NOTHING}], "stop_reason": "end_turn", "usage": usage, "model": "any"}
    )
    assert opened(server, "anthropic/claude-sonnet-4-5").add("Hello.").failed == []
    assert server.requests[0]["system"][0]["cache_control"] == {"type": "ephemeral"}


@pytest.mark.parametrize(
    ("model", "options", "cause"), [("my-model", {}, "ollama_chat/"), ("openai/x", {"context": 9}, "4096")]
)
def test_a_bad_setting_is_refused_at_once(model, options, cause):
    with pytest.raises(InvalidInputError, match=cause):
        LLMExtractor(model, **options)


@pytest.mark.parametrize("role", ["extractor", "linker"])
def test_a_model_that_is_only_named_takes_its_time_out_from_the_environment(monkeypatch, role):
    monkeypatch.setenv("DEMUR_LLM_TIMEOUT", "900")
    assert Memory(user="ada", **{role: "openai/any"})._session.settings.models.linker.chat._options["timeout"] == 900
    monkeypatch.setenv("DEMUR_LLM_TIMEOUT", "15m")
    with pytest.raises(InvalidInputError, match="DEMUR_LLM_TIMEOUT"):
        Memory(user="ada", **{role: "openai/any"})
