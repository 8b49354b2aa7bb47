"""Targets that books offer: one selection, and the result as its three."""

from dataclasses import dataclass, replace

import numpy as np

from knnbet.arrays import Flags, Floats, Texts
from knnbet.betting.payoffs import Payoff, is_settled_by_result, title
from knnbet.betting.record import softened
from knnbet.betting.selections import handicap_of
from knnbet.forecast import estimates
from knnbet.forecast.estimates import Ballot, Estimates
from knnbet.forecast.losses import Losses, class_losses, event_losses, softened_shares
from knnbet.forecast.scorelines import fits_grid
from knnbet.forecast.targets.base import Target
from knnbet.forecast.targets.own_columns import yes_or_no
from knnbet.matches.books import HANDICAP, HANDICAP_MARKET, RESULT_MARKET
from knnbet.matches.events import by_line, event_outcomes, is_two_way
from knnbet.matches.table import Fixtures, History

_A_RESULT = "a result (H, D or A)"


@dataclass(frozen=True)
class Event(Target):
    """A selection. Its outcome is 1 for a win and 0 for a loss, and between them if it pushes."""

    is_binary = True

    @property
    def is_on_a_side(self) -> bool:
        on_a_side = ("home", "away", "home_or_draw", "draw_or_away", *HANDICAP_MARKET)
        return self.subject in on_a_side or handicap_of(self.subject) is not None

    @property
    def is_on_goals(self) -> bool:
        return not (self.is_on_a_side or is_settled_by_result(self.subject))

    def read_outcomes(self, history: History) -> Floats:
        """From the score, or else from a column with the target's name."""
        known = event_outcomes(history, self.subject)
        return np.where(np.isnan(known), yes_or_no(history, self.name), known)

    def faults_in(self, history: History, fixtures: Fixtures, asked: Flags) -> dict[int, str]:
        """Outside football, a count serves only for totals and for markets that the files have."""
        is_counted = self.subject in RESULT_MARKET or history.filled(f"{self.subject}_odds").any()
        if is_counted or self.subject.startswith(("over", "under", "btts", "no_btts")):
            return {}
        fault = (
            f"{self.name} needs scorelines, which fit football but not these matches. Ask for "
            "home_win, away_win, a total, or a market whose odds the history has"
        )
        return dict.fromkeys(
            np.flatnonzero(asked & ~fits_grid(history, fixtures.days)).tolist(), fault
        )

    def names_in(self, fixtures: Fixtures) -> tuple[Texts, Texts]:
        names, titles = super().names_in(fixtures)
        home, away = fixtures.categories("home"), fixtures.categories("away")
        pairing = home.codes.astype(np.int64) * len(away.labels) + away.codes
        for selection, rows in by_line(fixtures, self.subject).items():
            distinct, places = np.unique(pairing[rows], return_inverse=True)
            teams = (divmod(pair, len(away.labels)) for pair in distinct.tolist())
            in_full = [title(selection, home.labels[h], away.labels[a]) for h, a in teams]
            titles[rows] = np.array(in_full, object)[places]
            names[rows] = self.name if selection == self.subject else selection
        return names, titles

    def estimate(self, ballot: Ballot, outcomes: Floats) -> Estimates:
        theirs = outcomes.take(ballot.found.rows)
        won = theirs == 1
        if np.count_nonzero(theirs) == np.count_nonzero(won):
            return estimates.count(ballot, won)
        return estimates.count_with_pushes(ballot, Payoff.of_points(theirs))

    def forecast(self, parts: list[Estimates]) -> Floats:
        fair, push = softened(parts[0].probability, parts[0].neighbours), parts[0].push
        return Payoff(fair * (1 - push), push).points

    def plain_forecast(self, parts: list[Estimates]) -> Floats:
        count = parts[0]
        return softened(np.minimum(Payoff(count.share, count.push).points, 1), count.neighbours)

    def losses(self, forecast: Floats, truth: Floats, vote: Floats | None = None) -> Losses:
        return event_losses(forecast, truth)


@dataclass(frozen=True)
class Outcome(Event):
    """A home win, a draw or an away win."""

    needs = _A_RESULT

    def read_outcomes(self, history: History) -> Floats:
        """In a two-way market, a tie returns the stake."""
        outcomes = super().read_outcomes(history)
        if self.of_result or not self.is_on_a_side:
            return outcomes
        is_tie = is_two_way(history) & (event_outcomes(history, "draw") == 1)
        return np.where(is_tie, Payoff(0.0, 1.0).points, outcomes)


@dataclass(frozen=True)
class MainHandicap(Event):
    """One side of whichever Asian handicap is listed with each match."""

    needs = "scores and a handicap column"

    def faults_in(self, history: History, fixtures: Fixtures, asked: Flags) -> dict[int, str]:
        unlisted = np.flatnonzero(asked & ~fixtures.filled(HANDICAP)).tolist()
        return dict.fromkeys(unlisted, "no handicap is listed. Name a line, such as home-0.75")


@dataclass(frozen=True)
class Result(Target):
    """Home, draw and away, adding up to one. Its outcome is a place among those."""

    needs = _A_RESULT

    @property
    def parts(self) -> tuple[Target, ...]:
        return tuple(replace(outcome, of_result=True) for outcome in OUTCOMES)

    def read_outcomes(self, history: History) -> Floats:
        places = {"H": 0, "D": 1, "A": 2}
        return history.categories("result").read(lambda letter: places.get(letter, np.nan))

    def estimate(self, ballot: Ballot, outcomes: Floats) -> Estimates:
        return estimates.vote(ballot, outcomes, len(self.labels))

    def forecast(self, parts: list[Estimates]) -> Floats:
        return np.stack([part.probability for part in parts], axis=1)

    def plain_forecast(self, parts: list[Estimates]) -> Floats:
        counts = np.stack([part.share for part in parts], axis=1)
        shares = softened_shares(counts, parts[0].neighbours)
        whole: Floats = shares / shares.sum(axis=1, keepdims=True)
        return whole

    def losses(self, forecast: Floats, truth: Floats, vote: Floats | None = None) -> Losses:
        return class_losses(forecast, truth)


HOME_WIN = Outcome("home_win", "Home win", selection="home")
OUTCOMES = (
    HOME_WIN,
    Outcome("draw", "Draw", selection="draw"),
    Outcome("away_win", "Away win", selection="away"),
)
RESULT = Result("result", "Result", labels=RESULT_MARKET)
