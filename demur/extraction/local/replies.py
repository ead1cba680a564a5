"""Fragments that mean something only after the turn before: short answers and short corrections."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from demur.core.keys.text import mentions, sentences, words
from demur.core.keys.values import analyse
from demur.core.ontology import Ontology
from demur.core.statements import Aspect, Cue, Statement, Term, TermKind, restated
from demur.english.wording import sentence, third_person
from demur.extraction.local.english import FUNCTION_WORDS, IDLE_ADJECTIVES, PRONOUNS
from demur.extraction.local.segments import Segment, is_english, strip_lead

MAX_FRAGMENT_WORDS = 6

_YES = re.compile(
    r"(?:yes|yeah|yep|yup|sure|correct|indeed|of course)(?:,? i (?:do|am|have|did))?|i (?:do|am|have|did)"
)
_NO = re.compile(r"(?:no|nope|nah)(?:,? i(?: do|'m| am| have| did) ?(?:not|n't))?|i (?:do|have|did)n't|i'm not")
_EVASIONS = frozenset(
    "not no yes yeah nope guess why what dunno idk sure thanks thank nowhere somewhere anywhere none pass skip "
    "later depends secret private rather nothing hmm huh sorry hi hello bye maybe lol stop mind never".split()
)
_AUXILIARY = "do|does|did|are|is|was|were|have|has"
_QUESTION = re.compile(
    r"(?:(?P<wh>where|when|who|what|which|how old|how many)(?P<noun>(?: [a-z]+){0,3}?)"
    rf"(?:'s| (?P<aux>{_AUXILIARY}))|(?P<polar>{_AUXILIARY})) (?P<rest>.+)",
    re.IGNORECASE,
)
_SWAPS = {"you": "I", "your": "my", "yourself": "myself"}
_REPLACEMENT = re.compile(
    r"(?:(?:it|that)(?:'s| is| was| should be) )?(?:actually )?(?:(?:in|at|on|to) )?(?P<new>.+?)"
    r"(?:,? (?:and )?not (?:(?:in|at|on|to) )?(?P<old>.+))?",
    re.IGNORECASE,
)


_DENIAL_FIRST = re.compile(r"not (?P<old>[^,]+?)(?:, (?:but |it's )?| but )(?P<new>.+)", re.IGNORECASE)


def _is_fragment(text: str) -> bool:
    found = words(text)
    verbs = {"is", "are", "was", "were", "am", "have", "has", "do", "did", "will", "would", "can"}
    return 0 < len(found) <= MAX_FRAGMENT_WORDS and (PRONOUNS | verbs | _EVASIONS).isdisjoint(found)


def _fragment(reply: str) -> str | None:
    text = re.sub(r"^(?:it's|it is|it was) ", "", strip_lead(reply.replace("’", "'"))[0], flags=re.IGNORECASE).rstrip(
        ".! "
    )
    greets = re.match(
        r"\W*(?:thanks?|sorry|oops|hey|hi|hello|wow|aw+|yes|yeah|yep|sure|nice|cool|great)\b", reply, re.IGNORECASE
    )
    idle = (IDLE_ADJECTIVES | FUNCTION_WORDS).issuperset(words(text))
    return text if _is_fragment(text) and not greets and not idle else None


def full_answer(asked: str, reply: str, ontology: Ontology) -> Segment | None:
    """Return the sentence that a short answer stands for: "Where do you live?" "Porto." -> "I live in Porto"."""
    questions = [asked[start:end] for start, end in sentences(asked) if asked[start:end].endswith("?")]
    spans = sentences(reply)
    if len(questions) != 1 or not spans or not is_english(questions[0]):
        return None
    question = strip_lead(re.split(r"[,:;] (?=[Ww]h|[Hh]ow|[Dd]o\b|[Aa]re\b)", questions[0].replace("’", "'"))[-1])[
        0
    ].rstrip("?")
    answer = reply[spans[0][0] : spans[0][1]].replace("’", "'").rstrip(".! ")
    match = _QUESTION.fullmatch(question)
    if match is None or answer.endswith("?") or " or " in question:
        return None
    if match["polar"]:
        yes, no = _YES.fullmatch(answer.lower()), _NO.fullmatch(answer.lower())
        # "Any plans?" asks which, and a yes to it says nothing by itself.
        yes = None if re.search(r"\bany\w*", match["rest"]) else yes
        text = _declare(match["polar"].lower(), match["rest"], negated=bool(no)) if yes or no else None
    else:
        value = _fragment(answer)
        text = _fill(match, value, ontology) if value else None
    return Segment(text, spans[0]) if text else None


def _declare(auxiliary: str, rest: str, *, negated: bool = False) -> str | None:
    """Undo a question's inversion, and turn "you" into "I"."""
    parts = [_SWAPS.get(word.lower(), word) for word in rest.split()]
    if {"me", "this", "that", "it"} & set(parts) or "I" in rest.split():
        return None
    length = 2 if parts[0] == "my" else 1
    subject, predicate = parts[:length], parts[length:]
    if subject == ["I"]:
        auxiliary = {"are": "am", "were": "was"}.get(auxiliary, auxiliary)
    if auxiliary in ("do", "does") and not negated and predicate:
        verb = predicate[0] if auxiliary == "do" or predicate[0] == "still" else third_person(predicate[0])
        return " ".join([*subject, verb, *predicate[1:]])
    return " ".join([*subject, auxiliary, *["not"] * negated, *predicate])


def _fill(question: re.Match[str], answer: str, ontology: Ontology) -> str | None:
    asks, noun, auxiliary = (
        question["wh"].lower(),
        question["noun"].strip(),
        (question["aux"] or "is").lower(),
    )
    rest = re.sub(r" (?:now|lately|recently|currently|these days|again|exactly)$", "", question["rest"])
    answer = re.sub(r"^(?:recently|lately|currently|mostly|mainly),? ", "", answer, flags=re.IGNORECASE)
    if re.match(r"An? |The |In |At |On |From ", answer):
        answer = answer[0].lower() + answer[1:]
    if re.fullmatch(r"you do(?: for (?:a living|work))?", rest):
        return f"I work as {answer}"
    if auxiliary in ("is", "was", "are") and asks in ("what", "who", "which", "when") and re.match("your |the ", rest):
        return f"{' '.join(_SWAPS.get(word, word) for word in rest.split())} {noun} {auxiliary} {answer}".replace(
            "  ", " "
        )
    opening = _declare(auxiliary, rest)
    if opening is None:
        return None
    last = opening.split()[-1]
    if asks == "how many":
        return f"{opening} {answer.lower()} {noun}"
    if (
        asks in ("where", "when")
        and not re.match("(?:in|at|on|from|near|to) ", answer)
        and last not in ("from", "to", "in", "at")
    ):
        known = [link for link in ("in", "at", "to") if ontology.for_phrase(f"{last} {link}")]
        return f"{opening} {known[0] if known else 'to' if last == 'go' else 'in'} {answer}"
    return f"{opening} {answer.removeprefix(last + ' ')}"


def short_correction(segment: Segment, earlier: Sequence[Sequence[Statement]]) -> list[Statement]:
    """Apply "Sorry, I meant 27" to the speaker's last statement with a value of that kind.

    `earlier` holds the speaker's statements, sentence by sentence, the latest last.
    """
    match = _DENIAL_FIRST.fullmatch(segment.text) or _REPLACEMENT.fullmatch(segment.text)
    if segment.cue not in (Cue.CORRECTION, Cue.AMENDMENT) or match is None or not _is_fragment(match["new"]):
        return []
    new = match["new"]
    if segment.cue is Cue.AMENDMENT and not (match["old"] or re.fullmatch(r"(?:\W?[A-Z\d]\S* ?)+|\S*\d\S*", new)):
        return []
    for statements in reversed(earlier):
        claims = [s for s in statements if s.is_claim and not s.negated]
        if match["old"]:
            fitting = [s for s in claims if mentions(s.object.name, match["old"])]
        else:
            fitting = [s for s in claims if _shape(s.object.name) in (_shape(new), new.isdigit() and "number")]
            fitting = fitting or [
                s
                for s in claims
                if len(claims) == 1
                and "words" in (_shape(s.object.name), _shape(new))
                and "number" not in (_shape(s.object.name), _shape(new))
            ]
        if fitting:
            return _replace_value(fitting[-1], new, segment) if len(fitting) == 1 or match["old"] else []
        if claims and not match["old"]:
            break
    return []


def _shape(value: str) -> str:
    if analyse(value).date or value.lower().endswith("day"):
        return "date"
    return "number" if analyse(value).numbers else "name" if value[0].isupper() else "words"


def _replace_value(old: Statement, shown: str, segment: Segment) -> list[Statement]:
    name = re.sub(r"^(?:an?|the) ", "", shown)
    counted = analyse(old.object.name).amount and len(name.split()) == 1 and _shape(name) == "number"
    groups = old.object.name.split()
    if len(groups) > 1 and name.isdigit() and all(group.strip("+()").isdigit() for group in groups):
        # One group of a long number is mended: the one most like it.
        place = max(range(len(groups)), key=lambda n: SequenceMatcher(None, groups[n], name).ratio())
        is_whole = len(name) >= len("".join(groups)) - 1
        name = shown = name if is_whole else " ".join([*groups[:place], name, *groups[place + 1 :]])
    elif counted:  # "two dogs" ... "I meant three"
        name = shown = f"{name} {old.object.name.split(' ', 1)[1]}"
    kind = TermKind.DESCRIPTION if name != shown else old.object.kind
    value = Term(name, kind, old.object.qualifier, old.object.type)
    cue = Cue.CHANGE if old.cue is Cue.CHANGE else Cue.CORRECTION
    generic = old.subject.kind is TermKind.DESCRIPTION and old.subject.qualifier  # "the port", of something
    text = sentence(f"The {old.subject.qualifier}" if generic else old.subject.name, old.wording, shown)
    withdrawal = restated(old, aspect=Aspect.WITHDRAWAL, span=segment.span)
    return [withdrawal, restated(old, object=value, text=text, span=segment.span, cue=cue)]
