"""What a forecast is made from, for many matches at once: their features and their neighbours."""

from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from knnbet.api.keywords import FeatureOptions, Options, Request
from knnbet.api.loading import history_from
from knnbet.api.preparing import prepared
from knnbet.arrays import to_frame
from knnbet.errors import UsageError
from knnbet.features import catalogue, form
from knnbet.forecast.recipes import recipes
from knnbet.forecast.targets import target_of
from knnbet.matches.names import GOALS
from knnbet.matches.table import Fixtures, History
from knnbet.messages import option
from knnbet.pricing.choosing import one_target
from knnbet.pricing.offers import checked_terms
from knnbet.pricing.sheet import forecaster_for
from knnbet.reading import limits
from knnbet.reading.fixtures import read_fixtures
from knnbet.reading.inputs import Source

if TYPE_CHECKING:
    import pandas as pd


def build_features(
    matches: "Source | History",
    history: "Source | History | None" = None,
    **options: Unpack[FeatureOptions],
) -> "pd.DataFrame":
    """Each match's features as of its own date, from earlier days; NaN where one cannot be had.

    Without `features` or a `model`, these are all that the history can give.
    """
    import pandas as pd

    asked = Request.of(options, FeatureOptions, one_target_for="build_features")
    past, fixtures, index = _read(matches, history, asked)
    settings = asked.settings.with_model()
    target = target_of(past, settings.target_name).parts[0]
    features = [f for f in catalogue.BUILT.values() if not f.lacking(past, target.subject)]
    if settings.features:
        features = list(recipes(past, target, settings, in_play=False)[0].features)
    table = {f.name: catalogue.values(fixtures, past, f, target.subject) for f in features}
    frame = pd.DataFrame(table, index)
    # A team that is misspelt must not pass for a new one, whose form is level.
    of_teams = frame.columns.get_indexer(pd.Index(f.name for f in features if "teams" in f.needs))
    frame.iloc[list(form.lineup(fixtures, past).faults), of_teams] = np.nan
    return frame


def find_neighbours(
    matches: "Source | History",
    history: "Source | History | None" = None,
    **options: Unpack[Options],
) -> "pd.DataFrame":
    """The neighbours that `score` uses for each match, one a row and nearest first.

    The index is the match's, and `row` is the neighbour's place in `History.to_frame()`. A match
    that cannot be forecast has no rows.
    """
    asked = Request.of(options, Options, one_target_for="find_neighbours")
    past, fixtures, index = _read(matches, history, asked)
    target = target_of(past, asked.settings.target_name)
    if len(target.parts) > 1:
        raise UsageError(f"each outcome has its own neighbours. Give one as {option('target')}")
    choice, terms = (
        one_target(past, fixtures, target),
        checked_terms(fixtures, [target], asked.terms),
    )
    forecaster = forecaster_for(past, fixtures, choice, asked.settings, terms)
    (forecast,) = forecaster.forecasts()
    total = int(np.nansum(forecast.estimates.neighbours))
    limits.check(total, limits.ROWS, "neighbours in all", "the list of matches")

    found = dict(sorted(forecaster.nearest(forecast).items()))
    counts = np.array([len(near.rows) for near in found.values()], int)
    rows = np.concatenate([np.empty(0, int), *(near.rows for near in found.values())])
    theirs = past.take(rows)
    frame = to_frame(
        {
            "rank": np.arange(len(rows)) - np.repeat(counts.cumsum() - counts, counts) + 1,
            "distance": np.concatenate([[], *(near.distances for near in found.values())]),
            "row": rows,
            "date": theirs.days.astype("datetime64[D]"),
            **{name: theirs.texts(name) for name in ("league", "home", "away")},
            **{name: theirs.numbers(name) for name in GOALS},
        }
    )
    return frame.set_axis(index[list(found)].repeat(counts))


def _read(
    matches: "Source | History", history: "Source | History | None", asked: Request
) -> tuple[History, Fixtures, "pd.Index[Any]"]:
    """The history, the matches as `score` would take them, and their index."""
    import pandas as pd

    reading, index = asked.reading, None
    if isinstance(matches, History):
        past, fixtures = (
            history_from(history, reading),
            Fixtures.of(matches, np.arange(len(matches))),
        )
    else:
        given = read_fixtures(matches, reading)
        past, fixtures = history_from(history, reading, given.as_written), given.fixtures
        index = matches.index[list(given.rows)] if isinstance(matches, pd.DataFrame) else None
    timed = prepared(past, fixtures, asked.odds_taken, asked.selection(past))
    return past, timed, pd.RangeIndex(len(fixtures)) if index is None else index
