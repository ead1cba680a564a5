"""An extractor for users' own tests, which says what it is told to."""

from collections.abc import Mapping, Sequence
from typing import Any

from demur.core.ontology import Ontology
from demur.extraction.base import Reading, Turn
from demur.extraction.checking import checked

Scripted = Sequence[tuple[str, str, str] | Mapping[str, Any]] | Exception


class ScriptedExtractor:
    """An extractor for tests, which says what it is told to.

    A claim is (subject, predicate, object), or a mapping with the fields of a Proposal.

    Args:
        script: Maps a turn's exact text to its claims, or to an exception for a failure. Other turns yield nothing.
    """

    def __init__(self, script: Mapping[str, Scripted]) -> None:
        self.script = dict(script)

    def extract(self, turns: Sequence[Turn], ontology: Ontology) -> list[Reading]:
        return [Reading() if turn.known is not None else self._read(turn, ontology) for turn in turns]

    def _read(self, turn: Turn, ontology: Ontology) -> Reading:
        scripted = self.script.get(turn.text, ())
        if isinstance(scripted, Exception):
            return Reading(error=str(scripted) or type(scripted).__name__)
        triple = ("subject", "predicate", "object")
        claims = (claim if isinstance(claim, Mapping) else dict(zip(triple, claim, strict=False)) for claim in scripted)
        return checked(Reading(), [{"quote": turn.text, **fields} for fields in claims], turn, ontology)
