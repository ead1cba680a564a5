"""The two ends of a claim, as the nodes of a graph."""

from typing import NamedTuple

from demur.core.beliefs import Belief, Outlook
from demur.core.statements import Term, TermKind
from demur.english.wording import sentence
from demur.views.display import qualified


class Node(NamedTuple):
    key: str  # the same for every spelling that the reader takes for one entity
    name: str
    type: str
    is_value: bool  # a number, a date or a quality


def _node(key: str, term: Term, *, is_value: bool) -> Node:
    return Node(key, qualified(term.name, term.qualifier), term.type, is_value)


def ends(belief: Belief, outlook: Outlook) -> tuple[Node, Node]:
    """Return a claim's subject and object. The object of a claim such as "Ada retired" has no name."""
    subject = outlook.term_for(belief.subject, belief.lead.subject)
    value = outlook.term_for(belief.object, belief.lead.object)
    return (
        _node(belief.subject, subject, is_value=False),
        _node(belief.object, value, is_value=value.kind is TermKind.LITERAL or not value.name),
    )


def edge_label(belief: Belief) -> str:
    lead, name = belief.lead, belief.lead.predicate.replace("_", " ")
    if not lead.negated:
        return name
    return f"{name} is not" if lead.wording.startswith("'s ") else sentence("", lead.wording, "", negated=True)
