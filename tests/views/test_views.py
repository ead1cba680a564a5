import copy
import io
import pickle
import re
import subprocess
import sys
from datetime import date
from html.parser import HTMLParser

import ipywidgets
import networkx as nx
import pytest
from click.testing import CliRunner
from helpers import say, tool, values

from demur import ME, InvalidInputError, Memory, MissingExtraError, ScriptedExtractor
from demur.interfaces.cli import main

MARKUP = "<img src=x onerror=alert(1)>&amp;</div>\x1b[2J\u202e\x00\ufffe"


class Page(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(markup)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def test_importing_loads_no_notebook_library():
    code = "import sys, demur; print({'pandas', 'IPython', 'ipywidgets'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


class TestReprs:
    @pytest.fixture
    def results(self, memory):
        """One result of each kind, with markup and control codes wherever text can be."""
        odd = memory.view(user=MARKUP)
        odd.remember(ME, "born_in", "Porto", id=MARKUP, evidence=MARKUP)
        receipt = odd.remember(ME, "born_in", MARKUP)
        [liked] = odd.remember(MARKUP, "likes", MARKUP).claims
        odd.add(f"The marker reads {MARKUP}")
        recall = odd.recall(f"Where was I born? The marker {MARKUP}")
        found = [receipt, recall, recall.hits, recall.hits[0], recall.withheld, recall.explain(), odd.conflicts()]
        found += [liked, liked.evidence[0], odd.history(ME), odd.profile(), odd.source(MARKUP), odd.audit()]
        decided = odd.resolve_all(keep="oldest", reason=MARKUP)
        return [*found, decided, odd.conflicts("all")[0], odd.why(odd.claims()[0].id), odd.forget(claim=liked.id)]

    def test_stored_text_stays_text(self, results):
        for result in results:
            page = Page(result._repr_html_())
            assert "img" not in page.tags
            assert "<img src=x onerror=alert(1)>&amp;</div>" in page.text and "onerror" in repr(result)
            assert not re.search("[\x00\x1b\u202e]", repr(result) + page.text)

    def test_a_conflict_shows_its_question_its_quotes_and_its_outcome(self, memory, dispute):
        settled = memory.resolve(dispute.id, keep=dispute.claims[0].id, reason="her passport")
        for text in (repr(settled), str(settled), Page(settled._repr_html_()).text):
            assert all(part in text for part in (dispute.id, dispute.question, "I was born in Braga.", "her passport"))

    def test_a_recall_names_disputed_values_only_in_its_question(self):
        text = "I was born in Porto and I like jazz."
        script = {text: [("ada", "born_in", "Porto"), ("ada", "likes", "jazz")]}
        with Memory(user="ada", extractor=ScriptedExtractor(script)) as memory:
            memory.add(text)
            memory.remember(ME, "born_in", "Braga")
            result = memory.recall("Where was I born, and do I like jazz?")
        assert "Porto" in result.hits[0].claim.evidence[0].quote
        for shown in (repr(result), Page(result._repr_html_()).text):
            before, after = shown.split(result.withheld[0].question)
            assert "jazz" in shown and not re.search("Porto|Braga", before + after)

    def test_a_notebook_shows_the_start_of_a_long_list_and_a_repr_all_of_it(self, memory):
        rows = memory.cypher("UNWIND range(1, 70) AS n RETURN n * 1000 AS thousands")
        text = Page(rows._repr_html_()).text
        assert "thousands" in text and "50000" in text and "51000" not in text and "20 more" in text
        assert "70000" in repr(rows) and repr(rows[:0]) == "[]"


class TestFrames:
    def test_every_list_of_results_converts(self, memory, dispute):
        recall, why = memory.recall("Where was I born? Jazz?"), memory.why(dispute.claims[0].id)
        lists = [memory.claims(), memory.claims()[:1], memory.history(ME), memory.conflicts(), memory.audit()]
        lists += [recall.hits, recall.withheld, recall.explain().hits, why.evidence, dispute.claims]
        lists += [memory.source("m1").revisions, memory.profile()["likes"], memory.resolve_all(keep="both")]
        for found in lists:
            assert len(found.to_pandas()) == len(found) > 0
            assert pickle.loads(pickle.dumps(found)) == copy.deepcopy(found) == found

    def test_times_are_times_even_when_there_are_none(self, memory):
        empty = memory.claims().to_pandas()
        memory.remember("Ely", "founded_by", "Etheldreda", valid_from="0673-01-01T00:00+02:00")
        frame = memory.claims().to_pandas()
        for found in (empty, frame):
            assert {str(found[name].dtype) for name in ("valid_from", "valid_until")} == {"datetime64[us, UTC]"}
        assert type(frame.status[0]) is str


class TestNetworkx:
    @pytest.mark.parametrize("mode", ["strict", "current", "historical", "associative"])
    def test_its_edges_are_the_claims(self, memory, clock, dispute, mode):
        then = clock()
        say(memory, "2024-01-10 I live in Turin.", "2024-06-01 I moved to Lille in March.")
        memory.add(tool("Mei works at Norvik."))
        memory.view(user="ravi").add("I like figs.")
        for times in ({}, {"valid_at": "2024-02-01"}, {"known_at": then}):
            edges = memory.to_networkx(mode=mode, **times).edges(keys=True, data="status")
            assert set(edges) == {(c.subject, c.object, c.id, c.status) for c in memory.claims(mode=mode, **times)}

    def test_spellings_meet_and_namesakes_stay_apart(self, memory):
        memory.remember("Sam (ada's sister)", "works_at", "Norvik")
        memory.remember("Sam (ada's dentist)", "likes", "NORVIK", negated=True)
        memory.remember("Norvik", "staff", 39)
        graph = memory.to_networkx()
        assert dict(graph.nodes(data="kind")) == {
            "Sam (ada's sister)": "entity",
            "Sam (ada's dentist)": "entity",
            "Norvik": "entity",
            "39": "value",
        }
        [(_, _, edge)] = graph.edges("Sam (ada's dentist)", data=True)
        assert (edge["negated"], edge["label"]) == (True, "does not like")

    def test_any_text_survives_graphml(self, memory):
        memory.view(user=MARKUP, workspace="team").remember(MARKUP, "likes", "🎻 \ud800", id=MARKUP, scope="workspace")
        graph, file = memory.to_networkx(), io.BytesIO()
        nx.write_graphml(graph, file)
        read = nx.parse_graphml(file.getvalue(), force_multigraph=True)
        assert list(read.edges(keys=True, data="text")) == list(graph.edges(keys=True, data="text")) != []

    def test_bad_arguments_are_explained(self, memory):
        with pytest.raises(InvalidInputError, match="Unknown mode"):
            memory.to_networkx(mode="loose")


def test_the_commands_write_files_beside_a_writer(tmp_path):
    def demur(*arguments):
        return CliRunner().invoke(main, [*map(str, arguments), "--store", str(tmp_path / "store"), "--user", "ada"])

    with Memory(tmp_path / "store", user="ada") as memory:
        say(memory, "2024-01-10 I live in Turin.", "2024-06-01 I moved to Lille in March.")
        assert demur("graphml", tmp_path / "then.graphml", "--valid-at", "2024-02-01").exit_code == 0
        assert demur("explore", "turin", "-o", tmp_path / "page.html").exit_code == 0
    assert list(nx.read_graphml(tmp_path / "then.graphml").edges()) == [("ada", "Turin")]
    assert "I moved to Lille in March." in (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "There is no entity 'Hull'" in demur("explore", "Hull", "-o", tmp_path / "page.html").output
    assert "Cannot write" in demur("explore", "-o", tmp_path / "missing" / "page.html").output
    assert "Could not open" in demur("graphml", tmp_path / "missing" / "all.graphml").output
    assert "Unknown mode" in demur("graphml", tmp_path / "then.graphml", "--mode", "loose").output
    assert nx.read_graphml(tmp_path / "then.graphml")


def parts(widget, kind):
    found = [widget] if isinstance(widget, kind) else []
    return found + [part for child in getattr(widget, "children", ()) for part in parts(child, kind)]


def press(widget, label):
    [button] = (button for button in parts(widget, ipywidgets.Button) if label in button.description)
    button.click()
    return " ".join(Page(part.value).text for part in parts(widget, ipywidgets.HTML))


class TestReview:
    def test_a_button_resolves_with_the_reason_typed(self, memory, dispute):
        widget = memory.review()
        parts(widget, ipywidgets.Text)[0].value = "her passport"
        assert "No conflict awaits" in press(widget, "Porto")
        assert values(memory, "born_in") == ["Porto"]
        assert memory.conflicts("resolved")[0].resolution.reason == "her passport"

    def test_a_conflict_can_be_skipped_and_another_settled_as_a_change(self, memory, dispute):
        memory.remember("Mei", "lives_in", "Hull", at="2024-07-01")
        memory.remember("Mei", "lives_in", "York", at="2024-07-01")
        widget = memory.review()
        assert "2 of 2" in press(widget, "Skip")
        parts(widget, ipywidgets.DatePicker)[0].value = date(2024, 9, 1)
        assert dispute.question in press(widget, "York")
        assert values(memory, "lives_in", valid_at="2024-08-01") == ["Hull"] and values(memory, "lives_in") == ["York"]

    def test_a_refusal_is_shown_and_decides_nothing(self, memory):
        for place in ("Hull", MARKUP):
            memory.remember("Mei", "born_in", place, scope="workspace")
        shown = press(memory.review(), "Keep both")
        assert "The role 'member' may not resolve" in shown and "<img" in shown and memory.conflicts()
        press(memory.view(user="ravi", workspace="team", role="reviewer").review(), "Keep neither")
        assert not memory.conflicts() and not memory.claims()

    def test_a_side_that_was_not_shown_is_not_decided_on(self, memory, dispute):
        widget = memory.review()
        memory.remember(ME, "born_in", "Faro")
        shown = press(widget, "Porto")
        assert "nothing was decided" in shown and "Faro" in shown and memory.conflicts()

    def test_a_second_press_does_not_fall_on_the_next_conflict(self, memory, dispute):
        for place in ("Hull", "York"):
            memory.remember("Mei", "born_in", place)
        widget = memory.review()
        [first] = (button for button in parts(widget, ipywidgets.Button) if button.description == "Keep both")
        first.click()
        first.click()
        shown = press(widget, "Keep both")
        assert len(memory.conflicts()) == 1 and "Kept: both" in shown and "nothing was decided" not in shown

    def test_a_change_is_not_dropped_for_want_of_its_date(self, memory, dispute):
        widget = memory.review()
        assert parts(widget, ipywidgets.DatePicker)[0].disabled  # so a date cannot be begun without the tick
        parts(widget, ipywidgets.Checkbox)[0].value = True
        assert "not complete" in press(widget, "Braga")
        parts(widget, ipywidgets.DatePicker)[0].value = date(2024, 9, 1)
        shown = press(widget, "Keep both")
        assert "needs one side" in shown and "keep=" not in shown and memory.conflicts()

    def test_a_secret_is_not_shown(self, memory):
        for password in ("Tr0ub4dor&3", "Xk9-zebra-77"):
            memory.add(f"My wifi password is {password}", at="2024-01-10")
        widget = memory.review()
        shown = press(widget, "Skip") + str([button.description for button in parts(widget, ipywidgets.Button)])
        assert (
            "password is right" in shown
            and "zebra" not in shown
            and "zebra" in repr(memory.conflicts()[0].claims[1].text)
        )

    def test_the_extra_is_named_when_it_is_missing(self, memory, monkeypatch):
        monkeypatch.setitem(sys.modules, "ipywidgets", None)
        with pytest.raises(MissingExtraError, match=r"demur\[notebook\]"):
            memory.review()
