"""The calls that ask a memory something."""

from collections.abc import Iterable, Mapping
from typing import Any

import networkx as nx

from demur.core.limits import page
from demur.core.listing import Listing
from demur.core.metadata import Metadata
from demur.core.results import Claim, Conflict, Link, Profile, Recall, Source, Why
from demur.core.validity import TimeLike, optional_time
from demur.engine.read import claims, cypher, links, profile, recall, sources
from demur.engine.runtime.terms import Value
from demur.engine.write import edit
from demur.memory.base import Calls, reads
from demur.views import explorer, network


class Reading(Calls):
    @reads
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
        where: Metadata | None = None,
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
            where: Only what comes from sources with this metadata: {"key": value} or {"key": [any, of, these]}.
        """
        return recall.recall(
            self._session,
            query,
            mode=mode,
            valid_at=valid_at,
            known_at=known_at,
            limit=limit,
            max_tokens=max_tokens,
            filters=recall.make_filters(exclude, said_after, said_before, where),
            rerank=rerank,
        )

    @reads
    def profile(self, *, limit: int = 20, max_tokens: int | None = None) -> Profile:
        """Return the standing instructions and the most important undisputed facts, in an order that does not shift.

        Args:
            limit: The most facts to return, beside the instructions.
            max_tokens: The most tokens in the result's `context`. By default 600, and 1,600 more for instructions.
        """
        return profile.profile(self._session, limit, max_tokens)

    @reads
    def claims(
        self,
        subject: Value | None = None,
        predicate: str | None = None,
        *,
        mode: str = "strict",
        valid_at: TimeLike | None = None,
        known_at: TimeLike | None = None,
        where: Metadata | None = None,
        limit: int | None = None,
        offset: int = 0,
    ) -> Listing[Claim]:
        """List the claims that pass the gate, in the order said.

        Args:
            subject: Only claims about this entity. `demur.ME` names the user.
            predicate: Only claims with this predicate, such as "lives_in".
            mode: "strict", or also the disputed ("current"), the past too ("historical") or all ("associative").
            valid_at: The time in the world to ask about. By default `known_at`, or else now.
            known_at: Answer as the store would have at this time.
            where: Only what comes from sources with this metadata: {"key": value} or {"key": [any, of, these]}.
            limit: The most to return. By default all.
            offset: How many to pass over first.
        """
        return claims.claims(self._session, subject, predicate, mode, valid_at, known_at, where, page(limit, offset))

    @reads
    def sources(
        self,
        *,
        where: Metadata | None = None,
        said_after: TimeLike | None = None,
        said_before: TimeLike | None = None,
        limit: int | None = None,
        offset: int = 0,
        mode: str = "strict",
    ) -> Listing[Source]:
        """List what was said, newest first. Words that the gate refuses are cut, and each one's `labels` say why.

        Args:
            where: Only sources with this metadata: {"key": value} or {"key": [any, of, these]}.
            said_after: Only what was said at or after this time.
            said_before: Only what was said before this time.
            limit: The most to return. By default all.
            offset: How many to pass over first.
            mode: "strict", or also the disputed ("current"), the past too ("historical") or all ("associative").
        """
        filters = recall.make_filters(None, said_after, said_before, where)
        return sources.sources(self._session, filters, mode, page(limit, offset))

    @reads
    def conflicts(
        self, status: str = "open", *, known_at: TimeLike | None = None, limit: int | None = None, offset: int = 0
    ) -> Listing[Conflict]:
        """List conflicts, in the order in which their first sides were said.

        Args:
            status: "open", "suspected", "resolved" or "all".
            known_at: Answer as the store would have at this time.
            limit: The most to return. By default all.
            offset: How many to pass over first.
        """
        return claims.conflicts(self._session, status, known_at)[page(limit, offset)]

    @reads
    def links(
        self, status: str = "likely", *, known_at: TimeLike | None = None, limit: int | None = None, offset: int = 0
    ) -> Listing[Link]:
        """List the links between facts.

        Args:
            status: "likely", "firm", "dismissed" or "all".
            known_at: Answer as the store would have at this time.
            limit: The most to return. By default all.
            offset: How many to pass over first.
        """
        return links.links(self._session, status, optional_time(known_at, "known_at"))[page(limit, offset)]

    @reads
    def history(
        self, subject: Value, predicate: str | None = None, *, limit: int | None = None, offset: int = 0
    ) -> Listing[Claim]:
        """List every claim ever made about a subject, in order of valid time, each with its status.

        Args:
            subject: The entity. `demur.ME` names the user.
            predicate: Only claims with this predicate, such as "lives_in".
            limit: The most to return. By default all.
            offset: How many to pass over first.
        """
        return claims.history(self._session, subject, predicate)[page(limit, offset)]

    @reads
    def why(self, claim_id: str) -> Why:
        """Return a claim's evidence, what ended it, its conflicts and the decisions on it.

        Args:
            claim_id: The claim's id.
        """
        return claims.why(self._session, claim_id)

    @reads
    def source(self, id: str, *, scope: str | None = None, masked: bool = False) -> Source:
        """Return a source with all its revisions.

        Args:
            id: The source's id.
            scope: The rung or key to look in. By default all that are readable, the one written to first.
            masked: Put "[hidden]" in the place of passwords, PINs, keys and card numbers.
        """
        return edit.describe(self._session, id, scope, masked=masked)

    @reads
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

    @reads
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

    @reads
    def show(self, entity: Value | None = None) -> explorer.Explorer:
        """Return the explorer, opened on an entity. A notebook displays it, and its `save(path)` writes a file.

        Args:
            entity: The entity to focus on. By default the principal.
        """
        return explorer.show(self._session, entity)
