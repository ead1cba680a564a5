"""The training data's labels, as the scripts read them. Nothing is trained here."""

from demur.models.linking.inputs import OUTCOMES
from training import corpus


def test_signs_relate_every_two_facts_of_a_key():
    lines = [
        "noor: [we open at {6}|shop.opens], [closed {mondays}|shop.closed]. rota pls",
        "noor: [doors at {six}|=shop.opens]",
        "noor: [from now on it's {7}|>shop.opens]",
        "noor: [we open at {seven}|=shop.opens]",
    ]
    talk = corpus.Conversation("shop", [corpus.parse_turn(line) for line in lines])
    six, closed, again, seven, repeated = (fact for turn in talk.turns for fact in turn.facts)
    assert talk.turns[0].text == "we open at 6, closed mondays. rota pls"
    assert (six.span, six.values) == ((0, 12), ((11, 12),))
    assert [talk.labels(six, later) for later in (closed, again, seven, repeated)] == [
        ("stands",),
        ("restates",),
        ("replaces",),
        ("replaces", "differs"),
    ]
    assert corpus.parse_turn("noor: [we open at {6} shop.opens") is None


def test_all_the_data_can_be_read():
    talks = corpus.conversations()
    lines = sum(len(path.read_text(encoding="utf-8").splitlines()) for path in corpus.DATA.glob("conversations/*"))
    assert sum(1 + len(talk.turns) for talk in talks) > 0.95 * lines
    assert 0.05 < sum(talk.held_out for talk in talks) / len(talks) < 0.12
    assert {label for _, labels in corpus.pairs() for label in labels} == set(OUTCOMES)
