"""What the Cypher copy has beyond the stored fold: objects as values, entities' other names, and every mention."""

from collections.abc import Iterator, Mapping, Sequence

from demur.adjudication.outlook import Beliefs
from demur.core.beliefs import Belief
from demur.core.change import Edge, Picture, Row
from demur.core.keys.ids import revision_id
from demur.core.keys.text import Span, normal
from demur.core.ontology import Ontology
from demur.core.records import Revision
from demur.core.statements import KEY_SEPARATOR, Term, Voice
from demur.engine.runtime.presenter import details_of
from demur.engine.runtime.projection import entity_id
from demur.english.measures import date_in, measure_of
from demur.english.naming import Names, reads_as_name


def values_of(belief: Belief) -> Row:
    lead = belief.lead
    number, unit = measure_of(lead)
    when = date_in(lead.object.name, lead.at, lead)
    return {
        "objectNumber": number,
        "objectUnit": unit,
        "objectDate": when and when.date(),
        "details": list(details_of(belief).items()),
    }


def annotate_entities(
    drawn: Picture, outlook: Beliefs, beliefs: Sequence[Belief], home: str, ontology: Ontology
) -> None:
    """Give the entities of `beliefs`, which are drawn, their aliases and the turns that name them without a claim."""
    keys = dict.fromkeys(key for belief in beliefs for key in (belief.subject, belief.object))
    rows = {key: row for key in keys if (row := drawn.entities.get(entity_id(home, key)))}
    names: dict[str, dict[str, str]] = {key: {} for key in rows}
    cited = set()
    for belief in beliefs:
        for said in belief.assertions:
            for key, term in ((belief.subject, said.subject), (belief.object, said.object)):
                cited.add((key, said.scope, said.source, said.revision))
                if key in rows and outlook.identity.resolve(term, said.at) == key:
                    names[key].setdefault(normal(term.name), term.name)
    for key, turn, (start, end) in _mentions(outlook, rows, ontology):
        names[key].setdefault(normal(turn.text[start:end]), turn.text[start:end])
        if (mention := (key, turn.scope, turn.source, turn.number)) not in cited:
            cited.add(mention)
            span = (("assertion", None), ("spanStart", start), ("spanEnd", end))
            drawn.edges[Edge("MENTIONED_IN", rows[key]["id"], revision_id(*mention[1:]), span)] = None
    for key, row in rows.items():
        row["aliases"] = sorted(name for spelled, name in names[key].items() if spelled != normal(row["name"]))


def _mentions(outlook: Beliefs, rows: Mapping[str, Row], ontology: Ontology) -> Iterator[tuple[str, Revision, Span]]:
    turns = list(_turns(outlook))
    if not turns:
        return
    spellings = {spelled.partition(KEY_SEPARATOR)[0] for key in rows for spelled in outlook.identity.spellings(key)}
    known = Names(spellings | {normal(alias) for kind in ontology.entity_types for alias in kind.aliases})
    for turn in turns:
        for span in known.find(turn.text):
            written = turn.text[span[0] : span[1]]
            declared = ontology.classify(written)
            key = outlook.identity.resolve(Term(declared[0] if declared else written), turn.at)
            if key in rows and (rows[key]["name"].islower() or reads_as_name(turn.text, span)):
                yield key, turn, span


def _turns(outlook: Beliefs) -> Iterator[Revision]:
    for ledger in outlook.ledgers:
        cap = outlook.cap(ledger.scope)
        for source in ledger.sources:
            for turn in ledger.revisions(source, cap):
                if turn.voice is not Voice.FACT and ledger.stands(source, turn.number, cap):
                    yield turn
