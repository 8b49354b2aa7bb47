"""Forecasting one match, from what the user types."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Unpack

from knnbet.api.keywords import Date, Options, Request
from knnbet.api.loading import history_from
from knnbet.api.preparing import prepared
from knnbet.api.question import Question, Typed
from knnbet.betting.odds import parse_amount
from knnbet.errors import UsageError
from knnbet.features.listed_prices import books_in_lists
from knnbet.forecast.settings import parse_features
from knnbet.matches.books import BOOKS, book_named, books_named
from knnbet.matches.names import column_key
from knnbet.matches.table import History
from knnbet.messages import did_you_mean, listed, option, quoted
from knnbet.pricing.offers import Terms
from knnbet.pricing.prediction import Prediction, predict_one
from knnbet.reading.inputs import Source


def predict(
    history: "Source | History | None" = None,
    *,
    home: str | None = None,
    away: str | None = None,
    league: str | None = None,
    date: Date = None,
    odds: Sequence[float | str] | None = None,
    home_odds: Typed = None,
    draw_odds: Typed = None,
    away_odds: Typed = None,
    over_odds: Typed = None,
    under_odds: Typed = None,
    btts_odds: Typed = None,
    no_btts_odds: Typed = None,
    handicap: Typed = None,
    home_ah_odds: Typed = None,
    away_ah_odds: Typed = None,
    price: Typed = None,
    back_price: Typed = None,
    lay_price: Typed = None,
    boost: bool = False,
    minute: int | str | None = None,
    score: str | None = None,
    values: Mapping[str, float | str] | None = None,
    stake: Typed = None,
    **options: Unpack[Options],
) -> Prediction:
    """Forecast one match and value the price. Raises if it cannot.

    If the match is among the history's fixtures, what is not given here is taken from there.
    """
    asked = Request.of(options, Options)
    settings, terms, reading = asked.settings, asked.terms, asked.reading
    if stake is not None and terms.staking:
        raise UsageError(f"give {option('stake')} or {option('bankroll')}, not both")
    if price is not None and lay_price is not None and terms.side == "lay":
        raise UsageError(f"to lay, give {option('price')} or {option('lay_price')}, not both")
    if odds is not None:
        if len(odds) != 3 or any(typed is not None for typed in (home_odds, draw_odds, away_odds)):
            raise UsageError(
                f"{option('odds')} takes three prices, for home, draw and away, in place of "
                f"{option('home_odds')} and its like"
            )
        home_odds, draw_odds, away_odds = odds
    if boost and price is None:
        raise UsageError(f"{option('boost')} marks a price as a promotion. Give {option('price')}")
    past, book = history_from(history, reading), None
    if terms.books and any(typed is not None for typed in (price, back_price, lay_price)):
        book, terms = _whose_price(past, terms), replace(terms, books=(), are_usual_books=True)
    values = {} if values is None else {str(name): x for name, x in values.items()}
    if values and not settings.with_model().features:
        settings = replace(settings, features=parse_features(list(values)))
    question = Question(
        home=home, away=away, league=league, date=date, values=values,
        price=price, book=book, back_price=back_price, lay_price=lay_price,
        home_odds=home_odds, draw_odds=draw_odds, away_odds=away_odds,
        over_odds=over_odds, under_odds=under_odds, btts_odds=btts_odds, no_btts_odds=no_btts_odds,
        handicap=handicap, home_ah_odds=home_ah_odds, away_ah_odds=away_ah_odds,
        boost=boost, minute=minute, score=score,
    )  # fmt: skip
    amount = 1.0 if stake is None else parse_amount(stake, option("stake"))
    targets = [question.target_name(past, text) for text in asked.targets] or [settings.target_name]
    asked = replace(asked, targets=tuple(targets), settings=replace(settings, target=targets[0]))
    typed = question.fixture(past, targets, reading.dates)
    fixture = prepared(past, typed, asked.odds_taken, asked.selection(past))
    if fixture.faults:
        raise UsageError(fixture.faults[0])
    answer = predict_one(past, fixture, targets, settings, terms, amount)
    used = set(map(column_key, answer.features))
    if unused := [name for name in values if column_key(name) not in used]:
        raise UsageError(
            f"{quoted(unused[0])} has a value but is not one of the features, "
            f"{listed(answer.features)}. "
            f"Add {option('features', unused[:1])}"
        )
    return answer


def _whose_price(history: History, terms: Terms) -> str | None:
    """The book that a typed price is from. Of several usual ones, it could be any."""
    name, *others = terms.books
    if others and terms.are_usual_books:
        return None
    if others:
        raise UsageError(f"a price that you give is one book's. Name just one in {option('books')}")
    book = book_named(name) or next(iter(books_named(name, books_in_lists(history))), None)
    if book is None and terms.are_usual_books:
        return name
    if book is None:
        offer = did_you_mean(name, (each.name for each in BOOKS.values()))
        raise UsageError(
            f"knnbet does not know the book {quoted(name)}.{offer} Leave it out, and for a "
            f"bookmaker's price add {option('commission', 0)}"
        )
    if terms.side == "lay" and book.kind != "exchange":
        if terms.are_usual_books:
            return None
        raise UsageError(f"{book.name} is not an exchange, so it takes no lays")
    return book.name
