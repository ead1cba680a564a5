"""The pieces of the HTML views. Text is escaped unless it is already `Html`.

Styles are inline, since notebook viewers drop style sheets. Colours are translucent and text keeps the
notebook's own colour, so that one view suits light and dark themes.
"""

from collections.abc import Iterable, Sequence
from html import escape

from demur.views.display import plain

_GREEN, _RED, _AMBER, _GREY = "34,160,100", "230,70,70", "230,160,20", "128,128,128"
_TINTS = {
    **dict.fromkeys(("active", "resolved", "kept"), _GREEN),
    **dict.fromkeys(("disputed", "open", "withheld", "refused"), _RED),
    **dict.fromkeys(("suspected", "outranked", "quarantined", "upcoming", "outdated", "likely"), _AMBER),
}
_CELL = f"text-align:left;vertical-align:top;padding:5px 14px 5px 6px;border-bottom:1px solid rgba({_GREY},.25)"


class Html(str):
    """Markup, as against text."""


def joined(parts: Iterable[str]) -> Html:
    return Html(" ".join(part if isinstance(part, Html) else escape(plain(part)) for part in parts if part))


def element(name: str, style: str, *parts: str) -> Html:
    return Html(f'<{name} style="{style}">{joined(parts)}</{name}>')


def line(*parts: str) -> Html:
    return element("div", "margin:2px 0", *parts)


def strong(text: str) -> Html:
    return element("b", "font-weight:600", text)


def faint(text: str) -> Html:
    return element("span", "display:inline-block;opacity:.7;font-size:.9em", text)


def unbroken(text: str) -> Html:
    return element("span", "white-space:nowrap", text)


def badge(word: str) -> Html:
    style = f"background:rgba({_TINTS.get(word, _GREY)},.22);border-radius:1em;padding:0 8px"
    return element("span", f"{style};display:inline-block;margin:1px 0;font-size:.9em", word.replace("_", " "))


def card(status: str, *parts: str) -> Html:
    tint = _TINTS.get(status, _GREY)
    style = f"border-left:3px solid rgb({tint});background:rgba({tint},.07);padding:6px 12px;margin:6px 0"
    return element("div", style, *parts)


def table(columns: Sequence[str], rows: Iterable[Iterable[str]]) -> Html:
    def row(kind: str, cells: Iterable[str]) -> Html:
        return element("tr", "background:none", *(element(kind, _CELL, cell) for cell in cells))

    style = "border-collapse:collapse;table-layout:auto;margin:4px 0;color:inherit;font-size:inherit"
    return element("table", style, row("th", columns), *(row("td", cells) for cells in rows))


def framed(*parts: str) -> str:
    """Wrap a whole view. The classes keep MathJax from reading "$5 or $6" as a formula."""
    style = "line-height:1.45;max-width:72em;overflow-wrap:break-word;overflow-x:auto"
    return f'<div class="tex2jax_ignore mathjax_ignore" style="{style}">{joined(parts)}</div>'
