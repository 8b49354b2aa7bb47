import os
import subprocess
import sys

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
    "ties that single precision cannot tell apart": lambda normal: normal.round() + 1e-9 * normal,
    "long tails": lambda normal: np.sinh(8 * normal),
    "too large for single precision": lambda normal: normal * 10.0 ** (30 * normal.round()),
    "too small for it": lambda normal: normal * 1e-30,
}


@pytest.mark.parametrize("kind", AWKWARD)
@pytest.mark.parametrize(("axes", "k", "scale"), [(1, 7, 1), (2, 200, np.nan), (5, 30, 1e-3)])
def test_the_tree_finds_what_the_scan_does_for_every_row_of_a_history(kind, axes, k, scale):
    rng = np.random.default_rng(axes)
    points = AWKWARD[kind](rng.normal(size=(axes, 2500)))
    days = np.sort(rng.integers(0, 300, 2500))
    space = Space(points, days, points, days, np.full(axes, float(scale)))
    assert found_by(space, k, compiled=True) == found_by(space, k, compiled=False)


def test_the_tree_is_as_exact_on_a_processor_without_avx512(tmp_path):
    plain = os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-m", "pytest", "-q", __file__, "-k", "every_row and 200"]
    done = subprocess.run(command, env=plain, capture_output=True, text=True)
    assert f"{len(AWKWARD)} passed" in done.stdout


@given(spaces())
def test_a_large_search_holds_every_smaller_one(space):
    assert found_by(space, 50, True, narrowed=7) == found_by(space, 7, True)


@pytest.mark.parametrize("compiled", [False, True])
def test_a_row_on_the_same_day_is_never_a_neighbour(compiled):
    space = Space(
        np.array([[9.0, 0.0]]), np.array([1, 2]), np.zeros((1, 1)), np.array([2]), np.ones(1)
    )
    assert found_by(space, 2, compiled) == {0: [0]}
