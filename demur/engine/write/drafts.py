"""A revision on its way to the store, and its vectors."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial

from demur.core.change import Vectors
from demur.core.keys.text import chunks
from demur.core.records import Revision
from demur.core.results import RejectionReason
from demur.core.statements import Origin, Statement, TermKind, Voice
from demur.engine.link.quoted import Quoted
from demur.engine.runtime.retry import once_per_call
from demur.extraction.base import Reading
from demur.models.embedding import Embedder


@dataclass(slots=True, kw_only=True)
class Draft:
    source: str
    text: str
    at: datetime
    speaker: str
    voice: Voice
    origin: Origin
    session: str = ""
    follows: str | None = None
    succeeds: bool = False
    fingerprint: str = ""
    tombstones: str = ""
    metadata: str = ""
    extract: bool = False  # its statements have yet to be found
    reading: Reading = field(default_factory=Reading)
    quoted: Quoted | None = None  # its facts and links, if the extractor gave them
    notices: list[RejectionReason] = field(default_factory=list)  # what screening did to it
    vectors: Vectors | None = None
    statement_vectors: list[Vectors | None] = field(default_factory=list)

    @classmethod
    def like(cls, revision: Revision, text: str, *, extract: bool) -> "Draft":
        names = ("source", "at", "speaker", "voice", "origin", "session", "follows", "metadata")
        return cls(text=text, extract=extract, **{name: getattr(revision, name) for name in names})


def claim_text(statement: Statement) -> str:
    """Return what to embed. Speakers' own claims are embedded without their name, as their turns are."""
    if statement.subject.kind is TermKind.SPEAKER and statement.text.startswith(statement.subject.name):
        rest = statement.text.removeprefix(statement.subject.name)
        return f"my{rest[2:]}" if rest.startswith("'s ") else rest.strip()
    return statement.text


def embed_drafts(model: Embedder, drafts: Sequence[Draft], *, passages: bool = True, keep: bool = True) -> None:
    """With `keep`, the vectors are held for another attempt at the same call."""
    texts: dict[str, int] = {}

    def place(text: str) -> int:
        return texts.setdefault(text, len(texts))

    plans = []
    for draft in drafts:
        claims = [place(claim_text(s)) if s.is_claim else None for s in draft.reading.statements]
        spans = chunks(draft.text) if passages and draft.text else []
        if draft.voice is Voice.FACT:  # it is found by its claim, whatever its evidence says
            rows = [row for row in claims if row is not None][-1:] * len(spans)
        else:
            rows = [place(draft.text[start:end]) for start, end in spans]
        plans.append((rows, claims))
    if texts:
        compute = partial(model, list(texts))
        vectors = once_per_call((model, *texts), compute) if keep else compute()
    for draft, (rows, claims) in zip(drafts, plans, strict=True):
        draft.vectors = vectors[rows] if rows else None
        draft.statement_vectors = [None if row is None else vectors[row] for row in claims]
