"""Reading a parsed segment by the rules of grammar."""

from collections.abc import Callable, Sequence
from itertools import groupby

from demur.core.ontology import Ontology
from demur.core.statements import Aspect, Statement, Term, TermKind
from demur.extraction.base import Turn
from demur.extraction.local import english
from demur.extraction.local.actions import read_action
from demur.extraction.local.clauses import Clause, asserted_clauses
from demur.extraction.local.copula import read_copula
from demur.extraction.local.drafting import Drafts
from demur.extraction.local.mentions import Discourse, Mention, Mentions
from demur.extraction.local.parse import Word, spell
from demur.extraction.local.passing import is_about_now, read_in_passing
from demur.extraction.local.phrases import read_tail
from demur.extraction.local.replies import short_correction
from demur.extraction.local.segments import Segment
from demur.extraction.local.topics import topic_after
from demur.extraction.local.verbs import declared_relation

_QUANTIFIED = "no neither nobody none every some most many all".split()
_HOUSEHOLD_VERBS = ("marry", "divorce", "live", "bear", "honeymoon")
_SEEMING = ("sounds", "looks", "seems", "feels")


def follow_topic(clauses: Sequence[Clause], turn: Turn, discourse: Discourse) -> None:
    for clause in clauses:
        mentions = Mentions(turn.speaker, turn.addressee, discourse, turn.party)
        discourse.about = topic_after(clause, mentions, discourse.about)


def read_segment(
    segment: Segment,
    words: list[Word],
    turn: Turn,
    discourse: Discourse,
    own: Sequence[Sequence[Statement]],
    ontology: Ontology,
    type_of: Callable[[str], str],
) -> list[Statement]:
    clauses = asserted_clauses(words, ontology)
    if all(spell(clause.subject).lower() in ("it", "that") for clause in clauses):
        if corrected := short_correction(segment, own):
            return corrected
    party = None if any(map(_is_of_household, clauses)) else turn.party
    mentions = Mentions(turn.speaker, turn.addressee, discourse, party)
    drafts = Drafts(ontology, mentions, turn.at, segment.span, segment.cue, type_of)
    subjects = []
    for clause in clauses:
        for subject in _subjects(clause, mentions):
            subjects.append(subject.term)
            read = read_copula if clause.verb.lemma == "be" else read_action
            if not declared_relation(drafts, clause, subject):
                read(drafts, clause, subject, read_tail(clause.tail))
        drafts.presuppose(present=is_about_now(words, turn.at))
        follow_topic([clause], turn, discourse)
    subjects += [mention.term for mention in read_in_passing(drafts, words) if mention.is_person]
    people = [s.object for s in drafts.statements if s.object.type in ("person", "pet") or _is_company(s)]
    discourse.note(
        [*subjects, *people]
        if any(t.kind is not TermKind.SPEAKER for t in subjects) and not people
        else [*people, *subjects],
        drafts.statements,
    )
    # What is taken back must go before what replaces it.
    return sorted(drafts.statements, key=lambda statement: statement.aspect is not Aspect.WITHDRAWAL)


def _is_of_household(clause: Clause) -> bool:
    """Tell "we got married" and "we have two kids" from what a team does."""
    if spell(clause.subject).lower() != "we":
        return False
    direct = read_tail(clause.tail).direct
    noun = direct.phrases[0][-1] if direct else clause.verb
    domestic = noun.lemma in english.DOMESTIC - {"partner"} or noun.lower in ("married", "divorced", "engaged")
    return domestic or clause.verb.lemma in _HOUSEHOLD_VERBS


def _is_company(statement: Statement) -> bool:
    """Tell whether the object is someone whom the subject was with."""
    with_someone = statement.predicate.endswith("_with") or statement.predicate in ("met", "called", "saw")
    return with_someone and statement.object.kind is TermKind.NAME


def _subjects(clause: Clause, mentions: Mentions) -> list[Mention]:
    phrase = [word for word in clause.subject if word.date is None or len(clause.subject) > 2]
    if phrase and phrase[0].lower in _QUANTIFIED:
        return []
    if phrase and (phrase[0].lower in _SEEMING or (phrase[0].tag in ("VBZ", "VBP", "VBD") and len(phrase) > 1)):
        return []  # the parser has swallowed another clause
    if len(phrase) > 2 and phrase[0].lower == "the" and phrase[1].pos == "NUM" and phrase[-1].tag == "NNS":
        return []  # "the two boys" are known only from the talk
    if phrase and phrase[0].lower.endswith("ing") and clause.verb.lemma == "be" and not phrase[0].named:
        activity = mentions.rephrase(phrase, mentions.speaker)  # "Knitting is my passion"
        return [Mention(Term(activity, TermKind.DESCRIPTION), activity, bare=activity)] if activity else []
    if phrase and phrase[0].tag == "VBG" and len(phrase) > 1 and phrase[1].pos == "ADP":
        return []  # "Thinking of going" has lost its subject
    if (inverted := _definite_relative(phrase, clause, mentions)) is not None:
        return [inverted]
    if len(phrase) == 1 and _opens_with_name(phrase[0], clause):
        phrase[0].named = True
    parts = [list(part) for joins, part in groupby(phrase, key=lambda word: word.lower == "and") if not joins]
    if any(word.lower == "of" for word in parts[0]) if parts else True:
        parts = [phrase]
    if len(parts) > 1 and clause.verb.lower == "married":
        return []
    found = [mentions.speaker if spell(part).lower() == "me" else mentions.read(part) for part in parts]
    # "skilled coders" and "friends" are nobody in particular.
    return [m for m in found if m and (m.article or m.owner or m.value or not (m.plural and _are_people(m)))]


def _are_people(mention: Mention) -> bool:
    return mention.head in english.PEOPLE | english.SOMEONE | {"people", "folk"} or mention.head.endswith(
        ("ist", "ian")
    )


def _opens_with_name(word: Word, clause: Clause) -> bool:
    """A lone word that takes a singular verb with no article is a name, unless it is an abstraction."""
    if (
        clause.verb.lower in ("are", "were")
        or word.lower in english.FUNCTION_WORDS
        or word.lower.endswith("ing")
        or word.lemma in english.PEOPLE
    ):
        return False
    if word.lower in english.ABSTRACTIONS or (
        word.lower.endswith(("tion", "ness", "ity", "ment", "ship", "ance", "ence")) and word.pos != "PROPN"
    ):
        word.pos = "NOUN"
        return False
    return word.pos == "PROPN" or (word.text.istitle() and (word.tag != "NNS" or clause.verb.tag == "VBZ"))


def _definite_relative(phrase: list[Word], clause: Clause, mentions: Mentions) -> Mention | None:
    """Read "the company that makes Skoda" and "the city where I work" as an attribute of Skoda, or of me."""
    link = next((i for i, word in enumerate(phrase) if word.lower in ("that", "where", "who", "which")), None)
    if not link or phrase[0].lower != "the" or clause.verb.lemma != "be":
        return None
    inner = phrase[link + 1 :]
    verbs = [word for word in inner if word.pos in ("VERB", "AUX")] or [w for w in inner[1:][-1:] if not w.named]
    owner = mentions.read([word for word in inner if word not in verbs and word.tag not in ("IN", "RP")])
    if not verbs or owner is None:
        return None
    attribute = f"{spell(phrase[1:link])} {verbs[-1].lower}"
    term = Term(f"{owner.term.name}'s {attribute}", TermKind.DESCRIPTION)
    return Mention(term, spell(phrase).replace(" I ", f" {owner.shown} "), "name", owner, attribute, attribute)
