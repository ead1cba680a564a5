"""The page of `demur serve`, in a real browser against a running server. Each test has a user of its own."""

import time

import pytest
from chromium import GAPS_MS, click_twice, phone, until
from demur_server import Served
from helpers import assistant, say, user
from scripted_linker import Script
from selenium.webdriver import ActionChains, Keys

from demur import Memory

SEEN_SECONDS = 0.85  # the page takes no press on what has been in view for less

HOSTILE = "<img src=x onerror=\"document.title='run'\"></script>"
USERS = [f"user{number}" for number in range(20)]
TOKENS = {f"{name}-0123456789abcdef": {"user": name, "workspace": name} for name in ("mover", *USERS)}
TOKENS["backend-0123456789abcdef"] = {"kind": "backend"}

_unused = iter(USERS)


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    store = tmp_path_factory.mktemp("page") / "store"
    with Memory(store, user="mover", linker=Script(("Norvik", "Pellam", "replaces", 0.6))) as memory:
        say(memory, "2024-01-10 I work at Norvik.", "2024-04-10 my new job at Pellam is going well")
    with Served(store, tokens=TOKENS) as server:
        yield server


class Page:
    def __init__(self, driver, served, name):
        self.driver, self.served, self.name, self.token = driver, served, name, f"{name}-0123456789abcdef"

    def api(self, call, **arguments):
        return self.served.client(self.token)(call, **arguments)

    def dispute(self, subject, *places, **options):
        for place in places:
            self.api("remember", subject=subject, predicate="born_in", object=place, **options)

    def values(self, **options):
        return sorted(claim["object"] for claim in self.api("claims", **options))

    def open(self, view="inbox"):
        self.driver.get(f"{self.served.url}/healthz")
        self.driver.execute_script("sessionStorage.setItem('token', arguments[0])", self.token)
        self.driver.get(f"{self.served.url}/#{view}")

    def all(self, selector):
        return self.driver.find_elements("css selector", selector)

    def one(self, selector):
        return until(self.driver, lambda: [found for found in self.all(selector) if found.is_displayed()])[0]

    def shows(self, selector, words):
        """Wait for the words, and then until what has appeared counts as seen."""
        until(self.driver, lambda: any(words in found.text for found in self.all(selector)))
        time.sleep(SEEN_SECONDS)
        return self.one(selector).text

    def button(self, label):
        return until(self.driver, lambda: self.driver.find_elements("xpath", f"//button[contains(., '{label}')]"))[0]

    def press(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()


@pytest.fixture
def page(driver, served):
    yield Page(driver, served, next(_unused))
    assert [entry for entry in driver.get_log("browser") if entry["source"] != "network"] == []


def test_a_dispute_is_settled_and_undone_and_the_api_agrees_after_a_restart(page, served):
    talk = [assistant("Which town goes on the form?"), user("Easy. I was born in Porto."), assistant("Porto it is.")]
    page.api("add", content=talk, at="2024-01-10")
    page.api("add", content="I was born in Braga.", at="2024-06-01")
    page.dispute("Mei", "Hull", "York")
    page.open()
    shown = page.shows("#card", "Were you born in Porto or in Braga?")
    assert all(part in shown for part in ("Which town goes on the form?", "Jan 10, 2024", "Jun 1, 2024", page.name))
    left, right = page.all(".side")
    assert left.rect["y"] == right.rect["y"] and page.all("mark")[0].text == "I was born in Porto."
    page.press("2")
    page.shows("#card", "Mei")
    assert page.values(predicate="born_in") == ["Braga"]
    page.press("u")
    page.shows("#card", "Porto or in Braga")
    assert page.values(predicate="born_in") == []
    page.one(".reason").send_keys("passport 2b")
    page.button("Keep this").click()
    page.shows("#card", "Mei")
    page.press("b")
    page.shows("#card", "Nothing to settle")
    page.one("#past summary").click()
    page.shows("#decided", "Both are kept")
    page.one("#decided button").click()
    page.shows("#card", "Mei")

    assert served.stop() == 0
    page.shows("#trouble", "does not answer")
    served.start()
    until(page.driver, lambda: not page.all("#trouble")[0].is_displayed())
    [settled], [waiting] = page.api("conflicts", status="resolved"), page.api("conflicts")
    assert (settled["resolution"]["reason"], waiting["claims"][0]["subject"]) == ("passport 2b", "Mei")
    assert page.values(predicate="born_in") == ["Porto"]


def test_no_second_click_or_key_decides_what_was_not_seen(page):
    for number in range(len(GAPS_MS) + 2):
        page.dispute(f"Clerk {number}", "Hull", "York")
    page.open()
    for done, gap in enumerate(GAPS_MS):
        page.shows("#card h2", f"Clerk {done}")
        click_twice(page.driver, page.button("Both are true"), gap)
        assert "Nothing was changed" not in page.shows("#toast", "kept")
        page.shows("#count", str(len(GAPS_MS) + 1 - done))
        assert len(page.api("conflicts", status="resolved")) == done + 1
    drumming = """const done = arguments[0]; let left = 12;
        const timer = setInterval(() => {
          document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "1", bubbles: true }));
          if (!--left) done(clearInterval(timer));
        }, 150);"""
    page.driver.execute_async_script(drumming)
    page.shows("#count", "1")
    assert len(page.api("conflicts")) == 1


def test_a_side_that_arrives_later_is_shown_before_anything_is_decided(page):
    page.dispute("Mei", "Hull", "York")
    page.open()
    page.shows("#card", "York")
    page.driver.execute_script("Object.defineProperty(document, 'hidden', { value: true })")  # it stops looking
    page.dispute("Mei", "Leeds")
    page.press("1")
    page.shows("#card", "Leeds")
    assert page.values() == []
    page.press("3")
    page.shows("#card", "Nothing to settle")
    assert page.values() == ["Leeds"]


def test_words_that_are_forgotten_leave_the_card_and_what_is_typed_stays(page):
    page.api("add", content=[user("Quinces again.", id="aside"), user("I was born in Porto.")])
    page.api("add", content="I was born in Braga.")
    page.open()
    page.shows("#card", "Quinces")
    page.one(".reason").send_keys("her passport")
    page.api("forget", source="aside")
    until(page.driver, lambda: "Quinces" not in page.one("#card").text)
    assert page.one(".reason").get_attribute("value") == "her passport"


def test_a_change_needs_its_whole_date(page):
    for place in ("Hull", "York"):
        page.api("remember", subject="Mei", predicate="lives_in", object=place, at="2024-01-10")
    page.open()
    page.shows("#card", "York")
    page.press("c", Keys.BACKSPACE)
    page.shows("#card", "Since")
    page.press(Keys.ENTER)
    page.one("#card h2").click()
    page.press("2", "n")
    time.sleep(0.3)
    assert len(page.api("conflicts")) == 1 and not page.button("Keep this").is_enabled()
    page.one("[type=date]").send_keys("09012024", Keys.ENTER)
    page.shows("#toast", "Since Sep 1, 2024")
    assert (page.values(valid_at="2024-08-01"), page.values()) == (["Hull"], ["York"])


def test_undoing_leaves_a_suspicion_and_a_likely_change_as_they_were(page, served):
    page = Page(page.driver, served, "mover")
    page.dispute("Mei", "Hull")
    page.dispute("Mei", "York", origin="agent")

    def state():
        return page.api("conflicts", status="all"), page.api("links", status="all"), page.api("claims")

    before = state()
    page.open()
    for kind, key in [("Suspected", "2"), ("Likely change", "2"), ("Likely change", "b")]:
        page.shows("#queue", kind)
        page.button(kind).click()
        page.shows("#card .badge", kind)
        page.press(key)
        page.shows("#count", "1")
        assert state() != before
        page.shows("#toast", "Undo")
        page.press("u")
        page.shows("#count", "2")
        assert state() == before


def test_a_refusal_says_whom_to_ask(page):
    page.dispute("Mei", "Hull", "York", scope="workspace")
    page.open()
    page.shows("#card", "York")
    page.press("1")
    assert "Ask a reviewer" in page.shows("#toast", "Nothing was changed") and page.api("conflicts")


def test_a_fact_is_found_explained_pinned_corrected_and_forgotten(page):
    page.api("add", content="I live in Hull. I like jazz.", id="m1", at="2024-01-10")
    page.open("me")
    page.shows("#facts", "jazz")
    page.one("#query").send_keys("where do I live")
    page.shows("#facts", "RELATED")
    page.one("#facts summary").send_keys(Keys.ENTER)
    assert "Jan 10, 2024" in page.shows(".body", "I live in Hull.")
    page.button("Pin").click()
    page.shows(".body", "Unpin")
    assert "pinned" in page.api("claims", predicate="lives_in")[0]["labels"]
    page.button("Correct").click()
    page.press("York", Keys.ENTER)
    page.shows("#facts summary", "York")
    assert page.values() == ["York", "jazz"]

    page.one("#query").send_keys(Keys.CONTROL, "a", Keys.NULL, "JAZZ")
    page.shows("#facts summary:first-child", "jazz")
    page.driver.find_element("xpath", "//summary[contains(., 'jazz')]").click()
    page.shows(".body", "I like jazz.")
    page.one(".body .danger").click()
    assert "likes jazz" in page.shows("dialog", "Forget this for good?") and "jazz" in page.one("dialog mark").text
    assert "jazz" in page.values()
    page.button("Forget for good").click()
    page.shows("#toast", "Forgotten")
    assert page.values() == ["York"] and "jazz" not in page.api("source", id="m1")["text"]


def test_the_explorer_and_the_inbox_follow_what_others_write(page):
    page.api("remember", subject="Mei", predicate="likes", object="figs")
    page.open("explorer")
    page.driver.switch_to.frame(page.one("iframe"))
    try:
        page.shows("#panel", "Mei")
        page.one("#search").send_keys("Mei")
        page.dispute("Mei", "Hull", "York")
        assert "Search" in page.shows("#panel", "born in York")
    finally:
        page.driver.switch_to.default_content()
    page.shows("#count", "1")


def test_on_a_phone_stored_markup_stays_text_and_nothing_is_fetched_from_elsewhere(page, served):
    page.dispute("Mei", HOSTILE, "W" * 200, evidence=HOSTILE)
    checks = """return [document.title, document.querySelectorAll("main img").length,
        document.documentElement.scrollWidth, performance.getEntriesByType("resource").map(({ name }) => name)]"""
    with phone(page.driver):
        for view, part in (("inbox", "#card"), ("me", "#facts")):
            page.open(view)
            page.shows(part, HOSTILE)
            *found, fetched = page.driver.execute_script(checks)
            assert found == ["demur", 0, 390] and {url.startswith(served.url) for url in fetched} == {True}


def test_signing_in_and_out(page):
    page.token = ""
    page.open()
    for token, said in (("wrong", "not known"), ("backend-0123456789abcdef", "a person's")):
        page.one("#token").send_keys(token, Keys.ENTER)
        page.shows("#entry-error", said)
    page.one("#token").send_keys(f" {page.name}-0123456789abcdef ", Keys.ENTER)
    page.shows("#card", "Nothing to settle")
    page.one("a[href='#me']").click()
    page.shows("#facts", "Nothing is known yet")
    page.button("Sign out").click()
    page.shows("#entry", "Sign in")
