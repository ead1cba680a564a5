"""Blood groups, which have several spellings and differ by a sign."""

import re

_GROUP = re.compile(r"(?:type )?(ab|[abo])(?: ?(?:rh ?)?(?:([-+−])(?:ve)?|-?(pos|neg)(?:itive|ative)?))?", re.I)


def blood_group(text: str) -> tuple[str, str] | None:
    """Return the letters and the rhesus sign, which is empty if it is not given: "O neg" is ("O", "-")."""
    match = _GROUP.fullmatch(text)
    if match is None:
        return None
    sign = (match[2] or match[3] or "").lower()
    return match[1].upper(), sign and ("+" if sign in ("+", "pos") else "-")
