"""Questions that ask what was said, and name no topic."""

import re
from collections.abc import Iterable

from demur.core.keys.text import Span, stem, words
from demur.english import signals

_TALK = frozenset(map(stem, "talk discuss say tell mention chat conversation recap summarise summarize".split()))
_FILLERS = frozenset(map(stem, "last time earlier lately thing everything topic remind please day far".split()))
_BEFORE_A_TOPIC = re.compile(r"\b(?:about|of|regarding|discuss\w*|mention\w*|recap|summari[sz]e) $", re.IGNORECASE)


def asks_what_was_said(text: str, content: set[str], speakers: Iterable[Span]) -> bool:
    """`content` is the question's terms, less those that name a time or one of the `speakers`."""
    if content - _TALK - _FILLERS - signals.QUESTION_WORDS or _TALK.isdisjoint(map(stem, words(text))):
        return False
    is_own = signals.WE.search(text) or re.search(r"\bI\b", text, re.IGNORECASE)
    of_someone = any(is_own or _BEFORE_A_TOPIC.search(text[:start]) for start, _ in speakers)
    return not of_someone and not re.search(r"\babout (?:me|my\w*|us)\b", text, re.IGNORECASE)
