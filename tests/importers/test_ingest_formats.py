"""What each format's reader makes of a file."""

import csv
import io
import json
import tracemalloc
import zipfile

import pytest
from helpers import assistant, tool, user, values
from importers.files import zipped

from demur import InvalidInputError
from demur.importers import scanner, survey


def stored(memory, result):
    return [(s.speaker, s.origin, s.text) for s in map(memory.source, result.sources)]


def node(parent, role, content, name=None, **fields):
    content = {"content_type": "text", "parts": [content]} if isinstance(content, str) else content
    return {"parent": parent, "message": {"author": {"role": role, "name": name}, "content": content, **fields}}


def chatgpt(name, leaf, **nodes):
    mapping = {"root": {"parent": None, "message": None}, **nodes}
    return {"id": name, "create_time": 1_700_000_000.5, "current_node": leaf, "mapping": mapping}


def test_chatgpt_keeps_what_was_said_on_the_active_branch(memory, save):
    hidden = {"is_visually_hidden_from_conversation": True}
    spoken = {"content_type": "multimodal_text", "parts": [{"asset_pointer": "x"}, {"text": "I live in Ghent."}]}
    talk = chatgpt(
        "c",
        "h",
        a=node("root", "user", {"content_type": "user_editable_context", "user_profile": "I am a pilot."}),
        b=node("a", "user", "I own a yacht.", metadata=hidden),
        old=node("b", "user", "I live in Lille."),
        c=node("b", "user", spoken, create_time=1_700_000_060),
        d=node("c", "assistant", {"content_type": "thoughts", "thoughts": [{"content": "Hm."}]}),
        e=node("d", "assistant", "Lives in Ghent", recipient="bio"),
        f=node("e", "tool", {"content_type": "execution_output", "text": "9 degrees"}, name="python"),
        g=node("f", "assistant", ""),
        h=node("g", "assistant", "It is cold. \ue200cite\ue202turn0search1\ue201"),
    )
    result = memory.ingest(save(talk))
    assert stored(memory, result) == [
        ("ada", "user", "I live in Ghent."),
        ("python", "untrusted", "9 degrees"),
        ("assistant", "untrusted", "It is cold."),
    ]
    assert (result.format, len(result.skipped)) == ("chatgpt", 5)
    assert memory.source("c").at.timestamp() == memory.source("h").at.timestamp() == 1_700_000_060


def test_a_message_edited_in_chatgpt_is_an_edit(memory, save):
    first = node("root", "user", "I was born in Lille.")
    memory.ingest(save([chatgpt("c", "a", a=first)]))
    newer = save([chatgpt("c", "b", a=first, b=node("root", "user", "I was born in Ghent."))])
    assert memory.ingest(newer).edited == 1 and memory.ingest(newer).unchanged == 1
    assert values(memory, "born_in") == ["Ghent"] and not memory.conflicts()


def test_a_zip_or_its_folder(read, save, tmp_path):
    files = {f"conversations-00{n}.json": [chatgpt(f"c{n}", None, a=node("root", "user", f"No. {n}"))] for n in (1, 0)}
    data = zipped({**files, "user.json": {"id": "u"}, "shared_conversations.json": [user("Not this.")]})
    assert [text for _, _, text in read(data)] == ["No. 0", "No. 1"]
    zipfile.ZipFile(io.BytesIO(data)).extractall(tmp_path / "unzipped")
    assert survey(tmp_path / "unzipped").total == 2


def test_claude(memory, save):
    def message(name, parent, sender, **fields):
        return {"uuid": name, "parent_message_uuid": parent, "sender": sender, **fields}

    blocks = [
        {"type": "thinking", "thinking": "Hm."},
        {"type": "tool_use", "id": "u", "name": "web_search", "input": {}},
        {"type": "tool_result", "tool_use_id": "u", "content": [{"type": "knowledge", "text": "Rain."}]},
        {"type": "text", "text": "It rains."},
    ]
    messages = [
        message("a", "0", "human", text="Weather?", content=[], attachments=[{"extracted_content": "I am a cat."}]),
        message("b", "a", "assistant", text="A first try."),
        message("c", "a", "assistant", text="Hm. It rains.", content=blocks),
    ]
    talk = {"uuid": "c", "created_at": "2024-05-01T10:00:00Z", "chat_messages": messages}
    result = memory.ingest(save(zipped({"data/conversations.json": [talk], "users.json": []})))
    assert stored(memory, result) == [
        ("ada", "user", "Weather?"),
        ("web_search", "untrusted", "Rain."),
        ("assistant", "untrusted", "It rains."),
    ]
    assert (result.format, len(result.skipped), memory.source("c").at.year) == ("claude", 2, 2024)


CALL = {"id": "k", "type": "function", "function": {"name": "clock", "arguments": "{}"}}


@pytest.mark.parametrize(
    "content",
    [
        {"model": "m", "messages": [user("Time?"), assistant(None, tool_calls=[CALL]), tool("9", tool_call_id="k")]},
        [
            user([{"type": "text", "text": "Time?"}, {"type": "image"}]),
            assistant([{"type": "tool_use", "id": "k", "name": "clock"}]),
            user([{"type": "tool_result", "tool_use_id": "k", "content": "9"}]),
        ],
        {
            "input": [
                user([{"type": "input_text", "text": "Time?"}]),
                {"type": "function_call", "call_id": "k", "name": "clock"},
                {"type": "function_call_output", "call_id": "k", "output": "9"},
            ]
        },
        [{"type": "human", "data": {"content": "Time?"}}, {"type": "tool", "data": {"content": "9", "name": "clock"}}],
        {"custom_id": "r", "body": {"messages": [user("Time?"), tool(9, name="clock")]}},
    ],
)
def test_request_bodies(read, content):
    assert [(who, text) for who, _, text in read(content) if text] == [("user", "Time?"), ("clock", "9")]


def test_mem0_keeps_users_apart(memory, save):
    listing = [
        {"id": "1", "memory": "Lives in Ghent", "user_id": "ada", "created_at": "2024-05-01T10:00:00-07:00"},
        {"id": "2", "memory": "User lives in Lille", "user_id": "bob", "updated_at": None},
        {"id": "3", "memory": "Is allergic to nuts and likes jazz", "user_id": "bob"},
        {"id": "4", "memory": "James lives in Rome", "user_id": "bob"},
        {"id": "5", "memory": "Lives in a data centre", "agent_id": "helper"},
    ]
    result = memory.ingest(save({"results": listing, "relations": []}))
    homes = {(claim.subject, claim.object) for claim in memory.claims(predicate="lives_in")}
    assert homes == {("ada", "Ghent"), ("bob", "Lille"), ("James", "Rome")}
    assert values(memory, "likes", "bob") == ["jazz"] and result.format == "mem0"
    assert (memory.source("5").origin, memory.source("1").at.hour) == ("agent", 10)


@pytest.mark.parametrize(
    ("listed", "turn"),
    [
        ("Was born in Porto", "I was born in Porto"),
        ("The user teaches maths. Recently moved to Ghent.", "I teach maths. I recently moved to Ghent."),
        ("User's dog is Rex", "My dog is Rex"),
        ("Favorite color is blue", "My favorite color is blue"),
        ("Has a son who paints and works at Acme", "I have a son who paints and works at Acme"),
        ("Sally works at Acme", "Sally works at Acme"),
        ("Trains are late", "Trains are late"),
    ],
)
def test_mem0_memories_are_put_in_the_first_person(read, listed, turn):
    assert read([{"memory": listed, "user_id": "bob"}]) == [("bob", None, turn)]


def test_a_log_of_requests_and_responses(read):
    log = [{"model": "m", "input": "Hi"}, {"created": 1_709_544_600, "choices": [{"message": assistant("Hello.")}]}]
    assert read("\n".join(map(json.dumps, log))) == [("user", None, "Hi"), ("assistant", "2024-03-04T09:30", "Hello.")]


def test_a_date_that_ends_a_sentence_is_no_heading(read):
    assert read("Ada: I start on\n2024-03-04\nBob: Good.")[0] == ("Ada", None, "I start on\n2024-03-04")


TURNS = [("Zoë", "2024-03-04T09:30", "Hi; it's me,\nagain."), ("assistant", "2024-03-14T21:05", "Hello.")]


def table(header="speaker,timestamp,text", times=("2024-03-04T09:30", "2024-03-14T21:05"), delimiter=","):
    rows = [header.split(","), *((who, at, text) for (who, _, text), at in zip(TURNS, times, strict=True))]
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        table().encode("utf-8-sig"),
        table(delimiter="\t").encode("utf-16"),
        "sep=;\r\n" + table(" SENDER ,Created At,Message", delimiter=";"),
        "Support chat, March\n\n,,\n" + table() + "\n,,\n",
        table(times=("04/03/2024 09:30", "14/03/2024 21:05")),
        table(times=("3/4/24 9:30 AM", "3/14/24 9:05 PM")),
        table(times=("04.03.2024 09:30", "Thu, 14 Mar 2024 21:05:00 GMT")),
        table(times=("1709544600", "1710450300000")),
        table(times=("45355.3958333333", "March 14th, 2024 at 9:05pm")),
        'date,time,from,body\n2024-03-04,09:30,Zoë,"Hi; it\'s me,\nagain."\n2024-03-14,21:05,Bot,Hello.',
        "[2024-03-04 09:30] Zoë: Hi; it's me,\r\nagain.\r\n\r\n[2024-03-14 21:05] Assistant: Hello.".encode("utf-16"),
        "04/03/2024, 09:30 - Zoë: Hi; it's me,\nagain.\n14/03/2024, 21:04 - Bob left\n14/03/2024, 21:05 - AI: Hello.",
        "\u200e[3/4/24, 9:30:00\u202fAM] Zoë: Hi; it's me,\nagain.\n[3/14/24, 9:05:00\u202fPM] ChatGPT: Hello.",
        "Call\nDate: 4 March 2024\n**Zoë** (09:30): Hi; it's me,\nagain.\n\n-- 2024-03-14 --\n21:05 Bot:\nHello.",
        "\n\n".join(json.dumps({"Speaker": who, "ts": at, "text": text}) for who, at, text in TURNS),
    ],
)
def test_files_as_people_save_them(read, content):
    assert read(content) == TURNS


@pytest.mark.parametrize(
    ("text", "speakers"),
    [
        ("Ada: Look.\nNote: it is red.\nhttps://example.org\nBob Ray: Nice", ["Ada", "Bob Ray"]),
        ("User: A story?\nAssistant: Here.\nTom: I live in Rome.\nUser: Thanks.", ["user", "assistant", "user"]),
        ("Ada: Tips?\nAI: Two.\nSleep: It helps a lot.\nDiet: So does that.\nAda: Ok", ["Ada", "assistant", "Ada"]),
        ("Ada: Hi\nAI: Hello\nBob: Good morning\nAI: Morning", ["Ada", "assistant", "Bob", "assistant"]),
        ("Zoe\u0308: Hi\nसीता: I agree.\n\x1b[32mBob 🌸:\x1b[0m\xa0Me too.", ["Zoë", "सीता", "Bob 🌸"]),
        ("ada: see this\n```\nName: x\n```\nbob: thanks\nada: sure", ["ada", "bob", "ada"]),
    ],
)
def test_a_colon_within_a_turn_makes_no_speaker(read, text, speakers):
    assert [who for who, _, _ in read(text)] == speakers


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (table(times=("03/04/2024", "05/04/2024")), "'03/04/2024' at line 2 is ambiguous.*YYYY-MM-DD"),
        ("[13/04/2024] A: x\n[04/13/2024] B: y\n[03/04/2024] A: z", "has the day first"),
        (table(times=("2024-03-04 09:30 IST", "")), "time zone 'IST'"),
        (table().encode("cp1252"), "Save it as UTF-8"),
        ('speaker,text\nAda,"Hi\nBob,Hello\n', "quote on line 2"),
        (json.dumps([user("Hi")] * 3, indent=1)[:-20], "not valid JSON"),
        ("Dear all,\nthe office is shut.\nWarning: it is cold.", "no known format"),
        ({"name": "a-package", "version": 1}, "no messages"),
        ("", "no messages"),
        ('[{"a":' * 100_000, "nested too deeply"),
        (zipped({"a.json": [], "b.json": []}), "no conversations.json"),
        (zipped({"conversations.json": []})[:-30], "Download it again"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_an_unusable_file_is_explained(save, content, cause):
    with pytest.raises(InvalidInputError, match=cause):
        survey(save(content))


@pytest.mark.parametrize(
    "content",
    [
        '{"role": "user", "content": "Hi"}\n{"role": "user",\n{"role": "king", "content": "x"}\n{"text": "x"}\n"Bye"',
        "speaker,text,at\nAda,Hi\nAda,Well, no, never\nAda,Soon,someday\n,Who?\nAda,Bye",
    ],
)
def test_a_bad_row_costs_only_itself(memory, save, content):
    result = memory.ingest(save(content), dry_run=True)
    first = 2 if result.format == "messages" else 3
    assert result.new == 2 and [row.where for row in result.skipped] == [f"line {first + n}" for n in range(3)]


@pytest.mark.parametrize("window", [40, 67, 150])
def test_the_window_makes_no_difference(read, monkeypatch, window):
    talk = [user(f'No. {n} \\ "é" \ud83d' * n, score=float("nan"), big=10**30) for n in range(1, 12)]
    tree = chatgpt("c", "a", a=node("root", "user", "Hi"))
    shapes = [talk, [talk, []], {"a": [1] * 99, "messages": talk, "z": {}}, {"data": [{"messages": talk}, tree]}]
    texts = [json.dumps(shape, indent=indent) for shape in shapes for indent in (None, 2)]
    texts.append("\n".join(map(json.dumps, [*talk, {"messages": talk}])))
    expected = list(map(read, texts))
    monkeypatch.setattr(scanner, "WINDOW_CHARS", window)
    assert list(map(read, texts)) == expected


def test_a_large_file_is_not_held_in_memory(save):
    path = save({"messages": [user("word " * 4000)] * 2000})
    tracemalloc.start()
    try:
        assert survey(path).total == 2000
        assert tracemalloc.get_traced_memory()[1] < path.stat().st_size / 3
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (
            "# Me\n\n**Name:** Ada\n**Home town:** I live in Ghent.\n**Passion:** I row.",
            "such as 'Name', are not speakers",
        ),
        ("From: Ada\nTo: Bob\nSubject: Lunch\n\nI live in Ghent.", "are not speakers"),
        ("host: alpha\nport: 80\nhost: beta\nport: 81", "are not speakers"),
        ("Kernel: 6.1\nShell: zsh\nUptime: 3 days\nTheme: dark", "does not read as speech"),
        ("[2024-03-04 09:30:00] INFO: started\n[2024-03-04 09:30:01] ERROR: I failed", "a program's log"),
        ("Latency: The time of a call.\nUptime: A share of the day.\nShard: A part.", "does not read as speech"),
        ("name,value\ntimeout,30", "no messages"),
        ({"turns": ["Where do you live?", "I live in Ghent."]}, "does not say who is speaking"),
        ([["Where do you live?", "I live in Ghent."]], "does not say who is speaking"),
        ("<!DOCTYPE html><p>Ada: Hi</p>", "choose JSON"),
        ("[24/03/14 09:30] A: x\n[24/03/15 09:30] B: y\n[24/03/16 09:30] A: z", "year of two digits"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_what_only_looks_like_a_conversation_is_refused(save, content, cause):
    with pytest.raises(InvalidInputError, match=cause):
        survey(save(content))


@pytest.mark.parametrize(
    ("text", "speakers"),
    [
        (
            "Ada: I live in Ghent.\n🌻Tess: Hello!\nPike, Owen: Me too.\nBob from Sales: Hi",
            "Ada|🌻Tess|Pike, Owen|Bob from Sales",
        ),
        ('[09:30] Ada: Hi\n[09:31] 007 "JB"!: I am here.', 'Ada|007 "JB"!'),
        ("Owner: I am in.\nTenant: Good.\nOwner: You pay today.\nTenant: I will.", "Owner|Tenant|Owner|Tenant"),
        ("# Call\n**Ada:** I live in Ghent.\n**Ada Price:** Hello.", "Ada|Ada Price"),
        ("José: Vivo en Madrid\nWell, Bob: que tal\n佐藤：そうですか", "José|佐藤"),
        (
            "[14/03/2024 09:30:00] User: Hi\nAssistant: Hello\n[09:32] User: Bye\nAssistant: Bye",
            "user|assistant|user|assistant",
        ),
        ("Ana: hola\nLuis: buenas\nAna: vale", "Ana|Luis|Ana"),
    ],
)
def test_an_odd_name_is_still_a_speaker(read, text, speakers):
    assert "|".join(who for who, _, _ in read(text)) == speakers


@pytest.mark.parametrize(
    ("column", "time", "expected"),
    [
        ("time", "202403040930", "2024-03-04T09:30:00+00:00"),
        ("time", "20240304093015", "2024-03-04T09:30:15+00:00"),
        ("time", "2024030409", "2024-03-04T09:00:00+00:00"),
        ("time", "14 03 2024 9.30", "2024-03-14T09:30:00+00:00"),
        ("Time (PST)", "2024-03-04 09:30", "2024-03-04T09:30:00-08:00"),
        ("time,timezone", "2024-07-04 09:30,Europe/Paris", "2024-07-04T09:30:00+02:00"),
        ("time", "1500", None),
        ("time", "12345.5", None),
    ],
)
def test_a_time_is_read_rightly_or_its_row_is_reported(save, column, time, expected):
    [entry, _] = survey(save(f"speaker,text,{column}\nAda,Hi,{time}\nBob,Hello")).entries()
    assert entry.message.at.isoformat() == expected if expected else "is not a time" in entry.why


def test_an_option_settles_day_and_month(read):
    unclear = table(times=("03/04/2024", "05/04/2024"))
    assert [at[:10] for _, at, _ in read(unclear, day_first=True)] == ["2024-04-03", "2024-04-05"]
    assert [at[:10] for _, at, _ in read(unclear, day_first=False)] == ["2024-03-04", "2024-05-04"]
    with pytest.raises(InvalidInputError, match="month is said to come first, but not in the date '14/04/2024'"):
        read(table(times=("03/04/2024", "14/04/2024")), day_first=False)


def test_a_file_that_has_the_newest_first_is_read_from_the_oldest(read):
    rows = "speaker,date,text\nAda,14/05/2024,d\nAda,01/05/2024,c\nBob,02/04/2024,b\nAda,03/03/2024,a"
    assert "".join(text for _, _, text in read(rows)) == "abcd"
    rows = "speaker,date,text\nAda,03/03/2024,a\nBob,02/04/2024,b\nAda,01/05/2024,c\nAda,14/05/2024,d"
    assert "".join(text for _, _, text in read(rows)) == "abcd"


@pytest.mark.parametrize(
    ("record", "turns", "why"),
    [
        ({"user": "Bob", "message": "Hi", "response": "Hello."}, [("Bob", "user")], "Its 'response' is not read."),
        ({"user": "Bob", "text": "Hi", "body": "And more."}, [("Bob", "user")], "Its 'body' is not read."),
        ({"user": "Bob", "text": "Hi", "metadata": 7}, [("Bob", "user")], "Its metadata is left out"),
        ({"user": "Bob", "text": "Hi", "time": "09:30"}, [("Bob", "user")], "A time without a date"),
        ({"user": "Bob", "text": "Hi", "deleted": True}, [], "marked as deleted"),
        ({"user": "Bob", "text": "Bob joined", "type": "join"}, [], "a notice"),
        ({"user": "Bob", "text": "#NAME?"}, [], "took its text for a formula"),
        ({"author": {"name": "deploy", "is_bot": True}, "text": "Hi"}, [("deploy", "agent")], ""),
        ({"sender": "Bob", "is_from_me": 1, "text": "Hi"}, [("ada", "user")], ""),
        ({"type": "hologram_call"}, [("hologram_call", "untrusted")], "'hologram_call' is not read"),
        (
            user(["I am ", {"type": "strong", "text": "not"}, " allergic to nuts."]),
            [("ada", "untrusted"), ("strong", "untrusted")],
            "'strong' is not read",
        ),
    ],
)
def test_nothing_is_changed_or_dropped_in_silence(plain_memory, save, record, turns, why):
    result = plain_memory.ingest(save([user("First."), record]))
    assert [turn[:2] for turn in stored(plain_memory, result)[1:]] == turns
    assert [why in row.why for row in result.skipped] == [True] * bool(why)


def test_metadata_comes_from_the_call_and_the_file(plain_memory, save):
    rows = 'id,speaker,text,metadata\na,Ada,Hi,"{""from"": ""row""}"\nb,Bob,Hello,'
    plain_memory.ingest(save(rows), metadata={"from": "call", "n": 1})
    assert [plain_memory.source(name).metadata for name in "ab"] == [{"from": "row", "n": 1}, {"from": "call", "n": 1}]


def test_a_rewritten_mem0_memory_dates_from_its_rewriting(memory, save):
    first = {"id": "0b9f6a52-1111-4111", "memory": "Lives in Oslo", "user_id": "ada", "created_at": "2024-01-05"}
    second = {"id": "0b9f6a53-1111-4111", "memory": "Lives in Cork", "user_id": "ada", "created_at": "2024-04-05"}
    memory.ingest(save([first, second]))
    assert values(memory, "lives_in") == ["Cork"]
    assert memory.ingest(save([first | {"memory": "Lives in Lyon", "updated_at": "2024-09-05"}, second])).edited == 1
    assert values(memory, "lives_in") == ["Lyon"]


def test_a_conversation_not_to_be_remembered_is_left_out(plain_memory, save):
    talk = chatgpt("c", "a", a=node("root", "user", "I live in Ghent."))
    result = plain_memory.ingest(save([talk | {"is_do_not_remember": True}]))
    assert (result.format, result.new, len(result.skipped)) == ("chatgpt", 0, 1)
    assert plain_memory.ingest(save([talk | {"is_do_not_remember": False}])).new == 1
