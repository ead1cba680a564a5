"""The training data's labels, as the scripts read them. Nothing is trained here."""

from demur.models.linking.inputs import OUTCOMES
from demur.models.linking.tags import PREDICATES
from training import claims, corpus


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


def test_a_claim_is_read_as_stretches_of_its_turn():
    text = "bought a Gaggia for 300 quid, Jan hates it"
    [owned] = claims.parse(text, "I|>owns|a Gaggia/t|price=300 quid", held_out=False).claims
    assert (owned.subject, owned.sign, owned.predicate, text[slice(*owned.object)]) == ("I", ">", "owns", "Gaggia")
    assert [(role, text[slice(*span)]) for role, span in owned.details] == [("price", "300 quid")]
    assert claims.parse(text, "I|owns|a Rancilio", held_out=False) is None


def test_the_claims_cover_every_predicate():
    assert {claim.predicate for turn in claims.labelled() for claim in turn.claims} == set(PREDICATES)
