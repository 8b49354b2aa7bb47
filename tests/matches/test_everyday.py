"""Other people's names for clubs, and the clubs that are in a league on a day."""

import json

import pandas as pd
import pytest

import knnbet
from knnbet.matches.everyday import teams_of
from knnbet.matches.finding import Finding, find_matches, with_known_names
from knnbet.reading.fixtures import read_fixtures
from knnbet.reading.inputs import Reading

IN_SEASON, NEXT_SEASON = "2025-10-01", "2026-08-08"
CODES = {
    "epl": "E0", "efl_champ": "E1", "germany_bundesliga": "D1", "germany_bundesliga2": "D2",
    "spain_la_liga": "SP1", "spain_segunda_division": "SP2", "italy_serie_b": "I2",
    "netherlands_eredivisie": "N1", "belgium_first_div": "B1", "turkey_super_league": "T1",
}  # fmt: skip


def season(league, *teams, year=2025, **columns):
    """Twelve matches up to the end of September, with each team at home in turn."""
    teams = [*teams, f"Ash {league}", f"Oak {league}"]
    home, away = ([teams[(n + side) % len(teams)] for n in range(12)] for side in (0, 1))
    days = pd.date_range(end=f"{year}-09-28", periods=12, freq="4D")
    goals = {"home_goals": range(len(league) * 20, len(league) * 20 + 12), "away_goals": 0}
    sides = {"home": home, "away": away}
    return pd.DataFrame({"date": days, "league": league, **sides, **goals, **columns})


def fixtures(**columns):
    return read_fixtures(pd.DataFrame(columns), Reading()).fixtures


def resolved(history, name, league="", date=IN_SEASON):
    asked = fixtures(date=[date], league=league, home=name, away="")
    return with_known_names(knnbet.load(history), asked)


def known(history, name, league="", date=IN_SEASON):
    return resolved(history, name, league, date).text("home", 0)


@pytest.mark.parametrize(
    ("league", "name", "team"),
    [
        ("E1", "Sheff Wed", "Sheffield Weds"),
        ("F1", "Paris St-G", "Paris SG"),
        ("P1", "Sporting Lisbon", "Sp Lisbon"),
        ("B1", "Union Saint-Gilloise", "St. Gilloise"),
        ("T1", "Fatih Karagümrük", "Karagumruk"),
        ("SP2", "AD Ceuta FC", "Ceuta"),
        ("SP2", "Real Sociedad B", "Sociedad B"),
        ("D2", "1. FSV Eschbach 1909", "Eschbach"),
        ("D2", "Eschbach II", "SV Eschbach B"),
        ("B1", "KRC Sint-Olm", "St Olm"),
        ("JPN", "Hiroshima Sanfrecce FC", "Sanfrecce Hiroshima"),
    ],
)
def test_a_name_is_found_even_without_its_league(league, name, team):
    assert teams_of(knnbet.load(season(league, team))).known_as(name) == team


@pytest.mark.parametrize(
    ("name", "teams"),
    [
        ("Eschbach Women", ["Eschbach"]),
        ("Eschbach U21", ["Eschbach"]),
        ("Eschbach B", ["Eschbach"]),
        ("Eschbech", ["Eschbach"]),
        ("Paris FC", ["Paris SG"]),
        ("Dundee United", ["Dundee"]),
        ("SV Eschbach", ["Eschbach 04", "Union Eschbach"]),
    ],
)
def test_another_club_is_never_taken_even_in_its_league(name, teams):
    league = {"Paris FC": "F1", "Dundee United": "SC0"}.get(name, "D2")
    assert known(season(league, *teams), name, league) == name


@pytest.mark.parametrize(
    ("name", "team"),
    [("Eschbach Kickers", "Eschbach"), ("Eschbach", "Eschbach Kickers"), ("VfB Olm", "VfL Olm")],
)
def test_part_of_a_name_is_enough_only_once_the_leagues_clubs_are_known(name, team):
    history = season("D2", team)
    assert known(history, name, "D2") == team
    assert known(history, name, "D2", NEXT_SEASON) == name
    assert known(history, name) == name


def test_a_leagues_code_says_which_countrys_club_is_meant():
    history = [season("Serie A", "Santos", country="Brazil")]
    history.append(season("Liga", "Santos Laguna", country="Mexico"))
    assert known(history, "Santos", "MEX") == "Santos Laguna"
    assert known(history, "Santos", "BRA") == "Santos"


@pytest.mark.parametrize("league", ["E2", "", "FA Cup"])
@pytest.mark.parametrize("date", [IN_SEASON, NEXT_SEASON])
def test_wimbledon_is_the_club_that_plays_now(league, date):
    history = [season("E1", "Wimbledon", year=2003), season("E2", "AFC Wimbledon")]
    assert known(history, "Wimbledon", league, date) == "AFC Wimbledon"


def test_later_matches_have_no_say_in_which_club_is_meant():
    history = [season("E1", "Wimbledon", year=2003), season("E2", "AFC Wimbledon")]
    assert known(history, "Wimbledon", "E2", "2025-07-01") == "Wimbledon"


def test_wimbledon_is_found_in_a_history_without_the_old_club():
    assert known(season("E2", "AFC Wimbledon"), "Wimbledon", "E2") == "AFC Wimbledon"


def test_a_club_that_has_gone_is_refused():
    history = [season("E1", "Wimbledon", year=2003), season("E2", "Barnsley")]
    with pytest.raises(knnbet.KnnbetError, match='"Wimbledon" last played in E1, on 2003'):
        knnbet.predict(history, home="Wimbledon", away="Barnsley", league="E2", date=IN_SEASON)


@pytest.fixture(scope="module")
def spain():
    return knnbet.load([season("SP1", "Villarreal", "Elche"), season("SP2", "Villarreal B")[:-1]])


@pytest.mark.parametrize(
    ("league", "team"), [("SP2", "Villarreal B"), ("SP1", "Villarreal"), ("Cup", "Villarreal")]
)
def test_the_league_says_which_of_a_clubs_teams_is_meant(spain, league, team):
    assert known(spain, "Villarreal CF", league) == team


def test_a_bet_finds_the_match_of_the_team_in_its_league(spain):
    bet = fixtures(date=["2025-09-20"], league="SP2", home="Villarreal", away="Ash SP2")
    assert find_matches(spain, bet).findings.tolist() == [Finding.FOUND]


def test_a_first_team_that_may_have_gone_down_is_questioned(spain):
    match = {"home": "Villarreal", "away": "Ash SP2", "league": "SP2", "date": NEXT_SEASON}
    answer = knnbet.predict(spain, **match)
    assert answer.home == "Villarreal"
    assert 'Did you mean "Villarreal B"?' in answer.note


def test_a_club_of_another_league_is_questioned_only_once_the_season_is_under_way(spain):
    ((_, remark),) = resolved(spain, "Elche", "SP2").remarks
    assert "is not in SP2 now" in remark.detail
    assert not resolved(spain, "Elche", "SP2", NEXT_SEASON).remarks
    assert not resolved(spain, "Elche", "Copa del Rey").remarks


def test_a_promoted_club_is_found_among_the_listed_fixtures():
    listed = pd.DataFrame({"date": [NEXT_SEASON], "league": "D2", "home": "Olm", "away": "Ash D2"})
    assert known([season("D2"), listed], "SV Olm 04", "D2", NEXT_SEASON) == "Olm"


def test_a_word_in_the_middle_of_a_name_suggests_no_club():
    teams = teams_of(knnbet.load(season("E3", "Gillingham")))
    assert teams.suggestions("Union Saint-Gilloise") == []
    assert teams.suggestions("Gilingham") == ["Gillingham"]


def recorded_events(folder):
    columns = ["sport_key", "commence_time", "home_team", "away_team"]
    events = []

    def keep_events(fields):
        if fields.keys() >= {*columns}:
            events.append([fields[name] for name in columns])
        return fields

    for path in folder.glob("responses/*.json"):
        json.loads(path.read_bytes(), object_hook=keep_events)
    flattened = [pd.read_csv(path, usecols=columns) for path in folder.glob("2026-04-16/*.csv")]
    return pd.concat([pd.DataFrame(events, columns=columns), *flattened]).drop_duplicates()


def test_the_odds_apis_names_are_the_clubs_that_played(real):
    history, events = knnbet.load(real / "football-data"), recorded_events(real / "odds-api")
    events["league"] = events.pop("sport_key").str.removeprefix("soccer_").map(CODES)
    asked = fixtures(**events.dropna().reset_index(drop=True))
    named = with_known_names(history, asked)
    assert {*named.texts("home"), *named.texts("away")} <= set(history.texts("home"))
    assert not named.faults
    assert not named.remarks
    found, is_past = find_matches(history, asked, within=3), asked.days <= history.days[-1]
    assert is_past.sum() > 250
    assert (found.findings[is_past] == Finding.FOUND).all()
    assert not found.swapped.any()
