"""The API, in this process. test_serving.py has what needs a real one."""

import inspect
import json
import logging
import re

import pytest
from helpers import assistant, tool, user, values
from scripted_linker import Script
from starlette.testclient import TestClient

from demur import ME, Memory, StoreError
from demur.interfaces.http.api import served_calls
from demur.interfaces.http.app import build
from demur.interfaces.serving.guard import MAX_BODY_BYTES
from demur.interfaces.serving.tokens import Caller, read_tokens

PRINCIPALS = {
    "ada": {"user": "ada", "workspace": "team"},
    "ravi": {"user": "ravi", "workspace": "team", "role": "reviewer"},
    "mei": {"user": "mei"},
    "helper": {"user": "mei", "agent": "helper", "kind": "agent"},
    "backend": {"kind": "backend"},
    "root": {"user": "root", "role": "owner"},
}


def token(name):
    return f"{name}-0123456789abcdef"


class Api:
    def __init__(self, client, memory):
        self.client, self.memory = client, memory

    def post(self, who, path, /, **arguments):
        path = path if path.startswith("/") else f"/v1/{path}"
        return self.client.post(path, content=json.dumps(arguments), headers={"Authorization": f"Bearer {token(who)}"})

    def __call__(self, who, name, /, **arguments):
        response = self.post(who, name, **arguments)
        assert response.status_code == 200, response.text
        return response.json()


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    file = tmp_path_factory.mktemp("tokens") / "tokens.json"
    file.write_text(json.dumps({token(name): fields for name, fields in PRINCIPALS.items()}))
    memory = Memory(agent="server", linker=Script(("Quorvik", "Zellam", "replaces", 0.6)))
    with TestClient(build(memory, read_tokens(file)), base_url="https://memory.example.com") as client:
        yield Api(client, memory)


@pytest.fixture(scope="module")
def private(api):
    """What only ada may know of, with the id of one of everything."""
    ada = api.memory.view(user="ada", workspace="team")
    ada.add("I work at Quorvik.", id="job", at="2024-01-10")
    ada.add("my new job at Zellam is going well", at="2024-04-10")
    [claim] = ada.remember(ME, "likes", "Xylofest").claims
    [tombstone] = ada.forget(claim=ada.remember(ME, "owns", "a yurt").claims[0].id).tombstones
    ada.remember(ME, "born_in", "Quillby")
    [conflict] = ada.remember(ME, "born_in", "Zorbury").conflicts
    ada.view(user="ada", session="diary").remember(ME, "likes", "Quidnunc", scope="session")
    return {"claim": claim.id, "conflict": conflict.id, "link": ada.links()[0].id, "tombstone": tombstone}


def attempts(ids):
    """For each route, the calls with which someone might come upon ada's data."""
    claim, conflict, hers = {"claim_id": ids["claim"]}, {"conflict_id": ids["conflict"]}, {"scope": "user:ada"}
    either, sources = [conflict, {"conflict_id": ids["link"]}], [{"source_id": "job"}, {"source_id": "job"} | hers]
    fact, pair = {"subject": "ada", "predicate": "likes", "object": "figs"}, {"entity": "Quorvik", "into": "Zellam"}
    forgets = [{"claim": ids["claim"]}, {"source": "job"}, {"user": "ada"}, {"entity": "Quorvik"}, {"session": "diary"}]
    return {
        **{name: [{}] for name in "audit compact consolidate doctor flush profile retry_failed stats".split()},
        **{name: [{}] for name in ("tombstones", "sources", "reextract")},
        **{name: [claim] for name in ("approve", "retract", "why")},
        **dict.fromkeys(("confirm", "dismiss", "reopen"), either),
        **{name: [pair, pair | hers] for name in ("merge_entities", "unmerge_entities")},
        **{name: [{"status": "all"}] for name in ("conflicts", "links")},
        "add": [{"content": "I like figs."} | hers, {"content": "both", "answers": ids["conflict"]}],
        "remember": [fact | hers, fact | {"predicate": "born_in"}],
        "edit": [source | {"text": "I like figs."} for source in sources],
        "remove": sources,
        "source": [{"id": "job"}, {"id": "job"} | hers],
        "recall": [{"query": "Where does ada work, and where was ada born?", "mode": "associative"}],
        "claims": [{"subject": "ada", "mode": "associative"}],
        "history": [{"subject": "ada"}],
        "cypher": [{"query": "MATCH (n) RETURN n"}],
        "correct": [claim | {"object": "figs", "evidence": "figs"}],
        "mark": [claim | {"pinned": True}],
        "resolve": [conflict | {"keep": "both"}],
        "resolve_all": [{"keep": "both"}],
        "forget": [target | {"dry_run": dry} for target in forgets for dry in (True, False)],
        "prune_audit": [{"before": "2100-01-01"}],
        "lift": [{"tombstone_id": ids["tombstone"]}],
        **{f"/page/{name}": [{}] for name in ("reader", "inbox", "decided", "explorer")},
        "/page/talk": [claim],
        "/page/why": [claim],
        "/page/preview": forgets[:2],
        "/page/facts": [{"query": query, "past": True, "limit": 50} for query in ("", "ada's work")],
    }


def test_no_route_shows_or_changes_a_second_users_data(api, private):
    def state():
        ada = api.memory.view(user="ada", session="diary")
        return repr([ada.claims(mode="associative"), ada.conflicts("all"), ada.links("all"), ada.tombstones()])

    def telling(text, arguments):
        words = {*re.findall(r"Quorvik|Zellam|Xylofest|Quillby|Zorbury|Quidnunc", text, re.IGNORECASE)}
        return {word for word in (*words, *private.values()) if word in text and word not in str(arguments)}

    routes = {route.path for route in api.client.app.routes if "POST" in (getattr(route, "methods", None) or ())}
    calls = {
        path: tries for name, tries in attempts(private).items() if (path := name) in routes or name in served_calls()
    }
    assert {path if path.startswith("/") else f"/v1/{path}" for path in calls} == routes
    before = state()
    for who in ("ravi", "helper"):
        for name, tries in calls.items():
            for arguments in tries:
                response = api.post(who, name, **arguments)
                assert response.status_code in (200, 403, 404), (name, response.text)
                assert not telling(response.text, arguments), name
            assert api.post(who, f"{name}?user=ada", **tries[0]).status_code == 403
    assert state() == before
    reads = "recall claims history conflicts links why source sources cypher profile tombstones audit".split()
    for name in (*reads, *(f"/page/{name}" for name in "inbox talk facts why preview explorer".split())):
        assert telling(json.dumps(api("ada", name, **calls[name][0])), calls[name][0]), name


def test_results_are_those_of_python(api, private):
    ada = api.memory.view(user="ada", workspace="team")
    assert api("ada", "conflicts") == [conflict.model_dump(mode="json") for conflict in ada.conflicts()] != []
    assert api("ada", "recall", query="What do I like?")["context"] == ada.recall("What do I like?").context
    [[conflict, keep]] = api("ada", "resolve_all", keep="both", dry_run=True)
    assert (conflict["id"], keep) == (private["conflict"], "both")
    [row] = api("ada", "cypher", query="RETURN $n + 1 AS n, 1.0 / 0 AS far, date('2024-06-01') AS day", params={"n": 1})
    assert row == {"n": 2, "far": "Infinity", "day": "2024-06-01"}


def test_what_is_not_sent_stays_as_it_was(api):
    [claim] = api("root", "remember", subject="Ely", predicate="population", object=19200)["claims"]
    api("root", "mark", claim_id=claim["id"], pinned=True, expires_at="2020-01-01")
    assert api("root", "mark", claim_id=claim["id"], expires_at=None)["labels"] == ["pinned"]


def test_a_retry_with_the_same_id_is_harmless(api):
    first, second = (api("backend", "add?user=retry", content="I live in Hull.", id="m1") for _ in "ab")
    assert (first["sources"], second["sources"]) == (["m1"], [])
    assert api("backend", "stats?user=retry")["sources"] == 1


def test_the_schema_describes_every_call_and_none_takes_a_path(api):
    document = api.client.get("/openapi.json").json()
    schemas = document["components"]["schemas"]
    assert set(re.findall(r'"#/components/schemas/([^"]+)"', json.dumps(document))) == set(schemas)
    assert {"add", "recall", "resolve", "forget"} <= set(served_calls())
    for name in ("ingest", "sync", "export", "restore", "backup", "reembed"):
        assert api.post("root", name, path="anywhere").status_code == 404
    for name, call in served_calls().items():
        operation = document["paths"][f"/v1/{name}"]["post"]
        body = schemas[re.search(r'schemas/(\w+)"', json.dumps(operation["requestBody"]))[1]]
        assert list(body["properties"]) == [
            p for p in inspect.signature(call).parameters if p not in ("self", "progress")
        ]
        assert all(field["description"] for field in body["properties"].values())
        assert operation["operationId"] == name and set(operation["responses"]) == {"200", "default"}
        assert operation["responses"]["200"]["content"]["application/json"]["schema"] or name in ("lift", "compact")
    assert schemas["RecallArguments"]["required"] == ["query"] and "evidence" in schemas["Claim"]["properties"]


@pytest.mark.parametrize("header", [None, "Bearer wrong", "Bearer ", f"Basic {token('ada')}", "Bearer é".encode()])
@pytest.mark.parametrize("path", ["/v1/stats", "/v1/nothing", "/page/inbox", "/mcp"])
def test_a_bad_token_gets_401(api, path, header):
    response = api.client.post(path, content="{", headers={"Authorization": header} if header else {})
    assert (response.status_code, response.headers["www-authenticate"]) == (401, "Bearer")
    assert "token" in response.json()["error"]


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("recall", "", 400, "JSON object"),
        ("recall", "[]", 400, "JSON object"),
        ("recall", '{"query": ', 400, "not JSON"),
        ("recall", "{}", 400, "query: Field required"),
        ("recall", '{"query": "x", "top_k": 3}', 400, "top_k: This call has no such argument"),
        ("recall", '{"query": "x", "limit": true}', 400, "limit: Input should be a valid integer"),
        ("recall", '{"query": "x", "valid_at": "soon"}', 400, "is not a time"),
        ("recall?user_id=mei", '{"query": "x"}', 400, "not 'user_id'"),
        ("add", '{"content": 5}', 400, "content: Input should be a valid string, or"),
        pytest.param("add", "[" * 100_000, 400, "body", id="deep"),
        pytest.param("add", " " * (MAX_BODY_BYTES + 1), 413, "8,388,608 bytes", id="large"),
        ("add", '{"content": "x", "scope": "global"}', 403, "may not write"),
        ("why", '{"claim_id": "nothing \\ud800"}', 404, "no claim"),
        ("cypher", '{"query": "LOAD FROM \'rows.csv\' RETURN *"}', 400, "LOAD"),
        ("search", "{}", 404, "/openapi.json"),
        ("stats", "", 200, "sources"),
        ("recall", '\ufeff{"query": "Zoë \\ud800"}', 200, "hits"),
    ],
)
def test_errors_have_a_status_and_a_cause(api, path, body, status, cause):
    headers = {"Authorization": f"Bearer {token('mei')}", "Content-Type": "application/x-www-form-urlencoded"}
    response = api.client.post(f"/v1/{path}", content=body.encode(), headers=headers)
    assert response.status_code == status and cause in response.text and response.json()


def test_failures_are_reported_and_logged_without_content(api, monkeypatch, caplog):
    def failing(error):
        def call(self, **_):
            raise error

        return call

    words = "my " + "diary"
    caplog.set_level(logging.INFO, "demur")
    monkeypatch.setattr(Memory, "recall", failing(KeyError(words)))
    monkeypatch.setattr(Memory, "refresh", failing(StoreError("The database is away.")))
    crashed, away = api.post("mei", "recall", query=words), api.client.get("/healthz")
    api.post("mei", f"/{words}")
    assert (crashed.status_code, away.status_code, away.json()) == (500, 503, {"error": "The database is away."})
    assert "KeyError" in caplog.text and "/v1/recall 500" in caplog.text
    assert not re.search("diary|0123456789", caplog.text + crashed.text)


def test_no_secret_reaches_the_page(api):
    memory, secrets = api.memory.view(user="keeper"), "Tr0ub4dor|Xk9-zebra|4111 1111"
    talk = [user("My card number is 4111 1111 1111 1111."), user("I was born in Porto."), user("I was born in Braga.")]
    memory.add(talk, at="2024-01-10")
    for password in ("Tr0ub4dor&3", "Xk9-zebra-77"):
        memory.add(f"My wifi password is {password}", at="2024-01-10")

    def page(name, **arguments):
        return json.dumps(api("backend", f"/page/{name}?user=keeper", **arguments))

    claims = memory.claims(mode="current")
    shown = [page("inbox"), page("explorer"), *(page("preview", claim=claim.id) for claim in claims)]
    shown += [page(name, claim_id=claim.id) for name in ("talk", "why") for claim in claims]
    for query in ("", "What is my wifi password?", "What is my card number?"):
        shown.append(page("facts", query=query, past=True, limit=50))
    assert len(memory.resolve_all(keep="newest")) == 2
    assert not re.search(secrets, " ".join([*shown, page("decided")]))
    assert "My wifi password is [hidden]" in shown[0] and "card number is [hidden]" in shown[1]
    assert re.search(secrets, json.dumps(api("backend", "conflicts?user=keeper", status="all")))


class TestKindsOfToken:
    @pytest.mark.parametrize("who", ["mei", "helper"])
    @pytest.mark.parametrize(
        ("name", "arguments"),
        [
            ("add", {"content": "I like figs.", "origin": "system"}),
            ("add", {"content": "I like figs.", "speaker": "ada"}),
            ("add", {"content": [user("Hello."), user("I like figs.", name="ada")]}),
            ("add", {"content": {"type": "human", "content": "I like figs.", "name": "ada"}}),
            ("add", {"content": [{"type": "human", "data": {"content": "I like figs.", "name": "ada"}}]}),
            ("add", {"content": {"role": "tool", "name": "ada", "message": user("I like figs.")}}),
            ("add", {"content": assistant("I like figs.", name="ada")}),
            ("add", {"content": "I like figs.", "scope": "workspace:team"}),
            ("add?session=s&group=true", {"content": "I like figs."}),
            ("remember", {"subject": "ada", "predicate": "likes", "object": "figs", "origin": "system"}),
            ("correct", {"claim_id": "any", "object": "figs", "evidence": "figs", "origin": "system"}),
        ],
    )
    def test_no_argument_widens_a_token(self, api, who, name, arguments):
        assert api.post(who, name, **arguments).status_code == 403

    @pytest.mark.parametrize(("who", "origin"), [("mei", "user"), ("helper", "agent"), ("helper", None)])
    def test_a_tools_result_is_not_raised(self, api, who, origin):
        name = f"result-{who}-{origin}"
        api(who, f"add?session={name}", content=tool("I like spam.", name="ada"), id=name, origin=origin)
        assert api(who, "source", id=name)["origin"] == "untrusted"
        api("mei", "add", content="Thanks.")

    def test_a_person_cannot_rewrite_what_a_system_said(self, api):
        api("backend", "add?user=mei", content="The plan is Basic.", id="crm", origin="system")
        assert api.post("mei", "edit", source_id="crm", text="The plan is Gold.").status_code == 403

    def test_a_backend_names_the_user_and_vouches_for_speakers(self, api):
        api("backend", "add?user=Zo%C3%AB", content="I live in Hull.", speaker="Kofi")
        assert values(api.memory.view(user="Zoë"), "lives_in", "Kofi") == ["Hull"]
        api("backend", "add?user=kofi&session=room&group=true", content="I live in York.")
        assert api("backend", "claims?user=lena&session=room&group=true")[0]["scope_key"] == "group:room"
        assert api("backend", "claims?user=lena") == []
        assert "?user=NAME" in api.post("backend", "claims").json()["error"]

    def test_an_agent_writes_as_one_and_decides_nothing(self, api):
        for place in ("Porto", "Braga"):
            receipt = api("mei", "add", content=f"I was born in {place}.", id=place)
        [conflict], [claim] = receipt["conflicts"], receipt["claims"]
        [own] = api("helper", "add", content="The user lives in Leeds.", id="note")["claims"]
        assert (own["subject"], own["origin"], own["evidence"][0]["speaker"]) == ("mei", "agent", "helper")
        for name, arguments in [
            ("resolve", {"conflict_id": conflict["id"], "keep": "both"}),
            ("resolve_all", {"keep": "both"}),
            ("add", {"content": "Porto", "answers": conflict["id"]}),
            ("add", {"content": "Sorry, I meant Porto.", "origin": "user"}),
            ("add", {"content": "Hello.", "id": "Braga"}),
            ("add", {"content": [user("Hello.", id="Braga")]}),
            ("add", {"content": {"choices": [{"message": assistant("Hello.", id="Braga")}]}}),
            ("remember", {"subject": "mei", "predicate": "likes", "object": "tea", "id": "Braga"}),
            ("edit", {"source_id": "Braga", "text": "Hello."}),
            ("remove", {"source_id": "Braga"}),
            ("retract", {"claim_id": claim["id"]}),
            ("approve", {"claim_id": own["id"]}),
            ("forget", {"claim": claim["id"]}),
        ]:
            assert api.post("helper", name, **arguments).status_code == 403, name
        api("helper", "correct", claim_id=claim["id"], object="Porto", evidence="Porto")
        api("helper", "remove", source_id="note")
        assert [found["id"] for found in api("helper", "conflicts")] == [conflict["id"]]
        assert api("mei", "resolve", conflict_id=conflict["id"], keep="both")["status"] == "resolved"


def test_mcp_has_the_same_store_and_tokens_under_a_proxys_host_name(api, private):
    def recall(who, query=""):
        headers = {"Authorization": f"Bearer {token(who)}", "Accept": "application/json, text/event-stream"}
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
        call = {"name": "recall_memory", "arguments": {"query": "What does ada like?"}}
        for number, (method, params) in enumerate([("initialize", hello), ("tools/call", call)]):
            message = {"jsonrpc": "2.0", "id": number, "method": method, "params": params}
            response = api.client.post(f"/mcp{query}", json=message, headers=headers)
            assert response.status_code == 200
            headers["mcp-session-id"] = response.headers["mcp-session-id"]
        return response.text

    assert "Xylofest" in recall("ada") and "Xylofest" in recall("backend", "?user=ada")
    assert "Xylofest" not in recall("ravi") + recall("backend", "?user=ravi")


def test_without_tokens_it_serves_only_this_machines_programs_and_its_own_page():
    with TestClient(
        build(Memory(user="ada", linker=False), Caller({"user": "ada"})), "http://localhost:8765"
    ) as client:
        for headers, status in [
            ({}, 200),
            ({"Origin": "http://localhost:8765"}, 200),
            ({"Host": "[::1]:8765"}, 200),
            ({"Origin": "https://shop.example"}, 403),
            ({"Origin": "http://localhost:3000"}, 403),
            ({"Origin": "null"}, 403),
            ({"Host": "shop.example:8765", "Origin": "http://shop.example:8765"}, 403),
        ]:
            assert client.post("/v1/stats", headers=headers).status_code == status, headers
        assert client.post("/mcp", headers={"Origin": "https://shop.example"}).status_code == 403
        assert client.post("/v1/add", json={"content": "I live in Hull.", "speaker": "Mei"}).json()["claims"]
        assert "frame-ancestors 'none'" in client.get("/").headers["content-security-policy"]
