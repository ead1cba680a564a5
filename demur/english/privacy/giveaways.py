"""Telling a sentence that gives a forgotten fact away from one that merely has the same word in it."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from demur.core.keys.lexicon import PREPOSITIONS
from demur.core.keys.text import Span
from demur.core.keys.tokens import Token, key_of, runs, tokens
from demur.core.statements import INSTRUCTS
from demur.english import signals
from demur.english.naming import reads_as_name
from demur.english.privacy import people
from demur.english.privacy.clues import THEY, WE, Sign

# Takes the parts of a clue, and returns the tombstones that have it.
Known = Callable[..., set[str]]

_SHORT_ANSWER_WORDS = 4
_NEAR_WORDS = 6  # a number belongs to a topic only this close to it
ADVICE = re.compile(r"(?i)\byou(?: can| could| should| might| may| will| would| need|['’]ll)\b(?! (?:not|avoid))")
_POSSESSIVE = frozenset("my your our his her their 's".split())
_BEING = frozenset("am are is was were be been 'm 're 's im".split())
_HAVING = frozenset("have has had 've ive got".split())
_PASSED_OVER = frozenset("a an the on also still now already really do does that".split())


class Way(Enum):
    """How a sentence gives a fact away."""

    OWNS = auto()  # "my diabetes", "you have diabetes"
    STATES = auto()  # "your PIN is 4821"
    ECHOES = auto()  # it names the value, which can only have come from the fact
    HINTS = auto()  # its subject names the value in passing


class Giveaway(NamedTuple):
    way: Way
    key: str
    place: Span  # in the sentence


@dataclass(frozen=True)
class Sentence:
    text: str
    me: str  # who "I" is
    you: str = ""

    @cached_property
    def tokens(self) -> list[Token]:
        return tokens(self.text)

    @cached_property
    def runs(self) -> list[tuple[str, int, int]]:
        return list(runs(self.tokens))

    @cached_property
    def keys(self) -> set[str]:
        return {key for key, _, _ in self.runs}

    def place(self, first: int, last: int) -> Span:
        return self.tokens[first].span[0], self.tokens[last].span[1]

    def person(self, word: str) -> set[str]:
        """Return the keys of whom a word such as "my" means."""
        if word in people.YOU or word == "user":
            return {key_of(tokens(self.you or self.me)), WE}
        if word in people.ME | people.US:
            return {key_of(tokens(self.me)), *([WE] if word in people.US else [])}
        return set()


def giveaways(
    sentence: Sentence, before: Sentence | None, known: Known, *, echoes: Callable[[str], bool]
) -> Iterator[Giveaway]:
    """Yield where a sentence gives something away. `before` is the one that it follows or answers.

    `echoes` takes a value's key, and tells whether the speaker can have the value from nowhere but the fact.
    """
    taken = -1
    for key, first, last in sentence.runs:
        if first > taken and known(Sign.VALUE, key):
            reading = _Mention(sentence, before, known, key, first, last)
            if reading.is_the_value() and (way := reading.way(echoes(key))):
                yield Giveaway(way, key, sentence.place(first, last))
                taken = last


def is_in_longer_name(said: Sequence[Token], position: int, belongs: Callable[[Token], object]) -> bool:
    """Tell "New York" from "York", and "Nadia Petrov" from "Nadia". Words that `belong` make no other name."""
    # The first word of a sentence or a heading has its capital anyway.
    opens = position < 2 or said[position - 1].span[0] - said[position - 2].span[1] > 1
    return any(
        b.span[0] - a.span[1] == 1
        and all(t.is_capital and t.stem and t.word not in people.TITLES and not belongs(t) for t in (a, b))
        for a, b in pairwise(said[position - (not opens) : position + 2])
    )


@dataclass
class _Mention:
    sentence: Sentence
    before: Sentence | None
    known: Known
    key: str
    first: int
    last: int

    def _has(self, sign: Sign, *word: str) -> bool:
        return bool(self.known(sign, self.key, *word))

    def _is_topic(self, token: Token) -> bool:
        return bool(token.stem) and self._has(Sign.TOPIC, token.stem)

    def _is_subject(self, keys: set[str]) -> bool:
        return any(self._has(Sign.SUBJECT, key) for key in keys)

    @property
    def _is_number(self) -> bool:
        return self.key[0].isdigit() and " " not in self.key

    def is_the_value(self) -> bool:
        said = self.sentence.tokens
        if self._has(Sign.ENTITY) and not reads_as_name(self.sentence.text, self.sentence.place(self.first, self.last)):
            return False
        if self.first == self.last and is_in_longer_name(said, self.first, self._is_topic):
            return False
        # "Black tea" is not the "tea" of "green tea".
        modifier = said[self.first - 1] if self.first else None
        is_bare = modifier is None or not modifier.stem or self._is_topic(modifier) or said[self.first].is_capital
        return is_bare or self._is_number or " " in self.key or self._has(Sign.WHOLE)

    def way(self, echoes: bool) -> Way | None:
        if self._has(Sign.UNIQUE):
            return Way.STATES
        about, is_own = self._about()
        is_obeyed = self._has(Sign.PREDICATE, INSTRUCTS) and self._is_subject(self.sentence.person("you"))
        is_theirs = is_obeyed or self._is_subject(about)  # "I will answer in French" is about the user
        if self._has(Sign.AFFIRMED) or signals.DENIAL.search(self.sentence.text):
            if self._has(Sign.OWNED) and self._is_owned():
                return Way.OWNS
            # "The code is 7305" needs no "your", but "this page uses Bootstrap" does.
            is_said = self._is_number or self._has(Sign.SINGLE) or self._is_answer(is_own)
            is_said |= is_own and not ADVICE.search(self.sentence.text)
            if ((is_theirs and is_said) or self._is_subject(self.sentence.keys)) and self._has_topic(is_own):
                return Way.STATES
        is_chance = self._is_number and not self._has(Sign.RARE) and self._counts()
        if echoes and not is_chance and (is_theirs or not is_own or self._has(Sign.ENTITY)):
            return Way.ECHOES
        is_told = is_own or not self.sentence.text.endswith("?")
        return Way.HINTS if is_theirs and is_told and self._has(Sign.RARE) else None

    def _about(self) -> tuple[set[str], bool]:
        """Return whom the value is said of, and whether the sentence itself tells."""
        sentence, before = self.sentence, self.before
        around = [*reversed(range(self.first)), *range(self.last + 1, len(sentence.tokens))]
        if (found := self._referent(sentence, around)) is not None:
            return found, True
        found = self._referent(before, reversed(range(len(before.tokens)))) if before else None
        present = sentence.person("i") | sentence.person("you") | (before.keys if before else set())
        return present if found is None else found, False

    def _referent(self, sentence: Sentence, positions: Sequence[int] | Iterator[int]) -> set[str] | None:
        said = sentence.tokens
        for position in positions:
            token = said[position]
            if found := sentence.person(token.word):
                return found
            if token.word in people.SHE | people.HE | people.THEY:
                around = [sentence, *filter(None, [self.before])]
                is_open = not any(people.is_someone(one.tokens, n) for one in around for n in range(len(one.tokens)))
                others = {key for one in around for key in one.keys} | ({THEY} if is_open else set())
                return others - sentence.person("i") - sentence.person("you")
            is_company = any(other.word == "with" for other in said[max(0, position - 2) : position])
            if people.is_someone(said, position) and not is_company and not self._is_topic(token):
                return {key for key, _, last in sentence.runs if last == position}
        return None

    def _has_topic(self, is_own: bool) -> bool:
        said = self.sentence.tokens
        near = said[max(0, self.first - _NEAR_WORDS) : self.last + 1 + _NEAR_WORDS] if self._is_number else said
        asked = self.before.tokens if self.before and self._is_answer(is_own) else []
        return any(map(self._is_topic, (*near, *asked)))

    def _is_answer(self, is_own: bool) -> bool:
        said, before = self.sentence.tokens, self.before
        rest = sum(bool(token.stem) for token in (*said[: self.first], *said[self.last + 1 :]))
        is_short = rest < _SHORT_ANSWER_WORDS - is_own and not (self._is_number and self._counts())
        return is_short and before is not None and before.me != self.sentence.me

    def _counts(self) -> bool:
        """Tell "12 eggs" and "at 12" from "12"."""
        said = self.sentence.tokens
        last, after = said[self.last], said[self.last + 1 : self.last + 2]
        is_placed = self.first > 1 and said[self.first - 1].word in PREPOSITIONS
        return is_placed or any(token.stem and token.span[0] - last.span[1] <= 1 for token in after)

    def _is_owned(self) -> bool:
        """Tell whether the value stands right after "my", "I have", "Mei is" or "as a"."""
        sentence, said = self.sentence, self.sentence.tokens
        head = list(range(self.first))
        for _ in range(0 if said[self.first].is_capital or self._is_number else 2):
            if head and said[head[-1]].stem and not said[head[-1]].word.endswith(("ing", "ed", "s", "got")):
                if not people.is_someone(said, head[-1]):
                    head.pop()  # "my mild diabetes"
        if self._is_number and self._counts():
            return False
        head = [position for position in head if said[position].word not in _PASSED_OVER]
        link = said[head[-1]].word if head else ""
        if link in ("as", "being", "having") and len(head) == 1:
            return not self._is_number and self._is_subject(self._about()[0])
        if link not in (_BEING if self._is_number else _POSSESSIVE | _BEING | _HAVING):
            return False
        while len(head) > 1 and said[head[-1]].word in (_BEING | _HAVING) - people.ME:
            head.pop()
        named = {key for key, _, last in sentence.runs if last == head[-1]}
        is_pronoun = said[head[-1]].word in people.SHE | people.HE
        return self._is_subject(self._about()[0] if is_pronoun else named | sentence.person(said[head[-1]].word))
