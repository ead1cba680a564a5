"""A message in Slack's export, which has a file for each channel and day."""

import re
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath
from typing import Any

from demur.core.results import Skipped
from demur.importers.rows import ATTACHMENT, NOTICE, Entry, Setting, named, said
from demur.importers.shapes import fields_of

_SPOKEN = (None, "bot_message", "thread_broadcast", "reply_broadcast", "file_share", "me_message")


def recognises(fields: Mapping[str, Any], setting: Setting) -> bool:
    is_marked = fields.keys() & {"bot_id", "subtype", "user_profile", "client_msg_id"}
    is_message = is_marked or re.fullmatch(r"[UW][A-Z0-9]+", str(fields.get("user")))
    return bool(is_message and "role" not in fields and re.fullmatch(r"\d{9,}\.\d+", str(fields.get("ts"))))


def read(where: str, fields: Mapping[str, Any], setting: Setting) -> Iterator[Entry]:
    channel, members, user = PurePosixPath(setting.file).parent.name, setting.export.members, str(fields.get("user"))
    thread = fields.get("thread_ts") or channel
    talk = setting.talk_in("slack", f"slack/{thread}" if thread else None)
    if profile := fields_of(fields.get("user_profile")):
        members.setdefault(user, profile)
    if fields.get("subtype") not in _SPOKEN:
        yield Skipped(where=where, why=NOTICE)
        return
    member = members.get(user, {})
    is_bot = (
        fields.get("bot_id") or fields.get("subtype") == "bot_message" or member.get("is_bot") or user == "USLACKBOT"
    )
    name = _name(member) or fields.get("username") or _name(fields_of(fields.get("bot_profile")))
    text = _plain(str(fields.get("text") or ""), members)
    if has_files := fields.get("files") or fields.get("attachments"):
        yield Skipped(where=where, why=ATTACHMENT)
    if text or not has_files:
        speaker = named(name or fields.get("user") or fields.get("bot_id"), is_bot)
        seconds, _, fraction = str(fields["ts"]).partition(".")
        known = {"id": f"slack{seconds}{fraction:0<6}", "at": setting.time(fields["ts"], where)}
        yield from said(where, talk, {**speaker, **known, "content": text})


def _name(member: Mapping[str, Any]) -> Any:
    profile = fields_of(member.get("profile"))
    return member.get("real_name") or profile.get("real_name") or profile.get("display_name") or member.get("name")


def _plain(text: str, members: Mapping[str, Mapping[str, Any]]) -> str:
    """Write out mentions and links, and the three characters that Slack escapes."""

    def shown(found: re.Match[str]) -> str:
        target, _, label = found[1].partition("|")
        if target[0] in "@#!":
            name = _name(members.get(target[1:], {})) or label or target[1:]
            return f"{'#' if target[0] == '#' else '@'}{str(name).lstrip('@')}"
        return f"{label} ({target})" if label and not target.endswith(label) else label or target

    return re.sub(r"<([^<>|][^<>]*)>", shown, text).replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
