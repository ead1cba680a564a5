"""Speed and memory, as ratios within one run. Run it on a quiet machine."""

import json
import multiprocessing
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np
from common import locomo, run, sessions
from peers import mem0_memory
from recall import questions

from demur import Memory, ScriptedExtractor
from demur.models.embedding import DEFAULT_EMBEDDER, embed
from demur.models.parser import load_parser

SAMPLES = 150
CLAIMS = 100_000


def timed(action, *arguments, **options):
    start = time.perf_counter()
    action(*arguments, **options)
    return time.perf_counter() - start


def median_ms(action, items):
    return 1000 * median(timed(action, item) for item in items)


def _messages(options):
    samples = locomo(options.data)[: options.limit]
    talk = [m | {"id": f"{s['sample_id']}/{m['id']}"} for s in samples for found in sessions(s) for m in found]
    asked = [question for sample in samples for question, _, _ in questions(sample)]
    return talk, random.Random(1).sample(asked, SAMPLES)


def beside_mem0(options):
    """Add every turn singly for one user, to each store in turn, then ask both the same questions."""
    talk, asked = _messages(options)
    with (
        tempfile.TemporaryDirectory() as folder,
        Memory(folder, user="reader") as memory,
        mem0_memory() as peer,
    ):
        add = median_ms(memory.add, talk)
        their_add = median_ms(lambda m: peer.add(f"{m['name']}: {m['content']}", user_id="reader", infer=False), talk)
        recall = median_ms(memory.recall, asked)
        their_recall = median_ms(lambda q: peer.search(q, filters={"user_id": "reader"}, top_k=10), asked)
    print(f"add: {add:.1f} ms, Mem0 {their_add:.1f} ms: {add / their_add:.2f} times as long")
    print(
        f"recall at {len(talk):,} turns: {recall:.1f} ms, Mem0 {their_recall:.1f} ms: "
        f"{their_recall / recall:.1f} times faster"
    )


def bulk(options):
    [file] = (options.data / "locomo").glob("*.json")
    texts = [m["content"] for sample in locomo(options.data) for found in sessions(sample) for m in found]
    with Memory(user="warm") as warm:
        warm.add(["I live in Berlin.", "I live in Paris."])
    floor = timed(lambda: list(load_parser().pipe(texts, batch_size=256))) + timed(embed, DEFAULT_EMBEDDER, texts)
    with tempfile.TemporaryDirectory() as folder, Memory(folder, user="reader") as memory:
        took = timed(memory.ingest, file)
    print(
        f"ingest of {len(texts):,} turns: {took:.1f} s, parsing and embedding alone {floor:.1f} s: "
        f"{took / floor:.2f} times as long"
    )


def _name(number):
    return "".join(
        "bdfgklmnprstvz"[number // 70**p % 14] + "aeiou"[number // 70**p // 14 % 5] for p in range(3)
    ).title()


def _fill(folder, user, start, end):
    """Store one turn for each claim. A tenth are about the user, who is a hub. The script spares the parser."""
    chance = random.Random(start)
    script = {}
    for number in range(start, end):
        verb = ("lives in", "works at", "likes", "owns", "speaks")[number % 5]
        if number % 10 == 2:
            script[f"I like {_name(number)}."] = [("I", "likes", _name(number))]
        else:
            claim = (_name(number // 5), verb, _name(200_000 + chance.randrange(5_000)))
            script[" ".join(claim) + "."] = [claim]
    with Memory(folder, user=user, extractor=ScriptedExtractor(script)) as memory:
        texts = list(script)
        for first in range(0, len(texts), 5_000):
            memory.add(
                [
                    {"role": "user", "id": f"m{start + n}", "content": texts[n]}
                    for n in range(first, min(first + 5_000, len(texts)))
                ]
            )


def _apart(action, *arguments):
    """Run in a new process, so that its memory is its own."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(action, arguments)


def _probe(folder, user, claims, adds):
    chance = random.Random(2)
    forms = ("Where does {} live?", "Who does {} work for?", "Do I like {}?", "What does {} own?")
    asked = [forms[n % 4].format(_name(chance.randrange(claims // 5))) for n in range(SAMPLES)]
    rows = np.random.default_rng(0).random((claims, 384), np.float32)

    def floor_of(question):
        return rows @ embed(DEFAULT_EMBEDDER, [question])[0]

    with Memory(folder, user=user) as memory:
        first = timed(memory.recall, asked[0])
        # Taken in turns, so that a change in the machine's load falls on both.
        pairs = [(timed(memory.recall, q), timed(floor_of, q)) for q in asked]
        said = [
            f"My friend {_name(300_000 + claims + n)} plays chess, and I like {_name(320_000 + claims + n)}."
            for n in range(adds)
        ]
        add = median_ms(memory.add, said) if adds else None
    recall, floor = (1000 * median(times) for times in zip(*pairs, strict=True))
    return {
        "recall": recall,
        "floor": floor,
        "add": add,
        "first": first,
        "GB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20,
    }


def scale(options):
    claims = options.limit or CLAIMS
    with tempfile.TemporaryDirectory() as folder:
        _apart(_fill, folder, "ada", 0, 1_000)
        small = _apart(_probe, folder, "ada", 1_000, 60)
        _apart(_fill, folder, "ada", 1_000, claims)
        large = _apart(_probe, folder, "ada", claims, 60)
    print(
        f"recall at {claims:,} claims: {large['recall']:.1f} ms, floor {large['floor']:.1f} ms: "
        f"{large['recall'] / large['floor']:.2f} times"
    )
    print(
        f"add at {claims:,} claims: {large['add']:.1f} ms, at 1,000 {small['add']:.1f} ms: "
        f"{large['add'] / small['add']:.2f} times"
    )
    print(f"peak memory {large['GB']:.2f} GB; first recall, which loads the scope, {large['first']:.1f} s")


def neighbours(options):
    with tempfile.TemporaryDirectory() as folder:
        _apart(_fill, folder, "ada", 0, 1_000)
        alone = _apart(_probe, folder, "ada", 1_000, 0)
        for other in range(2):
            _apart(_fill, folder, f"other{other}", 0, 5_000)
        crowded = _apart(_probe, folder, "ada", 1_000, 0)
    ratio = (crowded["recall"] / crowded["floor"]) / (alone["recall"] / alone["floor"])
    print(
        f"recall beside ten times others' data: {crowded['recall']:.1f} ms, alone {alone['recall']:.1f} ms: "
        f"{ratio:.2f} times, against the floor"
    )


def cold_start(options):
    def command(*words):
        return median(timed(subprocess.run, words, check=True, capture_output=True) for _ in range(3))

    talk, asked = _messages(options)
    with tempfile.TemporaryDirectory() as folder:
        file, store = Path(folder, "talk.json"), str(Path(folder, "store"))
        file.write_text(json.dumps(talk, default=str), encoding="utf-8")
        with Memory(store, user="reader") as memory:
            memory.ingest(file)
        ours = command(
            Path(sys.executable).with_name("demur"), "recall", asked[0], "--store", store, "--user", "reader"
        )
    load = (
        "from sentence_transformers import SentenceTransformer as S; "
        "S('sentence-transformers/all-MiniLM-L6-v2', local_files_only=True)"
    )
    theirs = command(sys.executable, "-c", load)
    print(
        f"cold `demur recall` at {len(talk):,} turns: {ours:.1f} s, loading sentence-transformers "
        f"{theirs:.1f} s: {ours / theirs:.2f} times"
    )


if __name__ == "__main__":
    run(__doc__, {part.__name__: part for part in (beside_mem0, bulk, scale, neighbours, cold_start)})
