"""What a bettor should know about a forecast, row by row."""

from collections.abc import Iterable, Iterator

import numpy as np

from knnbet.arrays import Flags, Floats
from knnbet.features import form, markets
from knnbet.features.running import RECENT_GAMES, recent_games
from knnbet.forecast.estimates import Estimates
from knnbet.forecast.fair_market import FairMarket
from knnbet.forecast.notes import Note, Remark, earlier_matches
from knnbet.forecast.plan import Job, Plan
from knnbet.forecast.recipes import Recipe
from knnbet.forecast.targets import Target
from knnbet.matches.books import OWN, market_of, odds_column
from knnbet.matches.clubs import NONE, clubs_of
from knnbet.matches.days import day_of
from knnbet.matches.names import form_instead_of, our_name
from knnbet.matches.spelling import key
from knnbet.matches.table import Fixtures
from knnbet.messages import listed

_RARE_STATE = 100  # Matches that stood at a score.
_FAR_IN_PLAY = 1.0  # A distance, as is the next.
_FAR_FROM_ALL = 3.0
_CROWDED_FROM = 0.7  # The farthest neighbour's distance, as a share of a typical match's.
_MANY_AXES = 5
# Neighbours can stand out only from a pool of this many matches, and several times their number.
_FEWEST_TO_CHOOSE_FROM, _POOL_PER_NEIGHBOUR = 50, 3


def cautions(plan: Plan, estimates: Estimates) -> Iterator[Note]:
    faults = np.array(list(plan.faults.values()), object)
    yield Note(Remark.FAULT, np.array(list(plan.faults), int), (faults,))
    features = [name for job in plan.jobs for name in job.recipe.names]
    yield from on_reading(plan.fixtures, plan.target, features)
    by_teams = np.zeros(len(plan.fixtures), bool)
    for job in plan.jobs:
        rows = np.zeros(len(plan.fixtures), bool)
        rows[job.rows], by_teams[job.rows] = True, job.recipe.uses_teams
        yield from _on_method(rows, plan, job, estimates.share)
        yield from _on_pool(rows, job, estimates)
        yield from _on_constants(job)
    if by_teams.any():
        yield from _on_teams(by_teams, plan)


def on_reading(fixtures: Fixtures, target: Target, features: Iterable[str]) -> Iterator[Note]:
    """Pass on what could not be read in a fixture's row, if it bears on this forecast."""
    used = set(map(key, features))
    market = market_of(target.subject)
    for row, omission in fixtures.remarks:
        column, odds = omission.column, odds_column(omission.column)
        bears = odds.selection in market if odds else our_name(column) or key(column) in used
        if row not in fixtures.faults and (not column or (bears and not form_instead_of(column))):
            yield Note(Remark.AS_READ, np.array([row]), (omission.detail or omission.reason,))


def on_market(market: FairMarket, rows: Flags) -> Iterator[Note]:
    yield Note.where(rows & market.is_the_offer, Remark.ONLY_THE_OFFER)
    yield Note.where(rows & market.lone & ~market.is_the_offer, Remark.LONE_PRICE)


def unknown_sides(market: FairMarket, target: Target) -> Flags:
    """Where a bet on a side is at early odds, and the history knows neither team.

    Most of such a price's move is foreseen from the teams. Without them, a generous price is too
    often that of a bookmaker who knows better.
    """
    is_unknown: Flags = (form.lineup(market.fixtures, market.history).last == NONE).all(axis=0)
    return is_unknown & ~market.is_late & target.is_on_a_side


def _on_method(rows: Flags, plan: Plan, job: Job, share: Floats) -> Iterator[Note]:
    target = plan.target
    if model := job.settings.model:
        seen = plan.fixtures.days <= day_of(model.tuned_through)
        yield Note.where(rows & seen, Remark.MODEL_HAS_SEEN, model.tuned_through)
    market = plan.market
    if job.recipe.method == "anchored":
        yield from on_market(market, rows)
        return
    if job.state:
        yield Note.where(rows, Remark.ELEVEN_A_SIDE)
        yield from _on_unused_odds(rows, plan.fixtures, job.recipe)
    meant_to_be_plain = job.state or job.settings.method == "plain"
    if target.selection and (job.is_fallback or not meant_to_be_plain):
        has_odds = ~np.isnan(market.probability)
        yield Note.where(rows & ~has_odds, Remark.NO_ODDS, target.name)
        yield Note.where(rows & has_odds, Remark.NO_PAST_ODDS, target.name)
    yield Note.where(rows & ((share == 0) | (share == 1)), Remark.ONE_WAY)


def _on_unused_odds(rows: Flags, fixtures: Fixtures, recipe: Recipe) -> Iterator[Note]:
    """A count in play is matched on one or two markets at most."""
    subjects = {"market": recipe.subject, "home_market": "home", "goals_market": "over2.5"}
    used = {market_of(subjects[name]) for name in recipe.names if name in subjects}
    for market in dict.fromkeys(map(market_of, markets.priced_selections(fixtures))):
        if market not in used:
            prices = [markets.prices(fixtures, OWN, selection) for selection in market]
            names = listed(filter(None, market))
            yield Note.where(rows & ~np.isnan(prices).all(axis=0), Remark.ODDS_UNUSED, names)


def _on_pool(rows: Flags, job: Job, estimates: Estimates) -> Iterator[Note]:
    pool, distance, typical = estimates.pool, estimates.distance, estimates.typical_distance
    if job.state:
        rare = np.flatnonzero(rows & (pool < _RARE_STATE))
        yield Note(Remark.RARE_STATE, rare, (earlier_matches(pool[rare]), job.state))
        yield Note.where(rows & (distance > _FAR_IN_PLAY), Remark.UNLIKE_IN_PLAY)
    if k := job.settings.k:
        short = np.flatnonzero(rows & (pool < k))
        yield Note(Remark.SMALL_POOL, short, (k, earlier_matches(pool[short])))
    enough = np.maximum(_POOL_PER_NEIGHBOUR * estimates.neighbours, _FEWEST_TO_CHOOSE_FROM)
    crowded = rows & (pool >= enough) & (distance > _CROWDED_FROM * typical)
    if len(job.recipe.features) >= _MANY_AXES and job.recipe.distance != "learnt":
        yield Note.where(crowded, Remark.CROWDED)
    else:
        yield Note.where(crowded & (typical > _FAR_FROM_ALL), Remark.UNUSUAL)


def _on_constants(job: Job) -> Iterator[Note]:
    """Name the user's columns that have had one value so far."""
    flat_until = {}
    for feature, figure in zip(job.recipe.features, job.past, strict=True):
        if feature.build is None:
            values = figure[job.pool]
            changes = values != values[0]
            flat_until[feature.name] = changes.argmax() if changes.any() else len(values)
    pool, shorter = job.pool_sizes, 1
    for end in sorted(set(flat_until.values())):
        names = listed(name for name, until in flat_until.items() if until >= end)
        yield Note(Remark.CONSTANT, job.rows[(pool > shorter) & (pool <= end)], (names,))
        shorter = end


def _on_teams(rows: Flags, plan: Plan) -> Iterator[Note]:
    fixtures, history = plan.fixtures, plan.history
    for side, last in zip(("home", "away"), form.lineup(fixtures, history).last, strict=True):
        named, team = rows & fixtures.filled(side), fixtures.texts(side)
        games, last_day = recent_games(history, last), clubs_of(history).days[last]
        yield Note.where(named & (games == 0), Remark.NEW_TEAM, team)
        thin = np.flatnonzero(named & (games > 0) & (games < RECENT_GAMES))
        yield Note(Remark.THIN_FORM, thin, (team[thin], earlier_matches(games[thin])))
        stale = named & (games > 0) & (fixtures.days - last_day > form.STALE_DAYS)
        yield Note.where(stale, Remark.STALE_FORM, team, last_day.astype("datetime64[D]"))
    unnamed = ~(fixtures.filled("home") & fixtures.filled("away"))
    yield Note.where(rows & unnamed, Remark.UNNAMED_TEAM)
