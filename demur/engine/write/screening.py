"""What may not enter a scope as it stands: the forgotten, and text that commands a model."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import product

from demur.adjudication.identity import Identity
from demur.core.keys.text import mentions, normal, overlap, sentences
from demur.core.ledger import Ledger
from demur.core.results import RejectionReason
from demur.core.scopes import is_private
from demur.core.statements import KEY_SEPARATOR, Origin, Statement, Term, TermKind, Voice, restated
from demur.core.tombstones import Hashes
from demur.engine.link.facts import Turn
from demur.engine.runtime.session import Session
from demur.engine.write.drafts import Draft
from demur.engine.write.redaction import Redaction, Search, mouth
from demur.english.instructions import reads_as_instructions
from demur.english.privacy.clues import Sign
from demur.english.privacy.former import other_predicates
from demur.english.verbs import same_meaning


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


def is_refused_fact(draft: Draft) -> bool:
    is_screened = draft.voice is Voice.FACT and RejectionReason.FORGOTTEN in draft.notices
    return is_screened and not any(said.is_claim for said in draft.reading.statements)


def screen(session: Session, ledger: Ledger, drafts: Sequence[Draft]) -> None:
    """Take forgotten facts out of extracted drafts, with the words that state or echo them.

    A tombstone in a user's own scope binds their sessions too, and one in a session binds what is written from it.
    """
    ladder = session.principal.ladder
    private = filter(is_private, ladder) if is_private(ledger.scope) and ledger.scope in ladder else ()
    others = (session.vault.ledger(scope) for scope in private if scope != ledger.scope and session.vault.has(scope))
    for barring in (ledger, *others):
        if barring.barred:
            sieve = _Sieve(session, ledger, barring)
            for draft in drafts:
                sieve.screen(draft)


class _Sieve:
    """One scope's tombstones, held against the drafts for `ledger` in the order said."""

    def __init__(self, session: Session, ledger: Ledger, barring: Ledger) -> None:
        self._ledger, self._barring, self._author = ledger, barring, session.principal.name
        self._hashes = Hashes(session.vault.store.header.secret, barring.scope)
        self._ontology = session.settings.ontology
        self._identity: Identity = session.vault.beliefs([barring.scope], session.judge()).identity
        self._screened: dict[str, Draft] = {}
        self._search = Search(self._known, self._ontology, self._find, self._is_held)

    def _barred(self, keys: Iterable[str]) -> set[str]:
        return {tombstone for key in keys for tombstone in self._barring.barred.get(key, ())}

    def _known(self, *clue: str) -> set[str]:
        return self._barring.barred.get(self._hashes.clue(*clue)) or set()

    def _find(self, source: str) -> Turn | None:
        return self._screened.get(source) or self._ledger.sources.get(source, [None])[-1]

    def _is_held(self, name: str) -> bool:
        """Tell whether a person has brought a name back, in this call or before."""
        said = (said for draft in self._screened.values() for said in draft.reading.statements)
        is_new = any(mentions(term.name, name) for one in said for term in (one.subject, one.object))
        return is_new or any(normal(name) in ledger.mentions for ledger in (self._ledger, self._barring))

    def screen(self, draft: Draft) -> None:
        redaction, tombstones = Redaction(draft.text, list(draft.reading.statements)), set[str]()
        names = []
        for said in draft.reading.statements:
            if found := self._barred(self._keys(said, draft.text[slice(*said.span)])):
                redaction.take(said, self._ontology)
                tombstones |= found
                names.append(said.object.name)
        before = self._screened.get(draft.follows or "") or self._ledger.sources.get(draft.follows or "", [None])[-1]
        echoed = set(before.tombstones.split()) if before and draft.voice is Voice.ASSISTANT else set()
        for span in sentences(draft.text):
            words = draft.text[slice(*span)]
            found = self._barred(self._hashes.sentence(words, draft.source, mouth(draft)))
            is_loose = not any(overlap(span, said.span) and self._stands(said, names) for said in redaction.statements)
            if echoed and is_loose:
                found |= echoed & self._barred(self._hashes.values_in(words))
            if found or (is_loose and any(mentions(words, name) for name in names)):
                redaction.remove(span)
                tombstones |= found
        for giveaway in self._search.through(draft, self._author, redaction):
            tombstones |= self._known(Sign.VALUE, giveaway.key)
        labels = self._search.labels(draft, self._author, draft.metadata)
        if redaction.spans or redaction.dropped or labels != (draft.speaker, draft.metadata):
            draft.text, draft.reading = redaction.left, replace(draft.reading, statements=redaction.statements)
            draft.speaker, draft.metadata = labels
            if self._barring is self._ledger:  # a revision names only those that its own scope can lift
                draft.tombstones = " ".join(sorted({*draft.tombstones.split(), *tombstones}))
            if RejectionReason.FORGOTTEN not in draft.notices:
                draft.notices.append(RejectionReason.FORGOTTEN)
        self._screened[draft.source] = draft

    def _stands(self, said: Statement, barred: Sequence[str]) -> bool:
        """A claim that only words a barred value anew, by an open verb, is no reason to keep its sentence."""
        is_open = said.predicate not in self._ontology.by_name and said.subject.kind is not TermKind.NAME
        return not (is_open and not said.single and any(mentions(said.object.name, name) for name in barred))

    def _keys(self, said: Statement, words: str) -> Iterator[str]:
        """Yield a statement's hashes under each name of its ends, and as another extractor may have read its words."""
        parts = [said.object.name, *(text for _, text in said.details)]
        wordings = {self._hashes.value(name): name for name in (parts[0], f"{said.subject.name}'s {parts[0]}")}
        barred = (value for key, value in (self._hashes.values_in(words) | wordings).items() if self._barred([key]))
        values = [Term(value) for value in barred if any(mentions(value, part) for part in parts)]
        predicates = other_predicates(said, words, self._ontology) if values else same_meaning(said.predicate)
        for subject, value in product(self._names(said.subject), [*self._names(said.object), *values]):
            yield from self._hashes.fact(
                restated(said, subject=subject, object=value), stored=False, predicates=predicates
            )

    def _names(self, term: Term) -> list[Term]:
        entities = self._identity.candidates(term)
        keys = {key for entity in entities for key in (entity, *self._identity.spellings(entity))} - {term.key}
        known = (key.partition(KEY_SEPARATOR) for key in keys if len(entities) <= 2 and key in self._barring.mentions)
        return [term, *(Term(name, qualifier=qualifier) for name, _, qualifier in known)]
