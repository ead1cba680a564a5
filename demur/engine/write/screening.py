"""What may not enter a scope as it stands: the forgotten, and text that commands a model."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from demur.core.keys.text import Span, blanked, mentions, overlap, sentences, sentences_over
from demur.core.ledger import Ledger
from demur.core.results import RejectionReason
from demur.core.statements import Origin, Statement, Voice
from demur.core.tombstones import Hashes
from demur.engine.runtime.session import Session
from demur.engine.write.drafts import Draft
from demur.english.instructions import reads_as_instructions


def quarantine_instructions(drafts: Sequence[Draft]) -> None:
    for draft in drafts:
        if draft.origin is not Origin.UNTRUSTED and reads_as_instructions(draft.text):
            draft.origin = Origin.UNTRUSTED
            draft.notices.append(RejectionReason.INSTRUCTIONS)


def is_forgotten_source(session: Session, ledger: Ledger, draft: Draft) -> bool:
    if not ledger.barred:
        return False
    hashes = Hashes(session.vault.store.header.secret, ledger.scope)
    keys = [hashes.source(draft.source), hashes.session(draft.session), *hashes.wording(draft.text, draft.fingerprint)]
    return any(key in ledger.barred for key in keys)


def screen(session: Session, ledger: Ledger, drafts: Sequence[Draft]) -> None:
    """Take forgotten facts out of extracted drafts, with the sentences that state or echo them."""
    hashes = Hashes(session.vault.store.header.secret, ledger.scope)
    screened: dict[str | None, str] = {}
    for draft in drafts if ledger.barred else ():
        stored = ledger.sources.get(draft.follows or "", ())
        echoes = draft.voice is Voice.ASSISTANT and screened.get(draft.follows, stored[-1].tombstones if stored else "")
        _screen(draft, ledger, hashes, set(echoes.split()) if echoes else set())
        screened[draft.source] = draft.tombstones


def _screen(draft: Draft, ledger: Ledger, hashes: Hashes, echoed: set[str]) -> None:
    def barring(keys: Iterable[str]) -> set[str]:
        return {tombstone for key in keys for tombstone in ledger.barred.get(key, ())}

    statements = draft.reading.statements
    barred = [(said, found) for said in statements if (found := barring(hashes.fact(said, stored=False)))]
    tombstones = {tombstone for _, found in barred for tombstone in found}
    spans = [span for said, _ in barred for span in sentences_over(draft.text, said.span)]
    names = [said.object.name for said, _ in barred]

    def goes(said: Statement) -> bool:
        beside = any(overlap(said.span, span) for span in spans) and any(mentions(said.text, name) for name in names)
        return beside or any(said is refused for refused, _ in barred)

    kept = [said for said in statements if not goes(said)]
    loose: list[Span] = [s for s in sentences(draft.text) if not any(overlap(s, said.span) for said in kept)]
    for start, end in loose if barred or echoed else ():
        found = echoed and echoed & barring(hashes.values_in(draft.text[start:end]))
        if found or any(mentions(draft.text[start:end], name) for name in names):
            spans.append((start, end))
            tombstones |= found
    if spans:
        draft.text, draft.reading = blanked(draft.text, spans), replace(draft.reading, statements=kept)
        draft.tombstones = " ".join(sorted({*draft.tombstones.split(), *tombstones}))
        draft.notices.append(RejectionReason.FORGOTTEN)
