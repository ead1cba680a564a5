"""The calls by which a person decides what is true."""

from collections.abc import Collection
from types import EllipsisType

from demur.core.beliefs import ConflictStatus
from demur.core.listing import Listing
from demur.core.results import Claim, Conflict, Link, Receipt
from demur.core.validity import TimeLike
from demur.engine.decide import correct, merge, resolve, review
from demur.engine.runtime.session import Policy
from demur.engine.runtime.terms import Value
from demur.memory.base import Calls, writes


class Deciding(Calls):
    @writes
    def resolve(
        self,
        conflict_id: str,
        *,
        keep: str,
        reason: str | None = None,
        changed_at: TimeLike | None = None,
        seen: Collection[str] | None = None,
    ) -> Conflict:
        """Settle a conflict.

        Args:
            conflict_id: The conflict's id.
            keep: The id of the claim to keep, "both" or "neither".
            reason: Why, to be recorded with the decision.
            changed_at: When the kept claim took over. The other side was true until then.
            seen: The ids of the claims that the person was shown. If the conflict has other sides by now, nothing is
                decided, and InvalidInputError is raised.
        """
        return resolve.resolve(self._session, conflict_id, keep, reason, changed_at, seen)

    @writes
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

    @writes
    def reopen(self, conflict_id: str, *, reason: str | None = None, confirm: bool = True) -> Conflict | Link:
        """Undo a person's or a policy's resolution, or a person's `confirm` or `dismiss` of a link.

        Args:
            conflict_id: The id of a resolved conflict or of a link.
            reason: Why, to be recorded with the decision.
            confirm: With False, a conflict that was only suspected before a person settled it is so again, not open.
        """
        if review.is_link(conflict_id):
            return review.undo(self._session, conflict_id, reason)
        return resolve.reopen(self._session, conflict_id, reason, expected=ConflictStatus.RESOLVED, confirm=confirm)

    @writes
    def confirm(self, conflict_id: str, *, reason: str | None = None) -> Conflict | Link:
        """Make a suspected conflict an open one, or a link a firm one.

        Args:
            conflict_id: The id of a suspected conflict or of a link.
            reason: Why, to be recorded with the decision.
        """
        if review.is_link(conflict_id):
            return review.review(self._session, conflict_id, reason, confirmed=True)
        return resolve.reopen(self._session, conflict_id, reason, expected=ConflictStatus.SUSPECTED)

    @writes
    def dismiss(self, conflict_id: str, *, reason: str | None = None) -> Conflict | Link:
        """Close a suspected conflict in favour of what stood, or undo all that a link did.

        Args:
            conflict_id: The id of a suspected conflict or of a link.
            reason: Why, to be recorded with the decision.
        """
        if review.is_link(conflict_id):
            return review.review(self._session, conflict_id, reason, confirmed=False)
        return resolve.dismiss(self._session, conflict_id, reason)

    @writes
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

    @writes
    def retract(self, claim_id: str, *, reason: str | None = None) -> Claim:
        """Say that a claim was never true.

        Args:
            claim_id: The claim's id.
            reason: Why, to be recorded with the decision.
        """
        return resolve.retract(self._session, claim_id, reason)

    @writes
    def approve(self, claim_id: str, *, reason: str | None = None) -> Claim:
        """Confirm a claim, and release it from quarantine if it is there.

        Args:
            claim_id: The claim's id.
            reason: Why, to be recorded with the decision.
        """
        return resolve.approve(self._session, claim_id, reason)

    @writes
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

    @writes
    def merge_entities(self, entity: Value, into: Value, *, scope: str | None = None) -> Receipt:
        """Treat two entities as one, and adjudicate what that brings together.

        Args:
            entity: The name of one entity.
            into: The name of the entity that it joins.
            scope: Where to write: a rung such as "workspace", or a key such as "user:ada". By default the principal's.
        """
        return merge.merge(self._session, entity, into, scope, undo=False)

    @writes
    def unmerge_entities(self, entity: Value, into: Value, *, scope: str | None = None) -> Receipt:
        """Undo `merge_entities`.

        Args:
            entity: The name of the entity that was merged.
            into: The name of the entity that it joined.
            scope: The rung or key in which they were merged. By default the one that the principal writes to.
        """
        return merge.merge(self._session, entity, into, scope, undo=True)
