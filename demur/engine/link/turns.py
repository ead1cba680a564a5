"""Linking turns as they arrive: the models run first, without the store, and the write then records their work."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from demur.core.errors import ModelError
from demur.core.keys.ids import make_id
from demur.core.records import Fact, Linking, Revision
from demur.core.results import Failure, Usage
from demur.core.scopes import is_private
from demur.core.statements import Statement
from demur.engine.link import neighbours
from demur.engine.link.facts import Said, Turn, claims_of, is_linkable, split, turn_before
from demur.engine.link.judging import Judged, failures, judge, record_links, spent
from demur.engine.link.neighbours import Candidate, Pool
from demur.engine.link.quoted import Quoted
from demur.engine.runtime.session import Session
from demur.engine.runtime.transaction import Write


@dataclass
class Linked:
    """What the models made of some turns."""

    facts: dict[int, list[Said]] = field(default_factory=dict)  # by the turn's position
    judged: list[Judged] = field(default_factory=list)
    failed: list[Failure] = field(default_factory=list)

    @property
    def usage(self) -> Usage:
        return spent(self.judged)

    def record(self, write: Write, revisions: Sequence[Revision]) -> None:
        """`revisions` are the turns as recorded, in the same order, with their assertions in place."""
        for place, facts in self.facts.items():
            revision = revisions[place]
            where = {"source": revision.source, "revision": revision.number}
            write.add(Linking, by=write.session.settings.models.reader.name, **where)
            for said in facts:
                free = [claim for claim in write.ledger.read_in(revision) if claim.id not in write.ledger.facts]
                said.fact = write.add(
                    Fact,
                    said.stretch.vector,
                    id=make_id("c", write.scope, revision.source, revision.number, "fact", said.stretch.span[0]),
                    span=said.stretch.span,
                    value=said.stretch.value,
                    claims=claims_of(said, free),
                    policies=write.session.settings.builtin_policies,
                    **where,
                )
        record_links(write, self.judged)


def wider_scopes(session: Session, scope: str) -> list[str]:
    """Return the other scopes whose facts may be linked from this one: those that all its readers can see."""
    ladder = session.principal.ladder
    if scope not in ladder or not is_private(scope):
        return []
    wider = ladder[ladder.index(scope) + 1 :]
    return [other for other in wider if session.vault.has(other)]


def link_turns(
    session: Session, scope: str, turns: Sequence[Turn | None], statements: Sequence[Sequence[Statement]]
) -> Linked:
    """Split turns into facts, and judge each against its neighbours. The caller holds the scope's turn.

    A turn is None if it is not to be linked yet. `statements` are what the extractor found in each. A draft
    that has `quoted` was split and linked by its extractor.
    """
    models = session.settings.models
    chosen = {place: turn for place, turn in enumerate(turns) if turn is not None and is_linkable(turn)}
    if models.linker is None or not chosen:
        return Linked()
    quoted: dict[int, Quoted] = {n: found for n, turn in chosen.items() if (found := getattr(turn, "quoted", None))}
    unread = [place for place in chosen if place not in quoted]
    try:
        quoted = {place: found.after_screening(models.reader, chosen[place].text) for place, found in quoted.items()}
        facts = split(models.reader, [chosen[place] for place in unread], [statements[place] for place in unread])
    except ModelError as error:
        logging.getLogger("demur").warning("%d turns are stored without links, until consolidate().", len(chosen))
        return Linked(failed=[Failure(source_id=turn.source, error=str(error)) for turn in chosen.values()])
    judged = judge(models.linker, _candidates(session, scope, turns, facts))
    judged += [link for found in quoted.values() for link in found.judged]
    by_place = dict(zip(unread, facts, strict=True)) | {place: found.facts for place, found in quoted.items()}
    return Linked(dict(sorted(by_place.items())), judged, failures(judged))


def _candidates(
    session: Session, scope: str, turns: Sequence[Turn | None], facts: Sequence[list[Said]]
) -> list[Candidate]:
    arriving = [said for found in facts for said in found]
    if not arriving:
        return []
    with session.locked():
        pools = [Pool.of(session, key) for key in (scope, *wider_scopes(session, scope))]
    ledger, batch = pools[0].ledger, {turn.source: turn for turn in turns if turn is not None}
    vectors = np.array([said.stretch.vector for said in arriving])
    shortlists = [pool.shortlists(arriving) for pool in pools]
    candidates, done = [], 0
    by_source: dict[str | None, list[Said]] = {}
    for found in filter(None, facts):
        turn = found[0].turn
        before = turn_before(turn, lambda source: batch.get(source) or ledger.sources.get(source, [None])[-1])
        last = by_source.get(before) or pools[0].of_source(before)
        pairs = []
        for said in found:
            recorded = [old for found_in in shortlists for old in next(found_in)]
            recent = [arriving[row] for row in neighbours.closest(vectors[:done] @ said.stretch.vector)]
            pairs.append(neighbours.nearest(said, [*recorded, *recent, *last], before))
        candidates += neighbours.affordable(turn.text, pairs)
        by_source[turn.source], done = found, done + len(found)
    return candidates
