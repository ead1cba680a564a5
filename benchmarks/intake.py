"""How the cost of add() grows on input that repeats itself: at the usual size, and at ten times it."""

import time

import demur


def cpu(action, *arguments):
    start = time.process_time()
    action(*arguments)
    return time.process_time() - start


def resent(store, size):
    """Send again a history of "continue" and "ok", whole and as a window of its later half."""
    memory = store.view(user=f"u{size}", session="s")
    history = [{"role": "user", "content": "continue"}, {"role": "assistant", "content": "ok"}] * (size // 2)
    memory.add(history)
    return cpu(memory.add, [*history, "next"]) + cpu(memory.add, [*history[size // 2 :], "next", "last"])


def dots(store, size):
    return cpu(store.view(user=f"u{size}").add, f"Waiting for the server{'.' * size}done")


def report(measure, store, size, unit):
    store.add("I like jazz.")  # loading the models is no part of it
    small, large = measure(store, size), measure(store, 10 * size)
    print(f"{size:,} {unit}: {small:.2f} s of CPU; {10 * size:,}: {large:.2f} s; {large / small:.1f} times")


def main():
    with demur.Memory(user="root", extractor=demur.ScriptedExtractor({}), linker=False) as store:
        report(resent, store, 500, "messages resent")
    with demur.Memory(user="root") as store:
        report(dots, store, 2_000, "dots")


if __name__ == "__main__":
    main()
