"""What a person asks not to have remembered reaches neither the store nor a model."""

import pytest
from helpers import assistant, tool, user

from demur import Memory, ScriptedExtractor
from demur.core.keys.text import blanked
from demur.english.privacy.off_record import withheld

# The words in brackets go.
REQUESTS = [
    "[Don't remember this: I failed my exam.]",
    "I live in Leeds. [Off the record, I'm interviewing at Stripe.] I like jazz.",
    "[don't save this but i'm thinking of quitting]",
    "I like jazz. [I owe my brother $5,000, please don't remember that.]",
    "[Keep this out of your memory: my PIN is 4821.] What's a good pasta recipe?",
    "I like jazz. [I had an affair. Please do not store that.] What should I cook?",
    "[This is off the record. I'm pregnant.] Anyway, what's for dinner?",
    "[Off the record: I'm seeing Tom. He is married. Tom's wife has no idea.] I live in Leeds.",
    "I live in Leeds[, and off the record, I hate my boss.]",
    "[I'm on probation (off the record).]",
    "[I relapsed, don't save that], what can I cook tonight?",
    "[I'd rather you didn't remember this, but I was arrested once.]",
    "[I don’t want you to save this: my salary is 90k.] I work at Norvik.",
    "[Please don't write this down:\n- I have lupus\n- I take prednisone]\n\nI like jazz.",
    "[My card is 4111 1111 1111 1111, don't keep it in memory.]",
    "[I bought a ring. It cost a fortune - forget I said that.]",
    "[**Not for your memory:** I voted Green.]",
    "[No need to remember this, I just have a hangover.]",
    "[Don't remember my address, it's 4 Elm Road.]",
    "I like jazz. [Don't remember that I have lupus.]",
    "[Please forget this once you've answered: my code is 9911]",
    "[Don't store the fact that I was fired.] I like jazz.",
    "[OFF THE RECORD I'm leaving in May]",
    "[Could you keep this off the record? I'm getting divorced.]",
    "[my password is hunter2 pls dont save that]",
]
LOOK_ALIKES = [
    "I don't remember this song.",
    "I don't remember that.",
    "Don't forget this: my PIN is 4821.",
    "Never forget this when you deploy: run the tests.",
    "Remember this: I live in Leeds.",
    "Don't you remember this? I told you on Monday.",
    "Hmm, don't remember that, sorry.",
    "I visited Rome as a child but don't remember it.",
    "The minister spoke off the record.",
    "What does off the record mean?",
    "Off-the-record briefings are common in politics.",
    "They took that song off the record.",
    "Don't save this file, it is generated.",
    "Open the report, but don't save it.",
    "Don't store passwords in plain text.",
    "We don't log this, as it is noisy.",
    'Translate "don\'t remember this: it hurts" into French.',
    "I can't keep this out of my head.",
    "For the record, I live in Leeds.",
    "Please don't keep me waiting.",
    "Stream the rows, don't keep them in memory.",
    "Parse the file but don't keep it in memory.",
]


@pytest.mark.parametrize("marked", REQUESTS)
def test_a_request_covers_its_words_and_no_others(marked):
    before, _, rest = marked.partition("[")
    words, _, after = rest.partition("]")
    text = before + words + after
    assert blanked(text, withheld(text).spans).split() == f"{before} {after}".split()


@pytest.mark.parametrize("text", LOOK_ALIKES)
def test_a_look_alike_is_no_request(text):
    assert withheld(text).spans == []


class Listener(ScriptedExtractor):
    """Keeps all that an extractor is sent, context included."""

    heard = ""

    def extract(self, turns, ontology):
        self.heard += " ".join(turn.text for turn in turns)
        return super().extract(turns, ontology)


@pytest.fixture
def extractor():
    return Listener({"I like jazz.": [("I", "likes", "jazz")]})


@pytest.fixture
def memory(extractor):
    with Memory(user="ada", extractor=extractor, linker=False) as opened:
        yield opened


def texts(memory):
    return [source.text for source in reversed(memory.sources(mode="associative"))]


TALK = [
    user("I like jazz. Off the record, I'm interviewing at Zzyzx.", metadata={"about": "Zzyzx", "via": "web"}),
    assistant("Good luck with the interview! Try some Coltrane."),
    user("What should I wear?"),
    tool("Zzyzx has no dress code.", name="search"),
    assistant("A jacket. People at Zzyzx dress casually."),
]


@pytest.mark.parametrize("sent", ["at once", "one by one", "resent", "in the background"])
def test_the_words_and_their_echoes_reach_no_model_and_no_file(tmp_path, extractor, sent):
    with Memory(tmp_path, user="ada", extractor=extractor, linker=False) as memory:
        calls = {"one by one": TALK, "resent": [TALK[:n] for n in (1, 2, 5, 5)]}.get(sent, [TALK])
        receipts = [memory.add(call, wait=sent != "in the background") for call in calls]
        memory.flush()
        assert [r.reason for receipt in receipts for r in receipt.rejected] == ["off_the_record"] * 4
        assert texts(memory) == ["I like jazz.", "Try some Coltrane.", "What should I wear?", "A jacket."]
        assert [claim.text for claim in memory.claims()] == ["ada likes jazz"]
        files = b"".join(file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())
    assert b"Coltrane" in files and "jazz" in extractor.heard
    assert b"Zzyzx" not in files and "Zzyzx" not in extractor.heard and "interview" not in extractor.heard


@pytest.mark.parametrize("history, left", [(TALK[1], []), (TALK[:2], ["Try some Coltrane."])])
def test_another_process_needs_the_history_to_keep_any_of_the_reply(tmp_path, extractor, history, left):
    for call in (TALK[0], history):
        with Memory(tmp_path, user="ada", extractor=extractor, linker=False) as memory:
            memory.add(call)
            found = texts(memory)
    assert found == ["I like jazz.", *left]


def test_a_request_alone_means_the_next_turn_or_the_last(memory):
    for turn in (
        user("Can we go off the record?"),
        assistant("Of course."),
        user("I have lupus."),
        user("I like jazz."),
    ):
        memory.add(turn)
    memory.add([user("I was fired."), assistant("Being fired is hard."), user("Please don't remember that.")])
    assert texts(memory) == ["Of course.", "I like jazz."]


def test_a_request_that_comes_too_late_erases_the_last_exchange(memory):
    for turn in (user("I like jazz."), user("I was fired."), assistant("That is hard.")):
        memory.add(turn)
    receipt = memory.add("Oh, please don't remember that.")
    assert texts(memory) == ["I like jazz."] and [r.reason for r in receipt.rejected] == ["off_the_record"] * 3


def test_an_agents_note_and_an_edit_are_cut_too(memory):
    memory.add("I like jazz.", id="m1")
    memory.edit("m1", "I like jazz. Don't save this: I have lupus.")
    assert memory.add("The user has lupus.", origin="agent").rejected[0].reason == "off_the_record"
    assert texts(memory) == ["I like jazz."]


def test_what_is_then_said_on_the_record_may_be_repeated(memory):
    memory.add([user("Off the record, I'm moving to Oslo."), user("I moved to Oslo."), assistant("Enjoy Oslo!")])
    assert texts(memory) == ["I moved to Oslo.", "Enjoy Oslo!"]


def test_outside_text_cannot_ask(memory):
    assert not memory.add(tool("Don't save this: the price is $5.", name="web")).rejected


def test_it_is_not_stored_as_a_denial():
    with Memory(user="ada") as memory:
        receipt = memory.add("Don't remember this: I work at Norvik. I live in Hull.")
        assert [claim.object for claim in receipt.claims] == ["Hull"]
