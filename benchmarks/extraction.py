"""How much the local extractor finds, how sound it is, and how well it reads dates."""

import csv
import json
import random
from datetime import UTC, datetime

from common import load_conversation, locomo, run, share

from demur import Memory
from demur.english.dates import find_dates

SAMPLE_SEED = 84


def _triple_claims(options):
    """Return each row whose gold tail occurs in its sentence, with the claims made from it."""
    with (options.data / "dialogue-nli/triples.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["ground_tail"] in row["ground_sentence"]]
    with Memory(user="speaker") as memory:
        return [
            (row, memory.view(user=f"speaker{number}").add(row["ground_sentence"]).claims)
            for number, row in enumerate(rows[: options.limit])
        ]


def triples(options):
    found = _triple_claims(options)
    hits = 0
    for row, claims in found:
        tail = row["ground_tail"].lower()
        parts = [part.lower() for claim in claims for part in (claim.object, claim.subject)]
        hit = any(tail in part and len(part.split()) <= len(tail.split()) + 4 for part in parts)
        hits += hit
        if options.show and not hit:
            print(f"{row['ground_sentence']} [{tail}] {[claim.text for claim in claims]}")
    per_sentence = sum(len(claims) for _, claims in found) / len(found)
    print(f"Gold tails found: {share(hits, len(found))}; {per_sentence:.2f} claims per row")


def samples(options):
    """Print 100 random claims from each set, for labelling."""
    with Memory(user="reader") as memory:
        talk = [
            claim
            for sample in locomo(options.data)[: options.limit]
            for claim in load_conversation(memory, sample).claims(mode="historical")
        ]
    for name, claims in (
        ("triples", [c for _, found in _triple_claims(options) for c in found]),
        ("LoCoMo", talk),
    ):
        print(f"{name}: 100 of {len(claims):,} claims")
        for number, claim in enumerate(random.Random(SAMPLE_SEED).sample(claims, 100), 1):
            print(f"{number}. {claim.text} <= {claim.evidence[0].quote}")


def dates(options):
    """Score every result of type date that has a reading on or before the day on which it was said."""
    specs = json.loads((options.data / "dates/DateTimeModel.json").read_text(encoding="utf-8-sig"))
    right = total = 0
    for spec in specs[: options.limit]:
        if "Context" not in spec:
            continue
        said = datetime.fromisoformat(spec["Context"]["ReferenceDateTime"][:19]).replace(tzinfo=UTC)
        for result in spec["Results"]:
            values = [value.get("value", "") for value in (result.get("Resolution") or {}).get("values", [])]
            past = [value for value in values if value[:1].isdigit() and value <= said.date().isoformat()]
            if result.get("TypeName") != "datetimeV2.date" or not past:
                continue
            mentions = [
                d for d in find_dates(spec["Input"], said) if d.start <= result["End"] and result["Start"] < d.end
            ]
            read = [mention.past.start.date().isoformat() for mention in mentions]
            total += 1
            right += bool(read) and read[0] in past
            if options.show and not (read and read[0] in past):
                print(f"{spec['Input']} [{result['Text']}] said {said.date()}: {past}, read as {read}")
    print(f"Past dates resolved: {share(right, total)}")


if __name__ == "__main__":
    run(__doc__, {"triples": triples, "dates": dates, "samples": samples})
