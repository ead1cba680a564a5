"""From a path to streams of text: a file, or the conversations in an export's zip or folder."""

import io
import json
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path
from typing import TextIO

from demur.core.errors import InvalidInputError
from demur.importers.errors import UnusableFileError

Opener = Callable[[], AbstractContextManager[TextIO]]

SLACK_MEMBERS = r"(?:[^/]*/)?(?:users|org_users|channels|groups)\.json"

_SLACK_DAY = r"\d{4}-\d\d-\d\d\.json"
_MESSENGER = r"message_\d+\.json"
_EXPORTS = (
    r"conversations(?:[-_]\d+)?\.jsonl?",  # ChatGPT and Claude
    r"_chat\.txt|[^/]*WhatsApp[^/]*\.txt",
    _SLACK_DAY,
    _MESSENGER,
    r"result\.json",  # Telegram
    r"c?\d+/messages\.(?:json|csv)",  # Discord
    r"[^/]*Gemini[^/]*/[^/]+\.json",
    r"(?:rollout-[^/]*|[0-9a-f-]{36})\.jsonl",  # Codex and Claude Code
    r"[^/.][^/]*_\d+\.json",  # Messenger's encrypted chats
)


@contextmanager
def readable(path: Path) -> Iterator[None]:
    """Turn whatever makes a file unusable into an error that names it."""
    try:
        yield
    except UnusableFileError as error:
        raise InvalidInputError(f"{path}: {error}") from None
    except OSError as error:
        raise InvalidInputError(f"Cannot read {path}: {error.strerror or error}.") from None
    except UnicodeError:
        raise InvalidInputError(
            f"{path} is not UTF-8 or UTF-16 text. Save it as UTF-8 (in a spreadsheet, as 'CSV UTF-8')."
        ) from None
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise InvalidInputError(f"Cannot unpack {path} ({error}). Download it again, or unzip it first.") from None
    except RecursionError:
        raise InvalidInputError(f"{path}: the JSON is nested too deeply.") from None


def parts(path: Path) -> Iterator[tuple[str, Opener]]:
    """Yield each text to read, with its name if it is one of an export's files."""
    if path.is_dir():
        for name in _conversations(_files(path)):
            yield name, partial(_text, path / name)
        return
    if path.exists() and not path.is_file():
        raise UnusableFileError("it is a pipe or a device, which cannot be read twice. Save it to a file first.")
    with path.open("rb") as file:
        is_zip = file.read(4) in (b"PK\x03\x04", b"PK\x05\x06")
    if not is_zip:
        yield "", partial(_text, path)
        return
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if not re.search(r"/$|^__MACOSX/|\.DS_Store$", name)]
        if "[Content_Types].xml" in names:
            raise UnusableFileError("it is an Office document. Save it as CSV or as plain text.")
        for name in names if len(names) == 1 and not names[0].endswith(".zip") else _conversations(names):
            if archive.getinfo(name).flag_bits & 1:
                raise UnusableFileError("it has a password. Unzip it first.")
            yield name, partial(_text, zipfile.Path(archive, name))


def _conversations(names: list[str]) -> list[str]:
    """Return the files of an export that hold its conversations, in the order in which to read them."""
    for pattern in _EXPORTS:
        if found := [name for name in names if re.fullmatch(rf"(?:.*/)?(?:{pattern})", name, re.IGNORECASE)]:
            members = [name for name in names if pattern is _SLACK_DAY and re.fullmatch(SLACK_MEMBERS, name)]
            # Messenger numbers the files of a chat from the newest.
            return members + sorted(found, key=lambda name: (len(name), name), reverse=pattern is _MESSENGER)
    raise UnusableFileError(
        "it holds no conversations.json, nor the files of another export that demur knows. If the export is in HTML, "
        "ask for it again as JSON. Otherwise unzip it if need be, and name one file to import."
    )


def _files(folder: Path) -> list[str]:
    nearest = [child.name for child in folder.iterdir() if re.fullmatch(_EXPORTS[0], child.name, re.IGNORECASE)]
    return nearest or [path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()]


@contextmanager
def _text(path: Path | zipfile.Path) -> Iterator[TextIO]:
    with path.open("rb") as file:
        encoding = json.detect_encoding(file.read(4))
        file.seek(0)
        with io.TextIOWrapper(file, encoding) as text:
            yield text
