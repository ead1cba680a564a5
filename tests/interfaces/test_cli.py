import json

import pytest
from click.testing import CliRunner
from helpers import assistant, tool, user, values

from demur import Memory
from demur.interfaces.cli import main

TALK = [
    user("I live in Turin.", at="2024-01-10"),
    assistant("Noted."),
    user("I like café jazz.", at="2024-01-11"),
]
LOCOMO = [
    {
        "sample_id": "c1",
        "conversation": {
            "session_1_date_time": "4:05 pm on 9 March, 2022",
            "session_1": [
                {"speaker": "Ivo", "dia_id": "D1:1", "text": "I moved to Hull yesterday."},
                {"speaker": "Rosa", "dia_id": "D1:2", "text": "Look!", "blip_caption": "a photo of a heron"},
            ],
        },
    }
]


@pytest.fixture
def demur(tmp_path):
    def run(*arguments, keys=None):
        return CliRunner().invoke(
            main, [*map(str, arguments), "--store", str(tmp_path / "store"), "--user", "ada"], input=keys
        )

    return run


@pytest.mark.parametrize(
    "data",
    [
        json.dumps(TALK).encode(),
        json.dumps({"messages": TALK}, indent=2, ensure_ascii=False).encode("utf-8-sig"),
        "\r\n\r\n".join(json.dumps(message, ensure_ascii=False) for message in TALK).encode("utf-16"),
    ],
)
def test_ingest_then_recall(demur, tmp_path, data):
    (file := tmp_path / "talk").write_bytes(data)
    assert "New turns: 3, claims: 2" in demur("ingest", file).output
    assert json.loads(demur("ingest", file, "--json").stdout)["sources"] == []
    assert "ada likes café jazz" in demur("recall", "What do I like?").output
    assert json.loads(demur("recall", "Where do I live?", "--json").stdout)["hits"][0]["claim"]["object"] == "Turin"


def test_the_locomo_format(demur, tmp_path):
    (file := tmp_path / "locomo.json").write_text(json.dumps(LOCOMO))
    demur("ingest", file)
    assert "Ivo lives in Hull (since 2022-03-08) [c1/D1:1]" in demur("recall", "Where does Ivo live?").output
    assert "c1/D1:2" in demur("recall", "heron").output


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ('[{"role": "user", "content": "Hi"},\n{oops', "line 2 is not valid JSON"),
        ("[]", "no messages"),
        ('[{"text": "x"}]', "item 1: It does not say who is speaking"),
    ],
)
def test_a_faulty_file_is_explained_and_stores_nothing(demur, tmp_path, text, fault):
    (file := tmp_path / "talk").write_text(text)
    result = demur("ingest", file)
    assert result.exit_code == 2 and fault in result.stderr
    assert not (tmp_path / "store").exists() or demur("recall", "Hi there").output == "Nothing is known about that.\n"


def test_recall_makes_no_store(demur, tmp_path):
    assert "no store at" in demur("recall", "anything").stderr and not (tmp_path / "store").exists()


def test_stored_text_cannot_control_the_terminal(demur, tmp_path):
    with Memory(tmp_path / "store", user="ada") as memory:
        memory.add("Teapot notes \x1b]0;owned\x07")
    assert "\\x1b]0;owned\\x07" in demur("recall", "teapot").output


def test_the_demo_tells_its_story():
    output = CliRunner().invoke(main, ["demo"]).output
    answers = [
        line.split(None, 1)[1].split(" (")[0].split(" [")[0]
        for line in output.splitlines()
        if line.startswith(("    claim", "    withheld"))
    ]
    before, after = (part.partition("\n  Ada: ")[0] for part in output.split("rent?')")[1:])
    assert "950" in before.splitlines()[1] and "1100" in after.splitlines()[1] and "950" not in after
    assert answers == [
        "Ada's rent is 950 a month",
        "Ada's rent is 1100",
        "Ada lives in Lisbon",
        "Ada's birthplace is in dispute: Were you born in Porto or in Braga?",
        "Ada was born in Porto",
        "Ada lives in Berlin",
        "Ada lives in Berlin",
    ]


def test_review_takes_one_key_for_each_decision(demur, tmp_path):
    with Memory(tmp_path / "store", user="ada") as memory:
        memory.add(
            ["My desk is 4B.", "My desk is 7C.", "I was born in 1981.", "I was born in 1982.", "I'm 30."],
            at="2024-01-10",
        )
        memory.remember("ada", "has_age", 50, origin="agent")
        memory.add(tool("Ada speaks Welsh."))
        output = demur("review", keys="x2sda").output
        assert any('"My desk is 4B."' in line and '"My desk is 7C."' in line for line in output.splitlines())
        assert "ada (user), 2024-01-10" in output and "3 decided, 1 left." in output
        assert values(memory) == ["30", "7C", "Welsh"]
