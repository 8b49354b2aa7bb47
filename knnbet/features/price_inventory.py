"""What a history's lists of prices hold, for `check`."""

from dataclasses import dataclass

from knnbet.matches.books import listed_book
from knnbet.matches.omissions import Omission
from knnbet.matches.table import SIDES, History
from knnbet.messages import counted


@dataclass(frozen=True)
class PriceInventory:
    """All the `lists` are counted, but of a series of snapshots only the newest is read."""

    lists: int
    read: int
    prices: int
    matches: int
    books: int

    def __str__(self) -> str:
        which = f"; in the {self.read:,} not since replaced" if self.read < self.lists else ""
        return (
            f"{counted(self.lists, 'list')} of prices{which}: {counted(self.prices, 'price')} "
            f"on {counted(self.matches, 'match')} from {counted(self.books, 'book')}"
        )


def price_inventory(history: History) -> tuple[PriceInventory, list[Omission]]:
    sources = history.price_lists()
    newest = {source.series or place: source for place, source in enumerate(sources)}
    lists = [source.read() for source in newest.values()]
    priced = [prices.take(prices.filled("price").nonzero()[0]) for prices in lists]
    matches = {row for p in priced for row in zip(p.days, *map(p.texts, SIDES), strict=True)}
    books = {listed_book(name) for prices in priced for name in prices.categories("book").used}
    found = PriceInventory(
        len(sources), len(lists), sum(map(len, priced)), len(matches), len(books)
    )
    return found, [omission for prices in lists for omission in prices.omissions]
