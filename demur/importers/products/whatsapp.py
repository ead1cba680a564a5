"""WhatsApp's exported chats. The phone writes each time as its language and region have it."""

import re
from collections.abc import Iterator

from demur.core.results import Skipped
from demur.importers import lines
from demur.importers.day_periods import hour_of
from demur.importers.errors import UnusableFileError
from demur.importers.opening import Opener
from demur.importers.rows import ATTACHMENT, NOTICE, Entry, Setting, labelled, role_of, said
from demur.importers.times import TIME

_DATE = (
    r"(?P<first>\d{1,4})(?P<mark>[-/.年]) ?(?P<second>\d{1,2})[-/.月] ?(?P<era>R)?(?P<third>\d{1,4})"
    r"(?P<end>\.|日| ?BE| ?[гр]\.)?"
)
_PERIOD = r"[^\W\d_][^\d\[\]:,،–-]{0,20}?"
_CLOCK = (
    rf"(?:(?:klo|kl\.?|à|às|um|at|a las) )?(?P<before>{_PERIOD})? ?(?P<hour>\d{{1,2}})(?:[:.]| h )(?P<minute>\d\d)"
    rf"(?:(?:[:.]| min )(?P<seconds>\d\d)(?: s)?)? ?(?P<after>{_PERIOD})?"
)
_IPHONE = rf"\[{_DATE}[,،]? ?{_CLOCK}\] (?P<rest>.*)"
_ANDROID = rf"{_DATE}[,،]? ?{_CLOCK} [-–] (?P<rest>.*)"
_COPIED = rf"\[{_CLOCK}[,،] {_DATE}\] (?P<rest>.*)"  # from the desktop app
_SIGNS = r"(?m)\u200e|end-to-end encrypted|: <[^<>\n]+>$"
_MARK = "\u200e"  # the iPhone puts it before whatever the app wrote
_FILE = r"(?:(?:IMG|VID|PTT|AUD|STK|DOC)-\d{8}-WA\d+\S*|\u200e.*) \([^()]+\)|.* \(file attached\)|<[^<>]{5,}>"
_STOCK = (
    r"(?:This message was deleted|You deleted this message|Missed (?:voice|video) call|Waiting for this message|null"
    r"|(?:image|video|audio|sticker|GIF|Contact card) omitted|Messages and calls are end-to-end encrypted.*)\.?"
)
_BUDDHIST_ERA, _REIWA = 543, 2018


def _layout(head: str) -> str | None:
    for layout in (_IPHONE, _ANDROID, _COPIED):
        if found := lines.first_opening(head, layout):
            return None if _is_another_programs(found, head) else layout
    return None


def _is_another_programs(opening: re.Match[str], head: str) -> bool:
    """Other programs log in much the same way. Those are left to the transcript's reader, which knows their labels."""
    stamp = opening.string[: opening.start("rest")].strip("[] -–")
    if not re.fullmatch(TIME, stamp):
        return False
    asides = re.findall(r"[-\]] [^:\n]{1,60}\((\w+)\):", head)
    if any(map(role_of, asides)) or re.search(r"[TZC]$", stamp) or re.match(r"\*\*|INFO|DEBUG|WARN", opening["rest"]):
        return True
    is_usual = not re.match(r"\d{4}-", stamp) and (opening.re.pattern != _IPHONE or opening["seconds"])
    others = re.findall(rf"(?m)^(?:\[?{TIME}\]?(?: -)? [^:\n]+|User|Human|Assistant|AI): .*", head)
    return not ((is_usual and all(map(opening.re.match, map(lines.unmarked, others)))) or re.search(_SIGNS, head))


def recognises(head: str) -> bool:
    return _layout(head) is not None


def read(opener: Opener, setting: Setting) -> Iterator[Entry]:
    talk = setting.talk_in("whatsapp")

    def message(where: str, opening: re.Match[str], block: list[str]) -> Iterator[Entry]:
        at = setting.time(_time(opening), where)
        name, colon, _ = f"{opening['rest']} ".partition(": ")
        # A notice has no speaker, but may quote a group's name that has a colon in it.
        if not colon or len(re.findall('["“”„«»]', name)) % 2:
            yield Skipped(where=where, why=NOTICE)
            return
        colons = opening.string[: opening.start("rest")].count(":") + name.count(":") + 1
        text, left_out = _words(block[0].split(":", colons)[-1].lstrip(" \xa0"), block[1:], block[0].startswith(_MARK))
        if left_out:
            yield Skipped(where=where, why=left_out)
        if text or not left_out:
            yield from said(where, talk, {**labelled(name.lstrip("~ ")), "content": text, "at": at})

    with opener() as stream:
        layout = _layout(stream.read(lines.HEAD_CHARS))
    return lines.messages(opener, setting, layout or _IPHONE, message)


def _words(first: str, more: list[str], has_file: bool) -> tuple[str, str | None]:
    """Return what the sender typed, and why anything else in the message is left out."""
    if re.fullmatch(_FILE, first):
        first, why = "", ATTACHMENT
    elif first.startswith(_MARK) or re.fullmatch(_STOCK, first):
        return "", ATTACHMENT if has_file else NOTICE
    else:
        why = None
    text = re.sub(r" ?(?:\u200e<[^<>:]+>|<This message was edited>)$", "", "\n".join([first, *more]).strip())
    if has_file and _MARK in text:
        text, why = text.partition(_MARK)[0], ATTACHMENT
    return re.sub("[\u2068\u2069]", "", text).strip(), why


def _time(stamp: re.Match[str]) -> str:
    """Return the time in digits, with day and month in the order in which they stand."""
    first, second, third = (int(stamp[name]) for name in ("first", "second", "third"))
    is_korean = stamp["end"] == "." and stamp["before"]
    if len(stamp["first"]) > 2 or is_korean or stamp["mark"] == "年":
        date = f"{_year(first)}-{second:02}-{third:02}"
    else:
        year = _year(third + _REIWA if stamp["era"] else third) if third > 99 or stamp["era"] else f"{third:02}"
        date = stamp["mark"].join(map(str, (f"{first:02}", f"{second:02}", year)))
    hour = hour_of(int(stamp["hour"]), stamp["before"] or stamp["after"] or "")
    return f"{date} {hour:02}:{int(stamp['minute']):02}:{int(stamp['seconds'] or 0):02}"


def _year(year: int) -> int:
    year += 2000 if year < 100 else -_BUDDHIST_ERA if year > 2500 else 0
    if year < 1900:
        raise UnusableFileError(
            f"the year {year} is of another calendar. Set the phone to the Gregorian and export again."
        )
    return year
