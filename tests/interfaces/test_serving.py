"""`demur serve` as a process: the manual's commands, SIGTERM, its log, and several workers."""

import asyncio
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2
import pytest
from click.testing import CliRunner
from demur_server import Served
from helpers import values
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from mcp.types import ElicitResult

from demur import Memory
from demur.interfaces.cli import main

MANUAL = Path(__file__).parents[2] / "docs" / "server.md"
ADA, HELPER = "ada-0123456789abcdef", "helper-0123456789abcdef"
TOKENS = {ADA: {"user": "ada"}, HELPER: {"user": "ada", "agent": "helper", "kind": "agent"}}


def test_the_manual_settles_a_dispute_and_sigterm_finishes_the_writes_in_hand(tmp_path):
    [commands] = (
        block for block in re.findall(r"```sh\n(.*?)```", MANUAL.read_text(), re.DOTALL) if "v1/resolve" in block
    )
    turns = [f"I like band number {number}." for number in range(30)]
    with Served(tmp_path / "store", "--user", "ada") as server:
        variables = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}", "no_proxy": "localhost"}
        script = commands.replace("8765", str(server.port))
        printed = subprocess.check_output(["bash", "-ec", script], env=variables, text=True)
        assert printed.index("Were you born in Porto or in Braga?") < printed.rindex("ada was born in Porto")

        server.client()("add", content=[f"Later: {turn}" for turn in turns], wait=False)
        slow = server.client().connection
        slow.request("POST", "/v1/add", json.dumps({"content": turns}))
        server.client()("stats")  # by now the server has taken up the request before
        server.process.terminate()
        assert len(json.loads(slow.getresponse().read())["sources"]) == 30 and server.process.wait(180) == 0
        assert "/v1/add 200" in server.log and not re.search("Porto|band", server.log)
    with Memory(tmp_path / "store", user="ada") as memory:
        stats = memory.stats()
        assert (stats.sources, stats.awaiting_extraction, values(memory, "born_in")) == (62, 0, ["Porto"])


def test_workers_on_postgres_share_writes_and_mcp_questions(postgres):
    async def answer(_, request):
        return ElicitResult(
            action="accept", content={"keep": request.requested_schema["properties"]["keep"]["enum"][0]}
        )

    async def resolve(token, **arguments):
        # Each request has a connection of its own, which either worker may take.
        headers = {"Authorization": f"Bearer {token}", "Connection": "close"}
        http = httpx2.AsyncClient(headers=headers, trust_env=False, timeout=120)
        async with Client(
            streamable_http_client(f"{server.url}/mcp", http_client=http), elicitation_callback=answer
        ) as mcp:
            return (await mcp.call_tool("resolve_conflict", arguments)).structured_content

    def write(number):
        server.client(ADA)("remember", subject=f"Clerk {number // 2}", predicate="born_on", object=1990 + number)

    with Served(postgres.url, "--tenant", "served", "--workers", "2", tokens=TOKENS) as server:
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(write, range(8)))
        conflicts = server.client(ADA)("conflicts")
        assert len(conflicts) == 4
        refused = asyncio.run(resolve(HELPER, conflict_id=conflicts[0]["id"]))
        assert not refused["done"] and "page" in refused["reason"]
        assert all(asyncio.run(resolve(ADA, conflict_id=conflict["id"]))["done"] for conflict in conflicts)
        assert asyncio.run(resolve(ADA, conflict_id="a diary", more=["a diary"])) is None
        assert server.client(ADA)("conflicts") == [] and server.stop() == 0
        assert len(set(re.findall(r"Started server process \[(\d+)]", server.log))) == 2
        assert not re.search("Clerk|diary|0123456789", server.log)


@pytest.mark.parametrize(
    ("options", "tokens", "message"),
    [
        (["--host", "0.0.0.0"], None, "Give --tokens"),
        (["--workers", "2"], None, "postgresql://"),
        ([], {"kind": "robot", "user": "ada"}, "Unknown kind"),
        ([], {"kind": "backend", "user": "ada"}, "none of its own"),
        ([], {"kind": "person", "agent": "helper"}, "needs a user"),
    ],
)
def test_it_refuses_to_start_with_the_cause(tmp_path, options, tokens, message):
    if tokens:
        (tmp_path / "tokens").write_text(json.dumps({ADA: tokens}))
        options = ["--tokens", tmp_path / "tokens"]
    result = CliRunner().invoke(main, ["serve", "--store", tmp_path / "store", *options])
    assert result.exit_code == 2 and message in result.output and not (tmp_path / "store").exists()
