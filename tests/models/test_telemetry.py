"""From a fresh process with an empty home, demur talks to no one but the model that it was given."""

import json
import os
import subprocess
import sys

from huggingface_hub.constants import HF_HUB_CACHE
from model_server import ModelServer, Raw

from demur.models.loading import cache_folder

PROGRAM = """
import json, sys

port, reached = int(sys.argv[1]), []

def watch(event, arguments):
    if event in ("socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname"):
        address = list(arguments[1] if event in ("socket.connect", "socket.sendto") else arguments[:2])
        reached.append(address)
        if address != ["127.0.0.1", port]:
            raise OSError("The test lets nothing out.")

sys.addaudithook(watch)
from demur import LLMExtractor, Memory

with Memory("store", user="ada") as memory:
    memory.add(["I was born in Hull.", "I was born in Bath."])
    memory.recall("Where was I born?")
print(json.dumps(reached))
claude = LLMExtractor("anthropic/claude-sonnet-4-5", api_base=f"http://127.0.0.1:{port}", api_key="none")
with Memory("store", user="ada", extractor=claude) as memory:
    assert not memory.add("I like tea.").failed
print(json.dumps(reached))
"""
SWITCHES = ("ORT_", "LITELLM_", "HF_HUB_OFFLINE", "HF_HUB_DISABLE_TELEMETRY", "DO_NOT_TRACK", "XDG_", "CI")


def test_an_add_opens_no_connection_and_leaves_no_file_outside_the_store(memory, tmp_path):
    memory.add(["I was born in Hull.", "I was born in Bath."])  # which fetches the models, if need be
    environment = {name: value for name, value in os.environ.items() if not name.startswith(SWITCHES)}
    environment |= dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR"), str(tmp_path))
    environment |= {"HF_HUB_CACHE": HF_HUB_CACHE, "DEMUR_CACHE": str(cache_folder()), "NO_PROXY": "127.0.0.1"}
    answer = {"model": "any", "content": [{"type": "text", "text": '{"claims": []}'}], "stop_reason": "end_turn"}
    with ModelServer(Raw(200, answer | {"usage": {"input_tokens": 9, "output_tokens": 3}})) as server:
        command = [sys.executable, "-c", PROGRAM, str(server.server_port)]
        printed = subprocess.check_output(command, text=True, env=environment, cwd=tmp_path)
    local, with_a_provider = map(json.loads, printed.splitlines())
    assert local == [] and set(map(tuple, with_a_provider)) == {server.server_address}
    assert [path.name for path in tmp_path.iterdir()] == ["store"]
