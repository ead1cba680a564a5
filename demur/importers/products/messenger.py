"""A message in Meta's downloads of Messenger and Instagram, or of Messenger's end-to-end encrypted chats."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from demur.core.results import Skipped
from demur.importers.rows import ATTACHMENT, NOTICE, Entry, Setting, named, said

_MEDIA = ("photos", "videos", "audio_files", "files", "gifs", "sticker", "share", "media")
_SPOKEN = (None, "Generic", "Share", "text", "link", "media")
_NOTICES = (
    r"(?:Liked a message|(?:{0} )?[Rr]eacted \S+ to your message|{0} (?:sent an? (?:attachment|photo|link|video|GIF"
    r"|sticker|voice message|live location)|unsent a message|(?:left|created|joined) the (?:group|call|video chat)"
    r"|(?:added|removed) .+ (?:to|from) the group|named the group .+|changed the (?:group photo|theme.*)"
    r"|set (?:the|your|his|her|their) (?:own )?(?:nickname|emoji|quick reaction) .+|pinned a message))[. ]*"
)


def recognises(fields: Mapping[str, Any], setting: Setting) -> bool:
    is_encrypted = {"senderName", "timestamp"} <= fields.keys() and (
        "isUnsent" in fields or "threadName" in setting.heading
    )
    is_plain = {"sender_name", "timestamp_ms"} <= fields.keys() and not fields.keys() & {"text", "message"}
    return "role" not in fields and (is_encrypted or is_plain)


def read(where: str, fields: Mapping[str, Any], setting: Setting) -> Iterator[Entry]:
    talk = setting.talk_in("messenger", setting.talk.name)
    speaker = named(_mended(fields.get("sender_name") or fields.get("senderName")))
    text = _mended(fields.get("content") or fields.get("text"))
    has_media = any(fields.get(key) for key in _MEDIA)
    # The app's own sentences stand where a person's would, and name the sender.
    actor = f"(?:You|{re.escape(speaker['name'])}|{re.escape(speaker['name'].split()[0])})"
    is_event = fields.get("is_unsent") or fields.get("isUnsent") or "call_duration" in fields
    if is_event or fields.get("type") not in _SPOKEN or re.fullmatch(_NOTICES.format(actor), text):
        yield Skipped(where=where, why=ATTACHMENT if has_media else NOTICE)
        return
    if has_media:
        yield Skipped(where=where, why=ATTACHMENT)
    if text or not has_media:
        at = setting.time(fields.get("timestamp_ms") or fields.get("timestamp"), where)
        yield from said(where, talk, {**speaker, "content": text, "at": at})


def _mended(value: object) -> str:
    """Meta writes each byte of UTF-8 as a character of its own, so that "é" comes as "Ã©"."""
    text = "" if value is None else str(value)
    with suppress(UnicodeError):
        return text.encode("latin-1").decode()
    return text
