"""Putting back the words that chat leaves out, so that the parser sees a plain sentence."""

import re
from functools import partial

_any = partial(re.compile, flags=re.IGNORECASE)

# Chat drops its subjects: "Moved to Lisbon last week", "just listening to jazz", "love sushi".
_DROPPED_I = _any(
    r"(?:(?:just|finally|recently|also|still|really|already) )?(?:(?:love|hate)(?! (?:all )?the\b)|live in|"
    r"work (?:at|as)|used to|(?:moved|relocated|switched|went) to|joined|started|bought|sold|adopted|visited|"
    r"got (?:a|back|home)|graduated|grew up|watched|finished|took (?:my|up)|signed up|attended|played|came back|"
    r"have (?:\d+|two|three|four|no))\b(?! (?:is|was|has|can|and|of|you|ya)\b)"
)
_DROPPED_I_AM = _any(
    r"(?:just|currently|still) (?!\w+thing|being|kidding|saying|checking|wondering|asking)\w{2,}ing\b|"
    r"(?:based|living) in (?!.* (?:is|was|has|can)\b)|allergic to\b|not a (?:big )?fan of\b|(?:really|more) into\b|"
    r"(?:listening to|watching|reading|playing|cooking|eating|drinking|studying) "
    r"(?!.*(?:'s|\b(?:is|are|was|were|has|have|can|[a-z]+ (?:me|us|you|my))\b))(?:\S+ ?){1,4}$"
)
_JUST_DID = _any(
    r"(?:just|finally|recently) (?:\w{2,}[^e]ed|got|had|made|took|built|wrote|read|saw|met|won|ran)\b"
    r"(?!.* (?:is|are|was|were|has|have|can|will)\b| by\b)"
)
_DROPPED = (
    (_DROPPED_I, "I"),
    (_JUST_DID, "I"),
    (_any(r"am (?!I\b)"), "I"),
    (_DROPPED_I_AM, "I am"),
    (_any(r"been (?!(?:think|mean|wonder|hav|go|do)ing)\w{2,}ing\b"), "I have"),
    (_any(r"(?:born|raised|born and raised) (?:in|on)\b(?!.*(?:,|\b(?:is|was|has)\b|ed\b))"), "I was"),
)
_CALL_ME = re.compile(
    r"^(?:(?:[Pp]lease|[Yy]ou can|[Jj]ust|[Ee]veryone|[Pp]eople|[Ff]riends) )?[Cc]alls? me (?=[A-Z][a-z]+$)"
)
# "All I drink is tea" and "the thing I love most is jazz" only stress their objects.
_CLEFT = _any(
    r"^(?:all|what|the (?:only |one )?thing)(?: that)? I (?:ever |really )?"
    r"(?P<verb>(?!(?:do|can|did|am)\b)[a-z]+(?: to)?)"
    r"(?: (?:the )?(?:most|best))? (?:is|are) (?!(?:that|how|when|to|I)\b)"
)
_ASKED_ATTRIBUTE = _any(r"\b(?:what|who)(?:'?s| is| are) your (?P<attribute>[a-z ]{3,40}?)\W*$")
_MINE = _any(r"\bmine(?= (?:is|are)\b)")
_SECOND_OWNER = re.compile(
    r"(?P<first>(?:\w's|\b[Mm]y) (?P<attribute>[a-z]+(?: [a-z]+){0,2}?) is [^;]{1,60}?)(?:,? and|,? but|,|;) "
    r"(?P<owner>(?:my )?\w+'s) (?=is )"
)
_CLEFT_LAST = _any(
    r"^(?!(?:that|this|it)\b)(?P<thing>[\w ]+?) (?:is|are) (?:what|all) I "
    r"(?P<verb>love|like|enjoy|hate|eat|drink|play)(?: (?:the )?(?:most|best))?$"
)
# "It's lucky that I drive" and "the trouble is I drive" both say that I drive. "It's vital that" and "the fake news
# is" do not, so only words that react to a fact, or vouch for it, may stand in the frame.
_REACTIONS = (
    "good|great|bad|fine|ok|okay|nice|cool|lucky|awesome|amazing|wonderful|fantastic|incredible|lovely|terrific|"
    "excellent|interesting|funny|sad|strange|weird|odd|crazy|wild|hard|tough|rough|helpful|true|certain|clear"
)
_FRAME = _any(
    rf"^(?:(?:the )?(?:(?:{_REACTIONS}|my|our|only|other|main|big|biggest|real|best|worst|honest|simple|fun) )?"
    r"(?:thing|problem|trouble|truth|fact|news) is,?(?: that)?"
    rf"|(?:it is|it's) (?:{_REACTIONS}) that) (?=(?:I|my|we|our)\b)"
)
_APOSTROPHES = (
    (_any(r"\b(it|that|he|she|my (?:husband|wife|mom|mum|dad))s (?=(?:an?|the|my|our|not|so) (?!lot\b))"), r"\1 is "),
    (_any(r"^(?:my )?name'?s (?=\w+(?: by the way)?(?:$| ?[,.!]))"), "my name is "),
)


def with_apostrophes(sentence: str) -> str:
    """Spell out "its a" and "my dads a", which the parser takes for a possessive and a plural."""
    for pattern, mended in _APOSTROPHES:
        sentence = pattern.sub(mended, sentence)
    return sentence


def with_attribute_repeated(sentence: str) -> str:
    """Spell out the second half of "Tom's locker is 12 and Ann's is 14"."""
    return _SECOND_OWNER.sub(r"\g<first>; \g<owner> \g<attribute> ", sentence)


def plain_form(clause: str) -> str:
    """Return a clause with its subject in place, and its object after its verb."""
    clause = _FRAME.sub("", clause)
    clause = _CLEFT.sub(r"I \g<verb> ", _CALL_ME.sub("I go by ", clause))
    clause = _CLEFT_LAST.sub(r"I \g<verb> \g<thing>", clause)
    subject = next((subject for pattern, subject in _DROPPED if pattern.match(clause)), None)
    return f"{subject} {clause[0].lower()}{clause[1:]}" if subject else clause


def with_mine_named(sentence: str, *, before: str) -> str:
    """Spell out "Mine is Alien" after "What's your favourite film?"."""
    asked = _ASKED_ATTRIBUTE.search(before)
    return _MINE.sub(f"my {asked['attribute']}", sentence, 1) if asked else sentence
