"""The tables in PostgreSQL. They hold the record alone, and every key starts with the tenant."""

DEFINITIONS = """
CREATE TABLE IF NOT EXISTS demur_tenants (
    tenant text PRIMARY KEY, format integer NOT NULL, embedder text NOT NULL, secret bytea NOT NULL
);
CREATE TABLE IF NOT EXISTS demur_scopes (
    tenant text, scope text, head bigint NOT NULL, epoch bigint NOT NULL, PRIMARY KEY (tenant, scope)
);
CREATE TABLE IF NOT EXISTS demur_records (
    tenant text, scope text, seq bigint, kind text NOT NULL, speaker text, body text NOT NULL, embedding bytea,
    checksum bigint NOT NULL, PRIMARY KEY (tenant, scope, seq)
);
CREATE INDEX IF NOT EXISTS demur_records_speaker ON demur_records (tenant, speaker) WHERE speaker IS NOT NULL;
-- The planner's statistics would keep samples of what is later forgotten.
ALTER TABLE demur_records ALTER body SET STATISTICS 0, ALTER embedding SET STATISTICS 0;
CREATE TABLE IF NOT EXISTS demur_audit (
    tenant text, id bigint GENERATED ALWAYS AS IDENTITY, recorded_at timestamptz NOT NULL, scope text NOT NULL,
    actor text NOT NULL, action text NOT NULL, outcome text NOT NULL, targets text NOT NULL, PRIMARY KEY (tenant, id)
);
CREATE INDEX IF NOT EXISTS demur_audit_scope ON demur_audit (tenant, scope);
CREATE INDEX IF NOT EXISTS demur_audit_actor ON demur_audit (tenant, actor);
CREATE INDEX IF NOT EXISTS demur_audit_time ON demur_audit (tenant, recorded_at);
"""

# The tenant's row comes too, even where it has no scopes, to show that it is still the store that was opened.
POSITIONS = """
SELECT t.format, t.embedder, t.secret, s.scope, s.head, s.epoch FROM demur_tenants t
LEFT JOIN demur_scopes s ON s.tenant = t.tenant {within} WHERE t.tenant = %(tenant)s
"""

# Moves a scope only from where the writer saw it. A rival's row lock makes this wait, then find it moved.
ADVANCE = """
INSERT INTO demur_scopes AS s VALUES (%s, %s, %s, %s)
ON CONFLICT (tenant, scope) DO UPDATE SET head = excluded.head, epoch = excluded.epoch
WHERE s.head = %s AND s.epoch = %s
"""

# No row at all comes back if the scope has been rewritten since it was last seen.
RECORDS = """
SELECT {columns} FROM demur_scopes s
LEFT JOIN demur_records r ON (r.tenant, r.scope) = (s.tenant, s.scope) AND r.seq > %s AND r.seq <= %s
WHERE s.tenant = %s AND s.scope = %s AND s.epoch = %s ORDER BY r.seq
"""

PRUNE = """
DELETE FROM demur_audit old USING (
    SELECT scope, actor, max(id) AS id FROM demur_audit WHERE tenant = %(tenant)s GROUP BY scope, actor
) latest
WHERE old.tenant = %(tenant)s AND (old.scope, old.actor) = (latest.scope, latest.actor) AND old.id < latest.id
AND old.recorded_at < %(before)s
"""
