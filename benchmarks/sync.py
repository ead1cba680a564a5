"""What syncing a folder of runbooks costs: at first, with nothing changed, and after one edit."""

import argparse
import tempfile
import time
from pathlib import Path

import demur

OWNERS = ["Piet Vos", "Ann Lee", "Mo Haddad", "Ines Roca", "Kenji Ito"]
SYLLABLES = "ka lo mi ru te zan bor vel dus pim".split()


def runbook(number, port):
    name = "".join(SYLLABLES[int(digit)] for digit in f"{number:04}").title()
    return f"# {name} service\n\nThe owner is {OWNERS[number % 5]}. It depends on Redis.\n\nPort: {port}\n"


def run(store, folder, label):
    """Each run opens the store anew, as `demur sync` does."""
    clock, processor = time.perf_counter(), time.process_time()
    with demur.Memory(store, user="ada") as memory:
        done = memory.sync(folder)
    clock, processor = time.perf_counter() - clock, time.process_time() - processor
    print(f"{label}: {clock:.2f} s, {processor:.2f} s of CPU; {done.new:,} new sections, {done.edited:,} edited")
    return processor


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--files", type=int, default=2_000)
    count = options.parse_args().files
    with demur.Memory(user="ada") as memory:  # loading the models is no part of the first run
        memory.add(["I live in Hull.", "I moved to Leeds."])
    with tempfile.TemporaryDirectory() as place:
        store, folder = Path(place, "store"), Path(place, "docs")
        for number in range(count):
            file = folder / f"team{number % 20}" / f"{number}.md"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(runbook(number, 8000 + number))
        first = run(store, folder, "first")
        unchanged = run(store, folder, "unchanged")
        file.write_text(runbook(number, 7001))
        edited = run(store, folder, "one edit")
    print(f"CPU against the first run: unchanged 1/{first / unchanged:.0f}, one edit 1/{first / edited:.0f}")


if __name__ == "__main__":
    main()
