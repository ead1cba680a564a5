"""What is done to every statement, whichever reader found it: types, one name for one meaning, and its details."""

import re
from dataclasses import replace

from demur.core.keys.text import Span, mentions, place_of
from demur.core.ontology import Ontology
from demur.core.statements import Statement, Term, TermKind
from demur.core.vocabulary import OBJECT_TYPES
from demur.english.verbs import same_meaning
from demur.extraction.local import english
from demur.extraction.local.actions import ROLES
from demur.models.linking.tagger import Marks

_ASIDES = {"place": "at", "with": "with", "purpose": "for"}


def place(term: Term, text: str, within: Span) -> Span | None:
    """Return where a term stands in a turn. Its owner's name may not: "ada's sister" was "my sister"."""
    names = (term.name, term.name.rpartition("'s ")[2], term.name.rpartition("their ")[2])
    return next(filter(None, (place_of(name, text, within) for name in names)), None)


def finished(said: Statement, text: str, marks: Marks, ontology: Ontology) -> Statement:
    def typed(term: Term, usual: str = "") -> Term:
        if term.type or term.kind not in (TermKind.NAME, TermKind.DESCRIPTION):
            return term
        at = place(term, text, said.span)
        return replace(term, type=(marks.type_of(at, is_name=term.kind is TermKind.NAME) if at else "") or usual)

    said = _of_system(said)
    is_open = said.predicate not in ontology.by_name
    is_activity = said.predicate in ("likes", "plans_to") and said.object.name.partition(" ")[0].endswith("ing")
    value = said.object if is_activity else typed(said.object, OBJECT_TYPES.get(said.predicate, ""))
    is_phrase = not value.type and value.kind is TermKind.DESCRIPTION and (is_open or len(value.name.split()) > 2)
    if is_phrase and not said.single:
        value = replace(value, kind=TermKind.LITERAL)  # nothing else would lead to it
    if f"{said.subject.name} are " in text[slice(*said.span)]:
        said = replace(said, text=said.text.replace(f"{said.subject.name} is ", f"{said.subject.name} are ", 1))
    unsaid = [_worded(role, words) for role, words in said.details if not mentions(said.text, words)]
    return replace(
        said,
        subject=typed(said.subject),
        predicate=same_meaning(said.predicate)[0] if is_open else said.predicate,
        object=value,
        text=f"{said.text} ({', '.join(unsaid)})" if unsaid else said.text,
    )


def _worded(role: str, words: str) -> str:
    link = _ASIDES.get(role, role if role in ROLES else "")
    return words if not link or words.split()[0] in ("at", "in", "on", "with", "for", "to") else f"{link} {words}"


def _of_system(said: Statement) -> Statement:
    """ "The ledger service port is 80" and "it listens on port 80" say what "the ledger service's port is 80" does."""
    whole = said.subject.qualifier or said.subject.name
    system, _, attribute = whole.rpartition(" ")
    is_facet = attribute.lower() in english.ATTRIBUTES | english.FACETS
    if said.predicate == "is" and is_facet and " " in system and system.split()[-1].lower() in english.SYSTEMS:
        owner = Term(system, TermKind.DESCRIPTION, type="service")
        return replace(said, subject=owner, predicate=attribute.lower(), wording=f"'s {attribute} is")
    if port := re.search(r" (?:listens|runs|is) on (?:port (\d+)|(?<=listens on )(\d+))$", said.text):
        number = Term(port[1] or port[2], TermKind.LITERAL)
        return replace(said, predicate="port", object=number, wording="'s port is", single=True, additive=False)
    return said
