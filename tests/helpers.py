def values(memory, predicate=None, subject=None, **options):
    """Return the objects of the affirmative claims that pass the gate, sorted."""
    return sorted(c.object for c in memory.claims(subject, predicate, **options) if not c.negated)


def shown(result):
    """Return all the text that a recall would put before a model."""
    return " ".join([result.context, *(hit.text for hit in result.hits)])


def say(memory, *turns, **options):
    """Add turns written as "TIME text", under the ids t1, t2 and so on."""
    for number, turn in enumerate(turns, 1):
        at, text = turn.split(" ", 1)
        receipt = memory.add(text, id=f"t{number}", at=at, **options)
    return receipt


def user(text, **fields):
    return {"role": "user", "content": text, **fields}


def assistant(text, **fields):
    return {"role": "assistant", "content": text, **fields}


def tool(text, **fields):
    return {"role": "tool", "content": text, **fields}
