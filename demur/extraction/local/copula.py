"""Clauses with "be": attributes, roles, ages, qualities and places."""

import re
from dataclasses import replace

from demur.core.keys.values import analyse
from demur.core.ontology import Predicate, predicate_name
from demur.core.statements import PARTY, Aspect, Cue, Term, TermKind
from demur.english.blood import blood_group
from demur.english.dates import lasting_form
from demur.extraction.local import english
from demur.extraction.local.clauses import Clause, Tense
from demur.extraction.local.drafting import Drafts
from demur.extraction.local.mentions import RELATIONS, Mention, literal
from demur.extraction.local.parse import spell
from demur.extraction.local.phrases import Complement, Phrase, Tail, is_vague
from demur.extraction.local.topics import is_episode, is_generic
from demur.extraction.local.verbs import (
    form_of_be,
    is_kind,
    is_nowhere,
    known_relations,
    objects,
    open_relation,
    points_back,
)

_AGE = re.compile(r"(?:only |just )?(\d{1,3}|[a-z]+(?:[ -][a-z]+)??)(?: (?:years?|yrs?)(?: old)?)?")
_AGED = re.compile(r"(\d{1,3})[ -](?:years?|yrs?)[ -]old(?= \w)")
_TAKES_ADJECTIVE = re.compile(
    r"colou?r|status|priority|size|theme|fav|sign|name|language|\b(?:type|kind|genre|style)\b"
)
CLOCK = re.compile(r"\d\d?(?::\d\d)? ?[ap]\.?m\.?.*|\d\d?:\d\d.*|noon|midnight", re.IGNORECASE)
_TELLING_PHRASES = (
    "good at, good with, bad at, bad with, due on, due in, due at, due for, new to, new in, close to, busy with,"
    " open on, open to, open from, open until, full of"
).split(", ")
_VERDICT = re.compile(
    r"(?:(?:so|just|really|the|absolute|absolutely) )*"
    r"(?:best|greatest|delicious|yummy|tasty|(?P<bad>worst|gross|disgusting|nasty|boring))(?: ever)?"
)
_SINGLING = ("favorite", "favourite", "fav", "fave", "preferred", "default", "main", "primary", "official")


def read_copula(drafts: Drafts, clause: Clause, subject: Mention, tail: Tail) -> None:
    if clause.background and not clause.dates:
        return  # "when I was a kid"
    if not tail.complements:
        is_away = any(word.lower in ("off", "out", "away") for word in clause.tail)  # "Wilma is off today"
        if not is_away and (date := dated_value(drafts, clause)) is not None:
            assign(drafts, replace(clause, dates=[]), subject, date)
        elif (len(tail.particles) == 1 and not tail.rest) or (clause.tail and clause.tail[-1].lower in ("on", "off")):
            _quality(drafts, clause, subject, literal(clause.tail[-1].lower, quality=True))
        return
    if tail.direct is None:
        _place(drafts, clause, subject, tail)
        return
    if _verdict_on(drafts, clause, subject):
        return
    values = objects(drafts, clause, subject, tail.direct)
    if tail.oblique and len(values) == 1 and _relational(drafts, clause, subject, values[0], tail):
        return
    for phrase, value in ((p, drafts.mentions.read(p)) for p in tail.direct.phrases if not tail.direct.activity):
        if _age(drafts, clause, subject, spell(phrase)) or _noun_of(drafts, clause, subject, phrase):
            continue
        if value is None or (phrase is tail.direct.phrases[-1] and _is_unfinished(value, tail)):
            continue
        if aged := _AGED.match(value.bare) if subject.is_person or subject.head in RELATIONS else None:
            _age(drafts, clause, subject, aged[1])  # "a 30 year old nurse"
            value = drafts.mentions.read([*phrase[:1], *phrase[len(aged[0].split()) + 1 :]])
        if value is not None and (value.owner or value.value or _singled_out(subject) or not is_vague(phrase)):
            _predicative(drafts, clause, subject, value, tail)
    if tail.oblique and subject.is_person and not (subject.pronoun or clause.negated or tail.direct.activity):
        if any(not value.quality or analyse(value.bare).side is not None for value in values):
            _further_described(drafts, clause, subject, tail.oblique[0])
    if tail.direct.activity and subject.owner is not None:
        for value in values:
            assign(drafts, clause, subject, value)
    for denied in filter(None, map(drafts.mentions.read, tail.direct.denied)):
        before = len(drafts.statements)
        _predicative(drafts, replace(clause, negated=True), subject, denied, tail)
        drafts.withdraw_from(before)


def _verdict_on(drafts: Drafts, clause: Clause, subject: Mention) -> bool:
    """Read "olives are the worst" as what the speaker likes or does not."""
    verdict = _VERDICT.fullmatch(spell(clause.tail).lower())
    if not verdict or not is_kind(subject, clause) or clause.tense is not Tense.PRESENT or clause.negated:
        return False
    speaker = drafts.mentions.speaker
    text = f"{speaker.shown} finds {subject.shown[0].lower()}{subject.shown[1:]} {verdict[0]}"
    drafts.add(clause, speaker, drafts.ontology.lookup("likes"), subject, text=text, flip=bool(verdict["bad"]))
    return True


def _is_unfinished(value: Mention, tail: Tail) -> bool:
    """Tell whether a word only leads up to what follows: "was road tripping", "is keen to hear"."""
    if tail.oblique or not tail.rest or value.is_named or value.value:
        return False
    following = tail.rest[0]
    if value.quality:
        return following.lower in ("to", "that", "than", "enough")
    return tail.cut or (following.tag == "VBG" and not value.article)


def _further_described(drafts: Drafts, clause: Clause, subject: Mention, link: Complement) -> None:
    """Read the rest of "I'm a nurse from Leeds" and "I'm a widower with two sons"."""
    values = objects(drafts, clause, subject, link)
    if link.preposition == "from":
        known_relations(drafts, clause, subject, "is from", values, said="is from")
    elif link.preposition == "with":
        for value in values:
            if value.head in english.KIN | english.PETS | {"hair", "eye", "degree"} and value.owner is None:
                predicate = drafts.ontology.lookup("owns" if value.head in english.PETS else "has")
                drafts.add(clause, subject, predicate, value, wording="had" if clause.tense is Tense.PAST else "has")


def dated_value(drafts: Drafts, clause: Clause) -> Mention | None:
    """Return the clause's date as a value."""
    if not clause.dates:
        year = [word.text for word in clause.tail if re.fullmatch(r"\d{4}", word.text)]
        return literal(year[0]) if year else None
    date = clause.dates[0]
    return None if date.role in ("for", "since") else literal(lasting_form(date, past=clause.tense is Tense.PAST))


def _singled_out(subject: Mention) -> bool:
    """Tell whether the noun itself says that there is one value: "my favourite film", "the default port"."""
    return subject.head in english.ATTRIBUTES or any(word in _SINGLING for word in subject.bare.lower().split())


def assign(drafts: Drafts, clause: Clause, subject: Mention, value: Mention, *, onset: bool = False) -> bool:
    """Read the clause as giving an attribute its value. Return whether it can be read so."""
    if subject.is_named and (not subject.pronoun or subject.is_person) and value.term.kind is not TermKind.LITERAL:
        return False
    if (subject.is_person and subject.owner is None) or subject.term.qualifier:
        return False
    aspect = Aspect.STATE if onset else None
    if any(word.lower == "new" for word in clause.subject):
        clause = replace(clause, cue=Cue.CHANGE)
    worthy = value.value or (_singled_out(subject) and value.head not in english.IDLE_ADJECTIVES)
    topic = drafts.mentions.topic if is_generic(subject) else None
    if subject.owner is None:
        if not worthy or (not value.value and (subject.plural or " " not in subject.bare)):
            return False
        name = "is_at" if CLOCK.fullmatch(value.bare) else "is"
        loose = topic is None and is_episode(subject)
        predicate = Predicate(name=name, cardinality="many" if loose else "single")
        subject = _of_topic(subject, topic) if topic else subject
        drafts.add(clause, subject, predicate, _as_value(value), aspect=aspect, onset=onset, additive=loose)
        return True
    owner, attribute = subject.owner, f"{topic.bare} {subject.attribute}" if topic else subject.attribute
    if attribute == "name" and owner.owner is not None and owner.head in RELATIONS:
        drafts.relate(clause, owner.owner, owner, value)
        return True
    if subject.head in RELATIONS and not (subject.shown.startswith("the ") or attribute.split()[0] in _SINGLING):
        if value.term.kind is not TermKind.NAME or value.article or _is_demonym(value.bare):
            return False
        drafts.relate(clause, owner, subject, value)
        return True
    known = drafts.ontology.for_noun(attribute)
    described = known is not None and not value.quality and (known.name == "likes" or names_a_role(value))
    if attribute.rstrip("s") in _SINGLING or subject.shown.startswith("one of"):
        if not any(word in attribute for word in _SINGLING[:4]):
            return False
        drafts.add(clause, owner, drafts.ontology.lookup("likes"), value)
        return True
    if known is not None and (
        value.value or described or (known.name not in _NEED_NAMES and not value.article and not value.quality)
    ):
        wording = f"'s {attribute} is"
        drafts.add(clause, owner, known, value, wording=wording, aspect=aspect, onset=onset)
        return True
    if not worthy or (value.quality and not _TAKES_ADJECTIVE.search(attribute)):
        return False
    name = attribute_name(attribute) + ("_time" if CLOCK.fullmatch(value.bare) else "")
    episode = subject.head in english.EPISODES and attribute.lower() == subject.head
    several = subject.plural or episode or subject.head in ("goal", "dream", "plan", "problem")
    inborn = name.replace("_", " ") in english.INBORN
    predicate = Predicate(name=name, cardinality="many" if several else "single", changeable=not inborn)
    verb = "are" if subject.plural else "is"
    as_said = subject.shown.lower().startswith("the ") and not clause.negated
    text = f"{subject.shown} {form_of_be(clause, subject) if not onset else verb} {value.shown}" if as_said else None
    if subject.plural and not (as_said or clause.negated or value.plural):
        text = f"{owner.shown}'s {attribute} include {value.shown}"
    elif clause.tense is Tense.PAST and not (as_said or clause.negated or onset):
        text = f"{owner.shown}'s {attribute} {form_of_be(clause, subject)} {value.shown}"
    wording = f"'s {attribute} {verb}"
    drafts.add(clause, owner, predicate, _as_value(value), wording=wording, text=text, aspect=aspect, onset=onset)
    return True


_NEED_NAMES = ("lives_in", "works_at", "has_role", "located_in", "has_age", "born_on")


def attribute_name(noun: str) -> str:
    return predicate_name(re.sub(r"^fave?\b|favourite", "favorite", noun.lower()).replace("colour", "color"))


def _of_topic(noun: Mention, topic: Mention) -> Mention:
    """Qualify "the port" as "mail server port". Either wording then means it, the short one while there is no other."""
    name = re.sub("^(?:new|current) ", "", noun.bare)
    whose = topic.bare if topic.owner and topic.owner.term.type == PARTY else topic.term.name
    term = Term(name, TermKind.DESCRIPTION, f"{whose} {name}")
    article = "" if topic.is_named or "'s " in whose else "the "
    return replace(noun, term=term, shown=f"{noun.shown} of {article}{whose}")


def _as_value(value: Mention) -> Mention:
    """A common noun that fills an attribute is a value like any other, and may clash with a name."""
    if value.term.kind is TermKind.DESCRIPTION and not value.article and value.owner is None:
        return replace(value, term=replace(value.term, kind=TermKind.LITERAL))
    return value


def names_a_role(value: Mention) -> bool:
    """Tell whether a noun is for someone who does or believes something."""
    return value.head in english.OCCUPATIONS or (
        value.article in ("a", "an")
        and value.head.endswith(english.AGENT_ENDINGS)
        and value.head not in english.VAGUE_NOUNS
    )


def _is_demonym(text: str) -> bool:
    return bool(
        re.fullmatch(
            r"[A-Z][a-z]{3,}(?:ish|ese|ican|lian|nian|dian|sian|tian|vian)|French|German|Dutch|Greek|Irish|Swiss|Thai|Korean|Indian",
            text,
        )
    )


def _age(drafts: Drafts, clause: Clause, subject: Mention, text: str) -> bool:
    match = _AGE.fullmatch(text.lower())
    numbers = analyse(match[1]).stems if match else ()
    if len(numbers) != 1 or not numbers[0].isdigit() or subject.plural or text == "one":
        return False
    living = subject.is_person or subject.head in RELATIONS or (subject.is_named and subject.term.name.isalpha())
    if not (text.endswith("old") or (living and int(numbers[0]) <= 120)):
        return False
    if clause.tense is Tense.PRESENT and match:
        drafts.add(
            clause,
            subject,
            drafts.ontology.lookup("has_age"),
            replace(literal(match[1]), shown=f"{match[1]} years old"),
            wording="is",
        )
    return True


def _noun_of(drafts: Drafts, clause: Clause, subject: Mention, phrase: Phrase) -> bool:
    """Read "a fan of jazz" and "a citizen of France" as relations to what follows "of"."""
    split = next((i for i, word in enumerate(phrase) if i and word.lower == "of"), None)
    if split is None or (value := drafts.mentions.read(phrase[split + 1 :])) is None:
        return False
    noun = phrase[split - 1]
    if known_relations(
        drafts, clause, subject, f"is {noun.lower} of", [value], said=f"is {spell(phrase[: split + 1])}"
    ):
        return True
    if noun.pos == "ADJ" and noun.lower in english.IDLE_ADJECTIVES:
        return True
    if noun.pos in ("ADJ", "VERB") or (phrase[0].lower in ("a", "an") and value.is_named):
        open_relation(drafts, clause, subject, f"{noun.lower} of", f"is {spell(phrase[: split + 1])}", [value])
        return True
    return False


def _relational(drafts: Drafts, clause: Clause, subject: Mention, value: Mention, tail: Tail) -> bool:
    """Read "allergic to X" and "a student at Y": the predicate is the word together with its preposition."""
    link = tail.oblique[0]
    targets = objects(drafts, clause, subject, link)
    said = f"is {value.shown} {link.preposition}"
    if known_relations(drafts, clause, subject, f"is {value.head} {link.preposition}", targets, said=said):
        return value.quality
    if value.quality and drafts.ontology.for_phrase(f"is {value.head} {link.preposition}"):
        return True
    if value.quality and not _singled_out(subject) and " of " not in value.bare:
        if link.preposition == "with" and subject.is_person and analyse(value.bare).side is not None:
            return False  # "single with two kids"
        telling = is_telling(value) or f"{value.head} {link.preposition}" in _TELLING_PHRASES
        if not targets or link.preposition in ("since", "after", "like", "as"):
            return link.preposition not in ("since", "after", "like", "as") and not is_vague(link.phrases[0])
        if telling:
            open_relation(drafts, clause, subject, f"{value.head} {link.preposition}", said, targets)
        return True
    return False


def _predicative(drafts: Drafts, clause: Clause, subject: Mention, value: Mention, tail: Tail) -> None:
    if value.owner is not None and not value.term.qualifier and subject.owner is None:
        # "Nadia is my wife", "Canberra is the capital of Australia"
        named = replace(subject, value=subject.is_named)
        liked = (known := drafts.ontology.for_noun(value.attribute)) is not None and known.name == "likes"
        if (subject.is_named or _singled_out(value) or liked) and assign(drafts, clause, value, named):
            drafts.mentions.introduced[:] = [m for m in drafts.mentions.introduced if m.term != value.term]
            return
    if subject.is_person and not subject.pronoun and len(value.bare) > 3 and blood_group(value.bare):
        drafts.add(clause, subject, drafts.ontology.lookup("blood_type"), value)  # "I'm O negative"
        return
    if not stands_alone(subject, value) or assign(drafts, clause, subject, value):
        return
    if value.quality:
        _quality(drafts, clause, subject, value)
    elif value.head in english.OCCUPATIONS and (subject.is_person or subject.is_named) and not value.owner:
        drafts.add(clause, subject, drafts.ontology.lookup("has_role"), value, wording=form_of_be(clause, subject))
        for link in tail.oblique[:1]:
            if link.preposition in ("at", "for", "with") and not clause.negated:
                employers = [
                    m for m in objects(drafts, clause, subject, link) if m.is_named or link.preposition == "at"
                ]
                known_relations(drafts, clause, subject, "works at", employers, said="works at")
    elif (subject.is_person or subject.is_named or subject.head in english.POSSESSIONS) and not subject.pronoun:
        praise = not subject.is_person and any(word in english.IDLE_ADJECTIVES for word in value.bare.split()[:-1])
        compared = value.bare.startswith("same ") or (value.head in ("part", "fan", "sucker") and tail.oblique)
        if value.owner is None and value.plural == subject.plural and not (tail.rest and not subject.is_person):
            if (
                praise
                or compared
                or points_back(value)
                or value.bare in english.IDLE_ADJECTIVES
                or value.bare.endswith("%")
            ):
                return
            wording = form_of_be(clause, subject)
            kind = replace(value, term=Term(value.term.name, TermKind.DESCRIPTION))
            drafts.add(clause, subject, drafts.ontology.lookup("is_a"), kind, wording=wording)


def stands_alone(subject: Mention, value: Mention) -> bool:
    """Tell whether a claim about this subject would make sense outside its conversation."""
    if subject.pronoun and subject.is_person:
        return False
    if subject.is_named or subject.owner is not None or subject.is_person:
        return True
    attribute = subject.article == "the" and _singled_out(subject) and not subject.plural
    return value.value or analyse(value.bare).side is not None or attribute


def is_telling(quality: Mention) -> bool:
    """Tell an adjective that describes from one of courtesy, praise or a passing mood."""
    word = quality.head or quality.bare.lower()
    return word not in english.IDLE_ADJECTIVES | english.MOODS and not word.endswith(("ing", "younger", "older"))


def _quality(drafts: Drafts, clause: Clause, subject: Mention, value: Mention) -> None:
    polar = analyse(value.bare).side is not None
    word = value.bare.split()[-1]
    if not polar and (not is_telling(value) or subject.pronoun or subject.head in english.VAGUE_NOUNS):
        return
    if clause.tense is Tense.PAST and not (subject.is_person and (polar or not word.endswith("ed"))):
        return
    if (word in ("up", "down", "on", "off") and subject.is_person) or not stands_alone(subject, value):
        return
    drafts.add(clause, subject, drafts.ontology.lookup("has_state"), value, wording=form_of_be(clause, subject))


def _place(drafts: Drafts, clause: Clause, subject: Mention, tail: Tail) -> None:
    link = tail.complements[0]
    if link.preposition == "like":
        return  # a comparison, and no liking
    if link.following and len(link.phrases[0]) == 1:  # "is in love with", "is in charge of"
        said = f"is {link.preposition} {link.phrases[0][0].lower} {link.following.preposition}"
        if known_relations(drafts, clause, subject, said, objects(drafts, clause, subject, link.following), said=said):
            return
    values = objects(drafts, clause, subject, link)
    said = " ".join(["is", *tail.particles, link.preposition])
    if clause.tense is Tense.PERFECT and link.preposition == "to":  # "I have been to Rome"
        open_relation(drafts, clause, subject, "visited", "visited", values, aspect=Aspect.EVENT)
        return
    if link.preposition in ("in", "at", "on"):
        known = drafts.ontology.for_noun(subject.attribute) if subject.owner else None
        timed = [value for value in values if CLOCK.fullmatch(value.bare)]
        if timed or (
            known and known.name in ("lives_in", "born_in", "works_at", "located_in") and not subject.term.qualifier
        ):
            for value in timed or values:
                assign(drafts, clause, subject, replace(value, value=value.value or not value.article))
            return
        if subject.is_person and clause.negated and clause.cue is Cue.CHANGE:  # "I'm no longer at Norvik"
            for value in values:
                drafts.end(clause, subject, "lives_in" if link.preposition == "in" else "works_at", value)
        if subject.is_person:  # where someone is for the moment
            values = [value for value in values if not is_nowhere(value)]
            open_relation(drafts, clause, subject, said, said, values)
            return
    if not known_relations(drafts, clause, subject, said, values, said=said):
        values = [value for value in values if value.value or (subject.is_person and not is_nowhere(value))]
        if link.preposition not in ("about", "for", "to", "as", "of") and not tail.particles:
            open_relation(drafts, clause, subject, said, said, values)
