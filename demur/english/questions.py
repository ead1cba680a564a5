"""The shape of a question: whether it is several, looks back, or asks about someone at large."""

import re

from demur.core.keys.text import stem, terms, words
from demur.english import signals

_LONGEST_SPLIT = 300
_MOST_PARTS = 4
_OPENER = r"(?:what|where|when|who|whom|whose|which|how|(?:do|did|am|have) (?:i|we))\b"
_JOINT = re.compile(rf"(?:(?<=\?)\s+(?:(?:and|also),? )?|[,;]? (?:and|but also) |[,;] )(?={_OPENER})", re.IGNORECASE)
_OPENS = re.compile(rf"\W*(?:{_OPENER}|(?:remind|tell) me\b|(?:is|are|was|were|does)\b)", re.IGNORECASE)
_REFERS_BACK = re.compile(r"\b(?:it|its|he|she|his|her|him|they|them|their|that|those|this|there|then|one)\b", re.I)

_LEAVES = "leave|quit|stop|resign|retire|sell|give up|drop|cancel|finish|end|move|switch|change|divorce|join|start|buy"
_LOOKS_BACK = re.compile(
    r"(?<!\bis )(?<!\bare )(?<!\bbe )(?<!\bget )(?<!\bam )\bused to\b"
    r"|\buse to(?= (?:live|work|be|have|own|like)\b| \w+\W*$)"
    r"|\b(?:previous|former)(?:ly)?\b|\bin the past\b|\bback then\b|\b(?:no longer|history)\W*$|\bbefore(?: that)?\W*$"
    r"|\b(?:(?<=my )|(?<=our )|(?<=his )|(?<=her )|(?<='s ))(?:old|ex)\b",
    re.IGNORECASE,
)
_OF_A_LIFE = re.compile(
    rf"\bwhen did (?:[\w']+ ){{1,3}}(?:{_LEAVES}|live|work)\b"
    r"|\bdid (?:[\w']+ ){{1,3}}(?:live|work (?:at|for|as)|work\W*$)"
    r"|\b(?:where|which|what|ever)\b.*\b(?:have|has) (?:[\w']+ ){1,3}(?:lived|worked (?:at|for|as)|worked\W*$|owned)"
    r"|\b(?:have|has) (?:[\w']+ ){1,2}ever (?:lived|worked (?:at|for|as)|owned)\b|\b(?:move|moved) (?:here )?from\W*$",
    re.IGNORECASE,
)
AND_NOW = re.compile(r"\b(?:and|vs\.?|versus|compared (?:to|with)) (?:now|today|currently)\W*$", re.IGNORECASE)
PAST_TENSE = re.compile(r"\b(?:did|was|were|had)\b", re.IGNORECASE)

_AT_LARGE = frozenset(
    map(
        stem,
        """know remember recall learn learnt learned store save memory everything anything thing fact detail info
        information describe summarise summarize summary profile far
        say told tell give show list got person team""".split(),
    )
)
_OF_SOMEONE = re.compile(
    r"\b(?:about|of|on|describe|know|remember|who (?:am|is|are)) (?:me|myself|us|i|we|our team)\b", re.I
)

# Words that tell of a thing without naming it, under the stems by which a question asks for it.
_TELLTALES = {
    "allergic allergy allergies intolerance intolerant": "allergic allergy epipen anaphylaxis anaphylactic hives "
    "intolerant intolerance coeliac celiac",
    "medication medicine meds drug prescription": "medication medicine meds mg tablet pill prescribed inhaler insulin",
    "job occupation profession career": "job work employer promoted hired career retired",
    "diet dietary": "vegetarian vegan pescatarian halal kosher gluten lactose keto",
    "pet": "dog cat puppy kitten rabbit hamster parrot",
    "child": "son daughter baby toddler",
    "grandchild grandchildren": "grandson granddaughter",
    "sibling": "brother sister",
    "parent": "mother father mums moms dads",
    "mother": "mums moms",
    "father": "dads",
    "partner spouse married": "wife husband girlfriend boyfriend fiance fiancee wedding",
    "dislike hate": "hate dislike loathe detest abide",
    "weigh weight": "kg kilo lb lbs stone weigh weight",
    "salary earn income wage": "salary earn income wage paid",
}
TELLTALES = {stem(name): frozenset(terms(signs)) for names, signs in _TELLTALES.items() for name in names.split()}

# Everyday words that ask for a predicate, beyond those by which the ontology states it.
_ASKED_BY = {
    "studies": "degree course subject",
    "studies_at": "uni university college school",
    "lives_in": "address town city",
    "has_role": "career",
    "married_to": "partner",
    "uses": "stack tool",
    "takes_medication": "medicine meds tablet pill",
    "has_condition": "illness health",
    "due_on": "upcoming",
    "scheduled_for": "upcoming appointment calendar",
    "spent": "expense",
}
CUES = [(frozenset([stem(word)]), predicate) for predicate, asking in _ASKED_BY.items() for word in asking.split()]


def parts(text: str) -> list[str]:
    """Split "Where do I live and what do I like?" in two. Questions that lean on each other stay together."""
    found = _JOINT.split(text) if len(text) <= _LONGEST_SPLIT else [text]
    stand_alone = all(_OPENS.match(part) and terms(part) for part in found) and not _REFERS_BACK.search(
        " ".join(found[1:])
    )
    return found if stand_alone and len(found) <= _MOST_PARTS else [text]


def is_a_list(text: str) -> bool:
    return len(text) <= _LONGEST_SPLIT and bool(re.search(r"(?i)\b(?:my|our|\w+['’]s) (?:\w+,? ){1,8}and\b", text))


def looks_back(text: str) -> bool:
    """Tell whether a question asks for what is over, or for when it ended."""
    is_purpose = re.search(r"(?i)\buse to\b", text) and not PAST_TENSE.search(text)  # "What do I use to deploy?"
    return not is_purpose and bool(_LOOKS_BACK.search(text) or _OF_A_LIFE.search(text))


def without_looking_back(text: str) -> str:
    """Take out the words that only say that the past is meant."""
    return _LOOKS_BACK.sub("", text)


def asks_at_large(text: str, content: set[str], *, names_a_speaker: bool) -> bool:
    """Tell "what do you know about me" from a question with a topic. `content` is its terms, less speakers' names."""
    if content - _AT_LARGE - signals.QUESTION_WORDS:
        return False
    return bool(_OF_SOMEONE.search(text)) or (names_a_speaker and not {"say", "said", "told"} & set(words(text)))
