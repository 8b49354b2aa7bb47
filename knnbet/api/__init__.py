"""The Python interface. Each function takes paths or DataFrames, and prints nothing."""

import datetime as dt
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Unpack

from knnbet.api.filters import filtered
from knnbet.api.keywords import (
    ForecastOptions,
    Options,
    ReadOptions,
    ScoreOptions,
    check_known,
    odds_taken_of,
    one_target,
    reading_of,
    settings_of,
    several,
    terms_of,
)
from knnbet.api.listing import with_listing
from knnbet.api.loading import history_from
from knnbet.api.question import Question, Typed, typed_state
from knnbet.api.scored import Scoring
from knnbet.api.timing import with_timing
from knnbet.betting import odds
from knnbet.errors import UsageError
from knnbet.forecast.engine import Progress
from knnbet.forecast.settings import parse_features
from knnbet.matches.books import BOOK_NAMES, BOOKS
from knnbet.matches.finding import with_known_dates, with_known_names
from knnbet.matches.names import column_key
from knnbet.matches.spelling import key
from knnbet.matches.table import Fixtures, History
from knnbet.messages import did_you_mean, listed, option, quoted
from knnbet.pricing.prediction import Prediction, predict_one
from knnbet.pricing.sheet import bet_sheet
from knnbet.pricing.terms import Terms
from knnbet.reading.dates import typed_day
from knnbet.reading.fixtures import read_fixtures, upcoming
from knnbet.reading.inputs import Source

if TYPE_CHECKING:
    import pandas as pd

    from knnbet.evaluation.backtesting import Backtest
    from knnbet.evaluation.tuning import Tuning

Date = str | dt.date | None


def load(history: "Source | History | None" = None, **options: Unpack[ReadOptions]) -> History:
    """Read files, folders or DataFrames once, to pass to the other functions.

    With no argument, this reads KNNBET_HISTORY, or else what `knnbet fetch` downloaded.
    """
    check_known(options, ReadOptions)
    return history_from(history, reading_of(options))


def predict(
    history: "Source | History | None" = None,
    *,
    home: str | None = None,
    away: str | None = None,
    league: str | None = None,
    date: Date = None,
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
    minute: int | str | None = None,
    score: str | None = None,
    values: Mapping[str, float | str] | None = None,
    stake: Typed = None,
    **options: Unpack[Options],
) -> Prediction:
    """Forecast one match and value the price. Raises if it cannot.

    If the match is among the history's fixtures, what is not given here is taken from there.
    """
    check_known(options, Options)
    settings, terms, reading = settings_of(options), terms_of(options), reading_of(options)
    if stake is not None and terms.staking:
        raise UsageError(f"give {option('stake')} or {option('bankroll')}, not both")
    if price is not None and lay_price is not None and terms.side == "lay":
        raise UsageError(f"to lay, give {option('price')} or {option('lay_price')}, not both")
    book = None
    if terms.books and any(typed is not None for typed in (price, back_price, lay_price)):
        book, terms = _whose_price(terms), replace(terms, books=())
    values = {} if values is None else {str(name): x for name, x in values.items()}
    if values and not settings.with_model().features:
        settings = replace(settings, features=parse_features(list(values)))
    question = Question(
        home=home, away=away, league=league, date=date, values=values,
        price=price, book=book, back_price=back_price, lay_price=lay_price,
        home_odds=home_odds, draw_odds=draw_odds, away_odds=away_odds,
        over_odds=over_odds, under_odds=under_odds, btts_odds=btts_odds, no_btts_odds=no_btts_odds,
        handicap=handicap, home_ah_odds=home_ah_odds, away_ah_odds=away_ah_odds,
        minute=minute, score=score,
    )  # fmt: skip
    targets = [*map(question.target_name, several(options.get("target")))] or [settings.target_name]
    fixture = question.fixture(targets, reading.dates)
    amount = 1.0 if stake is None else odds.parse_amount(stake, option("stake"))
    past, told, now = history_from(history, reading), odds_taken_of(options), dt.datetime.now()
    fixture = with_known_dates(past, with_known_names(past, fixture))
    fixture = with_listing(past, fixture, date is not None, terms.books, told, now)
    answer = predict_one(past, with_timing(fixture, told, now), targets, settings, terms, amount)
    used = set(map(column_key, answer.features))
    if unused := [name for name in values if column_key(name) not in used]:
        raise UsageError(
            f"{quoted(unused[0])} has a value but is not one of the features, "
            f"{listed(answer.features)}. "
            f"Add {option('features', unused[:1])}"
        )
    return answer


def _whose_price(terms: Terms) -> str:
    """The book that a typed price is from."""
    name, *others = terms.books
    book = BOOK_NAMES.get(key(name))
    if others:
        raise UsageError(f"a price that you give is one book's. Name just one in {option('books')}")
    if book is None:
        offer = did_you_mean(name, (each.name for each in BOOKS.values()))
        raise UsageError(
            f"knnbet does not know the book {quoted(name)}.{offer} Leave it out, and for a "
            f"bookmaker's price add {option('commission', 0)}"
        )
    if terms.side == "lay" and book.kind != "exchange":
        raise UsageError(f"{book.name} is not an exchange, so it takes no lays")
    return book.name


def score(
    fixtures: "Source | None" = None,
    history: "Source | History | None" = None,
    *,
    progress: Progress | None = None,
    **options: Unpack[ScoreOptions],
) -> "pd.DataFrame":
    """One row for each fixture and target, in order.

    One that cannot be forecast has its reason in `note`.
    A DataFrame's index is kept. Without `fixtures`, this scores the history's own matches from
    today on.
    """
    return scoring(fixtures, history, progress, options).to_frame(fixtures)


def scoring(
    fixtures: "Source | None",
    history: "Source | History | None",
    progress: Progress | None,
    options: ScoreOptions,
) -> Scoring:
    """What `score` does, short of loading pandas."""
    check_known(options, ScoreOptions)
    settings, terms, reading = settings_of(options), terms_of(options), reading_of(options)
    given = None if fixtures is None else read_fixtures(fixtures, reading)
    past = history_from(history, reading, given.as_written if given else ())
    given = given or upcoming(past)
    timed = _as_asked(past, given.fixtures, options)
    targets, claimed = several(options.get("target")), several(options.get("probability"))
    sheet = bet_sheet(past, timed, targets, settings, terms, progress, claimed)
    leagues, days = several(options.get("leagues")), several(options.get("days"))
    return Scoring.of(filtered(sheet, leagues, days, reading.dates), past, given)


def backtest(
    history: "Source | History | None" = None,
    *,
    start: Date = None,
    end: Date = None,
    minute: int | str | None = None,
    compare: str | Sequence[str] | None = None,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> "Backtest":
    """Forecast every past match from `start` to `end` as of its own date, and judge the results."""
    from knnbet.evaluation.backtesting import run_backtest
    from knnbet.evaluation.replay import Period

    check_known(options, Options)
    settings, terms, reading = settings_of(options), terms_of(options), reading_of(options)
    one_target(options, "backtest")
    period = Period(
        None if start is None else typed_day(start, "start", reading.dates),
        None if end is None else typed_day(end, "end", reading.dates),
        None if minute is None else typed_state(minute, "0-0").minute,
        late=odds_taken_of(options) == "late",
    )
    past = history_from(history, reading)
    return run_backtest(past, settings, terms, period, several(compare), progress)


def tune(
    history: "Source | History | None" = None,
    *,
    until: Date = None,
    progress: Progress | None = None,
    **options: Unpack[ForecastOptions],
) -> "Tuning":
    """Choose settings on the matches before `until`. The result's `model` serves as `model=`."""
    from knnbet.evaluation.tuning import run_tuning

    check_known(options, ForecastOptions)
    one_target(options, "tune")
    settings, reading = settings_of(options), reading_of(options)
    day = None if until is None else typed_day(until, "until", reading.dates)
    return run_tuning(history_from(history, reading), settings, day, progress)


def _as_asked(history: History, fixtures: Fixtures, options: Options) -> Fixtures:
    """With the history's own names and dates, and the time at which their odds were taken."""
    known = with_known_dates(history, with_known_names(history, fixtures))
    return with_timing(known, odds_taken_of(options), dt.datetime.now())
