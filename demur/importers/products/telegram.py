"""A message in Telegram Desktop's JSON export, of one chat or of an account."""

from collections.abc import Iterator, Mapping
from typing import Any

from demur.core.results import Skipped
from demur.importers.rows import ATTACHMENT, NOTICE, Entry, Setting, named, said, tidy_id
from demur.importers.shapes import fields_of, list_of

_MEDIA = {"photo", "file", "poll", "location_information", "contact_information"}


def recognises(fields: Mapping[str, Any], setting: Setting) -> bool:
    is_marked = fields.keys() & {"date_unixtime", "text_entities"} or (
        fields.get("type") in ("message", "service") and fields.keys() & {"from_id", "actor"}
    )
    has_spans = "from" in fields and any(map(fields_of, list_of(fields.get("text"))))
    return "date" in fields and bool(is_marked or has_spans)


def chats(account: Mapping[str, Any]) -> list[Any]:
    return [chat for key in ("chats", "left_chats") for chat in list_of(fields_of(account.get(key)).get("list"))]


def read(where: str, fields: Mapping[str, Any], setting: Setting) -> Iterator[Entry]:
    chat, talk = setting.heading, setting.talk_in("telegram", setting.talk.name)
    if fields.get("type") == "service":
        yield Skipped(where=where, why=NOTICE)
        return
    text = "".join(map(_span, list_of(fields.get("text")) or [fields.get("text") or ""]))
    if has_media := fields.keys() & _MEDIA:
        yield Skipped(where=where, why=ATTACHMENT)
    if has_media and not text:
        return
    sender = str(fields.get("from_id", ""))
    is_bot = chat.get("type") == "bot_chat" and sender.removeprefix("user") == tidy_id(chat.get("id"))
    is_bot |= "inline_bot_buttons" in fields  # in a group, nothing else marks one
    speaker = named(fields.get("via_bot") or fields.get("from") or sender, is_bot or fields.get("via_bot"))
    # What was forwarded is someone else's words, from outside the chat.
    if is_forwarded := fields.get("forwarded_from", fields.get("from")) != fields.get("from"):
        speaker = {"role": "tool", "name": fields["forwarded_from"] or "forwarded"}
    at = setting.time(fields.get("date_unixtime") or fields["date"], where)  # "date" is the exporter's local time
    yield from said(
        where, talk, {**speaker, "content": text, "id": tidy_id(fields.get("id")), "at": at}, untrusted=is_forwarded
    )


def _span(span: object) -> str:
    """Return a stretch of text, which is an object if it is formatted."""
    if not isinstance(span, Mapping):
        return str(span)
    text = str(span.get("text", ""))
    if span.get("type") == "blockquote":
        return "\n".join(f"> {line}" for line in text.split("\n"))
    return f"~~{text}~~" if span.get("type") == "strikethrough" else text
