"""The verdicts: one pass, in the order said, over the assertions of a slot and of the slots linked to it."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from demur.adjudication import intervals
from demur.adjudication.apart import are_apart
from demur.adjudication.compare import Judge, Relation, denies, is_repeat, relate
from demur.adjudication.links import Effect, Links, effect_of
from demur.adjudication.rulings import Rulings
from demur.core.beliefs import Belief, Bond, Cause, Status
from demur.core.records import Assertion, Bearing, BuiltinPolicy, Certainty
from demur.core.scopes import is_private
from demur.core.statements import Aspect, Cue, Origin
from demur.core.validity import DAY, Bound, Window, inferred

Pair = tuple[Belief, Belief]


@dataclass(frozen=True, slots=True)
class Authority:
    personal: bool  # a person or a trusted source stands behind it, and not only an agent
    official: bool  # a `system` fact in a shared scope
    private: bool

    def __or__(self, other: "Authority") -> "Authority":
        return Authority(
            self.personal or other.personal, self.official or other.official, self.private and other.private
        )

    def outranks(self, other: "Authority") -> bool:
        return (self.personal and not other.personal) or (self.official and other.private)


@dataclass
class Corrections:
    """What speakers took back. A second pass leaves it out, as if it had never been said."""

    taken_back: dict[str, Assertion] = field(default_factory=dict)  # by the assertion that did it
    replaced: dict[str, Assertion] = field(default_factory=dict)  # what each correcting assertion stands in for


class Timeline:
    """Groups assertions into beliefs, closes intervals and notes what clashes.

    Given the `corrections` of an earlier pass, it makes no new ones.
    """

    def __init__(
        self,
        draft: Callable[[Assertion], Belief],
        rulings: Rulings,
        judge: Judge,
        bonds: Iterable[Bond],
        corrections: Corrections | None = None,
    ) -> None:
        self._draft = draft
        self._rulings = rulings
        self._judge = judge
        self._correcting = corrections is None
        self.corrections = corrections or Corrections()
        self.beliefs: list[Belief] = []
        self.clashes: dict[Pair, Cause] = {}
        self.suspicions: dict[Pair, Cause] = {}
        self.links = Links(bonds)
        self.challenges: list[Pair] = []  # the stronger, then the weaker
        self.settled: list[tuple[Belief, Belief, Cause, BuiltinPolicy]] = []  # the loser, then the winner
        self._authority: dict[Belief, Authority] = {}
        self._met: set[frozenset[Belief]] = set()
        self._withdrawn: dict[tuple[str, str, int], Assertion] = {}  # by the revision that gives its successor
        self._current: list[Belief] = []
        self._archive_end = -math.inf  # beliefs outside `_current` all end by then

    def run(self, assertions: Iterable[Assertion]) -> "Timeline":
        for assertion in assertions:
            if assertion.aspect is Aspect.WITHDRAWAL:
                self._withdraw(assertion)
            elif assertion.aspect is Aspect.PAST:
                self._note_history(assertion)
            else:
                self._admit(assertion)
        return self

    def _authority_of(self, said: Assertion) -> Authority:
        personal = said.origin.is_personal or said.id in self._rulings.confirmed
        private = is_private(said.scope)
        return Authority(personal, said.origin is Origin.SYSTEM and not private, private)

    def _open(self, said: Assertion) -> tuple[Belief, Cue]:
        """Make a belief of one assertion, with the bounds and the cue that decisions and corrections give it."""
        belief, cue = self._draft(said), said.cue
        start, end = intervals.own_bounds(said)
        for original in self._originals(said):
            cue = Cue.CHANGE if original.cue is Cue.CHANGE else Cue.NONE
            if said.valid_from is None and start is not None:
                start = intervals.own_bounds(original)[0]
        if said.id in self._rulings.starts:
            start, cue = self._rulings.starts[said.id], Cue.CHANGE
        intervals.place(belief, start, end)
        if said.id in self._rulings.ends:
            intervals.close(belief, self._rulings.ends[said.id], said)
        self._authority[belief] = self._authority_of(said)
        return belief, cue

    def _originals(self, said: Assertion) -> list[Assertion]:
        """Return what a correction stands in for, and what that had corrected in its turn."""
        found = [said]
        while found[-1].id in self.corrections.replaced and not self._correcting:
            found.append(self.corrections.replaced[found[-1].id])
        return found[1:]

    def _near(self, like: Belief, window: Window) -> list[Belief]:
        """Return a slot's standing beliefs that overlap a window, without scanning those that ended long before."""
        pool = self.beliefs if window.start <= self._archive_end else self._current
        found = [
            belief
            for belief in pool
            if belief.slot == like.slot
            and (belief.window.overlaps(window) or belief.window == window)
            and belief.fate is Status.ACTIVE
            and belief.lead.aspect is not Aspect.PAST
        ]
        ended = [belief.window.end for belief in self._current if belief.window.end < window.start]
        if ended:
            self._archive_end = max(self._archive_end, *ended)
            self._current = [belief for belief in self._current if belief.window.end >= window.start]
        return found

    def _admit(self, said: Assertion) -> None:
        if withdrawn := self._withdrawn.pop((said.scope, said.source, said.revision), None):
            self.corrections.replaced[said.id] = withdrawn
        new, cue = self._open(said)
        near = self._near(new, new.window)
        twin = next((old for old in near if self._repeats(old, new)), None)
        relations = {old: relate(old, new, said, self._judge) for old in near if twin is None}
        twin = twin or next((old for old, relation in relations.items() if relation is Relation.SAME), None)
        authority = self._authority[new]
        if twin is None:
            if said.is_claim:
                self.beliefs.append(new)
                self._current.append(new)
        elif not self._absorb(twin, new, cue):
            return
        holder = self.links.holders[said.id] = twin or new
        linked = self._follow_links(holder, said, cue, authority, relations)
        for old in self._near(holder, holder.window) if twin else near:
            pair = frozenset((old, holder))
            if (
                old is holder
                or old in linked
                or (pair in self._met and cue is Cue.NONE)
                or not old.window.overlaps(holder.window)
            ):
                continue
            self._met.add(pair)
            relation = relations.get(old) or relate(old, holder, said, self._judge)
            if relation in (Relation.OPPOSITE, Relation.RIVAL):
                cause = Cause.POLARITY if relation is Relation.OPPOSITE else Cause.VALUES
                self._adjudicate(old, holder, said, cue, authority, cause)

    def _follow_links(
        self, new: Belief, said: Assertion, cue: Cue, authority: Authority, relations: Mapping[Belief, Relation]
    ) -> set[Belief]:
        """Act on the links that lead to an assertion. Return the beliefs that they have dealt with."""
        links, done = self.links, set[Belief]()
        found = links.into([said, *self._originals(said)])
        restated = [
            (bond, old)
            for bond, old in found
            if bond.link.bearing is Bearing.RESTATES and old is not new and not are_apart(bond, old, new)
        ]
        for bond, old in restated:
            if bond.certainty is Certainty.FIRM and old.window.end > said.at.timestamp() and not old.updated_by:
                links.followed[bond.link.id] = bond
                self._take_part(old, new)
        overtakers = {links.holders.get(later.id) for _, old in restated for later in old.updated_by}
        for bond, first in found:
            for old in links.kin(first) if bond.link.bearing is not Bearing.RESTATES else ():
                holds = old.fate is Status.ACTIVE and old.window.end > said.at.timestamp()
                if not holds or old in done or old is new or (old in links.kin(new) and old is not first):
                    continue
                effect = effect_of(bond, old, said, goes_back=old in overtakers)
                if old is not first and effect in (Effect.ENDS, Effect.CORRECTS):
                    effect = Effect.OUTDATES  # it rests on two links, either of which may be wrong
                if are_apart(bond, old, new) or _slot_knows_better(bond, old, said, cue, relations.get(old)):
                    continue
                done.add(old)
                if self._act(effect, old, new, said, authority):
                    links.followed[bond.link.id] = bond
        return done

    def _take_part(self, old: Belief, new: Belief) -> None:
        """Other words for a disputed fact are disputed with it."""
        for pairs in (self.clashes, self.suspicions):
            rivals = [other for pair in pairs if old in pair and new not in pair for other in pair if other is not old]
            pairs.update({(rival, new): Cause.MODEL for rival in rivals if rival.slot != new.slot})
        self.links.join(old, new)

    def _act(self, effect: Effect, old: Belief, new: Belief, said: Assertion, authority: Authority) -> bool:
        """Carry out what follows from a link, as far as authority and decisions allow. Return whether any did."""
        standing, is_firm = self._authority[old], effect not in (Effect.OUTDATES, Effect.SUSPECTS)
        cause = Cause.VALUES if old.slot == new.slot and said.single else Cause.MODEL
        if self._rulings.keeps_both(old.lead, said) or (standing.outranks(authority) and not is_firm):
            return False
        if standing.outranks(authority):
            self.challenges.append((old, new))
        elif effect is Effect.CLASHES and authority.outranks(standing):
            self.challenges.append((new, old))
        elif effect in (Effect.CLASHES, Effect.SUSPECTS):
            reopened = self._rulings.is_reopened(old.lead, said)
            if is_firm and not reopened and BuiltinPolicy.NEWEST in said.policies and not self._is_confirmed(old):
                old.fate, old.closed_by = Status.SUPERSEDED, said
                self.settled.append((old, new, cause, BuiltinPolicy.NEWEST))
            elif (new, old) not in self.clashes:
                (self.clashes if is_firm or reopened else self.suspicions)[old, new] = cause
        else:
            if effect is Effect.CORRECTS and self._correcting:
                self._take_back(old, said)
                self.corrections.replaced[said.id] = old.lead
            elif is_firm:
                stated = new.start and new.start.stated and new.start.at > old.assertions[-1].at
                self._end(old, new.start if new.start and stated else inferred(said.at), said)
            old.updated_by.append(said)
            new.updated_by.clear()  # an old value may come back
        return True

    def _is_confirmed(self, belief: Belief) -> bool:
        return belief.lead.id in self._rulings.confirmed

    def _repeats(self, old: Belief, new: Belief) -> bool:
        a, b = old.lead, new.lead
        if (a.aspect is Aspect.EVENT) != (b.aspect is Aspect.EVENT):
            return False
        if b.aspect is Aspect.EVENT and old.start != new.start:
            return False  # two visits to one place are two events
        equivalent = self._rulings.equivalent
        return is_repeat(old, new) or equivalent.get(a.id, a.id) == equivalent.get(b.id, b.id)

    def _absorb(self, twin: Belief, new: Belief, cue: Cue) -> bool:
        """Add a repetition to its claim. Return whether it has the authority to do more than corroborate."""
        held, offered = self._authority[twin], self._authority.pop(new)
        twin.assertions.append(new.lead)
        self._authority[twin] = held | offered
        if held.outranks(offered):
            return False
        start, end = twin.start, twin.end
        if offered.outranks(held):
            start, end, twin.closed_by = new.start, new.end, None
            self.challenges = [pair for pair in self.challenges if twin not in pair]
            self._met = {pair for pair in self._met if twin not in pair}
        elif cue is Cue.CHANGE and any(twin in pair for pair in self.clashes):
            start = new.start  # the announcement says when the disputed value really began
        elif new.start and new.start.stated and not (start and start.stated and start.at <= new.start.at):
            start = new.start
        if twin.closed_by is None and (new.end or (end and end.at <= new.lead.at)):
            end = new.end
        if (start, end) != (twin.start, twin.end):
            intervals.place(twin, start, end)
            if twin not in self._current:
                self._current.append(twin)
        return True

    def _adjudicate(
        self, old: Belief, new: Belief, said: Assertion, cue: Cue, authority: Authority, cause: Cause
    ) -> None:
        standing = self._authority[old]
        if standing.outranks(authority):
            if said.is_claim:
                self.challenges.append((old, new))
        elif self._corrects(old, said, cue):
            self._take_back(old, said)
            self.corrections.replaced[said.id] = old.lead
        elif self._changes(old, new, said, cue) or not said.is_claim:
            return
        elif authority.outranks(standing):
            self.challenges.append((new, old))
        elif (
            self._rulings.keeps_both(old.lead, said)
            or _said_together(old.lead, said)
            or (old, new) in self.clashes
            or (new, old) in self.clashes
        ):
            return
        elif policy := self._policy(old, new, said):
            if said.changeable and new.start is not None and old.lead.aspect is Aspect.STATE:
                intervals.close(old, new.start, said)
            else:
                old.fate, old.closed_by = Status.SUPERSEDED, said
            self.settled.append((old, new, cause, policy))
        else:
            self.clashes[old, new] = cause

    def _corrects(self, old: Belief, said: Assertion, cue: Cue) -> bool:
        if not self._correcting or cue not in (Cue.CORRECTION, Cue.AMENDMENT):
            return False
        own = [assertion for assertion in old.assertions if assertion.speaker == said.speaker]
        if not own or _said_together(own[-1], said):
            return False
        return cue is Cue.CORRECTION or not said.changeable or not _a_day_apart(own[-1], said)

    def _take_back(self, old: Belief, said: Assertion) -> None:
        """Withdraw a speaker's own assertions. Those of other speakers stay, and may still dispute."""
        for assertion in old.assertions:
            if assertion.id in said.targets or (not said.targets and assertion.speaker == said.speaker):
                self.corrections.taken_back[assertion.id] = said
        if all(assertion.id in self.corrections.taken_back for assertion in old.assertions):
            old.fate = Status.RETRACTED

    def _withdraw(self, said: Assertion) -> None:
        if not self._correcting:
            return
        authority, slot = self._authority_of(said), self._draft(said).slot
        for old in (belief for belief in self.beliefs if belief.slot == slot):
            if said.targets:
                aimed = any(assertion.id in said.targets for assertion in old.assertions)
            else:
                lasts = old.window.end > said.at.timestamp() or old.closed_by is None
                aimed = lasts and old.lead.negated == said.negated and denies(said.object, old.lead.object)
            if aimed and not self._authority[old].outranks(authority):
                self._take_back(old, said)
                self._withdrawn[said.scope, said.source, said.revision] = old.lead

    def _note_history(self, said: Assertion) -> None:
        """An undated past state clashes with nothing, but "I used to" says that the state is over."""
        new = self._draft(said)
        authority = self._authority[new] = self._authority_of(said)
        if said.cue is Cue.CHANGE:
            for old in self._near(new, Window.instant(said.at)):
                if is_repeat(old, new) and not self._authority[old].outranks(authority):
                    intervals.close(old, inferred(said.at), said)
        twin = next((b for b in self.beliefs if b.lead.aspect is Aspect.PAST and is_repeat(b, new)), None)
        if twin:
            twin.assertions.append(said)
        else:
            self.beliefs.append(new)

    def _changes(self, old: Belief, new: Belief, said: Assertion, cue: Cue) -> bool:
        """Divide time between two beliefs, if what was said tells how. Return whether it did."""
        if not said.changeable or old.lead.aspect is Aspect.EVENT:
            return False
        if intervals.abut(old, new):
            return True
        start, cued = new.start, cue is Cue.CHANGE
        if start is None or (old.end and old.closed_by is None and old.end.at <= old.lead.at):
            return False  # nothing overrides a stated end that already lay in the past
        if not cued:
            # "since March" is a change only if March came after the old value was last affirmed.
            begins_later = start.stated and start.at > old.assertions[-1].at and start.at.timestamp() > old.window.start
            return begins_later and new.window.end > said.at.timestamp() and self._end(old, start, said)
        if not start.stated and start.at < said.at and said.id not in self.corrections.replaced:
            start = inferred(said.at) if start.at.timestamp() <= old.window.start else start
        if old.start and all(intervals.holds_after(assertion, start) for assertion in old.assertions):
            return self._predates(old, new, said, start)
        if old.start and old.start.stated and old.start.at >= start.at and start.stated:
            return self._shares_period(old, new, said, start)
        return self._end(old, start, said)

    def _predates(self, old: Belief, new: Belief, said: Assertion, start: Bound) -> bool:
        """The change lies before the belief that was told first, which therefore ends it."""
        if old.start is None or self._authority[new].outranks(self._authority[old]):
            return False
        if old.start.at.timestamp() < intervals.period_end(start):
            return self._shares_period(old, new, said, start)
        intervals.close(new, old.start, old.lead)
        return True

    def _shares_period(self, old: Belief, new: Belief, said: Assertion, start: Bound) -> bool:
        """Both begin within one year, month or day: the later word ends the other when it was said."""
        moment = inferred(said.at)
        if (old.start == start and not said.negated) or said.at.timestamp() <= old.window.start:
            return False
        intervals.place(new, moment, new.end)
        return self._end(old, moment, said)

    def _end(self, old: Belief, at: Bound, by: Assertion) -> bool:
        """Close a belief. What it held about a time long after that is admitted again, as a new claim."""
        later = [assertion for assertion in old.assertions[1:] if intervals.holds_after(assertion, at)]
        if later:
            old.assertions = [assertion for assertion in old.assertions if assertion not in later]
        intervals.close(old, at, by)
        for assertion in later:
            self._resume(assertion, by)
        return True

    def _resume(self, assertion: Assertion, interruption: Assertion) -> None:
        start = intervals.own_bounds(assertion)[0]
        for belief in self.beliefs:
            if start and interruption in belief.assertions and belief.window.end > start.at.timestamp():
                intervals.close(belief, start, assertion)
        self._admit(assertion)

    def _policy(self, old: Belief, new: Belief, said: Assertion) -> BuiltinPolicy | None:
        if self._rulings.is_reopened(old.lead, said) or len(new.assertions) > 1:
            return None
        # What a person confirmed outright is never overruled, though it may come to an end.
        ends = said.changeable and old.lead.aspect is Aspect.STATE
        if BuiltinPolicy.SELF_UPDATE in said.policies and ends and new.window.end > said.at.timestamp():
            voices = [a for a in old.assertions if a.origin is not Origin.AGENT] or old.assertions
            if all(a.speaker == said.speaker for a in voices) and _a_day_apart(voices[-1], said):
                if new.start is None or new.window.start <= old.window.start:
                    intervals.place(new, new.start if said.aspect is Aspect.STATE else inferred(said.at), new.end)
                return BuiltinPolicy.SELF_UPDATE
        if BuiltinPolicy.NEWEST in said.policies and (ends or not self._is_confirmed(old)):
            return BuiltinPolicy.NEWEST
        return None


def _slot_knows_better(bond: Bond, old: Belief, said: Assertion, cue: Cue, relation: Relation | None) -> bool:
    """Where one slot holds both sides, a link may only supply what the extractor did not see."""
    if relation in (Relation.RIVAL, Relation.OPPOSITE):
        fixed = bond.link.bearing is Bearing.CLASHES and relation is Relation.RIVAL
        tells = bond.announced or bond.link.bearing is Bearing.CORRECTS or fixed
        return not (bond.certainty is Certainty.FIRM and cue is Cue.NONE and tells)
    return relation is not None and said.single and said.negated == old.lead.negated and not bond.announced


def _a_day_apart(earlier: Assertion, later: Assertion) -> bool:
    return (later.at - earlier.at).total_seconds() >= DAY


def _said_together(a: Assertion, b: Assertion) -> bool:
    """One sentence that gives two values means both."""
    return (a.scope, a.source, a.revision, a.span) == (b.scope, b.source, b.revision, b.span)
