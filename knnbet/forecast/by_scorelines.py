"""Forecasts of selections from their matches' scorelines."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from knnbet.arrays import Flags, Floats, Ints
from knnbet.betting.selections import handicap_of
from knnbet.features import form, markets
from knnbet.forecast.cautions import on_market, on_reading
from knnbet.forecast.estimates import Estimates
from knnbet.forecast.fair_market import Implied
from knnbet.forecast.forecasts import Explanation, Forecast
from knnbet.forecast.notes import Note, Remark, earlier_matches
from knnbet.forecast.scorelines import Markets, Nearest, Scorelines, forecast_scorelines
from knnbet.forecast.targets.priced import Event, MainHandicap, Outcome
from knnbet.matches.books import HANDICAP_MARKET, RESULT_MARKET
from knnbet.matches.states import HALF_TIME
from knnbet.matches.table import Fixtures, History

_FEW_IN_PLAY = 100  # Earlier matches with the same lead.


def completed(
    history: History, forecasts: list[Forecast], known: Callable[[], Markets]
) -> list[Forecast]:
    """Fill the forecasts' gaps from one set of scorelines. `known` is called only if need be."""
    wanted = [_wanted(history, forecast) for forecast in forecasts]
    by_any: dict[str, Flags] = {}
    for selection, asked in (pair for each in wanted for pair in each.items()):
        by_any[selection] = by_any.get(selection, False) | asked
    asked = np.array(list(by_any.values()))
    rows = np.flatnonzero(asked.any(axis=0))
    if not len(rows):
        return forecasts
    scorelines = forecast_scorelines(
        history, known().take(rows), list(by_any), wanted=asked[:, rows]
    )
    return [
        _with_scorelines(forecast, each, scorelines, rows) if each else forecast
        for forecast, each in zip(forecasts, wanted, strict=True)
    ]


def _wanted(history: History, forecast: Forecast) -> dict[str, Flags]:
    """The fixtures that scorelines might answer for, by the selection that each is asked about."""
    target, fixtures = forecast.target, forecast.fixtures
    gaps = ~forecast.answered & (forecast.in_play | (not isinstance(target, Outcome)))
    if not isinstance(target, Event) or not gaps.any() or not history.filled("home_goals").any():
        return {}
    gaps[[*fixtures.faults, *form.lineup(fixtures, history).faults]] = False
    gaps &= fixtures.days > history.days[history.filled("home_goals").argmax()]
    gaps &= has_result(fixtures) | target.is_on_goals
    asked = set(forecast.selections[gaps].tolist()) - set(HANDICAP_MARKET)
    return {selection: gaps & (forecast.selections == selection) for selection in sorted(asked)}


def has_result(fixtures: Fixtures) -> Flags:
    """Where there is a whole book for home, draw and away."""
    quotes = (markets.quote(fixtures, pick) for pick in RESULT_MARKET)
    whole: Flags = np.all([~np.isnan(q.probability) & ~q.lone for q in quotes], axis=0)
    return whole


def _with_scorelines(
    forecast: Forecast, wanted: dict[str, Flags], scorelines: Scorelines, rows: Ints
) -> Forecast:
    count, in_play = len(forecast.method), forecast.in_play
    figures, matched_minute = Estimates.blank(count), np.full(count, np.nan)
    decided = np.zeros(count, bool)
    matched_minute[rows] = scorelines.matched_minute
    for selection, asked in wanted.items():
        own = scorelines.estimates[selection]
        places = asked[rows] & ~np.isnan(own.probability) & (in_play[rows] | (own.neighbours > 0))
        for column, figure in zip(figures, own, strict=True):
            column[rows[places]] = figure[places]
        decided[rows[places]] = scorelines.decided[selection][places]
    figures = figures.scaled(1 / (1 - figures.push))
    answered = ~np.isnan(figures.probability)

    before_kickoff = np.where(answered & ~in_play, figures.probability, np.nan)
    error = figures.standard_error / (before_kickoff * (1 - before_kickoff))
    market = replace(forecast.market, implied=Implied(before_kickoff, error, wanted))
    has_market = has_result(forecast.fixtures) | ~np.isnan(market.of_whole_markets)
    own_forecast = Forecast(
        forecast.target,
        market,
        figures,
        method=np.where(answered, "anchored", "").astype(object),
        trusted=answered & has_market & ~in_play & ~market.contradicted,
        notes=[
            *on_reading(forecast.fixtures, forecast.target, ()),
            *on_market(market, answered & ~in_play),
            Note.where(market.contradicted, Remark.LONE_AND_SHORT),
            Note.where(~has_result(forecast.fixtures), Remark.USUAL_SIDES),
            Note.where(decided & (figures.probability == 1), Remark.ALREADY_WON),
            Note.where(decided & (figures.probability < 1), Remark.ALREADY_LOST),
            *_on_play(forecast, answered & in_play & ~decided, figures, matched_minute),
        ],
        explanation=_explained(scorelines) if answered.tolist() == [True] else None,
    )
    return replace(forecast, market=market).completed_by(own_forecast)


def _on_play(
    forecast: Forecast, rows: Flags, figures: Estimates, matched_minute: Floats
) -> Iterator[Note]:
    minute = forecast.fixtures.numbers("minute")
    yield Note.where(rows, Remark.ELEVEN_A_SIDE)
    if handicap_of(forecast.target.subject) or isinstance(forecast.target, MainHandicap):
        yield Note.where(rows & ~forecast.offer.on_later_goals, Remark.FINAL_SCORE)
    few = np.flatnonzero(rows & (figures.pool < _FEW_IN_PLAY))
    yield Note(Remark.RARE_LEAD, few, (earlier_matches(figures.pool[few]),))
    by_half_time = (matched_minute == HALF_TIME) & (minute != HALF_TIME) & (figures.pool > 0)
    yield Note.where(rows & by_half_time, Remark.BY_HALF_TIME)


def _explained(scorelines: Scorelines) -> Explanation:
    nearest = scorelines.nearest or Nearest(np.empty(0, int), np.empty(0))
    return Explanation(nearest.rows, nearest.distances, by_scorelines=True)
