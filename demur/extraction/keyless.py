"""The local extractor, which needs no key and no network: rules of grammar and a learned tagger read each turn."""

import logging
import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import groupby
from math import inf
from typing import TYPE_CHECKING

from demur.core.errors import ModelError
from demur.core.keys.text import Span, normal, place_of
from demur.core.ontology import Ontology
from demur.core.statements import Statement, Term, Voice
from demur.extraction.base import Reading, Turn
from demur.extraction.learned.merging import merged
from demur.extraction.learned.statements import Sentence
from demur.extraction.learned.terms import Terms
from demur.extraction.local.clauses import asserted_clauses
from demur.extraction.local.grammar import follow_topic, read_segment
from demur.extraction.local.mentions import Discourse
from demur.extraction.local.parse import Word, parse
from demur.extraction.local.replies import full_answer
from demur.extraction.local.segments import Segment, is_role_play, own_words, segments
from demur.extraction.local.topics import has_generic_noun
from demur.models.linking.tagger import Marks, tag
from demur.models.linking.tags import Tagged
from demur.models.parser import load_parser, verb_lemma

if TYPE_CHECKING:
    from spacy.language import Language

# After a longer silence, a pronoun or a short answer no longer points back.
CONTEXT_SECONDS = 6 * 3600
# A topic lapses sooner, since "the deadline" makes sense without one.
TOPIC_SECONDS = 30 * 60
# How much of what was read before is parsed again for its topic.
_TOPIC_TURNS = 6
_TOPIC_SEGMENTS = 6

_UNFORESEEN = (LookupError, ValueError, RecursionError)
_ASKED_ABOUT = re.compile(r"(?<=[a-z] )(?<!\bin )(?<!\bat )(?<!\bto )(?<!\bfrom )[A-Z][a-z]+(?: [A-Z][a-z]+)*")


class LocalExtractor:
    """The default extractor. It reads English.

    Args:
        parser: Returns the spaCy pipeline to read with. It is called at each use.
    """

    def __init__(self, parser: "Callable[[], Language]" = load_parser) -> None:
        self._parser = parser

    def _lemma(self, verb: str) -> str:
        return verb_lemma(verb, self._parser())

    def extract(self, turns: Sequence[Turn], ontology: Ontology) -> list[Reading]:
        """Return a reading for each of the consecutive turns of one conversation.

        Args:
            turns: In the order said. One whose `known` is set is only context, and its reading is empty.
            ontology: The predicates and entity types to use.
        """
        planned, spoken = _plan(turns, ontology)
        marks = _marks(spoken)
        flat = [(segment.text, turn.at) for turn, found in zip(turns, planned, strict=True) for segment in found]
        parsed = iter(parse(flat, ontology, self._parser()) if flat else ())
        readings = []
        discourse = Discourse()
        history: dict[str, list[list[Statement]]] = {}
        for index, (turn, found) in enumerate(zip(turns, planned, strict=True)):
            if index and not _continues(turns[index - 1], turn):
                discourse = Discourse()
            elif index and (turn.at - turns[index - 1].at).total_seconds() > TOPIC_SECONDS:
                discourse.about = None
            view, own = (discourse, history.setdefault(turn.speaker, [])) if turn.trusted else (Discourse(), [])
            worded = [(segment, next(parsed)) for segment in found]
            reader = _Reader(turn, marks[index], view, own, ontology, self._lemma)
            reading = reader.read(worded) if turn.known is None else Reading()
            if turn.known is not None:
                for _, words in worded:
                    with suppress(*_UNFORESEEN):
                        follow_topic(asserted_clauses(words, ontology), turn, view)
                for _, known in groupby(turn.known, key=lambda statement: statement.span):
                    own.append(list(known))
                    view.note_statements(own[-1])
            if turn.text.rstrip().endswith("?") and (names := _ASKED_ABOUT.findall(turn.text[-300:])):
                others = {normal(other.speaker) for other in turns[max(0, index - 1) : index + 2]}
                view.note(Term(name) for name in names if normal(name) not in others)
            readings.append(reading)
        return readings


def _continues(before: Turn, turn: Turn) -> bool:
    return 0 <= (turn.at - before.at).total_seconds() <= CONTEXT_SECONDS


def _plan(turns: Sequence[Turn], ontology: Ontology) -> tuple[list[list[Segment]], list[str]]:
    """Return for each turn the segments to parse, and the text to tag."""
    planned, spoken = [], []
    playing = False
    for index, turn in enumerate(turns):
        before = turns[index - 1] if index and _continues(turns[index - 1], turn) else None
        playing = playing and before is not None
        was_playing = playing
        if turn.trusted:
            playing = is_role_play(turn.text, already=playing)
        text = "" if turn.known is not None or (was_playing and playing) else turn.text
        found = segments(text)
        spoken.append(own_words(text))
        if turn.known is None and not playing and before and before.trusted and before.speaker != turn.speaker:
            if answer := full_answer(before.text, turn.text, ontology):
                found = [answer, *(segment for segment in found if segment.span != answer.span)]
        if turn.known is not None and not playing and _may_give_topic(turn, turns[index + 1 : index + _TOPIC_TURNS]):
            found = segments(turn.text)[-_TOPIC_SEGMENTS:]
        planned.append(found)
    return planned, spoken


def _marks(texts: Sequence[str]) -> list[Marks]:
    try:
        return tag(texts) if any(texts) else [Marks() for _ in texts]
    except ModelError as error:
        logging.getLogger("demur").warning("Turns are read without the tagger, until reextract(): %s", error)
        return [Marks() for _ in texts]


def _may_give_topic(turn: Turn, following: Sequence[Turn]) -> bool:
    """Tell whether a turn that is only context has to be parsed. Its claims may not name what it was about."""
    waiting = (later for later in following if later.known is None and _continues(turn, later))
    return turn.trusted and turn.voice is Voice.USER and any(has_generic_noun(later.text) for later in waiting)


@dataclass
class _Reader:
    """Reads one turn, sentence by sentence. `own` is what its speaker's earlier segments gave."""

    turn: Turn
    marks: Marks
    discourse: Discourse
    own: list[list[Statement]]
    ontology: Ontology
    lemma: Callable[[str], str]

    def read(self, parsed: Sequence[tuple[Segment, list[Word]]]) -> Reading:
        by_sentence: dict[Span, list[tuple[Segment, list[Word]]]] = {}
        for segment, words in parsed:
            by_sentence.setdefault(segment.span, []).append((segment, words))
        tagged: dict[Span, list[Tagged]] = {}
        spans = sorted({*by_sentence, *self.marks.sentences})
        for claim in self.marks.claims():
            tagged.setdefault(spans[bisect_right(spans, (claim.object[0], inf)) - 1], []).append(claim)
        try:
            found = [self._sentence(span, by_sentence.get(span, []), tagged.get(span, [])) for span in spans]
        except _UNFORESEEN as error:
            # A parse that no rule foresaw must not cost the caller the turn, or the rest of its batch.
            return Reading(error=f"The local extractor could not read this turn: {type(error).__name__}.")
        return Reading(_without_repeats([statement for statements in found for statement in statements]))

    def _sentence(
        self, span: Span, parsed: Sequence[tuple[Segment, list[Word]]], tagged: Sequence[Tagged]
    ) -> list[Statement]:
        def type_of(name: str) -> str:
            return self.marks.type_of(at) if (at := place_of(name, turn.text, span)) else ""

        turn, ontology, first = self.turn, self.ontology, len(self.own)
        terms = Terms(turn, self.marks, replace(self.discourse), ontology)
        for segment, words in parsed:
            self.own.append(read_segment(segment, words, turn, self.discourse, self.own, ontology, type_of))
        ruled = [statement for statements in self.own[first:] for statement in statements]
        learned = Sentence(turn, span, terms, ontology, self.lemma).read(tagged)
        statements = merged(ruled, learned, turn.text, self.marks, ontology)
        if statements != ruled:
            self.own[first:] = [statements]
            self.discourse.revise(statements, replacing=bool(parsed))
        return statements


def _without_repeats(statements: Sequence[Statement]) -> list[Statement]:
    unique: dict[tuple[object, ...], Statement] = {}
    for s in statements:
        unique.setdefault(
            (s.span, s.subject.key, s.predicate, normal(s.object.name), s.negated, s.aspect, s.valid_from), s
        )
    return list(unique.values())
