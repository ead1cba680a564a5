"""Candidates through the gate: what of each is shown, what is withheld, and what has to be shown with it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from demur.core.beliefs import Cause, ConflictStatus, Dispute, Outlook
from demur.core.change import Vectors
from demur.core.keys.text import overlap, terms
from demur.core.records import Assertion
from demur.core.results import Refusal, Refused
from demur.core.statements import Voice
from demur.recall import weights
from demur.recall.cutting import Cut, Piece, joined, weigh_passage
from demur.recall.findings import Filters, Findings, Found, as_found, turns_of
from demur.recall.gate import Vantage, Verdict, weigh
from demur.recall.passages import Passage, Probe, Scan
from demur.recall.secrecy import Secrecy
from demur.recall.taints import Taints, side_of
from demur.recall.updates import Sequel, sequels


class Admission:
    """Each method gives a candidate its `text` if it may be shown."""

    def __init__(
        self,
        probe: Probe,
        scans: Mapping[str, Scan],
        vantage: Vantage,
        filters: Filters,
        embed: Callable[[str], Vectors],
        secrecy: Mapping[Outlook, Secrecy],
        *,
        browses: bool,
    ) -> None:
        self._browses = browses  # the query has no topic, so every piece bears on it
        self._probe, self._scans, self._vantage, self._filters, self._embed = probe, scans, vantage, filters, embed
        self._secrecy = secrecy
        self._taints = {outlook: Taints(outlook, vantage) for outlook in secrecy}

    def claim(self, found: Found, findings: Findings) -> None:
        belief = found.path[-1]
        found.verdict = weigh(belief, found.outlook, self._vantage)
        self._note(found.verdict.disputes, findings)
        found.sequels = list(sequels(belief.side, [belief], found.verdict.disputes, found.outlook, self._vantage))
        if found.verdict.refusals:
            findings.refused.append(Refused(kind="claim", id=belief.id, reasons=found.verdict.refusals))
            findings.ended.append(found)
        elif self._secrecy[found.outlook].withholds(belief):
            findings.refused.append(Refused(kind="claim", id=belief.id, reasons=[Refusal.SENSITIVE]))
        elif any(map(self._filters.admit, turns_of(belief, found.outlook))):
            found.text = belief.lead.text

    def passage(self, found: Found, findings: Findings) -> list[Found]:
        """Return the passage's outdated part, as a hit of its own, if that bears on the query."""
        passage = found.passage
        if passage is None or (cut := self._cut(found, passage)) is None:
            return []
        if found.verdict.refusals:
            findings.refused.append(Refused(kind="passage", id=passage.revision.source, reasons=found.verdict.refusals))
        bearing = self._bearing(cut.pieces, passage)
        self._note((dispute for piece in bearing for dispute in piece.disputes), findings)
        refused = [piece for piece in bearing if self._vantage.blocking(piece.reasons)]
        outdated = [piece for piece in bearing if piece.is_outdated and piece not in refused]
        kept = [piece for piece in bearing if piece not in refused and piece not in outdated]
        if refused:
            findings.ended.append(replace(found, sequels=self._sequels(refused, found)))
        parts = []
        # The assistant's repeat of an outdated fact adds nothing to the person's own words.
        if outdated and passage.revision.voice is not Voice.ASSISTANT:
            reasons = list(dict.fromkeys(reason for piece in outdated for reason in piece.reasons))
            parts.append(
                replace(
                    found,
                    arms=dict(found.arms),
                    text=joined(passage.revision, cut.pieces, outdated),
                    verdict=Verdict(reasons, [], outdated=True),
                    is_whole=len(outdated) == len(cut.pieces),
                    spans=[piece.span for piece in outdated],
                    sequels=self._sequels(outdated, found),
                )
            )
        if cut.is_whole or self._earns_its_place(found, passage, cut.text, kept):
            found.text, found.sequels = cut.text, self._sequels(kept, found)
        return parts

    def _cut(self, found: Found, passage: Passage) -> Cut | None:
        if not self._filters.admit(passage.revision):
            return None
        cut = weigh_passage(passage.revision, passage.span, self._taints[found.outlook])
        kept = (p.span for p in cut.pieces if not p.is_outdated and not self._vantage.blocking(p.reasons))
        found.verdict, found.is_whole, found.spans = (
            cut.verdict,
            cut.is_whole,
            [passage.span] if cut.is_whole else [*kept],
        )
        return cut

    def _aboutness(self, piece: Piece) -> float:
        facts = [piece.fact] if piece.fact else []
        for said in (taint.assertion for taint in piece.taints if not piece.fact):
            facts += filter(None, [self._scans[said.scope].partition.outlook.fact_of(said)])
        return max((self._scans[fact.scope].aboutness(fact) for fact in facts), default=0.0)

    def _bearing(self, pieces: Sequence[Piece], passage: Passage) -> list[Piece]:
        """Return the pieces for whose sake the passage was found."""
        if self._browses:
            return list(pieces)
        matches = [self._aboutness(p) + weights.KEYWORD * self._probe.coverage(set(terms(p.text))) for p in pieces]
        bar = max(weights.MIN_PIECE, weights.PIECE_SHARE * max(matches, default=0.0))
        return [piece for piece, match in zip(pieces, matches, strict=True) if match >= bar]

    def _earns_its_place(self, found: Found, passage: Passage, text: str, kept: Sequence[Piece]) -> bool:
        """Score what is left of a passage without what was cut."""
        if passage.revision.voice is Voice.DOCUMENT and text == passage.revision.text.partition("\n")[0]:
            return False  # only the section's headings are left
        if not text or self._browses:
            return bool(text)
        about = max((weights.FACT * self._aboutness(piece) for piece in kept), default=0.0)
        coverage = self._probe.coverage(set(terms(text)))
        if not found.verdict.refusals and (about >= weights.MIN_SIMILARITY or coverage >= weights.MIN_COVERAGE):
            return True  # its vector, which takes as long as the query's, could change nothing
        similarity = max(about, float(self._probe.similarity(self._embed(text))))
        if found.verdict.refusals:  # what is only outdated is shown too, so the rest keeps its place beside it
            found.adjust("vector", similarity - passage.similarity)
            found.adjust("keyword", weights.KEYWORD * (min(coverage, passage.coverage) - passage.coverage))
        return similarity >= weights.MIN_SIMILARITY or coverage >= weights.MIN_COVERAGE

    def _sequels(self, pieces: Sequence[Piece], found: Found) -> list[Sequel]:
        return [
            sequel
            for piece in pieces
            for sequel in sequels(
                side_of(piece.fact, found.outlook) if piece.fact else (),
                (taint.belief for taint in piece.taints if taint.belief),
                piece.disputes,
                found.outlook,
                self._vantage,
            )
        ]

    def _note(self, disputes: Iterable[Dispute], findings: Findings) -> None:
        """Name the conflicts that withhold something now, and those that a model suspects."""
        for dispute in disputes:
            spans = (span for side in dispute.sides for span in dispute.contested(side))
            doubted = dispute.status is ConflictStatus.SUSPECTED and dispute.cause is Cause.MODEL
            if doubted or any(span.overlaps(self._vantage.window) for span in spans):
                findings.disputes.setdefault(dispute.id, dispute)

    def with_sequels(self, findings: Findings, limit: int) -> list[Found]:
        """Return the hits to show, each followed by what goes with it. An outdated one never comes alone."""
        shown: list[Found] = []
        guesses = weights.GUESSES
        claimed = [(hit.passage and hit.passage.revision, set(terms(hit.text))) for hit in findings.hits if hit.path]
        for found in sorted([*findings.hits, *findings.ended], key=lambda found: -found.score):
            if len(shown) >= limit:
                break
            if found.verdict.outdated and found.passage and not found.path:
                if any(turn is found.passage.revision and stems >= set(terms(found.text)) for turn, stems in claimed):
                    continue  # its claim says as much
            is_new = bool(found.text) and found not in shown
            shown += [found] * is_new
            for said, is_update in found.sequels if found.text or found in findings.ended else ():
                if is_update and found.text:
                    found.updated_by = list(dict.fromkeys([*found.updated_by, said.source]))
                elif not is_update and not (found.text and guesses):
                    continue
                sequel = self._showing(said, found, [*shown, *findings.hits])
                if sequel is None or sequel is found or (sequel in shown and (sequel.follows or not is_update)):
                    continue
                guesses -= not is_update and sequel not in findings.hits
                if found.text and (found.follows is not sequel):
                    sequel.follows = found
                    shown = [hit for hit in shown if hit is not sequel]
                    shown.insert(max(n for n, hit in enumerate(shown) if found in (hit, hit.follows)) + 1, sequel)
                elif sequel not in shown:
                    shown.append(sequel)
        # Where only one of the two fits, the later is the one to keep.
        while len(shown) > limit and (lead := shown[limit].follows) and lead in shown and lead.verdict.outdated:
            shown.remove(lead)
        return shown[:limit]

    def _showing(self, said: Assertion, lead: Found, hits: Sequence[Found]) -> Found | None:
        """Return the hit that shows an assertion, making one of its turn if need be."""
        scan = self._scans[said.scope]
        fact = lead.outlook.fact_of(said)
        span, row = (fact or said).span, scan.partition.index.row_of(fact or said)
        for hit in hits:
            if hit.path and said in hit.path[-1].assertions:
                return hit
            here = hit.passage and (hit.passage.partition, hit.passage.row) == (scan.partition, row)
            if here and not hit.path and any(overlap(span, shown) for shown in hit.spans):
                return hit
        passage = scan.holding(fact or said)
        found = as_found(passage)
        found.adjust("link", lead.score - found.score)
        if passage.revision.voice is Voice.FACT and (belief := lead.outlook.belief_of(said)):
            found.path = (belief,)
            self.claim(found, Findings())
        elif (cut := self._cut(found, passage)) and any(overlap(span, shown) for shown in found.spans):
            found.text = cut.text
        return found if found.text else None
