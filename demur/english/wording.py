"""Putting claims and clarifying questions into English.

A wording is a predicate as it follows its subject in the third person: "lives in", "'s locker is".
"""

from collections.abc import Sequence

from demur.core.keys.lexicon import IRREGULAR
from demur.english.verbs import past_tense

_AUXILIARIES = {"is": "are", "are": "are", "was": "were", "were": "were", "can": "can"}
_THIRD_PERSON = {"have": "has", "do": "does", "go": "goes", "be": "is"}


def third_person(verb: str) -> str:
    if verb in _THIRD_PERSON:
        return _THIRD_PERSON[verb]
    if verb.endswith("y") and verb[-2:-1] not in "aeiou":
        return verb[:-1] + "ies"
    return verb + ("es" if verb.endswith(("s", "x", "z", "ch", "sh")) else "s")


def _with_auxiliary(wording: str) -> tuple[str, str] | None:
    """Split "lives in" into "does" and "live in". Return None if the verb's form is not known."""
    verb, _, rest = wording.partition(" ")
    if verb in _AUXILIARIES or wording.startswith("has been "):
        return verb, rest
    if not verb.endswith("s"):
        return None
    if verb in IRREGULAR:
        base = IRREGULAR[verb]
    elif verb.endswith("ies") and len(verb) > 4:
        base = verb[:-3] + "y"
    else:
        base = verb[:-2] if verb.endswith(("sses", "xes", "zzes", "ches", "shes")) else verb[:-1]
    return "does", f"{base} {rest}".strip()


def _join(*parts: str) -> str:
    return " ".join(filter(None, parts))


def sentence(subject: str, wording: str, value: str, *, negated: bool = False, ended: bool = False) -> str:
    """Word a claim. `ended` makes a negation "no longer"."""
    if wording.startswith("'s "):
        attribute, _, verb = wording.rpartition(" ")
        subject, wording = subject + attribute, verb
    if negated:
        split = _with_auxiliary(wording)
        if split is None:
            wording = _join("never", wording)
        elif ended and split[0] == "does":
            wording = _join("no longer", wording)
        else:
            wording = _join(split[0], "no longer" if ended else "not", split[1]).replace("can not", "cannot", 1)
    return _join(subject, wording, value)


def in_past(wording: str) -> str:
    """Return "cost" for "costs", and "'s rent was" for "'s rent is"."""
    if wording.startswith("'s "):
        attribute, _, verb = wording.rpartition(" ")
        return f"{attribute} {in_past(verb)}"
    auxiliary, rest = _with_auxiliary(wording) or ("", "")
    if auxiliary == "does":
        verb, _, rest = rest.partition(" ")
        return _join(past_tense(verb), rest)
    return _join({"is": "was", "are": "were"}[auxiliary], rest) if auxiliary in ("is", "are") else wording


def formerly(wording: str) -> str:
    """Word a state that is over: "used to live in"."""
    auxiliary, rest = _with_auxiliary(wording) or ("", "")
    return f"used to {rest}" if auxiliary == "does" and not wording.startswith("'s ") else in_past(wording)


def question(subject: str | None, wording: str, values: Sequence[str]) -> str:
    """Ask which of the values holds, or whether the only one does. The subject None is "you"."""
    if wording.startswith("'s "):
        attribute, _, wording = wording.rpartition(" ")
        subject = "your" + attribute[2:] if subject is None else subject + attribute
    split = _with_auxiliary(wording)
    if split is None:
        opening, rest = f"Is it true that {subject or 'you'}", wording
    elif subject is None:
        opening, rest = (
            _AUXILIARIES.get(split[0], "have" if split[0] == "has" else "do").capitalize() + " you",
            split[1],
        )
    else:
        opening, rest = f"{split[0].capitalize()} {subject}", split[1]
    if len(values) == 1:
        return _join(opening, rest, values[0]) + " or not?"
    link = rest.rpartition(" ")[2]
    repeated = link if link in ("in", "at", "on", "to", "for", "from", "as") else ""
    options = [_join(opening, rest, values[0]), *(_join(repeated, value) for value in values[1:])]
    return f"{', '.join(options[:-1])} or {options[-1]}?"
