"""Writing a file for a test, and reading it without a store."""

import io
import json
import zipfile

from demur.importers import survey
from demur.importers.rows import Row


def encoded(content):
    text = content if isinstance(content, str | bytes) else json.dumps(content)
    return text.encode() if isinstance(text, str) else text


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, encoded(content))
    return data.getvalue()


def json_lines(*lines):
    return "".join(f"{json.dumps(line)}\n" for line in lines)


def messages_in(path, **options):
    """Return a file's messages as (speaker or voice, time, text)."""
    found = (entry.message for entry in survey(path, **options).entries() if isinstance(entry, Row))
    return [(m.name or m.voice, m.at and m.at.isoformat()[:16], m.text) for m in found]
