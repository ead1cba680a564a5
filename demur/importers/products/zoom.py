"""The chat that Zoom saves from a meeting."""

import re
from collections.abc import Iterator

from demur.core.results import Skipped
from demur.importers import lines
from demur.importers.opening import Opener
from demur.importers.rows import NOTICE, Entry, Setting, labelled, named, said

_TIME = r"(?P<time>(?:\d{4}-\d\d-\d\d )?\d{1,2}:\d\d:\d\d(?: [AP]M)?)"
_FROM = r"(?:From|Von|Van|De|Da)"
_TO = r"(?:[Tt]o|[Aa]n|aan|[AaàÀ]|[Pp]ara)"
# A recording's chat has tabs where a saved chat has "From".
_OPENING = rf"{_TIME}(?:\s++(?P<from>{_FROM})\s++|\t(?=[^\t]+:(?:\t|$)))(?P<rest>.{{1,300}}?:(?:\s.*)?)$"
_RECIPIENT = (
    rf"\s+{_TO}\s+(?:Everyone|Alle|Todos|Tutti|Tout le monde|Iedereen|.*\([^()]+\))$|\s+[Tt]o\s+(?!.*\s[Tt]o\s).*"
)
_REACTION = r"(?s)Reacted to [\"“].* with \S+|Removed an? .* reaction from [\"“].*"
_QUOTATION = r"(?s)Replying to [\"“].{0,60}?[\"”]:?(?:\n|$)"


def recognises(head: str) -> bool:
    found = lines.first_opening(head, _OPENING)
    # "De" and "Van" also begin names, so in another language it takes a recipient to be sure.
    return found is not None and (
        found["from"] in (None, "From") or bool(re.search(_RECIPIENT, _split(found["rest"])[0]))
    )


def read(opener: Opener, setting: Setting) -> Iterator[Entry]:
    talk = setting.talk_in("zoom")

    def message(where: str, opening: re.Match[str], block: list[str]) -> Iterator[Entry]:
        people, first = _split(opening["rest"])
        text = "\n".join([first, *(re.sub(r"^(?:\t| {1,8})", "", line) for line in block[1:])]).strip()
        if re.fullmatch(_REACTION, text):
            yield Skipped(where=where, why=NOTICE)
            return
        if quotation := re.match(_QUOTATION, text):
            text = text[quotation.end() :].strip()
            yield Skipped(where=where, why="Its quotation of the message that it answers is left out.")
        sender = named(speaker(re.sub(_RECIPIENT, "", people))) if opening["from"] else labelled(speaker(people))
        yield from said(where, talk, {**sender, "content": text, "at": setting.time(opening["time"], where)})

    return lines.messages(opener, setting, _OPENING, message)


def speaker(label: str) -> str:
    """Return a name without the pronouns that follow it, and whatever follows those."""
    return re.sub(r"\s*\((?i:he|she|they)/.*", "", label)


def _split(rest: str) -> tuple[str, str]:
    people, text = re.split(r"\s*:(?:\s+|$)", rest, maxsplit=1)
    return people, text
