"""What all results share: they are frozen, and show themselves as text and in a notebook."""

from functools import cache
from typing import get_args, get_origin

from pydantic import BaseModel, ConfigDict

from demur.core.hooks import as_html, as_text
from demur.core.listing import Listing


class Result(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    def model_post_init(self, _: object) -> None:
        for name, kind in _listed(type(self)):
            self.__dict__[name] = Listing(kind, self.__dict__[name])

    def __repr__(self) -> str:
        return as_text(self)

    def __str__(self) -> str:
        return repr(self)

    def _repr_html_(self) -> str:
        return as_html(self)


@cache
def _listed(model: type[Result]) -> list[tuple[str, type[Result]]]:
    """Return the fields that are lists of results, each with the type of its items."""
    lists = (
        (name, get_args(f.annotation)[0]) for name, f in model.model_fields.items() if get_origin(f.annotation) is list
    )
    return [(name, kind) for name, kind in lists if isinstance(kind, type) and issubclass(kind, Result)]
