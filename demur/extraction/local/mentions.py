"""From noun phrases to entities, with the speaker and the talk so far in view."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from demur.core.keys.lexicon import NUMBER_WORDS
from demur.core.keys.text import normal, words
from demur.core.statements import ENTITY_TYPES, PARTY, Statement, Term, TermKind
from demur.core.vocabulary import OBJECT_TYPES
from demur.extraction.local import english
from demur.extraction.local.parse import Word, spell
from demur.extraction.local.phrases import MAX_PHRASE_WORDS, Phrase, describe, without_emphasis

PERSON = "person"
RELATIONS = english.PEOPLE | english.PETS

_QUANTIFIERS = frozenset("a an the some any no all both".split())
_POINTERS = frozenset("this that these those such your another other what whatever".split())
_PORTIONS = frozenset("lot lots ton tons bunch couple plenty bit kind kinds sort type types all some".split())
_INCIDENTAL = frozenset("new own current dear lovely beautiful good best close".split())
_SENTENCES_REMEMBERED = 5
# As objects, these are seldom what a later "it" means.
_SCENERY = frozenset((*ENTITY_TYPES, "event", *OBJECT_TYPES.values())) - {PERSON}


@dataclass(frozen=True, slots=True)
class Mention:
    term: Term
    shown: str  # as it reads in a claim's text
    head: str = ""  # the lemma of its main noun
    owner: "Mention | None" = None  # "my locker", "the capital of France"
    attribute: str = ""  # what it is to its owner
    bare: str = ""  # without its owner or article
    article: str = ""
    plural: bool = False
    value: bool = False  # a name, number or identifier: something that can fill an attribute
    quality: bool = False  # an adjective
    pronoun: bool = False
    specific: bool = False  # another noun or a number says which kind: "my chess club"

    @property
    def is_person(self) -> bool:
        return self.term.kind is TermKind.SPEAKER or self.term.type in (PERSON, PARTY)

    @property
    def is_named(self) -> bool:
        return self.term.kind in (TermKind.NAME, TermKind.SPEAKER)


def possessive(owner: Mention) -> str:
    return owner.shown + ("'" if owner.plural and owner.shown.endswith("s") else "'s")


def speaker_mention(name: str) -> Mention:
    return Mention(Term(name, TermKind.SPEAKER, type=PERSON), name, bare=name)


def literal(text: str, *, quality: bool = False) -> Mention:
    return Mention(Term(text, TermKind.LITERAL), text, bare=text, value=not quality, quality=quality)


@dataclass
class Discourse:
    """What the preceding sentences were about, the latest last. Each lists its subject first."""

    topics: list[list[Term]] = field(default_factory=list)
    about: Mention | None = None  # the thing that "the port" or "the owner" would belong to

    def note(self, terms: Iterable[Term], statements: Sequence[Statement] = ()) -> None:
        kept = [term for term in terms if term.kind in (TermKind.NAME, TermKind.DESCRIPTION) and term.type != PARTY]
        # After "my parents met Tom and Ann" or "my sons keep bees", "they" may be either.
        others = [s.object for s in statements if _is_group(s.subject) and s.predicate not in ("has_role", "is_a")]
        if len(others) > 1 or any(other.name.endswith("s") for other in others):
            kept = [term for term in kept if not _is_group(term)]
        self.topics = [
            *self.topics[1 - _SENTENCES_REMEMBERED :],
            list({term.key: term for term in kept}.values()),
        ]

    def note_statements(self, statements: Sequence[Statement]) -> None:
        terms = [statement.subject for statement in statements]
        named = (s.object for s in statements if s.object.type not in ("", *_SCENERY) or s.predicate == "owns")
        self.note([*terms, *named], statements)

    def revise(self, statements: Sequence[Statement], *, replacing: bool) -> None:
        """Take in more that was found in the last sentence. Unless `replacing`, nothing of it had been noted."""
        noted = self.topics[-1] if replacing and self.topics else []
        self.topics = self.topics[: -1 if noted else None]
        self.note_statements(statements)
        self.topics[-1] = list({term.key: term for term in (*noted, *self.topics[-1])}.values())

    def person(self, pronoun: str) -> Term | None:
        """Return whom "he" or "she" means, unless the last sentence to name someone named two."""
        unfit = english.MALE if pronoun in ("she", "her") else english.FEMALE
        for terms in reversed(self.topics):
            fitting = [t for t in terms if _may_be_someone(t) and unfit.isdisjoint(words(t.qualifier or t.name))]
            if fitting:
                return fitting[0] if len(fitting) == 1 else None
        return None

    def group(self) -> Term | None:
        """Return whom "they" means, if the last sentence spoke of someone's parents or cats and of nothing else."""
        terms = self.topics[-1] if self.topics else []
        return terms[0] if len(terms) == 1 and _is_group(terms[0]) else None

    def thing(self) -> Term | None:
        things = [term for term in (self.topics[-1] if self.topics else ()) if term.type != PERSON]
        return things[0] if len(things) == 1 else None


def _is_group(term: Term) -> bool:
    noun = term.name.rpartition(" ")[2]
    plural = noun == "children" or (noun.endswith("s") and noun[:-1] in RELATIONS)
    return plural and term.kind is TermKind.DESCRIPTION and term.type in (PERSON, "pet")


def _may_be_someone(term: Term) -> bool:
    if _is_group(term):
        return False
    if term.type:
        return term.type in (PERSON, "pet")
    return term.kind is TermKind.NAME and not any(map(str.isdigit, term.name))


class Mentions:
    """Reads the noun phrases of one turn."""

    def __init__(self, speaker: str, addressee: str | None, discourse: Discourse, party: str | None = None) -> None:
        self.speaker = speaker_mention(speaker)
        self.we = Mention(Term(party, type=PARTY), party, bare=party) if party else self.speaker
        self._addressee = speaker_mention(addressee) if addressee else None
        self._discourse = discourse
        self.introduced: list[Mention] = []  # the phrases that presuppose a relation: "my wife Nadia"

    @property
    def topic(self) -> Mention | None:
        return self._discourse.about

    def read(self, phrase: Phrase, naming: Word | None = None) -> Mention | None:
        """Return what a phrase refers to, or None if it does not stand on its own."""
        phrase = [
            replace(word, spaced=True) if after.text == "," else word
            for word, after in zip(phrase, [*phrase[1:], *phrase[:1]], strict=True)
            if word.text != ","
        ]
        phrase = without_emphasis(phrase)
        if not phrase or len(phrase) > MAX_PHRASE_WORDS:
            return None
        if len(phrase) == 1 and phrase[0].lower in english.PRONOUNS and not phrase[0].named:
            return self.pronoun(phrase[0].lower)
        if phrase[0].pos == "PROPN" and len(phrase) > 2 and phrase[1].tag == "PRP$":
            phrase = [*phrase[1:], phrase[0]]  # "Nadia, my wife"
        if naming is not None:
            phrase = [*phrase, replace(naming, named=True)]
        mention = self._partitive(phrase) or self._possessed(phrase) or self._plain(phrase)
        if mention is not None and mention.owner is not None:
            self.introduced.append(mention)
        return mention

    def pronoun(self, pronoun: str) -> Mention | None:
        if pronoun in ("i", "my"):
            return self.speaker
        if pronoun in ("we", "our"):
            return self.we
        if pronoun in ("you", "u", "your"):
            return self._addressee and replace(self._addressee, pronoun=True)
        if pronoun == "they":
            term = self._discourse.group()
            return Mention(term, term.name, bare=term.name, plural=True, value=True) if term else None
        if pronoun in ("he", "she", "his", "her", "him"):
            term = self._discourse.person(pronoun)
        else:
            term = self._discourse.thing() if pronoun in ("it", "its") else None
        if term is None:
            return None
        return Mention(term, term.name, bare=term.name, pronoun=pronoun in ("it", "its"), value=True)

    def _partitive(self, phrase: Phrase) -> Mention | None:
        """Read "the X of Y": a portion, a classified name, or an attribute of Y."""
        split = next((i for i, w in enumerate(phrase) if i and w.lower in ("of", "for", "in") and not w.named), None)
        if split is None or split + 1 == len(phrase):
            return None
        left, noun = phrase[:split], phrase[split - 1]
        if noun.named:  # a title: "Blood on the Tracks"
            return self._name(spell(phrase), noun) if phrase[-1].named else None
        inner = self.read(phrase[split + 1 :])
        if inner is not None and noun.lower == "one" and inner.owner is not None and inner.plural:
            return replace(inner, shown=f"one of {inner.shown}")
        if inner is not None and noun.lower == "more" and inner.article in ("a", "an"):
            return inner  # "more of a reader"
        if inner is None or (
            noun.lower in _PORTIONS and not any(w.pos == "NOUN" or w.tag == "PRP$" for w in left[:-1])
        ):
            return inner
        if left[0].lower != "the":
            return None
        if noun.lemma in english.CLASSIFIERS and len(left) == 2 and not inner.article and phrase[split].lower == "of":
            kind = TermKind.NAME if inner.owner is None and not inner.term.name[0].isdigit() else inner.term.kind
            term = replace(inner.term, kind=kind, type=inner.term.type or noun.lemma)
            return replace(inner, term=term, shown=spell(phrase), value=True)
        attribute = spell([word for word in left[1:] if word.lower != "current"])
        if noun.lemma == "name" and inner.owner is not None and inner.head not in english.PETS:
            return inner  # "the name of the head of state" is the head of state
        if not inner.article and not inner.is_named and inner.owner is None and len(phrase) > split + 3:
            if phrase[-1].named and phrase[-2].lower in ("in", "of", "at"):  # "the head of state in Peru"
                role = spell([word for word in phrase[1:-2] if word.lower != "current"])
                return self._owned(self._name(phrase[-1].text, phrase[-1]), role, noun, spell(phrase))
        if (inner.owner is not None and inner.article != "the") or any(word.named for word in phrase[split:]):
            return self._owned(inner, attribute, noun, f"the {attribute} {phrase[split].lower} {inner.shown}")
        if inner.article == "the":  # "the budget for the launch" is "the launch budget"
            name = f"{inner.bare} {attribute}"
            return Mention(Term(name, TermKind.DESCRIPTION), spell(phrase), noun.lemma, bare=name, article="the")
        return None

    def _possessed(self, phrase: Phrase) -> Mention | None:
        mark = max((i for i, word in enumerate(phrase) if word.tag == "POS"), default=0)
        if mark:
            owner = self.read(phrase[:mark])
        elif len(phrase) > 2 and phrase[0].tag == "PRP$" and _lacks_apostrophe(phrase[1], phrase[2]):
            mark, singular = 1, replace(phrase[1], text=phrase[1].lemma, tag="NN")
            owner = self.read([phrase[0], phrase[1] if phrase[1].lemma in ("parent", "kid") else singular])
        elif phrase[0].tag == "PRP$" and phrase[0].lower != "your":
            domestic = phrase[0].lower == "our" and _is_domestic(phrase[1:])
            owner = self.speaker if domestic else self.pronoun(phrase[0].lower)
        else:
            return None
        rest = phrase[mark + 1 :]
        if owner is None or not rest or any(word.lower in english.PRONOUNS for word in rest):
            return None
        name = None
        if any(word.pos in ("ADP", "PART") for word in rest[-1:]):
            return None
        if len(rest) > 1 and rest[-2].pos == "NOUN" and (rest[-1].named or _follows_relation(rest[-2], rest[-1])):
            name, rest = rest[-1], rest[:-1]
        noun = rest[-1]
        if noun.lemma in english.EMPTY_NOUNS and len(rest) == 1:
            return None
        kept = [word for word in rest[:-1] if word.lower not in _INCIDENTAL or noun.lemma not in RELATIONS]
        kept = [word for word in kept if word.lower not in ("new", "current", "own")]
        mention = self._owned(owner, spell([*kept, noun]), noun, f"{possessive(owner)} {spell(rest)}")
        if name is None:
            return replace(mention, specific=_is_compound([*kept, noun]))
        qualifier = f"{owner.term.name}'s {english.SAME_RELATION.get(noun.lemma, noun.lemma)}"
        term = Term(name.text, TermKind.NAME, qualifier, mention.term.type)
        one = mention.shown.removesuffix("s") if mention.plural else mention.shown  # "my friends Josh and Mark"
        return replace(mention, term=term, shown=f"{one} {name.text}", bare=name.text, value=True)

    def _owned(self, owner: Mention, attribute: str, noun: Word, shown: str) -> Mention:
        kind = PERSON if noun.lemma in english.PEOPLE else "pet" if noun.lemma in english.PETS else ""
        plural = noun.tag == "NNS"
        name = f"{owner.term.name}'s {english.SAME_RELATION.get(attribute, attribute)}"
        if noun.lemma in english.ACQUAINTANCES and not plural:
            name = f"a {attribute} of {owner.term.name}"
        term = Term(name, TermKind.DESCRIPTION, type=kind)
        return Mention(term, shown, noun.lemma, owner, attribute, attribute, plural=plural)

    def _name(self, text: str, word: Word, shown: str = "") -> Mention:
        return Mention(Term(text, type=word.type), shown or text, bare=text, value=True)

    def _plain(self, phrase: Phrase) -> Mention | None:
        shown = describe(phrase)
        article = ""
        while len(phrase) > 1 and phrase[0].lower in _QUANTIFIERS and not phrase[0].named:
            article, phrase = phrase[0].lower, phrase[1:]
        if any(not w.named and (w.lower in _POINTERS | english.PRONOUNS or w.tag == "PRP$") for w in phrase):
            return None
        text, last = describe(phrase), phrase[-1]
        noun = phrase[next((i for i, word in enumerate(phrase) if i and word.lower == "of"), 0) - 1]
        if article == "the" and len(phrase) > 1 and phrase[0].lemma in english.NAMING_NOUNS and last.pos != "NOUN":
            text = spell(phrase[1:])
            return replace(self._name(text, last) if last.named else literal(text), shown=shown)
        if article in ("no", "both", "any"):
            shown = text
        if len(phrase) == 2 and last.named and phrase[0].lemma in english.PETS and article in ("a", "an"):
            term = Term(last.text, qualifier=f"{self.speaker.shown}'s {phrase[0].lemma}", type="pet")
            return Mention(term, f"{article} {phrase[0].text} named {last.text}", phrase[0].lemma, bare=last.text)
        prefixed = last.named and len(phrase) > 2 and phrase[-2].lower in ("in", "at", "from") and not phrase[0].named
        if (not prefixed and last.named) or all(word.pos == "PROPN" and word.lemma not in RELATIONS for word in phrase):
            if article in ("a", "an"):
                return Mention(
                    Term(text, TermKind.DESCRIPTION),
                    shown,
                    last.lemma,
                    bare=text,
                    article=article,
                    value=True,
                )
            return self._name(text, last, shown)
        if _is_amount(phrase) and not (text.lower() == "one" or article == "no"):
            counted = shown if article in ("a", "an") and last.pos in ("NOUN", "PROPN") else text
            return replace(literal(text), shown=counted, head=noun.lemma, plural=noun.tag == "NNS")
        if noun.pos in ("ADJ", "ADV") or (noun.tag == "VBN" and not article):
            return (
                None
                if article or noun.lemma in english.EMPTY_NOUNS
                else replace(literal(text, quality=True), head=noun.lower)
            )
        if (
            noun.lemma in english.EMPTY_NOUNS
            and (article or noun.lemma != "work")
            and not any(word.pos in ("NOUN", "PROPN") for word in phrase if word is not noun)
        ):
            return None
        if not any(character.isalnum() for character in text) or noun.pos in (
            "DET",
            "ADP",
            "AUX",
            "INTJ",
            "PART",
        ):
            return None
        term = Term(text, TermKind.DESCRIPTION)
        numbered = last.pos == "NUM"
        return Mention(term, shown, noun.lemma, bare=text, article=article, plural=noun.tag == "NNS", value=numbered)

    def rephrase(self, phrase: Phrase, subject: Mention) -> str | None:
        """Spell a verb phrase in the third person, or return None if it leans on something unnamed."""
        parts = []
        for word in phrase:
            if word.lower in ("my", "our"):
                owner = self.speaker if word.lower == "my" or _is_domestic(phrase) else self.we
                parts.append(replace(word, text="their" if subject == owner else f"{owner.shown}'s"))
            elif not word.named and word.lower in _POINTERS | english.PRONOUNS:
                return None
            else:
                parts.append(word)
        return spell(parts) if len(phrase) <= MAX_PHRASE_WORDS else None


def _is_domestic(phrase: Phrase) -> bool:
    """Tell "our daughter Ida" and "our wedding date" from "our partner portal" and "our home page"."""
    nouns = [word.lemma for word in phrase if not word.named]
    return "wedding" in nouns or (bool(nouns) and nouns[-1] in english.DOMESTIC and nouns[-1] != "partner")


def _is_compound(words: Phrase) -> bool:
    """Tell "chess club" and "300 hats" from nouns that the parser only ran together."""
    *modifiers, noun = words
    plain = all(word.tag in ("NN", "NNP", "JJ", "CD") for word in modifiers) and not noun.lower.endswith("ing")
    governed = noun.tag in ("NN", "NNS", "NNP") and noun.dep in ("pobj", "dobj", "attr")
    return plain and governed and any(word.tag != "JJ" for word in modifiers)


def _lacks_apostrophe(noun: Word, following: Word) -> bool:
    """Tell "my dads boat" from "my sons Tom and Ivo"."""
    if following.lower == "name":
        return noun.lemma in RELATIONS
    return noun.lemma in english.KIN and noun.lower == noun.lemma + "s" and following.pos == "NOUN"


def _follows_relation(noun: Word, word: Word) -> bool:
    """Tell a name typed in lower case ("my sister priya") from a compound ("my dog food")."""
    return (
        noun.lemma in RELATIONS
        and word.lemma not in RELATIONS | english.VAGUE_NOUNS | english.POSSESSIONS
        and (noun.lower, word.lower) != ("mother", "tongue")
        and (word.pos == "PROPN" or (noun.lemma in english.KIN and noun.tag == word.tag == "NN"))
    )


def _is_amount(phrase: Phrase) -> bool:
    first = next(
        (word for word in phrase if word.lower not in ("about", "around", "only", "just", "nearly")),
        phrase[0],
    )
    if re.fullmatch(r"[$€£¥#]|[-+(]?[$€£¥]?\d.*", first.text):
        return True
    return all(part in NUMBER_WORDS for part in normal(first.text).split("-"))
