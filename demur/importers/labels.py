"""Telling a speaker's name from the other labels that open a line: "Note:", and the fields of a form."""

import re

_HEADINGS = """
    action address agenda answer attendees caution conclusion context date description details duration edit email
    error example fyi http https important ingredients input instructions item link location mailto meeting n.b nb
    note notes option output p.s participants phone place ps question re reason reminder result source status step
    subject summary time tip title tl todo topic total transcript update url warning
""".split()
_FIELDS = """
    about account age allergy allergies amount author background bcc bio birthday birthplace born budget car career
    category cc channel children city colleague color colour company contact cost country currency deadline debug
    department diet dislike employer environment family favorite favourite food from gender goal guild health height
    hobby hobbies home hometown id industry info interest job key kids language level license like medication
    method mobile music name nationality nickname owner password path personality pet plan port price priority
    problem profession project pronoun purpose region residence role routine salary schedule school scope sent server
    size skill sport stack state street surname tag task team timezone to tool travel type university username value
    version warn website weight work workplace
""".split()


def is_field(label: str) -> bool:
    words = re.findall(r"[^\W\d_]+", label.lower())
    # A second word with a capital may be a surname, as in "Ada Price".
    is_proper = len(words) > 1 and label.istitle()
    listed = [
        word in _FIELDS or word.removesuffix("s") in _FIELDS or word.endswith(("tion", "ences")) for word in words
    ]
    return bool(listed) and (all(listed) if is_proper else listed[0] or listed[-1])


def is_name(label: str) -> bool:
    words = re.sub(r" (?:from|at) \w+$", "", label).split() or [""]
    capitals = all(not word[:1].islower() for word in (words[0], words[-1]))
    is_heading = words[0].lower().rstrip(".,") in _HEADINGS or is_field(label)
    is_address = re.match(r"(?:Well|Yes|No|OK|Ok|Okay|So|Oh|Hi|Hey|Hello|Thanks|Sorry|Also|Look|Listen|Now),", label)
    return len(words) <= 4 and not is_address and (capitals or len(label.split()) == 1) and not is_heading
