"""An entry of Google Takeout's "My Activity" for Gemini: a prompt, and the reply as HTML."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from markupsafe import Markup

from demur.core.errors import InvalidInputError
from demur.core.results import Skipped
from demur.importers.rows import ATTACHMENT, NOTICE, Entry, Setting, said
from demur.importers.shapes import fields_of, list_of

_PROMPTED = r"(?:Prompted|Asked|Said|Submitted query|Hiciste la petición|Υποβλήθηκε το ερώτημα)(?:\s+|$)"
_LABELLED = r"(?:[^\s:：]+\s){0,2}[^\s:：]+\s?[:：]\s*"  # as most other languages have it: "Has dicho: "
_ACTIVITY = r"(?:Created|Used|Gave|Selected|Answered|Added|Cleared)\b"


def recognises(fields: Mapping[str, Any], setting: Setting) -> bool:
    return {"title", "time"} <= fields.keys() and re.search("Gemini|Bard", str(fields.get("header"))) is not None


def read(where: str, fields: Mapping[str, Any], setting: Setting) -> Iterator[Entry]:
    title, at = str(fields["title"]).lstrip(), setting.time(fields["time"], where)
    link = re.search(r"gemini\.google\.com/app/(\w+)", str((fields.get("titleUrl"), fields.get("details"))))
    talk = setting.talk_in("gemini", f"gemini/{link[1] if link else at and at.date()}")
    reply = "\n".join(_text(str(fields_of(item).get("html", ""))) for item in list_of(fields.get("safeHtmlItem")))
    label = re.match(_PROMPTED, title)
    if label is None and (not reply or re.match(_ACTIVITY, title)):
        yield Skipped(where=where, why=NOTICE)
        return
    if (label := label or re.match(_LABELLED, title)) is None:
        raise InvalidInputError(
            "Its prompt cannot be told from Google's label. Export with the account set to English."
        )
    if has_files := bool(fields.get("attachedFiles")):
        yield Skipped(where=where, why=ATTACHMENT)
    yield from said(where, talk, {"role": "user", "content": title[label.end() :], "at": at})
    if reply:
        yield from said(where, talk, {"role": "assistant", "content": reply, "at": at}, untrusted=has_files)


def _text(html: str) -> str:
    blocks = re.split(r"<br\s*/?>|</(?:p|li|h\d|tr|pre|div|blockquote)>|\n", re.sub(r"</t[dh]>", " ", html))
    return "\n".join(filter(None, (Markup(block).striptags() for block in blocks)))
