"""The tables. Their names and properties are documented in docs/schema.md and are part of the contract."""

FORMAT_VERSION = 1


def _columns(text: str) -> dict[str, str]:
    """Read "id, seq INT64" as column types; the default is STRING."""
    parts = (column.split() for column in text.split(",") if column.strip())
    return {name: kind[0] if kind else "STRING" for name, *kind in parts}


# The first column is the primary key.
NODES = {
    # The record, from which everything else is derived.
    "Meta": _columns("id, value"),
    "Scope": _columns("id, head INT64"),
    "Source": _columns("id, scope, sourceId"),
    "Revision": _columns(
        """id, scope, seq INT64, recordedAt TIMESTAMP, sourceId, number INT64, text, fingerprint,
        saidAt TIMESTAMP, utcOffset INT64, speaker, author, voice, origin, session, follows,
        removed BOOLEAN, succeeds BOOLEAN, pending BOOLEAN, embedding"""
    ),
    "Record": _columns("id, scope, seq INT64, recordedAt TIMESTAMP, kind, body, embedding"),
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
}

_SPAN = _columns("assertion, spanStart INT64, spanEnd INT64")

# Source table, target table and properties.
EDGES = {
    "HAS_REVISION": ("Source", "Revision", {}),
    "SUBJECT": ("Claim", "Entity", {}),
    "OBJECT": ("Claim", "Entity", {}),
    "SUPPORTED_BY": ("Claim", "Revision", _SPAN),
    "MENTIONED_IN": ("Entity", "Revision", _SPAN),
    "HAS_SIDE": ("Conflict", "Claim", _columns("kept BOOLEAN")),
}


def definitions() -> list[str]:
    nodes = [
        f"CREATE NODE TABLE {table}({', '.join(map(' '.join, columns.items()))}, PRIMARY KEY(id))"
        for table, columns in NODES.items()
    ]
    edges = [
        f"CREATE REL TABLE {table}({', '.join([f'FROM {source} TO {target}', *map(' '.join, columns.items())])})"
        for table, (source, target, columns) in EDGES.items()
    ]
    return nodes + edges
