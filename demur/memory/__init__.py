"""Memory: the facade. Its calls are grouped in this folder, and each hands over to one use case in `engine`."""

import inspect
from collections.abc import Callable, Collection, Sequence
from typing import Any, Literal, Self, TypeVar

from demur.core.limits import PathLike, positive
from demur.core.ontology import Ontology
from demur.core.scopes import Principal
from demur.core.validity import TimeLike
from demur.engine.maintain import backup
from demur.engine.runtime.opening import open_handle
from demur.engine.runtime.retry import retried
from demur.engine.runtime.session import Policy, Session
from demur.extraction.base import Extractor
from demur.graph.location import Location
from demur.memory.deciding import Deciding
from demur.memory.operating import Operating
from demur.memory.reading import Reading
from demur.memory.syncing import Syncing
from demur.memory.writing import Writing
from demur.models.bundle import Models
from demur.models.linking.judge import Linker
from demur.views import story
from demur.views.review import Review
from demur.views.tools import Tool, make_tools

C = TypeVar("C", bound=type)


def _as_one_class(facade: C) -> C:
    """Make the groups' calls the facade's own, so that help(), pickle and a TypeError all say `Memory.add`."""
    for group in facade.__bases__:
        for name, call in vars(group).items():
            if not name.startswith("_"):
                for function in (call, inspect.unwrap(call)):
                    function.__module__, function.__qualname__ = facade.__module__, f"{facade.__name__}.{name}"
                setattr(facade, name, call)
    return facade


@_as_one_class
class Memory(Writing, Syncing, Reading, Deciding, Operating):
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
        extractor: A litellm model's name, or an Extractor such as an LLMExtractor. By default the LocalExtractor.
        embedder: For a new store: the name of a sentence-transformers or litellm model, or an object with a method
            `embed(texts)`. By default all-MiniLM-L6-v2.
        ontology: Your own predicates and entity types.
        policies: What settles contradictions: "self_update" (the default), "newest", or functions that take a Conflict
            and return a claim id, "both", "neither" or None to pass. [] leaves all to a person.
        clock: A function that gives record time. By default the system's clock.
        trusted_tools: The names of tools whose results are believed, with the origin "system".
        exclude_sessions: Patterns such as "cron-*". Nothing said in a session that matches is stored.
        linker: What judges how facts bear on earlier ones: a Linker, a litellm model's name, or False to link none.
            By default the extractor's language model if it has one, and otherwise the local model.
        models: A Models with replacements for any of the local models.
        max_loaded_scopes: How many scopes the process keeps in memory, beside those in use. By default 128.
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
        embedder: Any = None,
        ontology: Ontology | None = None,
        policies: Sequence[str | Policy] | None = None,
        clock: Callable[[], TimeLike] | None = None,
        trusted_tools: Collection[str] | None = None,
        exclude_sessions: Collection[str] | None = None,
        linker: Linker | str | Literal[False] | None = None,
        models: Models | None = None,
        max_loaded_scopes: int | None = None,
    ) -> None:
        principal = Principal(user, agent, session, workspace, group, scope, role)
        capacity = None if max_loaded_scopes is None else positive(max_loaded_scopes, "max_loaded_scopes")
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
        if capacity is not None:
            handle.vault.capacity = capacity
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

    def tools(self) -> list[Tool]:
        """Return functions for a model to call as this principal, each with its JSON schema as `.schema`."""
        return make_tools(self)

    def review(self) -> Any:
        """Return a notebook widget whose buttons `resolve` conflicts. It needs the `notebook` extra."""
        return Review(self).widget


def sample() -> Memory:
    """Return a new Memory, held in memory, with a small team's story in it: something to try every call on."""
    memory: Memory = story.tell(Memory)
    return memory
