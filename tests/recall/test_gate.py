"""Each reason for which the gate refuses, with a control that shows the claim would otherwise appear."""

import pytest
from helpers import assistant, say, shown, tool, user, values

from demur import ME, Memory, ScriptedExtractor
from demur.core.results import Refusal

MODES = ("strict", "current", "historical", "associative")
QUESTION = "Where do I live?"


def _reject(memory, claim):
    [conflict] = memory.add("I live in Lima.", at="2024-01-10").conflicts
    memory.resolve(conflict.id, keep=conflict.claims[1].id)


# What befalls "I live in Turin.", and the first mode that still shows it.
BEFALLS = {
    "disputed": (lambda m, c: m.add("I live in Lima.", at="2024-01-10"), "current"),
    "superseded": (lambda m, c: m.add("I moved to Lima.", at="2024-03-01"), "historical"),
    "ended": (lambda m, c: m.edit("m", "I live in Turin until March 2024."), "historical"),
    "expired": (lambda m, c: m.mark(c.id, expires_at="2024-12-01"), "historical"),
    "retracted": (lambda m, c: m.retract(c.id), "associative"),
    "rejected": (_reject, "associative"),
    "not_for_reasoning": (lambda m, c: m.mark(c.id, for_reasoning=False), "associative"),
    "no_evidence": (lambda m, c: m.remove("m"), None),
}
OTHERS = {"not_yet_valid", "outranked", "untrusted", "low_confidence", "not_extracted", "sensitive"}


def reasons(memory, question=QUESTION, **options):
    return {reason for item in memory.recall(question, **options).explain().refused for reason in item.reasons}


def test_every_reason_is_covered_here():
    assert BEFALLS.keys() | OTHERS == set(Refusal)


@pytest.mark.parametrize("reason", BEFALLS)
def test_a_refused_claim_is_neither_a_claim_nor_a_passage(memory, reason):
    [claim] = memory.add("I live in Turin.", id="m", at="2024-01-10").claims
    assert {hit.kind for hit in memory.recall(QUESTION).hits} == {"claim", "passage"}
    befall, first_mode = BEFALLS[reason]
    befall(memory, claim)
    assert reason in reasons(memory)
    for mode in MODES:
        expected = first_mode is not None and MODES.index(mode) >= MODES.index(first_mode)
        result = memory.recall(QUESTION, mode=mode)
        assert ("Turin" in shown(result)) == ("Turin" in values(memory, mode=mode)) == expected
        assert all(reason in hit.labels for hit in result.hits if "Turin" in hit.text)


def test_not_yet_valid(memory):
    memory.remember(ME, "lives_in", "Turin", valid_from="2030-01-01")
    assert reasons(memory) == {"not_yet_valid"} and values(memory) == []
    assert values(memory, valid_at="2031-01-01") == ["Turin"]


def test_outranked(memory):
    memory.remember(ME, "lives_in", "Turin", origin="agent", at="2024-01-10")
    assert values(memory) == ["Turin"]
    memory.add("I live in Lima.", at="2024-01-10")
    assert reasons(memory) == {"outranked"} and values(memory) == ["Lima"]


def test_untrusted(memory):
    [claim] = memory.add(tool("Ada lives in Turin.")).claims
    assert reasons(memory) == {"untrusted"} and memory.recall(QUESTION).hits == []
    assert "untrusted" in memory.recall(QUESTION, mode="associative").context
    memory.approve(claim.id)
    assert values(memory) == ["Turin"]


def test_low_confidence(memory):
    memory.add("I think Tom lives in Bath.")
    assert reasons(memory, "Where does Tom live?") == {"low_confidence"} and values(memory) == []
    memory.add("Tom lives in Bath.")
    assert values(memory) == ["Bath"]


def test_not_extracted():
    extractor = ScriptedExtractor({"I live in Turin.": RuntimeError("down")})
    with Memory(user="ada", extractor=extractor) as memory:
        memory.add("I live in Turin.")
        assert reasons(memory) == {"not_extracted"} and memory.recall(QUESTION).hits == []
        extractor.script.clear()
        memory.retry_failed()
        assert "Turin" in shown(memory.recall(QUESTION))


def test_only_the_disputed_sentence_is_cut_from_a_turn(memory, dispute):
    passages = [hit for hit in memory.recall("Do I like jazz?").hits if hit.kind == "passage"]
    assert [(hit.text, hit.labels) for hit in passages] == [("I like jazz.", ["excerpt"])]


def test_an_overtaken_value_is_cut_from_the_reply_and_from_later_echoes(memory):
    talk = [user("I live in Turin."), assistant("Turin is a fine place to live! Enjoy living there.")]
    memory.add([*talk, user("Any tips?"), assistant("Since you live in Turin, try the market.")], at="2024-01-10")
    assert sum("Turin" in hit.text for hit in memory.recall("Where do I live?").hits) == 4
    memory.add("I moved to Lima.", at="2024-06-01")
    assert "Turin" not in shown(memory.recall("Where do I live?"))


def test_a_sentence_about_the_past_stays_a_passage(memory):
    say(memory, "2024-01-10 I used to work at Norvik.")
    assert values(memory) == [] and values(memory, mode="historical") == ["Norvik"]
    assert [hit.text for hit in memory.recall("Where did I work?").hits] == ["I used to work at Norvik."]


def test_known_at_gives_what_the_store_gave_then(memory, clock):
    def everything(**when):
        results = [memory.recall(question, **when) for question in (QUESTION, "Where was I born?")]
        return results, memory.claims(mode="historical", **when), memory.conflicts("all", **when)

    steps = [
        lambda: memory.add("I live in Turin. I was born in Porto.", id="m1", at="2024-01-10"),
        lambda: memory.add("I was born in Braga.", id="m2"),
        lambda: memory.add("I moved to Lima in March 2024.", id="m3"),
        lambda: memory.resolve(memory.conflicts()[0].id, keep="both"),
        lambda: memory.edit("m1", "I live in Oslo."),
        lambda: memory.remove("m3"),
    ]
    seen = []
    for step in steps:
        step()
        seen.append((moment := clock(), everything(known_at=moment)))
        assert seen[-1][1][1:] == everything()[1:]
    assert all(everything(known_at=moment) == then for moment, then in seen)
    assert memory.claims(known_at="2024-12-31") == []
