"""sync(): making a scope agree with a document, or a folder of them. Each section is a source."""

import hashlib
import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from demur.core.errors import InvalidInputError, MissingExtraError, choice
from demur.core.keys.ids import keyed_hash, make_id
from demur.core.keys.text import clean
from demur.core.ledger import Ledger
from demur.core.limits import MAX_DOCUMENT_BYTES, MAX_NAME_CHARS, PathLike, as_path
from demur.core.metadata import Metadata, decode_metadata, encode_metadata
from demur.core.records import Digest, Lift, Revision
from demur.core.results import Receipt, Skipped, Synced
from demur.core.statements import Origin, Voice, restated
from demur.engine.link.arrears import catch_up
from demur.engine.runtime.retry import retried
from demur.engine.runtime.session import Session
from demur.engine.runtime.transaction import writing
from demur.engine.write import lineage
from demur.engine.write.drafts import Draft
from demur.engine.write.edit import check_may_revise, withdraw
from demur.engine.write.pipeline import fingerprint, store
from demur.english.headings import BELOW
from demur.english.instructions import reads_as_instructions
from demur.extraction.base import Reading
from demur.importers.documents.formats import SUFFIXES, as_markdown
from demur.importers.documents.sections import sections
from demur.importers.documents.walking import LeftOut, walk

_BATCH_SECTIONS = 100
_OWN_KEYS = ("file", "heading")

Progress = Callable[[int, int], None]


@dataclass
class _Run:
    """One call, and the scope as it found it. A section's `session` is the full path of its file."""

    session: Session
    scope: str
    root: Path
    origin: Origin
    tags: str | None  # the caller's metadata; with None, each file keeps what it has
    stored: dict[str, list[Revision]] = field(default_factory=dict)  # each section's last revision, by file
    digests: set[str] = field(default_factory=set)
    lifts: int = 0

    def look(self) -> Ledger:
        """The caller holds the store."""
        ledger = self.session.vault.ledger(self.scope)
        self.stored = {}
        for *_, last in ledger.sources.values():
            if last.voice is Voice.DOCUMENT and not last.forgotten:
                self.stored.setdefault(last.session, []).append(last)
        self.digests = {record.value for record in ledger.records if isinstance(record, Digest)}
        self.lifts = sum(isinstance(record, Lift) for record in ledger.records)
        return ledger

    def digest(self, file: str, content: str, tags: str | None) -> str:
        """Hash all that could make a file differ from its sections, so that an unchanged one need not be parsed."""
        state = sorted((revision.source, revision.number) for revision in self.stored.get(file, ()))
        parts = (file, content, self.origin, tags, self.lifts, state)
        return keyed_hash(self.session.vault.store.header.secret, *parts)

    def name(self, path: Path) -> str:
        """A file that was synced as part of a wider folder keeps the name that it has there."""
        own = clean("/".join(path.parts[len(self.root.parts) :]) or path.name)
        known = (decode_metadata(r.metadata).get("file", "") for r in self.stored.get(clean(str(path)), ()))
        return max([own, *(name for name in known if path.as_posix().endswith(f"/{name}"))], key=len)


@dataclass
class _Survey:
    drafts: list[Draft] = field(default_factory=list)  # the sections of the files that changed
    contents: dict[str, str] = field(default_factory=dict)  # the hashes of those files
    unchanged: set[str] = field(default_factory=set)
    left_out: list[LeftOut] = field(default_factory=list)


def sync(
    session: Session,
    path: PathLike,
    *,
    scope: str | None,
    origin: str,
    metadata: Metadata | None,
    ignore: Sequence[str],
    dry_run: bool,
    progress: Progress | None,
) -> Synced:
    if progress is not None and not callable(progress):
        raise InvalidInputError("progress must be a function that takes the sections done and their total.")
    patterns = [ignore] if isinstance(ignore, str) else ignore
    if not isinstance(patterns, list | tuple) or not all(isinstance(pattern, str) for pattern in patterns):
        raise InvalidInputError("ignore must be a list of patterns, such as ['drafts/', '*.pdf'].")
    tags = None if metadata is None else encode_metadata(metadata)
    if taken := [key for key in _OWN_KEYS if key in (metadata or ())]:
        raise InvalidInputError(f"sync sets the metadata {taken[0]!r} itself. Use another key.")
    run = _Run(session, session.principal.target(scope), as_path(path, "path"), choice(Origin, origin, "origin"), tags)
    session.principal.check_write(run.scope)
    if not dry_run:
        session.check_writable()
    with session.locked():
        run.look()
    survey = _survey(run, patterns)
    changes, gone, counts = _plan(run, survey)
    report = progress or (lambda *_: None)
    receipts = [] if dry_run else list(_apply(run, survey, changes, gone, report))
    receipt = Receipt.combined(receipts)
    refused = {rejection.source_id for rejection in receipt.rejected}.difference(receipt.sources)
    counts.update(change.kind for change in changes if change.draft.source not in refused)
    return Synced(
        **dict(receipt),
        files=len(survey.contents) + len(survey.unchanged),
        new=counts["new"],
        edited=counts["edited"],
        moved=counts["moved"],
        unchanged=counts["unchanged"],
        withdrawn=len(gone),
        skipped=[
            Skipped(where=run.name(item.path), why=item.why + " Nothing of it was withdrawn." * item.is_unknown)
            for item in survey.left_out
        ],
    )


def _listed(run: _Run, ignore: Sequence[str]) -> list[Path | LeftOut]:
    root = run.root
    if os.path.isdir(root):  # noqa: PTH112 - it raises nothing
        return walk(root, ignore, run.session.vault.location.folder)
    try:
        root.stat()
    except OSError as error:
        # A file that is gone from a folder that is still there has been deleted.
        if isinstance(error, FileNotFoundError) and clean(str(root)) in run.stored and root.parent.is_dir():
            return []
        return [LeftOut(root, f"It cannot be read ({error.strerror}).", is_unknown=True)]
    if root.suffix.lower() not in SUFFIXES:
        return [LeftOut(root, f"sync reads only {', '.join(SUFFIXES)}. For a chat export, use ingest.")]
    return [root]


def _survey(run: _Run, ignore: Sequence[str]) -> _Survey:
    survey = _Survey()
    for path in _listed(run, ignore):
        if isinstance(path, LeftOut):
            survey.left_out.append(path)
            continue
        file = clean(str(path))
        try:
            data = _read(path)
            content = hashlib.blake2b(data).hexdigest()
            if run.digest(file, content, run.tags) in run.digests:
                survey.unchanged.add(file)
            else:
                survey.drafts += _drafts(run, path, data)
                survey.contents[file] = content
        except (InvalidInputError, MissingExtraError) as error:
            if path == run.root and isinstance(error, MissingExtraError):
                raise
            survey.left_out.append(LeftOut(path, str(error), is_unknown=True))
    if fault := next((item for item in survey.left_out if item.path == run.root), None):
        raise InvalidInputError(f"{run.root} was not synced, and nothing was withdrawn. {fault.why}")
    return survey


def _read(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_DOCUMENT_BYTES or not path.is_file():
            raise InvalidInputError(f"It is not an ordinary file of at most {MAX_DOCUMENT_BYTES >> 20} MB.")
        return path.read_bytes()
    except OSError as error:
        raise InvalidInputError(f"It cannot be read ({error.strerror}).") from None


def _drafts(run: _Run, path: Path, data: bytes) -> list[Draft]:
    name, now = run.name(path), run.session.now()
    return [
        Draft(
            source="",
            text=section.text,
            fingerprint=fingerprint(run.session, section.text),
            at=now,
            speaker=BELOW.join(filter(None, (name, section.heading)))[:MAX_NAME_CHARS],
            voice=Voice.DOCUMENT,
            origin=run.origin,
            session=clean(str(path)),
            metadata=encode_metadata(decode_metadata(run.tags or ""), {"file": name, "heading": section.heading}),
            extract=True,
        )
        for section in sections(as_markdown(data, path.suffix), path)
    ]


@dataclass(frozen=True, slots=True)
class _Change:
    draft: Draft
    kind: str
    after: int  # the number of the revision that it follows


def _plan(run: _Run, survey: _Survey) -> tuple[list[_Change], list[Revision], Counter[str]]:
    """Return the sections to store, those to withdraw, and a count of the unchanged."""
    unknown = [item.path for item in survey.left_out if item.is_unknown]
    others = {file: found for file, found in run.stored.items() if file not in survey.unchanged}
    inside = {file for file in others if Path(file).is_relative_to(run.root)}
    elsewhere = {file: found for file, found in others.items() if file not in inside}
    files = [file for file in others if file in inside and not any(map(Path(file).is_relative_to, unknown))]
    author = run.session.principal.author
    files += [
        file
        for file in lineage.moved_here(survey.drafts, elsewhere)
        if not os.path.lexists(file) and all(section.author == author for section in others[file])
    ]
    old = [section for file in files for section in others[file]]
    matched = lineage.match(survey.drafts, old)
    kin = {survey.drafts[place].session: section for place, section in matched.items()}
    kept = {section.source for section in matched.values()}
    gone = [section for section in old if not section.removed and section.source not in kept]
    counts = Counter(unchanged=sum(not r.removed for file in survey.unchanged for r in run.stored.get(file, ())))
    changes, places = [], Counter[str]()
    with run.session.locked():
        ledger = run.session.vault.ledger(run.scope)
        for place, draft in enumerate(survey.drafts):
            last = matched.get(place)
            if run.tags is None and (like := last or kin.get(draft.session)):
                draft.metadata = encode_metadata(decode_metadata(like.metadata), decode_metadata(draft.metadata))
            while not draft.source or (last is None and draft.source in ledger.sources):
                places[draft.session] += 1
                unseen = fingerprint(run.session, draft.session)
                draft.source = last.source if last else make_id("d", run.scope, unseen, places[draft.session])
            if (kind := _carry_on(draft, last, ledger) if last else "new") == "unchanged":
                counts[kind] += 1
            else:
                changes.append(_Change(draft, kind, last.number if last else 0))
        for source in [*(section.source for section in gone), *(c.draft.source for c in changes if c.after)]:
            check_may_revise(run.session, ledger.sources[source])
    return changes, gone, counts


def _carry_on(draft: Draft, last: Revision, ledger: Ledger) -> str:
    """Say how a section differs from its last revision. If its text does not, it keeps what was read from that."""
    if last.removed:
        return "new"
    if last.fingerprint != draft.fingerprint or not all(name in ledger.tombstones for name in last.tombstones.split()):
        return "edited"
    is_quarantined = last.origin is Origin.UNTRUSTED and reads_as_instructions(draft.text)
    is_same = last.session == draft.session and (last.origin is draft.origin or is_quarantined)
    # What forgetting took out of the metadata is not to be put back.
    if is_same and (last.tombstones or (last.speaker, last.metadata) == (draft.speaker, draft.metadata)):
        return "unchanged"
    draft.at = last.at
    if ledger.is_extracted(last) and not last.tombstones and last.origin is draft.origin:
        draft.reading, draft.extract = Reading(list(map(restated, ledger.read_in(last)))), False
    return "edited" if (last.session, last.speaker) == (draft.session, draft.speaker) else "moved"


def _apply(
    run: _Run, survey: _Survey, changes: Sequence[_Change], gone: Sequence[Revision], progress: Progress
) -> Iterator[Receipt]:
    """Withdrawals come first, so that an interrupted run leaves nothing deleted standing, and no false conflict."""
    session, scope = run.session, run.scope

    def is_current(source: str, number: int, file: str) -> bool:
        """Another writer may have come in between. The next run then looks at the file again."""
        if len(session.vault.ledger(scope).sources.get(source, ())) != number:
            survey.contents.pop(file, None)
            return False
        return True

    def take_away() -> Receipt:
        with session.vault.turn(scope), writing(session, scope, "sync") as write:
            for section in gone:
                if is_current(section.source, section.number, section.session):
                    withdraw(write, section)
        return write.receipt

    def put(batch: Sequence[_Change]) -> Receipt:
        with session.vault.turn(scope):
            with session.locked():
                drafts = [c.draft for c in batch if is_current(c.draft.source, c.after, c.draft.session)]
            return store(session, scope, [replace(draft, notices=[]) for draft in drafts], "sync")

    def seal() -> None:
        with session.vault.turn(scope), writing(session, scope, "sync") as write:
            run.look()
            for file, content in survey.contents.items():
                for tags in dict.fromkeys((run.tags, None)):
                    write.add(Digest, value=run.digest(file, content, tags))

    if gone:
        yield retried(take_away)
    for start in range(0, len(changes), _BATCH_SECTIONS):
        progress(start, len(changes))
        yield retried(partial(put, changes[start : start + _BATCH_SECTIONS]))
    progress(len(changes), len(changes))
    if survey.contents:
        retried(seal)
        yield catch_up(session, wholly=True)
