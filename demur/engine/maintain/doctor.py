"""doctor(): checking a store's invariants."""

from collections.abc import Iterator, Mapping
from typing import Any

from numpy.typing import NDArray

from demur.core.change import Picture
from demur.core.errors import StoreError
from demur.core.keys.text import chunks
from demur.core.ledger import Ledger
from demur.core.listing import Listing
from demur.core.records import Assertion, Record, Revision
from demur.core.results import Problem
from demur.core.scopes import GLOBAL
from demur.core.statements import Voice
from demur.engine.maintain.backup import own_fold, rebuild, scopes_as_changes
from demur.engine.runtime import projection
from demur.engine.runtime.session import Session
from demur.graph.migrations import FORMAT_VERSION

_RESTORE = "Restore the store from a backup or an export."
_REEMBED = "Run `demur reembed` with the store's own model."
_REPAIR = "Run `demur doctor --repair`, which derives the tables from the record again."
_REDO = "Make them again, any forget among them too, or restore a backup. Then move the damaged log out of the folder."
_SHOWN = 5

Fault = tuple[str, str]


def doctor(session: Session, *, repair: bool) -> Listing[Problem]:
    session.principal.check_owner("examine the store")
    with session.locked():
        problems = Listing(
            Problem,
            (
                Problem(scope=scope, fault=fault, remedy=remedy)
                for scope in sorted(session.vault.store.positions)
                for fault, remedy in _faults(session, scope)
            ),
        )
        for loss in session.vault.store.losses():
            problems.append(Problem(scope=GLOBAL, fault=str(loss), remedy=_REDO))
        remedies = {problem.remedy for problem in problems}
        # Rebuilding would give a damaged record a good checksum.
        if repair and _REPAIR in remedies and _RESTORE not in remedies:
            rebuild(session, "repair", session.vault.store.header, lambda: scopes_as_changes(session))
            return doctor(session, repair=False)
        return problems


def _some(what: str, items: list[Any]) -> str:
    return f"{what}: {', '.join(map(str, items[:_SHOWN]))}{f' and {len(items) - _SHOWN} more' * (len(items) > _SHOWN)}."


def _faults(session: Session, scope: str) -> Iterator[Fault]:
    store = session.vault.store
    if damaged := store.damaged(scope):
        yield _some("Records that do not match their checksums", damaged), _RESTORE
        return
    try:
        ledger = Ledger(scope, store.load(scope))
    except StoreError:
        yield "A record cannot be read.", _RESTORE
        return
    if broken := _broken(ledger, store.position(scope).head):
        yield _some("Records that lack what they refer to, or are out of order", broken), _RESTORE
        return
    if unembedded := _unembedded(ledger, dict(store.vectors(scope)), session.embedder.width):
        yield _some("Records whose vectors are missing or of the wrong size", unembedded), _REEMBED
    # An older format's tables were derived by an older release, and migrating derives them again.
    if store.format == FORMAT_VERSION and (stored := store.stored_fold(scope)) is not None:
        if strays := _differing(stored, projection.whole(own_fold(session, store.header.secret, ledger))):
            yield _some("Rows that differ from what the record gives", strays), _REPAIR


def _broken(ledger: Ledger, head: int) -> list[int]:
    def is_sound(record: Revision | Assertion) -> bool:
        number = record.number if isinstance(record, Revision) else record.revision
        revisions = ledger.sources.get(record.source, [])
        if len(revisions) < number or revisions[number - 1].number != number:
            return False
        return isinstance(record, Revision) or record.span[1] <= len(revisions[number - 1].text)

    return [
        record.seq
        for record, before in zip(ledger.records, [None, *ledger.records], strict=False)
        if record.seq > head
        or (before is not None and before.recorded_at > record.recorded_at)
        or (isinstance(record, Revision | Assertion) and not is_sound(record))
    ]


def _unembedded(ledger: Ledger, vectors: Mapping[int, NDArray[Any]], size: int) -> list[int]:
    def rows(record: Record) -> int:
        if isinstance(record, Revision):
            searched = record.voice is not Voice.FACT or any(said.is_claim for said in ledger.said_in(record))
            return len(chunks(record.text)) if record.text and searched else 0
        return int(isinstance(record, Assertion) and record.is_claim)

    return [r.seq for r in ledger.records if (wanted := rows(r)) and len(vectors.get(r.seq, ())) != wanted * size]


def _differing(stored: Picture, derived: Picture) -> list[str]:
    strays = {edge.source for edge in stored.edges.keys() ^ derived.edges.keys()}
    strays |= stored.entities.keys() ^ derived.entities.keys()
    for table, rows in derived.nodes.items():
        strays |= {key for key in {*rows, *stored.nodes[table]} if rows.get(key) != stored.nodes[table].get(key)}
    return sorted(strays)
