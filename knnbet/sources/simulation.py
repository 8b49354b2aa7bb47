"""Simulated leagues, in which every match's true probability is known."""

import datetime as dt

import numpy as np

from knnbet.arrays import Floats, Ints, Table
from knnbet.betting.scorelines import result_chances
from knnbet.matches.days import day_of, iso

_TOWNS = (
    "Ashby", "Barrowdene", "Caldermouth", "Dunmere", "Eastwick", "Fenwold", "Glenholt",
    "Harrowby", "Inchcape", "Kelderton", "Larkfield", "Marlstead", "Northolme", "Oakhurst",
    "Penmoor", "Ravensby", "Saltmarsh", "Thornlea", "Westerby", "Yarrowdale",
)  # fmt: skip
_TEAMS, _ROUNDS = len(_TOWNS), 2 * (len(_TOWNS) - 1)
_MARGIN_POWER = 0.96
_LOWEST_PRICE = 1.01
_GOALS_A_TEAM = 1.3
_HOME_ADVANTAGE = 0.13
_FIRST_HALF_SHARE = 0.45
_XG_SHAPE = 6
_UNPLAYED_ROUNDS = 12
_A_SATURDAY = day_of(dt.date(2000, 1, 1))


def simulate(
    seasons: int = 6,
    leagues: int = 1,
    seed: int = 0,
    market_error: float = 1.0,
    edge: float = 0.0,
    last_season: int = 2025,
) -> Table:
    """Seasons of twenty teams whose strengths wander, with goals drawn from Poisson laws.

    The early odds misjudge each team for a while and each match a little. The closing odds put
    that right, and have a smaller error of their own. A `market_error` of 0 makes both perfect.
    `edge` sets how much the `signal` column tells about a match, unknown to either price. `truth`
    is the true chance of a home win.
    """
    rng = np.random.default_rng(seed)
    week, league, home, away = _schedule(seasons, leagues)
    shape = (seasons * _ROUNDS, leagues * _TEAMS)
    strength = _wander(rng, shape, spread=0.2, memory=0.995)
    blind_spot = _wander(rng, shape, spread=0.025 * market_error, memory=0.9)
    lead = _HOME_ADVANTAGE + strength[week, home] - strength[week, away]
    error = blind_spot[week, home] - blind_spot[week, away]
    error += rng.normal(0, 0.025 * market_error, len(week))
    late_error = rng.normal(0, 0.015 * market_error, len(week))
    signal = rng.normal(size=len(week)).round(3)
    true_lead = lead + edge * signal

    starts = np.array([day_of(dt.date(last_season - n, 8, 10)) for n in range(seasons)][::-1])
    starts += (_A_SATURDAY - starts) % 7
    saturdays = starts[week // _ROUNDS] + 7 * (week % _ROUNDS)
    plays_on_sunday = home % 3 == 0
    names = np.array(
        [f"{town} {n + 1}" if n else town for n in range(leagues) for town in _TOWNS], object
    )
    means = _goal_means(true_lead)
    goals = rng.poisson(means)
    table = {
        "date": iso(np.where(plays_on_sunday, saturdays + 1, saturdays)),
        "league": np.array([f"Simulated {n + 1}" for n in range(leagues)], object)[league],
        "home": names[home],
        "away": names[away],
    }
    for kind, columns in (
        ("goals", goals),
        ("half_goals", rng.binomial(goals, _FIRST_HALF_SHARE)),
        ("xg", rng.gamma(_XG_SHAPE, means / _XG_SHAPE).round(2)),
    ):
        table[f"home_{kind}"], table[f"away_{kind}"] = columns.astype(float)
    for kind, believed in (("odds", lead + error), ("close", lead + late_error)):
        prices = np.maximum(_chances(believed) ** -_MARGIN_POWER, _LOWEST_PRICE).round(2)
        table |= {
            f"{pick}_{kind}": row
            for pick, row in zip(("home", "draw", "away"), prices, strict=True)
        }
    best = table["home_odds"] * np.exp(rng.normal(0.025, 0.02, len(week)).clip(0))
    return table | {
        "max_home_odds": best.round(2),
        "signal": signal,
        "truth": _chances(true_lead)[0],
    }


def sample_league() -> tuple[Table, Table]:
    """The history and the next round's fixtures that the demo uses and data/ holds."""
    table = simulate(seed=3)
    del table["signal"], table["truth"]
    cut = len(table["date"]) - _UNPLAYED_ROUNDS * _TEAMS // 2
    known = (
        "date",
        "league",
        "home",
        "away",
        "home_odds",
        "draw_odds",
        "away_odds",
        "max_home_odds",
    )
    history = {name: column[:cut] for name, column in table.items()}
    return history, {name: table[name][cut : cut + _TEAMS // 2] for name in known}


def _schedule(seasons: int, leagues: int) -> tuple[Ints, Ints, Ints, Ints]:
    """A double round robin by the circle method: each match's week, league and two teams."""
    week, league, seat = np.indices((seasons * _ROUNDS, leagues, _TEAMS // 2)).reshape(3, -1)
    turn = week % (_TEAMS - 1)
    one, other = (turn + seat) % (_TEAMS - 1), (turn - seat) % (_TEAMS - 1)
    other[seat == 0] = _TEAMS - 1
    # Venues alternate by seat, or by turn for the team that never moves, and then all reverse.
    half_season = week // (_TEAMS - 1)
    swap = (np.where(seat == 0, turn, seat) + half_season) % 2 == 1
    first = league * _TEAMS
    return week, league, first + np.where(swap, other, one), first + np.where(swap, one, other)


def _wander(
    rng: np.random.Generator, shape: tuple[int, int], spread: float, memory: float
) -> Floats:
    path = rng.normal(0, spread, shape)
    for week in range(1, len(path)):
        path[week] = memory * path[week - 1] + (1 - memory**2) ** 0.5 * path[week]
    return path


def _goal_means(lead: Floats) -> Floats:
    return _GOALS_A_TEAM * np.exp([lead, -lead])


def _chances(lead: Floats) -> Floats:
    return result_chances(_goal_means(lead))
