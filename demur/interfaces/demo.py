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

    def say(self, text: str) -> None:
        self._turns += 1
        click.echo(f'  Ada: "{text}"')
        receipt = self.memory.add(text, id=f"m{self._turns}")
        for claim in receipt.claims:
            notes = ", ".join(filter(None, [claim.status.value, interval(claim)]))
            click.echo(f"    + {claim.subject} -{claim.predicate}-> {claim.object} {dim(f'({notes})')}")

    def ask(self, question: str, known_at: str | None = None) -> None:
        click.echo(f"  recall({question!r}{f', known_at={known_at!r}' if known_at else ''})")
        for line in recall_lines(self.memory.recall(question, known_at=known_at, limit=1)):
            click.echo(f"    {line}")


def play() -> None:
    story = _Story()
    with story.memory as memory:
        story.chapter("1. Facts are learned", "2024-01-10")
        story.say("I live in Berlin. I was born in Porto.")
        story.ask("Where do I live?")

        story.chapter("2. A move is a change, not a conflict", "2024-06-01")
        story.say("I moved to Lisbon in March.")
        story.ask("Where do I live?")

        story.chapter("3. A contradiction is withheld", "2024-07-15")
        story.say("I was born in Braga.")
        story.ask("Where was I born?")

        story.chapter("4. A person settles it", "2024-07-16")
        [conflict] = memory.conflicts()
        kept = conflict.claims[0]
        click.echo(f"  resolve(keep={kept.object}, reason='checked her passport')")
        memory.resolve(conflict.id, keep=kept.id, reason="checked her passport")
        story.ask("Where was I born?")

        story.chapter("5. The past is still there, on both clocks", "2024-08-01")
        story.ask("Where did I live in February 2024?")
        story.ask("Where do I live?", known_at="2024-05-01")
        click.echo(dim("    In May she had moved, but had not yet said so."))
