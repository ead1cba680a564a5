"""Predicates and entity types, as users declare them."""

import re
from functools import cached_property
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationError, field_validator, model_validator

from demur.core.errors import InvalidInputError
from demur.core.keys.text import normal, stem, terms, words
from demur.core.vocabulary import DEFAULT_PREDICATES

Cardinality = Literal["single", "many"]
Sense = Literal["phrasings", "starts", "ends", "negations", "inverse"]

_UNSTRESSED = frozenset("am is are was were be been a an the".split())


def phrase_key(phrase: str) -> str:
    """Return the form under which inflections of one phrase meet: "is based in", "based in"."""
    return " ".join(stem(word) for word in words(phrase) if word not in _UNSTRESSED)


def predicate_name(text: str) -> str:
    return "_".join(re.findall(r"\w+", normal(text))) or text.strip()


class _Declaration(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    def __init__(self, /, **fields: Any) -> None:
        try:
            super().__init__(**fields)
        except ValidationError as error:
            faults = "; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}".lstrip(": ") for e in error.errors())
            raise InvalidInputError(f"Invalid {type(self).__name__}: {faults}") from None


class EntityType(_Declaration):
    """A kind of entity, recognised by its known `names`, by a regular expression, or by a noun before it.

    Args:
        name: What the type is called, as a Predicate's `object_type` names it.
        description: Shown to a language model that extracts.
        names: The known entities of this type.
        aliases: Maps another spelling to the name to use.
        pattern: A regular expression that matches the whole of such an entity's name.
    """

    name: str
    description: str = ""
    names: tuple[str, ...] = ()
    aliases: dict[str, str] = {}
    pattern: str | None = None

    @field_validator("pattern")
    @classmethod
    def _compiles(cls, pattern: str | None) -> str | None:
        try:
            re.compile(pattern or "")
        except re.error as error:
            raise ValueError(f"not a regular expression ({error})") from None
        return pattern

    @cached_property
    def _known(self) -> dict[str, str]:
        listed = {name: name for name in (*self.names, *self.aliases.values())} | self.aliases
        return {normal(spelling): name for spelling, name in listed.items()}

    def recognise(self, text: str) -> str | None:
        """Return the name to use if `text` names an entity of this type."""
        if self.pattern and re.fullmatch(self.pattern, text):
            return text
        return self._known.get(normal(text))


class Predicate(_Declaration):
    """A relationship and the ways to say it. Phrases are written as they follow "she".

    Args:
        name: What claims call it, such as "lives_in". It is put into snake case.
        cardinality: "many", or "single" if two values at one time clash.
        changeable: False for what cannot change, such as a birthplace.
        description: Shown to a language model that extracts.
        phrasings: Ways to say it, such as "lives in". The first is used to word claims.
        nouns: Nouns for it: "home", as in "my home is in". The first names the topic of a dispute.
        starts: Phrases that begin it, such as "moved to".
        ends: Phrases that end it, such as "moved out of".
        negations: Phrases that deny it: "hates", for likes.
        inverse: Phrases that swap subject and object: "employs", for works_at.
        object_type: The name of a declared EntityType. The phrasings count only with an object of that type.
    """

    name: str
    cardinality: Cardinality = "many"
    changeable: bool = True
    description: str = ""
    phrasings: tuple[str, ...] = ()
    nouns: tuple[str, ...] = ()
    starts: tuple[str, ...] = ()
    ends: tuple[str, ...] = ()
    negations: tuple[str, ...] = ()
    inverse: tuple[str, ...] = ()
    object_type: str | None = None

    @field_validator("name")
    @classmethod
    def _snake_case(cls, name: str) -> str:
        if not name.strip():
            raise ValueError("must not be empty")
        return predicate_name(name)

    @property
    def wording(self) -> str:
        return self.phrasings[0] if self.phrasings else self.name.replace("_", " ")


class Ontology(_Declaration):
    """The default predicates, plus or overridden by your own.

    Args:
        predicates: Added to the default ones, replacing those of the same name.
        entity_types: The kinds of entity to recognise.
        cardinality: "single" or "many", to override that of every predicate, open ones included.
    """

    predicates: tuple[Predicate, ...] = ()
    entity_types: tuple[EntityType, ...] = ()
    cardinality: Cardinality | None = None

    @model_validator(mode="after")
    def _types_exist(self) -> "Ontology":
        declared = {kind.name for kind in self.entity_types}
        for predicate in self.predicates:
            if predicate.object_type is not None and predicate.object_type not in declared:
                raise ValueError(f"{predicate.name} names the undeclared entity type {predicate.object_type!r}")
        return self

    @cached_property
    def by_name(self) -> dict[str, Predicate]:
        """Every predicate, the user's first."""
        own = {predicate.name: predicate for predicate in self.predicates}
        return own | {spec["name"]: Predicate(**spec) for spec in DEFAULT_PREDICATES if spec["name"] not in own}

    @cached_property
    def _phrases(self) -> dict[str, list[tuple[Predicate, Sense]]]:
        table: dict[str, list[tuple[Predicate, Sense]]] = {}
        senses: tuple[Sense, ...] = ("phrasings", "starts", "ends", "negations", "inverse")
        for predicate in self.by_name.values():
            for sense in senses:
                for phrase in getattr(predicate, sense) or ([predicate.wording] if sense == "phrasings" else []):
                    table.setdefault(phrase_key(phrase), []).append((predicate, sense))
        return table

    @cached_property
    def _nouns(self) -> dict[str, Predicate]:
        return {phrase_key(noun): p for p in reversed(self.by_name.values()) for noun in p.nouns}

    @cached_property
    def cues(self) -> list[tuple[frozenset[str], str]]:
        """The sets of stems by which a question asks for each predicate."""
        found = set()
        for predicate in self.by_name.values():
            for phrase in (
                predicate.wording,
                *predicate.phrasings,
                *predicate.nouns,
                *predicate.starts[:1],
                *predicate.negations,
            ):
                stems = terms(phrase) or [stem(word) for word in words(phrase) if word == "from"]
                found.add((frozenset(stems), predicate.name))
        return [(stems, name) for stems, name in found if stems]

    def for_phrase(self, phrase: str) -> list[tuple[Predicate, Sense]]:
        """Return what a verb phrase may mean, the user's predicates first."""
        return self._phrases.get(phrase_key(phrase), [])

    def for_noun(self, noun: str) -> Predicate | None:
        return self._nouns.get(phrase_key(noun))

    def lookup(self, text: str) -> Predicate:
        """Return the predicate that a name or a plain phrasing stands for, or else a new, open one."""
        name = predicate_name(text)
        if name in self.by_name:
            return self.by_name[name]
        meanings = self.for_phrase(text) if " " in text.strip() else []
        return next((found for found, sense in meanings if sense == "phrasings"), Predicate(name=name))

    def is_single(self, predicate: Predicate) -> bool:
        return (self.cardinality or predicate.cardinality) == "single"

    def classify(self, text: str) -> tuple[str, str] | None:
        """Return the name to use and the type, if `text` names an entity of a declared type."""
        for kind in self.entity_types:
            if (name := kind.recognise(text)) is not None:
                return name, kind.name
        return None
