"""Closed classes of English words that more than one layer needs."""

STOP_WORDS = frozenset(
    """a about after again all also am an and any are aren as at be because been before being both but by can
    could couldn did didn do does doesn doing don during each for from had hadn has hasn have haven having he
    her here hers herself him himself his how i if in into is isn it its itself just me mine more most much my
    myself no nor not now of off on once only or other our ours out over please really s she should so some
    such t tell than that the their theirs them then there these they this those through to too until up us
    very was wasn we were weren what when where which while who whom whose why will with would wouldn you your
    yours yourself""".split()
)

PREPOSITIONS = frozenset("about at by for from in of on to with".split())

ABBREVIATIONS = frozenset("mr mrs ms dr prof st mt vs e.g i.e approx jr sr u.s u.k d.c a.m p.m".split())

MONTHS = "january february march april may june july august september october november december".split()

NUMBER_WORDS = {
    word: value
    for values, names in (
        (range(10), "zero one two three four five six seven eight nine"),
        (range(10, 20), "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"),
        (range(20, 100, 10), "twenty thirty forty fifty sixty seventy eighty ninety"),
    )
    for value, word in zip(values, names.split(), strict=True)
}

# Inflections that a stemmer cannot undo.
IRREGULAR = {
    form: base
    for base, *forms in map(
        str.split,
        """become became, begin began begun, break broke broken, bring brought, build built, buy bought,
        catch caught, child children, choose chose chosen, come came, die died dying, do did does done,
        draw drew drawn, drink drank, drive drove driven, eat ate eaten, feel felt, find found, fly flew flown,
        get got gotten, give gave given, go went gone goes, grow grew grown, have has had, hear heard,
        hold held, keep kept, know knew known, lead led, leave left, lose lost, make made, man men, meet met,
        pay paid, ride rode ridden, run ran, say said, see saw seen, sell sold, send sent, sing sang sung,
        sleep slept, speak spoke spoken, spend spent, swim swam, take took taken, teach taught, tell told,
        think thought, throw threw thrown, wear wore worn, wife wives, win won, woman women,
        write wrote written, child kid kids, mother mom mum mommy, father dad daddy, favorite favourite,
        color colour""".split(","),
    )
    for form in forms
}

# States that exclude each other. Each pair is (one side, the other), and a side may have synonyms.
ANTONYMS = [
    (tuple(left.split()), tuple(right.split()))
    for left, right in (
        pair.split("/")
        for pair in """enabled/disabled, on/off, up/down, open/closed shut, online/offline, active/inactive,
        running/stopped paused, locked/unlocked, public/private, healthy/unhealthy, passing/failing broken,
        available/unavailable, valid/invalid, approved/rejected denied, allowed/forbidden, required/optional,
        paid/unpaid, complete finished/incomplete unfinished, encrypted/unencrypted, alive/dead,
        married/single unmarried divorced, employed/unemployed jobless, tall/short, rich wealthy/poor,
        left-handed/right-handed, introverted shy/extroverted outgoing, introvert/extrovert,
        full/empty, expensive/cheap, safe/unsafe, present/absent, awake/asleep""".split(",")
    )
]
