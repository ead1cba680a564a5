"""Every way out of a conflict, a person's edits, and the offline pass."""

import pytest
from helpers import assistant, say, shown, values
from scripted_linker import Script

from demur import ME, InvalidInputError, Memory, PermissionDeniedError


def born(memory):
    return values(memory, "born_in")


class TestResolve:
    def test_the_rejected_side_stays_rejected_however_it_comes_back(self, memory, dispute):
        resolved = memory.resolve(dispute.id, keep=dispute.claims[0].id, reason="passport")
        assert (resolved.resolution.by, resolved.resolution.reason) == ("ada", "passport")
        assert [claim.status for claim in resolved.claims] == ["active", "rejected"]
        memory.add("I was born in Braga.", id="m2")
        memory.edit("m2", "As I said, I was born in Braga.")
        memory.add("I was born in Braga.")
        memory.add("Correction: Ada was born in Braga.", origin="agent")
        assert born(memory) == ["Porto"] and not memory.conflicts()

    def test_both_is_remembered(self, memory, dispute):
        memory.resolve(dispute.id, keep="both")
        memory.add("I was born in Braga.")
        assert born(memory) == ["Braga", "Porto"] and not memory.conflicts()

    def test_neither(self, memory, dispute):
        memory.resolve(dispute.id, keep="neither")
        assert born(memory) == [] and not memory.recall("Where was I born?").withheld

    def test_a_new_value_opens_a_new_conflict(self, memory, dispute):
        memory.resolve(dispute.id, keep=dispute.claims[0].id)
        [again] = memory.add("I was born in Faro.").conflicts
        assert again.id != dispute.id and [claim.object for claim in again.claims] == ["Porto", "Faro"]

    @pytest.mark.parametrize("changed_at", ["2023-05-01", "2024-05-01"])
    def test_changed_at_makes_the_other_side_true_until_then(self, memory, changed_at):
        [conflict] = say(memory, "2024-01-10T10:00 I live in Turin.", "2024-01-10T10:05 I live in Lille.").conflicts
        memory.resolve(conflict.id, keep=conflict.claims[1].id, changed_at=changed_at)
        assert values(memory) == ["Lille"]
        assert values(memory, valid_at=changed_at.replace("05-01", "04-30")) == ["Turin"]

    def test_a_rejected_address_can_become_true_by_moving_there(self, memory):
        [conflict] = say(memory, "2024-01-10T10:00 I live in Turin.", "2024-01-10T10:05 I live in Lille.").conflicts
        memory.resolve(conflict.id, keep=conflict.claims[0].id)
        memory.add("I moved to Lille yesterday.")
        assert values(memory) == ["Lille"]

    def test_a_side_that_agrees_with_the_kept_one_stays(self, memory):
        say(memory, *(f"2024-01-10 I live in {place}." for place in ("Munich", "Germany", "Lima")))
        [conflict] = memory.conflicts()
        memory.resolve(conflict.id, keep=conflict.claims[0].id)
        assert values(memory) == ["Germany", "Munich"]

    def test_another_decision_needs_a_reopening(self, memory, dispute):
        porto, braga = (claim.id for claim in dispute.claims)
        assert memory.resolve(dispute.id, keep=porto) == memory.resolve(dispute.id, keep=porto)
        with pytest.raises(InvalidInputError, match="Reopen"):
            memory.resolve(dispute.id, keep=braga)
        assert memory.reopen(dispute.id).status == "open" and born(memory) == []
        memory.resolve(dispute.id, keep=braga)
        assert born(memory) == ["Braga"]
        assert [note.action for note in memory.why(braga).decisions] == [
            "resolution",
            "reopening",
            "resolution",
        ]

    def test_keep_must_be_a_side(self, memory, dispute):
        with pytest.raises(InvalidInputError, match="not a side"):
            memory.resolve(dispute.id, keep="Porto")

    def test_an_own_correction_settles_it(self, memory, dispute):
        memory.add("Correction: I was born in Porto, not Braga.")
        assert born(memory) == ["Porto"] and not memory.conflicts()

    def test_in_bulk_with_a_preview(self, memory, dispute):
        say(memory, "2024-01-10 My desk is 4B.", "2024-01-10 My desk is 7C.")
        preview = memory.resolve_all(keep="newest", dry_run=True)
        assert len(preview) == len(memory.conflicts()) == 2
        assert memory.resolve_all(keep="newest") == preview
        assert values(memory) == ["7C", "Braga", "jazz"]

    def test_in_bulk_a_function_may_pass(self, memory, dispute):
        assert memory.resolve_all(keep=lambda conflict: None) == [] and memory.conflicts()


class TestAnswers:
    @pytest.mark.parametrize(
        ("answer", "expected"),
        [
            ("Porto", ["Porto"]),
            ("It was braga!", ["Braga"]),
            ("I was born in Porto, not in Braga.", ["Porto"]),
            ("Not Porto.", ["Braga"]),
            ("The second one", ["Braga"]),
            ("Both", ["Braga", "Porto"]),
            ("Neither.", []),
            ("Neither, Faro.", ["Faro"]),
            ("I was born in Faro.", ["Faro"]),
        ],
    )
    def test_an_answer_settles_the_conflict(self, memory, dispute, answer, expected):
        memory.add(answer, answers=dispute.id)
        assert born(memory) == expected and not memory.conflicts()
        text = shown(memory.recall("Where was I born?")).lower()
        assert [place for place in ("Braga", "Faro", "Porto") if place.lower() in text] == expected

    def test_an_answer_can_be_undone(self, memory, dispute):
        memory.add("Porto, not Braga.", answers=dispute.id)
        assert memory.reopen(dispute.id).status == "open" and born(memory) == []

    @pytest.mark.parametrize(("answer", "negated"), [("Yes", False), ("No, I don't.", True)])
    def test_yes_or_no(self, memory, answer, negated):
        [conflict] = say(memory, "2024-01-10 I like figs.", "2024-01-10 I hate figs.").conflicts
        memory.add(answer, answers=conflict.id)
        assert [claim.negated for claim in memory.claims()] == [negated]

    @pytest.mark.parametrize("answer", ["I don't know.", "Maybe Porto?", "What a nice day it is."])
    def test_what_is_no_answer_changes_nothing(self, memory, dispute, answer):
        with pytest.raises(InvalidInputError, match="does not answer"):
            memory.add(answer, answers=dispute.id)
        assert memory.conflicts() == [dispute]

    def test_an_assistant_cannot_answer(self, memory, dispute):
        with pytest.raises(PermissionDeniedError):
            memory.add(assistant("Porto"), answers=dispute.id)


class TestEdits:
    def test_correct_needs_evidence_is_idempotent_and_keeps_the_old_version(self, memory):
        [claim] = memory.add("I work at Norvik.", at="2024-01-10").claims
        with pytest.raises(InvalidInputError, match="evidence"):
            memory.correct(claim.id, "Pellam Dairy")
        [new] = memory.correct(claim.id, "Pellam Dairy", evidence="The contract").claims
        assert memory.correct(claim.id, "Pellam Dairy", evidence="The contract").sources == []
        assert new.valid_from == claim.valid_from
        assert {c.object: c.status for c in memory.history(ME)} == {
            "Norvik": "retracted",
            "Pellam Dairy": "active",
        }
        assert memory.recall("milk and cheese company").hits[0].claim.id == new.id

    def test_an_agents_small_correction_applies_and_a_far_one_waits(self, memory):
        [claim] = memory.remember("Mei", "plays", "electric guitar", origin="agent").claims
        [near] = memory.correct(claim.id, "bass guitar", evidence="Her bio", origin="agent").claims
        [far] = memory.correct(near.id, "water polo", evidence="A post", origin="agent").claims
        assert far.status == "quarantined" and values(memory) == ["bass guitar"]
        memory.approve(far.id)
        assert values(memory) == ["water polo"]

    def test_an_agents_correction_of_a_person_always_waits(self, memory):
        [claim] = memory.add("I like electric guitars.").claims
        memory.correct(claim.id, "bass guitars", evidence="A guess", origin="agent")
        assert values(memory) == ["electric guitars"]

    def test_retracting_restores_what_was_closed_and_only_a_person_brings_it_back(self, memory):
        [claim] = say(memory, "2024-01-10 I live in Turin.", "2024-06-01 I moved to Lille.").claims
        assert memory.retract(claim.id, reason="a joke").status == "retracted"
        memory.add("Ada moved to Lille.", origin="agent")
        assert values(memory) == ["Turin"] and not memory.conflicts("all")
        memory.add("I moved to Lille.")
        assert values(memory) == ["Lille"]

    def test_a_member_may_retract_only_their_own_side_of_a_shared_conflict(self, memory):
        ravi = memory.view(user="ravi", workspace="team")
        memory.add("Noor was born in 1988.", scope="workspace")
        [conflict] = ravi.add("Noor was born in 1989.", scope="workspace").conflicts
        with pytest.raises(PermissionDeniedError):
            ravi.retract(conflict.claims[0].id)
        ravi.retract(conflict.claims[1].id)
        assert values(memory) == ["1988"]

    def test_standing(self, memory):
        def standing():
            return memory.claims("Mei")[0].standing

        memory.add("Mei plays the cello.", scope="workspace")
        memory.add("Mei plays the cello.", scope="workspace")
        memory.add(assistant("Mei plays the cello."), scope="workspace", origin="agent")
        assert standing() == "observed" and len(memory.claims()[0].evidence) == 3
        memory.view(user="ravi", workspace="team").add("Mei plays the cello.", scope="workspace")
        assert standing() == "corroborated"
        memory.view(user="kim", workspace="team", role="reviewer").approve(memory.claims()[0].id)
        assert standing() == "confirmed" and "confirmed" in memory.recall("What does Mei play?").context

    def test_standing_raises_rank(self, memory):
        [claim] = memory.remember("Mei", "plays", "viola").claims
        before = memory.recall("What does Mei play?").hits[0].score
        memory.approve(claim.id)
        assert memory.recall("What does Mei play?").hits[0].score > before


class TestSuspicions:
    @pytest.fixture
    def memory(self, clock):
        linker = Script(("vegetarian", "steak", "clashes", 0.6), ("two hours", "90 minutes", "clashes", 0.6))
        with Memory(user="ada", clock=clock, linker=linker) as opened:
            yield opened

    @pytest.fixture
    def suspected(self, memory):
        say(
            memory,
            "2024-01-10 I'm a vegetarian.",
            "2024-01-11 I like chess.",
            "2024-03-10 I had steak for dinner.",
        )
        [conflict] = memory.conflicts("suspected")
        return conflict

    def test_a_suspicion_is_labelled_and_withholds_nothing(self, memory, suspected):
        assert memory.conflicts("suspected") == [suspected] and suspected.reason == "model_suspicion"
        assert [(c.object, c.labels) for c in memory.claims(predicate="is_a")] == [("vegetarian", ["challenged"])]

    def test_confirming_withholds_both_until_resolved(self, memory, suspected):
        assert memory.confirm(suspected.id).status == "open"
        assert "vegetarian" not in shown(memory.recall("Am I a vegetarian?")).replace("Am I", "")
        memory.resolve(suspected.id, keep=suspected.claims[0].id)
        assert "vegetarian" in values(memory) and "steak" not in values(memory)

    def test_dismissing_is_final(self, memory, suspected):
        memory.dismiss(suspected.id)
        memory.add("I'm a vegetarian.")
        assert memory.consolidate().conflicts == [] and not memory.conflicts("suspected")

    def test_sentences_without_claims_can_be_suspected(self, memory):
        say(
            memory,
            "2024-01-10T10:00 friday outage: two hours, write it up",
            "2024-01-10T10:02 friday outage: 90 minutes, tell the client",
        )
        [conflict] = memory.conflicts("suspected")
        assert memory.claims() == [] and "two hours" in shown(memory.recall("How long was the outage?"))
        memory.confirm(conflict.id)
        assert "two hours" not in shown(memory.recall("How long was the outage?"))


class TestConsolidate:
    def test_what_can_coexist_is_not_suspected(self, memory):
        say(
            memory,
            *(
                f"2024-01-10 {t}"
                for t in ("I like jazz.", "I like rock.", "Ann works at Acme.", "Bob works at Globex.")
            ),
        )
        assert memory.consolidate().conflicts == memory.conflicts("all") == []

    def test_duplicates_merge_and_both_ids_stay_valid(self, memory):
        ids = [memory.add(text).claims[0].id for text in ("I love films.", "I love movies.")]
        assert memory.consolidate().merged == 1
        assert [claim.id for claim in memory.claims()] == [ids[0]] == [memory.why(ids[1]).claim.id]

    def test_it_resumes_where_it_stopped_even_after_a_restart(self, tmp_path):
        with Memory(tmp_path, user="ada") as memory:
            memory.add(["I like jazz.", "I own a canoe.", "I speak Dutch."])
            assert (done := memory.consolidate(limit=2)).examined == 2 and done.remaining == 1
        with Memory(tmp_path, user="ada") as memory:
            assert [memory.consolidate().examined for _ in range(2)] == [1, 0]
