"""The records that an erasure leaves in the place of a scope's, and their vectors."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from demur.adjudication.outlook import Beliefs
from demur.core.beliefs import Belief, Status
from demur.core.change import Vectors
from demur.core.errors import ModelError
from demur.core.keys.text import mentions
from demur.core.metadata import without
from demur.core.records import (
    Assertion,
    Closure,
    Decision,
    Extraction,
    Fact,
    Lift,
    Link,
    Linking,
    Merge,
    Record,
    Review,
    Revision,
    Tombstone,
)
from demur.engine.forget.erasure import Erasure
from demur.engine.runtime.session import Session
from demur.engine.write.drafts import Draft, embed_drafts
from demur.extraction.base import Reading


class Rewriting:
    def __init__(self, erasure: Erasure, outlooks: Sequence[Beliefs], tombstone: str) -> None:
        """`outlooks` are the folds, as they were before, in which what was closed must stay closed."""
        self._erasure, self._ledger, self._outlooks, self._tombstone = erasure, erasure.ledger, outlooks, tombstone
        self._gone = erasure.assertions
        self._changed = {turn for turn, _ in erasure.losses()}
        self._left = {said.id: said for turn in self._changed for said in erasure.survivors(turn)}

    def result(self, session: Session) -> tuple[list[Record], list[Record], dict[int, Vectors]]:
        """Return the records to rewrite, those to erase, and the new vectors."""
        records = self._ledger.records
        fates = {record.seq: self._fate(record) for record in records}
        turns = tuple(
            (
                new,
                tuple(self._erasure.survivors(old)),
                tuple(f for f in self._ledger.facts_in(old) if fates[f.seq] is f),
            )
            for old in sorted(self._changed, key=lambda turn: turn.seq)
            if isinstance(new := fates[old.seq], Revision)
        )
        vectors = session.unlocked(turns, partial(_vectors, session, turns))
        rewritten = [new for old in records if (new := fates[old.seq]) is not None and new != old]
        rewritten += [fact for *_, facts in turns for fact in facts]
        wanted = {record.seq for record in rewritten}
        erased = [record for record in records if fates[record.seq] is None]
        return rewritten, erased, {seq: found for seq, found in vectors.items() if seq in wanted}

    def _fate(self, record: Record) -> Record | None:
        """Return what takes a record's place: itself, something with less in it, or nothing."""
        erasure = self._erasure
        if erasure.everything or (
            isinstance(record, Revision | Extraction | Linking) and record.source in erasure.deleted
        ):
            return None
        if isinstance(record, Assertion):
            return self._closure(record) if record.id in self._gone else self._left.get(record.id, record)
        if isinstance(record, Fact) and erasure.loses(record):
            return self._closure(self._gone[record.id]) if record.id in self._gone else None
        if isinstance(record, Link | Review) and any(self._gone.keys() >= set(side) for side in record.sides):
            return None
        if isinstance(record, Revision):
            return self._revision(record) if record in self._changed else record
        if isinstance(record, Merge) and any(map(self._is_gone, (record.entity, record.into))):
            return None
        if isinstance(record, Decision):
            record = self._decision(record)
        if isinstance(record, Decision | Merge | Tombstone | Lift) and record.by == erasure.person:
            return replace(record, by="", reason="") if isinstance(record, Decision) else replace(record, by="")
        return record

    def _revision(self, revision: Revision) -> Revision:
        erasure = self._erasure
        marked = replace(revision, tombstones=" ".join([*revision.tombstones.split(), self._tombstone]).strip())
        if revision in erasure.emptied:
            marked = replace(marked, text="", speaker="", metadata="", forgotten=True, pending=False)
            return replace(marked, author="", fingerprint="") if erasure.person else marked
        speaker, metadata = erasure.labels.get(revision, (revision.speaker, revision.metadata))
        redaction = erasure.of(revision)
        if redaction.spans and not redaction.left.strip() and not redaction.statements:
            return replace(marked, text="", speaker=speaker, metadata="")
        metadata = without(metadata, erasure.names) if redaction.spans else metadata
        return replace(marked, text=redaction.left, speaker=speaker, metadata=metadata)

    def _is_gone(self, key: str) -> bool:
        named = self._ledger.mentions.get(key, ())
        if not named:  # it was merged with an entity of a wider scope
            return any(mentions(key, name) for name in self._erasure.names)
        return all(assertion.id in self._gone for assertion in named)

    def _decision(self, decision: Decision) -> Decision:
        # An id is taken out of its side, or the decision would bind whatever was later stored under it.
        sides = tuple(tuple(i for i in side if i not in self._gone) or ("",) for side in decision.sides)
        names = self._erasure.names if decision.reason else ()
        tells = sides != decision.sides or any(mentions(decision.reason, name) for name in names)
        return replace(decision, sides=sides, reason="") if tells else decision

    def _closure(self, assertion: Assertion) -> Closure | None:
        closed: dict[tuple[str, ...], Belief] = {}
        for outlook in self._outlooks:
            for belief in outlook.fold(outlook.slot_of(assertion)).by_assertion.values():
                side = tuple(said.id for said in belief.assertions if said.id not in self._gone)
                if belief.closed_by is assertion and side:
                    closed[side] = belief
        if not closed:
            return None
        return Closure(
            scope=assertion.scope,
            seq=assertion.seq,
            recorded_at=assertion.recorded_at,
            by="",
            sides=tuple(closed),
            outcomes=tuple(b.end if b.fate is Status.ACTIVE and b.end else b.fate.value for b in closed.values()),
        )


def _vectors(
    session: Session, turns: Sequence[tuple[Revision, Sequence[Assertion], Sequence[Fact]]]
) -> dict[int, Vectors]:
    """A fact's vector takes in the words around it, so those beside an erasure get new ones, or else none."""
    drafts = [replace(Draft.like(r, r.text, extract=False), reading=Reading([*said])) for r, said, _ in turns]
    embed_drafts(session.embedder, drafts, keep=False)
    vectors: dict[int, Vectors | None] = {}
    for (turn, claims, facts), draft in zip(turns, drafts, strict=True):
        vectors[turn.seq] = draft.vectors
        vectors.update(zip((said.seq for said in claims), draft.statement_vectors, strict=True))
        with suppress(ModelError):
            found = session.settings.models.reader.vectors(turn.text, [fact.span for fact in facts]) if facts else {}
            vectors.update((fact.seq, found.get(fact.span)) for fact in facts)
    return {seq: vector for seq, vector in vectors.items() if vector is not None}
