"""recall()."""

import math
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from itertools import zip_longest

from demur.core.beliefs import ConflictStatus
from demur.core.errors import InvalidInputError, choice
from demur.core.keys.text import required
from demur.core.limits import MAX_QUERY_CHARS, positive
from demur.core.metadata import Metadata, Where, decode_metadata
from demur.core.records import Certainty, Revision
from demur.core.results import Explanation, Hit, Linked, Recall, Scored, Withheld
from demur.core.statements import Voice
from demur.core.validity import TimeLike, Window, optional_time
from demur.engine.read.asking import Answer, Asker
from demur.engine.read.claims import vantage_at
from demur.engine.runtime.presenter import Presenter
from demur.engine.runtime.session import Session
from demur.english import questions
from demur.recall import context
from demur.recall.findings import Filters, Found, groups, turns_of
from demur.recall.gate import Mode


def make_filters(
    exclude: Iterable[str] | None, said_after: TimeLike | None, said_before: TimeLike | None, where: Metadata | None
) -> Filters:
    after, before = optional_time(said_after, "said_after"), optional_time(said_before, "said_before")
    if after and before and before <= after:
        raise InvalidInputError("said_before must be after said_after.")
    if exclude is not None and not isinstance(exclude, Iterable):
        raise InvalidInputError("exclude must be a list of source ids.")
    sources = frozenset([exclude] if isinstance(exclude, str) else map(str, exclude or ()))
    said = Window(after.timestamp() if after else -math.inf, before.timestamp() if before else math.inf)
    return Filters(sources, said, Where.of(where))


def recall(
    session: Session,
    text: str,
    *,
    mode: str,
    valid_at: TimeLike | None,
    known_at: TimeLike | None,
    limit: int,
    max_tokens: int | None,
    filters: Filters,
    rerank: bool,
) -> Recall:
    asked, count = required(text, "The query", MAX_QUERY_CHARS), positive(limit, "limit")
    budget = context.DEFAULT_MAX_TOKENS if max_tokens is None else positive(max_tokens, "max_tokens")
    when = optional_time(valid_at, "valid_at")
    asker = Asker(session, filters, count, rerank=rerank)
    with session.reading(optional_time(known_at, "known_at")) as reader:
        vantage = vantage_at(choice(Mode, mode, "mode"), when, reader.now)
        answers = [asker.ask(part, reader, vantage, steers=when is None) for part in questions.parts(asked)]
        shown = _in_turns(answers, count)
        chosen, user = list(shown), session.principal.user
        hits = [_hit(found, answer, user, filters.where) for found, answer in shown.items()]
        links = _links([*chosen, *(found for answer in answers for found in answer.findings.ended)], chosen)
        disputes = {name: dispute for answer in answers for name, dispute in answer.findings.disputes.items()}
        withheld = [
            Withheld(
                conflict_id=dispute.id,
                status=dispute.status,
                topic=presenter.topic(dispute, session.settings.ontology),
                question=presenter.question(dispute),
            )
            for dispute in disputes.values()
            for presenter in [Presenter(reader.home(dispute.sides[0].lead.scope), vantage, user)]
        ]
    bounds = (
        min(answer.vantage.window.start for answer in answers),
        max(answer.vantage.window.end for answer in answers),
    )
    start, end = (datetime.fromtimestamp(bound, UTC) if math.isfinite(bound) else None for bound in bounds)
    explanation = Explanation(
        entities=sorted({name or session.principal.name for a in answers for name in a.query.entities.values()}),
        valid_from=start,
        valid_until=end,
        hits=[
            Scored(text=h.text, score=h.score, arms={"graph": 0.0} | f.arms) for h, f in zip(hits, chosen, strict=True)
        ],
        refused=[item for answer in answers for item in answer.findings.refused],
        links=links,
    )
    leads = [chosen.index(found.follows) if found.follows in chosen else None for found in chosen]
    block = context.render(hits, leads, withheld, budget, reader.now)
    return Recall(hits=hits, withheld=withheld, context=block, explanation=explanation)


def _in_turns(answers: Sequence[Answer], limit: int) -> dict[Found, Answer]:
    """The parts of a question take turns. A hit comes with those that follow it, or not at all."""
    if len(answers) == 1:
        return dict.fromkeys(answers[0].hits, answers[0])
    shown: dict[tuple[Revision | None, str], tuple[Found, Answer]] = {}
    for turn in zip_longest(*(groups(answer.hits) for answer in answers), fillvalue=()):
        for group, answer in zip(turn, answers, strict=True):
            new = {key: (f, answer) for f in group if (key := (f.passage and f.passage.revision, f.text)) not in shown}
            if len(shown) + len(new) <= limit:
                shown |= new
    return dict(shown.values())


def _links(found: Sequence[Found], shown: Sequence[Found]) -> list[Linked]:
    """Return the links by which the hits came with others, or in the place of refused ones."""
    sources = {hit.passage.revision.source for hit in shown if hit.passage}
    links = {}
    for hit in found:
        own = {said.source for link in hit.path for said in link.assertions} | {
            hit.passage and hit.passage.revision.source
        }
        for bond in hit.outlook.bonds_on(said.id for said, _ in hit.sequels if said.source in sources):
            link, earlier, later = bond.link, bond.earlier[0].source, bond.later[0].source
            if own & {earlier, later} and bond.certainty not in (Certainty.CLEARED, Certainty.DISMISSED):
                links[link.id] = Linked(
                    id=link.id, certainty=bond.certainty.value, relation=link.bearing, earlier=earlier, later=later
                )
    return list(links.values())


def _hit(found: Found, answer: Answer, user: str | None, where: Where) -> Hit:
    if found.path:
        claim = Presenter(found.outlook, answer.vantage, user).claim(found.path[-1], found.verdict)
        turns = sorted(turns_of(found.path[-1], found.outlook), key=lambda turn: where.admits(turn.metadata))[::-1]
        return Hit(
            kind="claim",
            text=claim.text,
            score=found.score,
            sources=list(dict.fromkeys(turn.source for turn in turns)),
            at=turns[0].at,
            speaker=turns[0].speaker,
            claim=claim,
            labels=claim.labels,
            updated_by=found.updated_by,
            path=[link.lead.text for link in found.path] if len(found.path) > 1 else [],
            metadata=decode_metadata(turns[0].metadata),
        )
    assert found.passage is not None
    revision, verdict, secrecy = found.passage.revision, found.verdict, answer.secrecy[found.outlook]
    labels = [reason.value for reason in verdict.reasons if reason not in verdict.refusals]
    labels += ["outdated"] * verdict.outdated
    labels += ["challenged"] * any(dispute.status is ConflictStatus.SUSPECTED for dispute in verdict.disputes)
    labels += ["excerpt"] * (not found.is_whole) + [revision.voice.value] * (revision.voice is not Voice.USER)
    labels += ["sensitive"] * bool(secrecy.held(found.text, revision))
    return Hit(
        kind="passage",
        text=secrecy.masked(found.text, revision),
        score=found.score,
        sources=[revision.source],
        at=revision.at,
        speaker=revision.speaker,
        labels=labels,
        updated_by=found.updated_by,
        metadata=decode_metadata(revision.metadata),
    )
