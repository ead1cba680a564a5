"""Standing in for a model with files. Run it to answer: it prints the requests that wait, and takes their answers.

python benchmarks/replay.py FOLDER prompt               the instructions, which are the same in every request
python benchmarks/replay.py FOLDER next NAME...         the waiting request of each of these conversations
python benchmarks/replay.py FOLDER answer NAME...       reads {"REQUEST": answer, ...} as JSON, then does `next`
"""

import argparse
import hashlib
import json
import sys
import time
from pathlib import Path

PATIENCE_SECONDS = 120


def _write(file, value):
    draft = file.with_suffix(".tmp")
    draft.write_text(json.dumps(value, ensure_ascii=False), encoding="utf-8")
    draft.replace(file)


def _read(file):
    return json.loads(file.read_bytes())


class Recording:
    """One conversation's requests and answers, as a reply for the tests' model server.

    An answer is filed under the turns that it is about. If they come again beside other facts, as after a change to
    the code, it is replayed with its links renumbered, and counted in `drifted`.
    """

    def __init__(self, folder):
        self.folder, self.requests, self.drifted = folder, 0, 0
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "done").unlink(missing_ok=True)

    def __call__(self, request):
        system, data = request["messages"][0]["content"], json.loads(request["messages"][1]["content"])
        about = [(turn["when"], turn["text"]) for turn in data["turns"]] if "turns" in data else data
        key = hashlib.sha256(json.dumps(about).encode()).hexdigest()[:6]
        asked, answered = (self.folder / f"{key}.{kind}" for kind in ("request", "answer"))
        if not answered.exists():
            _write(asked, {"system": system, "data": data})
        while not answered.exists():
            time.sleep(0.2)
        self.requests += 1
        self.drifted += _read(asked) != {"system": system, "data": data}
        return json.dumps(_renumbered(_read(answered), _read(asked)["data"], data), ensure_ascii=False)

    def finish(self):
        (self.folder / "done").touch()


def _renumbered(answer, then, now):
    labels = {tuple(fact[1:4]): fact[0] for fact in now.get("facts", ())}
    moved = {fact[0]: labels.get(tuple(fact[1:4]), "gone") for fact in then.get("facts", ())}
    for claim in answer.get("claims", ()):
        for link in claim.get("links", ()):
            link["to"] = moved.get(link["to"], link["to"])
    return answer


def _waiting(folder):
    return [file for file in folder.glob("*.request") if not file.with_suffix(".answer").exists()]


def show_next(root, names):
    deadline = time.monotonic() + PATIENCE_SECONDS

    def unfinished():
        return [root / name for name in names if not (root / name / "done").exists()]

    while not all(map(_waiting, unfinished())) and time.monotonic() < deadline:
        time.sleep(0.3)
    files = [file for folder in unfinished() for file in _waiting(folder)]
    for file in files:
        print(f"REQUEST {file.parent.name}/{file.stem}\n{json.dumps(_read(file)['data'], ensure_ascii=False)}\n")
    if not files:
        print("Nothing waits yet. Run `next` again." if unfinished() else "ALL DONE")


def take_answers(root, names):
    waiting = {f"{name}/{file.stem}": file for name in names for file in _waiting(root / name)}
    try:
        answers = json.load(sys.stdin)
    except ValueError as error:
        sys.exit(f"Nothing was taken, as that is not JSON: {error}")
    if not isinstance(answers, dict) or any(k not in waiting or not isinstance(v, dict) for k, v in answers.items()):
        sys.exit(f"Nothing was taken. Give one object, with an object for any of: {', '.join(waiting)}")
    for name, answer in answers.items():
        _write(waiting[name].with_suffix(".answer"), answer)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("command", choices=["prompt", "next", "answer"])
    parser.add_argument("names", nargs="*")
    options = parser.parse_args()
    if options.command == "prompt":
        print("\n\n".join({_read(file)["system"] for file in options.folder.glob("*/*.request")}))
        return
    if options.command == "answer":
        take_answers(options.folder, options.names)
    show_next(options.folder, options.names)


if __name__ == "__main__":
    main()
