"""Each promise in docs/guarantees.md names tests that exist."""

import re
from pathlib import Path

TESTS = Path(__file__).parent


def test_every_promise_has_its_tests():
    code = "".join(file.read_text(encoding="utf-8") for file in TESTS.rglob("test_*.py"))
    page = (TESTS.parent / "docs" / "guarantees.md").read_text(encoding="utf-8")
    named = [re.findall(r"`(\w+)`", cell) for cell in re.findall(r"^\| .* \| (.*) \|$", page, re.MULTILINE)[1:]]
    assert len(named) > 10 and all(named)
    assert [name for names in named for name in names if f"def test_{name}(" not in code] == []
