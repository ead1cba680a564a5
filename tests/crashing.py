"""Killing a writer at random moments, and checking what it leaves. The benchmarks run this at length."""

import itertools
import os
import random
import subprocess
import sys
import time

from demur import Memory, ScriptedExtractor

TURNS_PER_WRITE = 2


def write_for_ever(folder, name):
    """Print each write once it is acknowledged. Every turn has two claims, so that a partial one shows."""
    extractor = ScriptedExtractor({})
    with Memory(folder, user="ada", extractor=extractor) as memory:
        for number in itertools.count():
            ids = [f"{name}n{number}t{turn}" for turn in range(TURNS_PER_WRITE)]
            extractor.script = {text: [(text, "likes", "tea"), (text, "owns", "cup")] for text in ids}
            memory.add([{"role": "user", "id": text, "content": text} for text in ids])
            os.write(1, f"added {' '.join(ids)}\n".encode())
            if number % 12 == 5:
                os.write(1, b"compacting\n")
                memory.compact()


def kill_and_check(folder, rounds, seed):
    """Return how many of the kills came during compact()."""
    chance, acknowledged, compacting = random.Random(seed), set(), 0
    for number in range(rounds):
        with subprocess.Popen(
            [sys.executable, __file__, folder, f"r{number}"], stdout=subprocess.PIPE, text=True
        ) as child:
            lines = [child.stdout.readline()]
            assert lines[0], "the writer died by itself"
            while number % 2 and lines[-1] != "compacting\n":
                lines.append(child.stdout.readline())
                assert lines[-1], "the writer died by itself"
            time.sleep(chance.uniform(0, 1.0 if number % 2 else 0.15))
            child.kill()
            lines += child.stdout.readlines()
        compacting += lines[-1] == "compacting\n"
        acknowledged.update(name for line in lines for name in line.split()[1:])
        with Memory(folder, user="ada", role="owner", read_only=chance.random() < 0.5) as memory:
            claims = memory.claims()
            stored = {claim.subject for claim in claims}
            assert acknowledged <= stored, f"lost {acknowledged - stored}"
            assert len(claims) == 2 * len(stored) == 2 * memory.stats().sources, "a turn is partial"
            assert len(stored) % TURNS_PER_WRITE == 0, "a call is partial"
            assert memory.doctor() == []
    return compacting


if __name__ == "__main__":
    write_for_ever(*sys.argv[1:])
