"""The marks around the text that demur puts into prompts, by which it knows that text again."""

import re

OPENING = "<demur-memory>"
CLOSING = "</demur-memory>"


def without_blocks(text: str) -> str:
    """Remove demur's own blocks, so that recalled facts do not come back as fresh evidence."""
    if OPENING not in text:
        return text
    return re.sub(f"{OPENING}\n.*?(?:{CLOSING}|\\Z)", "", text, flags=re.DOTALL).strip()
