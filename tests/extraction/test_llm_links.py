"""What a language model is shown of the record, and what may follow from its links. The model is scripted."""

import json

import pytest
from helpers import assistant, shown, tool, user, values
from model_server import ModelServer

from demur import Memory
from demur.engine.link.showing import NEARBY, PREDICATES
from demur.extraction.llm import LLMExtractor, LLMLinker
from demur.models.linking.judge import LocalLinker

OLD = "kiln fires on Mondays, clay comes from Dorn Supplies"
NEW = "switched the firing to Fridays"
KNOWN = {
    OLD: [("kiln fires on Mondays", "kiln", "fires_on", "Mondays"), (OLD, "we", "buys_clay_from", "Dorn Supplies")],
    NEW: [(NEW, "firing", "happens_on", "Fridays")],
}


def asked(request):
    return json.loads(request["messages"][1]["content"])


class Model:
    """Knows the claims of a few turns. It links Fridays to any fact or earlier claim that has Mondays."""

    def __init__(self, relation="replaces", cue="change", known=KNOWN, **link):
        self.link, self.cue, self.known = {"was": "Mondays", "relation": relation} | link, cue, known

    def __call__(self, request):
        data, claims = asked(request), []
        if "pairs" in data:
            return json.dumps({"pairs": [{"pair": pair["pair"], "relation": "stands"} for pair in data["pairs"]]})
        mondays = [fact[0] for fact in data["facts"] if "Mondays" in fact[4]]
        for turn in data["turns"]:
            for fields in self.known.get(turn["text"], ()):
                claim = dict(zip(("quote", "subject", "predicate", "object"), fields, strict=True))
                claims.append(claim | {"turn": turn["turn"], "id": f"c{len(claims)}"})
                if claim["object"] == "Mondays":
                    mondays.append(claims[-1]["id"])
                elif claim["object"] == "Fridays":
                    claims[-1] |= {"cue": self.cue, "links": [{"to": name} | self.link for name in mondays]}
        return json.dumps({"claims": claims})


@pytest.fixture
def server():
    with ModelServer(Model()) as started:
        yield started


@pytest.fixture
def opened(server):
    memories = []

    def open_with(context=16_384, **options):
        extractor = LLMExtractor("openai/any", api_base=server.url, api_key="none", retries=0, context=context)
        memories.append(Memory(user="ada", workspace="studio", extractor=extractor, **options))
        return memories[-1]

    yield open_with
    for memory in memories:
        assert memory.view(user="root", role="owner").doctor() == []
        memory.close()


def tell(memory, second=None, at="2024-03-01", **options):
    memory.add(OLD, id="old", at="2024-01-10", **options)
    return (second or memory).add(NEW, id="new", at=at, **options)


def test_the_request_that_extracts_also_links_and_a_neighbour_in_the_quote_stands(server, opened):
    tell(memory := opened())
    assert len(server.requests) == 2 and values(memory) == ["Dorn Supplies", "Fridays"]
    assert "Mondays" not in shown(memory.recall("When is the kiln fired?"))
    assert [(link.relation, link.by) for link in memory.links("firm")] == [("replaces", "openai/any")]
    assert set(asked(server.requests[1])["predicates"]) == {"fires_on", "buys_clay_from"}


def test_with_the_linker_off_the_model_is_shown_nothing(server, opened):
    tell(memory := opened(linker=False))
    assert asked(server.requests[1])["facts"] == [] and "Mondays" in values(memory)


@pytest.mark.parametrize(("between", "context", "requests"), [(0, 16_384, 1), (25, 16_384, 2), (8, 4096, 2)])
def test_one_add_links_within_a_request_and_across_them(server, opened, between, context, requests):
    chatter = [user(f"Could you tell me riddle number {n}? " + "Go on, please do. " * 5) for n in range(between)]
    (memory := opened(context)).add([user(OLD, at="2024-01-10"), *chatter, user(NEW, at="2024-03-01")], at="2024-02-01")
    assert len(server.requests) == requests and values(memory) == ["Dorn Supplies", "Fridays"]


def test_links_are_made_in_the_background_too(opened):
    tell(memory := opened(), wait=False)
    memory.flush()
    assert values(memory) == ["Dorn Supplies", "Fridays"]


@pytest.mark.parametrize(
    "link",
    [
        {"to": "f99"},
        {"to": None},
        {"was": "Tuesdays"},
        {"was": ""},
        {"was": "n"},
        {"relation": "deletes"},
        {"relation": []},
    ],
)
def test_a_link_that_is_nonsense_closes_nothing(server, opened, link):
    server.otherwise = Model(**link)
    assert tell(memory := opened()).failed == []
    assert values(memory) == ["Dorn Supplies", "Fridays", "Mondays"]


def test_a_recorded_fact_cannot_be_linked_by_its_own_id(server, opened):
    [claim, _] = (memory := opened()).add(OLD, at="2024-01-10").claims
    server.otherwise = Model(to=claim.id)
    memory.add(NEW, at="2024-03-01")
    assert "Mondays" in values(memory)


def test_a_value_that_no_one_said_ends_no_other(server, opened):
    said = {"I live in Hull.": "Hull", "Nice day!": "Mars", "Off to York.": "York"}
    server.otherwise = Model(known={text: [(text, "I", "lives_in", place)] for text, place in said.items()})
    memory = opened()
    memory.add("I live in Hull.", at="2024-01-01")
    assert [item.reason for item in memory.add("Nice day!", at="2024-02-01").rejected] == ["quote_not_found"]
    assert values(memory) == ["Hull"]
    memory.add("Off to York.", at="2024-03-01")
    assert values(memory) == ["York"]


@pytest.mark.parametrize(("cue", "at", "conflicts"), [("none", "2024-01-11", 1), ("change", "2024-01-11", 0)])
def test_the_model_gives_no_verdict_between_two_people(server, opened, cue, at, conflicts):
    server.otherwise = Model(cue=cue)
    memory = opened()
    tell(memory, memory.view(user="bo", workspace="studio"), at=at, scope="workspace")
    assert len(memory.conflicts()) == conflicts and "Mondays" not in values(memory)


def test_an_agents_word_ends_no_persons_fact(opened):
    (memory := opened()).add(OLD, at="2024-01-10")
    memory.add({"role": "assistant", "content": NEW}, origin="agent", at="2024-03-01")
    assert values(memory) == ["Dorn Supplies", "Fridays", "Mondays"]


@pytest.mark.parametrize(
    ("first", "reader", "second", "message", "is_shown"),
    [
        ("workspace", "bo", "user", user(NEW), True),
        ("workspace", "bo", "workspace", user(NEW), True),
        ("user", "ada", "workspace", user(NEW), False),
        ("user", "bo", "user", user(NEW), False),
        ("user", "ada", "user", tool(NEW), False),
    ],
)
def test_a_request_holds_only_what_every_reader_of_the_scope_may_see(
    server, opened, first, reader, second, message, is_shown
):
    (memory := opened()).add(OLD, scope=first)
    memory.view(user=reader, workspace="studio").add(message, scope=second)
    sent = server.requests[1]["messages"][1]["content"]
    assert ["Mondays" in sent, "fires_on" in sent] == [is_shown] * 2


@pytest.mark.parametrize("erase", [lambda memory: memory.remove("old"), lambda memory: memory.forget(source="old")])
def test_what_was_removed_or_forgotten_is_not_shown(server, opened, erase):
    (memory := opened()).add(OLD, id="old")
    erase(memory)
    memory.add(NEW)
    assert "Mondays" not in json.dumps(server.requests[-1]) and "fires_on" not in json.dumps(server.requests[-1])


def test_a_forgotten_fact_that_is_said_again_leaves_no_fact_behind(server, opened):
    text = "The kiln fires on Mondays. I like tenmoku."
    fires, likes = ("kiln fires on Mondays", "kiln", "fires_on", "Mondays"), ("I like tenmoku", "I", "likes", "tenmoku")
    server.otherwise = Model(known={"The kiln fires on Mondays!": [fires], text: [fires, likes]})
    memory = opened()
    memory.forget(claim=memory.add("The kiln fires on Mondays!").claims[0].id)
    memory.add(text)
    memory.add("Anything else?")
    assert [fact[3] for fact in asked(server.requests[-1])["facts"]] == ["I like tenmoku"]


@pytest.mark.parametrize(("thing", "is_shown"), [("password", False), ("model", True)])
def test_a_recorded_secret_is_not_shown(server, opened, thing, is_shown):
    (memory := opened()).remember("kiln", thing, "plum-Tiger-41")
    memory.add("How do I get into the kiln's controller?")
    assert ("plum-Tiger-41" in json.dumps(server.requests[-1])) == is_shown


def test_the_assistants_echo_of_part_of_a_replaced_value_is_cut(server, opened):
    old, new = "Prof Okoro opens the fair", "Ines Vidal opens it now"
    known = {old: [(old, "fair", "opener_is", "Prof Okoro")], new: [(new, "fair", "opener_is", "Ines Vidal")]}
    server.otherwise = lambda request: Model(known=known)(request).replace(
        '"turn"', '"single": true, "cue": "change", "turn"'
    )
    (memory := opened()).add(
        [user(old), assistant("Dear Professor Okoro, thank you for opening the fair.")], at="2024-01-10"
    )
    assert "Okoro," in shown(memory.recall("Who opens the fair?"))
    memory.add(new, at="2024-03-01")
    assert "Okoro" not in shown(memory.recall("Who opens the fair?"))


def test_the_request_does_not_grow_with_the_store(server, opened):
    texts = [f"shelf {n} holds glaze {n}" for n in range(100)]
    server.otherwise = Model(known={text: [(text, "I", f"keeps_{n}", f"glaze {n}")] for n, text in enumerate(texts)})
    memory, sizes = opened(), []
    for part in (texts[:50], texts[50:]):
        memory.add(part)
        memory.add("Which shelf holds what glaze?")
        data = asked(server.requests[-1])
        sizes.append((len(data["facts"]), len(data["predicates"])))
    assert sizes == [(NEARBY, PREDICATES)] * 2


class TestAsLinker:
    """The local model is given its chances, so that each case is exact."""

    def play(self, server, monkeypatch, chance, reply):
        monkeypatch.setattr(LocalLinker, "judge", lambda self, pairs: [("replaces", chance)] * len(pairs))
        server.otherwise = reply
        memory = Memory(user="ada", linker=LLMLinker("openai/any", api_base=server.url, api_key="none", retries=0))
        memory.add("physio has me doing 15 squats a day", at="2024-01-10")
        return memory, memory.add("she raised my squats to 40 a day", at="2024-03-10")

    def says(self, relation, was="15"):
        return lambda request: json.dumps(
            {"pairs": [{"pair": pair["pair"], "was": was, "relation": relation} for pair in asked(request)["pairs"]]}
        )

    @pytest.mark.parametrize(
        ("chance", "relation", "by"),
        [
            (0.1, "replaces", ["openai/any"]),
            (0.6, "stands", []),
            (0.95, "stands", [LocalLinker().name]),
            (0, "replaces", []),
        ],
    )
    def test_only_doubtful_pairs_are_asked_about(self, server, monkeypatch, chance, relation, by):
        memory, receipt = self.play(server, monkeypatch, chance, self.says(relation))
        assert [link.by for link in memory.links("firm")] == by == [link.by for link in memory.links("all")]
        assert len(server.requests) == receipt.usage.input_tokens / 100 == (0 < chance < 0.9)

    @pytest.mark.parametrize("reply", [500, "Hmm.", '{"pairs": []}', None])
    def test_a_failure_closes_nothing_and_is_tried_again(self, server, monkeypatch, reply):
        memory, receipt = self.play(server, monkeypatch, 0.6, reply or self.says("replaces", was="bananas"))
        assert len(receipt.sources) == len(receipt.failed) == 1 and memory.links("firm") == []
        server.otherwise = self.says("replaces")
        assert memory.retry_failed().failed == [] and len(memory.links("firm")) == 1
