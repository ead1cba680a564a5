"""What the benchmarks share. Each takes the folder that holds the public data sets."""

import argparse
import json
import multiprocessing
import runpy
import time
from pathlib import Path
from statistics import median

from dateutil import parser

TESTS = Path(__file__).parents[1] / "tests"
Server = runpy.run_path(str(TESTS / "postgres_server.py"))["Server"]


def arguments(description, parts):
    options = argparse.ArgumentParser(description=description)
    options.add_argument("data", type=Path, help="the folder laid out as docs/benchmarks.md describes")
    options.add_argument("--only", nargs="+", choices=list(parts), default=list(parts))
    options.add_argument("--limit", type=int, help="use at most this many items of each set")
    options.add_argument("--show", action="store_true", help="print the items behind the figures")
    return options.parse_args()


def run(description, parts):
    options = arguments(description, parts)
    for name in options.only:
        parts[name](options)


def locomo(data):
    [file] = (data / "locomo").glob("*.json")
    return json.loads(file.read_text(encoding="utf-8"))


def sessions(sample):
    """Yield each session of a LoCoMo conversation as a list of messages."""
    talk = sample["conversation"]
    for number in range(1, len(talk)):
        if turns := talk.get(f"session_{number}"):
            at = parser.parse(talk[f"session_{number}_date_time"])
            yield [
                {
                    "role": "user",
                    "name": turn["speaker"],
                    "id": turn["dia_id"],
                    "at": at,
                    "content": turn["text"] + (f" [shares {turn['blip_caption']}]" if "blip_caption" in turn else ""),
                }
                for turn in turns
            ]


def load_conversation(memory, sample):
    """Add one conversation for a user of its own, and return that user's view."""
    user = memory.view(user=sample["sample_id"])
    for messages in sessions(sample):
        user.add(messages)
    return user


def share(part, whole):
    return f"{part / whole:.1%} ({part:,} of {whole:,})"


def timed(action, *arguments, **options):
    start = time.perf_counter()
    action(*arguments, **options)
    return time.perf_counter() - start


def cpu_seconds(action, *arguments, **options):
    start = time.process_time()
    action(*arguments, **options)
    return time.process_time() - start


def median_ms(action, items):
    return 1000 * median(timed(action, item) for item in items)


def apart(action, *arguments):
    """Run in a new process, so that its memory is its own."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(action, arguments)
