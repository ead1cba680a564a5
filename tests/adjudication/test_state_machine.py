"""Random histories against a small reference model."""

import itertools
import re
from datetime import UTC, datetime, timedelta

from conftest import Clock
from helpers import shown, values
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from demur import Memory

START = datetime(2024, 1, 1, tzinfo=UTC)
YEARS = ["1981", "1982", "1983"]
DESKS = ["D-4", "D-5", "D-6"]
FACTS = st.tuples(st.just("born"), st.sampled_from(YEARS)) | st.tuples(
    st.sampled_from(["desk", "new desk"]), st.sampled_from(DESKS)
)
FORMS = {"born": "I was born in {}.", "desk": "My desk is {}.", "new desk": "My desk is now {}."}


def wording(fact):
    return FORMS[fact[0]].format(fact[1])


class History(RuleBasedStateMachine):
    """The model knows exactly what a fixed fact should be, and what a changeable one may be."""

    def __init__(self, place):
        super().__init__()
        self.place, self.clock = place, Clock()
        self.memory = Memory(**place, user="ada", clock=self.clock)
        self.live = {}  # source -> fact
        self.sent, self.numbers = [], itertools.count()
        self.decisions = {}  # conflict -> (the values kept, the values dropped)
        self.snapshots = []

    def teardown(self):
        self.memory.close()

    def _send(self, source, fact, at=None):
        self.live[source] = fact
        self.sent.append({"role": "user", "id": source, "content": wording(fact), "at": at})

    @rule(fact=FACTS, hours=st.integers(0, 100))
    def add(self, fact, hours):
        self._send(f"m{next(self.numbers)}", fact, START + timedelta(hours=hours))
        self.memory.add(self.sent[-1])

    @precondition(lambda self: self.live)
    @rule(data=st.data(), fact=FACTS)
    def edit(self, data, fact):
        source = data.draw(st.sampled_from(sorted(self.live)))
        self._send(source, fact)
        self.memory.edit(source, wording(fact))

    @precondition(lambda self: self.live)
    @rule(data=st.data())
    def remove(self, data):
        source = data.draw(st.sampled_from(sorted(self.live)))
        del self.live[source]
        self.memory.remove(source)

    @precondition(lambda self: self.memory.conflicts())
    @rule(data=st.data())
    def resolve(self, data):
        conflict = data.draw(st.sampled_from(self.memory.conflicts()))
        keep = data.draw(st.sampled_from([*(claim.id for claim in conflict.claims), "both", "neither"]))
        resolved = self.memory.resolve(conflict.id, keep=keep)
        kept = {claim.object for claim in conflict.claims if keep in (claim.id, "both")}
        self.decisions[conflict.id] = (
            kept,
            {claim.object for claim in resolved.claims if claim.status == "rejected"},
        )

    @precondition(lambda self: self.memory.conflicts("resolved"))
    @rule(data=st.data())
    def reopen(self, data):
        conflict = data.draw(st.sampled_from(self.memory.conflicts("resolved")))
        self.memory.reopen(conflict.id)
        self.decisions.pop(conflict.id, None)

    @rule()
    def restart(self):
        before = self._state()
        self.memory.close()
        self.memory = Memory(**self.place, user="ada", clock=self.clock)
        assert self._state() == before

    @precondition(lambda self: self.sent)
    @rule()
    def replay(self):
        before = self._state()
        assert self.memory.add(self.sent).sources == []
        assert self._state() == before

    def _state(self, **when):
        return self.memory.claims(mode="associative", **when), self.memory.conflicts("all", **when)

    @invariant()
    def strict_recall_holds_no_dispute(self):
        strict = self.memory.claims()
        for predicate, question in (("born_on", "When was I born?"), ("desk", "What is my desk?")):
            held = values(self.memory, predicate)
            for pair in itertools.combinations(held, 2):
                assert any(set(pair) <= kept for kept, _ in self.decisions.values())
            text = shown(self.memory.recall(question))
            assert {value for value in (YEARS if predicate == "born_on" else DESKS) if value in text} == set(held)
        for conflict in self.memory.conflicts():
            current = [claim for claim in conflict.claims if claim.valid_until is None]
            assert len(current) < 2 or not any(claim in strict for claim in current if claim.standing != "confirmed")

    @invariant()
    def a_fixed_fact_is_what_the_model_says(self):
        said = {value for kind, value in self.live.values() if kind == "born"}
        dropped = set().union(*(dropped for _, dropped in self.decisions.values()))
        kept = set().union(*(kept for kept, _ in self.decisions.values()))
        standing = ((said | kept) - dropped) & set(YEARS)
        reconciled = [kept for kept, _ in self.decisions.values()]
        undisputed = {
            a for a in standing if all(a == b or any({a, b} <= both for both in reconciled) for b in standing)
        }
        assert set(values(self.memory, "born_on")) == undisputed

    @invariant()
    def the_past_never_changes(self):
        moment = self.clock()
        self.snapshots.append((moment, self._state(known_at=moment)))
        assert self.snapshots[-1][1] == self._state()
        for moment, state in self.snapshots[-8::3]:
            assert self._state(known_at=moment) == state

    @invariant()
    def every_conflict_of_a_claim_is_listed(self):
        claims = self.memory.claims(mode="associative")
        found = {conflict.id for claim in claims for conflict in self.memory.why(claim.id).conflicts}
        assert found <= {conflict.id for conflict in self.memory.conflicts("all")}

    @invariant()
    def the_tables_hold_the_fold(self):
        assert self.memory.view(user="root", role="owner").doctor() == []


LINKED_FACTS = st.tuples(st.sampled_from(["reps", "more reps", "slip", "score"]), st.sampled_from(["15", "40", "65"]))
FORMS |= {
    "reps": "physio has me doing {} squats a day, is that safe?",
    "more reps": "saw the physio, she changed my squats to {} a day",
    "slip": "oops, it's {} squats a day",
    "score": "i scored {} on the 2019 driving theory test, is that good?",
}


class ByWording:
    """Links the facts of one topic, by their numbers and the later one's wording."""

    name = "by wording"

    def judge(self, pairs):
        return [
            self._relate(pair.earlier.text, pair.later.text)
            if _numbers(pair.earlier.words) and _numbers(pair.later.words)
            else ("stands", 0.0)
            for pair in pairs
        ]

    def _relate(self, earlier, later):
        if ("squats" in earlier) != ("squats" in later):
            return "stands", 0.0
        if _numbers(earlier) == _numbers(later):
            return "restates", 0.99
        outcomes = {"scored": "clashes", "changed": "replaces", "oops": "corrects", "doing": "differs"}
        return next(outcome for word, outcome in outcomes.items() if word in later), 0.6 if "65" in later else 0.99


def _numbers(text):
    return set(re.findall(r"\b(?:15|40|65)\b", text))


class LinkedHistory(History):
    """The same operations on facts that share no slot. There are few enough for every pair to be judged."""

    def __init__(self, place):
        super().__init__(place | {"linker": ByWording()})
        self.overruled = False

    @precondition(lambda self: len(self.live) < 4)
    @rule(fact=LINKED_FACTS, hours=st.integers(0, 100))
    def add(self, fact, hours):
        History.add(self, fact, hours)

    @precondition(lambda self: self.live)
    @rule(data=st.data(), fact=LINKED_FACTS)
    def edit(self, data, fact):
        History.edit(self, data, fact)

    @precondition(lambda self: self.memory.links("all"))
    @rule(data=st.data(), confirms=st.booleans())
    def review(self, data, confirms):
        link = data.draw(st.sampled_from(self.memory.links("all")))
        decided = (self.memory.confirm if confirms else self.memory.dismiss)(link.id)
        assert decided.status == ("firm" if confirms else "dismissed")
        self.overruled |= not confirms

    @precondition(lambda self: self.live)
    @rule(data=st.data())
    def forget(self, data):
        source = data.draw(st.sampled_from(sorted(self.live)))
        del self.live[source]
        self.memory.lift(*self.memory.forget(source=source).tombstones)
        self.sent = [message for message in self.sent if message["id"] != source]
        self.snapshots.clear()

    def _state(self, **when):
        return *super()._state(**when), self.memory.links("all", **when)

    @invariant()
    def strict_recall_holds_no_dispute(self):
        for topic, question in (("squats", "How many squats do I do?"), ("scored", "What did I score on the test?")):
            hits = [hit for hit in self.memory.recall(question).hits if topic in hit.text]
            plain = [_numbers(hit.text) for hit in hits if not {"outdated", "challenged"} & set(hit.labels)]
            assert len(set().union(*plain)) <= 1 or self.overruled or self.decisions
            assert all(hit.updated_by for hit in hits if "outdated" in hit.labels)

    @invariant()
    def a_fixed_fact_is_what_the_model_says(self):
        said = {value for kind, value in self.live.values() if kind == "score"}
        if len(said) == 1 and not self.decisions:
            assert said <= _numbers(shown(self.memory.recall("What did I score on the driving theory test?")))


def test_random_histories_of_linked_facts(new_place):
    run_state_machine_as_test(
        lambda: LinkedHistory(new_place()), settings=settings(max_examples=12, stateful_step_count=16)
    )


def test_random_histories(new_place):
    run_state_machine_as_test(lambda: History(new_place()), settings=settings(max_examples=16, stateful_step_count=20))


@settings(max_examples=25)
@given(
    st.lists(st.tuples(FACTS, st.integers(0, 100)), min_size=2, max_size=6, unique_by=lambda turn: turn[1]),
    st.data(),
)
def test_the_order_of_arrival_does_not_matter(turns, data):
    def beliefs(order):
        with Memory(user="ada") as memory:
            for fact, hours in order:
                memory.add(wording(fact), id=f"h{hours}", at=START + timedelta(hours=hours))
            claims = [
                (c.object, c.status, c.valid_from, c.valid_until, c.evidence) for c in memory.claims(mode="associative")
            ]
            return claims, sorted((c.status, [side.object for side in c.claims]) for c in memory.conflicts("all"))

    assert beliefs(turns) == beliefs(data.draw(st.permutations(turns)))
