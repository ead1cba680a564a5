"""Leaving out what a person asks not to have remembered, and its echoes, before any model or the store sees them."""

import threading
from collections import OrderedDict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from weakref import WeakKeyDictionary

from demur.core.keys.ids import keyed_hash
from demur.core.keys.text import Span, blanked, sentences
from demur.core.ledger import Ledger
from demur.core.metadata import decode_metadata, encode_metadata
from demur.core.records import Revision
from demur.core.results import Receipt, RejectionReason
from demur.core.statements import Voice
from demur.engine.runtime.session import Session
from demur.engine.runtime.vault import Vault
from demur.engine.write.drafts import Draft
from demur.english.privacy.off_record import Withheld, covering, telling, withheld

_MOST_CONVERSATIONS = 1024
_TURNS_BACK = 64  # a reply may come after many calls of tools
_JUST_NOW = timedelta(hours=1)


@dataclass
class _Conversation:
    """What each turn withheld, by its source. It is held in this process alone: even hashes could be guessed."""

    turns: dict[str, Withheld] = field(default_factory=dict)
    released: set[str] = field(default_factory=set)  # stems that have since been said on the record

    def hear(self, source: str, text: str, asked: Withheld | None) -> None:
        if asked is not None and asked.spans:
            self.turns[source] = asked
            self.released -= asked.stems
        spoken = telling(blanked(text, asked.spans if asked else ()))
        self.released.update(stem for turn in self.turns.values() for stem in spoken & turn.stems)


_heard: "WeakKeyDictionary[Vault, OrderedDict[tuple[str, str], _Conversation]]" = WeakKeyDictionary()
_lock = threading.Lock()


def _conversation(session: Session, scope: str, thread: str, *, begin: bool) -> _Conversation | None:
    with _lock:
        known = _heard.setdefault(session.vault, OrderedDict())
        if begin:
            known.setdefault((scope, thread), _Conversation())
            known.move_to_end((scope, thread))
            if len(known) > _MOST_CONVERSATIONS:
                known.popitem(last=False)
        return known.get((scope, thread))


def hear_again(session: Session, scope: str, thread: str, history: Iterable[tuple[str, str]]) -> None:
    """Learn what a resent history withheld. `history` has the source and the text of each of its people's turns."""
    last = None
    for source, text in history:
        asked = _asked(text, last)
        if conversation := _conversation(session, scope, thread, begin=bool(asked.spans)):
            conversation.hear(source, text, conversation.turns.get(source, asked))
        last = asked


def _asked(text: str, last: Withheld | None) -> Withheld:
    return covering(text, [(0, len(text))]) if last is not None and last.turn > 0 else withheld(text)


def leave_out(session: Session, ledger: Ledger, drafts: Sequence[Draft]) -> None:
    """Cut from drafts that have yet to be read. The caller holds the store, and has taken their fingerprints."""
    batch = {draft.source: draft for draft in drafts}

    def last_said(draft: Draft) -> str | None:
        """Return the source of the person's turn that this one comes after."""
        source = draft.follows
        for _ in range(_TURNS_BACK):
            if (turn := batch.get(source or "") or ledger.sources.get(source or "", [None])[-1]) is None:
                break
            if turn.voice is Voice.USER and (draft.voice is not Voice.USER or turn.speaker == draft.speaker):
                return source
            source = turn.follows
        return None

    asked: dict[str, Withheld] = {}
    for draft in (draft for draft in drafts if draft.voice is Voice.USER and draft.origin.is_personal):
        known = _conversation(session, ledger.scope, draft.session, begin=False)
        found = withheld(draft.text)
        before = last_said(draft) if found.turn or known or asked else None
        last = asked.get(before or "") or (known.turns.get(before or "") if known else None)
        if found.turn < 0 and before in batch:
            asked[before] = covering(batch[before].text, [(0, len(batch[before].text))])
        if (found := _asked(draft.text, last)).spans:
            asked[draft.source] = found
    for draft in drafts:
        conversation = _conversation(session, ledger.scope, draft.session, begin=draft.source in asked)
        if conversation and draft.voice is Voice.USER:
            if draft.source not in ledger.sources:
                conversation.turns.pop(draft.source, None)  # its id is free again once its user is forgotten
            conversation.hear(draft.source, draft.text, asked.get(draft.source))
            if draft.source in asked:
                _cut(draft, asked[draft.source].spans, asked[draft.source].stems)
        elif draft.voice in (Voice.ASSISTANT, Voice.NOTE, Voice.TOOL):
            _cut_echoes(session, ledger, draft, conversation or _Conversation(), last_said(draft))


def regretted(session: Session, receipt: Receipt) -> list[tuple[str, str]]:
    """Return the scope and source of what a write's requests point back to: a stored turn, and the replies to it."""
    requests = {r.source_id for r in receipt.rejected if r.reason is RejectionReason.OFF_RECORD}
    with _lock:
        heard = list(_heard.get(session.vault, {}).items()) if requests else []
    found = []
    for (scope, _), conversation in heard:
        for source in (s for s in requests if s and s in conversation.turns and conversation.turns[s].turn < 0):
            with session.locked():
                turns = _exchange_before(session, scope, source) if session.principal.may_write(scope) else []
            if turns and turns[-1].source not in conversation.turns:
                said = turns[-1]
                conversation.turns[said.source] = covering(said.text, [(0, len(said.text))])
                found += [(scope, turn.source) for turn in turns]
    return found


def _exchange_before(session: Session, scope: str, source: str) -> list[Revision]:
    """Return the turns back to the speaker's last, if that was just now and they are all the caller's own."""
    sources, turns = session.vault.ledger(scope).sources, list[Revision]()
    turn = request = sources.get(source, [None])[-1]
    while request and turn and (turn := sources.get(turn.follows or "", [None])[-1]):
        if turn.author != session.principal.author or abs(request.at - turn.at) > _JUST_NOW:
            break
        turns.append(turn)
        if turn.voice is Voice.USER:
            return turns if turn.speaker == request.speaker else []
    return []


def _cut_echoes(session: Session, ledger: Ledger, draft: Draft, conversation: _Conversation, cause: str | None) -> None:
    """In the reply, one telling word makes an echo. Later it takes two, or a name or a number."""
    if (answered := conversation.turns.get(cause or "")) is None and _was_cut(session, ledger, cause):
        return _cut(draft, [(0, len(draft.text))], frozenset())  # another process heard it, so anything may be an echo
    spans, secret = [], set[str]()
    for span in sentences(draft.text) if conversation.turns else ():
        said = telling(draft.text[slice(*span)]) - conversation.released
        for turn in conversation.turns.values():
            shared = said & turn.stems
            if shared and (turn is answered or len(shared) > 1 or shared & turn.exact or shared == turn.stems):
                spans.append(span)
                secret |= shared
    return _cut(draft, spans, frozenset(secret)) if spans else None


def _was_cut(session: Session, ledger: Ledger, source: str | None) -> bool:
    """Tell whether a stored turn is not as it arrived, though nothing of it was forgotten."""
    turn = ledger.sources.get(source or "", [None])[-1]
    if turn is None or turn.tombstones or not turn.fingerprint:
        return False
    return turn.fingerprint != keyed_hash(session.vault.store.header.secret, turn.text)


def _cut(draft: Draft, spans: Sequence[Span], stems: frozenset[str]) -> None:
    """Unlike blanking, this does not keep the length of what went."""
    kept, done = [], 0
    for start, end in [*sorted(spans), (len(draft.text), len(draft.text))]:
        kept.append(draft.text[done:start].strip(" ").lstrip(",;) "))
        done = max(done, end)
    draft.text = " ".join(part + "." * (part[-1].isalnum() and part is not kept[-1]) for part in kept if part).strip()
    draft.extract &= bool(draft.text)
    entries = decode_metadata(draft.metadata).items()
    draft.metadata = encode_metadata({key: value for key, value in entries if stems.isdisjoint(telling(str(value)))})
    draft.notices.append(RejectionReason.OFF_RECORD)
