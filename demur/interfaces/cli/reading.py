"""The commands that read. They work on a snapshot, beside a running writer."""

import json
from collections.abc import Iterator
from typing import Any

import click

from demur import Memory
from demur.interfaces.cli.options import (
    json_option,
    known_at_option,
    mode_option,
    paging_options,
    report,
    said_options,
    valid_at_option,
    where_option,
    with_memory,
)
from demur.interfaces.terminal import (
    claim_line,
    conflict_lines,
    dim,
    evidence_line,
    link_heading,
    link_lines,
    plain,
    recall_lines,
)


@click.command()
@click.argument("query")
@mode_option
@valid_at_option
@known_at_option
@click.option("--limit", default=10, show_default=True, help="The most hits to show.")
@click.option("--rerank", is_flag=True, help="Order the hits with the cross-encoder too.")
@said_options
@where_option
@json_option
@with_memory()
def recall(memory: Memory, query: str, as_json: bool, **options: Any) -> None:
    """Show the claims and passages that bear on QUERY, with their sources."""
    result = memory.recall(query, **options)
    report(result, as_json, recall_lines(result))


@click.command()
@click.argument("subject", required=False)
@click.argument("predicate", required=False)
@mode_option
@valid_at_option
@known_at_option
@where_option
@paging_options
@json_option
@with_memory()
def claims(memory: Memory, as_json: bool, **options: Any) -> None:
    """List the claims that pass the gate."""
    found = memory.claims(**options)
    report(found, as_json, map(claim_line, found), "No claims.")


@click.command()
@said_options
@where_option
@mode_option
@paging_options
@json_option
@with_memory()
def sources(memory: Memory, as_json: bool, **options: Any) -> None:
    """List what was said, newest first, less what the gate refuses."""
    found = memory.sources(**options)

    def lines() -> Iterator[str]:
        for source in found:
            cited = ("file", "heading") if "document" in source.labels else ()  # they are its speaker
            tags = (f"{k}={json.dumps(v, ensure_ascii=False)}" for k, v in source.metadata.items() if k not in cited)
            notes = "; ".join([*source.labels, *tags])
            words = plain(f"{source.at:%Y-%m-%d %H:%M}  {source.speaker}: {source.text or '…'}")
            yield f"{words} {dim(plain((f'({notes}) ' if notes else '') + f'[{source.id}]'))}"

    report(found, as_json, lines(), "No sources.")


@click.command()
@click.argument("subject")
@click.argument("predicate", required=False)
@paging_options
@json_option
@with_memory()
def history(memory: Memory, as_json: bool, **options: Any) -> None:
    """List every claim ever made about SUBJECT, in order of time."""
    found = memory.history(**options)
    report(found, as_json, map(claim_line, found), "No claims.")


@click.command()
@click.argument("claim_id")
@json_option
@with_memory()
def why(memory: Memory, claim_id: str, as_json: bool) -> None:
    """Show a claim's evidence, its conflicts and the decisions on it."""
    found = memory.why(claim_id)

    def lines() -> Iterator[str]:
        yield claim_line(found.claim)
        yield from (f"  evidence  {evidence_line(item)}" for item in found.evidence)
        yield from (f"  formerly  {evidence_line(item)}" for item in found.former_evidence)
        if found.ended_by:
            yield f"  ended by  {evidence_line(found.ended_by)}"
        yield from (f"  conflict  {c.id} ({c.status}) {plain(c.question)}" for c in found.conflicts)
        yield from (f"  link      {link_heading(link)}" for link in found.links)
        yield from (
            "  decision  " + plain(f"{d.action} by {d.by}, {d.at:%Y-%m-%d} {d.reason}") for d in found.decisions
        )

    report(found, as_json, lines())


@click.command()
@click.option("--status", default="open", show_default=True, help="open, suspected, resolved or all.")
@known_at_option
@paging_options
@json_option
@with_memory()
def conflicts(memory: Memory, as_json: bool, **options: Any) -> None:
    """List conflicts, each with its sides."""
    found = memory.conflicts(**options)
    report(found, as_json, (line for conflict in found for line in conflict_lines(conflict)), "No conflicts.")


@click.command()
@click.option("--status", default="likely", show_default=True, help="likely, firm, dismissed or all.")
@known_at_option
@paging_options
@json_option
@with_memory()
def links(memory: Memory, as_json: bool, **options: Any) -> None:
    """List the links between facts, each with its earlier and its later side."""
    found = memory.links(**options)
    report(found, as_json, (line for link in found for line in link_lines(link)), "No links.")


@click.command()
@json_option
@with_memory()
def tombstones(memory: Memory, as_json: bool) -> None:
    """List the tombstones that keep forgotten things from coming back."""
    found = memory.tombstones()
    lines = (plain(f"{t.id} {t.kind} in {t.scope}, by {t.by}, {t.at:%Y-%m-%d}") for t in found)
    report(found, as_json, lines, "No tombstones.")


@click.command()
@click.option("--since", help="Leave out what came before this time.")
@click.option("--until", help="Leave out what came from this time on.")
@json_option
@with_memory()
def audit(memory: Memory, as_json: bool, **options: Any) -> None:
    """List changes and refused writes."""
    found = memory.audit(**options)
    lines = (
        plain(f"{e.at:%Y-%m-%dT%H:%M:%SZ} {e.actor} {e.action} {e.outcome} in {e.scope} {' '.join(e.targets[:3])}")
        + (f" and {len(e.targets) - 3:,} more" if len(e.targets) > 3 else "")
        for e in found
    )
    report(found, as_json, lines, "No events.")


@click.command()
@json_option
@with_memory()
def stats(memory: Memory, as_json: bool) -> None:
    """Count what the store holds."""
    counts = memory.stats()

    def shown(value: object) -> str:
        if isinstance(value, dict):
            return ", ".join(f"{count:,} {status}" for status, count in value.items()) or "0"
        return f"{value:,}" if isinstance(value, int) else plain(str(value))

    report(counts, as_json, (f"{name.replace('_', ' '):21}{shown(value)}" for name, value in counts))
