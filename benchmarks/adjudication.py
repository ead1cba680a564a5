"""How often the adjudicator acts where it should not, and where it should. Default settings."""

import csv
import json
import random
import re
from datetime import UTC, datetime, timedelta

from common import load_conversation, locomo, run, sessions, share
from dateutil import parser

from demur import Memory
from demur.core.keys.values import analyse

SEED = 4
START = datetime(2024, 1, 10, 12, tzinfo=UTC)


def _play(name, pairs, options):
    """Say each pair a minute apart, in a scope of its own."""
    if options.limit:
        pairs = random.Random(SEED).sample(pairs, min(options.limit, len(pairs)))
    acted = suspected = 0
    with Memory(user="speaker") as memory:
        for number, (first, second) in enumerate(pairs):
            user = memory.view(user=f"speaker{number}")
            before = {claim.id for claim in user.add(first, at=START).claims}
            user.add(second, at=START + timedelta(minutes=1))
            gone = [
                c for c in user.claims(mode="associative") if c.id in before and c.status in ("superseded", "retracted")
            ]
            linked = {link.status for link in user.links("all") if link.relation != "restates"}
            if gone or user.conflicts() or "firm" in linked:
                acted += 1
                outcome = "acted"
            elif "likely" in linked:
                suspected += 1
                outcome = "suspected"
            else:
                outcome = "left"
            if options.show:
                print(f"{outcome}: {first} | {second} {[c.text for c in user.claims(mode='associative')]}")
    print(f"{name}: acted on {share(acted, len(pairs))}; with likely links {share(acted + suspected, len(pairs))}")


def compatible(options):
    lines = (options.data / "dialogue-nli/nli-train.txt").read_text(encoding="utf-8").splitlines()
    rows = [line.split("</s>") for line in lines]
    _play("Dialogue NLI, compatible", [row[:2] for row in rows if row[-1] in ("positive", "neutral")], options)


def contradictory(options):
    with (options.data / "decode/contradictions.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    _play(
        "DECODE",
        [(row["seg1"], row["seg2"]) for row in rows if row["seg1"].strip() and row["seg2"].strip()],
        options,
    )


def conversations(options):
    """Print every conflict and every closed interval, for reading."""
    turns = opened = closed = 0
    with Memory(user="reader") as memory:
        for sample in locomo(options.data)[: options.limit]:
            user = load_conversation(memory, sample)
            turns += sum(map(len, sessions(sample)))
            for conflict in user.conflicts("all"):
                opened += conflict.status == "open"
                print(
                    f"{conflict.status}: " + " | ".join(f"{c.text} <= {c.evidence[0].quote}" for c in conflict.claims)
                )
            for claim in user.claims(mode="associative"):
                if claim.status in ("superseded", "retracted"):
                    closed += 1
                    print(
                        f"{claim.status}: {claim.text} <= {claim.evidence[-1].quote} | "
                        f"{user.why(claim.id).ended_by.quote}"
                    )
    print(
        f"LoCoMo: {opened} open conflicts in {turns:,} turns ({1000 * opened / turns:.2f} per 1,000); "
        f"{closed} claims closed"
    )


def updates(options):
    """A hit carries the newer value if it comes from the later session, and has the answer's words."""
    lines = (options.data / "longmemeval/knowledge-updates.jsonl").read_text(encoding="utf-8").splitlines()
    items = [json.loads(line) for line in lines][: options.limit]
    newer = worded = 0
    for item in items:

        def when(text):
            return parser.parse(re.sub(r"\(\w+\)", "", text)).replace(tzinfo=UTC)

        with Memory(user="speaker", clock=lambda item=item: when(item["question_date"])) as memory:
            for session in item["evidence_sessions"]:
                memory.add(session["turns"], at=when(session["date"]))
            hits = [hit for hit in memory.recall(item["question"]).hits if "outdated" not in hit.labels][:1]
        latest = max(when(session["date"]) for session in item["evidence_sessions"])
        is_newer = any(hit.at == latest for hit in hits)
        has_words = is_newer and _has_answer(hits[0].text, str(item["answer"]))
        newer += is_newer
        worded += has_words
        if options.show and not has_words:
            print(f"{item['question']} [{item['answer']}] {is_newer} {[(hit.kind, hit.text[:200]) for hit in hits]}")
    print(
        f"LongMemEval: top hit from the later session {share(newer, len(items))}; with the answer's words "
        f"{share(worded, len(items))}"
    )


def _has_answer(text, answer):
    said = set(analyse(text).stems)
    options = [set(analyse(part).stems) for part in re.split(r"\(or |\(|\)|\. ", answer) if part.strip()]
    return any(2 * len(wanted & said) > len(wanted) for wanted in options)


if __name__ == "__main__":
    run(__doc__, {part.__name__: part for part in (compatible, contradictory, conversations, updates)})
