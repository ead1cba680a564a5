"""Reading the public data sets. Each benchmark takes the folder that holds them."""

import argparse
import json
from pathlib import Path

from dateutil import parser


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
