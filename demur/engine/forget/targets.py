"""What each kind of forget() takes. Each function returns an erasure for every scope that it would touch."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from demur.adjudication.compare import same_value
from demur.adjudication.outlook import Beliefs
from demur.core.errors import InvalidInputError
from demur.core.keys.text import mentions, normal
from demur.core.ledger import Ledger
from demur.core.records import Assertion, Decision, Lift, Merge, Revision, Tombstone
from demur.core.remarks import REMARK
from demur.core.scopes import belongs_to, is_private
from demur.core.statements import KEY_SEPARATOR, Term, TermKind, Voice
from demur.core.tombstones import Hashes
from demur.engine.forget.erasure import Erasure
from demur.engine.runtime.session import Reader, Session

# A shorter number or quality turns up in other talk by chance.
_TELLING_LITERAL_CHARS = 5


def _hashes(session: Session, ledger: Ledger) -> Hashes:
    return Hashes(session.vault.store.header.secret, ledger.scope)


def _revisions(ledger: Ledger) -> Iterator[Revision]:
    return (revision for revisions in ledger.sources.values() for revision in revisions if not revision.forgotten)


def _name(said: Assertion) -> str:
    return said.object.name or said.subject.name


def _entomb(erasure: Erasure, hashes: Hashes, facts: Iterable[Assertion]) -> None:
    for said in facts:
        if said.is_claim and said.predicate != REMARK:
            erasure.hashes.update(hashes.fact(said, stored=True), [hashes.value(_name(said))])


def _silence_echoes(erasure: Erasure, facts: Sequence[Assertion]) -> None:
    """Blank where the same exchange repeats a value, and where the assistant does so later."""
    ledger = erasure.ledger
    for said in facts:
        if said.scope == ledger.scope:
            own = ledger.revision_of(said)
            near = [r for s in (own.follows, *ledger.followers.get(own.source, ())) for r in ledger.revisions(s or "")]
            exchange = [*ledger.sources[own.source], *(r for r in near if r.speaker != own.speaker)]
            erasure.blank_echoes(exchange, [_name(said)], protects=bool)
    unheld = [
        _name(said)
        for said in facts
        if said.object.kind is not TermKind.LITERAL or len(said.object.name) >= _TELLING_LITERAL_CHARS
        if all(other.id in erasure.assertions for other in ledger.mentions.get(said.object.key, ()))
    ]
    unread = (r for r in _revisions(ledger) if r.voice is Voice.ASSISTANT or not ledger.is_extracted(r))
    erasure.blank_echoes(unread, unheld, protects=bool)


def claim(session: Session, reader: Reader, claim_id: str) -> list[Erasure]:
    """Take every statement of the same fact that the reader can see, whatever became of it."""
    outlook, belief = reader.claim(claim_id)
    stated = [*belief.assertions, *belief.retired]
    keys = _hashes(session, outlook.ledgers[0])
    known = {key for said in stated for key in keys.fact(said, stored=True)}
    found = {said.id: said for said in stated}
    for said in outlook.mentioning(belief.subject):
        if (
            said.predicate == belief.lead.predicate
            and outlook.identity.resolve(said.subject, said.at) == belief.subject
        ):
            takes_back = (not said.is_claim or said is belief.closed_by) and same_value(said.object, belief.lead.object)
            if takes_back or not known.isdisjoint(keys.fact(said, stored=False)):
                found[said.id] = said
    erasures = []
    for ledger in outlook.ledgers:
        erasure = Erasure(ledger, names={_name(said) for said in stated})
        own = [said for said in found.values() if said.scope == ledger.scope]
        for said in own:
            erasure.take(said, _name(said))
        _silence_echoes(erasure, list(found.values()))
        _entomb(erasure, _hashes(session, ledger), [*own, *stated] if own else ())
        erasures.append(erasure)
    return erasures


def _whole(session: Session, ledger: Ledger, revisions: Sequence[Revision]) -> Erasure:
    """Take revisions whole. A fact that has other evidence stays; any other is forgotten with them."""
    erasure, hashes = Erasure(ledger), _hashes(session, ledger)
    erasure.take_whole(revisions)
    outlook = session.vault.beliefs([ledger.scope], session.judge())
    lost = [
        said
        for said in erasure.assertions.values()
        if (belief := outlook.belief_of(said)) and all(a.id in erasure.assertions for a in belief.assertions)
    ]
    erasure.names.update(map(_name, lost))
    _silence_echoes(erasure, lost)
    _entomb(erasure, hashes, lost)
    for revision in revisions:
        erasure.hashes.update([hashes.source(revision.source)], hashes.wording(revision.text, revision.fingerprint))
    return erasure


def source(session: Session, revisions: Sequence[Revision]) -> list[Erasure]:
    return [_whole(session, session.vault.ledger(revisions[0].scope), revisions)]


def conversation(session: Session, name: str, scopes: Iterable[str]) -> list[Erasure]:
    """Two users may call their sessions the same, so in a shared scope only the principal's own turns go."""
    erasures, principal = [], session.principal
    for ledger in map(session.vault.ledger, scopes):
        is_own = is_private(ledger.scope) or ledger.scope == f"group:{name}"
        said = [r for r in _revisions(ledger) if r.session == name]
        if said := [r for r in said if is_own or ledger.sources[r.source][0].author == principal.author]:
            erasures.append(erasure := _whole(session, ledger, said))
            if is_own:
                erasure.hashes.add(_hashes(session, ledger).session(name))
    return erasures


def user(session: Session, name: str, scopes: Iterable[str]) -> list[Erasure]:
    erasures = []
    for ledger in map(session.vault.ledger, scopes):
        erasure = Erasure(ledger, everything=belongs_to(ledger.scope, name) and bool(ledger.records))
        # In another's private scope, a speaker of that name is someone whom they know.
        speaker = None if is_private(ledger.scope) else name
        for revisions in ledger.sources.values():
            theirs = [
                r for r in revisions if r.author == f"user:{name}" or (r.speaker, r.voice) == (speaker, Voice.USER)
            ]
            if erasure.everything or revisions[0] in theirs:
                erasure.deleted.add(revisions[0].source)
                theirs = revisions
            erasure.take_whole(theirs)
        decided = (r for r in ledger.records if isinstance(r, Decision | Merge | Tombstone | Lift) and r.by == name)
        if erasure or any(decided):
            erasure.person = name
            erasures.append(erasure)
    return erasures


def entity(session: Session, reader: Reader, term: Term) -> list[Erasure]:
    erasures = []
    for outlook in reader.outlooks:
        keys = outlook.entities(term)
        if len(fuller := [key for key in keys if KEY_SEPARATOR in key]) > 1 and not term.qualifier:
            options = ", ".join(repr("{} ({})".format(*key.split(KEY_SEPARATOR))) for key in fuller)
            raise InvalidInputError(f"{term.name!r} may mean several entities. Use one of: {options}.")
        about = list(_naming(outlook, keys))
        names = {term.name, *(found.name for _, found in about)}
        for ledger in outlook.ledgers:
            erasure = Erasure(ledger, names=set(names), entities=set() if term.qualifier else set(names))
            if not term.qualifier:
                spoken = (r for r in _revisions(ledger) if r.voice is Voice.USER)
                erasure.take_whole(r for r in spoken if normal(r.speaker) in map(normal, names))
            for said, found in about:
                if said.scope == ledger.scope:
                    erasure.take(said, found.name)
            # A claim may name it in passing ("Priya's husband"). Only a namesake's keeps its sentence.
            for said in ledger.assertions.values():
                for name in names:
                    if said.id not in erasure.assertions and _refers_to(said, name):
                        erasure.take(said, name)
            erasure.blank_echoes(_revisions(ledger), names, partial(_of_namesake, names))
            _entomb(erasure, _hashes(session, ledger), erasure.assertions.values())
            erasures.append(erasure)
    return erasures


def _naming(outlook: Beliefs, keys: Sequence[str]) -> Iterator[tuple[Assertion, Term]]:
    for key in keys:
        for said in outlook.mentioning(key):
            yield from ((said, t) for t in (said.subject, said.object) if outlook.identity.resolve(t, said.at) == key)


def _refers_to(said: Assertion, name: str) -> bool:
    qualifies = any(mentions(term.qualifier, f"{name}'s") for term in (said.subject, said.object) if term.qualifier)
    return qualifies or (mentions(said.text, name) and not _of_namesake([name], said))


def _of_namesake(names: Iterable[str], said: Assertion) -> bool:
    """Tell whether a claim is about another entity that has the name in its own: dentist Sam, or Sam Smith."""
    return any(
        term.kind is TermKind.NAME and mentions(term.name, name) and "'s " not in normal(term.name)
        for term in (said.subject, said.object)
        for name in names
    )
