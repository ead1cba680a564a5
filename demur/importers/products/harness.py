"""Coding agents' logs, in which the harness and the shell also speak under the user's role."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from demur.core.results import Skipped
from demur.importers.rows import Entry, Talk, said
from demur.importers.shapes import fields_of, list_of

HARNESS = "It is text from the harness, and not the user's words."
BOOKKEEPING = "It is the log's own bookkeeping."

_OUTPUT = r"(?:bash|local-command)-std(?:out|err)|user_shell_command|\w+[-_]notification|teammate-message"
# Harnesses keep adding tags, so any is taken for theirs that opens a line and is not a plain word, as HTML's are.
_TAGGED = (
    r"(?s)(?:(?:^|(?<=[\n>]))[ \t]*|(?=<system-reminder>))"
    r"<(?P<tag>[a-z]+(?:[-_][a-z]+)+|skill|image|permissions|INSTRUCTIONS)(?: [^<>]*)?>"
    r"(?P<inner>.*?)(?:</(?P=tag)[^<>]*>|\Z)"
)
_STOCK = (
    r"\s*(?:\[Request interrupted by user|Caveat: The messages below|This session is being continued from|</image>"
    r"|\w+ hook feedback:|Base directory for this skill:|Implement the following plan:|# AGENTS\.md instructions"
    r"|Another language model started to solve|Warning: apply_patch was requested|Warmup$)"
)
_REQUEST = r"(?m)^#+ My request(?: for Codex)?:"  # what stands above it is the editor's context


def prompt(where: str, talk: Talk, fields: Mapping[str, Any], tools: dict[object, str]) -> Iterator[Entry]:
    """Yield what a message in the user's role holds: their words, the output of tools and commands, and the rest."""
    content = fields.get("content")
    parts: list[object] = []
    left_out = False
    for part in [{"text": content}] if isinstance(content, str) else list_of(content):
        text = part if isinstance(part, str) else fields_of(part).get("text")
        if not isinstance(text, str):
            parts.append(part)
            continue
        *context, text = re.split(_REQUEST, "" if re.match(_STOCK, text) else text)
        left_out |= bool(context) or not text
        for found in re.finditer(_TAGGED, text):
            if found["tag"] == "user-memory-input":
                parts.append(found["inner"].strip())
            elif not re.fullmatch(_OUTPUT, found["tag"]):
                left_out = True
            elif found["inner"].strip():
                parts.append({"type": "tool_result", "name": found["tag"], "content": found["inner"].strip()})
        parts += filter(None, [re.sub(_TAGGED, "", text).strip()])
    if left_out or not parts:
        yield Skipped(where=where, why=HARNESS)
    if parts:
        yield from said(where, talk, {**fields, "role": "user", "content": parts}, tools)
