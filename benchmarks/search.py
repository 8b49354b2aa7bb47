"""The time-ordered search beside faiss and scikit-learn."""

import statistics
from functools import partial

import numpy as np
from sklearn.neighbors import NearestNeighbors
from threadpoolctl import ThreadpoolController

import knnbet
from benchmarks import peers
from benchmarks.harness import agree, heading, real_data, row, timed
from knnbet.features import catalogue
from knnbet.neighbours.search import Space, search

FEATURES = ["market", "elo", "luck", "goal_edge", "rating_gap", "goal_diff", "goal_total", "drift"]
CHECK_EVERY, SAMPLE_EVERY = 97, 60
BLAS = ThreadpoolController().select(user_api="blas")


def priced_matches():
    history = knnbet.load(real_data())
    built = (catalogue.BUILT[name] for name in FEATURES)
    figures = np.array([catalogue.values(history, history, f, "home") for f in built])
    priced = history.filled("home_odds")
    figures = np.nan_to_num(figures[:, priced])
    centred = figures - figures.mean(axis=1, keepdims=True)
    return centred / figures.std(axis=1, keepdims=True), history.days[priced]


def with_knnbet(points, days, k):
    def checked(found):
        kept = found.queries % CHECK_EVERY == 0
        return list(zip(found.queries[kept].tolist(), found.rows[kept], strict=True))

    space = Space(points, days, points, days, np.ones(len(points)))
    with BLAS.limit(limits=1):  # As the command line has it.
        return dict(pair for batch in search(space, k, checked) for pair in batch)


def with_faiss(points, days, k):
    return {
        start + place: rows[place].copy()
        for start, rows in peers.faiss_by_day(points.T, days, k)
        for place in range(-start % CHECK_EVERY, len(rows), CHECK_EVERY)
    }


def scikit_learn_seconds(points, days, k):
    """From a sample of days, in its fastest exact form. Its brute force always takes every core."""
    points, sample = np.ascontiguousarray(points.T), peers.match_days(days)[30::SAMPLE_EVERY]

    def run(algorithm, jobs):
        for start, end in sample:
            model = NearestNeighbors(algorithm=algorithm, n_jobs=jobs)
            model.fit(points[:start]).kneighbors(points[start:end], min(k, start), False)

    forms = ("brute", -1), ("kd_tree", -1), ("kd_tree", 1)
    return SAMPLE_EVERY * min(timed(partial(run, *form), 1)[0] for form in forms)


def compare(name, points, days, k, with_scikit_learn=False):
    ours, found = timed(lambda: with_knnbet(points, days, k), 3 if len(points) < 30 else 1)
    theirs, expected = timed(lambda: with_faiss(points, days, k), 1)
    for query, rows in expected.items():  # Equal up to ties and faiss's single precision.
        mine, other = (
            np.sort(((points[:, r].T - points[:, query]) ** 2).sum(1)) for r in (found[query], rows)
        )
        agree(f"{name}, match {query}", 0, abs(mine - other).max(), 1e-3)
    same = np.mean([np.isin(rows, found[query]).mean() for query, rows in expected.items()])
    other = scikit_learn_seconds(points, days, k) / ours if with_scikit_learn else None
    ratios = f"{theirs / ours:.1f}x", f"{other:.0f}x" if other else "-"
    row(name, k, f"{ours:.2f}", f"{theirs:.1f}", *ratios, f"{same:.2%}")
    return theirs / ours, other


def main(briefly=False):
    """`briefly` takes the median at the middle k alone, and leaves out the other cases."""
    points, days = priced_matches()
    rng = np.random.default_rng(0)
    with_knnbet(points[:2], days, 50)
    with_knnbet(rng.normal(size=(30, 20_000)), days[:20_000], 50)
    heading(
        f"The search: {len(days):,} real matches, each against its own past",
        *(
            "Features",
            "k",
            "knnbet, s",
            "faiss, s",
            "Beside faiss",
            "Beside scikit-learn",
            "Same rows",
        ),
    )
    cases = [(n, k) for n in (2, 4, 8) for k in ((500,) if briefly else (50, 500, 2000))]
    ratios = [compare(n, points[:n], days, k, not briefly) for n, k in cases]
    faiss, scikit_learn = zip(*ratios, strict=True)
    other = "-" if briefly else f"{statistics.median(scikit_learn):.0f}x"
    row("median", "", "", "", f"{statistics.median(faiss):.1f}x", other, "")
    compare("30 of noise", rng.normal(size=(30, len(days))), days, 50)
    if briefly:
        return
    for k in (500, 2000):
        compare("30 of noise", rng.normal(size=(30, len(days))), days, k)
    compare("4 of noise", rng.normal(size=(4, len(days))), days, 500, True)
    drifting = rng.standard_t(5, (4, len(days))) + np.linspace(-2, 2, len(days))
    compare("4, drifting, with long tails", drifting, days, 500, True)
    compare("2 with few values", points[:2].round(), days, 500)
    compare("4, half on one day", points[:4], np.minimum(days, days[len(days) // 2]), 500)
