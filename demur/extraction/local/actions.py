"""Clauses with a verb other than "be"."""

from dataclasses import replace

from demur.core.ontology import Predicate
from demur.core.statements import Aspect, Term, TermKind
from demur.core.wording import sentence, third_person
from demur.extraction.local import english
from demur.extraction.local.clauses import Clause, Tense
from demur.extraction.local.drafting import Drafts
from demur.extraction.local.idioms import read_idiom, read_plan, read_revaluation
from demur.extraction.local.mentions import RELATIONS, Mention, literal
from demur.extraction.local.parse import spell
from demur.extraction.local.phrases import Complement, Tail
from demur.extraction.local.verbs import known_relations, objects, open_relation

_CIRCUMSTANCES = ("at", "in", "to", "from", "with", "for", "on", "as", "about", "near", "of", "by", "into")


def read_action(drafts: Drafts, clause: Clause, subject: Mention, tail: Tail) -> None:
    if read_idiom(drafts, clause, subject, tail) or read_plan(drafts, clause, subject, tail):
        return
    if subject.pronoun and subject.is_person:
        # What one speaker says of the other is mostly flattery; only plain facts are kept.
        tail = replace(tail, complements=[c for c in tail.complements if c.phrases[0][-1].named])
    if _is_defined_by_rest(tail):
        return
    if clause.negated and not _restrict(tail):
        return
    if not _known(drafts, clause, subject, tail) and not read_revaluation(drafts, clause, subject, tail):
        _open(drafts, clause, subject, tail)


def _wording(clause: Clause, subject: Mention, tail: Tail) -> str:
    """Return the verb as a claim's text has it."""
    verb, past = clause.verb, clause.tense is Tense.PAST
    if clause.formerly:
        core = f"used to {verb.lemma}"
    elif clause.ability:
        core = f"can {verb.lemma}"
    elif clause.progressive and clause.tense is Tense.PERFECT and not clause.negated:
        core = f"{('has', 'have')[subject.plural]} been {verb.lower}"
    elif clause.passive or clause.progressive:
        core = f"{('was', 'were')[subject.plural] if past else ('is', 'are')[subject.plural]} {verb.lower}"
    elif past and verb.tag != "VB":
        core = verb.lower
    elif clause.tense is Tense.PERFECT and verb.lemma not in english.STATIVE_VERBS:
        core = verb.lower if verb.lower.endswith("ed") or clause.negated else f"has {verb.lower}"
    else:
        core = verb.lemma if subject.plural and not clause.negated else third_person(verb.lemma)
    return " ".join([core, *tail.particles])


def _is_defined_by_rest(tail: Tail) -> bool:
    """Tell whether the object needs a clause that follows it: "love the freedom it brings"."""
    if len(tail.complements) != 1 or len(tail.rest) < 2 or tail.complements[0].phrases[-1][-1].named:
        return False
    return tail.complements[0].phrases[0][0].lower == "the" and tail.rest[0].lower in (
        "that",
        "it",
        "they",
        "you",
        "we",
    )


def _restrict(tail: Tail) -> bool:
    """Fold what limits a denial into its object: "no coffee with milk" is not "no coffee"."""
    if tail.rest and tail.rest[0].lower not in (
        "because",
        "so",
        "at",
        "either",
        "though",
        "any",
        "much",
        "very",
    ):
        return False
    if len(tail.complements) > 1:
        first, extra = tail.complements[0], tail.complements[1]
        if spell(extra.phrases[0]) not in ("all", "moment", "the moment"):
            first.limit = f"{extra.preposition} {spell(extra.phrases[0])}"
        del tail.complements[1:]
    return True


def _values(drafts: Drafts, clause: Clause, subject: Mention, complement: Complement) -> tuple[Clause, list[Mention]]:
    """Return a complement's objects, and the clause as negated by "no" before them."""
    values = objects(drafts, clause, subject, complement)
    if complement.limit:
        limit = f" {complement.limit}".replace(" my ", " their ")
        values = [
            replace(v, term=Term(v.term.name + limit, TermKind.DESCRIPTION), shown=v.shown + limit) for v in values
        ]
    if values and values[0].article == "no":
        clause = replace(clause, negated=not clause.negated)
    return clause, values


def _known(drafts: Drafts, clause: Clause, subject: Mention, tail: Tail) -> bool:
    verb = " ".join([clause.verb.lower if clause.passive else clause.verb.lemma, *tail.particles])
    said = _wording(clause, subject, tail)
    if clause.ability and clause.verb.lemma != "speak":
        return False
    if clause.tense is not Tense.PRESENT and drafts.ontology.cardinality == "single" and not clause.dates:
        if not clause.formerly and any(s == "phrasings" and p.changeable for p, s in drafts.ontology.for_phrase(verb)):
            return False
    matched = False
    noun = tail.direct.phrases[0][-1].lemma if tail.direct else ""
    for index, complement in enumerate(tail.complements):
        link = complement.preposition
        if link and noun:  # "got a job at"
            phrase, worded = (
                f"{verb} {noun} {link}",
                f"{said} {drafts.mentions.rephrase(tail.complements[0].phrases[0], subject)} {link}",
            )
        else:
            phrase, worded = f"{verb} {link}".strip(), f"{said} {link}".strip()
        if not drafts.ontology.for_phrase(phrase):
            continue
        if clause.verb.lemma == "love" and complement.activity and complement.phrases[0][0].lemma in ("see", "hear"):
            return True
        timed = [c for c in tail.oblique if c.preposition in ("on", "during") and c is not complement]
        read, values = _values(drafts, clause, subject, complement)
        if index and not noun and link == tail.complements[index - 1].preposition and len(clause.dates) > index:
            read = replace(read, dates=clause.dates[index:])  # "to Oslo in 2010 and to Rome in 2015"
        elif index and link == tail.complements[0].preposition:
            read = replace(read, adverbs=read.adverbs | {"also"})  # "in a flat in Oslo"
            if values and values[0].is_named and not tail.complements[0].phrases[0][-1].named:
                read = clause
        found = known_relations(drafts, read, subject, phrase, values, said=worded, restricted=bool(timed))
        matched |= found or not values
        denied = [mention for phrase_ in complement.denied if (mention := drafts.mentions.read(phrase_))]
        before = len(drafts.statements)
        plain = replace(clause, negated=True, tense=Tense.PRESENT)
        for predicate, _ in drafts.ontology.for_phrase(phrase)[:1]:
            for value in denied:
                drafts.add(plain, subject, predicate, value)
        drafts.withdraw_from(before)
    if matched:
        _employment(drafts, clause, subject, tail)
    return matched


def _employment(drafts: Drafts, clause: Clause, subject: Mention, tail: Tail) -> None:
    """ "Joined Norvik as a designer" also gives the role, and "was hired as a designer at Norvik" the employer."""
    made = {statement.predicate: statement for statement in drafts.statements if statement.is_claim}
    for have, lack, links in (("works_at", "has_role", ("as",)), ("has_role", "works_at", ("at", "for"))):
        if have in made and lack not in made and not made[have].negated:
            for complement in tail.oblique:
                for value in objects(drafts, clause, subject, complement) if complement.preposition in links else ():
                    known = drafts.ontology.lookup(lack)
                    text = sentence(subject.shown, known.wording, value.shown)
                    fields = {"predicate": lack, "object": value.term, "wording": known.wording, "text": text}
                    drafts.statements.append(replace(made[have], **fields))  # type: ignore[arg-type]


def _open(drafts: Drafts, clause: Clause, subject: Mention, tail: Tail) -> None:
    verb, happened = clause.verb, clause.tense is not Tense.PRESENT and not clause.progressive
    idle = verb.lemma in english.IDLE_VERBS and not (happened and verb.lemma in english.REPORTING_IN_PAST)
    first = tail.complements[0] if tail.complements else None
    if (
        idle
        or verb.tag == "MD"
        or (first and first.activity and first.phrases[0][0].lower == "to")
        or not verb.lower.isalpha()
    ):
        return
    if clause.ability and verb.lemma not in english.ACTIVITIES:
        return
    if clause.progressive and verb.lemma in (
        "go",
        "move",
        "come",
        "leave",
        "start",
        "get",
        "head",
        "fly",
        "join",
    ):
        return  # a plan
    if (verb.lemma == "have" and not happened) or (verb.lemma in ("have", "get") and _acquires(tail)):
        _has(drafts, clause, subject, tail)
        return
    stative = verb.lemma in english.STATIVE_VERBS - {"have", "play", "run", "use", "teach"}
    is_fact = happened and drafts.ontology.cardinality == "single" and not clause.formerly
    lasting = clause.tense is Tense.PERFECT and any(date.role in ("since", "for") for date in clause.dates)
    event = happened and not clause.formerly and not lasting and (is_fact or not stative)
    base = verb.lower if event or clause.passive else third_person(verb.lemma)
    name, said = " ".join([base, *tail.particles]), _wording(clause, subject, tail)
    aspect = Aspect.EVENT if event else None
    if first is None:
        transitive = verb.child("ccomp", "dobj", "xcomp") or drafts.ontology.for_phrase(verb.lemma)
        if (
            verb.lemma in english.ACTIVITIES | english.LIFE_EVENTS
            and not (transitive or tail.rest or subject.pronoun)
            and subject.is_person
        ):
            _intransitive(drafts, clause, subject, said, aspect)
        return
    if tail.rest and tail.rest[0].pos in ("VERB", "ADJ", "DET", "PRON", "AUX") and verb.lemma in english.LIGHT_VERBS:
        return  # "made the room feel warm"
    read, values = _values(drafts, clause, subject, first)
    link = f" {first.preposition}".rstrip()
    if verb.lemma in english.LIGHT_VERBS - {"go", "come", "stay"}:  # "got the news" leans on what was said before
        values = [value for value in values if value.article != "the" or value.is_named]
    values = [
        value
        for value in values
        if not value.quality or (verb.lemma == "feel" and value.head not in english.IDLE_ADJECTIVES)
    ]
    if (link and first.preposition not in _CIRCUMSTANCES) or not values:
        return
    extra = next((c for c in tail.complements[1:2] if c.preposition in _CIRCUMSTANCES), None)
    circumstances = objects(drafts, clause, subject, extra) if extra else []
    suffix = f" {extra.preposition} {circumstances[0].shown}" if extra and circumstances and len(values) == 1 else ""
    if extra and not circumstances and verb.lemma in english.LIGHT_VERBS | {"spend", "share", "use"}:
        return  # without its second half, "put effort into it" says nothing
    open_relation(drafts, read, subject, name + link, said + link, values, aspect=aspect, suffix=suffix)
    if extra and not read.negated and not extra.activity:
        places = extra.preposition in ("at", "in", "for") and not extra.activity
        named = [
            v for v in circumstances if v.is_named or (places and not v.quality and v.head not in english.NO_PLACE)
        ]
        shown = values[-1].shown.replace(f"{subject.shown}'s ", "their ")
        wording = f"{said}{link} {shown} {extra.preposition}"
        open_relation(drafts, read, subject, f"{name} {extra.preposition}", wording, named, aspect=aspect)


def _acquires(tail: Tail) -> bool:
    return tail.direct is not None and tail.direct.phrases[0][-1].lemma in english.POSSESSIONS and not tail.particles


def _has(drafts: Drafts, clause: Clause, subject: Mention, tail: Tail) -> None:
    if tail.direct is None or tail.direct.activity or clause.ability or subject.pronoun:
        return
    got = clause.verb.lemma == "get"
    clause, values = _values(drafts, clause, subject, tail.direct)
    for value in values:
        if value.quality or (got and (clause.negated or clause.tense is Tense.PRESENT)):
            continue
        if tail.direct.naming is not None and tail.direct.phrases[-1][-1].lemma in RELATIONS and value is values[-1]:
            noun = tail.direct.phrases[-1][-1].lemma
            role = Mention(Term(noun, type="pet" if noun in english.PETS else "person"), noun, noun, attribute=noun)
            drafts.relate(None, subject, role, literal(tail.direct.naming.text))
        elif value.head in english.POSSESSIONS or (value.article and value.value):
            wording = "had" if clause.tense is Tense.PAST and not got else "has"
            aspect = Aspect.STATE if got else None
            additive = got and value.term.kind is TermKind.LITERAL
            drafts.add(
                clause,
                subject,
                drafts.ontology.lookup("owns"),
                value,
                wording=wording,
                aspect=aspect,
                onset=got,
                additive=additive,
            )
        else:
            extra = tail.oblique[0] if tail.oblique else None
            more = objects(drafts, clause, subject, extra) if extra else []
            suffix = f" {extra.preposition} {more[0].shown}" if extra and more and len(values) == 1 else ""
            open_relation(drafts, clause, subject, "has", "has", [value], suffix=suffix)


def _intransitive(drafts: Drafts, clause: Clause, subject: Mention, said: str, aspect: Aspect | None) -> None:
    verb = clause.verb
    if aspect is Aspect.EVENT or clause.passive:
        if not clause.negated and verb.lemma in english.LIFE_EVENTS:
            text = f"{subject.shown} {said}"
            drafts.add(clause, subject, Predicate(name="did"), literal(verb.lower), text=text, aspect=Aspect.EVENT)
        return
    text = sentence(subject.shown, said, "", negated=clause.negated)
    drafts.add(clause, subject, Predicate(name="tends_to"), literal(verb.lemma), wording="tends to", text=text)
