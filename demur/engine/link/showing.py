"""What an extractor that links is shown of the record: a bounded number of facts that all its readers may see."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, islice, zip_longest

import numpy as np

from demur.core.change import Vectors
from demur.core.keys.text import sentences
from demur.core.statements import Statement
from demur.engine.link.facts import Said, Turn, split, turn_before
from demur.engine.link.neighbours import Pool
from demur.engine.link.quoted import Quoted, quoted_facts, quoted_links
from demur.engine.link.turns import wider_scopes
from demur.engine.runtime.session import Session
from demur.english.secrets import find_secrets
from demur.extraction import base
from demur.extraction.checking import Checked
from demur.extraction.proposals import as_proposed

NEARBY = 40
PREDICATES = 30

_RECENT_FACTS = 200


def links_as_it_reads(session: Session) -> bool:
    linker = session.settings.models.linker
    return linker is not None and getattr(session.settings.extractor, "linker", None) is linker


class Showing:
    """Follows the turns of one write, a batch at a time. A batch also sees the facts of those before it."""

    def __init__(self, session: Session, scope: str) -> None:
        self._settings = session.settings
        with session.locked():
            self._pools = [Pool.of(session, key) for key in (scope, *wider_scopes(session, scope))]
        self._arrived: list[Said] = []
        self._turns: dict[str, Turn] = {}
        self._shown: dict[str, Said] = {}

    def show(self, turn: Turn, seen: base.Turn) -> base.Turn:
        """Return a turn as the extractor is to see it."""
        self._turns[turn.source] = turn
        ledger = self._pools[0].ledger
        before = turn_before(turn, lambda source: self._turns.get(source) or ledger.sources.get(source, [None])[-1])
        last = [said for said in self._arrived if said.turn.source == before] or self._pools[0].of_source(before)
        [parts] = self._settings.models.reader.split([turn.text], [sentences(turn.text)])
        ranked = zip_longest(last[::-1], *self._nearest([part.vector for part in parts]))
        named = {_name(said): said for said in chain.from_iterable(ranked) if said and said.turn.source != turn.source}
        chosen = dict(islice((pair for pair in named.items() if not self._gives_a_secret(pair[1])), NEARBY))
        self._shown |= chosen
        nearby = tuple(self._as_shown(name, said) for name, said in chosen.items())
        return replace(seen, nearby=nearby, predicates=self._predicates())

    def hear(self, turn: Turn, reading: Checked) -> Quoted:
        """Return the facts and links in what the extractor made of a turn that it was shown."""
        models = self._settings.models
        [others] = split(models.reader, [turn], [reading.statements])
        facts = quoted_facts(models.reader, turn, reading.accepted, others)
        judged = list(quoted_links(facts, self._shown, models.linker.name if models.linker else ""))
        self._shown |= {claim.proposal.id: said for said in facts for claim in said.claims or () if claim.proposal.id}
        self._arrived += facts
        return Quoted(turn.text, facts, judged)

    def _nearest(self, queries: Sequence[Vectors]) -> list[list[Said]]:
        """Return the standing facts most like each query."""
        arrived = np.array([said.stretch.vector for said in self._arrived])
        rankings = []
        for query in queries[:NEARBY]:
            found = [self._arrived[row] for row in _best(arrived @ query)] if self._arrived else []
            for pool in self._pools:
                found += filter(pool.stands, map(pool.said, _best(pool.vectors @ query)))
            rankings.append(sorted(found, key=lambda said: -float(said.stretch.vector @ query))[:NEARBY])
        return rankings

    def _gives_a_secret(self, said: Said) -> bool:
        """A password that is in the record has no business in a request about something else."""
        shown = " ".join([said.excerpt.words, *(claim.text for claim in self._statements(said))])
        return any(secret.value in shown for secret in find_secrets(said.turn.text))

    def _statements(self, said: Said) -> list[Statement]:
        if said.fact is None:
            return [claim.statement for claim in said.claims or ()]
        ledger = next(pool.ledger for pool in self._pools if pool.ledger.scope == said.fact.scope)
        return [ledger.assertions[name] for name in said.fact.claims]

    def _as_shown(self, name: str, said: Said) -> base.Nearby:
        claims = tuple(map(as_proposed, self._statements(said)))
        return base.Nearby(name, said.turn.at, said.turn.speaker, said.excerpt.words, claims)

    def _predicates(self) -> tuple[str, ...]:
        rows = ((pool, row) for pool in self._pools for row in range(len(pool.vectors))[: -_RECENT_FACTS - 1 : -1])
        recorded = (said for pool, row in rows if pool.stands(said := pool.said(row)))
        claims = chain.from_iterable(map(self._statements, chain(self._arrived[::-1][:_RECENT_FACTS], recorded)))
        known = self._settings.ontology.by_name
        names = (as_proposed(said)[1].removeprefix("not ") for said in claims if said.predicate not in known)
        return tuple(dict.fromkeys(names))[:PREDICATES]


def _name(said: Said) -> str:
    return said.fact.id if said.fact else f"{said.turn.source}@{said.stretch.span[0]}"


def _best(likeness: Vectors) -> list[int]:
    """Return twice as many rows as are needed, since some will be of turns that were edited or removed."""
    count = min(2 * NEARBY, len(likeness))
    return sorted(np.argpartition(-likeness, count - 1)[:count].tolist(), reverse=True) if count else []
