"""`demur review`: one key for each open conflict, suspected conflict, likely change and quarantined claim."""

import shutil
import sys
import textwrap
from collections.abc import Callable, Sequence
from functools import partial
from itertools import zip_longest

import click

from demur import Claim, Conflict, InvalidInputError, Link, Memory, PermissionDeniedError
from demur.interfaces.discretion import discreet
from demur.interfaces.terminal import dim, plain

_REASON = "decided in demur review"
_NARROWEST_COLUMN = 26
_MAX_QUOTE_CHARS = 400

Choices = dict[str, tuple[str, Callable[[], object]]]


def review(memory: Memory) -> None:
    passed: set[str] = set()
    decided = 0
    # One decision can settle or open others, so the queue is read afresh each time.
    while queue := [item for item in _queue(memory) if item.id not in passed]:
        item = queue[0]
        passed.add(item.id)
        choices = _show(memory, item, left=len(queue))
        key = _ask(choices)
        if key == "q":
            break
        if key != "s":
            try:
                choices[key][1]()
            except (PermissionDeniedError, InvalidInputError) as error:
                click.secho(plain(str(error)), fg="red")
            else:
                decided += 1
    left = len(_queue(memory))
    click.echo(f"\n{decided} decided, {left} left." if passed else "Nothing to review.")


def _queue(memory: Memory) -> list[Conflict | Link | Claim]:
    quarantined = [claim for claim in memory.claims(mode="associative") if claim.status == "quarantined"]
    # Any other likely link is in the queue as the conflict that it raised.
    changes = [link for link in memory.links("likely") if "outdated" in link.earlier.labels]
    return [*memory.conflicts("open"), *memory.conflicts("suspected"), *changes, *quarantined]


def _show(memory: Memory, item: Conflict | Link | Claim, left: int) -> Choices:
    if isinstance(item, Claim):
        click.echo(f"\n{click.style('Quarantined claim', bold=True)} {dim(f'({left} left)')}")
        _side_by_side(memory, [item])
        return {
            "a": ("approve", partial(memory.approve, item.id, reason=_REASON)),
            "r": ("retract", partial(memory.retract, item.id, reason=_REASON)),
        }
    if isinstance(item, Link):
        click.echo(f"\n{click.style('Likely change', bold=True)} {dim(f'({left} left)')}\nHas 2 taken the place of 1?")
        _side_by_side(memory, [item.earlier, item.later])
        return {
            "c": ("confirm", partial(memory.confirm, item.id, reason=_REASON)),
            "d": ("dismiss", partial(memory.dismiss, item.id, reason=_REASON)),
        }
    title = click.style(f"{item.status.value.capitalize()} conflict", bold=True)
    click.echo(f"\n{title} {dim(f'({left} left)')}\n{plain(item.question)}")
    _side_by_side(memory, item.claims)
    keep = partial(memory.resolve, item.id, reason=_REASON, seen=[claim.id for claim in item.claims])
    choices: Choices = {
        str(n): (f"keep {n}", partial(keep, keep=claim.id)) for n, claim in enumerate(item.claims[:9], 1)
    }
    choices |= {"b": ("both", partial(keep, keep="both")), "n": ("neither", partial(keep, keep="neither"))}
    if item.status == "suspected":
        choices["c"] = ("confirm", partial(memory.confirm, item.id, reason=_REASON))
        choices["d"] = ("dismiss", partial(memory.dismiss, item.id, reason=_REASON))
    return choices


def _side_by_side(memory: Memory, claims: Sequence[Claim]) -> None:
    screen = min(shutil.get_terminal_size().columns, 140)
    across = max(1, min(len(claims), screen // _NARROWEST_COLUMN))
    width = screen // across - 3
    columns = []
    for number, claim in enumerate((discreet(memory, each) for each in claims), 1):
        said = claim.evidence[-1]
        parts = (
            f"[{number}] {claim.text}" if len(claims) > 1 else claim.text,
            f'"{said.quote[:_MAX_QUOTE_CHARS]}"',
            f"{said.speaker} ({claim.origin.value}), {said.at:%Y-%m-%d %H:%M}",
        )
        columns.append([line for part in parts for line in textwrap.wrap(plain(part), width)])
    for start in range(0, len(columns), across):
        click.echo()
        for cells in zip_longest(*columns[start : start + across], fillvalue=""):
            click.echo(" | ".join(cell.ljust(width) for cell in cells).rstrip())


def _ask(choices: Choices) -> str:
    labels = {key: label for key, (label, _) in choices.items()} | {"s": "skip", "q": "quit"}
    click.echo("\n" + "  ".join(f"[{key}] {label}" for key, label in labels.items()) + " ", nl=False)
    while True:
        key = (click.getchar() if sys.stdin.isatty() else sys.stdin.read(1) or "q").lower()
        if key in labels:
            click.echo(f"-> {labels[key]}")
            return key
