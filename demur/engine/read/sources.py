"""sources()."""

from collections.abc import Sequence

from demur.adjudication.outlook import Beliefs
from demur.core.beliefs import ConflictStatus
from demur.core.errors import choice
from demur.core.ledger import Ledger
from demur.core.listing import Listing
from demur.core.metadata import decode_metadata
from demur.core.records import Revision
from demur.core.results import Refusal, Source, SourceRevision
from demur.core.scopes import rung_of
from demur.core.statements import Origin, Voice
from demur.engine.read.claims import vantage_at
from demur.engine.runtime.session import Session
from demur.recall.cutting import joined, weigh_passage
from demur.recall.findings import Filters
from demur.recall.gate import Mode, Vantage
from demur.recall.secrecy import Secrecy
from demur.recall.taints import Taints


def source_of(
    turn: Revision,
    ledger: Ledger,
    text: str | None,
    *,
    revisions: Sequence[SourceRevision] = (),
    labels: Sequence[str] = (),
) -> Source:
    return Source(
        id=turn.source,
        scope=rung_of(turn.scope),
        scope_key=turn.scope,
        speaker=turn.speaker,
        origin=turn.origin,
        at=turn.at,
        text=text,
        revisions=list(revisions),
        metadata=decode_metadata(turn.metadata),
        labels=list(labels),
        previous=turn.follows if ledger.remembered(turn.follows or "") else None,
        next=next(filter(ledger.remembered, ledger.followers.get(turn.source, ())), None),
    )


def sources(session: Session, filters: Filters, mode: str, part: slice) -> Listing[Source]:
    """Which sources are listed does not depend on any verdict, so a change of belief moves none to another page."""
    with session.reading() as reader:
        vantage = vantage_at(choice(Mode, mode, "mode"), None, reader.now)
        hides_untrusted = bool(vantage.blocking([Refusal.UNTRUSTED]))
        found = [
            (turn, outlook)
            for outlook in reader.outlooks
            for ledger in outlook.ledgers
            for turn in (revisions[-1] for revisions in ledger.sources.values())
            if turn.text.strip() and not (hides_untrusted and turn.origin is Origin.UNTRUSTED) and filters.admit(turn)
        ]
        found.sort(key=lambda pair: (pair[0].at, pair[0].recorded_at, pair[0].scope, pair[0].seq), reverse=True)
        return Listing(Source, (_gated(turn, outlook, vantage) for turn, outlook in found[part]))


def _gated(turn: Revision, outlook: Beliefs, vantage: Vantage) -> Source:
    cut = weigh_passage(turn, (0, len(turn.text)), Taints(outlook, vantage))
    kept = [piece for piece in cut.pieces if not vantage.blocking(piece.reasons)]
    text = joined(turn, cut.pieces, kept) if cut.verdict.refusals else turn.text.strip()
    masked = Secrecy(outlook).masked(text, turn)
    flags = {
        "sensitive": masked != text,
        "outdated": any(piece.is_outdated for piece in kept),
        "challenged": any(dispute.status is ConflictStatus.SUSPECTED for dispute in cut.verdict.disputes),
        "excerpt": bool(cut.verdict.refusals),
        turn.voice.value: turn.voice not in (Voice.USER, Voice.FACT),
    }
    labels = [*(reason.value for reason in cut.verdict.reasons), *(name for name, holds in flags.items() if holds)]
    return source_of(turn, outlook.ledger(turn.scope), masked, labels=labels)
