"""Which words of the record are secrets. It is decided on reading, so it holds for whatever a store already has."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

from demur.core.beliefs import Belief, Outlook
from demur.core.keys.text import Span, overlap, place_of
from demur.core.ledger import Ledger
from demur.core.records import Assertion, Revision
from demur.english.secrets import Secret, find_secrets, hide, named_secrets, places


@dataclass
class Keyring:
    """The secrets of one scope."""

    upto: int = 0
    given: dict[tuple[str, int], list[Secret]] = field(default_factory=dict)  # by source and revision
    telling: dict[Secret, int] = field(default_factory=dict)  # each with the seq at which it was first given

    def catch_up(self, ledger: Ledger) -> "Keyring":
        for record in ledger.since(self.upto) if self.upto < ledger.head else ():
            if isinstance(record, Revision):
                before = ledger.revisions(record.follows or "", record.seq)
                self._keep(find_secrets(record.text, before[-1].text if before else ""), record, record.seq)
            elif isinstance(record, Assertion):
                found = named_secrets(record.subject.name, record.predicate, record.object.name)
                self._keep(found, ledger.revision_of(record), record.seq)
        self.upto = ledger.head
        return self

    def _keep(self, secrets: Iterable[Secret], turn: Revision, seq: int) -> None:
        for secret in secrets:
            self.given.setdefault((turn.source, turn.number), []).append(secret)
            # Text from outside may not blank a word throughout the store by calling it a password.
            if secret.is_telling and turn.origin.is_personal:
                self.telling.setdefault(secret, seq)


# Forgetting replaces a scope's ledger, and its keyring goes with it.
keyrings: "WeakKeyDictionary[Ledger, Keyring]" = WeakKeyDictionary()


class Secrecy:
    """The secrets that a reader could see, less those that `is_asked` says it has asked for."""

    def __init__(self, outlook: Outlook, is_asked: Callable[[Secret], bool] = lambda _: False) -> None:
        self._outlook, self._is_asked = outlook, is_asked
        self._rings = {each.scope: keyrings.setdefault(each, Keyring()).catch_up(each) for each in outlook.ledgers}
        self._is_idle = not any(ring.given for ring in self._rings.values())

    def _near(self, turn: Revision) -> list[Secret]:
        """Return what a turn may hold: its own secrets, those of the turn before, and any that is hard to mistake."""
        if self._is_idle:
            return []
        given, outlook = self._rings[turn.scope].given, self._outlook
        before = outlook.ledger(turn.scope).revisions(turn.follows or "", outlook.cap(turn.scope))
        near = [secret for each in (turn, *before) for secret in given.get((each.source, each.number), ())]
        for scope, ring in self._rings.items():
            near += [secret for secret, seq in ring.telling.items() if seq <= outlook.cap(scope)]
        return near

    def _unasked(self, secrets: Sequence[Secret]) -> set[str]:
        return {secret.value for secret in secrets} - {secret.value for secret in secrets if self._is_asked(secret)}

    def held(self, text: str, *turns: Revision) -> list[Secret]:
        """Return the secrets in words that were taken from these turns."""
        return [secret for turn in turns for secret in self._near(turn) if _places(secret.value, text)]

    def masked(self, text: str, *turns: Revision, but: Iterable[Secret] = ()) -> str:
        hidden = self._unasked(self.held(text, *turns)) - {secret.value for secret in but}
        return hide(text, (span for value in hidden for span in _places(value, text)))

    def _stated(self, said: Assertion) -> list[Secret]:
        """Return the secrets that an assertion gives, in whole or in part."""
        turn = self._outlook.ledger(said.scope).revision_of(said)
        if not (near := self._near(turn)):
            return []
        parts = [said.subject.name, said.object.name, *(text for _, text in said.details)]
        quote = turn.text[slice(*said.span)]
        taken = [span for part in parts if (span := place_of(part, quote, (0, len(quote))))]
        return [
            secret
            for secret in near
            if any(places(secret.value, part) for part in (said.text, *parts))
            or any(overlap(span, place) for place in places(secret.value, quote) for span in taken)
        ]

    def given_by(self, belief: Belief) -> list[Secret]:
        return [secret for said in belief.assertions for secret in self._stated(said)]

    def is_sensitive(self, belief: Belief) -> bool:
        return bool(self.given_by(belief))

    def withholds(self, belief: Belief) -> bool:
        """Tell whether a claim gives a secret that has not been asked for."""
        return bool(self._unasked(self.given_by(belief)))


def _places(value: str, text: str) -> list[Span]:
    """A key of many lines may be cut anywhere by the edge of a passage, so each line counts by itself."""
    return [span for line in value.split("\n") if line.strip() for span in places(line.strip(), text)]
