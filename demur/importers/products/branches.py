"""Conversations that fork where a message was edited or a reply regenerated."""

from collections.abc import Iterator, Mapping


def active_branch(parents: Mapping[str, str], leaf: str) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Yield the nodes from the root to `leaf`, each with the other children of its parent."""
    children: dict[str, list[str]] = {}
    for node, parent in parents.items():
        children.setdefault(parent, []).append(node)
    path: dict[str, None] = {}
    while leaf in parents and leaf not in path:
        path[leaf] = None
        leaf = parents[leaf]
    for node in reversed(path):
        yield node, tuple(other for other in children[parents[node]] if other != node)
