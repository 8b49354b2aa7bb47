"""Results that are misread throughout a file must not become a history."""

import numpy as np
import pandas as pd
import pytest

import knnbet

ODDS = ["home_odds", "draw_odds", "away_odds"]


@pytest.fixture(scope="module")
def matches(league):
    home, away = (league[f"{side}_goals"].astype(int) for side in ("home", "away"))
    return league.assign(
        home_first=home.astype(str) + "-" + away.astype(str),
        away_first=away.astype(str) + "-" + home.astype(str),
        winner_first=np.maximum(home, away).astype(str) + "-" + np.minimum(home, away).astype(str),
        winner=np.select([home > away, home < away], [league.home, league.away], "Draw"),
        letter=np.select([home > away, home < away], ["H", "A"], "D"),
    )


def scored(matches, order, columns):
    return matches.assign(score=matches[order])[["date", *columns]]


@pytest.mark.parametrize(
    ("order", "columns", "cause"),
    [
        ("away_first", ["away", "home", "score", *ODDS], "the favourites mostly lose"),
        ("away_first", ["away", "home", "score"], "away comes before home"),
        ("winner_first", ["home", "away", "winner", "score"], "disagrees with winner"),
    ],
)
def test_a_score_that_is_not_home_first_is_refused(matches, order, columns, cause):
    with pytest.raises(knnbet.DataError, match=cause):
        knnbet.load(scored(matches, order, columns))


@pytest.mark.parametrize(
    ("order", "columns"),
    [
        ("home_first", ["away", "home", "score", *ODDS]),
        ("home_first", ["score", "away", "home"]),
        ("home_first", ["away", "home", "score", "winner"]),
        ("home_first", ["home", "away", "winner", "score"]),
        ("away_first", ["away", "score", "home", *ODDS]),
    ],
)
def test_a_score_whose_order_is_borne_out_is_read(matches, order, columns):
    history = knnbet.load(scored(matches, order, columns))
    assert history.to_frame().home_win.sum() == (matches.letter == "H").sum()


@pytest.mark.parametrize(
    ("name", "source", "spellings", "cause"),
    [
        ("winner", "winner", {"Draw": ""}, "none of the rest is a draw"),
        ("home_win", "letter", {"H": "1", "D": "", "A": ""}, "a draw or an away win"),
        ("result", "letter", {"D": "NH", "A": "NH"}, 'cannot read "NH"'),
    ],
)
def test_results_that_are_missing_by_outcome_are_refused(matches, name, source, spellings, cause):
    frame = matches[["date", "home", "away"]].assign(**{name: matches[source].replace(spellings)})
    with pytest.raises(knnbet.DataError, match=cause):
        knnbet.load(frame)


def test_results_that_are_missing_at_random_are_only_gaps(matches):
    is_kept = np.arange(len(matches)) % 3 > 0
    frame = matches[["date", "home", "away"]].assign(result=matches.letter.where(is_kept))
    assert knnbet.load(frame).played.sum() == is_kept.sum()


def test_swapped_odds_are_warned_of(matches, run, write):
    swapped = matches.assign(home_odds=matches.away_odds, away_odds=matches.home_odds)
    path = write(swapped[["date", "home", "away", "home_goals", "away_goals", *ODDS]])
    assert "favourites mostly lose" in run("predict --odds 2 3.5 4 --history", path).err


def test_a_heading_may_name_the_zone():
    match = {"home": ["Oak"], "away": "Ash", "home_goals": 1, "away_goals": 0}
    history = knnbet.load(pd.DataFrame(match | {"datetime_utc": "2024-08-17 14:00"}))
    assert history.to_frame().time_zone.tolist() == ["UTC"]


def test_a_suspended_stretch_is_only_gaps(matches):
    is_kept = ~matches.date.between("2024-01-01", "2024-12-31")
    frame = scored(matches, "home_first", ["home", "away", "score"])
    assert (
        knnbet.load(frame.assign(score=frame.score.where(is_kept, "-:-"))).played.sum()
        == is_kept.sum()
    )
