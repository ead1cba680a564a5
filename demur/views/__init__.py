"""What people and tools see of a memory: graphs, the explorer and notebook widgets."""

from demur.core.hooks import as_html, as_text
from demur.core.listing import Listing
from demur.core.results import Result
from demur.views import cards, markup, reprs

as_text.register(Result, reprs.outline)
as_html.register(Result, lambda result: markup.framed(cards.view(result)))
as_html.register(Listing, lambda items: markup.framed(cards.listing(items, items.columns)))
