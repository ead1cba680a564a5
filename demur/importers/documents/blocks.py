"""Markdown as headings and blocks of plain text, which are the same however the file was marked up or wrapped."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from demur.english.headings import BESIDE, FENCE, as_pair, looks_like_heading

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode as Node

TITLE = 0  # the level of a title that front matter gives

_BOLD = 7  # the level of a line in bold
_SHORT_LINE = 40
_MARKUP = re.compile(r"<!--|</?(?:a|b|br|code|del|em|i|img|ins|kbd|mark|s|small|span|strong|sub|sup|u)\b", re.I)
_KEY_COLUMN = re.compile(r"|(?:key|field|setting|propert(?:y|ie)|attribute|item|parameter|option|fact|what|topic)s?")
_VALUE_COLUMN = re.compile(r"|(?:value|detail|setting|answer|info|information)s?")
_OTHER_COLUMN = re.compile(
    r"(?:description|meaning|purpose|note|use|default|type|port|owner|role|url|host|address|contact|e-?mail"
    r"|phone|version|status|region|team|lead|title|date|time|price|cost|limit|name|action|location|count|size)s?"
    r"|database|language|maintainer|manager|on[- ]call|repo(?:sitory)?|channel|runtime|tier"
    r"|(?:what|when|who|why|how)\b.*"
)
_SITE_KEYS = re.compile(r"title|layout|draft|slug|permalink|weight|id|date|toc|template|(?:sidebar|nav|hide)_\w+")


class Heading(NamedTuple):
    level: int
    text: str


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable(["table", "strikethrough"])


def blocks(markdown: str) -> Iterator[Heading | str]:
    import yaml
    from markdown_it.tree import SyntaxTreeNode

    if front := re.match(r"---[ \t]*\r?\n(.*?)\n---[ \t]*(?:\r?\n|\Z)", markdown, re.DOTALL):
        with suppress(yaml.YAMLError, RecursionError):
            if isinstance(fields := yaml.load(front[1], yaml.BaseLoader), dict):
                markdown = markdown[front.end() :]
                plain = {key: " ".join(value.split()) for key, value in fields.items() if isinstance(value, str)}
                yield Heading(TITLE, plain.get("title", ""))
                yield from (f"{key}: {value}" for key, value in plain.items() if not _SITE_KEYS.fullmatch(key))
    for number, node in enumerate(SyntaxTreeNode(_parser().parse(markdown)).children):
        if node.type == "heading":
            yield Heading(int(node.tag[1]), " ".join(_inline(node).split()))
        elif _is_bold(node) and looks_like_heading(_inline(node)):
            yield Heading(_BOLD if number else 1, _inline(node))
        else:
            yield from filter(str.strip, _block(node))


def _is_bold(node: "Node") -> bool:
    parts = node.children[0].children if node.type == "paragraph" else []
    return [part.type for part in parts if part.children or part.content] == ["strong"]


def _block(node: "Node") -> Iterator[str]:
    from markupsafe import Markup

    match node.type:
        case "paragraph" | "heading":
            yield _unwrapped(_inline(node))
        case "fence" | "code_block":
            yield "\n".join([FENCE, node.content.rstrip().replace(FENCE, "'''"), FENCE])
        case "html_block" if not re.match(r"\s*<(?:script|style)", node.content, re.IGNORECASE):
            yield Markup(node.content).striptags()
        case "table":
            rows = (row for part in node.children for row in part.children)
            yield from _table([[" ".join(_inline(cell).split()) for cell in row.children] for row in rows])
        case "list_item":
            first, *rest = [text for child in node.children for text in _block(child)] or [""]
            marker = f"{node.info}) " if node.info else "- "
            yield from (marker + first if first and not first.startswith(FENCE) else first, *rest)
        case _:
            yield from (text for child in node.children for text in _block(child))


def _inline(node: "Node") -> str:
    match node.type:
        case "text" | "code_inline":
            return node.content
        case "softbreak" | "hardbreak":
            return "\n"
        case "html_inline":  # anything but markup is a placeholder, as in "deploy <service>"
            return " " * node.content.startswith("<br") if _MARKUP.match(node.content) else node.content
        case "s" | "image":  # what is struck out no longer holds
            return ""
    text, address = "".join(map(_inline, node.children)), str(node.attrs.get("href", "") if node.type == "link" else "")
    return f"{text} ({address})" if address.startswith("http") and text and text not in address else text


def _unwrapped(text: str) -> str:
    """Join the lines that only the margin broke."""
    lines = [" ".join(words) for line in text.split("\n") if (words := line.split())]
    parts = lines[:1]
    for before, line in pairwise(lines):
        starts = line[0].isupper()
        is_listed = as_pair(line) and (starts or as_pair(before))
        stands_alone = starts and (len(before) < _SHORT_LINE or as_pair(before)) and len(before.split()) <= 6
        parts += ["\n" if is_listed or stands_alone else " ", line]
    return "".join(parts)


def _table(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    """Write each row so that it can be read alone: as an attribute, or as a thing with its attributes."""
    if not any(rows[0]) and len(rows) > 1:
        rows = rows[1:]  # no row is marked as the header
    first, second, *_ = (cell.lower() for cell in (*rows[0], ""))
    is_narrow, is_keyed = len(rows[0]) == 2, _KEY_COLUMN.fullmatch(first)
    if len(rows[0]) > 1 and _VALUE_COLUMN.fullmatch(second) and (is_narrow or is_keyed):
        yield from ("\n".join([_cell(key, value), *filter(None, rest)]) for key, value, *rest in rows[1:])
    elif is_narrow and not (is_keyed or _OTHER_COLUMN.fullmatch(second)):
        is_data = re.search(r"[\d@]|://", second) or _OTHER_COLUMN.fullmatch(first)  # "Port | 9000" is no header
        yield _cell(*rows[0]) if is_data else BESIDE.join(rows[0])
        yield from (_cell(*row) for row in rows[1:])
    else:
        for name, *values in rows[1:] or rows:
            cells = (_cell(key, value) for key, value in zip(rows[0][1:], values, strict=True) if value)
            yield BESIDE.join([_cell(rows[0][0] or "Row", name), *cells])


def _cell(key: str, value: str) -> str:
    return ": ".join(filter(None, (key.removesuffix(":"), value))).replace(BESIDE, ", ")
