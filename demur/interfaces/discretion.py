"""Showing a claim to a person who has to decide on it, without the secret that it may give."""

import re
from contextlib import suppress

from demur import Claim, InvalidInputError, Memory, NotFoundError

_HIDDEN = "[hidden]"
_AROUND_HIDDEN = re.compile(rf"[^.!?\n]{{0,80}}{re.escape(_HIDDEN)}[^.!?\n]{{0,80}}")


def discreet(memory: Memory, claim: Claim) -> Claim:
    """In place of a sensitive claim's words, give those around the secret: "the gate's PIN is [hidden]"."""
    if "sensitive" not in claim.labels:
        return claim
    words = _HIDDEN
    for said in claim.evidence[-1:]:
        with suppress(NotFoundError, InvalidInputError):
            turn = memory.source(said.source_id, scope=claim.scope_key, masked=True).text or ""
            # Of several secrets in a turn, it is the one that is introduced as the quote begins.
            found = [part.strip() for part in _AROUND_HIDDEN.findall(turn)]
            words = max(found, key=lambda part: part.partition(_HIDDEN)[0] in said.quote, default=_HIDDEN)
    blank = dict.fromkeys(("subject", "subject_qualifier", "predicate", "object"), _HIDDEN)
    evidence = [said.model_copy(update={"quote": words}) for said in claim.evidence]
    return claim.model_copy(update=blank | {"text": words, "evidence": evidence, "details": {}, "number": None})
