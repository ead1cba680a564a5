"""Plain "Name: text" transcripts, with turns of several lines and optional times."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from demur.core.results import Skipped
from demur.importers.errors import UnusableFileError
from demur.importers.labels import is_field, is_name
from demur.importers.lines import BEFORE_FIRST, tidy, unmarked
from demur.importers.opening import Opener
from demur.importers.rows import NOTICE, Entry, Setting, Talk, attempt, labelled, role_of, said
from demur.importers.times import CLOCK, TIME, Calendar

_TITLE_LINES = 30
_IN_NAME = r"[^:：,;\"()\[\]{}<>=/*!?|`\t]"
_TURN = (
    rf"(?:[\[(](?P<bracketed>{TIME}|\d{{10,13}})[\])]|(?P<bare>{TIME}))?[ \t]*(?:[-–—|][ \t]+(?<=.{{6}}))?"
    rf"[*~ ]*(?P<name>(?:@|[\u2600-\u27bf\U0001f000-\U0001faff]\W{{0,6}}?)?[^\W\d_]{_IN_NAME}{{0,60}}?(?:, [A-Z]\w+)?"
    r"|\+\d[\d ()-]{6,20}?)\**"
    rf"(?: ?[\[(](?:(?P<after>{TIME})|(?P<aside>[^\W\d][\w ]{{0,30}}))[\])])?"
    r"\** ?(?::\**(?:\s+|$|(?=[^\W\d]))|：)(?P<text>.*)"
)
# After a time, whatever stands before the colon is a name.
_TIMED_TURN = rf"(?:\[(?P<bracketed>{TIME})\]|(?P<bare>{TIME}) [-–—|]) +(?P<name>[^:]{{1,100}}):(?: +|$)(?P<text>.*)"
_DATE_LINE = rf"[-=#*\[( ]*(?:(?i:date): *)?({TIME})[-=#*\]) ]*"
_OWN_WORDS = r"^\W*(?:\w+\W+){0,2}(?:I|[Mm]y|[Ww]e|Hi|Hello|Hey|Thanks)\b"
_PERSONAL = r"(?i)\b(?:i|my|me|we|our|you|your|hi|hello|hey|thanks|yes|no|ok|okay)\b"
_SPEECH = rf"{_PERSONAL}|^(?=.*\w \w).*[.?!]$"
_SENTENCE = r"[.?!。？！]$|^$|^(?:[^\W\d]+ ){2}[^\W\d]|[\u3040-\u9fff]{4}"


class _Opening(NamedTuple):
    name: str
    role: str | None
    time: str | None
    text: str


@dataclass(slots=True)
class _Signs:
    """What tells a conversation from a form, a log or notes, which also have labels and colons."""

    labels: Counter[str] = field(default_factory=Counter)
    sentences: Counter[str] = field(default_factory=Counter)  # how often each is followed by what someone might say
    headings: int = 0
    is_personal: bool = False
    is_english: bool = False

    def add(self, line: str, opening: _Opening | None) -> None:
        self.headings += re.match(r"#{1,6} ", line) is not None
        if opening is not None:
            self.labels[opening.name] += 1
            self.sentences[opening.name] += re.search(rf"{_SPEECH}|{_SENTENCE}", opening.text) is not None
            self.is_personal |= re.search(rf"{_PERSONAL}|[?!]", opening.text) is not None
            self.is_english |= re.search(r"(?i)\b(?:the|of|is)\b", opening.text) is not None

    def speaking_fields(self, speakers: Collection[str]) -> set[str]:
        """Return the labels that could be a form's, and yet keep answering a speaker: "Owner:", to "Tenant:"."""
        is_dialogue = any(self.labels[name] > 1 for name in speakers)
        talking = {label for label, count in self.labels.items() if self.sentences[label] == count > 1}
        return {label for label in talking if is_dialogue and is_field(label)}

    def check(self, speakers: Collection[str], is_certain: bool) -> None:
        fields = [label for label in self.labels if is_field(label) and label not in speakers]
        turns, sentences = (sum(counts[name] for name in speakers) for counts in (self.labels, self.sentences))
        replies = turns > len(speakers)
        if {"INFO", "DEBUG", "WARN", "WARNING"} & set(speakers):
            raise UnusableFileError("it is a program's log.")
        if is_certain:
            return
        if fields and (not replies or sum(self.labels[label] for label in fields) >= turns):
            raise UnusableFileError(f"its labels, such as {fields[0]!r}, are not speakers.")
        if not speakers:
            raise UnusableFileError("no line near its top begins with a speaker's name and a colon.")
        is_banter = replies and len(speakers) <= 3 and not self.headings
        is_glossary = self.is_english and not self.is_personal and not replies and turns > 2
        if is_glossary or (sentences < turns * (1 if self.headings and not replies else 1 / 3) and not is_banter):
            raise UnusableFileError(f"what follows its labels, such as {min(speakers)!r}, does not read as speech.")


def _lines(opener: Opener) -> Iterator[tuple[str, _Opening | None]]:
    """Yield each line, with its parts if it has the shape of a turn's first."""
    turn, fenced = re.compile(_TURN), False
    with opener() as stream:
        for raw in stream:
            line = tidy(raw)
            match = turn.fullmatch(plain := unmarked(line)) or re.fullmatch(_TIMED_TURN, plain)
            found = match.groupdict() if match else {}
            time = found.get("bracketed") or found.get("bare") or found.get("after")
            opening = None
            if found and (time or not line[0].isspace()):
                name = unicodedata.normalize("NFC", found["name"].strip())
                role = role_of(name) or role_of(found.get("aside") or "")
                if not fenced or time or (role and name[0].isupper()):
                    opening, fenced = _Opening(name, role, time, found["text"]), False
            fenced ^= line.count("```") % 2 == 1
            yield line, opening


def find_speakers(opener: Opener) -> set[str]:
    """Return the labels that begin turns, as against those like "Note:" that only begin a line within one."""
    sure: set[str] = set()  # a role, or a name with a time
    roles: set[str] = set()
    among_people: Counter[str] = Counter()
    speaking: set[str] = set()  # followed at least once by what reads as speech
    prompting: set[str] = set()  # the only label between two turns of the assistant
    since_machine: list[str] | None = None
    timed = untimed = title = 0
    signs = _Signs()
    for line, opening in _lines(opener):
        signs.add(line, opening)
        if opening is None or not (opening.role or opening.time or is_name(opening.name)):
            title += bool(line) and not timed and not untimed
            if title > _TITLE_LINES:
                break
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
        speakers = sure
    elif {"user", "assistant"} <= roles:  # what else looks like a speaker is most likely quoted
        speakers = sure | (speaking & among_people.keys())
    else:
        named = {name for name, count in among_people.items() if count > 1 or not name[0].islower()}
        speakers = sure | named | speaking | prompting
        speakers |= signs.speaking_fields(speakers)
    signs.check(speakers, is_certain=timed > untimed or ("assistant" in roles and len(speakers) > 1))
    return speakers


def read(opener: Opener, setting: Setting, speakers: Collection[str]) -> Iterator[Entry]:
    calendar = setting.export.calendar

    def rows(where: str, opening: _Opening, lines: list[str], day: str | None) -> Iterator[Entry]:
        time = opening.time or day
        if opening.time and day and calendar.is_clock(opening.time):
            time = f"{re.sub(f'(?:T| at )?{CLOCK}', '', day)} {opening.time}"
        fields = {
            **labelled(opening.name),
            **({"role": opening.role} if opening.role else {}),
            "content": "\n".join(lines).strip(),
            "at": calendar.read(time, where),
        }
        return said(where, Talk("transcript", setting.talk.place), fields)

    turn: tuple[str, _Opening, list[str], str | None] | None = None
    day: str | None = None  # the latest line or turn that gave a date
    dated: list[str] = []  # a line that is a date, which is a heading only if a turn comes next
    for number, (line, opening) in enumerate(_lines(opener), 1):
        where = setting.at(f"line {number}")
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
                yield Skipped(where=where, why=BEFORE_FIRST)
        elif dated and not line:
            dated.append(line)
        elif re.match(rf"{TIME}(?: - |\t)|\[(?!{CLOCK}\]){TIME}\] ", unmarked(line)) and turn[1].time:
            yield Skipped(where=where, why=NOTICE)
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
