"""All that the explorer draws: each claim's state at every valid time, for every stop of record time.

The gate is asked here, and the page only looks its answers up.
"""

import math
from bisect import bisect_left
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple

from demur.core.beliefs import Belief, Dispute, Outlook, Status
from demur.core.statements import Origin, Voice
from demur.core.validity import Window
from demur.engine.runtime.presenter import Presenter, at_present
from demur.engine.runtime.session import Reader
from demur.recall.gate import Mode, Vantage, weigh
from demur.recall.secrecy import Secrecy
from demur.views.display import interval, moment, settlement
from demur.views.moments import valid_stops, written
from demur.views.nodes import Node, edge_label, ends
from demur.views.replay import replay, stops

MAX_PASSAGE_CHARS = 2_000_000


class Version(NamedTuple):
    """A claim as it stood for a run of stops. Numbers that are not times are positions in the other tables."""

    id: str
    subject: int
    object: int
    label: str
    text: str
    when: str
    start: float | None
    end: float | None  # for an event, that of its day, month or year
    is_event: bool
    phases: list[tuple[float | None, str]]  # from each valid time on, the state that it is in
    about: str
    quotes: list[int]
    ended_by: int | None
    outdated_by: list[int]
    conflicts: list[int]


class Table(dict[Hashable, int]):
    """Rows that many versions share, each with its position."""

    def place(self, row: Hashable) -> int:
        return self.setdefault(row, len(self))


@dataclass(frozen=True)
class _Hindsight(Presenter):
    """Presents the past, and hides all that is known to be a secret by now."""

    latest: Secrecy

    @cached_property
    def secrecy(self) -> Secrecy:
        return self.latest


class Chronicle:
    def __init__(self, reader: Reader, user: str | None) -> None:
        self._stops = stops(reader.outlooks, reader.now)
        self._reader = reader
        self._keys, self._quotes, self._conflicts = Table(), Table(), Table()
        self._nodes: dict[int, Node] = {}
        self._claims: list[tuple[int, int, Version]] = []  # each from its first stop up to, not including, another
        for outlook in reader.outlooks:
            current: dict[str, tuple[int, Version]] = {}
            secrecy = Secrecy(outlook)
            for stop, step in enumerate(replay(outlook, self._stops)):
                presenter = _Hindsight(step.outlook, at_present(self._stops[stop]), user, secrecy)
                placed: dict[str, int] = {}
                shown = (belief for belief in step.beliefs if not secrecy.is_sensitive(belief))
                versions = {belief.id: self._version(belief, presenter, placed) for belief in shown}
                for claim_id in sorted(step.replaced & current.keys()):
                    first, version = current[claim_id]
                    if versions.get(claim_id) != version:
                        self._claims.append((first, stop, version))
                        del current[claim_id]
                for claim_id, version in versions.items():
                    current.setdefault(claim_id, (stop, version))
            self._claims += [(first, len(self._stops), version) for first, version in current.values()]

    def node_of(self, entity: str) -> int | None:
        return self._keys.get(entity)

    def as_json(self) -> dict[str, Any]:
        cuts = (cut for *_, version in self._claims for cut, _ in version.phases if cut is not None)
        valid, present = valid_stops(cuts, self._reader.now)
        return {
            "moments": [(at.timestamp(), written(at)) for at in valid],
            "present": valid.index(present),
            "stops": list(map(written, self._stops)),
            "nodes": [(node.name, node.type, node.is_value) for node in self._nodes.values()],
            "quotes": list(self._quotes),
            "conflicts": list(self._conflicts),
            "fields": ("first", "past", *Version._fields),
            "claims": [(first, past, *version) for first, past, version in self._claims],
            **self._passages(),
        }

    def _passages(self) -> dict[str, Any]:
        """Return the turns as they stand, for search: the newest that fit, and how many do not."""
        ledgers = {ledger: outlook for outlook in self._reader.outlooks for ledger in outlook.ledgers}
        secrecies = {ledger.scope: Secrecy(outlook) for ledger, outlook in ledgers.items()}
        latest = (revisions[-1] for ledger in ledgers for revisions in ledger.sources.values())
        turns = [turn for turn in latest if not (turn.removed or turn.forgotten or turn.voice is Voice.FACT)]
        rows, room = [], MAX_PASSAGE_CHARS
        for turn in sorted(turns, key=lambda turn: (turn.at, turn.seq), reverse=True):
            if len(turn.text) <= room:
                room -= len(turn.text)
                first = bisect_left(self._stops, turn.recorded_at)
                text, trusted = secrecies[turn.scope].masked(turn.text, turn), turn.origin is not Origin.UNTRUSTED
                rows.append((text, turn.speaker, moment(turn.at), turn.source, first, trusted))
        return {"passages": rows, "unsearched": len(turns) - len(rows)}

    def _place(self, key: Hashable, node: Node) -> int:
        position = self._keys.place(key)
        known = self._nodes.setdefault(position, node)
        if node.type and not known.type:
            self._nodes[position] = known._replace(type=node.type)
        return position

    def _version(self, belief: Belief, presenter: Presenter, placed: dict[str, int]) -> Version:
        outlook, now = presenter.outlook, presenter.vantage.now
        claim, disputes = presenter.claim(belief), outlook.disputes_of(belief)
        subject, value = ends(belief, outlook)
        for dispute in disputes:
            if dispute.id not in placed:
                placed[dispute.id] = self._conflicts.place(self._conflict(dispute, presenter))
        closing = [] if belief.closed_by in (None, *belief.assertions) else [belief.closed_by]
        updates = [] if closing else belief.updated_by
        quotes = [
            self._quotes.place((said.quote, said.speaker, moment(said.at), said.source_id))
            for said in (*claim.evidence, *map(presenter.evidence, filter(None, (*closing, *updates))))
        ]
        end = claim.valid_until or (belief.start.shifted(1) if claim.is_event and belief.start else None)
        return Version(
            id=claim.id,
            subject=self._place(subject.key, subject),
            # Two people who are both 39 have nothing in common, so each value is a node of its own.
            object=self._place((subject.key, claim.predicate, value.key) if value.is_value else value.key, value),
            label=edge_label(belief),
            text=claim.text,
            when=interval(claim),
            start=claim.valid_from.timestamp() if claim.valid_from else None,
            end=end.timestamp() if end else None,
            is_event=claim.is_event,
            phases=_phases(belief, disputes, outlook, now),
            about=f"{claim.standing.value} · origin {claim.origin.value} · {claim.scope_key}",
            quotes=quotes[: len(claim.evidence)],
            ended_by=quotes[-1] if closing else None,
            outdated_by=quotes[len(claim.evidence) :] if updates else [],
            conflicts=[placed[dispute.id] for dispute in disputes],
        )

    def _conflict(self, dispute: Dispute, presenter: Presenter) -> Hashable:
        resolution = presenter.conflict(dispute).resolution if dispute.settlement else None
        sides = tuple(side.id for side in dispute.sides)
        return dispute.status.value, presenter.question(dispute), sides, settlement(resolution) if resolution else ""


def _phases(
    belief: Belief, disputes: Sequence[Dispute], outlook: Outlook, now: datetime
) -> list[tuple[float | None, str]]:
    """Ask the gate at each valid time at which its answer can change: where the claim or a clash begins or ends."""
    windows = [belief.window, *(span for dispute in disputes for span in dispute.contested(belief))]
    windows += (Window(later.at.timestamp()) for later in belief.updated_by)
    cuts = sorted({bound for window in windows for bound in window if math.isfinite(bound)})
    phases: list[tuple[float | None, str]] = []
    for cut in (None, *cuts):
        at = cut if cut is not None else cuts[0] - 1 if cuts else 0.0
        verdict = weigh(belief, outlook, Vantage(Mode.STRICT, Window(at, math.nextafter(at, math.inf)), now))
        if not verdict.refusals:
            state = "outdated" if verdict.outdated else "believed"
        else:
            state = (verdict.refusals[0] if verdict.status is Status.ACTIVE else verdict.status).value
        if not phases or phases[-1][1] != state:
            phases.append((cut, state))
    return phases
