"""A message from Discord: in its data package, from its API, or as DiscordChatExporter writes JSON."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import PurePosixPath
from typing import Any

from demur.core.results import Skipped
from demur.importers.rows import ATTACHMENT, NOTICE, Entry, Setting, named, said, tidy_id
from demur.importers.shapes import fields_of, list_of

_SPOKEN = "Default Reply ChatInputCommand ContextMenuCommand 0 19 20 23".split()
_MEDIA = ("attachments", "embeds", "stickers", "sticker_items", "message_snapshots", "forwardedMessage")


def is_package(keys: Iterable[str]) -> bool:
    """Tell whether these are the fields of the data package, which holds only its owner's messages."""
    return {key.strip().lower() for key in keys} >= {"id", "timestamp", "contents", "attachments"}


def recognises(fields: Mapping[str, Any], setting: Setting) -> bool:
    author = fields_of(fields.get("author"))
    is_marked = author.keys() & {"discriminator", "global_name"} or ("guild" in setting.heading and author)
    return is_package(fields) or bool("content" in fields and is_marked)


def read(where: str, fields: Mapping[str, Any], setting: Setting) -> Iterator[Entry]:
    channel = ""
    if is_package(fields):
        channel, fields = PurePosixPath(setting.file).parent.name, {key.lower(): value for key, value in fields.items()}
    talk = setting.talk_in("discord", f"discord/{channel}" if channel else None)
    if str(fields.get("type", "Default")) not in _SPOKEN:
        yield Skipped(where=where, why=NOTICE)
        return
    names = {str(person.get("id")): _name(person) for person in map(fields_of, list_of(fields.get("mentions")))}
    text = str(fields.get("contents") or fields.get("content") or "")
    text = re.sub(r"<@!?(\d+)>", lambda found: f"@{names[found[1]]}" if names.get(found[1]) else found[0], text)
    if has_media := any(fields.get(key) for key in _MEDIA):
        yield Skipped(where=where, why=ATTACHMENT)
    if text or not has_media:
        author = fields_of(fields.get("author"))
        is_bot = author.get("isBot") or author.get("bot") or fields.get("webhook_id")
        speaker = named(_name(author), is_bot) if author else {"role": "user"}
        # A spreadsheet rounds ids of this length, until many messages have the same.
        name = str(tidy_id(fields.get("id")))
        known = {"id": name if re.fullmatch(r"\d+(?<!000)", name) else None}
        at = setting.time(fields.get("timestamp"), where)
        yield from said(where, talk, {**speaker, **known, "content": text, "at": at})


def _name(person: Mapping[str, Any]) -> Any:
    return next(filter(None, map(person.get, ("nickname", "global_name", "name", "username"))), None)
