"""Putting a note that a model wrote about the user into the user's own person."""

import re

_IRREGULAR = {"is": "am", "has": "have", "does": "do", "goes": "go", "isn't": "am not", "doesn't": "don't"}
_PAST = """
    adopted attended became began bought completed did finished got graduated grew had joined learned left lived lost
    made met moved quit ran relocated sold started stopped studied switched took traveled travelled used visited was
    went won worked wrote
""".split()
_VERBS = """
    aim admire adore attend avoid believe build coach collect commute cook dislike drink drive eat enjoy exercise
    feel find focus follow hate hold hope intend keep know lead learn like listen live love make manage need own plan
    play practice practise prefer read rent reside ride run speak spend study suffer support swim take teach think
    train travel try use value visit volunteer want watch wear wish work write
""".split()
_REPORTING = "says said thinks thought believes knows heard hopes mentioned".split()
_ADVERBS = "also always currently generally just never no.longer now often previously rarely really recently usually"
_OWN = r"""
    (?:favou?rite|preferred|current|first|last|full|best|home|phone)\ [\w ]+?|name|age|birthday|job|occupation|email
    |address|hometown|goal
"""
_OTHERS = "wife|husband|partner|sister|brother|mother|father|son|daughter|dog|cat|manager|boss"
_POSSESSIVE = r"\b(?:the [Uu]ser|User)['’]s\b"
_NEW_SUBJECT = (
    r"(?= (?:who|that|which|whose|he|she|they|(?:his|her|their) \w+ (?:is|was|has)|[A-Z]\w+ (?:is|was|has)) )"
)
_STATES = r"(?:allergic to|interested in|married to|based in|afraid of|vegetarian|vegan|\w+ing (?:an?|to|for|at|on))\b"


def first_person(text: str) -> str:
    """Turn "Likes jazz" and "User likes jazz" into "I like jazz". As they stand, they are about no one, or everyone."""
    sentences, is_users = [], True
    for sentence in re.split(r"(?<=[.!?]) (?=[A-Z])", text):
        # A sentence without a subject goes on about the last one: "The user's sister is Mia. Works at Pellam."
        if is_users or re.match(r"(?:The )?[Uu]ser\b", sentence):
            sentence = _sentence(sentence)
        else:
            sentence = _as_object(sentence)
        is_users = (
            re.match(
                rf"I\b|My\ (?!(?:\w+\ )?(?:{_OTHERS}|friend|colleague|child)\b)(?:{_OWN})\ (?:is|are)\b",
                sentence,
                re.VERBOSE,
            )
            is not None
        )
        sentences.append(sentence)
    return " ".join(sentences)


def _sentence(text: str) -> str:
    text = re.sub(r"^(?:[Tt]he )?[Uu]ser['’]s\b", "My", text)
    text = re.sub(_POSSESSIVE, "my", text)
    lowered = text[:1].lower() + text[1:]
    if re.match(rf"(?:{_OWN}|{_OTHERS})(?:'s\ name)?\ (?:is|are)\b", lowered, re.VERBOSE):
        return f"My {lowered}"
    if re.match(_STATES, lowered):
        return f"I am {lowered}"
    rest = re.sub(r"^(?:the )?[Uu]ser (?=[a-z])", "", lowered)
    clause = re.match(rf"((?:(?:{'|'.join(_ADVERBS.split())}) )*)([a-z'’]+)(.*)", rest, re.DOTALL)
    if clause is None:
        return text
    adverbs, verb, tail = clause.groups()
    # "Plans are off" and "Likes include jazz" open with nouns.
    if re.match(r" (?:is|are|was|were|has|have|include)\b", tail) and verb not in ("does", "doesn't"):
        return text
    if rest == lowered and _base(verb) is None and verb not in _PAST:
        return _as_object(text)
    # A verb after "and" shares the subject; one after "who", "that" or "says" does not.
    own, *relative = ("", tail) if verb in _REPORTING else re.split(_NEW_SUBJECT, tail, maxsplit=1)
    own = re.sub(r"\b(and |but )([a-z'’]+)(?= )", _joined, own)
    plain = _base(verb) or re.sub(r"(?<=ss|sh|ch)es$|(?<![sa])s$", "", re.sub(r"(?<=..)ies$", "y", verb))
    return f"I {adverbs}{plain}{own}{''.join(relative)}"


def _as_object(text: str) -> str:
    return re.sub(r"\bthe [Uu]ser\b|(?<=[a-z] )User\b", "me", re.sub(_POSSESSIVE, "my", text))


def _joined(words: re.Match[str]) -> str:
    return f"{words[1]}I {verb}" if (verb := _base(words[2])) else words[0]


def _base(verb: str) -> str | None:
    """Return the first person of a verb in the third, if it is one that memories commonly open with."""
    forms = (verb[:-1], verb[:-2], f"{verb[:-3]}y") if verb.endswith("s") else ()
    return _IRREGULAR.get(verb.replace("’", "'")) or next((form for form in forms if form in _VERBS), None)
