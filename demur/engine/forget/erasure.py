"""What forgetting takes out of one scope, and the records that are left in its place."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from demur.adjudication.outlook import Beliefs
from demur.core.beliefs import Belief, Status
from demur.core.change import Vectors
from demur.core.errors import ModelError
from demur.core.keys.text import Span, blanked, mentions, normal, overlap, sentences, sentences_over, spelling
from demur.core.ledger import Ledger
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
from demur.core.remarks import REMARK
from demur.core.statements import Voice
from demur.engine.runtime.transaction import Write
from demur.engine.write.drafts import Draft, embed_drafts
from demur.extraction.base import Reading


@dataclass
class Erasure:
    ledger: Ledger
    assertions: dict[str, Assertion] = field(default_factory=dict)
    spans: dict[Revision, set[Span]] = field(default_factory=dict)  # the sentences to blank
    emptied: set[Revision] = field(default_factory=set)  # lose all their text, and stay to know a re-import by
    deleted: set[str] = field(default_factory=set)  # sources that go without a trace
    names: set[str] = field(default_factory=set)  # the values that no decision's reason may keep
    entities: set[str] = field(default_factory=set)  # the names that no source's metadata may keep
    hashes: set[str] = field(default_factory=set)  # for the tombstone
    person: str | None = None  # whose name goes from the record as well
    everything: bool = False

    def __bool__(self) -> bool:
        takes = self.assertions or self.spans or self.emptied or self.deleted or self.everything or self.person
        turns = (turn for revisions in self.ledger.sources.values() for turn in revisions) if self.entities else ()
        return bool(takes) or any(_untagged(turn, self.entities) != turn for turn in turns)

    def survivors(self, revision: Revision) -> list[Assertion]:
        return [said for said in self.ledger.said_in(revision) if said.id not in self.assertions]

    def take_whole(self, revisions: Iterable[Revision]) -> None:
        for revision in revisions:
            self.emptied.add(revision)
            self.assertions.update((said.id, said) for said in self.ledger.said_in(revision))

    def take(self, assertion: Assertion, name: str) -> None:
        """Take an assertion with its sentence, and whatever else from that sentence repeats the name."""
        self.assertions[assertion.id] = assertion
        self.names.add(name)
        revision = self.ledger.revision_of(assertion)
        for span in sentences_over(revision.text, assertion.span):
            if assertion.is_claim or mentions(revision.text[span[0] : span[1]], name):
                self._blank(revision, span)
                for other in self.survivors(revision):
                    if overlap(other.span, span) and mentions(other.text, name):
                        self.assertions[other.id] = other

    def _blank(self, revision: Revision, span: Span) -> None:
        self.spans.setdefault(revision, set()).add(span)
        for said in self.survivors(revision):
            if said.predicate == REMARK and overlap(said.span, span):
                self.assertions[said.id] = said

    def blank_echoes(
        self, revisions: Iterable[Revision], names: Iterable[str], protects: Callable[[Assertion], bool]
    ) -> None:
        """Blank the sentences that repeat a name, unless one is the evidence of a claim that `protects` it."""
        wanted = {spelled for name in names if (spelled := spelling(normal(name))).strip()}
        for revision in revisions if wanted else ():
            if revision in self.emptied:
                continue
            for span in sentences(revision.text):
                said = spelling(revision.text[span[0] : span[1]])
                backs = (a for a in self.survivors(revision) if a.predicate != REMARK and overlap(a.span, span))
                if any(name in said for name in wanted) and not any(map(protects, backs)):
                    self._blank(revision, span)

    def apply(self, write: Write, outlooks: Sequence[Beliefs], tombstone: str) -> None:
        """`outlooks` are the folds, as they were before, in which what was closed must stay closed."""
        records = self.ledger.records
        self.assertions.update((said.id, said) for said in self._remarks())
        fates = {record.seq: self._fate(record, outlooks, tombstone) for record in records}
        rewritten = [new for record in records if (new := fates[record.seq]) is not None and new != record]
        drafts = {
            record.seq: replace(
                Draft.like(record, record.text, extract=False), reading=Reading([*self.survivors(record)])
            )
            for record in rewritten
            if isinstance(record, Revision)
        }
        embed_drafts(write.session.embedder, list(drafts.values()))
        vectors = {seq: draft.vectors for seq, draft in drafts.items() if draft.vectors is not None}
        neighbours = [fact for revision in self.spans for fact in self.ledger.facts_in(revision) if fates[fact.seq]]
        for revision in self.spans:
            vectors |= _reread(
                write, fates[revision.seq], [f for f in neighbours if self.ledger.revision_of(f) is revision]
            )
        rewritten += neighbours
        write.rewrite(rewritten, [record for record in records if fates[record.seq] is None], vectors)

    def _loses(self, fact: Fact) -> bool:
        revision = self.ledger.revision_of(fact)
        blanked_out = revision in self.emptied or any(overlap(fact.span, span) for span in self.spans.get(revision, ()))
        return blanked_out or fact.source in self.deleted or any(claim in self.assertions for claim in fact.claims)

    def _remarks(self) -> Iterable[Assertion]:
        """Return the remarks that quote what is being erased."""
        lost = (fact for fact in self.ledger.facts.values() if self._loses(fact))
        return filter(None, (self.ledger.assertion(fact.id) for fact in lost))

    def _fate(self, record: Record, outlooks: Sequence[Beliefs], tombstone: str) -> Record | None:
        """Return what takes a record's place: itself, something with less in it, or nothing."""
        if isinstance(record, Assertion) and record.id in self.assertions:
            return None if self.everything else self._closure(record, outlooks)
        if isinstance(record, Fact) and not self.everything and self._loses(record):
            return self._closure(self.assertions[record.id], outlooks) if record.id in self.assertions else None
        if isinstance(record, Link | Review) and any(self.assertions.keys() >= set(side) for side in record.sides):
            return None
        if self.everything or (isinstance(record, Revision | Extraction | Linking) and record.source in self.deleted):
            return None
        if isinstance(record, Revision):
            return self._revision(record, tombstone)
        if isinstance(record, Merge) and any(map(self._is_gone, (record.entity, record.into))):
            return None
        if isinstance(record, Decision):
            record = self._decision(record)
        if isinstance(record, Decision | Merge | Tombstone | Lift) and record.by == self.person:
            return replace(record, by="", reason="") if isinstance(record, Decision) else replace(record, by="")
        return record

    def _revision(self, revision: Revision, tombstone: str) -> Revision:
        if revision not in self.emptied and revision not in self.spans:
            return _untagged(revision, self.entities)
        marked = replace(revision, tombstones=" ".join([*revision.tombstones.split(), tombstone]).strip())
        if revision in self.emptied:
            marked = replace(marked, text="", speaker="", metadata="", forgotten=True, pending=False)
            return replace(marked, author="", fingerprint="") if self.person else marked
        text = blanked(revision.text, self.spans[revision])
        if not text.strip() and not self.survivors(revision):
            return replace(marked, text="", metadata="")
        return _untagged(replace(marked, text=text), self.names | self.entities)

    def _is_gone(self, key: str) -> bool:
        named = self.ledger.mentions.get(key, ())
        return bool(named) and all(assertion.id in self.assertions for assertion in named)

    def _decision(self, decision: Decision) -> Decision:
        # An id is taken out of its side, or the decision would bind whatever was later stored under it.
        sides = tuple(tuple(i for i in side if i not in self.assertions) or ("",) for side in decision.sides)
        tells = sides != decision.sides or (decision.reason and any(mentions(decision.reason, n) for n in self.names))
        return replace(decision, sides=sides, reason="") if tells else decision

    def _closure(self, assertion: Assertion, outlooks: Sequence[Beliefs]) -> Closure | None:
        closed: dict[tuple[str, ...], Belief] = {}
        for outlook in outlooks:
            for belief in outlook.fold(outlook.slot_of(assertion)).by_assertion.values():
                side = tuple(said.id for said in belief.assertions if said.id not in self.assertions)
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


def _untagged(revision: Revision, names: set[str]) -> Revision:
    """Take names out of what is kept about a source: its metadata, and a section's file and headings."""
    if revision.voice is Voice.DOCUMENT and any(mentions(revision.speaker, name) for name in names):
        revision = replace(revision, speaker="a document")
    return replace(revision, metadata=without(revision.metadata, names)) if revision.metadata and names else revision


def _reread(write: Write, revision: Record | None, facts: Sequence[Fact]) -> dict[int, Vectors]:
    """A fact's vector takes in the words around it, so those beside an erasure get new ones, or else none."""
    with suppress(ModelError):
        if facts and isinstance(revision, Revision):
            found = write.session.settings.models.reader.vectors(revision.text, [fact.span for fact in facts])
            return {fact.seq: found[fact.span] for fact in facts if fact.span in found}
    return {}
