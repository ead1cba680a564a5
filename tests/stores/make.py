"""Write a small store with records of many kinds, and what this release says of it, for later releases to open.

Run `python -m stores.make` in tests/, with the release on PYTHONPATH, once for each store format. It uses the public
API alone. The zip holds the store as a folder, as an export, and as the rows of PostgreSQL's tables.
"""

import json
import tempfile
import zipfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

from postgres_server import Server

from demur import Memory

OWNER = {"user": "ada", "workspace": "team", "role": "owner"}
TENANT = "fixture"
TABLES = ("demur_tenants", "demur_scopes", "demur_records", "demur_audit")


class Clock:
    """Record time, in which each chapter of the story has a day of its own."""

    def __init__(self):
        self.now = datetime(2025, 1, 1, tzinfo=UTC)

    def __call__(self):
        self.now += timedelta(seconds=1)
        return self.now

    def end_chapter(self):
        """Return a time after all that has been recorded, and before all that will be."""
        noon = self.now.replace(hour=12, minute=0, second=0)
        self.now = noon + timedelta(hours=12)
        return noon.isoformat()


def tell(memory):
    """Write the story, and yield at the end of each chapter."""

    def claim(value):
        return next(found.id for found in memory.claims(mode="associative") if found.object == value)

    def conflict(source):
        [found] = (c for c in memory.conflicts("all") if source in (e.source_id for s in c.claims for e in s.evidence))
        return found

    memory.add(
        "I live in Turin. I was born in Porto. I like jazz. I own a kayak.", id="m1", at="2024-01-10T09:00+02:00"
    )
    memory.add("the dentist put me on amoxicillin 250mg", id="dose", at="2024-01-20")
    memory.add("Ravi was born in 1991.", at="2024-02-01")
    memory.add("I'm a vegetarian.", at="2024-02-10")
    yield

    # Disputes within a predicate, and an agent's challenge.
    memory.add("I moved to Lille in March. I was born in Braga.", id="m2", at="2024-06-01")
    memory.add("I sold my kayak.", id="m3", at="2024-06-02")
    memory.add("I like tea. Mei works at Norvik. May likes chess.", id="m4", at="2024-06-03", wait=False)
    memory.flush()
    memory.add("Ravi was born in 1992.", at="2024-06-04")
    memory.add("Ada lives in Oslo.", at="2024-06-05", origin="agent")
    memory.add("they upped my amoxicillin to 500mg", id="new-dose", at="2024-06-20")
    yield

    # What a model finds across predicates: at once where the words are opposed, and otherwise when consolidating.
    memory.add("I had a steak for dinner.", id="steak", at="2024-07-01T20:00")
    memory.add("That film was really boring.", at="2024-07-10T10:00")
    memory.add("That film was not boring at all.", id="film", at="2024-07-10T10:02")
    memory.add("I wrote the billing tests yesterday.", at="2024-08-01T10:00")
    memory.add("I have never written any billing tests.", id="tests", at="2024-08-01T10:05")
    memory.add("I drove the new van last week.", at="2024-09-01T10:00")
    memory.add("I have never driven the new van.", id="van", at="2024-09-01T10:05")
    memory.add("The hotel room was very quiet.", at="2024-10-01T10:00")
    memory.add("The hotel room was not quiet at all.", id="hotel", at="2024-10-01T10:02")
    memory.consolidate()
    yield

    birthplace = next(c for c in memory.conflicts() if "Porto" in (side.object for side in c.claims))
    memory.resolve(birthplace.id, keep="both")
    memory.confirm(conflict("steak").id)
    memory.edit("m4", "I like oolong. Mei works at Norvik. Mei Chen likes chess.")
    yield

    memory.reopen(birthplace.id)
    memory.resolve(birthplace.id, keep=claim("Porto"), reason="passport")
    memory.resolve(conflict("van").id, keep=conflict("van").claims[0].id)
    memory.dismiss(conflict("hotel").id)
    memory.mark(memory.approve(claim("Lille")).id, pinned=True)
    memory.retract(claim("oolong"))
    memory.merge_entities("Mei Chen", "Mei")
    yield

    memory.forget(claim=claim("jazz"))
    memory.lift(*memory.forget(source="m3").tombstones)
    memory.view(user="ravi", workspace="team").remember("launch", "date", "2025-03-01", scope="workspace")


def answers(memory, moments):
    """Return what the store says as it was known at each moment, where "present" is now."""

    def claim(found):
        bounds = (f"valid_{end}{part}" for end in ("from", "until") for part in ("", "_precision", "_basis"))
        return found.model_dump(mode="json", include={"id", "text", "status", "standing", *bounds})

    def conflict(found):
        named = found.model_dump(mode="json", include={"id", "status", "reason"})
        return named | {"sides": [side.id for side in found.claims], "kept": found.resolution and found.resolution.kept}

    def as_known(known_at):
        return {
            "claims": list(map(claim, memory.claims(mode="associative", known_at=known_at))),
            "asserted": [found.id for found in memory.claims(known_at=known_at)],
            "conflicts": list(map(conflict, memory.conflicts("all", known_at=known_at))),
        }

    return {moment: as_known(None if moment == "present" else moment) for moment in moments}


def write(path, export=None, **options):
    clock = Clock()
    with Memory(path, clock=clock, **OWNER, **options) as memory:
        moments = [clock.end_chapter() for _ in tell(memory)]
        if export is not None:
            memory.export(export)
    with Memory(path, read_only=True, **OWNER, **options) as memory:
        return answers(memory, [*moments, "present"])


def dump(url):
    """Return each table's rows in COPY's text format."""
    import psycopg

    found = {}
    with psycopg.connect(url) as connection:
        for table in TABLES:
            with connection.cursor().copy(f"COPY (SELECT * FROM {table} ORDER BY 1, 2, 3) TO STDOUT") as copy:
                found[table] = b"".join(copy)
    return found


def main():
    with tempfile.TemporaryDirectory() as name, Server() as server:
        store, export = Path(name, "store"), Path(name, "export.jsonl")
        said = write(store, export)
        assert write(server.url, tenant=TENANT) == said
        version = json.loads(export.read_bytes().splitlines()[0])["format"]
        with zipfile.ZipFile(Path(__file__).with_name(f"format-{version}.zip"), "w", zipfile.ZIP_LZMA) as fixture:
            fixture.write(store / "graph.kuzu", "store/graph.kuzu")
            fixture.write(export, export.name)
            fixture.writestr("answers.json", json.dumps(said, indent=1))
            for table, rows in dump(server.url).items():
                fixture.writestr(f"postgres/{table}.tsv", rows)


if __name__ == "__main__":
    main()
