"""profile(): the instructions and facts that belong in every prompt."""

from collections.abc import Iterable
from typing import NamedTuple

from demur.core.beliefs import Belief
from demur.core.keys.text import normal
from demur.core.limits import positive
from demur.core.results import Claim, Profile
from demur.core.statements import INSTRUCTS
from demur.engine.runtime.presenter import Presenter, at_present
from demur.engine.runtime.session import Session
from demur.english import signals
from demur.recall import context, labels
from demur.recall.gate import weigh
from demur.recall.importance import Importance
from demur.recall.instructions import standing_instructions

DEFAULT_MAX_TOKENS = 600
INSTRUCTION_TOKENS = 1_600  # what they may take beyond that


class _Entry(NamedTuple):
    belief: Belief
    claim: Claim


def _sure(beliefs: Iterable[Belief], presenter: Presenter) -> list[Belief]:
    verdicts = ((belief, weigh(belief, presenter.outlook, presenter.vantage)) for belief in beliefs)
    return [
        b for b, verdict in verdicts if not (verdict.refusals or verdict.outdated or presenter.secrecy.is_sensitive(b))
    ]


def _instructions(presenter: Presenter, user: str) -> dict[str, _Entry]:
    """Where not all fit, those that say that they are to last come first, and then the newest."""

    def weight(belief: Belief) -> tuple[object, ...]:
        lasts = bool(signals.STANDING.search(belief.lead.object.name))
        return labels.is_pinned(belief), lasts, belief.assertions[-1].saying

    entries: dict[str, _Entry] = {}
    for belief in sorted(_sure(standing_instructions(presenter.outlook, user), presenter), key=weight, reverse=True):
        claim, giver = presenter.claim(belief), None if belief.subject == normal(user) else belief.lead.speaker
        entries.setdefault(context.instruction_line(claim, giver), _Entry(belief, claim))
    return entries


def _fitted(orders: Iterable[str], facts: Iterable[str], vital: Iterable[str], budget: int | None) -> set[str]:
    """Return the lines that fit. Instructions go first, but leave up to a third of a budget for what is vital."""
    if budget is None:
        for_orders, for_facts = context.Room(INSTRUCTION_TOKENS), context.Room(context.room_in(DEFAULT_MAX_TOKENS))
        return {*filter(for_orders.take, orders), *filter(for_facts.take, facts)}
    room = context.room_in(budget)
    reserved = sum(map(context.cost, filter(context.Room(room // 3).take, vital)))
    # Instructions that stand alone need only their own heading.
    heading = context.cost(context.INSTRUCTIONS)
    spare = 0 if reserved else context.cost(context.PREAMBLE)
    kept = list(filter(context.Room(room - reserved - heading + spare).take, orders))
    rest = context.Room(room - sum(map(context.cost, kept)) - heading * bool(kept))
    return {*kept, *filter(rest.take, facts)}


def profile(session: Session, limit: int, max_tokens: int | None) -> Profile:
    count, user = positive(limit, "limit"), session.principal.name
    budget = None if max_tokens is None else positive(max_tokens, "max_tokens")
    with session.reading() as reader:
        presenter = Presenter(reader.outlooks[0], at_present(reader.now), session.principal.user)
        importance = Importance(presenter.outlook, user, session.settings.ontology)
        orders = _instructions(presenter, user)
        best = (
            _Entry(b, presenter.claim(b)) for b in importance.ranked(_sure(importance.candidates(), presenter))[:count]
        )
        facts = {context.profile_line(entry.claim): entry for entry in best}
    kept = _fitted(orders, facts, (line for line, entry in facts.items() if importance.is_vital(entry.belief)), budget)

    def key(line: str) -> str:
        belief, claim = facts[line]
        return claim.predicate if belief.subject == normal(user) else f"{claim.subject}.{claim.predicate}"

    # Lines hold no dates or scores, and their order is fixed, so the block changes only when a fact does.
    given = sorted(kept & orders.keys(), key=lambda line: orders[line].belief.lead.saying)
    lines = sorted(kept & facts.keys(), key=lambda line: (key(line), line))
    instructions = [orders[line].claim for line in given]
    by_key = {INSTRUCTS: instructions} if instructions else {}
    for line in lines:
        by_key.setdefault(key(line), []).append(facts[line].claim)
    lines.sort(key=lambda line: importance.section(facts[line].belief))
    return Profile(facts=by_key, instructions=instructions, context=context.block(lines, given))
