"""The scope ladder, principals and the role table.

A scope is named by a key such as `user:ada` or `workspace:acme/eng`.
"""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from urllib.parse import quote

from demur.core.errors import InvalidInputError, PermissionDeniedError, choice
from demur.core.keys.text import required
from demur.core.limits import MAX_NAME_CHARS

GLOBAL = "global"


class Rung(StrEnum):
    SESSION = "session"
    USER = "user"
    AGENT = "agent"
    WORKSPACE = "workspace"
    GLOBAL = "global"


class Role(StrEnum):
    GUEST = "guest"
    MEMBER = "member"
    REVIEWER = "reviewer"
    AUDITOR = "auditor"
    OWNER = "owner"


def rung_of(scope: str) -> Rung:
    kind = scope.partition(":")[0]
    return Rung.SESSION if kind == "group" else Rung(kind)


def is_private(scope: str) -> bool:
    return scope.startswith(("user:", "session:"))


def party_of(scope: str) -> str | None:
    """Return the name of whom "we" means in a scope, or None where it means the speaker.

    A workspace's members speak for it. Those who share a group chat or an agent may have nothing else in common.
    """
    kind, _, name = scope.partition(":")
    return name if kind == Rung.WORKSPACE else None


def breadth(scope: str) -> tuple[int, int]:
    """Order scopes from the narrowest to the widest."""
    return list(Rung).index(rung_of(scope)), -scope.count("/")


def session_scope(user: str, session: str) -> str:
    return f"session:{quote(user, safe='')}/{session}"


def belongs_to(scope: str, user: str) -> bool:
    return scope == f"user:{user}" or scope.startswith(session_scope(user, ""))


@dataclass(frozen=True)
class Principal:
    """Who is calling, as the host program names them."""

    user: str | None = None
    agent: str | None = None
    session: str | None = None
    workspace: str | None = None
    group: bool = False
    scope: str | None = None
    role: str = Role.MEMBER

    def __post_init__(self) -> None:
        object.__setattr__(self, "role", choice(Role, self.role, "role"))
        for field in ("user", "agent", "session", "workspace"):
            if (value := getattr(self, field)) is not None:
                object.__setattr__(self, field, required(value, field, MAX_NAME_CHARS))
        if self.user is None and self.agent is None:
            raise InvalidInputError("No identity was given. Say who is calling with user= or agent=.")
        if self.group and self.session is None:
            raise InvalidInputError("group=True needs session=, the name of the shared conversation.")
        if self.workspace is not None and not all(map(str.strip, self.workspace.split("/"))):
            raise InvalidInputError(f"workspace={self.workspace!r} has an empty part. Write it as 'acme/eng'.")
        if self.role is Role.AUDITOR and self.workspace is None:
            raise InvalidInputError("An auditor needs workspace=, the workspace to audit.")
        if self.scope is not None:
            self.locate(self.scope)

    @property
    def name(self) -> str:
        return self.user or self.agent or ""

    @property
    def author(self) -> str:
        """The name under which writes are recorded. A user and an agent of one name stay apart."""
        return f"user:{self.user}" if self.user is not None else f"agent:{self.agent}"

    @cached_property
    def _rungs(self) -> dict[Rung, str]:
        rungs = {}
        if self.session is not None:
            owner = quote(self.name, safe="") if self.user is not None else "@" + quote(self.name, safe="")
            rungs[Rung.SESSION] = f"group:{self.session}" if self.group else f"session:{owner}/{self.session}"
        if self.user is not None and not self.group:
            rungs[Rung.USER] = f"user:{self.user}"
        if self.agent is not None:
            rungs[Rung.AGENT] = f"agent:{self.agent}"
        if self.workspace is not None:
            rungs[Rung.WORKSPACE] = f"workspace:{self.workspace}"
        return rungs | {Rung.GLOBAL: GLOBAL}

    @cached_property
    def ladder(self) -> tuple[str, ...]:
        """The scopes that this principal reads as one body of belief, narrowest first."""
        rungs = self._rungs
        if self.role is Role.GUEST:
            return tuple(rungs[rung] for rung in (Rung.SESSION, Rung.GLOBAL) if rung in rungs)
        if self.role is Role.AUDITOR:
            return (rungs[Rung.WORKSPACE],)
        path = self.workspace.split("/") if self.workspace else []
        parents = ["workspace:" + "/".join(path[:depth]) for depth in range(1, len(path))]
        return tuple(sorted([*rungs.values(), *parents], key=breadth))

    @property
    def reads_beyond_ladder(self) -> bool:
        return self.role in (Role.OWNER, Role.AUDITOR)

    def may_read(self, scope: str) -> bool:
        if self.role is Role.AUDITOR and scope.startswith(f"{self.ladder[0]}/"):
            return True
        return self.role is Role.OWNER or scope in self.ladder

    def may_write(self, scope: str) -> bool:
        if self.role is Role.OWNER:
            return True
        return self.role is not Role.AUDITOR and scope != GLOBAL and scope in self.ladder

    def may_decide(self, scope: str) -> bool:
        if self.user is None or not self.may_write(scope):
            return False
        return self.role in (Role.OWNER, Role.REVIEWER) or (self.role is Role.MEMBER and is_private(scope))

    def locate(self, scope: object) -> str:
        """Return the key of the scope that a rung's name, or a key, stands for."""
        if isinstance(scope, str):
            kind, _, name = scope.partition(":")
            if name and kind in ("session", "group", "user", "agent", "workspace"):
                return required(scope, "scope", 4 * MAX_NAME_CHARS)
        rung = choice(Rung, scope, "scope")
        if rung in self._rungs:
            return self._rungs[rung]
        if rung is Rung.USER and self.group:
            raise InvalidInputError("A group conversation has no user scope. Use a view without group=True.")
        raise InvalidInputError(f"scope={rung.value!r} needs a principal with {rung.value}=.")

    def target(self, scope: str | None) -> str:
        """Return the key of the scope that a write goes to."""
        if (named := self.scope if scope is None else scope) is not None:
            return self.locate(named)
        if self.role is Role.GUEST and self.session is None:
            raise PermissionDeniedError("A guest writes only to its own session. Give it session=.")
        if self.group or self.role is Role.GUEST:
            return self._rungs[Rung.SESSION]
        return self._rungs[Rung.AGENT if self.user is None else Rung.USER]

    def check_write(self, scope: str) -> None:
        if not self.may_write(scope):
            raise PermissionDeniedError(f"The role {str(self.role)!r} may not write to the scope {scope!r}.", scope)

    def check_decide(self, scope: str, action: str) -> None:
        if self.user is None:
            raise PermissionDeniedError(f"Only a person may {action}: this principal has no user.", scope)
        if not self.may_decide(scope):
            raise PermissionDeniedError(f"The role {str(self.role)!r} may not {action} in the scope {scope!r}.", scope)

    def check_owner(self, action: str) -> None:
        if self.role is not Role.OWNER:
            raise PermissionDeniedError(f"Only the role 'owner' may {action}, since that takes in every scope.")
