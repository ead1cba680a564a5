"""ingest(): a file of conversations, committed in batches."""

from collections.abc import Callable

from demur.core.paths import as_path
from demur.core.results import Receipt
from demur.engine.adding import Intake, plan, target
from demur.engine.drafts import Draft
from demur.engine.session import Session
from demur.engine.storing import store
from demur.extraction.files import read_file

BATCH_TURNS = 500

Progress = Callable[[int, int], None]


def ingest(session: Session, path: object, scope: str | None, progress: Progress | None) -> Receipt:
    conversations = read_file(as_path(path, "path"))
    key = target(session, [message for talk in conversations for message in talk.messages], scope, None)
    total = sum(len(talk.messages) for talk in conversations)
    receipts: list[Receipt] = []
    waiting: list[Draft] = []
    read = 0

    def commit(keep: int) -> None:
        while len(waiting) > keep:
            receipts.append(store(session, key, waiting[:BATCH_TURNS], "ingest"))
            del waiting[:BATCH_TURNS]
            if progress is not None:
                progress(read - len(waiting), total)

    with session.vault.turn(key):
        for talk in conversations:
            if talk.name is None:
                commit(0)  # it is aligned with what is stored, so all before it must be
            drafts, skipped = plan(session, talk.messages, Intake(key, talk.name or session.principal.session or ""))
            receipts.append(skipped)
            waiting += drafts
            read += len(talk.messages)
            commit(BATCH_TURNS - 1)
        commit(0)
    if progress is not None:
        progress(total, total)
    return Receipt.combined(receipts)
