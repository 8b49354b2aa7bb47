import numpy as np
import pytest

import knnbet
from knnbet.evaluation.bands import by_price


def test_two_sides_in_one_band_cannot_both_win():
    chances = np.array([[0.4, 0.25, 0.35], [0.7, 0.2, 0.1]])
    bands = {band.name: band for band in by_price(chances, chances, np.array([2.0, 1.0]))}
    assert {name: band.wins for name, band in bands.items()} == {
        "over 3.33": 0,
        "2.00 to 3.33": 1,
        "under 2.00": 0,
        "draws": 1,
    }
    assert bands["2.00 to 3.33"].forecast == pytest.approx(0.75)
    assert bands["2.00 to 3.33"].error == pytest.approx((0.75 * 0.25) ** 0.5)


def test_the_bands_add_up_to_the_backtests_rows(league):
    result = knnbet.backtest(league)
    rows = result.rows.dropna(subset="market")
    outsiders = rows[rows.market < 0.3]
    assert result.by_price.cases.sum() == result.matches
    assert result.by_price.wins["over 3.33"] == outsiders.won.sum()
    assert result.by_price.forecast["over 3.33"] == pytest.approx(outsiders.probability.sum(), 0.01)
    assert not any("forecast is too" in sentence for sentence in result.conclusion)


def test_a_band_that_is_off_is_named_on_screen_and_in_the_report(league, run, write, tmp_path):
    robbed = (league.home_odds > 3.3) & (league.index % 2 == 0)
    frame = league.drop(columns=league.filter(like="half").columns)
    history = write(frame.assign(home_goals=frame.home_goals.mask(robbed, 0)))
    said = run("backtest --history", history, "--report", tmp_path / "report.html").text
    for page in (said, (tmp_path / "report.html").read_text()):
        assert "The forecast is too high at prices of over 3.33" in page
        assert "Wins by price" in page
