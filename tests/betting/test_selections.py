import pytest

from knnbet.betting.selections import canonical, opposite
from knnbet.matches.books import odds_column
from knnbet.matches.spelling import key

SPELLINGS = {
    "HOME": "home", "No BTTS": "no_btts", "Home or Draw": "home_or_draw", "home_AH": "home_ah",
    "over25": "over2.5", "Over 2.50": "over2.5", "over_2_25": "over2.25", "under3.0": "under3",
    "over05": "over0.5", "over5": "over5", "over45.0": "over45.0", "over225": "over22.5",
    "Home Over 1.5": "home_over1.5", "home -0.75": "home-0.75", "away_+1.0": "away+1",
    "home-1_5": "home-1.5", "home-15": "home-15", "home-0": "home+0", "Away DNB": "away+0",
    "Score 2-1": "score2-1", "score_11_1": "score11-1",
}  # fmt: skip


@pytest.mark.parametrize(("typed", "name"), SPELLINGS.items())
def test_a_selection_has_one_name_as_a_bet_and_in_a_column(typed, name):
    assert canonical(typed) == canonical(name) == name
    assert odds_column(f"Bet365 {typed} Odds").name == f"b365_{name}_odds"


@pytest.mark.parametrize("typed", ["", "over", "over2.3", "home1", "home-0.3", "score21", "draw+1"])
def test_other_words_are_no_selection(typed):
    assert canonical(typed) is None


def test_opposites():
    pairs = [
        ("over2.25", "under2.25"), ("away_over1.5", "away_under1.5"), ("btts", "no_btts"),
        ("home-0.75", "away+0.75"), ("home+0", "away+0"), ("home_ah", "away_ah"),
    ]  # fmt: skip
    assert [(opposite(second), opposite(first)) for first, second in pairs] == pairs
    assert {opposite(name) for name in ("home", "draw", "home_or_draw", "score2-1")} == {None}


def test_no_two_selections_share_a_key():
    lines = [quarters / 4 for quarters in range(1000)]
    names = {canonical(f"{start}{line}") for start in ("over", "home-", "home+") for line in lines}
    names |= {f"score{home}-{away}" for home in range(13) for away in range(13)}
    assert len({key(f"{name}_odds") for name in names}) == len(names) == 3000 - 1 + 13 * 13
