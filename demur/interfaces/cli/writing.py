"""The commands that add, decide and forget."""

import sys
from collections.abc import Iterator
from typing import Any

import click

from demur import Conflict, Link, Memory, Receipt
from demur.interfaces import review as reviewing
from demur.interfaces.cli.options import json_option, metadata_option, report, with_memory
from demur.interfaces.terminal import claim_line, conflict_lines, link_lines, plain

_PREVIEWED_CLAIMS = 20

_reason_option = click.option("--reason", help="Why, for the record.")


def _receipt_lines(receipt: Receipt) -> Iterator[str]:
    yield from (f"Stored as {plain(source)}." for source in receipt.sources)
    yield from map(claim_line, receipt.claims)
    yield from (line for conflict in receipt.conflicts for line in conflict_lines(conflict))
    yield from (f"Left out: {rejection.reason.replace('_', ' ')}." for rejection in receipt.rejected)
    yield from (f"Extraction failed: {plain(failure.error)}" for failure in receipt.failed)


@click.command()
@click.argument("text")
@click.option("--id", help="The source's id. The same id with new text is an edit.")
@click.option("--at", help="When it was said.  [default: now]")
@click.option("--speaker", help='Who "I" is.  [default: the user]')
@click.option("--scope", help="The rung to write to.  [default: user]")
@click.option("--origin", help="user, system, agent or untrusted.  [default: user]")
@click.option("--answers", metavar="CONFLICT_ID", help="The conflict that TEXT settles.")
@metadata_option
@json_option
@with_memory(creates=True)
def add(memory: Memory, text: str, as_json: bool, **options: Any) -> None:
    """Store TEXT and learn from it. With "-", read it from standard input."""
    if text == "-":
        text = sys.stdin.buffer.read().decode("utf-8-sig", "replace")
    receipt = memory.add(text, **options)
    report(receipt, as_json, _receipt_lines(receipt), "It was already stored.")


@click.command()
@click.argument("conflict_id")
@click.option("--keep", required=True, help='The id of the claim that is true, or "both" or "neither".')
@click.option("--changed-at", help="The other side was true until this time.")
@_reason_option
@json_option
@with_memory(writes=True)
def resolve(memory: Memory, as_json: bool, **options: Any) -> None:
    """Settle a conflict."""
    conflict = memory.resolve(**options)
    report(conflict, as_json, conflict_lines(conflict))


@click.command()
@click.argument("conflict_id")
@_reason_option
@json_option
@with_memory(writes=True)
def reopen(memory: Memory, as_json: bool, **options: Any) -> None:
    """Undo a conflict's resolution."""
    _report_decided(memory.reopen(**options), as_json)


def _report_decided(decided: Conflict | Link, as_json: bool) -> None:
    report(decided, as_json, link_lines(decided) if isinstance(decided, Link) else conflict_lines(decided))


@click.command()
@click.argument("id")
@_reason_option
@json_option
@with_memory(writes=True)
def confirm(memory: Memory, id: str, reason: str | None, as_json: bool) -> None:
    """Make a link firm, or a suspected conflict open."""
    _report_decided(memory.confirm(id, reason=reason), as_json)


@click.command()
@click.argument("id")
@_reason_option
@json_option
@with_memory(writes=True)
def dismiss(memory: Memory, id: str, reason: str | None, as_json: bool) -> None:
    """Undo all that a link did, or close a suspected conflict."""
    _report_decided(memory.dismiss(id, reason=reason), as_json)


@click.command()
@click.argument("claim_id")
@_reason_option
@json_option
@with_memory(writes=True)
def retract(memory: Memory, as_json: bool, **options: Any) -> None:
    """Say that a claim was never true."""
    claim = memory.retract(**options)
    report(claim, as_json, [claim_line(claim)])


@click.command()
@with_memory(writes=True)
def review(memory: Memory) -> None:
    """Decide on conflicts, likely changes and quarantined claims, with one key each."""
    reviewing.review(memory)


@click.command()
@click.option("--limit", type=int, help="The most turns to examine.")
@json_option
@with_memory(writes=True)
def consolidate(memory: Memory, limit: int | None, as_json: bool) -> None:
    """Retry failures, link the turns that have no links yet, and merge duplicates."""
    done = memory.consolidate(limit=limit)
    summary = f"Examined {done.examined:,} turns, with {done.remaining:,} left, and merged {done.merged:,} claims."
    report(done, as_json, [summary, *(line for conflict in done.conflicts for line in conflict_lines(conflict))])


@click.command()
@click.argument("kind", type=click.Choice(["claim", "source", "session", "user", "entity"]))
@click.argument("name")
@click.option("--scope", help="Forget it in this scope alone.")
@click.option("--dry-run", is_flag=True, help="Show what would go, and change nothing.")
@click.option("--yes", is_flag=True, help="Do not ask first.")
@json_option
@with_memory(writes=True)
def forget(memory: Memory, kind: str, name: str, scope: str | None, dry_run: bool, yes: bool, as_json: bool) -> None:
    """Erase a claim, a source, a session, a user or an entity, for good."""
    target: dict[str, Any] = {kind: name, "scope": scope}
    result = memory.forget(**target, dry_run=dry_run or not yes)
    counts = f"{len(result.claims):,} claims, and text from {len(result.sources):,} sources"
    words = [f'"{plain(passage)}"' for passage in result.passages[:_PREVIEWED_CLAIMS]]
    preview = [*map(claim_line, result.claims[:_PREVIEWED_CLAIMS]), *words, f"This would erase {counts}."]
    if not (dry_run or yes):
        click.confirm("\n".join([*preview, "Go ahead?"]), abort=True, err=True)
        result = memory.forget(**target)
    kept = [f"It stays in {plain(key)}, where you may not forget." for key in result.kept_in]
    report(result, as_json, [*(preview if dry_run else [f"Erased {counts}."]), *kept])


@click.command()
@click.argument("tombstone_id")
@with_memory(writes=True)
def lift(memory: Memory, tombstone_id: str) -> None:
    """Let what a tombstone refuses be learned again."""
    memory.lift(tombstone_id)
    click.echo("Lifted.")
