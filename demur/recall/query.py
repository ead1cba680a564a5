"""What a question asks: its entities, speakers, predicates and times. No parser is needed for this."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from demur.core.beliefs import Outlook
from demur.core.keys.lexicon import STOP_WORDS
from demur.core.keys.text import Span, name_candidates, normal, stem, terms, words
from demur.core.ontology import Ontology
from demur.core.scopes import party_of
from demur.core.statements import Term
from demur.core.validity import DAY, Window
from demur.english import questions, secrets, signals
from demur.english.dates import DateMention, find_dates
from demur.english.talk import asks_what_was_said

_LINKED_CHARS = 2_000


@dataclass(slots=True)
class Query:
    text: str
    user: str  # the key of who asks
    terms: list[str]  # stems, without the names of speakers
    spoken: str  # the text to embed: speakers become "I", as they are in their own turns
    speakers: set[str]
    entities: dict[str, str]  # key -> the words that named it
    window: Window | None = None
    time_terms: set[str] = field(default_factory=set)  # the terms that only say when
    anchor: tuple[str, str] | None = None  # "before", and the event that it names
    asks_when: bool = False
    asks_amount: bool = False
    browses: bool = False  # it asks what was said, and names no topic
    portrays: bool = False  # it asks about its speakers at large
    looks_back: bool = False
    lists: bool = False  # it asks for several things
    predicates: dict[str, set[str]] = field(default_factory=dict)  # the ontology's, and the stems that ask for each

    def asks_for(self, secret: secrets.Secret) -> bool:
        who_and_when = {*self.time_terms, *terms(" ".join(self.speakers))}
        return secrets.asks_for(self.text[:_LINKED_CHARS], secret, who_and_when)


def read_query(
    text: str,
    *,
    user: str,
    now: datetime,
    outlooks: Sequence[Outlook],
    is_speaker: Callable[[str], bool],
    ontology: Ontology,
) -> Query:
    entities: dict[str, str] = {}
    speakers: dict[Span, str] = {}
    reached = 0
    for name, span in name_candidates(text[:_LINKED_CHARS]):
        if span[0] < reached:
            continue
        declared = ontology.classify(name)
        found = [key for outlook in outlooks for key in outlook.entities(Term(declared[0] if declared else name))]
        if speaks := is_speaker(normal(name)):
            speakers[span] = normal(name)
        if found or speaks:
            entities.update(dict.fromkeys(found, name))
            reached = span[1]
    plural = bool(signals.WE.search(text))
    parties = [party for outlook in outlooks for party in party_names(outlook)] if plural else []
    for match in signals.POSSESSED.finditer(text[:_LINKED_CHARS]):
        for noun in filter(None, (match[1], match[2] and f"{match[1]} {match[2]}")):
            things = [Term(f"{owner}'s {noun}") for owner in (user, *(parties if signals.WE.match(match[0]) else ()))]
            owned = [key for outlook in outlooks for thing in things for key in outlook.entities(thing)]
            entities.update(dict.fromkeys(owned, noun))
    named = set(speakers.values())
    ours = {key: party for party in parties for outlook in outlooks for key in outlook.entities(Term(party))}
    entities = ours | entities
    if (singular := bool(signals.FIRST_PERSON.search(text))) or plural:
        entities.setdefault(normal(user), "")
        if singular or not ours:  # any member may have spoken for a workspace
            named = named or {normal(user)}

    spoken = keywords = text
    for start, end in sorted(speakers, reverse=True):
        owns = text[end : end + 2] in ("'s", "’s")
        spoken = spoken[:start] + ("my" if owns else "I") + spoken[end + 2 * owns :]
        keywords = keywords[:start] + keywords[end:]
    looks_back = questions.looks_back(text[:_LINKED_CHARS]) and not _is_of_now(text)
    content = list(dict.fromkeys(terms(questions.without_looking_back(keywords) if looks_back else keywords)))
    query = Query(
        text,
        normal(user),
        [term for term in content if term not in signals.QUESTION_WORDS] or content,
        spoken,
        named,
        entities,
    )
    query.asks_when = bool(signals.ASKS_WHEN.search(text))
    query.asks_amount = bool(signals.ASKS_AMOUNT.search(text))
    query.looks_back, query.lists = looks_back, questions.is_a_list(text)
    query.predicates = _asked_predicates(query, ontology)
    if not _is_of_now(text):
        dates = [date for date in find_dates(text[:_LINKED_CHARS], now) if date.role != "for"]
        query.window = _named_time(text, dates, now) if dates else None
        query.time_terms = {term for date in dates for term in terms(date.text)}
        if query.window is None and (anchor := signals.ANCHOR.search(text)):
            query.anchor = anchor[1].lower(), anchor[2]
    query.portrays = questions.asks_at_large(text, set(content), names_a_speaker=bool(speakers))
    query.browses = not query.portrays and asks_what_was_said(text, set(content) - query.time_terms, speakers)
    return query


def party_names(outlook: Outlook) -> list[str]:
    """Return whom "we" means in the scopes that are read."""
    return [party for ledger in outlook.ledgers if (party := party_of(ledger.scope))]


def _is_of_now(text: str) -> bool:
    return bool(signals.PRESENT.search(text)) and not questions.AND_NOW.search(text)


def _asked_predicates(query: Query, ontology: Ontology) -> dict[str, set[str]]:
    text, cues = query.text, [*ontology.cues, *questions.CUES]
    if query.looks_back:  # "When did I leave Berlin?" asks about living there
        changes = (
            (phrase, known.name) for known in ontology.by_name.values() for phrase in (*known.starts, *known.ends)
        )
        text = questions.without_looking_back(text)
        cues = [*cues, *((frozenset(terms(phrase)), name) for phrase, name in changes)]
    stems = {stem(word) for word in words(text) if word not in STOP_WORDS or word in ("from", "own")}
    asked: dict[str, set[str]] = {}
    for cue, predicate in cues:
        if cue and cue <= stems:
            asked.setdefault(predicate, set()).update(cue)
    return asked


def _named_time(text: str, dates: Sequence[DateMention], now: datetime) -> Window:
    ahead = re.search(r"\b(?:will|next|going to|upcoming|should|do|does|is|am|are)\b", text, re.IGNORECASE)
    behind = questions.PAST_TENSE.search(text)
    periods = [date.future if ahead and not behind else date.past for date in dates]
    start, end = min(p.start for p in periods).timestamp(), max(p.end for p in periods).timestamp()
    role = dates[0].role if len(dates) == 1 else "on"
    if role in ("before", "until"):
        return Window(end=start if role == "before" else end)
    if role in ("after", "since") or questions.AND_NOW.search(text):
        return Window(start, max(end, now.timestamp() + DAY))
    return Window(start, end)
