"""How far a message is believed: by its role, the tool that it is from, and what the assistant has read before it."""

import re
from collections.abc import Collection
from fnmatch import fnmatchcase

from demur.core.ledger import Ledger
from demur.core.prompt_block import OPENING
from demur.core.records import Revision
from demur.core.statements import Origin, Voice
from demur.engine.runtime.session import Session
from demur.importers.messages import Message

_TRUST = (Origin.UNTRUSTED, Origin.AGENT, Origin.USER, Origin.SYSTEM)
_OWN_TOOL = r"(mcp__.+__)?(?:add_memory|recall_memory|list_conflicts|explain_claim)"
_OWN_RESULT = rf"""\s*(?:$|{OPENING}|\{{\s*["'](?:stored|context|sources|conflicts|claim|error)["'])"""
_SHOWS_UNTRUSTED = r"""["']origin["']: ?["']untrusted"""


def origin_of(message: Message, stated: Origin | None, is_list: bool, tainted: bool, tools: Collection[str]) -> Origin:
    """Take the origin from the message's shape or from the caller, never from the text."""
    if message.untrusted:
        return Origin.UNTRUSTED
    if message.voice is Voice.USER:
        return Origin.UNTRUSTED if tainted and stated is Origin.AGENT else stated or Origin.USER
    own = Origin.UNTRUSTED if message.voice is Voice.TOOL or tainted else Origin.AGENT
    if message.voice is Voice.TOOL and _is_trusted(message.name, tools):
        own = Origin.SYSTEM
    if stated is None:
        return own
    # An origin given for a whole history speaks of its author, and raises no tool or assistant in it.
    vouched = not is_list and not (tainted and message.voice is not Voice.TOOL)
    return stated if vouched else min(own, stated, key=_TRUST.index)


def _is_trusted(tool: str | None, patterns: Collection[str]) -> bool:
    return tool is not None and any(tool == pattern or fnmatchcase(tool, pattern) for pattern in patterns)


def is_own_result(message: Message, tools: Collection[str]) -> bool:
    """Tell whether this is what one of demur's tools returned, which is neither news nor outside text.

    Other memories have tools of the same names, and a claim in quarantine can be explained.
    """
    named = re.fullmatch(_OWN_TOOL, message.name or "") if message.voice is Voice.TOOL else None
    if named is None or not (named[1] in (None, "mcp__demur__") or _is_trusted(message.name, tools)):
        return False
    return re.match(_OWN_RESULT, message.text) is not None and re.search(_SHOWS_UNTRUSTED, message.text) is None


def is_personal(voice: Voice | None, origin: Origin) -> bool:
    """Only a person's own message ends a taint: not one that a model wrote in their name."""
    return voice is Voice.USER and origin.is_personal


def is_tainted(session: Session, ledger: Ledger, previous: str | None, thread: str) -> bool:
    """Tell whether the assistant has read something untrusted since the user last spoke, in any of their scopes."""
    key = (thread, session.principal.author)
    others = [session.vault.ledger(s) for s in session.principal.ladder if s != ledger.scope and session.vault.has(s)]
    turns: list[Revision] = []
    for other, source in [(ledger, previous), *((other, other.last_turn.get(key)) for other in others)]:
        while source in other.sources:
            turns.append(revision := other.sources[source][0])
            decisive = is_personal(revision.voice, revision.origin) or revision.origin is Origin.UNTRUSTED
            source = None if decisive else revision.follows
    for revision in sorted(turns, key=lambda revision: (revision.recorded_at, revision.seq), reverse=True):
        if is_personal(revision.voice, revision.origin):
            return False
        if revision.origin is Origin.UNTRUSTED and revision.voice is not Voice.FACT:
            return True
    return False
