"""Requests not to be remembered ("off the record, ...", "..., please don't save that"), and the words they cover."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from demur.core.keys.text import Span, blanked, sentences
from demur.core.keys.tokens import tokens

_NOT = r"""(?:do\ ?n[o']?t|never|(?:could|can|would|will)\ you\ (?:please\ )?not|(?:there's\ )?no\ need\ to
    |you\ (?:do\ ?n[o']?t\ (?:need|have)\ to|(?:should|must|need)\ ?n[o']?t)|let's\ not
    |i(?:'d|\ would)\ (?:rather|prefer)\ (?:(?:that|if|it\ if)\ )?you\ (?:did\ ?n[o']?t|do\ ?n[o']?t|not(?:\ to)?)
    |i\ do\ ?n[o']?t\ want\ you(?:\ to)?)(?:\ ever|\ please|\ bother(?:\ to)?)?"""
_THIS = r"""(?:(?:(?:any|all)\ of\ )?(?:(?:this|that|these|the)(?:\ next|\ last|\ following)?
    \ (?:one|bit|part|thing|detail|info|information|message|fact)s?|this|that|it|the\ (?:following|fact\ that)
    |what\ (?:follows|comes\ next|i(?:'m|\ am)\ (?:about|going)\ to\ (?:say|tell\ you)
    |i(?:'ve|\ have)?\ (?:just\ )?(?:said|told\ you|wrote|typed)))|anything\ i\ (?:just\ said|say\ next))"""
_MINE = r"my\ \w+(?:\ \w+)?"
_MEMORY = r"(?:(?:your|the|my|any)\ )?(?:long[-\ ]term\ )?(?:memory|memories)|your\ (?:notes|records?)|the\ record"
_FOR_LATER = r"(?:\ (?:anywhere|please|pls|though|for\ later|about\ me|afterwards|long[-\ ]term|ok(?:ay)?))*"
_ENDS_CLAUSE = r"[*_]*\ *(?:$|[\n,;:)\].!?…—–-]|(?:but|because|i|im|my|we|our)\b)"  # unlike "don't save this file"
_REQUEST = re.compile(
    rf"""(?P<filler>(?:\b(?:please|pls|plz|just|oh|ok|okay|also|and|but|so|btw|hey|now|actually|kindly|strictly|totally
        |completely|this\ is|this\ one's|that's|that\ is|that\ was|it's)\b,?\ ){{0,5}})
    \b(?:{_NOT}\ (?:(?P<verb>remember|memori[sz]e|retain|sav|stor|record|log|keep|note)(?:e|ing)?
            (?:\ (?:or|and)\ \w+)?\ {_THIS}
        |(?:remember|memori[sz]e)\ {_MINE}
        |(?:save|store|keep|put|add|commit|write|record)\ (?:{_THIS}|{_MINE})\ (?:in|into|to|on)
            \ (?!the\ memory)(?:{_MEMORY})
        |(?:write|note|take)\ {_THIS}\ down|(?:make|keep|take)\ (?:a|any)\ (?:note|record|memory)s?\ of\ {_THIS}
        |hold\ on\ to\ {_THIS})
    |(?:(?:can|could)\ you\ (?:please\ )?|let's\ )?(?:keep|leave)\ (?:{_THIS}|{_MINE})\ (?:out\ of|off)
        \ (?:{_MEMORY})
    |(?:{_THIS}\ (?:is|stays|was)\ (?:all\ |strictly\ )?|(?:(?:can|could)\ we\ go|let's\ go|going|speaking)\ )?
        off[-\ ]the[-\ ]record(?:\ here|\ now|\ for\ a\ (?:second|moment|minute|sec))?
    |(?:{_THIS}\ is\ ?)?n[o']t\ (?:for\ (?:{_MEMORY}|remembering|saving)|to\ be\ (?:remembered|saved|stored))
    |{_THIS}\ (?:should|must)\ ?n[o']?t\ be\ (?:remembered|saved|stored)
    |i\ do\ ?n[o']?t\ want\ {_THIS}\ (?:(?:to\ be\ )?(?:remembered|saved|stored)|(?:in|on)\ (?:{_MEMORY}))
    |forget\ this\ (?:afterwards|(?:after|once|when)(?:\ [\w']+){{1,4}})
    |forget\ (?:that\ )?i\ (?:ever\ |just\ )?(?:said|told\ you|mentioned)\ (?:this|that|it))
    {_FOR_LATER}\b(?={_ENDS_CLAUSE})""",
    re.IGNORECASE | re.VERBOSE,
)
_MAY_ASK = re.compile(r"remember|memor|record|sav[ei]|stor[ei]|retain|\blog|keep|note|down|forget|hold", re.I)
_OPENS_CLAUSE = re.compile(r"(?:^|[,;:(\[.!?…—–]|\s-+)[\s*_]*$|^[\W_]*$")
_LEADS_ON = re.compile(r"[\s*_)\]]*(?::|,?\s*but\b|(?:i|im|my|we|our)\b)", re.IGNORECASE)
_JOINS = re.compile(r"(?:;|\b(?:and|but|also|btw|oh)\b)[\s,(]*$", re.IGNORECASE)
_BACKWARDS = re.compile(r"\b(?:that|it|said|told|wrote|typed|last)\b(?! (?:next|you))", re.IGNORECASE)
_FORWARDS = re.compile(r"\b(?:follow\w*|next|about to|going|go)\b", re.IGNORECASE)
_QUOTED = re.compile(r"```.*?(?:```|\Z)|`[^`\n]*`|\"[^\"\n]*\"|“[^”\n]*”", re.DOTALL)
# "Open the file, but don't save it" is about the file, and "I went once but don't remember it" about the speaker.
_TASK = re.compile(
    r"(?i)\W*(?:(?:please|just|now|can you|could you) )*(?:open|edit|run|generate|write|create|compute|print|load|read|"
    r"show|make|fetch|build|render|draft|download|convert|format|hash|parse|preview|try|update|change|plot)\b"
)
_OF_MEMORY = re.compile(r"(?i)remember|memori[sz]|your|the.record|forget")
_RECOLLECTION = re.compile(
    r"(?i)\b(?:i|we)(?:'ve| have)?(?: \w+)? (?:\w+ed|went|saw|seen|was|were|read|met|heard|been)\b"
)
_GOES_ON = re.compile(r"(?i)\W*(?:(?:and|but|so|because|plus) )?(?:it|its|they|their|he|his|she|her|that|the|nobody)\b")
_MOVES_ON = re.compile(r"(?i)\W*(?:anyway|back on|on the record|for the record|separately|unrelated|now|you can)\b")
_EVERYDAY = frozenset(
    token.stem
    for token in tokens(
        """get go make take think know want need like say tell see look feel good new well time day thing way really
        help thanks thank sure okay ok yes yet still one going got let sorry hear right actually remember save store
        memory record keep hmm huh nope nah oops wait honestly btw hey oh"""
    )
)


class Withheld(NamedTuple):
    """What a turn asks to have left out."""

    spans: list[Span]  # the requests, with the words that they cover
    stems: frozenset[str]  # the telling ones among those words
    exact: frozenset[str]  # those of names and numbers
    turn: int = 0  # 1 or -1 if a request stands alone, and means the speaker's next or last turn


def telling(text: str) -> frozenset[str]:
    return frozenset(token.stem for token in tokens(text)) - _EVERYDAY - {""}


def withheld(text: str) -> Withheld:
    if not _MAY_ASK.search(text):
        return covering(text, [])
    plain = text.replace("’", "'")
    unquoted = _QUOTED.sub(lambda quoted: "~" * len(quoted[0]), plain)
    parts = sentences(plain) if _REQUEST.search(unquoted) else []
    spans: list[Span] = []
    requests: list[Span] = []
    turn = 0
    for number, (start, end) in enumerate(parts):
        for request in _requests(unquoted, start, end):
            requests.append(request.span())
            if spans and end < spans[-1][1]:
                continue
            covered = list(_covered(plain, request, parts, number))
            spans += covered or [(start, end)]
            if not covered and len(parts) <= 2:
                turn = -1 if _BACKWARDS.search(request[0]) and not _FORWARDS.search(request[0]) else 1
    return covering(blanked(plain, requests), spans)._replace(turn=turn)


def covering(text: str, spans: list[Span]) -> Withheld:
    parts = [text[start:end] for start, end in spans]
    said = (token for part in parts for span in sentences(part) for token in tokens(part[slice(*span)])[1:])
    stems = telling(" ".join(parts))
    exact = {token.stem for token in said if token.is_capital or (token.is_number and len(token.stem) > 2)}
    return Withheld(spans, stems, stems & exact)


def _requests(text: str, start: int, end: int) -> Iterator[re.Match[str]]:
    for found in _REQUEST.finditer(text, start, end):
        head, filler = text[max(start, found.start() - 200) : found.start()], found["filler"].lower()
        is_polite = bool(re.search(r"\b(?:please|pls|plz|you|your|i)\b", found[0], re.IGNORECASE))
        if not (_OPENS_CLAUSE.search(head) or re.match("and|but|so|pl|btw", filler)):
            continue  # "I don't remember this", "he spoke off the record"
        verb = (found["verb"] or "").lower()
        if verb == "remember" and not is_polite and _BACKWARDS.search(found[0]):
            is_alone = not telling(head) and not _LEADS_ON.match(text, found.end()) and not text[:start].strip()
            if is_alone or (_RECOLLECTION.search(head) and filler.startswith(("and", "but"))):
                continue
        if _OF_MEMORY.search(found[0]) or not (_TASK.match(head) and _BACKWARDS.search(found[0])):
            yield found


def _covered(text: str, request: re.Match[str], parts: list[Span], number: int) -> Iterator[Span]:
    """Yield the stretches that a request covers, itself included, or none if the turn has no more to it."""
    start, end = parts[number]
    head, tail = text[start : request.start()], text[request.end() : end]
    has_head, has_tail = bool(telling(head)), bool(telling(tail))
    leads = bool(_LEADS_ON.match(tail) or _FORWARDS.search(request[0]))
    looks_back = bool(_BACKWARDS.search(request[0])) and not leads
    first = last = number
    if has_tail and not (looks_back and (has_head or number) and _asks_something_else(head, tail)):
        is_apart = has_head and not looks_back and (leads or _JOINS.search(head + request["filler"]))
        start = request.start() - len(head) + len(head.rstrip(" ,;")) if is_apart else start
        first -= looks_back and not has_head and number > 0
    elif has_head and not leads:
        end = request.end() if has_tail else end
    else:
        has_next = number + 1 < len(parts) and not _MOVES_ON.match(text, parts[number + 1][0])
        is_question = has_next and text[parts[number + 1][1] - 1] == "?"
        first -= number > 0 and not leads
        last += has_next and not has_tail and (first == number or not (looks_back or is_question))
        if first == last:
            return
        end = request.end() if has_tail else end
    if tail.strip(" *_") == ":":
        last = _end_of_block(text, parts, last)
    yield from _with_neighbours(text, parts, (first, last), (start, end), number)


def _asks_something_else(head: str, tail: str) -> bool:
    return tail.rstrip().endswith("?") and telling(head).isdisjoint(telling(tail))


def _end_of_block(text: str, parts: list[Span], last: int) -> int:
    """What follows a colon on lines of its own goes on to the next empty line."""
    while last + 1 < len(parts) and text.count("\n", parts[last][1], parts[last + 1][0]) < 2:
        last += 1
    return last


def _with_neighbours(text: str, parts: list[Span], chosen: Span, own: Span, number: int) -> Iterator[Span]:
    """Add the sentences that go on about the same thing, and those that the first goes on from."""
    first, last = chosen

    def stretch() -> Span:
        return own[0] if first == number else parts[first][0], own[1] if last == number else parts[last][1]

    stems = telling(_REQUEST.sub("", text[slice(*stretch())]))
    while first > 0 and stretch()[0] == parts[first][0] and _is_about_the_last(text[slice(*parts[first])]):
        first -= 1
    while last + 1 < len(parts) and not _MOVES_ON.match(following := text[slice(*parts[last + 1])]):
        is_apart = text.count("\n", parts[last][1], parts[last + 1][0]) > 1
        refers = re.search(r"(?i)\b(?:it|them|him|her)\b", following)
        if stems.isdisjoint(telling(following)) and (is_apart or not (_GOES_ON.match(following) or refers)):
            break
        last += 1
    yield stretch()


def _is_about_the_last(sentence: str) -> bool:
    rest = _REQUEST.sub("", sentence)
    return bool(re.match(r"(?i)\W*(?:it|its|they|their|he|his|she|her)\b", rest))
