"""Fusion: the three arms' candidates, through the gate, in one order."""

import heapq
import math
from collections.abc import Callable, Sequence
from itertools import groupby, takewhile
from operator import itemgetter

import numpy as np

from demur.core.beliefs import Belief, Outlook
from demur.core.change import Vectors
from demur.core.keys.text import overlap, sentences, terms, words
from demur.core.keys.values import analyse
from demur.core.ontology import Ontology
from demur.core.results import Standing
from demur.core.statements import Aspect, TermKind, Voice
from demur.recall import labels, weights
from demur.recall.admission import Admission
from demur.recall.browsing import browse, portray
from demur.recall.findings import Filters, Findings, Found, as_found, is_relevant
from demur.recall.gate import Vantage, weigh
from demur.recall.instructions import standing_instructions
from demur.recall.passages import Partition, Passage, Probe, Scan
from demur.recall.query import Query
from demur.recall.secrecy import Secrecy
from demur.recall.traversal import Step, asking_terms, walk

_HAIR = 0.001
_FIRST_ROWS = 60
_CLAIM_ROWS = 20  # the best passages, whose claims become candidates
_STANDING_STEPS = {Standing.OBSERVED: 0, Standing.CORROBORATED: 1, Standing.CONFIRMED: 2}


class Search:
    def __init__(
        self,
        query: Query,
        probe: Probe,
        partitions: Sequence[Partition],
        vantage: Vantage,
        filters: Filters,
        embed: Callable[[str], Vectors],
        ontology: Ontology,
    ) -> None:
        self._ontology = ontology
        self._query, self._probe, self._vantage, self._filters = query, probe, vantage, filters
        self._scans = {part.scope: Scan(part, query, probe, filters.said, filters.where) for part in partitions}
        self._outlooks = list(dict.fromkeys(part.outlook for part in partitions))
        self.secrecy = {outlook: Secrecy(outlook, query.asks_for) for outlook in self._outlooks}
        self.admission = Admission(
            probe, self._scans, vantage, filters, embed, self.secrecy, browses=query.browses or query.portrays
        )
        self._similarities: dict[Belief, float] = {}

    def run(self, limit: int) -> Findings:
        if self._query.browses:
            return browse(self._query, self._scans.values(), self.admission, limit, Findings())
        if self._query.portrays:
            return portray(self._query, self._outlooks, self._scans, self._ontology, self.admission, limit)
        steps = [
            step
            for outlook in self._outlooks
            for step in walk(self._query, outlook, self._crossing(outlook), self._promise)
            if self._filters.cover(step.belief, outlook)
        ]
        rows = max(_FIRST_ROWS, 2 * limit)
        while True:
            passages = sorted((p for scan in self._scans.values() for p in scan.best(rows)), key=lambda p: -p.score)
            findings = self._select(*self._candidates(passages, steps, rows // _FIRST_ROWS * _CLAIM_ROWS), limit)
            # Refused or excluded rows may have crowded out good ones, which then lie further down.
            crowded = sum(map(is_relevant, passages)) >= rows and any(
                rows < s.partition.size for s in self._scans.values()
            )
            if len(findings.hits) >= limit or not crowded:
                return findings
            rows *= 8

    def instructions(self) -> list[Found]:
        """Return the standing instructions that fit the question, the best first."""
        fitting = []
        for outlook in () if self._query.browses or self._query.portrays else self._outlooks:
            for belief in standing_instructions(outlook, self._query.user):
                said, fact = belief.assertions[-1], outlook.fact_of(belief.assertions[-1])
                similarity = max(self._similarity(belief), self._scans[said.scope].aboutness(fact) if fact else 0.0)
                arms = {
                    "vector": similarity,
                    "keyword": weights.KEYWORD * self._probe.coverage(set(terms(said.object.name))),
                }
                if (match := sum(arms.values())) >= weights.MIN_INSTRUCTION:
                    found = Found(outlook, self._scans[said.scope].holding(said), arms, match, True, (belief,))
                    self.admission.claim(found, Findings())
                    fitting += [found] * bool(found.text and not found.verdict.outdated)
        return sorted(fitting, key=lambda found: -found.score)[: weights.INSTRUCTIONS]

    def _crossing(self, outlook: Outlook) -> Callable[[Belief], bool]:
        return lambda belief: (
            self._filters.cover(belief, outlook)
            and not weigh(belief, outlook, self._vantage).refusals
            and not self.secrecy[outlook].is_sensitive(belief)
        )

    def _similarity(self, belief: Belief) -> float:
        if belief not in self._similarities:
            lead = belief.lead
            vector = self._scans[lead.scope].partition.index.claim_vectors[lead.seq].astype(np.float32)
            self._similarities[belief] = float(self._probe.similarity(vector))
        return self._similarities[belief]

    def _promise(self, step: Step) -> float:
        return self._probe.coverage(set(step.covered)) + self._similarity(step.belief)

    def _candidates(
        self, passages: list[Passage], steps: list[Step], claim_rows: int
    ) -> tuple[list[Found], list[Passage]]:
        """Return the claims together with their turns, and the other passages, each best first."""
        by_row = {(passage.partition.scope, passage.row): passage for passage in passages}
        reached = {step.belief: step for step in steps}
        for passage in passages[:claim_rows]:
            outlook, scope = passage.partition.outlook, passage.partition.scope
            for assertion in outlook.ledger(scope).read_in(passage.revision, outlook.cap(scope)):
                inside = overlap(passage.span, assertion.span)
                if inside and (belief := outlook.belief_of(assertion)) and belief not in reached:
                    reached[belief] = Step(outlook, (belief,), "", frozenset(), False)
        claims = [found for step in reached.values() if (found := self._claim(step))]
        homes = [self._row(found.path[-1]) for found in claims]
        for scope, missing in groupby(sorted({home for home in homes if home not in by_row}), key=itemgetter(0)):
            rows = np.array([row for _, row in missing])
            by_row.update(((scope, passage.row), passage) for passage in self._scans[scope].passages(rows))
        turns = {home: as_found(by_row.pop(home)) for home in dict.fromkeys(homes)}
        for found, home in zip(claims, homes, strict=True):
            self._place(found, turns[home])
        for found, home in zip(claims, homes, strict=True):
            self._rank_beside(found, turns[home])
        spoken = [turn for turn in turns.values() if turn.passage and _is_spoken(turn.passage)]
        return sorted([*claims, *spoken], key=lambda found: -found.score), list(filter(_is_spoken, by_row.values()))

    def _row(self, belief: Belief) -> tuple[str, int]:
        said = belief.assertions[-1]
        return said.scope, self._scans[said.scope].partition.index.row_of(said)

    def _claim(self, step: Step) -> Found | None:
        """Score a claim by itself, or return None if it does not bear on the question."""
        belief, query = step.belief, self._query
        lead = belief.lead
        said = set(
            terms(lead.text if lead.subject.kind is not TermKind.SPEAKER else f"{lead.wording} {lead.object.name}")
        )
        if step.asked and lead.aspect is Aspect.STATE:
            said |= query.time_terms  # the gate sees to it that a state holds at the time asked about
        coverage = self._probe.coverage(said | step.covered | (asking_terms(query, lead.predicate) or set()))
        similarity = max(self._similarity(link) for link in step.path)
        elsewhere = lead.subject.kind is TermKind.SPEAKER and query.speakers and belief.subject not in query.speakers
        profiled = not query.terms and belief.subject in query.entities  # "Who is Priya?"
        bears = similarity >= weights.MIN_CLAIM_SIMILARITY or coverage > weights.MIN_COVERAGE + 0.2 or profiled
        # A question that a path has begun to answer may go on in words that name no predicate.
        bears |= len(step.path) > 1 and belief.subject == step.path[-2].object and len(step.covered) > 1
        # Each thing in "my job, age and town" is a small share of the question.
        bears |= query.lists and lead.predicate in query.predicates and belief.subject in query.entities
        if not (bears or (step.asked and coverage >= weights.MIN_COVERAGE)) or (
            elsewhere and belief.object not in query.entities and len(step.path) == 1
        ):
            return None
        hops = len(step.path) - 1
        graph = weights.GRAPH * coverage * step.asked - weights.HOP * hops * (1 if step.asked else 2)
        arms = {"vector": similarity, "keyword": weights.KEYWORD * coverage, "graph": graph}
        fills = not query.asks_amount or bool(analyse(lead.object.name).numbers)
        answers = (
            step.asked
            and coverage >= weights.WHOLE_QUESTION
            and fills
            and not (query.asks_when and not lead.valid_from and not (query.looks_back and belief.end))
        )
        match = similarity + weights.KEYWORD * coverage
        return Found(step.outlook, None, arms, match, True, step.path, answers=answers)

    def _place(self, found: Found, turn: Found) -> None:
        """Give a claim what its turn owes to the conversation, and what it owes to its own standing and age."""
        belief = found.path[-1]
        found.passage = turn.passage
        own = weights.STANDING * _STANDING_STEPS[labels.standing(belief)]
        if self._vantage.looks_back and (
            belief.lead.aspect is Aspect.PAST or belief.window.end <= self._vantage.window.start
        ):
            own += weights.PAST
        elif labels.is_passing(belief):
            age = labels.age_in_days(belief, self._vantage.now)
            own -= weights.FADED * (1 - math.exp(-age / weights.FADE_DAYS))
        # A claim that answers is not held back by a turn that said it in other words ("I joined", for "work").
        alone = weights.ALONE * found.match if found.answers else 0.0
        found.adjust("context", max(turn.arms["context"], alone))
        found.adjust("prior", turn.arms["prior"])
        found.adjust("standing", own)
        # A turn that says much is found through the one claim in it that matches.
        lift = weights.CLAIM_TO_TURN * (found.match + found.arms["graph"] - turn.match) - turn.arms.get("graph", 0.0)
        if lift > 0:
            turn.adjust("graph", lift)
        if len(found.path) == 1 and len(sentences(turn.passage.revision.text if turn.passage else "")) == 1:
            turn.adjust("standing", own - turn.arms.get("standing", 0.0))

    def _rank_beside(self, found: Found, turn: Found) -> None:
        """A claim that answers the whole question goes before its turn. Any other may have left the answer out."""
        if turn.passage is None or not _is_spoken(turn.passage):
            return
        ahead = found.score - found.arms["standing"] - (turn.score - turn.arms.get("standing", 0.0))
        if found.answers and ahead <= 0:
            found.adjust("graph", _HAIR - ahead)
        elif not found.answers and len(found.path) == 1 and found.score >= turn.score:
            found.adjust("graph", turn.score - found.score - _HAIR)

    def _select(self, scored: list[Found], others: list[Passage], limit: int) -> Findings:
        findings = Findings()
        matches = [found.match for found in scored if found.relevant] + [p.match for p in others if is_relevant(p)]
        if not matches:
            return findings
        best = max(matches)
        seen = {tuple(words(self._query.text))}
        vectors: list[Vectors] = []
        spare: list[Found] = []
        # Once there are enough hits only claims are looked at, for the disputes that they may be in.
        turns = map(as_found, takewhile(lambda _: len(findings.hits) < limit, others))
        for found in heapq.merge(scored, turns, key=lambda found: -found.score):
            full = len(findings.hits) >= limit
            if found.path:
                self.admission.claim(found, findings)
            elif not full and _is_near(found, best):
                findings.hits += self.admission.passage(found, findings)
            if full or not found.text or ((key := tuple(words(found.text))) in seen and not found.path):
                continue
            if _adds_little(found, findings.hits, best):
                spare += [found] * (len(found.path) == 0 or found.match >= best * weights.SHARE_OF_BEST)
                continue
            if not found.path and found.passage and found.is_whole and not found.sequels:
                vector = found.passage.partition.index.vectors[found.passage.row]
                if _repeats(vector, vectors, found, findings.hits):
                    continue
                vectors.append(vector)
            if found.path and key in seen:
                findings.hits = [hit for hit in findings.hits if hit.path or tuple(words(hit.text)) != key]
            seen.add(key)
            findings.hits.append(found)
        findings.hits += spare[: max(0, limit - len(findings.hits))]
        findings.hits.sort(key=lambda found: -found.score)
        return findings


def _is_spoken(passage: Passage) -> bool:
    return passage.revision.voice is not Voice.FACT


def _adds_little(found: Found, hits: Sequence[Found], best: float) -> bool:
    """Past the first few hits, a turn and its claim do not both take a place that other evidence could have."""
    if len(hits) < weights.PAIRED or found.sequels or len(found.path) > 1 or (found.path and found.answers):
        return False
    beside = [hit for hit in hits if hit.passage is found.passage]
    if not found.path:
        return any(hit.answers for hit in beside)
    return any(not hit.path for hit in beside) or found.match < best * weights.SHARE_OF_BEST


def _is_near(turn: Found, best: float) -> bool:
    """Tell whether a turn comes close enough to the best match, by itself or carried by the talk around it."""
    if turn.relevant and turn.match >= best * weights.SHARE_OF_BEST:
        return True
    return turn.match + turn.arms["context"] >= best * weights.CARRIED and _in_dialogue(turn.passage)


def _in_dialogue(passage: Passage | None) -> bool:
    """Tell whether a turn is part of an exchange, as against one of a list of separate statements."""
    if passage is None:
        return False
    index = passage.partition.index
    near = (index.before[passage.row], index.after[passage.row])
    return any(0 <= row < passage.partition.size and index.speaker[row] != index.speaker[passage.row] for row in near)


def _repeats(vector: Vectors, earlier: Sequence[Vectors], found: Found, hits: Sequence[Found]) -> bool:
    """Tell whether a passage says what a better one said. A different name or number is never a repeat."""
    if not earlier or float(np.max(np.array(earlier) @ vector)) < weights.DUPLICATE:
        return False
    stems = set(terms(found.text))
    return any(stems <= set(terms(hit.text)) for hit in hits if not hit.path)
