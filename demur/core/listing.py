"""The list that every listing call returns."""

from collections.abc import Iterable
from enum import Enum
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import BaseModel

if TYPE_CHECKING:
    import pandas

T = TypeVar("T")


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_plain, value))
    return value.value if isinstance(value, Enum) else value


class Listing(list[T]):
    """A list of results that converts to a DataFrame, which has its columns even when it has no rows."""

    def __init__(self, kind: type[BaseModel] | Iterable[str], items: Iterable[T] = ()) -> None:
        super().__init__(items)
        self.columns = list(kind.model_fields) if isinstance(kind, type) else list(kind)

    def to_pandas(self) -> "pandas.DataFrame":
        import pandas

        rows = [_plain(item.model_dump()) if isinstance(item, BaseModel) else item for item in self]
        frame = pandas.DataFrame(rows, columns=self.columns)
        for name in self.columns:
            # Times with different offsets would stay objects, which neither sort nor plot as times.
            if pandas.api.types.infer_dtype(frame[name]) == "datetime":
                frame[name] = pandas.to_datetime(frame[name], utc=True)
        return frame
