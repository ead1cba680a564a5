"""The standing instructions that bind an assistant when it talks to one user."""

from collections.abc import Iterator

from demur.core.beliefs import Belief, Outlook
from demur.core.keys.text import normal
from demur.core.statements import INSTRUCTS, Aspect, Origin, Term, Voice
from demur.recall.findings import turns_of
from demur.recall.query import party_names


def parties(outlook: Outlook) -> list[str]:
    return [entity for name in party_names(outlook) for entity in outlook.entities(Term(name))]


def standing_instructions(outlook: Outlook, user: str) -> Iterator[Belief]:
    """Yield the user's own and their workspaces', whatever has become of them. Nobody gives one in another's name."""
    me = normal(user)
    for subject in dict.fromkeys([me, *parties(outlook)]):
        for belief in outlook.about(subject, INSTRUCTS):
            turns = (
                t for t in turns_of(belief, outlook) if t.origin.is_personal and t.voice in (Voice.USER, Voice.FACT)
            )
            is_given = any(subject != me or t.origin is Origin.SYSTEM or normal(t.speaker) == me for t in turns)
            if is_given and belief.lead.aspect is Aspect.STATE and not belief.lead.negated:
                yield belief
