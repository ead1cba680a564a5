"""A memory in one of Mem0's listings, which becomes a turn of the user whom it belongs to."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any

from demur.english.first_person import first_person
from demur.importers.rows import Entry, Talk, said


def read(where: str, fields: Mapping[str, Any], found: Mapping[str, Any], at: datetime | None) -> Iterator[Entry]:
    owner, text = found.get("account", found.get("name")), found.get("memory", "")
    agents = "assistant" in (found.get("role"), fields.get("attributed_to")) or (not owner and fields.get("agent_id"))
    name = fields.get("agent_id") if agents else fields.get("actor_id") or owner
    shaped = {
        "role": "assistant" if agents else "user",
        "name": str(name) if name else None,
        "content": first_person(text.strip()) if isinstance(text, str) and not agents else text,
        "id": found.get("id"),
        "at": at,
        "metadata": found.get("metadata"),
    }
    # A conversation for each owner, so that no one's memory is read as a reply to another's.
    return said(where, Talk("mem0", name=f"mem0/{owner or ''}/{name or ''}"), shaped)
