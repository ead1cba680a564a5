"""to_networkx(): the claims that pass the gate, as a graph that any of networkx's writers can save."""

import re

import networkx as nx

from demur.core.errors import choice
from demur.core.results import Claim
from demur.core.validity import TimeLike, optional_time
from demur.engine.read.claims import vantage_at
from demur.engine.runtime.presenter import Presenter
from demur.engine.runtime.session import Session
from demur.recall.gate import Mode, weigh
from demur.views.display import spelled_out
from demur.views.nodes import Node, edge_label, ends

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def to_networkx(
    session: Session, mode: str, valid_at: TimeLike | None, known_at: TimeLike | None
) -> "nx.MultiDiGraph[str]":
    when = optional_time(valid_at, "valid_at")
    graph: nx.MultiDiGraph[str] = nx.MultiDiGraph()
    names: dict[str, str] = {}

    def place(node: Node) -> str:
        name = names.setdefault(node.key, _portable(node.name))
        if name not in graph:
            graph.add_node(name, kind="value")
        if not node.is_value:
            graph.nodes[name]["kind"] = "entity"
        if node.type:
            graph.nodes[name].setdefault("type", _portable(node.type))
        return name

    reader = session.detached(optional_time(known_at, "known_at"))
    vantage = vantage_at(choice(Mode, mode, "mode"), when, reader.now)
    for outlook in reader.outlooks:
        presenter = Presenter(outlook, vantage, session.principal.user)
        for belief in outlook.everything():
            if not (verdict := weigh(belief, outlook, vantage)).refusals:
                subject, value = ends(belief, outlook)
                attributes = _attributes(presenter.claim(belief, verdict), edge_label(belief))
                graph.add_edge(place(subject), place(value if value.name else subject), belief.id, **attributes)
    return graph


def _portable(text: str) -> str:
    return spelled_out(text, _NOT_IN_XML)


def _attributes(claim: Claim, label: str) -> dict[str, str | float | bool]:
    """GraphML has no null, time or list, so an unknown bound is left out and the rest are text."""
    times = {"valid_from": claim.valid_from, "valid_until": claim.valid_until, "recorded_at": claim.recorded_at}
    texts = {
        "predicate": claim.predicate,
        "label": label,
        "text": claim.text,
        "status": claim.status.value,
        "standing": claim.standing.value,
        "origin": claim.origin.value,
        "scope_key": claim.scope_key,
        "sources": ", ".join(dict.fromkeys(evidence.source_id for evidence in claim.evidence)),
        "speakers": ", ".join(dict.fromkeys(evidence.speaker for evidence in claim.evidence)),
    }
    return {
        **{name: _portable(text) for name, text in texts.items()},
        **{name: at.isoformat() for name, at in times.items() if at is not None},
        "negated": claim.negated,
        "is_event": claim.is_event,
        "confidence": float(claim.confidence),
    }
