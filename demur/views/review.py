"""review(): conflicts one at a time in a notebook, with a button for each way to settle them."""

import threading
from collections.abc import Callable, Collection
from datetime import date
from functools import partial
from typing import Any, Protocol

from demur.core.errors import DemurError, InvalidInputError
from demur.core.extras import require
from demur.core.listing import Listing
from demur.core.results import Claim, Conflict
from demur.english.secrets import HIDDEN
from demur.views import cards
from demur.views.display import counted, moment, plain
from demur.views.markup import badge, card, faint, framed, line, strong

# For this long after a press, the next conflict's buttons are off: the second click of a double click may land there.
SEEN_SECONDS = 0.8


class Decider(Protocol):
    """The part of Memory that a review uses."""

    def conflicts(self, status: str) -> Listing[Conflict]: ...

    def resolve(
        self, conflict_id: str, *, keep: str, reason: str | None, changed_at: date | None, seen: Collection[str]
    ) -> Conflict: ...


class Review:
    def __init__(self, memory: Decider) -> None:
        self._memory = memory
        self._widgets = widgets = require("ipywidgets", "notebook")
        self._position = 0
        self._choices: list[Any] = []  # the buttons that decide the conflict on show
        self._hold: threading.Timer | None = None
        self._outcome, self._place = widgets.HTML(), widgets.HTML()
        self._body = widgets.VBox()
        self._reason = widgets.Text(description="Reason", placeholder="optional")
        # A date that is half typed reaches Python as None, so only the box can say that one was meant.
        self._is_change = widgets.Checkbox(description="It changed on", indent=False, layout={"width": "auto"})
        self._changed = widgets.DatePicker(disabled=True, tooltip="The other side was true until this day.")
        self._is_change.observe(lambda box: setattr(self._changed, "disabled", not box.new), "value")
        self._changed.observe(
            lambda day: setattr(self._is_change, "value", self._is_change.value or bool(day.new)), "value"
        )
        # Skip is at the top and messages are at the bottom, so that neither moves a button under a second click.
        self._skip = self._button("Skip", self._pass)
        self.widget = widgets.VBox([widgets.HBox([self._skip, self._place]), self._body, self._outcome])
        self._show(held=False)

    def _queue(self) -> list[Conflict]:
        found = self._memory.conflicts("all")
        return [conflict for status in ("open", "suspected") for conflict in found if conflict.status == status]

    def _button(self, label: str, action: Callable[[], None], **options: Any) -> Any:
        """Errors are shown in the widget, since a notebook shows none that a button's handler raises."""
        button = self._widgets.Button(description=label, layout={"width": "auto"}, **options)

        def pressed(_: object) -> None:
            try:
                if not button.disabled:  # a click may have been on its way when the button was switched off
                    action()
            except DemurError as error:
                self._say("refused", str(error))

        button.on_click(pressed)
        return button

    def _show(self, *, held: bool) -> None:
        widgets, queue = self._widgets, self._queue()
        if self._hold is not None:
            self._hold.cancel()
        _switch(self._choices, on=False)
        self._reason.value, self._changed.value, self._is_change.value = "", None, False
        self._skip.disabled = not queue
        if not queue:
            self._place.value, self._body.children = framed(line("No conflict awaits a decision.")), []
            return
        self._position %= len(queue)
        conflict = queue[self._position]
        conflict = conflict.model_copy(update={"claims": list(map(_without_secret, conflict.claims))})
        self._place.value = framed(faint(f"{self._position + 1} of {counted(len(queue), 'conflict')}"))

        def choice(label: str, keep: str, style: str = "") -> Any:
            return self._button(label, partial(self._decide, conflict, keep), button_style=style, disabled=held)

        keeps = [choice(f"Keep: {plain(claim.text)}", claim.id, "primary") for claim in conflict.claims]
        others = [choice("Keep both" if len(keeps) == 2 else "Keep all", "both"), choice("Keep neither", "neither")]
        column, wrapping = {"flex": "1 1 18em", "justify_content": "space-between"}, {"flex_flow": "row wrap"}
        sides = [
            widgets.VBox([widgets.HTML(framed(cards.claim_card(claim))), keep], layout=column)
            for claim, keep in zip(conflict.claims, keeps, strict=True)
        ]
        self._choices = [*keeps, *others]
        self._body.children = [
            widgets.HTML(framed(line(badge(conflict.status.value), strong(conflict.question)))),
            widgets.HBox(sides, layout=wrapping),
            widgets.HBox([*others, self._reason, self._is_change, self._changed], layout=wrapping),
        ]
        if held:
            self._hold = threading.Timer(SEEN_SECONDS, _switch, [self._choices], {"on": True})
            self._hold.start()

    def _say(self, word: str, text: str) -> None:
        self._outcome.value = framed(card(word, badge(word), text))

    def _pass(self) -> None:
        self._position += 1
        self._outcome.value = ""
        self._show(held=False)

    def _decide(self, conflict: Conflict, keep: str) -> None:
        changed_at = self._changed.value if self._is_change.value else None
        if self._is_change.value and (changed_at is None or changed_at.year < 1000):
            raise InvalidInputError("The date of the change is not complete. Finish it, or untick “It changed on”.")
        seen, reason = [claim.id for claim in conflict.claims], self._reason.value.strip() or None
        try:
            self._memory.resolve(conflict.id, keep=keep, reason=reason, changed_at=changed_at, seen=seen)
        except DemurError:
            if seen in ([claim.id for claim in waiting.claims] for waiting in self._queue()):
                raise
            self._say("refused", "That conflict changed after it was shown, so nothing was decided.")
        else:
            kept = next((claim.text for claim in conflict.claims if claim.id == keep), keep)
            self._say("resolved", f"{conflict.question} Kept: {kept}{f', since {changed_at}' if changed_at else ''}.")
        self._show(held=True)


def _without_secret(claim: Claim) -> Claim:
    """A notebook's output is saved with it."""
    if "sensitive" not in claim.labels:
        return claim
    said = claim.evidence[-1].model_copy(update={"quote": HIDDEN})
    text = f"The one that {said.speaker} gave on {moment(said.at)}"
    return claim.model_copy(update={"text": text, "evidence": [said], "details": {}})


def _switch(buttons: list[Any], *, on: bool) -> None:
    for button in buttons:
        button.disabled = not on
