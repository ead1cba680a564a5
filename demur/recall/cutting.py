"""The gate's verdict on a passage. What is refused or outdated is cut out of it, and its neighbours stay."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from demur.core.beliefs import Dispute, Outlook
from demur.core.keys.text import Span, mentions, overlap, sentences, terms
from demur.core.records import Assertion, Fact, Revision
from demur.core.remarks import REMARK
from demur.core.results import Refusal
from demur.core.statements import Origin, Voice
from demur.english import signals
from demur.recall.gate import Verdict
from demur.recall.taints import Taint, Taints


@dataclass(slots=True)
class Piece:
    """A fact, or what lies between the facts of a sentence."""

    span: Span
    text: str
    sentence: int
    fact: Fact | None = None
    taints: list[Taint] = field(default_factory=list)

    @property
    def reasons(self) -> list[Refusal]:
        return [reason for taint in self.taints for reason in taint.verdict.reasons]

    @property
    def is_outdated(self) -> bool:
        return any(taint.verdict.outdated for taint in self.taints)

    @property
    def disputes(self) -> list[Dispute]:
        return [dispute for taint in self.taints for dispute in taint.verdict.disputes]


class Cut(NamedTuple):
    text: str  # what is left
    verdict: Verdict
    pieces: Sequence[Piece] = ()  # all of them, kept or not
    is_whole: bool = True


def weigh_passage(revision: Revision, span: Span, taints: Taints) -> Cut:
    outlook, vantage = taints.outlook, taints.vantage
    ledger, cap = outlook.ledger(revision.scope), outlook.cap(revision.scope)
    whole = [
        reason
        for reason, applies in (
            (Refusal.NO_EVIDENCE, not ledger.stands(revision.source, revision.number, cap)),
            (Refusal.UNTRUSTED, revision.origin is Origin.UNTRUSTED),
            (Refusal.NOT_EXTRACTED, not ledger.is_extracted(revision, cap)),
        )
        if applies
    ]
    if refusals := vantage.blocking(whole):
        return Cut("", Verdict(whole, refusals), is_whole=False)
    text = revision.text[span[0] : span[1]]
    facts = [fact for fact in ledger.facts_in(revision, cap) if overlap(fact.span, span)]
    own, heard = taints.own(revision), list(taints.heard(revision))
    echoes = [*taints.named(revision, text), *taints.valued(revision, text)]
    if not (own or heard or echoes):
        return Cut(
            text.strip(), Verdict(whole, []), [Piece(f.span, revision.text[slice(*f.span)], 0, f) for f in facts]
        )
    pieces = _pieces(revision, span, facts)
    for taint in own:
        for piece in _stating(taint.assertion, pieces, outlook):
            piece.taints.append(taint)
    for taint, is_close in [*((t, True) for t in (*own, *heard)), *((t, False) for t in echoes)]:
        for piece in pieces if taint.verdict.reasons or taint.verdict.outdated else ():
            if taint not in piece.taints and _repeats(piece, taint, revision, outlook, is_close=is_close):
                piece.taints.append(taint)
    reasons = list(dict.fromkeys([*whole, *(reason for piece in pieces for reason in piece.reasons)]))
    kept = [piece for piece in pieces if not vantage.blocking(piece.reasons) and not piece.is_outdated]
    verdict = Verdict(reasons, vantage.blocking(reasons), [dispute for piece in kept for dispute in piece.disputes])
    if len(kept) == len(pieces):
        return Cut(text.strip(), verdict, pieces)
    return Cut(joined(revision, pieces, kept), verdict, pieces, is_whole=False)


def joined(revision: Revision, pieces: Sequence[Piece], chosen: Sequence[Piece]) -> str:
    """Quote some of a passage's pieces, and show where a sentence has lost part of itself."""
    wanted, text = set(map(id, chosen)), ""
    last: Piece | None = None
    for before, piece in zip([None, *pieces], pieces, strict=False):
        if id(piece) in wanted:
            if last is not None and last.sentence == piece.sentence:
                text += revision.text[last.span[1] : piece.span[0]] if last is before else " … "
            elif last is not None:
                text += " "
            text, last = text + piece.text, piece
    return text


def _pieces(revision: Revision, span: Span, facts: Sequence[Fact]) -> list[Piece]:
    text, pieces = revision.text, list[Piece]()

    def add(start: int, end: int, sentence: int, fact: Fact | None = None) -> None:
        words = text[start:end].lstrip(" ,;:")
        if fact is not None or not facts or terms(words):
            start, words = end - len(words), words.rstrip()
            pieces.append(Piece((start, start + len(words)), words, sentence, fact))

    for number, (start, end) in enumerate(sentences(text[span[0] : span[1]])):
        done, end = span[0] + start, span[0] + end
        for fact in (fact for fact in facts if overlap(fact.span, (done, end))):
            add(done, max(done, fact.span[0]), number)
            # A fact that ends its sentence takes the full stop with it.
            last = min(end, fact.span[1]) if terms(text[fact.span[1] : end]) else end
            add(max(done, fact.span[0]), last, number, fact)
            done = last
        add(done, end, number)
    return [piece for piece in pieces if piece.text]


def _stating(assertion: Assertion, pieces: Sequence[Piece], outlook: Outlook) -> list[Piece]:
    """Return the pieces in which a turn makes one of its assertions: as few as can be told."""
    if fact := outlook.fact_of(assertion):
        return [piece for piece in pieces if piece.fact is fact]
    within = [piece for piece in pieces if overlap(piece.span, assertion.span)]
    return [piece for piece in within if mentions(piece.text, assertion.object.name)] or within


def _repeats(piece: Piece, taint: Taint, revision: Revision, outlook: Outlook, *, is_close: bool) -> bool:
    """Tell whether a piece gives a tainted value again. In the same exchange, any telling word of it will do."""
    assertion, belief = taint.assertion, taint.belief
    by_link = assertion.predicate == REMARK or bool(belief and belief.updated_by)
    if by_link and piece.fact is not None:
        return False  # a fact of its own, which the linker has had its say on
    if assertion.predicate != REMARK and mentions(piece.text, assertion.object.name):
        return is_close or assertion.single or by_link or bool(signals.ADDRESSES.search(piece.text))
    fact = outlook.fact_of(assertion)
    is_reply = is_close and revision.voice is Voice.ASSISTANT
    successors = (belief.updated_by or [*filter(None, [belief.closed_by])]) if belief else []
    if fact is None or fact.value is None or not (by_link or (is_reply and successors)):
        return False
    home, said = outlook.ledger(fact.scope).revision_of(fact).text, set(terms(piece.text))
    carried_over = {term for later in successors for term in terms(later.text)}
    value = set(terms(home[slice(*fact.value)])) - carried_over
    if is_reply:
        return not value.isdisjoint(said)
    # A bare number turns up by chance, unless the thing that it counts is named too.
    is_telling = any(not term.isdigit() for term in value) or bool(said & set(terms(home[slice(*fact.span)])) - value)
    return bool(value) and value <= said and is_telling
