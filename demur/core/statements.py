"""What a piece of text says, before anyone has weighed it."""

import dataclasses
import re
from enum import StrEnum
from typing import Any

from pydantic.dataclasses import dataclass

from demur.core.keys.text import normal
from demur.core.validity import Bound

# Joins a name to its qualifier in an entity's key. Normalised text never holds it, as it is white space.
KEY_SEPARATOR = "\x1f"
# The type of the entity that "we" means in a workspace.
PARTY = "workspace"
# The predicate of a standing instruction. Its object is the instruction, in the person's own words.
INSTRUCTS = "instructs"
# The types that entities have without any being declared.
ENTITY_TYPES = ("person", "organisation", "place", "product", "project", "service")


class Origin(StrEnum):
    USER = "user"
    SYSTEM = "system"
    AGENT = "agent"
    UNTRUSTED = "untrusted"

    @property
    def is_personal(self) -> bool:
        """Whether a person or a trusted source stands behind it."""
        return self in (Origin.USER, Origin.SYSTEM)


class Voice(StrEnum):
    """What kind of source a text is."""

    USER = "user"
    ASSISTANT = "assistant"
    TOOL = "tool"
    FACT = "fact"
    NOTE = "note"  # what an agent wrote down for its user, in which "I" is that user
    DOCUMENT = "document"  # a section of a synced file


class TermKind(StrEnum):
    SPEAKER = "speaker"  # the person talking, who is never taken for a namesake
    NAME = "name"
    DESCRIPTION = "description"  # "a bank"
    LITERAL = "literal"  # a number, a date or a quality: no entity


class Aspect(StrEnum):
    STATE = "state"
    EVENT = "event"
    PAST = "past"  # a state that held at some unknown time
    ENDING = "ending"  # ends the value that it names, or any value if it names none, and is no claim itself
    WITHDRAWAL = "withdrawal"  # takes back the value that it names, and is no claim itself


class Cue(StrEnum):
    """How the speaker related a statement to what was believed before."""

    NONE = "none"
    CHANGE = "change"
    CORRECTION = "correction"
    AMENDMENT = "amendment"  # "actually": a correction, unless enough time has passed for a change


@dataclass(frozen=True, slots=True)
class Term:
    """A subject or an object."""

    name: str
    kind: TermKind = TermKind.NAME
    qualifier: str = ""  # what tells namesakes apart, such as "ada's sister"
    type: str = ""

    @property
    def key(self) -> str:
        name = normal(self.name)
        return f"{name}{KEY_SEPARATOR}{normal(self.qualifier)}" if self.qualifier else name


def _with_article(name: str, text: str) -> str:
    match = re.search(rf"\b(?:[Aa]n?|[Tt]he) (?={re.escape(name)})", text)
    return match[0].lower() + name if match else name


@dataclass(frozen=True, slots=True, kw_only=True)
class Statement:
    """One relationship as an extractor found it.

    It carries its predicate's rules, so that a later change of ontology leaves the past alone.
    """

    subject: Term
    predicate: str
    object: Term
    wording: str  # the predicate as it follows the subject: "lives in", "'s locker number is"
    text: str
    span: tuple[int, int] = (0, 0)
    negated: bool = False
    aspect: Aspect = Aspect.STATE
    cue: Cue = Cue.NONE
    valid_from: Bound | None = None
    valid_until: Bound | None = None
    single: bool = False
    changeable: bool = True
    additive: bool = False  # "also": stands beside the other values of a single-valued predicate
    confidence: float = 1.0
    targets: tuple[str, ...] = ()  # the assertions that a withdrawal is aimed at, whoever made them
    details: tuple[tuple[str, str], ...] = ()  # what belongs to the claim, by its role: ("price", "$40")

    @property
    def shown(self) -> str:
        """The object with the article that the text gives it."""
        return _with_article(self.object.name, self.text)

    @property
    def subject_shown(self) -> str:
        return _with_article(self.subject.name, self.text)

    @property
    def is_claim(self) -> bool:
        return self.aspect not in (Aspect.ENDING, Aspect.WITHDRAWAL)


STATEMENT_FIELDS = tuple(field.name for field in dataclasses.fields(Statement))


def restated(statement: Statement, **changes: Any) -> Statement:
    """Return a plain Statement like this one, which may be a recorded assertion, with some fields changed."""
    return Statement(**{name: getattr(statement, name) for name in STATEMENT_FIELDS} | changes)
