"""Showing results in a terminal, where stored text must not act as control codes."""

import io
import re
import sys
from collections.abc import Iterator

import click

from demur import Claim, Conflict, Evidence, Hit, Link, Recall

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def prepare_streams() -> None:
    """Write UTF-8 to pipes and files, where Windows would use a code page. A terminal spells out what it lacks."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="backslashreplace")


def plain(text: str) -> str:
    """Put text on one line, with any control character spelled out."""
    return _CONTROL.sub(lambda match: repr(match[0])[1:-1], " ".join(text.split()))


def dim(text: str) -> str:
    return click.style(text, dim=True)


def interval(claim: Claim) -> str:
    shown = {"year": 4, "month": 7}
    start, end = (
        bound and bound.isoformat()[: shown.get(precision or "day", 10)]
        for bound, precision in (
            (claim.valid_from, claim.valid_from_precision),
            (claim.valid_until, claim.valid_until_precision),
        )
    )
    if end:
        return f"{start} to {end}" if start else f"until {end}"
    return f"{'' if claim.is_event else 'since '}{start}" if start else ""


def hit_line(hit: Hit) -> str:
    when = interval(hit.claim) if hit.claim else hit.at.date().isoformat()
    notes = "; ".join(filter(None, [when, *hit.labels]))
    text = hit.text if hit.claim else f'{hit.speaker}: "{hit.text}"'
    documents = {said.source_id: said.document for said in hit.claim.evidence} if hit.claim else {}
    cited = ", ".join(documents.get(source) or source for source in hit.sources[:3])
    citation = f"{f'({notes}) ' if notes else ''}[{cited}]"
    return f"{hit.kind:9}{plain(text)} {dim(plain(citation))}"


def recall_lines(result: Recall) -> list[str]:
    lines = [
        f"{click.style('withheld', fg='yellow')} {plain(item.topic)} is in dispute: {plain(item.question)}"
        for item in result.withheld
    ]
    return [*lines, *map(hit_line, result.hits)] or ["Nothing is known about that."]


def claim_line(claim: Claim) -> str:
    notes = dict.fromkeys(filter(None, [claim.status.value, interval(claim), *claim.labels]))
    return f"{dim(claim.id)}  {plain(claim.text)} {dim('(' + '; '.join(notes) + ')')}"


def evidence_line(said: Evidence) -> str:
    return plain(f'"{said.quote}" {said.speaker}, {said.at:%Y-%m-%d} [{said.source_id}, revision {said.revision}]')


def conflict_lines(conflict: Conflict) -> list[str]:
    status = click.style(conflict.status.value, fg=None if conflict.resolution else "yellow")
    return [
        f"{dim(conflict.id)}  {status}: {plain(conflict.question)}",
        *(f"  {claim_line(c)}" for c in conflict.claims),
    ]


def link_heading(link: Link) -> str:
    return f"{link.id} ({link.status}, {link.score:.0%}) the later {link.relation} the earlier"


def link_lines(link: Link) -> Iterator[str]:
    yield link_heading(link)
    yield f"  earlier  {evidence_line(link.earlier.evidence[-1])}"
    yield f"  later    {evidence_line(link.later.evidence[-1])}"
