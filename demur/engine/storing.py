"""From planned revisions to the store: extract, embed, and append."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from demur.core.change import Vectors
from demur.core.ids import keyed_hash, make_id
from demur.core.ledger import Ledger
from demur.core.records import Revision
from demur.core.results import Failure, Receipt, Rejection, Usage
from demur.core.statements import Origin, Statement, TermKind, Voice
from demur.core.text import chunks
from demur.engine.denials import open_denials
from demur.engine.session import Session
from demur.engine.write import Write, writing
from demur.extraction.base import Reading, Turn
from demur.models.embedding import embed

CONTEXT_TURNS = 12


@dataclass(slots=True, kw_only=True)
class Draft:
    """A revision that is about to be stored."""

    source: str
    text: str
    at: datetime
    speaker: str
    voice: Voice
    origin: Origin
    session: str = ""
    follows: str | None = None
    succeeds: bool = False
    extract: bool = False  # its statements have yet to be found
    reading: Reading = field(default_factory=Reading)
    vectors: Vectors | None = None
    statement_vectors: list[Vectors | None] = field(default_factory=list)

    @classmethod
    def like(cls, revision: Revision, text: str, *, extract: bool) -> "Draft":
        names = ("source", "at", "speaker", "voice", "origin", "session", "follows")
        return cls(text=text, extract=extract, **{name: getattr(revision, name) for name in names})


def fingerprint(session: Session, text: str) -> str:
    return keyed_hash(session.vault.store.secret, text)


def fresh_ids(ledger: Ledger, taken: Collection[str | None] = ()) -> Iterator[str]:
    """Yield ids for sources that came without one."""
    position = ledger.head
    while True:
        position += 1
        if (name := make_id("t", ledger.scope, position)) not in ledger.sources and name not in taken:
            yield name


def _turn(said: Draft | Revision, known: Sequence[Statement] | None, addressee: str | None = None) -> Turn:
    trusted = said.origin is not Origin.UNTRUSTED
    statements = None if known is None else tuple(known)
    return Turn(
        text=said.text,
        speaker=said.speaker,
        at=said.at,
        voice=said.voice,
        addressee=addressee,
        trusted=trusted,
        known=statements,
    )


def _context(ledger: Ledger, source: str | None) -> list[Turn]:
    turns: list[Turn] = []
    while source is not None and source in ledger.sources and len(turns) < CONTEXT_TURNS:
        revision = ledger.sources[source][-1]
        turns.append(_turn(revision, ledger.said_in(revision)))
        source = revision.follows
    return turns[::-1]


def _runs(drafts: Sequence[Draft]) -> Iterator[list[Draft]]:
    """Split drafts into stretches in which each follows the one before."""
    run: list[Draft] = []
    for draft in drafts:
        if run and draft.follows != run[-1].source:
            yield run
            run = []
        run.append(draft)
    if run:
        yield run


def extract(session: Session, scope: str, drafts: Sequence[Draft]) -> None:
    """Fill in the drafts' readings. The store is not held while the extractor runs."""
    for run in _runs(drafts):
        if not any(draft.extract for draft in run):
            continue
        with session.locked():
            turns = _context(session.vault.ledger(scope), run[0].follows)
        for draft in run:
            people = {turn.speaker for turn in turns[-CONTEXT_TURNS:] if turn.voice is Voice.USER} - {draft.speaker}
            addressee = None
            if draft.voice is Voice.ASSISTANT:
                addressee = people.pop() if len(people) == 1 else None if people else session.principal.user
            elif len(people) == 1 and draft.session and turns[-1].voice is Voice.USER:
                addressee = people.pop()
            turns.append(_turn(draft, None if draft.extract else draft.reading.statements, addressee))
        readings = session.settings.extractor.extract(turns, session.settings.ontology)
        for draft, reading in zip(run, readings[-len(run) :], strict=True):
            if draft.extract:
                draft.reading, draft.extract = reading, reading.error is not None


def claim_text(statement: Statement) -> str:
    """Return what to embed. Speakers' own claims are embedded without their name, as their turns are."""
    if statement.subject.kind is TermKind.SPEAKER and statement.text.startswith(statement.subject.name):
        rest = statement.text.removeprefix(statement.subject.name)
        return f"my{rest[2:]}" if rest.startswith("'s ") else rest.strip()
    return statement.text


def embed_drafts(session: Session, drafts: Sequence[Draft], *, passages: bool = True) -> None:
    texts: dict[str, int] = {}

    def place(text: str) -> int:
        return texts.setdefault(text, len(texts))

    plans = []
    for draft in drafts:
        claims = [place(claim_text(s)) if s.is_claim else None for s in draft.reading.statements]
        spans = chunks(draft.text) if passages else []
        if draft.voice is Voice.FACT and passages:  # it is found by its claim, whatever its evidence says
            rows = [row for row in claims if row is not None][-1:] * len(spans)
        else:
            rows = [place(draft.text[start:end]) for start, end in spans]
        plans.append((rows, claims))
    if texts:
        vectors = embed(session.vault.store.embedder, list(texts))
    for draft, (rows, claims) in zip(drafts, plans, strict=True):
        draft.vectors = vectors[rows] if rows else None
        draft.statement_vectors = [None if row is None else vectors[row] for row in claims]


def append(write: Write, draft: Draft) -> Revision:
    revision = write.add(
        Revision,
        draft.vectors,
        number=len(write.ledger.sources.get(draft.source, ())) + 1,
        fingerprint=fingerprint(write.session, draft.text),
        author=write.session.principal.author,
        pending=draft.extract,
        **{
            name: getattr(draft, name)
            for name in "source text at speaker voice origin session follows succeeds".split()
        },
    )
    append_statements(write, revision, draft)
    return revision


def append_statements(write: Write, revision: Revision, draft: Draft) -> None:
    for position, pair in enumerate(zip(draft.reading.statements, draft.statement_vectors, strict=True)):
        write.add_assertion(revision, position, *pair)


def extraction_receipt(drafts: Sequence[Draft]) -> Receipt:
    return Receipt(
        rejected=[Rejection(source_id=d.source, reason=reason) for d in drafts for reason in d.reading.rejected],
        failed=[Failure(source_id=d.source, error=d.reading.error) for d in drafts if d.reading.error is not None],
        usage=sum((draft.reading.usage for draft in drafts if draft.reading.usage), Usage()),
    )


def store(session: Session, scope: str, drafts: Sequence[Draft], action: str, *, wait: bool = True) -> Receipt:
    """Store drafts in one transaction. The caller holds the scope's turn."""
    if not drafts:
        return Receipt()
    if wait:
        extract(session, scope, drafts)
    embed_drafts(session, drafts)
    with writing(session, scope, action) as write:
        open_denials(write, [append(write, draft) for draft in drafts])
    return Receipt.combined([write.receipt, extraction_receipt(drafts)])
