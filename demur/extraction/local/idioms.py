"""Verbs whose meaning is not a relation to their object: births, departures, plans and changes of value."""

from dataclasses import replace
from itertools import takewhile

from demur.core.keys.values import analyse
from demur.core.ontology import Predicate
from demur.core.statements import Aspect, Cue, Term, TermKind
from demur.english.wording import third_person
from demur.extraction.local import english
from demur.extraction.local.clauses import Clause, Tense
from demur.extraction.local.copula import assign, dated_value, read_copula
from demur.extraction.local.drafting import Drafts
from demur.extraction.local.mentions import RELATIONS, Mention, literal
from demur.extraction.local.parse import Word, spell
from demur.extraction.local.phrases import Complement, Tail, is_vague, read_tail
from demur.extraction.local.verbs import is_kind, known_relations, needs_object, objects, open_relation


def read_idiom(drafts: Drafts, clause: Clause, subject: Mention, tail: Tail) -> bool:
    """Read the few verbs whose meaning is not a relation to their object. Return whether this was one."""
    verb, done = clause.verb, clause.tense is not Tense.PRESENT and not clause.negated
    direct = tail.direct.phrases[0] if tail.direct else []
    if verb.lower == "born":
        places = [m for c in tail.oblique if c.preposition in ("in", "at") for m in objects(drafts, clause, subject, c)]
        if (date := dated_value(drafts, clause)) is not None:
            wording = "was born on" if (parts := analyse(date.bare).date) and parts[2] else "was born in"
            drafts.add(replace(clause, dates=[]), subject, drafts.ontology.lookup("born_on"), date, wording=wording)
        return not places
    if verb.lower in ("located", "situated", "based") and subject.owner and drafts.ontology.for_noun(subject.attribute):
        if not subject.is_person and tail.oblique:  # "its headquarters is located in"
            read_copula(drafts, clause, subject, tail)
            return True
    if _acts_on_speaker(drafts, clause, subject) or _with_fixed_noun(drafts, clause, subject, direct):
        return True
    if verb.lemma == "stand" and clause.ability and clause.negated and tail.direct:
        liked = objects(drafts, clause, subject, tail.direct)
        return known_relations(drafts, clause, subject, "likes", liked, said="likes")
    if verb.lemma in ("become", "get") and done and direct:
        if verb.lemma == "become" or direct[-1].lower in ("married", "divorced", "engaged", "promoted"):
            if direct[-1].lower == "divorced":
                drafts.end(clause, subject, "married_to", None)
            read_copula(drafts, replace(clause, tense=Tense.PRESENT, cue=Cue.CHANGE), subject, tail)
            return True
    leaves = verb.lemma in ("quit", "leave", "lose") and direct and direct[-1].lower == "job"
    ousted = not direct and (
        verb.lemma in ("retire", "resign", "quit") or (clause.passive and verb.lemma in ("fire", "lay"))
    )
    if (
        (done or verb.lower == "quit")
        and not clause.negated
        and (leaves or ousted)
        and not tail.oblique
        and not tail.rest
    ):
        drafts.end(clause, subject, "works_at", None)
        drafts.end(clause, subject, "has_role", None)
    if done and (verb.lemma == "die" or (verb.lemma == "pass" and "away" in tail.particles)):
        if subject.owner is not None and subject.head in english.PETS:
            drafts.end(clause, subject.owner, "owns", Mention(Term(subject.head, TermKind.DESCRIPTION), subject.head))
    if verb.lemma == "spend" and direct and direct[-1].lemma in english.TIME_NOUNS and not tail.oblique:
        doing = read_tail(tail.rest).direct  # "spend my evenings knitting"
        if doing and doing.activity and (time := drafts.mentions.rephrase(direct, subject)) and not clause.negated:
            said = f"{'spent' if done else 'spends'} {time}"
            values = objects(drafts, clause, subject, doing)
            open_relation(drafts, clause, subject, "spends time", said, values, aspect=Aspect.EVENT if done else None)
        return True
    lasting = analyse(verb.lower).side is not None or (subject.is_person and verb.lower in english.CONDITIONS)
    lasting &= verb.child("ccomp", "xcomp") is None
    if (
        clause.passive
        and clause.tense is not Tense.PAST
        and lasting
        and all(c.preposition == "for" and is_vague(c.phrases[0]) for c in tail.complements)
    ):
        state = [replace(verb, pos="ADJ")]
        read_copula(drafts, replace(clause, tail=state), subject, Tail(complements=[Complement("", [state])]))
        return True
    if verb.lower in ("named", "called") and clause.passive and direct and subject.owner and subject.head in RELATIONS:
        drafts.relate(clause, subject.owner, subject, literal(spell(direct)))
        return True
    return False


def _acts_on_speaker(drafts: Drafts, clause: Clause, subject: Mention) -> bool:
    """Read "spiders scare me" and "coffee keeps me awake"."""
    if not clause.tail or clause.tail[0].lower != "me" or clause.tense is not Tense.PRESENT or clause.negated:
        return False
    effect = list(takewhile(lambda word: word.lower not in (",", "and"), clause.tail[1:]))
    if not is_kind(subject, clause) or clause.progressive or clause.ability or len(effect) > 3:
        return False
    if any(word.lower in english.FUNCTION_WORDS for word in effect) or (
        not effect and clause.verb.lemma in english.LIGHT_VERBS | {"help"}
    ):
        return False
    speaker = drafts.mentions.speaker
    text = f"{subject.shown} {clause.verb.lower} {speaker.shown} {spell(effect)}".strip()
    name = f"{third_person(clause.verb.lemma)} {spell(effect)}".strip()
    drafts.add(clause, subject, Predicate(name=name), speaker, wording=name, text=text)
    return True


def _with_fixed_noun(drafts: Drafts, clause: Clause, subject: Mention, direct: list[Word]) -> bool:
    """Read "take care of" and "keep track of" as one verb."""
    light = clause.verb.lemma in ("take", "keep", "make") and len(direct) > 2 and direct[1].lower == "of"
    if not light or direct[0].tag != "NN" or clause.tense is Tense.PAST or is_vague(direct[2:]):
        return False
    if (value := drafts.mentions.read(direct[2:])) is None or value.pronoun:
        return False
    said = f"{third_person(clause.verb.lemma)} {direct[0].lower} of"
    open_relation(drafts, clause, subject, said, said, [value])
    return True


def read_plan(drafts: Drafts, clause: Clause, subject: Mention, tail: Tail) -> bool:
    lemma, direct = clause.verb.lemma, tail.direct
    intends = lemma in ("want", "plan", "intend", "aim") or (lemma == "go" and clause.progressive)
    if lemma == "plan" and tail.oblique and tail.oblique[0].activity and subject.is_person and not subject.pronoun:
        verb, *rest = tail.oblique[0].phrases[0]  # "plan on moving"
        direct = Complement("", [[Word("to", True, lower="to"), replace(verb, text=verb.lemma), *rest]], activity=True)
        tail = Tail(complements=[direct, *tail.oblique[1:]])
    if not intends or direct is None or not direct.activity or direct.phrases[0][0].lower != "to":
        return False
    # "I want to know" and "I want to thank you" are manners, not plans.
    if (
        subject.is_person
        and not subject.pronoun
        and direct.phrases[0][-1 if len(direct.phrases[0]) < 2 else 1].lemma not in english.IDLE_VERBS
    ):
        place = [word for c in tail.oblique[:1] for word in (Word(c.preposition, True), *c.phrases[0])]
        for phrase in direct.phrases[:1]:
            spaced = [*phrase[1:-1], replace(phrase[-1], spaced=True)]
            action = drafts.mentions.rephrase([*spaced, *place], subject) or drafts.mentions.rephrase(spaced, subject)
            whole = len(phrase) > 2 or place or phrase[-1].lemma in english.ACTIVITIES | english.LIFE_EVENTS | {"move"}
            if (
                action
                and whole
                and (place or not needs_object(phrase))
                and not is_vague([*spaced, *place])
                and not (tail.cut and not place)
            ):
                drafts.plan(clause, subject, action)
    return True


def read_revaluation(drafts: Drafts, clause: Clause, subject: Mention, tail: Tail) -> bool:
    """Read "the budget rose to 55k" and "we moved the launch to Friday" as a change of an attribute."""
    done = clause.tense is not Tense.PRESENT or clause.passive or clause.verb.lower in ("set", "cut")
    if clause.verb.lemma not in english.CHANGE_VERBS or not done or clause.negated:
        return False
    to = next((word for word in clause.tail if word.lower == "to"), None)
    holder = drafts.mentions.read(tail.direct.phrases[0]) if tail.direct else subject
    if to is None or holder is None or holder.is_person or (holder.is_named and clause.verb.lemma == "go"):
        return False
    after = [word for word in clause.tail if word.index > to.index]
    rest = read_tail(after)
    if after and after[0].date:
        value, clause = (
            dated_value(drafts, replace(clause, dates=[after[0].date], tense=Tense.PRESENT)),
            replace(clause, dates=[]),
        )
    else:
        value = drafts.mentions.read(rest.direct.phrases[0]) if rest.direct else None
    return value is not None and assign(drafts, clause, holder, value, onset=True)
