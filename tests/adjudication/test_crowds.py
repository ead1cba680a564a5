"""Disputes with many sides, and finding conflicts without folding everything."""

import random
from datetime import UTC, datetime, timedelta
from unittest import mock

import pytest
from helpers import values

from demur import Memory, Models
from demur.adjudication import outlook, standing, timeline
from demur.adjudication.outlook import Beliefs
from demur.adjudication.valued import ValueIndex
from demur.core.ledger import Ledger
from demur.core.records import Assertion, BuiltinPolicy, Entailment
from demur.core.statements import Cue, Origin, Term, TermKind
from demur.core.validity import Window
from demur.engine.runtime.presenter import at_present
from demur.recall.gate import weigh

START = datetime(2024, 1, 1, tzinfo=UTC)
TOWNS = "Porto Braga Lisbon Oslo Ghent Leeds Lyon Nice Turin Milan Bonn Kiel".split()


def reading(seq, value, minutes, speaker="ada", origin=Origin.USER, **fields):
    at = START + timedelta(minutes=minutes)
    return Assertion(
        **{"scope": "team", "seq": seq, "id": f"c{seq}", "source": f"m{seq}", "revision": 1, "single": True},
        **{"recorded_at": at, "at": at, "speaker": speaker, "origin": origin, "policies": (BuiltinPolicy.SELF_UPDATE,)},
        **{"subject": Term("Boiler"), "predicate": "shows", "wording": "shows", "text": f"Boiler shows {value}"},
        object=Term(str(value), TermKind.LITERAL),
        **fields,
    )


def folded(readings):
    return Beliefs([Ledger("team", readings)], lambda *_: Entailment.DISTINCT)


def verdicts(readings):
    beliefs, times = folded(readings), [said.at for said in readings]
    claims = {
        b.id: (b.window, [weigh(b, beliefs, at_present(at)).status for at in times]) for b in beliefs.everything()
    }
    return claims, {
        dispute.id: {side.id: {rival.id for rival in dispute.rivals(side)} for side in dispute.sides}
        for dispute in beliefs.all_disputes()
    }


@pytest.mark.parametrize("seed", range(20, 40))
def test_a_crowd_gets_the_verdicts_that_comparing_every_pair_gives(seed):
    chance, minutes, readings = random.Random(seed), 0, []
    for seq in range(1, 31):
        minutes += chance.choices([1, 200, 1500], [10, 8, 1])[0]
        origin = chance.choices([Origin.USER, Origin.AGENT], [9, 1])[0]
        cue = chance.choices([Cue.NONE, Cue.CHANGE, Cue.CORRECTION], [40, 1, 1])[0]
        speaker = chance.choices(["ada", "ravi"], [3, 1])[0]
        readings.append(reading(seq, chance.randrange(60), minutes, speaker, origin, cue=cue))
    with mock.patch.object(standing.Standing, "gather"):
        exhaustive = verdicts(readings)
    assert verdicts(readings) == exhaustive and exhaustive[1]


@pytest.mark.parametrize("minutes_apart", [1, 20])
def test_the_comparisons_in_a_dispute_grow_with_its_sides_and_not_their_square(minutes_apart):
    with mock.patch.object(timeline, "is_repeat", wraps=timeline.is_repeat) as compared:
        beliefs = folded([reading(seq, seq, seq * minutes_apart) for seq in range(1, 401)])
        [dispute] = (found for found in beliefs.all_disputes() if found.settlement is None)
    assert len(dispute.sides) == 400 and len(dispute.clashes) < 2400 and compared.call_count < 2400
    assert all(any(span != Window() for span in dispute.contested(side)) for side in dispute.sides)


@pytest.mark.parametrize("keep", ["one", "both"])
def test_a_model_judges_each_side_against_few_and_a_resolution_binds_them_all(keep):
    entailment = mock.Mock(return_value=[0.0, 0.0])
    with Memory(user="ada", linker=False, models=Models(entailment=entailment)) as memory:
        for town in TOWNS:
            memory.remember("Ivo", "born_in", town)
        [conflict] = memory.conflicts()
        memory.resolve(conflict.id, keep=conflict.claims[0].id if keep == "one" else keep)
        assert values(memory) == (["Porto"] if keep == "one" else sorted(TOWNS)) and not memory.conflicts()
    assert len(TOWNS) <= entailment.call_count <= len(TOWNS) * standing.WITNESSES


def test_conflicts_are_found_across_scopes_and_merges_without_folding_the_rest():
    with Memory(user="ada", workspace="team", role="owner", linker=False) as memory:
        for name in TOWNS:
            memory.remember(f"Mayor of {name}", "born_on", 1970, scope="workspace")
        memory.remember("Bob", "born_on", 1980, scope="workspace")
        memory.remember("Robert", "born_on", 1981, scope="workspace")
        assert not memory.conflicts()
        ravi = memory.view(user="ravi", workspace="team")
        ravi.remember("Mayor of Oslo", "born_on", 1971)
        ravi.remember("Robert", "also_called", "Bob")
        memory._session.vault._beliefs.clear()
        with mock.patch.object(outlook, "fold", wraps=outlook.fold) as fold:
            sides = [[claim.object for claim in conflict.claims] for conflict in ravi.conflicts()]
        assert sides == [["1970", "1971"], ["1980", "1981"]] and fold.call_count <= 4 and not memory.conflicts()


def test_agents_that_disagree_do_not_withhold_the_value_that_a_person_then_gives():
    beliefs = folded([reading(1, 10, 1, "a", Origin.AGENT), reading(2, 20, 2, "b", Origin.AGENT), reading(3, 20, 3)])
    now = at_present(START + timedelta(days=1))
    assert [weigh(belief, beliefs, now).status for belief in beliefs.everything()] == ["outranked", "active"]


def test_a_unit_that_many_readings_share_repeats_none_of_them():
    index = ValueIndex()
    for number, stems in enumerate([*([str(number), "degre"] for number in range(30)), ["first", "degre"]]):
        index.add(mock.Mock(id=number), stems)
    assert [fact.id for fact in index.sharing(["7", "degre"])] == [7, 30]
