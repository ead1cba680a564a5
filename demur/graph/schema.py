"""The tables. Their names and properties are documented in docs/schema.md and are part of the contract."""


def _columns(text: str) -> dict[str, str]:
    """Read "id, seq INT64" as column types; the default is STRING."""
    parts = (column.split() for column in text.split(",") if column.strip())
    return {name: kind[0] if kind else "STRING" for name, *kind in parts}


# The first column is the primary key.
Nodes = dict[str, dict[str, str]]
NODES: Nodes = {
    # The record, from which everything else is derived.
    "Meta": _columns("id, value"),
    "Scope": _columns("id, head INT64, epoch INT64"),
    "Source": _columns("id, scope, sourceId"),
    "Revision": _columns(
        """id, scope, seq INT64, recordedAt TIMESTAMP, sourceId, number INT64, text, fingerprint,
        saidAt TIMESTAMP, utcOffset INT64, speaker, author, voice, origin, session, follows,
        removed BOOLEAN, succeeds BOOLEAN, pending BOOLEAN, forgotten BOOLEAN, tombstones, metadata,
        embedding, checksum INT64"""
    ),
    "Record": _columns("id, scope, seq INT64, recordedAt TIMESTAMP, kind, body, embedding, checksum INT64"),
    "AuditEvent": _columns("id INT64, recordedAt TIMESTAMP, scope, actor, action, outcome, targets"),
    # Each scope's own fold.
    "Entity": _columns("id, scope, name, qualifier, type, validFrom TIMESTAMP, validUntil TIMESTAMP"),
    "Claim": _columns(
        """id, scope, subject, predicate, object, negated BOOLEAN, text, aspect, status, standing, origin,
        confidence DOUBLE, validFrom TIMESTAMP, validUntil TIMESTAMP, validFromPrecision, validUntilPrecision,
        validFromBasis, validUntilBasis, recordedAt TIMESTAMP"""
    ),
    "Conflict": _columns(
        """id, scope, status, reason, question, resolvedBy, policy, resolvedAt TIMESTAMP, resolutionReason,
        changedAt TIMESTAMP"""
    ),
    "Tombstone": _columns("id, scope, kind, hashes, forgottenBy, recordedAt TIMESTAMP"),
}

_SPAN = _columns("assertion, spanStart INT64, spanEnd INT64")

# Source table, target table and properties.
Edges = dict[str, tuple[str, str, dict[str, str]]]
EDGES: Edges = {
    "HAS_REVISION": ("Source", "Revision", {}),
    "SUBJECT": ("Claim", "Entity", {}),
    "OBJECT": ("Claim", "Entity", {}),
    "SUPPORTED_BY": ("Claim", "Revision", _SPAN),
    "MENTIONED_IN": ("Entity", "Revision", _SPAN),
    "HAS_SIDE": ("Conflict", "Claim", _columns("kept BOOLEAN")),
}

# The copy that Cypher runs on has more: what depends on the reader, or on rules about English that may change.
TEXTS, TEXTS_BY_NAME = "STRING[]", "MAP(STRING, STRING)"
COPY_NODES = NODES | {
    "Entity": NODES["Entity"] | {"aliases": TEXTS},
    "Claim": NODES["Claim"] | _columns("objectNumber DOUBLE, objectUnit, objectDate DATE") | {"details": TEXTS_BY_NAME},
}
COPY_EDGES: Edges = EDGES | {
    "LINKED_TO": ("Claim", "Claim", _columns("link, relation, status, score DOUBLE, linker")),
    "BELIEVES": (
        "Entity",
        "Entity",
        _columns("claim, predicate, negated BOOLEAN, text, validFrom TIMESTAMP, validUntil TIMESTAMP"),
    ),
}


def definitions(edge_tables: Edges, node_tables: Nodes = NODES) -> list[str]:
    nodes = [
        f"CREATE NODE TABLE {table}({', '.join(map(' '.join, columns.items()))}, PRIMARY KEY(id))"
        for table, columns in node_tables.items()
    ]
    edges = [
        f"CREATE REL TABLE {table}({', '.join([f'FROM {source} TO {target}', *map(' '.join, columns.items())])})"
        for table, (source, target, columns) in edge_tables.items()
    ]
    return nodes + edges
