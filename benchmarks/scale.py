"""Large and long-lived stores, on made-up facts, as ratios within one run. Run it on a quiet machine."""

import random
import resource
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from unittest import mock

import kuzu
import numpy as np
import psutil
from common import TESTS, apart, cpu_seconds, median_ms, run, timed

from demur import Memory, ScriptedExtractor
from demur.graph.cypher.copy import Copy
from demur.graph.schema import COPY_EDGES, COPY_NODES, definitions
from demur.models.embedding import DEFAULT_EMBEDDER, embed

SAMPLES = 150
CLAIMS = 100_000
TURNS = 20_000
KILLS = 200
DISPUTES = 10
QUERY = "MATCH (:Entity)-[b:BELIEVES]->(:Entity) RETURN b.predicate, count(*)"


def _name(number):
    return "".join(
        "bdfgklmnprstvz"[number // 70**p % 14] + "aeiou"[number // 70**p // 14 % 5] for p in range(3)
    ).title()


class _Unmoved:
    name = "unmoved"

    def judge(self, pairs):
        return [("stands", 0.0)] * len(pairs)


def _fill(folder, user, start, end):
    """Store one turn for each claim. A tenth are about the user, a hub. Neither parser nor judge runs."""
    chance = random.Random(start)
    script = {}
    for number in range(start, end):
        verb = ("lives in", "works at", "likes", "owns", "speaks")[number % 5]
        if number % 10 == 2:
            script[f"I like {_name(number)}."] = [("I", "likes", _name(number))]
        else:
            claim = (_name(number // 5), verb, _name(200_000 + chance.randrange(5_000)))
            script[" ".join(claim) + "."] = [claim]
    with Memory(folder, user=user, extractor=ScriptedExtractor(script), linker=_Unmoved()) as memory:
        texts = list(script)
        for first in range(0, len(texts), 5_000):
            memory.add(
                [
                    {"role": "user", "id": f"m{start + n}", "content": texts[n]}
                    for n in range(first, min(first + 5_000, len(texts)))
                ]
            )


def _probe(folder, user, claims, adds):
    chance = random.Random(2)
    forms = ("Where does {} live?", "Who does {} work for?", "Do I like {}?", "What does {} own?")
    asked = [forms[n % 4].format(_name(chance.randrange(claims // 5))) for n in range(SAMPLES)]
    rows = np.random.default_rng(0).random((claims, 384), np.float32)

    def floor_of(question):
        return rows @ embed(DEFAULT_EMBEDDER, [question])[0]

    with Memory(folder, user=user) as memory:
        memory.recall(asked[0])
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
        "GB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20,
    }


def _first_calls(folder):
    """Time what a new process does first, by the processor's clock."""
    with Memory(folder, user="ada") as memory:
        costs = {"first recall": cpu_seconds(memory.recall, f"Where does {_name(1)} live?")}
        costs["first recall, from the start of the process"] = time.process_time()
        costs["conflicts()"] = median(cpu_seconds(memory.conflicts) for _ in range(9))
        resolving = []
        for conflict in memory.conflicts():
            resolving.append(cpu_seconds(memory.resolve, conflict.id, keep="both"))
            memory.reopen(conflict.id)
    return costs | {"resolve()": median(resolving or [0])}


def _dispute(folder):
    with Memory(folder, user="ada") as memory:
        for number in range(2 * DISPUTES):
            memory.remember(f"Twin {number // 2}", "born_on", 1980 + number % 2)


def large(options):
    claims = options.limit or CLAIMS
    with tempfile.TemporaryDirectory() as folder:
        apart(_fill, folder, "ada", 0, 1_000)
        apart(_dispute, folder)
        few, small = apart(_first_calls, folder), apart(_probe, folder, "ada", 1_000, 60)
        apart(_fill, folder, "ada", 1_000, claims)
        few |= {call: seconds for call, seconds in apart(_first_calls, None).items() if "recall" in call}
        many = apart(_first_calls, folder)
        large = apart(_probe, folder, "ada", claims, 60)
        print(apart(_cypher, folder))
    print(
        f"recall at {claims:,} claims: {large['recall']:.1f} ms, floor {large['floor']:.1f} ms: "
        f"{large['recall'] / large['floor']:.2f} times"
    )
    print(
        f"add at {claims:,} claims: {large['add']:.1f} ms, at 1,000 {small['add']:.1f} ms: "
        f"{large['add'] / small['add']:.2f} times"
    )
    for call, seconds in many.items():
        beside = "in an empty store" if "recall" in call else "at 1,000"
        print(f"{call}: {1000 * seconds:.1f} ms, {beside} {1000 * few[call]:.1f} ms: {seconds / few[call]:.2f} times")
    print(f"peak memory {large['GB']:.2f} GB")


def neighbours(options):
    with tempfile.TemporaryDirectory() as folder:
        apart(_fill, folder, "ada", 0, 1_000)
        alone = apart(_probe, folder, "ada", 1_000, 0)
        for other in range(2):
            apart(_fill, folder, f"other{other}", 0, 5_000)
        crowded = apart(_probe, folder, "ada", 1_000, 0)
    ratio = (crowded["recall"] / crowded["floor"]) / (alone["recall"] / alone["floor"])
    print(
        f"recall beside ten times others' data: {crowded['recall']:.1f} ms, alone {alone['recall']:.1f} ms: "
        f"{ratio:.2f} times, against the floor"
    )


def _cypher(folder):
    """Time the first query beside a plain load of the very rows that the copy gets, from ready Arrow tables."""
    tables, load = [], Copy.load

    def noting(copy, table, data):
        tables.append((table, data))
        load(copy, table, data)

    with Memory(folder, user="ada", read_only=True) as memory, mock.patch.object(Copy, "load", noting):
        first = timed(memory.cypher, QUERY)
        later = median_ms(memory.cypher, [QUERY] * 30)
    with tempfile.TemporaryDirectory() as place:
        start = time.perf_counter()
        connection = kuzu.Connection(kuzu.Database(Path(place, "plain")))
        for definition in definitions(COPY_EDGES, COPY_NODES):
            connection.execute(definition)
        for table, data in tables:
            connection.execute(f"COPY {table} FROM $data", {"data": data})
        plain = time.perf_counter() - start
        engine = median_ms(lambda query: connection.execute(query).get_all(), [QUERY] * 30)
    return (
        f"first Cypher query {first:.1f} s, plain bulk load {plain:.1f} s: {first / plain:.2f} times; "
        f"later ones {later:.1f} ms, the engine alone {engine:.1f} ms"
    )


def soak(options):
    """One turn a call, with a recall after every tenth. Each stretch is timed against embedding alone."""
    turns, extractor = options.limit or TURNS, ScriptedExtractor({})
    with tempfile.TemporaryDirectory() as folder, Memory(folder, user="ada", extractor=extractor) as memory:
        for start in range(0, turns, turns // 5):
            adds, floors = [], []
            for number in range(start, start + turns // 5):
                claim = (_name(number // 3), ("lives in", "likes", "owns")[number % 3], _name(200_000 + number % 997))
                extractor.script = {(text := " ".join(claim) + "."): [claim]}
                adds.append(timed(memory.add, text))
                if number % 10 == 0:
                    memory.recall(f"Where does {claim[0]} live?")
                    floors.append(timed(embed, DEFAULT_EMBEDDER, [text]))
            print(
                f"to {number + 1:,} turns: add {1000 * median(adds):.1f} ms, {median(adds) / median(floors):.1f} "
                f"times an embedding; {psutil.Process().memory_info().rss / 2**20:,.0f} MB",
                flush=True,
            )


def kills(options):
    sys.path.append(str(TESTS))  # where the writers' processes find it too
    from crashing import kill_and_check

    with tempfile.TemporaryDirectory() as folder:
        during = kill_and_check(folder, options.limit or KILLS, seed=0)
    print(f"{during.total()} kills, during {dict(during)}: nothing lost, nothing partial")


if __name__ == "__main__":
    run(__doc__, {part.__name__: part for part in (large, neighbours, soak, kills)})
