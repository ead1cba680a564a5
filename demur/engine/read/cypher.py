"""cypher(): filling a copy with what the principal may read, and querying it."""

import math
from collections.abc import Mapping
from datetime import date, datetime
from itertools import product
from typing import Any

from demur.adjudication.outlook import Beliefs
from demur.core.beliefs import Belief, Bond
from demur.core.change import Edge, Picture, Row
from demur.core.errors import InvalidInputError
from demur.core.keys.ids import make_id
from demur.core.keys.text import clean, required
from demur.core.limits import MAX_NESTING, MAX_QUERY_CHARS
from demur.core.listing import Listing
from demur.core.ontology import Ontology
from demur.core.records import Lift, Record, Tombstone
from demur.core.statements import TermKind
from demur.core.validity import TimeLike, Window, optional_time
from demur.engine.read import annotation
from demur.engine.read.claims import vantage_at
from demur.engine.read.links import listed
from demur.engine.runtime import projection
from demur.engine.runtime.audit import visible_rows
from demur.engine.runtime.cypher_cache import Kept
from demur.engine.runtime.presenter import Presenter
from demur.engine.runtime.session import Reader, Session
from demur.engine.runtime.vault import collector_paused
from demur.graph import bulk, rows
from demur.graph.cypher.copy import Copy
from demur.graph.cypher.statement import admit
from demur.graph.migrations import FORMAT_VERSION
from demur.graph.schema import COPY_NODES
from demur.recall.gate import Mode, Vantage, weigh


def cypher(
    session: Session,
    query: str,
    params: Mapping[str, Any] | None,
    valid_at: TimeLike | None,
    known_at: TimeLike | None,
    timeout: float,
) -> Listing[dict[str, Any]]:
    statement = admit(required(query, "The query", MAX_QUERY_CHARS))
    if params is not None and not isinstance(params, Mapping):
        raise InvalidInputError(f"params must be a mapping of names to values, not {type(params).__name__}.")
    if not isinstance(timeout, int | float) or not timeout > 0:
        raise InvalidInputError(f"timeout must be a number of seconds above zero, not {timeout!r}.")
    parameters = _parameter(dict(params or {}), 0)
    when, known = optional_time(valid_at, "valid_at"), optional_time(known_at, "known_at")
    with session.reading(known) as reader:
        vault, key = session.vault, (session.principal, when, known)
        state = tuple((scope, vault.store.position(scope)) for scope in session.scopes())
        kept = vault.copies.find(key, state, reader.now)
        copy = kept or vault.copies.begin()
    if kept is None:
        with collector_paused():
            reader = session.detached(known)
            _fill_record(copy, session, reader, known)
            fresh = _fill_fold(copy, reader, vantage_at(Mode.STRICT, when, reader.now), session.settings.ontology)
        with session.locked():
            vault.copies.keep(key, Kept(copy, state, fresh))
    columns, found = copy.run(statement, parameters, timeout)
    return Listing(columns, (dict(zip(columns, row, strict=True)) for row in found))


def _parameter(value: object, depth: int) -> Any:
    if depth > MAX_NESTING:
        raise InvalidInputError(f"params is nested more than {MAX_NESTING} levels deep.")
    if isinstance(value, str):
        return clean(value)
    if isinstance(value, list | tuple | set):
        return [_parameter(item, depth + 1) for item in value]
    if isinstance(value, Mapping):
        return {str(name): _parameter(item, depth + 1) for name, item in value.items()}
    if value is None or isinstance(value, int | float | date):
        return value
    raise InvalidInputError(f"A parameter cannot be a {type(value).__name__}. Use text, numbers, times or lists.")


def _fill_record(copy: Copy, session: Session, reader: Reader, known: datetime | None) -> None:
    """Copy the record, without its vectors and without the secret that keys its hashes."""
    records: list[Record] = []
    scopes: list[Row] = []
    for outlook in reader.outlooks:
        for ledger in outlook.ledgers:
            cap = outlook.cap(ledger.scope)
            if visible := [record for record in ledger.records if record.seq <= cap]:
                records += visible
                scopes.append({"id": ledger.scope, "head": visible[-1].seq})
    tables, edges = rows.record_rows(records, None)
    lifted = {record.tombstone for record in records if isinstance(record, Lift)}
    tables["Tombstone"] = [
        projection.tombstone_row(r) for r in records if isinstance(r, Tombstone) and r.id not in lifted
    ]
    tables["Scope"] = scopes
    tables["AuditEvent"] = rows.audit_rows((r for r in visible_rows(session) if known is None or r.at <= known), 0)
    tables["Meta"] = [
        {"id": "format", "value": str(FORMAT_VERSION)},
        {"id": "embedder", "value": session.vault.embedder},
    ]
    for table, found in tables.items():
        copy.load(table, bulk.node_table(table, found))
    for table, data in bulk.edge_tables(edges).items():
        copy.load(table, data)


def _fill_fold(copy: Copy, reader: Reader, vantage: Vantage, ontology: Ontology) -> Window:
    """Copy the reader's beliefs. Return the span of present time through which the gate's answers hold."""
    drawn, now, until = Picture(), reader.now.timestamp(), math.inf
    for outlook in reader.outlooks:
        home = " ".join(ledger.scope for ledger in outlook.ledgers)  # an entity is one node across the ladder
        beliefs = outlook.everything()
        projection.picture(outlook, beliefs, drawn, home)
        annotation.annotate_entities(drawn, outlook, beliefs, home, ontology)
        for bond in listed(outlook.all_bonds(), outlook):
            _draw_link(drawn, outlook, bond)
        presenter = Presenter(outlook, vantage, None)
        for dispute in {dispute.id: dispute for belief in beliefs for dispute in outlook.disputes_of(belief)}.values():
            drawn.nodes["Conflict"][dispute.id]["question"] = presenter.question(dispute)  # it gives no secret
        for belief in beliefs:
            verdict, claim = weigh(belief, outlook, vantage), drawn.nodes["Claim"][belief.id]
            claim["status"] = verdict.status
            claim |= annotation.values_of(belief)
            if not verdict.refusals:
                _draw_believes(drawn, outlook, belief, home)
            expiry = belief.mark and belief.mark.expires_at
            for bound in (*belief.window, expiry.timestamp() if expiry else math.inf):
                if now < bound < until:
                    until = bound
    for table, found in (("Entity", drawn.entities), *drawn.nodes.items()):
        copy.load(table, bulk.node_table(table, list(found.values()), COPY_NODES))
    for table, data in bulk.edge_tables(drawn.edges).items():
        copy.load(table, data)
    return Window(now, until)


def _draw_link(drawn: Picture, outlook: Beliefs, bond: Bond) -> None:
    link = bond.link
    shown = {
        "link": link.id,
        "relation": link.bearing,
        "status": bond.certainty,
        "score": link.score,
        "linker": link.by,
    }
    for later, earlier in product(*(filter(None, map(outlook.belief_of, side)) for side in (bond.later, bond.earlier))):
        drawn.edges[Edge("LINKED_TO", later.id, earlier.id, tuple(shown.items()))] = None


def _draw_believes(drawn: Picture, outlook: Beliefs, belief: Belief, home: str) -> None:
    claim = drawn.nodes["Claim"][belief.id]
    if outlook.term_for(belief.object, belief.lead.object).kind is TermKind.LITERAL:
        # An edge needs a node at its end, which a number or a date has nowhere else.
        target = make_id("v", home, claim["object"])
        row = {"id": target, "scope": claim["scope"], "name": claim["object"], "qualifier": "", "type": "literal"}
        drawn.entities.setdefault(target, row | {"aliases": []})
    else:
        target = projection.entity_id(home, belief.object)
    shown = ((name, claim[name]) for name in ("predicate", "negated", "text", "validFrom", "validUntil"))
    drawn.edges[
        Edge("BELIEVES", projection.entity_id(home, belief.subject), target, (("claim", belief.id), *shown))
    ] = None
