"""How results ask to be shown. `views` registers the answers, so that nothing here depends on it."""

from functools import singledispatch


@singledispatch
def as_text(value: object) -> str:
    raise TypeError(f"No view is registered for {type(value).__name__}.")


@singledispatch
def as_html(value: object) -> str:
    raise TypeError(f"No view is registered for {type(value).__name__}.")
