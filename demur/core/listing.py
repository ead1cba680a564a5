"""The list that every listing call returns."""

import textwrap
from collections.abc import Iterable
from datetime import datetime
from enum import Enum
from typing import TYPE_CHECKING, Any, SupportsIndex, TypeVar, overload

from pydantic import BaseModel

from demur.core.hooks import as_html

if TYPE_CHECKING:
    import pandas

T = TypeVar("T")

ROWS_SHOWN = 50  # in a notebook


def _plain(value: Any) -> Any:
    if isinstance(value, BaseModel):
        return _plain(value.model_dump())
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return value.value if isinstance(value, Enum) else value


class Listing(list[T]):
    """A list of results that converts to a DataFrame, which has its columns even when it has no rows."""

    def __init__(self, kind: type[BaseModel] | Iterable[str], items: Iterable[T] = ()) -> None:
        super().__init__(items)
        self.columns = list(kind.model_fields) if isinstance(kind, type) else list(kind)
        self._kind = kind if isinstance(kind, type) else self.columns

    @overload
    def __getitem__(self, index: SupportsIndex) -> T: ...

    @overload
    def __getitem__(self, index: slice) -> "Listing[T]": ...

    def __getitem__(self, index: SupportsIndex | slice) -> "T | Listing[T]":
        if isinstance(index, slice):
            return Listing(self._kind, super().__getitem__(index))
        return super().__getitem__(index)

    def to_pandas(self) -> "pandas.DataFrame":
        import pandas

        frame = pandas.DataFrame(list(map(_plain, self)), columns=self.columns)
        fields = self._kind.model_fields if isinstance(self._kind, type) else {}
        for name in self.columns:
            # Times with different offsets, or none at all, would stay objects, which neither sort nor plot as times.
            declared = name in fields and fields[name].annotation in (datetime, datetime | None)
            if declared or pandas.api.types.infer_dtype(frame[name]) == "datetime":
                frame[name] = pandas.to_datetime(frame[name], utc=True).dt.as_unit("us")
        return frame

    def __repr__(self) -> str:
        return "[" + textwrap.indent(",\n".join(map(repr, self)), " ")[1:] + "]"

    def _repr_pretty_(self, printer: Any, _: bool) -> None:
        rest = len(self) - ROWS_SHOWN
        printer.text(repr(self[:ROWS_SHOWN]) + (f"\nand {rest:,} more" if rest > 0 else ""))

    def _repr_html_(self) -> str:
        return as_html(self)
