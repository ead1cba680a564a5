"""The edge at which any extractor's answer is checked. It may be anyone's code, and must not cost the caller a turn."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from demur.core.errors import ModelError
from demur.core.ontology import Ontology
from demur.core.results import RejectionReason, Usage
from demur.core.statements import Statement, restated
from demur.extraction.base import Extractor, Reading, Turn
from demur.extraction.proposals import Accepted, accept


@dataclass(slots=True)
class Checked(Reading):
    """A reading whose proposals have all become statements or rejections."""

    accepted: list[Accepted] = field(default_factory=list)


def checked(reading: Reading, claims: Iterable[object], turn: Turn, ontology: Ontology) -> Checked:
    """Return a reading with these claims, or with none if it failed."""
    usage = reading.usage if isinstance(reading.usage, Usage) else None
    if reading.error is not None:
        return Checked(error=str(reading.error), usage=usage)
    done = Checked(rejected=list(map(RejectionReason, reading.rejected)), usage=usage)
    for claim in claims:
        if isinstance(claim, Statement) and 0 <= claim.span[0] <= claim.span[1] <= len(turn.text):
            done.statements.append(claim if type(claim) is Statement else restated(claim))
        elif isinstance(found := accept(claim, turn, ontology), Accepted):
            done.statements.append(found.statement)
            done.accepted.append(found)
        else:
            done.rejected.append(found)
    return done


class Checking:
    """An extractor for the length of one write. If it raises or answers nonsense, the turns come back failed."""

    def __init__(self, extractor: Extractor) -> None:
        self._extractor = extractor
        self._halted: str | None = None

    def extract(self, turns: Sequence[Turn], ontology: Ontology) -> list[Checked]:
        if self._halted is not None:
            return [Checked(error=self._halted) for _ in turns]
        try:
            readings = list(self._extractor.extract(turns, ontology))
            if len(readings) != len(turns) or not all(isinstance(reading, Reading) for reading in readings):
                raise TypeError(f"It must return a Reading for each of the {len(turns)} turns, context included.")
            self._halted = next((reading.error for reading in readings if reading.halts), None)
            return [
                checked(reading, [*reading.statements, *reading.proposals] * (turn.known is None), turn, ontology)
                for turn, reading in zip(turns, readings, strict=True)
            ]
        except ModelError as error:
            return [Checked(error=str(error)) for _ in turns]
        except Exception as error:
            logging.getLogger("demur").warning("The extractor failed: %s", type(error).__name__)
            return [Checked(error=f"The extractor failed: {type(error).__name__}: {error}") for _ in turns]
