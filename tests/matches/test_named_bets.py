"""The bet that a row's columns name."""

import numpy as np
import pytest

import knnbet
from knnbet.matches.columns import Categories
from knnbet.matches.named_bets import named_bets
from knnbet.matches.table import Matches


@pytest.fixture
def named(sample):
    history = knnbet.load(sample)

    def named(cells, rows=1):
        cells = {"home": "Inchcape", "away": "Glenholt"} | cells
        columns = {
            name: Categories.of([cell], np.zeros(rows, int))
            if isinstance(cell, str)
            else np.full(rows, float(cell))
            for name, cell in cells.items()
        }
        return named_bets(history, Matches(np.zeros(rows, int), columns))

    return named


@pytest.mark.parametrize(
    ("cells", "selection"),
    [
        ({"Selection": "GLENHOLT FC"}, "away"),
        ({"target": 2}, "away"),
        ({"outcome_name": "Glenholt", "market": "spreads", "point": 0.5}, "away+0.5"),
        ({"outcome": "Draw", "side": "lay"}, "draw"),
        ({"pick": "Inchcape", "outcome": "Won", "bet": 2}, "home"),
        ({"target": "result", "selection": "away"}, "away"),
        ({"target": "result", "selection": 2}, "away"),
        ({"target": "btts", "selection": "No"}, "no_btts"),
        ({"target": "away_win", "bet": "Glenholt to win", "market": 0.4}, "away"),
        ({"Bet Type": "Draw No Bet", "type": "Single", "tip": "Inchcape"}, "home+0"),
        ({"market": "total", "side": "under", "line": 2.5}, "under2.5"),
        ({"bet type": "Glenholt -1"}, "away-1"),
        ({"market": "Draw", "selection": "X"}, "draw"),
        ({"market": "Home win"}, "home"),
        ({"market": "Over 2.5"}, "over2.5"),
        ({"selection": "Glenholt", "handicap": 1.5}, "away+1.5"),
        ({"selection": "home", "handicap": -1, "home_ah_odds": 1.9}, "home"),
        ({"target": "away_ah", "handicap": -1}, "away_ah"),
        ({"target": "over2.5", "handicap": -1, "line": "n/a"}, "over2.5"),
        ({"bet": "Glenholt or Inchcape"}, "home_or_away"),
        ({}, ""),
        ({"target": 0, "market": 0.45, "type": "Cup", "line": -1, "side": "back"}, ""),
        ({"target": "result", "market": "1x2"}, ""),
    ],
)
def test_every_column_that_describes_a_bet_counts(named, cells, selection):
    bets = named(cells)
    assert bets.faults[0] == ""
    assert bets.selections.texts()[0] == selection


@pytest.mark.parametrize(
    ("cells", "fault"),
    [
        ({"selection": "Ashby"}, '"Ashby" is not one of the teams'),
        ({"selection": "Inchcape or Ashby"}, "is not one of the teams"),
        ({"target": "home_win", "selection": "Glenholt"}, "different bets"),
        ({"target": "over9.5", "type": "Corners"}, "Corners"),
        ({"selection": "Over 9.5", "bet": "Corners"}, "Corners"),
        ({"market": "Corners"}, "Corners"),
        ({"period": 1}, "period"),
        ({"market": "Asian handicap", "line": -1}, "Asian handicap"),
    ],
)
def test_a_row_that_is_not_understood_says_why(named, cells, fault):
    bets = named(cells)
    assert bets.selections.texts()[0] == ""
    assert fault in bets.faults[0]


def test_a_table_without_rows(named):
    assert len(named({"target": "draw"}, rows=0).faults) == 0
