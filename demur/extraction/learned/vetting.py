"""Checks on the tagger's claims, for the mistakes that would do most harm: a lost "not", and half an instruction."""

import re
from dataclasses import replace

from demur.core.keys.lexicon import PREPOSITIONS
from demur.core.keys.text import Span, overlap
from demur.core.statements import INSTRUCTS
from demur.english import signals
from demur.models.linking import tags
from demur.models.linking.tags import Tagged

LIKELY = 0.68
SURE = 0.8  # enough for what goes into every prompt, and to end or dispute another value of its slot without a link
_PLAIN = 0.95  # for an instruction in which no word says that it lasts

OF_PEOPLE = frozenset(
    "lives_in born_in born_on comes_from grew_up_in has_age has_name married_to speaks allergic_to takes has_condition"
    " has_role works_at reports_to studies studies_at earns".split()
)
_OF_HEALTH = ("allergic_to", "takes", "has_condition")  # costlier to miss than to mistake
_LASTING = re.compile(
    r"\b(?:always|never|when\w*|every\w*|each|any\w*|all|only|no|not|don['’]?t|stop|instead|rule|default|future|now|"
    r"forward|here on|call me|keep|prefer\w*|rather)\b",
    re.IGNORECASE,
)
_CLAUSE_BREAK = re.compile(r"[,;:(—]| - |\b(?:and|but|so|because|since|though|which|who|as)\b", re.IGNORECASE)
_UNREAL = re.compile(
    r"\b(?:if|unless|whether|wish|hop(?:e|ing)|(?:has|needs) to be|should be|might|maybe|would|almost"
    r"|considering(?= \w+ing| $)|possibility of|thinking (?:of|about))\b",
    re.IGNORECASE,
)
# These reach past an "and". What is embedded so is left to the rules, which know the verbs that vouch for it.
_EMBEDDING = re.compile(
    r"(?:\b(?:pretend\w*|think|thinks|claims?|said|says|heard)|(?:\bis|['’]s)(?: \w+){0,2} that)\b"
    r"(?:(?!\bbut\b)[^,;:])*$",
    re.IGNORECASE,
)
_AHEAD = re.compile(r"\b(?:will|going to|gonna|moving|about to|plan\w* (?:to|on)|can|could)\b|['’]ll\b", re.IGNORECASE)
_CONDITIONAL = re.compile(r" (?:if|unless)\b(?! (?:that|it|this)(?: (?:matters|helps)|'s| is)| (?:you|u)\b)", re.I)
_ECHO = re.compile(r"(?:I|We|My|Our)\b(?:(?!\b(?:wh\w+|how|any|can|should|is|do)\b)[^,;:])*\?", re.IGNORECASE)
_TAKEN_FOR_GRANTED = re.compile(r"\b(?:my|our)\b", re.IGNORECASE)
_OPENING = re.compile(r"\b(?:always|never|no|only|avoid|do not|don['’]?t)(?: ever)? (?:\S+ ){0,2}$", re.IGNORECASE)
_REST = re.compile(
    r",? (?:when(?:ever)?|if|unless|until|before|except)\b[^,;.!?]*| (?:at|in|on|to|for|with)(?: \w+){1,3}(?=[.!]|$)",
    re.IGNORECASE,
)
_PREPOSITION = re.compile(rf" ({'|'.join(PREPOSITIONS)}) (?:(?:an?|the|my|our) )?")
_LIMIT = re.compile(r"['’]s\b|[`\"”]? (?:for|with|in|on|to|at|as|from)\b(?! (?:all|my life|years|ages)\b)")
_DENIES_ANOTHER = re.compile(rf"(?:{signals.DENIAL.pattern})(?: \S+){{4,}} $", re.IGNORECASE)
_ADVERB = re.compile(r"today|tonight|tomorrow|yesterday|daily|weekly|often|now", re.IGNORECASE)
_QUOTED = re.compile(r'["“]([^"“”]{1,80})["”]')
_NEEDS = {
    predicate: pattern
    for predicates, pattern in (
        ("costs earns spent has_age", signals.NUMBER),
        ("due_on scheduled_for took_place_on born_on", re.compile(rf"(?i)\d|day|\bmay\b|{signals.TIME_WORDS.pattern}")),
    )
    for predicate in predicates.split()
}
_MAY_LIE_AHEAD = frozenset("due_on scheduled_for plans_to costs lasts speaks".split())
_MAY_BE_GRANTED = (tags.NOUN, "owns", "has", "has_condition", "allergic_to", "uses", "takes", "works_on")
_OF_THINGS = frozenset("due_on scheduled_for took_place_on lasts costs written_in".split())


def vetted(claim: Tagged, text: str, sentence: Span) -> Tagged | None:
    """Return a claim with whole titles and instructions, or None if it is doubtful or does not fit its words."""
    if claim.chance < _least(claim, text[slice(*sentence)]) or claim.object[1] > sentence[1]:
        return None
    if claim.predicate == INSTRUCTS:
        return _whole_instruction(claim, text, sentence)
    if claim.predicate == tags.NOUN and _is_verb(claim, text):
        claim = replace(claim, predicate=tags.VERB)
    if claim.predicate == tags.VERB and claim.relation:
        link = _PREPOSITION.fullmatch(text, claim.relation[1], max(claim.relation[1], claim.object[0]))
        claim = replace(claim, relation=(claim.relation[0], link.end(1))) if link else claim
    subject = claim.subject if isinstance(claim.subject, str) else _whole_title(claim.subject, text, sentence)
    claim = replace(claim, subject=subject, object=_whole_title(claim.object, text, sentence))
    return claim if _fits(claim, text, sentence) and _is_asserted(claim, text, sentence) else None


def _least(claim: Tagged, sentence: str) -> float:
    if claim.predicate == INSTRUCTS and claim.sign == tags.HOLDS and not _LASTING.search(sentence):
        return _PLAIN
    return SURE if claim.predicate in OF_PEOPLE and claim.predicate not in _OF_HEALTH else LIKELY


def _is_verb(claim: Tagged, text: str) -> bool:
    """Tell "is served on 80" and "the hall seats 400" from an attribute."""
    if claim.relation is None:
        return False
    said = text[slice(*claim.relation)]
    follows = not isinstance(claim.subject, str) and claim.subject[1] + 1 == claim.relation[0]
    is_between = follows and claim.relation[1] + 1 == claim.object[0]
    return said.rpartition(" ")[2] in PREPOSITIONS or (is_between and said.endswith("s"))


def _whole_title(span: Span, text: str, sentence: Span) -> Span:
    return next((quoted.span(1) for quoted in _QUOTED.finditer(text, *sentence) if overlap(quoted.span(1), span)), span)


def _whole_instruction(claim: Tagged, text: str, sentence: Span) -> Tagged:
    start, end = claim.object
    if claim.sign in (tags.HOLDS, tags.BEGAN):
        opening = _OPENING.search(text, _clause_start(text, sentence[0], start), start)
        rest = _REST.match(text, end, sentence[1])
        start, end = opening.start() if opening else start, rest.end() if rest else end
    return replace(claim, object=(start, end))


def _clause_start(text: str, first: int, place: int) -> int:
    return max((found.end() for found in _CLAUSE_BREAK.finditer(text, first, place)), default=first)


def _fits(claim: Tagged, text: str, sentence: Span) -> bool:
    named = (span for span in (claim.subject, claim.object) if not isinstance(span, str))
    if claim.relation and any(overlap(claim.relation, span) for span in named):
        return False
    if isinstance(claim.subject, str) and claim.predicate in _OF_THINGS:
        return False
    lead = text[_clause_start(text, sentence[0], claim.object[0]) : claim.object[0]]
    if claim.predicate == "takes" and "allerg" in lead.lower():
        return False  # the one medicine that they must not be given
    is_denied = claim.sign == tags.DENIED
    if is_denied and claim.predicate == "allergic_to" and "allerg" not in text[slice(*sentence)].lower():
        return False  # "I can't have nuts" is the opposite
    if is_denied and (_LIMIT.match(text, claim.object[1]) or _DENIES_ANOTHER.search(lead)):
        return False  # neither "never used it for video" nor "never fixed a bug in it" denies using it
    if claim.predicate in (tags.VERB, "is") and _ADVERB.fullmatch(text, *claim.object):
        return False
    is_limited = text.startswith(" that ", claim.object[1]) or text.startswith("not ", claim.object[0])
    if claim.predicate == "likes" and is_limited:
        return False  # "books that end well" and "not knowing" tell nothing of books, or of knowing
    return claim.predicate not in _NEEDS or bool(_NEEDS[claim.predicate].search(text[slice(*claim.object)]))


def _is_asserted(claim: Tagged, text: str, sentence: Span) -> bool:
    """Look at its clause as far as the object. What "my" brings in holds whatever the clause does with it."""
    start = _clause_start(text, sentence[0], claim.object[0])
    lead = text[start : claim.object[0]]
    is_present = claim.predicate not in _MAY_LIE_AHEAD and claim.sign != tags.DENIED
    doubt = (
        _UNREAL.search(lead)
        or (claim.sign not in (tags.DENIED, tags.ENDED) and signals.DENIAL.search(lead))
        or (is_present and claim.predicate != tags.NOUN and _AHEAD.search(lead))
    )
    if claim.predicate in _MAY_BE_GRANTED and claim.sign != tags.DENIED:
        mine = [*_TAKEN_FOR_GRANTED.finditer(text, start, claim.object[0] + len("our "))]
        if mine and not re.search(r"\b(?:is|are|was|were|be)\b", text[mine[-1].end() : claim.object[0]]):
            return True
    embedded = _EMBEDDING.search(text, sentence[0], (claim.relation or claim.object)[0])
    return not (doubt or embedded or _CONDITIONAL.match(text, claim.object[1]) or _ECHO.fullmatch(text, *sentence))
