"""CSV and its relatives, as spreadsheets save them."""

import csv
import io
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from demur.core.limits import MAX_TURN_CHARS
from demur.core.results import Skipped
from demur.importers import records
from demur.importers.errors import UnusableFileError
from demur.importers.opening import Opener
from demur.importers.products import discord
from demur.importers.rows import Entry, Setting, Talk, attempt

_TITLE_ROWS = 30


class Layout(NamedTuple):
    delimiter: str
    header: list[str]
    lines: int  # up to the end of the header


def find_header(head: str) -> Layout | None:
    """Find the row that names a text column and who speaks. It also tells the delimiter."""
    found = []
    for delimiter in ",;\t|":
        reader = csv.reader(io.StringIO(head), delimiter=delimiter, skipinitialspace=True)
        with suppress(csv.Error):
            for cells in islice(filter(any, reader), _TITLE_ROWS):
                names = {known[1] for cell in cells if (known := records.meaning(cell))}
                speaks = "content" in names and names & {"role", "name", "account", "type"}
                is_turn = ": " in cells[0] and not records.meaning(cells[0])  # of a transcript
                if (speaks or discord.is_package(cells) or ("memory" in names and len(names) > 1)) and not is_turn:
                    found.append(Layout(delimiter, [cell.strip() for cell in cells], reader.line_num))
                    break
    return min(found, key=lambda layout: layout.lines, default=None)


def read(opener: Opener, setting: Setting, layout: Layout) -> Iterator[Entry]:
    header = layout.header
    if twice := [name for name in header if records.meaning(name) and header.count(name) > 1]:
        raise UnusableFileError(f"two columns are called {twice[0]!r}. Rename the one that is not meant.")
    csv.field_size_limit(max(csv.field_size_limit(), 4 * MAX_TURN_CHARS))
    setting.talk = Talk("csv", setting.talk.place)
    with opener() as stream:
        lines = islice(stream, layout.lines, None)
        reader = csv.reader(lines, delimiter=layout.delimiter, skipinitialspace=True, strict=True)
        while True:
            line = layout.lines + reader.line_num + 1
            where = setting.at(f"line {line}")
            try:
                cells = [cell.strip() for cell in next(reader)]
            except StopIteration:
                return
            except csv.Error as error:
                # An open quote swallows the rows after it, so more than this one would be lost.
                if layout.lines + reader.line_num > line:
                    raise UnusableFileError(f"a quote on line {line} is not closed properly. Mend it.") from None
                yield Skipped(where=where, why=f"Its quotes are out of place ({error}).")
                continue
            if any(cells[len(header) :]):
                yield Skipped(where=where, why="It has more cells than the header. Put its text in quotes.")
            elif any(cells) and cells != header:
                yield from attempt(where, records.read, dict(zip(header, cells, strict=False)), setting)
