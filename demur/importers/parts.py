"""The parts of a message's content: which are its speaker's words, and which came from outside.

A kind of part that is not listed here counts as outside text, so that one which a provider adds cannot be believed.
"""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from demur.core.errors import InvalidInputError
from demur.core.keys.text import clean
from demur.core.limits import MAX_NAME_CHARS
from demur.importers.shapes import check_depth, fields_of, list_of, plain

Fields = Mapping[str, Any]

_TEXT = "text input_text output_text knowledge voice_note".split()
_HOLDERS = {"message": "content", "non_standard": "value", "guard_content": "text", "citations_content": "content"}
_MEDIA = """
    image image_url input_image output_image image_file computer_screenshot audio input_audio output_audio video
    video_url
""".split()
_CALLS = """
    tool_use server_tool_use mcp_tool_use tool_call server_tool_call function function_call custom custom_tool_call
    computer_call local_shell_call shell_call apply_patch_call tool_search_call clock_call video_metadata_call
    video_read_call program
""".split()
# What a model thinks or asks for, and settings: none holds anyone's words, or anything from outside.
_INERT = """
    thinking redacted_thinking reasoning reasoning_content reasoning_text summary_text reasoning_deadline refusal
    thought_signature executable_code invalid_tool_call tool_call_chunk server_tool_call_chunk mcp_approval_request
    mcp_approval_response image_generation_call clock_call_output current_time_reminder configuration_update
    compaction_trigger cache_point tool_addition tool_removal fallback token_budget step_start remove
""".split()
_HOSTED = {
    "web_search_call": "web_search",
    "file_search_call": "file_search",
    "code_interpreter_call": "code_interpreter",
    "code_execution_result": "code_execution",
    "mcp_list_tools": "list_tools",
}
_RESULTS = ("tool_result", "_call_output", "function_response", "mcp_call", "program_output", "tool_search_output")
# Gemini and Bedrock give a part no type: its one key says what it is. These keys may stand beside that one.
_REMARKS = "thought thought_signature media_resolution media_processing cache_control id index".split()
_CITING = "annotations citations grounding_metadata url_context_metadata web_search_results tool_outputs".split()
_FAILURE = (
    r"\s*(?:\w*(?:Error|Exception):|ERROR\b|Error (?:executing|calling)|An error occurred|Traceback \(|<tool_use_e)"
)


@dataclass(frozen=True, slots=True)
class Result:
    """What a tool returned, or a document that was put before the model."""

    text: str
    name: str | None
    untrusted: bool  # whatever tool it is from


@dataclass(slots=True)
class Parts:
    """Sorts one message's content. `tools` carries the names of the tools called so far, by the id of the call."""

    tools: dict[object, str]
    words: list[str] = field(default_factory=list)
    results: list[Result] = field(default_factory=list)
    cites: bool = False
    is_torn: bool = False  # text of an unknown kind stood between its words, and may have been a "not"
    _has_gap: bool = False

    def take(self, content: object, depth: int = 0) -> None:
        check_depth(depth)
        content = plain(content)
        if isinstance(content, str):
            self.words.append(content)
            self.is_torn |= self._has_gap
        elif isinstance(content, list | tuple):
            for part in content:
                self.take(part, depth + 1)
        elif isinstance(content, Mapping):
            self._take_part(*_kind(content), depth + 1)
        elif content is not None:
            raise InvalidInputError(f"The content must be text or a list of parts, not {type(content).__name__}.")

    def note_call(self, call: Fields, kind: str = "") -> None:
        if name := _name(call) or kind.removesuffix("_call"):
            self.tools[_call_id(call) or str(call.get("id"))] = name

    def take_result(self, part: Fields, kind: str = "tool_result") -> None:
        keys = ("content", "output", "response", "results")
        content = next((part[key] for key in keys if part.get(key) is not None), None)
        # What a provider's own tool returns is largely encrypted, so only its plain text is kept.
        is_hosted = kind in _HOSTED or (kind.endswith("_tool_result") and kind != "mcp_tool_result")
        text = "\n".join(_output(content, not is_hosted, 0))
        name = _name({"name": _HOSTED.get(kind), **_present(part)}) or self.tools.get(_call_id(part))
        self.results.append(Result(text, name, _failed(part) or _failed(fields_of(content)) or _reads_as_failure(text)))

    def _take_part(self, kind: str, part: Fields, depth: int) -> None:
        self.cites |= cites(part)
        if kind in _TEXT:
            text = None if part.get("thought") else part.get("text")
            self.take(fields_of(text).get("value", text), depth)  # OpenAI's threads wrap it once more
        elif kind in _HOLDERS:
            self.take(part.get(_HOLDERS[kind]), depth)
        elif kind in _CALLS:
            self.note_call(part, kind)
        elif kind in _MEDIA:
            self.take(part.get("transcript"), depth)
        elif kind not in _INERT:
            if is_result(kind):
                self.take_result(part, kind)
            else:
                self._has_gap |= bool(self.words and part.get("text")) and kind != "text_plain"
                self.results.append(Result("", clean(kind)[:MAX_NAME_CHARS], untrusted=True))


def is_result(kind: str) -> bool:
    return kind in _HOSTED or kind.endswith(_RESULTS)


def is_known(kind: str) -> bool:
    """Tell whether this is the type of a call, a result or a model's reasoning."""
    return kind in _CALLS or kind in _INERT or is_result(kind)


def cites(fields: Fields) -> bool:
    """Tell whether a reply names pages or files that the model has read."""
    extras = (
        fields_of(fields.get(key)) for key in ("additional_kwargs", "response_metadata", "provider_specific_fields")
    )
    found = (plain(value) for holder in (fields, *extras) for key, value in holder.items() if _snake(key) in _CITING)
    return any(any(value.values()) if isinstance(value, Mapping) else value for value in found)


def _snake(key: object) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|-", "_", str(key)).lower()


def _present(fields: Fields) -> dict[str, Any]:
    return {_snake(key): value for key, value in fields.items() if value is not None}


def _kind(part: Fields) -> tuple[str, Fields]:
    """Return what kind of part this is, and its fields."""
    fields = _present(part)
    if "type" in fields or "text" in fields:
        return _snake(fields.get("type", "text")), fields
    kind = next((key for key in fields if key not in _REMARKS and not key.endswith("_metadata")), "text")
    inner = _present(fields_of(fields.get(kind)))
    if kind in ("inline_data", "file_data"):
        medium = str(inner.get("mime_type")).partition("/")[0]
        kind = medium if medium in _MEDIA else "document"
    return kind, inner


def _call_id(fields: Fields) -> str:
    return next((str(fields[key]) for key in ("call_id", "tool_call_id", "tool_use_id") if fields.get(key)), "")


def _name(call: Fields) -> str | None:
    """Return a tool's name. One on an MCP server is called mcp__server__tool, whichever API reached it."""
    inner = fields_of(call.get("function") or call.get("custom"))
    name = inner.get("name") or call.get("name") or call.get("tool_name")
    if not isinstance(name, str) or not name.strip():
        return None
    if server := call.get("server_label") or call.get("server_name"):
        name = f"mcp__{server}__{name}"
    elif (space := str(call.get("namespace"))).startswith("mcp__"):
        name = f"{space.removesuffix('__')}__{name}"
    return clean(name)[:MAX_NAME_CHARS]


def _output(content: object, as_json: bool, depth: int) -> Iterator[str]:
    """Yield the text of a tool's result. With `as_json`, data that has no text of its own is written out."""
    check_depth(depth)
    content = plain(content)
    if isinstance(content, list | tuple):
        for part in content:
            yield from _output(part, as_json, depth + 1)
    elif isinstance(content, Mapping):
        kind, fields = _kind(content)[0], _present(content)
        if kind in _TEXT and isinstance(fields.get("text"), str):
            yield fields["text"]
        elif isinstance(fields.get("content"), list) and any(fields_of(p).get("type") for p in fields["content"]):
            yield from _output(fields["content"], as_json, depth + 1)  # an MCP result, or a search result
        elif len(fields) == 1 and kind in ("json", "result", "output"):
            yield from _output(fields[kind], as_json, depth + 1)
        elif as_json and kind not in (*_MEDIA, "document", "file", "input_file"):
            try:
                yield json.dumps(content, ensure_ascii=False, skipkeys=True, default=str)
            except (ValueError, RecursionError) as error:
                raise InvalidInputError(f"The tool's result cannot be written as JSON: {error}.") from None
    elif content is not None and not isinstance(content, bytes):
        yield str(content)


def _failed(fields: Fields) -> bool:
    found = _present(fields)
    outcome = str(found.get("status", found.get("outcome"))).lower()
    flagged = found.get("is_error") or found.get("error") or found.get("error_code")
    codes = [fields_of(fields_of(run).get("outcome")) for run in list_of(found.get("output"))]  # of shell commands
    crashed = any(code.get("exit_code") or code.get("type") == "timeout" for code in codes)
    return bool(flagged) or crashed or outcome.endswith(("error", "failed", "incomplete", "deadline_exceeded"))


def _reads_as_failure(text: str) -> bool:
    """OpenAI's chat API has no flag for a failure, so frameworks say it in the text."""
    try:
        return _failed(fields_of(json.loads(text)))
    except (ValueError, RecursionError):
        return re.match(_FAILURE, text) is not None
