"""The scope ladder, each cell of the role table, and origins."""

import pytest
from helpers import assistant, shown, tool, user, values

from demur import ME, Memory, NotFoundError, PermissionDeniedError

SCOPES = {
    "session": "session:ada/s1",
    "user": "user:ada",
    "agent": "agent:bot",
    "workspace": "workspace:acme/eng",
    "parent": "workspace:acme",
    "global": "global",
    "child": "workspace:acme/eng/web",
    "sibling": "workspace:acme/ops",
    "stranger": "user:ravi",
    "other_session": "session:ravi/s1",
}
LADDER = {"session", "user", "agent", "workspace", "parent", "global"}
TABLE = {
    "guest": ({"session", "global"}, {"session"}, set()),
    "member": (LADDER, LADDER - {"global"}, {"session", "user"}),
    "reviewer": (LADDER, LADDER - {"global"}, LADDER - {"global"}),
    "auditor": ({"workspace", "child"}, set(), set()),
    "owner": (set(SCOPES), set(SCOPES), set(SCOPES)),
}


@pytest.fixture
def owner():
    with Memory(user="root", role="owner") as memory:
        yield memory


def as_role(owner, role):
    return owner.view(user="ada", agent="bot", session="s1", workspace="acme/eng", role=role)


def allowed(action):
    names = set()
    for name, scope in SCOPES.items():
        try:
            action(name, scope)
        except (PermissionDeniedError, NotFoundError):
            continue
        names.add(name)
    return names


@pytest.mark.parametrize("role", TABLE)
def test_what_a_role_reads(owner, role):
    for name, scope in SCOPES.items():
        owner.add(f"The {name.replace('_', '')} lighthouse is painted.", id=name, scope=scope)
        owner.remember("Mei", "likes", name, scope=scope)
    reader = as_role(owner, role)
    assert set(values(reader, "likes")) == TABLE[role][0]
    told = [hit for hit in reader.recall("painted lighthouse", limit=50).hits if "lighthouse" in hit.text]
    assert {hit.sources[0] for hit in told} == TABLE[role][0]
    assert allowed(lambda name, _: reader.source(name)) == TABLE[role][0]


@pytest.mark.parametrize("role", TABLE)
def test_where_a_role_writes(owner, role):
    writer = as_role(owner, role)
    assert allowed(lambda name, scope: writer.remember("Mei", "likes", name, scope=scope)) == TABLE[role][1]
    assert allowed(lambda name, scope: writer.add("Hello.", scope=scope)) == TABLE[role][1]
    assert set(values(owner)) == TABLE[role][1]


@pytest.mark.parametrize("role", TABLE)
def test_where_a_role_decides(owner, role):
    conflicts = {}
    for name, scope in SCOPES.items():
        owner.remember(f"Mx {name}", "born_on", 1980, id=name, scope=scope)
        owner.remember(f"Dr {name}", "likes", "tea", scope=scope)
        conflicts[name] = owner.remember(f"Mx {name}", "born_on", 1990, scope=scope).conflicts[0]
    person = as_role(owner, role)
    for action in (
        lambda name, _: person.approve(conflicts[name].claims[0].id),
        lambda name, _: person.resolve(conflicts[name].id, keep="both"),
        lambda name, scope: person.merge_entities(f"Dr {name}", f"Mx {name}", scope=scope),
        lambda name, scope: person.edit(name, "Hello.", scope=scope),
        lambda name, scope: person.add("Hello again.", id=name, scope=scope),
    ):
        assert allowed(action) == TABLE[role][2]


def test_an_owner_does_not_fold_unrelated_scopes_together(owner):
    for name, year in (("ada", 1980), ("ravi", 1990)):
        owner.view(user=name).remember("Noor", "born_on", year)
    assert values(owner) == ["1980", "1990"] and not owner.conflicts()


def test_a_private_clash_and_its_resolution_bind_only_their_reader(memory):
    ravi = memory.view(user="ravi", workspace="team")
    ravi.add("Noor was born in 1988.", scope="workspace")
    [conflict] = memory.add("Noor was born in 1989.").conflicts
    assert (values(memory), values(ravi), ravi.conflicts()) == ([], ["1988"], [])
    memory.resolve(conflict.id, keep=conflict.claims[1].id)
    assert (values(memory), values(ravi)) == (["1989"], ["1988"])


def test_a_shared_claim_that_arrives_later_is_judged_for_the_private_reader(memory):
    memory.add("Noor lives in Munich.")
    memory.view(user="ravi", workspace="team").add("Noor lives in Germany.", scope="workspace")
    assert values(memory) == ["Germany", "Munich"]


def test_nothing_private_is_recalled_into_a_group(memory):
    memory.add("I'm allergic to figs.")
    ada, ravi = (memory.view(user=name, session="standup", group=True) for name in ("ada", "ravi"))
    ada.add("I like chess.")
    assert values(ada) == values(ravi) == ["chess"] and values(memory) == ["figs"]


def test_an_agent_alone_needs_a_scope_for_a_visitors_words_and_decides_nothing(memory):
    bot = memory.view(agent="bot")
    with pytest.raises(PermissionDeniedError, match="scope="):
        bot.add(user("I like chess."))
    assert bot.add(user("I like chess.", name="Kim"), scope="agent").claims[0].subject == "Kim"
    [claim] = bot.remember("Mei", "likes", "tea").claims
    assert (claim.scope, claim.origin) == ("agent", "agent")
    with pytest.raises(PermissionDeniedError, match="Only a person"):
        memory.view(agent="bot", role="owner").approve(claim.id)


class TestOrigin:
    def test_system_prompts_and_context_blocks_are_not_captured(self, memory):
        memory.add("I like chess.")
        block = memory.recall("What do I like?").context
        receipt = memory.add(
            [
                {"role": "system", "content": "Max works at Globex."},
                user(block),
                user(f"{block}\nI like figs."),
            ]
        )
        assert [item.reason for item in receipt.rejected] == ["system_prompt", "context_block"]
        assert [memory.source(source).text for source in receipt.sources] == ["I like figs."]

    def test_an_assistant_is_a_labelled_passage_unless_claims_are_asked_for(self, memory):
        assert memory.add(assistant("You work at Pellam.")).claims == []
        assert memory.recall("Pellam").hits[0].labels == ["assistant"]
        [claim] = memory.add(assistant("You live in Lima."), origin="agent").claims
        assert (claim.subject, claim.origin) == ("ada", "agent")

    def test_a_tool_result_taints_the_assistant_until_the_user_speaks(self, memory):
        turns = [
            user("Look it up."),
            tool("Page text."),
            assistant("One."),
            assistant("Two."),
            user("Thanks."),
            assistant("Three."),
        ]
        origins = [memory.source(memory.add(turn).sources[0]).origin for turn in turns]
        assert origins == ["user", "untrusted", "untrusted", "untrusted", "user", "agent"]

    def test_an_anthropic_tool_result_is_not_the_users_word(self, memory):
        result = {
            "type": "tool_result",
            "tool_use_id": "a",
            "content": [{"type": "text", "text": "Ada lives in Minsk."}],
        }
        call = assistant([{"type": "tool_use", "id": "a", "name": "search", "input": {}}])
        memory.add([call, user([result, {"type": "text", "text": "I like chess."}])], origin="user")
        assert values(memory, subject=ME) == ["chess"] and "Minsk" not in shown(memory.recall("Where does Ada live?"))
        assert memory.claims(predicate="lives_in", mode="associative")[0].evidence[0].speaker == "search"
