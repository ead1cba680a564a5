"""The one way to change a store: gather records, fold what they touch, and commit one Change."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from typing import Any, TypeVar

from demur.adjudication.outlook import Beliefs
from demur.core.beliefs import Belief, ConflictStatus, Dispute
from demur.core.change import AuditRow, Change, GraphDelta, Picture, Position, Vectors
from demur.core.keys.ids import make_id
from demur.core.ledger import Ledger
from demur.core.records import Assertion, Judgement, Record, Resolution, Revision
from demur.core.results import Receipt
from demur.core.statements import STATEMENT_FIELDS, Statement
from demur.engine.runtime import projection
from demur.engine.runtime.choices import deciding_scope, resolution_fields
from demur.engine.runtime.presenter import Presenter, at_present
from demur.engine.runtime.session import Session

R = TypeVar("R", bound=Record)


class Write:
    """The records that one call adds to one scope. They enter the ledger at once, so that later ones see them."""

    def __init__(self, session: Session, scope: str, action: str) -> None:
        self.session = session
        self.scope = scope
        session.vault.check_turn(scope)
        self.ledger = self._original = session.vault.reserve(scope)
        self.targets: list[str] = []  # the ids that the audit row names
        self.receipt = Receipt()
        ladder = session.principal.ladder
        basis = {key: session.vault.store.position(key) for key in (ladder if scope in ladder else [scope])}
        self.change = Change(scope, basis, restamp=self._restamp)
        self._tombstones = dict(self.ledger.tombstones)
        self._action = action
        self._head = self.ledger.head
        self._judge = session.judge()
        # Record time never runs backwards within a scope, or what was known then could change.
        last = self.ledger.records[-1].recorded_at if self.ledger.records else None
        self.now: datetime = max(filter(None, (session.now(), last)))

    def add(self, kind: type[R], vectors: Vectors | None = None, /, **values: Any) -> R:
        record: R = kind(scope=self.scope, seq=self.ledger.head + 1, recorded_at=self.now, **values)
        self.change.records.append(record)
        self.ledger.append(record)
        if vectors is not None:
            self.change.vectors[record.seq] = vectors
        return record

    def add_assertion(
        self, revision: Revision, position: int, statement: Statement, vector: Vectors | None
    ) -> Assertion:
        return self.add(
            Assertion,
            vector,
            id=make_id("c", self.scope, revision.source, revision.number, position),
            source=revision.source,
            revision=revision.number,
            at=revision.at,
            speaker=revision.speaker,
            origin=revision.origin,
            policies=self.session.settings.builtin_policies,
            **{name: getattr(statement, name) for name in STATEMENT_FIELDS},
        )

    def rewrite(self, rewritten: Sequence[Record], erased: Sequence[Record], vectors: Mapping[int, Vectors]) -> None:
        """Replace and remove records, as only forgetting does. It comes before anything that the write adds."""
        self.change.rewritten += rewritten
        self.change.erased += erased
        self.change.vectors.update(vectors)
        instead, gone = {record.seq: record for record in rewritten}, {record.seq for record in erased}
        records = (instead.get(record.seq, record) for record in self.ledger.records if record.seq not in gone)
        if self.change.erases:
            self.ledger = Ledger(self.scope, records, self.ledger.head)
            self.session.vault.substitute(self.ledger)

    def note(self, outcome: str, targets: Sequence[str]) -> None:
        """Add an audit row."""
        author = self.session.principal.author
        self.change.audit.append(AuditRow(self.now, self.scope, author, self._action, outcome, tuple(targets)))

    def view(self) -> Beliefs:
        """Return what the writer believes, with the records so far."""
        return self.session.fold_for(self.scope, self._judge)

    def own_fold(self) -> Beliefs:
        """Return the fold of this scope alone, with the records so far."""
        return self.session.vault.beliefs([self.scope], self._judge)

    def _earlier(self, beliefs: Beliefs) -> Beliefs:
        return Beliefs(beliefs.ledgers, self._judge, {self.scope: self._head})

    def _finish(self) -> None:
        """Complete the change, and the receipt."""
        if not (self.change.records or self.change.erases):
            return
        seen, opened = self._consequences()
        if self._apply_policies(opened):
            seen, opened = self._consequences()
        self.change.graph = self._graph()
        for (scope, pair), outcome in self._judge.fresh.items():
            if scope == self.scope:
                self.add(Judgement, pair=pair, outcome=outcome)
        self._give_receipt(seen, opened)
        self.note("done", [*self.receipt.sources, *self.targets])
        self.change.position = Position(self.ledger.head, self.change.basis[self.scope].epoch + self.change.erases)

    def _give_receipt(self, seen: Sequence[Belief], opened: Sequence[Dispute]) -> None:
        presenter = self.presenter()
        revisions = (record for record in self.change.records if isinstance(record, Revision))
        self.receipt = Receipt(
            sources=list(dict.fromkeys(revision.source for revision in revisions)),
            claims=[presenter.claim(belief) for belief in seen],
            conflicts=[presenter.conflict(dispute) for dispute in opened],
        )

    def _restamp(self) -> None:
        """No one else has seen the records yet, and none has come between, so their order stays as adjudicated."""
        self.now = max(self.now, self.session.now())
        for record in self.change.records:
            object.__setattr__(record, "recorded_at", self.now)
        self.change.audit[:] = [replace(row, at=self.now) for row in self.change.audit]
        self.session.vault.rewind(self.scope, self._head)

    def _graph(self) -> GraphDelta:
        own, change = self.own_fold(), self.change
        before = Beliefs([self._original], self._judge, {self.scope: self._head})
        touched = projection.touched(before, own, change.records)
        if change.erases:
            moved = {record.seq for record in (*change.rewritten, *change.erased)}
            touched += projection.touched(before, before, (r for r in self._original.records if r.seq in moved))
        graph = projection.delta(before, own, touched)
        if self._tombstones != self.ledger.tombstones:
            old, new = (
                Picture({"Tombstone": {key: projection.tombstone_row(row) for key, row in found.items()}})
                for found in (self._tombstones, self.ledger.tombstones)
            )
            graves = projection.difference(old, new)
            graph.created |= graves.created
            graph.updated |= graves.updated
            graph.deleted |= graves.deleted
        return graph

    def presenter(self) -> Presenter:
        return Presenter(self.view(), at_present(self.now), self.session.principal.user)

    def _consequences(self) -> tuple[list[Belief], list[Dispute]]:
        """Return the claims that the new assertions made or backed, and the conflicts that opened or grew."""
        view, records = self.view(), self.change.records
        before = self._earlier(view)
        made = (view.belief_of(record) for record in records if isinstance(record, Assertion))
        affected = projection.touched(before, view, records)
        slots = dict.fromkeys(map(view.slot_of, affected))
        disputes = {dispute.id: dispute for slot in slots for dispute in view.fold(slot).disputes}
        opened = [dispute for dispute in disputes.values() if _is_new(dispute, before)]
        return list(dict.fromkeys(filter(None, made))), opened

    def _apply_policies(self, opened: Sequence[Dispute]) -> bool:
        """Offer each new conflict to the user's own policies. What they decide is recorded, never rerun."""
        policies = [policy for policy in self.session.settings.policies if callable(policy)]
        count = len(self.change.records)
        for dispute in opened:
            if not policies or dispute.status is not ConflictStatus.OPEN or deciding_scope(dispute.sides) != self.scope:
                continue
            if any(side.confirmed for side in dispute.sides):
                continue  # what a person has confirmed, only a person may overturn
            conflict = self.presenter().conflict(dispute)
            for policy in policies:
                name = getattr(policy, "__name__", type(policy).__name__)
                try:
                    if (keep := policy(conflict)) is not None:
                        self.add(Resolution, by=name, policy=True, **resolution_fields(dispute, keep, None))
                        break
                except Exception as error:
                    warnings.warn(f"The policy {name!r} failed, so {dispute.id} stays open: {error!r}", stacklevel=2)
        return len(self.change.records) > count


def _is_new(dispute: Dispute, before: Beliefs) -> bool:
    for side in dispute.sides:
        earlier = before.find(side.id)
        if earlier is None or not any(known.id == dispute.id for known in before.disputes_of(earlier)):
            return True
    return False


@contextmanager
def writing_all(session: Session, scopes: Sequence[str], action: str) -> Iterator[list[Write]]:
    """Commit what the block adds. If anything fails, nothing of it remains, in the store or in memory."""
    session.check_writable()
    with session.locked():
        writes = [Write(session, scope, action) for scope in scopes]
        try:
            yield writes
            for write in writes:
                write._finish()
            stamps = [write.now for write in writes]
            if changes := [write.change for write in writes if write.change.audit]:
                session.vault.commit(changes)
        except BaseException:
            for write in writes:
                if write.change.records or write.change.erases:
                    session.vault.evict(write.scope)
            raise
        for write, stamp in zip(writes, stamps, strict=True):
            if write.now != stamp:
                write._give_receipt(*write._consequences())


@contextmanager
def writing(session: Session, scope: str, action: str) -> Iterator[Write]:
    with writing_all(session, [scope], action) as [write]:
        yield write
