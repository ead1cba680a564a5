"""Write a small store of the current format, with records of many kinds, for later versions to open."""

import json
import tempfile
import zipfile
from pathlib import Path

from demur import Memory
from demur.graph.migrations import FORMAT_VERSION


def tell(memory):
    def claim(value):
        return next(found.id for found in memory.claims(mode="associative") if found.object == value)

    memory.add(
        "I live in Turin. I was born in Porto. I like jazz. I own a kayak.", id="m1", at="2024-01-10T09:00+02:00"
    )
    memory.add("I moved to Lille in March. I was born in Braga.", id="m2", at="2024-06-01")
    memory.add("I sold my kayak.", id="m3", at="2024-06-02")
    memory.add("I like tea. Mei works at Norvik. May likes chess.", id="m4", at="2024-06-03", wait=False)
    memory.flush()
    memory.edit("m4", "I like oolong. Mei works at Norvik. Mei Chen likes chess.")
    memory.add("I'm a vegetarian.", at="2024-07-01")
    memory.add("I had a steak for dinner.", at="2024-07-01T20:00")
    memory.consolidate()
    [conflict] = memory.conflicts()
    memory.resolve(conflict.id, keep="both")
    memory.reopen(conflict.id)
    memory.resolve(conflict.id, keep=claim("Porto"), reason="passport")
    memory.mark(memory.approve(claim("Lille")).id, pinned=True)
    memory.retract(claim("oolong"))
    memory.merge_entities("Mei Chen", "Mei")
    memory.forget(claim=claim("jazz"))
    memory.lift(*memory.forget(source="m3").tombstones)
    memory.view(user="ravi", workspace="team").remember("launch", "date", "2025-03-01", scope="workspace")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with Memory(folder / "store", user="ada", role="owner") as memory:
            tell(memory)
            memory.export(folder / "export.jsonl")
            claims = [[claim.id, claim.text, claim.status] for claim in memory.claims(mode="associative")]
        (folder / "claims.json").write_text(json.dumps(claims))
        with zipfile.ZipFile(
            Path(__file__).with_name(f"format-{FORMAT_VERSION}.zip"), "w", zipfile.ZIP_DEFLATED
        ) as fixture:
            for file in ("store/graph.kuzu", "export.jsonl", "claims.json"):
                fixture.write(folder / file, file)
