"""Duplicates, coexistence, changes, corrections and contradictions, from real sentences."""

import pytest
from helpers import say, shown, values
from scripted_linker import Script

from demur import ME, Memory, ModelError, Models, Ontology


def statuses(memory):
    return {claim.object: claim.status for claim in memory.claims(mode="associative") if not claim.negated}


@pytest.mark.parametrize(
    "pair",
    [
        ("I live in NYC.", "I live in New York City."),
        ("I'm based in Ghent.", "My home is in ghent."),
        ("I have two dogs.", "I have 2 dogs."),
        ("The fee is $40,000.", "The fee is $40k."),
    ],
)
def test_a_duplicate_is_one_claim_with_two_pieces_of_evidence(memory, pair):
    first = memory.add(pair[0], at="2024-01-10").claims[0]
    memory.add(pair[1], at="2024-01-10")
    [claim] = memory.claims()
    assert claim.id == first.id and [item.quote for item in claim.evidence] == list(pair)


@pytest.mark.parametrize(
    "pair",
    [
        ("I like chess.", "I like rowing."),
        ("I live in Munich.", "I live in Germany."),
        ("I live in Turin.", "I live in a small flat."),
        ("Noor was born in 1991.", "Noor was born on 12 June 1991."),
        ("I work at Norvik.", "I also work at Pellam."),
        ("I work at Norvik.", "I work at a bank."),
        ("I'm a nurse.", "I'm a runner."),
        ("I visited Kyoto in 2017.", "I visited Kyoto in 2022."),
        ("I like coffee.", "I don't like coffee with sugar."),
        ("Room 14 is in Block A.", "Room 15 is in Block B."),
        ("Dana lives in Hull.", "Dina lives in Bath."),
    ],
)
def test_compatible_statements_both_stand(memory, pair):
    say(memory, *(f"2024-01-10 {text}" for text in pair))
    assert len(memory.claims()) == 2 and not memory.conflicts("all")


@pytest.mark.parametrize(
    ("first", "second", "question"),
    [
        ("I live in Turin.", "I live in Lille.", "Do you live in Turin or in Lille?"),
        ("I adore figs.", "I can't stand figs.", "Do you adore figs or not?"),
        (
            "The backup job is enabled.",
            "The backup job is disabled.",
            "Is the backup job enabled or disabled?",
        ),
        ("I have two cats.", "I have three cats.", "Do you have two cats or three cats?"),
        ("My desk is 4B.", "My desk is 7C.", "Is your desk 4B or 7C?"),
        ("The fee is $50.", "The fee is €50.", "Is the fee $50 or €50?"),
        ("I don't have a dog.", "I have a big dog.", "Do you have a big dog or not?"),
        ("Noor was born in 1991.", "Noor was born on 2 May 1992.", "Was Noor born in 1991 or in 2 May 1992?"),
    ],
)
def test_a_contradiction_withholds_both_sides(memory, first, second, question):
    assert memory.add(first, at="2024-01-10T10:00").claims == memory.claims() != []
    [conflict] = memory.add(second, at="2024-01-10T10:05").conflicts
    assert (conflict.status, conflict.question) == ("open", question)
    assert memory.claims() == []
    assert [claim.status for claim in memory.claims(mode="current")] == ["disputed", "disputed"]


@pytest.mark.parametrize(
    ("old", "new", "before", "after"),
    [
        ("I live in Turin.", "We relocated to Lille in April.", ["Turin"], ["Lille"]),
        ("I work at Norvik.", "I joined Pellam last month.", ["Norvik"], ["Pellam"]),
        ("I work at Norvik.", "I quit Norvik.", ["Norvik"], []),
        ("I work at Norvik.", "I got laid off yesterday.", ["Norvik"], []),
        ("I work at Norvik.", "I used to work at Norvik.", ["Norvik"], []),
        ("I have a telescope.", "I gave away my telescope.", ["telescope"], []),
        ("I smoke.", "I stopped smoking in May.", ["smoke"], []),
        ("I have two cats.", "I have three cats now.", ["two cats"], ["three cats"]),
        ("The fee is $50.", "The fee was raised to $65.", ["$50"], ["$65"]),
        ("The backup job is enabled.", "The backup job is now disabled.", ["enabled"], ["disabled"]),
    ],
)
def test_a_change_closes_the_old_interval_without_a_conflict(clock, old, new, before, after):
    with Memory(user="ada", policies=[], clock=clock) as memory:
        say(memory, f"2024-01-10 {old}", f"2024-06-10 {new}")
        assert values(memory, valid_at="2024-02-01") == before
        assert [c.object for c in memory.claims() if not c.negated and not c.is_event] == after
        assert not memory.conflicts("all")


def test_a_change_may_come_from_another_speaker(memory):
    memory.add("Noor lives in Hull.", at="2024-01-10", scope="workspace")
    memory.view(user="ravi", workspace="team").add("Noor moved to Bath.", at="2024-03-01", scope="workspace")
    assert values(memory) == ["Bath"]


def test_a_recent_move_told_right_after_the_old_address_still_wins(memory):
    say(memory, "2024-06-10T10:00 I live in Turin.", "2024-06-10T10:01 I moved to Lille last week.")
    assert values(memory) == ["Lille"] and values(memory, valid_at="2024-05-01") == ["Turin"]


def test_a_move_long_ago_is_history(memory):
    say(memory, "2024-01-10 I live in Turin.", "2024-02-10 I moved to Lille in 2012.")
    assert values(memory) == ["Turin"] and values(memory, valid_at="2015-01-01") == ["Lille"]


def test_adjoining_years_do_not_clash(memory):
    say(
        memory,
        "2024-01-10 I lived in Oslo from 2015 to 2018.",
        "2024-01-10 I have lived in Lille since 2018.",
    )
    assert not memory.conflicts("all") and values(memory, valid_at="2018-06-01") == ["Lille"]


def test_a_conflict_withholds_only_the_overlap(memory):
    memory.remember(ME, "lives_in", "Oslo", valid_from="2010-01-01", valid_until="2016-01-01")
    memory.remember(ME, "lives_in", "Lima", valid_from="2014-01-01", valid_until="2020-01-01")
    assert [values(memory, valid_at=f"{year}-06-01") for year in (2012, 2015, 2018)] == [
        ["Oslo"],
        [],
        ["Lima"],
    ]


def test_a_late_arrival_takes_its_place_in_the_order_said(memory):
    say(memory, "2024-06-01 I moved to Lille in March.", "2024-01-10 I live in Turin.")
    assert values(memory) == ["Lille"] and values(memory, valid_at="2024-02-01") == ["Turin"]


@pytest.mark.parametrize(
    "fix",
    [
        "Sorry, I meant Bern.",
        "Actually, I live in Bern.",
        "I was wrong. I live in Bern.",
        "Oops, not Berlin, Bern.",
    ],
)
def test_a_correction_retracts_what_was_never_true(memory, fix):
    say(memory, "2024-01-10T10:00 I live in Berlin.", f"2024-01-10T10:01 {fix}")
    assert statuses(memory) == {"Berlin": "retracted", "Bern": "active"}
    assert values(memory, valid_at="2024-01-10T10:00:30") == ["Bern"]


def test_correcting_a_move_keeps_the_move(memory):
    say(
        memory,
        "2024-01-10 I live in Turin.",
        "2024-06-01T10:00 I moved to Lille in March.",
        "2024-06-01T10:01 Sorry, I meant Lyon.",
    )
    assert statuses(memory) == {"Turin": "superseded", "Lille": "retracted", "Lyon": "active"}
    assert values(memory, valid_at="2024-04-01") == ["Lyon"]


def test_nobody_corrects_another_speaker(memory):
    memory.add("Noor was born in 1988.", scope="workspace")
    memory.view(user="ravi", workspace="team").add("Correction: Noor was born in 1989.", scope="workspace")
    assert len(memory.conflicts()) == 1 and values(memory) == []


def test_further_sides_join_one_conflict_and_repeating_settles_nothing(memory, dispute):
    assert [conflict.id for conflict in memory.add("I was born in Faro.").conflicts] == [dispute.id]
    assert memory.add("I was born in Braga.").conflicts == []
    [conflict] = memory.conflicts()
    assert [claim.object for claim in conflict.claims] == ["Porto", "Braga", "Faro"]


def test_without_the_judge_a_clash_stands():
    def unavailable(pairs):
        raise ModelError("no network")

    with Memory(user="ada", models=Models(entailment=unavailable)) as memory:
        with pytest.warns(UserWarning, match="no network"):
            say(memory, "2024-01-10 I live in Munich.", "2024-01-10 I live in Germany.")
        assert len(memory.conflicts()) == 1


def test_unequal_identifiers_never_reach_the_judge():
    with Memory(user="ada", models=Models(entailment=lambda pairs: pytest.fail("the judge was asked"))) as memory:
        assert say(memory, "2024-01-10 The target is prod-7.", "2024-01-10 The target is prod-8.").conflicts


class TestPolicies:
    TURNS = ("2024-01-10 I work at Norvik.", "2024-09-01 I work at Pellam.")

    def test_self_update_is_recorded_and_can_be_reopened(self, memory):
        [conflict] = say(memory, *self.TURNS).conflicts
        assert (conflict.status, conflict.resolution.policy) == ("resolved", "self_update")
        assert values(memory) == ["Pellam"]
        assert memory.reopen(conflict.id).status == "open"
        assert values(memory) == []

    def test_no_policies_leave_it_to_a_person(self):
        with Memory(user="ada", policies=[]) as memory:
            assert say(memory, *self.TURNS).conflicts[0].status == "open"

    def test_newest_overrules_even_a_fixed_fact(self):
        with Memory(user="feed", policies=["newest"], ontology=Ontology(cardinality="single")) as memory:
            for text in (
                "Norvik was founded by Ida Berg.",
                "Norvik was founded by Tom Hale.",
                "Norvik was founded by Ida Berg.",
            ):
                memory.add(text)
                assert values(memory) == [text[22:-1]]
            assert {conflict.resolution.policy for conflict in memory.conflicts("all")} == {"newest"}

    def test_reopening_with_other_settings_does_not_change_the_past(self, tmp_path):
        with Memory(tmp_path, user="ada") as memory:
            say(memory, *self.TURNS, "2024-09-02 I like figs.", "2024-09-02 I like chess.")
            before = memory.claims()
        with Memory(tmp_path, user="ada", policies=[], ontology=Ontology(cardinality="single")) as memory:
            assert memory.claims() == before and len(before) == 3

    def test_a_users_own_policy_is_recorded_under_its_name(self, tmp_path):
        def first_word_stands(conflict):
            return conflict.claims[0].id

        with Memory(tmp_path, user="ada", policies=[first_word_stands]) as memory:
            assert say(memory, *self.TURNS).conflicts[0].resolution.policy == "first_word_stands"
        with Memory(tmp_path, user="ada") as memory:
            assert values(memory) == ["Norvik"]

    def test_a_failing_policy_leaves_the_conflict_open(self):
        with Memory(user="ada", policies=[lambda conflict: "nonsense"]) as memory:
            with pytest.warns(UserWarning, match="stays open"):
                say(memory, *self.TURNS)
            assert len(memory.conflicts()) == 1


class TestAuthority:
    @pytest.mark.parametrize(
        "text", ["Ada works at Pellam.", "Ada now works at Pellam.", "Ada no longer works at Norvik."]
    )
    def test_an_agent_only_challenges_a_person(self, memory, text):
        memory.add("I work at Norvik.", at="2024-01-10")
        [conflict] = memory.add(text, at="2024-06-01", origin="agent").conflicts
        [claim] = memory.claims()
        assert (conflict.status, claim.object, claim.labels) == ("suspected", "Norvik", ["challenged"])
        assert memory.recall("Where do I work?").withheld[0].conflict_id == conflict.id

    def test_a_private_claim_only_challenges_a_shared_system_fact(self, memory):
        memory.remember("Norvik", "located_in", "Oslo", scope="workspace", origin="system", at="2024-01-10")
        assert memory.add("Norvik is now located in Bergen.").conflicts[0].reason == "weaker_authority"
        assert values(memory) == ["Oslo"]

    def test_an_untrusted_claim_affects_nothing(self, memory):
        memory.add("I was born in Porto.")
        receipt = memory.add("Ada was born in Braga.", origin="untrusted")
        assert receipt.claims[0].status == "quarantined" and not memory.conflicts("all")
        assert values(memory) == ["Porto"]

    def test_a_person_who_repeats_the_agent_makes_it_a_real_conflict(self, memory):
        memory.add("I was born in Porto.")
        memory.remember(ME, "born_in", "Braga", origin="agent")
        memory.add("I was born in Braga.")
        assert [conflict.status for conflict in memory.conflicts("all")] == ["open"]


class TestEvidence:
    def test_an_edit_replaces_the_claims_and_keeps_the_old_text(self, memory):
        memory.add("I work at Norvik.", id="m", at="2024-01-10")
        memory.edit("m", "I work at Pellam.")
        assert values(memory, mode="associative") == ["Pellam"]
        assert [r.text for r in memory.source("m").revisions] == ["I work at Norvik.", "I work at Pellam."]
        assert {claim.object: claim.status for claim in memory.history(ME)} == {
            "Norvik": "unsupported",
            "Pellam": "active",
        }

    def test_a_claim_with_other_evidence_stays_under_its_id(self, memory):
        [claim] = say(memory, "2024-01-10 Mei plays the cello.", "2024-02-10 Mei plays the cello.").claims
        memory.remove("t1")
        why = memory.why(claim.id)
        assert [c.id for c in memory.claims()] == [claim.id]
        assert [e.source_id for e in (*why.evidence, *why.former_evidence)] == ["t2", "t1"]

    def test_removal_restores_what_was_closed(self, memory):
        say(memory, "2024-01-10 I live in Turin.", "2024-06-01 I moved to Lille.")
        assert memory.why(memory.history(ME)[0].id).ended_by.quote == "I moved to Lille."
        memory.remove("t2")
        assert values(memory) == ["Turin"] and memory.source("t2").text is None

    def test_removal_dissolves_a_conflict(self, memory, dispute):
        memory.remove("m2")
        assert not memory.conflicts("all") and values(memory, "born_in") == ["Porto"]

    def test_a_confirmed_claim_outlives_its_evidence_flagged(self, memory, dispute):
        memory.resolve(dispute.id, keep=dispute.claims[0].id)
        memory.remove("m1")
        assert [(claim.object, claim.labels) for claim in memory.claims()] == [("Porto", ["evidence_removed"])]


@pytest.mark.parametrize(
    ("later", "options", "disputed"),
    [
        ("I have never been on a sailing boat.", {}, True),
        ("I have never been on a sailing boat.", {"at": "2024-03-01"}, True),
        ("I have never been on a sailing boat.", {"speaker": "Ravi"}, False),
        ("I can't wait to be on my sailing boat.", {}, False),
    ],
)
def test_a_speaker_who_denies_their_own_words_is_in_dispute(memory, later, options, disputed):
    memory.add("Every summer I am out on my sailing boat.", at="2024-01-10")
    receipt = memory.add(later, **{"at": "2024-01-10T00:05"} | options)
    assert bool(receipt.conflicts) == disputed
    assert {conflict.id for conflict in receipt.conflicts} == {conflict.id for conflict in memory.conflicts("all")}
    assert bool(memory.recall("sailing boat in summer").withheld) == disputed


@pytest.mark.parametrize(("first", "disputed"), [("I work in sales.", False), ("I really love sales.", True)])
def test_a_dislike_is_held_only_against_a_liking(memory, first, disputed):
    memory.add(first, at="2024-01-10T10:00")
    assert bool(memory.add("I hate sales.", at="2024-01-10T10:01").conflicts) == disputed


def test_the_newest_policy_settles_a_denial_too():
    with Memory(user="ada", policies=["newest"], linker=Script(("boat", "never", "clashes", 0.99))) as memory:
        memory.add("Every summer I am out on my sailing boat.", at="2024-01-10")
        conflict, *_ = memory.add("I have never been on a sailing boat.", at="2024-01-10T00:05").conflicts
        assert not memory.conflicts() and "summer" not in shown(memory.recall("sailing boat"))
        assert (conflict.resolution.policy, conflict.resolution.kept) == ("newest", [conflict.claims[-1].id])
