"""Remarks: a fact that gave no claim takes part in the fold as a quotation of itself."""

from pydantic.dataclasses import dataclass

from demur.core.records import Assertion, Extraction, Fact, Revision
from demur.core.statements import Aspect, Term, TermKind

REMARK = "said"
REMARK_CONFIDENCE = 0.3  # below the gate's bar: a remark is a side to point at, not a fact to recall


@dataclass(frozen=True, slots=True, kw_only=True)
class Remark(Assertion):
    pass


def remark(fact: Fact, revision: Revision, read: Revision | Extraction) -> Remark:
    words = revision.text[fact.span[0] : fact.span[1]]
    return Remark(
        read=(read.recorded_at, read.seq),
        subject=Term(revision.speaker, TermKind.SPEAKER, type="person"),
        predicate=REMARK,
        object=Term(words, TermKind.LITERAL),
        wording=REMARK,
        text=f'{revision.speaker} said "{words}"',
        span=fact.span,
        aspect=Aspect.STATE,
        confidence=REMARK_CONFIDENCE,
        scope=fact.scope,
        seq=fact.seq,
        recorded_at=fact.recorded_at,
        id=fact.id,
        source=fact.source,
        revision=fact.revision,
        at=revision.at,
        speaker=revision.speaker,
        origin=revision.origin,
        policies=fact.policies,
    )
