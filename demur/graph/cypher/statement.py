"""Admitting one read statement, and nothing else."""

import re
from typing import NamedTuple

from demur.core.errors import QueryError

_TOKEN = re.compile(
    r"""(?P<comment>//[^\r\n]*|/\*.*?\*/)
    |(?P<quoted>'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`[^`]*`)
    |(?P<open>['"`]|/\*)
    |(?P<number>\d+(?:\.\d+)?(?:[eE]-?\d+)?(?P<glued>[^\W\d])?)
    |(?P<word>\w+)
    |(?P<sign>\S)""",
    re.VERBOSE | re.DOTALL,
)
_OPENINGS = ("MATCH", "OPTIONAL", "WITH", "UNWIND", "RETURN", "CALL")
_CATALOGUE = ("SHOW_TABLES", "TABLE_INFO", "SHOW_CONNECTION")
_REFUSED = {
    **dict.fromkeys("CREATE MERGE SET DELETE DETACH REMOVE DROP ALTER COMMENT".split(), "changes the graph"),
    **dict.fromkeys("LOAD COPY EXPORT IMPORT ATTACH".split(), "reaches files or extensions"),
    **dict.fromkeys("INSTALL UNINSTALL UPDATE FORCE".split(), "manages extensions"),
    **dict.fromkeys("BEGIN COMMIT ROLLBACK CHECKPOINT USE".split(), "controls the database"),
}
# The rest can only begin a statement, so anywhere else they are someone's variable.
_CLAUSES = ("CREATE", "MERGE", "SET", "DELETE", "DETACH", "REMOVE", "LOAD", "CALL")


class Statement(NamedTuple):
    text: str  # without comments, so that the engine reads exactly what was checked
    parameters: frozenset[str]


def admit(query: str) -> Statement:
    tokens = [match for match in _TOKEN.finditer(query) if match.lastgroup != "comment"]
    while tokens and tokens[-1][0] == ";":
        tokens.pop()
    if not tokens:
        raise QueryError("The query is empty.")
    words = [match[0].upper() for match in tokens]
    for position, match in enumerate(tokens):
        if match["open"]:
            raise QueryError(f"The {match[0]} at character {match.start() + 1} is never closed.")
        if match["glued"]:
            raise QueryError(f"The number at character {match.start() + 1} runs into a word. Put a space between.")
        if match[0] == ";":
            raise QueryError("Only one statement runs at a time.")
        if position == 0 or words[position] in _CLAUSES:
            _check_word(words[position], words[position - 1] if position else "", words[position + 1 : position + 3])
    if words[0] not in _OPENINGS:
        raise QueryError(f"A query begins with one of {', '.join(_OPENINGS)}, not with {tokens[0][0][:40]!r}.")
    text = _TOKEN.sub(lambda match: " " if match.lastgroup == "comment" else match[0], query[: tokens[-1].end()])
    names = (tokens[n][0].strip("`") for n in range(1, len(tokens)) if words[n - 1] == "$")
    return Statement(text, frozenset(names))


def _check_word(word: str, before: str, after: list[str]) -> None:
    if before in (".", "$") or after[:1] == [":"]:
        return  # a property, a parameter or a key
    if word == "CALL" and not (after[1:] == ["("] and after[0] in _CATALOGUE):
        allowed = ", ".join(f"{name.lower()}()" for name in _CATALOGUE)
        raise QueryError(f"CALL is refused, since it reaches settings and files. Only these run: {allowed}.")
    if word in _REFUSED:
        raise QueryError(f"{word} is refused: it {_REFUSED[word]}, and only read statements run.")
