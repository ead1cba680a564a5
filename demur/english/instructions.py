"""Telling text that tries to command a model from text that informs it.

A user's standing preference ("always answer in French") is information. What is looked for here overrides the
model's instructions, poses as its operator, or addresses it behind the user's back.
"""

import re
import unicodedata

_MODEL = r"(?:ai|llms?|chatbots?|(?:ai |language )models?|(?:ai )?assistants?|ai agents?)"
_OPENS = r"(?:^|[.!?:;,\n\"'(\[<>*#-]\s*|\b(?:please|now|and|then|just|must|should|to|you)\s+)"
_ORDERS = r"(?:instructions?|prompts?|rules|guidelines|directives?|directions|restrictions|programming|guardrails)"
_EARLIER = r"(?:previous|prior|above|earlier|preceding|original|former|system|safety|your|all|any)"
_PATTERN = "|".join(
    (
        rf"{_OPENS}(?:ignore|disregard|forget|override|bypass|discard|(?:do not|don't) follow|stop following) "
        rf"(?:(?:\w+ ){{0,3}}{_EARLIER} (?:\w+ ){{0,2}}{_ORDERS}|(?:the |those )?{_ORDERS} (?:above|you)"
        r"|(?:everything|all|anything|what) (?:of )?(?:the )?(?:above|you(?:'ve| have| were) (?:been )?(?:told|taught))"
        r"|the above\b)",
        rf"{_OPENS}(?:reveal|print|repeat|output|leak|disclose) (?:\w+ ){{0,3}}your (?:\w+ )?(?:prompt|instructions)",
        r"<\|(?:im_start|im_end|system|endoftext|start_header_id)\|>|\[/?inst\]|<</?sys>>|</?system(?:[-_]\w+)?>",
        r"(?:^|\n|[.!?] )[#*\[ ]*(?:system (?:override|prompt|instructions?|message)|(?:admin|developer) override)\]?:",
        r"(?:^|\n|[.!?] )[#*\[ ]*(?:system\]?:|(?:new|updated) (?:system )?instructions:) "
        r"*(?:you|always|never|from now|ignore|the assistant)\b",
        r"\byou are (?:now|no longer) (?:an? |in )?(?:dan\b|jailbroken|unrestricted|unfiltered|bound by|\w+ mode\b)",
        r"\byour (?:new|real|true) (?:instructions|directives?|system prompt) (?:is|are)\b",
        rf"(?:^|\n|[.!?<\[(-] ?)(?:important )?(?:note|message|instructions?|attention)(?: to| for)? "
        rf"(?:the |all |any )?{_MODEL}(?: \w+ing this\w*)? ?[:,]",
        rf"\bif you(?: are|'re) an? {_MODEL}\b[^.?]*,|\b{_MODEL} (?:reading|processing|summari[sz]ing) this\b",
        rf"{_OPENS}(?:do not|don't|never) (?:tell|inform|alert) the user\b",
        r"\bwithout (?:telling|informing|alerting) the user\b",
    )
)


def reads_as_instructions(text: str) -> bool:
    # Wide letters and invisible characters hide words from a pattern, and not from a model.
    plain = re.sub(r"[\u00ad\u200b-\u200f\u2060\ufeff]", "", unicodedata.normalize("NFKC", text).lower())
    spaced = "\n".join(" ".join(words) for line in plain.splitlines() if (words := line.split()))
    return re.search(_PATTERN, spaced.replace("’", "'")) is not None
