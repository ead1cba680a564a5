"""What forgetting takes out of one scope."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from demur.core.keys.text import overlap
from demur.core.ledger import Ledger
from demur.core.records import Assertion, Fact, Revision
from demur.engine.write.redaction import Redaction


@dataclass
class Erasure:
    ledger: Ledger
    redactions: dict[Revision, Redaction[Assertion]] = field(default_factory=dict)
    labels: dict[Revision, tuple[str, str]] = field(default_factory=dict)  # the speaker and metadata that are left
    emptied: set[Revision] = field(default_factory=set)  # lose all their text, and stay to know a re-import by
    deleted: set[str] = field(default_factory=set)  # sources that go without a trace
    names: set[str] = field(default_factory=set)  # the values that no decision's reason may keep
    hashes: set[str] = field(default_factory=set)  # for the tombstone
    person: str | None = None  # whose name goes from the record as well
    everything: bool = False

    def __bool__(self) -> bool:
        return bool(self.deleted or self.everything or self.person or any(self.losses()))

    def turns(self) -> list[Revision]:
        """Return the revisions that still have words to lose, in the order recorded."""
        found = (r for revisions in self.ledger.sources.values() for r in revisions)
        return sorted((r for r in found if not r.forgotten and r not in self.emptied), key=lambda r: r.seq)

    def of(self, revision: Revision) -> Redaction[Assertion]:
        if revision not in self.redactions:
            facts = [fact.span for fact in self.ledger.facts_in(revision)]
            said = self.ledger.said_in(revision)
            misread = [one for one in said if self.ledger.rereadings.has_dropped(one.id, math.inf)]
            self.redactions[revision] = Redaction(revision.text, said, facts, misread)
        return self.redactions[revision]

    def take_whole(self, revisions: Iterable[Revision]) -> None:
        for revision in revisions:
            self.emptied.add(revision)
            self.of(revision).drop(bool)
            self.of(revision).spans.add((0, len(revision.text)))

    def survivors(self, revision: Revision) -> list[Assertion]:
        return self.redactions[revision].statements if revision in self.redactions else self.ledger.said_in(revision)

    def loses(self, fact: Fact) -> bool:
        if (redaction := self.redactions.get(self.ledger.revision_of(fact))) is None:
            return False
        is_blanked = any(overlap(fact.span, span) for span in redaction.spans)
        return is_blanked or any(self.ledger.facts.get(said.id) is fact for said in redaction.dropped)

    @property
    def assertions(self) -> dict[str, Assertion]:
        """The assertions that go, with the remarks that quote what does."""
        dropped = (said for redaction in self.redactions.values() for said in redaction.dropped)
        lost = (fact for turn in self.redactions for fact in self.ledger.facts_in(turn) if self.loses(fact))
        return {said.id: said for said in (*dropped, *filter(None, (self.ledger.assertion(f.id) for f in lost)))}

    def losses(self) -> Iterator[tuple[Revision, list[str]]]:
        """Yield each revision that changes, with the words that it loses."""
        for turn, redaction in self.redactions.items():
            if redaction.spans or redaction.statements != self.ledger.said_in(turn):
                yield turn, redaction.passages()
        yield from ((turn, []) for turn in self.labels)
