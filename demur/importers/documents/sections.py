"""A document split at its headings, with the subject of each section worked out."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from demur.core.keys.text import CHUNK_CHARS, chunks, clean, normal
from demur.core.prompt_block import without_blocks
from demur.english import headings
from demur.english.headings import BELOW, FENCE, WITHIN
from demur.importers.documents.blocks import TITLE, Heading, blocks

_HEADING_CHARS = 120
_LONGEST_BLOCK = 20_000

Trail = tuple[Heading, ...]


@dataclass(frozen=True, slots=True)
class Section:
    heading: str  # with those above it
    text: str  # a line for its subject, then its body


def sections(markdown: str, file: Path) -> list[Section]:
    found = _outline(without_blocks(clean(markdown).replace("\0", "")))
    keys = [_keys("\n".join(body)) for _, body in found]
    openings = [_opening(trail, file, is_apart=False) for trail, _ in found]
    # Where two sections give one attribute, each speaks of what its own heading names.
    given = Counter(
        (opening.partition(BELOW)[0], key) for opening, own in zip(openings, keys, strict=True) for key in set(own)
    )
    result = []
    for (trail, body), opening, own in zip(found, openings, keys, strict=True):
        if any(given[opening.partition(BELOW)[0], key] > 1 for key in own):
            opening = _opening(trail, file, is_apart=True)
        heading = BELOW.join(dict.fromkeys(heading.text for heading in trail))
        # An attribute with several values is known for one only if they are read together.
        room = CHUNK_CHARS - len(opening) - 2 if len(set(own)) == len(own) else _LONGEST_BLOCK
        result += [Section(heading, f"{opening}\n\n{part}") for part in _parts(body, room)]
    return result


def _outline(markdown: str) -> list[tuple[Trail, list[str]]]:
    found: list[tuple[Trail, list[str]]] = [((), [])]
    for block in blocks(markdown):
        if isinstance(block, str):
            found[-1][1].append(block)
        elif block.text:
            above = (heading for heading in found[-1][0] if heading.level < block.level)
            found.append(((*above, Heading(block.level, block.text[:_HEADING_CHARS])), []))
            found[-1][1].extend([block.text] if len(block.text) > _HEADING_CHARS else [])
    # A heading with nothing under it may itself say something.
    for (trail, body), (below, _) in pairwise([*found, ((), [])]):
        if trail and not body and len(below) <= len(trail):
            body.append(trail[-1].text)
    return [(trail, body) for trail, body in found if body]


def _keys(body: str) -> list[tuple[str, str]]:
    return [(normal(pair.row), normal(pair.key)) for pair in headings.pairs_in(body, headings.prose_lines(body))]


def _opening(trail: Trail, file: Path, *, is_apart: bool) -> str:
    """Return the subject, and the headings below it. With `is_apart`, each telling heading narrows the subject."""
    if len(trail) > 1 and trail[0].level == TITLE and trail[1].level == 1 and not headings.is_topic(trail[1].text):
        trail = trail[1:]  # a page's title repeats its heading, with the name of the site
    names = [re.sub(r" [/›] ", ", ", headings.name_in(heading.text)) for heading in trail]
    titles = [name for name, heading in zip(names, trail, strict=True) if heading.level <= 1]
    filed = [headings.name_in(re.sub(r"[-_\s/›]+", " ", clean(part)).strip()) for part in (file.stem, file.parent.name)]
    things = list(filter(headings.is_thing, names))
    members = names[len(titles) :][:1] if headings.is_collection([*titles, filed[0]][0]) else []
    candidates = [*titles, *things[:1], filed[0], *members, filed[1]]
    title = next((name for name in candidates if not headings.is_topic(name)), [*titles, filed[0] or file.name][0])
    subject, below = [title], list[str]()
    for name in names[names.index(title) + 1 if title in names else 0 :]:
        if headings.is_thing(name) or headings.is_part(name) or (is_apart and not headings.is_plain(name)):
            subject.append(name)
        else:
            below.append(name)
    return BELOW.join([WITHIN.join(dict.fromkeys(subject)), *below])


def _parts(body: Sequence[str], room: int) -> Iterator[str]:
    """Pack blocks into parts that are searched as one stretch each, so that each is found by its headings."""
    part = ""
    for block in (piece for whole in body for piece in _bounded(whole)):
        if part and len(part) + len(block) >= room and not (part.endswith(":") and len(part) < room):
            yield part
            part = ""
        part = f"{part}\n{block}" if part else block
    yield part


def _bounded(block: str) -> list[str]:
    if len(block) <= _LONGEST_BLOCK:
        return [block]
    fence = [FENCE] * block.startswith(FENCE)
    text = block.removeprefix(FENCE).removesuffix(FENCE)
    return ["\n".join([*fence, text[start:end].strip(), *fence]) for start, end in chunks(text)]
