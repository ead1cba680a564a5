"""Memory: the facade. Each method hands over to one use case in `engine`."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import wraps
from types import EllipsisType
from typing import Any, Concatenate, Literal, ParamSpec, Self, TypeVar

import networkx as nx

from demur.core.beliefs import ConflictStatus
from demur.core.limits import PathLike
from demur.core.listing import Listing
from demur.core.ontology import Ontology
from demur.core.results import (
    AuditEvent,
    Claim,
    Conflict,
    Consolidated,
    Forgotten,
    Ingested,
    Link,
    Problem,
    Profile,
    Recall,
    Receipt,
    Source,
    Stats,
    Tombstone,
    Why,
)
from demur.core.scopes import Principal
from demur.core.validity import TimeLike, optional_time
from demur.engine.decide import answer, correct, merge, resolve, review
from demur.engine.forget import forget
from demur.engine.maintain import backup, consolidate, doctor
from demur.engine.read import claims, cypher, links, profile, recall
from demur.engine.runtime import audit
from demur.engine.runtime.opening import open_handle
from demur.engine.runtime.retry import retried
from demur.engine.runtime.session import Policy, Session
from demur.engine.runtime.terms import Value
from demur.engine.write import add, edit, ingest, pending, remember
from demur.engine.write.add import Content
from demur.extraction.base import Extractor
from demur.graph.location import Location
from demur.models.bundle import Models
from demur.models.linking.judge import Linker
from demur.views import explorer, network, story
from demur.views.review import Review
from demur.views.tools import Tool, make_tools

P = ParamSpec("P")
T = TypeVar("T")


def _reads(method: Callable[P, T]) -> Callable[P, T]:
    @wraps(method)
    def call(*args: P.args, **kwargs: P.kwargs) -> T:
        return retried(lambda: method(*args, **kwargs))

    return call


def _writes(method: Callable[Concatenate["Memory", P], T]) -> Callable[Concatenate["Memory", P], T]:
    @wraps(method)
    def call(self: "Memory", /, *args: P.args, **kwargs: P.kwargs) -> T:
        scope = named if isinstance(named := kwargs.get("scope"), str) else None
        return audit.attempt(self._session, method.__name__, scope, lambda: method(self, *args, **kwargs))

    return call


class Memory:
    """A store, opened for one principal. It is a context manager, and threads can share it.

    Wherever a call takes a time, give a datetime, a date or an ISO 8601 string. A naive time is UTC.

    Args:
        path: A folder or a postgresql:// URL. With None the store lives in memory.
        user: The person who is calling. A principal needs a user or an agent.
        agent: The agent that is calling, for the user or by itself.
        session: The name of the conversation.
        workspace: The workspace, such as "acme/eng". Its members also read the workspaces above it.
        group: Share the session among all who take part, write to it by default, and leave out the user's scope.
        scope: The default for writes: "session", "user", "agent", "workspace", "global" or a scope's key.
        role: "guest", "member", "reviewer", "auditor" or "owner".
        read_only: Refuse writes. A folder is then read as a snapshot, which `refresh` brings up to date.
        tenant: Which store in a PostgreSQL database. By default "default".
        engine: How a new folder is kept: "kuzu" or "ladybug". A store remembers its engine.
        extractor: A litellm model's name, an LLMExtractor or a ScriptedExtractor. By default the local extractor.
        embedder: A sentence-transformers model's name, for a new store. By default all-MiniLM-L6-v2.
        ontology: Your own predicates and entity types.
        policies: What settles contradictions: "self_update" (the default), "newest", or functions that take a Conflict
            and return a claim id, "both", "neither" or None to pass. [] leaves all to a person.
        clock: A function that gives record time. By default the system's clock.
        trusted_tools: The names of tools whose results are believed, with the origin "system".
        exclude_sessions: Patterns such as "cron-*". Nothing said in a session that matches is stored.
        linker: A Linker to judge how facts bear on earlier ones, or False to link none. By default that of `models`.
        models: A Models with replacements for any of the local models.
    """

    def __init__(
        self,
        path: PathLike | None = None,
        *,
        user: str | None = None,
        agent: str | None = None,
        session: str | None = None,
        workspace: str | None = None,
        group: bool = False,
        scope: str | None = None,
        role: str = "member",
        read_only: bool = False,
        tenant: str | None = None,
        engine: str | None = None,
        extractor: Extractor | str | None = None,
        embedder: str | None = None,
        ontology: Ontology | None = None,
        policies: Sequence[str | Policy] | None = None,
        clock: Callable[[], TimeLike] | None = None,
        trusted_tools: Collection[str] | None = None,
        exclude_sessions: Collection[str] | None = None,
        linker: Linker | Literal[False] | None = None,
        models: Models | None = None,
    ) -> None:
        principal = Principal(user, agent, session, workspace, group, scope, role)
        handle = open_handle(
            Location.of(path, tenant, engine, bool(read_only)),
            extractor=extractor,
            embedder=embedder,
            linker=linker,
            models=models,
            ontology=ontology,
            policies=policies,
            clock=clock,
            trusted_tools=trusted_tools,
            exclude_sessions=exclude_sessions,
        )
        self._session = Session(handle, principal)
        self._is_view = False
        try:
            retried(lambda: backup.migrate(self._session))
        except BaseException:
            handle.close()
            raise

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
        """Return a Memory on the same open store for another principal. It inherits no identity.

        Args:
            user: The person who is calling. A principal needs a user or an agent.
            agent: The agent that is calling, for the user or by itself.
            session: The name of the conversation.
            workspace: The workspace, such as "acme/eng". Its members also read the workspaces above it.
            group: Share the session among all who take part, write to it by default, and leave out the user's scope.
            scope: The default for writes: "session", "user", "agent", "workspace", "global" or a scope's key.
            role: "guest", "member", "reviewer", "auditor" or "owner".
        """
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
        principal = self._session.principal
        return f"<Memory of {self._session.vault.location}, as {principal.author} ({principal.role})>"

    # Writing

    @_writes
    def add(
        self,
        content: Content,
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

        Args:
            content: Text, or messages as OpenAI, Anthropic or LangChain shape them. Each may carry "id", "at", "name".
            id: The source id of a single message. A known id with new text is an edit.
            at: When it was said, unless the message has its own. By default now.
            speaker: Who "I" is in a user's message that has no name. By default the user.
            scope: Where to write: a rung such as "workspace", or a key such as "user:ada". By default the principal's.
            origin: "user", "system", "agent" or "untrusted". By default it follows from each message's role.
            answers: The id of a conflict that the message settles. One that is no clear answer raises
                InvalidInputError and is not stored.
            wait: With False the turn is stored durably at once, and extracted from in the background. See `flush`.
        """
        if answers is not None:
            return answer.answer(self._session, answers, content, id=id, at=at, speaker=speaker, origin=origin)
        return add.add(self._session, content, id=id, at=at, speaker=speaker, scope=scope, origin=origin, wait=wait)

    @_writes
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
        """Store a structured fact, which is adjudicated like any other.

        Args:
            subject: What the fact is about. `demur.ME` names the user.
            predicate: A name such as "lives_in", or a phrasing such as "lives in".
            object: The value: text, a number, a date or `demur.ME`.
            id: The source id. A known id with a new fact is an edit, unless `replace` is set.
            at: When it was said. By default now.
            valid_from: When it began to hold, included.
            valid_until: When it stops holding, excluded.
            negated: Say that the fact does not hold.
            evidence: The text to quote for it. By default the fact as a sentence.
            scope: Where to write: a rung such as "workspace", or a key such as "user:ada". By default the principal's.
            origin: "user", "system", "agent" or "untrusted". By default "user", or "agent" if there is no user.
            replace: End the previous value under the same `id`, which stays true of its own time.
        """
        fact = remember.Fact(subject, predicate, object, valid_from, valid_until, negated, evidence)
        return remember.remember(self._session, fact, id=id, at=at, scope=scope, origin=origin, replace=replace)

    @_writes
    def edit(self, source_id: str, text: str, *, scope: str | None = None) -> Receipt:
        """Give a source a new revision. Claims that rested on the old one alone leave recall.

        Args:
            source_id: The source's id.
            text: The whole new text.
            scope: The rung or key to look in. By default all that are readable, the one written to first.
        """
        return edit.edit(self._session, source_id, text, scope)

    @_writes
    def remove(self, source_id: str, *, scope: str | None = None) -> Receipt:
        """Withdraw a source as evidence. Its text stays in its history.

        Args:
            source_id: The source's id.
            scope: The rung or key to look in. By default all that are readable, the one written to first.
        """
        return edit.remove(self._session, source_id, scope)

    @_writes
    def ingest(
        self,
        path: PathLike,
        *,
        scope: str | None = None,
        dry_run: bool = False,
        progress: ingest.Progress | None = None,
    ) -> Ingested:
        """Add what is new or changed in a chat export.

        Args:
            path: The file of conversations. Its format is detected.
            scope: Where to write: a rung such as "workspace", or a key such as "user:ada". By default the principal's.
            dry_run: Count what would be added, and store nothing.
            progress: Called with the number of messages done and their total.
        """
        return ingest.ingest(self._session, path, scope, dry_run, progress)

    def flush(self) -> Receipt:
        """Wait for background extraction, and return what it did for this principal since the last flush."""
        return pending.flush(self._session)

    @_writes
    def retry_failed(self) -> Receipt:
        """Extract again from every stored turn that still awaits it."""
        return pending.retry_failed(self._session)

    @_writes
    def consolidate(self, *, limit: int | None = None) -> Consolidated:
        """Retry failures, merge duplicates and file suspected conflicts, for what is new since the last run.

        Args:
            limit: The most turns to examine; the next call goes on from there. By default all.
        """
        return consolidate.consolidate(self._session, limit)

    # Reading

    @_reads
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
        """Return the claims and passages that bear on a query, and the disputes that were withheld.

        Args:
            query: A question or keywords. "I" is the user.
            mode: "strict", or also the disputed ("current"), the past too ("historical") or all ("associative").
            valid_at: The time in the world to ask about. By default one that the query names, `known_at`, or now.
            known_at: Answer as the store would have at this time.
            limit: The most hits to return.
            max_tokens: The most tokens in the result's `context`. By default 2,000.
            exclude: The ids of sources to leave out, such as those already in the prompt.
            said_after: Only what was said at or after this time.
            said_before: Only what was said before this time.
            rerank: Order the best hits again with the reranking model, which takes longer.
        """
        return recall.recall(
            self._session,
            query,
            mode=mode,
            valid_at=valid_at,
            known_at=known_at,
            limit=limit,
            max_tokens=max_tokens,
            filters=recall.make_filters(exclude, said_after, said_before),
            rerank=rerank,
        )

    @_reads
    def profile(self, *, limit: int = 20, max_tokens: int | None = None) -> Profile:
        """Return the most important undisputed facts about the user, in an order that does not shift.

        Args:
            limit: The most facts to return.
            max_tokens: The most tokens in the result's `context`. By default 600.
        """
        return profile.profile(self._session, limit, max_tokens)

    @_reads
    def claims(
        self,
        subject: Value | None = None,
        predicate: str | None = None,
        *,
        mode: str = "strict",
        valid_at: TimeLike | None = None,
        known_at: TimeLike | None = None,
    ) -> Listing[Claim]:
        """List the claims that pass the gate, in the order said.

        Args:
            subject: Only claims about this entity. `demur.ME` names the user.
            predicate: Only claims with this predicate, such as "lives_in".
            mode: "strict", or also the disputed ("current"), the past too ("historical") or all ("associative").
            valid_at: The time in the world to ask about. By default `known_at`, or else now.
            known_at: Answer as the store would have at this time.
        """
        return claims.claims(self._session, subject, predicate, mode, valid_at, known_at)

    @_reads
    def conflicts(self, status: str = "open", *, known_at: TimeLike | None = None) -> Listing[Conflict]:
        """List conflicts, in the order in which their first sides were said.

        Args:
            status: "open", "suspected", "resolved" or "all".
            known_at: Answer as the store would have at this time.
        """
        return claims.conflicts(self._session, status, known_at)

    @_reads
    def links(self, status: str = "likely", *, known_at: TimeLike | None = None) -> Listing[Link]:
        """List the links between facts.

        Args:
            status: "likely", "firm", "dismissed" or "all".
            known_at: Answer as the store would have at this time.
        """
        return links.links(self._session, status, optional_time(known_at, "known_at"))

    @_reads
    def history(self, subject: Value, predicate: str | None = None) -> Listing[Claim]:
        """List every claim ever made about a subject, in order of valid time, each with its status.

        Args:
            subject: The entity. `demur.ME` names the user.
            predicate: Only claims with this predicate, such as "lives_in".
        """
        return claims.history(self._session, subject, predicate)

    @_reads
    def why(self, claim_id: str) -> Why:
        """Return a claim's evidence, what ended it, its conflicts and the decisions on it.

        Args:
            claim_id: The claim's id.
        """
        return claims.why(self._session, claim_id)

    @_reads
    def source(self, id: str, *, scope: str | None = None) -> Source:
        """Return a source with all its revisions.

        Args:
            id: The source's id.
            scope: The rung or key to look in. By default all that are readable, the one written to first.
        """
        return edit.describe(self._session, id, scope)

    @_reads
    def cypher(
        self,
        query: str,
        params: Mapping[str, Any] | None = None,
        *,
        valid_at: TimeLike | None = None,
        known_at: TimeLike | None = None,
        timeout: float = 30,
    ) -> Listing[dict[str, Any]]:
        """Run one read statement on a copy of what the principal may read.

        Args:
            query: The Cypher statement.
            params: The values of its `$name` parameters.
            valid_at: The time of which `BELIEVES` edges and claims' statuses speak. By default `known_at`, or now.
            known_at: Answer as the store would have at this time.
            timeout: The seconds after which the query is stopped, with QueryError.
        """
        return cypher.cypher(self._session, query, params, valid_at, known_at, timeout)

    # Looking

    @_reads
    def to_networkx(
        self, *, mode: str = "strict", valid_at: TimeLike | None = None, known_at: TimeLike | None = None
    ) -> "nx.MultiDiGraph[str]":
        """Return what `claims` would list as a graph: names are its nodes, and claim ids the keys of its edges.

        Args:
            mode: "strict", or also the disputed ("current"), the past too ("historical") or all ("associative").
            valid_at: The time in the world to ask about. By default `known_at`, or else now.
            known_at: Answer as the store would have at this time.
        """
        return network.to_networkx(self._session, mode, valid_at, known_at)

    @_reads
    def show(self, entity: Value | None = None) -> explorer.Explorer:
        """Return the explorer, opened on an entity. A notebook displays it, and its `save(path)` writes a file.

        Args:
            entity: The entity to focus on. By default the principal.
        """
        return explorer.show(self._session, entity)

    def review(self) -> Any:
        """Return a notebook widget whose buttons `resolve` conflicts. It needs the `notebook` extra."""
        return Review(self).widget

    # Deciding

    @_writes
    def resolve(
        self, conflict_id: str, *, keep: str, reason: str | None = None, changed_at: TimeLike | None = None
    ) -> Conflict:
        """Settle a conflict.

        Args:
            conflict_id: The conflict's id.
            keep: The id of the claim to keep, "both" or "neither".
            reason: Why, to be recorded with the decision.
            changed_at: When the kept claim took over. The other side was true until then.
        """
        return resolve.resolve(self._session, conflict_id, keep, reason, changed_at)

    @_writes
    def resolve_all(
        self, *, keep: str | Policy, reason: str | None = None, dry_run: bool = False
    ) -> Listing[tuple[Conflict, str]]:
        """Settle open conflicts by a rule, and return each as it was with the choice made for it.

        Args:
            keep: "newest", "oldest", "both", "neither", or a function that takes a Conflict and returns a claim id,
                "both", "neither" or None to pass.
            reason: Why, to be recorded with the decision.
            dry_run: Return the choices, and make none.
        """
        return Listing(("conflict", "keep"), resolve.resolve_all(self._session, keep, reason, dry_run=dry_run))

    @_writes
    def reopen(self, conflict_id: str, *, reason: str | None = None) -> Conflict:
        """Undo a person's or a policy's resolution.

        Args:
            conflict_id: The id of a resolved conflict.
            reason: Why, to be recorded with the decision.
        """
        return resolve.reopen(self._session, conflict_id, reason, expected=ConflictStatus.RESOLVED)

    @_writes
    def confirm(self, conflict_id: str, *, reason: str | None = None) -> Conflict | Link:
        """Make a suspected conflict an open one, or a link a firm one.

        Args:
            conflict_id: The id of a suspected conflict or of a link.
            reason: Why, to be recorded with the decision.
        """
        if review.is_link(conflict_id):
            return review.review(self._session, conflict_id, reason, confirmed=True)
        return resolve.reopen(self._session, conflict_id, reason, expected=ConflictStatus.SUSPECTED)

    @_writes
    def dismiss(self, conflict_id: str, *, reason: str | None = None) -> Conflict | Link:
        """Close a suspected conflict in favour of what stood, or undo all that a link did.

        Args:
            conflict_id: The id of a suspected conflict or of a link.
            reason: Why, to be recorded with the decision.
        """
        if review.is_link(conflict_id):
            return review.review(self._session, conflict_id, reason, confirmed=False)
        return resolve.dismiss(self._session, conflict_id, reason)

    @_writes
    def correct(
        self, claim_id: str, object: Value, *, evidence: str | None = None, origin: str | None = None
    ) -> Receipt:
        """Replace a claim's value. The old version stays in history, as retracted.

        Args:
            claim_id: The claim's id.
            object: The right value.
            evidence: The text that shows the new value. It is required.
            origin: "user", "system", "agent" or "untrusted". By default "user", or "agent" if there is no user.
        """
        return correct.correct(self._session, claim_id, object, evidence, origin)

    @_writes
    def retract(self, claim_id: str, *, reason: str | None = None) -> Claim:
        """Say that a claim was never true.

        Args:
            claim_id: The claim's id.
            reason: Why, to be recorded with the decision.
        """
        return resolve.retract(self._session, claim_id, reason)

    @_writes
    def approve(self, claim_id: str, *, reason: str | None = None) -> Claim:
        """Confirm a claim, and release it from quarantine if it is there.

        Args:
            claim_id: The claim's id.
            reason: Why, to be recorded with the decision.
        """
        return resolve.approve(self._session, claim_id, reason)

    @_writes
    def mark(
        self,
        claim_id: str,
        *,
        pinned: bool | EllipsisType = ...,
        expires_at: TimeLike | EllipsisType | None = ...,
        for_reasoning: bool | EllipsisType = ...,
    ) -> Claim:
        """Pin a claim, give it an expiry, or keep it out of reasoning. What is not given stays as it was.

        Args:
            claim_id: The claim's id.
            pinned: Whether it has first call on a place in `profile`, and never fades in rank.
            expires_at: When it leaves strict and current recall. None takes an expiry away.
            for_reasoning: With False, only the mode "associative" returns it.
        """
        given: dict[str, bool | TimeLike | EllipsisType | None]
        given = {"pinned": pinned, "expires_at": expires_at, "for_reasoning": for_reasoning}
        return resolve.mark(self._session, claim_id, {name: value for name, value in given.items() if value is not ...})

    @_writes
    def merge_entities(self, entity: Value, into: Value, *, scope: str | None = None) -> Receipt:
        """Treat two entities as one, and adjudicate what that brings together.

        Args:
            entity: The name of one entity.
            into: The name of the entity that it joins.
            scope: Where to write: a rung such as "workspace", or a key such as "user:ada". By default the principal's.
        """
        return merge.merge(self._session, entity, into, scope, undo=False)

    @_writes
    def unmerge_entities(self, entity: Value, into: Value, *, scope: str | None = None) -> Receipt:
        """Undo `merge_entities`.

        Args:
            entity: The name of the entity that was merged.
            into: The name of the entity that it joined.
            scope: The rung or key in which they were merged. By default the one that the principal writes to.
        """
        return merge.merge(self._session, entity, into, scope, undo=True)

    # Forgetting

    @_writes
    def forget(
        self,
        *,
        claim: str | None = None,
        source: str | None = None,
        session: str | None = None,
        user: str | None = None,
        entity: Value | None = None,
        scope: str | None = None,
        dry_run: bool = False,
    ) -> Forgotten:
        """Erase exactly one claim, source, session, user or entity, from every mode and every `known_at`.

        Args:
            claim: A claim's id. Every statement of that fact goes.
            source: A source's id. Its text goes, with the claims that have no other evidence.
            session: A session's name. Its turns go; in a shared scope other than its group, only the principal's own.
            user: A user's name. Their scopes go, with all that they wrote or said in shared ones.
            entity: An entity's name. The claims and sentences that name it go, with the turns that it spoke.
            scope: Erase only in this rung or key. It does not go with `user`.
            dry_run: Return what would go, and erase nothing.
        """
        named = forget.Named(claim, source, session, user, entity)
        return forget.forget(self._session, named, scope, dry_run=dry_run)

    @_reads
    def tombstones(self) -> Listing[Tombstone]:
        """List the tombstones that keep forgotten things from coming back."""
        return forget.tombstones(self._session)

    @_writes
    def lift(self, tombstone_id: str) -> None:
        """Let what a tombstone refuses be learned again. Nothing comes back by itself.

        Args:
            tombstone_id: The tombstone's id, as `forget` or `tombstones` gives it.
        """
        forget.lift(self._session, tombstone_id)

    @_writes
    def compact(self) -> None:
        """Rewrite the store, so that no byte of anything forgotten remains in it."""
        forget.compact(self._session)

    # Operating

    def tools(self) -> list[Tool]:
        """Return functions for a model to call as this principal, each with its JSON schema as `.schema`."""
        return make_tools(self)

    @_reads
    def stats(self) -> Stats:
        """Count what the principal may read."""
        return claims.stats(self._session)

    def audit(self, *, since: TimeLike | None = None, until: TimeLike | None = None) -> Listing[AuditEvent]:
        """List the changes and the refused writes that the principal may see, in the order made.

        Args:
            since: Only events at or after this time.
            until: Only events before this time.
        """
        return audit.audit(self._session, since, until)

    @_reads
    def refresh(self) -> None:
        """Bring a read-only snapshot up to date."""
        with self._session.locked():
            self._session.vault.refresh()

    @_reads
    def export(self, path: PathLike) -> None:
        """Write the whole store to a JSON Lines file, from which `restore` makes it again. Only an owner may.

        Args:
            path: The file to write, outside the store's folder.
        """
        backup.export(self._session, path)

    @_writes
    def restore(self, path: PathLike) -> None:
        """Fill an empty store from an export. Only an owner may.

        Args:
            path: A file that `export` wrote.
        """
        backup.restore(self._session, path)

    @_reads
    def backup(self, path: PathLike) -> None:
        """Make a new folder into a store that holds all that this one does. Only an owner may.

        Args:
            path: A new or an empty folder, outside the store's own.
        """
        backup.backup(self._session, path)

    @_writes
    def reembed(self, embedder: str) -> None:
        """Move the store to another embedding model. Only an owner may.

        Args:
            embedder: A sentence-transformers model's name.
        """
        backup.reembed(self._session, embedder)

    @_reads
    def doctor(self, *, repair: bool = False) -> Listing[Problem]:
        """Check the store's invariants. Only an owner may.

        Args:
            repair: Derive the graph's tables from the record again if they differ from it, unless it is damaged.
        """
        return doctor.doctor(self._session, repair=repair)


def sample() -> Memory:
    """Return a new Memory, held in memory, with a small team's story in it: something to try every call on."""
    memory: Memory = story.tell(Memory)
    return memory
