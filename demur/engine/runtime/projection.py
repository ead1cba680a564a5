"""A scope's own fold as rows of the Entity, Claim and Conflict tables, and how a write changes them."""

import math
from collections.abc import Iterable, Sequence
from datetime import datetime

from demur.adjudication.outlook import Beliefs
from demur.core.beliefs import Belief, Dispute, Slot
from demur.core.change import Edge, GraphDelta, Picture, Row
from demur.core.keys.ids import make_id, revision_id
from demur.core.records import Assertion, Record, Tombstone
from demur.core.statements import TermKind
from demur.engine.runtime.presenter import origin_of, question
from demur.recall.gate import stored_status
from demur.recall.labels import standing


def touched(before: Beliefs, after: Beliefs, records: Iterable[Record]) -> list[Assertion]:
    """Return the assertions whose slots the records may have changed."""
    found = []
    for record in records:
        found += after.touched_by(record)
        for key in after.renamed_by(record):
            for beliefs in (before, after):
                for entity in {key, beliefs.identity.root(key)}:
                    found += beliefs.mentioning(entity)
    return found


def delta(before: Beliefs, after: Beliefs, assertions: Sequence[Assertion]) -> GraphDelta:
    """Compare the slots of `assertions` in two folds of one scope."""
    slots: tuple[dict[Slot, None], dict[Slot, None]] = ({}, {})
    seen: set[str] = set()
    waiting = list(assertions)
    while waiting:  # an assertion may sit in different slots, with different company, before and after
        assertion = waiting.pop()
        if assertion.id in seen:
            continue
        seen.add(assertion.id)
        for beliefs, chosen in zip((before, after), slots, strict=True):
            if beliefs.assertion(assertion.id) and (slot := beliefs.slot_of(assertion)) not in chosen:
                joined = beliefs.joined([slot])
                chosen.update(dict.fromkeys(joined))
                waiting += [member for members in joined.values() for member in members]
    old, new = (
        picture(beliefs, (belief for slot in chosen for belief in beliefs.fold(slot).beliefs))
        for beliefs, chosen in zip((before, after), slots, strict=True)
    )
    return difference(old, new)


def whole(beliefs: Beliefs) -> Picture:
    drawn = picture(beliefs, beliefs.everything())
    drawn.nodes["Tombstone"] = {
        t.id: tombstone_row(t) for ledger in beliefs.ledgers for t in ledger.tombstones.values()
    }
    return drawn


def tombstone_row(tombstone: Tombstone) -> Row:
    row: Row = {"id": tombstone.id, "scope": tombstone.scope, "kind": tombstone.kind, "forgottenBy": tombstone.by}
    return row | {"hashes": " ".join(tombstone.hashes), "recordedAt": tombstone.recorded_at}


def difference(old: Picture, new: Picture) -> GraphDelta:
    change = GraphDelta()
    for table, rows in new.nodes.items():
        had = old.nodes[table]
        change.created[table] = {key: row for key, row in rows.items() if key not in had}
        change.updated[table] = {
            key: {name: value for name, value in row.items() if name == "id" or value != had[key][name]}
            for key, row in rows.items()
            if key in had and had[key] != row
        }
        change.deleted[table] = [key for key in had if key not in rows]
    change.linked = [edge for edge in new.edges if edge not in old.edges]
    change.unlinked = [edge for edge in old.edges if edge not in new.edges]
    change.widened = {key: row for key, row in new.entities.items() if not _covers(old.entities.get(key), row)}
    change.narrowed = [key for key, row in old.entities.items() if not _covers(new.entities.get(key), row)]
    return change


def _extent(row: Row) -> tuple[float, float]:
    start, end = row["validFrom"], row["validUntil"]
    return start.timestamp() if start else -math.inf, end.timestamp() if end else math.inf


def _covers(wide: Row | None, narrow: Row) -> bool:
    return wide is not None and _extent(wide)[0] <= _extent(narrow)[0] and _extent(wide)[1] >= _extent(narrow)[1]


def entity_id(home: str, key: str) -> str:
    return make_id("e", home, key)


def picture(beliefs: Beliefs, chosen: Iterable[Belief], drawn: Picture | None = None, home: str = "") -> Picture:
    """Entities are one if they have one `home`, which by default is their claim's scope."""
    drawn = drawn or Picture()
    for belief in chosen:
        disputes = beliefs.disputes_of(belief)
        _draw_claim(drawn, beliefs, belief, disputes, home or belief.lead.scope)
        for dispute in disputes:
            if dispute.id not in drawn.nodes["Conflict"]:
                _draw_conflict(drawn, dispute)
    return drawn


def _draw_claim(drawn: Picture, beliefs: Beliefs, belief: Belief, disputes: Sequence[Dispute], home: str) -> None:
    lead, start, end = belief.lead, belief.start, belief.end
    bounds: dict[str, datetime | None] = {
        "validFrom": start.at if start else None,
        "validUntil": end.at if end else None,
    }
    subject, value = (
        beliefs.term_for(belief.subject, lead.subject),
        beliefs.term_for(belief.object, lead.object),
    )
    drawn.nodes["Claim"][belief.id] = bounds | {
        "id": belief.id,
        "scope": lead.scope,
        "subject": subject.name,
        "predicate": lead.predicate,
        "object": value.name,
        "negated": lead.negated,
        "text": lead.text,
        "aspect": lead.aspect,
        "status": stored_status(belief, disputes),
        "standing": standing(belief),
        "origin": origin_of(belief),
        "confidence": max(assertion.confidence for assertion in belief.assertions),
        "validFromPrecision": start.precision if start else None,
        "validUntilPrecision": end.precision if end else None,
        "validFromBasis": start.basis if start else None,
        "validUntilBasis": end.basis if end else None,
        "recordedAt": min(assertion.recorded_at for assertion in belief.assertions),
    }
    supported = [("SUPPORTED_BY", belief.id)]
    for table, key, term in (("SUBJECT", belief.subject, subject), ("OBJECT", belief.object, value)):
        if term.kind is TermKind.LITERAL and table == "OBJECT":
            continue
        entity = entity_id(home, key)
        row: Row = {
            "id": entity,
            "scope": lead.scope,
            "name": term.name,
            "qualifier": term.qualifier,
            "type": term.type,
        }
        row |= bounds
        known = drawn.entities.setdefault(entity, row)
        if _extent(row)[0] < _extent(known)[0]:
            known["validFrom"] = row["validFrom"]
        if _extent(row)[1] > _extent(known)[1]:
            known["validUntil"] = row["validUntil"]
        drawn.edges[Edge(table, belief.id, entity)] = None
        supported.append(("MENTIONED_IN", entity))
    for assertion in belief.assertions:
        revision = revision_id(assertion.scope, assertion.source, assertion.revision)
        span = (("assertion", assertion.id), ("spanStart", assertion.span[0]), ("spanEnd", assertion.span[1]))
        drawn.edges.update((Edge(table, source, revision, span), None) for table, source in supported)


def _draw_conflict(drawn: Picture, dispute: Dispute) -> None:
    settled = dispute.settlement
    drawn.nodes["Conflict"][dispute.id] = {
        "id": dispute.id,
        "scope": dispute.sides[0].lead.scope,
        "status": dispute.status,
        "reason": dispute.cause,
        "question": question(dispute, None),
        "resolvedBy": settled.by if settled and not settled.policy else None,
        "policy": settled.by if settled and settled.policy else None,
        "resolvedAt": settled and settled.at,
        "resolutionReason": settled and settled.reason,
        "changedAt": settled and settled.changed_at,
    }
    for side in dispute.sides:
        drawn.edges[Edge("HAS_SIDE", dispute.id, side.id, (("kept", bool(settled and side in settled.kept)),))] = None
