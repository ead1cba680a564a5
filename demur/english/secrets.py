"""Passwords, PINs, keys and card numbers: where a text gives one, and whether a question asks for it.

A secret is known by its format, or by the noun that introduces it. In doubt it is taken for one.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from stdnum import luhn

from demur.core.keys.lexicon import STOP_WORDS
from demur.core.keys.text import Span, sentences, stem, terms, words

HIDDEN = "[hidden]"

_LOCKS = "door|gate|alarm|safe|lock|lockbox|padlock|keypad|garage|locker|building|voicemail"
_NOUNS = {
    "password": r"pass(?:word|phrase|wd)s?|pwd?|(?:wi-?fi|wpa2?|network) (?:key|code|pass)|(?:seed|recovery) phrase",
    "pin": r"pins?(?: (?:code|number))?|passcodes?|cv[vc]2?|combination"
    rf"|code(?= (?:for|to|on) (?:\w+ ){{0,3}}(?:{_LOCKS}))"
    rf"|(?:{_LOCKS}|entry|access|security|unlock|recovery|backup|verification|2fa)[ -]?codes?",
    "key": r"(?:api|access|secret|private|licen[cs]e|product|signing|encryption)[ _-]?keys?|keys?|tokens?|secrets?",
    "card": r"(?:card|visa|mastercard|amex) (?:number|no|details)",
}
_NOUN = re.compile(
    rf"(?<![a-z])(?:{'|'.join(f'(?P<{kind}>{nouns})' for kind, nouns in _NOUNS.items())})(?![a-z])", re.I
)
# Every noun has one of these in it, and most texts have none.
_CLUES = "pass pw pin key token secret code phrase cv combination card visa amex".split()
# A question may be vaguer than the statement was.
_LOOSELY = {"password": "credentials|login|code|key", "pin": "code|password", "key": "credentials", "card": "card"}

_LINK = (
    r"""["']?\]?\**(?: *(?:[:=]+>?\**|->|→|[-–—,](?= ))|['’]s| (?:is|was|are|to|from|be|becomes?|became|remains))"""
    r"(?: (?:now|still|just|actually|currently|always|set|reset|changed|to|from|not))*:? *"
)
_QUOTED = r"""(?P<quote>["'`“‘])(?P<quoted>[^"'`”’\n]{3,200})["'`”’]"""
_VALUE = rf"(?:{_QUOTED}|" + r"""(?P<bare>\d+(?:[ -]\d+){1,8}(?![^\s.,;!?)])|\S{1,999}))"""
_NEXT = re.compile(rf"(?P<link>{_LINK}| ){_VALUE}", re.I)
_FURTHER = re.compile(rf"(?P<link>{_LINK}){_VALUE}", re.I)
_ANOTHER = re.compile(rf"(?:,? (?:but )?(?:not|or|to|instead of|and)|,? \(?(?:was|now|previously)) {_VALUE}", re.I)
_OF_IT = re.compile(rf"\b(?:it|(?:new|old) one){_LINK}{_VALUE}", re.I)
_BEFORE = re.compile(rf"(?<!\S){_VALUE} (?:is|was|as|for) (?:my|our|the|his|her|their) (?:[\w'’-]+ ){{0,3}}$", re.I)
_REPLY = re.compile(rf"\W*?(?:(?:sure|ok|okay|yes|oh),? )?(?:(?:it['’]?s|it is|use|try) )?{_VALUE}", re.I)
_COMPLEMENT = re.compile(r"(?: [\w'’@-]+(?:\.\w+)*){1,7}")
_CLAUSE_END = re.compile(r"[.,;!)]+(?:\s|$)|\s*(?:\n|$)| (?:and|but|so|if|now|btw|for|by the way|[-–—(])(?!\w)")

_CODE = re.compile(
    r"^[$<{%*\[(]\D|^[A-Za-z_][\w.]*(?:[(\[]|=.)|^[A-Za-z_]+(?:\.[A-Za-z_]+)+$|^[A-Z]+(?:_[A-Z]+)+$|^\w+://"
)
_PLACEHOLDER = re.compile(r"^your|^(.)\1+$(?<!\d)|^(?:[a-z]+_)+(?:password|key|token|secret|hash|here)$|\.\.\.", re.I)
_TECHNIQUE = re.compile(r"(?:sha|md|aes|[hre]s|argon|pbkdf|base|utf|oauth|wpa|ed)-?\d+[a-z]{0,2}\b|\d+-[a-z]+$", re.I)
_QUALITIES = frozenset(
    """wrong right correct incorrect invalid valid weak strong secure insecure safe unsafe long short simple easy hard
    complex empty blank null none true false string text optional mandatory necessary important fine good bad okay same
    different unique random secret private public visible hidden unknown forgotten lost stolen broken written sent
    reset set gone old new ready due sensitive case plaintext plain bcrypt scrypt password below above attached
    terrible awful rubbish useless something nothing anything everything somewhere elsewhere""".split()
)

_DIGITS = re.compile(r"(?<![\w.-])(?:[3-6]\d|2[2-7])\d\d(?:[ -]?\d){9,15}(?![\w-]|\.\d)")
_LONG_RUN = re.compile(r"[\w+/=-]{20}|://[^\s/]+@", re.ASCII)
_PREFIXED = re.compile(r"(?<![\w/.-])(?:[a-z]{2,10}[-_]){1,3}(?=[\w-]*\d)(?=[\w-]*[A-Z])[\w-]{20,}|AIza[\w-]{35}")
_KEY_BLOCK = re.compile(r"(?<=PRIVATE KEY-----)\s*[\w+/=\s]{20,}")
_REACH = 200  # the characters on each side of a secret that may say what it is for
_RANDOM_BITS = 4.0  # for each character

_ASKING = frozenset(
    map(stem, "remind need give get show forgot forget remember recall know current new old use say last set".split())
)
_ASKS_VALUE = re.compile(r"\b(?:what(?:['’]?s| is| was| are| were)|(?:remind|tell|give|show) (?:me|us))\b", re.I)
_HEAD = re.compile(r"\s*(?:[?.!,]|$|(?:for|to|of|on|at|in|again|now|is|was|please|do|did|that|I|we)\b)", re.I)
_SPELLINGS = {"db": "databas", "wi": "wifi", "fi": "wifi", "wireless": "wifi", "prod": "product"}


class Secret(NamedTuple):
    value: str
    kind: str  # a key of _NOUNS
    name: frozenset[str]  # the stems that say which one it is: "wifi", "staging"
    about: frozenset[str]  # those of all its sentence
    noun: str  # what it was called: "wifi password"

    @property
    def is_telling(self) -> bool:
        """Whether its value would not turn up elsewhere by chance, as "2024" or "postgres" would."""
        return len(self.value) >= 6 and not self.value.isalpha() and not self.value.endswith("000")


def _stems(text: str) -> frozenset[str]:
    return frozenset(_SPELLINGS.get(term, term) for term in terms(text))


def _nouns(text: str) -> list[re.Match[str]]:
    lowered = text.lower()
    return list(_NOUN.finditer(text)) if any(map(lowered.__contains__, _CLUES)) else []


def _called(noun: re.Match[str]) -> str:
    """Return "staging password", whether that was said or "the password for staging"."""
    before = re.search(r"(?:[\w'’-]+[ _]){0,3}$", noun.string[max(0, noun.start() - 60) : noun.start()])
    after = re.match(
        r" (?:for|of|on|to(?= the| my| our)) (?:the |my |our )?([\w-]+(?: [\w-]+)?)",
        noun.string[noun.end() : noun.end() + 80],
    )
    leading = words(re.split("['’]s ", before[0] if before else "")[-1])
    own = leading[max((n + 1 for n, word in enumerate(leading) if word in STOP_WORDS), default=0) :]
    named = (word for word in (*own, *words(after[1] if after else "")) if word.isalpha() and word not in STOP_WORDS)
    return " ".join([*(word for word in named if stem(word) not in _ASKING), noun[0]])


def _value(match: re.Match[str] | None, noun: re.Match[str], *, plain: bool = False) -> Span | None:
    """Return where a match has a value that could be of the noun's kind. With `plain`, ordinary words could."""
    if match is None:
        return None
    text, start = match.string, match.start("quoted" if match["quote"] else "bare")
    value = match["quoted"] or match["bare"].partition("**")[0].rstrip(".,;:?)\"'`”’")
    span, kind = (start, start + len(value)), noun.lastgroup
    if kind in ("pin", "card"):
        is_code = re.fullmatch(r"[#*]?[A-Za-z]{0,2}\d[\d A-Z-]*[#*]?!?", value)
        return span if is_code and sum(map(str.isdigit, value)) >= (3 if kind == "pin" else 12) else None
    if len(value) < 4 or _CODE.search(value) or _PLACEHOLDER.search(value) or _TECHNIQUE.fullmatch(value):
        return None
    has_digit = any(map(str.isdigit, value))
    if noun[0].lower().rstrip("s") in ("key", "token", "secret", "pwd"):  # they have other meanings
        is_random = has_digit and len(value) >= 10 and re.search("[A-Za-z]", value) and not re.search("[ /:]", value)
        return span if is_random else None
    is_loose = match.groupdict().get("link", "is").strip(" ,\"'*") == ""  # "password, rememberMe"
    is_odd = re.search(r"\w[@#$%^&*+!]\w|[@#$%^&*]$" + ("" if is_loose else r"|\w_\w|[a-z][A-Z]"), value)
    if has_digit or is_odd or (plain and match["quote"]):
        return span
    return _phrase(text, start) if plain else None


def _phrase(text: str, start: int) -> Span | None:
    """Take "sunshine" or "correct horse battery staple" for a password, but not "too short" or "stored in a vault"."""
    end = _CLAUSE_END.search(text, start, start + 300)
    said = words(phrase := text[start : end.start() if end else None])
    if not said or len(said) > 24 or not STOP_WORDS.isdisjoint(said) or re.search(r'[?("=]|\*\*', phrase):
        return None
    describes = [word in _QUALITIES or bool(re.search(r"...(?:ed|ing|ly|ble)$", word)) for word in said]
    return None if any(describes[: 2 if len(said) < 4 else 0]) else (start, start + len(phrase))


def _introduced(noun: re.Match[str]) -> Iterator[Span]:
    """Yield the values that stand with a noun: "PIN 4821", "the password for staging is x", "x is my password"."""
    text, end = noun.string, noun.end()
    match = _NEXT.match(text, end)
    span = _value(match, noun, plain=bool(match and re.search(r"[:=]|\b(?:is|was|s)\b", match["link"])))
    if span is None and (complement := _COMPLEMENT.match(text, end)):
        # "The password policy is strict" is about something else, unlike "the password for the wifi is tulip".
        goes_on = bool(
            re.match(r" (?:for|to|of|on|at|i|we|that|has|have|got|was|is|will|changed)\b", complement[0], re.I)
        )
        for word in re.finditer(r"\S+", complement[0]) if goes_on else ():
            match = _FURTHER.match(text, end + word.end())
            if span := _value(match, noun, plain=bool(match and re.search(r":|\bis\b", match["link"]))):
                break
    while span:
        yield span
        span = _value(_ANOTHER.match(text, span[1] + (text[span[1] : span[1] + 1] in "\"'`”’")), noun)
    for match in (_BEFORE.search(text, max(0, noun.start() - 120), noun.start()), _OF_IT.search(text, end, end + 200)):
        if span := _value(match, noun):
            yield span


@cache
def _formats() -> list[re.Pattern[str]]:
    """The library is slow to import, so this waits for a text that could hold a token."""
    from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class

    detectors = get_mapping_from_secret_type_to_class().values()
    return [pattern for detector in detectors for pattern in getattr(detector, "denylist", ())]


def _by_format(text: str) -> Iterator[tuple[Span, str]]:
    for match in _DIGITS.finditer(text):
        # An expiry date or a security code may follow the number, with only a space between.
        ends = [group.end() for group in re.finditer(r"\d+", match[0])]
        numbers = ((end, re.sub(r"\D", "", match[0][:end])) for end in ends)
        if end := next((end for end, digits in numbers if len(digits) >= 13 and luhn.is_valid(digits)), None):
            yield (match.start(), match.start() + end), "card"
    if not _could_hold_a_token(text):
        return
    from detect_secrets.plugins.high_entropy_strings import Base64HighEntropyString

    entropy = Base64HighEntropyString().calculate_shannon_entropy
    yield from ((m.span(), "key") for m in _PREFIXED.finditer(text) if entropy(m[0]) >= _RANDOM_BITS)
    yield from ((match.span(), "key") for match in _KEY_BLOCK.finditer(text))
    for match in (match for pattern in _formats() for match in pattern.finditer(text)):
        if not match[0].startswith("://"):
            tail = re.compile(r"[\w-]*").match(text, match.end())  # newer tokens are longer than their patterns
            yield (match.end() - len(match[0].lstrip(' \n=:"')), tail.end() if tail else match.end()), "key"
        elif not _CODE.search(match[1]) and match[1].lower() not in ("pass", "password"):
            yield match.span(1), "password"


def _could_hold_a_token(text: str) -> bool:
    return any(_LONG_RUN.search(word) and re.search(r"[\d@]", word) for word in text.split() if len(word) >= 16)


def find_secrets(text: str, before: str = "") -> list[Secret]:
    """Return the secrets that a text gives. `before` is the turn that it answers, which may have asked for one."""
    found: list[tuple[Span, str, str]] = []
    for noun in _nouns(text):
        found += [(span, str(noun.lastgroup), _called(noun)) for span in _introduced(noun)]
    for noun in _nouns(before[-200:])[-1:]:
        reply = _REPLY.match(text) if "?" in noun.string[noun.end() :] else None
        is_all = bool(reply and not text[reply.end() :].strip() and _ASKS_VALUE.search(noun.string))
        spans = (_value(reply, noun, plain=is_all), _value(_OF_IT.search(text, 0, 200), noun))
        found += [(span, str(noun.lastgroup), _called(noun)) for span in spans if span]
    named = {span for span, _, _ in found}
    found += [(span, kind, kind) for span, kind in _by_format(text) if span not in named]
    return list(dict.fromkeys(_secret(text, *each) for each in found))


def _secret(text: str, span: Span, kind: str, called: str) -> Secret:
    before, after = text[max(0, span[0] - _REACH) : span[0]], text[span[1] : span[1] + _REACH]
    around = (
        " ".join(before[slice(*s)] for s in sentences(f"{before}x")[-1:]) + " " + after[: sentences(f"x{after}")[0][1]]
    )
    name = _stems(" ".join(words(called)[:-1]))
    return Secret(text[slice(*span)].strip(), kind, name, name | _stems(around), called)


def named_secrets(subject: str, predicate: str, value: str) -> list[Secret]:
    """Return a claim's value as a secret, if its predicate says that it is one: `has_wifi_password`."""
    if not _nouns(predicate):
        return []
    found = find_secrets(f"{subject} {predicate.removeprefix('has_').replace('_', ' ')} is {value}")
    return [secret._replace(name=secret.name - _stems(subject)) for secret in found if secret.value in value]


def places(value: str, text: str) -> list[Span]:
    """Return where a secret's value stands in a text, in any letter case and not as part of a longer word."""
    if value.lower() not in text.lower():
        return []
    return [match.span() for match in re.finditer(rf"(?<![^\W_]){re.escape(value)}(?![^\W_])", text, re.I)]


def hide(text: str, spans: Iterable[Span]) -> str:
    parts, done = [], 0
    for start, end in sorted(spans):
        if start >= done:
            parts += [text[done:start], HIDDEN]
        done = max(done, end)
    return "".join([*parts, text[done:]])


def asks_for(question: str, secret: Secret, ignored: Iterable[str] = ()) -> bool:
    """Tell whether a question asks for this very secret. `ignored` are the stems that only say who or when."""
    if places(secret.value, question):
        return True
    exact = [noun for noun in _nouns(question) if noun.lastgroup == secret.kind]
    for noun in exact or re.finditer(rf"\b(?:{_LOOSELY[secret.kind]})\b", question, re.I):
        if not _HEAD.match(question, noun.end()):
            continue  # "the password policy"
        asked, wants_value = _stems(question), bool(_ASKS_VALUE.search(question))
        rest = asked - _stems(noun[0].split()[-1]) - _ASKING - {"number", "api", *ignored}
        if exact and rest <= secret.about and not re.match(r"\W*(?:how|why|when|where|should)\b", question, re.I):
            return True
        if wants_value and (secret.name <= asked if secret.name else not rest - secret.about and bool(rest)):
            return True
    return False
