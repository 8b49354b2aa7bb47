import os
import threading

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knnbet.neighbours.search import Space, search


def brute_force(space, query, k):
    """Rows nearest first, the later first in a tie, by sorting the whole pool."""
    pool = space.points[:, space.days < space.query_days[query]]
    if not pool.size:
        return []
    scales = np.where(np.isnan(space.scales), pool.std(axis=1), space.scales)
    varies = ~np.isnan(space.scales) | (np.ptp(pool, axis=1) > 0)
    steps = (pool - space.queries[:, [query]])[varies] / scales[varies, None]
    return np.lexsort((-np.arange(pool.shape[1]), sum(steps**2, 0 * pool[0])))[:k].tolist()


def found_by(space, k, compiled, narrowed=None):
    def nearest_first(found):
        found = found.closest(narrowed or k)
        ranked = np.take_along_axis(found.rows, found.ranking, axis=1)
        assert found.reach == pytest.approx(found.distances.max(axis=1))
        return zip(found.queries.tolist(), ranked.tolist(), strict=True)

    return dict(pair for batch in search(space, k, nearest_first, compiled) for pair in batch)


@st.composite
def spaces(draw):
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    axes, rows = draw(st.sampled_from([1, 2, 4, 9, 30])), draw(st.sampled_from([1, 65, 700, 3000]))
    kind = draw(st.sampled_from(["smooth", "tied", "far from zero", "one constant"]))
    points, scales = rng.normal(size=(axes, rows + 60)), np.full(axes, np.nan)
    if kind == "tied":
        points, scales = points.round(), 2.0 ** rng.integers(-1, 2, axes)
    elif kind == "far from zero":
        points = 1e9 + points * 10.0 ** rng.integers(-3, 4, (axes, 1))
        points[:, rng.integers(rows)] = -1e12
        scales = np.ones(axes)
    elif kind == "one constant":
        points[0] = 0.1
    last_day = draw(st.sampled_from([1, 5, 400]))
    days = np.sort(rng.integers(0, last_day, rows))
    return Space(points[:, :rows], days, points[:, -60:], rng.integers(0, last_day + 2, 60), scales)


@pytest.mark.parametrize("compiled", [False, True], ids=["scan", "tree"])
@settings(max_examples=80)
@given(space=spaces(), k=st.sampled_from([1, 3, 50, 500]))
def test_the_search_agrees_with_brute_force_ties_included(compiled, space, k):
    found = found_by(space, k, compiled)
    for query in range(60):
        assert found.get(query, []) == brute_force(space, query, k)


AWKWARD = {
    "smooth": lambda normal: normal,
    "few values": lambda normal: normal.round(),
    "near ties": lambda normal: normal.round() + 1e-9 * normal,
    "long tails": lambda normal: np.sinh(8 * normal),
    "half the same": lambda normal: np.where(normal[0] > 0, normal, 0),
    "all the same": np.zeros_like,
    "many sizes": lambda normal: normal * 10.0 ** (30 * normal.round()),
    "tiny": lambda normal: normal * 1e-160,
    "the largest floats": lambda normal: np.where(abs(normal) > 2, np.sign(normal) * 1e308, normal),
    "not finite": lambda normal: np.select([normal > 2, normal < -2], [np.nan, -np.inf], normal),
}


@pytest.mark.parametrize("kind", AWKWARD)
@pytest.mark.parametrize(
    ("axes", "k", "scale"),
    [(1, 7, 1), (2, 200, np.nan), (5, 30, 1e-3), (2, 9, 1e-300), (20, 9, np.nan), (24, 3, 1)],
)
def test_a_compiled_search_finds_what_the_scan_does_for_every_row(kind, axes, k, scale):
    rng = np.random.default_rng(axes)
    points = AWKWARD[kind](rng.normal(size=(axes, 2500)))
    days = np.sort(rng.integers(0, 300, 2500))
    space = Space(points, days, points, days, np.full(axes, float(scale)))
    assert found_by(space, k, compiled=True) == found_by(space, k, compiled=False)


@pytest.mark.parametrize("kind", ["smooth", "few values", "long tails", "half the same"])
@pytest.mark.parametrize("k", [1, 300, 5000])
def test_a_tree_of_many_branches_finds_what_the_scan_does(kind, k):
    rng = np.random.default_rng(k)
    points, days = AWKWARD[kind](rng.normal(size=(3, 30_000))), np.arange(30_000) // 10
    space = Space(points, days, points[:, ::150], days[::150], np.full(3, np.nan))
    assert found_by(space, k, compiled=True) == found_by(space, k, compiled=False)


def on_a_line(points, query, scale):
    """Two queries at one place, with a pool of all the points."""
    days, queries = np.zeros(len(points), int), np.full((1, 2), float(query))
    return Space(np.array([points], float), days, queries, np.ones(2, int), np.array([scale]))


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize("scale", [1e-300, 5e-324])
def test_distances_that_overflow_tie_behind_those_that_do_not(compiled, scale):
    assert found_by(on_a_line([5, 1, 2, 3, 4], 5, scale), 3, compiled)[0] == [0, 4, 3]


@pytest.mark.parametrize("compiled", [False, True])
def test_a_huge_value_is_far_from_the_others(compiled):
    space = on_a_line([1, 2, 1.7e308, -1.7e308], 1, np.nan)
    assert found_by(space, 2, compiled)[0] == [0, 1]


def test_a_thread_that_cannot_start_is_a_want_of_memory(monkeypatch):
    def refuse(thread):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(threading.Thread, "start", refuse)
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: {0, 1}, raising=False)
    with pytest.raises(MemoryError):
        found_by(on_a_line([1, 2], 1, 1.0), 1, compiled=False)


def test_a_process_held_to_one_core_searches_in_the_calling_thread(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: {3}, raising=False)
    threads = search(on_a_line([1, 2], 1, 1.0), 1, lambda found: threading.current_thread())
    assert set(threads) == {threading.current_thread()}


@given(spaces())
def test_a_large_search_holds_every_smaller_one(space):
    assert found_by(space, 50, True, narrowed=7) == found_by(space, 7, True)


@pytest.mark.parametrize("compiled", [False, True])
def test_a_row_on_the_same_day_is_never_a_neighbour(compiled):
    space = Space(
        np.array([[9.0, 0.0]]), np.array([1, 2]), np.zeros((1, 1)), np.array([2]), np.ones(1)
    )
    assert found_by(space, 2, compiled) == {0: [0]}


@pytest.mark.parametrize("compiled", [False, True], ids=["scan", "tree"])
def test_labels_are_counted_among_each_querys_own_neighbours(compiled):
    rng = np.random.default_rng(0)
    points, days = rng.normal(size=(2, 300)), np.arange(300) // 10
    space = Space(points, days, points[:, ::7], days[::7], np.ones(2))
    labels = rng.integers(0, 9, (300, 2)).astype(np.uint16)

    def counted(found):
        return zip(found.queries.tolist(), found.counts(labels, 12).tolist(), strict=True)

    counts = dict(pair for batch in search(space, 40, counted, compiled) for pair in batch)
    for query in np.flatnonzero(space.query_days).tolist():
        theirs = labels[brute_force(space, query, 40)].ravel().tolist()
        assert counts[query] == [theirs.count(label) for label in range(12)]
