"""Finding known names in running text."""

import re
from collections.abc import Iterable, Iterator

from demur.core.keys.lexicon import STOP_WORDS
from demur.core.keys.text import Span, fold_case

_WORD = re.compile(r"\w+")
_JOINED = re.compile(r"\w|[+#]|['’]t\b")  # "C" is not in "C++", nor "Don" in "don't"
_OPENS_SENTENCE = re.compile(r"(?:^|[.!?\n])\W*$")
# Names that are everyday words too, and so are known only by their capital.
_ALSO_WORDS = frozenset(
    """amber april art august autumn bill bob buck chase chip chuck clay cliff dawn drew earl faith frank gene grace
    grant guy hazel holly hope hunter iris ivy jack jade joy june kit lily march mark max may miles nick olive pat penny
    ray rich rob rose ruby sandy sky sue summer will bath chad china hull jersey mobile nice reading split turkey apple
    box chef dart edge excel express flask go gap helm make meta next notion office oracle puppet react rust safari
    shell signal slack spark spring square stripe swift target teams vault visa windows word zoom""".split()
)


class Names:
    """Finds names, given in lower case, as whole words. Its time does not grow with their number."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = set(names)
        places: dict[str, set[Span]] = {}
        for name in self._names:
            if first := _WORD.search(name):
                places.setdefault(first[0], set()).add((-first.start(), len(name) - first.start()))
        # Where a name lies, counted from the start of its first word. The longest come first.
        self._places = {word: sorted(found, key=lambda place: -place[1]) for word, found in places.items()}

    def find(self, text: str) -> Iterator[Span]:
        """Yield where each name stands. "York" is not found in a known "New York"."""
        taken = 0
        for word in _WORD.finditer(text):
            for before, after in self._places.get(fold_case(word[0]), ()):
                start, end = word.start() + before, word.start() + after
                written = text[start:end]
                if start >= taken and fold_case(written) in self._names and not _JOINED.match(text, end):
                    yield start, end
                    if written.istitle():
                        taken = end


def reads_as_name(text: str, span: Span) -> bool:
    """Tell "ask Will" from "it will" and "Will you", and "Mark called" from "mark it done"."""
    written = text[span[0] : span[1]]
    word = written.lower()
    if word in STOP_WORDS or word in ("may", "will") or len(word) == 1:
        return written != word and not _OPENS_SENTENCE.search(text[max(0, span[0] - 8) : span[0]])
    return written != word or word not in _ALSO_WORDS
