"""The docs' examples run, and the docs name everything that is public."""

import re
from pathlib import Path

import pytest

import demur
from demur.core.beliefs import Cause, Status
from demur.core.results import Refusal, RejectionReason, Standing
from demur.core.vocabulary import DEFAULT_PREDICATES
from demur.graph.schema import EDGES, NODES
from demur.interfaces.cli import main

ROOT = Path(__file__).parents[1]
PAGES = {page.name: page for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}


def text(name):
    return PAGES[name].read_text(encoding="utf-8")


def blocks(name, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text(name), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("name", [name for name in PAGES if blocks(name, "python")])
def test_the_examples_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "example"}
    for block in blocks(name, "python"):
        exec(compile(block, name, "exec"), names)
    for query in blocks(name, "cypher"):
        assert names["memory"].cypher(query), query
    for value in names.values():
        if isinstance(value, demur.Memory):
            value.close()


@pytest.mark.parametrize(
    ("name", "wanted"),
    [
        ("cli.md", [f"`demur {command}" for command in main.commands]),
        ("api.md", [f"`{name}" for name in demur.__all__]),
        ("api.md", [f"`{name}(" for name in vars(demur.Memory) if not name.startswith("_")]),
        ("api.md", [f"`{code}`" for kind in (Status, Standing, Cause, Refusal, RejectionReason) for code in kind]),
        ("extraction.md", [f"`{predicate['name']}`" for predicate in DEFAULT_PREDICATES]),
        ("schema.md", [f"`{name}`" for table, columns in NODES.items() for name in (table, *columns, *EDGES)]),
    ],
)
def test_everything_public_is_documented(name, wanted):
    assert [item for item in wanted if item not in text(name)] == []


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_somewhere(name):
    prose = re.sub(r"^```.*?^```", "", text(name), flags=re.DOTALL | re.MULTILINE)
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = PAGES[name].parent / file if file else PAGES[name]
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_the_architecture_page_names_real_files():
    paths = re.findall(r"`(\w+/[\w/.]*)`", text("architecture.md"))
    assert len(paths) > 40
    assert [path for path in paths if not ((ROOT / "demur" / path).exists() or (ROOT / path).exists())] == []


def test_no_folder_has_more_than_twenty_modules():
    assert max(len(list(package.parent.glob("*.py"))) for package in (ROOT / "demur").rglob("__init__.py")) <= 20
