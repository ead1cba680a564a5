"""Clauses with a verb other than "be"."""

from dataclasses import replace

from demur.core.ontology import Predicate
from demur.core.statements import Aspect, Term, TermKind
from demur.english.wording import sentence, third_person
from demur.extraction.local import english
from demur.extraction.local.clauses import Clause, Tense
from demur.extraction.local.drafting import Drafts
from demur.extraction.local.idioms import read_idiom, read_plan, read_revaluation
from demur.extraction.local.mentions import RELATIONS, Mention, literal
from demur.extraction.local.parse import spell
from demur.extraction.local.phrases import Complement, Tail, is_vague
from demur.extraction.local.verbs import is_nowhere, known_relations, objects, open_relation

_CIRCUMSTANCES = ("at", "in", "to", "from", "with", "for", "on", "as", "about", "near", "of", "by", "into")
ROLES = {"at": "place", "in": "place", "near": "place", "with": "with", "for": "purpose"} | {
    preposition: preposition for preposition in ("to", "from", "as", "about", "by")
}
_HABITUAL = frozenset("every daily weekly often regularly usually".split())


def read_action(drafts: Drafts, clause: Clause, subject: Mention, tail: Tail) -> None:
    if clause.tail and clause.tail[0].lower == "not":
        return  # "I hate not knowing" is no dislike of knowing
    if read_idiom(drafts, clause, subject, tail) or read_plan(drafts, clause, subject, tail):
        return
    if subject.pronoun and subject.is_person:
        # What one speaker says of the other is mostly flattery; only plain facts are kept.
        tail = replace(tail, complements=[c for c in tail.complements if c.phrases[0][-1].named])
    if _is_defined_by_rest(tail) or _is_collective(clause, tail):
        return
    if tail.cut and tail.complements and not tail.complements[-1].phrases[-1][-1].named:
        del tail.complements[-1].phrases[-1]
        if not tail.complements[-1].phrases:
            del tail.complements[-1]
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
    elif past and not clause.negated:
        core = f"did {verb.lemma}"
    elif clause.tense is Tense.PERFECT and verb.lemma in english.STATIVE_VERBS and not _goes_on(clause):
        core = f"has {verb.lower}"
    elif clause.tense is Tense.PERFECT and verb.lemma not in english.STATIVE_VERBS:
        core = verb.lower if verb.lower.endswith("ed") or clause.negated else f"has {verb.lower}"
    else:
        core = verb.lemma if subject.plural and not clause.negated else third_person(verb.lemma)
    return " ".join([core, *tail.particles])


def _goes_on(clause: Clause) -> bool:
    """Tell "have played for years" from "have played before"."""
    lasting = any(word.lower in ("for", "since", "all") for word in clause.tail) or "always" in clause.adverbs
    return lasting or clause.negated or clause.verb.tag != "VBN"


def _is_defined_by_rest(tail: Tail) -> bool:
    """Tell whether the object needs a clause that follows it: "love the freedom it brings"."""
    if not tail.complements or tail.complements[0].phrases[-1][-1].named:
        return False
    first, following = tail.complements[0].phrases, tail.complements[0].following
    kind = len(first) == len(first[0]) == 1 and first[0][0].tag == "NNS"  # "like games that take hours"
    if following is not None:
        return kind and following.preposition == "like" and following.phrases[0][0].lower in ("this", "that", "these")
    opener = tail.rest[0].lower if tail.rest else ""
    relative = first[0][0].child("relcl")
    if kind and relative and relative.lower not in ("is", "'s") and any(w.lower == "that" for w in relative.children):
        return True
    return first[0][0].lower == "the" and opener in "that it they you we i".split()


def _is_collective(clause: Clause, tail: Tail) -> bool:
    """Tell whether "we" cannot be read as the speaker: "we make a good pair", "we play as a team"."""
    first = tail.complements[0] if tail.complements else None
    if first is None or not (first.preposition == "as" or clause.verb.lemma == "make"):
        return False
    return spell(clause.subject).lower() == "we" and first.phrases[0][-1].lower in ("team", "pair", "couple", "duo")


def _restrict(tail: Tail) -> bool:
    """Fold what limits a denial into its object: "no coffee with milk" is not "no coffee"."""
    if tail.rest and tail.rest[0].lower not in "because so at either though any much very".split():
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
        if link == "for" and any(c.preposition in ("on", "with") for c in tail.complements[:index]):
            continue  # "work on a site for a bakery" names no employer
        if clause.verb.lemma == "love" and complement.activity and complement.phrases[0][0].lemma in ("see", "hear"):
            if (
                tail.rest
                or complement.phrases[0][-1].tag not in ("NNS", "NNP")
                or any(w.lower == "the" for w in complement.phrases[0])
            ):
                return True  # "love seeing the result" is a compliment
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
    for have, lack, links in (("works_at", "has_role", ("as",)), ("has_role", "works_at", ("at", "for", "in"))):
        if have in made and lack not in made and not made[have].negated:
            for complement in tail.oblique:
                for value in objects(drafts, clause, subject, complement) if complement.preposition in links else ():
                    if complement.preposition == "in" and (value.article not in ("a", "an") or is_nowhere(value)):
                        continue  # "in Leeds" is where, and "in a bakery" for whom
                    known = drafts.ontology.lookup(lack)
                    text = sentence(subject.shown, known.wording, value.shown)
                    fields = {"predicate": lack, "object": value.term, "wording": known.wording, "text": text}
                    drafts.statements.append(replace(made[have], **fields))  # type: ignore[arg-type]


def _open(drafts: Drafts, clause: Clause, subject: Mention, tail: Tail) -> None:
    verb, happened = clause.verb, clause.tense is not Tense.PRESENT and not clause.progressive
    habitual = any(word.lower in _HABITUAL for word in clause.tail) or not _HABITUAL.isdisjoint(clause.adverbs)
    idle = verb.lemma in english.IDLE_VERBS and not ((happened or habitual) and verb.lemma in english.REPORTING_IN_PAST)
    first = tail.complements[0] if tail.complements else None
    if idle or verb.tag == "MD" or not verb.lower.isalpha():
        return
    if first and first.activity and first.phrases[0][0].lower == "to":
        if not clause.negated and not happened:  # "I run to keep fit"
            _intransitive(drafts, clause, subject, Tail(rest=first.phrases[0]), None)
        return
    if clause.ability and (verb.lemma not in english.ACTIVITIES or spell(clause.subject).lower() == "we"):
        return
    if (clause.passive and verb.lower in english.MOODS | english.IDLE_ADJECTIVES) or (
        verb.lemma == "have" and tail.particles
    ):
        return
    if (verb.lemma in ("go", "come") and clause.adverbs & {"there", "here"}) or verb.lemma == "feel":
        return
    if clause.progressive and verb.lemma in "go move come leave start get head fly join".split():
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
    if tail.direct is None or tail.direct.phrases[0][-1].lemma in english.TIME_NOUNS:
        _intransitive(drafts, clause, subject, tail, aspect)
    if first is None:
        return
    if tail.rest and tail.rest[0].pos in ("VERB", "ADJ", "DET", "PRON", "AUX") and verb.lemma in english.LIGHT_VERBS:
        return  # "made the room feel warm"
    read, values = _values(drafts, clause, subject, first)
    link = f" {first.preposition}".rstrip()
    if verb.lemma in english.LIGHT_VERBS and not link:  # "got the call" leans on what was said before
        values = [value for value in values if (value.article != "the" or value.is_named) and value.bare != "work"]
    values = [value for value in values if not value.quality or (verb.lemma in ("eat", "wear") and not link)]
    if (link and first.preposition not in _CIRCUMSTANCES) or not values:
        return
    completed = is_vague(first.phrases[-1])  # its value already holds the phrase after it
    extra = next((c for c in tail.complements[1:2] if c.preposition in _CIRCUMSTANCES and not completed), None)
    circumstances = objects(drafts, clause, subject, extra) if extra else []
    suffix = f" {extra.preposition} {circumstances[0].shown}" if extra and circumstances and len(values) == 1 else ""
    suffix = suffix or _how_often(drafts, subject, tail)
    if extra and not circumstances and verb.lemma in english.LIGHT_VERBS | {"spend", "share", "use"}:
        return  # without its second half, "put effort into it" says nothing
    before = len(drafts.statements)
    open_relation(drafts, read, subject, name + link, said + link, values, aspect=aspect, suffix=suffix)
    if extra and not read.negated and not extra.activity and (detail := _detail(extra.preposition, circumstances)):
        drafts.statements[before:] = [replace(made, details=(detail,)) for made in drafts.statements[before:]]


def _detail(preposition: str, values: list[Mention]) -> tuple[str, str] | None:
    kept = [value for value in values if value.is_named or not (value.quality or is_nowhere(value))]
    if not kept or preposition not in ROLES:
        return None
    is_price = preposition in ("for", "at") and kept[0].bare.startswith(tuple("$€£¥"))
    is_time = preposition in ("at", "in") and kept[0].term.kind is TermKind.LITERAL
    role = "price" if is_price else "when" if is_time else ROLES[preposition]
    return role, " and ".join(value.term.name for value in kept)


def _how_often(drafts: Drafts, subject: Mention, tail: Tail) -> str:
    """Return a phrase like " on weekends", which belongs in a claim's text but is no object."""
    times = [
        c
        for c in tail.oblique
        if c.preposition in ("on", "at", "during") and c.phrases[0][-1].lemma in english.TIME_NOUNS
    ]
    text = drafts.mentions.rephrase(times[0].phrases[0], subject) if times else None
    return f" {times[0].preposition} {text}" if text else ""


def _acquires(tail: Tail) -> bool:
    return tail.direct is not None and tail.direct.phrases[0][-1].lemma in english.POSSESSIONS and not tail.particles


def _has(drafts: Drafts, clause: Clause, subject: Mention, tail: Tail) -> None:
    if tail.direct is None or tail.direct.activity or clause.ability or subject.pronoun:
        return
    got = clause.verb.lemma == "get"
    if clause.progressive:
        return  # "is having twins" has yet to happen, and "is having lunch" owns nothing
    clause, values = _values(drafts, clause, subject, tail.direct)
    for value in values:
        if (
            value.bare == "people"
            or value.owner is subject
            or (value.article == "the" and not value.is_named and not tail.oblique)
        ):
            continue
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
            extra = tail.oblique[0] if tail.oblique and not is_vague(tail.direct.phrases[-1]) else None
            more = objects(drafts, clause, subject, extra) if extra else []
            suffix = f" {extra.preposition} {more[0].shown}" if extra and more and len(values) == 1 else ""
            said = "has had" if clause.tense is Tense.PERFECT and not clause.negated else "has"
            said = said.replace("has", "have") if subject.plural and not clause.negated else said
            open_relation(drafts, clause, subject, "has", said, [value], suffix=suffix)


def _intransitive(drafts: Drafts, clause: Clause, subject: Mention, tail: Tail, aspect: Aspect | None) -> None:
    """Read a verb without an object. "I smoke on the porch" says that I smoke, which "I don't smoke" denies."""
    verb, said = clause.verb, _wording(clause, subject, tail)
    takes_more = verb.child("ccomp") or (verb.child("dobj") and not tail.direct) or tail.cut
    if takes_more or drafts.ontology.for_phrase(verb.lemma) or subject.pronoun or not subject.is_person:
        return
    if aspect is Aspect.EVENT or clause.passive:
        if not clause.negated and verb.lemma in english.LIFE_EVENTS and not tail.complements:
            text = f"{subject.shown} {said}"
            drafts.add(clause, subject, Predicate(name="did"), literal(verb.lower), text=text, aspect=Aspect.EVENT)
        return
    # A denial that is limited to a time or a place says nothing of the habit as a whole.
    limited = tail.complements or tail.rest or clause.adverbs & {"there", "here", "much", "well", "hard"}
    general = verb.lemma in ("work", "speak", "eat", "play", "act", "walk")
    if (limited and (clause.negated or general)) or (general and clause.tense is Tense.PERFECT):
        return
    if verb.lemma in english.ACTIVITIES and not clause.background and not tail.particles:
        if (clause.tense is Tense.PRESENT or clause.formerly or clause.progressive) and not (
            clause.progressive and tail.complements
        ):
            text = sentence(subject.shown, said, "", negated=clause.negated) + _how_often(drafts, subject, tail)
            activity = literal(verb.lemma)
            drafts.add(clause, subject, Predicate(name="tends_to"), activity, wording="tends to", text=text)
