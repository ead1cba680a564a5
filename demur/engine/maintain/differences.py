"""How a new reading of a turn differs from the recorded one, given what people have decided."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from demur.adjudication.compare import same_value
from demur.adjudication.outlook import Beliefs
from demur.core.beliefs import Status
from demur.core.keys.text import mentions, overlap
from demur.core.ledger import Ledger
from demur.core.records import Assertion, Link, Retraction, Review, Revision, Side
from demur.core.remarks import REMARK
from demur.core.statements import Statement, restated
from demur.engine.link.facts import Said, claims_of
from demur.engine.write.drafts import Draft


class Difference(NamedTuple):
    turn: Revision
    draft: Draft  # its reading holds what is new
    kept: list[Assertion]
    dropped: list[Assertion]


def compare(turn: Revision, draft: Draft, outlook: Beliefs) -> Difference:
    ledger = outlook.ledger(turn.scope)
    old, found = ledger.read_in(turn), draft.reading.statements
    remarks = (said for said in ledger.remarks_in(turn) if ledger.backs(said))
    settled = [said for said in (*old, *remarks) if _is_settled(said, turn, outlook)]
    kept = [said for said in old if said in settled or restated(said) in found]
    known = list(map(restated, kept))
    fresh = [
        new
        for new in found
        if new not in known
        and not any(_rewords(new, said) for said in settled)
        and not _was_retracted(new, turn, outlook)
    ]
    draft.reading = replace(draft.reading, statements=fresh)
    return Difference(turn, draft, kept, [said for said in old if said not in kept])


def _is_settled(said: Assertion, turn: Revision, outlook: Beliefs) -> bool:
    """Tell whether an assertion stays as it is: it has been decided on, or the new reading could not give it back."""
    decisions, has_fact = outlook.decisions_on([said]), outlook.fact_of(said) is not None
    is_decided = any(not (has_fact and isinstance(decision, Link | Review)) for decision in decisions)
    # Forgetting may blank a claim's words, and leave the claim.
    words = turn.text[slice(*said.span)]
    return is_decided or bool(said.targets) or not words.strip() or (bool(turn.tombstones) and "   " in words)


def _rewords(new: Statement, said: Assertion) -> bool:
    """Tell whether a statement is made of the words of an assertion, and has the same value in it."""
    if not overlap(new.span, said.span):
        return False
    is_same_slot = (
        said.predicate != REMARK and said.single and (new.subject, new.predicate) == (said.subject, said.predicate)
    )
    return is_same_slot or mentions(said.object.name, new.object.name) or mentions(new.text, said.object.name)


def _was_retracted(new: Statement, turn: Revision, outlook: Beliefs) -> bool:
    """A retraction would have taken in this turn's claim too, had that been found at the time."""
    return any(
        isinstance(decision, Retraction) and decision.seq > turn.seq
        for belief in outlook.about(outlook.identity.resolve(new.subject, turn.at), new.predicate)
        if belief.fate is Status.RETRACTED
        and belief.lead.negated == new.negated
        and same_value(belief.lead.object, new.object)
        for decision in outlook.decisions_on(belief.assertions)
    )


def sides_after(difference: Difference, added: Sequence[Assertion], ledger: Ledger) -> Iterator[tuple[str, Side]]:
    """Yield each fact of the turn for which other assertions now stand, with those."""
    kept, free = {said.id for said in difference.kept}, list(added)
    for fact in ledger.facts_in(difference.turn):
        before = ledger.side_of(fact)
        tied = claims_of(Said.of(ledger, fact, np.empty(0, np.float32)), free)
        free = [said for said in free if said.id not in tied]
        if (after := (*(name for name in before if name in kept), *tied) or (fact.id,)) != before:
            yield fact.id, after
