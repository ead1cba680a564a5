"""profile(): the facts that belong in every prompt."""

from collections import Counter

from demur.core.beliefs import Belief
from demur.core.keys.text import normal
from demur.core.limits import positive
from demur.core.results import Claim, Profile, Standing
from demur.core.statements import Aspect, Origin
from demur.engine.runtime.presenter import Presenter, at_present, origin_of
from demur.engine.runtime.session import Session
from demur.recall import context, labels
from demur.recall.gate import Verdict, weigh

DEFAULT_MAX_TOKENS = 600

# What an agent can least afford to forget.
_FIRST = (
    "allergic_to",
    "has_name",
    "also_called",
    "lives_in",
    "works_at",
    "has_role",
    "speaks",
    "married_to",
)


def _is_sure(verdict: Verdict) -> bool:
    return not verdict.refusals and not verdict.outdated


def profile(session: Session, limit: int, max_tokens: int | None) -> Profile:
    count = positive(limit, "limit")
    budget = DEFAULT_MAX_TOKENS if max_tokens is None else positive(max_tokens, "max_tokens")
    me, known = normal(session.principal.name), session.settings.ontology.by_name
    with session.reading() as reader:
        outlook, vantage = reader.outlooks[0], at_present(reader.now)
        own = (belief for predicate in outlook.predicates(me) for belief in outlook.about(me, predicate))
        lasting = [b for b in own if b.lead.aspect is Aspect.STATE and not labels.is_passing(b)]
        pinned = [belief for belief in outlook.marked() if labels.is_pinned(belief)]
        passing = [b for b in dict.fromkeys([*pinned, *lasting]) if _is_sure(weigh(b, outlook, vantage))]
        places: Counter[str] = Counter()

        def weight(belief: Belief) -> tuple[object, ...]:
            lead = belief.lead
            standing = list(Standing).index(labels.standing(belief))
            tier = 0 if lead.predicate in _FIRST else 1 if lead.single or lead.predicate in known else 2
            return (
                not labels.is_pinned(belief),
                origin_of(belief) is Origin.AGENT,
                tier,
                -standing,
                lead.saying,
            )

        def turn(belief: Belief) -> tuple[object, ...]:
            """Take turns among predicates, so that forty likes do not crowd out one address."""
            places[belief.lead.predicate] += 1
            essential = labels.is_pinned(belief) or belief.lead.predicate == _FIRST[0]
            return (
                *weight(belief)[:2],
                0 if essential else places[belief.lead.predicate] // 3,
                *weight(belief)[2:],
            )

        presenter = Presenter(outlook, vantage, session.principal.user)
        chosen = {
            context.profile_line(claim): (
                claim.predicate if belief.subject == me else f"{claim.subject}.{claim.predicate}",
                claim,
            )
            for belief in sorted(sorted(passing, key=weight), key=turn)[:count]
            for claim in [presenter.claim(belief)]
        }
    # Lines hold no dates or scores, and are sorted by key, so the block changes only when a fact does.
    lines = sorted(context.fitting(chosen, budget), key=lambda line: (chosen[line][0], line))
    facts: dict[str, list[Claim]] = {}
    for line in lines:
        facts.setdefault(chosen[line][0], []).append(chosen[line][1])
    return Profile(facts=facts, context=context.block(lines) if lines else "")
