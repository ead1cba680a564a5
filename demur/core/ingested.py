"""What ingest() returns."""

from typing import Literal

from demur.core.results import Receipt, Result

Format = Literal["chatgpt", "claude", "messages", "csv", "transcript", "mem0", "locomo"]


class Skipped(Result):
    """A part of a file that was left out. Both fields are sentences or phrases for people to read."""

    where: str
    why: str


class Ingested(Receipt):
    """What an import did. After a dry run, the counts say what it would do, and nothing is listed as stored."""

    format: Format
    new: int
    edited: int
    unchanged: int
    skipped: list[Skipped]
