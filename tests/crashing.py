"""Killing a writer at random moments, and checking what it leaves. The benchmarks run this at length."""

import itertools
import json
import multiprocessing
import random
import shutil
import sys
import time
import zipfile
from collections import Counter
from contextlib import suppress
from pathlib import Path

import numpy as np

from demur import Memory, Models, ScriptedExtractor
from demur.models.linking.inputs import WIDTH, Stretch

OLD_STORE = Path(__file__).parent / "stores" / "format-1.zip"
OWNER = {"user": "ada", "workspace": "team", "role": "owner"}
# When each round's kill comes: within so many seconds of the writer's saying this.
MOMENTS = [("opening", 1.5), ("added", 0.15), ("compacting", 1.0), ("added", 0.15), ("compacting", 1.0)]


class Alike:
    """Stands in for every model, so that a writer starts at once. The two turns of a write are alike, and clash."""

    name = "alike"

    def embed(self, _, texts):
        vectors = np.array([np.random.default_rng(list(text[:-1].encode())).normal(size=WIDTH) for text in texts])
        return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)

    def split(self, texts, _):
        return [[Stretch((0, len(text)), None, self.embed("", [text])[0])] for text in texts]

    def judge(self, pairs):
        return [("clashes", 0.6) if p.earlier.text[:-1] == p.later.text[:-1] else ("stands", 0.0) for p in pairs]


MODELS = Models(embedder=Alike().embed, reader=Alike(), linker=Alike())


def write_for_ever(folder, name, say):
    """Tell of each write once it is acknowledged. Every turn has two claims, so that a partial one shows."""
    extractor = ScriptedExtractor({})
    say("opening")
    with Memory(folder, user="kim", extractor=extractor, models=MODELS) as memory:
        say("opened")
        for number in itertools.count():
            ids = [f"{name}n{number}t{turn}" for turn in range(2)]
            extractor.script = {text: [(text, "likes", "tea"), (text, "owns", "cup")] for text in ids}
            memory.add([{"role": "user", "id": text, "content": text} for text in ids])
            say(f"added {' '.join(ids)}")
            if number % 12 == 5:
                say("compacting")
                memory.compact()


def _kill(folder, name, moment, delay):
    """Return what the writer had said."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["demur", "kuzu", "pandas", "pyarrow"])
    heard, told = context.Pipe(duplex=False)
    writer = context.Process(target=write_for_ever, args=(folder, name, told.send))
    writer.start()
    told.close()
    lines = [heard.recv()]
    while not lines[-1].startswith(moment):
        lines.append(heard.recv())
    time.sleep(delay)
    assert writer.is_alive(), "the writer died by itself"
    writer.kill()
    writer.join()
    with suppress(EOFError):
        while True:
            lines.append(heard.recv())
    return lines


def kill_and_check(place, rounds, seed):
    """Begin with a store of an older format, and do so again every few rounds. Count what the kills came during."""
    chance, during, folder = random.Random(seed), Counter(), Path(place, "store")
    for number, (moment, within) in zip(range(rounds), itertools.cycle(MOMENTS)):
        if is_old := moment == "opening":
            shutil.rmtree(folder, ignore_errors=True)
            with zipfile.ZipFile(OLD_STORE) as old:
                old.extractall(place)
            acknowledged, inherited = set(), json.loads(Path(place, "answers.json").read_bytes())["present"]["claims"]
        lines = _kill(folder, f"r{number}", moment, chance.uniform(0, within))
        during[{"opening": "migration" if is_old else "opening", "compacting": "compact()"}.get(lines[-1], "add")] += 1
        acknowledged.update(name for line in lines for name in line.split()[1:])
        with Memory(folder, **OWNER, models=MODELS, read_only=chance.random() < 0.5) as owner:
            assert {claim["id"] for claim in inherited} <= {claim.id for claim in owner.claims(mode="associative")}
            memory = owner.view(user="kim")
            claims = [claim for claim in memory.claims() if claim.scope == "user" and claim.predicate != "said"]
            stored = {claim.subject for claim in claims}
            assert acknowledged <= stored, f"lost {acknowledged - stored}"
            sources = [source for source in memory.sources() if source.scope == "user"]
            assert len(claims) == 2 * len(stored) == 2 * len(sources), "a turn is partial"
            assert len(stored) == 2 * len(memory.links("all")), "a call is partial"
            assert owner.doctor() == []
    return during


if __name__ == "__main__":
    write_for_ever(*sys.argv[1:], lambda line: line.startswith("added") and print(line, flush=True))
