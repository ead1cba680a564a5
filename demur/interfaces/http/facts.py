"""What the page shows under "What do you know about me?"."""

import re
from contextlib import suppress
from typing import Any

from demur import Claim, InvalidInputError, Memory, NotFoundError
from demur.interfaces.discretion import discreet

Json = dict[str, Any]

_HITS = 20
_TURNS_PREVIEWED = 20


def found(memory: Memory, user: str | None, query: str, *, past: bool, limit: int) -> Json:
    """Return the claims that have the query's words, the user's own first, and then what recall adds to them."""
    mode, words = "associative" if past else "current", _folded(query).split()
    own = {claim.id for claim in memory.claims(user, mode=mode)} if user else set()

    def matches(claim: Claim) -> bool:
        text = _folded(" ".join([claim.text, *claim.details.values()]))
        return all(word in text for word in words)

    # One sentence can give several claims that read alike.
    alike = {(c.text, c.valid_from, c.scope_key, *c.labels): c for c in reversed(memory.claims(mode=mode))}
    claims = list(filter(matches, (discreet(memory, claim) for claim in alike.values())))
    claims.sort(key=lambda claim: (claim.id not in own, "pinned" not in claim.labels))
    hits = memory.recall(query, mode=mode, limit=_HITS).hits if words else []
    shown, related = {claim.text for claim in claims}, (discreet(memory, hit.claim) for hit in hits if hit.claim)
    return {
        "own": [claim for claim in claims[:limit] if claim.id in own],
        "others": [claim for claim in claims[:limit] if claim.id not in own],
        "more": max(0, len(claims) - limit),
        "related": [claim for claim in related if claim.text not in shown],
        "passages": [hit for hit in hits if hit.claim is None and "sensitive" not in hit.labels],
    }


def _folded(text: str) -> str:
    return text.casefold().replace("’", "'")


def explained(memory: Memory, claim_id: str) -> Json:
    why = memory.why(claim_id)
    unsettled = [
        conflict.model_dump(include={"id", "question"}) for conflict in why.conflicts if not conflict.resolution
    ]
    claim = discreet(memory, why.claim)
    return {"claim": claim, "ended_by": why.ended_by, "unsettled": unsettled, "decisions": why.decisions}


def preview(memory: Memory, claim: str | None, source: str | None) -> Json:
    """Return what forgetting would erase. The text of each turn comes in runs, which by turns stay and go."""
    going, turns = memory.forget(claim=claim, source=source, dry_run=True), []
    claims = [discreet(memory, each) for each in going.claims]
    # The turns are masked, so words that hold a secret are found by those that stand for its claim.
    words = {*going.passages, *(each.text for each in claims if "sensitive" in each.labels)} - {""}
    lost = "|".join(map(re.escape, sorted(words, key=len, reverse=True))) or "(?!)"
    for name in going.sources[:_TURNS_PREVIEWED]:
        with suppress(NotFoundError, InvalidInputError):  # it is still counted
            if (turn := memory.source(name, masked=True)).text:
                runs = ["", turn.text] if name == source else re.split(f"({lost})", turn.text)
                turns.append({"speaker": turn.speaker, "at": turn.at, "runs": runs})
    return {"claims": claims, "sources": going.sources, "kept_in": going.kept_in, "turns": turns}
