"""Nothing that a principal sees depends on data that it cannot read."""

from datetime import UTC, datetime, timedelta

from hypothesis import given, settings
from hypothesis import strategies as st

from demur import DemurError, Memory

NOW = datetime(2025, 1, 1, tzinfo=UTC)
SAYINGS = st.sampled_from(
    [
        "Mei was born in 1981.",
        "Mei was born in 1982.",
        "My sister Mei likes jazz.",
        "Mei's desk is D-4.",
        "Mei's desk is now D-5.",
        "I like jazz and jazz likes me.",
        "backups are kept 30 days, is that enough?",
        "we bumped backup retention to 90 days",
    ]
)
ADA = {"user": "ada", "session": "s1", "workspace": "acme/eng"}
HIDDEN = [
    ({"user": "ravi", "workspace": "acme/eng"}, "user"),
    ({"user": "ravi", "workspace": "acme/ops"}, "workspace"),
    ({"user": "ravi", "session": "s1"}, "session"),
    ({"user": "ada", "session": "s2"}, "session"),
]
SEEN = [(ADA, "user"), (ADA, "session"), ({"user": "ravi", "workspace": "acme"}, "workspace")]
STEPS = st.tuples(st.sampled_from(HIDDEN + SEEN), SAYINGS, st.sampled_from(["add", "add", "add", "forget", "resolve"]))


def act(memory, number, step):
    (principal, scope), text, action = step
    view = memory.view(**principal)
    try:
        receipt = view.add(text, scope=scope, id=f"m{number % 3}" if number % 2 else None)
        if action == "forget":
            return receipt, view.forget(source=f"m{number % 3}", scope=scope)
        if action == "resolve" and scope == "user":
            return receipt, view.resolve_all(keep="newest")
        return receipt
    except DemurError as error:
        return repr(error)


def reads(ada):
    claims = ada.claims(mode="associative")
    recalls = [
        ada.recall(q, mode=m)
        for q in ("When was Mei born?", "jazz desk", "backup retention")
        for m in ("strict", "associative")
    ]
    return [
        claims,
        [ada.why(claim.id) for claim in claims],
        [(result.model_dump(), result.explain()) for result in recalls],
        ada.conflicts("all"),
        ada.links("all"),
        ada.history("Mei"),
        ada.profile(),
        ada.audit(),
        ada.tombstones(),
    ]


@settings(max_examples=20)
@given(st.lists(STEPS, min_size=4, max_size=10))
def test_hidden_data_changes_no_read_and_no_receipt(steps):
    with Memory(**ADA, clock=lambda: NOW) as bare, Memory(**ADA, clock=lambda: NOW) as crowded:
        for number, step in enumerate(steps):
            outcome = act(crowded, number, step)
            if step[0] in SEEN:
                same = act(bare, number, step) == outcome
                assert same or step[0][0] is not ADA  # another's receipt may show what is hidden from Ada
        assert reads(bare) == reads(crowded)


def test_data_that_can_be_read_does_change_them():
    with Memory(**ADA, clock=lambda: NOW) as memory:
        before = reads(memory)
        act(memory, 0, (SEEN[2], "Mei was born in 1981.", "add"))
        assert reads(memory) != before


def test_a_link_changes_reads_only_for_those_who_see_both_sides():
    old, new = "backups are kept 30 days, is that enough?", "we bumped backup retention to 90 days"
    for writer, is_seen in ((SEEN[0], True), (HIDDEN[0], False)):
        with Memory(**ADA, clock=lambda: NOW) as memory:
            memory.view(**SEEN[2][0]).add(old, scope=SEEN[2][1], at=NOW - timedelta(days=1))
            before = reads(memory)
            act(memory, 2, (writer, new, "add"))
            assert memory.view(**writer[0]).links("all")
            assert (reads(memory) != before) == bool(memory.links("all")) == is_seen
