"""What must not grow as a square, at a usual size and at ten times it, and what one user's work costs another."""

import json
import tempfile
import threading
import time
from datetime import UTC, datetime, timedelta

import psutil
from common import apart, cpu_seconds, run, timed

from demur import Memory, ScriptedExtractor
from demur.core.change import AuditRow, Change

START = datetime(2024, 1, 1, tzinfo=UTC)
TOWNS = "Porto Braga Lisbon Oslo Ghent Leeds Lyon Nice Turin Milan".split()
QUARTERS = ("Old", "New", "North", "South", "East", "West", "Upper", "Lower")
PAUSE_SECONDS = 0.25


def _compare(what, usual, measure):
    small, large = measure(usual), measure(10 * usual)
    for name in small:
        print(
            f"{what}, {name}: {small[name]:.3g} at {usual:,}, {large[name]:.3g} at {10 * usual:,}: "
            f"{large[name] / small[name]:.1f} times",
            flush=True,
        )


def disputes(options):
    def readings(count):
        texts = [f"The boiler shows {number} degrees." for number in range(count + 1)]
        script = {text: [("the boiler", "temperature", f"{number} degrees")] for number, text in enumerate(texts)}
        turns = [{"role": "user", "content": text, "at": START + timedelta(seconds=n)} for n, text in enumerate(texts)]
        with Memory(user="ada", extractor=ScriptedExtractor(script), linker=False) as memory:
            memory.add(turns[:-1])
            costs = {
                "seconds for one add": cpu_seconds(memory.add, turns[-1]),
                "seconds for one recall": cpu_seconds(memory.recall, "What is the boiler's temperature?"),
            }
            [conflict] = memory.conflicts()
            return costs | {"seconds to resolve": cpu_seconds(memory.resolve, conflict.id, keep=conflict.claims[0].id)}

    def names(count):
        with Memory(user="ada", linker=False) as memory:
            for town in TOWNS[:2]:
                memory.remember("Omar", "born_in", town)  # loads the models
            places = [f"{quarter} {town}" for quarter in QUARTERS for town in TOWNS][:count]
            return {"seconds in all": sum(cpu_seconds(memory.remember, "Ivo", "born_in", place) for place in places)}

    _compare("Sides that are numbers", options.limit or 50, readings)
    _compare("Sides that are names", 8, names)


def _feed(count):
    def write(day):
        memory.remember("Widget", "price", f"${100 + day}", id="price", replace=True, at=START + timedelta(days=day))

    with tempfile.TemporaryDirectory() as folder, Memory(folder, user="ada", clock=lambda: "2200-01-01") as memory:
        write(0)
        before = psutil.Process().memory_info().rss
        seconds = [cpu_seconds(write, day) for day in range(1, count + 1)]
        grown = psutil.Process().memory_info().rss - before
    return {"MB more": grown / 1e6, "seconds for one write": sum(seconds[-20:]) / 20}


def feed(options):
    _compare("A feed with replace=True", options.limit or 100, lambda count: apart(_feed, count))


def audit(options):
    def latest(count):
        with tempfile.TemporaryDirectory() as folder, Memory(folder, user="root", role="owner") as memory:
            # Made by as many calls, they would take an hour.
            rows = [AuditRow(START + timedelta(seconds=n), "user:ada", "user:ada", "add", "done") for n in range(count)]
            store = memory._session.vault.store
            store.rebuild(store.header, lambda: [Change("", audit=rows)])
            assert len(memory.audit(since=rows[-7].at)) == 7
            return {"seconds for the last 7": cpu_seconds(memory.audit, since=rows[-7].at)}

    _compare("The audit log", options.limit or 30_000, latest)


def beside(options):
    """One user adds a long conversation in one call, while another in the same workspace keeps asking."""
    file = min((options.data / "beam").glob("500K*.json"), key=lambda file: file.stat().st_size)
    messages = json.loads(file.read_bytes())["messages"][: options.limit]
    with tempfile.TemporaryDirectory() as folder, Memory(folder, user="ada", workspace="team") as ada:
        ravi = ada.view(user="ravi", workspace="team")
        ravi.add(["I live in Hull.", "I moved to Leeds last week."])
        ravi.recall("Where do I live?")
        adding, waits, start = threading.Thread(target=ada.add, args=(messages,)), [], time.perf_counter()
        adding.start()
        while adding.is_alive():
            waits.append(timed(ravi.recall, "Where do I live?"))
            adding.join(PAUSE_SECONDS)
        whole = time.perf_counter() - start
    print(
        f"Adding {len(messages):,} turns took {whole:.0f} s, and the longest of another user's {len(waits):,} recalls "
        f"{max(waits):.2f} s: {max(waits) / whole:.1%}"
    )


if __name__ == "__main__":
    run(__doc__, {part.__name__: part for part in (disputes, feed, audit, beside)})
