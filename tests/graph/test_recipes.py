"""Every recipe of docs/cypher.md, on an imported history that has denials, gaps and things taken back."""

import json
import re
from datetime import datetime
from pathlib import Path

import pytest
from scripted_linker import Script

from demur import Memory, ScriptedExtractor
from demur.core.statements import Term, restated

PAGE = (Path(__file__).parents[2] / "docs" / "cypher.md").read_text(encoding="utf-8")
RECIPES = dict(re.findall(r"^### ([^\n]*).*?^```cypher\n(.*?)^```", PAGE, re.DOTALL | re.MULTILINE))
PEOPLE = ("Mei", "Tomas", "Priya")


def claim(subject, predicate, value, **more):
    return {"subject": subject, "predicate": predicate, "object": value, **more}


CHANGE, DENIAL, EVENT = {"cue": "change"}, {"negated": True}, {"kind": "event"}
HISTORY = [
    ("2023-01-05", "I once lived in Oslo.", claim("I", "lives_in", "Oslo", kind="past")),
    ("2023-01-10", "I live in Berlin.", claim("I", "lives_in", "Berlin")),
    ("2023-01-11", "I work at Tessel.", claim("I", "works_at", "Tessel")),
    ("2023-01-12", "I like jazz.", claim("I", "likes", "jazz")),
    ("2023-02-01", "I quit Tessel.", claim("I", "works_at", "Tessel", **CHANGE, **DENIAL)),
    ("2023-06-01", "I joined Norvik.", claim("I", "works_at", "Norvik", **CHANGE)),
    ("2023-06-02", "Mei is at Norvik too.", claim("Mei", "works_at", "Norvik")),
    ("2023-06-03", "Yes, Mei is at Norvik.", claim("Mei", "works_at", "Norvik")),
    ("2023-07-01", "I do not report to Mei.", claim("I", "reports_to", "Mei", **DENIAL)),
    ("2023-07-02", "Tomas is not at Norvik.", claim("Tomas", "works_at", "Norvik", **DENIAL)),
    ("2023-08-01", "I am 41.", claim("I", "has_age", "41")),
    ("2023-08-02", "Mei is 41.", claim("Mei", "has_age", "41")),
    ("2024-03-05", "I went off jazz.", claim("I", "likes", "jazz", **CHANGE, **DENIAL)),
    ("2024-03-06", "I like tea.", claim("I", "likes", "tea")),
    ("2024-03-20", "I don't live in Rome.", claim("I", "lives_in", "Rome", **DENIAL)),
    ("2024-06-01", "I moved to Lisbon in March.", claim("I", "lives_in", "Lisbon", **CHANGE, when="March")),
    ("2024-06-10", "I moved to Faro.", claim("I", "lives_in", "Faro", **CHANGE)),
    ("2024-06-11", "Priya hails from Pune.", claim("Priya", "born_in", "Pune")),
    ("2024-06-12", "Priya hails from Goa.", claim("Priya", "born_in", "Goa")),
    ("2024-07-01", "Paid $40.", claim("I", "spent", "$40", **EVENT)),
    ("2024-07-02", "Paid $1.2k.", claim("I", "spent", "$1.2k", **EVENT)),
    ("2024-07-03", "Paid £18.", claim("I", "spent", "£18", **EVENT)),
    ("2024-07-04", "Never paid $900.", claim("I", "spent", "$900", **DENIAL)),
    ("2024-07-05", "Bought a lamp.", claim("I", "owns", "lamp")),
    ("2024-08-01", "Visa due August 9.", claim("visa", "due_on", "August 9")),
    ("2024-08-02", "Report due September 5.", claim("report", "due_on", "September 5")),
    ("2024-08-09", "Report now due October 1.", claim("report", "due_on", "October 1", **CHANGE)),
    ("2024-08-10", "Dentist on September 9.", claim("dentist", "scheduled_for", "September 9")),
    ("2024-08-11", "The budget is $38k.", claim("budget", "amounts_to", "$38k")),
    ("2024-08-20", "Finance raised the budget to $45k.", claim("finance", "raised_budget_to", "$45k")),
]
DETAILS = {"$40": (("purpose", "a kettle"),), "lamp": (("price", "$35"),)}


class Detailed(ScriptedExtractor):
    def extract(self, turns, ontology):
        readings = super().extract(turns, ontology)
        for reading in readings:
            reading.statements = [
                restated(
                    said,
                    details=DETAILS.get(said.object.name, ()),
                    **{
                        role: Term(term.name, type="person")
                        for role, term in (("subject", said.subject), ("object", said.object))
                        if term.name in PEOPLE
                    },
                )
                for said in reading.statements
            ]
        return readings


@pytest.fixture(scope="module")
def memory(tmp_path_factory):
    file = tmp_path_factory.mktemp("recipes") / "chat.json"
    messages = [
        {"role": "user", "id": f"m{n}", "at": at, "content": text} for n, (at, text, _) in enumerate(HISTORY, 1)
    ]
    file.write_text(json.dumps(messages), encoding="utf-8")
    extractor = Detailed({text: [said] for _, text, said in HISTORY})
    linker = Script(("38k", "45k", "replaces", 0.99))
    with Memory(user="ada", extractor=extractor, linker=linker, clock=lambda: "2024-08-30") as opened:
        opened.ingest(file)
        opened.retract(next(c.id for c in opened.claims(predicate="lives_in") if c.object == "Faro"))
        opened.remember("Mei", "born_in", "Cork", at="2024-06-13")
        [conflict] = opened.remember("Mei", "born_in", "Sligo", at="2024-06-14").conflicts
        opened.resolve(conflict.id, keep=conflict.claims[0].id)
        yield opened


# The columns to look at, and all of the rows. Where a recipe gives no order, they are a set.
EXPECTED = {
    "Believed now": (
        "o.name",
        {"Lisbon", "Norvik", "41", "tea", "$40", "$1.2k", "£18", "lamp", "August 9", "October 1", "September 9"}
        | {"$45k", "Cork"},
    ),
    "The people": ("person", ["ada", "Mei"]),
    "Sums": ("unit total payments", ["GBP 18.0 1", "USD 1240.0 2"]),
    "What the money went on": ("amount item", {"$40 a kettle", "$35 lamp", "$1.2k ", "£18 "}),
    "What is due": ("day what", ["2024-09-09 dentist", "2024-10-01 report"]),
    "A timeline": ("place until", ["Oslo None", "Berlin 2024-03-01", "Lisbon None"]),
    "What changed in a period": (
        "change claim",
        ["ended ada lives in Berlin", "began ada lives in Lisbon", "ended ada likes jazz"],
    ),
    "What replaced what": (
        "was became until since",
        {
            "Berlin Lisbon 2024-03-01 2024-03-01",
            "Tessel Norvik 2023-02-01 2023-06-01",
            "September 5 October 1 2024-08-09 2024-08-09",
            "$38k $45k 2024-08-20 2024-08-20",
        },
    ),
    "Open conflicts, with their quotes": ("quote", ["Priya hails from Pune.", "Priya hails from Goa."]),
    "All that one message gave": ("claim status", ["ada lives in Berlin superseded"]),
    "The speakers most often overruled": ("speaker overruled", ["ada 1"]),
    "Paths between two entities": ("steps", ["['ada works at Norvik', 'Mei works at Norvik']"]),
    "Who has something in common": ("a.name b.name shared.name", ["Mei ada Norvik"]),
    "Who did what": ("a.action", {"ingest", "retract", "remember", "resolve"}),
}


def rows(memory, recipe, columns):
    def cell(value):
        return str(value.date() if isinstance(value, datetime) else value)

    return [" ".join(cell(row[name]) for name in columns.split()) for row in memory.cypher(RECIPES[recipe])]


@pytest.mark.parametrize("recipe", EXPECTED)
def test_a_recipe_gives_just_the_right_rows(memory, recipe):
    columns, expected = EXPECTED[recipe]
    assert type(expected)(rows(memory, recipe, columns)) == expected


def test_a_fact_said_twice_does_not_rest_on_one_source(memory):
    found = rows(memory, "Facts that rest on one source", "claim")
    assert "ada works at Norvik" in found and not {"Mei works at Norvik", "ada lives in Faro"} & set(found)


def test_denials_connect_nothing(memory):
    assert rows(memory, "The best-connected entities", "entity facts")[:3] == ["ada 8", "Mei 3", "Norvik 2"]


def test_every_recipe_is_tested():
    assert RECIPES.keys() - EXPECTED.keys() == {"Facts that rest on one source", "The best-connected entities"}
