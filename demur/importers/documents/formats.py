"""Each kind of file as Markdown, through a library."""

import io
import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

from demur.core.errors import DemurError, InvalidInputError
from demur.core.extras import require
from demur.english.headings import looks_like_heading

_EXTRA = "documents"
_NOT_CONTENT = "head, title, script, style, nav, template, noscript, svg, button, body > footer, [hidden]"
_UNSEEN = re.compile(r"display: *none|visibility: *hidden")
_WORD_STYLES = "p[style-name='Title'] => title:fresh"
_PAGE_NUMBER = re.compile(r"(?:page )?\d+(?: ?(?:of|/) ?\d+)?", re.IGNORECASE)
_HEADING_SIZE = 1.1  # times that of the body


def decoded(data: bytes) -> str:
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeError:
        raise InvalidInputError("It is not UTF-8 or UTF-16 text. Save it as UTF-8.") from None


def _from_html(data: bytes | str) -> str:
    page = require("bs4", _EXTRA).BeautifulSoup(data, "html.parser")
    title = page.title.get_text(" ", strip=True) if page.title else ""
    for element in [*page.select(_NOT_CONTENT), *page.find_all(style=_UNSEEN)]:
        element.extract()
    for row in page.select("table tr:first-child"):
        # Row headers would make a first row that is data pass for the names of the columns.
        for cell in row.find_all("th") if row.td else ():
            cell.name = "td"
    converter = require("markdownify", _EXTRA).MarkdownConverter(heading_style="atx", escape_misc=True, strip=["img"])
    text: str = converter.convert_soup(page.main or page)
    return f"---\ntitle: {json.dumps(title, ensure_ascii=False)}\n---\n{text}" if title else text


def _from_word(data: bytes) -> str:
    mammoth = require("mammoth", _EXTRA)
    no_images = mammoth.images.img_element(lambda _: {})
    page = mammoth.convert_to_html(io.BytesIO(data), style_map=_WORD_STYLES, convert_image=no_images).value
    if "<title>" in page:  # Word's title stands above its headings
        page = re.sub(r"<(/?)h([1-5])>", lambda tag: f"<{tag[1]}h{int(tag[2]) + 1}>", page)
    return _from_html(re.sub(r"<(/?)title>", r"<\1h1>", page))


def _escaped(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>#|&~=])", r"\\\1", " ".join(text.split()))


def _on_page(page: Any) -> Iterator[tuple[float, float, float, str]]:
    """Yield the top, the bottom, the size of type and the Markdown of each line and each table."""
    rest = page
    for table in page.find_tables():
        rows = [[_escaped(cell or "") for cell in row] for row in table.extract()]
        if len(rows[0]) > 1:
            rest = rest.outside_bbox(table.bbox, strict=False)
            lines = (f"| {' | '.join(row)} |" for row in (rows[0], ["-"] * len(rows[0]), *rows[1:]))
            yield table.bbox[1], table.bbox[3], 0, "\n".join(lines)
    for line in rest.extract_text_lines(x_tolerance_ratio=0.15):
        at_edge = not 0.1 < line["top"] / page.height < 0.9
        if not (at_edge and _PAGE_NUMBER.fullmatch(line["text"])):
            size = round(min(character["size"] for character in line["chars"]))
            text = re.sub("^[•◦▪] ?", "- ", _escaped(line["text"]))
            is_bold = looks_like_heading(text) and all("bold" in c["fontname"].lower() for c in line["chars"])
            yield line["top"], line["bottom"], size, f"**{text}**" if is_bold else text
    page.close()


def _from_pdf(data: bytes) -> str:
    """A PDF has no structure but its looks: larger or bold type is a heading, and a gap ends a paragraph."""
    with require("pdfplumber", _EXTRA).open(io.BytesIO(data)) as pdf:
        lines = [line for page in pdf.pages for line in sorted(_on_page(page))]
    if not lines:
        raise InvalidInputError("It has no text. If it is a scan, run OCR on it first.")
    amounts = Counter[float]()
    for *_, size, text in lines:
        amounts[size] += len(text) if size else 0
    body = min(size for size, amount in amounts.items() if amount >= max(amounts.values()) / 2)
    if _heads(lines[0][3], lines[1][3] if len(lines) > 1 else "") and max(amounts) == body:
        lines[0] = (*lines[0][:3], f"**{lines[0][3]}**")  # all is in one size, and this reads as its title
    levels = sorted((size for size in amounts if size > body * _HEADING_SIZE), reverse=True)
    parts, last_bottom, last_size = [""], 0.0, -1.0
    for top, bottom, size, text in lines:
        continues = size == last_size and top - last_bottom < size * 0.8
        if size in levels:
            parts.append(f" {text}" if continues else f"\n\n{'#' * min(levels.index(size) + 1, 6)} {text}")
        else:
            is_apart = not (continues and size) or text.startswith("**") or parts[-1].endswith("**")
            parts.append(f"\n\n{text}" if is_apart else f"\n{text}")
        last_bottom, last_size = bottom, size
    return "".join(parts)


def _from_text(data: bytes) -> str:
    """Plain text is indented for looks, not to mark code, and a short line after a gap is a heading."""
    lines = [line.strip().replace("<", r"\<") for line in decoded(data).strip().splitlines()]
    for number, (before, line, after) in enumerate(zip(["", *lines], lines, [*lines[1:], ""], strict=False)):
        if not before and _heads(line, after):
            lines[number] = f"{'##' if number else '#'} {line}"
    return "\n".join(lines)


def _heads(line: str, after: str) -> bool:
    """It is neither underlined, nor the start of a sentence or of a list of such lines."""
    is_set_off = (
        not after or after.startswith(("- ", "* ", "1")) or (after[0].isupper() and not looks_like_heading(after))
    )
    return looks_like_heading(line) and is_set_off


_READERS: dict[str, Callable[[bytes], str]] = {
    ".md": decoded,
    ".markdown": decoded,
    ".mdx": decoded,
    ".txt": _from_text,
    ".html": _from_html,
    ".htm": _from_html,
    ".pdf": _from_pdf,
    ".docx": _from_word,
}
SUFFIXES = tuple(_READERS)


def as_markdown(data: bytes, suffix: str) -> str:
    try:
        return _READERS[suffix.lower()](data)
    except DemurError:
        raise
    except Exception as error:  # each library has errors of its own for a damaged file
        raise InvalidInputError(f"It is damaged, has a password, or is no {suffix} file ({error!r:.200}).") from error
