"""The words by which a sentence speaks of someone."""

from collections.abc import Sequence

from demur.core.keys.tokens import Token

ME = frozenset("i im ive me my mine myself".split())
US = frozenset("we us our ours".split())
YOU = frozenset("you your yours yourself".split())
SHE = frozenset("she her hers herself".split())
HE = frozenset("he him his himself".split())
THEY = frozenset("they them their theirs".split())

WOMEN = frozenset("mother mom mum sister daughter wife girlfriend aunt niece grandmother grandma woman girl".split())
MEN = frozenset("father dad brother son husband boyfriend uncle nephew grandfather grandpa man boy guy".split())
TITLES = frozenset("mr mrs ms miss mx dr prof professor doctor sir dame aunt uncle".split())
_PEOPLE = (
    WOMEN
    | MEN
    | frozenset(
        """parent sibling child children kid baby cousin spouse partner friend colleague coworker neighbor neighbour
        client customer boss manager roommate flatmate landlord doctor dentist teacher patient guest dog cat people
        person someone somebody anyone everyone who""".split()
    )
)
_VERBS = frozenset("is was has had does did will can also still 's".split())


def is_someone(said: Sequence[Token], position: int) -> bool:
    """Tell whether a word brings in a third person: "brother", or the "Mei" of "Mei lives"."""
    token = said[position]
    if token.word in _PEOPLE or token.word.removesuffix("s") in _PEOPLE:
        return True
    after = said[position + 1] if position + 1 < len(said) else None
    if after is None or not (token.is_capital and (token.stem or token.word == "will")) or after.is_capital:
        return False
    is_adjacent = after.span[0] - token.span[1] <= 1
    return is_adjacent and (after.word in _VERBS or (bool(after.stem) and after.word.endswith(("s", "ed"))))
