"""Where a store is, and which backend opens it."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from demur.core.errors import InvalidInputError, choice
from demur.core.extras import require
from demur.core.keys.text import required
from demur.core.limits import MAX_NAME_CHARS, as_path
from demur.graph.database import Engine
from demur.graph.embedded.snapshot import Snapshot
from demur.graph.embedded.store import EmbeddedStore, MemoryStore
from demur.graph.store import Store

_URL = re.compile(r"([a-zA-Z][\w+.-]+)://")
_DEFAULT_TENANT = "default"


@dataclass(frozen=True, slots=True)
class Location:
    folder: Path | None = None
    url: str | None = field(default=None, repr=False)  # it may hold a password
    tenant: str = _DEFAULT_TENANT
    engine: Engine | None = None
    read_only: bool = False

    @classmethod
    def of(cls, path: object, tenant: object, engine: object, read_only: bool) -> "Location":
        chosen = None if engine is None else choice(Engine, engine, "engine")
        if isinstance(path, str) and (scheme := _URL.match(path)):
            if scheme[1] not in ("postgresql", "postgres"):
                raise InvalidInputError(f"A store is a folder or a postgresql:// URL, not a {scheme[0]} one.")
            if chosen is not None:
                raise InvalidInputError("engine= chooses how a folder is kept, and does not go with PostgreSQL.")
            name = _DEFAULT_TENANT if tenant is None else required(tenant, "tenant", MAX_NAME_CHARS)
            return cls(url=path, tenant=name, read_only=read_only)
        if isinstance(path, os.PathLike) and str(path).startswith(("postgresql:", "postgres:")):
            raise InvalidInputError("Give a PostgreSQL URL as a string, not as a Path.")
        if tenant is not None:
            raise InvalidInputError("tenant= goes with a postgresql:// URL. A folder is one tenant.")
        if path is None and read_only:
            raise InvalidInputError("read_only=True needs the path of a store.")
        return cls(None if path is None else as_path(path, "path"), engine=chosen, read_only=read_only)

    def __str__(self) -> str:
        return f"PostgreSQL tenant {self.tenant!r}" if self.url else str(self.folder or "a store in memory")

    @property
    def key(self) -> object:
        """What openings of one store in a process have in common, or None if each stands alone."""
        if self.url:
            return self.url, self.tenant, self.read_only
        return None if self.read_only else self.folder

    def open(self, embedder: Callable[[], str]) -> Store:
        """`embedder` is called for the model to record, if the store is new."""
        if self.url:
            require("psycopg", "postgres")
            from demur.graph.postgres import PostgresStore

            return PostgresStore(self.url, self.tenant, None if self.read_only else embedder)
        if self.folder is None:
            return MemoryStore(self.engine, embedder())
        return (
            Snapshot(self.folder, self.engine) if self.read_only else EmbeddedStore(self.folder, self.engine, embedder)
        )
