"""What a sentence says in passing, outside the clauses that it asserts."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from demur.extraction.local import english
from demur.extraction.local.clauses import Clause, Tense
from demur.extraction.local.copula import names_a_role, read_copula
from demur.extraction.local.drafting import Drafts
from demur.extraction.local.mentions import Mention
from demur.extraction.local.parse import SUBJECTS, Word
from demur.extraction.local.phrases import Complement, Tail, read_tail
from demur.extraction.local.verbs import known_relations, objects

_GONE = frozenset("sell miss lose die pass remember rid imaginary leave divorce steal total anymore longer".split())
_RECENT = timedelta(days=45)


def read_in_passing(drafts: Drafts, words: list[Word]) -> list[Mention]:
    """Add what "my wife Nadia" or "as a nurse" takes for granted, and return the speaker's own that are named."""
    present = is_about_now(words, drafts.said)
    found = []
    for tail in _own_phrases(words):
        if mention := drafts.mentions.read(tail.complements[0].phrases[0]):
            found.append(mention)
            if present and not any(word.tag == "MD" or word.lemma in english.IDLE_VERBS for word in words):
                _noun_relation(drafts, words, mention, tail)
    drafts.presuppose(present=present)
    _self_description(drafts, words)
    return found


def is_about_now(words: Sequence[Word], said: datetime) -> bool:
    """Tell whether "my car" here implies a car today. Long ago, or sold, or missed, it may be gone."""
    if any(word.lemma in _GONE for word in words) or any(
        w.dep == "neg" and w.head and w.head.lemma == "be" for w in words
    ):
        return False
    recent = any(w.lower in ("just", "recently") or (w.date and said - w.date.past.start < _RECENT) for w in words)
    return recent or not any(word.tag == "VBD" for word in words)


def _own_phrases(words: list[Word]) -> Iterator[Tail]:
    for word in words:
        if word.lower in ("my", "our") and (tail := read_tail(words[word.index :])).direct:
            yield tail


def _aside(words: list[Word]) -> Clause:
    """Return a clause for a side remark, which stands beside what is known and replaces nothing."""
    return Clause([], words[0], [], Tense.PRESENT, [], {"also"})


def _noun_relation(drafts: Drafts, words: list[Word], thing: Mention, tail: Tail) -> None:
    """Read "my job at the mill" as "I have a job at the mill", where the ontology knows that phrase."""
    link = tail.complements[0].following
    if link and thing.attribute == thing.head:
        speaker, clause, said = drafts.mentions.speaker, _aside(words), f"has a {thing.head} {link.preposition}"
        known_relations(drafts, clause, speaker, said, objects(drafts, clause, speaker, link), said=said)


def _self_description(drafts: Drafts, words: list[Word]) -> None:
    """Read "As a nurse, I ..." and "I cook a lot, being a vegan" as saying what the speaker is."""
    if any(word.tag in ("VBD", "MD") or word.dep == "neg" or word.lemma in english.IDLE_VERBS for word in words):
        return
    subject = next((word for word in words if word.dep in SUBJECTS and word.lower == "i"), None)
    for word in words[:-2] if subject else ():
        adjunct = word.index == 0 or words[word.index - 1].text == ","
        if adjunct and word.lower in ("as", "being") and words[word.index + 1].lower in ("a", "an"):
            described = read_tail(
                words[word.index + 1 : subject.index if subject and subject.index > word.index else None]
            )
            for phrase in described.direct.phrases if described.direct else ():
                role = drafts.mentions.read(phrase)
                if role and (names_a_role(role) or role.head in english.KIN | english.SOMEONE):
                    tail = Tail(complements=[Complement("", [phrase])])
                    read_copula(drafts, _aside(words), drafts.mentions.speaker, tail)
