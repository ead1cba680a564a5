import json
import os
import random
import re
import stat
from datetime import UTC, datetime, timedelta

import pytest
from chromium import phone
from helpers import say, tool
from scripted_linker import Script
from selenium.webdriver import ActionChains, Keys

from demur import ME, DemurError, Memory, NotFoundError, ScriptedExtractor
from demur.views import replay

HOSTILE = "</script><script>document.title='run'</script><img src=x onerror=\"document.title='run'\"><!-- $data"
GRAPH = "document.getElementById('graph')._cyreg.cy"


def data_of(memory, tmp_path):
    page = memory.show().save(tmp_path / "page.html").read_text(encoding="utf-8")
    return json.loads(re.search(r'type="application/json">(.*?)</script>', page, re.DOTALL)[1])


def states(data, stop, valid_at):
    """Look up each claim's state, as the page does."""
    rows = (dict(zip(data["fields"], row, strict=True)) for row in data["claims"])
    return sorted(
        (row["id"], [state for start, state in row["phases"] if start is None or start <= valid_at.timestamp()][-1])
        for row in rows
        if row["first"] <= stop < row["past"]
    )


def assert_agrees_with_claims(memory, data, valid_times):
    for stop, known_at in enumerate(data["stops"]):
        for valid_at in valid_times:
            found = [pair for pair in states(data, stop, valid_at) if pair[1] != "unsupported"]
            believed = {claim.id for claim in memory.claims(valid_at=valid_at, known_at=known_at)}
            assert found == sorted(
                (c.id, "believed" if c.id in believed else c.labels[0] if c.status == "active" else c.status)
                for c in memory.claims(mode="associative", valid_at=valid_at, known_at=known_at)
            )


def month(number):
    return datetime(2024, number, 1, tzinfo=UTC)


@pytest.mark.parametrize("seed", range(3))
def test_the_page_holds_what_claims_gives_at_every_stop(memory, clock, tmp_path, seed):
    choose = random.Random(seed).choice
    ada = memory.view(user="ada", workspace="team", role="reviewer")
    people = ["Mei", "May", "Mei (ada's sister)"]

    def state():
        choose([ada, memory.view(user="ravi", workspace="team")]).remember(
            choose(people),
            choose(["desk", "desk", "likes"]),
            f"D-{choose(range(3))}",
            id=f"f{choose(range(12))}",
            at=month(choose(range(1, 12))),
            valid_from=choose([None, None, month(choose(range(1, 6)))]),
            valid_until=choose([None, None, month(choose(range(6, 12)))]),
            negated=choose([False, False, False, True]),
            scope=choose(["user", "workspace", "workspace"]),
            origin=choose([None, None, None, "agent", "untrusted"]),
        )

    def claim():
        return choose(ada.claims(mode="associative")).id

    actions = [state] * 9 + [
        lambda: ada.resolve_all(keep=choose(["newest", "oldest", "both"])),
        lambda: ada.reopen(choose(ada.conflicts("all")).id),
        lambda: ada.retract(claim()),
        lambda: ada.approve(claim()),
        lambda: ada.mark(claim(), expires_at=clock.now + timedelta(seconds=9.5)),
        lambda: ada.remove(f"f{choose(range(12))}"),
        lambda: ada.merge_entities("May", "Mei"),
        lambda: ada.unmerge_entities("May", "Mei"),
    ]
    for _ in range(45):
        try:
            choose(actions)()
        except (DemurError, IndexError):
            continue
    for reader in (ada, memory.view(user="root", role="owner")):
        data = data_of(reader, tmp_path)
        assert len(data["stops"]) > 10
        assert_agrees_with_claims(reader, data, [month(1) - timedelta(days=1), month(3), month(6), month(12)])


@pytest.mark.parametrize(("limit", "value"), [("MAX_STOPS", 6), ("_REFOLD_BUDGET", 50)])
def test_a_long_record_keeps_fewer_stops_and_each_is_exact(memory, clock, tmp_path, monkeypatch, limit, value):
    monkeypatch.setattr(replay, limit, value)
    for number in range(1, 13):
        memory.remember("Mei", "works_at", f"P-{number}", id="crm", at=month(number), replace=True)
        if number == 5:
            clock.now += timedelta(days=30)
    data = data_of(memory, tmp_path)
    counts = [len(states(data, stop, month(1))) for stop in range(len(data["stops"]))]
    assert len(counts) <= 10 and {1, 5, 12} <= set(counts)
    assert_agrees_with_claims(memory, data, [month(2), month(11)])


def test_a_conflict_across_slots_follows_its_other_side(clock, tmp_path):
    memory = Memory(user="ada", clock=clock, linker=Script(("vegetarian", "steak", "clashes", 0.6)))
    say(memory, "2024-01-10 I am a vegetarian.", "2024-02-10 I eat steak every week.")
    [suspected] = memory.conflicts("suspected")
    memory.confirm(suspected.id)
    memory.remove("t2")
    data = data_of(memory, tmp_path)
    assert {state for _, state in states(data, len(data["stops"]) - 3, month(6))} == {"disputed"}
    assert_agrees_with_claims(memory, data, [month(6)])


def test_a_likely_change_shows_from_when_it_was_said(clock, tmp_path):
    memory = Memory(user="ada", clock=clock, linker=Script(("Norvik", "Pellam", "replaces", 0.6)))
    say(memory, "2024-01-10 I work at Norvik.", "2024-04-10 my new job at Pellam is going well")
    data = data_of(memory, tmp_path)
    rows = [dict(zip(data["fields"], row, strict=True)) for row in data["claims"]]
    latest = [row for row in rows if "Norvik" in row["text"]][-1]
    assert [state for _, state in latest["phases"]] == ["upcoming", "believed", "outdated"]
    assert ["Pellam" in data["quotes"][place][0] for place in latest["outdated_by"]] == [True]


def test_the_file_holds_nothing_unreadable_or_forgotten(memory, tmp_path):
    memory.view(user="quillon", workspace="team").remember("ada", "lives_in", "Zzyzxville")
    memory.add("I like jazz. I own a theremin.")
    memory.forget(claim=memory.claims(predicate="owns")[0].id)
    file = memory.show().save(tmp_path / "page.html")
    page = file.read_text(encoding="utf-8")
    assert "jazz" in page and not re.search("Zzyzxville|quillon|theremin", page)
    assert os.name == "nt" or stat.S_IMODE(file.stat().st_mode) == 0o600
    with pytest.raises(NotFoundError, match="no entity"):
        memory.show("Zzyzxville")


class Browser:
    def __init__(self, driver, folder):
        self.driver, self.folder = driver, folder

    def open(self, explorer):
        self.driver.get(explorer.save(self.folder / "page.html").as_uri())

    def __getitem__(self, name):
        return self.driver.find_element("id", name)

    def edges(self, tone):
        script = f"return {GRAPH}.edges('.{tone}').filter(edge => edge.visible()).map(edge => edge.data('claim'))"
        return set(self.driver.execute_script(script))

    def names(self):
        return self.driver.execute_script(f"return {GRAPH}.nodes(':visible').map(node => node.data('label'))")

    def click(self, selector):
        """Click a node or an edge with the mouse."""
        script = (
            f"const it = {GRAPH}.$(arguments[0]); return it.isNode() ? it.renderedPosition() : it.renderedMidpoint()"
        )
        point, size = self.driver.execute_script(script, selector), self["graph"].size
        offset = point["x"] - size["width"] / 2, point["y"] - size["height"] / 2
        ActionChains(self.driver, duration=0).move_to_element_with_offset(self["graph"], *offset).click().perform()


@pytest.fixture
def browser(driver, tmp_path):
    yield Browser(driver, tmp_path)
    assert driver.get_log("browser") == []  # no error, and nothing that the page's policy had to block


@pytest.fixture
def story(memory):
    say(
        memory,
        "2024-01-10 I live in Turin. I was born in Porto.",
        "2024-06-01 I moved to Lille in March.",
        "2024-07-01 I was born in Braga.",
    )
    memory.remember("Zoë", "works_at", "Norvik", valid_from="2024-02-01", valid_until="2024-05-01", evidence="Payroll")
    memory.add(tool("Mei works at Pellam."))
    return memory


def test_both_sliders_show_what_claims_gives(browser, story):
    story.resolve_all(keep="oldest")
    browser.open(story.show())
    seen = set()
    for known in range(int(browser["known"].get_attribute("max")) + 1):
        browser["known"].send_keys(Keys.RIGHT if known else Keys.HOME)
        for valid in range(int(browser["valid"].get_attribute("max")) + 1):
            browser["valid"].send_keys(Keys.RIGHT if valid else Keys.HOME)
            times = {
                "valid_at": browser["valid-day"].get_attribute("value"),
                "known_at": browser["known-day"].text.removesuffix(" UTC"),
            }
            believed, disputed = browser.edges("believed"), browser.edges("disputed")
            assert believed == {claim.id for claim in story.claims(**times)}
            assert believed | disputed == {claim.id for claim in story.claims(mode="current", **times)}
            seen.add((frozenset(believed), frozenset(disputed)))
    assert len(seen) > 6 and any(disputed for _, disputed in seen)


def test_a_click_shows_evidence_or_a_timeline(browser, story):
    browser.open(story.show())
    assert "Were you born in Porto or in Braga?" in browser["panel"].text and "Turin" not in browser.names()
    browser.click(f"[claim='{story.claims(ME, 'lives_in')[0].id}']")
    assert "I moved to Lille in March." in browser["panel"].text and "2024-06-01 · t2" in browser["panel"].text
    browser.click("[label='ada']")
    assert re.search(r"Turin\s+superseded\s+2024-01-10 to 2024-03\s+.*Lille\s+believed", browser["panel"].text)
    browser["rest"].click()
    assert "Turin" in browser.names()


def test_search_finds_names_and_quotes(browser, story):
    browser.open(story.show())
    browser["search"].send_keys("payroll")
    assert "Zoë works at Norvik" in browser["panel"].text and "Lille" not in browser["panel"].text
    browser["search"].send_keys("s")
    assert "Nothing" in browser["panel"].text
    browser["search"].clear()
    browser["search"].send_keys("zoe", Keys.ENTER)
    assert "2024-02-01 to 2024-05-01" in browser["panel"].text and "Zoë" in browser.names()


def test_markup_is_shown_as_text_in_a_file_and_in_a_notebook(browser, memory):
    odd = memory.view(user=HOSTILE)
    odd.remember(ME, "likes", HOSTILE, id=HOSTILE, evidence=f"Quote: {HOSTILE}")
    (notebook := browser.folder / "notebook.html").write_text(odd.show()._repr_html_(), encoding="utf-8-sig")
    for framed in (False, True):
        if framed:
            browser.driver.get(notebook.as_uri())
            browser.driver.switch_to.frame(0)
        else:
            browser.open(odd.show())
        browser["search"].send_keys("quote", Keys.ENTER)
        assert f"Quote: {HOSTILE}" in browser["panel"].text and HOSTILE in browser["reader"].text
        assert browser.driver.execute_script("return [document.title, document.images.length]") == ["demur explorer", 0]


def test_a_large_store_opens_on_a_neighbourhood_and_search_reaches_the_rest(browser):
    facts = [("ada", "likes", f"Band {n}") for n in range(60)] + [(f"Clerk {n}", "desk", f"D-{n}") for n in range(60)]
    facts += [("ada", "born_in", "Hull"), ("ada", "born_in", "York")]
    script = {" ".join(fact): [fact] for fact in facts}
    with Memory(user="ada", extractor=ScriptedExtractor(script)) as memory:
        memory.add(list(script))
        browser.open(memory.show())
        assert "ada" in browser.names() and 10 < len(browser.names()) <= 30 and len(browser.edges("disputed")) == 2
        browser["search"].send_keys("clerk 4", Keys.ENTER)
        assert sorted(browser.names()) == ["Clerk 4", "D-4"]
        browser.open(memory.show("Clerk 7"))
        assert sorted(browser.names()) == ["Clerk 7", "D-7"]


def test_an_empty_memory_says_so(browser, memory):
    browser.open(memory.show())
    browser["valid"].send_keys(Keys.HOME)
    assert "holds no claims" in browser["panel"].text


def test_the_times_shown_reproduce_the_view_when_things_change_within_a_day(browser, memory, clock):
    clock.now += timedelta(microseconds=123_456)
    say(memory, "2024-01-10 I live in Berlin.", "2024-06-01T15:00 I moved to Lisbon.")
    for number, hour in enumerate(("09:30", "09:30:20", "09:30:20.000400", "17:00")):
        clock.now -= timedelta(microseconds=999_700)  # so that records come within a millisecond of one another
        memory.remember("Mei", "lives_in", f"Flat {number}", id="crm", valid_from=f"2024-08-01T{hour}", replace=True)
    browser.open(memory.show())

    def believed():
        valid = f"{browser['valid-day'].get_attribute('value')} {browser['valid-time'].text}"
        times = {"valid_at": valid, "known_at": browser["known-day"].text}
        found = memory.claims(**{name: time.removesuffix(" UTC") for name, time in times.items()})
        assert browser.edges("believed") == {claim.id for claim in found}
        return {claim.object for claim in found}

    seen = set()
    for slider in ("known", "valid"):
        for stop in range(int(browser[slider].get_attribute("max")) + 1):
            browser[slider].send_keys(Keys.RIGHT if stop else Keys.HOME)
            seen |= believed()
    assert seen == {"Berlin", "Lisbon", "Flat 0", "Flat 1", "Flat 2", "Flat 3"}
    browser["valid-day"].send_keys("06012024")
    assert believed() == {"Berlin"}


def test_search_finds_passages_and_marks_what_matched(browser, clock):
    script = {"My dentist is O'Neill, by the old harbour.": [("ada", "visits", "O'Neill")]}
    with Memory(user="ada", clock=clock, extractor=ScriptedExtractor(script), linker=False) as memory:
        memory.add([*script, "Chatter, " * 40 + "then Zoë’s van broke down."])
        browser.open(memory.show())

    def marks(query):
        browser["search"].send_keys(Keys.CONTROL, "a")
        browser["search"].send_keys(query)
        return [mark.text for mark in browser["panel"].find_elements("css selector", "mark")]

    assert marks("zoe's") == ["Zoë’s"] and "van broke down" in browser["panel"].text
    assert len(browser["panel"].text) < 200
    assert set(marks("o’neill")) == {"O'Neill"}
    marks("harbour")
    assert browser["panel"].find_element("css selector", ".row mark").text == "harbour"


@pytest.fixture(scope="module")
def busy():
    """The explorer on one claim without a date and sixty with."""
    with Memory(user="ada", linker=False) as memory:
        memory.remember(ME, "born_in", "Hull")
        for number in range(60):
            memory.remember(ME, "likes", f"Band {number}", valid_from=month(1) + timedelta(days=number))
        yield memory.show("ada")


def test_the_reader_keeps_their_place(browser, busy):
    def place():
        script = "return [arguments[0].scrollTop, arguments[0].querySelectorAll('.row').length]"
        return [*browser.driver.execute_script(script, browser["panel"]), browser["search"].get_attribute("value")]

    browser.open(busy)
    browser["search"].send_keys("likes band")
    browser["panel"].find_element("css selector", "[value='more Claims']").send_keys(Keys.ENTER)
    row = browser["panel"].find_elements("css selector", ".row")[45]
    text = row.text
    row.send_keys(Keys.SHIFT)
    before = place()
    assert before[0] > 0 and before[1] > 45
    row.send_keys(Keys.ENTER)
    assert "EVIDENCE" in browser["panel"].text and place()[2] == "likes band"
    browser.driver.switch_to.active_element.send_keys(Keys.ENTER)  # Back
    assert place() == before and browser.driver.switch_to.active_element.text == text
    browser["known"].send_keys(Keys.HOME, Keys.END)
    browser["valid"].send_keys(Keys.LEFT)
    assert place() == before and browser.driver.switch_to.active_element == browser["valid"]


def test_on_a_phone_labels_can_be_read_and_the_timeline_fills_the_screen(browser, busy):
    with phone(browser.driver):
        browser.open(busy)
        rows = browser["panel"].find_elements("css selector", ".row")
        bottom = browser["panel"].rect["y"] + browser["panel"].rect["height"]
        assert "Band 0" in rows[0].text and "Hull" in rows[-1].text and rows[7].rect["y"] < bottom
        browser["panes"].find_element("css selector", "[value='graph']").click()
        script = f"return {GRAPH}.elements().map(it => it.numericStyle('font-size') * {GRAPH}.zoom())"
        assert min(browser.driver.execute_script(script)) >= 10
        assert browser.driver.execute_script("return document.documentElement.scrollWidth") == 390


def test_a_timeline_shows_an_event_once_and_on_its_day(browser, memory):
    memory.remember(ME, "likes", "jazz", valid_from="2023-01-01")
    memory.add("Yesterday I went to a council meeting for adoption.", at="2023-07-08")
    browser.open(memory.show("ada"))
    rows = [row for row in browser["panel"].find_elements("css selector", ".row") if "2023-07-07" in row.text]
    assert len({row.text for row in rows}) == len(rows) > 0
    assert [bar.rect["width"] < 15 for bar in rows[0].find_elements("css selector", ".track i")] == [True]


def test_an_open_dispute_about_the_past_is_not_called_ended(browser, memory):
    for place in ("Hull", "York"):
        memory.remember("Mei", "lives_in", place, valid_from="2020-01-01", valid_until="2021-01-01")
    browser.open(memory.show())
    for shown in (browser["panel"].text, memory.conflicts()[0]._repr_html_()):
        assert shown.count("disputed") == 2 and "ended" not in shown
