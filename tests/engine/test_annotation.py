"""What Cypher has beyond the stored tables: values, aliases and mentions."""

from datetime import date

import pytest

from demur import ME, EntityType, Memory, Ontology, ScriptedExtractor
from demur.core.statements import restated
from demur.english.naming import Names, reads_as_name

MENTIONS = """MATCH (e:Entity {name: $name})-[m:MENTIONED_IN]->(r:Revision)
RETURN r.sourceId AS id, substring(r.text, m.spanStart + 1, m.spanEnd - m.spanStart) AS words ORDER BY id"""


class Priced(ScriptedExtractor):
    def extract(self, turns, ontology):
        readings = super().extract(turns, ontology)
        for reading in readings:
            reading.statements = [
                restated(s, details=(("price", "$40"),)) if s.predicate == "owns" else s for s in reading.statements
            ]
        return readings


def test_objects_are_values_and_every_naming_turn_is_a_mention(new_place):
    script = {
        "My sister Sam uses Postgres.": [
            {"subject": "Sam", "qualifier": "ada's sister", "predicate": "uses", "object": "Postgres"}
        ],
        "I got a kettle for $40.": [("I", "owns", "kettle")],
    }
    ontology = Ontology(entity_types=[EntityType(name="tool", aliases={"PG": "Postgres"})])
    with Memory(**new_place(), user="ada", linker=False, extractor=Priced(script), ontology=ontology) as memory:
        turns = ["Is sam around?", *script, "Samuel likes pg.", "Ask Sam about postgres.", "Sam again.", "IBM rang."]
        for number, text in enumerate(turns):
            memory.add(text, id=f"t{number}")
        memory.remove("t5")
        memory.view(user="bo").add("Sam is mine.", id="other")
        memory.remember(ME, "earns", "$75k a year")
        memory.remember("the report", "due_on", "April 20", at="2025-03-01T00:30+02:00")
        memory.remember(ME, "works_at", "International Business Machines")
        memory.remember("Sam (ada's sister)", "also_called", "Sammy", id="t9")

        def mentions(name):
            return [tuple(row.values()) for row in memory.cypher(MENTIONS, {"name": name}) if row["id"] != "t9"]

        assert mentions("Sam") == [("t0", "sam"), ("t1", turns[1]), ("t4", "Sam")]
        assert mentions("Postgres") == [("t1", turns[1]), ("t3", "pg"), ("t4", "postgres")]
        aliased = memory.cypher("MATCH (e:Entity) WHERE size(e.aliases) > 0 RETURN e.name, e.aliases")
        assert dict(row.values() for row in aliased) == {
            "Sam": ["Sammy"],
            "Postgres": ["pg"],
            "International Business Machines": ["IBM"],
        }
        returned = "c.predicate, c.objectNumber, c.objectUnit, c.objectDate, c.details"
        values = {p: rest for p, *rest in map(dict.values, memory.cypher(f"MATCH (c:Claim) RETURN {returned}"))}
        assert values["earns"] == [75_000, "USD/year", None, {}]
        assert values["due_on"] == [None, None, date(2025, 4, 20), {}]
        assert values["owns"] == [None, None, None, {"price": "$40"}]
        priced = "MATCH (c:Claim) WHERE map_extract(c.details, 'price') = ['$40'] RETURN c.object AS o"
        assert memory.cypher(priced) == [{"o": "kettle"}]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("From New York to York.", ["New York", "York"]),
        ("Yorkshire has C++ and .NET, not C.", ["C++", ".NET", "C"]),
        ("Will you mark it? It will do. Ask Will or Mark.", ["Will", "Mark"]),
        ("I don't know ZOË's plan, or @Don's.", ["ZOË", "Don"]),
    ],
)
def test_names_are_found_whole_and_told_from_words(text, found):
    names = Names(["new york", "york", "c", "c++", ".net", "will", "mark", "don", "zoë"])
    assert [text[slice(*span)] for span in names.find(text) if reads_as_name(text, span)] == found
