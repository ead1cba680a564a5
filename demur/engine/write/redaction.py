"""What a turn loses to a forgotten fact, whether it is stored already or on its way."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Generic, TypeVar

from demur.core.keys.text import Span, blanked, mentions, overlap, place_of, sentences
from demur.core.keys.tokens import key_of, runs, tokens
from demur.core.metadata import decode_metadata, encode_metadata
from demur.core.ontology import Ontology
from demur.core.records import Revision
from demur.core.statements import Statement, Term, TermKind, Voice
from demur.engine.link.facts import Turn
from demur.engine.write.drafts import Draft
from demur.english.privacy.clues import THEY, Sign, name_keys
from demur.english.privacy.giveaways import Giveaway, Known, Sentence, Way, giveaways
from demur.english.wording import sentence as worded

S = TypeVar("S", bound=Statement)

_TURNS_BACK = 12
_OPENING_WORDS = 6  # a shorter start of a sentence only leads up to the rest
_CLAUSE = re.compile(r"(?:^|(?<=[,;] )|(?<= [–—-] ))(?:(?![,;] | [–—-] ).)+")
_OWN_OPENING = re.compile(r"(?i)(?:so |but |and |also )?(?:i|we|what|how|where|when|why|can|could|should|would|any)\b")
_PLACING = frozenset("near since like right next around diagnosed plus".split())
_IN_A_LIST = re.compile(r"\b[A-Z]\w+(?:,|,? and|,? or) $")
_OPENS_A_LIST = re.compile(r"(?:,| and| or) [A-Z]\w+(?:[,.]| and| or| are)")


@dataclass
class Redaction(Generic[S]):
    """Gathers what one turn loses. `facts` are the spans that each say one thing, and so can stand alone."""

    text: str
    statements: list[S]  # those that stay, less any detail that has gone
    facts: Sequence[Span] = ()
    misread: Collection[S] = ()  # those that a later reading did not find, which are no facts of their own
    spans: set[Span] = field(default_factory=set)
    dropped: list[S] = field(default_factory=list)

    @property
    def left(self) -> str:
        return blanked(self.text, self.spans)

    @cached_property
    def _sentences(self) -> list[Span]:
        return sentences(self.text)

    def _sentences_over(self, span: Span) -> list[Span]:
        return [sentence for sentence in self._sentences if overlap(sentence, span)]

    def passages(self) -> list[str]:
        merged: list[Span] = []
        for start, end in sorted(self.spans):
            if merged and start <= merged[-1][1]:
                start, end = merged[-1][0], max(end, merged.pop()[1])
            merged.append((start, end))
        quoted = (" ".join(self.text[start:end].split()).strip(",; ") for start, end in merged)
        return [words for words in quoted if words not in ("", "and", "so", "but")]

    def remove(self, span: Span) -> None:
        """Take a stretch with whatever was read from it."""
        self.drop(lambda said: overlap(said.span, span))
        self.spans.add(span)

    def drop(self, goes: Callable[[S], object]) -> None:
        self.dropped += filter(goes, self.statements)
        self.statements = [said for said in self.statements if not goes(said)]

    def strip(self, name: str, within: Span | None = None) -> None:
        """Take a name out of the claims that have it only in a detail or in their text."""
        self.statements = [
            _without(said, name) if within is None or overlap(said.span, within) else said for said in self.statements
        ]

    def blank(self, place: Span, stands_alone: Callable[[Span], object] = bool) -> list[Span]:
        """Blank the sentences over a place, less the other things that they say. Return what went."""
        gone = []
        for start, end in self._sentences_over(place):
            is_told = self.facts or self.dropped  # what an assistant adds to a fact follows from it
            clauses = _clauses(self.text, start, end) if is_told else ()
            others = [*self.facts, *(said.span for said in self.statements), *clauses]
            spared = sorted(s for s in others if overlap(s, (start, end)) and not overlap(s, place) and stands_alone(s))
            end -= bool(spared) and self.text[end - 1] in ".!?" and place[1] < end
            for first, last in [*spared, (end, end)]:
                if self.text[start : min(first, end)].strip():
                    gone.append((start, min(first, end)))
                start = max(start, last)
        self.spans.update(gone)
        return gone

    def take(self, said: Statement, ontology: Ontology) -> None:
        """Take a statement with the words that made it, and its twins from the same words."""
        name, gist = said.object.name or said.subject.name, (said.subject, said.predicate, said.object, said.span)
        self.drop(lambda other: (other.subject, other.predicate, other.object, other.span) == gist)
        places = [place for span in self._sentences_over(said.span) for place in places_of(name, self.text, span)]
        stated = [place for place in places if overlap(place, said.span)] or places
        for place in stated or ([said.span] if said.is_claim else []):
            self.cut(place, name, lambda other: other.subject.key != said.subject.key or _is_declared(other, ontology))

    def cut(self, place: Span, name: str, is_apart: Callable[[S], bool], *, is_aside: bool = False) -> None:
        """A claim with the same value stays only if it `is_apart`: "Mei lives in Ghent", or "I love Ghent".

        A value that `is_aside` in another claim's sentence is all that the sentence loses.
        """
        key = key_of(tokens(name))

        def repeats(said: S) -> bool:
            is_another = key_of(tokens(said.object.name)) == key and said.is_claim and is_apart(said)
            is_another &= said not in self.misread
            return overlap(said.span, place) and is_about(said, name) and not is_another

        self.drop(repeats)
        is_aside &= any(overlap(said.span, place) and not is_about(said, name) for said in self.statements)
        self.spans.update([place] if is_aside else ())
        for span in [place] if is_aside else self.blank(place):
            self.strip(name, span)


def _clauses(text: str, start: int, end: int) -> Iterator[Span]:
    """Yield what stands between a sentence's commas and says something of its own, unlike "near the canal"."""
    for clause in _CLAUSE.finditer(text[start:end]):
        said = tokens(clause[0])
        is_note = len(said) > 2 and bool(said[0].stem) and not said[0].is_capital and said[0].word not in _PLACING
        is_opening = not clause.start() and len(said) > _OPENING_WORDS
        if is_note or is_opening or (len(said) > 2 and clause.start() and _OWN_OPENING.match(clause[0])):
            yield start + clause.start(), start + clause.end()


def mouth(turn: Draft | Revision) -> str:
    """Return who a sentence would come from again: its speaker, or its file."""
    return turn.session if turn.voice is Voice.DOCUMENT else turn.speaker


def _is_declared(said: Statement, ontology: Ontology) -> bool:
    return said.predicate in ontology.by_name


def places_of(name: str, text: str, within: Span) -> list[Span]:
    """Return where a value stands in a stretch of text, in any inflection or spelling."""
    start, said, key = within[0], tokens(text[slice(*within)]), key_of(tokens(name))
    found = [(start + said[a].span[0], start + said[b].span[1]) for other, a, b in runs(said) if other == key]
    return found or list(filter(None, [place_of(name, text, within)]))


def _has(text: str, name: str) -> bool:
    return bool(places_of(name, text, (0, len(text)))) or mentions(text, name)


def is_about(said: Statement, name: str) -> bool:
    """Tell whether a name is in a claim itself, and not just in a detail."""
    named = (part for term in (said.subject, said.object) for part in (term.name, term.qualifier))
    return any(_has(part, name) for part in (*named, said.wording, said.predicate.replace("_", " ")))


def _without(said: S, name: str) -> S:
    if is_about(said, name) or not any(_has(text, name) for text in (said.text, *map(" ".join, said.details))):
        return said
    details = tuple(detail for detail in said.details if not _has(" ".join(detail), name))
    plain = worded(said.subject_shown, said.wording, said.shown, negated=said.negated, ended=not said.is_claim)
    return replace(said, details=details, text=plain if _has(said.text, name) else said.text)


@dataclass
class Search:
    """Looks through turns for what some clues give away."""

    known: Known
    ontology: Ontology
    find: Callable[[str], Turn | None]  # a source's turn, as forgetting has left it
    is_held: Callable[[str], bool] = lambda _: False  # a claim names it again
    may_hold: Callable[[str], bool] = bool  # a quick test, which spares reading most sentences
    hints: bool = False  # a person's passing mention loses the word too

    def _voices(self, turn: Turn, author: str) -> tuple[str, str]:
        """Return who "I" and "you" are."""
        if turn.voice is Voice.NOTE:
            return author, author
        earlier: Turn | None = turn
        for _ in range(_TURNS_BACK if turn.voice is not Voice.DOCUMENT else 0):
            if earlier is None or (earlier := self.find(earlier.follows or "")) is None:
                break
            if earlier.voice is Voice.USER and earlier.speaker not in (turn.speaker, ""):
                return turn.speaker, earlier.speaker
        return turn.speaker, author if turn.voice is Voice.ASSISTANT else "nobody"

    def through(
        self, turn: Turn, author: str, redaction: Redaction[S], *, close: Collection[str] = (), unread: bool = False
    ) -> list[Giveaway]:
        """Redact a turn, and return what it gave away. `close` has the values that were said in the same exchange."""
        me, you = self._voices(turn, author)
        asked = self.find(turn.follows or "")
        before = Sentence(asked.text[-400:], asked.speaker, turn.speaker) if asked and asked.text.strip() else None
        recalls = unread or turn.voice in (Voice.ASSISTANT, Voice.NOTE)
        prompt = Sentence(asked.text if asked else "", "")

        def echoes(key: str) -> bool:
            if turn.voice is Voice.DOCUMENT:
                return bool(self.known(Sign.ENTITY, key))
            return key in close or bool(recalls and self.known(Sign.RARE, key) and key not in prompt.keys)

        found, text = [], redaction.left
        for start, end in sentences(text):
            said = Sentence(text[start:end], me, you)
            for giveaway in giveaways(said, before, self.known, echoes=echoes) if self.may_hold(said.text) else ():
                place = (start + giveaway.place[0], start + giveaway.place[1])
                if self._redact(giveaway._replace(place=place), redaction, is_close=giveaway.key in close):
                    found.append(giveaway._replace(place=place))
            is_heading = turn.voice is Voice.DOCUMENT and before is None
            before = said if is_heading or (turn.voice is not Voice.DOCUMENT and _has_a_subject(said)) else before
        return found

    def _redact(self, found: Giveaway, redaction: Redaction[S], *, is_close: bool) -> bool:
        (start, end), text = found.place, redaction.text
        name = text[start:end]
        here = (said for said in redaction.statements if overlap(said.span, found.place))
        claims = [said for said in here if is_about(said, name) and said not in redaction.misread]
        if found.way in (Way.OWNS, Way.STATES):
            if self._is_anothers(found, claims, name) or any(self._is_sibling(said, found.key) for said in claims):
                return False
        elif not self.known(Sign.ENTITY, found.key) and claims:
            return False
        elif found.way is Way.HINTS:
            return self.hints and self._hint(found, redaction)
        elif not is_close and (self.is_held(name) or _is_listed(text, found.place)):
            return False

        def is_apart(said: S) -> bool:
            if self.known(Sign.ENTITY, found.key) and found.way is Way.ECHOES:
                return False
            is_another = found.way is Way.STATES and not self.known(Sign.PREDICATE, found.key, said.predicate)
            return not self._is_theirs(said.subject, found.key) or (is_another and _is_declared(said, self.ontology))

        is_aside = found.way is not Way.STATES and not self.known(Sign.ENTITY, found.key)
        redaction.cut(found.place, name, is_apart, is_aside=is_aside)
        return True

    def _hint(self, found: Giveaway, redaction: Redaction[S]) -> bool:
        """Only the word goes, and a proper name only where a claim has kept it as a detail."""
        name, had = redaction.text[slice(*found.place)], redaction.statements
        redaction.strip(name, found.place)
        if goes := redaction.statements != had or bool(name.islower() and self.known(Sign.OWNED, found.key)):
            redaction.spans.add(found.place)
        return goes

    def _is_theirs(self, subject: Term, key: str) -> bool:
        return any(self.known(Sign.SUBJECT, key, name) for name in name_keys(subject))

    def _is_anothers(self, found: Giveaway, claims: Sequence[Statement], name: str) -> bool:
        """Tell whether the extractor gave the value to another subject, which it may not do with "my diabetes"."""
        is_mine = found.way is Way.OWNS and not self.known(Sign.SUBJECT, found.key, THEY)
        is_value = any(said.is_claim and _has(said.object.name, name) for said in claims)
        return is_value and not is_mine and not any(self._is_theirs(said.subject, found.key) for said in claims)

    def _is_sibling(self, said: Statement, key: str) -> bool:
        """Tell whether a claim gives the same question another answer: a denial, or "jazz dance" for "jazz"."""
        if not said.is_claim or not self.known(Sign.PREDICATE, key, said.predicate):
            return False
        last = tokens(said.object.name)[-1:]
        is_modifier = said.object.kind is not TermKind.LITERAL and not self.known(Sign.OWNED, key)
        is_other = is_modifier and key_of(last) not in key.split()
        return is_other or not self.known(Sign.DENIED if said.negated else Sign.AFFIRMED, key)

    def labels(self, turn: Turn, author: str, metadata: str) -> tuple[str, str]:
        """Return a turn's speaker and metadata, less what gives something away, as {"city": "Ghent"} does.

        The speaker of a document's section is its file and its headings.
        """
        me, you = self._voices(turn, author)
        person = you if turn.voice is Voice.ASSISTANT else me

        def echoes(key: str) -> bool:
            return bool(self.known(Sign.RARE, key)) and not self.is_held(key)

        def tells(value: object) -> bool:
            return any(giveaways(Sentence(", ".join(_leaves(value)), person, person), None, self.known, echoes=echoes))

        entries = decode_metadata(metadata).items()
        kept = dict(entry for entry in entries if not tells(entry))
        speaker = "a document" if turn.voice is Voice.DOCUMENT and tells(turn.speaker) else turn.speaker
        return speaker, metadata if len(kept) == len(entries) else encode_metadata(kept)


def _leaves(value: object) -> Iterator[str]:
    if isinstance(value, dict | list | tuple):
        parts: Iterable[object] = value.items() if isinstance(value, dict) else value
        yield from (leaf for part in parts for leaf in _leaves(part))
    else:
        yield str(value)


def _has_a_subject(said: Sentence) -> bool:
    """After "Sure!" a reply still answers the question."""
    return len(said.text.split(maxsplit=3)) > 3


def _is_listed(text: str, place: Span) -> bool:
    """Tell whether a name is one of several, as in "Bruges, Ghent and Leuven"."""
    return bool(
        _IN_A_LIST.search(text[max(0, place[0] - 40) : place[0]].partition(" ")[2])
        or _OPENS_A_LIST.match(text, place[1])
    )
