"""The calls that tell a memory something."""

from demur.core.limits import PathLike
from demur.core.metadata import Metadata
from demur.core.results import Consolidated, Ingested, Receipt
from demur.core.validity import TimeLike
from demur.engine.decide import answer
from demur.engine.forget import forget
from demur.engine.maintain import consolidate
from demur.engine.runtime.terms import Value
from demur.engine.write import add, edit, ingest, pending, remember
from demur.engine.write.add import Content
from demur.memory.base import Calls, writes


class Writing(Calls):
    @writes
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
        metadata: Metadata | None = None,
    ) -> Receipt:
        """Store a string, a message or a list of messages, and learn from it.

        Args:
            content: Text, or messages as OpenAI, Anthropic, Gemini, Bedrock or LangChain shape them. Each may carry
                "id", "at", "name" and "metadata".
            id: The source id of a single message. A known id with new text is an edit.
            at: When it was said, unless the message has its own. By default now.
            speaker: Who "I" is in a user's message that has no name. By default the user.
            scope: Where to write: a rung such as "workspace", or a key such as "user:ada". By default the principal's.
            origin: "user", "system", "agent" or "untrusted". By default it follows from each message's role.
            answers: The id of a conflict that the message settles. One that is no clear answer raises
                InvalidInputError and is not stored.
            wait: With False the turn is stored durably at once, and extracted from in the background. See `flush`.
            metadata: A small JSON object to keep with each source. A message's own "metadata" wins, key by key.
        """
        if answers is not None:
            return answer.answer(
                self._session, answers, content, id=id, at=at, speaker=speaker, origin=origin, metadata=metadata
            )
        receipt = add.add(
            self._session,
            content,
            id=id,
            at=at,
            speaker=speaker,
            scope=scope,
            origin=origin,
            wait=wait,
            metadata=metadata,
        )
        return forget.take_back(self._session, receipt)

    @writes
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
        metadata: Metadata | None = None,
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
            metadata: A small JSON object to keep with the source.
        """
        fact = remember.Fact(subject, predicate, object, valid_from, valid_until, negated, evidence)
        return remember.remember(
            self._session, fact, id=id, at=at, scope=scope, origin=origin, replace=replace, metadata=metadata
        )

    @writes
    def edit(self, source_id: str, text: str, *, scope: str | None = None) -> Receipt:
        """Give a source a new revision. Claims that rested on the old one alone leave recall.

        Args:
            source_id: The source's id.
            text: The whole new text.
            scope: The rung or key to look in. By default all that are readable, the one written to first.
        """
        return edit.edit(self._session, source_id, text, scope)

    @writes
    def remove(self, source_id: str, *, scope: str | None = None) -> Receipt:
        """Withdraw a source as evidence. Its text stays in its history.

        Args:
            source_id: The source's id.
            scope: The rung or key to look in. By default all that are readable, the one written to first.
        """
        return edit.remove(self._session, source_id, scope)

    @writes
    def ingest(
        self,
        path: PathLike,
        *,
        scope: str | None = None,
        dry_run: bool = False,
        progress: ingest.Progress | None = None,
        day_first: bool | None = None,
        metadata: Metadata | None = None,
    ) -> Ingested:
        """Add what is new or changed in a chat export.

        Args:
            path: The file of conversations, or an export's zip or folder. Its format is detected.
            scope: Where to write: a rung such as "workspace", or a key such as "user:ada". By default the principal's.
            dry_run: Count what would be added, and store nothing.
            progress: Called with the number of messages done and their total.
            day_first: Whether 03/04/2024 is in April. By default the file's other dates must tell, or it is refused.
            metadata: A small JSON object to keep with each new source. A message's own "metadata" wins, key by key.
        """
        return ingest.ingest(self._session, path, scope, dry_run, progress, day_first=day_first, metadata=metadata)

    def flush(self) -> Receipt:
        """Wait for background extraction, and return what it did for this principal since the last flush."""
        return pending.flush(self._session)

    @writes
    def retry_failed(self) -> Receipt:
        """Extract again from every stored turn that still awaits it."""
        return pending.retry_failed(self._session)

    @writes
    def consolidate(self, *, limit: int | None = None) -> Consolidated:
        """Retry failures, merge duplicates and file suspected conflicts, for what is new since the last run.

        Args:
            limit: The most turns to examine; the next call goes on from there. By default all.
        """
        return consolidate.consolidate(self._session, limit)
