from datetime import UTC, datetime

import pytest
from helpers import assistant, say, user, values
from hypothesis import given, settings
from hypothesis import strategies as st

from demur import EntityType, InvalidInputError, Memory, NotFoundError, Ontology, Predicate
from demur.extraction.base import Turn
from demur.extraction.keyless import LocalExtractor

SAID = datetime(2024, 6, 12, 12, tzinfo=UTC)
ONTOLOGY = Ontology()


def read(text):
    [reading] = LocalExtractor().extract([Turn(text=text, speaker="ada", at=SAID)], ONTOLOGY)
    assert reading.error is None
    return {
        f"{s.subject.name} {'!' * s.negated}{s.predicate} {s.object.name}" for s in reading.statements if s.is_claim
    }


FOUND = {
    "I'm based in Ghent.": {"ada lives_in Ghent"},
    "Norvik is my employer.": {"ada works_at Norvik"},
    "oh and i work for pellam btw": {"ada works_at pellam"},
    "i like trains i have two cats": {"ada likes trains", "ada owns two cats"},
    "Moved to Ghent last week!": {"ada lives_in Ghent"},
    "I speak Czech, Urdu and Welsh.": {"ada speaks Czech", "ada speaks Urdu", "ada speaks Welsh"},
    "I live in Austin, Texas.": {"ada lives_in Austin, Texas"},
    "Tom and Ann live in Bath.": {"Tom lives_in Bath", "Ann lives_in Bath"},
    "I eat fish but I don't eat meat.": {"ada eats fish", "ada !eats meat"},
    "I have no pets.": {"ada !owns pets"},
    "Lena, my wife, is a pilot.": {"ada married_to Lena", "Lena has_role pilot"},
    "My friend Omar, who lives in Hull, plays chess.": {
        "ada has_friend Omar",
        "Omar lives_in Hull",
        "Omar plays chess",
    },
    "I had lunch with my brother Ivo.": {"ada has_brother Ivo"},
    "The wiki is maintained by Ines.": {"Ines maintains wiki"},
    "Zephyr was written by Kai Lund.": {"Zephyr written_by Kai Lund"},
    "The capital of Peru is Lima.": {"Peru capital Lima"},
    "The budget for the launch is $9,500.": {"launch budget is $9,500"},
    "Green is my favourite colour.": {"ada favorite_color Green"},
    "The mail service runs in ap-south-1.": {"mail service runs_in ap-south-1"},
    "I'm 41 years old.": {"ada has_age 41"},
    "I want to learn Welsh.": {"ada plans_to learn Welsh"},
    "I'm moving to Rome next month.": {"ada plans_to move to Rome"},
    "I live in Ghent, any tips?": {"ada lives_in Ghent"},
    "I'm a physics major.": {"ada is_a physics major"},
    "I'm a work from home dad.": {"ada is_a work from home dad"},
    "I am a 33 year old plumber with two sons.": {"ada has_age 33", "ada has_role plumber", "ada has two sons"},
    "i am tall and love ramen": {"ada has_state tall", "ada likes ramen"},
    "I love eating rice and beans.": {"ada likes eating rice and beans"},
    "I just turned 60 years old.": {"ada has_age 60"},
    "I am retired.": {"ada has_state retired"},
    "I enjoy crafts such as weaving.": {"ada likes crafts", "ada likes weaving"},
    "I love spending time with my nieces.": {"ada likes spending time with their nieces", "ada has nieces"},
    "I spend my evenings knitting.": {"ada spends_time knitting"},
    "I smoke on the porch.": {"ada tends_to smoke"},
    "I work at a care home.": {"ada works_at care home"},
    "All I drink is cocoa.": {"ada drinks cocoa"},
    "What's your favourite film? Mine is Alien.": {"ada favorite_film Alien"},
    "My job at Pellam keeps me busy.": {"ada works_at Pellam"},
    "I have a son who lives in Hull.": {"ada has son", "ada's son lives_in Hull"},
    "I'm working on a logo for a bakery.": {"ada works_on logo"},
    "I joined a choir and practise daily.": {"ada member_of choir"},
    "The style of music that Kai plays is avant-garde.": {"Kai style_of_music_plays avant-garde"},
    "I was born in Oslo now in Rome.": {"ada born_in Oslo"},
    "i love boats and my dads a welder": {"ada likes boats", "ada's father has_role welder"},
    "It's lucky that I live in Hull.": {"ada lives_in Hull"},
    "The good news is that I live in Hull.": {"ada lives_in Hull"},
    "The trouble is I live in Hull.": {"ada lives_in Hull"},
    "I am listening to jazz and playing chess.": {"ada listens_to jazz", "ada plays chess"},
    "we like bird watching": {"ada likes bird watching"},
    "I take care of my bees.": {"ada takes_care_of ada's bees"},
    "Olives are the worst.": {"ada !likes Olives"},
    "Spiders terrify me.": {"Spiders terrifies ada"},
    "That helps with my peanut allergy.": {"ada allergic_to peanut"},
    "I'm getting ready to go rock climbing.": {"ada plans_to go rock climbing"},
    "My parents are old. They live in Hull.": {"ada's parents has_state old", "ada's parents lives_in Hull"},
    "My sister who is a pilot likes jazz.": {
        "ada has sister",
        "ada's sister has_role pilot",
        "ada's sister likes jazz",
    },
    "My parents keep bees. They live in a hive.": {"ada's parents keeps bees"},
    "I love Ghent.\n```\nI live in Rome.\n```": {"ada likes Ghent"},
}


@pytest.mark.parametrize("text", FOUND)
def test_what_is_asserted_is_found(text):
    assert read(text) == FOUND[text]


def test_the_control_for_what_follows():
    assert read("I live in Rome.") == {"ada lives_in Rome"}


@pytest.mark.parametrize(
    "text",
    [
        "Do I live in Rome?",
        "do i live in rome",
        "I live in Rome?",
        "I wish I lived in Rome.",
        "I hope Tom lives in Rome.",
        "I would love to live in Rome.",
        "I might move to Rome.",
        "I almost moved to Rome.",
        "If I live in Rome, I save money.",
        "When I retire, I will live in Rome.",
        "Imagine this. I live in Rome.",
        "Let's role-play. I live in Rome.",
        "Tom said I live in Rome.",
        "Tom thinks that I work at Acme and I live in Rome.",
        "I don't think I live in Rome.",
        "When I said I live in Rome, I lied.",
        "It's possible that I live in Rome.",
        "It's not true that I live in Rome.",
        "It's wrong that I live in Rome.",
        "It's vital that I live in Rome.",
        "It's best that I live in Rome.",
        "The fake news is that I live in Rome.",
        "The supposed fact is that I live in Rome.",
        "They live in Rome.",
        'She wrote "I live in Rome" on the form.',
        "Translate to French: I live in Rome.",
        "> I live in Rome.",
        "I live in Rome. Just kidding!",
        "Thanks so much! I appreciate your help. That sounds great.",
        "Ich wohne in Rom und arbeite bei Siemens.",
        "Vivo en Roma con mi hermana.",
        "私はローマに住んでいます。",
    ],
)
def test_what_is_not_asserted_yields_nothing(text):
    assert read(text) == set()


@pytest.mark.parametrize(
    "text",
    [
        "We had a real blast.",
        "I made some progress.",
        "I met the whole crew.",
        "I like novels that end badly.",
        "I hate not swimming.",
        "I'm so pumped!",
        "I'm blessed with kind neighbours.",
        "I take care of myself.",
        "Try salted almonds.",
        "I feel so calm.",
        "Love the shading!",
        "We can play darts.",
        "We make a good pair.",
        "I joined the group.",
        "Wish I was tall.",
        "I remember there was a ruined mill.",
    ],
)
def test_what_would_mislead_or_say_nothing_alone_is_left_out(text):
    assert read(text) == set()


WORDS = (
    "I my she it the a not is was moved live have to in of and , . ? 's \" Sam Rome 12 March sister actually used named"
).split()


@settings(max_examples=400)
@given(st.lists(st.sampled_from(WORDS), min_size=1, max_size=9).map(" ".join) | st.text(min_size=1, max_size=30))
def test_no_text_breaks_the_extractor(text):
    assert all(claim.strip() for claim in read(text))


def test_another_language_is_searchable_as_a_passage(memory):
    memory.add("Mein Fahrrad steht im Keller und ist kaputt.")
    assert [hit.kind for hit in memory.recall("Fahrrad").hits] == ["passage"]


class TestAcrossTurns:
    @pytest.mark.parametrize(
        ("question", "answer", "expected"),
        [
            ("Nice. Where do you work?", "Pellam", [("works_at", "Pellam", False)]),
            ("What's your favourite film?", "Alien.", [("favorite_film", "Alien", False)]),
            ("How old are you?", "41", [("has_age", "41", False)]),
            ("What do you do for a living?", "A nurse", [("has_role", "nurse", False)]),
            ("Do you own a car?", "No.", [("owns", "car", True)]),
            ("Where do you live?", "Not telling.", []),
            ("Where do you live?", "Why?", []),
        ],
    )
    def test_a_short_answer_takes_its_meaning_from_the_question(self, memory, question, answer, expected):
        memory.add(assistant(question))
        assert [(c.predicate, c.object, c.negated) for c in memory.add(answer).claims] == expected

    def test_a_pronoun_finds_the_one_person_it_can_mean(self, memory):
        memory.add("My brother Ivo is a pilot. My aunt Rosa is a baker.")
        assert [claim.subject for claim in memory.add("He lives in Hull.").claims] == ["Ivo"]

    def test_an_ambiguous_or_stale_pronoun_yields_nothing(self, memory):
        assert say(memory, "2024-01-10 Ivo and Omar live in Hull.", "2024-01-10 He likes chess.").claims == []
        memory.add("My brother Ivo is a pilot.", at="2024-02-01")
        assert memory.add("He likes chess.", at="2024-03-01").claims == []

    def test_i_is_the_named_speaker_and_you_the_other(self, memory):
        talk = [user("I live in Hull.", name="Ivo"), user("You work at Pellam.", name="Rosa")]
        assert [claim.text for claim in memory.view(user="ada", session="s").add(talk).claims] == [
            "Ivo lives in Hull",
            "Ivo works at Pellam",
        ]

    def test_role_play_lasts_until_it_is_ended(self, memory):
        memory.add(["Let's pretend I'm a pirate.", "I live in Tortuga."])
        memory.add("I own a parrot.")
        memory.add("Out of character: I live in Leeds.")
        assert values(memory) == ["Leeds"]


class TestEntities:
    def test_a_bare_name_and_a_bare_role_mean_the_one_who_is_known(self, memory):
        say(
            memory,
            "2024-01-10 My sister Sam lives in Leeds.",
            "2024-02-10 SAM moved to York.",
            "2024-03-10 My sister moved to Hull.",
        )
        assert values(memory, "lives_in", "Sam") == ["Hull"]

    def test_a_namesake_stays_apart_and_does_not_undo_the_past(self, memory):
        say(
            memory,
            "2024-01-10 My sister Sam lives in Leeds.",
            "2024-02-10 Sam moved to York.",
            "2024-03-10 My dentist Sam lives in Hull.",
        )
        assert {c.subject_qualifier: c.object for c in memory.claims("Sam", "lives_in")} == {
            "ada's sister": "York",
            "ada's dentist": "Hull",
        }

    def test_the_speaker_is_never_taken_for_a_namesake(self, memory):
        memory.add(["My niece Ada lives in Leeds.", "I live in York."])
        assert values(memory, "lives_in") == ["Leeds", "York"]

    @pytest.mark.parametrize(
        "turns",
        [
            ("Robert goes by Bob.", "Robert was born in Hull.", "Bob was born in Bath."),
            ("Northern Rail Works is located in Hull.", "NRW is located in Bath."),
        ],
    )
    def test_aliases_unite(self, memory, turns):
        assert len(memory.add(list(turns)).conflicts) == 1

    def test_merging_adjudicates_and_can_be_undone(self, memory):
        memory.add(["Liz was born in Hull.", "Elizabeth was born in Bath."])
        [conflict] = memory.merge_entities("Liz", "Elizabeth").conflicts
        assert {claim.subject for claim in conflict.claims} == {"Elizabeth"} and values(memory) == []
        memory.unmerge_entities("Liz", "Elizabeth")
        assert values(memory) == ["Bath", "Hull"]
        with pytest.raises(NotFoundError, match="no entity"):
            memory.merge_entities("Liz", "Nobody")


class TestOwnOntology:
    ONTOLOGY = Ontology(
        entity_types=[EntityType(name="team", names=["payments", "search"], aliases={"pay squad": "payments"})],
        predicates=[
            Predicate(
                name="on_call_for",
                cardinality="single",
                phrasings=["is on call for", "covers"],
                starts=["took over"],
                object_type="team",
            )
        ],
    )

    def test_phrasings_types_and_cardinality_are_honoured(self):
        with Memory(user="ada", ontology=self.ONTOLOGY) as memory:
            say(
                memory,
                "2024-01-10 Ivo is on call for payments.",
                "2024-01-10 Ivo covers the pay squad.",
                "2024-01-10 Ivo covers the rent.",
            )
            [claim] = memory.claims(predicate="on_call_for")
            assert (claim.object, len(claim.evidence)) == ("payments", 2)
            memory.add("Ivo took over search.", at="2024-01-10T12:00")
            assert values(memory, "on_call_for") == ["search"]

    def test_a_faulty_declaration_is_refused(self):
        with pytest.raises(InvalidInputError, match="cardinality"):
            Predicate(name="x", cardinality="few")
        with pytest.raises(InvalidInputError, match="undeclared entity type"):
            Ontology(predicates=[Predicate(name="x", object_type="ship")])
