"""Telling which of a file's messages a scope already holds, and naming the rest.

Files are careless about identity: many have no ids, and many count from 1 in every conversation. So a conversation
is first matched with a stored thread, and its messages are then matched within that. A wrong edit would take a
stored fact out of recall, while a missed one only adds a turn, so where the evidence is weak a message is new.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, time
from difflib import SequenceMatcher
from functools import partial
from itertools import count
from typing import Literal, NamedTuple

from demur.core.keys.ids import make_id
from demur.core.ledger import Ledger
from demur.core.limits import MAX_NAME_CHARS
from demur.core.records import Revision
from demur.core.statements import Voice
from demur.importers.messages import Message
from demur.importers.rows import Row, Talk

State = Literal["new", "edited", "unchanged"]

_PROBES = 8  # the messages that look for a conversation's thread, and the threads that are then compared with it
_RECENT = 50
_UNIQUE_ID = r"(?i)[0-9a-f]{8}-[0-9a-f]{4}-|[0-9a-z]{20}"


@dataclass(slots=True, eq=False)
class _Turn:
    source: str
    thread: str
    position: int
    voice: Voice | None
    speaker: str | None
    at: datetime | None
    text: str = ""
    prints: tuple[str, ...] = ()  # of every revision
    taken: Talk | None = None  # the conversation in which this import last met it


class _Said(NamedTuple):
    message: Message
    print: str
    alternatives: tuple[str, ...]


class _Place(NamedTuple):
    """How far a conversation has been matched."""

    thread: str
    related: bool  # it is a version of what the thread held, and does not merely share its name
    last: _Turn | None


class Matcher:
    """The turns of one scope, and those that an import has added to it or, in a dry run, would have."""

    def __init__(self, user: str, own_thread: str, fingerprint: Callable[[str], str]) -> None:
        self._user, self._own_thread, self._fingerprint = user, own_thread, fingerprint
        self._scope, self._head = "", 0
        self._turns: dict[str, _Turn] = {}
        self._threads: dict[str, list[_Turn]] = {}
        self._prints: dict[str, list[_Turn]] = {}
        self._reached: dict[Talk, _Place] = {}
        self._undo: list[Callable[[], object]] = []

    def begin(self, ledger: Ledger) -> None:
        """Take back what was matched since `keep`, and learn what has been stored since the last batch."""
        while self._undo:
            self._undo.pop()()
        for record in ledger.since(self._head):
            if isinstance(record, Revision):
                turn = self._turns.get(record.source) or self._add(
                    record.source, record.session, Message("", record.voice, at=record.at, name=record.speaker)
                )
                turn.text = record.text
                self._revise(turn, record.fingerprint)
        self._scope, self._head = ledger.scope, ledger.head
        self.keep()

    def keep(self) -> None:
        self._undo.clear()

    def match(self, talk: Talk, rows: Sequence[Row]) -> tuple[str, list[tuple[Message, State]]]:
        """Return the thread for the next rows of a conversation, and each message with the id that it is to have."""
        said = [_Said(row.message, self._fingerprint(row.message.text), row.alternatives) for row in rows]
        if talk in self._reached:
            thread, related, last = self._reached[talk]
            self._undo.append(partial(self._reached.__setitem__, talk, self._reached[talk]))
        else:
            thread, related, last = talk.name or self._find_thread(talk, said), False, None
            self._undo.append(partial(self._reached.pop, talk, None))
        related = related or self._likeness(talk, thread, said) > 0
        same = self._unchanged(talk, thread, said, last)
        if not related:  # a "yes" that another conversation also has is still a new turn
            same = [t if s.message.id or _is_timed(s.message) else None for s, t in zip(said, same, strict=True)]
        for found in filter(None, same):
            self._take(found, talk)
        matched: list[tuple[Message, State]] = []
        for number, (one, turn) in enumerate(zip(said, same, strict=True)):
            state: State = "unchanged"
            if turn is None:
                after = same[number + 1] if number + 1 < len(same) else None
                turn = self._edited(talk, one, _Place(thread, related, last), after)
                state = "new" if turn is None else "unchanged" if one.print in turn.prints else "edited"
                turn = turn or self._add(self._name(thread, one.message), thread, self._spoken(one.message))
                self._revise(turn, one.print)
                self._take(turn, talk)
            matched.append((replace(one.message, id=turn.source), state))
            last = turn
        self._reached[talk] = _Place(thread, related, last)
        return thread, matched

    def _find_thread(self, talk: Talk, said: Sequence[_Said]) -> str:
        best, most = None, 0.0
        for thread in dict.fromkeys(self._candidates(said)):
            if (likeness := self._likeness(talk, thread, said)) > most:
                best, most = thread, likeness
            if most == len(said):
                break
        if best is not None:
            return best
        # A history that the principal may go on with through add() belongs where add() will look for it.
        named = any(one.message.name and one.message.voice is Voice.USER for one in said)
        if not named and not self._threads.get(self._own_thread):
            return self._own_thread
        names = (make_id("s", self._scope, n) for n in count(self._head + len(self._turns)))
        return next(name for name in names if not self._threads.get(name))

    def _candidates(self, said: Sequence[_Said]) -> Iterator[str]:
        """Yield the threads worth comparing, without going through the thousands that say "Hi"."""
        holders = sorted((self._prints.get(one.print, []) for one in said), key=len)
        yield from (turn.thread for turn in holders[0])  # a thread that holds it all holds its rarest message
        rare = list(filter(None, holders))[:_PROBES]
        by_text = Counter(turn.thread for turns in rare for turn in turns[-_RECENT:])
        by_id = Counter(self._turns[name].thread for one in said if (name := one.message.id or "") in self._turns)
        yield from (thread for votes in (by_text, by_id) for thread, _ in votes.most_common(_PROBES))

    def _likeness(self, talk: Talk, thread: str, said: Sequence[_Said]) -> float:
        """Return how much of a conversation a thread holds, or 0 if it is another conversation."""
        if not (size := len(self._threads.get(thread, ()))):
            return 0
        same = [(number, turn) for number, turn in enumerate(self._unchanged(talk, thread, said, None)) if turn]
        missing = len(said) - len(same)
        if same:
            opening = max(0, same[0][1].position - same[0][0])
            changed = min(missing, max(0, size - opening - len(same)))
            telling = any(_is_telling(said[number].message) for number, _ in same)
            agrees = not missing or len(same) == size or (not changed and len(same) > 1)
            if agrees or (telling and len(same) >= changed):
                return len(same)
        named = talk.name is not None and not talk.name.isdigit()
        for message, fingerprint, _ in said:
            turn = self._holder(thread, message.id)
            if turn is None or turn.taken or not self._same_speaker(turn, message):
                continue
            # Short ids recur in unrelated files, and row numbers in all of them, so they need support.
            reworded = fingerprint not in turn.prints and _is_similar(turn, message)
            signs = (bool(same) or len(said) == 1) + reworded + (not str(message.id).isdigit())
            if named or _is_unique(message.id) or (self._fits(turn, message) and (_is_timed(message) or signs > 1)):
                return len(same) + 0.5
        return 0

    def _unchanged(self, talk: Talk, thread: str, said: Sequence[_Said], last: _Turn | None) -> list[_Turn | None]:
        """Pair each message with a turn of its own that has had its text, if there is one."""
        found: list[_Turn | None] = []
        used = {self._holder(thread, one.message.id) for one in said}
        for one in said:
            turn = next((turn for turn in self._by_id(thread, one) if one.print in turn.prints), None)
            if turn is None and not _is_unique(one.message.id):
                for other in self._by_text(thread, one, last):
                    if other.taken != talk and other not in used and self._fits(other, one.message):
                        turn = other
                        break
            if turn is not None:
                used.add(last := turn)
            found.append(turn)
        return found

    def _by_id(self, thread: str, one: _Said) -> Iterator[_Turn]:
        message = one.message
        for name in (message.id, *one.alternatives):
            turn = self._holder(thread, name)
            if turn is None and _is_unique(name):  # a conversation that was continued in a new one shares its turns
                turn = self._turns.get(name or "")
            if turn is not None and self._same_speaker(turn, message):
                if not (name or "").isdigit() or message.at in (None, turn.at) or _is_telling(message):
                    yield turn

    def _by_text(self, thread: str, one: _Said, last: _Turn | None) -> Iterator[_Turn]:
        turns = self._threads.get(thread, [])
        start = 0 if last is None else last.position + 1
        for group in (turns[start : start + 1], min(turns, self._prints.get(one.print, []), key=len)):
            for turn in group:
                # A message with an id is not the turn of another id, but may be one that could not keep its own.
                if turn.thread == thread and one.print in turn.prints:
                    if one.message.id is None or turn.source == self._generated(thread, turn.position, one.message):
                        yield turn

    def _edited(self, talk: Talk, one: _Said, place: _Place, after: _Turn | None) -> _Turn | None:
        """Return the turn of which a message is a new version."""
        message, (thread, related, last) = one.message, place
        for name in (message.id, *one.alternatives):
            if (turn := self._holder(thread, name)) and self._same_speaker(turn, message):
                revised_below = turn.taken == talk and self._fits(turn, message) and not str(name).isdigit()
                if name != message.id or _is_unique(name) or (related and not turn.taken) or revised_below:
                    return turn
        turns, position = self._threads.get(thread, []), 0 if last is None else last.position + 1
        if last is None and after is not None:
            position = max(0, after.position - 1)
        if message.id is not None or not related or position >= len(turns):
            return None
        turn = turns[position]
        if turn.taken or not self._fits(turn, message):
            return None
        enclosed = last is not None and after is not None and after.position == position + 1
        return turn if enclosed or _is_timed(message) or _is_similar(turn, message) else None

    def _holder(self, thread: str, name: str | None) -> _Turn | None:
        turns = (self._turns.get(source) for source in ((name, f"{thread}/{name}") if name else ()))
        return next((turn for turn in turns if turn and turn.thread == thread), None)

    def _spoken(self, message: Message) -> Message:
        return replace(message, name=self._user) if message.voice is Voice.USER and not message.name else message

    def _same_speaker(self, turn: _Turn, message: Message) -> bool:
        if turn.voice is not message.voice:
            return False
        return message.voice is not Voice.USER or turn.speaker == (message.name or self._user)

    def _fits(self, turn: _Turn, message: Message) -> bool:
        return message.at in (None, turn.at) and self._same_speaker(turn, message)

    def _name(self, thread: str, message: Message) -> str:
        if message.id is not None and self._holder(thread, message.id) is None:
            for name in (message.id, f"{thread}/{message.id}"):
                if name not in self._turns and len(name) <= MAX_NAME_CHARS:
                    return name
        names = (self._generated(thread, n, message) for n in count(len(self._threads.get(thread, ()))))
        return next(name for name in names if name not in self._turns)

    def _generated(self, thread: str, position: int, message: Message) -> str:
        return make_id("t", self._scope, thread, position, message.id or "")

    def _add(self, source: str, thread: str, message: Message) -> _Turn:
        turns = self._threads.setdefault(thread, [])
        turn = self._turns[source] = _Turn(source, thread, len(turns), message.voice, message.name, message.at)
        turns.append(turn)
        self._undo += [turns.pop, partial(self._turns.pop, source)]
        return turn

    def _revise(self, turn: _Turn, fingerprint: str) -> None:
        if fingerprint not in turn.prints:
            holders = self._prints.setdefault(fingerprint, [])
            self._undo += [holders.pop, partial(setattr, turn, "prints", turn.prints)]
            turn.prints += (fingerprint,)
            holders.append(turn)

    def _take(self, turn: _Turn, talk: Talk) -> None:
        self._undo.append(partial(setattr, turn, "taken", turn.taken))
        turn.taken = talk


def _is_unique(name: str | None) -> bool:
    """Tell whether an id is random, and so means one message wherever it appears."""
    return name is not None and re.search(_UNIQUE_ID, name) is not None


def _is_timed(message: Message) -> bool:
    return message.at is not None and message.at.time() != time()


def _is_similar(turn: _Turn, message: Message) -> bool:
    return SequenceMatcher(None, turn.text[:2000].lower().split(), message.text[:2000].lower().split()).ratio() >= 0.5


def _is_telling(message: Message) -> bool:
    """Tell whether two conversations are unlikely to share this message by chance, as they may a greeting."""
    return (message.voice in (Voice.USER, Voice.NOTE)) + _is_timed(message) + (
        len(message.text.split(maxsplit=2)) > 2
    ) >= 2
