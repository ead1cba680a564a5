"""Which stored section each section of a changed file carries on, through edits, moves and renames."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence

from demur.core.keys.text import terms
from demur.core.records import Revision
from demur.engine.write.drafts import Draft

_ALIKE = 0.5  # the share of their words that two texts must have in common
_MOST_COMPARISONS = 250_000

Either = Draft | Revision


def _body(section: Either) -> str:
    return section.text.partition("\n")[2]


def _opening(section: Either) -> str:
    return section.text.partition("\n")[0]


# From the surest sign to the weakest. A section's `session` is its file, and its `speaker` its file and headings.
_SIGNS: Sequence[Callable[[Either], Hashable]] = (
    lambda s: (s.session, s.fingerprint),
    lambda s: s.fingerprint,
    lambda s: (s.session, s.speaker),
    lambda s: _body(s) and (s.session, _body(s)),
    _body,
    _opening,
)


def match(new: Sequence[Draft], old: Iterable[Revision]) -> dict[int, Revision]:
    """Return what each draft, by its position, is a revision of. `old` holds last revisions, withdrawn ones too."""
    free = {revision.source: revision for revision in sorted(old, key=lambda revision: revision.removed)}
    found: dict[int, Revision] = {}
    for sign in _SIGNS:
        waiting: dict[Hashable, list[Revision]] = {}
        for revision in reversed(free.values()):
            waiting.setdefault(sign(revision), []).append(revision)
        for place, draft in enumerate(new):
            if place not in found and (key := sign(draft)) and waiting.get(key):
                found[place] = free.pop(waiting[key].pop().source)
    left = {place: set(terms(_body(draft))) for place, draft in enumerate(new) if place not in found and free}
    standing = {source: set(terms(_body(revision))) for source, revision in free.items() if left and revision.text}
    for place, words in left.items() if len(left) * len(standing) <= _MOST_COMPARISONS else ():
        likeness = {source: len(words & had) / (len(words | had) or 1) for source, had in standing.items()}
        if likeness and likeness[best := max(likeness, key=likeness.__getitem__)] > _ALIKE:
            found[place] = free[best]
            del standing[best]
    return found


def moved_here(new: Sequence[Draft], elsewhere: Mapping[str, Sequence[Revision]]) -> list[str]:
    """Return the files, synced from other places, at least half of whose sections are among the drafts."""
    arriving = {draft.fingerprint for draft in new}
    shared = Counter(file for file, sections in elsewhere.items() for s in sections if s.fingerprint in arriving)
    return [file for file, count in shared.items() if 2 * count >= sum(not s.removed for s in elsewhere[file])]
