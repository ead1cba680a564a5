"""Whose word weighs more."""

from typing import NamedTuple

from demur.core.records import Assertion
from demur.core.scopes import is_private
from demur.core.statements import Origin


class Authority(NamedTuple):
    personal: bool  # a person or a trusted source stands behind it, and not only an agent
    official: bool  # a `system` fact in a shared scope
    private: bool

    @classmethod
    def of(cls, said: Assertion, *, confirmed: bool) -> "Authority":
        private = is_private(said.scope)
        return cls(said.origin.is_personal or confirmed, said.origin is Origin.SYSTEM and not private, private)

    def __or__(self, other: "Authority") -> "Authority":
        return Authority(
            self.personal or other.personal, self.official or other.official, self.private and other.private
        )

    def outranks(self, other: "Authority") -> bool:
        return (self.personal and not other.personal) or (self.official and other.private)
