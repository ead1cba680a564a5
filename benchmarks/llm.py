"""The stories and BEAM with a language model: a real one, or answers that replay.py files in a folder."""

import argparse
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from pathlib import Path
from runpy import run_path

import yaml
from common import TESTS
from links import Tally, play_beam, play_story
from replay import Recording

from demur import LLMExtractor, LLMLinker
from demur.models.chat import tokens

SERVER = run_path(str(TESTS / "model_server.py"))
WAIT_SECONDS = 24 * 3600


@contextmanager
def _replayed(folder):
    """Yield the settings that send demur's real requests to a recording, with tokens counted as litellm does."""
    recording = Recording(folder)

    def reply(request):
        answer = recording(request)
        used = sum(tokens(message["content"]) for message in request["messages"]), tokens(answer)
        return SERVER["completion"](content=answer, usage=used)

    with SERVER["ModelServer"](reply) as server:
        yield {"model": "openai/replayed", "api_base": server.url, "api_key": "none", "timeout": WAIT_SECONDS}
    recording.finish()
    print(f"{folder.name}: {recording.drifted} of {recording.requests} requests differ from those that were answered")


def _play(file, options, tallies):
    is_story = file.suffix == ".yaml"
    talk = yaml.safe_load(file.read_bytes()) if is_story else json.loads(file.read_bytes())
    with _replayed(options.replay / file.stem) if options.replay else nullcontext({"model": options.model}) as settings:
        model = (LLMLinker if options.role == "linker" else LLMExtractor)(**settings)
        spent = _metered(model if options.role == "linker" else model.linker)
        (play_story if is_story else play_beam)(file.stem, talk, tallies[file.suffix], **{options.role: model})
    roles = [turn.split()[1] for turn in talk["turns"]] if is_story else [m["role"] for m in talk["messages"]]
    return spent, sum(not role.startswith("assistant") for role in roles)


def _metered(linker):
    """Return a list that receives the usage of each request."""
    spent, ask = [], linker.chat.ask

    def counted(instructions, data, schema, own):
        before = len(own)
        try:
            return ask(instructions, data, schema, own)
        finally:
            spent.extend(own[before:])

    linker.chat.ask = counted
    return spent


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="stories (.yaml) and BEAM conversations (.json)")
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--model", help="a litellm model's name")
    source.add_argument("--replay", type=Path, help="where requests are written, to wait until they are answered")
    parser.add_argument("--role", choices=["extractor", "linker"], default="extractor")
    parser.add_argument("--show", action="store_true", help="print a sample of the links")
    options, tallies = parser.parse_args(), {".yaml": Tally(), ".json": Tally()}
    if unknown := [str(file) for file in options.files if file.suffix not in tallies or not file.is_file()]:
        parser.error(f"not a story or a BEAM conversation: {', '.join(unknown)}")
    with ThreadPoolExecutor(len(options.files) if options.replay else 1) as pool:
        played = list(pool.map(lambda file: _play(file, options, tallies), options.files))
    for title, suffix in (("Stories", ".yaml"), ("BEAM", ".json")):
        if own := [result for file, result in zip(options.files, played, strict=True) if file.suffix == suffix]:
            tallies[suffix].report(title, options.show)
            spent, turns = [usage for found, _ in own for usage in found], sum(count for _, count in own)
            read, written = sum(u.input_tokens for u in spent) / turns, sum(u.output_tokens for u in spent) / turns
            print(f"{len(spent)} requests for {turns} user turns; {read:,.0f} tokens in and {written:,.0f} out a turn")


if __name__ == "__main__":
    main()
