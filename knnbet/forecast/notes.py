"""What a bettor should know about a forecast, row by row."""

from collections.abc import Callable

import numpy as np

from knnbet.arrays import Flags, Floats, Ints, Table, Texts, repeated
from knnbet.features import form, markets
from knnbet.features.running import RECENT_GAMES, recent_games
from knnbet.forecast.jobs import Job, Plan
from knnbet.matches.books import market_of, odds_column
from knnbet.matches.clubs import clubs_of
from knnbet.matches.days import date_of, day_of
from knnbet.matches.names import form_instead_of, our_name
from knnbet.matches.spelling import key
from knnbet.messages import counted, listed

CROWDED = "the nearest matches are hardly nearer than any others"
_CROWDED_FROM = 0.7
_MANY_AXES = 5
_RARE_STATE = 100


class Notes:
    """A text for each row, which later notes are joined to with semicolons."""

    def __init__(self, texts: Texts) -> None:
        self.texts = texts.copy()

    def add(self, rows: Ints | Flags | list[int], note: str | Callable[[int], str]) -> None:
        at = np.arange(len(self.texts))[rows]
        texts = note if isinstance(note, str) else np.array(list(map(note, at.tolist())), object)
        self.texts[at] = np.where(self.texts[at] == "", texts, self.texts[at] + "; " + texts)


def notes_on(plan: Plan, figures: Table) -> Notes:
    notes = Notes(repeated("", len(plan.fixtures)))
    notes.add(list(plan.faults), plan.faults.__getitem__)
    _on_reading(notes, plan)
    for job in plan.jobs:
        in_job = np.zeros(len(plan.fixtures), bool)
        in_job[job.rows] = True
        _on_method(notes, in_job, plan, job, figures["share"])
        _on_pool(notes, in_job, job, figures)
        _on_constants(notes, in_job, job, figures["pool"])
        if job.recipe.uses_teams:
            _on_teams(notes, in_job, plan)
    return notes


def _on_reading(notes: Notes, plan: Plan) -> None:
    """Pass on what could not be read in a fixture's row, if it bears on this forecast."""
    used = {key(name) for job in plan.jobs for name in job.recipe.names}
    market = market_of(plan.target.subject)
    for row, omission in plan.fixtures.remarks:
        column, odds = omission.column, odds_column(omission.column)
        bears = odds.selection in market if odds else our_name(column) or key(column) in used
        if not column or (bears and not form_instead_of(column)):
            notes.add([row], omission.detail or omission.reason)


def _on_method(notes: Notes, rows: Flags, plan: Plan, job: Job, share: Floats) -> None:
    selection, model = plan.target.selection, job.settings.model
    if model:
        seen = rows & (plan.fixtures.days <= day_of(model.tuned_through))
        notes.add(
            seen, f"the model was tuned through {model.tuned_through}, so it has seen this day"
        )
    if selection and job.recipe.method == "anchored":
        lone = markets.quote(plan.fixtures, selection).lone
        notes.add(rows & lone, "a lone price is read as fair, with no margin removed")
        return
    if selection and (job.is_fallback or not (job.state or job.settings.method == "plain")):
        has_odds = ~np.isnan(markets.quote(plan.fixtures, selection).probability)
        so_plain = f"for {plan.target.name}, so the forecast is plain"
        notes.add(rows & ~has_odds, f"no odds {so_plain}")
        notes.add(rows & has_odds, f"no comparable match has odds {so_plain}")
    one_way = rows & ((share == 0) | (share == 1))
    notes.add(one_way, "every neighbour went one way, which is no certainty: go by the interval")


def _on_pool(notes: Notes, rows: Flags, job: Job, figures: Table) -> None:
    pool, k = figures["pool"], job.settings.k

    def size(row: int) -> str:
        return counted(pool[row], "earlier match")

    if job.state:
        notes.add(rows & (pool < _RARE_STATE), lambda row: f"only {size(row)} stood at {job.state}")
        notes.add(
            rows & (figures["distance"] > 1), "few that stood at this score were like this one"
        )
    if k:
        notes.add(rows & (pool < k), lambda row: f"k is {k}, but the whole pool is {size(row)}")
    has_choice = pool >= np.maximum(3 * figures["neighbours"], 50)
    crowded = rows & has_choice & (figures["distance"] > _CROWDED_FROM * figures["typical"])
    if len(job.recipe.features) >= _MANY_AXES and job.recipe.distance != "learnt":
        notes.add(crowded, f"{CROWDED}: use fewer features, --distance learnt, or `knnbet tune`")
    else:
        unusual = crowded & (figures["typical"] > 3)
        notes.add(unusual, "this match is unlike those before it, so even the nearest are far off")


def _on_constants(notes: Notes, rows: Flags, job: Job, pool: Floats) -> None:
    flat_until = {}
    for feature, values in zip(job.recipe.features, job.space.points, strict=True):
        if feature.build is None:
            changes = values != values[0]
            flat_until[feature.name] = changes.argmax() if changes.any() else len(values)

    def constants(row: int) -> str:
        names = listed(name for name, end in flat_until.items() if pool[row] <= end)
        return f"constant in every earlier match, so no help: {names}"

    notes.add(rows & (pool > 1) & (pool <= max(flat_until.values(), default=0)), constants)


def _on_teams(notes: Notes, rows: Flags, plan: Plan) -> None:
    fixtures = plan.fixtures
    for side, last in zip(("home", "away"), form.lineup(fixtures, plan.history).last, strict=True):
        _on_side(notes, rows & fixtures.filled(side), plan, fixtures.texts(side), last)
    unnamed = ~(fixtures.filled("home") & fixtures.filled("away"))
    notes.add(rows & unnamed, "a team that is not named has its form taken as level")


def _on_side(notes: Notes, rows: Flags, plan: Plan, team: Texts, last: Ints) -> None:
    games, last_day = recent_games(plan.history, last), clubs_of(plan.history).days[last]
    notes.add(
        rows & (games == 0),
        lambda row: f"{team[row]} has no earlier matches here, so its form is taken as level",
    )
    notes.add(
        rows & (games > 0) & (games < RECENT_GAMES),
        lambda row: f"{team[row]} has only {counted(games[row], 'earlier match')}",
    )
    notes.add(
        rows & (games > 0) & (plan.fixtures.days - last_day > form.STALE_DAYS),
        lambda row: f"{team[row]} last played on {date_of(last_day[row])}, so its form is stale",
    )
