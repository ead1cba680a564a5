"""Following a forgotten fact into the other turns that give it away, and into the tombstone that bars it."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, product

from demur.adjudication.outlook import Beliefs
from demur.core.keys.text import fold_case, sentences
from demur.core.keys.tokens import key_of, tokens
from demur.core.keys.values import analyse
from demur.core.metadata import decode_metadata
from demur.core.ontology import Ontology
from demur.core.records import Assertion, Revision
from demur.core.remarks import REMARK
from demur.core.statements import Statement, Term, TermKind, Voice, restated
from demur.core.tombstones import Hashes
from demur.engine.forget.erasure import Erasure
from demur.engine.runtime.session import Session
from demur.engine.write.redaction import Search, mouth
from demur.english.privacy.clues import Clue, Sign, clues, rare_clues

_MOST_ECHOES = 8  # turns
_WORD = re.compile(r"\d|[^\W\d_]+")


def hashes_of(session: Session, erasure: Erasure) -> Hashes:
    return Hashes(session.vault.store.header.secret, erasure.ledger.scope)


def value_of(said: Statement) -> str:
    return said.object.name or said.subject.name


def author_of(turn: Revision) -> str:
    return turn.author.partition(":")[2]


class Traces:
    """Some facts, with all that they can be known by in the scopes of one outlook."""

    def __init__(self, outlook: Beliefs, facts: Iterable[Assertion], ontology: Ontology) -> None:
        self._ontology = ontology
        self.facts = [said for said in facts if said.is_claim]
        self.clues: set[Clue] = set()
        self._read = {said.id: _as_read(outlook, said) for said in self.facts}
        self._spellings: list[Statement] = []
        names: dict[tuple[Term, str], set[Term]] = {}

        def names_of(term: Term, said: Assertion) -> set[Term]:
            entity = outlook.identity.resolve(term, said.at)
            if (term, entity) not in names:
                others = ((t, a.at) for a in outlook.mentioning(entity) for t in (a.subject, a.object))
                names[term, entity] = {term, *(t for t, at in others if outlook.identity.resolve(t, at) == entity)}
            return names[term, entity]

        for said in self.facts:
            read = self._read[said.id]
            subjects, values = names_of(read.subject, said), names_of(read.object, said)
            self.clues.update(clues(read, subjects, values, ontology))
            if said.predicate != REMARK:
                self._spellings += [restated(said, subject=s, object=v) for s, v in product(subjects, values)]
        every = chain(self.clues, *map(rare_clues, self._read.values()))
        self._values = {clue[1] for clue in every if clue[0] is Sign.VALUE}

    def follow(self, erasures: Sequence[Erasure], *, hints: bool) -> None:
        """Redact what states the facts, and then what merely names a value that no claim holds any longer."""
        suspects = [(erasure, list(filter(self._is_suspect, erasure.turns()))) for erasure in erasures]
        for erasure, turns in suspects:
            erasure.names.update(map(value_of, self._read.values()))
            self._search(erasure, turns, hints=False)
        rare = [read for read in self._read.values() if not _is_held(read.object, erasures)]
        named = [turn for _, turns in suspects for turn in turns]
        found = {clue for read in rare for clue in rare_clues(read)}
        self.clues.update(clue for clue in found if clue[0] is not Sign.RARE or not _is_a_topic(clue[1], named))
        rare = [read for read in rare if (Sign.RARE, key_of(tokens(read.object.name))) in self.clues]
        for erasure, turns in suspects if self.clues & found else ():
            self._search(erasure, turns, hints=hints)
            for read in rare if hints else ():
                # An extractor may have put the value into a detail from a word such as "it".
                for said in erasure.ledger.mentions.get(read.subject.key, ()):
                    erasure.of(erasure.ledger.revision_of(said)).strip(read.object.name, said.span)

    def _is_suspect(self, turn: Revision) -> bool:
        return may_hold(
            self._values, f"{turn.text} {decode_metadata(turn.metadata)} {turn.speaker}".replace("\\n", " ")
        )

    def _search(self, erasure: Erasure, turns: Sequence[Revision], *, hints: bool) -> None:
        ledger, search = erasure.ledger, searching(erasure, self.clues, self._ontology)
        search.hints, search.may_hold = hints, partial(may_hold, self._values)
        close: dict[str, set[str]] = {}
        for said in (said for said in self.facts if said.scope == ledger.scope):
            own, read = ledger.revision_of(said), self._read[said.id]
            keys = {clue[1] for clue in clues(read, [], [read.object], self._ontology)}
            near = [r for s in (own.follows, *ledger.followers.get(own.source, ())) for r in ledger.revisions(s or "")]
            for source in (own.source, *(r.source for r in near if r.speaker != own.speaker)):
                close.setdefault(source, set()).update(keys)
        for turn in turns:
            nearby, unread = close.get(turn.source, ()), not ledger.is_extracted(turn)
            search.through(turn, author_of(turn), erasure.of(turn), close=nearby, unread=unread)
            relabel(erasure, turn, search)

    def entomb(self, erasure: Erasure, hashes: Hashes) -> None:
        """Have the scope's tombstone refuse the facts in any wording, and the sentences that went as they were."""
        for said in self._spellings:
            erasure.hashes.update(hashes.fact(said, stored=True), [hashes.value(value_of(said))])
        erasure.hashes.update(hashes.clue(*clue) for clue in self.clues)
        for turn, redaction in erasure.redactions.items():
            # Someone whose turn was forgotten whole may still say a part of it again.
            if redaction.spans and (turn not in erasure.emptied or turn.voice is Voice.DOCUMENT):
                left = redaction.left
                for start, end in sentences(turn.text):
                    if not left[start:end].strip():
                        erasure.hashes.update(hashes.sentence(turn.text[start:end], turn.source, mouth(turn)))


def searching(erasure: Erasure, found: Collection[Clue], ontology: Ontology) -> Search:
    def find(source: str) -> Revision | None:
        turn = erasure.ledger.sources.get(source, [None])[-1]
        return replace(turn, text=erasure.of(turn).left) if turn is not None and turn in erasure.redactions else turn

    return Search(lambda *clue: {""} if clue in found else set(), ontology, find)


def relabel(erasure: Erasure, turn: Revision, search: Search) -> None:
    speaker, metadata = before = erasure.labels.get(turn, (turn.speaker, turn.metadata))
    if (metadata or turn.voice is Voice.DOCUMENT) and (
        after := search.labels(replace(turn, speaker=speaker), author_of(turn), metadata)
    ) != before:
        erasure.labels[turn] = after


def _as_read(outlook: Beliefs, said: Assertion) -> Statement:
    """Give a remark the value that the linker marked in it, and its other words for a topic."""
    fact = outlook.fact_of(said)
    if said.predicate != REMARK or fact is None or fact.value is None:
        return said
    text = outlook.ledger(said.scope).revision_of(fact).text
    around = f"{text[fact.span[0] : fact.value[0]]} {text[fact.value[1] : fact.span[1]]}"
    return restated(said, object=Term(text[slice(*fact.value)], TermKind.LITERAL), wording=around)


def may_hold(keys: Collection[str], text: str) -> bool:
    """Tell whether a text has all the words of some value. Any number may be a part of another."""
    stems = {"".join(analyse(word).stems) for word in set(_WORD.findall(fold_case(text)))}
    has_number = any(stem[:1].isdigit() for stem in stems)
    return any(
        all(has_number if s[0].isdigit() else s.rstrip("+#") in stems or not s.isascii() for s in key.split())
        for key in keys
    )


def _is_a_topic(key: str, turns: Iterable[Revision]) -> bool:
    """What is talked about at length is not known from the one fact, and its mentions are no echoes."""
    return sum(may_hold([key], turn.text) for turn in turns) > _MOST_ECHOES


def _is_held(value: Term, erasures: Sequence[Erasure]) -> bool:
    return any(
        erasure.ledger.backs(said) and said in erasure.survivors(erasure.ledger.revision_of(said))
        for erasure in erasures
        for said in erasure.ledger.mentions.get(value.key, ())
    )
