"""Which mentions mean the same entity, for one reader."""

from collections.abc import Callable, Sequence
from datetime import datetime
from functools import cached_property
from math import inf

import networkx as nx

from demur.core.keys.values import analyse
from demur.core.ledger import Ledger, given_name, short_forms
from demur.core.records import Assertion, Merge
from demur.core.statements import KEY_SEPARATOR, Origin, Term, TermKind


def _given_name(key: str) -> str:
    return given_name(key.partition(KEY_SEPARATOR)[0])


class Identity:
    """Joins entities by name and qualifier, by stated aliases and by people's merges.

    A bare mention ("Sam") takes the fuller name ("sister Sam", "Sam Reyes") only while there is one to take. That is
    judged as of when it was said, so a second Sam does not pull apart what was known about the first.
    """

    def __init__(self, ledgers: Sequence[Ledger], cap: Callable[[str], float]) -> None:
        self._ledgers = ledgers
        self._cap = cap
        self._introductions: dict[str, list[tuple[datetime, str]]] = {}

    def resolve(self, term: Term, at: datetime) -> str:
        key = term.key
        if term.kind in (TermKind.NAME, TermKind.DESCRIPTION) and not term.qualifier:
            introduced = self._fuller(term)
            if introduced and (len(introduced) == 1 or at < introduced[1][0]):
                key = introduced[0][1]
        return self.root(key)

    def root(self, key: str) -> str:
        return self._roots.get(key, key)

    def candidates(self, term: Term) -> list[str]:
        """Return every entity that a name in a question may mean."""
        keys = [term.key, *(key for _, key in self._fuller(term))]
        return list(dict.fromkeys(map(self.root, keys)))

    def spellings(self, entity: str) -> list[str]:
        """Return the keys under which mentions of an entity may be filed."""
        keys: list[str] = []
        for member in self._members.get(entity, [entity]):
            keys.append(member)
            for ledger in self._ledgers:
                for assertion in ledger.mentions.get(member, ())[:1]:
                    keys += short_forms(assertion.subject if assertion.subject.key == member else assertion.object)
                if member in ledger.long_forms.get(given := _given_name(member), ()):
                    keys.append(given)
        return list(dict.fromkeys(keys))

    @cached_property
    def merged_families(self) -> frozenset[str]:
        return frozenset(analyse(key.partition(KEY_SEPARATOR)[0]).family for key in self._roots)

    def _counts(self, assertion: Assertion, ledger: Ledger) -> bool:
        cap = self._cap(ledger.scope)
        trusted = assertion.origin is not Origin.UNTRUSTED
        return trusted and assertion.seq <= cap and ledger.backs(assertion, cap)

    def _fuller(self, term: Term) -> list[tuple[datetime, str]]:
        short = term.key
        if not any(short in ledger.long_forms for ledger in self._ledgers):
            return []
        if short not in self._introductions:
            first: dict[str, datetime] = {}
            for ledger in self._ledgers:
                for key, assertions in ledger.long_forms.get(short, {}).items():
                    for assertion in assertions:
                        # Someone who speaks here under a first name is not a stranger who shares it.
                        is_taken = _given_name(key) == short and ledger.speakers.get(short, inf) <= assertion.seq
                        if self._counts(assertion, ledger) and not is_taken:
                            first[key] = min(first.get(key, assertion.at), assertion.at)
            self._introductions[short] = sorted((at, key) for key, at in first.items())
        # Only capitals make an acronym: "ADA" may be an association, and "Ada" is not.
        distinct: dict[str, tuple[datetime, str]] = {}
        for at, key in self._introductions[short]:
            if KEY_SEPARATOR in key or term.name.isupper():
                distinct.setdefault(self.root(key), (at, key))
            elif _given_name(key) == short:
                whole = self.resolve(Term(key), at)  # "Sam Reyes" may in turn be "sister Sam Reyes"
                distinct.setdefault(whole, (at, whole))
        return list(distinct.values())

    @cached_property
    def _members(self) -> dict[str, list[str]]:
        """Each group of united keys, under the key that it goes by."""
        visible = [
            union
            for ledger in self._ledgers
            for union in ledger.unions
            if (union.seq <= self._cap(ledger.scope) if isinstance(union, Merge) else self._names(union, ledger))
        ]
        if not visible:
            return {}
        links: nx.DiGraph[str] = nx.DiGraph()
        for union in sorted(visible, key=lambda union: (union.recorded_at, union.scope, union.seq)):
            if isinstance(union, Assertion):
                links.add_edge(union.object.key, union.subject.key)
            elif union.undone:
                links.remove_edges_from([(union.entity, union.into), (union.into, union.entity)])
            else:
                links.add_edge(union.entity, union.into)
        groups = (sorted(group) for group in nx.weakly_connected_components(links) if len(group) > 1)
        return {min(group, key=links.out_degree): group for group in groups}

    def _names(self, alias: Assertion, ledger: Ledger) -> bool:
        """An alias unites entities only on a person's or a trusted source's word."""
        return self._counts(alias, ledger) and alias.origin is not Origin.AGENT and not alias.negated

    @cached_property
    def _roots(self) -> dict[str, str]:
        return {member: root for root, members in self._members.items() for member in members}
