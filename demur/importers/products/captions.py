"""What was spoken: WebVTT, SRT and Zoom's saved captions. Cues are joined into turns, as they break mid-sentence."""

import html
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from demur.core.results import Format, Skipped
from demur.importers import lines
from demur.importers.labels import is_name
from demur.importers.opening import Opener
from demur.importers.products.zoom import speaker
from demur.importers.rows import Entry, Setting, attempt, named, said

_UNKNOWN = "unknown speaker"
_TURN_CHARS = 1_000  # a turn this long ends with its sentence
_ZOOM = r"\[(?P<name>[^\]]+)\] (?P<time>\d{1,2}:\d\d:\d\d)$"
_TIMING = r"\s*[\d:]+[.,]\d+\s*-->"
_SUBTITLES = rf"\s*WEBVTT|(?:[^\n:]*\n){{0,5}}\s*\d+[ \t]*\n{_TIMING}"
# A cue runs to the next, and not to a blank line: Meet has those within its cues.
_SRT_BLOCK = r"(?<=\n)(?=\d+\n[^\n]*-->)"
_VTT_BLOCK = rf"{_SRT_BLOCK}|(?<=\n\n)(?=(?:[^\n]+\n)?[^\n]*-->|(?:NOTE|STYLE|REGION)\b)"
_LABEL = (
    r"\[(?P<square>[^\]]+)\]:\s*|\((?P<round>[A-Z][a-z][^()]*)\)$"
    r"|(?P<plain>[^:.!?]{1,60}|\w+\. [^:.!?]{1,50}):(?:\s+|$)"
)
_MARKUP = r"</?(?:[biuvc]|font|lang|ruby|rt)(?:[ .][^<>]*)?>|<[\d:.]+>|\{\\[^{}]*\}"
_SOUND = r"\[[^\]]*\]|\((?:[a-z ]*|Applause|Laughter|Music)\)|[♪♫ ]+"
_SENTENCE_END = r"[.!?…。][\"'”’)]*$"


class _Piece(NamedTuple):
    where: str
    name: str | None  # None goes on from the piece before
    text: str


def recognises(head: str) -> bool:
    return bool(re.match(_SUBTITLES, head) or lines.first_opening(head, _ZOOM))


def read(opener: Opener, setting: Setting) -> Iterator[Entry]:
    with opener() as stream:
        text = "\n".join(map(lines.tidy, stream))
    format: Format = "subtitles" if re.match(_SUBTITLES, text) else "zoom"
    talk = setting.talk_in(format)

    def turn(where: str, name: str, words: list[str]) -> Iterator[Entry]:
        return said(where, talk, {**named(speaker(name)), "content": " ".join(words)})

    start, name, words, size = "", _UNKNOWN, list[str](), 0
    for piece in _cues(text, setting) if format == "subtitles" else _saved(text, setting):
        if isinstance(piece, Skipped):
            yield piece
            continue
        is_full = size > 4 * _TURN_CHARS or (size > _TURN_CHARS and re.search(_SENTENCE_END, words[-1]))
        if words and (is_full or piece.name not in (None, name) or piece.name == _UNKNOWN):
            yield from attempt(start, turn, name, words)
            words, size = [], 0
        start, name = start if words else piece.where, piece.name or name
        if piece.text:
            words.append(piece.text)
            size += len(piece.text)
    if words:
        yield from attempt(start, turn, name, words)


def _saved(text: str, setting: Setting) -> Iterator[_Piece | Skipped]:
    has_begun = False
    for number, line in enumerate(text.split("\n"), 1):
        where = setting.at(f"line {number}")
        if opening := re.match(_ZOOM, lines.unmarked(line)):
            has_begun = True
            setting.time(opening["time"], where)
            yield _Piece(where, opening["name"], "")
        elif line:
            yield _Piece(where, None, line.strip()) if has_begun else Skipped(where=where, why=lines.BEFORE_FIRST)


def _cues(text: str, setting: Setting) -> Iterator[_Piece | Skipped]:
    cues = list(_parsed(text, setting))
    spoken = [cue for cue in cues if not isinstance(cue, Skipped) and cue[1]]
    has_voices = re.search(r"<v[ .]", text) is not None
    # Zoom and Teams name the speaker of every cue that they can. Subtitlers name one only when another begins.
    always = sum(bool(re.match(r"<v[ .]" if has_voices else _LABEL, cue[0])) for _, cue in spoken) > len(spoken) / 2
    rolls = re.search(r"<[\d:.]+><c>", text) is not None  # YouTube shows each line again above the next
    last, was_named = "", False
    for cue in cues:
        if isinstance(cue, Skipped):
            yield cue
            continue
        for number, (name, words) in enumerate(_voices(cue[1])):
            if words == "-" or (rolls and words == last):
                continue
            if re.fullmatch(_SOUND, words):
                yield Skipped(where=cue[0], why="It describes a sound.")
                continue
            spoken_words, changes = re.subn(r"^(?:>>+|- ?(?!\d))\s*", "", words)
            if not has_voices and (label := re.match(_LABEL, spoken_words)):
                found = label[label.lastgroup or 0].strip()
                if is_name(found) or (always and not number and len(found.split()) < 7 and len(spoken) > 2):
                    name, spoken_words = found, spoken_words[label.end() :]
            is_new = changes or (always and was_named and not number and re.search(_SENTENCE_END, last))
            last, was_named = words, bool(name) or (was_named and not is_new)
            yield _Piece(cue[0], name or (_UNKNOWN if is_new else None), spoken_words)


def _parsed(text: str, setting: Setting) -> Iterator[tuple[str, list[str]] | Skipped]:
    """Yield each cue's place and lines. The parser drops a broken cue in silence, so it is given one at a time."""
    import webvtt
    from webvtt.errors import MalformedCaptionError, MalformedFileError

    is_vtt, line = text.lstrip().startswith("WEBVTT"), 1
    for block in re.split(_VTT_BLOCK if is_vtt else _SRT_BLOCK, text):
        where, line = setting.at(f"line {line}"), line + block.count("\n")
        content = list(filter(None, block.split("\n")))
        if not content or (re.match(r"(?:WEBVTT|STYLE|REGION)\b", content[0]) and "-->" not in block):
            continue
        try:
            whole = ["WEBVTT", "", *content] if is_vtt else content
            captions = webvtt.from_buffer(whole, format="vtt" if is_vtt else "srt").captions
        except (MalformedFileError, MalformedCaptionError):
            captions = []
        if len(captions) != block.count("-->") or not captions:
            yield Skipped(where=where, why="It is a comment, or a cue whose times cannot be read.")
        else:
            setting.time(captions[0].start, where)
            yield from ((where, caption.lines) for caption in captions)


def _voices(cue: Iterable[str]) -> Iterator[tuple[str | None, str]]:
    """Yield each line of a cue as plain text, with the voice that it is marked with."""
    name = None
    for line in cue:
        for number, part in enumerate(re.split(r"<v(?:\.[\w.]+)?\s+([^>]*)>", line)):
            if number % 2:
                name = html.unescape(part).strip()
            elif words := html.unescape(re.sub(_MARKUP, "", part)).strip():
                yield name, words
