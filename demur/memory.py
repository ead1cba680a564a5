"""Memory: the facade. Each method hands over to one use case in `engine`."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from types import EllipsisType
from typing import Any, Self

from demur.core.beliefs import ConflictStatus
from demur.core.ingested import Ingested
from demur.core.ontology import Ontology
from demur.core.results import Claim, Conflict, Consolidated, Profile, Recall, Receipt, Source, Why
from demur.core.scopes import Principal
from demur.core.validity import TimeLike
from demur.engine import (
    adding,
    answering,
    consolidating,
    correcting,
    deciding,
    ingesting,
    merging,
    pending,
    profiling,
    reading,
    recalling,
    remembering,
    sources,
)
from demur.engine.opening import open_handle
from demur.engine.session import Policy, Session
from demur.engine.terms import Value
from demur.extraction.base import Extractor

Message = str | Mapping[str, Any]


class Memory:
    """A store, opened for one principal. With no `path` it lives in memory."""

    def __init__(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        user: str | None = None,
        agent: str | None = None,
        session: str | None = None,
        workspace: str | None = None,
        group: bool = False,
        scope: str | None = None,
        role: str = "member",
        extractor: Extractor | str | None = None,
        embedder: str | None = None,
        ontology: Ontology | None = None,
        policies: Sequence[str | Policy] | None = None,
        clock: Callable[[], TimeLike] | None = None,
    ) -> None:
        principal = Principal(user, agent, session, workspace, group, scope, role)
        handle = open_handle(
            path, extractor=extractor, embedder=embedder, ontology=ontology, policies=policies, clock=clock
        )
        self._session = Session(handle, principal)
        self._is_view = False

    def view(
        self,
        *,
        user: str | None = None,
        agent: str | None = None,
        session: str | None = None,
        workspace: str | None = None,
        group: bool = False,
        scope: str | None = None,
        role: str = "member",
    ) -> Self:
        """Return a Memory on the same open store for another principal. It inherits no identity."""
        view = object.__new__(type(self))
        view._session = Session(self._session.handle, Principal(user, agent, session, workspace, group, scope, role))
        view._is_view = True
        return view

    def close(self) -> None:
        """Finish background work and let go of the store. Closing a view leaves the store open."""
        if not self._is_view:
            self._session.handle.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        where = self._session.vault.path or "in memory"
        return f"<Memory {where}, as {self._session.principal.author} ({self._session.principal.role})>"

    # Writing

    def add(
        self,
        content: Message | Sequence[Message],
        *,
        id: str | None = None,
        at: TimeLike | None = None,
        speaker: str | None = None,
        scope: str | None = None,
        origin: str | None = None,
        answers: str | None = None,
        wait: bool = True,
    ) -> Receipt:
        """Store a string, a message or a list of messages, and learn from it.

        `answers` names a conflict that the message settles. With `wait=False` the turn is stored durably
        at once, and extracted from in the background.
        """
        if answers is not None:
            return answering.answer(self._session, answers, content, id=id, at=at, speaker=speaker, origin=origin)
        return adding.add(self._session, content, id=id, at=at, speaker=speaker, scope=scope, origin=origin, wait=wait)

    def remember(
        self,
        subject: Value,
        predicate: str,
        object: Value,
        *,
        id: str | None = None,
        at: TimeLike | None = None,
        valid_from: TimeLike | None = None,
        valid_until: TimeLike | None = None,
        negated: bool = False,
        evidence: str | None = None,
        scope: str | None = None,
        origin: str | None = None,
        replace: bool = False,
    ) -> Receipt:
        """Store a structured fact. With `replace`, a new value under the same `id` ends the previous one."""
        fact = remembering.Fact(subject, predicate, object, valid_from, valid_until, negated, evidence)
        return remembering.remember(self._session, fact, id=id, at=at, scope=scope, origin=origin, replace=replace)

    def edit(self, source_id: str, text: str, *, scope: str | None = None) -> Receipt:
        """Give a source a new revision. Claims that rested on the old one alone leave recall."""
        return sources.edit(self._session, source_id, text, scope)

    def remove(self, source_id: str, *, scope: str | None = None) -> Receipt:
        """Withdraw a source as evidence. Its text stays in its history."""
        return sources.remove(self._session, source_id, scope)

    def ingest(
        self,
        path: str | os.PathLike[str],
        *,
        scope: str | None = None,
        dry_run: bool = False,
        progress: ingesting.Progress | None = None,
    ) -> Ingested:
        """Add what is new or changed in a chat export. `progress` is called with the messages done and their total."""
        return ingesting.ingest(self._session, path, scope, dry_run, progress)

    def flush(self) -> Receipt:
        """Wait for background extraction, and return what it did for this principal since the last flush."""
        return self._session.handle.background.collect(self._session.principal)

    def retry_failed(self) -> Receipt:
        """Extract again from every stored turn that still awaits it."""
        return pending.retry_failed(self._session)

    def consolidate(self, *, limit: int | None = None) -> Consolidated:
        """Retry failures, merge duplicates and file suspected conflicts, for what is new since the last run.

        `limit` bounds the turns examined; the next call goes on from there.
        """
        return consolidating.consolidate(self._session, limit)

    # Reading

    def recall(
        self,
        query: str,
        *,
        mode: str = "strict",
        valid_at: TimeLike | None = None,
        known_at: TimeLike | None = None,
        limit: int = 10,
        max_tokens: int | None = None,
        exclude: Iterable[str] | None = None,
        said_after: TimeLike | None = None,
        said_before: TimeLike | None = None,
        rerank: bool = False,
    ) -> Recall:
        """Return the claims and passages that bear on a query, and the disputes that were withheld."""
        return recalling.recall(
            self._session,
            query,
            mode=mode,
            valid_at=valid_at,
            known_at=known_at,
            limit=limit,
            max_tokens=max_tokens,
            filters=recalling.make_filters(exclude, said_after, said_before),
            rerank=rerank,
        )

    def profile(self, *, limit: int = 20, max_tokens: int | None = None) -> Profile:
        """Return the most important undisputed facts about the user, in an order that does not shift."""
        return profiling.profile(self._session, limit, max_tokens)

    def claims(
        self,
        subject: Value | None = None,
        predicate: str | None = None,
        *,
        mode: str = "strict",
        valid_at: TimeLike | None = None,
        known_at: TimeLike | None = None,
    ) -> list[Claim]:
        """List the claims that pass the gate, in the order said."""
        return reading.claims(self._session, subject, predicate, mode, valid_at, known_at)

    def conflicts(self, status: str = "open", *, known_at: TimeLike | None = None) -> list[Conflict]:
        """List conflicts: "open", "suspected", "resolved" or "all"."""
        return reading.conflicts(self._session, status, known_at)

    def history(self, subject: Value, predicate: str | None = None) -> list[Claim]:
        """List every claim ever made about a subject, in order of valid time, each with its status."""
        return reading.history(self._session, subject, predicate)

    def why(self, claim_id: str) -> Why:
        """Return a claim's evidence, what ended it, its conflicts and the decisions on it."""
        return reading.why(self._session, claim_id)

    def source(self, id: str, *, scope: str | None = None) -> Source:
        """Return a source with all its revisions."""
        return sources.describe(self._session, id, scope)

    # Deciding

    def resolve(
        self, conflict_id: str, *, keep: str, reason: str | None = None, changed_at: TimeLike | None = None
    ) -> Conflict:
        """Keep one claim, "both" or "neither". With `changed_at`, the other side was true until then."""
        return deciding.resolve(self._session, conflict_id, keep, reason, changed_at)

    def resolve_all(
        self, *, keep: str | Policy, reason: str | None = None, dry_run: bool = False
    ) -> list[tuple[Conflict, str]]:
        """Settle open conflicts by a rule, and return each as it was with the choice made for it."""
        return deciding.resolve_all(self._session, keep, reason, dry_run=dry_run)

    def reopen(self, conflict_id: str, *, reason: str | None = None) -> Conflict:
        """Undo a person's or a policy's resolution."""
        return deciding.reopen(self._session, conflict_id, reason, expected=ConflictStatus.RESOLVED)

    def confirm(self, conflict_id: str, *, reason: str | None = None) -> Conflict:
        """Make a suspected conflict an open one."""
        return deciding.reopen(self._session, conflict_id, reason, expected=ConflictStatus.SUSPECTED)

    def dismiss(self, conflict_id: str, *, reason: str | None = None) -> Conflict:
        """Close a suspected conflict in favour of what stood."""
        return deciding.dismiss(self._session, conflict_id, reason)

    def correct(
        self, claim_id: str, object: Value, *, evidence: str | None = None, origin: str | None = None
    ) -> Receipt:
        """Replace a claim's value. The old version stays in history, as retracted."""
        return correcting.correct(self._session, claim_id, object, evidence, origin)

    def retract(self, claim_id: str, *, reason: str | None = None) -> Claim:
        """Say that a claim was never true."""
        return deciding.retract(self._session, claim_id, reason)

    def approve(self, claim_id: str, *, reason: str | None = None) -> Claim:
        """Confirm a claim, and release it from quarantine if it is there."""
        return deciding.approve(self._session, claim_id, reason)

    def mark(
        self,
        claim_id: str,
        *,
        pinned: bool | EllipsisType = ...,
        expires_at: TimeLike | EllipsisType | None = ...,
        for_reasoning: bool | EllipsisType = ...,
    ) -> Claim:
        """Pin a claim, give it an expiry, or keep it out of reasoning. What is not given stays as it was."""
        given = {"pinned": pinned, "expires_at": expires_at, "for_reasoning": for_reasoning}
        return deciding.mark(
            self._session, claim_id, {name: value for name, value in given.items() if value is not ...}
        )

    def merge_entities(self, entity: Value, into: Value, *, scope: str | None = None) -> Receipt:
        """Treat two entities as one, and adjudicate what that brings together."""
        return merging.merge(self._session, entity, into, scope, undo=False)

    def unmerge_entities(self, entity: Value, into: Value, *, scope: str | None = None) -> Receipt:
        """Undo `merge_entities`."""
        return merging.merge(self._session, entity, into, scope, undo=True)
