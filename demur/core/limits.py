"""The largest inputs that demur takes. Anything larger is refused before any work is done."""

MAX_TURN_CHARS = 1_000_000
MAX_QUERY_CHARS = 20_000
MAX_VALUE_CHARS = 10_000
MAX_NAME_CHARS = 500
MAX_BATCH_MESSAGES = 20_000
MAX_NESTING = 16
