"""Whether a later statement is a change, and when it took place."""

from collections.abc import Callable
from dataclasses import dataclass

from demur.adjudication import intervals
from demur.core.beliefs import Belief
from demur.core.records import Assertion
from demur.core.statements import Aspect
from demur.core.validity import Bound, inferred


@dataclass(slots=True)
class Change:
    """Two beliefs that cannot both hold. `said` is the latest assertion of `new`."""

    old: Belief
    new: Belief
    said: Assertion
    end: Callable[[Belief, Bound, Assertion], None]  # closes a belief

    def divides(self, *, cued: bool, corrects: bool, outranks: bool) -> bool:
        """Divide time between the two, if what was said tells how. Return whether it did.

        `said` may announce a change, stand in for what it corrects, and have more authority than `old`.
        """
        old, new, said = self.old, self.new, self.said
        if not said.changeable or old.lead.aspect is Aspect.EVENT:
            return False
        if intervals.abut(old, new):
            return True
        start = new.start
        if start is None or (old.end and old.closed_by is None and old.end.at <= old.lead.at):
            return False  # nothing overrides a stated end that already lay in the past
        if not cued:
            # "since March" is a change only if March came after the old value was last affirmed.
            begins_later = start.stated and start.at > old.assertions[-1].at and start.at.timestamp() > old.window.start
            return begins_later and new.window.end > said.at.timestamp() and self._ends_at(start)
        if not start.stated and start.at < said.at and not corrects:
            start = inferred(said.at) if start.at.timestamp() <= old.window.start else start
        if old.start and all(intervals.holds_after(assertion, start) for assertion in old.assertions):
            return not outranks and self._predates(old.start, start)
        if old.start and old.start.stated and old.start.at >= start.at and start.stated:
            return self._shares_period(start)
        return self._ends_at(start)

    def _ends_at(self, at: Bound) -> bool:
        self.end(self.old, at, self.said)
        return True

    def _predates(self, told_first: Bound, start: Bound) -> bool:
        """The change lies before the belief that was told first, which therefore ends it."""
        if told_first.at.timestamp() < intervals.period_end(start):
            return self._shares_period(start)
        intervals.close(self.new, told_first, self.old.lead)
        return True

    def _shares_period(self, start: Bound) -> bool:
        """Both begin within one year, month or day: the later word ends the other when it was said."""
        moment = inferred(self.said.at)
        if (self.old.start == start and not self.said.negated) or self.said.at.timestamp() <= self.old.window.start:
            return False
        intervals.place(self.new, moment, self.new.end)
        return self._ends_at(moment)
