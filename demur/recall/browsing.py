"""Questions with no topic: "what did we talk about yesterday?", and "what do you know about me?"."""

import heapq
from collections.abc import Iterable, Mapping, Sequence

from demur.core.beliefs import Outlook
from demur.core.ontology import Ontology
from demur.core.statements import Voice
from demur.english import signals
from demur.recall.admission import Admission
from demur.recall.findings import Findings, Found
from demur.recall.importance import Importance
from demur.recall.instructions import standing_instructions
from demur.recall.passages import Passage, Scan
from demur.recall.query import Query


def portray(
    query: Query,
    outlooks: Sequence[Outlook],
    scans: Mapping[str, Scan],
    ontology: Ontology,
    admission: Admission,
    limit: int,
) -> Findings:
    """Give what matters most about someone, and then the last that they said."""
    findings = Findings()
    for outlook, person in (
        (outlook, person) for outlook in outlooks for person in sorted(query.speakers or [query.user])
    ):
        importance = Importance(outlook, person, ontology)
        known = [*importance.ranked(importance.candidates()), *standing_instructions(outlook, person)]
        for belief in (belief for belief in known if person == query.user or belief.subject == person):
            if len(findings.hits) >= limit:
                break
            said, score = belief.assertions[-1], 1 + 1 / (len(findings.hits) + 1)
            found = Found(outlook, scans[said.scope].holding(said), {"importance": score}, score, True, (belief,))
            admission.claim(found, findings)
            findings.hits += [found] * bool(found.text)
    return browse(query, scans.values(), admission, limit, findings)


def browse(query: Query, scans: Iterable[Scan], admission: Admission, limit: int, findings: Findings) -> Findings:
    """Add the newest turns to the findings."""
    speakers = set() if signals.WE.search(query.text) else query.speakers
    newest = (scan.newest(query.window, speakers) for scan in scans)
    for rank, passage in enumerate(heapq.merge(*newest, key=lambda p: p.revision.at, reverse=True), 1):
        if len(findings.hits) >= limit:
            break
        for found in _candidates(passage, 1 / rank):
            if found.path:
                admission.claim(found, findings)
            else:
                findings.hits += admission.passage(found, findings)
            if found.text and not (found.path and any(hit.path == found.path for hit in findings.hits)):
                findings.hits.append(found)
    findings.ended.clear()  # what took their place was said at another time, or is among the hits
    return findings


def _candidates(passage: Passage, recency: float) -> list[Found]:
    """A structured fact is shown as its claim, and any other turn as its words."""
    outlook, turn = passage.partition.outlook, passage.revision
    if turn.voice is not Voice.FACT:
        return [Found(outlook, passage, {"recency": recency}, recency, True)]
    said = outlook.ledger(turn.scope).read_in(turn, outlook.cap(turn.scope))
    beliefs = filter(None, (outlook.belief_of(assertion) for assertion in said if assertion.is_claim))
    return [Found(outlook, passage, {"recency": recency}, recency, True, (belief,)) for belief in beliefs]
