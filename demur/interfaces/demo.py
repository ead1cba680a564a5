"""`demur demo`: a short story, computed live on a store in memory."""

from datetime import UTC, datetime

import click

from demur import Memory
from demur.interfaces.terminal import dim, interval, recall_lines


class _Story:
    """Plays turns on their own dates, so that record time follows the story too."""

    def __init__(self) -> None:
        self.today = datetime(2024, 1, 10, tzinfo=UTC)
        self.memory = Memory(user="Ada", clock=lambda: self.today)
        self._turns = 0

    def chapter(self, title: str, day: str) -> None:
        self.today = datetime.fromisoformat(day).replace(tzinfo=UTC)
        click.echo(f"\n{click.style(title, bold=True)} {dim(day)}")

    def say(self, text: str, answers: str | None = None) -> None:
        self._turns += 1
        click.echo(f'  Ada: "{text}"')
        receipt = self.memory.add(text, id=f"m{self._turns}", answers=answers)
        for claim in receipt.claims:
            notes = ", ".join(filter(None, [claim.status.value, interval(claim)]))
            click.echo(f"    + {claim.subject} -{claim.predicate}-> {claim.object} {dim(f'({notes})')}")
        for link in self.memory.links("all"):
            if link.later.evidence[-1].source_id in receipt.sources:
                click.echo(f"    ~ {link.relation}: {link.earlier.text} {dim(f'({link.status}, {link.score:.0%})')}")

    def ask(self, question: str, known_at: str | None = None, limit: int = 1) -> None:
        click.echo(f"  recall({question!r}{f', known_at={known_at!r}' if known_at else ''})")
        for line in recall_lines(self.memory.recall(question, known_at=known_at, limit=limit)):
            click.echo(f"    {line}")


def play() -> None:
    story = _Story()
    with story.memory as memory:
        story.chapter("1. Facts are picked out of talk", "2024-01-10")
        story.say("hiya. i live in Berlin, rent is 950 a month, can u make me a budget")
        story.say("visa form question. I was born in Porto, does that go under place of origin?")
        story.ask("How much is my rent?")

        story.chapter("2. A change ends the old value, however it is worded", "2024-06-01")
        story.say("ugh, landlord just put the rent up to 1100")
        story.ask("How much is my rent?", limit=3)
        story.say("so that's it, I moved to Lisbon last week. where do ppl buy cheap curtains")
        story.ask("Where do I live?")

        story.chapter("3. A contradiction is withheld", "2024-07-15")
        story.say("bank wants my details. I was born in Braga, is that enough for them?")
        story.ask("Where was I born?")

        story.chapter("4. A person settles it", "2024-07-16")
        story.say("Braga was a typo", answers=memory.conflicts()[0].id)
        story.ask("Where was I born?")

        story.chapter("5. The past is still there, on both clocks", "2024-08-01")
        story.ask("Where did I live in February 2024?")
        story.ask("Where do I live?", known_at="2024-05-30")
        click.echo(dim("    By then she had moved, but had not yet said so."))
