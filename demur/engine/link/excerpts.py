"""Sentences as the sides of a conflict, where no slot holds both."""

from dataclasses import dataclass

from demur.adjudication.fold import conflict_id
from demur.adjudication.outlook import Beliefs
from demur.core.beliefs import Belief
from demur.core.keys.text import Span, sentences
from demur.core.records import Revision, Suspicion
from demur.core.statements import Aspect, Origin, Statement, Term, TermKind, Voice
from demur.engine.runtime.transaction import Write
from demur.models.cross_encoders import ENTAILMENT_MODEL
from demur.models.embedding import embed

REMARK = "said"
REMARK_CONFIDENCE = 0.3  # below the gate's bar: a remark is a side to point at, not a fact to recall

_MAX_SENTENCES = 6
_REMARK_POSITION = 1_000_000  # past any position that an extractor gives


@dataclass(frozen=True, slots=True)
class Excerpt:
    revision: Revision
    span: Span

    @property
    def text(self) -> str:
        return self.revision.text[self.span[0] : self.span[1]]

    def beliefs(self, outlook: Beliefs) -> list[Belief]:
        said = outlook.ledger(self.revision.scope).said_in(self.revision)
        inside = (a for a in said if a.span[0] < self.span[1] and self.span[0] < a.span[1])
        return list(filter(None, map(outlook.belief_of, inside)))

    def sentences(self) -> list["Excerpt"]:
        offset = self.span[0]
        spans = [(offset + start, offset + end) for start, end in sentences(self.text)]
        return [Excerpt(self.revision, span) for span in spans[:_MAX_SENTENCES]]


Pair = tuple[Excerpt, Excerpt]
Sides = tuple[Belief | None, Belief | None]  # None for a sentence that has no claim to stand for it


def counts(revision: Revision, outlook: Beliefs) -> bool:
    """Tell whether a turn can be held against another."""
    trusted = revision.origin in (Origin.USER, Origin.SYSTEM) and revision.voice is not Voice.ASSISTANT
    ledger = outlook.ledger(revision.scope)
    return trusted and ledger.stands(revision.source, revision.number) and ledger.is_extracted(revision)


def adjudicated(a: Belief, b: Belief, outlook: Beliefs) -> bool:
    """Tell whether the fold has already related two claims."""
    return a is b or any(b in d.sides for d in outlook.disputes_of(a)) or not a.window.overlaps(b.window)


def file_conflict(write: Write, pair: Pair, sides: Sides, *, firm: bool) -> Suspicion | None:
    first, second = sides[0] or _remark(write, pair[0]), sides[1] or _remark(write, pair[1])
    if first is second:
        return None
    name = conflict_id((first, second))
    return write.add(Suspicion, conflict=name, sides=(first.side, second.side), by=ENTAILMENT_MODEL, firm=firm)


def _remark(write: Write, excerpt: Excerpt) -> Belief:
    """Make a sentence into a side that a person can rule on."""
    revision = excerpt.revision
    made = (a for a in write.ledger.said_in(revision) if a.predicate == REMARK and a.span == excerpt.span)
    if (assertion := next(made, None)) is None:
        statement = Statement(
            subject=Term(revision.speaker, TermKind.SPEAKER, type="person"),
            predicate=REMARK,
            object=Term(excerpt.text, TermKind.LITERAL),
            wording=REMARK,
            text=f'{revision.speaker} said "{excerpt.text}"',
            span=excerpt.span,
            aspect=Aspect.EVENT,
            confidence=REMARK_CONFIDENCE,
        )
        vector = embed(write.session.vault.embedder, [excerpt.text])[0]
        assertion = write.add_assertion(revision, _REMARK_POSITION + excerpt.span[0], statement, vector)
    belief = write.own_fold().belief_of(assertion)
    assert belief is not None
    return belief
