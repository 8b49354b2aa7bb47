"""The one road that every forecast takes: the market, its correction, and the scorelines.

A selection is forecast by the first of these that can answer for a fixture:

1. its own market, corrected by the neighbours;
2. the match's scorelines, which are drawn from those corrected markets and so agree with them;
3. the neighbours' plain count.

Features that the user names, and the plain method, apply to the target alone and skip the second.
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np

from knnbet.arrays import Flags, Floats, Ints
from knnbet.betting.margin import logit
from knnbet.errors import DataError
from knnbet.features import markets
from knnbet.forecast import agreement, by_scorelines, engine
from knnbet.forecast.cautions import unknown_sides
from knnbet.forecast.disagreements import disagreements, other_outcomes_price
from knnbet.forecast.engine import Progress
from knnbet.forecast.fair_market import FairMarket
from knnbet.forecast.forecasts import Forecast
from knnbet.forecast.notes import Note, Remark
from knnbet.forecast.offer import Offer
from knnbet.forecast.plan import Plan
from knnbet.forecast.recipes import named_features
from knnbet.forecast.scorelines import Markets, Nearest, forecast_scorelines
from knnbet.forecast.settings import Settings
from knnbet.forecast.targets import Target, event_of
from knnbet.forecast.targets.priced import OUTCOMES, Outcome
from knnbet.matches.books import OWN, market_of
from knnbet.matches.table import Fixtures, History

_NEEDS_SCORELINES = (
    "a handicap on the goals to come needs scorelines. Give the result's odds from before "
    "kick-off, with the default method"
)


class Forecaster:
    """Forecasts some targets of some fixtures, given the prices on offer for each."""

    def __init__(
        self,
        history: History,
        fixtures: Fixtures,
        settings: Settings,
        offers: Mapping[Target, Offer],
        progress: Progress | None = None,
    ) -> None:
        self._history, self._fixtures, self._settings = history, fixtures, settings
        self._targets, self._progress = list(offers), progress
        self._offers = {target.name: offer for target, offer in offers.items()}
        self._corrected: dict[str, Forecast] = {}
        chosen = settings.with_model()
        self._is_default = not named_features(history, chosen) and chosen.method != "plain"

    def forecasts(self) -> list[Forecast]:
        found = [self._by_own_market(target) for target in self._targets]
        if self._is_default:
            found = by_scorelines.completed(self._history, found, lambda: self._markets)
            found = [self._wary_of_unknown_sides(forecast) for forecast in found]
        found = [self._with_plain_counts(forecast) for forecast in found]
        place_of = {target.name: place for place, target in enumerate(self._targets)}
        places = [place_of[outcome.name] for outcome in OUTCOMES if outcome.name in place_of]
        if len(places) == len(OUTCOMES):
            result = agreement.adding_up_to_one([found[p] for p in places], self._is_default)
            for place, outcome in zip(places, result, strict=True):
                found[place] = outcome
        faulty = disagreements(self._history, self._fixtures)
        return [
            replace(each, disagreements=[*faulty, *other_outcomes_price(each.market)])
            for each in found
        ]

    def grids(self, rows: Ints) -> Floats:
        """The chance of each number of goals to come, shape (rows, home, away), or NaN."""
        grids = forecast_scorelines(self._history, self._markets.take(rows), [], True).grids
        assert grids is not None
        return grids

    def nearest(self, forecast: Forecast) -> dict[int, Nearest]:
        """The neighbours behind one of the forecasts, by the row of each fixture that has any."""
        history, market = self._history, forecast.market
        plan = Plan(history, self._fixtures, forecast.target, market, forecast.jobs, {})
        found = dict(engine.nearest(plan))
        for row in np.flatnonzero(forecast.answered).tolist():
            if row not in found:
                scorelines = forecast_scorelines(history, self._markets.take(np.array([row])), [])
                found |= {row: scorelines.nearest} if scorelines.nearest else {}
        return found

    def _market(self, target: Target) -> FairMarket:
        offer = self._offers.get(target.name) or Offer.none(len(self._fixtures))
        return FairMarket(self._history, self._fixtures, target.selection, offer, self._is_default)

    def _by_own_market(self, target: Target) -> Forecast:
        if self._is_default and isinstance(target, Outcome) and target.selection != "home":
            place = [outcome.name for outcome in OUTCOMES].index(target.name)
            return replace(self._result[place], target=target)
        return replace(self._corrected_market(target), target=target)

    def _corrected_market(self, target: Target) -> Forecast:
        """The anchored forecast, for the fixtures that can have one."""
        if target.name not in self._corrected:
            market = self._market(target)
            asked = ~np.isnan(market.probability) & ~self._fixtures.filled("minute")
            if self._is_default and not isinstance(target, Outcome):
                # Scorelines are the better guide to a handicap, and better than a lone price.
                is_weak = market.lone | (not target.is_on_goals)
                asked &= ~(is_weak & by_scorelines.has_result(self._fixtures))
            plan = Plan.of(self._history, target, market, self._settings, asked, "anchored")
            self._corrected[target.name] = engine.forecast(plan, self._progress)
        return self._corrected[target.name]

    @cached_property
    def _result(self) -> list[Forecast]:
        """Home, draw and away from their own markets, adding up to one where all three have one."""
        return agreement.adding_up_to_one([self._corrected_market(each) for each in OUTCOMES])

    @cached_property
    def _markets(self) -> Markets:
        """What is known of each fixture when its scorelines are drawn up."""
        # The first side of a market stands for it, unless the other has a pair of prices.
        listed = markets.priced_selections(self._fixtures)
        paired = [t.subject for t in self._targets if t.selection and self._market(t).has_pair]
        lines = agreement.one_side_of_each([*(market_of(s)[0] for s in listed), *paired])
        others = [self._corrected_market(event_of(selection)) for selection in lines]
        return agreement.scoreline_markets(self._result, others)

    def _wary_of_unknown_sides(self, forecast: Forecast) -> Forecast:
        rows = forecast.trusted & unknown_sides(forecast.market, forecast.target)
        notes = [*forecast.notes, Note.where(rows, Remark.UNKNOWN_SIDES)]
        return replace(forecast, trusted=forecast.trusted & ~rows, notes=notes)

    def _with_plain_counts(self, forecast: Forecast) -> Forecast:
        if forecast.answered.all() and len(self._fixtures):
            return forecast
        target, market = forecast.target, forecast.market
        # A count of earlier matches is of their final scores.
        uncounted = np.flatnonzero(market.offer.on_later_goals & ~forecast.answered).tolist()
        asked = ~forecast.answered & ~market.offer.on_later_goals
        try:
            plan = Plan.of(self._history, target, market, self._settings, asked)
            plan.faults.update(dict.fromkeys(uncounted, _NEEDS_SCORELINES))
        except DataError as error:
            if not forecast.answered.any() and (len(self._targets) == 1 or target.of_result):
                raise
            # What the history lacks for these rows must not stop the others from being forecast.
            faults = dict.fromkeys(np.flatnonzero(~forecast.answered).tolist(), str(error))
            faults |= target.faults_in(self._history, self._fixtures, ~forecast.answered)
            plan = Plan(self._history, self._fixtures, target, market, [], faults)
        counted = engine.forecast(plan, self._progress)
        if self._is_default and not isinstance(target, Outcome):
            has_match_odds = markets.has_prices(self._history, OWN, "home")
            counted = _with_market_alone(counted, has_match_odds | ~market.lone)
        return forecast.completed_by(counted)


def _with_market_alone(counted: Forecast, among: Flags) -> Forecast:
    """A selection's own price is better than a count, even where nothing can correct it."""
    market, count = counted.market.probability, counted.before_offers
    rows: Flags = among & counted.answered & ~np.isnan(market) & ~counted.in_play
    if not rows.any():
        return counted
    alone = Forecast(
        counted.target,
        counted.market,
        count.around(logit(market), np.full(len(rows), agreement.UNCORRECTED_ERROR)),
        method=np.where(rows, "anchored", "").astype(object),
        trusted=np.zeros(len(rows), bool),
        notes=[Note.where(rows, Remark.UNCORRECTED, counted.target.name)],
    )
    return replace(alone.completed_by(counted), explanation=counted.explanation, jobs=counted.jobs)
