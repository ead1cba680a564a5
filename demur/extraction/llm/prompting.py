"""The instructions and the schemas of the requests. They depend on the ontology alone, so a provider can cache them."""

from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import Any, get_args

from demur.core.ontology import Ontology, Predicate
from demur.core.statements import ENTITY_TYPES
from demur.extraction.base import Proposal, Relation

Schema = dict[str, Any]

TEXT, NUMBER = {"type": "string"}, {"type": "integer"}
RELATIONS: tuple[str, ...] = get_args(Relation)


@cache
def prompt(name: str) -> str:
    return files("demur.extraction.llm").joinpath("prompts", f"{name}.txt").read_text(encoding="utf-8")


def record(**properties: Schema) -> Schema:
    """Strict structured output wants every field required, and no others allowed."""
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def records(**properties: Schema) -> Schema:
    return {"type": "array", "items": record(**properties)}


def one_of(values: Iterable[str]) -> Schema:
    return TEXT | {"enum": list(values)}


@cache
def claims_schema() -> Schema:
    fields = {
        name: {key: value for key, value in field.items() if key in ("type", "enum")}
        for name, field in Proposal.model_json_schema()["properties"].items()
    }
    lists = {"details": records(role=TEXT, text=TEXT), "links": records(to=TEXT, was=TEXT, relation=one_of(RELATIONS))}
    return record(claims=records(**{"turn": NUMBER, "id": TEXT} | fields | lists))


def instructions(ontology: Ontology) -> str:
    def named(predicate: Predicate) -> str:
        return predicate.name + "*" * ontology.is_single(predicate)

    def line(name: str, *notes: str | None) -> str:
        return f"- {name}: " + "; ".join(filter(None, notes))

    default = [named(p) for p in ontology.by_name.values() if p not in ontology.predicates]
    own = [
        line(
            named(p),
            p.description,
            ", ".join([*p.phrasings[:3], *p.starts[:1], *p.nouns[:1]]),
            p.object_type and f"its object is a {p.object_type}",
        )
        for p in ontology.predicates
    ]
    types = [line(t.name, t.description, ", ".join(t.names[:20])) for t in ontology.entity_types]
    predicates = ["PREDICATES (a star, which is no part of the name, marks one value at a time)", ", ".join(default)]
    return "\n".join([prompt("extract"), *predicates, *own, "\nENTITY TYPES", ", ".join(ENTITY_TYPES), *types])
