"""The local extractor: needs no key and no network."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import groupby
from typing import TYPE_CHECKING

from demur.core.keys.text import normal
from demur.core.ontology import Ontology
from demur.core.statements import Aspect, Statement, Term, TermKind, Voice
from demur.extraction.base import Reading, Turn
from demur.extraction.local import english
from demur.extraction.local.actions import read_action
from demur.extraction.local.clauses import Clause, asserted_clauses
from demur.extraction.local.copula import read_copula
from demur.extraction.local.drafting import Drafts
from demur.extraction.local.mentions import Discourse, Mention, Mentions
from demur.extraction.local.parse import Word, parse, spell
from demur.extraction.local.passing import is_about_now, read_in_passing
from demur.extraction.local.phrases import read_tail
from demur.extraction.local.replies import full_answer, short_correction
from demur.extraction.local.segments import Segment, is_role_play, segments
from demur.extraction.local.topics import has_generic_noun, topic_after
from demur.extraction.local.verbs import declared_relation
from demur.models.parser import load_parser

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
_QUANTIFIED = "no neither nobody none every some most many all".split()
_HOUSEHOLD_VERBS = ("marry", "divorce", "live", "bear", "honeymoon")
_SEEMING = ("sounds", "looks", "seems", "feels")
_ASKED_ABOUT = re.compile(r"(?<=[a-z] )(?<!\bin )(?<!\bat )(?<!\bto )(?<!\bfrom )[A-Z][a-z]+(?: [A-Z][a-z]+)*")


class LocalExtractor:
    def __init__(self, parser: "Callable[[], Language]" = load_parser) -> None:
        self._parser = parser

    def extract(self, turns: Sequence[Turn], ontology: Ontology) -> list[Reading]:
        planned = _plan(turns, ontology)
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
            reading = _read_turn(worded, turn, view, own, ontology) if turn.known is None else Reading()
            if turn.known is not None:
                for _, words in worded:
                    with suppress(*_UNFORESEEN):
                        _follow_topic(asserted_clauses(words, ontology), turn, view)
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


def _plan(turns: Sequence[Turn], ontology: Ontology) -> list[list[Segment]]:
    """Return the segments to parse for each turn."""
    planned = []
    playing = False
    for index, turn in enumerate(turns):
        before = turns[index - 1] if index and _continues(turns[index - 1], turn) else None
        playing = playing and before is not None
        was_playing = playing
        if turn.trusted:
            playing = is_role_play(turn.text, already=playing)
        found = [] if turn.known is not None or (was_playing and playing) else segments(turn.text)
        if turn.known is None and not playing and before and before.trusted and before.speaker != turn.speaker:
            if answer := full_answer(before.text, turn.text, ontology):
                found = [answer, *(segment for segment in found if segment.span != answer.span)]
        if turn.known is not None and not playing and _may_give_topic(turn, turns[index + 1 : index + _TOPIC_TURNS]):
            found = segments(turn.text)[-_TOPIC_SEGMENTS:]
        planned.append(found)
    return planned


def _may_give_topic(turn: Turn, following: Sequence[Turn]) -> bool:
    """Tell whether a turn that is only context has to be parsed. Its claims may not name what it was about."""
    waiting = (later for later in following if later.known is None and _continues(turn, later))
    return turn.trusted and turn.voice is Voice.USER and any(has_generic_noun(later.text) for later in waiting)


def _follow_topic(clauses: Sequence[Clause], turn: Turn, discourse: Discourse) -> None:
    for clause in clauses:
        mentions = Mentions(turn.speaker, turn.addressee, discourse, turn.party)
        discourse.about = topic_after(clause, mentions, discourse.about)


def _read_turn(
    parsed: Sequence[tuple[Segment, list[Word]]],
    turn: Turn,
    discourse: Discourse,
    own: list[list[Statement]],
    ontology: Ontology,
) -> Reading:
    statements: list[Statement] = []
    for segment, words in parsed:
        try:
            own.append(_read_segment(segment, words, turn, discourse, own, ontology))
        except _UNFORESEEN as error:
            # A parse that no rule foresaw must not cost the caller the turn, or the rest of its batch.
            return Reading(error=f"The local extractor could not read this turn: {type(error).__name__}.")
        statements += own[-1]
    return Reading(_without_repeats(statements))


def _read_segment(
    segment: Segment,
    words: list[Word],
    turn: Turn,
    discourse: Discourse,
    own: Sequence[Sequence[Statement]],
    ontology: Ontology,
) -> list[Statement]:
    clauses = asserted_clauses(words, ontology)
    if all(spell(clause.subject).lower() in ("it", "that") for clause in clauses):
        if corrected := short_correction(segment, own):
            return corrected
    party = None if any(map(_is_of_household, clauses)) else turn.party
    mentions = Mentions(turn.speaker, turn.addressee, discourse, party)
    drafts = Drafts(ontology, mentions, turn.at, segment.span, segment.cue)
    subjects = []
    for clause in clauses:
        for subject in _subjects(clause, mentions):
            subjects.append(subject.term)
            read = read_copula if clause.verb.lemma == "be" else read_action
            if not declared_relation(drafts, clause, subject):
                read(drafts, clause, subject, read_tail(clause.tail))
        drafts.presuppose(present=is_about_now(words, turn.at))
        _follow_topic([clause], turn, discourse)
    subjects += [mention.term for mention in read_in_passing(drafts, words) if mention.is_person]
    people = [s.object for s in drafts.statements if s.object.type in ("person", "pet") or _is_company(s)]
    discourse.note(
        [*subjects, *people]
        if any(t.kind is not TermKind.SPEAKER for t in subjects) and not people
        else [*people, *subjects],
        drafts.statements,
    )
    # What is taken back must go before what replaces it.
    return sorted(drafts.statements, key=lambda statement: statement.aspect is not Aspect.WITHDRAWAL)


def _is_of_household(clause: Clause) -> bool:
    """Tell "we got married" and "we have two kids" from what a team does."""
    if spell(clause.subject).lower() != "we":
        return False
    direct = read_tail(clause.tail).direct
    noun = direct.phrases[0][-1] if direct else clause.verb
    domestic = noun.lemma in english.DOMESTIC - {"partner"} or noun.lower in ("married", "divorced", "engaged")
    return domestic or clause.verb.lemma in _HOUSEHOLD_VERBS


def _is_company(statement: Statement) -> bool:
    """Tell whether the object is someone whom the subject was with."""
    with_someone = statement.predicate.endswith("_with") or statement.predicate in ("met", "called", "saw")
    return with_someone and statement.object.kind is TermKind.NAME


def _subjects(clause: Clause, mentions: Mentions) -> list[Mention]:
    phrase = [word for word in clause.subject if word.date is None or len(clause.subject) > 2]
    if phrase and phrase[0].lower in _QUANTIFIED:
        return []
    if phrase and (phrase[0].lower in _SEEMING or (phrase[0].tag in ("VBZ", "VBP", "VBD") and len(phrase) > 1)):
        return []  # the parser has swallowed another clause
    if len(phrase) > 2 and phrase[0].lower == "the" and phrase[1].pos == "NUM" and phrase[-1].tag == "NNS":
        return []  # "the two boys" are known only from the talk
    if phrase and phrase[0].lower.endswith("ing") and clause.verb.lemma == "be" and not phrase[0].named:
        activity = mentions.rephrase(phrase, mentions.speaker)  # "Knitting is my passion"
        return [Mention(Term(activity, TermKind.DESCRIPTION), activity, bare=activity)] if activity else []
    if phrase and phrase[0].tag == "VBG" and len(phrase) > 1 and phrase[1].pos == "ADP":
        return []  # "Thinking of going" has lost its subject
    if (inverted := _definite_relative(phrase, clause, mentions)) is not None:
        return [inverted]
    if len(phrase) == 1 and _opens_with_name(phrase[0], clause):
        phrase[0].named = True
    parts = [list(part) for joins, part in groupby(phrase, key=lambda word: word.lower == "and") if not joins]
    if any(word.lower == "of" for word in parts[0]) if parts else True:
        parts = [phrase]
    if len(parts) > 1 and clause.verb.lower == "married":
        return []
    found = [mentions.speaker if spell(part).lower() == "me" else mentions.read(part) for part in parts]
    # "skilled coders" and "friends" are nobody in particular.
    return [m for m in found if m and (m.article or m.owner or m.value or not (m.plural and _are_people(m)))]


def _are_people(mention: Mention) -> bool:
    return mention.head in english.PEOPLE | english.SOMEONE | {"people", "folk"} or mention.head.endswith(
        ("ist", "ian")
    )


def _opens_with_name(word: Word, clause: Clause) -> bool:
    """A lone word that takes a singular verb with no article is a name, unless it is an abstraction."""
    if (
        clause.verb.lower in ("are", "were")
        or word.lower in english.FUNCTION_WORDS
        or word.lower.endswith("ing")
        or word.lemma in english.PEOPLE
    ):
        return False
    if word.lower in english.ABSTRACTIONS or (
        word.lower.endswith(("tion", "ness", "ity", "ment", "ship", "ance", "ence")) and word.pos != "PROPN"
    ):
        word.pos = "NOUN"
        return False
    return word.pos == "PROPN" or (word.text.istitle() and (word.tag != "NNS" or clause.verb.tag == "VBZ"))


def _definite_relative(phrase: list[Word], clause: Clause, mentions: Mentions) -> Mention | None:
    """Read "the company that makes Skoda" and "the city where I work" as an attribute of Skoda, or of me."""
    link = next((i for i, word in enumerate(phrase) if word.lower in ("that", "where", "who", "which")), None)
    if not link or phrase[0].lower != "the" or clause.verb.lemma != "be":
        return None
    inner = phrase[link + 1 :]
    verbs = [word for word in inner if word.pos in ("VERB", "AUX")] or [w for w in inner[1:][-1:] if not w.named]
    owner = mentions.read([word for word in inner if word not in verbs and word.tag not in ("IN", "RP")])
    if not verbs or owner is None:
        return None
    attribute = f"{spell(phrase[1:link])} {verbs[-1].lower}"
    term = Term(f"{owner.term.name}'s {attribute}", TermKind.DESCRIPTION)
    return Mention(term, spell(phrase).replace(" I ", f" {owner.shown} "), "name", owner, attribute, attribute)


def _without_repeats(statements: Sequence[Statement]) -> list[Statement]:
    unique: dict[tuple[object, ...], Statement] = {}
    for s in statements:
        unique.setdefault(
            (s.span, s.subject.key, s.predicate, normal(s.object.name), s.negated, s.aspect, s.valid_from), s
        )
    return list(unique.values())
