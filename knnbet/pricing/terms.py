"""The terms on which the user bets."""

from dataclasses import dataclass
from typing import get_args

from knnbet.betting.stakes import Staking
from knnbet.betting.value import Side
from knnbet.forecast.settings import check_choice
from knnbet.matches.books import BOOK_NAMES
from knnbet.matches.spelling import key


@dataclass(frozen=True)
class Terms:
    """`commission` is the rate given with this question, and `usual_commission` one given once."""

    side: Side = "back"
    books: tuple[str, ...] = ()
    commission: float | None = None
    usual_commission: float | None = None
    staking: Staking | None = None

    def __post_init__(self) -> None:
        check_choice("side", self.side, get_args(Side))

    @property
    def takes_the_best_of_many(self) -> bool:
        """Whether each price is the best of more books than an account can keep up."""
        known = [BOOK_NAMES.get(key(name)) for name in self.books]
        return len(known) >= _MANY_BOOKS or any(book and book.kind == "best" for book in known)


_MANY_BOOKS = 4
