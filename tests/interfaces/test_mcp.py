"""The SDK's own client against the real server."""

import asyncio
import json
import os
import shlex
import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx2
import pytest
from click.testing import CliRunner
from helpers import values
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from mcp.types import ElicitResult

from demur import Memory
from demur.interfaces.cli import main

DEMUR = str(Path(sys.executable).with_name("demur"))
TOKENS = {"ada-0123456789abcdef": {"user": "ada"}, "ravi-0123456789abcdef": {"user": "ravi"}}


@pytest.fixture
def store(tmp_path):
    with Memory(tmp_path / "store", user="ada") as memory:
        memory.add("I was born in Porto. I like jazz. I own a kayak.", at="2024-01-10")
        memory.add("I was born in 1991.", at="2024-01-10")
        memory.add("I was born in 1992.", at="2024-02-10")
    return tmp_path / "store"


def believed(store):
    with Memory(store, user="ada", read_only=True) as memory:
        return values(memory)


async def call(client, name, **arguments):
    result = await client.call_tool(name, arguments)
    assert not result.is_error, result.content
    return result.structured_content


class Person:
    def __init__(self, *answers):
        self.answers, self.asked = list(answers), []

    async def __call__(self, _, request):
        self.asked.append(request.message)
        answer = self.answers.pop(0)
        if isinstance(answer, int):
            answer = {"keep": request.requested_schema["properties"]["keep"]["enum"][answer]}
        return ElicitResult(action="decline") if answer is None else ElicitResult(action="accept", content=answer)


async def claim_id(client, word):
    return next(c["id"] for c in (await call(client, "recall_memory", query=word))["claims"] if word in c["text"])


def test_over_stdio(store):
    person = Person(None, 1, {"confirm": False}, {"confirm": True}, {"confirm": True})

    async def drive():
        server = StdioServerParameters(
            command=DEMUR, args=["mcp", "--store", str(store), "--user", "ada"], env=dict(os.environ)
        )
        async with Client(server, elicitation_callback=person) as client:
            arguments = {name for tool in (await client.list_tools()).tools for name in tool.input_schema["properties"]}
            filters = {"valid_at", "include_past", "limit", "offset", "where", "said_after", "said_before"}
            assert arguments == {"text", "metadata", "query", "claim_id", "conflict_id", *filters}

            added = await call(client, "add_memory", text="I was born in Braga.", metadata={"topic": "birth"})
            browse = {"where": {"topic": "birth"}, "include_past": True}
            [note] = (await call(client, "recall_memory", **browse))["sources"]
            assert (note["speaker"], note["origin"], note["metadata"]) == ("assistant", "agent", {"topic": "birth"})
            assert [(c["origin"], c["status"]) for c in added["claims"]] == [("agent", "outranked")]
            assert "Porto" in (await call(client, "recall_memory", query="Where was I born?"))["context"]
            assert (await client.call_tool("explain_claim", {"claim_id": "nothing"})).is_error

            conflict = (await call(client, "list_conflicts"))["conflicts"][0]["id"]
            assert not (await call(client, "resolve_conflict", conflict_id=conflict))["done"]
            assert "1992" not in believed(store)
            assert (await call(client, "resolve_conflict", conflict_id=conflict))["done"]

            jazz = await claim_id(client, "jazz")
            assert "jazz" in (await call(client, "explain_claim", claim_id=jazz))["evidence"][0]["quote"]
            assert not (await call(client, "forget_claim", claim_id=jazz))["done"] and "jazz" in believed(store)
            assert (await call(client, "forget_claim", claim_id=jazz))["done"]
            assert (await call(client, "retract_claim", claim_id=await claim_id(client, "kayak")))["done"]

            # It lets go while idle, and then sees what another program wrote.
            await asyncio.sleep(1.5)
            with Memory(store, user="ada") as beside:
                beside.add("I speak Basque.")
                assert "Basque" in (await call(client, "recall_memory", query="What do I speak?"))["context"]

    asyncio.run(drive())
    assert believed(store) == ["1992", "Basque", "Porto"]
    assert "1991" in person.asked[0] and "jazz" in person.asked[2]


@pytest.fixture
def url(store, tmp_path):
    (tmp_path / "tokens.json").write_text(json.dumps(TOKENS))
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    options = ["--store", store, "--http", "--port", str(port), "--tokens", tmp_path / "tokens.json"]
    with subprocess.Popen([DEMUR, "mcp", *options]) as server:
        while server.poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}/mcp"
        server.terminate()


def test_over_http(store, url):
    def client(token, **options):
        headers = {"Authorization": f"Bearer {token}", "Host": "memory.example.com"}  # as a TLS proxy passes it on
        http = httpx2.AsyncClient(headers=headers, trust_env=False, timeout=120)
        return Client(streamable_http_client(url, http_client=http), **options)

    async def drive():
        ada, ravi = TOKENS
        with pytest.raises(Exception):  # noqa: B017 - the SDK's own error, inside a group
            async with client("x" * 20) as stranger:
                await stranger.list_tools()
        async with client(ravi) as other:
            assert "jazz" not in (await call(other, "recall_memory", query="What does ada like?"))["context"]
        async with client(ada) as mute:
            jazz = await claim_id(mute, "jazz")
            command = (await call(mute, "forget_claim", claim_id=jazz))["command"]
        async with client(ada, mode="legacy", elicitation_callback=Person(None, 0)) as older:
            conflict = (await call(older, "list_conflicts"))["conflicts"][0]["id"]
            assert [(await call(older, "resolve_conflict", conflict_id=conflict))["done"] for _ in "ab"] == [
                False,
                True,
            ]
        return command

    for headers in ({}, {"Authorization": "Bearer wrong"}):
        assert httpx2.post(url, json={}, headers=headers, trust_env=False).status_code == 401
    command = asyncio.run(drive())
    assert believed(store) == ["1991", "Porto", "jazz", "kayak"]
    assert CliRunner().invoke(main, shlex.split(command)[1:], input="y\n").exit_code == 0
    assert "jazz" not in believed(store)


@pytest.mark.parametrize(
    ("tokens", "message"),
    [("{", "as JSON"), ('{"short": {"user": "a"}}', "fewer than"), ('{"0123456789abcdef": {}}', "No identity")],
)
def test_a_faulty_token_file_is_refused(tmp_path, tokens, message):
    (tmp_path / "tokens").write_text(tokens)
    result = CliRunner().invoke(main, ["mcp", "--http", "--tokens", tmp_path / "tokens", "--store", tmp_path / "store"])
    assert result.exit_code == 2 and message in result.output
