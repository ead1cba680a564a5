"""Programs written for the last release go on working: all that stores/surface.json describes still holds."""

import json

import click
import pytest
from stores import surface

import demur
from demur.interfaces.cli import main

RELEASED = json.loads(surface.SNAPSHOT.read_text(encoding="utf-8"))


def breaks(old, new, path=""):
    """Yield what a caller of `old` could not do with `new`. Additions are allowed, unless callers must supply them."""
    if not (isinstance(old, dict) and isinstance(new, dict)):
        if old != new:
            yield f"{path} was {old!r} and is {new!r}"
        return
    for key in old:
        if key in new:
            yield from breaks(old[key], new[key], f"{path}/{key}")
        elif key != "required":
            yield f"{path}/{key} is gone"
    if path.endswith("/parameters"):
        for name, parameter in new.items():
            if parameter.get("required") and not old.get(name, {}).get("required"):
                yield f"{path}/{name} is now required"


def broken(part):
    return list(breaks(RELEASED[part], surface.PARTS[part]()))


@pytest.mark.parametrize("part", RELEASED)
def test_all_that_was_released_still_holds(part):
    assert broken(part) == []


@pytest.mark.parametrize(
    ("history", "fault"),
    [
        (lambda self, subject, predicate=None, more=None, *, limit=None, offset=0, mode="strict": None, None),
        (lambda self, subject=None, predicate=None, *, limit=None, offset=0: None, None),
        (lambda self, subject: None, "predicate is gone"),
        (lambda self, entity, predicate=None: None, "subject is gone"),
        (lambda self, subject, predicate="likes": None, "predicate/default was 'None'"),
        (lambda self, subject, predicate: None, "predicate is now required"),
        (lambda self, subject, *, predicate=None: None, "predicate/kind was 'positional_or_keyword'"),
        (lambda self, subject, limit=None, predicate=None: None, "predicate/position was 2 and is 3"),
        (lambda self, subject, predicate=None, *, mode: None, "mode is now required"),
    ],
)
def test_a_changed_signature_is_noticed_and_an_extended_one_is_allowed(monkeypatch, history, fault):
    monkeypatch.setattr(demur.Memory, "history", history)
    found = broken("library")
    assert any(f"/Memory/members/history/parameters/{fault}" in line for line in found) if fault else found == []


def test_a_lost_name_method_or_field_is_noticed(monkeypatch):
    monkeypatch.setattr(demur, "__all__", [name for name in demur.__all__ if name != "ME"])
    monkeypatch.delattr(demur.Memory, "view")
    monkeypatch.delitem(demur.Claim.model_fields, "labels")
    assert sorted(broken("library")) == [
        "/classes/Claim/fields/labels is gone",
        "/classes/Memory/members/view is gone",
        "/names/ME is gone",
    ]


def test_a_lost_command_or_flag_and_a_new_argument_are_noticed(monkeypatch):
    recall = main.commands["recall"]
    monkeypatch.delitem(main.commands, "demo")
    kept = [parameter for parameter in recall.params if "--json" not in parameter.opts]
    monkeypatch.setattr(recall, "params", [*kept, click.Argument(["more"]), click.Option(["--harmless"])])
    assert broken("commands") == [
        "/demur demo is gone",
        "/demur recall/parameters/--json is gone",
        "/demur recall/parameters/argument 1 is now required",
    ]


def test_a_changed_tool_is_noticed():
    changed = surface.tools()
    changed["recall_memory"]["parameters"]["limit"]["maximum"] = 5
    assert list(breaks(RELEASED["tools"], changed)) == ["/recall_memory/parameters/limit/maximum was 50 and is 5"]
