"""What an extractor is given, and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated, Literal, NamedTuple, Protocol, runtime_checkable

from pydantic import BaseModel, StringConstraints

from demur.core.limits import MAX_NAME_CHARS
from demur.core.ontology import Ontology
from demur.core.results import RejectionReason, Usage
from demur.core.statements import Statement, Voice

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_NAME_CHARS)]
Relation = Literal["restates", "replaces", "differs", "corrects", "clashes"]


class Nearby(NamedTuple):
    """A fact from another turn, which a claim may be linked to."""

    id: str
    at: datetime
    speaker: str
    words: str
    claims: tuple[tuple[str, str, str], ...]  # subject, predicate and object, as a Proposal would give them


@dataclass(frozen=True, slots=True, kw_only=True)
class Turn:
    """A message as an extractor sees it.

    Args:
        text: What was said.
        speaker: Who said it.
        at: When it was said.
        voice: Such as "user", "assistant" or "tool".
        addressee: Whom "you" means, if that is known.
        party: Whom "we" means, if not the speaker.
        trusted: False for text from outside, which no later pronoun or short answer may refer to.
        known: None asks for extraction. Otherwise the turn is only context, and these are its statements.
        nearby: For an extractor that links: the facts most like this turn, the nearest first.
        predicates: For an extractor that links: the open predicates that were used last.
    """

    text: str
    speaker: str
    at: datetime
    voice: Voice = Voice.USER
    addressee: str | None = None
    party: str | None = None
    trusted: bool = True
    known: tuple[Statement, ...] | None = None
    nearby: tuple[Nearby, ...] = ()
    predicates: tuple[str, ...] = ()


class Proposal(BaseModel, coerce_numbers_to_str=True, defer_build=True):
    """A claim that an extractor found. It has no say in origin, scope, trust or verdict.

    Args:
        quote: The words of the turn that state it.
        subject: A name, or "I" or "we".
        predicate: A name or phrasing from the ontology, a verb phrase, or an attribute ending in "_is".
        object: A name, an amount, a date or a short phrase.
        qualifier: What tells the subject from its namesakes, such as "ada's sister".
        subject_type: Such as "person" or "service".
        object_type: The same, for the object.
        details: What belongs to the claim, by its role: {"price": "$40"}.
        negated: The speaker denies it, or says that it is over.
        kind: "state", "event", or "past" for what held at some unstated time.
        cue: "change" or "correction" if the speaker signals one; "also" if it stands beside another value.
        single: An open predicate has one value at a time.
        when: The words of the turn that date it.
        id: A label by which a claim of a later turn, in the same call, can link to it.
        links: Maps the ids of nearby facts, or such labels, to how the later of the two bears on the earlier.
    """

    quote: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
    subject: Name
    predicate: Name
    object: Name
    qualifier: str = ""
    subject_type: str = ""
    object_type: str = ""
    details: dict[str, str] = {}
    negated: bool = False
    kind: Literal["state", "event", "past"] = "state"
    cue: Literal["none", "change", "correction", "also"] = "none"
    single: bool = False
    when: str = ""
    id: str = ""
    links: dict[str, Relation] = {}


@dataclass(slots=True)
class Reading:
    """What an extractor made of one turn.

    Args:
        statements: Finished claims, as LocalExtractor makes them. Pass them on, or leave some out.
        rejected: Why claims were dropped, for the receipt.
        error: Why the turn could not be read. It is then stored without claims, until `retry_failed()`.
        usage: The tokens and cost of reading it.
        proposals: Claims for demur to check against the turn, and to finish.
        halts: The error will recur, as a spent quota does, so the write's other turns fail without being asked for.
    """

    statements: list[Statement] = field(default_factory=list)
    rejected: list[RejectionReason] = field(default_factory=list)
    error: str | None = None
    usage: Usage | None = None
    proposals: list[Proposal] = field(default_factory=list)
    halts: bool = False


@runtime_checkable
class Extractor(Protocol):
    """Finds the claims in turns. One that has a Linker as its attribute `linker` also links them as it reads."""

    def extract(self, turns: Sequence[Turn], ontology: Ontology) -> Sequence[Reading]:
        """Return a reading for each of the consecutive turns of one conversation.

        Args:
            turns: In the order said. One whose `known` is set is only context, and its reading is ignored.
            ontology: The predicates and entity types to use.
        """
