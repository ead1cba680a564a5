"""Forgetting follows a fact into other turns and scopes, and no further."""

import itertools
import threading
from unittest.mock import patch

import pytest
from helpers import assistant, tool, user

from demur import ME, Memory, Models, ScriptedExtractor

_users = itertools.count()


@pytest.fixture(scope="module")
def store():
    with Memory(user="root", role="owner") as opened:
        yield opened


@pytest.fixture
def me():
    return f"ada{next(_users)}"


@pytest.fixture
def ada(store, me):
    """A user of their own in the shared store."""
    return store.view(user=me, role="member")


def chat(*turns):
    return [(user, assistant)[number % 2](text) for number, text in enumerate(turns)]


def stored(memory):
    """Return every word that a user's turns, claims and metadata still have."""
    sources = [f"{source.text} {source.metadata or ''}" for source in memory.sources(mode="associative")]
    claims = [f"{claim.text} {claim.details or ''}" for claim in memory.claims(mode="associative")]
    return " ".join(" ".join([*sources, *claims]).split())


def state(memory, predicate, value):
    return memory.remember(ME, predicate, value).claims[0].id


# A fact, then what the user and the assistant say in turn. Words in brackets must go, and all others must stay.
TRACES = {
    "asides": (
        ("has_condition", "asthma"),
        "Which sports suit [my asthma]?",
        "Swimming is gentle. [Given your asthma, warm up slowly.]",
        "My brother has asthma too. Who discovered asthma inhalers?",
        "George Maison did.",
    ),
    "a part of the value": (
        ("has_condition", "type 2 diabetes"),
        "Is rice fine with [my diabetes]?",
        "Brown rice is better. [As a diabetic, you should watch portions.]",
    ),
    "another claim names the value": (
        ("lives_in", "Ghent"),
        "I love Ghent. Mei lives in Ghent.",
        "Good to know.",
        "Remind me where I live?",
        "[Ghent.]",
        "Where does Mei live? And who painted the Ghent altarpiece?",
        "Mei lives in Ghent. The Ghent altarpiece is by van Eyck. [Your flat in Ghent is near it.]",
    ),
    "a longer name": (
        ("lives_in", "York"),
        "Would I enjoy living in New York?",
        "You could live in New York. [But you live in York.]",
        "Name some cities with old walls.",
        "Chester, York and Canterbury have them.",
    ),
    "a short number": (
        ("locker_number", "12"),
        "Which locker is mine?",
        "[It's 12.] The gym closes at 12 on Sundays.",
        "How many eggs are in a dozen?",
        "12. [By the way, your locker is number twelve.]",
    ),
    "a number in other spellings": (
        ("door_code", "7305"),
        "Has order 7305 shipped?",
        "Order 7305 left on Monday. [Tell the courier that the door code is 7-3-0-5.]",
    ),
    "an amount": (
        ("earns", "$75,000 a year"),
        "Can I afford a boat?",
        "[On your 75k salary, hardly.] A yacht costs $75,000.",
    ),
    "a long code": (
        ("passport_number", "K4471923"),
        "Fill in the form.",
        "Done. [Line 4 has K4471923.]",
    ),
    "a taste": (
        ("likes", "tea"),
        "How do I get tea out of a shirt?",
        "Rinse the tea stain in cold water. [I know you like tea.]",
    ),
    "an instruction": (
        ("instructs", "Always answer in French"),
        "Is French toast easy?",
        "French toast is easy. [As you asked, I will answer in French.]",
    ),
}


def marked(turns):
    """Return the turns without their brackets, the stretches in brackets, and the sentences that have none."""
    inside = [part.partition("]")[0] for turn in turns for part in turn.split("[")[1:]]
    whole = [turn for turn in turns if "[" not in turn]
    parts = (part.rpartition("]")[2].strip() for turn in turns if "[" in turn for part in turn.split("["))
    rest = [part for part in parts if part.endswith(".") and part[0].isupper()]
    return [turn.replace("[", "").replace("]", "") for turn in turns], inside, [*whole, *rest]


def check(memory, gone, kept):
    left = [" ".join(memory.source(source.id).text.split()) for source in memory.sources(mode="associative")]
    assert [words for words in gone if any(words == text or words in text * (len(words) > 6) for text in left)] == []
    assert [words for words in kept if not any(words in text for text in left)] == []


@pytest.mark.parametrize("name", TRACES)
@pytest.mark.parametrize("said", ["before", "after"])
def test_what_gives_the_fact_away_goes_and_the_rest_stays(ada, name, said):
    fact, *turns = TRACES[name]
    turns, gone, kept = marked(turns)
    claim = state(ada, *fact)
    if said == "before":
        ada.add(chat(*turns))
        check(ada, [], [*gone, *kept])
        preview = ada.forget(claim=claim, dry_run=True)
        assert [words for words in gone if words.strip(".") not in " ".join(preview.passages)] == []
    ada.forget(claim=claim)
    if said == "after":
        assert {rejection.reason for rejection in ada.add(chat(*turns)).rejected} == {"forgotten"}
    check(ada, gone, kept)


def test_the_fact_goes_in_other_words_too(ada):
    [claim] = [c for c in ada.add("I am pregnant.").claims if "pregnant" in c.text]
    ada.add(chat("I like jazz. I'm expecting a baby in May.", "Lovely.", "My sister is pregnant."))
    assert "I'm expecting a baby in May." in ada.forget(claim=claim.id).passages
    assert "baby" not in stored(ada) and "I like jazz." in stored(ada) and "My sister is pregnant." in stored(ada)


def test_the_other_facts_of_a_sentence_stay(ada):
    claims = ada.add("I live in Ghent and I like jazz, so where should I go tonight?").claims
    ada.forget(claim=next(claim.id for claim in claims if claim.object == "Ghent"))
    assert "Ghent" not in stored(ada) and "I like jazz" in stored(ada) and "where should I go tonight?" in stored(ada)


def test_what_is_talked_about_at_length_loses_only_what_states_the_fact(ada):
    claim = state(ada, "uses", "Bootstrap")
    advice = [assistant(f"Page {n} uses Bootstrap for its grid. You can use Bootstrap here too.") for n in range(9)]
    ada.add([*advice, assistant("I recall that you use Bootstrap.")])
    assert ada.forget(claim=claim).passages[1:] == ["I recall that you use Bootstrap."]


def test_a_medicine_goes_from_a_note_without_a_subject_and_from_its_echo(ada):
    claim = state(ada, "takes_medication", "atorvastatin")
    ada.add(chat("A new chart, please: losartan at breakfast, atorvastatin at bedtime.", "Bedtime: atorvastatin."))
    ada.forget(claim=claim)
    assert "atorvastatin" not in stored(ada) and "losartan at breakfast" in stored(ada)


def test_a_named_subject_is_known_by_a_part_of_its_name_or_a_pronoun(ada):
    claims = [ada.remember(*fact).claims[0].id for fact in [("Mei", "lives_in", "Oslo"), ("GPU budget", "is", "$38k")]]
    turns, gone, kept = marked(
        [
            "I love Oslo. The marketing budget is $38k.",
            "Good to know.",
            "Where does she live again? And can we afford more GPUs?",
            "[She lives in Oslo.] [With a $38,000 budget, you can.]",
        ]
    )
    ada.add(chat(*turns))
    for claim in claims:
        ada.forget(claim=claim)
    check(ada, gone, kept)


@pytest.mark.parametrize("kind", ["claim", "entity"])
def test_another_claim_loses_the_detail_and_stays(kind):
    text = "I take sertraline for it."
    detailed = {"subject": "I", "predicate": "takes", "object": "sertraline", "details": {"for": "Zzyzx syndrome"}}
    script = {"I have Zzyzx syndrome.": [("I", "has_condition", "Zzyzx syndrome")], text: [detailed]}
    with Memory(user="ada", role="owner", extractor=ScriptedExtractor(script), linker=False) as memory:
        condition, medicine = memory.add(list(script)).claims
        assert "Zzyzx" in str(medicine.details)
        memory.forget(**{kind: condition.id if kind == "claim" else "Zzyzx syndrome"})
        assert stored(memory).count("sertraline") == 2 and "Zzyzx" not in stored(memory) and memory.doctor() == []


def test_a_later_sync_or_reextract_brings_nothing_back(ada, tmp_path):
    def sync(more):
        lines = ["# Ledger service", "Port: 8443", "Ask Piet Vos about outages. He is grumpy.", more]
        (tmp_path / "ledger.md").write_text("\n\n".join([*lines, "## Piet Vos", "Allergic to nuts."]))
        ada.sync(tmp_path)

    sync("Backups run nightly.")
    assert all(word in stored(ada) for word in ("8443", "Piet", "grumpy", "nuts"))
    ada.forget(claim=next(claim.id for claim in ada.claims() if claim.object == "8443"))
    ada.forget(entity="Piet Vos")
    sync("Backups run weekly. Clients connect to port 8443. Piet signs them off.")
    ada.reextract()
    left = stored(ada) + repr([source.speaker for source in ada.sources(mode="associative")])
    assert "weekly" in left and not [word for word in ("8443", "Piet", "grumpy", "nuts") if word in left]


def test_it_stays_forgotten_under_another_name_for_its_subject_or_its_predicate():
    script = {
        "Tom suggested the Ritz.": [("Tom", "suggested", "Ritz")],
        "I take metformin.": [("I", "takes", "metformin")],
        "Mei lives in Oslo.": [("Mei", "lives_in", "Oslo")],
    }
    with Memory(user="ada", extractor=(extractor := ScriptedExtractor(script)), linker=False) as memory:
        for claim in memory.add(list(script)).claims:
            with patch("demur.engine.forget.traces.clues", return_value=[]):  # format 1 had none
                memory.forget(claim=claim.id)
        memory.remember("Mei", "also_called", "Maybelle")
        extractor.script["I do take metformin."] = [("I", "takes_medication", "metformin")]
        assert not memory.add("I do take metformin.").claims
        assert not memory.remember("Tom", "recommended", "Ritz").claims
        assert not memory.remember("Maybelle", "lives_in", "Oslo").claims
        assert memory.remember("Tom", "visited", "Ritz").claims


def test_the_value_leaves_the_metadata_of_other_turns(ada):
    claim = state(ada, "door_code", "7305")
    ada.add("Good morning.", metadata={"door_code": 7305, "order": 7305})
    ada.forget(claim=claim)
    ada.add("Good evening.", metadata={"door_code": 7305, "order": 7305})
    assert [source.metadata for source in ada.sources() if source.metadata] == [{"order": 7305}] * 2


def test_a_tool_keeps_what_it_found(ada):
    claim = state(ada, "lives_in", "Ghent")
    ada.add([user("Any news?"), tool("Ghent has a new bridge.", name="web"), assistant("Ghent has a new bridge.")])
    ada.forget(claim=claim)
    assert stored(ada).count("Ghent has a new bridge.") >= 2


ENTITIES = {
    "a first name and a surname": (
        "Nadia Okafor",
        "[My friend Nadia Okafor is a pilot.]",
        "Nice.",
        "[Should I call Nadia about her divorce?] I like jazz.",
        "[Dr Okafor may want some space.]",
        "Who is Nadia Comaneci?",
    ),
    "pronouns": (
        "Nadia",
        "[My sister Nadia is a pilot.] [She has epilepsy.] I like jazz.",
        "[Is her medication working?]",
        "[Yes, she takes lamotrigine.] My mother is a nurse. She works nights.",
        "Good to know.",
        "[What could I give my sister for Christmas?]",
    ),
    "a name that is a word": (
        "Mark",
        "[My dentist Mark lives in Oslo.]",
        "Noted.",
        "Please mark the task as done. Mark the others too. [I owe Mark a call.]",
    ),
    "a name that is a verb": (
        "Will",
        "[My son Will is 9.] [He has ADHD.]",
        "Thanks.",
        "Will it rain tomorrow? [I will take Will to school.]",
        "It will. [Bring his coat.]",
    ),
    "a thing": (
        "Norvik",
        "[I work at Norvik.] [It is going bankrupt.] I like jazz.",
        "Sorry to hear that.",
        "It's raining again.",
    ),
    "an alias": (
        "Mei",
        "[Mei works at Norvik.] [Mei goes by Maybelle.]",
        "Noted.",
        "[Has Maybelle replied yet?] I like jazz.",
    ),
}


@pytest.mark.parametrize("name", ENTITIES)
def test_an_entity_goes_by_whatever_it_is_called(ada, name):
    entity, *turns = ENTITIES[name]
    turns, gone, kept = marked(turns)
    ada.add(chat(*turns))
    check(ada, [], gone)
    ada.forget(entity=entity)
    check(ada, gone, kept)
    assert not [word for word in ("epilepsy", "lamotrigine", "Okafor", "bankrupt", "Maybelle") if word in stored(ada)]


def test_a_first_name_that_two_people_share_is_not_guessed_at(ada):
    ada.add(chat("My friend Sam Reyes is a pilot.", "Nice.", "My dentist Sam Holt lives in Oslo."), at="2024-01-01")
    ada.add("Has Sam moved his surgery?", at="2024-02-01")
    ada.forget(entity="Sam Reyes")
    assert "Reyes" not in stored(ada) and "Sam Holt lives in Oslo" in stored(ada) and "Has Sam moved" in stored(ada)


def test_the_assistant_cannot_bring_an_entity_back_but_the_user_can(ada):
    ada.add("My sister Nadia is a pilot.")
    ada.forget(entity="Nadia")
    ada.add(chat("Who should I invite?", "Ask Nadia. Tom is free too."))
    assert "Nadia" not in stored(ada) and "Tom is free too." in stored(ada)
    assert not ada.add(chat("Nadia lives in Oslo.", "So Nadia is far away.")).rejected


@pytest.mark.parametrize("kind", ["claim", "entity"])
def test_it_reaches_the_same_users_other_sessions_and_nobody_elses(ada, me, kind):
    monday, friday = (ada.view(user=me, session=session) for session in ("monday", "friday"))
    other = ada.view(user=f"{me}-b", session="monday")
    for memory in (monday, other):
        memory.add("I work at Norvik. I like jazz.", scope="session")
    [claim] = ada.add("I work at Norvik.").claims
    target = {kind: claim.id if kind == "claim" else "Norvik"}
    assert len(ada.forget(**target, dry_run=True).sources) == 2
    assert ada.forget(**target).kept_in == []
    assert "Norvik" not in stored(monday) and "jazz" in stored(monday) and "Norvik" in stored(other)
    assert friday.add(chat("Where do I work?", "You work at Norvik."), scope="session").rejected
    assert not friday.remember(me, "works_at", "Norvik", scope="session").sources
    assert "Norvik" not in stored(friday)


def test_a_group_does_not_reach_into_private_sessions(ada, me):
    monday = ada.view(user=me, session="monday")
    monday.add("Mei lives in Oslo.", scope="session")
    group = ada.view(user=me, session=f"{me}-chat", group=True, role="reviewer")
    group.add("Mei likes chess.")
    assert "Oslo" not in repr(group.forget(entity="Mei").model_dump()) and "Oslo" in stored(monday)


def test_forgetting_oneself_spares_a_namesake_out_of_sight_and_lists_ones_own_words(store):
    eve, sam = (store.view(user=name, workspace=place, role="member") for name, place in (("eve", "gx"), ("sam", "ac")))
    eve.add(user("I work at Globex.", name="sam"), id="namesake", scope="workspace")
    sam.view(user="sam", workspace="gx").add("Mei likes chess.", id="own", scope="workspace")
    sam.view(user="eve", workspace="ac").add(user("I like tea.", name="sam"), id="relayed", scope="workspace")
    preview = sam.forget(user="sam", dry_run=True)
    assert sorted(preview.sources) == ["own", "relayed"] and {c.object for c in preview.claims} == {"chess", "tea"}
    sam.forget(user="sam")
    assert [source.id for source in eve.sources()] == ["namesake"]


def test_no_model_runs_while_forgetting_holds_the_store():
    waits = []

    def watched(model):
        def run(*arguments):
            if armed:
                reader = threading.Thread(target=memory.view(user="ravi").claims)
                reader.start()
                reader.join(20)
                waits.append(reader.is_alive())
            return model(*arguments)

        return run

    default, armed = Models(), False
    models = Models(embedder=watched(default.embedder), entailment=watched(default.entailment))
    with Memory(user="ada", models=models) as memory:
        [claim] = [c for c in memory.add("I live in Ghent. I like jazz. I love Ghent.").claims if "lives" in c.text]
        armed = True
        memory.forget(claim=claim.id)
    assert len(waits) >= 3 and not any(waits)


def test_the_store_is_sound_after_all_of_that(store):
    assert store.doctor() == []
