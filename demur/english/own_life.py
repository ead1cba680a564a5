"""Whether words are about the speaker's own life, in which no one else's word can contradict them."""

import re

_I = re.compile(r"\b(?:i|im|ive|my)\b", re.IGNORECASE)
_WE = re.compile(r"\b(?:we|us|our)\b", re.IGNORECASE)
# Here the speaker is only the witness of something that others may see otherwise.
_AS_WITNESS = re.compile(
    r"\bmy (?:[\w-]+ ){1,2}(?:says?|said|shows?|showed|reads?|lists?|states?|puts? it|tells? me|told me)\b"
    r"|\b(?:according to|going by) my\b|\b(?:in|from|on|by) my (?:notes|records?|copy|count|reckoning|calendar)\b"
    r"|\bi(?:['’]?(?:ve|m)| have| was| am| just)* (?:think|thought|believe|reckon|heard|told|checked|counted|measured|"
    r"remember|recall|understood|make it|(?:pretty |quite |fairly )?sure)\b",
    re.IGNORECASE,
)


def is_about_speaker(words: str) -> bool:
    """Tell whether words speak of "I", and of no "we" that could take in someone else."""
    return bool(_I.search(_AS_WITNESS.sub("", words))) and not _WE.search(words)


def opens_with_speaker(words: str) -> bool:
    return bool(_I.match(words)) and bool(_I.search(_AS_WITNESS.sub("", words)))
