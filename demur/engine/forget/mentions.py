"""Where turns speak of an entity: by its name, a part of it, an alias, its place in the family, or a pronoun."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from demur.adjudication.outlook import Beliefs
from demur.core.keys.text import Span, mentions, normal, overlap, sentences, words
from demur.core.keys.tokens import key_of, tokens
from demur.core.ledger import given_name
from demur.core.records import Assertion, Revision
from demur.core.statements import KEY_SEPARATOR, Term, TermKind, Voice
from demur.engine.forget.erasure import Erasure
from demur.engine.forget.traces import author_of, may_hold
from demur.engine.write.redaction import Redaction, is_about
from demur.english.headings import BELOW, WITHIN
from demur.english.naming import reads_as_name
from demur.english.privacy import people
from demur.english.privacy.giveaways import Sentence, is_in_longer_name

_PRONOUNS = people.SHE | people.HE
# People of whom one has many, so that "my friend" twice need not be one person.
_MANY = frozenset("friend colleague coworker neighbor neighbour cousin client customer teammate classmate".split())
_MEETING = frozenset("with met saw called and".split())
_IT = re.compile(
    r"(?i)(?:its?|they|their)\b(?!(?:['’]s| is| was) (?:raining|snowing|cold|hot|late|time|\w+day|\w+ (?:to|that))\b)"
)


@dataclass
class Entity:
    """An entity as one outlook knows it. `keys` is empty if no claim names it."""

    outlook: Beliefs
    asked: Term
    keys: Sequence[str]
    claims: list[Assertion] = field(default_factory=list)
    names: set[str] = field(default_factory=set)  # as claims and the caller give them
    short_names: set[str] = field(default_factory=set)  # a person's first name and surname
    shared: set[str] = field(default_factory=set)  # those of either kind that another entity has too

    def __post_init__(self) -> None:
        terms = {self.asked}
        for said in (said for key in self.keys for said in self.outlook.mentioning(key)):
            if own := [term for term in (said.subject, said.object) if self._is(term, said)]:
                self.claims.append(said)
                terms.update(own)
        self.names = {term.name for term in terms}
        self._roles = {tuple(term.qualifier.rsplit("'s ", 1)) for term in terms if "'s " in term.qualifier}
        types = {term.type for term in terms} - {""}
        self._is_person, self._is_thing = "person" in types, bool(types - {"person"}) and "person" not in types
        for name in (name for name in self.names if given_name(name) and "'s " not in name and not self._is_thing):
            if self._is_person or name.istitle():
                self.short_names.update([given_name(name).title(), name.split()[-1]])
        self._rivals = list(self._namesakes())
        self.shared = {n for n in self.names | self.short_names if any(mentions(t.name, n) for t in self._rivals)}
        speakers = (speaker for ledger in self.outlook.ledgers for speaker in ledger.speakers)
        self.shared.update(name for name in map(str.title, speakers) if name in self.short_names - self.names)
        self._spelled = {
            key_of(tokens(name)) or normal(name): name for name in (*sorted(self.short_names), *sorted(self.names))
        }

    def _is(self, term: Term, said: Assertion) -> bool:
        return self.outlook.identity.resolve(term, said.at) in self.keys

    def _namesakes(self) -> Iterator[Term]:
        """Yield the other entities that have one of the names in their own: dentist Sam, or Sam Smith."""
        wanted = {word for name in self.names | self.short_names for word in words(name)}
        for ledger in self.outlook.ledgers:
            for key, [said, *_] in ledger.mentions.items():
                term = said.subject if said.subject.key == key else said.object
                if wanted.isdisjoint(words(key.partition(KEY_SEPARATOR)[0])) or self._is(term, said):
                    continue
                is_bare = not term.qualifier and normal(term.name) in map(normal, self.short_names)
                if self._is_named(term) and not is_bare:
                    yield term

    def _is_named(self, term: Term) -> bool:
        """ "Dinner with Sam" and "Sam's husband" speak of Sam, and are nobody's name."""
        is_name = all(word[0].isupper() for word in term.name.split()) or bool(term.qualifier) or term.type == "person"
        return term.kind is TermKind.NAME and is_name and "'s " not in normal(term.name)

    def erase_from(self, erasure: Erasure) -> None:
        own: dict[Revision, list[Assertion]] = {}
        for said in (said for said in self.claims if said.scope == erasure.ledger.scope):
            own.setdefault(erasure.ledger.revision_of(said), []).append(said)
        focus: dict[str | None, bool] = {}
        sure = self.names - self.shared | {name for name in self.short_names - self.shared if self._is_person}
        keys = [*self._spelled, *(key_of(tokens(role)) for _, role in self._roles)]
        for turn in erasure.turns():
            read = (f"{s.text} {s.details} {s.subject.qualifier} {s.object.qualifier}" for s in erasure.survivors(turn))
            if not (turn in own or focus.get(turn.follows) or may_hold(keys, " ".join([turn.text, *read]))):
                continue
            redaction = erasure.of(turn)
            claims = [*own.get(turn, ()), *(s for s in redaction.statements if self._depends(s, sure))]
            redaction.drop(claims.__contains__)
            for said in claims:
                self._blank(redaction, said.span)
            if self._is_its_section(turn):
                redaction.remove((0, len(turn.text)))
            focus[turn.source] = self._follow(turn, redaction, claims, focus.get(turn.follows, False))
            for name in sure:
                redaction.strip(name)

    def _depends(self, said: Assertion, names: set[str]) -> bool:
        """Tell whether a claim is about something that is known by the entity, such as "Priya's husband"."""
        named = [part for term in (said.subject, said.object) for part in (term.name, term.qualifier)]
        owners = self.names if not self.asked.qualifier else names
        return any(f"{normal(name)}'s " in f"{normal(part)} " for part in named for name in owners | names)

    def _is_its_section(self, turn: Revision) -> bool:
        headings = re.split(f"{BELOW}|{WITHIN}", turn.text.partition("\n")[0]) if turn.voice is Voice.DOCUMENT else ()
        return any(normal(heading) == normal(name) for heading in headings for name in self.names - self.shared)

    def _follow(
        self, turn: Revision, redaction: Redaction[Assertion], claims: Sequence[Assertion], focus: bool
    ) -> bool:
        """Redact a turn's sentences in order. Return whether "she" or "he" would then still mean the entity."""
        spoke_of_it = is_last = False
        for start, end in sentences(turn.text):
            said = Sentence(turn.text[start:end], turn.speaker, author_of(turn))
            here = [claim for claim in redaction.statements if overlap(claim.span, (start, end))]
            places = list(self._named(said, turn, here, focus))
            for first, last in places:
                redaction.strip(said.text[first:last], (start, end))
            is_about_it = bool(places) or any(overlap(claim.span, (start, end)) for claim in claims)
            pronouns = list(self._pronouns(said, here, places)) if focus or is_about_it else []
            if is_last and not self._is_person and (it := _IT.match(said.text)):
                pronouns.append(it.span())
            called = [said.text[first:last] for first, last in (*places, *pronouns)]
            redaction.drop([claim for claim in here if any(is_about(claim, word) for word in called)].__contains__)
            for first, last in (*places, *pronouns):
                self._blank(redaction, (start + first, start + last))
            is_last = is_about_it or bool(pronouns)
            focus = is_last or (focus and not any(self._is_another(said, n) for n in range(len(said.tokens))))
            spoke_of_it |= is_last
        return focus and (spoke_of_it or turn.voice is not Voice.USER)

    def _blank(self, redaction: Redaction[Assertion], place: Span) -> None:
        def stands_alone(span: Span) -> bool:
            """ "And has epilepsy" does not."""
            is_claim = any(said.span == span for said in redaction.statements)
            return is_claim or not (people.ME | people.US).isdisjoint(words(redaction.text[slice(*span)])[:2])

        redaction.blank(place, stands_alone)

    def _named(self, said: Sentence, turn: Revision, claims: Sequence[Assertion], focus: bool) -> Iterator[Span]:
        taken = -1
        empty = [(token.word, n, n) for n, token in enumerate(said.tokens) if not token.stem]  # "Will"
        for key, first, last in sorted([*said.runs, *empty], key=lambda run: run[1]):
            if first > taken and (name := self._spelled.get(key)) and self._reads_as(name, said, first, last):
                written = said.text[slice(*said.place(first, last))]
                terms = (term for claim in claims for term in (claim.subject, claim.object))
                if any(term in self._rivals and mentions(term.name, written) for term in terms):
                    continue
                is_first = self.outlook.identity.resolve(Term(written), turn.at) in self.keys
                roles = {term.qualifier.rpartition(" ")[2] for term in self._rivals} & said.keys
                if name not in self.shared or ((is_first or focus or not self.keys) and not roles):
                    yield said.place(first, last)
                    taken = last
        yield from self._by_role(said, turn)

    def _reads_as(self, name: str, said: Sentence, first: int, last: int) -> bool:
        token = said.tokens[first]
        if first != last or name.islower():
            return True
        if name not in self.names and not self._is_person and not (token.is_capital and first):
            return False
        is_spelled = token.word.removesuffix("s") == normal(name).removesuffix("s") or " " in name
        is_name = reads_as_name(said.text, token.span) or people.is_someone(said.tokens, first)
        is_order = not first and said.tokens[1:2] and said.tokens[1].word in ("the", "it", "this", "my", "a", "all")
        return is_spelled and is_name and not is_order and not is_in_longer_name(said.tokens, first, lambda _: False)

    def _by_role(self, said: Sentence, turn: Revision) -> Iterator[Span]:
        """Yield "my sister", while there is only one."""
        for owner, role in self._roles:
            if role in _MANY or self.outlook.identity.resolve(Term(f"{owner}'s {role}"), turn.at) not in self.keys:
                continue
            for found in re.finditer(rf"(?i:\b(my|your|our) {re.escape(role)})\b(?!-|,? [A-Z][a-z])", said.text):
                if key_of(tokens(owner)) in said.person(found[1].lower()):
                    yield found.span()

    @property
    def _own_pronouns(self) -> frozenset[str]:
        roles = {role for _, role in self._roles}
        return people.SHE if roles & people.WOMEN else people.HE if roles & people.MEN else _PRONOUNS

    def _is_another(self, said: Sentence, position: int) -> bool:
        """Tell whether a word brings in someone else whom the entity's pronoun could mean."""
        token = said.tokens[position]
        unlike = {people.SHE: people.MEN, people.HE: people.WOMEN}.get(self._own_pronouns, frozenset())
        is_name = token.is_capital and bool(token.stem and position) and said.tokens[position - 1].word in _MEETING
        return (people.is_someone(said.tokens, position) or is_name) and token.word not in (*unlike, "who", "people")

    def _pronouns(self, said: Sentence, claims: Sequence[Assertion], places: Sequence[Span]) -> Iterator[Span]:
        others = (claim.subject for claim in claims if claim.subject.kind is TermKind.NAME)
        if self._is_thing or any(not mentions(said.text, term.name) and self._is_named(term) for term in others):
            return  # the extractor took the pronoun for someone else
        for position, token in enumerate(said.tokens):
            if token.word in self._own_pronouns:
                yield token.span
            elif self._is_another(said, position) and not any(token.span[0] <= place[1] for place in places):
                return
