"""Relations from a verb phrase and its objects: by the ontology if it knows the phrase, and else open."""

from collections.abc import Sequence
from dataclasses import replace

from demur.core.ontology import Predicate, Sense
from demur.core.statements import PARTY, Aspect, Cue, Term, TermKind
from demur.english.wording import third_person
from demur.extraction.local import english
from demur.extraction.local.clauses import Clause, Tense
from demur.extraction.local.drafting import Drafts
from demur.extraction.local.mentions import PERSON, RELATIONS, Mention, literal
from demur.extraction.local.parse import is_identifier
from demur.extraction.local.phrases import Complement, Phrase, is_vague, read_tail

_PLACES = ("lives_in", "born_in", "comes_from", "works_at", "located_in", "runs_in", "died_in", "grew_up_in")
_NEED_OBJECTS = (english.LIGHT_VERBS | english.IDLE_VERBS | {"be", "use", "spend", "watch", "show", "help"}) - {"dream"}
_NAMED_ONLY = ("married_to", "reports_to", "has_name", "also_called", "citizen_of", "speaks")


def objects(drafts: Drafts, clause: Clause, subject: Mention, complement: Complement) -> list[Mention]:
    """Return those of a complement's phrases that make sense alone."""
    found = []
    for phrase in complement.phrases:
        value = _object(drafts, subject, complement, phrase)
        if value is not None and is_vague(phrase) and not _is_specific(drafts, subject, value):
            last = phrase is complement.phrases[-1]
            value = _completed(drafts, clause, subject, value, complement.following) if last else None
        elif value is not None and phrase is complement.phrases[-1] and _is_narrowed(clause, value, complement):
            value = _completed(drafts, clause, subject, value, complement.following) or value
        if value is not None:
            found.append(value)
        elif phrase is complement.phrases[0] and (phrase[0].lower == "the" or phrase[0].tag in ("PRP$", "PRP")):
            if not any(
                other[0].pos == "DET" or other[0].tag == "PRP$" or other[0].named for other in complement.phrases[1:]
            ):
                break  # in "your wit and charm", the charm is yours too
    return found


def needs_object(phrase: Phrase) -> bool:
    return phrase[-1].pos in ("VERB", "AUX") and phrase[-1].lemma in _NEED_OBJECTS


def _object(drafts: Drafts, subject: Mention, complement: Complement, phrase: Phrase) -> Mention | None:
    if complement.activity and (len(phrase) > 1 or phrase[0].lemma not in ("have", "be", "do", "get")):
        text = drafts.mentions.rephrase(phrase, subject)
        if not text or needs_object(phrase):
            return None
        name = text.removeprefix("to ")
        return Mention(Term(name, TermKind.DESCRIPTION), text, phrase[-1].lemma, bare=name)
    mention = drafts.mentions.read(phrase, complement.naming if phrase[-1].lemma in RELATIONS else None)
    return None if mention is None or mention.pronoun else mention


def _is_narrowed(clause: Clause, value: Mention, complement: Complement) -> bool:
    """Tell whether the next phrase says which ones are liked: "books about ships", "the bread at Lund's"."""
    following = complement.following
    if following is None or value.value or clause.verb.lemma not in ("like", "love", "enjoy", "hate", "prefer"):
        return False
    return following.preposition == "about" or (
        value.article == "the" and following.preposition in ("in", "at", "on", "from")
    )


def _is_specific(drafts: Drafts, subject: Mention, value: Mention) -> bool:
    """A number, or a declared type, makes even a vague noun a value: "3 goals", "takes 20 minutes"."""
    span_of_life = value.head in english.TIME_NOUNS and subject.is_person and not value.bare.endswith("old")
    return (value.value and not span_of_life and not value.bare.startswith("one ")) or drafts.ontology.classify(
        value.bare
    ) is not None


def _completed(
    drafts: Drafts, clause: Clause, subject: Mention, value: Mention, following: Complement | None
) -> Mention | None:
    """Join a vague phrase to the one that gives it a meaning: "spending time" "with my sons"."""
    if following is None or not (more := objects(drafts, clause, subject, following)) or more[0].quality:
        return None
    rest = f" {following.preposition} {more[0].shown}".replace(f" {subject.shown}'s ", " their ")
    term = Term((value.bare if value.owner is subject else value.term.name) + rest, TermKind.DESCRIPTION)
    return replace(value, term=term, shown=value.shown + rest)


def known_relations(
    drafts: Drafts,
    clause: Clause,
    subject: Mention,
    phrase: str,
    values: Sequence[Mention],
    *,
    said: str,
    restricted: bool = False,
) -> bool:
    """Add the relations that the ontology gives a phrase. Return whether it gives any.

    `said` is the phrase as a claim would word it; `restricted` says that the clause goes on to limit it.
    """
    matched = False
    if said.startswith("is ") and clause.tense is Tense.PAST:
        said = form_of_be(clause, subject) + said[2:]
    for value in values:
        meanings = [
            (_moved_to(drafts, predicate, phrase, value) or _for_subject(drafts, predicate, subject, value), sense)
            for predicate, sense in drafts.ontology.for_phrase(phrase)
            if _fits(predicate, sense, phrase, subject, value)
        ]
        if not meanings:
            continue
        matched = True
        predicate, sense = meanings[0]
        stray = value.quality and value is not values[0] and value.head not in english.COLOURS
        if predicate.name == "likes" and (stray or (points_back(value) and " " in value.bare)):
            continue
        if predicate.name == "member_of" and points_back(value):
            continue
        if predicate.name in _PLACES + _NAMED_ONLY and not (value.article or value.owner or value.is_named):
            value = replace(value, term=replace(value.term, kind=TermKind.NAME))  # typed in lower case
        if predicate.name in ("married_to", "reports_to"):
            value = replace(value, term=replace(value.term, type=PERSON))
        vague = predicate.name in _PLACES and predicate.name != "works_at" and not value.is_named
        if sense in ("starts", "ends"):
            _transition(drafts, clause, subject, value, meanings, said)
        elif sense == "inverse":
            drafts.add(clause, value, predicate, subject)
        elif sense == "negations":
            if not clause.negated:
                shown = value.shown.replace(f"{subject.shown}'s ", "their ")
                drafts.add(clause, subject, predicate, value, flip=True, text=f"{subject.shown} {said} {shown}")
        else:
            wording = predicate.wording if clause.passive and not predicate.changeable else said
            drafts.add(clause, subject, predicate, value, wording=wording, additive=vague or restricted)
    return matched


def declared_relation(drafts: Drafts, clause: Clause, subject: Mention) -> bool:
    """Match a user's phrasing word for word, whatever its grammar: "is on call for". Return whether one did."""
    words = [word for word in clause.tail if word.date is None and word.lower not in ("not", "n't", "now")]
    for length in reversed(range(2, len(words))) if drafts.ontology.predicates else ():
        phrase = " ".join([clause.verb.lemma, *(word.lower for word in words[:length])])
        own = any(predicate in drafts.ontology.predicates for predicate, _ in drafts.ontology.for_phrase(phrase))
        if own and (direct := read_tail(words[length:]).direct):
            said = " ".join([third_person(clause.verb.lemma), *phrase.split()[1:]])
            return known_relations(drafts, clause, subject, phrase, objects(drafts, clause, subject, direct), said=said)
    return False


def is_nowhere(value: Mention) -> bool:
    """Tell "at home" and "in good shape" from "at a care home"."""
    return value.head in english.NO_PLACE and not (value.head == "home" and " " in value.bare and not value.owner)


def _fits(predicate: Predicate, sense: Sense, phrase: str, subject: Mention, value: Mention) -> bool:
    if predicate.object_type not in (None, value.term.type):
        return False
    if predicate.name in _PLACES and (is_nowhere(value) or (value.quality and value.bare.endswith("ly"))):
        return False
    if predicate.name in _PLACES and value.term.kind is TermKind.LITERAL and not value.quality:
        return False
    if predicate.name == "has_age":
        return value.term.kind is TermKind.LITERAL and not value.quality and not value.plural
    plain_name = value.is_named or not (value.article or value.owner)
    if predicate.name in _NAMED_ONLY and predicate.name != "speaks":
        return plain_name and not any(map(str.isdigit, value.bare.split()[0]))
    if sense in ("starts", "ends") and " " not in phrase and (predicate.name in _PLACES or phrase == "leave"):
        return value.is_named and not value.is_person  # "joined Norvik", but not "joined a gym" or "left Tom"
    if predicate.name in ("comes_from", "runs_in") and not value.is_named:
        return plain_name and (predicate.name == "comes_from") == subject.is_person
    return not (predicate.name == "runs_in" and subject.is_person)


def _moved_to(drafts: Drafts, predicate: Predicate, phrase: str, value: Mention) -> Predicate | None:
    """Return what a move changes, if it is to or from a project, a team or a tool, and so no change of address."""
    if predicate.name != "lives_in" or not phrase.startswith("move"):
        return None
    said = value.bare.lower().split()
    kinds = {value.term.type or drafts.type_of(value.bare), *said[-1:], *said[: value.is_named]}
    if "project" in kinds:
        return drafts.ontology.lookup("works_on")
    if kinds & english.UNITS:
        return drafts.ontology.lookup("member_of")
    is_tool = kinds & (english.TOOLING | {"product", "organisation"}) or value.bare.lower() in english.SOFTWARE
    return drafts.ontology.lookup("uses") if is_tool else None


def _for_subject(drafts: Drafts, predicate: Predicate, subject: Mention, value: Mention) -> Predicate:
    """Things do not live anywhere: an office is located in a place, and a service runs in a region."""
    thing = subject.term.type == PARTY or (
        not subject.is_person
        and subject.term.type != "pet"
        and not (subject.is_named and subject.term.name.replace(" ", "").isalpha())
    )
    if predicate.name in ("lives_in", "located_in") and thing:
        return drafts.ontology.lookup("runs_in" if is_identifier(value.bare) else "located_in")
    return predicate


def _transition(
    drafts: Drafts,
    clause: Clause,
    subject: Mention,
    value: Mention,
    meanings: Sequence[tuple[Predicate, Sense]],
    said: str,
) -> None:
    """Add the state that a verb like "moved" begins, or that one like "sold" ends."""
    predicate, sense = meanings[0]
    done = clause.tense is not Tense.PRESENT or clause.passive or clause.verb.lower == "quit"
    if clause.negated or not done or clause.progressive or clause.formerly or (clause.background and not clause.dates):
        return
    if predicate.name == "owns" and value.owner is not None and not value.term.qualifier:
        value = replace(value, term=Term(value.bare, TermKind.DESCRIPTION), shown=f"their {value.bare}")
    if predicate.name == "has_age":
        value = literal(value.bare.removesuffix(" old").removesuffix(" years"))
    if sense == "ends":
        if predicate.name == "owns":
            drafts.end(clause, subject, "has", value)
        if len(meanings) > 1 or any(word.lower == "to" for word in clause.tail):
            if not any(word.lower == "for" for word in clause.tail):  # "left Berlin for the weekend"
                for meaning, _ in meanings:
                    drafts.end(clause, subject, meaning.name, value)
        else:
            drafts.add(clause, subject, predicate, value, aspect=Aspect.STATE, onset=True, flip=True)
    elif predicate.cardinality == "single":
        # Moving to "a bigger flat" need not mean leaving the city.
        within = predicate.name == "lives_in" and not value.is_named and value.head in english.DWELLINGS
        drafts.add(clause, subject, predicate, value, aspect=Aspect.STATE, onset=True, additive=within)
    elif value.term.kind is TermKind.LITERAL:  # "bought two books" is no count of all that one owns
        open_relation(drafts, clause, subject, said, said, [value], aspect=Aspect.EVENT)
    else:
        text = f"{subject.shown} {said} {value.shown}"
        drafts.add(clause, subject, predicate, value, aspect=Aspect.STATE, onset=True, text=text)


def points_back(value: Mention) -> bool:
    """Tell whether a phrase like "the game" or "the new job" means one that only the talk identifies."""
    if value.article != "the" or value.value or value.owner is not None:
        return False
    modifiers = set(value.bare.lower().split()[:-1]) - english.IDLE_ADJECTIVES - {"whole", "main", "last", "first"}
    return not modifiers and value.head not in english.FAMILIAR


def is_kind(subject: Mention, clause: Clause) -> bool:
    """Tell whether a subject is a whole kind of thing, such as "olives" or "hiking"."""
    bare = subject.term.kind is TermKind.DESCRIPTION and not (subject.article or subject.owner or subject.pronoun)
    return bare and not subject.value and not is_vague(clause.subject) and all(w.text != "," for w in clause.subject)


def form_of_be(clause: Clause, subject: Mention) -> str:
    return (("is", "are"), ("was", "were"))[clause.tense is Tense.PAST][subject.plural]


def open_relation(
    drafts: Drafts,
    clause: Clause,
    subject: Mention,
    name: str,
    wording: str,
    values: Sequence[Mention],
    *,
    aspect: Aspect | None = None,
    suffix: str = "",
) -> None:
    """Add relations under a predicate made of the sentence's own words."""
    if subject.pronoun:
        return
    predicate = Predicate(name=name)
    if aspect is Aspect.EVENT and clause.negated:
        if "never" not in clause.adverbs:
            return
        aspect, clause = None, replace(clause, tense=Tense.PRESENT, dates=[])
    if aspect is None and wording.startswith("is "):
        wording = form_of_be(clause, subject) + wording[2:]
    for value in values:
        if subject.is_person and points_back(value):
            continue
        particular = subject.is_named or subject.is_person or subject.owner is not None
        compound = subject.article == "the" and " " in subject.bare and clause.tense is Tense.PRESENT
        if particular or compound or value.is_named or (value.value and subject.article == "the"):
            if clause.cue is Cue.CHANGE and aspect is Aspect.EVENT:
                clause = replace(clause, cue=Cue.NONE)
            shown = replace(value, shown=value.shown + suffix)
            drafts.add(clause, subject, predicate, shown, wording=wording, aspect=aspect)
