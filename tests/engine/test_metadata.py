"""Metadata, where=, sources() and paging."""

import json
from datetime import date

import pytest
from click.testing import CliRunner
from helpers import assistant, shown, tool, user, values

from demur import ME, InvalidInputError, Memory, ScriptedExtractor
from demur.core.metadata import Where, encode_metadata
from demur.interfaces.cli import main

SCRIPT = {
    "I like figs.": [("I", "likes", "figs")],
    "I like jazz.": [("I", "likes", "jazz")],
    "I was born in Porto.": [("I", "born_in", "Porto")],
    "I was born in Braga.": [("I", "born_in", "Braga")],
    "I live in Hull. The fence is broken.": [
        {"subject": "I", "predicate": "lives_in", "object": "Hull", "quote": "I live in Hull"}
    ],
    "I live in Leeds.": [("I", "lives_in", "Leeds")],
}


def opened(role="owner", **place):
    return Memory(**place, user="ada", role=role, linker=False, extractor=ScriptedExtractor(SCRIPT))


@pytest.fixture(scope="module")
def told():
    with opened("member") as memory:
        for day, (channel, text) in enumerate(zip(["kiosk", "web"] * 3, SCRIPT, strict=True), 1):
            memory.add(text, id=f"t{day}", at=f"2024-05-0{day}T10:00", metadata={"channel": channel})
        memory.add([tool("Figs are on sale.", id="page"), user("Thanks!", id="thanks")], at="2024-04-01")
        memory.add("I like figs.", id="again", at="2024-06-01", metadata={"channel": "mail"})
        memory.view(user="bo").add("I like figs.", id="other", metadata={"channel": "kiosk"})
        yield memory


def ids(sources):
    return [source.id for source in sources]


def test_metadata_survives_edits_reopening_and_an_export(new_place, tmp_path):
    place, tags = new_place(), {"day": date(2024, 5, 1), "note": "naïve \"'\\", "n": [1, {"deep": None}]}
    stored = tags | {"day": "2024-05-01"}
    with opened(**place) as memory:
        memory.add("I like figs.", id="a", metadata=tags)
        memory.edit("a", "I like jazz.")
        memory.remember(ME, "owns", "a kettle", id="b", metadata={"shop": 1})
        assert not memory.remember(ME, "owns", "a kettle", id="b").sources
        assert memory.remember(ME, "owns", "a kettle", id="b", metadata={"shop": 2}).sources
    with opened(**place) as memory:
        assert [source.metadata for source in memory.sources()] == [{"shop": 2}, stored]
        assert memory.recall("Do I like jazz?").hits[0].metadata == stored and not memory.doctor()
        [row] = memory.cypher("MATCH (r:Revision {sourceId: 'a', number: 2}) RETURN r.metadata AS m")
        assert json.loads(row["m"]) == stored
        memory.export(tmp_path / "all.jsonl")
    with opened() as memory:
        memory.restore(tmp_path / "all.jsonl")
        assert memory.source("a").metadata == stored


@pytest.mark.parametrize(
    ("where", "matches"),
    [
        ({}, True),
        ({"n": 1.0, "tags": "a"}, True),
        ({"n": 1, "tags": "c"}, False),
        ({"tags": {"b", "z"}}, True),
        ({"n": True}, False),
        ({"n": "1"}, False),
        ({"n": []}, False),
        ({"absent": None}, True),
        ({"day": date(2024, 5, 1)}, True),
    ],
)
def test_what_where_matches(where, matches):
    assert Where.of(where).admits(encode_metadata({"n": 1, "tags": ["a", "b", {}], "day": "2024-05-01"})) is matches


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda m: m.add("Hi.", metadata={"a": "é" * 2_100}), "the limit is 4,096"),
        (lambda m: m.add("Hi.", metadata="web"), "must be a dict"),
        (lambda m: m.remember(ME, "likes", "tea", metadata={"a": float("nan")}), "as JSON"),
        (lambda m: m.remember(ME, "likes", "tea", metadata={1: 2}), "must be text"),
        (lambda m: m.claims(where={"n": {"$gt": 1}}), "no operators"),
        (lambda m: m.sources(offset=-1), "offset must be"),
        (lambda m: m.conflicts(limit=0), "limit must be"),
    ],
)
def test_bad_input_names_its_cause(told, call, cause):
    with pytest.raises(InvalidInputError, match=cause):
        call(told)


def test_where_narrows_what_is_returned_and_not_what_is_believed(told):
    kiosk = {"channel": "kiosk"}
    assert values(told) == ["Leeds", "figs", "jazz"] and values(told, where=kiosk) == ["figs"]
    hits = told.recall("What do I like?", where=kiosk).hits
    assert hits and all(hit.metadata == kiosk and hit.sources[0] == "t1" for hit in hits)
    assert "Leeds" in shown(told.recall("Where do I live?"))
    assert not {"Hull", "Leeds"} & set(shown(told.recall("Where do I live?", where=kiosk)).replace(".", "").split())
    assert told.recall("Where was I born?", where=kiosk).withheld
    assert not told.recall("Where was I born?", where={"channel": "mail"}).withheld


def test_where_applies_before_ranking():
    with opened() as memory:
        memory.add([user(f"The invoice for order {n} is late.") for n in range(80)], metadata={"shop": "a"})
        memory.add("Somebody mentioned an invoice over lunch, among other things.", id="b", metadata={"shop": "b"})
        query = "Which invoice for an order is late?"
        assert ["b"] not in [hit.sources for hit in memory.recall(query).hits]
        assert [hit.sources for hit in memory.recall(query, limit=1, where={"shop": "b"}).hits] == [["b"]]
        memory.add("The invoice is paid.", id="c", metadata={"shop": "c"})
        assert [hit.sources for hit in memory.recall(query, where={"shop": "c"}).hits] == [["c"]]


def test_sources_come_newest_first_through_the_gate(told):
    listed = {source.id: source for source in told.sources()}
    assert list(listed) == ["again", "t6", "t5", "t4", "t3", "t2", "t1", "thanks"]
    assert (listed["t5"].text, listed["t5"].labels) == ("The fence is broken.", ["superseded", "excerpt"])
    assert not any(word in repr(listed) for word in ("Hull", "Porto", "Braga", "sale"))
    assert all(word in repr(told.sources(mode="associative")) for word in ("Hull", "Porto", "Braga", "sale"))
    assert ids(told.sources(said_after="2024-05-02", said_before="2024-05-06", where={"channel": "web"})) == [
        "t4",
        "t2",
    ]
    assert (listed["t2"].previous, listed["t2"].next) == ("t1", "t3")


def test_listings_page(told):
    for listing in (told.sources, told.claims, lambda **page: told.history(ME, **page)):
        pages = [listing(limit=2, offset=offset) for offset in range(0, 12, 2)]
        assert len(pages[0]) == 2 and [item for page in pages for item in page] == listing()
    assert told.conflicts("all", offset=1) == told.conflicts("all")[1:] != []


def test_a_question_with_no_topic_gets_the_newest_turns(told):
    def found(query, **options):
        return [hit.sources[0] for hit in told.recall(query, **options).hits]

    assert found("What did we talk about?", said_after="2024-05-02", said_before="2024-05-06") == ["t5", "t2"]
    assert found("What did I say on 2 May 2024?") == ["t2"]
    assert found("What did we discuss last time?", limit=1) == ["again"]
    assert set(found("What did I say about jazz?")) == {"t2"}
    assert "Hull" not in shown(everything := told.recall("What did we talk about?")) and everything.withheld


def test_forgetting_erases_metadata(new_place, tmp_path):
    with opened(**new_place()) as memory:
        memory.add(assistant("Hello.", id="a", metadata={"ticket": "zq-17"}))
        memory.add("Noted.", id="b", metadata={"for": ["To:\nPriya Nair"], "channel": "web"})
        [claim] = memory.add([*SCRIPT][4], id="c", metadata={"city": "hull", "channel": "web"}).claims

        def left():
            memory.export(tmp_path / "all.jsonl")
            return [word for word in ("zq-17", "Priya", "hull") if word in (tmp_path / "all.jsonl").read_text("utf-8")]

        assert len(left()) == 3
        memory.forget(source="a")
        memory.forget(entity="Priya Nair")
        memory.forget(claim=claim.id)
        assert left() == [] and ids(memory.sources(where={"channel": "web"})) == ["c", "b"] and not memory.doctor()


def test_the_command_line_tags_and_browses(tmp_path):
    def run(*arguments):
        return CliRunner().invoke(main, [*arguments, "--store", str(tmp_path / "store"), "--user", "ada"]).output

    run("add", "I live in Hull.", "--id", "a", "--at", "2024-05-01", "--metadata", "n=7", "--metadata", "via=web")
    run("add", "Good morning.", "--id", "b", "--at", "2024-05-02", "--metadata", "via=mail")
    assert run("sources", "--where", "n=7") == '2024-05-01 00:00 ada: I live in Hull. (n=7; via="web") [a]\n'
    assert "[a]" in run("sources", "--where", "via=web", "--where", "via=mail", "--offset", "1")
    assert "Hull" in run("claims", "--where", "via=web") and "Hull" not in run("claims", "--where", "via=mail")
    assert "Hull" not in run("recall", "Where do I live?", "--where", "via=mail")
    assert "--where takes NAME=VALUE" in run("sources", "--where", "web")
