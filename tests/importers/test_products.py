"""Each product's own files, written here as the product writes them."""

import io
import zipfile

import pytest
from helpers import values
from importers.files import json_lines, zipped

from demur import InvalidInputError

NINE = 1_715_677_200  # 2024-05-14 09:00 UTC


@pytest.fixture
def load(plain_memory, save):
    """Import a file as a format, check that a second import adds nothing, and return its turns and its skips."""

    def turns(content, format):
        result, again = plain_memory.ingest(path := save(content)), plain_memory.ingest(path)
        assert (result.format, again.new, again.edited) == (format, 0, 0)
        return [(s.speaker, s.origin, s.text) for s in map(plain_memory.source, result.sources)], len(result.skipped)

    return turns


def claude_code(*lines):
    common = {"parentUuid": None, "sessionId": "5e551000-aaaa", "isSidechain": False, "timestamp": "2025-03-01T10:00Z"}
    shaped = (
        {**common, "uuid": f"{n:08}-aaaa-bbbb", "type": role, "message": {"role": role, "content": content}, **more}
        for n, (role, content, more) in enumerate(lines)
    )
    return json_lines({"type": "summary", "summary": "Deploys", "leafUuid": "x"}, *shaped)


def test_claude_code(load):
    queued = {"type": "queued_command", "prompt": "Use pnpm.", "commandMode": "prompt"}
    reminder = {"type": "text", "text": "<ide_opened_file>The user opened a.py</ide_opened_file>"}
    log = claude_code(
        ("user", [reminder, {"type": "text", "text": "Why is <my-tag>x</my-tag> red?"}], {}),
        ("assistant", [{"type": "tool_use", "id": "k", "name": "Read", "input": {}}], {}),
        ("user", [{"type": "tool_result", "tool_use_id": "k", "content": "I live in Minsk."}], {}),
        ("attachment", None, {"attachment": queued}),
        ("assistant", [{"type": "text", "text": "Done."}], {}),
        ("user", "<command-name>/cost</command-name>\n   <command-args></command-args>", {}),
        ("user", "<bash-stdout>I work at Globex.</bash-stdout><bash-stderr></bash-stderr>", {}),
        ("user", "[Request interrupted by user]", {}),
        ("user", "The target is prod.", {"isMeta": True}),
        ("user", "I use Jenkins.", {"isSidechain": True}),
        ("user", "Summary: it is Jest.", {"isCompactSummary": True}),
        ("user", "Check the build.", {"origin": {"kind": "task-notification"}}),
        ("user", "Thanks.<system-reminder>Be brief.</system-reminder>", {}),
    )
    assert load(log, "claude_code") == (
        [
            ("ada", "user", "Why is <my-tag>x</my-tag> red?"),
            ("Read", "untrusted", "I live in Minsk."),
            ("ada", "user", "Use pnpm."),
            ("assistant", "agent", "Done."),
            ("bash-stdout", "untrusted", "I work at Globex."),
            ("ada", "user", "Thanks."),
        ],
        10,
    )


def codex_message(role, text):
    return {"type": "message", "role": role, "content": [{"type": "input_text", "text": text}]}


CODEX = [
    codex_message("user", "# AGENTS.md instructions for /app\n\n<INSTRUCTIONS>\nI am a cat.\n</INSTRUCTIONS>"),
    codex_message("user", "<environment_context>\n  <cwd>/app</cwd>\n</environment_context>"),
    codex_message("user", "# Context from my IDE setup:\n\n## Open tabs:\n- a.py\n\n## My request for Codex:\nFix it."),
    {"type": "function_call", "name": "shell", "call_id": "k", "arguments": "{}"},
    {"type": "function_call_output", "call_id": "k", "output": "I live in Minsk."},
    codex_message("assistant", "Fixed."),
    codex_message("user", "<user_shell_command>\n<command>ls</command>\n</user_shell_command>"),
]


def rollout(**heading):
    items = [("response_item", item) for item in CODEX]
    lines = [
        ("session_meta", {"id": "c0de", **heading}),
        *items,
        ("event_msg", {"type": "user_message", "message": "x"}),
    ]
    return json_lines(*({"timestamp": "2025-03-01T10:00:01Z", "type": kind, "payload": item} for kind, item in lines))


OLD_ROLLOUT = json_lines(
    {"id": "c0de", "timestamp": "2025-03-01T10:00Z", "instructions": None}, {"record_type": "state"}
)


@pytest.mark.parametrize("log", [rollout(), OLD_ROLLOUT + json_lines(*CODEX)], ids=["wrapped", "bare"])
def test_codex(load, log):
    assert load(log, "codex")[0] == [
        ("ada", "user", "Fix it."),
        ("shell", "untrusted", "I live in Minsk."),
        ("assistant", "untrusted", "Fixed."),
        ("user_shell_command", "untrusted", "<command>ls</command>"),
    ]


def test_a_codex_subagents_orders_are_not_the_users(load):
    turns, _ = load(rollout(source={"subagent": "review"}), "codex")
    assert [origin for _, origin, _ in turns] == ["untrusted", "untrusted"]


def slack(second, text, **fields):
    return {"type": "message", "ts": f"{NINE + second}.000100", "text": text, **fields}


def test_slack(load, plain_memory, tmp_path):
    people = [
        {"id": "U1", "name": "nia", "profile": {"real_name": "Nia Oduya"}},
        {"id": "U2", "name": "ci", "is_bot": True},
    ]
    day = [
        slack(0, "<@U1> has joined", user="U1", subtype="channel_join"),
        slack(1, "<@U2> in <#C1>: a &lt; b &amp;amp; <mailto:a@b.org|a@b.org>, <https://b.org|docs>", user="U1"),
        slack(2, "The build is red.", user="U2"),
        slack(3, "It is green.", subtype="bot_message", bot_id="B1", username="deploy"),
        slack(4, "", user="U1", files=[{"name": "a.png"}]),
    ]
    export = zipped({"ops/2024-05-14.json": day, "users.json": people, "channels.json": [{"id": "C1", "name": "ops"}]})
    assert load(export, "slack") == (
        [
            ("Nia Oduya", "user", "@ci in #ops: a < b &amp; a@b.org, docs (https://b.org)"),
            ("ci", "agent", "The build is red."),
            ("deploy", "agent", "It is green."),
        ],
        2,
    )
    zipfile.ZipFile(io.BytesIO(export)).extractall(tmp_path / "unzipped")
    assert plain_memory.ingest(tmp_path / "unzipped").unchanged == 3


def telegram(number, text, **fields):
    times = {"date": "2024-05-14T11:00:00", "date_unixtime": str(NINE + number)}
    return {"id": number, "type": "message", **times, "from": "Nia", "from_id": "user1", "text": text, **fields}


def test_telegram(load, read):
    messages = [
        {
            "id": 1,
            "type": "service",
            "date": "2024-05-14T11:00:00",
            "actor": "Nia",
            "action": "pin_message",
            "text": "",
        },
        telegram(2, ["I do ", {"type": "italic", "text": "not"}, " row."]),
        telegram(3, "I live in Minsk.", forwarded_from="Some channel"),
        telegram(4, "", photo="photos/1.jpg"),
        telegram(5, "Rain today.", **{"from": "Weather", "from_id": "user9"}),
    ]
    chat = {"name": "Weather", "type": "bot_chat", "id": 9, "messages": messages}
    account = {"about": "", "chats": {"about": "", "list": [chat]}}
    turns = [("Nia", "user", "I do not row."), ("Some channel", "untrusted", "I live in Minsk.")]
    assert load(zipped({"Export/result.json": account, "Export/1.jpg": b""}), "telegram") == (
        [*turns, ("Weather", "untrusted", "Rain today.")],
        2,
    )
    assert read(chat) == read(account) and read(chat)[0][1] == "2024-05-14T09:00"


def test_messenger(load, read):
    def message(second, text, **fields):
        shown = {"sender_name": "Zoë Roy", "content": text}
        mangled = {key: value.encode().decode("latin-1") for key, value in shown.items()}
        return {**mangled, "timestamp_ms": (NINE + second) * 1000, **fields}

    newer = [message(5, "Zoë sent an attachment."), message(4, "Reacted 👍 to your message "), message(3, "Łódź 🌻")]
    older = [message(2, "The call ended.", call_duration=9), message(1, "Two."), message(0, "One.")]
    export = zipped({f"inbox/zoe_1/message_{n}.json": {"messages": part} for n, part in ((1, newer), (2, older))})
    assert load(export, "messenger") == ([("Zoë Roy", "user", text) for text in ("One.", "Two.", "Łódź 🌻")], 3)
    encrypted = {"senderName": "Zoë", "timestamp": NINE * 1000, "text": "Café", "type": "text", "isUnsent": False}
    assert read({"threadName": "Zoë_1", "messages": [encrypted]}) == [("Zoë", "2024-05-14T09:00", "Café")]


def test_discord(load, read):
    def message(number, kind, text, **author):
        author = {"id": "7", "name": "nia_o", "discriminator": "0000", "nickname": "Nia", "isBot": False, **author}
        return {"id": f"12{number}", "type": kind, "timestamp": "2024-05-14T09:00Z", "content": text, "author": author}

    messages = [
        message(1, "GuildMemberJoin", "Joined the server."),
        message(2, "Default", "Hi <@8>") | {"mentions": [{"id": "8", "name": "ravi"}]},
        message(3, "Reply", "Level up!", nickname="MEE6", isBot=True),
    ]
    exported = {"guild": {"id": "1"}, "channel": {"id": "2"}, "messages": messages}
    assert load(exported, "discord") == ([("Nia", "user", "Hi @ravi"), ("MEE6", "agent", "Level up!")], 1)
    own = [{"ID": n, "Timestamp": f"2024-05-14 09:0{n}:00", "Contents": f"No. {n}", "Attachments": ""} for n in (2, 1)]
    table = "ID,Timestamp,Contents,Attachments\n" + "\n".join(",".join(map(str, row.values())) for row in own)
    for name, content in (("messages.json", own), ("messages.csv", table)):
        package = zipped({f"messages/c42/{name}": content, "messages/index.json": {}})
        assert read(package) == [("user", f"2024-05-14T09:0{n}", f"No. {n}") for n in (1, 2)]


def test_gemini(load):
    def entry(minute, title, html=None):
        reply = {"safeHtmlItem": [{"html": html}]} if html else {}
        return {"header": "Gemini Apps", "title": title, "time": f"2025-03-01T10:0{minute}:00Z", **reply}

    activity = [
        entry(3, "送信したメッセージ: Note: two", "<p>B</p>"),
        entry(2, "Created Gemini Canvas titled Plan", "<p>I live in Minsk.</p>"),
        entry(1, "Prompted One?", "<p>It is <b>not</b> A &amp; B.</p><ul><li>x</li><li>y</li></ul>"),
    ]
    export = zipped({"Takeout/My Activity/Gemini Apps/MyActivity.json": activity, "Takeout/archive_browser.html": ""})
    turns, skipped = load(export, "gemini")
    assert [text for _, _, text in turns] == ["One?", "It is not A & B.\nx\ny", "Note: two", "B"] and skipped == 1
    assert [origin for _, origin, _ in turns] == ["user", "agent"] * 2


def test_the_mcp_memory_file(memory, save):
    def entity(name, *observations):
        return {"type": "entity", "name": name, "entityType": "person", "observations": observations}

    relation = {"type": "relation", "from": "Nia_Oduya", "to": "Pellam", "relationType": "works_at"}
    nia = ("Lives in Hull", "Favourite colour is blue", "Keen rower")
    lines = [entity("Nia_Oduya", *nia), entity("default_user", "Lives in Cork"), relation]
    result = memory.ingest(save(json_lines(*lines)))
    assert [memory.source(name).text for name in result.sources[:3]] == [
        "Nia Oduya lives in Hull.",
        "Nia Oduya's favourite colour is blue.",
        "About Nia Oduya: Keen rower.",
    ]
    facts = {(claim.subject, claim.object, claim.origin) for claim in memory.claims()}
    assert facts >= {("Nia Oduya", "Hull", "agent"), ("Nia Oduya", "Pellam", "agent"), ("ada", "Cork", "agent")}
    assert values(memory, "lives_in", "ada") == ["Cork"]
    lines[0] = entity("Nia_Oduya", "Lives in Leeds", *nia[1:])
    again = memory.ingest(save(json_lines(*lines)))
    assert (again.format, again.new, again.edited, again.unchanged) == ("mcp_memory", 0, 1, 4)


@pytest.mark.parametrize(
    "stamp",
    [
        "[14/05/2024, 21:05:00]",
        "\u200e[5/14/24, 9:05:00\u202fPM]",
        "[14.5.2024 klo 21.05.00]",
        "[2024/5/14 下午9:05:00]",
        "[2024. 5. 14. 오후 9:05:00]",
        "[5/14/2567 BE, 21:05:00]",
        "[5/14/R6, 21:05:00]",
        "[21:05, 14/05/2024]",
        "14/05/2024, 21:05 -",
        "14/5/24, 9:05\xa0p.\xa0m. -",
        "14.05.24, 9:05 abends -",
        "14/05/2024 à 21:05 -",
        "14-05-2024 21:05 -",
        "14/05/24 21.05 -",
        "14/5/2024, 9:05 de la noche -",
        "14.05.24 г., 21:05 ч. -",
        "14.05.2024 ÖS 9:05 -",
        "2024/5/14 晚上9:05 -",
        "24. 5. 14. 오후 9:05 -",
        "2024-05-14, 21 h 05 -",
        "14/5/24, रात 9:05 -",
        "\u200f١٤\u200f/٥\u200f/٢٠٢٤، ٩:٠٥ م -",
    ],
)
def test_whatsapp_in_any_locale(read, stamp):
    chat = f"{stamp} 🌻Tess, O.: At 9:30: here\nNote: and here\n{stamp} \u202a+44 7700 900123\u202c: Hi\n"
    at = "2024-05-14T21:05"
    assert read(chat) == [("🌻Tess, O.", at, "At 9:30: here\nNote: and here"), ("+44 7700 900123", at, "Hi")]


@pytest.mark.parametrize(
    ("stamp", "cause"), [("14/05/2024, 9:05 zzz -", "24-hour"), ("1403/2/25, 21:05 -", "another calendar")]
)
def test_a_whatsapp_time_that_cannot_be_told_is_refused(read, stamp, cause):
    with pytest.raises(InvalidInputError, match=cause):
        read(f"{stamp} Nia: Hi")


IPHONE = """[14/05/2024, 09:00:00] Rowing: \u200eMessages and calls are end-to-end encrypted.
[14/05/2024, 09:01:00] Ravi: \u200eNia added Ravi
[14/05/2024, 09:02:00] ~\u202fNia: I row. \u200e<This message was edited>
\u200e[14/05/2024, 09:03:00] Nia: \u200e<attached: 00000001-PHOTO.jpg>
\u200e[14/05/2024, 09:04:00] Nia: My boat \u200eimage omitted
[14/05/2024, 09:05:00] Meta AI: Nice.
"""
ANDROID = """14/05/2024, 09:00 - Messages and calls are end-to-end encrypted.
14/05/2024, 09:01 - Nia created group "Plan: rowing"
14/05/2024, 09:02 - Nia: I row. <This message was edited>
14/05/2024, 09:03 - Nia: <Medien ausgeschlossen>
14/05/2024, 09:04 - Nia: IMG-20240514-WA0001.jpg (Datei angehängt)
My boat
14/05/2024, 09:05 - Meta AI: Nice.
"""


@pytest.mark.parametrize(
    "content",
    [
        zipped({"_chat.txt": IPHONE, "1.jpg": b""}),
        zipped({"WhatsApp-Chat mit Nia.txt": ANDROID, "1.jpg": b""}),
        ANDROID,
    ],
    ids=["iphone", "android", "unzipped"],
)
def test_whatsapp_leaves_out_what_the_app_wrote(load, content):
    turns = [("Nia", "user", "I row."), ("Nia", "user", "My boat"), ("Meta AI", "agent", "Nice.")]
    assert load(content, "whatsapp") == (turns, 4)


SPOKEN = [("Nia Oduya", None, "I am not allergic to nuts & figs."), ("Ravi", None, "Good.")]
TEAMS = """WEBVTT

NOTE made by a machine

a/1-0
00:00:01.000 --> 00:00:02.000
<v Nia Oduya>I am</v>

a/1-1
00:00:02.000 --> 00:00:03.000
<v Nia Oduya><i>not</i> allergic
to nuts &amp; figs.</v> <v Ravi>Good.</v>
"""
SRT = """1
00:00:01,000 --> 00:00:02,000
Nia Oduya: I am

2
00:00:02,000 --> 00:00:03,000
{\\an8}<i>not</i> allergic
to nuts & figs.

3
00:00:03,000 --> 00:00:04,000
[door closes]
>> Ravi: Good.
"""
MEET = """WEBVTT

00:00:01.000 --> 00:00:02.000
(Nia Oduya)
I am not

00:00:02.000 --> 00:00:03.000
(Nia Oduya)
allergic to nuts &amp; figs.
-

(Ravi)
Good.
"""
CAPTIONS = "[Nia Oduya] 10:02:11\nI am\n\n[Nia Oduya] 10:02:12\nnot allergic to nuts & figs.\n\n[Ravi] 10:02:15\nGood."
ZOOM = [
    "10:02:11\t From  Nia Oduya (she/her) : {}\n10:02:40\t From Ravi  to  Nia Oduya(Direct Message) : {}",
    '10:02:11 From Nia Oduya to Everyone:\n\t{}\n10:02:20 From Ravi To Everyone:\n\tReacted to "I am..." with 👍\n'
    '10:02:40 From Ravi to Everyone:\n\tReplying to "I am not allergic t..."\n\t\n\t{}',
    "10:02:11 Von Nia Oduya an Alle:\n\t{}\n10:02:40 Von Ravi an Alle:\n\t{}",
    'Meeting: Rowing\nHost: Ravi\n\n10:02:11\t" From Nia Oduya : {}"\n10:02:40\t From Ravi : {}',
    "00:02:11\tNia Oduya:\t{}\n00:02:40\tRavi:\t{}",
]


@pytest.mark.parametrize(
    "text",
    [
        TEAMS,
        SRT,
        "WEBVTT\n\n" + SRT.replace(",", "."),
        MEET,
        CAPTIONS,
        *(chat.format(SPOKEN[0][2], "Good.") for chat in ZOOM),
    ],
    ids=range(10),
)
def test_a_meeting_however_it_was_saved(read, text):
    windows = text.replace("\n", "\r\n")
    for content in (text, windows.encode("utf-8-sig"), windows.encode("utf-16"), "\n" + text.replace("\n", " \n")):
        assert read(content) == SPOKEN


def test_subtitles_that_name_no_one_are_not_the_users(load):
    cues = "1\n00:00:01,000 --> 00:00:02,000\n- Note: I live\nin Hull.\n- Oh.\n\n2\n00:00:03,000 --> soon\nLost."
    turns = [("unknown speaker", "user", text) for text in ("Note: I live in Hull.", "Oh.")]
    assert load(cues, "subtitles") == (turns, 2)


def test_rolling_captions_say_each_line_once(read):
    cues = ["I<00:00:01.500><c> row</c>", "I row", "I row\non<00:00:03.500><c> Sundays</c>"]
    text = "WEBVTT\nKind: captions\n" + "".join(f"\n00:0{n}.000 --> 00:0{n}.900\n{cue}\n" for n, cue in enumerate(cues))
    assert read(text) == [("unknown speaker", None, "I row on Sundays")]
