"""Ids and keyed hashes."""

import hashlib

# Ids appear in prompts beside numbers and dates, so they are spelled without digits.
_LETTERS = str.maketrans("0123456789", "ghjkmnpqrs")


def _digest(parts: tuple[object, ...], size: int, key: bytes = b"") -> str:
    joined = "".join([f"{len(text)}:{text}" for text in map(str, parts)])
    return hashlib.blake2b(joined.encode(), digest_size=size, key=key).hexdigest()


def make_id(prefix: str, *parts: object) -> str:
    """Return the id of the thing at a position. Parts are scopes, ids and positions, never values."""
    return f"{prefix}_{_digest(parts, 8).translate(_LETTERS)}"


def keyed_hash(secret: bytes, *parts: object) -> str:
    """Return a hash that recognises text without keeping it."""
    return _digest(parts, 16, secret)


def revision_id(scope: str, source: str, number: int) -> str:
    return make_id("r", scope, source, number)
