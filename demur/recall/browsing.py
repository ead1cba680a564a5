"""A question with no topic, such as "what did we talk about yesterday?", is answered with the newest turns."""

import heapq
from collections.abc import Iterable

from demur.core.statements import Voice
from demur.english import signals
from demur.recall.admission import Admission
from demur.recall.findings import Findings, Found
from demur.recall.passages import Passage, Scan
from demur.recall.query import Query


def browse(query: Query, scans: Iterable[Scan], admission: Admission, limit: int) -> Findings:
    findings = Findings()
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
