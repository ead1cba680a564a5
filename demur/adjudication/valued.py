"""Facts by the words of their values, for finding where a stale one is repeated."""

from collections.abc import Iterable, Sequence

from demur.core.records import Fact

_COMMON = 16


class ValueIndex:
    def __init__(self) -> None:
        self.facts: dict[str, dict[str, Fact]] = {}  # by stem and id
        self._needing: dict[str, dict[str, Fact]] = {}  # of those, the ones that have no number to be found by

    def add(self, fact: Fact, stems: Sequence[str]) -> None:
        numbers = [stem for stem in stems if any(map(str.isdigit, stem))]
        for index, keys in ((self.facts, stems), (self._needing, numbers or stems)):
            for stem in keys:
                index.setdefault(stem, {})[fact.id] = fact

    def sharing(self, stems: Iterable[str]) -> list[Fact]:
        """Where many values have a word, as readings have their unit, it takes the number to repeat one."""
        found: dict[str, Fact] = {}
        for stem in stems:
            having = self.facts.get(stem, {})
            found |= having if len(having) <= _COMMON else self._needing.get(stem, {})
        return list(found.values())
