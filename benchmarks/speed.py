"""Speed and memory, as ratios within one run. Run it on a quiet machine."""

import json
import random
import subprocess
import sys
import tempfile
import tracemalloc
from pathlib import Path
from statistics import median

import psycopg
from common import Server, apart, locomo, median_ms, run, sessions, timed
from peers import mem0_memory
from recall import questions

from demur import Memory
from demur.models.embedding import DEFAULT_EMBEDDER, embed
from demur.models.parser import load_parser

SAMPLES = 300
STRETCH = 30


def _messages(options):
    samples = locomo(options.data)[: options.limit]
    talk = [m | {"id": f"{s['sample_id']}/{m['id']}"} for s in samples for found in sessions(s) for m in found]
    asked = [question for sample in samples for question, _, _ in questions(sample)]
    return talk, random.Random(1).sample(asked, SAMPLES)


def _in_turns(items, *actions):
    """Return each action's median in ms. They take turns, so that a change in the machine's load falls on all."""
    times = [[] for _ in actions]
    for start in range(0, len(items), STRETCH):
        for action, taken in zip(actions, times, strict=True):
            taken += [timed(action, item) for item in items[start : start + STRETCH]]
    return [1000 * median(taken) for taken in times]


def beside_mem0(options):
    """Add every turn singly for one user, to both stores, then ask both the same questions."""
    talk, asked = _messages(options)
    with (
        tempfile.TemporaryDirectory() as folder,
        Memory(f"{folder}/linked", user="reader") as memory,
        Memory(f"{folder}/unlinked", user="reader", linker=False) as unlinked,
        mem0_memory() as peer,
    ):
        add, unlinked_add, their_add = _in_turns(
            talk,
            memory.add,
            unlinked.add,
            lambda m: peer.add(f"{m['name']}: {m['content']}", user_id="reader", infer=False),
        )
        recall, their_recall = _in_turns(
            asked, memory.recall, lambda q: peer.search(q, filters={"user_id": "reader"}, top_k=10)
        )
    print(f"add: {add:.1f} ms, Mem0 {their_add:.1f} ms: {add / their_add:.2f} times as long")
    print(f"add with linker=False: {unlinked_add:.1f} ms: {unlinked_add / their_add:.2f} times as long")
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


def backends(options):
    """The same turns and questions on each store. Ladybug needs a process of its own, so each gets one."""
    talk, asked = _messages(options)
    with tempfile.TemporaryDirectory() as folder, Server() as server:
        places = {name: {"path": f"{folder}/{name}", "engine": name} for name in ("kuzu", "ladybug")}
        places["PostgreSQL"] = {"path": server.url}
        found = {name: apart(_add_and_recall, place, talk, asked) for name, place in places.items()}
        with psycopg.connect(server.url) as connection:
            [[size]] = connection.execute("SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables")
        sizes = {"PostgreSQL": size} | {
            n: (Path(folder) / n / f"graph.{n}").stat().st_size for n in ("kuzu", "ladybug")
        }
    for name, (add, recall, load, resident) in found.items():
        print(
            f"{name}: add {add:.1f} ms ({add / found['kuzu'][0]:.2f} of Kùzu's), recall {recall:.1f} ms "
            f"({recall / found['kuzu'][1]:.2f}); loading {len(talk):,} turns {load:.2f} s; "
            f"{sizes[name] / len(talk) / 1000:.1f} kB a turn on disk, {resident / len(talk) / 1000:.1f} kB in memory"
        )


def _add_and_recall(place, talk, asked):
    with Memory(**place, user="reader") as memory:
        memory.add(talk[:-SAMPLES])
        add = median_ms(memory.add, talk[-SAMPLES:])
    with Memory(**place, user="reader") as memory:
        load = timed(memory.recall, asked[0])
        recall = median_ms(memory.recall, asked)
    with Memory(**place, user="reader") as memory:
        tracemalloc.start()
        memory.recall(asked[0])
        return add, recall, load, tracemalloc.get_traced_memory()[0]


if __name__ == "__main__":
    run(__doc__, {part.__name__: part for part in (beside_mem0, bulk, cold_start, backends)})
