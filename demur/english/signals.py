"""The words that tell what a question asks for, and what a turn or a claim has to offer."""

import re

from demur.core.keys.lexicon import MONTHS, NUMBER_WORDS
from demur.core.keys.text import stem

# In a question.
FIRST_PERSON = re.compile(r"\b(?:i|me|my|mine|myself)\b", re.IGNORECASE)
WE = re.compile(r"\b(?:we|ours?|ourselves|us)\b", re.IGNORECASE)
POSSESSED = re.compile(r"\b(?:my|our) ([\w-]+)(?: ([\w-]+))?", re.IGNORECASE)
PRESENT = re.compile(r"\b(?:now|currently|current|these days|nowadays|at the moment)\b", re.IGNORECASE)
ASKS_WHEN = re.compile(
    r"\bwhen (?:did|do|does|is|was|were|are|will|has|have)\b|\bwhat (?:year|month|day|date|time)\b", re.IGNORECASE
)
ASKS_AMOUNT = re.compile(r"\b(?:how (?:many|much|long|often|old|far)|amount|number of)\b", re.IGNORECASE)
ANCHOR = re.compile(r"\b(before|after|since|until) ((?:\w+[ '’-]*){2,12})", re.IGNORECASE)
QUESTION_WORDS = frozenset(
    map(stem, "kind type sort many much likely know remember currently current recently".split())
)

# In a turn.
FICTION = re.compile(
    r"^\W*(?:\w+,? )??(?:imagine|suppose|supposing|assume|assuming|pretend|hypothetically|let'?s (?:say|"
    r"assume|imagine|suppose)|"
    r"say (?:that )?(?:i|you|we)\b|what if|act as|for example|for instance|once upon|"
    r"in (?:my|the|this|our) (?:story|novel|dream|game|script|fantasy|campaign|scenario))\b"
    r"|\b(?:i (?:dreamt|dreamed)|had a dream)\b",
    re.IGNORECASE,
)
TEXT_TO_WORK_ON = re.compile(
    r"\b(?:translate|rewrite|rephrase|proofread|paraphrase)\b[^:.!?\n]{0,60}:(?=\s)", re.IGNORECASE
)
DENIAL = re.compile(r"\b(?:no|not|never|none|nobody|cannot)\b|n['’]t\b|\b(?:do|ca|did|have|has|is)nt\b", re.IGNORECASE)
TIME_WORDS = re.compile(
    rf"\b(?:yesterday|today|tonight|tomorrow|ago|recently|(?:last|next|this) (?:\w+day|week\w*|month|year|night|summer|"
    rf"winter|spring|fall|autumn)|(?:19|20)\d\d|\w{{3,6}}day|{'|'.join(MONTHS[:4] + MONTHS[5:])})\b",
    re.IGNORECASE,
)
NUMBER = re.compile(rf"\d|\b(?:{'|'.join(list(NUMBER_WORDS)[2:])}|twice)\b", re.IGNORECASE)
ADDRESSES = re.compile(r"\byou(?:r|rs|'re|'ve)?\b", re.IGNORECASE)

# In a claim.
STANDING = re.compile(r"\b(?:always|never|whenever|every|from now on|going forward|in future|call me)\b", re.IGNORECASE)
MOODS = frozenset(
    """tired exhausted sleepy hungry thirsty busy swamped bored sick ill unwell stressed anxious nervous worried
    upset angry annoyed frustrated sad down lonely cold hot late early stuck overwhelmed confused drunk sore""".split()
)
