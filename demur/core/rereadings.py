"""What reading turns again has done to a scope: the assertions that it dropped, and those that now say each fact."""

from collections.abc import Container

from demur.core.records import Fact, Rereading, Side


class Rereadings:
    """A `cap` is the last `seq` that a reader may see."""

    def __init__(self) -> None:
        self.last: Rereading | None = None
        self._dropped: dict[str, int] = {}
        self._sides: dict[str, list[tuple[int, Side]]] = {}  # by fact

    def add(self, record: Rereading, assertions: Container[str], facts: dict[str, Fact]) -> None:
        """What has since been forgotten is passed over, as its id may be given out again."""
        self.last = record
        self._dropped.update((name, record.seq) for name in record.dropped if name in assertions)
        for name, side in record.sides:
            if fact := facts.get(name):
                self._sides.setdefault(name, []).append((record.seq, side))
                facts.update(dict.fromkeys(side, fact))

    def sides(self, fact: Fact, cap: float) -> list[Side]:
        """Return what has stood for a fact in the fold. The last does now."""
        return [fact.side, *(side for seq, side in self._sides.get(fact.id, ()) if seq <= cap)]

    def has_dropped(self, name: str, cap: float) -> bool:
        """A remark is dropped for as long as its fact has claims."""
        if name not in self._sides:
            return name in self._dropped and self._dropped[name] <= cap
        sides = [side for seq, side in self._sides[name] if seq <= cap]
        return bool(sides) and name not in sides[-1]

    def has_remark(self, fact: Fact) -> bool:
        return not fact.claims or any(fact.id in side for _, side in self._sides.get(fact.id, ()))
