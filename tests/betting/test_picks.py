"""The grammar of bets."""

from itertools import combinations, product

import pytest

from knnbet.betting.payoffs import payoff, title
from knnbet.betting.picks import Pick, read_pick
from knnbet.betting.selections import canonical, mirrored, same_bet

QUARTERS = [n / 4 for n in range(1, 13)]
SELECTIONS = [
    "home", "draw", "away", "home_or_draw", "draw_or_away", "home_or_away", "btts", "no_btts",
    *(f"{side}{sign * n:+g}" for side in ("home", "away") for sign in (1, -1) for n in QUARTERS),
    *(f"{s}{w}{n:g}" for s in ("", "home_", "away_") for w in ("over", "under") for n in QUARTERS),
    "home+0", "away+0", "over25.0", "under45.0", "score0-0", "score2-1", "score0-11",
]  # fmt: skip

# The parts are the text, the market, the period and the line.
UNDERSTOOD = {
    "home_win": "home", "HomeWin": "home", "Away win": "away", "1": "home", "X": "draw",
    "over25": "over2.5", "over 25": "over2.5", "over45": "over4.5", "over_2_25": "over2.25",
    "Over 45": "over45.0", "Over 2,5": "over2.5", "O2.5": "over2.5", "Under 2.5,3": "under2.75",
    "Total Over 2.5 Goals": "over2.5", "home_dnb": "home+0", "homednb": "home+0",
    "home_ah": "home_ah", "Away AH": "away_ah", "homeah": "home_ah", "home-1_5": "home-1.5",
    "BTTS": "btts", "BTTS - No": "no_btts", "no_btts": "no_btts", "nobtts": "no_btts",
    "1X": "home_or_draw", "12": "home_or_away", "Draw or Away": "draw_or_away",
    "2-1": "score2-1", "1:1": "score1-1", "score_11_1": "score11-1", "2 (-1)": "away-1",
    "home_over1.5": "home_over1.5", "away_+1.0": "away+1", "Match Odds: Draw": "draw",
    "Draw|h2h": "draw", "away|1X2|Full time|0": "away", "Over|totals||2.5": "over2.5",
    "Over|totals||45": "over45.0", "Under|OVER_UNDER_25": "under2.5", "No|Over 2.5": "under2.5",
    "Yes|Both teams to Score?": "btts", "2 - 1|Correct Score": "score2-1", "|BTTS No": "no_btts",
    "away|spreads||0.5": "away+0.5", "home|AH -0.5": "home-0.5", "2|Draw no bet": "away+0",
    "Over 1.5|Away team total": "away_over1.5", "home_ah|||-1": "home-1", "2-1|AH": "away-1",
    "home/draw|Double chance": "home_or_draw", "home -1.5|Handicap": "home-1.5",
    "Mais de 2,5 gols|Mais/Menos de 2,5 Gols": "over2.5", "draw|Lay bet": "draw",
}  # fmt: skip
ON_A_TEAM = {
    "{}": "home", "{} ML": "home", "{} -0.75": "home-0.75", "{} -0.5,-1": "home-0.75",
    "{} 0, -0.5": "home-0.25", "{} +0.5 & +1.0": "home+0.75", "{} (-0,5/1)": "home-0.75",
    "{} 0": "home+0", "{} PK": "home+0", "{} (DNB)": "home+0", "{} AH -1": "home-1",
    "{} \N{MINUS SIGN}1 (AH)": "home-1", "Draw or {}": "home_or_draw", "{} -1.5 goals": "home-1.5",
    "{} over 1.5": "home_over1.5", "{}|spreads||-1.5": "home-1.5", "{}|||+0.5": "home+0.5",
    "{} 2-1|Correct score": "score2-1",
}  # fmt: skip
# Each has the part that its fault must name.
REFUSED = {
    "Over 9.5|Corners": "Corners", "Corners over 9.5": "Corners", "Over 4.5 cards": "cards",
    "away||1st half": "1st half", "away||1": '"1"', "Over 1.5|totals_h1": "totals_h1",
    "Alder (1H)": "1H", "Alder +2|European handicap": "three-way", "Draw -1": "three-way",
    "Alder -1|3-Way Handicap": "three-way", "Alder -1|Handicap": "three-way",
    "Alder -1|1X2": "1X2", "Alder|Parlay": "accumulator", "Alder|To qualify": "To qualify",
    "Alder|Asian handicap": "no line", "Over": "no line", "Over 2.5|||3.5": "two different",
    "over2.3": "quarters", "Alder -0.5,-2": "-0.5,-2", "Alder|||abc": "abc", "draw|||1": "line",
    "away|AH -0.5": "either side", "Alder|totals": "Alder", "Over 1.5|Team total": "Team total",
    "Yes|Result and BTTS": "Result and BTTS", "Yes|Over/Under 2.5": "Yes", "7": "7",
    "": "not a bet", "2-3|Goals": "Goals",
    "Alder|Double chance": "Double chance", "Alder|h2h||-1.5": "line", "2|Goals": "2",
}  # fmt: skip


@pytest.mark.parametrize(("parts", "selection"), UNDERSTOOD.items())
def test_a_bet_as_people_write_it(parts, selection):
    assert read_pick(*parts.split("|")) == Pick(selection)


@pytest.mark.parametrize(("parts", "selection"), ON_A_TEAM.items())
def test_a_bet_on_a_team_by_name(parts, selection):
    for team in ("Alder", "Schalke 04", "Paris St-G", "1860 Munich", "Bodø/Glimt", "DC United"):
        assert read_pick(*parts.format(team).split("|")) == Pick(selection, team)


@pytest.mark.parametrize(("parts", "named"), REFUSED.items())
def test_the_part_that_is_not_understood_is_named(parts, named):
    pick = read_pick(*parts.split("|"))
    assert pick.selection == ""
    assert named in pick.fault


def test_every_name_and_title_reads_back():
    for selection in SELECTIONS:
        assert read_pick(selection) == read_pick(title(selection)) == Pick(selection)
        pick = read_pick(title(selection, "Alder", "Birch"))
        assert (mirrored(pick.selection) if pick.team == "Birch" else pick.selection) == selection


def test_bets_are_the_same_exactly_when_they_pay_alike():
    scores = list(product(range(13), repeat=2))
    names = [name for name in SELECTIONS if canonical(name) not in ("over25.0", "under45.0")]
    paid = {name: [payoff(name, *score).points for score in scores] for name in names}
    for one, other in combinations(names, 2):
        assert (same_bet(one) == same_bet(other)) == (paid[one] == paid[other]), (one, other)
