"""Results as text: an outline with all their content, and nothing that a terminal would obey."""

import textwrap
from collections.abc import Iterable
from datetime import datetime
from enum import Enum

from demur.core.results import Claim, Evidence, Hit, Recall, Result, Usage
from demur.views.display import interval, moment, plain, qualified, remarks


def outline(value: object, *, quotes: bool = True) -> str:
    """Without `quotes`, a claim names its sources and leaves out their words."""
    match value:
        case Evidence():
            said = f"{plain(value.speaker)}, {moment(value.at)}, {plain(value.source_id)}"
            return f"<Evidence {value.quote!r} ({said}, revision {value.revision})>"
        case Claim():
            return _claim(value, quotes)
        case Hit(claim=Claim() as claim):
            path = f" path={value.path!r}" if value.path else ""
            head = f"Hit score={value.score:.3g} sources={value.sources!r}{path}"
            return _node(head, [_claim(claim, quotes)])
        case Result():
            # The sentence behind a sound claim may also name one side of a dispute.
            return _fields(value, quotes and not isinstance(value, Recall))
        case datetime():
            return repr(moment(value))
        case Enum():
            return repr(value.value)
        case float():
            return f"{value:.3g}"
        case list():
            return f"[{', '.join(map(outline, value))}]"
        case dict():
            return f"{{{', '.join(f'{key!r}: {outline(item)}' for key, item in value.items())}}}"
    return repr(value)


def _indented(blocks: Iterable[str]) -> str:
    return "".join("\n" + textwrap.indent(block, "  ") for block in blocks)


def _node(head: str, children: Iterable[str]) -> str:
    return f"<{head}{_indented(children)}>"


def _claim(claim: Claim, quotes: bool) -> str:
    notes = "; ".join(filter(None, [claim.status.value, interval(claim), *remarks(claim)]))
    triple = f"{qualified(claim.subject, claim.subject_qualifier)} -{claim.predicate}-> {claim.object}"
    return _node(
        f"Claim {claim.text!r} ({notes})",
        [plain(f"{triple}, id {claim.id}, in {claim.scope_key}"), *map(outline, claim.evidence if quotes else ())],
    )


def _fields(result: Result, quotes: bool) -> str:
    """Put plain fields on the first line and results below it. Empty fields are left out."""
    head, children = [type(result).__name__], []
    for name, value in result:
        if value is None or value in ("", [], {}, Usage()):
            continue
        if isinstance(value, Result):
            children.append(f"{name}: {outline(value, quotes=quotes)}")
        elif name == "context":
            children.append(f"{name}:{_indented(map(plain, value.splitlines()))}")
        elif items := results_in(value):
            children.append(f"{name}:{_indented(outline(item, quotes=quotes) for item in items)}")
        else:
            head.append(f"{name}={outline(value)}")
    return _node(" ".join(head), children)


def results_in(value: object) -> list[Result]:
    """Return the results that a field holds, in a list or in a mapping of lists."""
    if isinstance(value, dict):
        return [item for items in value.values() for item in results_in(items)]
    return [item for item in value if isinstance(item, Result)] if isinstance(value, list) else []
