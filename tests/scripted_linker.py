class Script:
    """A linker that knows a few pairs, each by a word of the earlier fact and one of the later. All else stands."""

    name = "script"

    def __init__(self, *rules):
        self.rules = list(rules)
        self.asked = []

    def judge(self, pairs):
        self.asked += pairs
        return [
            next(
                (
                    (outcome, score)
                    for old, new, outcome, score in self.rules
                    if old in p.earlier.words and new in p.later.words
                ),
                ("stands", 0.0),
            )
            for p in pairs
        ]
