"""From the stretches that the tagger marks to entities and values."""

import re
from dataclasses import replace

from demur.core.keys.lexicon import NUMBER_WORDS
from demur.core.keys.text import Span, normal, words
from demur.core.ontology import Ontology
from demur.core.statements import PARTY, Term, TermKind
from demur.core.vocabulary import OBJECT_TYPES
from demur.english.dates import find_dates, lasting_form
from demur.extraction.base import Turn
from demur.extraction.local import english
from demur.extraction.local.mentions import PERSON, RELATIONS, Discourse, Mention, Mentions, literal
from demur.models.linking.tagger import Marks
from demur.models.linking.tags import NOUN, VERB

_OWNERS = "my|our|his|her|their|its|your"
_DETERMINER = re.compile(rf"(?:(?P<word>{_OWNERS}|an?|the|this|that|these|those) +)?(?P<rest>.*)", re.IGNORECASE | re.S)
_DETERMINER_BEFORE = re.compile(rf"\b(?:{_OWNERS}|an?|the) (?:(?:new|old|current|own) )?$", re.IGNORECASE)
_INCIDENTAL = re.compile(r"^(?:new|current|own) (?=\S)")
_AMOUNT = re.compile(
    r"(?:(?:about|around|roughly|nearly|almost|only|just|under|over|up to|at least|at most) |~)?"
    rf"(?:[-+(]?[$€£¥#]?\d|(?:{'|'.join(NUMBER_WORDS)}|half|once|twice)\b)",
    re.IGNORECASE,
)
_MYSELF = re.compile(r"\b(?:i|im|ive|me|my|myself)\b", re.IGNORECASE)
_OF_THE_BODY = ("allergy", "allergies", "intolerance", "diagnosis", "prescription", "dose", "tablets")
_BEINGS = (PERSON, "pet")
_NAMED_TYPES = (*_BEINGS, "organisation", "place", "product")


def singular(noun: str) -> str:
    """Return "sister" for "sisters", and any word for no person or pet as it is."""
    return next((one for one in (noun, noun[:-1], noun.removesuffix("ren")) if one in RELATIONS), noun)


def speaks_of_self(text: str) -> bool:
    return bool(_MYSELF.search(text))


def in_third_person(text: str) -> str:
    text = re.sub(r"(?<!\S)(?:my|our)(?= )", "their", " ".join(text.split()))
    return re.sub(r"(?<= )(?:me|us)(?!\S)", "them", text)


class Terms:
    """Reads the marked stretches of one sentence. `earlier` is what the talk was about before it."""

    def __init__(self, turn: Turn, marks: Marks, earlier: Discourse, ontology: Ontology) -> None:
        self._turn, self._marks, self._earlier, self._ontology = turn, marks, earlier, ontology
        self._mentions = Mentions(turn.speaker, turn.addressee, earlier, turn.party)
        self.speaker, self.we = self._mentions.speaker, self._mentions.we
        self._named: dict[str, Mention] = {}

    def words(self, span: Span) -> str:
        return " ".join(self._turn.text[slice(*span)].replace("’", "'").split()).strip(',;:!?"“”`*. ')

    def with_lead(self, span: Span) -> tuple[str, str]:
        """Return the word that leads up to a stretch, and the stretch with its determiner."""
        before = _DETERMINER_BEFORE.search(self._turn.text, max(0, span[0] - 20), span[0])
        start = before.start() if before else span[0]
        return "".join(words(self._turn.text[max(0, start - 20) : start])[-1:]), self.words((start, span[1]))

    def note(self, mention: Mention) -> None:
        """Make someone known to the rest of the sentence, by name and by pronoun."""
        self._named.setdefault(normal(mention.term.name), mention)

    def _pronoun(self, pronoun: str) -> Mention | None:
        if pronoun in ("me", "myself", "us"):
            return self.we if pronoun == "us" else self.speaker
        here = Discourse([[mention.term for mention in self._named.values()]])
        talk = Discourse([*self._earlier.topics, *here.topics]) if self._named else self._earlier
        return Mentions(self._turn.speaker, self._turn.addressee, talk, self._turn.party).pronoun(pronoun)

    def _parts(self, span: Span) -> tuple[str, str]:
        """Return a stretch's determiner, which may lie just before it, and the rest."""
        match = _DETERMINER.fullmatch(self.words(span))
        before = _DETERMINER_BEFORE.search(self._turn.text, max(0, span[0] - 20), span[0])
        following = words(self._turn.text[span[1] : span[1] + 20].partition(",")[0])[:1]
        if following and following[0] in _OF_THE_BODY:
            before = None  # "my peanut allergy" tells of no peanut of mine
        word = (match and match["word"]) or (before[0].split()[0] if before else "")
        return word.lower(), _INCIDENTAL.sub("", match["rest"] if match else "")

    def _entity(self, span: Span, kind: str) -> Mention | None:
        determiner, bare = self._parts(span)
        if self.words(span).lower() in english.PRONOUNS:
            return self._pronoun(self.words(span).lower())
        if not (said := words(bare)) or determiner == "your" or english.FUNCTION_WORDS.issuperset(said):
            return None
        if declared := self._ontology.classify(bare):
            return Mention(Term(declared[0], type=declared[1]), declared[0], bare=declared[0], value=True)
        if known := self._named.get(normal(bare)):
            return known
        head = singular(said[-1])
        kind = PERSON if head in english.KIN else kind
        if not determiner and len(said) == 1 and head in english.KIN and self._turn.party is None:
            determiner, bare = "my", bare.lower()  # "mum takes warfarin"
        plural = said[-1].endswith("s") and not said[-1].endswith(("ss", "us", "is")) and not bare[0].isupper()
        plural |= self._turn.text.startswith((" are ", " were "), span[1]) and said[-1].endswith("s")
        found = Mention(Term(bare, TermKind.DESCRIPTION, type=kind), bare, head, bare=bare, plural=plural)
        if determiner in _OWNERS.split("|"):
            owner = self.speaker if head in english.DOMESTIC and determiner == "our" else self._pronoun(determiner)
            return self.owned(found, owner) if owner else None
        opens = not self._turn.text[: span[0]].strip() or self._turn.text[: span[0]].rstrip()[-1] in ".!?"
        capital = any(word[0].isupper() for word in bare.split()[opens:]) or (opens and bare.istitle() and bool(kind))
        is_name = (capital and determiner not in ("a", "an")) or (
            kind in _NAMED_TYPES and not determiner and not plural
        )
        article = determiner if determiner in ("a", "an") else "the" * bool(determiner)
        shown = f"{article} {bare}".strip()
        if is_name and head not in RELATIONS and "'s " not in bare:
            return replace(found, term=Term(bare, type=kind), shown=shown, article=article, plural=False, value=True)
        return replace(found, shown=shown, article=article)

    @staticmethod
    def owned(thing: Mention, owner: Mention) -> Mention:
        noun = english.SAME_RELATION.get(thing.bare.lower(), thing.bare)
        several = thing.head in english.ACQUAINTANCES and not thing.plural
        name = f"a {noun} of {owner.term.name}" if several else f"{owner.term.name}'s {noun}"
        term = Term(name, TermKind.DESCRIPTION, type=thing.term.type)
        return replace(thing, term=term, shown=f"{owner.shown}'s {thing.bare}", owner=owner, article="")

    def subject(self, span: Span) -> Mention | None:
        """Return None for a subject that would mean nothing outside the talk."""
        found = self._entity(span, self._marks.type_of(span))
        if found is not None and _AMOUNT.match(found.bare) and not found.term.type:
            return None
        if found is None or found.term.type or " " in found.bare or found.owner:
            return found
        return None if found.head in english.VAGUE_NOUNS | english.EMPTY_NOUNS else found

    def value(self, span: Span, predicate: str, *, past: bool) -> Mention | None:
        text = self.words(span)
        if predicate == "plans_to":
            return literal(in_third_person(text))
        dates = find_dates(f"on {text}", self._turn.at)
        if len(dates) == 1 and dates[0].role == "on" and (not text.isalpha() or not self._marks.type_of(span)):
            if len(dates[0].text) >= len(text.removeprefix("the ")) and not text.isdigit():
                return literal(lasting_form(dates[0], past=past))
        kind = self._marks.type_of(span)
        if _AMOUNT.match(text) and (not kind or kind in _BEINGS or " " not in text or text.islower()):
            return literal(in_third_person(text))
        if (found := self._entity(span, kind or OBJECT_TYPES.get(predicate, ""))) is None:
            return None
        is_own = found.term.type in (*_BEINGS, "project", "event") and predicate not in ("owns", "has")
        if found.owner and found.owner.is_person and not is_own:
            bare = found.bare.removesuffix(" job") if predicate == "has_role" else found.bare
            shown = (
                found.shown if predicate in (NOUN, VERB, "likes") or (predicate == "uses" and bare.islower()) else bare
            )
            found = replace(found, term=replace(found.term, name=bare), shown=shown)  # "my Gaggia" is a Gaggia
        name, shown = in_third_person(found.term.name), in_third_person(found.shown)
        return replace(found, term=replace(found.term, name=name), shown=shown)

    def related(self, owner: Mention, role: str, someone: Mention) -> Mention:
        """Return a named person or pet as someone's sister, dentist or dog, which tells them from namesakes."""
        term = replace(someone.term, qualifier=f"{owner.term.name}'s {english.SAME_RELATION.get(role, role)}")
        self._named[normal(term.name)] = found = replace(someone, term=term)
        return found


def is_party(mention: Mention) -> bool:
    return mention.term.type == PARTY
