"""Plain "Name: text" transcripts, with turns of several lines and optional times."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator
from typing import NamedTuple

from demur.core.results import Skipped
from demur.importers.messages import read_message
from demur.importers.opening import Opener
from demur.importers.records import role_of
from demur.importers.rows import Entry, Row, Talk, attempt
from demur.importers.times import CLOCK, Calendar

_TITLE_LINES = 30
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = r"\d{1,2}(?:st|nd|rd|th|\.)?"
_DATE = (
    r"(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? )?"
    rf"(?:\d{{1,4}}[-/.]\d{{1,2}}[-/.]\d{{1,4}}|{_MONTH} {_DAY},? \d{{4}}|{_DAY}[- ]{_MONTH},?[- ]\d{{2,4}})"
)
_TIME = rf"(?:{_DATE}(?:(?:,? |T| at ){CLOCK})?|{CLOCK}(?:,? (?:on )?{_DATE})?)"
_TURN = (
    rf"(?:[\[(](?P<bracketed>{_TIME}|\d{{10,13}})[\])]|(?P<bare>{_TIME}))?[ \t]*(?:[-–—|][ \t]+(?<=.{{6}}))?"
    r"[*~ ]*(?P<name>[^\W\d_][^:：,;\"()\[\]{}<>=/*!?|`\t]{0,60}?|\+\d[\d ()-]{6,20}?)\**"
    rf"(?: ?[\[(](?:(?P<after>{_TIME})|(?P<aside>[^\W\d][\w ]{{0,30}}))[\])])?"
    r"\** ?(?::\**(?:\s+|$|(?=[^\W\d]))|：)(?P<text>.*)"
)
_DATE_LINE = rf"[-=#*\[( ]*(?:(?i:date): *)?({_TIME})[-=#*\]) ]*"
_HEADINGS = """
    action address agenda answer attendees caution conclusion context date description details duration edit email
    error example fyi http https important ingredients input instructions item link location mailto n.b nb note
    notes option output p.s participants phone place ps question re reason reminder result source status step
    subject summary time tip title tl todo topic total transcript update url warning
"""
_OWN_WORDS = r"^\W*(?:\w+\W+){0,2}(?:I|[Mm]y|[Ww]e|Hi|Hello|Hey|Thanks)\b"
_SPEECH = r"(?i)\b(?:i|my|me|we|our|you|your|hi|hello|hey|thanks|yes|no|ok|okay)\b|\w \w.*[.?!]$"


class _Opening(NamedTuple):
    name: str
    role: str | None
    time: str | None
    text: str


def _lines(opener: Opener) -> Iterator[tuple[str, _Opening | None]]:
    """Yield each line, with its parts if it has the shape of a turn's first."""
    turn, fenced = re.compile(_TURN), False
    with opener() as stream:
        for raw in stream:
            line = re.sub(r"\x1b\[[\d;]*m|\0", "", raw).rstrip()  # a terminal's colours
            # Chat apps put direction marks and narrow spaces around their times.
            found = turn.fullmatch(re.sub("[\u202f\xa0]", " ", line.lstrip("\u200e\ufeff")))
            time = found and (found["bracketed"] or found["bare"] or found["after"])
            opening = None
            if found and (time or not line[0].isspace()):
                name = unicodedata.normalize("NFC", found["name"].strip())
                role = role_of(name) or role_of(found["aside"] or "")
                if not fenced or time or (role and name[0].isupper()):
                    opening, fenced = _Opening(name, role, time, found["text"]), False
            fenced ^= line.count("```") % 2 == 1
            yield line, opening


def _is_name(label: str) -> bool:
    words = label.split()
    capitals = all(not word[0].islower() for word in (words[0], words[-1]))
    return len(words) <= 4 and (capitals or len(words) == 1) and words[0].lower().rstrip(".") not in _HEADINGS.split()


def find_speakers(opener: Opener) -> set[str]:
    """Return the labels that begin turns, as against those like "Note:" that only begin a line within one."""
    sure: set[str] = set()  # a role, or a name with a time
    roles: set[str] = set()
    among_people: Counter[str] = Counter()
    speaking: set[str] = set()  # followed at least once by what reads as speech
    prompting: set[str] = set()  # the only label between two turns of the assistant
    since_machine: list[str] | None = None
    timed = untimed = title = 0
    for line, opening in _lines(opener):
        if opening is None or not (opening.role or opening.time or _is_name(opening.name)):
            title += bool(line) and not timed and not untimed
            if title > _TITLE_LINES:
                return set()
            continue
        name = opening.name
        timed, untimed = timed + bool(opening.time), untimed + (not opening.time)
        if opening.role or opening.time:
            sure.add(name)
            roles.add(role_of(name) or "")
        if opening.role not in (None, "user"):
            prompting.update(since_machine if since_machine and len(since_machine) == 1 else ())
            since_machine = []
            continue
        # Assistants write lists of "Label: a sentence.", so after one it takes more to be believed.
        if re.search(_SPEECH if since_machine is None else _OWN_WORDS, opening.text):
            speaking.add(name)
        if since_machine is None or name in sure or name in among_people:
            among_people[name] += 1
            since_machine = None
        else:
            since_machine = [*since_machine[-1:], name]
    if timed > untimed:
        return sure
    if {"user", "assistant"} <= roles:  # what else looks like a speaker is most likely quoted
        return sure | (speaking & among_people.keys())
    named = {name for name, count in among_people.items() if count > 1 or not name[0].islower()}
    return sure | named | speaking | prompting


def read(opener: Opener, calendar: Calendar, prefix: str, speakers: Collection[str]) -> Iterator[Entry]:
    def rows(where: str, opening: _Opening, lines: list[str], day: str | None) -> Iterator[Row]:
        time = opening.time or day
        if opening.time and day and calendar.is_clock(opening.time):
            time = f"{re.sub(f'(?:T| at )?{CLOCK}', '', day)} {opening.time}"
        fields = {
            "role": opening.role or "user",
            "name": None if role_of(opening.name) else opening.name,
            "content": "\n".join(lines).strip(),
            "at": calendar.read(time, where),
        }
        return (Row(where, Talk("transcript"), message) for message in read_message(fields, {}))

    turn: tuple[str, _Opening, list[str], str | None] | None = None
    day: str | None = None  # the latest line or turn that gave a date
    dated: list[str] = []  # a line that is a date, which is a heading only if a turn comes next
    for number, (line, opening) in enumerate(_lines(opener), 1):
        where = f"{prefix}line {number}"
        if opening is not None and opening.name in speakers:
            if turn:
                yield from attempt(turn[0], rows, *turn[1:])
            if dated:
                day, dated = re.sub(_DATE_LINE, r"\1", dated[0], count=1), []
            if opening.time and not calendar.is_clock(opening.time):
                day = opening.time
            turn = (where, opening, [opening.text], day)
        elif _is_date(line) and not (turn and (dated or _leads_into(turn[2], line))):
            dated = [line]
        elif turn is None:
            if line:
                yield Skipped(where=where, why="It comes before the first turn.")
        elif dated and not line:
            dated.append(line)
        elif re.match(rf"\u200e?{_TIME} - ", line) and turn[1].time:
            yield Skipped(where=where, why="It is a notice with no speaker.")
        else:
            turn[2].extend([*dated, line])
            dated = []
    if turn:
        turn[2].extend(dated)
        yield from attempt(turn[0], rows, *turn[1:])


def _leads_into(lines: list[str], date: str) -> bool:
    """Tell whether a date on a line of its own finishes what was being said."""
    return date[0].isalnum() and (not any(lines) or re.search(r"[\w:,]$", lines[-1]) is not None)


def _is_date(line: str) -> bool:
    found = re.fullmatch(_DATE_LINE, line)
    return found is not None and not Calendar.is_clock(found[1])
