"""The forms of English verbs, and the one name that verbs of one meaning share."""

import re
from functools import cache

from demur.core.keys.lexicon import IRREGULAR

_PAST_OF = dict(
    map(
        str.split,
        """been was, begun began, bitten bit, broken broke, chosen chose, done did, drawn drew, driven drove,
        drunk drank, eaten ate, fallen fell, flown flew, forgotten forgot, given gave, gone went, gotten got,
        grown grew, hidden hid, known knew, ridden rode, seen saw, shown showed, spoken spoke, stolen stole,
        sung sang, swum swam, taken took, thrown threw, woken woke, worn wore, written wrote""".split(","),
    )
)
_IRREGULAR_PAST = {base: form for form, base in reversed(IRREGULAR.items()) if not form.endswith("s")} | {
    verb: verb for verb in "bet cost cut hit hurt let put quit read set shut split spread".split()
}

# The first of each line is the name. These are not in the ontology, whose predicates are states with rules.
_SAME_MEANING = """
    visited went_to was_to was_at traveled_to travelled_to flew_to drove_to toured stayed_in stayed_at
    agreed_to agreed_on agreed committed_to
    allocated budgeted earmarked dedicated devoted
    declined rejected refused turned_down
    rescheduled rescheduled_from rescheduled_to postponed delayed pushed_back
    shared shared_with passed_on
    analyzed analysed assessed evaluated
    attended took_part_in participated_in
    met met_with met_up_with caught_up_with ran_into bumped_into had_lunch_with had_dinner_with had_coffee_with
    talked_to talked_with spoke_to spoke_with chatted_with chatted_to consulted consulted_with
    discussed talked_about spoke_about debated
    recommended suggested advised proposed urged suggestion recommendation advice
    recommends suggests advises proposes urges
    finished completed wrapped_up finalized finalised
    started began commenced kicked_off initiated took_up
    received got obtained secured gained
    spent paid paid_out forked_out shelled_out
    bought purchased
    booked reserved scheduled
    made created produced built constructed developed designed crafted
    wrote drafted authored composed
    set_up installed configured established
    added integrated incorporated included
    removed deleted
    changed modified adjusted altered updated revised edited
    increased raised boosted upped
    reduced cut lowered decreased trimmed cut_down
    improved enhanced optimized optimised refined
    fixed repaired mended resolved solved
    sent emailed mailed submitted
    gave gifted donated
    helped assisted supported helped_with assisted_with
    tried tried_out experimented_with
    reviewed checked examined inspected double_checked re_examined proofread critiqued
    learned learnt learned_about
    reached achieved attained hit
    organized organised hosted arranged held
    chose picked selected opted_for decided_on went_with
    published released launched
    saved set_aside put_away put_aside
    practiced practised rehearsed
    aims_for aims_at targets
    needs requires
    goal target aim objective
    saves sets_aside puts_aside puts_away
    pays spends
    fears is_afraid_of is_scared_of is_terrified_of afraid_of scared_of terrified_of
    worries_about is_worried_about worried_about concerned_about anxious_about nervous_about stressed_about
    practices practises
    tracks monitors logs
"""


def simple_past(verb: str) -> str:
    """Return "wrote" for "written", and any other word as it is."""
    return _PAST_OF.get(verb, verb)


def past_tense(base: str) -> str:
    if found := _IRREGULAR_PAST.get(base):
        return found
    if re.search(r"[^aeiou]y$", base):
        return base[:-1] + "ied"
    doubles = re.fullmatch(r"[^aeiou]*[aeiou][^aeiouwxy]|.*(?:mit|fer)", base)
    return base.removesuffix("e") + base[-1] * bool(doubles) + "ed"


@cache
def _families() -> dict[str, list[str]]:
    return {name: names for names in map(str.split, _SAME_MEANING.splitlines()) for name in names}


def same_meaning(predicate: str) -> list[str]:
    """Return the open predicates that mean what this one does, the usual one first."""
    return _families().get(predicate, [predicate])
