"""What each kind of forget() takes. Each function returns an erasure for every scope that it would touch."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from urllib.parse import unquote

from demur.adjudication.compare import same_value
from demur.adjudication.outlook import Beliefs
from demur.core.beliefs import Belief
from demur.core.errors import InvalidInputError
from demur.core.keys.text import normal
from demur.core.records import Assertion, Decision, Lift, Merge, Revision, Tombstone
from demur.core.remarks import REMARK
from demur.core.scopes import belongs_to, breadth, is_private
from demur.core.statements import KEY_SEPARATOR, Term, Voice
from demur.core.tombstones import Hashes
from demur.engine.forget import paraphrases
from demur.engine.forget.erasure import Erasure
from demur.engine.forget.mentions import Entity
from demur.engine.forget.traces import Traces, author_of, hashes_of, relabel, searching
from demur.engine.runtime.session import Session
from demur.english.privacy.clues import entity_clues
from demur.english.verbs import same_meaning


def _owner(scope: str) -> str:
    """Return whose scope it is: its user's if it is private, or else its own."""
    return f"user:{unquote(scope.partition(':')[2].partition('/')[0])}" if scope.startswith("session:") else scope


def _circles(session: Session, reach: Collection[str]) -> list[list[str]]:
    """Group the scopes in which one name means one thing: all of a user's, and the principal's with its ladder."""
    ladder = {_owner(scope) for scope in session.principal.ladder}
    circles: dict[str, list[str]] = {}
    for scope in sorted(filter(session.vault.has, reach), key=lambda scope: (breadth(scope), scope)):
        circles.setdefault("" if _owner(scope) in ladder else _owner(scope), []).append(scope)
    return list(circles.values())


def _opened(session: Session, scopes: Iterable[str]) -> tuple[Beliefs, dict[str, Erasure]]:
    erasures = {scope: Erasure(session.vault.ledger(scope)) for scope in scopes}
    return Beliefs([erasure.ledger for erasure in erasures.values()], session.judge()), erasures


def _entombed(session: Session, traces: Traces, erasures: Iterable[Erasure]) -> Iterator[Erasure]:
    for erasure in filter(None, erasures):
        traces.entomb(erasure, hashes_of(session, erasure))
        yield erasure


def claim(session: Session, seen: Beliefs, belief: Belief, reach: Collection[str]) -> list[Erasure]:
    """Take every statement of the same fact, whatever became of it."""
    outlook, erasures = _opened(session, next(c for c in _circles(session, reach) if belief.lead.scope in c))
    stated, ontology = [*belief.assertions, *belief.retired], session.settings.ontology
    keys = Hashes(session.vault.store.header.secret, "")
    known = {key for said in stated for key in keys.fact(said, stored=True)}
    found = {said.id: said for said in (*stated, *paraphrases.linked(seen, stated))}
    subject = outlook.identity.resolve(belief.lead.subject, belief.lead.at)
    predicates = same_meaning(belief.lead.predicate)
    for said in outlook.mentioning(subject):
        if said.predicate in predicates and outlook.identity.resolve(said.subject, said.at) == subject:
            takes_back = (not said.is_claim or said is belief.closed_by) and same_value(said.object, belief.lead.object)
            if takes_back or not known.isdisjoint(keys.fact(said, stored=False, predicates=predicates)):
                found[said.id] = said
    for said in found.values():
        _take(erasures[said.scope], said, session)
    if (ending := belief.closed_by) and not ending.is_claim and belief.lead.id in ending.targets:
        _take(erasures[ending.scope], ending, session)
    traces = Traces(outlook, (said for said in found.values() if said.negated == belief.lead.negated), ontology)
    traces.follow(list(erasures.values()), hints=True)
    paraphrases.take_entailing(session, belief.lead, list(erasures.values()))
    return list(_entombed(session, traces, erasures.values()))


def _take(erasure: Erasure, said: Assertion, session: Session) -> None:
    redaction = erasure.of(erasure.ledger.revision_of(said))
    if said.predicate == REMARK:
        redaction.blank(said.span)
    else:
        redaction.take(said, session.settings.ontology)


def _whole(session: Session, revisions: Sequence[Revision], reach: Collection[str]) -> list[Erasure]:
    """Take revisions whole, from the scopes of one owner. A fact that has other evidence there stays."""
    owner = _owner(revisions[0].scope)
    outlook, erasures = _opened(session, (s for c in _circles(session, reach) for s in c if _owner(s) == owner))
    for revision in revisions:
        erasure = erasures[revision.scope]
        erasure.take_whole([revision])
        hashes = hashes_of(session, erasure)
        erasure.hashes.update([hashes.source(revision.source)], hashes.wording(revision.text, revision.fingerprint))
    gone = {key: said for erasure in erasures.values() for key, said in erasure.assertions.items()}
    lost = [
        said
        for said in gone.values()
        if said.predicate != REMARK and (belief := outlook.belief_of(said))
        if all(other.id in gone for other in belief.assertions)
    ]
    traces = Traces(outlook, lost, session.settings.ontology)
    traces.follow(list(erasures.values()), hints=False)
    return list(_entombed(session, traces, erasures.values()))


def source(session: Session, revisions: Sequence[Revision], reach: Collection[str]) -> list[Erasure]:
    return _whole(session, revisions, reach)


def conversation(session: Session, name: str, reach: Collection[str]) -> list[Erasure]:
    """Two users may call their sessions the same, so in a shared scope only the principal's own turns go."""

    def is_own(scope: str) -> bool:
        return is_private(scope) or scope == f"group:{name}"

    by_owner: dict[str, list[Revision]] = {}
    for ledger in map(session.vault.ledger, sorted(reach)):
        for turn in Erasure(ledger).turns():
            is_theirs = is_own(ledger.scope) or ledger.sources[turn.source][0].author == session.principal.author
            if turn.session == name and is_theirs:
                by_owner.setdefault(_owner(ledger.scope), []).append(turn)
    erasures = [erasure for turns in by_owner.values() for erasure in _whole(session, turns, reach)]
    for erasure in erasures:
        if erasure.emptied and is_own(erasure.ledger.scope):
            erasure.hashes.add(hashes_of(session, erasure).session(name))
    return erasures


def user(session: Session, name: str, scopes: Iterable[str]) -> list[Erasure]:
    erasures = []
    for ledger in map(session.vault.ledger, scopes):
        erasure = Erasure(ledger, everything=belongs_to(ledger.scope, name) and bool(ledger.records))
        # In another's private scope, or one that is closed to the caller, a speaker of that name is a namesake.
        is_known_here = not is_private(ledger.scope) and session.principal.may_write(ledger.scope)
        speaker = name if is_known_here else None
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


def entity(session: Session, term: Term, reach: Collection[str]) -> list[Erasure]:
    found: list[Erasure] = []
    ontology = session.settings.ontology
    for scopes in _circles(session, reach):
        outlook, erasures = _opened(session, scopes)
        target = Entity(outlook, term, _meant(outlook, term))
        spoken_as = set() if term.qualifier else set(map(normal, target.names))
        named = set(entity_clues((target.names | target.short_names) - target.shared))
        for erasure in erasures.values():
            erasure.names.update(target.names | target.short_names - target.shared)
            erasure.take_whole(turn for turn in erasure.turns() if normal(_person(turn)) in spoken_as)
            target.erase_from(erasure)
            search = searching(erasure, named, ontology)
            for turn in erasure.turns():
                relabel(erasure, turn, search)
        for erasure in filter(None, erasures.values()):
            traces = Traces(outlook, erasure.assertions.values(), ontology)
            traces.clues |= named
            found += _entombed(session, traces, [erasure])
    return found


def _meant(outlook: Beliefs, term: Term) -> list[str]:
    keys = outlook.entities(term)
    if len(fuller := [key for key in keys if key != outlook.identity.root(term.key)]) > 1 and not term.qualifier:
        options = ", ".join(
            repr("{} ({})".format(*key.split(KEY_SEPARATOR)) if KEY_SEPARATOR in key else key) for key in fuller
        )
        raise InvalidInputError(f"{term.name!r} may mean several entities. Use one of: {options}.")
    return keys


def _person(turn: Revision) -> str:
    """Return whose own words a turn is, or whom a note is about."""
    return turn.speaker if turn.voice is Voice.USER else author_of(turn) if turn.voice is Voice.NOTE else ""
