"""What a linker answers, where more than one model stands behind it."""

from collections.abc import Iterable

from demur.core.results import Usage

FIRM = 0.9  # the chance from which a link ends or disputes a fact


class Answers(list[tuple[str, float]]):
    """A linker's answers, with the model that gave each, and what they cost."""

    def __init__(self, answers: Iterable[tuple[str, float]], by: str) -> None:
        super().__init__(answers)
        self.by = [by] * len(self)
        self.usage = Usage()
