"""The thing being talked about, to which a generic noun like "the port" or "my order number" belongs."""

from demur.core.keys.text import words
from demur.core.statements import TermKind
from demur.extraction.local import english
from demur.extraction.local.clauses import Clause
from demur.extraction.local.mentions import RELATIONS, Mention, Mentions
from demur.extraction.local.parse import is_identifier, spell
from demur.extraction.local.phrases import Phrase, is_vague, read_tail

_GENERIC = english.ATTRIBUTES | english.FACETS | english.EPISODES
_MODIFIERS = _GENERIC | english.DEALINGS | set("new current main real only root default due start end".split())
_REFERENCES = ("number", "no", "id", "code", "reference", "ref")
# What only a thing is said to do. A bare name may otherwise be a person's.
_OF_THINGS = frozenset("implement deploy host build launch ship release crash listen expose depend".split())
_DONE_TO_THINGS = _OF_THINGS | frozenset(
    "set install configure restart upgrade update migrate fix create add use run start order buy book".split()
)


def has_generic_noun(text: str) -> bool:
    return not _GENERIC.isdisjoint(words(text))


def is_generic(noun: Mention) -> bool:
    """Tell "the port", "the rate limit" and "my order number" from "the launch budget" and "my phone number"."""
    *modifiers, head = noun.bare.lower().split() or [""]
    if noun.owner is not None:
        return noun.owner.is_person and head in _REFERENCES and len(modifiers) == 1 and modifiers[0] in english.DEALINGS
    return noun.article == "the" and head in _GENERIC and _MODIFIERS.issuperset(modifiers) and not noun.is_named


def is_episode(noun: Mention) -> bool:
    """Tell whether a noun is for something that comes up again and again, and is another one each time."""
    said = noun.bare.lower().split()
    return is_generic(noun) and (said[-1] in english.EPISODES or said[-2:] in (["error", "code"], ["exit", "code"]))


def topic_after(clause: Clause, mentions: Mentions, before: Mention | None) -> Mention | None:
    """Return the thing that a clause is about: its subject, or else what someone did something to."""
    subject = mentions.read(clause.subject)
    last = clause.subject[-1]
    if last.lower in ("it", "that", "this") or (last.lemma in _GENERIC and not last.named):
        return before  # it says more of the same thing
    if clause.verb.lemma in english.INFORMING_VERBS and not clause.passive:
        return None  # "I checked the wiki" tells how the speaker knows
    if subject is not None and _is_thing(subject, clause.subject):
        if not _is_bare_name(subject) or _acts_as_thing(clause):
            return subject
    if clause.verb.lemma == "be":
        return None
    for complement in read_tail(clause.tail).complements[:1]:
        phrase = complement.phrases[0]
        if spell(phrase).lower() == "it" or phrase[-1].lemma in english.ATTRIBUTES | english.FACETS:
            return before
        if complement.preposition in ("", "on") and len(complement.phrases) == 1 and not complement.activity:
            found = mentions.read(phrase)
            if found is not None and _is_thing(found, phrase):
                handled = clause.verb.lemma in _DONE_TO_THINGS or complement.preposition == "on"
                return found if handled or not _is_bare_name(found) else None
    return None


def _is_thing(mention: Mention, phrase: Phrase) -> bool:
    if mention.is_person or mention.term.kind is TermKind.LITERAL or phrase[-1].lower in english.PRONOUNS:
        return False
    particular = mention.is_named or mention.article in ("the", "a", "an") or mention.owner is not None
    other = mention.head in RELATIONS or mention.head in english.SOURCES or mention.head in english.EPISODES
    return particular and not other and (not is_vague(phrase) or " " in mention.bare)


def _is_bare_name(mention: Mention) -> bool:
    """Tell whether a name could be a person's or a town's, for all that its form shows."""
    marked = mention.term.type or is_identifier(mention.bare) or mention.shown.lower().startswith(("the ", "project "))
    return mention.is_named and not marked


def _acts_as_thing(clause: Clause) -> bool:
    if clause.verb.lemma == "be":  # "Heron is our billing service"
        return any(word.dep == "attr" and word.lemma in english.SYSTEMS for word in clause.tail)
    used = clause.verb.lemma in _OF_THINGS or clause.verb.lemma in ("write", "run")
    return used and clause.verb.child("dobj") is None
