"""How documents are split, and what their headings make of their facts."""

import io
from datetime import UTC, datetime
from pathlib import Path

import docx
import fpdf
import pytest

from demur import InvalidInputError, Ontology, ScriptedExtractor
from demur.extraction.documents import read_section
from demur.importers.documents.formats import as_markdown
from demur.importers.documents.sections import sections

NOW = datetime(2025, 1, 1, tzinfo=UTC)
PROSE = (
    "The owner is Piet Vos. " + "Ask in the channel before you restart it, as the nightly batch may be running. " * 2
)
ROWS = [("Port", "9000"), ("Region", "eu-west-1")]


def split(text, name="docs/ledger.md"):
    return sections(as_markdown(text if isinstance(text, bytes) else text.encode(), Path(name).suffix), Path(name))


def facts(text, name="docs/ledger.md", script=None):
    readings = (read_section(ScriptedExtractor(script or {}), s.text, NOW, None, Ontology()) for s in split(text, name))
    return [
        f"{s.subject.qualifier or s.subject.name}|{s.predicate}|{s.object.name}" for r in readings for s in r.statements
    ]


def word():
    document = docx.Document()
    document.add_heading("Ledger service", 0)
    document.add_paragraph(PROSE)
    document.add_heading("Network", 1)
    for row, cells in zip(document.add_table(2, 2).rows, ROWS, strict=True):
        row.cells[0].text, row.cells[1].text = cells
    document.save(file := io.BytesIO())
    return file.getvalue()


def pdf():
    document = fpdf.FPDF()
    document.add_page()
    for size, text in [(20, "Ledger service"), (11, PROSE), (15, "Network")]:
        document.set_font("Helvetica", size=size)
        document.multi_cell(0, size / 2, text, align="L")
        document.ln(4)
    document.set_font("Helvetica", size=11)
    with document.table(ROWS):
        pass
    document.text(100, 285, "Page 1 of 1")
    return bytes(document.output())


def html():
    rows = "".join(f"<tr><th>{key}</th><td>{value}</td></tr>" for key, value in ROWS)
    return f"""<!doctype html><title>Ledger service</title><nav>Home</nav><script>x = 1</script><!-- Port: 1 -->
    <p>{PROSE.replace("Piet Vos", "<b>Piet&nbsp;Vos</b>")}
    <p style="display:none">Port: 2</p><h2>Network</h2><table>{rows}"""


FILES = {
    "a.md": lambda: f"# Ledger service\n{PROSE}\n## Network\nPort | `9000`\n--|--\n**Region** | eu-west-1",
    "b.MD": lambda: f"---\ntitle: Ledger service\n---\n{PROSE}\n## Network\nPort: ~~80~~ 9000\nRegion: eu-west-1",
    "c.txt": lambda: f"Ledger service\n\n    {PROSE}\n\nNetwork\n-------\n    Port: 9000\n    Region: eu-west-1",
    "d.html": html,
    "e.docx": word,
    "f.pdf": pdf,
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_sections(name):
    assert [(section.heading, section.text) for section in split(FILES[name](), name)] == [
        ("Ledger service", f"Ledger service\n\n{PROSE.strip()}"),
        ("Ledger service › Network", "Ledger service › Network\n\nPort: 9000\nRegion: eu-west-1"),
    ]


def test_headings_are_told_by_their_looks_where_nothing_marks_them():
    lines = ["Ledger service", "The port is 1.", "Admin API", "The port is 2."]
    document = fpdf.FPDF()
    document.add_page()
    for line in lines:
        document.set_font("Helvetica", "B" * (line == "Admin API"))
        document.cell(text=line, new_x="LMARGIN", new_y="NEXT")
    files = {
        "a.pdf": bytes(document.output()),
        "a.txt": "{}\n{}\n\n{}\n{}".format(*lines),
        "a.md": "**{}**\n\n{}\n\n**{}**\n\n{}".format(*lines),
    }
    for name, text in files.items():
        assert facts(text, name) == ["Ledger service|port|1", "Ledger service Admin API|port|2"], name


def test_a_heading_with_nothing_under_it_is_kept():
    assert [s.text for s in split("# Pay\n## Port 80 is closed")] == ["Pay › Port 80 is closed\n\nPort 80 is closed"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_windows_reads_the_same(encoding):
    for name in ("b.MD", "c.txt", "d.html"):
        assert split(FILES[name]().replace("\n", "\r\n").encode(encoding), name) == split(FILES[name](), name)


@pytest.mark.parametrize("name", ["a.pdf", "a.docx"])
def test_a_damaged_file_says_so(name):
    with pytest.raises(InvalidInputError, match="damaged"):
        split(b"\x00half", name)


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("# Runbook: Mail relay\n## Odds and ends\n- **Port:** 25", ["Mail relay|port|25"]),
        ("## Odds and ends\nThe port is 25, and the owner is Mo Li.", ["ledger|port|25", "ledger|owner|Mo Li"]),
        ("Mo Li is the on-call engineer.", ["ledger|on_call_engineer|Mo Li"]),
        ("# Deployment guide\nPort: 25", ["ledger|port|25"]),
        ("# Services\n## Mail API\nPort: 25", ["Mail API|port|25"]),
        ("# Pay\n## Blue\nPort: 1\n## Green\nPort: 2", ["Pay Blue|port|1", "Pay Green|port|2"]),
        ("# Pay\nPort: 1\n## Database\nSize: 2 GB", ["Pay|port|1", "Pay Database|size|2 GB"]),
        ("# Pay\nService|Port\n-|-\nMail|25", ["Pay Mail|port|25"]),
        ("# Pay\nEnv|Port|Host|Notes\n-|-|-|-\nlive|1|n/a|Be careful", ["Pay live|port|1"]),
        ("# Pay\nOwner|Mo Li\n-|-\nDepends on|Redis", ["Pay|owner|Mo Li", "Pay|depends_on|Redis"]),
        ("# Pay\nPage|Covers\n-|-\nTour|A walk through it\nRetention|30 days", ["Pay|retention|30 days"]),
        ("# Deployment\n## Sizing\nDisk: 2 GB", ["ledger|disk|2 GB"]),
        ("# Pay\nNote: Be careful\n\nThe port is not 25. The port is 26 if you ask.\n```\nport: 80\n```", []),
    ],
)
def test_a_heading_names_the_subject(text, found):
    assert facts(text) == found


def test_an_extractors_claims_are_tied_to_the_subject():
    seen = "Ledger service.\nThe Ledger service uses Redis. The database runs on Postgres. It is big."
    seen += "\n- The Ledger service runs on Nomad"
    script = {
        seen: [
            {"subject": "Ledger service", "predicate": "uses", "object": "Redis", "quote": "uses Redis"},
            {"subject": "database", "predicate": "runs_on", "object": "Postgres", "quote": "on Postgres"},
            {"subject": "service", "predicate": "runs_on", "object": "Nomad", "quote": "on Nomad"},
        ]
    }
    [section] = split(
        "# Ledger service\n```\nrun\n```\nIt uses Redis. The database runs on Postgres. It is big.\n- Runs on Nomad"
    )
    statements = read_section(ScriptedExtractor(script), section.text, NOW, None, Ontology()).statements
    assert [(said.text, section.text[slice(*said.span)]) for said in statements] == [
        ("Ledger service uses Redis", "It uses Redis."),
        ("Ledger service's database runs on Postgres", "The database runs on Postgres."),
        ("Ledger service runs on Nomad", "- Runs on Nomad"),
    ]


def test_a_long_section_is_split_into_parts_that_each_carry_its_headings():
    parts = split("# Pay\n## Notes\n" + "\n\n".join([PROSE[23:]] * 9) + "\n\n```\n" + "x = 1\n" * 5_000 + "```")
    assert len(parts) > 40 and all(part.text.startswith("Pay › Notes\n\n") and len(part.text) < 800 for part in parts)
    assert sum(part.text.count("x = 1") for part in parts) == 5_000
