"""What no one book can do to a market."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from knnbet.betting.consensus import Quotes, consensus, with_usual_margin
from knnbet.betting.margin import book_total, remove_margin

chances = st.tuples(st.floats(0.05, 1), st.floats(0.2, 0.5), st.floats(0.05, 1)).map(
    lambda sizes: np.array(sizes) / sum(sizes)
)
seeds = st.integers(0, 10**6)
EVEN = np.array([0.4, 0.25, 0.35])


def around(truth, count, seed):
    books = truth * np.exp(np.random.default_rng(seed).normal(0, 0.015, (count, 3)))
    return list(books / books.sum(axis=1, keepdims=True))


def agreed(books, hours=None, sharp=(), firms=None):
    places = np.arange(len(books))
    return consensus(
        Quotes(
            0 * places,
            np.array(books).T,
            np.array(hours or [0.0] * len(books)),
            np.isin(places, sharp),
            np.array(firms or places),
            np.unique(books, axis=0, return_inverse=True)[1].ravel(),
        )
    )


@given(chances, st.floats(0, 1), chances, st.integers(3, 12), st.booleans(), seeds)
def test_one_wrong_book_cannot_make_the_market(truth, share, other, count, is_sharp, seed):
    books, wrong = around(truth, count, seed), truth + share * (other - truth)
    with_it = agreed([wrong, *books], sharp=[0] * is_sharp).chances
    assert with_it == pytest.approx(agreed(books).chances, abs=0.025)


@given(chances, chances, st.integers(1, 9), seeds)
def test_twins_count_once(truth, other, copies, seed):
    books = [other, *around(truth, 3, seed)]
    assert agreed(books + [other] * copies).chances == pytest.approx(agreed(books).chances)


def test_one_firms_books_count_once():
    books = [*around(EVEN, 3, 1), *around(np.array([0.6, 0.2, 0.2]), 5, 2)]
    assert agreed(books, firms=[0, 1, 2, *[3] * 5]).chances[0] == pytest.approx(0.4, abs=0.01)


@given(chances, st.floats(0, 0.3), chances, st.integers(1, 8), st.booleans(), seeds)
def test_a_book_cannot_make_its_own_price_look_good(truth, share, other, count, is_sharp, seed):
    books, own = around(truth, count, seed), truth + share * (other - truth)
    prices = with_usual_margin(own[:, None])
    value = agreed([own, *books], sharp=[0] * is_sharp).chances * prices
    assert (value <= np.maximum(agreed(books).chances * prices, 1) + 0.005).all()


@given(chances, chances, seeds)
def test_a_stale_book_has_little_say(truth, old, seed):
    books = around(truth, 3, seed)
    with_it = agreed([old, *books], hours=[-24, 0, 0, 0], sharp=[0]).chances
    assert with_it == pytest.approx(agreed(books).chances, abs=0.006)


def test_a_fresh_book_outweighs_many_of_yesterdays():
    books = [np.array([0.44, 0.25, 0.31]), *around(EVEN, 20, 1)]
    assert agreed(books, hours=[0] + [-24] * 20).chances[0] > 0.428


def test_a_fresh_book_that_is_wild_does_not():
    found = agreed([np.array([0.1, 0.2, 0.7]), *around(EVEN, 20, 1)], hours=[0] + [-24] * 20)
    assert found.chances[0] == pytest.approx(0.4, abs=0.005)
    assert found.hours == -24


def test_two_books_far_apart_make_no_market():
    assert len(agreed([EVEN, np.array([0.7, 0.2, 0.1])]).markets) == 0


@pytest.mark.parametrize(
    ("count", "sharp", "noise"), [(1, [], 0.004), (20, [], 0.002), (20, [0, 1], 0.0005)]
)
def test_the_noise_falls_with_more_and_sharper_books(count, sharp, noise):
    assert agreed(around(EVEN, count, 1), sharp=sharp).noise == pytest.approx(noise, rel=0.25)


@given(chances)
def test_the_usual_margin_comes_off_exactly(fair):
    prices = with_usual_margin(fair[:, None])
    assert book_total(prices) == pytest.approx(1.055)
    assert remove_margin(prices)[:, 0] == pytest.approx(fair, abs=1e-12)
