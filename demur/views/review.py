"""review(): conflicts one at a time in a notebook, with a button for each way to settle them."""

from datetime import date
from typing import Any, Protocol

from demur.core.errors import DemurError
from demur.core.extras import require
from demur.core.listing import Listing
from demur.core.results import Conflict
from demur.views import cards
from demur.views.display import counted, plain
from demur.views.markup import badge, card, faint, framed, line, strong


class Decider(Protocol):
    """The part of Memory that a review uses."""

    def conflicts(self, status: str) -> Listing[Conflict]: ...

    def resolve(self, conflict_id: str, *, keep: str, reason: str | None, changed_at: date | None) -> Conflict: ...


class Review:
    def __init__(self, memory: Decider) -> None:
        self._memory = memory
        self._widgets = widgets = require("ipywidgets", "notebook")
        self._position = 0
        self._outcome = widgets.HTML()
        self._body = widgets.VBox()
        self._reason = widgets.Text(description="Reason", placeholder="optional")
        self._changed = widgets.DatePicker(description="Changed on", tooltip="The other side was true until this day.")
        self.widget = widgets.VBox([self._outcome, self._body])
        self._show()

    def _queue(self) -> list[Conflict]:
        found = self._memory.conflicts("all")
        return [conflict for status in ("open", "suspected") for conflict in found if conflict.status == status]

    def _button(self, label: str, conflict: Conflict, keep: str | None, style: str = "") -> Any:
        button = self._widgets.Button(description=label, button_style=style, layout={"width": "auto"})
        button.on_click(lambda _: self._pressed(conflict, keep))
        return button

    def _show(self) -> None:
        widgets, queue = self._widgets, self._queue()
        self._reason.value, self._changed.value = "", None
        if not queue:
            self._body.children = [widgets.HTML(framed(line("No conflict awaits a decision.")))]
            return
        self._position %= len(queue)
        conflict = queue[self._position]
        place = faint(f"{self._position + 1} of {counted(len(queue), 'conflict')}")
        sides = [
            widgets.VBox(
                [
                    widgets.HTML(framed(cards.claim_card(claim))),
                    self._button(f"Keep: {plain(claim.text)}", conflict, claim.id, "primary"),
                ],
                layout={"flex": "1 1 18em", "justify_content": "space-between"},
            )
            for claim in conflict.claims
        ]
        others = {"Keep both" if len(sides) == 2 else "Keep all": "both", "Keep neither": "neither", "Skip": None}
        buttons = [self._button(label, conflict, keep) for label, keep in others.items()]
        self._body.children = [
            widgets.HTML(framed(line(badge(conflict.status.value), strong(conflict.question), place))),
            widgets.HBox(sides, layout={"flex_flow": "row wrap"}),
            widgets.HBox([*buttons, self._reason, self._changed], layout={"flex_flow": "row wrap"}),
        ]

    def _say(self, word: str, text: str) -> None:
        self._outcome.value = framed(card(word, badge(word), text))

    def _pressed(self, conflict: Conflict, keep: str | None) -> None:
        """Show an error in the widget, since a notebook shows none that a button's handler raises."""
        try:
            if keep is None:
                self._position += 1
                self._outcome.value = ""
            elif _sides(conflict) not in map(_sides, self._queue()):
                self._say("refused", "That conflict changed after it was shown, so nothing was decided.")
            else:
                reason, changed_at = self._reason.value.strip() or None, self._changed.value
                self._memory.resolve(conflict.id, keep=keep, reason=reason, changed_at=changed_at)
                kept = next((claim.text for claim in conflict.claims if claim.id == keep), keep)
                self._say("resolved", f"{conflict.question} Kept: {kept}.")
            self._show()
        except DemurError as error:
            self._say("refused", str(error))


def _sides(conflict: Conflict) -> list[str]:
    return [conflict.id, *(claim.id for claim in conflict.claims)]
