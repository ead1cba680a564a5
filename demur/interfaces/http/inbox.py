"""What the page's inbox shows: the questions that await a person, those decided, and the talk around a quote."""

from contextlib import suppress
from typing import Any

from demur import Claim, Conflict, InvalidInputError, Link, Memory, NotFoundError
from demur.interfaces.discretion import discreet

Json = dict[str, Any]

_TURNS_EACH_WAY = 2
_DECISIONS_SHOWN = 50


def _item(memory: Memory, found: Conflict | Link) -> Json:
    sides = [discreet(memory, c) for c in ([found.earlier, found.later] if isinstance(found, Link) else found.claims)]
    shown = {"id": found.id, "sides": sides}
    if isinstance(found, Link):
        verb = "corrected" if found.relation == "corrects" else "replaced"
        return shown | {"kind": "change", "question": f"Has “{sides[0].text}” been {verb}?"}
    return shown | {"kind": found.status, "question": found.question, "reason": found.reason}


def waiting(memory: Memory) -> list[Json]:
    # Any other likely link is there as the conflict that it raised.
    changes = [link for link in memory.links("likely") if "outdated" in link.earlier.labels]
    queue: list[Conflict | Link] = [*memory.conflicts("open"), *memory.conflicts("suspected"), *changes]
    return [_item(memory, found) for found in queue]


def decided(memory: Memory) -> list[Json]:
    """Return what people have decided and not undone, the latest first."""
    done = [
        _item(memory, conflict) | settled.model_dump(include={"by", "at", "kept", "changed_at"})
        for conflict in memory.conflicts("resolved")
        if (settled := conflict.resolution) and settled.by is not None
    ]
    events = (e for e in memory.audit() if e.outcome == "done" and e.action in ("confirm", "dismiss", "reopen"))
    last = {target: event for event in events for target in event.targets}
    for link in memory.links("all"):
        if (event := last.get(link.id)) and event.action != "reopen":
            kept = [link.later.id] if event.action == "confirm" else [link.earlier.id, link.later.id]
            done.append(_item(memory, link) | {"by": event.actor.partition(":")[2], "at": event.at, "kept": kept})
    return sorted(done, key=lambda item: item["at"], reverse=True)[:_DECISIONS_SHOWN]


def talk(memory: Memory, claim_id: str) -> list[Json]:
    """Return the turn in which a claim was last said, marked `quoted`, among those before and after it."""
    claim = discreet(memory, memory.why(claim_id).claim)
    if not claim.evidence or (quoted := _quoted(memory, claim)) is None:
        return []
    turns = [quoted]
    for way, end in (("previous", 0), ("next", -1)):
        with suppress(NotFoundError):  # the talk ends at a turn that was forgotten
            for _ in range(_TURNS_EACH_WAY):
                if (name := getattr(turns[end], way)) is not None:
                    turns.insert(len(turns) if end else 0, memory.source(name, scope=quoted.scope_key, masked=True))
    fields = {"speaker", "origin", "at", "text"}
    return [turn.model_dump(include=fields) | {"quoted": turn is quoted} for turn in turns if turn.text is not None]


def _quoted(memory: Memory, claim: Claim) -> Any:
    """Evidence does not name its scope, and two scopes may have a source of one id."""
    said = claim.evidence[-1]
    for scope in (claim.scope_key, None):
        with suppress(NotFoundError, InvalidInputError):
            source = memory.source(said.source_id, scope=scope, masked=True)
            if said.quote in (source.text or ""):
                return source
    return None
