"""The facts of a document's section. The reader overlooks line breaks, so it is given one line at a time."""

from collections.abc import Sequence

from demur.core.keys.text import Span, overlap
from demur.english.headings import BESIDE, as_pair, prose_lines
from demur.models.linking.inputs import Stretch
from demur.models.linking.reader import Reader


def split_section(reader: Reader, text: str, known: Sequence[Span]) -> list[Stretch]:
    """An attribute is one fact. The line of headings has none, and a row of many cells meets others in slots alone."""
    lines = [(start, text[start:end]) for start, end in prose_lines(text) if start and BESIDE not in text[start:end]]
    stated = [[(a - at, b - at) for a, b in known if overlap((a, b), (at, at + len(line)))] for at, line in lines]
    facts = []
    for (at, line), spans, found in zip(lines, stated, reader.split([line for _, line in lines], stated), strict=True):
        whole = (0, len(line))
        if (pair := as_pair(line)) and whole in spans:
            value = line.rindex(pair[1])
            found = [Stretch(whole, (value, value + len(pair[1])), v) for v in reader.vectors(line, [whole]).values()]
        facts += [Stretch(_moved(f.span, at), f.value and _moved(f.value, at), f.vector) for f in found]
    return facts


def _moved(span: Span, by: int) -> Span:
    return span[0] + by, span[1] + by
