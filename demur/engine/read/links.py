"""links()."""

from collections.abc import Iterable
from datetime import datetime

from demur.adjudication.outlook import Beliefs
from demur.core.beliefs import Bond
from demur.core.errors import choice
from demur.core.listing import Listing
from demur.core.records import Certainty
from demur.core.results import Link, LinkStatus
from demur.engine.runtime.presenter import Presenter, at_present
from demur.engine.runtime.session import Session


def listed(bonds: Iterable[Bond], outlook: Beliefs) -> list[Bond]:
    """Return the links that people are shown: those that have an effect, and those that someone has dismissed."""
    return [b for b in bonds if b.certainty is Certainty.DISMISSED or (b.binds and outlook.is_followed(b))]


def links(session: Session, status: str, known_at: datetime | None) -> Listing[Link]:
    wanted = None if status == "all" else choice(LinkStatus, status, "status")
    with session.reading(known_at) as reader:
        found = [
            (
                bond.later[0].saying,
                bond.link.id,
                Presenter(outlook, at_present(reader.now), session.principal.user).link(bond),
            )
            for outlook in reader.outlooks
            for bond in listed(outlook.all_bonds(), outlook)
            if wanted is None or wanted.value == bond.certainty.value
        ]
    return Listing(Link, (link for *_, link in sorted(found, key=lambda item: item[:2])))
