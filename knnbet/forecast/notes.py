"""What a bettor should know about a forecast, row by row."""

from collections.abc import Callable

import numpy as np

from knnbet.arrays import Flags, Ints, Table, Texts, repeated
from knnbet.features import form, markets
from knnbet.features.running import RECENT_GAMES, recent_games
from knnbet.forecast.jobs import Job
from knnbet.matches.clubs import clubs_of
from knnbet.matches.dates import date_of, day_of
from knnbet.matches.table import Fixtures, History
from knnbet.matches.targets import Target
from knnbet.wording import counted, listed

CROWDED = "the nearest matches are hardly nearer than any others"
_CROWDED_FROM = 0.7
_MANY_AXES = 5
_RARE_STATE = 100


def add(notes: Texts, rows: Ints | Flags, text: str | Callable[[int], str]) -> None:
    rows = np.flatnonzero(rows) if rows.dtype == bool else rows
    texts = text if isinstance(text, str) else np.array(list(map(text, rows.tolist())), object)
    notes[rows] = np.where(notes[rows] == "", texts, notes[rows] + "; " + texts)


def on_job(history: History, fixtures: Fixtures, target: Target, job: Job, figures: Table) -> Texts:
    """The notes on one job's rows. `figures` are the estimates for all the fixtures."""
    notes = repeated("", len(job.rows))
    figures = {name: column[job.rows] for name, column in figures.items()}
    _on_method(notes, fixtures, target, job)
    _on_pool(notes, job, figures)
    if any("teams" in feature.needs for feature in job.recipe.features):
        _on_teams(notes, history, fixtures, job.rows)
    if job.recipe.method == "plain" and target.kind != "number":
        one_way = (figures["share"] == 0) | (figures["share"] == 1)
        add(
            notes,
            one_way,
            "every neighbour went one way, which is no certainty: go by the interval",
        )
    if model := job.settings.model:
        seen = job.space.query_days <= day_of(model.tuned_through)
        add(
            notes,
            seen,
            f"the model was tuned through {model.tuned_through}, so it has seen this date",
        )
    return notes


def _on_method(notes: Texts, fixtures: Fixtures, target: Target, job: Job) -> None:
    if not target.selection or job.state:
        return
    quote = markets.quote(fixtures, target.selection)
    has_odds = ~np.isnan(quote.probability[job.rows])
    if job.recipe.method == "anchored":
        add(notes, quote.lone[job.rows], "a lone price is read as fair, with no margin removed")
    elif job.settings.method != "plain":
        add(notes, ~has_odds, "no odds for this market, so the forecast is plain")
        add(notes, has_odds, "no earlier match has odds for this market, so the forecast is plain")


def _on_pool(notes: Texts, job: Job, figures: Table) -> None:
    pool, k, space = figures["pool"], job.settings.k, job.space
    if job.state:
        add(
            notes,
            pool < _RARE_STATE,
            lambda at: f"only {counted(pool[at], 'earlier match')} stood at {job.state}",
        )
    if k:
        add(
            notes,
            pool < k,
            lambda at: f"k is {k}, but the whole pool is {counted(pool[at], 'match')}",
        )

    crowded = (
        (figures["distance"] > _CROWDED_FROM * figures["typical"])
        & (pool >= 5 * figures["neighbours"])
        & (pool >= 50)
    )
    if len(space.points) >= _MANY_AXES and job.recipe.distance == "standard":
        add(notes, crowded, f"{CROWDED}: use fewer features, --distance learnt, or `knnbet tune`")
    else:
        add(
            notes, crowded, f"{CROWDED}: this match is unlike those before it, so check its figures"
        )

    changes = space.points != space.points[:, :1]
    constant_until = np.where(changes.any(axis=1), changes.argmax(axis=1), np.inf)
    own = [
        (f.name, end)
        for f, end in zip(job.recipe.features, constant_until, strict=True)
        if job.settings.features and f.build is None
    ]
    flat = (pool > 1) & (pool <= max((end for _, end in own), default=0))
    add(
        notes,
        flat,
        lambda at: (
            f"constant in every earlier match, so no help: {listed(n for n, end in own if pool[at] <= end)}"
        ),
    )


def _on_teams(notes: Texts, history: History, fixtures: Fixtures, rows: Ints) -> None:
    unnamed = ~(fixtures.filled("home") | fixtures.filled("away"))[rows]
    add(notes, unnamed, "no teams were given, so their form is taken as level")
    for side, last in zip(
        ("home", "away"), form.lineup(fixtures, history).last[:, rows], strict=True
    ):
        team, games = fixtures.texts(side)[rows], recent_games(history, last)
        _on_side(notes, team, games, clubs_of(history).days[last], fixtures.days[rows])


def _on_side(notes: Texts, team: Texts, games: Ints, last_day: Ints, day: Ints) -> None:
    add(
        notes,
        (games == 0) & (team != ""),
        lambda at: f"{team[at]} has no earlier matches, so its form is taken as level",
    )
    add(
        notes,
        (games > 0) & (games < RECENT_GAMES),
        lambda at: f"{team[at]} has only {counted(games[at], 'earlier match')}",
    )
    add(
        notes,
        (games > 0) & (day - last_day > form.STALE_DAYS),
        lambda at: f"{team[at]} last played on {date_of(last_day[at])}, so its form is stale",
    )
