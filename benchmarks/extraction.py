"""How much the local extractor finds, how sound it is, and how well it reads dates."""

import csv
import json
import random
from collections import Counter
from datetime import UTC, datetime

import yaml
from common import run, share
from links import tell

from demur import Memory
from demur.english.dates import find_dates

SAMPLE = 100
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


def _print_sample(name, lines):
    print(f"{name}: {min(SAMPLE, len(lines))} of {len(lines):,}")
    for number, line in enumerate(random.Random(SAMPLE_SEED).sample(lines, min(SAMPLE, len(lines))), 1):
        print(f"{number}. {line}")


def _quoted(claims):
    return [f"{claim.text} <= {claim.evidence[0].quote}" for claim in claims]


def stories(options):
    """Print 100 random claims, for labelling."""
    claims = []
    for file in sorted((options.data / "stories").glob("*.yaml"))[: options.limit]:
        with Memory(user="host", linker=False) as store:
            claims += tell(store, yaml.safe_load(file.read_bytes())).claims(mode="historical")
    _print_sample("Claims in the stories", _quoted(claims))


def beam(options):
    """The shape of each conversation's graph. With --show, random claims and types, for labelling."""
    quoted, types = [], []
    for file in sorted((options.data / "beam").glob("*.json"))[: options.limit]:
        with Memory(user="ada", linker=False) as memory:
            memory.add([turn for turn in json.loads(file.read_bytes())["messages"] if turn["role"] == "user"])
            claims = memory.claims(mode="historical")
            nodes = memory.cypher("MATCH (e:Entity) RETURN e.name AS name, e.type AS type")
        entities = [node for node in nodes if node["type"] != "literal"]
        typed = [f"{file.stem}: {entity['name']} is of type {entity['type']}" for entity in entities if entity["type"]]
        once = sum(count == 1 for count in Counter(claim.predicate for claim in claims).values())
        print(
            f"{file.stem}: entities with a type {share(len(typed), len(entities))}, "
            f"beside {len(nodes) - len(entities)} literals; "
            f"claims whose predicate is used once {share(once, len(claims))}; "
            f"claims about the user {share(sum(claim.subject == 'ada' for claim in claims), len(claims))}"
        )
        quoted, types = quoted + _quoted(claims), types + typed
    if options.show:
        _print_sample("Claims in BEAM", quoted)
        _print_sample("Types in BEAM", types)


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
    run(__doc__, {part.__name__: part for part in (triples, stories, beam, dates)})
