"""Copies under other names and dates, everyday names, and venues."""

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT
from hypothesis import given
from hypothesis import strategies as st

import knnbet
from knnbet import DataError
from knnbet.matches.finding import Finding, find_matches
from knnbet.reading.fixtures import read_fixtures
from knnbet.reading.inputs import Reading

CASES = ROOT / "tests" / "cases"
MATCH = ["date", "home", "away", "home_goals", "away_goals"]


def load(*names):
    return knnbet.load([CASES / f"{name}.csv" for name in names])


def teams(history):
    return {*history.texts("home"), *history.texts("away")}


def weekly(*pairings, **columns):
    home, away = zip(*pairings, strict=True)
    days = pd.date_range("2024-01-06", periods=len(home), freq="7D")
    scores = {"home_goals": 1, "away_goals": 0}
    return pd.DataFrame({"date": days, "home": home, "away": away, **scores, **columns})


@pytest.mark.parametrize(
    ("names", "reason"),
    [
        (["day_apart"], "duplicate"),
        (["two_spellings_a", "two_spellings_b"], "one club under two names"),
        (["sides_swapped", "two_spellings_b"], "disagrees on who was at home"),
    ],
)
def test_a_copy_counts_once_and_is_listed(names, reason):
    history = load(*names)
    assert (len(history), teams(history)) == (2, {"Alder", "Birch", "Cedar", "Damson"})
    assert reason in {omission.reason for omission in history.omissions}
    assert history.to_frame().equals(load(*names[::-1]).to_frame()[history.to_frame().columns])


@given(
    changes=st.sets(st.sampled_from(["respelt", "redated", "mirrored", "no goals", "one table"])),
    seed=st.integers(0, 1000),
)
def test_a_history_with_a_copy_of_itself_has_the_same_matches(league, changes, seed):
    rng, original = np.random.default_rng(seed), league[MATCH][:700].assign(fuller=1)
    copy = original[MATCH].copy()
    if "respelt" in changes:
        names = sorted({*copy.home, *copy.away})
        some = rng.permutation(names)[: rng.choice([3, len(names)])]
        copy = copy.replace({name: f"The club that is number {n}" for n, name in enumerate(some)})
    if "redated" in changes:
        earlier = pd.to_timedelta(rng.integers(0, 2, len(copy)) * ("respelt" not in changes), "D")
        copy["date"] = (pd.to_datetime(copy.date) - earlier).dt.strftime("%Y-%m-%d")
    if "mirrored" in changes:
        copy.columns = ["date", "away", "home", "away_goals", "home_goals"]
    if "no goals" in changes:
        margin = np.sign(copy.pop("home_goals") - copy.pop("away_goals"))
        copy["result"] = margin.map({1: "H", 0: "D", -1: "A"})
    both = [copy, original]
    merged = knnbet.load(pd.concat(both) if "one table" in changes else both)
    assert merged.to_frame()[MATCH].equals(knnbet.load(original).to_frame()[MATCH])


def test_a_copy_with_other_names_and_dates_too(league):
    original = league[MATCH]
    copy = original.assign(home="x" + league.home, away="x" + league.away)
    copy["date"] = pd.to_datetime(copy.date) + pd.Timedelta(days=1)
    assert len(knnbet.load([original, copy])) == len(league)


def test_two_leagues_with_like_scores_are_not_joined():
    one, other = weekly(*[("Ash", "Oak")] * 9), weekly(*[("Elm", "Fir")] * 9)
    assert len(knnbet.load([one, other])) == 18


def test_names_that_are_spelt_alike_are_two_clubs_once_they_have_met():
    pairings = [("Alder", "Oak"), ("Älder", "Elm")]
    assert teams(knnbet.load(weekly(*pairings))) == {"Alder", "Oak", "Elm"}
    # A draw, since any other result would part them as two results on one day.
    met = weekly(*pairings, ("Alder", "Älder"), away_goals=1)
    assert "Älder" in teams(knnbet.load(met))


@pytest.mark.parametrize(("country", "is_joined"), [("Spain", True), ("Portugal", False)])
def test_names_that_are_spelt_alike_are_two_clubs_in_two_countries(country, is_joined):
    matches = weekly(("Alder", "Oak"), ("Älder", "Elm"), country=["Spain", country])
    assert ("Älder" not in teams(knnbet.load(matches))) == is_joined


def test_a_fixture_dated_a_day_late_is_not_its_own_neighbour():
    history = load("two_spellings_b")
    row = knnbet.score(CASES / "utc_fixture.csv", history).iloc[0]
    assert (str(row.date.date()), row.neighbours) == ("2024-03-09", 1)
    assert "a day earlier" in row.note


def test_matches_are_found_within_a_day_or_the_reason_given():
    history = knnbet.load(weekly(("Ash", "Oak"), ("Elm", "Fir")))
    sought = pd.DataFrame(
        [
            ("2024-01-07", "Ash FC", "oak"),
            ("2024-01-13", "Fir", "Elm"),
            ("2024-01-10", "Ash", "Oak"),
            ("2024-01-06", "Yew", "Oak"),
        ],
        columns=MATCH[:3],
    )
    found = find_matches(history, read_fixtures(sought, Reading()).fixtures)
    assert (found.rows.tolist(), found.swapped[:2].tolist()) == ([0, 1, -1, -1], [False, True])
    assert found.findings[2:].tolist() == [Finding.NO_MATCH, Finding.UNKNOWN_TEAM]


def test_everyday_names_give_the_historys_own():
    history = weekly(("Man United", "Nott'm Forest"), ("Wolves", "Arsenal"), league="E0")
    answer = knnbet.predict(history, home="Man Utd", away="Nottm Forest")
    assert (answer.home, answer.away) == ("Man United", "Nott'm Forest")
    with pytest.raises(DataError, match='no team "Arsenal de Sarandí"'):
        knnbet.predict(history, home="Wolverhampton", away="Arsenal de Sarandí")


def test_the_users_names_join_clubs_and_name_fixtures(write):
    path = write(weekly(("Ash", "Oak"), ("Cinders", "Oak")))
    names = write("Club;Name\n\nAsh;Cinders\nOak;Acorns\n", "names.csv")
    assert teams(knnbet.load(path)) == {"Ash", "Cinders", "Oak"}
    assert teams(knnbet.load(path, names=names)) == {"Ash", "Oak"}
    for history in (path, knnbet.load(path)):
        answer = knnbet.predict(history, home="cinders", away="Acorns", names=names)
        assert (answer.home, answer.away) == ("Ash", "Oak")
        assert "Ash has only 2" in answer.note


def test_a_venues_country_does_not_split_a_team():
    answer = knnbet.predict(load("venue_country"), home="Arland", away="Borland", date="2024-04-01")
    assert "Arland has only 4" in answer.note


def test_a_neutral_venue_has_no_home_advantage(sample):
    neutral, _, at_home, marked = knnbet.score(CASES / "neutral_fixtures.csv", sample).probability
    assert marked == pytest.approx(neutral, abs=0.01)
    assert neutral < at_home - 0.03
    fixtures = pd.read_csv(sample)[-400:][MATCH[:3]].assign(neutral="yes", date="2026-08-01")
    wins = [
        knnbet.score(fixtures, sample, target=t).probability.mean()
        for t in ("home_win", "away_win")
    ]
    assert wins[0] == pytest.approx(wins[1], abs=0.05)


def test_a_league_name_for_each_round_changes_no_form(league):
    one = league[league.league == league.league[0]][MATCH]
    rounds = one.assign(league=[f"Top, Round {n}" for n in pd.factorize(one.date)[0]])
    assert knnbet.score(rounds[-9:], rounds).probability.equals(
        knnbet.score(one[-9:], one).probability
    )


def test_rounding_is_no_spread():
    odds = {"home_odds": 2, "draw_odds": 3.4, "away_odds": 3.8}
    match = {"home": "Alder", "away": "Cedar", "date": "2023-08-20"}
    assert knnbet.predict(load("huge_distance"), **match, **odds).distance < 10


@pytest.mark.parametrize("name", ["understat_epl", "open_and_close_epl"])
def test_another_publishers_premier_league_adds_no_match(real, name):
    both = [real / "football-data" / "premier-league", real / "layouts" / f"{name}.csv"]
    assert knnbet.load(both).played.sum() == 12_673


def test_real_clubs_and_back_to_back_games_stay_apart(real):
    columns = {
        "home": "Home_id",
        "away": "Away_id",
        "home_goals": "Score_home",
        "away_goals": "Score_away",
    }
    hockey = knnbet.load(real / "layouts" / "oddsportal_nhl.csv", columns=columns)
    nations = knnbet.load(real / "layouts" / "internationals.csv")
    assert (hockey.played.sum(), nations.played.sum(), len(teams(nations))) == (14_269, 49_520, 337)
    assert not hockey.aliases and not knnbet.load(real / "football-data").aliases


def test_team_logs_that_spell_a_club_two_ways_hold_no_match_twice(real):
    history = knnbet.load(real / "layouts" / "fbref_team_logs.csv")
    assert (len(history), len(teams(history))) == (711, 23)
