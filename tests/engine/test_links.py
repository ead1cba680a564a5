"""What follows from a link. The facts are the real reader's; the linker is scripted, so that each case is exact."""

import threading

import pytest
from helpers import assistant, say, shown, user, values
from scripted_linker import Script

from demur import InvalidInputError, Memory, ModelError, Models, NotFoundError, PermissionDeniedError, ScriptedExtractor

OLD = "physio has me doing 15 squats a day, is that safe with a bad knee?"
NEW = "saw the physio, she raised my squats to 40 a day"
ASK = "How many squats do I do?"
FIRM, LIKELY, NEAR = 0.95, 0.6, 0.2


@pytest.fixture
def linked(clock):
    opened = []

    def open_with(outcome="replaces", score=FIRM, old="15", new="40", **options):
        settings = {"user": "ada", "workspace": "team", "clock": clock, "linker": Script((old, new, outcome, score))}
        opened.append(Memory(**settings | options))
        return opened[-1]

    yield open_with
    for memory in opened:
        assert memory.view(user="root", role="owner").doctor() == []
        memory.close()


def tell(memory, second="2024-03-10", **options):
    say(memory, f"2024-01-10 {OLD}", f"{second} {NEW}", **options)
    return memory


def current(memory, question=ASK, **options):
    return " ".join(hit.text for hit in memory.recall(question, **options).hits if "outdated" not in hit.labels)


class TestCertainty:
    def test_without_a_link_both_values_are_served(self, linked):
        text = current(tell(linked(linker=False)))
        assert "15" in text and "40" in text

    def test_a_firm_link_ends_the_earlier_fact(self, linked):
        memory = tell(linked())
        assert "15" not in shown(memory.recall(ASK)) and "40" in current(memory)
        assert "15" in current(memory, valid_at="2024-02-01") and "15" in current(memory, mode="historical")
        [link] = memory.links("firm")
        assert (link.relation, link.by, link.earlier.status) == ("replaces", "script", "superseded")
        assert link.earlier.valid_until.date().isoformat() == "2024-03-10"
        assert memory.why(link.earlier.id).links == [link] and "40" in memory.why(link.earlier.id).ended_by.quote
        assert [(n.id, n.earlier, n.later) for n in memory.recall(ASK).explain().links] == [(link.id, "t1", "t2")]
        rows = memory.cypher("MATCH (new:Claim)-[l:LINKED_TO]->(old:Claim) RETURN l.link AS link, old.id AS old")
        assert rows == [{"link": link.id, "old": link.earlier.id}]

    def test_a_likely_link_labels_it_and_puts_the_later_after_it(self, linked):
        memory = tell(linked(score=LIKELY))
        result = memory.recall(ASK)
        old = [n for n, hit in enumerate(result.hits) if "15" in hit.text]
        assert all("outdated" in result.hits[n].labels and result.hits[n].updated_by == ["t2"] for n in old)
        assert "40" in result.hits[old[0] + 1].text or "40" in result.hits[old[-1] + 1].text
        lines = result.context.splitlines()
        line = next(n for n, text in enumerate(lines) if "15 squats" in text)
        assert "outdated" in lines[line] and lines[line + 1].startswith("  - Later:") and "40" in lines[line + 1]
        assert "15" in current(memory, valid_at="2024-02-01")

    def test_where_only_one_hit_fits_it_is_the_later(self, linked):
        [hit] = tell(linked(score=LIKELY)).recall("physio has me doing 15 squats", limit=1).hits
        assert "40" in hit.text

    @pytest.mark.parametrize(("score", "brought"), [(NEAR, True), (0.01, False)])
    def test_a_near_neighbour_is_brought_along_unlabelled(self, linked, score, brought):
        memory = linked(score=score, old="Tesco", new="Aldi")
        say(memory, "2024-01-10 i stack shelves at Tesco", "2024-03-10 my job at Aldi starts at dawn")
        hits = memory.recall("Tesco shelves", limit=2).hits
        assert any("Aldi" in hit.text for hit in hits) == brought
        assert not any(hit.labels for hit in hits) and memory.links("all") == []

    def test_an_outdated_claim_leaves_the_profile(self, linked):
        memory = linked(score=LIKELY, old="Norvik", new="Pellam")
        memory.add("I work at Norvik.", at="2024-01-10")
        assert "Norvik" in str(memory.profile())
        memory.add("first week at Pellam done", at="2024-03-10")
        [claim] = memory.claims(predicate="works_at")
        assert claim.labels == ["outdated"] and "Norvik" not in str(memory.profile())

    def test_a_firm_clash_withholds_both_until_it_is_resolved(self, linked):
        memory = tell(linked("clashes"))
        result = memory.recall(ASK)
        assert "15" not in shown(result) and "40" not in shown(result)
        [conflict] = memory.conflicts()
        assert [item.conflict_id for item in result.withheld] == [conflict.id]
        memory.add("15", answers=conflict.id)
        assert "15" in current(memory) and "40" not in shown(memory.recall(ASK))
        memory.reopen(conflict.id)
        assert [found.id for found in memory.conflicts()] == [conflict.id]

    def test_a_likely_clash_is_named_and_withholds_nothing(self, linked):
        memory = tell(linked("clashes", LIKELY))
        result = memory.recall(ASK)
        assert [item.status for item in result.withheld] == ["suspected"] and "Possibly disputed" in result.context
        assert "15" in current(memory) and "40" in current(memory) and not memory.conflicts()
        assert memory.confirm(result.withheld[0].conflict_id).status == "open"
        assert "15" not in shown(memory.recall(ASK))

    def test_a_correction_was_never_true(self, linked):
        memory = tell(linked("corrects"), "2024-01-10T00:01")
        assert memory.links("firm")[0].earlier.status == "retracted"
        assert "15" not in shown(memory.recall(ASK, mode="historical")) and "40" in current(memory)


class TestFacts:
    @pytest.mark.parametrize("score", [FIRM, LIKELY])
    def test_neighbours_in_the_sentence_stay_ordinary_hits(self, linked, score):
        memory = linked(score=score, old="30 days", new="90 days")
        say(
            memory,
            "2024-01-10 backups are kept 30 days, the wiki runs on Outline, standup is at 9:15",
            "2024-03-10 backups are kept 90 days now",
        )
        assert "Outline" in current(memory, "What does the wiki run on?")
        assert "30 days" not in current(memory, "How long are backups kept?")

    @pytest.mark.parametrize("score", [FIRM, LIKELY, None])
    def test_a_stale_value_is_stale_in_the_assistants_echoes(self, linked, score):
        memory = linked(score=score or 0.0)
        talk = [
            user(OLD),
            assistant("15 squats is fine."),
            user("plan my morning"),
            assistant("Do your 15 squats first."),
        ]
        memory.add(talk, at="2024-01-10")
        memory.add([user(NEW), assistant("That is well up from your old 15 squats.")], at="2024-03-10")
        text = current(memory)
        assert ("is fine" in text, "squats first" in text) == (score is None, score is None)
        assert "your old 15" in text

    def test_a_restatement_shares_the_fate_of_what_it_restates(self, linked):
        linker = Script(("15", "fifteen", "restates", FIRM), ("fifteen", "40", "replaces", FIRM))
        memory = linked(linker=linker)
        say(memory, f"2024-01-10 {OLD}", "2024-02-10 i do fifteen squats daily for the physio", f"2024-03-10 {NEW}")
        assert "15" not in current(memory) and "fifteen" not in shown(memory.recall(ASK))

    def test_a_claim_about_something_else_is_no_restatement(self, linked):
        memory = linked(
            linker=Script(("maintains", "depends", "restates", FIRM), ("maintains", "no longer", "replaces", FIRM))
        )
        say(
            memory,
            "2024-01-10 Ivo maintains Relay.",
            "2024-02-10 Ledger depends on Relay.",
            "2024-03-10 Ivo no longer maintains Relay.",
        )
        assert [claim.labels for claim in memory.claims(predicate="depends_on")] == [[]]

    def test_other_words_for_a_rejected_side_do_not_bring_it_back(self, linked):
        rules = [("15", "40", "clashes", FIRM), ("15", "fifteen", "restates", FIRM), ("40", "fifteen", "clashes", FIRM)]
        memory = tell(linked(linker=Script(*rules)))
        [conflict] = memory.conflicts()
        memory.resolve(conflict.id, keep=conflict.claims[1].id)
        assert not memory.add("i do fifteen squats daily for the physio", at="2024-05-10").conflicts
        assert "40" in current(memory) and "fifteen" not in shown(memory.recall(ASK))

    @pytest.mark.parametrize(
        ("first", "second", "opens"),
        [
            ("Liz was born in Hull.", "Beth was born in Bath.", False),
            ("I visited Kyoto in 2017.", "I visited Kyoto in 2022.", False),
            ("I set up the proxy. The port is 3128.", "I set up the router. The port is 8080.", False),
            ("Liz was born in Hull.", "Liz has never been to Hull.", True),
        ],
    )
    def test_two_people_or_two_occasions_do_not_clash_whatever_the_linker_says(self, linked, first, second, opens):
        memory = linked("clashes", old=first[-5:-1], new=second[-5:-1])
        assert bool(say(memory, f"2024-01-10 {first}", f"2024-01-10 {second}").conflicts) == opens

    @pytest.mark.parametrize(
        ("first", "second", "opens"),
        [
            ("my invoice says the venue was 4,200", "I paid 4,750 for the venue", True),
            ("I counted 4,200 visitors at the fair", "I was told the fair had 4,750 visitors", True),
            ("I paid 4,200 for my bike", "I paid 4,750 for my bike", False),
            ("my payslip says I earn 4,200", "I earn 4,750", False),
        ],
    )
    def test_two_people_clash_as_witnesses_but_not_over_their_own_lives(self, linked, first, second, opens):
        memory = linked("clashes", old="4,200", new="4,750", scope="workspace")
        memory.add(first, at="2024-01-10")
        memory.view(user="bo", workspace="team").add(second, at="2024-01-11", scope="workspace")
        assert bool(memory.conflicts()) == opens

    @pytest.mark.parametrize(("second", "ends"), [("work address", False), ("postal home address", True)])
    def test_two_attributes_of_a_kind_do_not_replace_each_other(self, linked, second, ends):
        memory = linked("differs", old="Alder", new="Kiln")
        say(memory, "2024-01-10 My home address is 4 Alder Row.", f"2024-03-10 My {second} is 3 Kiln Lane.")
        assert ("4 Alder Row" not in values(memory)) == ends

    def test_going_back_with_no_sign_of_change_is_a_dispute(self, linked):
        rules = [
            ("15", "40", "replaces", FIRM),
            ("15", "fifteen", "restates", FIRM),
            ("40", "fifteen", "differs", FIRM),
        ]
        memory = tell(linked(linker=Script(*rules)))
        assert memory.add("i do fifteen squats daily for the physio", at="2024-05-10").conflicts[0].status == "open"

    def test_equal_amounts_are_never_parted(self, linked):
        for later, conflicts in (("120 seconds", 0), ("150 seconds", 1)):
            memory = linked("clashes", old="2 minutes", new="seconds")
            say(memory, "2024-01-10 sessions expire after 2 minutes", f"2024-01-10 we log people out after {later}")
            assert len(memory.conflicts()) == conflicts

    def test_a_claim_put_together_from_the_same_words_goes_with_them(self, linked):
        text = "i scored 65 on the 2019 theory test, is that good?"
        extractor = ScriptedExtractor({text: [("I", "scored", "65 on theory test")]})
        memory = linked("clashes", old="65", new="40", extractor=extractor)
        [claim] = memory.add(text, at="2024-01-10").claims
        assert claim.object not in claim.evidence[0].quote and memory.claims() == [claim]
        memory.add("i scored 40 on the 2019 theory test", at="2024-03-10")
        assert memory.claims() == []

    def test_talk_can_end_a_structured_fact(self, linked):
        memory = linked(old="Norvik", new="laid off")
        memory.remember("ada", "works_at", "Norvik", at="2024-01-10")
        memory.add("got laid off from my job yesterday", at="2024-03-10")
        assert "Norvik" not in values(memory) and values(memory, valid_at="2024-02-01") == ["Norvik"]


class TestWhoAndWhen:
    @pytest.mark.parametrize(
        ("speaker", "at", "policies", "outcome"),
        [
            ("ada", "2024-03-10", None, "superseded"),
            ("ada", "2024-03-10", [], "disputed"),
            ("ada", "2024-01-10T09:00", None, "outdated"),
            ("ravi", "2024-01-10T09:00", ["newest"], "superseded"),
            ("ravi", "2024-01-12", None, "disputed"),
            ("ravi", "2024-03-10", None, "outdated"),
        ],
    )
    def test_another_value_with_no_sign_of_change(self, linked, speaker, at, policies, outcome):
        memory = linked("differs", old="30 days", new="90 days", policies=policies, scope="workspace")
        memory.add("we keep backups 30 days", at="2024-01-10")
        memory.view(user=speaker, workspace="team").add("backup retention: 90 days", at=at, scope="workspace")
        [link] = memory.links("firm")
        assert outcome in link.earlier.labels

    def test_the_order_of_arrival_does_not_matter(self, linked):
        memory = linked()
        say(memory, f"2024-03-10 {NEW}", f"2024-01-10 {OLD}")
        assert "15" not in shown(memory.recall(ASK)) and "40" in current(memory)

    @pytest.mark.parametrize("wait", [True, False])
    @pytest.mark.parametrize("turns", [(OLD, "My squat count is 40."), ("My squat count is 15.", NEW)])
    def test_turns_of_one_instant_count_in_the_order_given(self, linked, turns, wait):
        memory = linked()
        memory.add(list(turns), at="2024-01-10", wait=wait)
        memory.flush()
        assert "15" not in shown(memory.recall(ASK)) and "40" in current(memory)

    @pytest.mark.parametrize(("origin", "ends"), [("user", True), ("agent", False), ("untrusted", False)])
    def test_only_a_person_ends_a_persons_fact(self, linked, origin, ends):
        memory = linked()
        memory.add(OLD, at="2024-01-10")
        memory.add(NEW, at="2024-03-10", origin=origin)
        assert ("15" not in current(memory)) == ends

    def test_a_users_policy_is_offered_the_conflict(self, linked):
        memory = tell(linked("clashes", policies=[lambda conflict: conflict.claims[0].id]))
        assert "15" in current(memory) and "40" not in shown(memory.recall(ASK))


class TestUndoing:
    def test_dismissing_restores_and_confirming_ends_again(self, linked, clock):
        memory = tell(linked(score=LIKELY))
        [link], before = memory.links(), clock()
        assert memory.confirm(link.id).status == "firm" and "15" not in shown(memory.recall(ASK))
        assert memory.dismiss(link.id, reason="another exercise").status == "dismissed" and "15" in current(memory)
        assert [found.id for found in memory.links("dismissed")] == [link.id] and memory.links("firm") == []
        assert [note.action for note in memory.why(link.earlier.id).decisions] == ["confirmation", "dismissal"]
        assert memory.links(known_at=before) == [link]

    def test_only_those_who_may_decide_review_a_link(self, linked):
        memory = tell(linked(), scope="workspace")
        [link] = memory.links("firm")
        with pytest.raises(PermissionDeniedError):
            memory.dismiss(link.id)
        with pytest.raises(NotFoundError):
            memory.view(user="eve").dismiss(link.id)
        with pytest.raises(InvalidInputError, match="firm, likely, dismissed"):
            memory.links("near")

    @pytest.mark.parametrize("undo", [lambda m: m.remove("t2"), lambda m: m.edit("t2", "saw the physio, all fine")])
    def test_without_the_later_turn_the_earlier_fact_is_back(self, linked, clock, undo):
        memory = tell(linked())
        before = clock()
        undo(memory)
        assert "15" in current(memory) and memory.links("all") == []
        assert "15" not in shown(memory.recall(ASK, known_at=before))

    def test_a_decision_outlasts_an_edit_of_other_words(self, linked):
        memory = tell(linked("clashes"))
        [conflict] = memory.conflicts()
        memory.resolve(conflict.id, keep=conflict.claims[1].id)
        memory.edit("t1", OLD.replace("bad knee", "sore knee"))
        assert not memory.conflicts() and "15" not in shown(memory.recall(ASK))

    def test_forgetting_the_later_turn_leaves_the_earlier_ended(self, linked, tmp_path):
        memory = tell(linked())
        owner = memory.view(user="root", role="owner")
        owner.export(tmp_path / "before")
        memory.forget(source="t2")
        owner.export(tmp_path / "after")
        assert "15" not in shown(memory.recall(ASK)) and "15" in current(memory, mode="historical")
        before, after = ((tmp_path / name).read_text() for name in ("before", "after"))
        assert all(trace in before and trace not in after for trace in ("raised my", '"Link"'))

    def test_a_fact_without_a_claim_can_be_forgotten_by_its_id(self, linked):
        memory = tell(linked("clashes"))
        memory.forget(claim=memory.conflicts()[0].claims[0].id)
        assert not memory.conflicts() and "40" in current(memory)
        assert "15" not in shown(memory.recall(ASK, mode="associative"))

    def test_a_fact_beside_a_forgotten_one_gets_a_new_vector_and_can_still_be_linked(self, linked):
        memory = linked()
        [claim] = [c for c in memory.add(f"I live in Ghent. {OLD}", at="2024-01-10").claims if c.object == "Ghent"]

        def vector():
            return memory._session.index("user:ada").facts.vectors[-1].tolist()

        before = vector()
        memory.forget(claim=claim.id)
        assert vector() != before
        memory.add(NEW, at="2024-03-10")
        assert "15" not in shown(memory.recall(ASK))


class TestScopes:
    def test_a_private_fact_ends_a_shared_one_for_its_owner_alone(self, linked):
        memory = linked()
        memory.add(OLD, at="2024-01-10", scope="workspace")
        memory.add(NEW, at="2024-03-10")
        ravi = memory.view(user="ravi", workspace="team")
        assert "15" not in current(memory) and "15" in current(ravi)
        assert ravi.links("all") == [] and ravi.claims(mode="associative") == ravi.claims(mode="historical")

    @pytest.mark.parametrize("then", [lambda m: m.add("morning all"), lambda m: m.consolidate()])
    def test_a_shared_fact_overtakes_a_private_one_when_its_owner_next_writes(self, linked, then):
        linker = Script(("15", "40", "replaces", FIRM))
        memory = linked(linker=linker)
        memory.add(OLD, at="2024-01-10")
        memory.view(user="ravi", workspace="team").add(NEW, at="2024-03-10", scope="workspace")
        assert linker.asked == [] and "15" in current(memory)
        then(memory)
        assert "15" not in current(memory)


class Broken(Script):
    def __init__(self, answer):
        super().__init__(("15", "40", "replaces", FIRM))
        self.answer = answer

    def judge(self, pairs):
        return super().judge(pairs) if self.answer is None else self.answer(pairs)


class TestFailure:
    @pytest.mark.parametrize("answer", [lambda _: 1 / 0, lambda _: [], lambda pairs: [("maybe", 2)] * len(pairs)])
    def test_a_pair_that_could_not_be_judged_is_tried_again(self, linked, answer):
        linker = Broken(answer)
        memory = linked(linker=linker)
        [failure] = say(memory, f"2024-01-10 {OLD}", f"2024-03-10 {NEW}").failed
        assert failure.source_id == "t2" and "15" in current(memory) and "40" in current(memory)
        assert memory.retry_failed().failed
        linker.answer = None
        assert memory.retry_failed().failed == [] and "15" not in current(memory)
        linker.asked.clear()
        memory.retry_failed()
        assert linker.asked == []

    def test_turns_stored_without_the_reader_are_linked_by_consolidate(self, linked, tmp_path):
        class Absent(type(Models().reader)):
            def split(self, texts, known):
                raise ModelError("no network")

        without = linked(path=tmp_path, models=Models(reader=Absent()))
        assert "no network" in say(without, f"2024-01-10 {OLD}", f"2024-03-10 {NEW}").failed[0].error
        without.consolidate()
        memory = linked(path=tmp_path)
        assert "15" in current(memory)
        assert memory.consolidate().examined == 2 and "15" not in current(memory)
        assert memory.consolidate().examined == 0

    def test_a_linker_must_be_one(self):
        with pytest.raises(InvalidInputError, match="judge"):
            Memory(user="ada", linker=object())


def test_the_linker_runs_off_the_callers_path_and_outside_the_lock(linked):
    entered, go_on = threading.Event(), threading.Event()

    def slowly(pairs):
        entered.set()
        assert go_on.wait(30)
        return Script(("15", "40", "replaces", FIRM)).judge(pairs)

    memory = linked(linker=Broken(slowly))
    memory.add(OLD, at="2024-01-10")
    memory.add(NEW, at="2024-03-10", wait=False)
    assert entered.wait(30) and "15" in current(memory)
    go_on.set()
    assert memory.flush().failed == [] and "15" not in current(memory)


@pytest.mark.parametrize(("outcome", "left"), [("differs", ["jazz", "opera"]), ("replaces", ["opera"])])
def test_one_more_of_many_values_ends_no_other_unless_it_says_so(outcome, left):
    with Memory(user="ada", linker=Script(("jazz", "opera", outcome, 0.99))) as memory:
        memory.add("I like jazz.", at="2024-01-01")
        memory.add("I like opera.", at="2024-03-01")
        assert sorted(claim.object for claim in memory.claims()) == left
