"""What HTTP adds to a recall, and whether `demur serve` keeps every write under load. Run it on a quiet machine."""

import random
import runpy
import shutil
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median, quantiles

import psutil
from common import TESTS, Server, locomo, run, sessions, timed
from recall import questions

from demur import Memory

Served = runpy.run_path(str(TESTS / "demur_server.py"))["Served"]

CLIENTS = 50
USERS = 25  # so that two clients write to each user's scope at once
SECONDS = 60
BACKEND = "benchmark-0123456789abcdef"


def overhead(options):
    """Ask one conversation's questions of two copies of a store, by turns: one in this process, one over HTTP."""
    sample = locomo(options.data)[0]
    asked = [question for question, _, _ in questions(sample)][: options.limit]
    with tempfile.TemporaryDirectory() as folder:
        with Memory(f"{folder}/here", user="reader") as memory:
            for messages in sessions(sample):
                memory.add(messages)
        shutil.copytree(f"{folder}/here", f"{folder}/served")
        with (
            Memory(f"{folder}/here", user="reader") as memory,
            Served(f"{folder}/served", tokens={BACKEND: {"user": "reader"}}) as server,
        ):
            client, turns = server.client(BACKEND), memory.stats().sources
            assert client("recall", query=asked[0])["context"] == memory.recall(asked[0]).context
            process = psutil.Process(server.process.pid)
            before = sum(process.cpu_times()[:2])
            costs = [(*_cost(memory.recall, q), *_cost(client, "recall", query=q)) for q in asked[1:]]
            serving = sum(process.cpu_times()[:2]) - before
    here, working, served, asking = zip(*costs, strict=True)
    here, served = 1000 * median(here), 1000 * median(served)
    print(f"recall at {turns:,} turns: {served:.1f} ms over HTTP, {here:.1f} ms in process: {served / here:.2f} times")
    print(f"by processor time, the client's and the server's: {(sum(asking) + serving) / sum(working):.2f} times")


def _cost(action, *arguments, **options):
    """Return the seconds that an action takes on the clock, and of this process's time."""
    start = time.process_time()
    return timed(action, *arguments, **options), time.process_time() - start


def _work(server, number, talk, asked, until):
    """Add a turn and recall, over and over. Return the texts acknowledged by their ids, the errors and the times."""
    choose, client = random.Random(number).choice, server.client(f"{BACKEND}-{number % USERS}")
    written, errors, times = {}, [], []
    while time.monotonic() < until:
        name, text = f"c{number}-{len(written) + len(errors)}", choose(talk)
        try:
            adding = timed(client, "add", content=text, id=name)
            written[name] = text
            times.append((adding, timed(client, "recall", query=choose(asked))))
        except (RuntimeError, OSError) as error:
            errors.append(repr(error))
            client.connection.close()
    return written, errors, times


def _load(title, options, store, *flags):
    """At the end the server is killed, so only what was durable when acknowledged is found in the store."""
    sample = locomo(options.data)[0]
    talk = [message["content"] for messages in sessions(sample) for message in messages]
    asked = [question for question, _, _ in questions(sample)]
    tokens = {f"{BACKEND}-{number}": {"user": f"user{number}"} for number in range(USERS)}
    with Served(store, *flags, tokens=tokens) as server, ThreadPoolExecutor(CLIENTS) as pool:
        until = time.monotonic() + SECONDS
        done = list(pool.map(lambda number: _work(server, number, talk, asked, until), range(CLIENTS)))
        server.kill()
    lost = 0
    with Memory(store, user="checker") as memory:
        for number, (written, _, _) in enumerate(done):
            view = memory.view(user=f"user{number % USERS}")
            lost += sum(not _holds(view, name, text) for name, text in written.items())
    errors = [error for _, failed, _ in done for error in failed]
    adds, recalls = zip(*(pair for _, _, times in done for pair in times), strict=True)
    print(
        f"{title}, {CLIENTS} clients for {SECONDS} s: {sum(len(written) for written, _, _ in done):,} adds and "
        f"{len(recalls):,} recalls, {len(errors)} errors, {lost} acknowledged writes lost; "
        f"add {_spread(adds)}, recall {_spread(recalls)}"
    )
    print(*sorted(set(errors)), sep="\n", end="\n" if errors else "")


def _holds(memory, name, text):
    try:
        return memory.source(name).text.strip() == text.strip()
    except LookupError:
        return False


def _spread(times):
    return f"{median(times):.2f} s (95th percentile {quantiles(times, n=20)[-1]:.2f} s)"


def folder(options):
    with tempfile.TemporaryDirectory() as place:
        _load("A folder", options, f"{place}/store")


def postgres(options):
    with Server() as database:
        _load("PostgreSQL, two workers", options, database.url, "--workers", "2")


if __name__ == "__main__":
    run(__doc__, {part.__name__: part for part in (overhead, folder, postgres)})
