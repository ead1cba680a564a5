"""Which side of a conflict a reply takes. A reply counts only if every word of it is accounted for."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from demur.core.keys.lexicon import STOP_WORDS
from demur.core.keys.text import normal
from demur.core.keys.values import analyse
from demur.english.spelling import (
    CALENDAR,
    TYPO_RATIO,
    Word,
    base_form,
    base_forms,
    is_number,
    is_typo,
    resemblance,
    spell_out,
)

MAX_REPLY_CHARS = 1000
MAX_CLAUSE_WORDS = 30
MAX_NAME_WORDS = 5
SMALL_NUMBER = 12  # among values up to this, a bare "1" may be one more value


@dataclass(frozen=True, slots=True)
class Option:
    """A side, as a reply can refer to it."""

    value: str
    wording: str = ""  # "lives in", "'s rent is"
    subjects: tuple[str, ...] = ("I",)  # what the person who replies may call its subject
    negated: bool = False
    changeable: bool = True
    quoted: bool = False  # the value is a stretch of a turn
    ending: str = ""  # what its sentence has after the value: "years old"


@dataclass(frozen=True, slots=True)
class Answer:
    kept: tuple[int, ...]  # one side, all, or none
    rejected: tuple[int, ...] = ()  # those that the reply speaks against
    value: str = ""  # what holds instead of any side
    changed: bool = False  # the others were true before


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_RANK = r"\d\d?(?:st|nd|rd|th)"
_COUNTED = rf"{_RANK}|last|former|latter|right|correct|wrong|old|the"
_AMOUNT = r"\d+(?:[.,:]\d+)*\w*"
_NEGATORS = _set("not never no without stopped quit used instead hate dislike")
_VERBS = {"love": "like", "enjoy": "like", "hate": "not like", "dislike": "not like"}
_GLUE = _set("a an the am is are was were do have been in at on still now really actually definitely currently")
_CHAT = _set(
    """ok okay yes yeah yep yup nope nah sure thanks thank sorry oops hi hello hey bye goodbye goodnight good morning
    night maybe perhaps probably possibly either neither none nothing nowhere somewhere anywhere elsewhere something
    someone nobody unknown unsure unclear dunno idk idea guess think whatever whichever never nevermind mind pass skip
    next later stop cancel quit exit help wait continue depends secret private hmm huh lol haha wow cool nice great
    fine right wrong correct incorrect true false typo mistake error today tomorrow yesterday still actually one
    last former latter option"""
)

# The patterns below match words joined by single spaces, with <0> for a side and <+> for a new value.
_SIDE = r"<[\d+]+>"
_BE = r"(?:is|are|was|were)"
_SURELY = r"(?:(?:actually|definitely|really|certainly|obviously|clearly|just|only|still|always) )?"
_RIGHT = r"(?:(?:the )?(?:right|correct|true|accurate)(?: one| answer| value)?|it|the one|the answer)"
_WRONG = (
    r"(?:(?:the )?(?:wrong|incorrect|false|untrue|mistaken)(?: one)?"
    r"|(?:an?|my) (?:typo|mistake|error|slip|joke|lie|mix up))"
)
_STALE = r"(?:old|outdated|out of date|obsolete|stale|the old one)"
_MOVED = (
    r"(?:(?:went|gone) (?:up|down)|changed|moved|switched|increased|decreased|rose|risen|fell|fallen|dropped|raised"
    r"|lowered|reduced|extended|shortened|updated|grew|grown)"
)
_POLITE = r"(?:sorry|oops|whoops|thanks|thank you|please|of course|for sure|definitely|actually|obviously|my bad)"
_OPENING = r"(?:oh|ah|um|uh|hm+|well|so|ok|okay|correction|my mistake|i misspoke|i mistyped|to be clear|good catch)"
_YES = r"(?:yes|yeah|yep|yup|correct|that is (?:right|correct|true))"
_NO = r"(?:no|nope|nah)"
_LEAD = re.compile(rf"(?:(?:{_POLITE}|{_OPENING}|{_YES}|{_NO}(?= ,| it | i )|,)(?: |$))*")
_TRAIL = re.compile(rf"(?:(?:^| ){_POLITE})+$")
_POLAR = re.compile(
    rf"(?:(?:{_POLITE}|{_OPENING}|,) )*(?:(?P<yes>{_YES})|(?P<no>{_NO}))?(?: ?,)? ?"
    rf"(?:(?P<who>i|we|he|she|it|they) (?:still )?(?:do|did|am|is|are|was|were|have|can))? ?"
    rf"(?P<not>not(?: at all)?(?P<over> anymore)?|never)?(?: ,| {_POLITE})*"
)
_BREAK = re.compile(rf" ?, ?| but | and | so |(?<=>) (?=not (?!{_RIGHT}|anymore))")
_ALL = re.compile(
    rf"(?:(?:it is|it was|they are|keep) )?(?:both|all(?= of| \d| {_BE})(?: \d)?)(?: of (?:them|those|these))?"
    rf"(?:(?: {_BE})? {_RIGHT}| are)?"
)
_NONE = re.compile(
    rf"(?:(?:it is|it was|keep) )?(?:neither|none)(?: 1| of (?:them|those|these|the above))?(?:(?: {_BE})? {_RIGHT})?"
    rf"|(?:they {_BE} (?:both|all)|(?:both|all)(?: of (?:them|those|these))?(?: {_BE})?) (?:{_WRONG}|not {_RIGHT})"
)
# What may stand before a side, and what after. Other openings must be made of the side's own words.
_BEFORE = (
    ("yes", rf"{_SURELY}(?:(?:it|that|(?:the )?(?:(?:right|correct) (?:one|answer|value)|answer)) is {_SURELY})?"),
    ("yes", r"(?:i (?:meant(?: to (?:say|type|write))?|mean|confirm)|it should (?:be|say)|make (?:it|that)) "),
    ("pick", r"(?:keep|use|go with) "),
    ("was", rf"(?:it|that) was {_SURELY}"),
    ("no", rf"{_SURELY}(?:(?:it|that) (?:is|was) {_SURELY})?(?:not|never|neither) "),
    ("no", r"i (?:did not mean|never (?:said|meant)|mistyped|was wrong about) "),
    ("past", r"(?:it )?used to be |(?:it is )?no longer "),
    ("now", r"now (?:it is )?|it is now "),
)
_AFTER = (
    ("yes", rf" (?:{_BE} {_SURELY}{_RIGHT}|it is)"),
    ("no", rf" (?:{_BE} )?{_SURELY}(?:{_WRONG}|not {_RIGHT})"),
    ("past", rf" {_BE} {_STALE}"),
)
# A capital marks a new name only after these. Elsewhere it may open a sentence, or address someone.
_INTRODUCES = re.compile(
    r"(?:(?:\b(?:is|was|am|are|be|its|in|at|on|to|for|but|meant|mean|that|it)|['’][sm])(?: the)?"
    r"|\b(?:no|actually|neither|none|correction|of them|wrong|not \w+) ?[,:–—-]?) $",
    re.IGNORECASE,
)
_CLAUSE = re.compile(rf"(?P<before>[^<]*)(?P<sides>{_SIDE}(?: (?:&|n?or) (?:(?:in|at|on) )?{_SIDE})*)(?P<after>[^<]*)")


def _content(words: Collection[str]) -> set[str]:
    return {word for word in words if word not in STOP_WORDS and word not in _GLUE}


def _affirmed(option: Option) -> list[str]:
    """Return the words of a value, without those that a quotation denies."""
    found, denied = [], False
    for word in (base_form(word.text) for word in spell_out(option.value)):
        denied = option.quoted and word not in (",", "but") and (denied or word in _NEGATORS)
        if not denied and word != ",":
            found.append(word)
    if analyse(option.value).date:
        found += [form for word in found if (day := re.fullmatch(r"(\d\d?)\D*", word)) for form in _day_forms(day[1])]
    return found


def _day_forms(day: str) -> list[str]:
    return [day + ending for ending in ("", "st", "nd", "rd", "th")]


def _keys(option: Option, others: Sequence[Option]) -> set[str]:
    """Return the words that tell a side from the others: its numbers, else its names, else any."""
    own = _content(_affirmed(option)).difference(*map(_affirmed, others)) - _CHAT
    if analyse(option.value).date:
        return own
    names = {base_form(w.text) for w in spell_out(option.value)[1:] if option.value[w.start].isupper()}
    return set(filter(is_number, own)) or (own & names if option.quoted else set()) or own


def bare_answer(reply: str) -> str | None:
    """Return the name or number that a reply like "It's Faro." gives, if it gives just that."""
    value = re.sub(r"(?i)^(?:it(?:['’]s| is| was) )?(?:(?:in|at|on) )?", "", reply.strip()).rstrip(".! ")
    found = [word.text for word in spell_out(value)]
    shaped = re.fullmatch(r"[$€£-]?\d\S*(?: \w+)?", value) or all(
        part[0].isupper() or part[0].isdigit() or part in ("de", "da", "of", "van", "von") for part in value.split()
    )
    plain = _CHAT.isdisjoint(found) and STOP_WORDS.isdisjoint(set(found) - {"of"})
    return value if shaped and plain and 0 < len(found) <= MAX_NAME_WORDS else None


@dataclass(slots=True)
class _Reading:
    """One attempt to account for a reply."""

    reply: str
    options: Sequence[Option]
    known: Collection[str]
    value: str = ""
    verdicts: dict[str, set[int]] = field(default_factory=dict)  # the new value comes after the sides

    def marked(self) -> str:
        """Return the reply's words, with a mark in place of each reference to a side or to a new value."""
        found = spell_out(self.reply)
        texts = [word.text for word in found]
        marks = self._named(texts)
        self._numbered(texts, marks)
        self._fresh(found, marks)
        parts = [marks.get(i, text) for i, text in enumerate(texts) if i not in marks or marks[i] != marks.get(i - 1)]
        return " ".join(parts).strip(", ")

    def _named(self, texts: Sequence[str]) -> dict[int, str]:
        options, bases, marks = self.options, list(map(base_form, texts)), dict[int, str]()
        places = [i for i, text in enumerate(texts) if text != ","]
        values = [base_forms(option.value) for option in options]
        # "One" is no number in "the second one".
        ones = {i for i, text in enumerate(texts) if i and text == "1" and re.fullmatch(_COUNTED, texts[i - 1])}
        for side in sorted(range(len(options)), key=lambda side: (-len(values[side]), options[side].negated)):
            twins = [o for o, value in zip(options, values, strict=True) if value == values[side] and not o.negated]
            for first in range(len(places) if values[side] and len(twins) < 2 else 0):
                run = places[first : first + len(values[side])]
                if [bases[i] for i in run] == values[side] and not any(i in marks or i in ones for i in run):
                    marks |= dict.fromkeys(range(run[0], run[-1] + 1), f"<{side}>")
        keys = [_keys(option, [o for o in options if o is not option]) for option in options]
        vocabularies = [set(_affirmed(option)) for option in options]
        familiar = _CHAT.union(STOP_WORDS, *vocabularies, *(base_forms(o.wording) for o in options))
        for i, word in enumerate(bases):
            if i not in marks and word not in familiar and len(word) > 3 and word.isalpha():
                meant = {key for own in keys for key in own if is_typo(texts[i], key) or is_typo(word, key)}
                bases[i] = meant.pop() if len(meant) == 1 else word
        for side, own in enumerate(keys):
            # A quotation with several numbers is not meant by one of them.
            if options[side].quoted and not set(filter(is_number, own)) <= set(bases):
                continue
            rest = _content(vocabularies[side])
            for i in (i for i, word in enumerate(bases) if word in own and i not in marks and i not in ones):
                marks[i] = f"<{side}>"
                for step in (-1, 1):
                    near = i + step
                    while 0 <= near < len(bases) and near not in marks and bases[near] in rest:
                        if options[side].quoted and step < 0 and bases[near] not in own:
                            break
                        marks[near], near = f"<{side}>", near + step
        return marks | {i: "one" for i in ones if i not in marks}

    def _is_far(self, word: str) -> bool:
        return not any(resemblance(word, other) >= TYPO_RATIO for o in self.options for other in base_forms(o.value))

    def _numbered(self, texts: Sequence[str], marks: dict[int, str]) -> None:
        """Mark "2", "the second one" and "the latter", unless they could be values."""
        options = self.options
        if any(option.negated for option in options) and len({option.wording for option in options}) == 1:
            return  # "... or not?" does not list the sides in their order
        numbers = [word for option in options for word in _affirmed(option) if is_number(word)]
        small = any(number.isdecimal() and int(number) <= SMALL_NUMBER for number in numbers)
        ranked = any(re.fullmatch(_RANK, number) for number in numbers)
        ends = {"former": 1, "latter": 2} if len(options) == 2 else {}
        for i, text in enumerate(texts):
            before, after = texts[i - 1] if i else "", marks.get(i + 1) or "".join(texts[i + 1 : i + 2])
            labelled, counted = before in ("option", "choice", "side"), after in ("one", "option", "choice")
            if re.fullmatch(r"[1-9]", text) and (labelled or not (small or i in marks)):
                number, first, last = int(text), i - (labelled or before in ("number", "#")), i
            elif i in marks:
                continue
            elif re.fullmatch(_RANK, text) and (counted or not ranked):
                number, first, last = int(text[:-2]), i, i + counted
            elif text in ends or text == "last":
                number, first, last = ends.get(text, len(options)), i, i + counted
            else:
                continue
            # Only as a clause of its own, or as a verdict's subject: "I was born first" picks nothing.
            lead = " ".join(texts[:first])
            alone = re.search(r"(?:^|,|\b(?:the|not|and|but|it is|keep|meant|with))$", lead)
            if alone and after in ("", ",", "is", "was", "and", "not", "please", "one", "option", "choice"):
                mark = f"<{number - 1}>" if 0 < number <= len(options) else "?"
                marks |= dict.fromkeys(range(first, last + 1), mark)

    def _fresh(self, found: Sequence[Word], marks: dict[int, str]) -> None:
        """Mark the longest run of words that could be another value of the sides' kind."""
        for length in range(MAX_NAME_WORDS, 0, -1):
            for first in range(len(found) - length + 1):
                run = found[first : first + length]
                if any(i in marks or found[i].text == "," for i in range(first, first + length)):
                    continue
                introduced = bool(_INTRODUCES.search(self.reply, 0, run[0].start))
                if value := self._as_value(self.reply[run[0].start : run[-1].end], introduced=introduced):
                    self.value = value
                    marks |= dict.fromkeys(range(first, first + length), "<+>")
                    return

    def _as_value(self, text: str, *, introduced: bool) -> str | None:
        said = base_forms(text)
        if not said or said[0] in _GLUE or said[0] == "it":
            return None
        numbers, units = list(filter(is_number, said)), {word for word in said if not is_number(word)}
        if any(analyse(option.value).date for option in self.options):
            given = [part is None for part in analyse(text).date or ()]
            fits = any(given == [part is None for part in analyse(o.value).date or (0,)] for o in self.options)
            return text if fits else None
        if len(numbers) == 1 and said[0] == numbers[0]:
            for option in sorted(self.options, key=lambda option: option.quoted):
                own = _affirmed(option)
                if _shape(numbers[0]) in map(_shape, filter(is_number, own)) and units <= _content(own):
                    if numbers[0] in own or (not units and re.fullmatch(r"\d", numbers[0])):
                        return None
                    return text if units or option.quoted else re.sub(_AMOUNT, lambda _: text, option.value, count=1)
            return None
        if not any(self._is_far(word) for word in said):
            return None
        if normal(text) in map(normal, self.known):
            return text
        named = introduced and bare_answer(text) == text and not self.reply.isupper()
        kinds = {_kind(option.value) for option in self.options if not option.quoted}
        return text if named and _kind(text) in kinds and not numbers else None

    def account_for(self, clause: str) -> bool:
        """Note what a clause says of the sides. Return False if it says anything else."""
        everyone = set(range(len(self.options)))
        if not clause:
            return True
        for verdict, pattern in (("all", _ALL), ("no", _NONE)):
            if pattern.fullmatch(clause):
                self.verdicts.setdefault(verdict, set()).update(everyone)
                return True
        if (match := _CLAUSE.fullmatch(clause)) is None:
            return False
        before, after, joined = match["before"], match["after"], match["sides"]
        named = {len(everyone) if mark == "+" else int(mark) for mark in re.findall(r"<(.+?)>", joined)}
        if len(named) > 1:
            before, after = before.replace("both ", ""), after.replace(" both", "")
        for side in named:
            found = self._verdict(before, after, side)
            # "A or B" chooses nothing, and "not A and B" could go either way.
            if not found or ("or " in joined and found != "no") or ("&" in joined and found == "no" and not after):
                return False
            self.verdicts.setdefault(found, set()).add(side)
        if named == everyone and "&" in joined and named <= self.verdicts.get("yes", set()):
            self.verdicts["all"] = everyone
        return True

    def _verdict(self, before: str, after: str, side: int) -> str:
        """Return "yes", "no", "now" or "past" for the words around a side, or nothing if they are no verdict."""
        fresh = side == len(self.options)
        option = self.options[0 if fresh else side]
        frames = self.options if fresh or any(o.quoted for o in self.options) else [option]
        before = re.sub(r"(?:^|(?<= ))(?:the|an?) $", "", before)
        lead = re.sub(r"(?:^|(?<= ))(?:in|at|on) $", "", before)
        if verdict := next((verdict for verdict, pattern in _AFTER if re.fullmatch(pattern, after)), ""):
            return "" if lead or option.negated else verdict
        time = re.search(
            r"(?: (?P<now>now|these days|nowadays)| (?P<over>anymore)| (?P<then>before|back then))$", after
        )
        tail = after[: time.start()] if time else after
        if tail and not any(_trails(tail, frame) for frame in frames):
            return ""
        verdict = next((verdict for verdict, pattern in _BEFORE if re.fullmatch(pattern, lead)), "")
        if verdict == "pick":  # "use Python" may be an order
            verdict = "" if fresh or lead != before else "yes"
        elif verdict == "was":
            verdict = "yes" if not option.changeable or re.match(r"was|were|\w+ed\b", option.wording) else "was"
        if verdict and option.negated:
            return ""
        if verdict == "yes" and not before and len({o.negated for o in self.options}) > 1:
            return ""  # "Figs" does not say whether one likes them
        verdict = verdict or next(filter(None, (_restates(before, frame) for frame in frames)), "")
        if option.negated and not fresh:
            verdict = {"yes": "no", "no": "yes"}.get(verdict, "")
        if time:
            shifts = {"now": {"yes": "now", "now": "now"}, "over": {"no": "past"}, "then": {"was": "past"}}
            verdict = shifts[str(time.lastgroup)].get(verdict, "")
        return verdict if option.changeable or verdict in ("yes", "no") else ""

    def answer(self) -> Answer | None:
        everyone = set(range(len(self.options)))
        yes, no, now, past, was, every = (self.verdicts.get(v, set()) for v in "yes no now past was all".split())
        chosen, rejected = yes | now, no | past | was
        # "It was 900" may be a choice or a memory, unless "now" follows.
        if chosen & rejected or (was and not now) or (self.value and len(everyone) not in chosen):
            return None
        if every:
            return Answer(tuple(sorted(every))) if chosen in (set(), every) and not rejected and not now else None
        against, left = tuple(sorted(rejected)), chosen or everyone - rejected
        if len(left) > 1 or not (chosen or rejected):
            return None
        if self.value:
            return Answer((), against, self.value)
        return Answer(tuple(left), against, changed=bool(left and (past or was or (now and not no))))


def _shape(number: str) -> str:
    return re.sub(r"[a-z]+", "a", re.sub(r"-?[\d.]+", "0", number))


def _kind(value: str) -> str:
    return "day" if value.lower() in CALENDAR else "name" if value[:1].isupper() else "other"


def _frame(option: Option) -> set[str]:
    """Return the words that a side says besides its subject and what sets it apart."""
    return set(_affirmed(option) if option.quoted else base_forms(option.wording.removeprefix("'s ")))


def _trails(tail: str, option: Option) -> bool:
    """Tell whether words after a value only finish the side's sentence."""
    said = base_forms(tail)
    if not option.quoted:
        return said == base_forms(option.ending)
    return bool(_content(said)) and set(said) <= _frame(option) | {"for", "of", "the"}


def _restates(before: str, option: Option) -> str:
    """Return the verdict of "I was not born in", "my rent went up to" or the like, if they are about this side."""
    frame = _frame(option)
    verbs = _VERBS if "like" in frame else {}
    text = " ".join(verbs.get(word, word) for word in map(base_form, before.split())) + " "
    attribute = option.wording.startswith("'s ")
    names = [" ".join(base_forms(name)) for name in option.subjects]
    if option.quoted:
        names = ["", "it", *(word for word in ("i", "we", "my", "our", "they", "he", "she") if word in frame)]
    elif attribute:
        names = [{"i": "my", "we": "our", "he": "his", "she": "her"}.get(name, f"{name} is") for name in names]
        names += ["", "it"] if "my" in names else ["it"]
    name = max((name for name in ["it", *names] if not name or text.startswith(f"{name} ")), key=len, default=None)
    if name is None:
        return ""
    text, wanted = text[len(name) :].lstrip(), _content(frame)
    if change := re.search(rf"(?:(?:have|was|got|been|just) )*{_MOVED} (?:back )?(?:to|(?P<old>from)) $", text):
        about = set(text[: change.start()].split()) - {"the"}
        moves = ("live" in frame) if "moved" in text else not attribute and bool(re.search("switched|changed", text))
        fits = about <= frame and (bool(_content(about)) or name in ("", "it") or (moves and not about))
        return "" if not fits else "past" if change["old"] else "now"
    text, over = re.subn(r"\b(?:no longer|used to(?: be)?) ", "", text)
    text, denials = re.subn(r"\b(?:not|never) ", "", text)
    said = set(text.split())
    if "work" in frame and "at" in frame:
        frame |= {"for"}
    if option.quoted:
        # The words of a quotation may be a name or a number of another side's.
        complete = bool(_content(said)) and not any(map(is_number, said))
        frame |= {"for"}
    else:
        complete = name in names and wanted <= said and bool(wanted or (name and said & {"am", "is", "are", "have"}))
        links = {"in", "at", "on"}
        complete &= bool(frame & links) or not said & links
        complete &= bool(wanted) or ("have" in said) == ("have" in frame)
    if not complete or not said <= frame | _GLUE or over + denials > 1:
        return ""
    if over or denials:
        return "past" if over else "no"
    if said & {"was", "were"} and not frame & {"was", "were"} and option.changeable:
        return "was"
    return "now" if "now" in said - frame else "yes"


def _yes_or_no(text: str, options: Sequence[Option]) -> Answer | None:
    """Read "Yes" or "No, I don't" as the answer to "... or not?"."""
    match = _POLAR.fullmatch(text)
    if match is None or len(options) != 2 or options[0].negated == options[1].negated:
        return None
    affirms = bool(match["yes"] or (match["who"] and not match["not"]))
    stranger = match["who"] and match["who"] not in map(str.lower, (*options[0].subjects, "it"))
    if affirms == bool(match["no"] or match["not"]) or stranger or options[0].wording != options[1].wording:
        return None
    kept = int(options[0].negated == affirms)
    return Answer((kept,), (1 - kept,), changed=bool(match["over"]))


def choose(reply: str, options: Sequence[Option], known: Collection[str] = ()) -> Answer | None:
    """Return what a reply decides, or None unless all of it is a clear answer.

    `known` holds words that are known to be values of the sides' kind, whatever their spelling.
    """
    if len(reply) > MAX_REPLY_CHARS + sum(len(option.value) for option in options):
        return None
    reading = _Reading(reply.strip(), options, known)
    text = reading.marked()
    if polar := _yes_or_no(text, options):
        return polar
    text = re.sub(r"\b(?:instead of|rather than) ", ", not ", text)
    text = re.sub(rf"^(.*?)\bfrom ({_SIDE}) to ({_SIDE})", r"\1from \2 , \1to \3", text)
    text = re.sub(rf"(?<=>) and (?=(?:(?:in|at|on|the) )?{_SIDE}(?! (?:is|was)\b))(?:the )?", " & ", text)
    # Interjections go, but after a side "no" and "my mistake" may take it back.
    opening = _LEAD.match(text)
    clauses = [_TRAIL.sub("", clause.strip()) for clause in _BREAK.split(text[opening.end() if opening else 0 :])]
    clauses = [re.sub(r"^(?:but|and|so) ", "", clause) for clause in clauses]
    if all(clause.count(" ") < MAX_CLAUSE_WORDS and reading.account_for(clause) for clause in clauses):
        return reading.answer()
    return None
