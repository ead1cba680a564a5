"""Every number that ranking uses. Scores are on the scale of a cosine similarity."""

# The arms. Keyword scores are the share of the query's weight that a text covers.
KEYWORD = 0.8
GRAPH = 0.3
FACT = 0.9  # a turn's similarity is at least this share of that of its best fact
TELLTALE = 0.6  # the share of a term's weight for a word that only tells of it: "epipen", for "allergic"
BM25_SATURATION = 0.9
BM25_LENGTH = 0.3

# A conversation's structure: the share of a turn's score that reaches the turns around it.
TO_REPLY = 0.5  # from a question to the turn after it
TO_NEIGHBOUR = 0.25  # to the turns just before and after, and half of that one turn further
TO_CONVERSATION = 0.4  # from a conversation's best turn to all its others
ALONE = 1.5 * TO_NEIGHBOUR + TO_CONVERSATION  # what these come to for a turn that has no neighbours

NAMED_SPEAKER = 0.3
SAID_AT_THE_TIME = 0.4
SUBSTANCE = 0.1  # for each e-fold in a turn's length, up to FULL_LENGTH content words
FULL_LENGTH = 30
ASKS = 0.05  # taken off a turn that ends in a question
FITTING_ANSWER = 0.15  # for a turn with a time or a number, when the query asks for one

# Claims.
CLAIM_TO_TURN = 0.5  # the share of a claim's lead over its turn that the turn makes up
WHOLE_QUESTION = 0.8  # the coverage at which a claim goes before its turn
PAIRED = 3  # among the first so many hits, a claim and its turn may both have a place
HOP = 0.12  # taken off for each step beyond the first
STANDING = 0.04  # for corroboration, and twice that for confirmation
PAST = 0.15  # for a claim that is over, when the question looks back
FADED = 0.3  # the most that a passing state loses with age
FADE_DAYS = 30

# What is relevant at all. A text needs one of the first two, and a hit needs SHARE_OF_BEST.
MIN_SIMILARITY = 0.33
MIN_COVERAGE = 0.3
SHARE_OF_BEST = 0.4
CARRIED = 0.7  # the share of the best match that a turn needs, together with its context
MIN_CLAIM_SIMILARITY = 0.42
MIN_PIECE = 0.25  # the match from which one fact of a passage bears on the query
PIECE_SHARE = 0.6  # and the share that it needs of the match of the passage's best
MIN_INSTRUCTION = 0.28  # the match from which a standing instruction fits a question
INSTRUCTIONS = 2  # the most that are sure of a place for that
GUESSES = 3  # the most hits that are brought along only because they might be updates

DUPLICATE = 0.95  # the similarity above which two passages are one
RERANKER = 0.03  # for each unit of the cross-encoder's logit
