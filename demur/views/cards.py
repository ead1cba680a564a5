"""Results as HTML, for notebooks."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any

from demur.core.listing import ROWS_SHOWN
from demur.core.results import Claim, Conflict, Evidence, Hit, Link, Recall, Receipt, Result, Usage, Withheld
from demur.views.display import counted, interval, moment, remarks, settlement, shown_status
from demur.views.markup import Html, badge, card, element, faint, joined, line, strong, table, unbroken
from demur.views.reprs import results_in

_QUOTES_SHOWN = 3


def view(result: Result) -> Html:
    match result:
        case Claim():
            return claim_card(result)
        case Conflict():
            return _conflict(result)
        case Link():
            return _link(result)
        case Evidence():
            return _quote(result)
        case Hit():
            return listing([result])
        case Withheld():
            word = "withheld" if result.status == "open" else result.status.value
            return card(word, badge(word), strong(result.question), faint(result.conflict_id))
        case Recall():
            return _recall(result)
        case Receipt():
            return _receipt(result)
    return joined([line(strong(type(result).__name__)), *_fields(result)])


def listing(items: Sequence[Any], columns: Sequence[str] = ()) -> Html:
    """Show results of one kind, or rows under `columns`."""
    shown = list(items[:ROWS_SHOWN])
    if not shown:
        return line(faint("Nothing to show."))
    if all(isinstance(item, Claim) for item in shown):
        body = table(("Claim", "Status", "Valid", "Evidence"), map(_claim_row, shown))
    elif all(isinstance(item, Hit) for item in shown):
        body = table(("Kind", "Hit", "When", "Sources", "Score"), map(_hit_row, shown))
    elif all(isinstance(item, Conflict | Link | Withheld) for item in shown):
        body = joined(map(view, shown))
    else:
        names = columns or list(dict(shown[0]))
        body = table(names, (map(_cell, _values(item, names)) for item in shown))
    rest = len(items) - len(shown)
    return joined([body, line(faint(f"and {rest:,} more; to_pandas() has them all")) if rest else ""])


def claim_card(claim: Claim) -> Html:
    details = " · ".join(filter(None, [interval(claim), claim.scope_key, claim.id]))
    title = line(strong(claim.text), badge(shown_status(claim)), *map(badge, remarks(claim)))
    return card(shown_status(claim), title, _quotes(claim), line(faint(details)))


def _values(item: Any, names: Sequence[str]) -> Iterable[object]:
    return map(dict(item).get, names) if isinstance(item, Result | Mapping) else item


def _cell(value: object) -> str:
    match value:
        case None:
            return ""
        case Result():
            return view(value)
        case datetime():
            return unbroken(moment(value))
        case float():
            return f"{value:.6g}"
        case list():
            return ", ".join(map(str, value))
        case dict():
            return ", ".join(f"{key}: {item}" for key, item in value.items())
    return str(value)


def _fields(result: Result, *skipped: str) -> Iterable[Html]:
    for name, value in result:
        if name in skipped or value is None or value in ("", [], {}, Usage()):
            continue
        label = faint(name.replace("_", " "))
        if name == "context":
            yield _context(value)
        elif items := results_in(value):
            yield element("div", "margin-top:8px", label, listing(items))
        else:
            yield line(label, _cell(value))


def _context(text: str) -> Html:
    lines = element("div", "font-family:monospace;font-size:.9em;padding:4px 16px", *map(line, text.splitlines()))
    summary = element("summary", "cursor:pointer;display:list-item", faint("context for the prompt"))
    return element("details", "margin-top:6px", summary, lines)


def _quote(evidence: Evidence) -> Html:
    return line(f"“{evidence.quote}”", faint(f"{evidence.speaker}, {moment(evidence.at)}, {evidence.source_id}"))


def _quotes(claim: Claim) -> Html:
    rest = len(claim.evidence) - _QUOTES_SHOWN
    return joined([*map(_quote, claim.evidence[:_QUOTES_SHOWN]), faint(f"and {rest:,} more") if rest > 0 else ""])


def _claim_row(claim: Claim) -> list[str]:
    status = joined(map(badge, [shown_status(claim), *remarks(claim)]))
    return [claim.text, status, unbroken(interval(claim)), _quotes(claim)]


def _hit_row(hit: Hit) -> list[str]:
    """A hit cites and does not quote: the sentence behind a sound claim may also name one side of a dispute."""
    text = [strong(hit.text)] if hit.claim else [faint(f"{hit.speaker}:"), f"“{hit.text}”"]
    when = unbroken(interval(hit.claim) if hit.claim else moment(hit.at))
    return [faint(hit.kind), joined([*text, *map(badge, hit.labels)]), when, ", ".join(hit.sources), f"{hit.score:.2f}"]


def _conflict(conflict: Conflict) -> Html:
    status = conflict.status.value
    title = line(badge(status), strong(conflict.question), faint(conflict.id))
    outcome = line(settlement(conflict.resolution)) if conflict.resolution else ""
    return card(status, title, listing(conflict.claims), outcome)


def _link(link: Link) -> Html:
    status = link.status.value
    title = line(
        badge(status), strong(f"The second {link.relation.value} the first"), faint(f"{link.score:.0%} · {link.id}")
    )
    return card(status, title, listing([link.earlier, link.later]))


def _recall(recall: Recall) -> Html:
    title = line(strong("Recall"), faint(counted(len(recall.hits), "hit")))
    hits = listing(recall.hits) if recall.hits else ""
    return joined([title, *map(view, recall.withheld), hits, _context(recall.context) if recall.context else ""])


def _receipt(receipt: Receipt) -> Html:
    counts = (
        counted(len(items), noun)
        for items, noun in ((receipt.sources, "source"), (receipt.claims, "claim"), (receipt.conflicts, "conflict"))
    )
    return joined([line(strong("Receipt"), faint(", ".join(counts))), *_fields(receipt, "sources")])
