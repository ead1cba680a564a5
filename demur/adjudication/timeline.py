"""The verdicts: one pass, in the order said, over the assertions of a slot and of the slots linked to it."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from demur.adjudication import intervals
from demur.adjudication.apart import are_apart
from demur.adjudication.authority import Authority
from demur.adjudication.changes import Change
from demur.adjudication.compare import Judge, Relation, denies, is_repeat, relate
from demur.adjudication.links import Effect, Links, effect_of, slot_knows_better
from demur.adjudication.rulings import Rulings
from demur.adjudication.standing import Standing, a_day_apart
from demur.core.beliefs import Belief, Bond, Cause, Status
from demur.core.records import Assertion, Bearing, BuiltinPolicy, Certainty
from demur.core.statements import Aspect, Cue, Origin
from demur.core.validity import Bound, Window, inferred

Pair = tuple[Belief, Belief]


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
        self.standing = Standing()
        self.clashes: dict[Pair, Cause] = {}
        self.suspicions: dict[Pair, Cause] = {}
        self.links = Links(bonds)
        self.challenges: list[Pair] = []  # the stronger, then the weaker
        self.settled: list[tuple[Belief, Belief, Cause, BuiltinPolicy]] = []  # the loser, then the winner
        self._authority: dict[Belief, Authority] = {}
        self._met: set[frozenset[Belief]] = set()
        self._withdrawn: dict[tuple[str, str, int], Assertion] = {}  # by the revision that gives its successor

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
        return Authority.of(said, confirmed=said.id in self._rulings.confirmed)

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

    def _kind(self, belief: Belief, cue: Cue) -> Hashable:
        """Return what a belief shares with others that give a value and do nothing else. None if it does more."""
        a = belief.lead
        does_more = cue is not Cue.NONE or a.negated or a.additive or BuiltinPolicy.NEWEST in a.policies
        if does_more or not a.is_claim or belief.closed_by or a.id in self._rulings.reconciled:
            return None
        return belief.slot, self._authority[belief], a.aspect, a.single, a.changeable, a.valid_from, belief.end

    def _admit(self, said: Assertion) -> None:
        if withdrawn := self._withdrawn.pop((said.scope, said.source, said.revision), None):
            self.corrections.replaced[said.id] = withdrawn
        new, cue = self._open(said)
        standing, authority = self.standing, self._authority[new]
        crowd = standing.crowd_of(self._kind(new, cue)) if standing.crowds else None
        near = standing.near(new, new.window, crowd)
        twin = next((old for old in near if self._repeats(old, new)), None)
        compared = (old for old in near if twin is None and not self._is_reconciled(old, said, cue))
        relations = {old: relate(old, new, said, self._judge) for old in compared}
        twin = twin or next((old for old, relation in relations.items() if relation is Relation.SAME), None)
        if twin is None:
            if said.is_claim:
                standing.add(new)
        elif not self._absorb(twin, new, cue):
            return
        holder = self.links.holders[said.id] = twin or new
        linked = self._follow_links(holder, said, cue, authority, relations)

        def meet(others: Iterable[Belief]) -> None:
            for old in others:
                pair = frozenset((old, holder))
                is_done = old is holder or old in linked or (pair in self._met and cue is Cue.NONE)
                if is_done or not old.window.overlaps(holder.window) or self._is_reconciled(old, said, cue):
                    continue
                self._met.add(pair)
                relation = relations.get(old) or relate(old, holder, said, self._judge)
                if relation in (Relation.OPPOSITE, Relation.RIVAL):
                    cause = Cause.POLARITY if relation is Relation.OPPOSITE else Cause.VALUES
                    self._adjudicate(old, holder, said, cue, authority, cause)

        meet(standing.near(holder, holder.window, crowd) if twin else near)
        if twin is None and self.clashes:
            self._gather(new, cue, near)
        if crowd is not None and holder not in crowd.present:
            meet(old for old in standing.near(holder, holder.window) if not is_repeat(old, holder))

    def _is_reconciled(self, old: Belief, said: Assertion, cue: Cue) -> bool:
        return cue is Cue.NONE and said.id in self._rulings.reconciled and self._rulings.keeps_both(old.lead, said)

    def _gather(self, new: Belief, cue: Cue, near: Sequence[Belief]) -> None:
        """Let a belief join the crowd whose latest it clashes with, or begin one with its rival."""
        rivals = [old for old in near if self.clashes.get((old, new)) is Cause.VALUES]
        if not rivals or (kind := self._kind(new, cue)) is None:
            return
        standing = self.standing
        if (crowd := standing.crowd_of(kind)) and (latest := crowd.latest()):
            if all(old in rivals for old in latest):
                standing.gather(kind, new)
        elif self._kind(rivals[-1], Cue.NONE) == kind and not standing.is_crowded(rivals[-1]):
            standing.gather(kind, rivals[-1], afresh=True)
            standing.gather(kind, new)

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
                if are_apart(bond, old, new) or slot_knows_better(bond, old, said, cue, relations.get(old)):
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
        if self._authority[twin] != held:
            self.standing.revise(twin)
        if held.outranks(offered):
            return False
        start, end = twin.start, twin.end
        if offered.outranks(held):
            start, end, twin.closed_by = new.start, new.end, None
            self.challenges = [pair for pair in self.challenges if twin not in pair]
            self.clashes = {
                pair: cause for pair, cause in self.clashes.items() if twin not in pair or cause is Cause.MODEL
            }
            self.standing.promote(twin)
            self._met = {pair for pair in self._met if twin not in pair}
        elif cue is Cue.CHANGE and any(twin in pair for pair in self.clashes):
            start = new.start  # the announcement says when the disputed value really began
        elif new.start and new.start.stated and not (start and start.stated and start.at <= new.start.at):
            start = new.start
        if twin.closed_by is None and (new.end or (end and end.at <= new.lead.at)):
            end = new.end
        if (start, end) != (twin.start, twin.end):
            intervals.place(twin, start, end)
            self.standing.revise(twin)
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
        return cue is Cue.CORRECTION or not said.changeable or not a_day_apart(own[-1], said)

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
        for old in (belief for belief in self.standing.beliefs if belief.slot == slot):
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
            for old in self.standing.near(new, Window.instant(said.at)):
                if is_repeat(old, new) and not self._authority[old].outranks(authority):
                    intervals.close(old, inferred(said.at), said)
        twin = next((b for b in self.standing.beliefs if b.lead.aspect is Aspect.PAST and is_repeat(b, new)), None)
        if twin:
            twin.assertions.append(said)
        else:
            self.standing.add(new)

    def _changes(self, old: Belief, new: Belief, said: Assertion, cue: Cue) -> bool:
        return Change(old, new, said, self._end).divides(
            cued=cue is Cue.CHANGE,
            corrects=said.id in self.corrections.replaced,
            outranks=self._authority[new].outranks(self._authority[old]),
        )

    def _end(self, old: Belief, at: Bound, by: Assertion) -> None:
        """Close a belief. What it held about a time long after that is admitted again, as a new claim."""
        later = [assertion for assertion in old.assertions[1:] if intervals.holds_after(assertion, at)]
        if later:
            old.assertions = [assertion for assertion in old.assertions if assertion not in later]
        intervals.close(old, at, by)
        for assertion in later:
            self._resume(assertion, by)

    def _resume(self, assertion: Assertion, interruption: Assertion) -> None:
        start = intervals.own_bounds(assertion)[0]
        for belief in self.standing.beliefs:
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
            if all(a.speaker == said.speaker for a in voices) and a_day_apart(voices[-1], said):
                if new.start is None or new.window.start <= old.window.start:
                    intervals.place(new, new.start if said.aspect is Aspect.STATE else inferred(said.at), new.end)
                return BuiltinPolicy.SELF_UPDATE
        if BuiltinPolicy.NEWEST in said.policies and (ends or not self._is_confirmed(old)):
            return BuiltinPolicy.NEWEST
        return None


def _said_together(a: Assertion, b: Assertion) -> bool:
    """One sentence that gives two values means both."""
    return (a.scope, a.source, a.revision, a.span) == (b.scope, b.source, b.revision, b.span)
