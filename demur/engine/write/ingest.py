"""ingest(): a file of conversations, committed in batches."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial

from demur.core.errors import InvalidInputError
from demur.core.limits import PathLike, as_path
from demur.core.metadata import Metadata, decode_metadata, encode_metadata
from demur.core.results import Ingested, Receipt, Rejection, RejectionReason, Skipped
from demur.engine.link.arrears import catch_up
from demur.engine.runtime.retry import retried
from demur.engine.runtime.session import Session
from demur.engine.write.add import Intake, capture, note_left_out, plan, target
from demur.engine.write.drafts import Draft
from demur.engine.write.pipeline import fingerprint, store
from demur.importers import survey
from demur.importers.matching import Matcher, State
from demur.importers.messages import Message
from demur.importers.rows import Entry, Row, Talk

BATCH_TURNS = 500
BATCH_CHARS = 4_000_000
OPENING_TURNS = 100  # a conversation is recognised by its opening, so no batch ends within that

Progress = Callable[[int, int], None]

_WHY = {
    RejectionReason.SYSTEM_PROMPT: "System prompts are not stored.",
    RejectionReason.CONTEXT_BLOCK: "demur's own context is not stored.",
    RejectionReason.NO_TEXT: "It has no text.",
}


@dataclass(slots=True)
class _Batch:
    talks: dict[Talk, list[Row]] = field(default_factory=dict)
    skipped: list[Skipped] = field(default_factory=list)
    rejected: list[Rejection] = field(default_factory=list)
    turns: int = 0
    chars: int = 0

    def add(self, row: Row, trusted_tools: Collection[str]) -> None:
        self.turns += 1
        if isinstance(outcome := capture(row.message, trusted_tools), Rejection):
            self.rejected.append(outcome)
            self.skipped.append(Skipped(where=row.where, why=_WHY[outcome.reason]))
        else:  # the matcher must see the text that will be stored
            self.chars += len(outcome.text)
            self.talks.setdefault(row.talk, []).append(replace(row, message=outcome))

    def ends_before(self, row: Row) -> bool:
        in_opening = 0 < len(self.talks.get(row.talk, ())) < OPENING_TURNS and self.turns < BATCH_TURNS + OPENING_TURNS
        return self.chars >= BATCH_CHARS or (self.turns >= BATCH_TURNS and not in_opening)


def ingest(
    session: Session,
    path: PathLike,
    scope: str | None,
    dry_run: bool,
    progress: Progress | None,
    *,
    day_first: bool | None,
    metadata: Metadata | None,
) -> Ingested:
    if progress is not None and not callable(progress):
        raise InvalidInputError("progress must be a function that takes the messages done and their total.")
    if not isinstance(day_first, bool | None):
        raise InvalidInputError(f"day_first must be True, False or None, not {day_first!r}.")
    tags = encode_metadata(metadata)
    file = survey(as_path(path, "path"), day_first)
    key = target(session, [Message("")] if file.has_people else [], scope, None)
    principal = session.principal
    matcher = Matcher(principal.user or "user", principal.session or "", partial(fingerprint, session))
    receipts: list[Receipt] = []
    skipped: list[Skipped] = []
    counts: Counter[State] = Counter()
    done = 0
    for batch in _batches(_tagged(file.entries(), tags), session.settings.trusted_tools):
        if progress is not None and not done:
            progress(0, file.total)
        receipt, states, refused = retried(partial(_store_batch, session, key, batch, matcher, dry_run))
        matcher.keep()
        receipts += [Receipt(rejected=batch.rejected), receipt]
        skipped += [*batch.skipped, *refused]
        counts.update(states)
        done += batch.turns
        if progress is not None:
            progress(done, file.total)
    if not dry_run:
        receipts.append(catch_up(session, wholly=True))
    return Ingested(
        **dict(Receipt.combined(receipts)),
        format=file.format,
        new=counts["new"],
        edited=counts["edited"],
        unchanged=counts["unchanged"],
        skipped=skipped,
    )


def _tagged(entries: Iterable[Entry], tags: str) -> Iterator[Entry]:
    """Give each message the call's metadata. Its own wins, key by key."""
    for entry in entries:
        if tags and isinstance(entry, Row):
            try:
                merged = encode_metadata(decode_metadata(tags), decode_metadata(entry.message.metadata))
            except InvalidInputError as error:
                merged = tags
                yield Skipped(where=entry.where, why=f"Its metadata is left out: {error}")
            entry = replace(entry, message=replace(entry.message, metadata=merged))
        yield entry


def _batches(entries: Iterable[Entry], trusted_tools: Collection[str]) -> Iterator[_Batch]:
    batch = _Batch()
    for entry in entries:
        if isinstance(entry, Skipped):
            batch.skipped.append(entry)
            continue
        if batch.ends_before(entry):
            yield batch
            batch = _Batch()
        batch.add(entry, trusted_tools)
    yield batch


def _store_batch(
    session: Session, scope: str, batch: _Batch, matcher: Matcher, dry_run: bool
) -> tuple[Receipt, list[State], list[Skipped]]:
    """Store a batch in one transaction. If it fails it can be called again, for it begins from what is stored."""
    with session.vault.turn(scope):
        with session.locked():
            matcher.begin(session.vault.ledger(scope))
        threads: dict[str, list[Message]] = {}
        outcomes: list[tuple[Row, Message, State]] = []
        for talk, rows in batch.talks.items():
            thread, matched = matcher.match(talk, rows)
            outcomes += [(row, *pair) for row, pair in zip(rows, matched, strict=True)]
            if any(state != "unchanged" for _, state in matched):
                threads.setdefault(thread, []).extend(message for message, _ in matched)
        drafts: dict[tuple[str, str], Draft] = {}
        receipts = []
        for thread, messages in threads.items():
            planned, left_out = plan(session, messages, Intake(scope, thread, redates=thread.startswith("mem0/")))
            receipts.append(left_out)
            for draft in planned:
                drafts.setdefault((draft.source, draft.text), draft)
        if not dry_run:
            receipts.append(store(session, scope, list(drafts.values()), "ingest"))
            note_left_out(session, scope, "ingest", Receipt.combined(receipts[:-1]))
    stored = {source for part in receipts for source in part.sources}
    refused = {r.source_id: r.reason for part in receipts for r in part.rejected if r.source_id not in stored}
    return (
        Receipt.combined(receipts),
        [state for _, message, state in outcomes if message.id not in refused],
        [
            Skipped(where=row.where, why=f"It was refused: {refused[m.id]}.")
            for row, m, _ in outcomes
            if m.id in refused
        ],
    )
