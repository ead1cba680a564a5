"""From a turn to the short stretches of it in which the speaker asserts something."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from demur.core.keys.lexicon import STOP_WORDS
from demur.core.keys.text import Span, sentences, stem, words
from demur.core.statements import Cue
from demur.english import signals
from demur.extraction.local.ellipsis import plain_form, with_apostrophes, with_attribute_repeated, with_mine_named
from demur.extraction.local.english import (
    FACTIVES,
    FOREIGN_WORDS,
    FUNCTION_WORDS,
    IDLE_ADJECTIVES,
    IDLE_VERBS,
)

MAX_SEGMENT_CHARS = 600


@dataclass(frozen=True, slots=True)
class Segment:
    text: str  # tidied for the parser
    span: Span  # of its whole sentence, in the turn
    cue: Cue = Cue.NONE


def _any(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


_NOT_SPEECH = re.compile(
    r"```.*?(?:```|\Z)|~~~.*?(?:~~~|\Z)|^[ \t]*>[^\n]*|^(?: {4}|\t)(?![-*•] )[^\n]*|\[[^\[\]\n]{0,500}\]|"
    r"\*[a-z][^*\n]{0,60}\*(?!\*)",
    re.DOTALL | re.MULTILINE,
)
_QUOTED = re.compile(
    r"\"[^\"]{1,2000}\"|“[^“”]{1,2000}”|`[^`\n]{1,300}`|(?<!\w)['‘](?:[^'‘’\n]|(?<=\w)['’](?=\w)){1,500}['’](?!\w)"
)
_SENTENCE_LIKE = _any(r"\b(?:i|my|we|you|is|are|was|were|am)\b|[a-z]s (?:in|at)\b|[=;{]")
_PLAY = _any(
    r"\b(?:role-?play\w*|role play\w*|let'?s pretend|pretend (?:that |to be |i|you|we)|in character|"
    r"(?:i'?ll|i will|i'?m going to) (?:play|be) (?:the|a|an) (?:role|part|character)|let'?s play a game)"
)
_PLAY_OVER = _any(
    r"\b(?:out of character|in real life|irl|for real|seriously|back to reality|(?:stop|end|done)"
    r"\b.{0,16}\b(?:role|pretend|game|play))"
)
_HANDED_TEXT = _any(
    r"\b(?:translate|rewrite|rephrase|proofread|paraphrase|summari[sz]e|correct this|fix this|check this|write|draft|"
    r"example|sample|sentence|template|quote|said|says|wrote|writes|reads|asked|told \w+|email|message|text)"
    r"\b[^:.!?\n]{0,60}:(?=\s)"
)
# After "write the README:" or "for the email:" come the speaker's own facts, which the tagger can tell from a draft.
_OTHERS_TEXT = _any(
    rf"{signals.TEXT_TO_WORK_ON.pattern}|\b(?:(?:summari[sz]e|correct|fix|check) this|example|sample|sentence|template|"
    r"quote|said|says|wrote|writes|reads|asked|told \w+)\b[^:.!?\n]{0,30}:(?=\s)"
)
_JOKE = _any(
    r"^\W*(?:(?:i'?m |i was )?(?:just |only )?(?:kidding|joking)|jk|not really)\b|\b(?:jk|just kidding)\W*$|\s/s$"
)
_SPEAKER_LABEL = re.compile(r"[A-Z]\w+: +(?:I|My|We)\b")
_CORRECTION = _any(
    r"^(?:(?:small |quick |one |a )?correction|to correct (?:myself|that)|let me correct (?:myself|that)|i misspoke|"
    r"i mistyped|i (?:was|got (?:it|that)) wrong|i made a mistake|my (?:mistake|bad)|(?:that was a )?typo|"
    r"(?:scratch|strike) that|that(?:'s| is| was) (?:wrong|not right|incorrect|a mistake)|"
    r"(?:what )?i meant(?: to (?:say|type|write))?(?: (?:is|was))?(?: that)?)\b(?: (?:earlier|before))?"
)
_AMENDMENT = _any(
    r"^(?:actually|sorry(?! (?:about|for)\b)|oops|whoops|wait|no wait|"
    r"in fact|i mean|or rather|make that|no(?=\s*[,.!]))\b"
)
_UPDATE = _any(r"^(?:update|from now on|going forward|as of now|these days|nowadays|now(?! that))\b")
_FILLER = _any(
    r"^(?:(?:yeah|yea|yes|yep|yup|nope|nah|oh|ah|aw+|um+|uh+|hm+|well|so|ok|okay|wow|hey|hi|hello|lol|haha\w*|btw|"
    r"by the way|fyi|anyways?|honestly|tbh|basically|and|but|except|plus|thanks|thank you|ps|p\.s\.|"
    r"how (?:nice|cool|fun|sweet|lovely|funny|sad|awful|interesting|exciting)(?=,? (?:i|my|we)\b)|"
    r"(?:great|good|fine|cool|nice|awesome|not much)(?= just\b)|as a matter of fact|"
    r"for the record|just so you know|guess what|as you know|of course|unfortunately|luckily|sadly|"
    r"(?:please )?(?:remember|note|keep in mind)(?: that)?(?=[ :,]+(?:i|my|we|our|the)\b))(?![\w'-])"
    r"|(?:cool|nice|great|sure|right|look|listen|see|also|me too|same|(?:good |big )?news|note|reminder|"
    r"fact|edit)\s*[,:!]"
    r"|[-*•#]+ |\d{1,4}[.)] )"
)
_TAIL = _any(
    r"(?:[\s,]+(?:lol|lmao|haha\w*|hehe|tho|though|btw|tbh|fyi|you know|ok|okay|thanks|please|sorry|[:;]-?[()dp]|"
    r"(?:if|in case) (?:that|it|this)(?: (?:matters|helps|makes an?y? difference)|"
    r"(?:'s| is) (?:relevant|useful|important))))+$"
)
_EMOJI = re.compile("[\U0001f000-\U0001faff\u2600-\u27bf\ufe0f]|\\*\\*|__")
_SPLIT_CONTRACTION = _any(r"\b(?:(\w+n) (t)|(i|you|we|they|he|she|it|that) (m|ve|ll|d|re|s))\b(?!['.-])")
_ASIDE = re.compile(r" ?\((?!\+?\d{1,5}\)[ -]?\d)[^()]*\)")  # but not a phone number's area code
_APPOSITION = re.compile(r"\b((?:[Mm]y|[Oo]ur)(?: \w+){1,2}), ((?:[A-Z]\w+, )*[A-Z]\w+,? and [A-Z]\w+), ")
_RUN_OF_MARKS = re.compile(r"([^\w\s])\1{3,}")  # a long one would cost the patterns its square
_MINUS = _any(r"(?:\b(?:(?<=is )|(?<=was )|(?<=to )|(?<=at ))(?:minus|negative) |−)(?=[$€£¥]?\d)")
_BELOW_ZERO = _any(r"(?<![\w.-])(\d[\d.]*(?: degrees?)?) below zero\b")
_SUBJECT = r"(?:i|we|he|she|they|it|my|our|his|her)\b"
_HARD_BREAK = _any(
    rf"\s*;\s*|\s*[-–]+\s+|\s*—\s*|\s*\.{{3,}}\s*|,?\s+but\s+(?=(?:now |then )?(?:{_SUBJECT}|the\b))"
    r"|(?:,\s+(?:and|so)|,?\s+but)\s+(?=if\b)"
)
_SOFT_BREAK = _any(
    r"(?:,?\s+(?:and|so|because|cause|cuz|plus|although)|,)\s+(?=(?:now |then |also |actually )?(?:i|we|he|she|they)\b)"
    r"|,\s+as\s+(?=(?:i|he|she)\b)|,\s+(?=(?:love|hate|(?:been|just|currently) \w+ing|just got)\b)"
    r"|(?:,?\s+(?:and|so|because)|,)\s+(?=(?:it|(?:my|our|his|her|the)(?: [\w'-]+){1,3}?)(?: (?:is|was|has)"
    r"\b|'s (?:an?|now|not)\b))"
    r"|\s+(?:lol|haha|btw)\s+"
)
_QUESTION_BREAK = _any(
    r"(?:,\s+|,?\s+(?:and|so)\s+)(?=(?:whats?|how|where|who|why|which|any|(?:can|could|do|are|would|have)"
    r" you|is there|(?:is|was|does|will|would) (?:it|that|this)|(?:can|could|should|do) (?:i|we))\b)"
    r"|\s+(?=(?:how|what) about\b|and you$|(?:what|where) do you\b)"
)
_RUN_ON = re.compile(
    r"\s+(?=I(?:'m| am| have| like| love| hate| enjoy| prefer| work| live| play| also| just| do not| don't)\b)"
)
_EMBEDDING = frozenset(map(stem, IDLE_VERBS | FACTIVES | {"like", "feel", "time", "sure", "case", "unless"}))
_DEFINITE = frozenset("the every any all everything anything something".split())
_JOINT_SUBJECT = re.compile(r"((?:[Mm]y|[Oo]ur) \w+(?: [A-Z]\w+)?|[A-Z]\w+(?: [A-Z]\w+)?) and I\b")
_QUESTION = _any(
    r"^(?:(?:what|where|who|why|how|which|whose)\b|when (?:do|does|did|is|are|was|were|will|should|can)\b|"
    r"(?:do|does|did|is|are|am|was|were|can|could|would|should|shall|will|have|has)(?:n't)? (?:i|you|u|we|"
    r"he|she|it|they|my|your|the|there)\b)"
)
_UNASSERTED = _any(r"according to|(?:\w+(?:'ve)? )?(?:gotta|wanna)\b|gonna|(?:wish|hope|hoping|bet) (?:i|we|my|you)\b")
_CONDITION = _any(
    r"\b(?:if|unless|whether|in case|provided that|as long as|as though|assuming)\b|^(?:had|were|should)"
    r" (?:i|we)\b|^once\b"
)
_REPORT = _any(
    r"\b(?:sa(?:y|ys|id)|told|tells|claim(?:s|ed)?|thinks|thought|believes|heard|wish(?:es|ed)?|hop(?:e|es|"
    r"ed|ing)|rumou?rs?|"
    r"according to|pretend(?:s|ed)?|lied|(?:not|n't) (?:true|think|believe|sure)|doubt|maybe|someday|one day)\b"
)


def is_english(text: str) -> bool:
    found = words(text)
    foreign = sum(word in FOREIGN_WORDS or not word.isascii() for word in found if word not in STOP_WORDS)
    # "in", "a" and "is" are words of many languages, so they do not count as signs of English.
    native = sum(
        word in STOP_WORDS and word not in ("in", "a", "is", "no", "me", "do", "so", "was", "am") for word in found
    )
    lower_case_foreign = sum(
        word in FOREIGN_WORDS for word in re.findall(r"^\w+|\b[a-zà-ÿ]+\b", text.lower()[:1] + text[1:])
    )
    latin = sum(c < "\u0250" for c in text) * 2 >= len(text)
    return latin and (foreign <= native or lower_case_foreign < 2)  # one alone may be a name, such as Dan or Ben


def is_role_play(text: str, *, already: bool) -> bool:
    """Tell whether a make-believe is going on after this turn."""
    return (already or bool(_PLAY.search(text))) and not _PLAY_OVER.search(text)


def _blank(match: re.Match[str]) -> str:
    return re.sub(r"[^\n]", " ", match[0])


def _mask_quote(match: re.Match[str]) -> str:
    """Blank out quoted speech, and leave a quoted title or identifier."""
    inner = match[0][1:-1].split()
    title = sum(word[0].isupper() for word in inner) * 2 > len(inner) and len(inner) <= 8
    if title or (len(inner) <= 3 and not _SENTENCE_LIKE.search(match[0])):
        return match[0]
    return "that".ljust(len(match[0]) - 1)[: len(match[0]) - 1] + ("." if match[0][-2] in ".!?" else " ")


def _unquoted(text: str, handing: re.Pattern[str]) -> str:
    spoken = _QUOTED.sub(_mask_quote, _NOT_SPEECH.sub(_blank, text))
    return spoken[: handed.end()] if (handed := handing.search(spoken)) else spoken


def _in_earnest(spoken: str) -> list[tuple[Span, str]]:
    """Return the English sentences that are no joke and no make-believe, each tidied."""
    found: list[tuple[Span, str]] = []
    sentence = ""
    for span in sentences(spoken):
        sentence = with_mine_named(_tidy(spoken[span[0] : span[1]]), before=sentence)
        if signals.FICTION.search(sentence) or is_role_play(sentence, already=False):
            break
        if joke := _JOKE.search(sentence):
            del found[len(found) - (not joke.start()) :]
            sentence = "" if joke.start() else sentence[joke.end() :]
        if sentence and is_english(sentence):
            found.append((span, sentence))
    return found


def unquoted(text: str) -> str:
    """Blank out code, quotations and text that is handed over, in any language."""
    return _unquoted(text, _OTHERS_TEXT)


def own_words(text: str) -> str:
    """Blank out all that the speaker does not say in earnest and in their own name."""
    spoken, kept = unquoted(text), ""
    spoken = _RUN_OF_MARKS.sub(lambda run: run[1] + " " * (len(run[0]) - 1), spoken)
    for (start, end), _ in _in_earnest(spoken):
        kept += re.sub(r"[^\n]", " ", spoken[len(kept) : start]) + spoken[start:end]
    return kept


def segments(text: str) -> list[Segment]:
    """Leave out code, quotations, questions, conditions and make-believe; split the rest into clauses."""
    found: list[Segment] = []
    carried = Cue.NONE
    for span, sentence in _in_earnest(_unquoted(text, _HANDED_TEXT)):
        before = len(found)
        for clause, cue in _clauses(sentence):
            carried = cue if cue is not Cue.NONE else carried
            if clause:
                found.append(Segment(clause, span, carried))
        if len(found) > before or carried is not Cue.CORRECTION:  # "I was wrong." speaks for the next sentence
            carried = Cue.NONE
    return found


def _tidy(sentence: str) -> str:
    sentence = _RUN_OF_MARKS.sub(r"\1\1\1", sentence)
    sentence = re.sub(r"(?<=\w)[`´](?=(?:s|t|m|d|ve|re|ll)\b)", "'", sentence)
    sentence = " ".join(_EMOJI.sub(" ", sentence.replace("’", "'")).split())
    sentence = _BELOW_ZERO.sub(r"-\1", _MINUS.sub("-", sentence))
    if sentence.isupper() and len(sentence.split()) > 2:
        sentence = sentence.lower()
    sentence = re.sub(r"(?<!\w)'(cause|bout)\b", lambda m: {"cause": "because", "bout": "about"}[m[1]], sentence)
    sentence = re.sub(r"\b(can|don|doesn|didn|isn|won)t\b", r"\1't", sentence)
    sentence = _SPLIT_CONTRACTION.sub(lambda m: "'".join(filter(None, m.groups())), sentence)
    sentence = re.sub(r"\bi(?=$|[ ',]|(?:m|ve)\b)(m|ve)?", lambda m: f"I'{m[1]}" if m[1] else "I", sentence)
    return re.sub(r" ([,.!?])(?= |$)", r"\1", with_attribute_repeated(with_apostrophes(sentence)))


def strip_lead(clause: str) -> tuple[str, Cue]:
    """Take the interjections off the front of a clause, and return what they signal."""
    cue = Cue.NONE
    while True:
        clause = clause.lstrip(" ,.:;!-–—")
        if match := _CORRECTION.match(clause):
            cue = Cue.CORRECTION
        elif match := _AMENDMENT.match(clause):
            cue = Cue.AMENDMENT if cue is Cue.NONE else cue
        elif match := _UPDATE.match(clause):
            cue = cue if cue is Cue.CORRECTION else Cue.CHANGE
        elif not (match := _FILLER.match(clause)):
            return clause, cue
        clause = clause[match.end() :]


def _split_run_on(piece: str) -> list[str]:
    """Split "I like animals I have two cats", but not "the town I live in" or "I said I have two cats"."""
    for match in _RUN_ON.finditer(piece):
        before = piece[: match.start()].lower().split()
        if before[0] in ("when", "whenever") and before[-1] == "time":  # "when I have time I ..."
            return [piece[: match.start()], *_split_run_on(piece[match.end() :])]
        bound = before[-1] in FUNCTION_WORDS or stem(before[-1]) in _EMBEDDING or _DEFINITE.intersection(before[-3:])
        if (
            not bound
            and (len(before) > 2 or before[-1] in IDLE_ADJECTIVES)
            and not piece.endswith((" in", " at", " for"))
        ):
            return [piece[: match.start()], *_split_run_on(piece[match.end() :])]
    return [piece]


def _clauses(sentence: str) -> Iterator[tuple[str, Cue]]:
    asks = sentence.rstrip("!\"') ").endswith("?")
    sentence = re.sub(r"(?<![A-Z]\.[A-Z])[.!?… ]+$|(?<=\.)\.$|[!?]+$", "", sentence)
    parts = _HARD_BREAK.split(_APPOSITION.sub(r"\1 \2 ", _ASIDE.sub("", sentence)))
    for index, part in enumerate(parts):
        part, cue = strip_lead(part)
        yield "", cue
        if _CONDITION.search(_TAIL.sub("", part)) or _SPEAKER_LABEL.match(part):
            continue
        asking = asks and index == len(parts) - 1
        stated = _QUESTION_BREAK.split(part, 1) if asking else [part]
        pieces = [run for piece in _SOFT_BREAK.split(stated[0]) for run in _split_run_on(piece)]
        if len(pieces) > 1 and (partner := _JOINT_SUBJECT.match(stated[0])) and partner[1] == pieces[0]:
            pieces[:2] = [f"{pieces[0]} and {pieces[1]}"]
        if asking and len(stated) == 1:
            pieces.pop()
        prefix = ""
        for piece in pieces:
            piece, cue = strip_lead(piece)
            if _QUESTION.match(piece) or _UNASSERTED.match(piece):
                break
            # "Last year, I moved": an opening phrase belongs to the clause after it.
            if not prefix and piece is not pieces[-1] and _OPENER.match(piece) and len(pieces) > 1:
                prefix = piece + ", "
                continue
            if len(piece) <= MAX_SEGMENT_CHARS:
                yield prefix + _TAIL.sub("", plain_form(piece)), cue
            prefix = ""
            if _REPORT.search(piece):  # what follows may still be someone else's word
                break


_OPENER = _any(
    r"(?:(?:in|on|at|last|next|this|since|from|until|back|as|yesterday|today|tomorrow|during|maybe|perhaps|someday|"
    r"one day|hopefully|[\w ]{1,24} ago)\b(?!.*\b(?:I|is|was)\b)|when|after|before)\b"
)
