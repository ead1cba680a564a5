"""Clauses with "be": attributes, roles, ages, qualities and places."""

import re
from dataclasses import replace

from demur.core.ontology import Predicate, predicate_name
from demur.core.statements import Aspect, Cue, Term, TermKind
from demur.core.validity import show_time
from demur.core.values import analyse
from demur.extraction.local import english
from demur.extraction.local.clauses import Clause, Tense
from demur.extraction.local.drafting import Drafts
from demur.extraction.local.mentions import RELATIONS, Mention, literal
from demur.extraction.local.parse import spell
from demur.extraction.local.phrases import Phrase, Tail
from demur.extraction.local.verbs import known_relations, objects, open_relation

_AGE = re.compile(r"(?:only |just )?(\d{1,3}|[a-z]+(?:[ -][a-z]+)??)(?: (?:years?|yrs?)(?: old)?)?")
_CLOCK = re.compile(r"\d\d?(?::\d\d)? ?[ap]\.?m\.?.*|\d\d?:\d\d.*|noon|midnight", re.IGNORECASE)
_SINGLING = ("favorite", "favourite", "fav", "fave", "preferred", "default", "main", "primary", "official")


def read_copula(drafts: Drafts, clause: Clause, subject: Mention, tail: Tail) -> None:
    if not tail.complements:
        if (date := dated_value(drafts, clause)) is not None:
            assign(drafts, replace(clause, dates=[]), subject, date)
        elif len(tail.particles) == 1 or (clause.tail and clause.tail[-1].lower in ("on", "off")):
            _quality(drafts, clause, subject, literal(clause.tail[-1].lower, quality=True))
        return
    if tail.direct is None:
        _place(drafts, clause, subject, tail)
        return
    values = objects(drafts, clause, subject, tail.direct)
    if tail.oblique and len(values) == 1 and _relational(drafts, clause, subject, values[0], tail):
        return
    for phrase, value in ((p, drafts.mentions.read(p)) for p in tail.direct.phrases if not tail.direct.activity):
        if _age(drafts, clause, subject, spell(phrase)) or _noun_of(drafts, clause, subject, phrase):
            continue
        if value is not None:
            _predicative(drafts, clause, subject, value, tail)
    for link in tail.oblique[:1]:  # "I'm a nurse from Leeds"
        if link.preposition == "from" and subject.is_person and not subject.pronoun and not clause.negated:
            if any(not value.quality for value in values):
                known_relations(
                    drafts, clause, subject, "is from", objects(drafts, clause, subject, link), said="is from"
                )
    if tail.direct.activity and subject.owner is not None:
        for value in values:
            assign(drafts, clause, subject, value)
    for denied in filter(None, map(drafts.mentions.read, tail.direct.denied)):
        before = len(drafts.statements)
        _predicative(drafts, replace(clause, negated=True), subject, denied, tail)
        drafts.withdraw_from(before)


def dated_value(drafts: Drafts, clause: Clause) -> Mention | None:
    """Return the clause's date as a value. "Tomorrow" would not stay true, so it becomes a calendar date."""
    if not clause.dates:
        year = [word.text for word in clause.tail if re.fullmatch(r"\d{4}", word.text)]
        return literal(year[0]) if year else None
    date = clause.dates[0]
    if date.role in ("for", "since"):
        return None
    if re.search(r"\b(?:to(?:day|morrow|night)|yesterday|next|last|this|ago|in)\b", date.text, re.IGNORECASE):
        period = date.past if clause.tense is Tense.PAST else date.future
        return literal(show_time(period.start, period.precision))
    return literal(date.text)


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
    if subject.owner is None:
        if not worthy or (not value.value and (subject.plural or " " not in subject.bare)):
            return False
        name = "is_at" if _CLOCK.fullmatch(value.bare) else "is"
        predicate = Predicate(name=name, cardinality="single")
        drafts.add(clause, subject, predicate, _as_value(value), aspect=aspect, onset=onset)
        return True
    owner, attribute = subject.owner, subject.attribute
    if attribute == "name" and owner.owner is not None and owner.head in RELATIONS:
        drafts.relate(clause, owner.owner, owner, value)
        return True
    if subject.head in RELATIONS and not (subject.shown.startswith("the ") or attribute.split()[0] in _SINGLING):
        if value.term.kind is not TermKind.NAME or value.article or _is_demonym(value.bare):
            return False
        drafts.relate(clause, owner, subject, value)
        return True
    known = drafts.ontology.for_noun(attribute)
    described = known is not None and not value.quality and (known.name == "likes" or value.head in english.OCCUPATIONS)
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
    if not worthy or (
        value.quality and not re.search("colou?r|status|priority|size|theme|fav|sign|name|language", attribute)
    ):
        return False
    name = predicate_name(attribute.lower().replace("favourite", "favorite").replace("colour", "color"))
    name = re.sub("^fave?_", "favorite_", name) + ("_time" if _CLOCK.fullmatch(value.bare) else "")
    several = subject.plural or subject.head in ("goal", "dream", "plan", "problem")
    predicate = Predicate(name=name, cardinality="many" if several else "single")
    verb = "are" if subject.plural else "is"
    as_said = subject.shown.lower().startswith("the ") and not clause.negated
    text = f"{subject.shown} {_be(clause, subject) if not onset else verb} {value.shown}" if as_said else None
    wording = f"'s {attribute} {verb}"
    drafts.add(clause, owner, predicate, _as_value(value), wording=wording, text=text, aspect=aspect, onset=onset)
    return True


_NEED_NAMES = ("lives_in", "works_at", "has_role", "located_in", "has_age", "born_on")


def _as_value(value: Mention) -> Mention:
    """A common noun that fills an attribute is a value like any other, and may clash with a name."""
    if value.term.kind is TermKind.DESCRIPTION and not value.article and value.owner is None:
        return replace(value, term=replace(value.term, kind=TermKind.LITERAL))
    return value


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
    if value.quality and not _singled_out(subject):
        if value.head not in english.IDLE_ADJECTIVES - {"good", "bad", "due"} and link.preposition not in (
            "since",
            "after",
        ):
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
    if not stands_alone(subject, value) or assign(drafts, clause, subject, value):
        return
    if value.quality:
        _quality(drafts, clause, subject, value)
    elif value.head in english.OCCUPATIONS and (subject.is_person or subject.is_named) and not value.owner:
        drafts.add(clause, subject, drafts.ontology.lookup("has_role"), value, wording=_be(clause, subject))
        for link in tail.oblique[:1]:
            if link.preposition in ("at", "for", "with") and not clause.negated:
                employers = [
                    m for m in objects(drafts, clause, subject, link) if m.is_named or link.preposition == "at"
                ]
                known_relations(drafts, clause, subject, "works at", employers, said="works at")
    elif (subject.is_person or subject.is_named or subject.head in english.POSSESSIONS) and not subject.pronoun:
        if value.owner is None and value.plural == subject.plural and not (tail.rest and not subject.is_person):
            wording = _be(clause, subject)
            kind = replace(value, term=Term(value.term.name, TermKind.DESCRIPTION))
            drafts.add(clause, subject, drafts.ontology.lookup("is_a"), kind, wording=wording)


def stands_alone(subject: Mention, value: Mention) -> bool:
    """Tell whether a claim about this subject would make sense outside its conversation."""
    if subject.pronoun and subject.is_person:
        return False
    if subject.is_named or subject.owner is not None or subject.is_person:
        return True
    return value.value or analyse(value.bare).side is not None or (subject.article == "the" and _singled_out(subject))


def _quality(drafts: Drafts, clause: Clause, subject: Mention, value: Mention) -> None:
    polar = analyse(value.bare).side is not None
    word = value.bare.split()[-1]
    if (
        word in english.IDLE_ADJECTIVES
        or (clause.tense is Tense.PAST and not (polar and subject.is_person))
        or (subject.pronoun and not polar)
    ):
        return
    if (word in ("up", "down", "on", "off") and subject.is_person) or not stands_alone(subject, value):
        return
    drafts.add(clause, subject, drafts.ontology.lookup("has_state"), value, wording=_be(clause, subject))


def _be(clause: Clause, subject: Mention) -> str:
    return (("is", "are"), ("was", "were"))[clause.tense is Tense.PAST][subject.plural]


def _place(drafts: Drafts, clause: Clause, subject: Mention, tail: Tail) -> None:
    link = tail.complements[0]
    if link.preposition == "like":
        return  # a comparison, and no liking
    values = objects(drafts, clause, subject, link)
    said = " ".join(["is", *tail.particles, link.preposition])
    if clause.tense is Tense.PERFECT and link.preposition == "to":  # "I have been to Rome"
        open_relation(drafts, clause, subject, "visited", "visited", values, aspect=Aspect.EVENT)
        return
    if link.preposition in ("in", "at", "on"):
        known = drafts.ontology.for_noun(subject.attribute) if subject.owner else None
        timed = [value for value in values if _CLOCK.fullmatch(value.bare)]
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
            values = [value for value in values if value.head not in english.NO_PLACE]
            open_relation(drafts, clause, subject, said, said, values)
            return
    if not known_relations(drafts, clause, subject, said, values, said=said):
        values = [value for value in values if value.value or subject.is_person]
        if link.preposition not in ("about", "for", "to", "as", "of") and not tail.particles:
            open_relation(drafts, clause, subject, said, said, values)
